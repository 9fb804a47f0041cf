"""The report's part on numbers, names, key terms and negations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from earmark.analysis.entities import EntityCounts
from earmark.analysis.entity_mistakes import NEGATIONS, Mistake, Mistakes
from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.analysis.system_rows import SystemRow
from earmark.rendering.blocks import Block, Cell, Paragraph, Section, Subheading, Table
from earmark.rendering.cells import rate_cell
from earmark.rendering.figures import mistake_label
from earmark.rendering.pairs import pairs_table, rate_difference
from earmark.scoring.metrics.entity_rates import ENTITY_RATES, NAMES

_ROWS_IN_TERMINAL, _ROWS_IN_REPORT = 6, 12
"""About how many mistakes of each kind are listed. Every system gets an equal share, and at least one."""
_MOST_PAIRS = 10


def sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    """Yields the written report's section: the rates, their paired tests, and the commonest mistakes."""
    blocks = [
        *_overview(findings),
        *_mistakes(findings, evaluation, _ROWS_IN_REPORT, linked=True),
        *_tests(findings),
    ]
    if blocks:
        reasons = [f"No figure for {kind}: {why}." for kind, why in findings.absent_entities.items()]
        notes = [*reasons, "mistakes.csv lists every mistake."]
        yield Section("entities", _title(findings), [*blocks, Paragraph(" ".join(notes), "small")])


def terminal_sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    """Yields the rates and, where no report is written to hold them, the commonest mistakes."""
    is_alone = evaluation.record.command == "score" and not evaluation.config.output
    mistakes = _mistakes(findings, evaluation, _ROWS_IN_TERMINAL) if is_alone else ()
    if blocks := [*_overview(findings), *mistakes]:
        yield Section("entities", _title(findings), blocks)


def mistake_anchor(mistake: Mistake) -> str:
    """Names a mistake in an address. The page plays it, or shows its passage."""
    return f"mistake-{mistake.kind}-{mistake.clip}-{mistake.reference_span[0]}"


def _title(findings: Findings) -> str:
    return (
        f"Numbers and names that differ from {findings.baseline}"
        if findings.baseline
        else "Numbers, names and terms"
    )


def _systems(findings: Findings) -> list[SystemRow]:
    return [row for row in findings.systems if row.name != findings.baseline]


def _overview(findings: Findings) -> Iterator[Block]:
    rows: list[list[str | Cell]] = []
    for metric in ENTITY_RATES:
        own: dict[str, EntityCounts] = {
            row.name: counts for row in _systems(findings) if (counts := getattr(row.entities, metric.name))
        }
        ranking = (
            findings.ranking if metric.name == findings.headline else findings.other_rankings.get(metric.name)
        )
        best = ranking.winners if ranking and len(ranking.winners) < len(own) else []
        for name, each in own.items() if any(each.count or each.invented for each in own.values()) else ():
            rate = rate_cell(each.error_rate, each.interval, best=name in best)
            figures = each.count, each.wrong, each.dropped, each.invented
            rows.append([metric.name, name, rate, *(f"{figure:,}" for figure in figures)])
    if rows:
        rate_name, wrong = ("disagreement", "differ") if findings.baseline else ("error rate", "wrong")
        yield Table(["kind", "system", rate_name, "count", wrong, "of them dropped", "invented"], rows, 2)
    if any(row.entities.names and row.entities.names.invented for row in findings.systems):
        yield Paragraph(
            f"Invented names are seen only by their capitals, so they are not in the {NAMES.label}.", "small"
        )


def _tests(findings: Findings) -> Iterator[Block]:
    for metric in ENTITY_RATES:
        ranking = findings.other_rankings.get(metric.name)
        pairs = ranking.pairs if ranking else []
        if ranking and len(pairs) > _MOST_PAIRS:
            pairs = [pair for pair in pairs if not pair.names.isdisjoint(ranking.winners[:1])]
        if pairs:
            yield Subheading(f"Paired tests of the {metric.label}, in points")
            yield pairs_table(pairs, rate_difference)


def _mistakes(
    findings: Findings, evaluation: Evaluation, about: int, *, linked: bool = False
) -> Iterator[Block]:
    mistakes, systems = Mistakes(evaluation), [row.name for row in _systems(findings)]
    for kind in mistakes.kinds if systems else ():
        rows: list[list[str | Cell]] = []
        for system in systems:
            for group in _commonest(mistakes, system, kind)[: max(about // len(systems), 1)]:
                first = group[0]
                label = Cell(
                    mistake_label(*mistakes.spelled(first)),
                    link=f"report.html#{mistake_anchor(first)}" * linked,
                )
                rows.append([system, label, first.what, evaluation.clips[first.clip].id, f"{len(group):,}"])
        if rows:
            yield Subheading(_heading(findings, kind))
            yield Table(
                ["system", f"{findings.baseline or 'reference'} → transcript", "what", "first in", "times"],
                rows,
                4,
            )


def _heading(findings: Findings, kind: str) -> str:
    if kind != NEGATIONS:
        return f"Commonest {'differences' if findings.baseline else 'mistakes'} in {kind}"
    totals = (f"{each.system} {len(each.negations):,}" for each in findings.text_metrics if each.negations)
    return f"Negations lost or gained: {', '.join(totals)}"


def _commonest(mistakes: Mistakes, system: str, kind: str) -> Sequence[Sequence[Mistake]]:
    """Groups like mistakes. Of equally common ones, the wrong come before the dropped and the invented."""
    groups = defaultdict(list)
    for each in mistakes.of(system, kind):
        groups[mistakes.normalized(each)].append(each)
    return sorted(groups.values(), key=lambda group: (-len(group), group[0].what != "wrong"))
