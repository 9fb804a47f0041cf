"""Beam search under Whisper's rules for time stamps. With one beam it is greedy."""

from typing import NamedTuple

import numpy as np

from earmark.arrays import Float32s
from earmark.backends.whisper.network import MAX_TOKENS, Prompt, Search
from earmark.backends.whisper.vocabulary import WhisperVocabulary

_LATEST_FIRST_STAMP = 50
_NEVER = np.float32(-1e30)


class Hypothesis(NamedTuple):
    tokens: list[int]
    logprob: float
    slots: list[int]


class Beam:
    """The search for one window's text."""

    def __init__(self, rules: "Rules", prompt: Prompt, slots: list[int]) -> None:
        self._prompt = prompt
        self._rules = rules
        self._finished: list[Hypothesis] = []
        self.alive = [Hypothesis([], 0.0, slots)]

    def advance(self, logits: Float32s) -> None:
        """Extends each living hypothesis, given its row of logits."""
        size = self._rules.search.beam_size
        candidates = [
            (parent.logprob + logprob, token, parent)
            for parent, row in zip(self.alive, logits, strict=True)
            for token, logprob in self._likeliest(row, parent.tokens).items()
        ]
        self.alive = []
        for logprob, token, parent in sorted(candidates, key=lambda each: (-each[0], each[1])):
            if token == self._rules.end:
                self._finished.append(parent._replace(logprob=logprob))
            else:
                self.alive.append(Hypothesis([*parent.tokens, token], logprob, parent.slots))
            if len(self.alive) == size:
                break
        if len(self._finished) >= size or not self.alive:
            self.alive = []
        elif len(self.alive[0].tokens) == MAX_TOKENS:
            self._finished, self.alive = self._finished + self.alive, []

    def _likeliest(self, logits: Float32s, tokens: list[int]) -> dict[int, float]:
        """Enough next tokens to fill the beam even if one of them ends the text."""
        size, end = self._rules.search.beam_size, self._rules.end
        logprobs = self._rules.logprobs(logits.copy(), tokens)
        best = [logprobs.argmax()] if size == 1 else np.argpartition(logprobs, -size - 1)[-size - 1 :]
        likeliest = {int(token): float(logprobs[token]) for token in best if logprobs[token] > _NEVER / 2}
        if end in likeliest and self._prompt.too_early(tokens):
            logits[end] = _NEVER
            return self._likeliest(logits, tokens)
        return likeliest

    def best(self) -> Hypothesis:
        return max(self._finished, key=lambda found: found.logprob / max(len(found.tokens), 1))


class Rules:
    """Which token may come next."""

    def __init__(self, vocabulary: WhisperVocabulary, search: Search) -> None:
        self.search = search
        self.end: int = vocabulary.marks.eot
        self._first_stamp: int = vocabulary.marks.timestamp_begin
        self._suppressed = np.array([*vocabulary.suppressed, vocabulary.marks.no_timestamps])

    def logprobs(self, logits: Float32s, tokens: list[int]) -> Float32s:
        """Overwrites `logits`."""
        logits[self._suppressed] = _NEVER
        self._discourage_repeats(logits, tokens)
        self._pair_time_stamps(logits, tokens)
        text, stamps = logits[: self._first_stamp], logits[self._first_stamp :]
        total = _log_sum_exp(stamps)
        if total > text.max():
            text[:] = _NEVER
        else:
            total = np.logaddexp(total, _log_sum_exp(text))
        logits -= total
        return logits

    def _discourage_repeats(self, logits: Float32s, tokens: list[int]) -> None:
        penalty, length = self.search.repetition_penalty, self.search.no_repeat_ngram_size
        if penalty != 1 and tokens:
            seen = logits[tokens]
            logits[tokens] = np.where(seen < 0, seen * penalty, seen / penalty)
        if length:
            starts = range(len(tokens) - length + 1)
            ending = tokens[len(starts) :]
            repeats = [tokens[at + length - 1] for at in starts if tokens[at : at + length - 1] == ending]
            logits[repeats] = _NEVER

    def _pair_time_stamps(self, logits: Float32s, tokens: list[int]) -> None:
        """Text lies between two stamps, and time never runs backwards."""
        first = self._first_stamp
        if not tokens:
            logits[:first] = logits[first + _LATEST_FIRST_STAMP + 1 :] = _NEVER
        elif tokens[-1] < first:
            logits[first : max(tokens) + 1] = _NEVER
        elif len(tokens) == 1 or tokens[-2] >= first:
            logits[first:] = _NEVER
        else:
            logits[: self.end] = logits[first : tokens[-1]] = _NEVER


def _log_sum_exp(logits: Float32s) -> np.float32:
    highest: np.float32 = logits.max()
    total: np.float32 = np.log(np.exp(logits - highest).sum())
    return highest + total
