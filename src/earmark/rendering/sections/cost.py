"""Prices, monthly cost over volume, and where self-hosting breaks even."""

import math
from collections.abc import Iterator
from itertools import groupby

from earmark.analysis.cost.costs import BreakEven, Costs, SystemCost
from earmark.analysis.cost.hosting import HOURS_A_MONTH
from earmark.analysis.cost.sweep import Curve, Sweep, sweep, volumes
from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.config.sweep import SweepConfig
from earmark.rendering.blocks import (
    SYSTEM_COLOURS,
    Axis,
    Block,
    Bullets,
    Cell,
    Chart,
    ChartSeries,
    Paragraph,
    Section,
    Subheading,
    Table,
)
from earmark.rendering.figures import dollars, duration, percent
from earmark.transcript import Seconds

_USUAL_HOURS = 500
_PLANS = {False: "on demand", True: "reserved"}
_CHART_POINTS = 120
_NEARLY_ALL = 0.99
_MOST_VOLUME_COLUMNS = 6


def sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    costs, config = findings.costs, evaluation.config
    if any(system.usd_per_hour is not None for system in costs.systems):
        nearest = min((each.hours for each in costs.break_even if each.hours), default=0)
        beyond = 10.0 ** math.ceil(math.log10(nearest)) if nearest > config.sweep.max_hours else None
        table = sweep(costs, volumes(config.sweep, config.decision.hours_per_month, beyond))
        seconds = sum(clip.duration or 0.0 for clip in evaluation.clips)
        blocks = [*cost_blocks(costs, table, "cost-by-volume", seconds)]
        as_run: list[Block] = [Subheading("The prices of this run"), *_price_blocks(costs, seconds)]
        yield Section("cost", "Cost", blocks, in_terminal=False, page_blocks=as_run)


def shown_hours(findings: Findings) -> float:
    """Returns the hours of audio a month that a report shows costs for: the user's, or a usual volume."""
    return findings.decision.hours_per_month or _USUAL_HOURS


def costs_a_month(findings: Findings) -> dict[str, float]:
    """Returns what each system with a price costs for those hours."""
    costs, hours = findings.costs, shown_hours(findings)
    return {each.name: cost for each in costs.systems if (cost := costs.monthly(each, hours)) is not None}


def contenders_on_cost(findings: Findings) -> list[str]:
    """Lists the systems of which one is called the cheapest: those that work, and have a known price."""
    if not findings.winners.cost:
        return []
    working = [findings.costs.of(row.name) for row in findings.systems if row.clips > row.failed]
    return [each.name for each in working if each.usd_per_hour is not None and each.origin != "assumed"]


def cost_blocks(costs: Costs, table: Sweep, chart_name: str, seconds: Seconds) -> Iterator[Block]:
    """Yields the report's blocks on prices, volume and break-even.

    `seconds` is the length of the audio at hand.
    """
    yield from _price_blocks(costs, seconds)
    if table.curves:
        yield Subheading("A month, by hours of audio")
        yield _sweep_table(costs, table)
        yield _sweep_chart(costs, table, chart_name)
    if costs.break_even:
        yield Subheading("When self-hosting is cheaper")
        yield _break_evens(costs)
    if any(system.kind == "self-hosted" for system in costs.systems):
        yield Paragraph(_assumptions(costs), "small")


def _price_blocks(costs: Costs, seconds: Seconds) -> list[Block]:
    return [_prices(costs, seconds), Bullets(list(_remarks(costs)))]


def _prices(costs: Costs, seconds: Seconds) -> Table:
    def cell(system: SystemCost, amount: float | None, aside: str = "") -> str | Cell:
        return (
            "unknown" if amount is None else Cell(dollars(amount), system.origin or "measured", aside=aside)
        )

    def for_the_audio(system: SystemCost) -> str | Cell:
        heard = system.audio_seconds
        is_part = heard is not None and heard < _NEARLY_ALL * seconds
        return cell(system, system.cost_usd, f"for only {duration(heard)}" if is_part else "")

    has_audio = any(system.cost_usd is not None for system in costs.systems)
    rows = [
        [each.name, *[for_the_audio(each)] * has_audio, cell(each, each.usd_per_hour)]
        for each in costs.systems
    ]
    return Table(["system", *["this audio"] * has_audio, "an hour of audio"], rows)


