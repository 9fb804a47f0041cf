"""A run, scored: each system's counts and timings as columns with one entry per clip."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Literal

import numpy as np

from earmark.arrays import Mask
from earmark.config.schema import Config
from earmark.errors import InputError, did_you_mean
from earmark.records import BASE_CONDITION, Attempt, RunRecord
from earmark.runfolder.data import RunData, SeriesKey
from earmark.scoring.alignment import Alignment
from earmark.scoring.counts import Counts
from earmark.scoring.scorer import References, Scorer
from earmark.scoring.tally import Tally
from earmark.transcript import Text, plain

_BLOCK = 50_000


class Series:
    """One system under one condition and repeat. Select clips with a mask: `series.words[series.scored]`."""

    def __init__(
        self,
        attempts: Sequence[Attempt],
        rivals: Sequence[Sequence[Attempt]],
        blocks: Sequence[References],
        has_reference: Mask,
        *,
        confusions: bool = False,
    ) -> None:
        self.attempts = attempts
        self._tallies: list[Tally] = []
        statuses: list[str] = []
        audio: list[float | None] = []
        work: list[float | None] = []
        for first, references in zip(range(0, len(attempts), _BLOCK), blocks, strict=True):
            some, wanted = attempts[first : first + _BLOCK], has_reference[first : first + _BLOCK]
            statuses += [each.status for each in some]
            audio += [each.audio_seconds for each in some]
            work += [sum(each.stages.values()) if each.stages else None for each in some]
            texts = [
                each.transcript if scored else "" for each, scored in zip(some, wanted.tolist(), strict=True)
            ]
            noted = wanted & (np.array(statuses[first:], dtype=object) != "skipped") if confusions else None
            self._tallies.append(references.count(texts, partial(_transcripts_at, rivals, first), noted))
        status = np.array(statuses, dtype=object)
        self.ok: Mask = status == "ok"
        self.failed: Mask = status == "failed"
        """Failed or missing: all deletions."""
        self.skipped: Mask = status == "skipped"
        self.scored: Mask = has_reference & ~self.skipped
        """The clips that its rates are over. Counts outside this mask mean nothing."""
        self.audio_seconds = np.array(audio, dtype=np.float64)
        self.inference_seconds = np.array(work, dtype=np.float64)
        """Both are NaN where unknown."""

    def tally(self, clip: int) -> tuple[Tally, int]:
        """The normalised texts that hold a clip, and its index among them."""
        return self._tallies[clip // _BLOCK], clip % _BLOCK

    def align(self, clip: int) -> Alignment:
        tally, index = self.tally(clip)
        return tally.align(index)

    @cached_property
    def words(self) -> Counts:
        return Counts.concatenate([tally.words for tally in self._tallies])

    @cached_property
    def chars(self) -> Counts:
        return Counts.concatenate([tally.chars for tally in self._tallies])

    @cached_property
    def mixed(self) -> Counts:
        return Counts.concatenate([tally.mixed for tally in self._tallies])

    @cached_property
    def partial(self) -> dict[int, str]:
        """Clips whose reference covers only a stretch, and which stretch."""
        return {
            n * _BLOCK + at: why for n, tally in enumerate(self._tallies) for at, why in tally.partial.items()
        }


def _transcripts_at(rivals: Sequence[Sequence[Attempt]], first: int, index: int) -> list[Text | None]:
    return [attempts[first + index].transcript for attempts in rivals]


class Evaluation:
    def __init__(self, data: RunData, config: Config) -> None:
        self.data, self.config, self.record, self.clips = data, config, data.record, data.clips
        self.names = [system.name for system in self.record.systems]
        self.notes: list[str] = []
        self.references: list[Text | None] = [clip.reference for clip in self.clips]
        """What each clip is scored against: on the basis of agreement, the baseline's transcript."""
        self.baseline = self._choose_baseline()
        """The system that the others are compared with, where there is no true reference."""
        self.basis: Literal["reference", "agreement"] = "agreement" if self.baseline else "reference"
        self.has_reference: Mask = np.array([text is not None for text in self.references], dtype=bool)
        self.scorer = scorer_for(self.record, config, agreement=self.baseline is not None)
        self._blocks = [self._prepared(first) for first in range(0, len(self.clips), _BLOCK)]
        self.headline = config.headline or self._blocks[0].headline
        """`wer`, or `cer` for a language that is scored by character."""
        self._series: dict[SeriesKey, Series] = {}

    def series(self, system: str, condition: str = BASE_CONDITION, repeat: int = 0) -> Series:
        key = system, condition, repeat
        if key not in self._series:
            rivals = [self.data.attempts(name, condition, repeat) for name in self.names if name != system]
            self._series[key] = Series(
                self.data.series[key],
                rivals,
                self._blocks,
                self.has_reference,
                confusions=(condition, repeat) == (BASE_CONDITION, 0),
            )
        return self._series[key]

    def rescored(self, attempts: Sequence[Attempt]) -> Series:
        """Other attempts, one for each clip, against the same references."""
        return Series(attempts, (), self._blocks, self.has_reference)

    def headline_counts(self, series: Series) -> Counts:
        return series.chars if self.headline == "cer" else series.words

    def prepared(self, clip: int) -> tuple[References, int]:
        """The prepared references that hold a clip, and its index among them."""
        return self._blocks[clip // _BLOCK], clip % _BLOCK

    def align(self, clip: int, hypothesis: Text | None) -> Alignment:
        references, index = self.prepared(clip)
        return references.align(index, hypothesis)

    def words(self, clip: int, text: Text | None) -> list[str]:
        """Any text, normalised as this clip's are."""
        references, index = self.prepared(clip)
        return references.words(index, text or "")

    def _prepared(self, first: int) -> References:
        texts = [text or "" for text in self.references[first : first + _BLOCK]]
        clips = self.clips[first : first + _BLOCK]
        languages = [clip.language or self.config.language for clip in clips]
        return self.scorer.prepare(texts, languages, [clip.duration for clip in clips])

    def _choose_baseline(self) -> str | None:
        check_baseline(self.config.baseline, self.names)
        if all(text is None for text in self.references):
            working = (name for name in self.names if any(a.status == "ok" for a in self.data.attempts(name)))
            baseline = self.config.baseline or next(working, self.names[0])
            self.references = [attempt.transcript for attempt in self.data.attempts(baseline)]
            return baseline
        copied = next((name for name in self.names if self._is_the_reference(name)), None)
        if copied:
            self.notes.append(
                f"The reference is identical to the output of {copied}, "
                "so the rates are agreement with it, not accuracy."
            )
        return copied

    def _is_the_reference(self, name: str) -> bool:
        return all(
            attempt.status == "ok" and plain(attempt.transcript).split() == plain(reference).split()
            for attempt, reference in zip(self.data.attempts(name), self.references, strict=True)
            if reference is not None
        ) and any(plain(reference) for reference in self.references)


def scorer_for(record: RunRecord, config: Config, *, agreement: bool = False) -> Scorer:
    """A baseline that stops early disagrees; it is no partial reference."""
    scoring = config.scoring
    partial_references = scoring.partial_references and not agreement
    return Scorer(scoring.normalizer, scoring.costs, record.equivalences, record.terms, partial_references)


def check_baseline(baseline: str | None, names: Sequence[str]) -> None:
    if baseline is not None and baseline not in names:
        raise InputError(
            f"the baseline '{baseline}' is not one of the systems. {did_you_mean(baseline, names)}"
        )
