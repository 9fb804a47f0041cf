"""The rankings of a run by accuracy and by speed, with no winner resting on an outage or on noise."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from msgspec.structs import replace

from earmark.analysis.cost.effort import Effort
from earmark.analysis.evaluation import Evaluation, Series
from earmark.analysis.stats.jackknife import FEW_UNITS, Difference, Totals, paired_difference
from earmark.analysis.stats.ranking import Pair, Ranking, rank_by, unbeaten
from earmark.analysis.stats.units import Units

# Systems are timed one after another, so a busy spell can slow all of one's clips alike.
_LEAST_RATIO = 1.1
_LEAST_RATIO_UNTESTED = 1.5
_LEAST_SECONDS = 0.05


def rank_accuracy(evaluation: Evaluation, units: Units) -> Ranking:
    every = {name: evaluation.series(name) for name in evaluation.names}
    working = {name: series for name, series in every.items() if (series.ok & series.scored).any()}
    counted = _ranked(working, units, with_failed=True)
    if not any((series.failed & series.scored).any() for series in working.values()):
        return counted
    return despite_outages(list(working), counted, _ranked(working, units, with_failed=False))


def despite_outages(names: Sequence[str], counted: Ranking, finished: Ranking) -> Ranking:
    """A system wins a pair only if it does both with failed clips counted and without them."""
    pairs = [_agreed(pair, finished.pair(pair.first, pair.second)) for pair in counted.pairs]
    return replace(counted, pairs=pairs, winners=unbeaten(names, pairs) if counted.winners else [])


def _ranked(systems: Mapping[str, Series], units: Units, *, with_failed: bool) -> Ranking:
    heard = {
        name: series.scored if with_failed else series.scored & series.ok for name, series in systems.items()
    }

    @cache
    def own(name: str) -> Totals:
        return units.errors(systems[name], heard[name])

    def difference(first: str, second: str) -> Difference | None:
        if np.array_equal(heard[first], heard[second]):
            return paired_difference(own(first), own(second))
        return units.difference(systems[first], systems[second], heard[first] & heard[second])

    return rank_by(list(systems), difference, units.kind)


def _agreed(counted: Pair, finished: Pair | None) -> Pair:
    if counted.better == (finished.better if finished else None):
        return counted
    return replace(finished or counted, better=None, outage=True, audio_needed=None)


def timed_alike(efforts: Mapping[str, Effort]) -> bool:
    """Whether all local timings are from one machine, be it from its processor or its GPU."""
    machines = [machine.partition(";") for effort in efforts.values() for machine in effort.machines]
    return len({cpu for cpu, _, _ in machines}) <= 1 and len({gpu for _, _, gpu in machines if gpu}) <= 1


def rank_speed(evaluation: Evaluation, efforts: Mapping[str, Effort]) -> Ranking | None:
    """Clip by clip, on those that both finished. None where the timings cannot be ranked."""
    names = [name for name, effort in efforts.items() if effort.speed]
    if len(names) < 2 or not timed_alike(efforts):
        return None

    def difference(*pair: str) -> Difference | None:
        first, second = map(evaluation.series, pair)
        both = first.ok & second.ok & np.isfinite(first.inference_seconds + second.inference_seconds)
        times = [
            Totals(s.inference_seconds[both], s.audio_seconds[both], counted=False) for s in (first, second)
        ]
        found = paired_difference(*times)
        if found is None:
            return None
        fast, slow = sorted(float(each.amounts.sum()) for each in times)
        if slow < _LEAST_RATIO * fast or slow - fast < _LEAST_SECONDS:
            return found._replace(p=1.0)
        if found.units < FEW_UNITS and slow >= _LEAST_RATIO_UNTESTED * fast:
            return found._replace(p=0.0)
        return found

    return rank_by(names, difference, "clip")
