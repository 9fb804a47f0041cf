"""Sums up each live system's measurements, and tests the systems against each other."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from earmark.analysis.evaluation import Evaluation
from earmark.analysis.live.figures import LiveFigures, LiveRankings, Percentiles
from earmark.analysis.live.latencies import Latencies, Wait, Waits, measure_live
from earmark.analysis.stats.claims import ERRORS, Contrast, Scale, Tallies, despite_outages
from earmark.analysis.stats.jackknife import Totals, interval
from earmark.analysis.stats.percentiles import percentile, percentile_interval
from earmark.analysis.stats.ranking import Ranking, rank_by
from earmark.analysis.stats.samples import recordings_of
from earmark.analysis.stats.units import Units, units_of
from earmark.arrays import Floats, Mask
from earmark.records import SystemRecord
from earmark.scoring.counts import share

# A difference under the gap is within the error of the clock. No lead is so far that it needs no test.
_SECONDS = Scale(best=0.0, small_gap=0.02, error_size=math.inf)


def compare_live(evaluation: Evaluation) -> tuple[dict[str, LiveFigures], LiveRankings]:
    """Returns the figures of each live system, by its name, and the paired tests."""
    systems = [system for system in evaluation.record.systems if system.is_live]
    measured = measure_live(evaluation)
    units = recordings_of(evaluation, np.ones(len(evaluation.clips), dtype=bool))
    figures = {system.name: _figures(evaluation, system, measured[system.name], units) for system in systems}
    fair = {name: each for name, each in measured.items() if each.is_fair}
    kinds: tuple[Wait, ...] = "first_word", "word_delay", "final"
    by_wait = {str(kind): _rank(fair, partial(_summed, kind), units) for kind in kinds}
    by_changes = _rank(measured, lambda each: (each.changed, each.shown), units, ERRORS)
    return figures, LiveRankings(**by_wait, revised_share=by_changes)


def _figures(evaluation: Evaluation, system: SystemRecord, own: Latencies, units: Units) -> LiveFigures:
    series, revised = own.series, units.totals(own.changed, own.shown, counted=True)
    counts, streams = series.counts(evaluation.edit_rate)[series.scored], int((~series.skipped).sum())
    lost = share(int(counts.substitutions.sum() + counts.deletions.sum()), int(counts.size.sum()))
    recorded, change = _on_recordings(evaluation, system), None
    if recorded and evaluation.basis == "reference":
        other = evaluation.series(recorded)
        change = units_of(evaluation).difference(series, other, series.ok & other.ok)
    return LiveFigures(
        **{str(kind): _percentiles(waits, units) for kind, waits in own.waits.items()},
        revised_share=revised.ratio,
        revised_interval=interval(revised),
        never_right_share=lost if any(clip.reference for clip in evaluation.clips) else None,
        streams=streams,
        retried_share=share(int(own.retried.sum()), streams),
        stalled=int(own.stalled.sum()),
        replayed=int(own.replayed.sum()),
        timed_fairly=own.is_fair,
        on_recordings=recorded,
        change=change.value if change else None,
        change_interval=change.interval if change else None,
    )


def _percentiles(waits: Waits, units: Units) -> Percentiles:
    if not len(waits.seconds):
        return Percentiles()
    groups = units.starts[waits.clips].astype(np.int64)
    return Percentiles(
        percentile(waits.seconds, 0.5),
        percentile(waits.seconds, 0.95),
        percentile_interval(waits.seconds, groups, 0.5),
        percentile_interval(waits.seconds, groups, 0.95),
        len(groups),
    )


def _on_recordings(evaluation: Evaluation, live: SystemRecord) -> str | None:
    """Names the system that heard whole recordings with the same model, or else from the same vendor."""
    same_kind = [
        each
        for each in evaluation.record.systems
        if (each.backend, each.recipe.get("mode"), each.recipe.get("bias"))
        == (live.backend, "offline", live.recipe.get("bias"))
    ]
    same_model = [each for each in same_kind if each.model == live.model]
    return next((each.name for each in same_model or same_kind * bool(live.price_key)), None)


def _summed(kind: Wait, own: Latencies) -> tuple[Floats, Floats]:
    seconds, clips = own.waits[kind]
    sums, counts = (np.bincount(clips, weights, len(own.shown)).astype(float) for weights in (seconds, None))
    return sums, counts


def _rank(
    measured: Mapping[str, Latencies],
    columns_of: Callable[[Latencies], tuple[Floats, Floats]],
    units: Units,
    scale: Scale = _SECONDS,
) -> Ranking:
    """Ranks by a pooled ratio, whose two parts `columns_of` gives for each clip."""
    columns = {name: found for name, each in measured.items() if (found := columns_of(each))[1].any()}

    def tallies(name: str, mask: Mask) -> Tallies:
        (amounts, sizes), counted = columns[name], scale is ERRORS
        return Tallies(
            [Totals(amounts, sizes, counted)[mask]], units.totals(amounts, sizes, mask, counted=counted)
        )

    def contrasts(first: str, second: str) -> list[Contrast]:
        def contrast_on(mask: Mask) -> Contrast | None:
            found = Contrast.of(tallies(first, mask), tallies(second, mask), scale)
            return found and replace(found, is_noise=scale is _SECONDS and abs(found.value) < scale.small_gap)

        both = (columns[first][1] > 0) & (columns[second][1] > 0)
        return despite_outages(contrast_on, both, measured[first].series.ok & measured[second].series.ok)

    failed = [name for name in columns if measured[name].series.failed.any()]
    return rank_by(list(columns), contrasts, units.kind, failed=failed)
