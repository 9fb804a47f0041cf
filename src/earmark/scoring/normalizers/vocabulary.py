"""Numbers the words of many texts at once, so that NumPy can work on them.

Splitting a million words and looking each up takes Python over twice as long as this does. What depends on
a word alone is then worked out once for each distinct word.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import count, filterfalse, repeat
from operator import ne, or_
from threading import RLock
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from earmark.arrays import Ints, Mask
from earmark.scoring.normalizers.word_sums import batches
from earmark.scoring.numbering import ranges

END = 0
"""The number that follows each text's last word. It is spelled as the empty string."""
_UNSPLIT = -1
"""Stands for a piece of text between two spaces that holds other white space."""
_FEW_CHARACTERS = 20_000
"""Python alone is quicker for so little text."""
_MOST_WORDS = 500_000
_SLOT_BITS = 16
_SCATTER = 0x1E3779B97F4A7C15
_FIRST_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], dtype=np.uint64).view(np.int64)
_WIDTHS = 1, 4
_lock = RLock()


class _Numbers:
    """Each word's number. A new word gets the next."""

    def __init__(self) -> None:
        self._numbers = {"\n": END}
        self.words = [""]

    def of(self, words: list[str]) -> NDArray[np.int32]:
        new = list(dict.fromkeys(filterfalse(self._numbers.__contains__, words)))
        if " ".join(new).split() != new:
            new = [word for word in new if word.split() == [word]]
        self.words += new
        self._numbers.update(zip(new, count(len(self.words) - len(new))))
        return np.fromiter(map(self._numbers.get, words, repeat(_UNSPLIT)), np.int32, len(words))


class _RecentWords:
    """A hash table of words' numbers, in which a word takes the place of any other that hashes alike.

    A key is all of a word's bytes and the space after it, in `width` integers, so a match is never wrong.
    """

    def __init__(self, width: int) -> None:
        self._rows = np.zeros((1 << _SLOT_BITS, width + 1), dtype=np.int64)
        """A key, and then its number."""

    def number(self, line: bytes, starts: Ints, sizes: Ints, known: _Numbers) -> Ints:
        """Returns the numbers of the words that have those starts and sizes, each with its space."""
        eights: Ints = np.ndarray(len(line) - 7, "<i8", line, strides=(1,))
        keys = [
            eights[skipped:][starts] & _FIRST_BYTES.take(sizes - skipped, mode="clip")
            for skipped in range(0, 8 * (self._rows.shape[1] - 1), 8)
        ]
        hashes = reduce(lambda total, key: total * _SCATTER + key, keys) * _SCATTER
        slots = (hashes.view(np.uint64) >> 64 - _SLOT_BITS).view(np.int64)
        numbers, missing = self._found(slots, keys)
        if len(missing):
            slots, keys = slots[missing], [key[missing] for key in keys]
            # Of the words that want one slot, one gets it. The others are few, and are looked up each time.
            owners = np.empty(len(self._rows), dtype=np.int32)
            owners[slots] = missing
            is_new = owners[slots] == missing
            new = _looked_up(line, starts[missing[is_new]], sizes[missing[is_new]], known)
            self._rows[slots[is_new]] = np.column_stack([*(key[is_new] for key in keys), new])
            numbers[missing], left = self._found(slots, keys)
            numbers[missing[left]] = _looked_up(line, starts[missing[left]], sizes[missing[left]], known)
        return numbers

    def _found(self, slots: Ints, keys: Sequence[Ints]) -> tuple[Ints, Ints]:
        """Returns the numbers in those slots, and which of the slots hold another key."""
        *own, numbers = self._rows.take(slots, axis=0).T
        return numbers, np.flatnonzero(reduce(or_, map(ne, own, keys)))


def _looked_up(line: bytes, starts: Ints, sizes: Ints, known: _Numbers) -> NDArray[np.int32]:
    words = np.frombuffer(line, np.uint8)[ranges(starts, sizes)].tobytes().decode(errors="surrogatepass")
    return known.of(words.split(" ")[:-1])


