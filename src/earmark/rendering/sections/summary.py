"""The ranked table, the decision that rests on it, and the winners."""

from collections import Counter
from collections.abc import Iterator

from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.analysis.system_rows import SystemRow
from earmark.rendering.blocks import Axis, Block, Bullets, Cell, Chart, ChartSeries, Paragraph, Section, Table
from earmark.rendering.cells import rate_cell
from earmark.rendering.figures import counted, dollars, judge_score, percent, times, winners_named
from earmark.scoring.metrics import METRICS
from earmark.scoring.metrics.edit_rates import CER, MIXED, WER


def sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    """The exact figures, which follow the first screen and the costs in a written report."""
    blocks = [*_ranked_table(findings), Paragraph(findings.decision.sentence), *_charts(findings)]
    yield Section("figures", "The exact figures", blocks)


def terminal_sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    blocks: list[Block] = [*_ranked_table(findings), Paragraph(findings.decision.sentence, "lead")]
    if winners := list(_winners(findings)):
        blocks.append(Bullets(winners))
    yield Section("summary", "Decision" if len(findings.systems) > 1 else "Result", blocks)


def by_rank(findings: Findings) -> list[SystemRow]:
    """The systems from the most accurate down, as measured. Agreement ranks none."""
    ranking, sign = findings.ranking, -1 if "judge" in (findings.decision.evidence or "") else 1
    if ranking is None:
        return findings.systems
    losses = Counter(
        pair.first if sign * pair.difference > 0 else pair.second for pair in ranking.pairs if pair.difference
    )
    compared = {name for pair in ranking.pairs for name in pair.names}
    return sorted(findings.systems, key=lambda row: (row.name not in compared, losses[row.name]))


def _ranked_table(findings: Findings) -> list[Block]:
    table, order = _results(findings), {row.name: place for place, row in enumerate(by_rank(findings))}
    rows = sorted(table.rows, key=lambda row: order[str(row[0])])
    return [Table(table.columns, rows), Paragraph(_footnote(findings), "small")]


def rate_name(findings: Findings, metric: str | None = None) -> str:
    """What a report calls a metric, by default the headline. Agreement is never given its name."""
    named = METRICS[metric or findings.headline]
    return named.label if findings.baseline is None else f"{named.unit}s that differ"


def side_metrics(findings: Findings) -> list[str]:
    """The edit rates shown beside the headline. WER means nothing for text that is scored by character."""
    beside = {WER.name: [WER, CER], MIXED.name: [MIXED, CER], CER.name: [CER]}[findings.edit_rate]
    return [metric.name for metric in beside if metric.name != findings.headline and has_words(findings)]


def has_words(findings: Findings) -> bool:
    """Whether words were compared, as they are not where one side says only who spoke when."""
    return findings.headline == findings.edit_rate or any(row.ref_words for row in findings.systems)


def shows_mixed_rate(findings: Findings) -> bool:
    """Whether the mixed rate is worth showing beside WER or CER, as it is for code-switched text."""
    rates = findings.systems[0].rates
    return findings.edit_rate != MIXED.name and rates[MIXED.name].ref_units not in (
        rates[WER.name].ref_units,
        rates[CER.name].ref_units,
    )


def cheapest_title(findings: Findings) -> str:
    is_all_priced = all(each.origin not in (None, "assumed") for each in findings.costs.systems)
    return "Cheapest" if is_all_priced else "Cheapest of known price"


def is_timed(findings: Findings) -> bool:
    return any(row.inference_seconds is not None for row in findings.systems)


def _winners(findings: Findings) -> Iterator[str]:
    winners, ranking = findings.winners, findings.ranking
    if ranking and ranking.pairs and not ranking.unranked and not winners.accuracy:
        yield "Most accurate: not tested"
    for title, names, remark in (
        ("Most accurate", winners.accuracy, "; ".join(_accuracy_remarks(findings))),
        ("Fastest", winners.speed, ""),
        (cheapest_title(findings), winners.cost, ""),
    ):
        if names:
            yield f"{title}: {winners_named(names)}" + (f" ({remark})" if remark else "")


def _accuracy_remarks(findings: Findings) -> Iterator[str]:
    if findings.decision.evidence != "reference":
        yield f"by {findings.decision.evidence}"
    if findings.decision.holds_for == "these recordings":
        yield "on this audio"
    if findings.ranking and findings.ranking.unranked:
        yield f"not ranked, for failed clips: {', '.join(findings.ranking.unranked)}"


