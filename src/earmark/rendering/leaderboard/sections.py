"""A leaderboard as blocks: the verdict, the table of sets by systems, and what each set is."""

from collections.abc import Iterator, Mapping

from earmark.analysis.leaderboard.scored_set import SetRow
from earmark.analysis.leaderboard.standings import Standing, Standings
from earmark.datasets.dataset import some
from earmark.rendering.blocks import Block, Bullets, Cell, Conclusion, Paragraph, Section, Table
from earmark.rendering.figures import UNKNOWN, counted, dollars, interval, number, percent
from earmark.scoring.metrics import METRICS


def leaderboard_sections(board: Standings, links: Mapping[str, str] | None = None) -> list[Section]:
    """The standings first, and then their details. `links` has the address of a set's report, by its name."""
    blocks: list[Block] = [Conclusion(*_verdict(board)), standings_table(board)]
    blocks += [Paragraph(text, "small") for text in (legend(board), *_without_average(board))]
    return [
        Section("leaderboard", "Leaderboard", blocks),
        Section("sets", "Test sets", [_sets_table(board, links or {}), *_signatures(board)]),
        *([Section("notes", "Notes", [Bullets(board.notes)])] if board.notes else []),
    ]


def standings_table(board: Standings) -> Table:
    """One row for each system, with rates in percent. Speed and cost have a column where any is known."""
    systems = board.systems
    columns: list[tuple[str, list[str | Cell]]] = [
        ("rank", [_rank(each) for each in systems]),
        ("system", [each.name for each in systems]),
        ("average", [_average(each, board) for each in systems]),
    ]
    for heading, test_set in zip(_headings(board), board.test_sets, strict=True):
        columns.append((heading, [_rate(each, test_set) for each in systems]))
    if any(each.rtfx for each in systems):
        columns.append(("RTFx", [number(each.rtfx) for each in systems]))
    if any(each.usd_per_hour is not None for each in systems):
        costs = [Cell(dollars(each.usd_per_hour), each.cost_origin or "measured") for each in systems]
        columns.append(("cost an hour", list(costs)))
    headings, cells = zip(*columns, strict=True)
    return Table(headings, list(zip(*cells, strict=True)), text_columns=2, is_wide=True)


def legend(board: Standings) -> str:
    """Says how to read the table."""
    parts = [
        f"Figures are {METRICS[_usual_headline(board)].label} in percent"
        + (
            ", unless a heading names another rate."
            if len({row.headline for row in board.test_sets}) > 1
            else "."
        ),
        "The average weighs each set alike, and its 95% interval is for these sets.",
        "A rank spans the places that the paired tests leave open.",
        "Bold marks the best in a column, and any that tie with it.",
    ]
    if not (board.winners and all(row.winners for row in board.test_sets)):
        parts.append("Where none is bold, the evidence shows neither a winner nor a tie.")
    if any(each.failed for each in board.systems):
        parts.append("A failed or missing clip counts as all deletions.")
    if any(each.rtfx for each in board.systems):
        parts.append("RTFx is seconds of audio for each second of work.")
    return " ".join(parts)


def _verdict(board: Standings) -> list[str]:
    ranked = [each for each in board.systems if each.average is not None]
    over = f"over {counted(len(board.sets), 'test set')}"
    if not ranked:
        return ["No system has every test set, so none has an average."]
    first, *rest = ranked
    if not rest:
        return [f"Only {first.name} has an average {over}: {percent(first.average, 2)}."]
    if not board.winners:
        is_outage = any(pair.outage for pair in board.ranking.pairs)
        why = (
            "the outcome depends on failed clips"
            if is_outage
            else "there is too little speech to confirm its lead"
        )
        return [
            f"No winner is named {over}.",
            f"{first.name} has the lowest average, but it is not tested: {why}.",
        ]
    averages = {each.name: percent(each.average, 2) for each in ranked}
    unranked = board.ranking.unranked
    doubt = f" The place of {some(unranked)} depends on failed clips." if unranked else ""
    if len(board.winners) > 1:
        tied = some([f"{name} ({averages[name]})" for name in board.winners])
        return [
            f"{len(board.winners)} systems tie for the lowest average {over}.",
            f"They are {tied}.{doubt}",
        ]
    (winner,) = board.winners
    rival = next(name for name in averages if name != winner and name not in unranked)
    pair = board.ranking.pair(rival, winner)
    lead = f"It has {averages[winner]}, against {averages[rival]} for {rival}"
    scope = {
        "others like them": "other recordings like those in these sets",
        "these recordings": "these recordings",
    }
    holds = (
        f", and that lead holds for {scope[pair.holds_for]}"
        if pair and pair.better and pair.holds_for
        else ""
    )
    return [f"{winner} is the most accurate on average {over}.", f"{lead}{holds}.{doubt}"]


def _without_average(board: Standings) -> Iterator[str]:
    if lacking := [f"{each.name} ({some(each.lacks)})" for each in board.systems if each.lacks]:
        yield f"No average without the whole of every set: {'; '.join(lacking)}."


def _usual_headline(board: Standings) -> str:
    headlines = [row.headline for row in board.test_sets]
    return max(headlines, key=headlines.count)


def _headings(board: Standings) -> list[str]:
    """The sets' names, each with its rate where that is not the usual one."""
    usual = _usual_headline(board)
    return [
        name if row.headline == usual else f"{name} ({METRICS[row.headline].label})"
        for name, row in zip(_short_names(board.sets), board.test_sets, strict=True)
    ]


def _short_names(names: list[str]) -> list[str]:
    """Drops the dataset's hub path where all names start with it, as those from manifests do."""
    path, _, _ = names[0].partition("_")
    is_shared = "-" in path and len(names) > 1 and all(name.startswith(f"{path}_") for name in names)
    return [name.removeprefix(f"{path}_") for name in names] if is_shared else names


def _rank(system: Standing) -> str:
    return "–".join(map(str, dict.fromkeys(system.rank_range))) if system.rank_range else UNKNOWN


def _in_percent(rate: float | None) -> str:
    return percent(rate, 2).removesuffix("%")


def _average(system: Standing, board: Standings) -> Cell:
    bounds = interval(system.average_interval, 2)
    return Cell(_in_percent(system.average), best=system.name in board.winners, aside=bounds)


def _rate(system: Standing, test_set: SetRow) -> Cell:
    name = test_set.name
    gaps = {"failed": system.failed.get(name), "skipped": system.skipped.get(name)}
    aside = ", ".join(f"{count:,} {kind}" for kind, count in gaps.items() if count)
    return Cell(_in_percent(system.rates[name]), best=system.name in test_set.winners, aside=aside)


def _sets_table(board: Standings, links: Mapping[str, str]) -> Table:
    rows: list[list[str | Cell]] = [
        [
            Cell(row.name, link=links.get(row.name, "")),
            METRICS[row.headline].label,
            _most_accurate(row.winners),
            f"{row.clips:,}",
            counted(round(row.ref_units / METRICS[row.headline].unit_size), METRICS[row.headline].unit),
            counted(row.units, row.unit),
        ]
        for row in board.test_sets
    ]
    return Table(["set", "rate", "most accurate", "clips", "reference", "samples"], rows, text_columns=3)


def _most_accurate(winners: list[str]) -> str:
    return f"a tie of {len(winners)}" if len(winners) > 1 else winners[0] if winners else "not tested"


def _signatures(board: Standings) -> list[Paragraph]:
    signatures = dict.fromkeys(row.signature for row in board.test_sets)
    return [Paragraph(f"Scored with {signature}", "small") for signature in signatures]
