"""Who is best, and who cannot be told from the best: a paired test between every two systems."""

from collections.abc import Callable, Sequence
from itertools import combinations

from msgspec import field
from msgspec.structs import replace

from earmark.analysis.finding import Finding
from earmark.analysis.stats.jackknife import ALPHA, Difference, Interval, holm
from earmark.analysis.stats.student_t import critical_value

_NORMAL_DEGREES = 10_000
_POWER_Z = 0.84
"""For four chances in five of telling a real difference."""


class Pair(Finding, frozen=True):
    first: str
    second: str
    difference: float
    """The first's figure less the second's, on audio that both heard."""
    interval: Interval | None
    """At 95%, for this pair alone."""
    p: float | None
    """Corrected for the number of pairs. None from a test that gives no p."""
    better: str | None
    """None is a tie."""
    p_alone: float | None = None
    bursts: int = 0
    """How many bursts of errors make up most of the difference, if a few do."""
    audio_needed: float | None = None
    """In a tie, about how many times the audio would show a difference of this size."""
    outage: bool = False
    """A tie only because the verdict changes with whether failed clips are counted."""


class Ranking(Finding, frozen=True):
    winners: list[str]
    """The systems that no other is shown to beat. Several names are a tie."""
    pairs: list[Pair] = field(default_factory=list)
    unit: str | None = None
    units: int | None = None

    def pair(self, first: str, second: str) -> Pair | None:
        """Turned, if need be, so that its difference is `first` less `second`."""
        for pair in self.pairs:
            if (pair.first, pair.second) == (first, second):
                return pair
            if (pair.second, pair.first) == (first, second):
                bounds = pair.interval and (-pair.interval[1], -pair.interval[0])
                return replace(pair, first=first, second=second, difference=-pair.difference, interval=bounds)
        return None


def rank_by(
    names: Sequence[str],
    difference: Callable[[str, str], Difference | None],
    unit: str,
    *,
    higher_is_better: bool = False,
) -> Ranking:
    """Each pair is tested on its own audio. A system alone has won nothing."""
    tested = {pair: found for pair in combinations(names, 2) if (found := difference(*pair))}
    pairs = []
    corrected = holm([found.p for found in tested.values()])
    for ((first, second), found), p in zip(tested.items(), corrected, strict=True):
        better = None if p >= ALPHA else first if (found.value > 0) == higher_is_better else second
        needed = None if better else _audio_needed(found, len(tested))
        pairs.append(
            Pair(first, second, found.value, found.interval, p, better, found.p, found.bursts, needed)
        )
    units = max((found.units for found in tested.values()), default=None)
    return Ranking(unbeaten(names, pairs) if len(names) > 1 else [], pairs, unit, units)


def unbeaten(names: Sequence[str], pairs: Sequence[Pair]) -> list[str]:
    """Those of `names` that none of the others is shown to beat."""
    among = [pair for pair in pairs if pair.better and pair.first in names and pair.second in names]
    beaten = {pair.second if pair.better == pair.first else pair.first for pair in among}
    return [name for name in names if name not in beaten] or list(names)


def _audio_needed(found: Difference, comparisons: int) -> float | None:
    if found.interval is None or abs(found.value) < 1e-12:
        return None
    error = (found.interval[1] - found.interval[0]) / 2 / critical_value(found.units - 1)
    z = critical_value(_NORMAL_DEGREES, ALPHA / comparisons)
    # The second term allows for Student's t being wider than the normal (Guenther, 1981).
    return max(1.5, ((z + _POWER_Z) * error / found.value) ** 2 + z * z / 2 / found.units)
