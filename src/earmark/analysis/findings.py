"""Everything that is found about a run. A new metric is one module, one field and one line here."""

from datetime import date
from typing import Literal

from msgspec.structs import replace

from earmark.analysis.by_ear.corrections import TABLE as CORRECTIONS
from earmark.analysis.by_ear.outcomes import Listening
from earmark.analysis.choice.contests import rank_accuracy, rank_by_other_metrics, rank_speed, timed_alike
from earmark.analysis.choice.decision import Field, Winners, strongest
from earmark.analysis.choice.limits import rate_limits
from earmark.analysis.choice.recommendation import Decision, recommend
from earmark.analysis.conditions import ConditionRow, find_conditions
from earmark.analysis.cost.costs import Costs, Pricing
from earmark.analysis.cost.effort import short_of_cpu_notes
from earmark.analysis.digit_errors import digit_error_notes
from earmark.analysis.early_stop import EarlyStop, find_early_stop
from earmark.analysis.entities import absent_entities
from earmark.analysis.evaluation import Evaluation
from earmark.analysis.finding import Finding
from earmark.analysis.hallucination import Hallucination, find_hallucination
from earmark.analysis.judge.judging import Judging, find_judging
from earmark.analysis.live.figures import LiveRankings
from earmark.analysis.modes import ModeRow, find_modes
from earmark.analysis.pipeline import PipelineFindings, find_pipeline
from earmark.analysis.slices import SliceRow, find_slices
from earmark.analysis.speakers import speaker_notes
from earmark.analysis.stats.ranking import Ranking
from earmark.analysis.stats.units import units_of
from earmark.analysis.system_rows import SystemRow, system_rows
from earmark.analysis.text_metrics import TextMetrics, find_text_metrics
from earmark.runfolder.data import FORMAT
from earmark.scoring.metrics import METRICS

_NOT_ALIKE = "Some timings are from another machine, so speed is not ranked. --no-cache times them all here."


class Findings(Finding, frozen=True):
    format: int
    basis: Literal["reference", "agreement", "judge"]
    baseline: str | None
    headline: str
    """The metric that decides."""
    edit_rate: str
    """The metric in whose units texts are aligned: `wer`, `cer` or `mixed`."""
    signature: str
    decision: Decision
    winners: Winners
    systems: list[SystemRow]
    ranking: Ranking | None
    """The paired tests behind `winners.accuracy`."""
    other_rankings: dict[str, Ranking]
    """The paired tests for each metric that measures something other than the headline, by its name."""
    unit: str
    units: int
    """What the intervals take as independent samples, and how many there are."""
    costs: Costs
    price_date: date
    slices: list[SliceRow]
    conditions: list[ConditionRow]
    text_metrics: list[TextMetrics]
    absent_entities: dict[str, str]
    """Why the rows have no figure for numbers, names or terms."""
    hallucination: list[Hallucination]
    live_rankings: LiveRankings | None
    modes: list[ModeRow]
    pipeline: list[PipelineFindings]
    judging: Judging | None
    listening: Listening | None
    early_stop: EarlyStop | None
    notes: list[str]


def analyse(evaluation: Evaluation) -> Findings:
    units, pricing = units_of(evaluation), Pricing(evaluation.config.cost)
    judging = find_judging(evaluation, pricing)
    is_accuracy = evaluation.basis == "reference"
    by_reference = rank_accuracy(evaluation) if is_accuracy else None
    other_rankings = rank_by_other_metrics(evaluation) if is_accuracy else {}
    early_stop = find_early_stop(evaluation, pricing, by_reference)
    efforts = pricing.efforts(evaluation.data)
    costs = pricing.costs(pricing.measured(evaluation.record.systems, efforts))
    rows = system_rows(evaluation, units, efforts, costs, judging)
    live_rankings = None
    if any(system.is_live for system in evaluation.record.systems):
        from earmark.analysis.live.comparing import compare_live

        live, live_rankings = compare_live(evaluation)
        rows = [replace(row, live=live.get(row.name)) for row in rows]
    listening, by_ear, decided = None, {}, None
    if CORRECTIONS in evaluation.data.tables:
        from earmark.analysis.by_ear.listening import decided_by_ear, find_listening, rankings_by_ear

        listening = find_listening(evaluation)
        by_ear = rankings_by_ear(evaluation, listening)
        decided = decided_by_ear(evaluation, by_ear)
    evidence = decided or strongest(
        {
            "early stop": early_stop.ranking if early_stop and is_accuracy else None,
            "reference": by_reference,
            **by_ear,
            "proxy judge" if judging and judging.proxy else "judge": judging.ranking if judging else None,
        }
    )
    written = listening.written if listening and not is_accuracy else None
    metric = evaluation.headline if is_accuracy else METRICS[written.metric] if written else None
    field = Field(
        {row.name: row for row in rows},
        costs,
        evidence,
        rank_speed(evaluation, efforts),
        evaluation.config.decision,
        metric,
        rate_limits(evaluation.config.decision, evaluation.edit_rate),
        other_rankings,
        live_rankings.final if live_rankings else None,
        written,
    )
    decision = recommend(field)
    if evaluation.doubt:
        decision = replace(decision, recommended=None, sentence=evaluation.doubt)
    return Findings(
        format=FORMAT,
        basis="judge" if judging and evaluation.basis == "agreement" else evaluation.basis,
        baseline=evaluation.baseline,
        headline=evaluation.headline.name,
        edit_rate=evaluation.edit_rate.name,
        signature=evaluation.scorer.signature,
        decision=decision,
        winners=field.winners(),
        systems=rows,
        ranking=evidence.ranking if evidence else None,
        other_rankings=other_rankings,
        unit=units.kind,
        units=units.count_in(evaluation.heard),
        costs=costs,
        price_date=costs.price_date,
        slices=find_slices(evaluation),
        conditions=find_conditions(evaluation),
        text_metrics=find_text_metrics(evaluation),
        absent_entities=absent_entities(evaluation),
        hallucination=find_hallucination(evaluation),
        live_rankings=live_rankings,
        modes=find_modes(evaluation),
        pipeline=find_pipeline(evaluation),
        judging=judging,
        listening=listening,
        early_stop=early_stop,
        notes=[
            *evaluation.record.notes,
            *evaluation.notes,
            *speaker_notes(evaluation),
            *digit_error_notes(evaluation),
            *costs.notes,
            *short_of_cpu_notes(efforts),
            *([] if timed_alike(efforts) else [_NOT_ALIKE]),
        ],
    )
