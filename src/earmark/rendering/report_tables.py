"""A run's CSV files: by system and content, timings, live waits, verdicts and a pipeline's changes."""

from collections import defaultdict
from collections.abc import Iterator
from operator import add

import numpy as np
from msgspec.structs import astuple

from earmark.analysis.contents import contents_of
from earmark.analysis.error_rates import rate_of
from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.analysis.judge.scores import JudgeScores, counted_score
from earmark.analysis.stats.jackknife import Interval
from earmark.analysis.stats.units import Units, units_of
from earmark.analysis.system_rows import SystemRow
from earmark.arrays import Ints
from earmark.records import GateChange
from earmark.rendering.sections.pipeline import changes_of
from earmark.rendering.spreadsheet import write_csv
from earmark.runfolder.folder import OutputFolder
from earmark.runfolder.verdicts import VERDICTS_TABLE, Verdict
from earmark.scoring.metrics.edit_rates import CER, WER
from earmark.scoring.normalizers import language_code

ALL = "all"

_JUDGED_FIGURES = {
    "judge_mean": ("mean", "mean_interval"),
    "usable_rate": ("usable_rate", "usable_interval"),
    "minus3_rate": ("minus3_rate", "minus3_interval"),
    "hallucination_rate": ("hallucination_rate", "hallucination_interval"),
    "missed_rate": ("missed_rate", "missed_interval"),
}
_VERDICT_COLUMNS = "system clip start end seconds kind score language text heard reason model_version".split()
_TIMING_COLUMNS = "system recording clips audio_seconds inference_seconds rtf waited_seconds retries".split()


def write_report_tables(folder: OutputFolder, findings: Findings, evaluation: Evaluation) -> None:
    rows = list(_report_rows(findings, evaluation))
    write_csv(folder.stage("report.csv"), list(rows[0]), (list(row.values()) for row in rows))
    write_csv(folder.stage("timings.csv"), _TIMING_COLUMNS, _timing_rows(evaluation))
    if findings.judging:
        write_csv(folder.stage("verdicts.csv"), _VERDICT_COLUMNS, _verdict_rows(evaluation))
    if findings.live_rankings:
        write_csv(folder.stage("waits.csv"), ["system", "id", "wait", "seconds"], _wait_rows(evaluation))
    if findings.pipeline:
        changes = (
            [each.system, clip, *astuple(change)]
            for each in findings.pipeline
            for clip, change in changes_of(evaluation, each.system)
        )
        write_csv(folder.stage("gates.csv"), ["system", "id", *GateChange.__struct_fields__], changes)


def _wait_rows(evaluation: Evaluation) -> Iterator[list[object]]:
    """Yields each wait that a live system's percentiles are taken from."""
    from earmark.analysis.live.latencies import measure_live

    for name, measured in measure_live(evaluation).items():
        for kind, waits in measured.waits.items():
            for clip, seconds in zip(waits.clips.tolist(), waits.seconds.tolist(), strict=True):
                yield [name, evaluation.clips[clip].id, kind, seconds]


def _report_rows(findings: Findings, evaluation: Evaluation) -> Iterator[dict[str, object]]:
    judging = findings.judging
    contents = [(ALL, ALL, np.arange(len(evaluation.clips)))]
    contents += [(each.field, each.label, each.clips) for each in contents_of(evaluation)]
    for number, (field, label, clips) in enumerate(contents):
        units = units_of(evaluation, clips[evaluation.has_reference[clips]]) if number else None
        for system in findings.systems:
            row: dict[str, object] = {
                "system": system.name,
                "content": label,
                "field": field,
                "basis": findings.basis,
            }
            row |= _measured(evaluation, system, clips, units)
            if judging:
                part = judging.contents[number - 1] if number else judging
                row |= _judged(part.scores[system.name])
                row |= {
                    "judge_winner": system.name in part.winners,
                    "judge": judging.judge,
                    "judge_is_proxy": judging.proxy,
                }
            yield row


def _measured(
    evaluation: Evaluation, system: SystemRow, clips: Ints, units: Units | None
) -> dict[str, object]:
    """Returns one system's columns for these clips. Without `units`, the rates are those of the whole run."""
    series = evaluation.series(system.name)
    timed = clips[series.ok[clips] & np.isfinite(series.inference_seconds[clips])]
    audio = float(series.audio_seconds[timed].sum())
    row: dict[str, object] = {
        "clips": int((~series.skipped[clips]).sum()),
        "failed": int(series.failed[clips].sum()),
    }
    for metric in dict.fromkeys([WER, CER, evaluation.headline]):
        rate = rate_of(series, units, metric) if units else system.rates[metric.name]
        column = f"{metric.unit}_disagreement" if evaluation.baseline else metric.name
        row |= _with_interval(column, rate.rate, rate.interval)
    return row | {
        "baseline": evaluation.baseline,
        "audio_seconds": round(audio, 4) if audio > 0 else None,
        "rtf": round(float(series.inference_seconds[timed].sum()) / audio, 6)
        if audio > 0 and system.rtf
        else None,
        "peak_vram_bytes": system.peak_vram_bytes,
    }


def _judged(scores: JudgeScores) -> dict[str, object]:
    row: dict[str, object] = {}
    for column, (value, bounds) in _JUDGED_FIGURES.items():
        row |= _with_interval(column, getattr(scores, value), getattr(scores, bounds))
    return row | {
        "missed_seconds": round(scores.missed_seconds, 3),
        "judged": scores.judged,
        "unjudged": scores.unjudged,
    }


def _with_interval(column: str, value: float | None, bounds: Interval | None) -> dict[str, object]:
    figures = zip(("", "_low", "_high"), (value, *(bounds or (None, None))), strict=True)
    return {column + suffix: figure and round(figure, 8) for suffix, figure in figures}


def _verdict_rows(evaluation: Evaluation) -> Iterator[list[object]]:
    main = language_code(evaluation.config.judge.foreign_bonus)
    verdicts = evaluation.data.table(VERDICTS_TABLE, Verdict)
    for verdict in sorted(verdicts, key=lambda each: evaluation.names.index(each.system)):
        yield [
            counted_score(verdict, main) if name == "score" else getattr(verdict, name)
            for name in _VERDICT_COLUMNS
        ]


def _timing_rows(evaluation: Evaluation) -> Iterator[list[object]]:
    for name in evaluation.names:
        totals: dict[str, list[float]] = defaultdict(lambda: [0] * 5)
        for clip, attempt in zip(evaluation.clips, evaluation.data.attempts(name), strict=True):
            if attempt.status == "ok" and attempt.audio_seconds:
                own = totals[clip.recording or clip.id]
                work = sum(attempt.stages.values())
                own[:] = map(
                    add, own, (1, attempt.audio_seconds, work, attempt.waited_seconds, attempt.retries)
                )
        for recording, (clips, audio, work, waited, retries) in totals.items():
            times = round(audio, 4), round(work, 6), round(work / audio, 6), round(waited, 4)
            yield [name, recording, clips, *times, retries]
