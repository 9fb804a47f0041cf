"""A judge's verdicts as columns, and the figures and paired tests on any of the clips."""

import math
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from earmark.analysis.evaluation import Evaluation
from earmark.analysis.finding import Finding
from earmark.analysis.stats.claims import Contrast, Scale, Tallies, despite_outages
from earmark.analysis.stats.jackknife import Interval, Totals, interval, share_interval
from earmark.analysis.stats.ranking import Ranking, rank_by
from earmark.analysis.stats.samples import both_cuts, half_passages, recordings_of
from earmark.analysis.stats.units import WORDS_A_SECOND, Units, into_blocks, units_of
from earmark.arrays import Floats, Ints, Mask
from earmark.runfolder.verdicts import BEST, INVENTED, USABLE, VERDICTS_TABLE, WORST, Verdict
from earmark.scoring.normalizers import language_code

SCORES = Scale(best=BEST, small_gap=0.1, error_size=math.inf)
"""The scale of a judge's scores. A judge can err, so no lead in them stands without the test."""


class JudgeScores(Finding, frozen=True):
    """One system's scores.

    The mean and the rates are weighted by duration, and leave out what is unjudged.
    """

    mean: float | None
    mean_interval: Interval | None
    usable_rate: float | None
    usable_interval: Interval | None
    minus3_rate: float | None
    """The share scored -3: unrelated text, speech left without text, and the speech of failed clips."""
    minus3_interval: Interval | None
    hallucination_rate: float | None
    hallucination_interval: Interval | None
    missed_rate: float | None
    """The part of `minus3_rate` that has no text at all."""
    missed_interval: Interval | None
    missed_seconds: float
    judged: int
    unjudged: int
    """The judged and the unjudged both count passages."""


class Verdicts:
    """A run's verdicts as columns, with one entry for each verdict."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self.rows = rows = evaluation.data.table(VERDICTS_TABLE, Verdict)
        systems = {name: index for index, name in enumerate(evaluation.names)}
        clips = {clip.id: index for index, clip in enumerate(evaluation.clips)}
        main = language_code(evaluation.config.judge.foreign_bonus)
        self.system: Ints = np.array([systems[row.system] for row in rows], dtype=np.int64)
        self.clip: Ints = np.array([clips[row.clip] for row in rows], dtype=np.int64)
        self.start: Floats = np.array([row.start for row in rows], dtype=np.float64)
        self.seconds: Floats = np.array([row.seconds for row in rows], dtype=np.float64)
        self.score: Floats = np.array([counted_score(row, main) for row in rows], dtype=np.float64)
        self.judged: Mask = ~np.isnan(self.score)
        self.invented: Mask = np.array([row.score == INVENTED for row in rows], dtype=bool)
        self.no_text: Mask = np.array([row.kind in ("missed", "failed") for row in rows], dtype=bool)

    def clip_means(self, system: int) -> Floats:
        """Returns a system's mean score for each clip, or NaN for a clip with nothing judged."""
        rows = self.judged & (self.system == system)
        amounts, sizes = (
            np.bincount(self.clip[rows], column[rows], len(self.evaluation.clips))
            for column in (self.score * self.seconds, self.seconds)
        )
        return np.asarray(amounts / np.where(sizes > 0, sizes, np.nan))


def counted_score(verdict: Verdict, main_language: str | None) -> int | None:
    """Returns a verdict's score, with the bonus for any language but `main_language` if one is given."""
    language = language_code(verdict.language) if main_language else None
    if verdict.kind != "scored" or verdict.score is None or language in (None, main_language):
        return verdict.score
    return min(verdict.score + 1, BEST)


