"""What got better or worse between two runs: overall, by condition, by slice and by clip."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from earmark.analysis.evaluation import Evaluation, Series
from earmark.analysis.finding import Finding
from earmark.analysis.regression.joining import Match
from earmark.analysis.slices import sliced
from earmark.analysis.stats.claims import Contrast, Scope, gate_claims
from earmark.analysis.stats.jackknife import Interval
from earmark.analysis.stats.samples import SampleSplit, samples_of
from earmark.arrays import Mask
from earmark.errors import InputError
from earmark.records import BASE_CONDITION
from earmark.scoring.alignment import Alignment, align
from earmark.scoring.metrics.base import Metric
from earmark.scoring.units import mixed_units

_ROUNDING = 1e-12
_CLIPS_SHOWN = 5
_STRETCHES_SHOWN = 3
_WORDS_SHOWN = 12


class Change(Finding, frozen=True):
    base: str
    new: str
    condition: str
    field: str | None
    value: str | None
    """Both are None for all the clips."""
    clips: int
    base_rate: float
    new_rate: float
    difference: float
    """New less base, so above zero is worse."""
    interval: Interval | None
    p: float
    """Corrected for the number of changes in its list."""
    verdict: Literal["worse", "better"] | None
    """None where the two cannot be told apart, or were not tested."""
    holds_for: Scope | None
    """What the verdict, the interval and p are about. None is not tested."""
    far: bool
    """One has so many times the errors that it is worse whatever p is."""
    regression: bool
    """Worse, and by more than the margin."""


class MovedClip(Finding, frozen=True):
    base: str
    new: str
    condition: str
    id: str
    base_errors: int
    new_errors: int
    changed: list[tuple[str, str]] | None
    """The longest stretches that differ, normalised: the base's words and the new. None where it failed."""


class Comparison(Finding, frozen=True):
    passed: bool
    changes: list[Change]
    """One for each pair of systems and condition. These decide the gate."""
    slices: list[Change]
    moved: list[MovedClip]
    newly_unfinished: int
    """Attempts that the base run finished and the new one failed or skipped. Any fails the gate."""
    never_finished: list[str]
    """Systems that finished no clip in either run. Any fails the gate, which has shown nothing of them."""
    margin: float
    measure: str
    basis: Literal["reference", "agreement"]
    unit: str
    units: int
    signature: str
    notes: list[str]


class _Case(NamedTuple):
    match: Match
    condition: str
    before: Series
    after: Series

    @property
    def compared(self) -> Mask:
        """An outage in the base run must not make the new one look better; the new one's own counts."""
        return self.before.ok & self.after.scored


class _Test(NamedTuple):
    case: _Case
    field: str | None
    value: str | None
    clips: int
    contrast: Contrast
    """New less base."""


def compare_systems(evaluation: Evaluation, matches: Sequence[Match]) -> Comparison:
    """`evaluation` is of the joined runs."""
    cases = [
        _Case(match, condition.name, *(evaluation.series(key, condition.name) for key in match.keys))
        for match in matches
        for condition in evaluation.record.conditions
    ]
    for case in cases:
        _check_measured(case, evaluation.headline)
    samples, margin = samples_of(evaluation, len(cases)), evaluation.config.compare.margin
    changes = _judged([test for case in cases for test in _test(case, samples)], margin)
    unfinished = sum(int((case.before.ok & ~case.after.ok).sum()) for case in cases)
    if not changes and not unfinished:
        raise InputError("these runs cannot be compared: the base run finished no clip with reference words.")
    notes = list(evaluation.record.notes)
    if lost := sum(int((~case.before.ok & evaluation.has_reference).sum()) for case in cases):
        notes.append(f"Not compared: the attempts that the base run did not finish ({lost:,}).")
    # A new system may simply be perfect. But a reference that is the base's own output is a snapshot.
    is_snapshot = evaluation.baseline in {match.keys[0] for match in matches}
    working = {case.match for case in cases if case.before.ok.any() or case.after.ok.any()}
    down = [match.new for match in matches if match not in working]
    return Comparison(
        passed=not unfinished and not down and not any(change.regression for change in changes),
        changes=changes,
        slices=_judged([*_by_slice(evaluation, matches)], margin),
        moved=_moved(evaluation, cases),
        newly_unfinished=unfinished,
        never_finished=down,
        margin=margin,
        measure=evaluation.headline.name,
        basis="agreement" if is_snapshot else "reference",
        unit=samples.recordings.kind,
        units=samples.recordings.count,
        signature=evaluation.scorer.signature,
        notes=notes,
    )


