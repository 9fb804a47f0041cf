"""Pairs the entities of references with those of hypotheses, and lists the wrong, dropped and invented."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from earmark.arrays import Ints, Mask
from earmark.scoring.edit_table import EditedTexts, EditTable
from earmark.scoring.entities.mentions import Mentions


class Mishap(IntEnum):
    """What became of an entity: other words stand in its place, none do, or only the hypothesis has it."""

    WRONG = 0
    DROPPED = 1
    INVENTED = 2


@dataclass(frozen=True, eq=False)
class EntityErrors:
    """One system's errors in one kind of entity, as columns. Spans are pairs of positions in a `Tally`."""

    mishaps: Ints
    reference_spans: Ints
    hypothesis_spans: Ints
    mentions: Ints
    """Which of the reference's mentions each is about, or -1 if it is invented."""

    def __getitem__(self, kept: Mask) -> "EntityErrors":
        return EntityErrors(*(column[kept] for column in self.columns))

    @property
    def columns(self) -> tuple[Ints, ...]:
        return self.mishaps, self.reference_spans, self.hypothesis_spans, self.mentions


def same_entities(
    table: EditTable,
    said: Mentions,
    written: Mentions,
    meaning: Callable[[EditedTexts, Mentions, int], Hashable],
) -> tuple[Mask, Mask]:
    """Marks the mentions on each side that have their like in the same stretch of the other.

    So a possessive, the order of a date, or a shift within a run of edits makes no error.
    """
    has_like = np.zeros(len(said), dtype=bool), np.zeros(len(written), dtype=bool)
    for own, others in _neighbours(table, said, written):
        wanted = meaning(table.reference, said, own)
        for other in others:
            if not has_like[1][other] and meaning(table.hypothesis, written, other) == wanted:
                has_like[0][own] = has_like[1][other] = True
                break
    return has_like


def errors_between(
    table: EditTable, said: Mentions, is_right: Mask, unmatched: Mentions, *, may_grow: bool = False
) -> EntityErrors:
    """Lists the errors. An `unmatched` mention of a hypothesis is invented unless it replaces a wrong one.

    A mention is wrong if it is broken and not known to be right. With `may_grow` it is also wrong where
    the hypothesis has made it part of a longer one, as "5" is in "minus 5 percent".
    """
    is_wrong = table.reference.is_broken(said.starts, said.stops) & ~is_right
    neighbours = dict(_neighbours(table, said, unmatched))
    concerned = np.concatenate([np.flatnonzero(is_wrong), np.fromiter(neighbours, np.int64)])
    in_place = np.zeros((len(said), 2), dtype=np.int64)
    in_place[concerned] = np.stack(
        table.reference.counterparts(said.starts[concerned], said.stops[concerned]), axis=1
    )
    is_invented, spans = np.ones(len(unmatched), dtype=bool), list(unmatched.spans())
    for own, others in neighbours.items():
        start, stop = in_place[own].tolist()
        free = [other for other in others if is_invented[other]]
        if free and (is_wrong[own] or (may_grow and not is_right[own])):
            taken = [other for other in free if spans[other][0] < stop and start < spans[other][1]] or free[
                :1
            ]
            is_wrong[own], is_invented[taken] = True, False
            first, last = spans[taken[0]][0], spans[taken[-1]][1]
            in_place[own] = (min(start, first), max(stop, last)) if start < stop else (first, last)
    wrong, invented = np.flatnonzero(is_wrong), unmatched[is_invented]
    mishaps = np.where(in_place[wrong, 0] < in_place[wrong, 1], Mishap.WRONG, Mishap.DROPPED)
    instead = np.stack(table.hypothesis.counterparts(invented.starts, invented.stops), axis=1)
    return EntityErrors(
        np.concatenate([mishaps, np.full(len(invented), Mishap.INVENTED)]),
        np.concatenate([np.stack([said.starts, said.stops], axis=1)[wrong], instead]),
        np.concatenate([in_place[wrong], np.stack([invented.starts, invented.stops], axis=1)]),
        np.concatenate([wrong, np.full(len(invented), -1)]),
    )


def _neighbours(table: EditTable, said: Mentions, written: Mentions) -> Iterator[tuple[int, list[int]]]:
    """Yields each mention of a reference that shares a stretch with some of a hypothesis, and those."""
    firsts, lasts = (table.reference.stretches(at) for at in (said.starts, said.stops - 1))
    starts, ends = (table.hypothesis.stretches(at) for at in (written.starts, written.stops - 1))
    by_stretch = defaultdict(list)
    for other, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        for stretch in range(start, end + 1):
            by_stretch[stretch].append(other)
    overlaps = starts.searchsorted(lasts, "right") > np.sort(ends).searchsorted(firsts)
    near = np.flatnonzero(overlaps & (said.starts < said.stops))
    for own, first, last in zip(near.tolist(), firsts[near].tolist(), lasts[near].tolist(), strict=True):
        yield own, sorted({other for stretch in range(first, last + 1) for other in by_stretch[stretch]})
