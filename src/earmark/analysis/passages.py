"""Finds long runs of errors in one hypothesis: loops, inserted runs and dropped passages."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import filterfalse, pairwise
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from earmark.arrays import Ints
from earmark.scoring.alignment import list_edits
from earmark.scoring.units import comparable_units, word_count

ErrorRunKind: TypeAlias = Literal["inserted", "loop", "dropped"]

# Lengths are in words. In a script that is scored by characters, two characters stand for a word.
SHORTEST_INSERTED = 4
SHORTEST_DROPPED = 5
SHORTEST_LOOP = 6
"""The fewest words in a loop, not counting the phrase's first occurrence."""
FEWEST_REPEATS = 3
_LONGEST_PHRASE = 40
_NEVER_QUICK = 2000
"""In so many words, finding the loops costs no more than asking whether there may be one."""
# An alignment matches stray words such as "the" inside a run, which must not split it.
_MOST_STRAYS = 2
_LEAST_PURITY = 2 / 3
# A long name is often misheard as several short words, so a run beside a substitution must be longer.
_MISHEARING_MARGIN = 2


class ErrorRun(NamedTuple):
    """A loop, an inserted run or a dropped passage."""

    kind: ErrorRunKind
    words: int
    start: int
    stop: int
    """The start and stop count mixed units: of the reference if dropped, and otherwise of the hypothesis."""
    gap: tuple[int, int] = (0, 0)
    """For a dropped passage, the units of the hypothesis that come before its start and its end."""


def find_passages(ref_text: str | None, hyp_text: str) -> list[ErrorRun]:
    """Finds the runs of errors between two normalised texts. Without a reference it finds only loops."""
    ref, hyp = comparable_units(ref_text or "", hyp_text)
    scale = 2 if len(ref) + len(hyp) > 1.5 * (word_count(ref_text or "") + word_count(hyp_text)) else 1
    loops = _loops(ref, hyp, scale)
    if ref_text is None:
        return loops
    if not ref:
        return loops or ([ErrorRun("inserted", len(hyp), 0, len(hyp))] if hyp else [])
    # A loop's words are not counted again as an inserted run.
    looped = {place for loop in loops for place in range(loop.stop - loop.words, loop.stop)}
    places: Sequence[int] = range(len(hyp) + 1)
    places = list(filterfalse(looped.__contains__, places)) if loops else places
    edits = list_edits(ref, [hyp[place] for place in places[:-1]] if loops else hyp)
    inserted = [
        ErrorRun("inserted", len(run), places[run[0][0]], places[run[-1][0]] + 1)
        for run in _runs([(op, h, r) for op, r, h in edits], "insert", SHORTEST_INSERTED, scale)
    ]
    dropped = [
        ErrorRun("dropped", len(run), run[0][0], run[-1][0] + 1, (places[run[0][1]], places[run[-1][1]]))
        for run in _runs(edits, "delete", SHORTEST_DROPPED, scale)
    ]
    return [*loops, *inserted, *dropped]


def may_loop(words: Sequence[str]) -> bool:
    """Tells quickly whether a run of words comes twice, as it does in every loop and few short texts."""
    if len(words) > _NEVER_QUICK:
        return True
    most_distinct = len(words) - SHORTEST_LOOP
    if len(set(words)) > most_distinct or len(set(pairwise(words))) > most_distinct:
        return False
    runs = list(zip(*(words[first:] for first in range(SHORTEST_LOOP)), strict=False))
    return len(set(runs)) < len(runs)


def _runs(
    edits: list[tuple[str, int, int]], kind: str, shortest: int, scale: int
) -> Iterator[list[tuple[int, int]]]:
    """Yields the long runs of one kind of edit.

    Each edit has its place in the text that has the word, and then its place in the other.
    """
    own = [(here, there) for op, here, there in edits if op == kind]
    if len(own) < shortest * scale:
        return
    misheard = {here for op, here, _ in edits if op == "replace"}
    first = 0
    for stop in range(1, len(own) + 1):
        if stop == len(own) or own[stop][0] - own[stop - 1][0] > _MOST_STRAYS + 1:
            if (size := stop - first) >= shortest * scale:
                start, end = own[first][0], own[stop - 1][0] + 1
                margin = 0 if misheard.isdisjoint(range(start - 1, end + 1)) else _MISHEARING_MARGIN
                if size >= max((shortest + margin) * scale, _LEAST_PURITY * (end - start)):
                    yield own[first:stop]
            first = stop


def _loops(ref: Sequence[str], hyp: Sequence[str], scale: int) -> list[ErrorRun]:
    """Finds phrases that the hypothesis repeats more often than the reference does.

    Shorter phrases are tried first, so that `a a a a` is not also `a a` twice.
    """
    codes = _codes(hyp)
    taken = np.zeros(len(hyp), dtype=bool)
    reference_text = cache(lambda: f" {' '.join(ref)} ")
    found = []
    for period in _echoing_periods(codes, scale):
        least = max(SHORTEST_LOOP * scale, (FEWEST_REPEATS - 1) * period)
        echoes = (codes[period:] == codes[:-period]) & ~taken[period:] & ~taken[:-period]
        runs = np.flatnonzero(np.diff(echoes, prepend=False, append=False)).reshape(-1, 2)
        for start, end in runs[runs[:, 1] - runs[:, 0] >= least].tolist():
            stop = end + period
            taken[start:stop] = True
            # A chorus or a chant is a loop only as far as it goes beyond the reference.
            phrase, spoken = " ".join(hyp[start : start + period]) + " ", 1
            while spoken * period < stop - start and f" {phrase * (spoken + 1)}" in reference_text():
                spoken += 1
            if (surplus := stop - start - spoken * period) >= least:
                found.append(ErrorRun("loop", surplus, start, stop))
    return found


def _codes(units: Sequence[str]) -> Ints:
    """Gives equal units equal numbers."""
    if isinstance(units, str):
        return np.frombuffer(units.encode("utf-32-le"), np.uint32).astype(np.int64)
    return np.fromiter(map(hash, units), np.int64, len(units))


def _echoing_periods(codes: Ints, scale: int) -> Iterator[int]:
    """Yields each distance at which a loop's worth of units in a row may come again, the shortest first."""
    periods = min(_LONGEST_PHRASE * scale, len(codes) // FEWEST_REPEATS)
    # A byte of each code is compared many times quicker than all of it.
    padded = np.zeros(len(codes) + periods + 1, np.uint8)
    padded[: len(codes)] = codes
    # Row n is the units from n + 1 places on, as a view: every distance is tried in one comparison.
    shifted = np.ndarray((periods, len(codes)), np.uint8, padded, 1, (1, 1))
    echoes, row = (shifted == padded[: len(codes)]).tobytes(), 0
    while (at := echoes.find(b"\1" * SHORTEST_LOOP * scale, row * len(codes))) >= 0:
        yield (row := at // len(codes) + 1)