def _by_slice(whole: Evaluation, matches: Sequence[Match]) -> Iterator[_Test]:
    """Tests each slice of the base condition."""
    parts = [(run, part) for run, own in sliced(whole, whole.config.slices) for part in own]
    samples = [
        samples_of(run, len(parts) * len(matches), part.clips[run.has_reference[part.clips]])
        for run, part in parts
    ]
    for match in matches:
        for (run, part), own in zip(parts, samples, strict=True):
            case = _Case(match, BASE_CONDITION, *map(run.series, match.keys))
            yield from _test(case, own, part.field, part.label)


def _check_measured(case: _Case, metric: Metric) -> None:
    """A system that lacks a figure on one side, such as for speakers, must not pass for lack of a rate."""
    both_finished = (case.compared & case.after.ok).any()
    if both_finished and case.before.has(metric) != case.after.has(metric):
        name, run = (case.match.new, "new") if case.before.has(metric) else (case.match.base, "base")
        raise InputError(f"these runs cannot be compared: {name} has no {metric.label} in the {run} run.")


def _test(
    case: _Case, samples: SampleSplit, field: str | None = None, value: str | None = None
) -> Iterator[_Test]:
    compared = case.compared
    if contrast := samples.contrast(case.after, case.before, compared):
        yield _Test(case, field, value, int(compared[samples.recordings.clips].sum()), contrast)


def _judged(tests: Sequence[_Test], margin: float) -> list[Change]:
    """A gate is about its own test set, so to be worse on these recordings is a regression."""
    return [
        Change(
            *case.match,
            case.condition,
            field,
            value,
            clips,
            base_rate=contrast.by_recording.ratios[1],
            new_rate=contrast.by_recording.ratios[0],
            difference=contrast.value,
            interval=contrast.test(claim.holds_for).interval,
            p=claim.p,
            verdict="worse" if claim.sign > 0 else "better" if claim.sign else None,
            holds_for=claim.holds_for,
            far=contrast.is_far or contrast.is_doubled,
            regression=claim.sign > 0 and contrast.value > margin + _ROUNDING,
        )
        for (case, field, value, clips, contrast), claim in zip(
            tests, gate_claims([test.contrast for test in tests]), strict=True
        )
    ]


def _moved(evaluation: Evaluation, cases: Sequence[_Case]) -> list[MovedClip]:
    """The clips that got worse by most errors, and then those that got better."""
    extremes: list[tuple[_Case, int, int, int]] = []
    for case in cases:
        before, after = (series.counts(evaluation.headline).errors for series in (case.before, case.after))
        rise = np.where(case.compared, after - before, 0)
        order = np.argsort(rise, kind="stable").tolist()
        clips = sorted({*order[:_CLIPS_SHOWN], *order[-_CLIPS_SHOWN:]})
        extremes += [(case, clip, int(before[clip]), int(after[clip])) for clip in clips if rise[clip]]
    extremes.sort(key=lambda each: -abs(each[3] - each[2]))
    worse = [each for each in extremes if each[3] > each[2]]
    better = [each for each in extremes if each[3] < each[2]]
    return [
        MovedClip(*case.match, case.condition, evaluation.clips[clip].id, before, after, _changed(case, clip))
        for case, clip, before, after in worse[:_CLIPS_SHOWN] + better[:_CLIPS_SHOWN]
    ]


def _changed(case: _Case, clip: int) -> list[tuple[str, str]] | None:
    if not case.after.ok[clip]:
        return None
    before, after = (
        mixed_units(tally.hyps[at]) for tally, at in (case.before.tally(clip), case.after.tally(clip))
    )
    runs = groupby(align(before, after).steps, lambda step: step.op == "ok")
    stretches = [Alignment(list(steps)) for same, steps in runs if not same]
    stretches.sort(key=lambda stretch: -len(stretch.steps))
    return [Alignment(each.steps[:_WORDS_SHOWN]).pair for each in stretches[:_STRETCHES_SHOWN]]
