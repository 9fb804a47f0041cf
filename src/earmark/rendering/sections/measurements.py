"""The figures behind the decision: kinds of error, paired tests, speed and memory, trade-offs."""

from collections.abc import Iterator, Mapping, Sequence

from earmark.analysis.choice.phrases import listed
from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.analysis.system_rows import SystemRow
from earmark.rendering.blocks import Axis, Block, Cell, Chart, ChartSeries, Paragraph, Section, Table
from earmark.rendering.cells import rate_cell
from earmark.rendering.figures import (
    UNKNOWN,
    counted,
    duration,
    memory,
    number,
    percent,
    times,
)
from earmark.rendering.pairs import pairs_table, rate_difference
from earmark.rendering.sections.cost import costs_a_month, shown_hours
from earmark.rendering.sections.summary import (
    edit_columns,
    has_words,
    is_timed,
    rate_name,
    shows_mixed_rate,
    side_metrics,
)
from earmark.scoring.metrics import METRICS
from earmark.scoring.metrics.edit_rates import MIXED

_SPELLED_OUT = {"sub": "substitutions", "del": "deletions", "ins": "insertions"}


def sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    is_alone = [row.name for row in findings.systems] == [findings.baseline]
    if not is_alone:
        yield from _errors(findings)
        yield from _common_clips(findings)
        yield from _repeats(findings)
    yield from _paired_tests(findings)
    if is_timed(findings):
        yield from _speed(findings)
    yield from _trade_offs(findings)


def _table(rows: Sequence[SystemRow], columns: Mapping[str, Sequence[str | Cell]]) -> Table:
    """Without the columns that nothing is known in."""
    known = {name: cells for name, cells in columns.items() if any(cell != UNKNOWN for cell in cells)}
    return Table(["system", *known], list(zip([row.name for row in rows], *known.values(), strict=True)))


def _errors(findings: Findings) -> Iterator[Section]:
    rows, is_accuracy = findings.systems, findings.baseline is None
    title = "Errors" if is_accuracy else f"Disagreement with {findings.baseline}"
    counts = edit_columns(findings)
    wrong = [percent(row.sentence_error_rate if has_words(findings) else None) for row in rows]
    blocks: list[Block] = [
        _table(rows, counts | {"clips with errors" if is_accuracy else "clips that differ": wrong})
    ]
    rates = [row.rates[findings.headline] for row in rows]
    if is_accuracy and all(rate.ref_units for rate in rates):
        traces = [
            ChartSeries(_SPELLED_OUT.get(kind, kind), [rate.parts[at] / rate.ref_units for rate in rates])
            for at, kind in enumerate(METRICS[findings.headline].kinds)
        ]
        axis, names = Axis(rate_name(findings), "lower", "percent"), [row.name for row in rows]
        blocks.append(Chart("error-types", "Kinds of error", "stacked", traces, axis, categories=names))
    yield Section("errors", title, blocks, in_terminal=False)
    if is_accuracy and has_words(findings):
        columns: dict[str, Sequence[str | Cell]] = {}
        for other in side_metrics(findings)[-1:]:
            columns = {rate_name(findings, other): [rate_cell(*row.rate(other), 2) for row in rows]}
            columns |= edit_columns(findings, other)
        columns["sentence error rate"] = [
            rate_cell(row.sentence_error_rate, row.sentence_interval, 2) for row in rows
        ]
        if shows_mixed_rate(findings):
            columns[MIXED.label] = [rate_cell(*row.rate(MIXED.name), 2) for row in rows]
        yield Section("other-rates", "Other error rates", [_table(rows, columns)], in_terminal=False)


def _common_clips(findings: Findings) -> Iterator[Section]:
    rows = findings.systems
    common = [row.common for row in rows if row.common]
    if len(common) > 1 and common[0].clips:
        table = _table(
            rows, {rate_name(findings): [rate_cell(each.rate, each.interval, 2) for each in common]}
        )
        yield Section("common-clips", f"On the {counted(common[0].clips, 'clip')} that all finished", [table])


def _repeats(findings: Findings) -> Iterator[Section]:
    spreads = [row.spread for row in findings.systems if row.spread]
    if spreads:
        rates = [[rate for rate in spread.rates if rate is not None] for spread in spreads]
        columns = {
            f"lowest {rate_name(findings)}": [percent(min(each, default=None), 2) for each in rates],
            "highest": [percent(max(each, default=None), 2) for each in rates],
            "clips whose text changed": [f"{spread.changed_clips:,}" for spread in spreads],
        }
        table = _table([row for row in findings.systems if row.spread], columns)
        yield Section("repeats", f"Over {len(spreads[0].rates)} repeats", [table])


