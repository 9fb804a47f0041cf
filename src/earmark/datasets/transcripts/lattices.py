"""Builds texts that have choices in them."""

from collections.abc import Iterable
from itertools import groupby

from earmark.datasets.dataset import Lattice
from earmark.transcript import Choice, Segment, Text, Transcript, first_reading


def joined(parts: Iterable[str | Choice]) -> Lattice:
    """Runs of words become one stretch, so that a normaliser sees each in its context."""
    lattice: list[str | Choice] = []
    for is_plain, run in groupby(filter(None, parts), key=lambda part: isinstance(part, str)):
        own = list(run)
        lattice += [" ".join(map(str, own))] if is_plain else own
    return tuple(lattice)


def text_of(parts: Iterable[str | Choice], segments: tuple[Segment, ...] = ()) -> Text:
    lattice = joined(parts)
    text = first_reading(lattice)
    if any(isinstance(part, Choice) for part in lattice):
        return Transcript(text, segments, lattice=lattice)
    return Transcript(text, segments) if segments else text
