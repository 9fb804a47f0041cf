"""References that cover only part of a recording, as when someone corrected the first ten minutes.

A reference is whole unless the user says otherwise. `covered_part` is what is scored when they do, and
`all_run_on` tells when they must be asked.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from earmark.arrays import Floats
from earmark.scoring.units import characters, comparable_units, mixed_slice, mixed_units, word_count
from earmark.transcript import Seconds, Span, Text, as_transcript

# Lengths are in words. In a script that is scored by characters, two characters stand for a word.
_SHORTEST_REFERENCE = 50
"""Beside a shorter reference, what a system adds is taken as invented."""
_FAR = (100, 500)
"""A hypothesis runs on far if it adds a quarter of the reference's length, kept within these bounds."""
_WORST_MATCH = 0.7
"""The error rate past which a reference is not found in a hypothesis. Unrelated speech gives 0.8 or more."""
_PROBE = 1000
"""This much of each end of a reference is enough to tell where a hypothesis passes it."""
_SLACK: Seconds = 1.0
"""Two sources disagree by this much on when a word was said."""
_PHRASE = 4
_SHORTEST_LOOP = 30


@dataclass(frozen=True, slots=True)
class CoveredPart:
    text: str
    """The hypothesis within the part, and any loops outside it."""
    description: str


def covered_part(
    reference: str, hypothesis: str, bounds: Floats | None, times: Span | None
) -> CoveredPart | None:
    """The part of a normalised hypothesis that is nearest to the reference. None if that is all of it.

    `bounds` are the times of the hypothesis's mixed units, and `times` are the reference's start and end.
    """
    wanted, units = mixed_units(reference), mixed_units(hypothesis)
    first, last = 0, len(units)
    if bounds is not None and times:
        within = np.flatnonzero((bounds[:, 1] >= times[0] - _SLACK) & (bounds[:, 0] <= times[1] + _SLACK))
        first, last = (int(within[0]), int(within[-1]) + 1) if len(within) else (0, 0)
    start, end, _ = nearest_part(wanted, units[first:last])
    start, end = first + start, first + end
    if not wanted or (start, end) == (0, len(units)):
        return None

    scale = _units_a_word(reference, wanted)
    loops = _loops(_echoes(units, _PHRASE * scale), _SHORTEST_LOOP * scale)
    before = [(a, min(b, start)) for a, b in loops if a < start]
    after = [(max(a, end), b) for a, b in loops if b > end]
    text = " ".join(filter(None, (mixed_slice(hypothesis, *run) for run in [*before, (start, end), *after])))
    noun = "words" if scale == 1 else "characters"
    description = f"{noun} {start + 1:,} to {end:,}" if start < end else f"no {noun}"
    description += f" of {len(units):,}"
    if bounds is not None and start < end:
        description += f" ({_clock(bounds[start, 0])} to {_clock(bounds[end - 1, 1])})"
    if looped := sum(b - a for a, b in before + after):
        description += f", and {looped:,} more that loop"
    return CoveredPart(text, description)


def covered_times(reference: Text) -> Span | None:
    """From a reference's first word to its last, if it has times. An end that is not stated is open."""
    segments = as_transcript(reference).timed_segments
    if not segments:
        return None
    end = math.inf if segments[-1].estimated else max(segment.end for segment in segments)
    return min(segment.start for segment in segments), end


def all_run_on(references: Sequence[str], systems: Sequence[Sequence[str]]) -> Iterator[int]:
    """The clips in which every system that found the reference at all goes on far past it."""
    sizes, *lengths = (np.fromiter(map(len, texts), np.int64, len(texts)) for texts in (references, *systems))
    # Only a text that is longer can add so much. Counting characters for words errs on the side of looking.
    is_longer = np.max(lengths, axis=0) - sizes >= np.clip(sizes / 8, _FAR[0], 2 * _FAR[1])
    for index in np.flatnonzero(is_longer & (sizes >= _SHORTEST_REFERENCE)).tolist():
        # Some systems put a space between all the letters of a script that needs none.
        size, *others = (len(characters(texts[index])) for texts in (references, *systems))
        if max(others) - size < _FAR[0]:
            continue
        votes = (_runs_on(references[index], hypotheses[index]) for hypotheses in systems)
        cast = (vote for vote in votes if vote is not None)
        if next(cast, False) and all(cast):
            yield index


