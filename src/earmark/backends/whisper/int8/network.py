"""The int8 engine as a `Network`."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from scipy.special import softmax

from earmark.arrays import Float32s
from earmark.backends.int8.rows import exponentiate
from earmark.backends.int8.stored import Stored
from earmark.backends.whisper.int8.alignment import affinity, best_path
from earmark.backends.whisper.int8.decoder import DecoderRow, WhisperDecoder, rows_of
from earmark.backends.whisper.int8.encoder import Encoder, Heard
from earmark.backends.whisper.int8.search import Beam, Rules
from earmark.backends.whisper.int8.shape import WhisperShape
from earmark.backends.whisper.network import MAX_TOKENS, Decoded, Prompt, Search, TokenAlignment
from earmark.backends.whisper.vocabulary import WhisperVocabulary


class Int8Network:
    def __init__(self, folder: Path, threads: int, vocabulary: WhisperVocabulary) -> None:
        stored = Stored(folder, WhisperShape)
        self._encoder, self._decoder = Encoder(stored, threads), WhisperDecoder(stored)
        self._vocabulary = vocabulary

    def encode(self, features: Float32s) -> Heard:
        return self._encoder(features)

    def languages(self, encoded: Heard) -> dict[str, float]:
        decoder, ids = self._decoder, self._vocabulary.language_ids
        [logits] = decoder.logits(
            decoder.forward(rows_of(encoded, [self._vocabulary.marks.sot]), decoder.memory(1))
        )
        return dict(zip(ids, softmax(logits[list(ids.values())]).tolist(), strict=True))

    def generate(self, prompts: Sequence[Prompt], search: Search) -> list[Decoded]:
        decoder, rules = self._decoder, Rules(self._vocabulary, search)
        length = len(prompts[0].tokens)  # The same in every language.
        memory = decoder.memory(len(prompts) * (length + search.beam_size * MAX_TOKENS))
        rows = [
            row
            for index, prompt in enumerate(prompts)
            for row in rows_of(prompt.encoded, prompt.tokens, index * length)
        ]
        states = decoder.forward(rows, memory)
        at_start = softmax(decoder.logits(states[len(self._vocabulary.preamble) :: length].copy()), axis=1)
        no_speech = at_start[:, self._vocabulary.marks.no_speech]
        beams = [
            Beam(rules, prompt, row.slots)
            for prompt, row in zip(prompts, rows[length - 1 :: length], strict=True)
        ]
        states = states[length - 1 :: length].copy()
        free_slots = count(len(rows))
        while True:
            logits, rows = decoder.logits(states), []
            for prompt, beam in zip(prompts, beams, strict=True):
                if beam.alive:
                    own, logits = logits[: len(beam.alive)], logits[len(beam.alive) :]
                    beam.advance(own)
                beam.alive = [each._replace(slots=[*each.slots, next(free_slots)]) for each in beam.alive]
                rows += [DecoderRow(prompt.encoded, each.tokens[-1], each.slots) for each in beam.alive]
            if not rows:
                break
            states = decoder.forward(rows, memory)
        best = [beam.best() for beam in beams]
        return [
            Decoded(each.tokens, each.logprob, float(share))
            for each, share in zip(best, no_speech, strict=True)
        ]

    def align(self, encoded: Heard, prompt: list[int], text: list[int], frames: int) -> TokenAlignment:
        decoder, marks = self._decoder, self._vocabulary.marks
        rows = rows_of(encoded, [*prompt, marks.no_timestamps, *text, marks.eot])
        scores: list[Float32s] = []
        states = decoder.forward(rows, decoder.memory(len(rows)), scores)
        logits = decoder.logits(states[len(prompt) : -2])[:, : marks.eot]
        shares = [float(exponentiate(row) * row[token]) for row, token in zip(logits, text, strict=True)]
        path = best_path(affinity(scores, frames // 2)[len(prompt) : -1])
        return TokenAlignment(path, shares)
