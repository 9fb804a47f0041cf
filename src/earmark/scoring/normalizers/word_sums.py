"""Tells words apart in many texts at once, without the cost of making a string of each.

A word is the sum of a random number for each of its bytes, so a run of words is the sum of its words.
Different words may have one sum, so this only sieves: what it finds is then looked at properly.
"""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.arrays import Ints, Mask

_BATCH_CHARACTERS = 120_000
"""So that the arrays stay in the processor's cache."""
_TABLE_BITS = 20
_WEIGHTS = np.frombuffer(hashlib.shake_128().digest(4 * 256), np.uint32).copy()
_WEIGHTS[: ord(" ") + 1] = 0


class WordSums(NamedTuple):
    """An entry for each word. Two spaces in a row, and an empty text, have a word whose sum is 0."""

    texts: Ints
    sums: NDArray[np.uint32]
    first_bytes: NDArray[np.uint8]


class Lexicon:
    """A set of words, as a table of bits. The first letter counts too, or "the" would pass for "het"."""

    def __init__(self, words: Iterable[str]) -> None:
        self._table = np.zeros(1 << _TABLE_BITS, dtype=bool)
        self._table[self._places(word_sums(as_lines(words)))] = True

    def may_hold(self, words: WordSums) -> Mask:
        return self._table.take(self._places(words))

    @staticmethod
    def _places(words: WordSums) -> NDArray[np.integer]:
        return (words.sums >> 32 - _TABLE_BITS) ^ words.first_bytes


def word_sums(lines: bytes) -> WordSums:
    """Each text is a line, and ends with a line feed."""
    line = np.frombuffer(lines, np.uint8)
    ends = np.flatnonzero(line <= ord(" "))
    starts = np.concatenate([[0], ends + 1])[:-1]
    is_last = line[ends] == ord("\n")
    sums = _WEIGHTS.take(line).cumsum(dtype=np.uint32).take(ends)
    sums[1:] -= sums[:-1].copy()
    return WordSums(is_last.cumsum() - is_last, sums, line[starts])


def as_lines(texts: Iterable[str]) -> bytes:
    return "\n".join([*texts, ""]).encode(errors="replace")


def batches(lengths: Iterable[int]) -> Iterator[slice]:
    """Of texts with those lengths."""
    batch = np.fromiter(lengths, np.int64).cumsum() // _BATCH_CHARACTERS
    starts = np.flatnonzero(np.diff(batch, prepend=-1)).tolist()
    return (slice(start, stop) for start, stop in pairwise([*starts, len(batch)]))
