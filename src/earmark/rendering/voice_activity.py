"""What `earmark vad` prints and writes."""

from collections.abc import Sequence

from earmark.analysis.vad.detector_rows import DetectorRow
from earmark.records import Condition
from earmark.rendering.blocks import Axis, Block, Bullets, Cell, Chart, ChartSeries, Paragraph, Section, Table
from earmark.rendering.cells import rate_cell
from earmark.rendering.figures import UNKNOWN, counted, duration, percent, times
from earmark.rendering.sections.conditions import describe, snr_charts


def vad_sections(
    base: Sequence[DetectorRow],
    added: Sequence[DetectorRow],
    conditions: Sequence[Condition],
    collar: float,
    machine: str,
    notes: Sequence[str],
) -> list[Section]:
    scope = f"{counted(base[0].clips, 'clip')} with {duration(base[0].speech_seconds)} of labelled speech"
    method = (
        f"Miss and false alarm are shares of speech time; the collar is {collar:g} s. "
        f"F1 has its 95% interval, by recording. Speed is times real time, on {machine}."
    )
    blocks: list[Block] = [Paragraph(f"{scope}."), _main_table(base), Paragraph(method, "small")]
    if conditions[0].effects:
        blocks.append(Paragraph(f"All audio was augmented: {describe(conditions[0])}."))
    curves = [
        ChartSeries(row.name, [point.f1 for point in row.curve], [point.threshold for point in row.curve])
        for row in base
        if row.curve
    ]
    f1 = Axis("F1", "higher", "percent")
    if curves:
        blocks.append(Chart("vad-threshold", "F1 at each threshold", "lines", curves, f1, Axis("threshold")))
    sections = [Section("detectors", "Voice activity", blocks)]
    if added:
        names = list(dict.fromkeys(row.name for row in added))
        rows = {(row.name, row.condition): row for row in (*base, *added)}
        table = Table(
            ["detector", "condition", "miss", "false alarm", "F1", "AUC"],
            [
                [_name(row), each.name, percent(row.miss), percent(row.false_alarm), _f1(row), _auc(row)]
                for name in names
                for each in conditions
                for row in [rows[name, each.name]]
            ],
            text_columns=2,
        )
        charts = snr_charts(
            conditions,
            lambda rungs: [ChartSeries(n, [rows[n, each].f1 for each in rungs]) for n in names],
            f1,
            "vad-",
        )
        sections.append(Section("conditions", "Degraded audio", [table, *charts]))
    return [*sections, Section("notes", "Notes", [Bullets(notes)])] if notes else sections


def _main_table(rows: Sequence[DetectorRow]) -> Table:
    return Table(
        ["detector", "miss", "false alarm", "precision", "recall", "F1", "AUC", "speed"],
        [
            [
                _name(row),
                *map(percent, (row.miss, row.false_alarm, row.precision, row.recall)),
                _f1(row),
                _auc(row),
                times(1 / row.rtf if row.rtf else None),
            ]
            for row in rows
        ],
    )


def _name(row: DetectorRow) -> Cell:
    return Cell(row.name, aside=f"{row.failed:,} failed or missing" if row.failed else "")


def _f1(row: DetectorRow) -> Cell:
    return rate_cell(row.f1, row.f1_interval)


def _auc(row: DetectorRow) -> str:
    return UNKNOWN if row.auc is None else f"{row.auc:.3f}"
