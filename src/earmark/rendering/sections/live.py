"""The report's part on live systems: how soon their text appeared, and how much of it stayed."""

from collections.abc import Iterator, Mapping

from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.analysis.live.figures import LiveFigures, Percentiles
from earmark.analysis.stats.ranking import Pair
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
from earmark.rendering.cells import points_cell, rate_cell
from earmark.rendering.figures import (
    counted,
    milliseconds,
    percent,
)
from earmark.rendering.pairs import pairs_table, rate_difference
from earmark.rendering.sections.summary import rate_name
from earmark.streams import STALL_SECONDS

_WAITS = {
    "first_word": "start of speech to first word",
    "word_delay": "end of a word until it stays right",
    "final": "end of speech to final text",
    "after_clip": "end of the clip to final text",
    "connect": "connecting, before the clock starts",
}


def sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    live = {row.name: row.live for row in findings.systems if row.live and row.live.after_clip.count}
    if not live or findings.live_rankings is None:
        return
    blocks: list[Block] = [_waits(live), _steadiness(live), *_accuracy(findings, live)]
    blocks += [Paragraph(" ".join(_method(live, evaluation)), "small"), *_chart(live)]
    yield Section("live", "Live", blocks)
    tests: list[Block] = []
    for kind in "first_word", "word_delay", "final":
        if pairs := getattr(findings.live_rankings, kind).pairs:
            tests += [Subheading(f"By the mean wait: {_WAITS[kind]}"), pairs_table(pairs, _wait_difference)]
    if pairs := findings.live_rankings.revised_share.pairs:
        tests += [
            Subheading("By the words that were changed, in points"),
            pairs_table(pairs, rate_difference),
        ]
    if tests:
        yield Section("live-tests", "Live: paired tests", tests, in_terminal=False)


def _waits(live: Mapping[str, LiveFigures]) -> Table:
    rows: list[list[str | Cell]] = []
    for kind, label in _WAITS.items():
        own: dict[str, Percentiles] = {name: getattr(figures, kind) for name, figures in live.items()}
        for place, (name, waits) in enumerate(each for each in own.items() if each[1].count):
            cells = _wait(waits.p50, waits.p50_interval), _wait(waits.p95, waits.p95_interval)
            rows.append(["" if place else label, name, *cells])
    return Table(["wait", "system", "median (95%)", "p95 (95%)"], rows, text_columns=2)


def _wait(seconds: float | None, bounds: tuple[float, float] | None, sign: str = "") -> Cell:
    ends = [milliseconds(bound, sign).removesuffix(" ms") for bound in bounds or ()]
    return Cell(milliseconds(seconds, sign), aside=" to ".join(ends))


def _wait_difference(pair: Pair) -> Cell:
    return _wait(pair.difference, pair.interval, "+")


def _steadiness(live: Mapping[str, LiveFigures]) -> Table:
    rows: list[list[str | Cell]] = [
        [
            name,
            rate_cell(own.revised_share, own.revised_interval),
            percent(own.never_right_share),
            percent(own.retried_share),
            f"{own.stalled:,} of {own.streams:,}",
        ]
        for name, own in live.items()
    ]
    return Table(["system", "words changed", "never right", "streams tried again", "stalled"], rows)


def _accuracy(findings: Findings, live: Mapping[str, LiveFigures]) -> Iterator[Block]:
    rates = {row.name: percent(row.rate(findings.headline)[0], 2) for row in findings.systems}
    rows: list[list[str | Cell]] = [
        [
            name,
            own.on_recordings,
            rates[name],
            rates[own.on_recordings],
            points_cell(own.change, own.change_interval),
        ]
        for name, own in live.items()
        if own.on_recordings and findings.baseline is None
    ]
    if rows:
        columns = [f"{rate_name(findings)} live", "on recordings", "points (95%)"]
        yield Table(["system", "beside", *columns], rows, text_columns=2)


def _method(live: Mapping[str, LiveFigures], evaluation: Evaluation) -> Iterator[str]:
    systems = [system for system in evaluation.record.systems if system.name in live]
    finders = [system.name for system in systems if system.recipe.get("end_of_turn") == "service"]
    told = "was told when each clip ended."
    if not finders:
        yield f"Each system {told}"
    else:
        yield f"{', '.join(finders)} had to find the end of speech."
        yield from [f"Each of the others {told}"] * (len(finders) < len(systems))
    if at_once := [f"{system.concurrency} to {system.name}" for system in systems if system.concurrency]:
        yield f"Streams at once, at most: {', '.join(at_once)}."
    if any(own.retried_share for own in live.values()):
        yield f"A stream that stalled or failed counts as final after {STALL_SECONDS:g} s or more."
    if replayed := sum(own.replayed for own in live.values()):
        yield f"This machine fell behind in {counted(replayed, 'stream')}, which it played again."
    if busy := [name for name, own in live.items() if not own.timed_fairly]:
        yield (
            f"The waits of {', '.join(busy)} were timed on a busy machine, so they are too long and not "
            "ranked. A paid stream is played anew only with --no-cache."
        )
    if not any(own.first_word.count for own in live.values()):
        yield "No speech was found in the clips, so nothing is timed from it."
    elif not any(own.word_delay.count for own in live.values()):
        yield "Each word's delay needs a reference with word times, or a reference and --aligner."
    if not any(own.on_recordings for own in live.values()):
        yield "For the accuracy on recordings, name a system again with mode=offline."


def _chart(live: Mapping[str, LiveFigures]) -> Iterator[Chart]:
    finals = {name: own.final for name, own in live.items() if own.final.count}
    if len(finals) > 1:
        trace = ChartSeries(
            "", [each.p95 for each in finals.values()], (), [each.p95_interval for each in finals.values()]
        )
        title, axis = "End of speech to final text, at p95", Axis("seconds", "lower")
        yield Chart("live-final", title, "bars", [trace], axis, categories=list(finals))