def _results(findings: Findings) -> Table:
    """Kept narrow enough for a terminal: a run's counts and its other timings have tables of their own."""
    rows, winners = findings.systems, findings.winners
    columns: dict[str, list[str | Cell]] = {"system": [row.name for row in rows]}
    if len(rows) > 1 or findings.baseline is None or not is_timed(findings):
        columns[rate_name(findings)] = [_headline(findings, row) for row in rows]
    for other in side_metrics(findings) if findings.baseline is None else ():
        columns[rate_name(findings, other)] = [percent(row.rate(other)[0], 2) for row in rows]
    if findings.basis == "judge":
        columns["judge"] = [
            Cell(judge_score(row.judge.mean if row.judge else None), best=winners.accuracy == [row.name])
            for row in rows
        ]
    if any(row.failed for row in rows):
        columns["failed"] = [f"{row.failed:,}/{row.clips:,}" for row in rows]
    if any(row.skipped for row in rows):
        columns["skipped"] = [f"{row.skipped:,}" for row in rows]
    if is_timed(findings):
        columns["speed"] = [
            Cell(times(row.times_real_time), best=winners.speed == [row.name]) for row in rows
        ]
    else:
        columns |= edit_columns(findings)
    if any(system.usd_per_hour is not None for system in findings.costs.systems):
        columns["cost/hour"] = [
            Cell(
                dollars(each.usd_per_hour),
                each.origin or "measured",
                winners.cost == [each.name],
                cost_of="hour",
            )
            for each in findings.costs.systems
        ]
    return Table(list(columns), list(zip(*columns.values(), strict=True)))


def edit_columns(findings: Findings, metric: str | None = None) -> dict[str, list[str | Cell]]:
    """Each system's reference units and kinds of error."""
    metric = metric or findings.headline
    counts = [(row.rates[metric].ref_units, *row.rates[metric].parts) for row in findings.systems]
    names = [size_heading(metric), *METRICS[metric].kinds]
    return {name: [amount(metric, each[index]) for each in counts] for index, name in enumerate(names)}


def amount(metric: str, counted: int) -> str:
    """Writes one of a metric's counts in its own unit, such as words or seconds."""
    size = METRICS[metric].unit_size
    return f"{counted:,}" if size == 1 else f"{counted / size:,.1f}"


def size_heading(metric: str) -> str:
    """A narrow heading for a metric's reference units."""
    return f"{METRICS[metric].unit}s".replace("characters", "chars")


def _headline(findings: Findings, row: SystemRow) -> Cell:
    if row.name == findings.baseline:
        return Cell("baseline")
    rate, bounds = row.rate(findings.headline)
    is_best = findings.baseline is None and findings.winners.accuracy == [row.name]
    return rate_cell(rate, bounds, 2, is_best)


def _footnote(findings: Findings) -> str:
    parts = []
    if findings.baseline:
        parts.append(f"Rates are disagreement with {findings.baseline}: they show agreement, not accuracy.")
    if any(row.rate(findings.headline)[1] for row in findings.systems if row.name != findings.baseline):
        parts.append(f"Brackets hold 95% intervals, from {counted(findings.units, findings.unit)}.")
    if findings.basis == "judge":
        parts.append("The judge's mean score is from −3 to 3.")
    if any(row.failed for row in findings.systems):
        parts.append("A failed or missing clip counts as all deletions.")
    if is_timed(findings):
        parts.append("Speed is times real time; cost is for an hour of audio.")
    return " ".join(parts) or "There is too little speech for an interval."


def _charts(findings: Findings) -> Iterator[Chart]:
    rows = [row for row in by_rank(findings) if row.name != findings.baseline]
    rows = [row for row in rows if row.rate(findings.headline)[0] is not None]
    if not rows:
        return
    rates = [row.rate(findings.headline) for row in rows]
    trace = ChartSeries("", [rate for rate, _ in rates], intervals=[bounds for _, bounds in rates])
    if findings.baseline:
        title, axis = f"Disagreement with {findings.baseline}", Axis(rate_name(findings), unit="percent")
    else:
        title, axis = "Error rate, with 95% intervals", Axis(rate_name(findings), "lower", "percent")
    yield Chart("error-rate", title, "bars", [trace], axis, categories=[row.name for row in rows])
