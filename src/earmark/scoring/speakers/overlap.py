"""Puts the words of people who speak at once into the order that best fits the other side.

The written words are reordered, before anything else, so the normaliser and the accepted readings then see
two texts in the same order. To find that order, each word is normalised alone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from earmark.arrays import Floats, Ints
from earmark.scoring.numbering import Numbering, as_letters, ranges
from earmark.scoring.speakers.interleaving import Voiced, best_order, follow
from earmark.scoring.speakers.matching import aligned_places, by_their_speakers
from earmark.scoring.tokens import NormalizeAll, word_spans, written_words
from earmark.scoring.units import has_character_units, letters, mixed_units
from earmark.transcript import AnySegment, AnyWord, Segment, Text, Transcript, as_transcript
from earmark.turns import overlap_groups, with_text, words_of


class Reordered(NamedTuple):
    """Both sides in the order in which their words are compared."""

    reference: Text
    hypothesis: Text
    untangled: str | None
    """If the reference was reordered, the hypothesis's words in the order that the reference had."""


def in_best_order(reference: Text, hypothesis: Text, normalize_all: NormalizeAll) -> Reordered:
    """Reorders the reference's overlapping speech to fit the hypothesis, and then the other way about."""
    numbers = Numbering[str]()
    sides = [_Wording(text) for text in (reference, hypothesis)]
    spelt = [list(map(mixed_units, normalize_all(side.vocabulary))) for side in sides]
    # A word that alone normalises to nothing may still change its neighbour, as in "mm hmm". It is matched
    # as it is written if both sides have it.
    dropped = [
        {word: letters(word) for word, tokens in zip(side.vocabulary, own, strict=True) if not tokens}
        for side, own in zip(sides, spelt, strict=True)
    ]
    shared = set(dropped[0].values()) & set(dropped[1].values()) - {""}
    for side, own, written in zip(sides, spelt, dropped, strict=True):
        each = zip(side.vocabulary, own, strict=True)
        side.spell(
            [[written[word]] if written.get(word) in shared else tokens for word, tokens in each], numbers
        )
    for side, other in (sides, sides[::-1]):
        if side.groups:
            side.fit(other)
    untangled = sides[1].following(sides[0]) if sides[0].is_reordered else None
    return Reordered(sides[0].text(), sides[1].text(), untangled)


