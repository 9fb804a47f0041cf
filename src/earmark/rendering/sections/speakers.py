"""The report's part on who said what, and when."""

from collections.abc import Iterator

from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.analysis.speakers import SpeakerFigures, WordTimes
from earmark.analysis.system_rows import SystemRow
from earmark.rendering.blocks import Block, Cell, Paragraph, Section, Subheading, Table
from earmark.rendering.cells import rate_cell
from earmark.rendering.figures import UNKNOWN, milliseconds, percent
from earmark.rendering.pairs import pairs_table, rate_difference
from earmark.scoring.metrics.speaker_rates import (
    CPWER,
    DER,
    JER,
    SPEAKER_RATES,
    TCPWER,
    TIME_COLLAR,
    WDER,
    SpeakerRate,
)


def sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    """Shows the speaker figures and the word times, where any system has them."""
    rows = [row for row in findings.systems if row.name != findings.baseline]
    blocks = [*_words(rows), *_turns(rows, evaluation)]
    if blocks and (lacking := [row.name for row in rows if not row.speakers]):
        blocks.append(Paragraph(f"No speaker figures for {', '.join(lacking)}.", "small"))
    blocks += _word_times(rows)
    if not blocks:
        return
    title = "Speakers and timing"
    yield Section(
        "speakers", f"{title}: agreement with {findings.baseline}" if findings.baseline else title, blocks
    )
    tests: list[Block] = []
    for metric in SPEAKER_RATES:
        if (ranking := findings.other_rankings.get(metric.name)) and ranking.pairs:
            tests += [
                Subheading(f"By {metric.label}, in points"),
                pairs_table(ranking.pairs, rate_difference),
            ]
    if tests:
        yield Section("speaker-tests", f"{title}: paired tests", tests, in_terminal=False)


def _words(rows: list[SystemRow]) -> Iterator[Block]:
    known = [(row, row.speakers) for row in rows if row.speakers and row.speakers.cpwer is not None]
    if not known:
        return
    metrics = [each for each in (CPWER, TCPWER, WDER) if any(_has(row, each) for row, _ in known)]
    cells: list[list[str | Cell]] = [
        [row.name, *(_rate(row, each) for each in metrics), _found(own)] for row, own in known
    ]
    yield Table(["system", *(each.label for each in metrics), "speakers found"], cells)
    timed = f"; tcpWER also if it is over {TIME_COLLAR:g} s off" * (TCPWER in metrics)
    yield Paragraph(
        f"cpWER counts a word as wrong if its speaker is{timed}. WDER is the share of the right and "
        "substituted words that have the wrong speaker.",
        "small",
    )


def _turns(rows: list[SystemRow], evaluation: Evaluation) -> Iterator[Block]:
    known = [(row, row.speakers) for row in rows if row.speakers and row.speakers.der is not None]
    if not known:
        return
    columns = ["system", DER.label, "missed", "false alarm", "confusion", JER.label]
    cells: list[list[str | Cell]] = [
        [
            row.name,
            _rate(row, DER),
            *(percent(part, 2) for part in (own.missed, own.false_alarm, own.confusion)),
            _rate(row, JER),
            _found(own),
        ]
        for row, own in known
    ]
    has_words = all(own.cpwer is not None for _, own in known)
    columns += [] if has_words else ["speakers found"]
    yield Table(columns, [each[: len(columns)] for each in cells])
    collar = evaluation.scorer.collar
    yield Paragraph(
        "DER is the share of speaking time that is wrong; JER gives each speaker equal weight. "
        + "Overlap is scored, "
        + (f"with a collar of {collar:g} s, half on each side" if collar else "with no collar")
        + (", within the UEM." if evaluation.record.scored_regions else "."),
        "small",
    )


def _word_times(rows: list[SystemRow]) -> Iterator[Block]:
    known = [(row.name, row.word_times) for row in rows if row.word_times]
    if not known:
        return
    columns = ["system", "timed words", "start error", "within 200 ms", "end error", "delay"]
    columns += ["drift an hour"] * any(own.drift_per_hour is not None for _, own in known)
    yield Table(columns, [[name, *_times(own)][: len(columns)] for name, own in known])
    yield Paragraph("Word times are of the rightly heard words. Errors and the delay are medians.", "small")


def _times(times: WordTimes) -> list[str]:
    return [
        f"{times.words:,}",
        milliseconds(times.median_error),
        percent(times.within_200ms),
        milliseconds(times.median_end_error),
        milliseconds(times.median_delay, "+"),
        milliseconds(times.drift_per_hour, "+"),
    ]


def _has(row: SystemRow, metric: SpeakerRate) -> bool:
    return metric.name in row.rates and row.rates[metric.name].rate is not None


def _rate(row: SystemRow, metric: SpeakerRate) -> Cell:
    rate, bounds = row.rate(metric.name) if _has(row, metric) else (None, None)
    return rate_cell(rate, bounds, 2)


def _found(figures: SpeakerFigures) -> str:
    if figures.found_speakers is None:
        return UNKNOWN
    return f"{figures.found_speakers:,} for {figures.reference_speakers:,}"