def _runs_on(reference: str, hypothesis: str) -> bool | None:
    """Whether a hypothesis goes far past its reference in new words. None if it is not found there at all."""
    wanted, units = comparable_units(reference, hypothesis)
    scale = _units_a_word(reference, wanted)
    if len(wanted) < _SHORTEST_REFERENCE * scale:
        return False
    probe = min(_PROBE, len(wanted))
    end, end_errors = _nearest_end(wanted[-probe:], units)
    length, start_errors = _nearest_end(wanted[:probe][::-1], units[:end][::-1])
    if max(start_errors, end_errors) > _WORST_MATCH * probe:
        return None
    start = end - length
    # The part comes first, so that a second copy of it is not new on either side.
    echoes = _echoes([*units[start:end], *units[:start], *units[end:]], _PHRASE * scale)
    return bool(echoes[end - start :].count(0) >= scale * np.clip(len(wanted) / scale / 4, *_FAR))


def nearest_part(wanted: Sequence[str], units: Sequence[str]) -> tuple[int, int, int]:
    """The start and end of the part of `units` that is fewest edits from `wanted`, and those edits."""
    end, errors = _nearest_end(wanted, units)
    return end - _nearest_end(wanted[::-1], units[:end][::-1], anchored=True)[0], end, errors


def _nearest_end(wanted: Sequence[str], units: Sequence[str], anchored: bool = False) -> tuple[int, int]:
    """Myers's bit-vector search (1999). An `anchored` part begins with the first unit."""
    places: dict[str, int] = {}
    for index, unit in enumerate(wanted):
        places[unit] = places.get(unit, 0) | 1 << index
    everything, top = (1 << len(wanted)) - 1, 1 << len(wanted) >> 1
    rises, falls, distance = everything, 0, len(wanted)
    best, end = distance, 0
    for index, unit in enumerate(units[: 2 * len(wanted)] if anchored else units, 1):
        equal = places.get(unit, 0) | falls
        level = (((equal & rises) + rises) ^ rises) | equal
        gains, losses = falls | (level | rises) ^ everything, level & rises
        distance += bool(gains & top) - bool(losses & top)
        gains = gains << 1 | anchored
        rises, falls = (losses << 1 | (level | gains) ^ everything) & everything, gains & level & everything
        # A tie moves the end only one word on, so that a wrong last word is a substitution.
        if distance < best or (distance == best and end == index - 1):
            best, end = distance, index
    return end, best


def _units_a_word(reference: str, units: Sequence[str]) -> int:
    return 2 if len(units) > 1.5 * word_count(reference) else 1


def _echoes(units: Sequence[str], size: int) -> list[int]:
    """For each unit, how far back its phrase of `size` units was last met; 0 if it is new."""
    met: dict[tuple[str, ...], int] = {}
    echoes = [0] * len(units)
    for index, phrase in enumerate(zip(*(units[offset:] for offset in range(size)), strict=False)):
        if phrase in met:
            echoes[index : index + size] = [index - met[phrase]] * size
        met[phrase] = index
    return echoes


def _loops(echoes: list[int], shortest: int) -> list[tuple[int, int]]:
    """Long runs that repeat what came just before. A sentence that returns much later is not one."""
    runs = (list(run) for echoed, run in groupby(range(len(echoes)), lambda at: echoes[at] > 0) if echoed)
    return [
        (run[0], run[-1] + 1)
        for run in runs
        if len(run) >= shortest and np.median(echoes[run[0] : run[-1] + 1]) <= len(run)
    ]


def _clock(seconds: Seconds) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))
