"""One test set, reduced to what a leaderboard needs of it. Its texts are not kept."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from earmark.analysis.choice.contests import rank_accuracy
from earmark.analysis.cost.costs import Pricing, SystemCost
from earmark.analysis.cost.effort import Effort
from earmark.analysis.evaluation import Evaluation, Series
from earmark.analysis.finding import Finding
from earmark.analysis.stats.averages import RateEstimate, condensed
from earmark.analysis.stats.claims import Tallies
from earmark.analysis.stats.jackknife import Interval, interval
from earmark.analysis.stats.samples import samples_of
from earmark.analysis.stats.units import units_of
from earmark.arrays import Mask


class SetRow(Finding, frozen=True):
    """Describes one test set."""

    name: str
    headline: str
    clips: int
    ref_units: int
    unit: str
    units: int
    """What its intervals take as independent samples, and how many there are."""
    winners: list[str]
    """As in the set's own report: several names are a tie, and none is not tested."""
    signature: str
    run: str | None
    """Its run folder, if it has one."""


class SetScore(NamedTuple):
    """One system's figures on one set."""

    estimate: RateEstimate | None
    interval: Interval | None
    failed: int
    skipped: int
    """How many clips it lacks that another system was scored on."""
    is_averaged: bool
    """Whether its rate is of the whole set, and it finished some of that."""
    effort: Effort
    cost: SystemCost
    model: str | None


@dataclass(frozen=True)
class ScoredSet:
    """A set's description, its systems' figures, and the totals that test their averages."""

    row: SetRow
    scores: Mapping[str, SetScore]
    whole: Mapping[str, Tallies]
    """The tallies of each system that is averaged, with failed clips as deletions."""
    finished: Mapping[tuple[str, str], Tallies]
    """Where one of a pair failed a clip: the first's tallies on the clips that both finished."""
    notes: list[str]

    def tallies(self, first: str, second: str, *, finished: bool) -> tuple[Tallies, Tallies]:
        """Both systems' tallies, on all clips or on those that both finished."""
        if finished and (first, second) in self.finished:
            return self.finished[first, second], self.finished[second, first]
        return self.whole[first], self.whole[second]


def score_set(name: str, evaluation: Evaluation, run: str | None = None) -> ScoredSet:
    """Scores each system under the set's own headline, in the base condition."""
    units, headline = units_of(evaluation), evaluation.headline
    every = {system: evaluation.series(system) for system in evaluation.names}
    heard = evaluation.heard
    pricing = Pricing(evaluation.config.cost)
    efforts = pricing.efforts(evaluation.data)
    costs = pricing.measured(evaluation.record.systems, efforts)
    scores = {}
    for system, cost in zip(evaluation.record.systems, costs, strict=True):
        series = every[system.name]
        totals, skipped = units.errors(series), int((heard & ~series.scored).sum())
        scores[system.name] = SetScore(
            RateEstimate.of(totals),
            interval(totals),
            int((series.failed & series.scored).sum()),
            skipped,
            series.has(headline) and not skipped,
            efforts.get(system.name) or _stated_effort(series),
            cost,
            f"{system.backend}:{system.model}" if system.where else None,
        )
    size = max(int(series.counts(headline).size[series.scored].sum()) for series in every.values())
    winners, signature = rank_accuracy(evaluation, intervals=False).winners, evaluation.scorer.signature
    row = SetRow(
        name,
        headline.name,
        int(heard.sum()),
        size,
        units.kind,
        units.count_in(heard),
        winners,
        signature,
        run,
    )
    averaged = {system: series for system, series in every.items() if scores[system].is_averaged}
    notes = [*evaluation.record.notes, *evaluation.notes]
    return ScoredSet(row, scores, *_tallies(evaluation, averaged, heard), notes)


def _stated_effort(series: Series) -> Effort:
    """The time that transcripts made elsewhere state. It counts only if every finished clip has one."""
    audio, work = (
        float(column[series.ok].sum()) for column in (series.audio_seconds, series.inference_seconds)
    )
    return Effort() if math.isnan(audio + work) else Effort(audio, work)


def _tallies(
    evaluation: Evaluation, systems: Mapping[str, Series], heard: Mask
) -> tuple[dict[str, Tallies], dict[tuple[str, str], Tallies]]:
    samples = samples_of(evaluation, math.comb(len(systems), 2))
    known: dict[tuple[str, bytes], Tallies] = {}

    def on(name: str, clips: Mask) -> Tallies:
        if (key := (name, clips.tobytes())) not in known:
            known[key] = condensed(samples.tallies(systems[name], clips), evaluation.headline.error_size)
        return known[key]

    finished = {}
    for first, second in combinations(systems, 2):
        both = heard & systems[first].ok & systems[second].ok
        if not np.array_equal(both, heard):
            finished[first, second], finished[second, first] = on(first, both), on(second, both)
    return {name: on(name, heard) for name in systems}, finished