class Vocabulary:
    """Gives each distinct word a number, which stays the same from one call to the next.

    >>> Vocabulary().number(["to be or", "not to be"]).numbers.tolist()
    [1, 2, 3, 0, 4, 1, 2, 0]
    """

    def __init__(self) -> None:
        self._numbers = _Numbers()
        self.words = self._numbers.words
        """The word of each number."""
        self._results: dict[Callable[[str], object], tuple[NDArray[Any], Mask]] = {}

    def __getstate__(self) -> dict[str, object]:
        return {"_numbers": self._numbers, "words": self.words, "_results": {}}

    @property
    def is_full(self) -> bool:
        """Whether it has grown so large that its owner should start another."""
        return len(self.words) > _MOST_WORDS

    def number(self, texts: Sequence[str]) -> NumberedTexts:
        """Numbers the words that `str.split` finds in each text."""
        with _lock:
            parts = [self._in_batch(texts[batch]) for batch in batches(map(len, texts))]
            is_used = np.zeros(len(self.words), dtype=bool)
        for part in parts:
            is_used[part.astype(np.int64)] = True
        numbers = np.concatenate(parts) if parts else np.empty(0, np.int32)
        return NumberedTexts(texts, numbers, np.flatnonzero(is_used), self)

    def results(self, function: Callable[[str], object], dtype: DTypeLike, wanted: Ints) -> NDArray[Any]:
        """Returns a function's results by word number, at least for those words. Each is worked out once."""
        with _lock:
            results, is_known = self._results.get(function) or (np.zeros(0, dtype), np.zeros(0, bool))
            if len(results) < len(self.words):
                results, is_known = self._results[function] = (
                    np.concatenate([results, np.zeros(len(self.words), dtype)]),
                    np.concatenate([is_known, np.zeros(len(self.words), bool)]),
                )
            new = wanted[~is_known[wanted]]
            results[new] = np.fromiter(map(function, self.spelled(new)), dtype, len(new))
            is_known[new] = True
        return results

    def spelled(self, numbers: NDArray[Any]) -> list[str]:
        return list(map(self.words.__getitem__, numbers.tolist()))

    @cached_property
    def _recent(self) -> list[_RecentWords]:
        return list(map(_RecentWords, _WIDTHS))

    def _in_batch(self, texts: Sequence[str]) -> NDArray[np.int32]:
        numbers = self._between_spaces(" \n ".join([*texts, ""]))
        if np.count_nonzero(numbers <= END) == len(texts):
            return numbers
        return self._between_spaces(" \n ".join([*map(" ".join, map(str.split, texts)), ""]))

    def _between_spaces(self, text: str) -> NDArray[np.int32]:
        """Numbers what stands before each space in a text, unless that is nothing."""
        if len(text) < _FEW_CHARACTERS:
            return self._numbers.of(list(filter(None, text.split(" "))))
        line = text.encode(errors="surrogatepass") + bytes(8 * _WIDTHS[-1])
        stops = np.flatnonzero(np.frombuffer(line, np.uint8) == ord(" ")) + 1
        sizes = np.diff(stops, prepend=0)
        starts, numbers = stops - sizes, np.empty(len(stops), dtype=np.int32)
        is_left = is_word = sizes > 1
        for width, recent in zip(_WIDTHS, self._recent, strict=True):
            own = np.flatnonzero(is_left & (sizes <= 8 * width))
            numbers[own] = recent.number(line, starts.take(own), sizes.take(own), self._numbers)
            if not (is_left := sizes > 8 * width).any():
                break
        else:
            numbers[is_left] = _looked_up(line, starts[is_left], sizes[is_left], self._numbers)
        return numbers if is_word.all() else numbers[is_word]


@dataclass(frozen=True, eq=False)
class NumberedTexts:
    """Some texts, and the numbers of all their words in one row, with `END` after each text."""

    texts: Sequence[str]
    numbers: NDArray[np.int32]
    distinct: Ints
    """Each of its numbers once."""
    vocabulary: Vocabulary

    @cached_property
    def ends(self) -> Ints:
        return np.flatnonzero(self.numbers == END)

    @cached_property
    def sizes(self) -> Ints:
        """How many words each text has."""
        return np.diff(self.ends, prepend=-1) - 1

    @cached_property
    def starts(self) -> Ints:
        return self.ends - self.sizes

    def map(self, function: Callable[[str], object], dtype: DTypeLike) -> NDArray[Any]:
        """Returns a function's result for each of `numbers`. It is given the empty string for `END`."""
        return self.vocabulary.results(function, dtype, self.distinct)[self.numbers]

    def texts_at(self, places: Ints) -> Ints:
        """Returns the index of the text in which each of those places in `numbers` lies."""
        return self.ends.searchsorted(places)

    def having_pair(self, first: Callable[[str], object], second: Callable[[str], object]) -> list[int]:
        """Lists the texts in which a word that passes one test comes just before one that passes another."""
        is_pair = self.map(first, bool)[:-1] & self.map(second, bool)[1:]
        found: list[int] = np.unique(self.texts_at(np.flatnonzero(is_pair))).tolist()
        return found

    def having(self, test: Callable[[str], object]) -> list[int]:
        """Lists the texts that have a word that passes the test."""
        texts = self.texts_at(np.flatnonzero(self.map(test, bool)))
        found: list[int] = np.flatnonzero(np.bincount(texts)).tolist()
        return found
