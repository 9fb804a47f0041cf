"""The winners, the Pareto front, and which system to use under the user's limits."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import isclose
from typing import Literal, NamedTuple, TypeAlias

from earmark.analysis.by_ear.outcomes import WrittenReference
from earmark.analysis.choice.everyday import in_a_hundred, so_many_wrong
from earmark.analysis.choice.latency import latency_objections
from earmark.analysis.cost.costs import Costs
from earmark.analysis.finding import Finding
from earmark.analysis.judge.scores import SCORES
from earmark.analysis.stats.claims import ERRORS
from earmark.analysis.stats.jackknife import Interval
from earmark.analysis.stats.ranking import Pair, Ranking, unbeaten
from earmark.analysis.system_rows import SystemRow
from earmark.config.decision import DecisionConfig
from earmark.scoring.metrics import METRICS
from earmark.scoring.metrics.base import Metric

EvidenceSource: TypeAlias = Literal[
    "early stop", "reference", "listening", "written reference", "judge", "proxy judge"
]
Ground: TypeAlias = Literal["accuracy", "cost", "speed", "latency"]

_SAME_COST = 1e-6


class Evidence(NamedTuple):
    """A ranking by accuracy, and where it came from."""

    source: EvidenceSource
    ranking: Ranking


class Winners(Finding, frozen=True):
    """Several names are a tie; none means that there was no contest, or too little to test."""

    accuracy: list[str]
    speed: list[str]
    cost: list[str]


def strongest(rankings: Mapping[EvidenceSource, Ranking | None]) -> Evidence | None:
    """Returns the first ranking that exists, from sources that are given strongest first."""
    return next((Evidence(source, ranking) for source, ranking in rankings.items() if ranking), None)


@dataclass(frozen=True)
class Field:
    """The systems to choose among, with their figures, costs and rankings, and the user's limits."""

    rows: Mapping[str, SystemRow]
    costs: Costs
    evidence: Evidence | None
    speeds: Ranking | None
    limits: DecisionConfig
    metric: Metric | None
    """The headline metric, or None where the rates are only agreement."""
    max_rates: Mapping[str, float] = field(default_factory=dict)
    other_rankings: Mapping[str, Ranking] = field(default_factory=dict)
    """The limits on rates and the other rankings are both filed by a metric's name."""
    latencies: Ranking | None = None
    """The live systems, by how soon their text is final."""
    written: WrittenReference | None = None
    """The true rates from a reference that the user wrote, where the rows have only agreement."""
    is_everyday: bool = False
    """Whether the decision is worded for a newcomer: with no flags, intervals or names of metrics."""

    @property
    def headline_limit(self) -> float | None:
        """The rate that the user calls accurate enough. Within it, the cheapest system is the best."""
        return self.max_rates.get(self.metric.name) if self.metric else None

    @cached_property
    def working(self) -> list[str]:
        return [name for name, row in self.rows.items() if row.clips > row.failed]

    @cached_property
    def allowed(self) -> list[str]:
        return [name for name in self.rows if name not in self.excluded]

    def rate(self, name: str, metric: str | None = None) -> tuple[float | None, Interval | None]:
        """Returns a system's rate and interval, by default the headline's, if they measure accuracy."""
        if self.metric is None:
            return None, None
        metric, row = metric or self.metric.name, self.rows[name]
        if self.written:
            rates = {
                (each.name, self.written.metric): (each.rate, each.interval) for each in self.written.systems
            }
            return rates.get((name, metric), (None, None))
        ranking = self.other_rankings.get(metric) or (self.evidence and self.evidence.ranking)
        is_measured = metric in row.rates and not (ranking and name in ranking.unmeasured)
        return row.rate(metric) if is_measured else (None, None)

    def estimate(self, name: str) -> float | None:
        """Estimates a system's cost for a month at the user's volume, or else for an hour of audio."""
        system, hours = self.costs.of(name), self.limits.hours_per_month
        return system.usd_per_hour if hours is None else self.costs.monthly(system, hours)

    def cost(self, name: str) -> float | None:
        """Returns a system's estimate, unless that rests on an assumption, which decides nothing."""
        return None if self.costs.of(name).origin == "assumed" else self.estimate(name)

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
        if self.is_by_score:
            return -pair.interval[0] <= SCORES.small_gap
        return pair.interval[1] <= ERRORS.small_gap

    def most_accurate(self, names: Sequence[str]) -> list[str]:
        """Returns those of `names` that cannot be told from the best of them."""
        if self.evidence is None:
            return list(names)
        ranking = self.evidence.ranking
        if ranking.winners and not ranking.unranked and set(ranking.winners) <= set(names):
            return ranking.winners
        return unbeaten(names, ranking.pairs)

    def cheapest(self, names: Sequence[str]) -> list[str]:
        """Returns the cheapest of those systems whose cost is known."""
        known = {name: cost for name in names if (cost := self.cost(name)) is not None}
        return [
            name for name, cost in known.items() if isclose(cost, min(known.values()), rel_tol=_SAME_COST)
        ]

    def affordable(self, names: Sequence[str]) -> list[str]:
        """Returns the systems that are not known to cost more than another of them."""
        return [name for name in names if self.cost(name) is None or name in self.cheapest(names)]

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
        return {name: reason for name in self.rows if (reason := next(self.objections(name), None))}

    @cached_property
    def shortlist(self) -> list[str]:
        """The systems not shown to be worse than another; under a limit, also any with a known cost."""
        best, has_limit = self.most_accurate(self.allowed), self.headline_limit is not None
        return [name for name in self.allowed if name in best or (has_limit and self.cost(name) is not None)]

    def rivals(self, name: str) -> list[str]:
        """Returns the systems to compare this one with. The only one left faces those that were left out."""
        circles = self.shortlist, self.allowed, self.working
        return next((others for each in circles if (others := [n for n in each if n != name])), [])

    def choose(self) -> tuple[str, Ground] | None:
        choice = self._best_value(self.shortlist) if len(self.working) > 1 and self.shortlist else None
        if choice is None or self.headline_limit is not None:
            return choice
        if self.evidence is None or self.is_outclassed(choice[0]):
            return None
        is_clear = len(self.shortlist) == 1 < len(self.allowed)
        pairs = (self.pair(choice[0], rival) for rival in self.rivals(choice[0]))
        return choice if is_clear or all(map(self._is_safe, pairs)) else None

    def is_outclassed(self, name: str) -> bool:
        """Whether it is far behind a system that is retiring, which no limit of the user's rules out."""
        pairs = (self.pair(name, other) for other in self.working if self.costs.of(other).retirement)
        return any(pair and pair.far and pair.better != name for pair in pairs)

    def _best_value(self, names: Sequence[str]) -> tuple[str, Ground] | None:
        """Picks the cheapest; at the same or an unknown cost the most accurate, and then the quickest."""
        affordable = self.affordable(names)
        if len(affordable) == 1 < len(names):
            return affordable[0], "cost"
        names = self.most_accurate(affordable)
        if len(names) == 1:
            return names[0], "accuracy"
        if self.latencies and all(self.rows[name].live for name in names):
            names = unbeaten(names, self.latencies.pairs)
            return (names[0], "latency") if len(names) == 1 else None
        names = unbeaten(names, self.speeds.pairs) if self.speeds else names
        return (names[0], "speed") if len(names) == 1 else None

    def _is_safe(self, pair: Pair | None) -> bool:
        """Tells whether a pair's evidence is enough to choose its first system.

        A tie for lack of data is no reason to take the one that looks worse.
        """
        if pair is None or pair.holds_for is None:
            return False
        return self.is_close(pair) or (self.shortfall(pair.first, pair.second) or 0) <= 0

    def is_over_limit(self, name: str) -> bool:
        """Whether its headline rate is above what the user calls accurate enough."""
        return self.headline_limit is not None and (self.rate(name)[0] or 0) > self.headline_limit

    def objections(self, name: str) -> Iterator[str]:
        """Yields each reason why a system cannot be recommended, in words that follow its name."""
        row, cost, limits = self.rows[name], self.costs.of(name), self.limits
        if name not in self.working:
            yield "finished no clip"
        if self.metric and self.rate(name)[0] is None and any(self.rate(n)[0] is not None for n in self.rows):
            yield f"has no {self.metric.label}"
        if cost.retirement:
            yield cost.retirement
        if limits.local_only and not _is_local(row, cost.kind):
            yield "is a hosted service" if row.model else "is not known to run locally"
        if limits.min_speed is not None:
            if row.times_real_time is None:
                yield "has no measured speed"
            elif row.times_real_time < limits.min_speed:
                yield f"runs at {row.times_real_time:,.1f}× real time, under {limits.min_speed:g}×"
        yield from latency_objections(row.live, limits.max_latency)
        for metric, limit in self.max_rates.items():
            rate, label = self.rate(name, metric)[0], METRICS[metric].label
            if self.metric is None:
                yield "has no measured error rate, for lack of a reference"
            elif rate is None:
                yield f"has no measured {label}"
            elif rate > limit:
                failures = f" with {row.failed:,} of its clips failed" if row.failed else ""
                if self.is_everyday:
                    wrong = so_many_wrong(METRICS[metric], in_a_hundred(rate, limit)[0])
                    yield f"gets {wrong}{failures}, over your limit of {100 * limit:g}"
                else:
                    yield f"has a {label} of {rate:.2%}{failures}, over your limit of {100 * limit:g}%"


def _is_local(row: SystemRow, kind: str | None) -> bool:
    return kind == "self-hosted" or row.where == "local"


def _gap(first: float | None, second: float | None) -> float | None:
    if first is None or second is None:
        return None
    return 0.0 if isclose(first, second, rel_tol=_SAME_COST) else first - second