class Sample:
    """The verdicts on some clips, in units that count as independent."""

    def __init__(self, verdicts: Verdicts, clips: Ints) -> None:
        self._all, self._evaluation = verdicts, verdicts.evaluation
        self._rows: Ints = np.flatnonzero(np.isin(verdicts.clip, clips))
        self._units = units_of(self._evaluation, clips)
        self.unit = self._units.kind
        self._clip, self._system = verdicts.clip[self._rows], verdicts.system[self._rows]
        self._judged, self._seconds = verdicts.judged[self._rows], verdicts.seconds[self._rows]
        self._score = np.nan_to_num(verdicts.score[self._rows])

    def scores(self, system: int) -> JudgeScores:
        own = self._system == system
        rows, no_text = own & self._judged, self._all.no_text[self._rows]
        totals = self._totals(self._score, rows)
        bounds = interval(totals)
        is_spread = bounds is not None and bounds[1] - bounds[0] > 1e-9
        return JudgeScores(
            _rounded(totals.ratio),
            (max(bounds[0], WORST), min(bounds[1], BEST)) if bounds and is_spread else None,
            *self._rate(self._score >= USABLE, rows),
            *self._rate(self._score == WORST, rows),
            *self._rate(self._all.invented[self._rows], rows),
            *self._rate(no_text, rows),
            float(self._seconds[rows & no_text].sum()),
            int(rows.sum()),
            int((own & ~self._judged).sum()),
        )

    def ranking(self) -> Ranking:
        names, clips = self._evaluation.names, self._units.clips
        every = {name: self._evaluation.series(name) for name in names}
        working = [name for name, series in every.items() if series.ok[clips].any()]
        recordings = recordings_of(self._evaluation, clips)
        by_recording = self._units_of_rows(recordings)
        by_half, halves = self._cut(
            by_recording, partial(half_passages, comparisons=math.comb(len(working), 2))
        )

        def tallies(name: str, shared_clips: Mask) -> Tallies:
            rows = self._judged & shared_clips[self._clip] & (self._system == names.index(name))
            by_passage = both_cuts(self._totals(self._score, rows, by_half, halves))
            return Tallies(by_passage, self._totals(self._score, rows, by_recording))

        def contrast(first: str, second: str, shared_clips: Mask) -> Contrast | None:
            return Contrast.of(tallies(first, shared_clips), tallies(second, shared_clips), SCORES)

        def contrasts(first: str, second: str) -> list[Contrast]:
            shared_clips = ~(every[first].skipped | every[second].skipped)
            return despite_outages(
                partial(contrast, first, second), shared_clips, every[first].ok & every[second].ok
            )

        failed = [name for name in working if every[name].failed[clips].any()]
        return rank_by(working, contrasts, recordings.kind, failed=failed, higher_is_better=True)

    def _rate(self, which: Mask, rows: Mask) -> tuple[float | None, Interval | None]:
        """Returns the share of speech that is marked, and its interval.

        It counts in passages of average length, so that a rate of 0 on a few is not taken for certain.
        """
        totals = self._totals(which, rows)
        average = self._seconds[rows].mean() if rows.any() else 1.0
        return _rounded(totals.ratio), share_interval(
            Totals(totals.amounts / average, totals.sizes / average)
        )

    def _totals(self, values: Floats | Mask, rows: Mask, units: Ints | None = None, count: int = 0) -> Totals:
        units, seconds = self._unit_of_row if units is None else units, self._seconds * rows
        amounts, sizes = (
            np.bincount(units, column, count).astype(float) for column in (values * seconds, seconds)
        )
        return Totals(amounts, sizes, counted=False)

    @cached_property
    def _passage(self) -> Ints:
        """For each row, its passage's place in the order spoken."""
        place = np.zeros(len(self._evaluation.clips))
        place[self._units.clips] = np.arange(len(self._units.clips))
        moments = place[self._clip] + 1j * self._all.start[self._rows]
        return np.unique(moments, return_inverse=True)[1].astype(np.int64)

    @cached_property
    def _unit_of_row(self) -> Ints:
        if self.unit != "block":
            return self._units_of_rows(self._units)
        return self._cut(np.zeros_like(self._passage), into_blocks)[0]

    def _units_of_rows(self, units: Units) -> Ints:
        unit_of_clip = np.zeros(len(self._evaluation.clips), dtype=np.int64)
        unit_of_clip[units.clips] = units.starts
        return unit_of_clip[self._clip]

    def _cut(
        self, groups: Ints, cut: Callable[[Ints, Floats], tuple[Floats, Floats, int]]
    ) -> tuple[Ints, int]:
        """For each row, the piece of its group that holds its passage's middle; and how many there are."""
        seconds = np.zeros(self._passage.max(initial=0) + 1)
        np.maximum.at(seconds, self._passage, self._seconds)
        group_of = np.zeros(len(seconds), dtype=np.int64)
        group_of[self._passage] = groups
        order = np.argsort(group_of, kind="stable")
        starts, ends, count = cut(group_of[order], seconds[order] * WORDS_A_SECOND)
        return np.asarray((starts + ends) / 2, dtype=np.int64)[np.argsort(order)][self._passage], count


def _rounded(ratio: float | None) -> float | None:
    """Rounds a ratio, so that sums of seconds do not put a perfect score a hair off the scale."""
    return None if ratio is None else round(ratio, 12)
