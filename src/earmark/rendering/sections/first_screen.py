"""What a written report opens with: what to do, why, and what it will cost, in everyday words."""

from collections.abc import Iterator, Sequence
from math import isclose
from typing import NamedTuple

from msgspec.structs import replace

from earmark.analysis.by_ear.outcomes import WrittenReference
from earmark.analysis.choice.everyday import errors_called, in_a_hundred
from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.rendering.blocks import (
    ORIGIN_MARKS,
    Block,
    Cell,
    Conclusion,
    Paragraph,
    Section,
    Table,
    Tile,
    Tiles,
)
from earmark.rendering.figures import UNKNOWN, counted, dollars, duration, judge_score, winners_named
from earmark.rendering.sections.cost import contenders_on_cost, costs_a_month, shown_hours
from earmark.rendering.sections.summary import by_rank, cheapest_title
from earmark.scoring.metrics import METRICS


class _Contest(NamedTuple):
    """One column of the table, and the tile of those who win it."""

    title: str
    heading: str
    cells: dict[str, Cell]
    winners: Sequence[str]
    phrase: str
    """The winner's figure in words, with a place for its cell."""
    is_cost: bool = False

    @property
    def is_known(self) -> bool:
        return any(cell.text != UNKNOWN for cell in self.cells.values())

    def cell(self, name: str) -> Cell:
        return replace(self.cells.get(name, Cell(UNKNOWN)), best=self.winners == [name])

    def tile(self) -> Tile:
        best = self.cell(self.winners[0])
        figure = self.phrase.format(best.text + ORIGIN_MARKS[best.origin]) if best.text != UNKNOWN else ""
        return Tile(self.title, winners_named(self.winners), figure * (len(self.winners) == 1), self.is_cost)


def sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    rows, contests = by_rank(findings), [_accuracy(findings), _speed(findings), _cost(findings)]
    blocks: list[Block] = [Conclusion(findings.decision.conclusion, findings.decision.reason)]
    if tiles := [contest.tile() for contest in contests if contest.winners]:
        blocks.append(Tiles(tiles))
    if shown := [contest for contest in contests if contest.is_known]:
        cells = [[row.name, *(contest.cell(row.name) for contest in shown)] for row in rows]
        blocks.append(Table(["system", *(contest.heading for contest in shown)], cells))  # type: ignore[arg-type]
    if small_print := " ".join(_small_print(findings)):
        blocks.append(Paragraph(small_print, "small"))
    yield Section("summary", "Decision" if len(rows) > 1 else "Result", blocks)


def _accuracy(findings: Findings) -> _Contest:
    winners, rows = findings.winners.accuracy, findings.systems
    if findings.basis == "judge":
        scores = {row.name: Cell(judge_score(row.judge.mean if row.judge else None)) for row in rows}
        return _Contest("Most accurate", "judge's score, −3 to 3", scores, winners, "a judge's score of {}")
    written = _written(findings)
    things, fault = errors_called(METRICS[written.metric if written else findings.headline])
    baseline = None if written else findings.baseline
    rates = {row.name: row.rate(findings.headline) for row in rows}
    if written:
        rates = {each.name: (each.rate, each.interval) for each in written.systems}
    cells = {}
    for row in rows:
        rate, bounds = rates.get(row.name, (None, None))
        likely = "likely {} to {}".format(*in_a_hundred(*bounds)) if bounds else ""
        aside = f"failed {row.failed:,} of {counted(row.clips, 'clip')}" if row.failed else likely
        if row.name != baseline and rate is not None:
            cells[row.name] = Cell(f"{100 * rate:.1f}", aside=aside)
    if baseline:
        return _Contest("Most accurate", f"{things} in 100 unlike {baseline}'s", cells, winners, "")
    return _Contest(
        "Most accurate", f"{things} in 100 {fault}", cells, winners, f"{{}} {things} in 100 {fault}"
    )


def _written(findings: Findings) -> WrittenReference | None:
    """Returns the rates from a reference that the user wrote, where the run has only agreement besides."""
    return findings.listening.written if findings.listening and findings.basis == "agreement" else None


def _speed(findings: Findings) -> _Contest:
    cells = {row.name: Cell(duration(row.rtf and 3600 * row.rtf)) for row in findings.systems}
    return _Contest(
        "Fastest", "time for an hour of audio", cells, findings.winners.speed, "an hour of audio in {}"
    )


def _cost(findings: Findings) -> _Contest:
    costs, monthly = findings.costs, costs_a_month(findings)
    cells = {
        each.name: Cell(_to_the_cent(monthly.get(each.name)), each.origin or "measured", cost_of="month")
        for each in costs.systems
    }
    volume = f"for {shown_hours(findings):,g} hours a month"
    # With no volume given, the decision weighs an hour's price, and upkeep can change the order for a month.
    contenders = contenders_on_cost(findings)
    cheapest = [
        name
        for name in contenders
        if isclose(monthly[name], min(map(monthly.__getitem__, contenders)), rel_tol=1e-6)
    ]
    return _Contest(
        cheapest_title(findings), f"cost {volume}", cells, cheapest, f"{{}} {volume}", is_cost=True
    )


def _to_the_cent(amount: float | None) -> str:
    return f"${amount:,.2f}" if amount and amount >= 0.01 else dollars(amount)


def _small_print(findings: Findings) -> Iterator[str]:
    if written := _written(findings):
        yield f"Errors are counted on the {duration(written.seconds)} for which you wrote the reference."
    elif findings.basis == "agreement":
        yield "Without a correct transcript, a difference does not show which system is wrong."
    if any(row.failed for row in findings.systems):
        yield "Every word of a failed or missing clip counts as wrong."
    if any(each.origin == "assumed" for each in findings.costs.systems):
        yield "An assumed cost is that of a rented graphics card; you can change the assumptions under Cost."
