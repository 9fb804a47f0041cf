"""The report's part on listening: differences between systems, and fixes to the reference."""

from collections.abc import Iterator, Sequence

from earmark.analysis.by_ear.corrections import Conflict
from earmark.analysis.by_ear.outcomes import CORRECTED_FILE, Fix, Lead, Listening
from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.analysis.stats.ranking import Pair, Ranking
from earmark.rendering.blocks import Block, Cell, Paragraph, Section, Table
from earmark.rendering.cells import points_cell
from earmark.rendering.figures import counted

_ROWS_SHOWN = 20


def sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    listening = findings.listening
    if listening is None:
        return
    blocks: list[Block] = []
    if listening.ranking:
        blocks += _differences(listening, listening.ranking, evaluation)
    elif listening.spans:
        blocks.append(Paragraph("No disputed span is settled yet: the answers are skips, or to other spans."))
    blocks += [
        Paragraph(
            f"Answers given under other settings ({settings}) are kept but not used: the spans and their "
            "order depend on the settings. Report with those again to use them.",
            "small",
        )
        for settings in listening.unused
    ]
    if blocks:
        yield Section("listening", "Settled by ear", blocks)
    if listening.conflicts:
        yield Section("conflicts", "Where listeners disagree", list(_conflicts(listening.conflicts)))
    if listening.fixes:
        yield Section("fixes", "Fixes to the reference", list(_fixes(listening.fixes)))


def _differences(listening: Listening, ranking: Ranking, evaluation: Evaluation) -> Iterator[Block]:
    settled = f"{listening.settled:,} of {counted(listening.spans, 'disputed span')}"
    tied = " and ".join(ranking.winners)
    among = [lead for lead in listening.leads if {lead.first, lead.second} <= {*ranking.winners}]
    if len(ranking.winners) == 1:
        verdict = f"{ranking.winners[0]} makes the fewest errors, going by {settled}."
    elif all(lead.exact for lead in among):
        verdict = f"It is a tie between {tied}. {_tie(max(among, key=lambda lead: abs(lead.errors)))}"
    else:
        verdict = f"After {settled}, there is no winner yet among {tied}. Settle more in report.html."
    yield Paragraph(verdict, "lead")
    measure = evaluation.edit_rate.label
    columns = ["system", "against", f"{measure} difference, points", "errors", "fewer errors"]
    rows = [_row(pair, lead) for pair, lead in zip(ranking.pairs, listening.leads, strict=True)]
    yield Table(columns, rows, text_columns=2)
    notes = [
        f"These are differences, not {measure}s: errors that all systems share were not heard. They are over "
        f"about {listening.words:,} {evaluation.edit_rate.unit}s, with 95% intervals that "
        "hold however often you look. They also allow for the lead that one of two equal systems may have by "
        "chance, so they keep some width when every span is settled."
    ]
    if listening.clips < len(evaluation.clips):
        notes.append(
            f"The spans come from {listening.clips:,} of the {len(evaluation.clips):,} clips: those that all "
            "these systems finished, or a random sample of them."
        )
    if listening.skipped:
        notes.append(
            f"With {counted(listening.skipped, 'span')} skipped, they allow for either reading there."
        )
    yield Paragraph(" ".join(notes), "small")


def _tie(lead: Lead) -> str:
    ahead, behind = (lead.first, lead.second) if lead.errors < 0 else (lead.second, lead.first)
    gap = f"{counted(round(abs(lead.errors)), 'error')} fewer than" if lead.errors else "as many errors as"
    return (
        f"With every span between them settled, {ahead} makes {gap} {behind}, and two equally good systems "
        f"could differ by {int(lead.chance):,} here by chance. Choose by cost or speed, or add recordings."
    )


def _row(pair: Pair, lead: Lead) -> list[str | Cell]:
    errors = f"{'' if lead.exact else 'about '}{lead.errors:+,.0f}".replace("-", "−")
    better = Cell(pair.better, best=True) if pair.better else "undecided"
    return [pair.first, pair.second, points_cell(pair.difference, pair.interval), errors, better]


def _fixes(fixes: Sequence[Fix]) -> Iterator[Block]:
    yield Paragraph(
        f"Listening confirmed {len(fixes):,} {'fix' if len(fixes) == 1 else 'fixes'}. The rates here are "
        "still against the reference as given. To use the fixes, report again and give this folder's "
        f"{CORRECTED_FILE} as --reference."
    )
    rows = [[fix.clip, fix.was or "(nothing)", fix.now.strip() or "(nothing)"] for fix in fixes]
    yield from _first_rows(["clip", "was", "now"], rows)


def _conflicts(conflicts: Sequence[Conflict]) -> Iterator[Block]:
    yield Paragraph(
        f"The files give different answers to {counted(len(conflicts), 'question')}. Each counts as skipped "
        "until somebody answers it again in report.html, which now asks it."
    )
    rows = [
        [conflict.clip, file or "(an earlier file)", " / ".join(heard) or "(nothing)"]
        for conflict in conflicts
        for file, heard in zip(conflict.files, conflict.heard, strict=True)
    ]
    yield from _first_rows(["clip", "file", "heard"], rows)


def _first_rows(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[Block]:
    yield Table(columns, rows[:_ROWS_SHOWN], text_columns=len(columns))
    if len(rows) > _ROWS_SHOWN:
        yield Paragraph(f"These are the first {_ROWS_SHOWN}; results.json has them all.", "small")
