"""One row of figures for each system, for the base condition and the first repeat."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from earmark.analysis.cost.costs import Costs
from earmark.analysis.cost.effort import Effort
from earmark.analysis.entities import Entities, entities_of
from earmark.analysis.error_rates import ErrorRates, error_rates
from earmark.analysis.evaluation import Evaluation, Series
from earmark.analysis.finding import Finding
from earmark.analysis.judge.judging import Judging
from earmark.analysis.judge.scores import JudgeScores
from earmark.analysis.live.figures import LiveFigures
from earmark.analysis.speakers import SpeakerFigures, WordTimes, speaker_figures, word_times
from earmark.analysis.stats.jackknife import Interval, interval, share_interval
from earmark.analysis.stats.units import Units
from earmark.arrays import Mask
from earmark.config.system_spec import FILE_BACKEND
from earmark.records import SystemRecord
from earmark.scoring.metrics.edit_rates import CER, MIXED
from earmark.transcript import plain


class Latency(Finding, frozen=True):
    """Seconds for a hosted request that succeeded. Waits and retries are not in it."""

    requests: int
    p50: float
    p95: float | None
    p99: float | None
    """None under 20 and 100 requests: with fewer, no request stands for that share of them."""


class CommonClips(Finding, frozen=True):
    """The headline rate on the clips that every working system finished."""

    clips: int
    rate: float | None
    interval: Interval | None


class Spread(Finding, frozen=True):
    """How a system's results vary over the repeats, on the clips that were finished every time."""

    rates: list[float | None]
    changed_clips: int


class _Named(ErrorRates, frozen=True):
    name: str


class SystemRow(_Named, frozen=True, kw_only=True):
    skipped: int
    ref_chars: int
    char_substitutions: int
    char_deletions: int
    char_insertions: int
    mixed_error_rate: float | None
    mixed_interval: Interval | None
    sentence_error_rate: float | None
    """The share of clips with any error."""
    sentence_interval: Interval | None
    entities: Entities
    common: CommonClips | None
    """Its rate on the clips that all systems finished. None unless some clip failed or was skipped."""
    spread: Spread | None
    speakers: SpeakerFigures | None = None
    word_times: WordTimes | None = None
    live: LiveFigures | None = None
    audio_seconds: float | None = None
    inference_seconds: float | None = None
    times_real_time: float | None = None
    rtf: float | None = None
    waited_seconds: float | None = None
    retries: int | None = None
    latency: Latency | None = None
    concurrency: int | None = None
    load_seconds: float | None = None
    warmup_seconds: float | None = None
    peak_ram_bytes: int | None = None
    peak_vram_bytes: int | None = None
    precision: str | None = None
    machine: str | None = None
    model: str | None
    where: str | None
    cost_usd: float | None
    cost_basis: str
    judge: JudgeScores | None


def system_rows(
    evaluation: Evaluation, units: Units, efforts: Mapping[str, Effort], costs: Costs, judging: Judging | None
) -> list[SystemRow]:
    common = _finished_by_all(evaluation)
    rows = []
    for system in evaluation.record.systems:
        series, cost = evaluation.series(system.name), costs.of(system.name)
        rows.append(
            SystemRow(
                name=system.name,
                skipped=int(series.skipped.sum()),
                **_accuracy(evaluation, series, units),
                common=None if common is None else _on_common_clips(series, units, common),
                spread=_spread(evaluation, system.name)
                if evaluation.record.repeats > 1 and system.backend != FILE_BACKEND
                else None,
                **(_timing(system, efforts[system.name]) if system.name in efforts else {}),
                model=f"{system.backend}:{system.model}" if system.backend else None,
                where=system.where,
                cost_usd=cost.cost_usd,
                cost_basis=cost.basis,
                judge=judging.scores.get(system.name) if judging else None,
            )
        )
    return rows


def _accuracy(evaluation: Evaluation, series: Series, units: Units) -> dict[str, Any]:
    figures = error_rates(evaluation, series, units, ~series.skipped)
    characters, mixed = figures["rates"][CER.name], figures["rates"][MIXED.name]
    is_wrong = series.counts(evaluation.edit_rate).errors > 0
    sentences = units.totals(is_wrong, series.scored, series.scored, counted=True)
    return figures | {
        "ref_chars": characters.ref_units,
        "char_substitutions": characters.substitutions,
        "char_deletions": characters.deletions,
        "char_insertions": characters.insertions,
        "mixed_error_rate": mixed.rate,
        "mixed_interval": mixed.interval,
        "sentence_error_rate": sentences.ratio,
        "entities": entities_of(evaluation, series, figures["rates"]),
        "sentence_interval": share_interval(sentences),
        "speakers": speaker_figures(figures["rates"]),
        "word_times": word_times(evaluation, series),
    }


def _finished_by_all(evaluation: Evaluation) -> Mask | None:
    finished = [ok for name in evaluation.names if (ok := evaluation.series(name).ok).any()]
    if not finished or all(ok[evaluation.has_reference].all() for ok in finished):
        return None
    common: Mask = np.logical_and.reduce([evaluation.has_reference, *finished])
    return common


def _on_common_clips(series: Series, units: Units, common: Mask) -> CommonClips:
    totals = units.errors(series, common & series.ok)
    return CommonClips(int(common.sum()), totals.ratio, interval(totals))


def _spread(evaluation: Evaluation, name: str) -> Spread:
    repeats = [evaluation.series(name, repeat=repeat) for repeat in range(evaluation.record.repeats)]
    finished = np.logical_and.reduce([series.ok for series in repeats])
    texts = (
        {plain(series.attempts[clip].transcript) for series in repeats}
        for clip in np.flatnonzero(finished).tolist()
    )
    return Spread(
        [series.counts(evaluation.headline)[finished & series.scored].rate for series in repeats],
        sum(len(versions) > 1 for versions in texts),
    )


def _timing(system: SystemRecord, effort: Effort) -> dict[str, Any]:
    timing: dict[str, Any] = {
        "audio_seconds": effort.audio_seconds,
        "inference_seconds": effort.inference_seconds,
        "times_real_time": effort.speed,
        "rtf": 1 / effort.speed if effort.speed else None,
        "waited_seconds": effort.waited_seconds,
        "retries": effort.retries,
        "concurrency": system.concurrency,
        "machine": " + ".join(sorted(effort.machines)) or None,
    }
    if system.is_paced:
        return timing | dict.fromkeys(("inference_seconds", "times_real_time", "rtf"))
    if effort.latencies:
        requests = len(effort.latencies)
        p50, p95, p99 = np.percentile(effort.latencies, [50, 95, 99]).tolist()
        timing["latency"] = Latency(
            requests, p50, p95 if requests >= 20 else None, p99 if requests >= 100 else None
        )
    for name in ("load_seconds", "warmup_seconds", "peak_ram_bytes", "peak_vram_bytes", "precision"):
        timing[name] = getattr(system.footprint, name) if system.footprint else None
    return timing
