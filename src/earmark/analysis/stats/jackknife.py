"""Intervals for a pooled ratio, by leaving out one unit at a time, with Student's t.

A percentile bootstrap is too sure of itself with few speakers. docs/verified.md measures these.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from earmark.analysis.stats.student_t import critical_value
from earmark.arrays import Floats, Mask

ALPHA = 0.05
Z = 1.959964

Interval: TypeAlias = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Totals:
    """A ratio's two parts, one entry per unit: errors over words, or score times seconds over seconds."""

    amounts: Floats
    sizes: Floats
    counted: bool = True
    """The amounts count errors, so a rate is never negative and a handful of them proves nothing."""
    error_size: float = 1
    """How much of the amounts makes one error, where they are counted finely."""

    def __getitem__(self, units: NDArray[Any]) -> Self:
        return replace(self, amounts=self.amounts[units], sizes=self.sizes[units])

    @property
    def ratio(self) -> float | None:
        return float(self.amounts.sum() / self.sizes.sum()) if self.sizes.any() else None

    @property
    def chances(self) -> float:
        """How many chances there were to err. To show no error in 60,000 ms is to show none in 60 s."""
        return float(self.sizes.sum()) / (1 if self.amounts.any() else self.error_size)

    @property
    def present(self) -> Mask:
        return np.not_equal(self.sizes, 0) | np.not_equal(self.amounts, 0)

    def left_out(self) -> Floats:
        """The ratio without each unit in turn."""
        return (float(self.amounts.sum()) - self.amounts) / (float(self.sizes.sum()) - self.sizes)


class Difference(NamedTuple):
    """The first ratio less the second."""

    value: float
    interval: Interval | None
    """None with fewer than two units."""


def standard_error(totals: Totals) -> float | None:
    if not (present := totals.present).all():
        totals = totals[present]
    if np.count_nonzero(totals.sizes) < 2:
        return None
    return math.sqrt((len(totals.sizes) - 1) * totals.left_out().var())


def interval(totals: Totals) -> Interval | None:
    """Of the pooled ratio, at 95%; on the log scale for a rate. None with fewer than two units."""
    ratio, error = totals.ratio, standard_error(totals)
    if ratio is None or error is None:
        return None
    reach = critical_value(int(totals.present.sum()) - 1) * error
    if not totals.counted:
        return ratio - reach, ratio + reach
    return rate_interval(ratio, reach, totals.chances)


def share_interval(totals: Totals) -> Interval | None:
    """Returns the interval of a share. It works on the rarer outcome, which the log scale suits."""
    if (totals.ratio or 0) <= 0.5:
        return interval(totals)
    bounds = interval(replace(totals, amounts=(totals.sizes - totals.amounts).clip(0)))
    return bounds and (1 - bounds[1], 1 - bounds[0])


def rate_interval(rate: float, reach: float, size: float) -> Interval:
    """Spreads a margin of error around a rate over `size` reference units, on the log scale."""
    if rate == 0:
        return 0.0, min(1.0, -math.log(ALPHA / 2) / size)
    # Units that happen to agree do not make a rate surer than independent words would.
    reach = max(reach, Z * math.sqrt(rate * max(0.0, 1 - rate) / size))
    factor = math.exp(min(reach / rate, 50))
    ceiling = max(1.0, rate + reach if rate > 0.5 else 0.0)
    return rate / factor, min(rate * factor, ceiling)


def paired_difference(first: Totals, second: Totals) -> Difference | None:
    """The size of a change, which names no winner. Both are over the same units. None without both ratios."""
    if not (present := first.present | second.present).all():
        first, second = first[present], second[present]
    if first.ratio is None or second.ratio is None:
        return None
    value = first.ratio - second.ratio
    if min(np.count_nonzero(first.sizes), np.count_nonzero(second.sizes)) < 2:
        return Difference(value, None)
    # Without the usual factor of (n - 1) / n, with which it covers only 93 to 94% of draws of 5 speakers.
    error = math.sqrt(np.square(first.left_out() - second.left_out() - value).sum())
    # At best each disputed error is a coin toss of its own, however alike the units happen to be.
    least = math.sqrt(max(np.abs(first.amounts - second.amounts).sum(), 2)) / float(first.sizes.sum())
    reach = max(critical_value(len(first.sizes) - 1) * error, Z * least)
    return Difference(value, (value - reach, value + reach))


def holm(p_values: list[float]) -> list[float]:
    """Corrected for their number, so that the chance of any false finding stays within the level."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = corrected[index] = min(1.0, max(highest, p_values[index] * (len(p_values) - rank)))
    return corrected
