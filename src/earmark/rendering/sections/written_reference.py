"""The report's part on a reference that a listener wrote: absolute error rates, and what more to write."""

import math
from collections.abc import Iterator

from earmark.analysis.by_ear.outcomes import WRITTEN_FILE, WrittenReference
from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.rendering.blocks import Block, Cell, Paragraph, Section, Table
from earmark.rendering.cells import rate_cell
from earmark.rendering.figures import counted, duration
from earmark.scoring.metrics import METRICS


def sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    written = findings.listening.written if findings.listening else None
    if written is None:
        return
    metric, winners = METRICS[written.metric], written.ranking.winners if written.ranking else []
    rows: list[list[str | Cell]] = [
        [
            each.name,
            rate_cell(each.rate, each.interval, 2, winners == [each.name]),
            f"{each.errors:,}",
        ]
        for each in sorted(written.systems, key=lambda each: each.errors)
    ]
    sample = (
        f"You wrote {duration(written.seconds)} of {duration(written.whole_seconds)}, in "
        f"{written.stretches:,} random stretch{'es' * (written.stretches > 1)} with "
        f"{counted(written.ref_units, metric.unit)}."
    )
    blocks: list[Block] = [
        Paragraph(f"{sample} {_verdict(written)}".strip(), "lead"),
        Table(["system", metric.label, "errors"], rows),
        Paragraph(" ".join(_notes(written, evaluation)), "small"),
    ]
    yield Section("written", "Against the reference that you wrote", blocks)


def _verdict(written: WrittenReference) -> str:
    if written.ranking is None:
        return ""
    if len(written.ranking.winners) == 1:
        return f"{written.ranking.winners[0]} makes the fewest errors."
    left, needed = written.whole_seconds - written.seconds, written.seconds_needed
    if needed is None:
        return "That names no winner" + (": write more in report.html." if left > 1 else ".")
    more = f"about {counted(math.ceil(needed / 60), 'more minute')} of audio"
    if needed > left:
        return f"That names no winner. A difference of this size takes {more}, which these recordings lack."
    return f"That names no winner yet. Writing {more} would show a difference of this size."


def _notes(written: WrittenReference, evaluation: Evaluation) -> Iterator[str]:
    yield f"Brackets hold 95% intervals for the rate on all {duration(written.whole_seconds)}."
    total = sum(clip.duration or 0 for clip in evaluation.clips)
    if total - written.whole_seconds > 1:
        yield (
            f"That is not all of the run's {duration(total)}: skipped clips and long ones that no system "
            "timed are left out, and a very large run is sampled."
        )
    if written.skipped:
        yield f"You skipped {written.skipped:,}; if those were the hard ones, the true rates are higher."
    yield "An error that all systems share is easy to overlook in a draft, which makes every rate too low."
    yield f"To score any other system, run it on this folder's {WRITTEN_FILE}."
