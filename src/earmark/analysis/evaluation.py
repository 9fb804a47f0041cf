"""A run, scored: each system's counts and timings as columns with one entry per clip."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from earmark.arrays import Mask
from earmark.config.schema import Config
from earmark.datasets.dataset import some
from earmark.errors import InputError, did_you_mean
from earmark.records import BASE_CONDITION, Attempt, RunRecord
from earmark.runfolder.data import RunData, SeriesKey
from earmark.scoring.alignment import Alignment
from earmark.scoring.counts import Counts
from earmark.scoring.metrics import METRICS, edit_rate_for, headline_for, obstacle_to
from earmark.scoring.metrics.base import Metric, Pairs
from earmark.scoring.metrics.edit_rates import CER, MIXED, WER, EditRate
from earmark.scoring.metrics.speaker_rates import DER
from earmark.scoring.normalizers import is_character_scored
from earmark.scoring.partial import all_run_on
from earmark.scoring.regions import scored_regions
from earmark.scoring.scorer import References, Scorer
from earmark.scoring.tally import Tally
from earmark.transcript import Text, as_transcript, plain

if TYPE_CHECKING:
    from earmark.scoring.tokens import Tokens

_BLOCK = 50_000


class Series:
    """One system under one condition and repeat. Select clips with a mask: `series.words[series.scored]`."""

    def __init__(
        self,
        attempts: Sequence[Attempt],
        blocks: Sequence[References],
        has_reference: Mask,
        *,
        confusions: bool = False,
    ) -> None:
        self.attempts = attempts
        self.blocks: list[Pairs] = []
        """Its clips, some tens of thousands at a time."""
        self._counts: dict[Metric, Counts] = {}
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
            hypotheses = _Hypotheses(attempts, range(first, first + len(some)))
            self.blocks.append(Pairs(references, hypotheses, references.count(texts, noted)))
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

    def counts(self, metric: Metric) -> Counts:
        """Each clip's reference units and errors. Metrics that count alike here give the same object."""
        if metric not in self._counts:
            parts = [metric.count(pairs) for pairs in self.blocks]
            is_words = all(part is pairs.tally.words for part, pairs in zip(parts, self.blocks, strict=True))
            self._counts[metric] = self.words if is_words and metric is not WER else Counts.concatenate(parts)
        return self._counts[metric]

    def has(self, metric: Metric) -> bool:
        """Whether the clips that it finished give a figure. Without speakers, there is no rate by speaker."""
        return bool(self.counts(metric).size[self.ok & self.scored].any())

    def scored_blocks(self) -> Iterator[tuple[int, Pairs, Mask]]:
        """Yields each block's first clip, the block, and which of its clips are scored."""
        for first, pairs in zip(range(0, len(self.scored), _BLOCK), self.blocks, strict=True):
            yield first, pairs, self.scored[first : first + _BLOCK]

    def pairs(self, clip: int) -> tuple[Pairs, int]:
        """The block that holds a clip, and its index there."""
        return self.blocks[clip // _BLOCK], clip % _BLOCK

    def tally(self, clip: int) -> tuple[Tally, int]:
        """The normalised texts that hold a clip, and its index among them."""
        return self.blocks[clip // _BLOCK].tally, clip % _BLOCK

    def align(self, clip: int) -> Alignment:
        tally, index = self.tally(clip)
        return tally.align(index)

    @property
    def words(self) -> Counts:
        return self.counts(WER)

    @property
    def chars(self) -> Counts:
        return self.counts(CER)

    @cached_property
    def partial(self) -> dict[int, str]:
        """Clips whose reference covers only a part, and which part."""
        tallies = (pairs.tally for pairs in self.blocks)
        return {n * _BLOCK + at: why for n, tally in enumerate(tallies) for at, why in tally.partial.items()}


class _Hypotheses(Sequence[Text | None]):
    """Some attempts' transcripts, which stay on disk until a metric asks for one."""

    def __init__(self, attempts: Sequence[Attempt], clips: range) -> None:
        self._attempts, self._clips = attempts, clips

    def __len__(self) -> int:
        return len(self._clips)

    def __getitem__(self, index: Any) -> Any:
        clips = self._clips[index]
        if isinstance(clips, range):
            return _Hypotheses(self._attempts, clips)
        return self._attempts[clips].transcript


class Evaluation:
    """A run's references and systems, each system scored when it is first asked for."""

    def __init__(self, data: RunData, config: Config) -> None:
        self.data, self.config, self.record, self.clips = data, config, data.record, data.clips
        self.names = [system.name for system in self.record.systems]
        self.notes: list[str] = []
        self.references: list[Text | None] = [clip.reference for clip in self.clips]
        """What each clip is scored against: on the basis of agreement, the baseline's transcript."""
        has_own_references = any(text is not None for text in self.references)
        self.baseline = self._choose_baseline()
        """The system that the others are compared with, where there is no true reference."""
        self.basis: Literal["reference", "agreement"] = "agreement" if self.baseline else "reference"
        self.has_reference: Mask = np.array([text is not None for text in self.references], dtype=bool)
        self.scorer = scorer_for(self.record, config, agreement=not has_own_references)
        self._blocks = [self._prepared(first) for first in range(0, len(self.clips), _BLOCK)]
        self.headline = headline_for(self._blocks, config.headline or self._headline_without_words())
        """The metric that decides."""
        self.edit_rate = self.headline if isinstance(self.headline, EditRate) else edit_rate_for(self._blocks)
        """The units in which texts are aligned and shown: the headline's, or those that suit the script."""
        self.metrics = [metric for metric in METRICS.values() if not obstacle_to(metric, self._blocks)]
        """All that these references can give."""
        self._series: dict[SeriesKey, Series] = {}
        self.doubt = self._doubt()
        """Why no rate is given, where the references may be partial and the user has not said."""
        if self.doubt:
            self.has_reference[:] = False
            self._series.clear()

    def series(self, system: str, condition: str = BASE_CONDITION, repeat: int = 0) -> Series:
        key = system, condition, repeat
        if key not in self._series:
            confusions = (condition, repeat) == (BASE_CONDITION, 0) and self.edit_rate is WER
            self._series[key] = Series(
                self.data.series[key], self._blocks, self.has_reference, confusions=confusions
            )
        return self._series[key]

    def rescored(self, attempts: Sequence[Attempt]) -> Series:
        """Other attempts, one for each clip, against the same references."""
        return Series(attempts, self._blocks, self.has_reference)

    @property
    def heard(self) -> Mask:
        """The clips on which any system is scored. A run that stops early leaves others."""
        heard: Mask = np.logical_or.reduce([self.series(name).scored for name in self.names])
        return heard

    @cached_property
    def languages(self) -> list[str | None]:
        """Each clip's language, as tagged or guessed."""
        return [language for references in self._blocks for language in references.languages]

    def is_by_character(self, clip: int) -> bool:
        """Whether a clip's texts are compared by character, where they are shown or settled by ear."""
        if self.edit_rate is not MIXED:
            return self.edit_rate is CER
        references, index = self.prepared(clip)
        return is_character_scored(references.languages[index])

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

    def link(self, clip: int, source: Text | None, tokens: Sequence[str]) -> "Tokens":
        """Links tokens of any text of this clip to the words that they came from."""
        references, index = self.prepared(clip)
        return references.link(index, source, tokens)

    def _prepared(self, first: int) -> References:
        texts = [text or "" for text in self.references[first : first + _BLOCK]]
        languages = [clip.language or self.config.language for clip in self.clips[first : first + _BLOCK]]
        return self.scorer.prepare(
            texts, languages, scored_regions(self.record, self.clips[first : first + _BLOCK])
        )

    def _headline_without_words(self) -> str | None:
        """Names DER where the references, or all the systems, say only who spoke when."""
        if obstacle_to(DER, self._blocks):
            return None
        firsts = (
            next((each.transcript for each in self.data.attempts(name) if each.transcript), None)
            for name in self.names
        )
        is_wordless = not any(map(plain, self.references)) or all(
            as_transcript(each).has_only_turns for each in firsts
        )
        return DER.name if is_wordless else None

    def _doubt(self) -> str | None:
        # sclite scores every word of a hypothesis, and its costs are chosen in order to agree with it.
        if (
            self.baseline
            or self.config.scoring.partial_references is not None
            or self.scorer.costs != "uniform"
        ):
            return None
        by_block = zip(*(self.series(name).blocks for name in self.names), strict=True)
        ids = [
            self.clips[number * _BLOCK + index].id
            for number, systems in enumerate(by_block)
            for index in all_run_on(systems[0].references.texts, [pairs.tally.hyps for pairs in systems])
        ]
        if not ids:
            return None
        return (
            f"Every transcript goes on far past the reference in {some(ids)}, so no error rate is given. "
            "If the reference covers only part of the recording, add --partial-references. If it is whole "
            "and the rest was invented, add --no-partial-references."
        )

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
            attempt.status == "ok" and _is_copy(attempt.transcript, reference)
            for attempt, reference in zip(self.data.attempts(name), self.references, strict=True)
            if reference is not None
        ) and any(plain(reference) for reference in self.references)


def _is_copy(hypothesis: Text | None, reference: Text) -> bool:
    """Whether two transcripts have the same words, and the same speakers and times where both give those."""
    if plain(hypothesis).split() != plain(reference).split():
        return False
    if isinstance(hypothesis, str | None) or isinstance(reference, str):
        return True
    details = (
        [
            [each.speaker for each in side.segments if each.speaker],
            [(each.start, each.end) for each in side.timed_words or side.timed_segments],
        ]
        for side in (hypothesis, reference)
    )
    return all(one == other or not (one and other) for one, other in zip(*details, strict=True))


def scorer_for(record: RunRecord, config: Config, *, agreement: bool = False) -> Scorer:
    """The scorer for these settings. A baseline that stops early disagrees; it is no partial reference."""
    scoring = config.scoring
    partial_references = bool(scoring.partial_references) and not agreement
    return Scorer(
        scoring.normalizer,
        scoring.costs,
        record.equivalences,
        record.terms,
        partial_references,
        scoring.optional_words,
        collar=scoring.collar,
        uem=record.scored_regions,
    )


def check_baseline(baseline: str | None, names: Sequence[str]) -> None:
    if baseline is not None and baseline not in names:
        raise InputError(
            f"the baseline '{baseline}' is not one of the systems. {did_you_mean(baseline, names)}"
        )