def _paired_tests(findings: Findings) -> Iterator[Section]:
    ranking = findings.ranking
    if findings.decision.evidence != "reference" or ranking is None or not ranking.pairs:
        return
    about = (
        f"The first's {rate_name(findings)} minus the second's, in points, on audio that both heard, "
        "with its 95% interval."
    )
    if (count := len(ranking.pairs)) > 1:
        about += (
            f" Each interval is for its pair alone; p is corrected for {count} comparisons by Holm's method."
        )
    table = pairs_table(ranking.pairs, rate_difference)
    yield Section("paired-tests", "Paired tests", [table, Paragraph(about, "small")], in_terminal=False)


def _speed(findings: Findings) -> Iterator[Section]:
    local = [row for row in findings.systems if row.concurrency is None and (row.where or row.rtf)]
    hosted = [row for row in findings.systems if row.concurrency is not None and not row.live]
    blocks: list[Block] = []
    if local:
        columns = {
            "speed": [times(row.times_real_time) for row in local],
            "RTF": [number(row.rtf) for row in local],
            "load": [duration(row.load_seconds) for row in local],
            "RAM": [memory(row.peak_ram_bytes) for row in local],
            "VRAM": [memory(row.peak_vram_bytes) for row in local],
            "precision": [row.precision or UNKNOWN for row in local],
        }
        blocks.append(_table(local, columns))
        if machines := dict.fromkeys(row.machine for row in local if row.machine):
            blocks.append(Paragraph(f"Timed on {' and on '.join(machines)}. Memory is the peak.", "small"))
    if hosted:
        latencies = {
            share: [duration(getattr(row.latency, share) if row.latency else None) for row in hosted]
            for share in ("p50", "p95", "p99")
        }
        columns = {
            "RTF": [number(row.rtf) for row in hosted],
            **latencies,
            "waited": [duration(row.waited_seconds) for row in hosted],
            "retries": [f"{row.retries:,}" for row in hosted],
        }
        at_once = " and ".join(dict.fromkeys(str(row.concurrency) for row in hosted))
        about = f"Latency is per request, with up to {at_once} at once. Waits and retries are apart from it."
        blocks += [_table(hosted, columns), Paragraph(about, "small")]
    if timed := [row for row in findings.systems if row.times_real_time]:
        trace, names = ChartSeries("", [row.times_real_time for row in timed]), [row.name for row in timed]
        blocks.append(
            Chart("speed", "Speed", "bars", [trace], Axis("times real time", "higher"), categories=names)
        )
    if blocks:
        yield Section("speed", "Speed and memory" if local else "Speed", blocks, in_terminal=False)


def _trade_offs(findings: Findings) -> Iterator[Section]:
    decision = findings.decision
    if not decision.pareto_front:
        return
    axes, names = listed(decision.pareto_axes), listed(decision.pareto_front)
    front = f"Going by {axes}, the choice comes down to {names}: the Pareto front."
    others = (
        " As measured, each other system is behind one of these on something, and ahead of it on nothing."
    )
    blocks: list[Block] = [Paragraph(front + others * (len(decision.pareto_front) < len(findings.systems)))]
    monthly = costs_a_month(findings)
    against = {
        "cost": (
            Axis(f"dollars for {shown_hours(findings):,g} hours a month", "lower", "usd"),
            [monthly.get(row.name) for row in findings.systems],
        ),
        "speed": (Axis("times real time", "higher"), [row.times_real_time for row in findings.systems]),
    }
    for name, (axis, values) in against.items() if findings.baseline is None else ():
        traces = [
            ChartSeries(row.name, [rate], [x], [bounds], (name == "cost" and cost.origin) or "measured")
            for row, cost, x in zip(findings.systems, findings.costs.systems, values, strict=True)
            for rate, bounds in [row.rate(findings.headline)]
            if x is not None and rate is not None
        ]
        if name in decision.pareto_axes and len({trace.x[0] for trace in traces}) > 1:
            errors = Axis(rate_name(findings), "lower", "percent")
            blocks.append(
                Chart(f"accuracy-{name}", f"Accuracy against {name}", "points", traces, errors, axis)
            )
    yield Section("trade-offs", "Trade-offs", blocks, in_terminal=False)
