"""Which sections a run's report has, in order, and which of them the terminal shows."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.rendering import aligned, wrong_speakers
from earmark.rendering.blocks import Block, Chart, Section
from earmark.rendering.glossary import explained
from earmark.rendering.sections import (
    conditions,
    cost,
    early_stop,
    entities,
    first_screen,
    hallucination,
    judging,
    listening,
    live,
    measurements,
    method,
    modes,
    notes,
    pipeline,
    slices,
    speakers,
    summary,
    text_metrics,
    transcripts,
    written_reference,
)

Part = Callable[[Findings, Evaluation], Iterator[Section]]

_REPORT: Sequence[Part] = (
    first_screen.sections,
    cost.sections,
    summary.sections,
    notes.sections,
    measurements.sections,
    entities.sections,
    live.sections,
    speakers.sections,
    judging.sections,
    early_stop.sections,
    written_reference.sections,
    listening.sections,
    slices.sections,
    conditions.sections,
    modes.sections,
    hallucination.sections,
    pipeline.sections,
    text_metrics.sections,
    transcripts.sections,
    method.sections,
)
_TERMINAL: Sequence[Part] = (
    aligned.sections,
    wrong_speakers.sections,
    summary.terminal_sections,
    notes.sections,
    slices.sections,
    conditions.sections,
    modes.sections,
    hallucination.sections,
    judging.sections,
    written_reference.sections,
    listening.sections,
    early_stop.sections,
    entities.terminal_sections,
    measurements.sections,
    speakers.sections,
    live.sections,
    text_metrics.sections,
)


def report_sections(findings: Findings, evaluation: Evaluation) -> list[Section]:
    styles = {name: place for place, name in enumerate(evaluation.names)}
    sections = (section for part in _REPORT for section in map(explained, part(findings, evaluation)))
    return [replace(each, blocks=[_styled(block, styles) for block in each.blocks]) for each in sections]


def _styled(block: Block, styles: Mapping[str, int]) -> Block:
    """Gives each system in a chart the colour that it has everywhere."""
    if isinstance(block, Chart) and all(trace.name in styles for trace in block.traces):
        return replace(block, traces=[replace(trace, style=styles[trace.name]) for trace in block.traces])
    if isinstance(block, Chart) and all(name in styles for name in block.categories):
        return replace(block, category_styles=[styles[name] for name in block.categories])
    return block


def terminal_sections(findings: Findings, evaluation: Evaluation) -> list[Section]:
    """Returns what the terminal shows. Only alignments that were asked for precede the decision."""
    return [section for part in _TERMINAL for section in part(findings, evaluation) if section.in_terminal]