class _Wording:
    """One side's written words, their tokens, and the order that they are now in."""

    def __init__(self, source: Text) -> None:
        self._source = source
        transcript = with_text(as_transcript(source))
        self.groups = overlap_groups(transcript)
        self._segments = transcript.segments or (Segment(transcript.text, None, None),)
        self._glued: set[int] = set()
        """The words that are written with no space before them."""
        self._pieces = self._segments
        if has_character_units(transcript.text):
            self._pieces = tuple(self._by_character())
        self._written, self._turns = written_words(self._pieces)
        words = Numbering[str]()
        self._kinds = words(self._written)
        self.vocabulary = list(words.numbers)
        self._order = np.arange(len(self._kinds))

    def spell(self, spelt: list[list[str]], numbers: Numbering[str]) -> None:
        """Takes the tokens of each word of its vocabulary."""
        kinds = self._kinds
        lengths = np.fromiter(map(len, spelt), np.int64, len(spelt))
        self._owners = np.repeat(np.arange(len(kinds)), lengths[kinds])
        """For each token, its written word."""
        self.codes = numbers(chain.from_iterable(spelt))[
            ranges((np.cumsum(lengths) - lengths)[kinds], lengths[kinds])
        ]

    @property
    def token_order(self) -> Ints:
        return self._tokens_in(self._order)

    @property
    def is_reordered(self) -> bool:
        return bool((np.diff(self._order) != 1).any())

    @cached_property
    def _voices(self) -> Ints:
        return Numbering[object]()((each.speaker, each.channel) for each in self._segments)[self._turns]

    def fit(self, other: "_Wording") -> None:
        """Takes the order that has the fewest edits to the other side."""
        voices, groups = self._voices, np.array(self.groups)[self._turns]
        # Systems write overlapping speech turn by turn, or word by word as it comes.
        times = self._spans[:, 0].copy()
        for voice in range(voices.max(initial=0) + 1):
            times[voices == voice] = np.maximum.accumulate(times[voices == voice])
        orders = [self._tokens_in(np.lexsort(keys)) for keys in ([groups], [times, groups])]
        tokens = Voiced(self.codes, voices[self._owners], groups[self._owners], self._owners)
        theirs = other.token_order
        order = best_order(tokens, other.codes[theirs], orders)
        order = order[
            by_their_speakers(tokens.at(order), other.codes[theirs], other._voices[other._owners[theirs]])
        ]
        if not np.array_equal(order, self.token_order):
            ranks = np.full(len(voices), -1)
            words, firsts = np.unique(self._owners[order], return_index=True)
            ranks[words] = firsts
            self._order = follow(ranks, voices, groups)

    def following(self, other: "_Wording") -> str:
        """Returns its words in the order that the other side's had at first.

        A word goes with the one that it is aligned with, or else with its own neighbour.
        """
        own, theirs = self.token_order, other.token_order
        here, there = aligned_places(as_letters(self.codes[own]), as_letters(other.codes[theirs]))
        own, theirs = own[here], theirs[there]
        places = np.full(len(self._order), -1)
        for pairs in (slice(None), self.codes[own] == other.codes[theirs]):
            places[self._owners[own[pairs]]] = other._owners[theirs[pairs]]
        places = places[self._order]
        latest = np.maximum.accumulate(np.where(places >= 0, np.arange(len(places)), 0))
        order = self._order[np.argsort(places[latest], kind="stable")].tolist()
        spaced = (
            " " * (at not in self._glued or at != last + 1) + self._written[at]
            for last, at in pairwise([-2, *order])
        )
        return "".join(spaced).lstrip()

    def text(self) -> Text:
        """Returns the transcript in its new order, with its turns cut where another's words come between."""
        order, turns = self._order, self._turns
        if not self.is_reordered:
            return self._source
        breaks = np.flatnonzero((np.diff(order) != 1) | (np.diff(turns[order]) != 0)) + 1
        firsts = np.searchsorted(turns, np.arange(len(self._segments) + 1)).tolist()
        segments = []
        for start, stop in pairwise([0, *breaks.tolist(), len(order)]):
            first = int(order[start])
            turn, last = int(turns[first]), first + stop - start
            is_whole = (first, last) == (firsts[turn], firsts[turn + 1])
            segments.append(self._segments[turn] if is_whole else self._part(turn, firsts[turn], first, last))
        return Transcript.of(segments)

    @cached_property
    def _spans(self) -> Floats:
        return word_spans(self._pieces, self._written, self._turns)

    def _tokens_in(self, order: Ints) -> Ints:
        """Turns an order of the words into that of their tokens."""
        return np.argsort(np.argsort(order)[self._owners], kind="stable")

    def _part(self, turn: int, offset: int, first: int, stop: int) -> AnySegment:
        segment = self._pieces[turn]
        words: list[AnyWord] = []
        for at, word in enumerate(segment.words[first - offset : stop - offset], first):
            is_glued = at in self._glued and at > first
            words.append(replace(word, text=words.pop().text + word.text) if is_glued else word)
        text = Segment.of(words).text if words else " ".join(self._written[first:stop])
        start, end = float(self._spans[first, 0]), float(self._spans[stop - 1, 1])
        return Segment(text, start, end, speaker=segment.speaker, words=tuple(words), channel=segment.channel)

    def _by_character(self) -> Iterator[AnySegment]:
        """Cuts unspaced text into characters, between any two of which somebody else may speak."""
        done = 0
        for segment in self._segments:
            words: list[AnyWord] = []
            for word in segment.words or words_of([segment.text]):
                pieces: Sequence[str] = (
                    () if word.choice or word.start is not None else mixed_units(word.text)
                )
                self._glued.update(range(done + len(words) + 1, done + len(words) + len(pieces)))
                words += [replace(word, text=piece) for piece in pieces] or [word]
            done += len(words)
            yield replace(segment, words=tuple(words))
