"""The report's part on a judge's scores."""

from collections.abc import Iterator, Mapping, Sequence

from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.analysis.judge.checks import ReferenceCheck
from earmark.analysis.judge.judging import JudgedContent, Judging
from earmark.analysis.judge.scores import JudgeScores
from earmark.analysis.stats.jackknife import Interval
from earmark.analysis.stats.ranking import Ranking
from earmark.rendering.blocks import (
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
from earmark.rendering.cells import rate_cell
from earmark.rendering.figures import (
    clock,
    counted,
    dollars,
    duration,
    judge_score,
    memory,
    number,
    percent,
    shortened,
    winners_named,
)
from earmark.rendering.pairs import pairs_table
from earmark.runfolder.verdicts import USABLE, VERDICTS_TABLE, Verdict

_FIGURES = ("mean", "usable", "−3", "hallucinated", "no text")
_CONTENTS_SHOWN = 20
_REASONS_SHOWN = 3
_WORST_SHOWN = 5

_DEFINITIONS = (
    "Scores run from −3 to 3 and are weighted by duration; every system is scored on the same passages. "
    "Usable is 0 or more. Hallucinated is text where nobody speaks (−2). −3 is unrelated text, and also "
    "speech left without any text, failed clips included. Brackets hold 95% intervals."
)


def sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    judging = findings.judging
    if judging is None:
        return
    title = "Judge's scores" + " (a proxy)" * judging.proxy
    blocks: list[Block] = [
        Paragraph(_introduction(judging)),
        _overall(judging),
        Bullets([*_remarks(judging)]),
    ]
    yield Section("judge", title, blocks)
    yield Section(
        "judge-detail",
        "The judge's scores in detail",
        [*_detail(findings, judging, evaluation)],
        in_terminal=False,
    )


def _introduction(judging: Judging) -> str:
    if judging.proxy:
        return (
            f"{judging.judge} is a proxy: a recogniser heard each passage, and agreement with it is mapped "
            "to the −3 to 3 rubric. Its own mistakes count against a system that is right."
        )
    served = f", served as {' and '.join(judging.model_versions)}," if judging.model_versions else ""
    return f"{judging.judge}{served} scored the text against the audio, from −3 to 3, blind to who wrote it."


def _overall(judging: Judging) -> Table:
    """Narrow enough for a terminal: the rates' intervals are in the detail."""
    rows: list[list[str | Cell]] = []
    for name, scores in judging.scores.items():
        mean, *rates = _figures(scores, judging.winners == [name])
        rows.append([name, mean, *(rate.text for rate in rates)])
    return Table(["system", *_FIGURES], rows)


def _figures(scores: JudgeScores, is_best: bool) -> list[Cell]:
    rates = (
        (scores.usable_rate, scores.usable_interval),
        (scores.minus3_rate, scores.minus3_interval),
        (scores.hallucination_rate, scores.hallucination_interval),
        (scores.missed_rate, scores.missed_interval),
    )
    mean = Cell(judge_score(scores.mean), best=is_best, aside=_between(scores.mean_interval))
    return [mean, *(rate_cell(rate, bounds) for rate, bounds in rates)]


def _remarks(judging: Judging) -> Iterator[str]:
    if judging.winners:
        yield f"Best score: {_winners(judging.winners)}."
    for kinship in "same model", "same family":
        if names := [name for name, each in judging.related.items() if each == kinship]:
            yield f"The judge is related to a contestant: the {kinship} as {', '.join(names)}."
    if judging.ranking is None and any(scores.judged for scores in judging.scores.values()):
        yield "A model's agreement with itself shows nothing, so the judge names no winner."
    if len(judging.model_versions) > 1:
        yield "The model changed while it was judging; each passage had one model for all systems."
    if judging.foreign_bonus:
        yield f"As asked, text in any language but {judging.foreign_bonus} gains 1 point, right or wrong."
    for reason, passages in list(judging.unjudged_reasons.items())[:_REASONS_SHOWN]:
        yield f"{counted(passages, 'passage')} unjudged, and left out for every system: {reason.rstrip('.')}."
    if judging.unfinished:
        yield "Run the same command again to retry those; what was judged is not paid for twice."
    if judging.reference_check:
        yield _agreement(judging.reference_check)
    price = "has no known price" if judging.cost_usd is None else f"cost {dollars(judging.cost_usd)}"
    bill = f"took {duration(judging.working_seconds)}" if judging.cost_usd == 0 else price
    yield f"Judging {bill}, which is in no system's figures."


def _agreement(check: ReferenceCheck) -> str:
    parts = []
    if len(check.judge_order) > 1:
        same = check.judge_order == check.reference_order
        orders = f"as {' > '.join(check.judge_order)}, where they give {' > '.join(check.reference_order)}"
        parts.append(f"the judge orders the systems {'as they do' if same else orders}")
    if check.comparisons:
        share = percent(check.same_preference_rate, 0)
        parts.append(
            f"it prefers the same transcript in {share} of {counted(check.comparisons, 'comparison')}"
        )
    if check.rank_correlation is not None:
        parts.append(f"the rank correlation of score and accuracy is {judge_score(check.rank_correlation)}")
    found = "; ".join(parts) or "too little to compare"
    return f"Against the references of {counted(check.clips, 'clip')}: {found}."


def _detail(findings: Findings, judging: Judging, evaluation: Evaluation) -> Iterator[Block]:
    is_many = len(judging.contents) > _CONTENTS_SHOWN
    contents = [each for each in judging.contents if not is_many or len(each.winners) == 1]
    yield _by_content(findings, judging, contents)
    yield Paragraph(_DEFINITIONS, "small")
    if is_many:
        yield Paragraph(
            f"Each {judging.contents[0].field} without a clear winner is only in report.csv.", "small"
        )
    if contents:
        yield Subheading(f"Winners by {judging.contents[0].field}")
        rows = [[each.value, _winners(each.winners)] for each in contents]
        yield Table([judging.contents[0].field, "best score"], rows, text_columns=2)
        yield Paragraph("Each is tested alone, so among many, one may have a winner by chance.", "small")
    if any(scores.judged for scores in judging.scores.values()):
        means = list(judging.scores.values())
        trace = ChartSeries(
            "", [each.mean for each in means], intervals=[each.mean_interval for each in means]
        )
        axis = Axis("mean score", "higher")
        yield Chart(
            "judge",
            "Judge's score, with 95% intervals",
            "bars",
            [trace],
            axis,
            categories=list(judging.scores),
        )
    if judging.ranking and judging.ranking.pairs:
        yield from (Subheading("Paired tests"), _pairs(judging.ranking))
    worst = _worst(evaluation)
    if worst.rows:
        yield from (
            Subheading("The longest unusable passages"),
            worst,
            Paragraph("verdicts.csv has them all.", "small"),
        )


def _by_content(findings: Findings, judging: Judging, contents: Sequence[JudgedContent]) -> Table:
    parts: list[tuple[str, Mapping[str, JudgeScores], Sequence[str]]] = [
        ("all", judging.scores, judging.winners),
        *((each.value, each.scores, each.winners) for each in contents),
    ]
    rows: list[list[str | Cell]] = [
        [
            content,
            system.name,
            *_figures(scores[system.name], list(winners) == [system.name]),
            f"{scores[system.name].unjudged:,}",
            *((number(system.rtf), memory(system.peak_vram_bytes)) if at == 0 else ("", "")),
        ]
        for at, (content, scores, winners) in enumerate(parts)
        for system in findings.systems
    ]
    return Table(["content", "system", *_FIGURES, "unjudged", "RTF", "VRAM"], rows, text_columns=2)


def _pairs(ranking: Ranking) -> Table:
    return pairs_table(
        ranking.pairs, lambda pair: Cell(judge_score(pair.difference), aside=_between(pair.interval))
    )


def _worst(evaluation: Evaluation) -> Table:
    verdicts = evaluation.data.table(VERDICTS_TABLE, Verdict)
    unusable = sorted((v for v in verdicts if (v.score or 0) < USABLE), key=lambda each: -each.seconds)
    rows = [
        [name, each.clip, f"{clock(each.start)}–{clock(each.end)}", _quoted(each), f"−{-(each.score or 0)}"]
        for name in evaluation.names
        for each in [each for each in unusable if each.system == name][:_WORST_SHOWN]
    ]
    return Table(["system", "clip", "where", "text", "score"], rows, text_columns=4)


def _quoted(verdict: Verdict) -> str:
    return shortened(verdict.text) or ("(the clip failed)" if verdict.kind == "failed" else "(no text)")


def _winners(names: Sequence[str]) -> str:
    return winners_named(names) or "not tested"


def _between(bounds: Interval | None) -> str:
    return "" if bounds is None else f"{judge_score(bounds[0])} to {judge_score(bounds[1])}"
