"""What the pipeline's gates did, how well it told languages, and its time by stage."""

from collections.abc import Iterator, Sequence
from itertools import islice

from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.analysis.pipeline import GateRow, PipelineFindings
from earmark.records import GateChange
from earmark.rendering.blocks import (
    Axis,
    Block,
    Cell,
    Chart,
    ChartSeries,
    Paragraph,
    Section,
    Subheading,
    Table,
)
from earmark.rendering.cells import points_cell
from earmark.rendering.figures import UNKNOWN, clock, duration, percent, shortened

_SHOWN_CHANGES = 20

_RULES = {
    "vad": "no speech, at threshold {}",
    "languages": "language not on the list",
    "min_confidence": "foreign language under probability {}",
    "neighbours": "short foreign speech unlike its neighbours",
    "both_ways": "short foreign speech read both ways, floor {}",
    "min_logprob": "avg_logprob under {}",
    "min_seconds": "shorter than {} s",
    "relabel": "language corrected by script",
    "min_script": "main language with under {} in its script",
}
_STAGES = {
    "detect_speech": "finding speech",
    "cut_at_pauses": "finding speech",
    "detect_language": "detecting language",
    "denoise": "denoising",
}
_RECOGNITION = "recognition"


def sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    if not findings.pipeline:
        return
    blocks: list[Block] = []
    rate = evaluation.headline.label if evaluation.basis == "reference" else None
    for each in findings.pipeline:
        blocks += [Subheading(f"Gates of {each.system}"), _gates(each.gates, rate)]
        blocks += _examples(evaluation, each.system)
    if rate:
        about = (
            f"A gate's gain is the {rate} with its changes undone, less the {rate} as it is; below zero "
            "it is a cost. A dash means that the audio was not heard: add the system with that gate off."
        )
        blocks.append(Paragraph(about, "small"))
    blocks += [*_languages(findings.pipeline), *_stages(findings.pipeline)]
    yield Section("pipeline", "Subtitle pipeline", blocks, in_terminal=False)


def changes_of(evaluation: Evaluation, system: str) -> Iterator[tuple[str, GateChange]]:
    return ((each.clip, change) for each in evaluation.data.attempts(system) for change in each.changes)


def _gates(gates: Sequence[GateRow], rate: str | None) -> Table:
    columns = [
        "gate",
        "rule",
        "dropped",
        "changed",
        "audio",
        *([f"{rate} points gained (95%)"] if rate else []),
    ]

    def row(gate: GateRow) -> list[str | Cell]:
        if gate.off:
            return [gate.gate, f"off: {gate.off}", *[UNKNOWN] * (len(columns) - 2)]
        gain = points_cell(gate.gain, gate.gain_interval)
        figures = f"{gate.dropped:,}", f"{gate.changed:,}", duration(gate.seconds)
        return [gate.gate, _RULES[gate.gate].format(gate.setting), *figures, *([gain] if rate else [])]

    return Table(columns, list(map(row, gates)), text_columns=2)


def _examples(evaluation: Evaluation, system: str) -> Iterator[Block]:
    spoken = (pair for pair in changes_of(evaluation, system) if pair[1].gate != "vad")
    rows = [
        [
            clip,
            clock(change.start),
            f"{change.action} by {change.gate}",
            change.language or UNKNOWN,
            change.detail,
            shortened(change.text),
        ]
        for clip, change in islice(spoken, _SHOWN_CHANGES)
    ]
    if rows:
        yield Table(["clip", "at", "what", "language", "why", "text before"], rows, text_columns=6)
    yield Paragraph("gates.csv lists every dropped or changed segment.", "small")


def _languages(pipelines: Sequence[PipelineFindings]) -> Iterator[Block]:
    yield Subheading("Languages")
    rows = [
        [
            each.system,
            each.detector,
            ", ".join(f"{code} {duration(s)}" for code, s in each.languages.items()) or UNKNOWN,
        ]
        for each in pipelines
    ]
    yield Table(["system", "detector", "text by language"], rows, text_columns=3)
    rows = [
        [each.system, duration(right.seconds), *map(percent, (right.raw, right.denoised, right.kept))]
        for each in pipelines
        if (right := each.language_accuracy)
    ]
    if rows:
        yield Table(
            ["system", "labelled speech", "right on raw audio", "on denoised audio", "after the gates"], rows
        )
        yield Paragraph(
            "By time. The pipeline uses the raw audio; the denoised figure is for comparison.", "small"
        )


def _stages(pipelines: Sequence[PipelineFindings]) -> Iterator[Block]:
    stages = [*dict.fromkeys(_STAGES.values()), _RECOGNITION]
    seconds = [
        [
            sum(s for step, s in each.stages.items() if _STAGES.get(step, _RECOGNITION) == stage)
            for stage in stages
        ]
        for each in pipelines
    ]
    names = [each.system for each in pipelines]
    rows = [[name, *map(duration, [*own, sum(own)])] for name, own in zip(names, seconds, strict=True)]
    traces = [
        ChartSeries(stage, column) for stage, column in zip(stages, zip(*seconds, strict=True), strict=True)
    ]
    yield Subheading("Time by stage")
    yield Table(["system", *stages, "total"], rows)
    yield Chart(
        "pipeline-stages", "Time by stage", "stacked", traces, Axis("seconds", "lower"), categories=names
    )
    yield Paragraph("A stage that systems share ran once, and counts in full for each of them.", "small")
