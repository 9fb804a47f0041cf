"""Intervals and tests for a pooled ratio, by leaving out one unit at a time, with Student's t.

A percentile bootstrap is too sure of itself with few speakers; docs/statistics.md has the measurements.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from earmark.analysis.stats.student_t import critical_value, two_sided_p
from earmark.arrays import Floats, Mask

ALPHA = 0.05
Z = 1.959964
FEW_UNITS = 5

Interval: TypeAlias = tuple[float, float]

_MOST_BURSTS = 4
_BURST_ERRORS = 10
_CELL_ERRORS = 3
_BURST_DEVIATIONS = 4


@dataclass(frozen=True, eq=False)
class Totals:
    """A ratio's two parts, one entry per unit: errors over words, or score times seconds over seconds."""

    amounts: Floats
    sizes: Floats
    counted: bool = True
    """The amounts count errors, so a rate is never negative and a handful of them proves nothing."""
    cells: "Totals | None" = None
    """For blocks: a row of finer totals for each, in the order spoken, in which bursts can be told."""

    @classmethod
    def of_cells(cls, amounts: Floats, sizes: Floats, blocks: int) -> Self:
        cells = Totals(amounts.reshape(blocks, -1), sizes.reshape(blocks, -1))
        return cls(cells.amounts.sum(axis=1), cells.sizes.sum(axis=1), cells=cells)

    def __getitem__(self, units: NDArray[Any]) -> Self:
        cells = self.cells and self.cells[units]
        return replace(self, amounts=self.amounts[units], sizes=self.sizes[units], cells=cells)

    @property
    def ratio(self) -> float | None:
        return float(self.amounts.sum() / self.sizes.sum()) if self.sizes.any() else None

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
    p: float
    units: int
    bursts: int = 0
    """How many bursts of errors make up most of it, if a few do. They are no part of the evidence."""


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
    size = float(totals.sizes.sum())
    if ratio == 0:
        return 0.0, min(1.0, -math.log(ALPHA / 2) / size)
    # Units that happen to agree do not make a rate surer than independent words would.
    reach = max(reach, Z * math.sqrt(ratio * max(0.0, 1 - ratio) / size))
    factor = math.exp(min(reach / ratio, 50))
    ceiling = max(1.0, ratio + reach if ratio > 0.5 else 0.0)
    return ratio / factor, min(ratio * factor, ceiling)


def paired_difference(first: Totals, second: Totals, *, trust_bursts: bool = False) -> Difference | None:
    """Both are over the same units. None where either has no ratio.

    `trust_bursts` is for a regression gate, which must not pass a run that lost a third of a recording.
    """
    whole = _tested(first, second)
    if whole is None or whole.interval is None or not first.counted or whole.units < FEW_UNITS:
        return whole
    sign = math.copysign(1, whole.value)
    finest = [first.cells, second.cells] if first.cells and second.cells else [first, second]
    excess = sign * (finest[0].amounts - finest[1].amounts).ravel()
    bursts = _bursts(excess, finest[0].sizes.ravel(), in_order=finest[0] is not first)
    if not bursts:
        return whole
    calm = np.ones(len(excess), dtype=bool)
    calm[np.concatenate(bursts)] = False
    rest = _tested(
        *(Totals.of_cells(t.amounts.ravel() * calm, t.sizes.ravel() * calm, len(first.sizes)) for t in finest)
    )
    if rest is None or rest.interval is None or (trust_bursts and whole.p < rest.p):
        return whole
    # The evidence is what is left without them: bursts neither make a winner nor, as noise, hide one.
    low, high = rest.interval
    bounds = (
        (min(low, whole.value), whole.interval[1])
        if sign > 0
        else (whole.interval[0], max(high, whole.value))
    )
    p = rest.p if sign * rest.value > 0 else 1.0
    if p >= ALPHA:
        bounds = min(bounds[0], whole.interval[0]), max(bounds[1], whole.interval[1])
    carried = excess[~calm].sum() > excess.sum() / 2
    return whole._replace(interval=bounds, p=p, bursts=len(bursts) if carried else 0)


def holm(p_values: list[float]) -> list[float]:
    """Corrected for their number, so that the chance of any false finding stays within the level."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = corrected[index] = min(1.0, max(highest, p_values[index] * (len(p_values) - rank)))
    return corrected


def _tested(first: Totals, second: Totals) -> Difference | None:
    if not (present := first.present | second.present).all():
        first, second = first[present], second[present]
    if first.ratio is None or second.ratio is None:
        return None
    value, units = first.ratio - second.ratio, len(first.sizes)
    if min(np.count_nonzero(first.sizes), np.count_nonzero(second.sizes)) < 2:
        return Difference(value, None, 1.0, units)
    # Without the usual factor of (n - 1) / n, which lets equal systems win 6 to 7% of draws of 5 speakers.
    error = math.sqrt(np.square(first.left_out() - second.left_out() - value).sum())
    reach = critical_value(units - 1) * error
    p = 1.0 if abs(value) < 1e-12 else two_sided_p(value / error if error else math.inf, units - 1)
    if first.counted:
        # At best each disputed error is a coin toss of its own, however alike the units happen to be.
        least = math.sqrt(max(np.abs(first.amounts - second.amounts).sum(), 2)) / float(first.sizes.sum())
        reach, p = max(reach, Z * least), max(p, math.erfc(abs(value) / least / math.sqrt(2)))
    return Difference(value, (value - reach, value + reach), p, units)


def _bursts(excess: Floats, sizes: Floats, in_order: bool) -> list[NDArray[np.intp]]:
    """The few largest stretches whose excess of errors is far beyond the usual."""
    spoken = sizes > 0
    if excess[excess > 0].sum() < _BURST_ERRORS or not (in_order or excess.max() >= _BURST_ERRORS):
        return []
    surplus = excess - np.median(excess[spoken] / sizes[spoken]) * sizes
    deviations = surplus / np.sqrt(np.maximum(sizes, 1))
    usual = 1.4826 * np.median(np.abs(deviations[spoken]))
    far = np.flatnonzero((surplus >= _CELL_ERRORS) & (deviations > _BURST_DEVIATIONS * usual))
    if in_order:
        runs = np.split(far, np.flatnonzero(np.diff(far) > 1) + 1)
    else:
        runs = list(far[np.argsort(-surplus[far])[:_MOST_BURSTS], None])
    large = [run for run in runs if surplus[run].sum() >= _BURST_ERRORS]
    return sorted(large, key=lambda run: -surplus[run].sum())[:_MOST_BURSTS]
