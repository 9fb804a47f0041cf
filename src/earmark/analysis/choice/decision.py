"""The winners, the Pareto front, and which system to use under the user's limits."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isclose
from typing import Literal, NamedTuple, TypeAlias

from earmark.analysis.cost.costs import Costs
from earmark.analysis.finding import Finding
from earmark.analysis.stats.ranking import Pair, Ranking, unbeaten
from earmark.analysis.system_rows import SystemRow
from earmark.config.decision import DecisionConfig

Source: TypeAlias = Literal["early stop", "reference", "listening", "judge", "proxy judge"]
Ground: TypeAlias = Literal["only choice", "accuracy", "cost", "speed"]

_SAME_COST = 1e-6
# "As accurate" is said only where the interval rules out a loss of one point, or of this much judge's score.
_SMALL_LOSS = 0.01
_SMALL_SCORE_LOSS = 0.1


class Evidence(NamedTuple):
    """A ranking by accuracy, and where it came from."""

    source: Source
    ranking: Ranking


class Winners(Finding, frozen=True):
    """Several names are a tie; none means that there was no contest."""

    accuracy: list[str]
    speed: list[str]
    cost: list[str]


def strongest(rankings: Mapping[Source, Ranking | None]) -> Evidence | None:
    """The first that there is."""
    return next((Evidence(source, ranking) for source, ranking in rankings.items() if ranking), None)


@dataclass(frozen=True)
class Field:
    """The contestants and all that is known of them."""

    rows: Mapping[str, SystemRow]
    costs: Costs
    evidence: Evidence | None
    speeds: Ranking | None
    limits: DecisionConfig
    measure: str | None
    """`wer` or `cer`; None where the rates are only agreement."""

    @cached_property
    def working(self) -> list[str]:
        return [name for name, row in self.rows.items() if row.clips > row.failed]

    def cost(self, name: str) -> float | None:
        """A month at the user's volume; without one, an hour of audio."""
        system, hours = self.costs.of(name), self.limits.hours_per_month
        return system.usd_per_hour if hours is None else self.costs.monthly(system, hours)

    def pair(self, first: str, second: str) -> Pair | None:
        return self.evidence.ranking.pair(first, second) if self.evidence else None

    def shortfall(self, first: str, second: str) -> float | None:
        """How much less accurate the first was measured to be, significant or not."""
        pair = self.pair(first, second)
        return None if pair is None else -pair.difference if self.is_by_score else pair.difference

    @property
    def is_by_score(self) -> bool:
        return self.evidence is not None and self.evidence.source in ("judge", "proxy judge")

    def is_close(self, pair: Pair) -> bool:
        """Whether its first system is shown to be at most slightly worse than its second."""
        if pair.interval is None:
            return False
        return -pair.interval[0] <= _SMALL_SCORE_LOSS if self.is_by_score else pair.interval[1] <= _SMALL_LOSS

    def most_accurate(self, names: Sequence[str]) -> list[str]:
        """Those of `names` that cannot be told from the best of them."""
        if self.evidence is None:
            return list(names)
        ranking = self.evidence.ranking
        if ranking.winners and set(ranking.winners) <= set(names):
            return ranking.winners
        return unbeaten(names, ranking.pairs)

    def cheapest(self, names: Sequence[str]) -> list[str]:
        """Among those whose cost is known."""
        known = {name: cost for name in names if (cost := self.cost(name)) is not None}
        return [
            name for name, cost in known.items() if isclose(cost, min(known.values()), rel_tol=_SAME_COST)
        ]

    def winners(self) -> Winners:
        priced = [name for name in self.working if self.cost(name) is not None]
        return Winners(
            self.evidence.ranking.winners if self.evidence else [],
            self.speeds.winners if self.speeds else [],
            self.cheapest(priced) if len(priced) > 1 else [],
        )

    def pareto(self) -> tuple[list[str], list[str]]:
        """The systems that none matches on every measured figure while passing on one, and those figures."""
        names = self.working
        gaps: dict[str, Callable[[str, str], float | None]] = {
            "accuracy": self.shortfall,
            "cost": lambda a, b: _gap(self.cost(a), self.cost(b)),
            "speed": lambda a, b: _gap(self.rows[a].rtf, self.rows[b].rtf) if self.speeds else None,
        }
        behind = {
            (a, b): {axis: gap(a, b) for axis, gap in gaps.items()} for a in names for b in names if a != b
        }
        axes = [axis for axis in gaps if any(each[axis] is not None for each in behind.values())]

        def is_outdone(name: str, other: str) -> bool:
            by = [behind[name, other][axis] for axis in axes]
            return all(gap is not None and gap >= 0 for gap in by) and any(by)

        front = [
            name for name in names if not any(is_outdone(name, other) for other in names if other != name)
        ]
        return (front, axes) if len(axes) > 1 else ([], [])

    @cached_property
    def excluded(self) -> dict[str, str]:
        """Why each system that cannot be recommended cannot be: words that follow its name."""
        return {name: reason for name in self.rows if (reason := next(self._objections(name), None))}

    @cached_property
    def shortlist(self) -> list[str]:
        """Those that are accurate enough: within `max_wer`, or else not shown to be worse than another."""
        allowed = [name for name in self.rows if name not in self.excluded]
        has_prices = self.limits.max_wer is not None and all(self.cost(name) is not None for name in allowed)
        return allowed if has_prices else self.most_accurate(allowed)

    def choose(self) -> tuple[str, Ground] | None:
        names = self.shortlist
        if len(self.rows) == 1 or not names:
            return None
        if len(self.rows) - len(self.excluded) == 1:
            rests_on_outage = len(self.working) == 1
            return None if rests_on_outage else (names[0], "only choice")
        choice = self._best_value(names)
        if choice is None or self.limits.max_wer is not None:
            return choice
        pairs = [self.pair(choice[0], other) for other in names if other != choice[0]]
        return choice if self.evidence and all(map(self._is_safe, pairs)) else None

    def _best_value(self, names: Sequence[str]) -> tuple[str, Ground] | None:
        """The cheapest; at the same cost the most accurate, and then the fastest."""
        if len(names) > 1 and all(self.cost(name) is not None for name in names):
            names = self.cheapest(names)
            if len(names) == 1:
                return names[0], "cost"
        names = self.most_accurate(names)
        if len(names) == 1:
            return names[0], "accuracy"
        names = unbeaten(names, self.speeds.pairs) if self.speeds else names
        return (names[0], "speed") if len(names) == 1 else None

    def _is_safe(self, pair: Pair | None) -> bool:
        """A tie for lack of data is no reason to take the one that looks worse."""
        if pair is None or pair.interval is None or pair.outage:
            return False
        return self.is_close(pair) or (self.shortfall(pair.first, pair.second) or 0) <= 0

    def _objections(self, name: str) -> Iterator[str]:
        row, cost, limits = self.rows[name], self.costs.of(name), self.limits
        if name not in self.working:
            yield "finished no clip"
        if cost.retirement:
            yield cost.retirement
        if limits.local_only and not _is_local(row, cost.kind):
            yield "is a hosted service" if row.model else "is not known to run locally"
        if limits.min_speed is not None:
            if row.times_real_time is None:
                yield "has no measured speed"
            elif row.times_real_time < limits.min_speed:
                yield f"runs at {row.times_real_time:,.1f}× real time, under {limits.min_speed:g}×"
        if limits.max_wer is not None:
            rate = row.rate(self.measure)[0] if self.measure else None
            if rate is None:
                yield "has no measured error rate, for lack of a reference"
            elif rate > limits.max_wer:
                failures = f" with {row.failed:,} of its clips failed" if row.failed else ""
                measure = str(self.measure).upper()
                yield f"has a {measure} of {rate:.2%}{failures}, over {100 * limits.max_wer:g}%"


def _is_local(row: SystemRow, kind: str | None) -> bool:
    return kind == "self-hosted" or row.where == "local"


def _gap(first: float | None, second: float | None) -> float | None:
    if first is None or second is None:
        return None
    return 0.0 if isclose(first, second, rel_tol=_SAME_COST) else first - second