def _remarks(costs: Costs) -> Iterator[str]:
    if any(system.kind == "hosted" and system.origin != "your price" for system in costs.systems):
        change = "Change one with --price backend:model=DOLLARS_PER_MINUTE."
        yield f"List prices are of {costs.price_date}. {change}"
    named: dict[str, list[str]] = {}
    for system in costs.systems:
        basis = None if system.origin == "list price" else system.basis
        for remark in filter(None, [basis, system.retirement, system.disputed]):
            named.setdefault(remark, []).append(system.name)
    yield from (f"{', '.join(names)}: {remark}." for remark, names in named.items())


def _label(curve: Curve) -> str:
    return curve.name if curve.reserved is None else f"{curve.name}, {_PLANS[curve.reserved]}"


def _sweep_table(costs: Costs, table: Sweep) -> Table:
    hours = [f"{float(f'{each:.6g}'):,.10g} h" for each in table.hours]
    labels = [_label(curve) for curve in table.curves]
    cells = [
        [Cell(dollars(amount), costs.of(curve.name).origin or "measured") for amount in curve.monthly_usd]
        for curve in table.curves
    ]
    if len(hours) <= max(_MOST_VOLUME_COLUMNS, len(labels)):
        return Table(["system", *hours], [[label, *row] for label, row in zip(labels, cells, strict=True)])
    return Table(["a month", *labels], list(zip(hours, *cells, strict=True)))


def _sweep_chart(costs: Costs, table: Sweep, name: str) -> Chart:
    """Charts monthly cost at many more volumes than the table, so that each reserved machine is a step."""
    fine = sweep(
        costs, volumes(SweepConfig(min_hours=table.hours[0], max_hours=table.hours[-1], points=_CHART_POINTS))
    )
    names = [system.name for system in costs.systems]
    alike: dict[tuple[object, ...], list[Curve]] = {}
    for curve in sorted(fine.curves, key=lambda curve: -(curve.monthly_usd[-1] or 0)):
        alike.setdefault((curve.reserved, *curve.monthly_usd), []).append(curve)
    traces = [
        ChartSeries(
            _label(first) + (f" (+{len(rest)} at this price)" if rest else ""),
            first.monthly_usd,
            fine.hours,
            origin=costs.of(first.name).origin or "measured",
            style=names.index(first.name)
            + SYSTEM_COLOURS * (first.reserved is True and len(costs.plans) > 1),
        )
        for first, *rest in alike.values()
    ]
    money, hours = Axis("dollars a month", "lower", "usd", log=True), Axis("hours of audio a month", log=True)
    return Chart(name, "Cost by volume", "lines", traces, money, hours)


def _break_evens(costs: Costs) -> Table:
    order = {system.name: index for index, system in enumerate(costs.systems)}
    crossings = sorted(costs.break_even, key=lambda each: (order[each.self_hosted], order[each.hosted]))
    rows = [
        [*pair, *map(_when, plans)]
        for pair, plans in groupby(crossings, lambda each: (each.self_hosted, each.hosted))
    ]
    columns = ["self-hosting", "against", *(_PLANS[plan] for plan in costs.plans)]
    skipped = len({row[0] for row in rows}) == 1
    return Table(columns[skipped:], [row[skipped:] for row in rows], text_columns=len(columns))


def _when(crossing: BreakEven) -> str:
    if crossing.hours is None:
        needed = crossing.utilisation_needed
        if needed is None:
            return "never"
        return f"never; needs {percent(needed)} utilisation" if needed < 1 else "never, even at 100%"
    if crossing.hours == 0:
        return "always"
    later = crossing.cheaper_for_good
    for_good = f"; for good from {later:,.1f}" if later and later > crossing.hours else ""
    return f"from {crossing.hours:,.1f} hours a month{for_good}"


def _assumptions(costs: Costs) -> str:
    plans = {
        False: "On demand, machines are paid by the hour.",
        True: f"Reserved machines are paid whole, {HOURS_A_MONTH} hours a month, and added as volume grows.",
    }
    assumed = f"{100 * costs.utilisation:g}% utilisation and {dollars(costs.fixed_monthly)} a month of upkeep"
    return f"{' '.join(plans[plan] for plan in costs.plans)} Assumed: {assumed}."
