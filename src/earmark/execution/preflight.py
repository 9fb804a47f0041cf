"""What happens before any system runs: stored steps are reviewed, and the rest estimated and approved."""

from collections.abc import Sequence
from itertools import count

from earmark.execution.attempts import Plan, rehearse
from earmark.execution.estimate import Estimate, PlannedModel, Rehearsal, authorise, plan_key
from earmark.execution.review import Review
from earmark.execution.workbench import Workbench
from earmark.prices import known_total


async def review_stored_steps(bench: Workbench, plan: Plan, *, timings: bool = False) -> None:
    """Reruns the stored steps that may be stale or badly timed, unless they are billed.

    A system with a price under its name, such as a script that calls a service, counts as billed.
    """
    unpriced = [system for system in plan.systems if system.name not in bench.prices.overridden]
    review = Review(bench, [model for system in unpriced for model in system.models], timings=timings)
    await _rehearse_all(bench, review, plan)
    if planned := review.priced_checks():
        _authorise(bench, plan, planned)
    await review.act()


async def rehearse_plan(bench: Workbench, plan: Plan) -> Rehearsal:
    """Finds the steps that the store lacks."""
    rehearsal = Rehearsal(bench.budget, every_model=bench.config.execution.dry_run)
    await _rehearse_all(bench, rehearsal, plan)
    return rehearsal


def approve(bench: Workbench, plan: Plan, rehearsal: Rehearsal) -> Estimate:
    """Returns the estimate. Except in a dry run, it raises unless the user accepts that, and sets the cap."""
    planned = rehearsal.planned
    for policy in sorted(rehearsal.training_policies):
        bench.observer.note(policy)
    if not bench.config.execution.dry_run:
        _authorise(bench, plan, planned)
    return Estimate(
        planned,
        len(plan.clips),
        sum(clip.duration or 0.0 for clip in plan.clips),
        known_total([each.cost_usd for each in planned if each.where != "local"]),
    )


async def _rehearse_all(bench: Workbench, rehearsal: Rehearsal, plan: Plan) -> None:
    if systems := [system for system in plan.systems if any(map(rehearsal.covers, system.models))]:
        for block in bench.media.blocks(plan.clips):
            await rehearse(bench, rehearsal, systems, plan.jobs(bench, plan.clips[block]))
        await rehearse(bench, rehearsal, systems, iter(plan.probe))


def _authorise(bench: Workbench, plan: Plan, planned: Sequence[PlannedModel]) -> None:
    if any(each.cost_usd for each in planned) and not bench.budget.has_resumed:
        _resume_spending(bench, plan)
    authorise(planned, bench.budget, bench.config.execution, bench.observer)


def _resume_spending(bench: Workbench, plan: Plan) -> None:
    """Counts what an interrupted run of this plan spent. One that is still going keeps its own ledger."""
    key = plan_key(plan.models, [bench.media.sound(clip).key for clip in plan.clips])
    ledgers = (f"{key}:{number}" if number else key for number in count())
    if carried := bench.budget.resume(next(filter(bench.claims.take, ledgers))):
        bench.observer.note(
            f"An interrupted run of this spent up to ${carried:,.4f}, which counts toward the cap."
        )
