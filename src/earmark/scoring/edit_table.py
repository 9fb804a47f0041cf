"""Every edit between many references and their hypotheses, as sorted columns that can be searched in bulk.

A *position* is one integer for a clip and a mixed unit in it, so that positions sort as the texts read.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from rapidfuzz.distance import Editops

from earmark.arrays import Ints, Mask
from earmark.scoring.alignment import edits
from earmark.scoring.units import mixed_sequence, mixed_units

Confused: TypeAlias = tuple[str, str]
"""The reference's word and the hypothesis's. One is empty in a deletion or an insertion."""
Compare: TypeAlias = Callable[[Any, Any], Editops]
_Index = TypeVar("_Index", int, Ints)
_CLIP = 1 << 32


def position(clip: _Index, unit: _Index | int = 0) -> _Index:
    return clip * _CLIP + unit


def clip_of(position: _Index) -> _Index:
    return position // _CLIP


def unit_of(position: _Index) -> _Index:
    return position % _CLIP


@dataclass(frozen=True, eq=False)
class EditLog:
    """The edits of some pairs, in order. Units are numbered, since columns of strings are slow to go over."""

    clips: Ints
    places: Ints
    units: Ints
    """Both have a row for each edit, with the reference's side and the hypothesis's. No unit is 0."""
    vocabulary: list[str]

    @classmethod
    def of(
        cls, clips: Ints, pairs: Iterable[tuple[Sequence[str], Sequence[str]]], compare: Compare = edits
    ) -> "EditLog":
        """Aligns each of those clips' pair of lists of units."""
        numbers = defaultdict(count(1).__next__, {"": 0})
        cells: list[int] = []
        ends = [0]
        for reference, hypothesis in pairs:
            steps: list[tuple[str, int, int]] = compare(reference, hypothesis).as_list()  # type: ignore[assignment]
            for tag, a, b in steps:
                if tag == "replace":
                    cells += a, b, numbers[reference[a]], numbers[hypothesis[b]]
                elif tag == "delete":
                    cells += a, b, numbers[reference[a]], 0
                else:
                    cells += a, b, 0, numbers[hypothesis[b]]
            ends.append(len(cells))
        rows = np.fromiter(cells, np.int64, len(cells)).reshape(-1, 4)
        return cls(clips.repeat(np.diff(ends) // 4), rows[:, :2], rows[:, 2:], list(numbers))

    def __getitem__(self, kept: Mask | Ints) -> "EditLog":
        rows = np.flatnonzero(kept) if kept.dtype == bool else kept
        clips, places, units = (each.take(rows, axis=0) for each in (self.clips, self.places, self.units))
        return EditLog(clips, places, units, self.vocabulary)

    def merged(self, other: "EditLog") -> "EditLog":
        """Adds the edits of other clips."""
        clips = np.concatenate([self.clips, other.clips])
        units = np.concatenate([self.units, other.units + len(self.vocabulary) * (other.units > 0)])
        both = EditLog(
            clips, np.concatenate([self.places, other.places]), units, self.vocabulary + other.vocabulary
        )
        return both[clips.argsort(kind="stable")]

    def spelled(self, units: Ints) -> list[str]:
        return list(map(self.vocabulary.__getitem__, units.tolist()))

    def involves(self, words: Set[str]) -> Mask:
        """Tells for each edit whether it has one of those words, on either side."""
        is_wanted = np.fromiter(map(words.__contains__, self.vocabulary), bool, len(self.vocabulary))
        found: Mask = is_wanted[self.units[:, 0]] | is_wanted[self.units[:, 1]]
        return found

    def confusions(self, most: int | None = None) -> dict[Confused, int]:
        """Counts how often each error was made, or the `most` commonest. Of equals, the earlier is first."""
        keys = self.units[:, 0] * len(self.vocabulary) + self.units[:, 1]
        # A stable sort, which `np.unique` would use to find the first of each, takes five times as long.
        places = keys.argsort()
        starts = np.flatnonzero(np.diff(keys[places], prepend=-1))
        firsts, counts = np.minimum.reduceat(places, starts), np.diff(starts, append=len(keys))
        if most and len(counts) > most:
            is_common = counts >= np.partition(counts, -most)[-most]
            firsts, counts = firsts[is_common], counts[is_common]
        order = np.lexsort([firsts, -counts])[:most] if most else firsts.argsort()
        said, written = map(self.spelled, self.units[firsts[order]].T)
        return dict(zip(zip(said, written, strict=True), counts[order].tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class EditedTexts:
    """The references or the hypotheses of an `EditTable`."""

    texts: Sequence[str]
    edited: Ints
    """The positions of the units that match nothing."""
    edited_units: list[str]
    unpaired: Ints
    """Those of `edited` that have no unit of the other side in their place."""
    gaps: Ints
    """For each unpaired unit of the other side, the position that it comes before."""
    _units: dict[int, list[str]] = field(default_factory=dict)

    def units(self, start: int, stop: int) -> list[str]:
        """Returns the units between two positions in one clip."""
        clip, first = divmod(start, _CLIP)
        if clip not in self._units:
            self._units.clear()
            self._units[clip] = mixed_units(self.texts[clip])
        return self._units[clip][first : first + stop - start]

    def is_edited(self, starts: Ints, stops: Ints) -> Mask:
        """Tells for each span whether any of its units is unmatched."""
        return _any_between(self.edited, starts, stops)

    def is_broken(self, starts: Ints, stops: Ints) -> Mask:
        """Tells for each span whether it is edited, or the other side has more units inside it."""
        return self.is_edited(starts, stops) | _any_between(self.gaps, starts + 1, stops)

    def stretches(self, positions: Ints) -> Ints:
        """Numbers each unit's stretch alike on both sides. A stretch is one match, or a run of edits."""
        matches_before = unit_of(positions) - _count_before(self.edited, positions)
        return position(clip_of(positions), 2 * matches_before + ~self.is_edited(positions, positions + 1))

    def counterparts(self, starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
        """Returns the other side's span for each of these. Extra units beside an edited end belong to it."""

        def across(positions: Ints, after_extra_units: Mask) -> Ints:
            extra = (_count_before(self.gaps, positions, side) for side in ("right", "left"))
            return positions + np.where(after_extra_units, *extra) - _count_before(self.unpaired, positions)

        first_matches, last_is_edited = ~self.is_edited(starts, starts + 1), self.is_edited(stops - 1, stops)
        return across(starts, first_matches), across(stops, last_is_edited)


@dataclass(frozen=True, eq=False)
class EditTable:
    """The alignment of each reference with its hypothesis, in mixed units."""

    reference: EditedTexts
    hypothesis: EditedTexts

    @classmethod
    def between(cls, refs: Sequence[str], hyps: Sequence[str], clips: Iterable[int]) -> "EditTable":
        """Aligns those clips, which come in order. The others are taken to match."""
        differing = [clip for clip in clips if refs[clip] != hyps[clip]]
        return cls.of(refs, hyps, mixed_edits(refs, hyps, differing))

    @classmethod
    def of(cls, refs: Sequence[str], hyps: Sequence[str], log: EditLog) -> "EditTable":
        """Makes the table of a log whose places count from the start of each text."""
        places, has = position(log.clips[:, None], log.places).T, log.units.T > 0
        sides = zip((refs, hyps), places, log.units.T, has, has[::-1], strict=True)
        return cls(
            *(
                EditedTexts(texts, at[own], log.spelled(units[own]), at[~other], at[~own])
                for texts, at, units, own, other in sides
            )
        )


def mixed_edits(refs: Sequence[str], hyps: Sequence[str], clips: Sequence[int]) -> EditLog:
    """Aligns those clips in mixed units."""
    pairs = ((mixed_sequence(refs[clip]), mixed_sequence(hyps[clip])) for clip in clips)
    return EditLog.of(np.array(clips, dtype=np.int64), pairs)


def _any_between(column: Ints, starts: Ints, stops: Ints) -> Mask:
    """Tells for each span whether a sorted column has an entry in it."""
    return np.append(column, np.iinfo(np.int64).max).take(column.searchsorted(starts)) < stops


def _count_before(column: Ints, positions: Ints, side: Literal["left", "right"] = "left") -> Ints:
    """Counts, for each position, the entries of a sorted column that come before it in its clip."""
    return column.searchsorted(positions, side) - column.searchsorted(position(clip_of(positions)))
