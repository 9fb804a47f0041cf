"""What may be said of two systems: better on these recordings, on others like them, a tie, or not tested.

Rankings go by `strongest_claims`, and the regression gate by `gate_claims`, which adds one rule to it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from earmark.analysis.stats.jackknife import ALPHA, Totals, holm
from earmark.analysis.stats.swap_test import SwapTest, fewest_units
from earmark.arrays import Mask

Scope: TypeAlias = Literal["these recordings", "others like them"]

_NO_TIE = 1.5
"""This many times the errors is never a tie."""
# A loop is one event, and no test sees one. So such a lead needs none where the gap is this many times the
# square root of the loser's errors. At 7, equal systems of a few thousand words yield 6% false winners.
_FAR_ROOTS = 8
_DOUBLING_ERRORS = 50


class Scale(NamedTuple):
    """What counts as perfect, small and far in the figure that is compared."""

    best: float
    small_gap: float
    """A difference between the ratios that nobody would choose a system by."""
    error_size: float
    """How much of the summed amounts makes one error."""


ERRORS = Scale(best=0.0, small_gap=0.01, error_size=1)


class Tallies(NamedTuple):
    """One system's totals, split in the two ways that the two claims need."""

    by_passage: Sequence[Totals]
    """For each way of cutting the audio. All must show a lead, so that no lucky cut makes one.

    There are none where the recordings are too short to cut, and are the passages themselves.
    """
    by_recording: Totals
    """Or by speaker, where speakers are known."""


@dataclass(frozen=True)
class Contrast:
    """The first system less the second, on the same audio."""

    by_passage: SwapTest
    by_recording: SwapTest
    scale: Scale
    is_noise: bool = False
    """The difference is smaller than the measurement can be trusted for, whatever a test says."""

    @classmethod
    def of(
        cls, first: Tallies, second: Tallies, scale: Scale = ERRORS, *, is_cautious: bool = False
    ) -> Self | None:
        """None where either has no ratio."""
        if not (first.by_recording.sizes.any() and second.by_recording.sizes.any()):
            return None
        swap_test = partial(SwapTest, is_cautious=is_cautious)
        by_recording = swap_test(first.by_recording, second.by_recording)
        cuts = map(swap_test, first.by_passage, second.by_passage)
        return cls(max(cuts, key=lambda test: test.p, default=by_recording), by_recording, scale)

    @property
    def value(self) -> float:
        return self.by_recording.value

    def test(self, scope: Scope | None) -> SwapTest:
        return self.by_recording if scope == "others like them" else self.by_passage

    def p(self, scope: Scope) -> float:
        """The wide claim includes the narrow one, so testing both adds no chance of a false winner."""
        if self.is_noise:
            return 1.0
        own = self.test(scope).p
        return own if self.is_far else max(own, self.by_passage.p)

    @cached_property
    def is_far(self) -> bool:
        """One is worse on this audio however its errors fall."""
        fewer, more = sorted(self._errors)
        return self._is_unequal and more - fewer > _FAR_ROOTS * math.sqrt(more)

    @property
    def is_doubled(self) -> bool:
        """The first has twice the second's errors. A few are left to the test, where there can be one."""
        first, second = self._errors
        is_testable = self.by_passage.units >= fewest_units()
        return first - second >= max(second, _DOUBLING_ERRORS if is_testable else 1)

    @property
    def is_lopsided(self) -> bool:
        """Too unequal to be called a tie, even if there is too little to name a winner."""
        return self._is_unequal and abs(self.value) > self.scale.small_gap

    @property
    def _errors(self) -> list[float]:
        return [round(each / self.scale.error_size, 6) for each in self._losses]

    @property
    def _losses(self) -> list[float]:
        """Each system's errors, or how far its summed score falls short."""
        test = self.by_recording
        return [
            abs(ratio - self.scale.best) * size for ratio, size in zip(test.ratios, test.sizes, strict=True)
        ]

    @property
    def _is_unequal(self) -> bool:
        return max(self._losses) >= _NO_TIE * min(self._losses) - 1e-9 and not self.is_noise


class Claim(NamedTuple):
    sign: int
    """That of the difference, if it is shown; else 0."""
    holds_for: Scope | None
    """The widest scope of the winner or of the tie. None is not tested."""
    p: float
    """For that scope, and corrected for the number of claims."""
    outage: bool = False
    """It is not tested because the outcome changes with whether failed clips are counted."""


def despite_outages(
    contrast_on: Callable[[Mask], Contrast | None], heard: Mask, finished: Mask
) -> list[Contrast]:
    """A pair's contrast with failed clips counted and, if it has any, without them. Both must agree."""
    masks = [heard] if np.array_equal(heard, heard & finished) else [heard, heard & finished]
    views = [view for mask in masks if (view := contrast_on(mask))]
    return views if len(views) == len(masks) else []


def strongest_claims(contrasts: Sequence[Sequence[Contrast]]) -> list[Claim]:
    """One claim for each pair. A pair has one contrast, or the two of `despite_outages`."""
    narrow = holm([_p(views, "these recordings") for views in contrasts])
    wide = holm([_p(views, "others like them") for views in contrasts])
    return [_claim(*each, len(contrasts)) for each in zip(contrasts, narrow, wide, strict=True)]


def gate_claims(changes: Sequence[Contrast]) -> list[Claim]:
    """One claim for each new system less its base. Doubled errors are worse, wherever they fall.

    A gate errs in one direction only, so it can afford that rule. A ranking cannot.
    """
    return [
        claim._replace(sign=1, holds_for="these recordings")
        if change.is_doubled and not claim.sign
        else claim
        for change, claim in zip(changes, strongest_claims([[each] for each in changes]), strict=True)
    ]


def _p(views: Sequence[Contrast], scope: Scope) -> float:
    return max(each.p(scope) for each in views) if _agree(views) else 1.0


def _agree(views: Sequence[Contrast]) -> bool:
    return len({each.value > 0 for each in views}) == 1


def _claim(views: Sequence[Contrast], narrow: float, wide: float, comparisons: int) -> Claim:
    sign = int(math.copysign(1, views[0].value))
    shown = [each.is_far or each.p("these recordings") * comparisons < ALPHA for each in views]
    if wide < ALPHA:
        return Claim(sign, "others like them", wide)
    if narrow < ALPHA or (all(shown) and _agree(views)):
        return Claim(sign, "these recordings", narrow)
    if any(shown) or len({each.is_lopsided for each in views}) > 1:
        return Claim(0, None, narrow, outage=True)
    fewest = fewest_units(comparisons)
    if views[0].is_lopsided or any(each.by_passage.units < fewest for each in views):
        return Claim(0, None, narrow)
    if any(each.by_recording.units < fewest for each in views):
        return Claim(0, "these recordings", narrow)
    return Claim(0, "others like them", wide)
