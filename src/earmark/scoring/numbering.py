"""Gives words and speakers numbers, so that arrays and RapidFuzz can work on them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count
from typing import Generic, TypeVar

import numpy as np

from earmark.arrays import Ints

Item = TypeVar("Item", bound=Hashable)


class Numbering(Generic[Item]):
    """Numbers items from 0, in the order in which they first come."""

    def __init__(self) -> None:
        self.numbers: dict[Item, int] = defaultdict(count().__next__)

    def __call__(self, items: Iterable[Item]) -> Ints:
        return np.fromiter(map(self.numbers.__getitem__, items), np.int64)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Joins the ranges that have those starts and lengths."""
    numbers: Ints = np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
    return numbers


def as_letters(numbers: Ints) -> str:
    """Writes numbers as the letters of a string, on which RapidFuzz is quickest."""
    return numbers.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
