"""The report's part on invented and dropped text, and on the probe."""

from collections.abc import Iterator, Sequence

from earmark.analysis import passages
from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.analysis.hallucination import Hallucination, Occurrences, Place, Probe
from earmark.rendering.blocks import Block, Cell, Paragraph, Section, Subheading, Table
from earmark.rendering.figures import UNKNOWN, clock, counted, number, shortened

_PLACES_SHOWN = 6
_INVENTIONS_SHOWN = 12

_DEFINITIONS = (
    f"A loop is a phrase written {passages.FEWEST_REPEATS} times or more in a row. An inserted run is "
    f"{passages.SHORTEST_INSERTED} words or more that nobody said, or any text where the reference is empty. "
    f"A dropped passage is {passages.SHORTEST_DROPPED} words or more left out. "
    "The last two need a reference. Failed clips are not counted."
)


def sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    rows = findings.hallucination
    if any(row.places for row in rows):
        yield Section("hallucination", "Invented and dropped text", _passages(rows), in_terminal=False)
    if probes := {row.system: row.probe for row in rows if row.probe}:
        yield Section("probe", "Words invented on silence and non-speech", [_probe_counts(probes)])
    if any(probe.inventions for probe in probes.values()):
        yield Section("inventions", "What was written for them", _inventions(probes), in_terminal=False)


def _passages(rows: Sequence[Hallucination]) -> list[Block]:
    counts = Table(
        ["system", "loops", "inserted runs", "dropped passages"],
        [[row.system, *map(_count, (row.loops, row.inserted_runs, row.dropped_passages))] for row in rows],
    )
    places = Table(
        ["system", "kind", "clip", "where", "text", "words"],
        [
            [row.system, each.kind, each.clip, _where(each), shortened(each.text), f"{each.words:,}"]
            for row in rows
            for each in row.places[:_PLACES_SHOWN]
        ],
        text_columns=5,
    )
    return [counts, Paragraph(_DEFINITIONS, "small"), Subheading("The longest"), places]


def _count(found: Occurrences | None) -> Cell:
    if found is None or not found.count:
        return Cell("0" if found else UNKNOWN)
    rate = "" if found.per_hour is None else f", {number(found.per_hour, 2)} an hour"
    return Cell(f"{found.count:,}", aside=counted(found.words, "word") + rate)


def _where(place: Place) -> str:
    if place.start is None or place.end is None:
        return f"word {place.word:,}"
    return f"{clock(place.start)}–{clock(place.end)}"


def _probe_counts(probes: dict[str, Probe]) -> Table:
    return Table(
        ["system", "sounds given words", "invented words"],
        [
            [
                name,
                Cell(
                    f"{len(probe.inventions)} of {probe.sounds}",
                    aside=f"{probe.unfinished} more failed or skipped" if probe.unfinished else "",
                ),
                UNKNOWN if probe.invented_words is None else f"{probe.invented_words:,}",
            ]
            for name, probe in probes.items()
        ],
    )


def _inventions(probes: dict[str, Probe]) -> list[Block]:
    rows = [
        [name, each.sound, shortened(" ".join(each.text.split())), f"{each.words:,}"]
        for name, probe in probes.items()
        for each in sorted(probe.inventions, key=lambda each: -each.words)[:_INVENTIONS_SHOWN]
    ]
    blocks: list[Block] = [Table(["system", "sound", "text", "words"], rows, text_columns=3)]
    if len(rows) < sum(len(probe.inventions) for probe in probes.values()):
        blocks.append(Paragraph("These are each system's longest; results.json has them all.", "small"))
    return blocks
