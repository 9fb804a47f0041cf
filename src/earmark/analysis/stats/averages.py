"""The macro average of rates on several test sets: its interval, and its paired test.

The sets are taken as given. Only the speakers, recordings or clips within each are samples.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from earmark.analysis.stats.claims import Contrast, Tallies
from earmark.analysis.stats.jackknife import (
    Interval,
    Totals,
    rate_interval,
    standard_error,
)
from earmark.analysis.stats.student_t import NORMAL_DEGREES, critical_value

_MOST_UNITS = 250
"""More samples of one set than this add no power to a test, only time and memory."""
_LONGEST_UNSEEN = 100
"""A unit may be a speaker or a whole call, of which no more than so many words count as one clip."""


class RateEstimate(NamedTuple):
    """A rate on one set, with what an average's interval needs to know of it."""

    rate: float
    standard_error: float | None
    units: int
    size: float
    unseen: float
    """How far the rate would rise with one more clip that is wholly wrong."""

    @classmethod
    def of(cls, totals: Totals) -> Self | None:
        """None where there are no reference units."""
        if (rate := totals.ratio) is None:
            return None
        units, size = int(totals.present.sum()), float(totals.sizes.sum())
        clip = min(size / units, _LONGEST_UNSEEN * totals.error_size)
        return cls(
            rate, standard_error(totals), units, totals.chances, max(1 - rate, 0) * clip / (size + clip)
        )


def average_of(estimates: Sequence[RateEstimate]) -> float:
    return math.fsum(each.rate for each in estimates) / len(estimates)


def average_interval(estimates: Sequence[RateEstimate]) -> Interval | None:
    """The 95% interval of the mean of the rates. None if some set is a single unit.

    The distances to each end of the sets' own intervals add in squares (Zou and Donner's MOVER, 2008), which
    keeps their skew. Welch's formula gives the degrees of freedom. A small set often lacks its rare bad
    clips, so the upper end also allows for one that is wholly wrong.
    """
    variances = [each.standard_error**2 for each in estimates if each.standard_error is not None]
    if len(variances) < (count := len(estimates)):
        return None
    spread = sum(own**2 / (each.units - 1) for own, each in zip(variances, estimates, strict=True))
    degrees = round(sum(variances) ** 2 / spread, 1) if spread else NORMAL_DEGREES
    reaches = critical_value(degrees) * np.sqrt(variances)
    distances = [
        np.subtract(rate_interval(each.rate, reach, each.size), each.rate)
        for each, reach in zip(estimates, reaches.tolist(), strict=True)
    ]
    below, above = (np.linalg.norm(distances, axis=0) / count).tolist()
    if count > 1:
        above = math.hypot(above, max(each.unseen for each in estimates) / count)
    return average_of(estimates) - below, average_of(estimates) + above


def condensed(tallies: Tallies, error_size: float = 1) -> Tallies:
    """A set's tallies as `average_contrast` takes them: in whole errors, and in few enough units."""

    def joined(totals: Totals) -> Totals:
        units = len(totals.sizes)
        starts = np.arange(min(units, _MOST_UNITS)) * units // min(units, _MOST_UNITS)
        amounts, sizes = (np.add.reduceat(each, starts) for each in (totals.amounts, totals.sizes))
        return Totals(amounts / error_size, sizes / error_size)

    return Tallies([joined(each) for each in tallies.by_passage], joined(tallies.by_recording))


def average_contrast(sets: Sequence[tuple[Tallies, Tallies]]) -> Contrast | None:
    """Compares two systems' averages, from both systems' tallies on each set. None if a set has no rate.

    It is the sign-flip test, stratified by set. One set alone gets the verdict of its own report.
    """
    if not all(each.by_recording.sizes.any() for pair in sets for each in pair):
        return None
    recordings = _pooled([(first.by_recording, second.by_recording) for first, second in sets])
    cuts = [
        _pooled([(_passages(first, cut), _passages(second, cut)) for first, second in sets])
        for cut in range(max(len(first.by_passage) for first, _ in sets))
    ]
    first, second = (Tallies([cut[side] for cut in cuts], recordings[side]) for side in (0, 1))
    return Contrast.of(first, second, is_cautious=len(sets) > 1)


def _passages(tallies: Tallies, cut: int) -> Totals:
    return tallies.by_passage[cut] if tallies.by_passage else tallies.by_recording


def _pooled(sets: Sequence[tuple[Totals, Totals]]) -> tuple[Totals, Totals]:
    """Scales every set down to the size of the smallest, so that the pooled ratio is the macro average."""
    size = min(float(each.sizes.sum()) for pair in sets for each in pair)
    firsts, seconds = ([_scaled(pair[side], size) for pair in sets] for side in (0, 1))
    return _joined(firsts), _joined(seconds)


def _scaled(totals: Totals, size: float) -> Totals:
    weight = size / float(totals.sizes.sum())
    return Totals(totals.amounts * weight, totals.sizes * weight)


def _joined(sets: Sequence[Totals]) -> Totals:
    return Totals(
        np.concatenate([each.amounts for each in sets]), np.concatenate([each.sizes for each in sets])
    )
