"""Where texts mention entities, and the two ways of finding that: by the roles of words, and by phrases."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, repeat

import numpy as np

from earmark.arrays import Ints, Mask
from earmark.scoring.edit_table import position
from earmark.scoring.normalizers.phrases import Phrases, pieces
from earmark.scoring.units import mixed_units


@dataclass(frozen=True, eq=False)
class Mentions:
    """Spans of normalised texts, from one position to another, in the order of their starts."""

    starts: Ints
    stops: Ints
    phrases: Sequence[str] = ()
    """Which phrase each one mentions, where they were found as phrases."""

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, kept: Mask) -> "Mentions":
        return Mentions(self.starts[kept], self.stops[kept], list(compress(self.phrases, kept.tolist())))

    @classmethod
    def of(cls, spans: Iterable[tuple[int, int]] | Ints, phrases: Sequence[str] = ()) -> "Mentions":
        """Puts spans in order. Where there are phrases, each span has one."""
        rows = spans if isinstance(spans, np.ndarray) else np.fromiter(chain.from_iterable(spans), np.int64)
        starts, stops = rows.reshape(-1, 2).T
        order = np.argsort(starts, kind="stable")
        return cls(starts[order], stops[order], [phrases[at] for at in order.tolist()] if phrases else ())

    def spans(self) -> Iterator[tuple[int, int]]:
        return zip(self.starts.tolist(), self.stops.tolist(), strict=True)


def spans_of(pattern: re.Pattern[bytes], roles: bytes) -> Ints:
    """Returns the spans of a pattern's first group among some words, each of which is written as a letter."""
    found = chain.from_iterable(map(re.Match.span, pattern.finditer(roles), repeat(1)))
    spans = np.fromiter(found, np.int64).reshape(-1, 2)
    matched: Ints = spans[spans[:, 0] >= 0]
    return matched


def phrase_mentions(searches: Iterable[tuple[int, str, Phrases]]) -> Mentions:
    """Finds phrases in texts, each given with its clip. A word holds a phrase under its possessive too.

    Where one form of a phrase holds another, as "Acme Inc" holds "Acme", the two are one mention.
    """
    spans, phrases = [], []
    for clip, text, finder in searches:
        ends: dict[str, int] = {}
        units: list[int] = []
        for phrase, start, end in finder.find(pieces(text)):
            if end > ends.get(phrase, 0):
                ends[phrase] = end
                units = units or _unit_of_each_piece(text)
                spans.append((position(clip, units[start]), position(clip, units[end - 1] + 1)))
                phrases.append(phrase)
    return Mentions.of(spans, phrases)


def _unit_of_each_piece(text: str) -> list[int]:
    units = enumerate(mixed_units(text))
    return [at for at, unit in units for _ in (pieces(unit) if "'" in unit or "’" in unit else [unit])]
