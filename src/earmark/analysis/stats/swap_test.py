"""The paired test: how often would swapping two systems' output on random units give a lead this large?

It is Fisher's sign-flip permutation test, worked out rather than sampled. Unlike Student's t it cannot be
diluted: more errors for the system that is behind, such as a loop, only lower p.
"""

import math
from functools import cache, cached_property

import numpy as np

from earmark.analysis.stats.jackknife import ALPHA, Interval, Totals, Z
from earmark.arrays import Floats

# Every swap of this many of the weightiest units is tried. The sum over the rest is taken to be normal.
_ENUMERATED = 10
_ROUNDING = 1e-12
_HALVINGS = 20
_SMOOTH_UNITS = 40
# A sample that shows no difference at all may have missed this many errors (the rule of three).
_UNSEEN_ERRORS = 3


def fewest_units(comparisons: int = 1) -> int:
    """Returns the fewest units on which the test can name a winner.

    With fewer, even a system that is ahead on every unit may be so by chance.
    """
    return math.floor(math.log2(2 * comparisons / ALPHA)) + 1


class SwapTest:
    """Tests the first pooled ratio less the second, over the same units. Both must have a ratio.

    If it `is_cautious`, a lead must also survive the leader's worst unit happening once more. That allows for
    a small sample's missing its rare bad clips, as Fay and Feuer (1997) do for weighted rates.
    """

    def __init__(self, first: Totals, second: Totals, *, is_cautious: bool = False) -> None:
        self._is_cautious = is_cautious
        self.sizes = sizes = float(first.sizes.sum()), float(second.sizes.sum())
        self.ratios = float(first.amounts.sum()) / sizes[0], float(second.amounts.sum()) / sizes[1]
        self.value = self.ratios[0] - self.ratios[1]
        self.units = int(np.count_nonzero(first.present | second.present))
        self._counted = first.counted
        self._shares = (first.sizes + second.sizes) / sum(sizes)
        # Each unit's part of the difference. They add up to it even where the two differ in their sizes.
        excess = first.amounts - second.amounts - (first.sizes - second.sizes) * sum(self.ratios) / 2
        self._parts = excess / (sum(sizes) / 2)

    @cached_property
    def p(self) -> float:
        """The two-sided p-value. It is 1 for identical systems."""
        if abs(self.value) < _ROUNDING:
            return 1.0
        side = 1 if self.value > 0 else -1
        return min(1.0, 2 * self._swaps.chance(side * self._allowance(side), side))

    @cached_property
    def standard_error(self) -> float:
        """The standard error of the difference. It is zero for one unit."""
        squares = float(np.square(self._parts - self.value * self._shares).sum())
        return math.sqrt(squares * self.units / (self.units - 1)) if self.units > 1 else 0.0

    @cached_property
    def interval(self) -> Interval | None:
        """The differences that the test does not reject at 95%. None where it can reject none."""
        if self.units < fewest_units():
            return None
        least = _UNSEEN_ERRORS / min(self.sizes) * self._counted
        below, above = (
            max((self._smooth_reach(side) or self._reach(side)) + self._allowance(side), least)
            for side in (1, -1)
        )
        return None if math.isinf(below + above) else (self.value - below, self.value + above)

    def _allowance(self, side: int) -> float:
        """How far one more unit like the worst would lower the difference, or with side -1 raise it."""
        return float((-side * self._parts).max(initial=0)) if self._is_cautious else 0.0

    def _reach(self, side: int) -> float:
        """How far below the measured difference the interval goes, or with side -1 above it."""

        def is_rejected(distance: float) -> bool:
            return self._swaps.chance(self.value - side * distance, side) < ALPHA / 2

        near, far = 0.0, max(4 * self.standard_error, 1e-9)
        for _ in range(_HALVINGS):
            if is_rejected(far):
                break
            near, far = far, 4 * far
        else:
            return math.inf
        for _ in range(_HALVINGS):
            middle = (near + far) / 2
            near, far = (near, middle) if is_rejected(middle) else (middle, far)
        return far

    def _smooth_reach(self, side: int) -> float | None:
        """Finds the same in a step or two among many units, where p's normal score is nearly proportional."""
        distance, (scores, chances) = Z * self.standard_error, _normal_table()
        for _ in range(3 if self.units > _SMOOTH_UNITS else 0):
            score = -float(np.interp(self._swaps.chance(self.value - side * distance, side), chances, scores))
            if score < 1:
                break
            distance *= Z / score
            if abs(score - Z) < 0.02:
                return distance
        return None

    @cached_property
    def _swaps(self) -> "_Swaps":
        return _Swaps(self._parts, self._shares, np.abs(self._parts) + abs(self.value) * self._shares)


class _Swaps:
    """Works out the chance of a lead over all swaps.

    A swap gives at least the measured lead exactly when the swapped units hold none of that lead.
    """

    def __init__(self, parts: Floats, shares: Floats, weights: Floats) -> None:
        order = np.argpartition(-weights, min(_ENUMERATED, len(weights) - 1))
        largest, rest = order[:_ENUMERATED], order[_ENUMERATED:]
        subsets = _subsets(len(largest))
        self._parts, self._shares = subsets @ parts[largest], subsets @ shares[largest]
        parts, shares = parts[rest], shares[rest]
        self._rest = float(parts.sum()), float(shares.sum())
        self._squares = float(parts @ parts), float(parts @ shares), float(shares @ shares)
        steps = np.abs(parts[np.abs(parts) > _ROUNDING])
        self._continuity = float(steps.min()) / 2 if len(steps) else _ROUNDING

    def chance(self, difference: float, side: float) -> float:
        """The one-sided p, were `difference` the true one."""
        mean = (self._rest[0] - difference * self._rest[1]) / 2
        squares = self._squares[0] - 2 * difference * self._squares[1] + difference**2 * self._squares[2]
        spread = max(math.sqrt(max(squares, 0.0)) / 2, _ROUNDING / 100)
        leads = side * (self._parts - difference * self._shares + mean)
        return float(np.interp((self._continuity - leads) / spread, *_normal_table()).mean())


@cache
def _subsets(count: int) -> Floats:
    return (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(float)


@cache
def _normal_table() -> tuple[Floats, Floats]:
    """The normal distribution function, which NumPy lacks."""
    scores = np.linspace(-10, 10, 2001)
    return scores, np.array([math.erfc(-score / math.sqrt(2)) / 2 for score in scores.tolist()])
