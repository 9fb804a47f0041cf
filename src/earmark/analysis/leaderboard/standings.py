"""The systems in the order of their macro averages, with the ties that the evidence leaves."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from earmark.analysis.choice.contests import timed_alike
from earmark.analysis.cost.effort import Effort
from earmark.analysis.finding import Finding
from earmark.analysis.leaderboard.scored_set import ScoredSet, SetRow, SetScore
from earmark.analysis.stats.averages import average_contrast, average_interval, average_of
from earmark.analysis.stats.claims import Contrast
from earmark.analysis.stats.jackknife import Interval
from earmark.analysis.stats.ranking import Ranking, rank_by
from earmark.datasets.dataset import some
from earmark.prices import Origin
from earmark.runfolder.data import FORMAT
from earmark.scoring.counts import share

_LEAST_SURE_FIRST: tuple[Origin, ...] = ("assumed", "your price", "list price", "measured")


class Standing(Finding, frozen=True):
    """One system's row of a leaderboard."""

    name: str
    rank: int | None
    """Its place by the average. Equal averages share one."""
    rank_range: tuple[int, int] | None
    """The best and the worst place that the paired tests leave open."""
    average: float | None
    """The unweighted mean of its rates. None unless it has every set whole."""
    average_interval: Interval | None
    rates: dict[str, float | None]
    intervals: dict[str, Interval | None]
    failed: dict[str, int]
    skipped: dict[str, int]
    """Both count clips, for the sets that have any."""
    lacks: list[str]
    """The sets that keep it from having an average."""
    rtfx: float | None
    """Seconds of audio over seconds of work, both summed over its sets."""
    set_rtfx: dict[str, float | None]
    usd_per_hour: float | None
    cost_origin: Origin | None


class Standings(Finding, frozen=True):
    format: int
    systems: list[Standing]
    sets: list[str]
    winners: list[str]
    """The systems whose average no other is shown to beat. Several are a tie; none is not tested."""
    test_sets: list[SetRow]
    ranking: Ranking
    """The paired tests of the averages."""
    notes: list[str]


def find_standings(sets: Sequence[ScoredSet]) -> Standings:
    """Averages and ranks the systems that have every set. The others follow, in the order met."""
    scores: dict[str, dict[str, SetScore]] = defaultdict(dict)
    for each in sets:
        for name, score in each.scores.items():
            scores[name][each.row.name] = score
    averages = {
        name: average_of([score.estimate for score in own.values() if score.estimate])
        for name, own in scores.items()
        if all(name in each.whole for each in sets)
    }
    ranked = sorted(averages, key=averages.__getitem__)
    ranking = _rank(sets, ranked, [name for name in ranked if any(s.failed for s in scores[name].values())])
    names = [each.row.name for each in sets]
    order = dict.fromkeys([*ranked, *scores])
    return Standings(
        FORMAT,
        [_standing(name, scores[name], names, averages, ranking) for name in order],
        names,
        ranking.winners,
        [each.row for each in sets],
        ranking,
        [*_notes_on_systems(scores), *_notes_on_sets(sets)],
    )


def _rank(sets: Sequence[ScoredSet], names: list[str], failed: list[str]) -> Ranking:
    def contrasts(first: str, second: str) -> list[Contrast]:
        """With failed clips counted and, if there are any, without them. Both must agree."""
        views = [
            average_contrast([each.tallies(first, second, finished=finished) for each in sets])
            for finished in ((False, True) if first in failed or second in failed else (False,))
        ]
        return [] if None in views else list(filter(None, views))

    kinds = {each.row.unit for each in sets}
    return rank_by(names, contrasts, kinds.pop() if len(kinds) == 1 else "sample", failed=failed)


def _standing(
    name: str,
    scores: Mapping[str, SetScore],
    sets: list[str],
    averages: Mapping[str, float],
    ranking: Ranking,
) -> Standing:
    estimates = {key: score.estimate for key, score in scores.items() if score.estimate}
    rank = rank_range = bounds = None
    if name in averages:
        outcomes = [pair.better == name for pair in ranking.pairs if pair.better and name in pair.names]
        rank = 1 + sum(other < averages[name] for other in averages.values())
        rank_range = 1 + outcomes.count(False), len(averages) - outcomes.count(True)
        bounds = average_interval(list(estimates.values()))
    origins = [score.cost.origin for score in scores.values()]
    hourly = _hourly(list(scores.values()))
    return Standing(
        name,
        rank,
        rank_range,
        averages.get(name),
        bounds,
        {key: estimates[key].rate if key in estimates else None for key in sets},
        {key: scores[key].interval if key in scores else None for key in sets},
        {key: score.failed for key, score in scores.items() if score.failed},
        {key: score.skipped for key, score in scores.items() if score.skipped},
        [key for key in sets if key not in scores or not scores[key].is_averaged],
        _speed([score.effort for score in scores.values()]),
        {key: scores[key].effort.speed if key in scores else None for key in sets},
        hourly,
        None if hourly is None else next((each for each in _LEAST_SURE_FIRST if each in origins), None),
    )


def _speed(efforts: Sequence[Effort]) -> float | None:
    if not all(effort.speed for effort in efforts):
        return None
    return share(sum(each.audio_seconds for each in efforts), sum(each.inference_seconds for each in efforts))


def _hourly(scores: Sequence[SetScore]) -> float | None:
    """Dollars for an hour of audio, with each set weighed by its audio where that is known."""
    prices = [score.cost.usd_per_hour for score in scores if score.cost.usd_per_hour is not None]
    if len(prices) < len(scores):
        return None
    seconds = [score.effort.audio_seconds for score in scores]
    weights = seconds if all(seconds) else [1.0] * len(scores)
    return math.fsum(price * weight for price, weight in zip(prices, weights, strict=True)) / sum(weights)


def _notes_on_systems(scores: Mapping[str, Mapping[str, SetScore]]) -> Iterator[str]:
    for name, own in scores.items():
        if len(models := sorted({score.model for score in own.values() if score.model})) > 1:
            yield f"{name} is not one model on every set: {some(models)}."
    efforts = {f"{name} on {key}": score.effort for name, own in scores.items() for key, score in own.items()}
    if slowed := [where for where, effort in efforts.items() if effort.was_short_of_cpu]:
        yield f"No speed is given where other programs took CPU time: {some(slowed)}."
    if not timed_alike(efforts):
        yield "The timings are from more than one machine, so the speeds cannot be compared."


def _notes_on_sets(sets: Sequence[ScoredSet]) -> Iterator[str]:
    """Each note once, after the sets that it is about."""
    about = defaultdict(list)
    for each in sets:
        for note in dict.fromkeys(each.notes):
            about[note].append(each.row.name)
    return (f"{some(names)}: {note}" for note, names in about.items())
