"""The rates that heed who spoke and when, and what each needs. `scoring/speakers/` counts their errors."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from earmark.scoring.alignment import CountRow
from earmark.scoring.counts import Counts
from earmark.scoring.metrics.base import Metric, Pairs, Places
from earmark.scoring.scorer import References
from earmark.transcript import AnySegment, Seconds, Text, Transcript, as_transcript
from earmark.turns import stated_turns

TIME_COLLAR: Seconds = 5.0
"""How far from a reference word tcpWER still aligns a word of the hypothesis with it."""
WORD_TOLERANCE: Seconds = 0.2
"""How far a word's start may be off before it is mistimed."""
MILLISECONDS = 1000
SPEAKER_PARTS = 1_000_000
"""Counts are whole numbers, so JER counts each speaker in this many parts."""


class ClipErrors(NamedTuple):
    """One clip's counts, and where in the clip they lie and whose they are, if that can be said."""

    row: CountRow
    places: Places | None = None
    by_speaker: Mapping[str | None, CountRow] = {}
    """By the reference's labels. None holds the errors that are nobody's."""

    @staticmethod
    def of(table: NDArray[Any], labels: Sequence[str | None], places: Places | None = None) -> "ClipErrors":
        """Takes the four counts as rows, with a column for each speaker and a last one for nobody."""
        rows = np.column_stack([table, table.sum(axis=1)]).round().astype(np.int64).T.tolist()
        *own, total = (cast("CountRow", tuple(row)) for row in rows)
        return ClipErrors(total, places, dict(zip([*labels, None], own, strict=True)))


def speakers_in(text: Text | None) -> set[str | None]:
    """Returns the labels of those who speak. Speech without a label is one speaker's, None."""
    transcript = as_transcript(text)
    turns = transcript.speaker_turns or [turn for turn in transcript.segments if turn.text]
    return {turn.speaker for turn in turns} or ({None} if transcript.text else set())


def _has_words(transcript: Transcript) -> bool:
    return bool(transcript.text)


def _has_timed_segments(transcript: Transcript) -> bool:
    return (
        _has_words(transcript)
        and bool(transcript.segments)
        and all(
            each.start is not None and not (each.estimated and not _times_every_word(each))
            for each in transcript.segments
        )
    )


def _times_every_word(segment: AnySegment) -> bool:
    return bool(segment.words) and all(word.start is not None for word in segment.words)


def _has_timed_words(transcript: Transcript) -> bool:
    segments = transcript.segments
    return any(word.start is not None for each in segments for word in each.words) and all(
        each.start is not None for each in segments
    )


@dataclass(frozen=True, eq=False)
class SpeakerRate(Metric):
    """A metric that needs speakers or times on both sides."""

    name: str
    label: str
    unit: str
    counter: str
    """The `module:function` in `scoring.speakers` that counts one clip, imported when first needed."""
    is_met_by: Callable[[Transcript], bool]
    """Whether a transcript has the words or the times that it needs."""
    needs: str
    needs_speakers: bool = True
    is_detail: bool = False
    unit_size: int = 1
    error_size: float = 1
    kinds: tuple[str, str, str] = Metric.kinds
    is_over_all_words: bool = False
    """Whether its units are the reference's words, whose number no order of overlapping speech changes."""

    def obstacle(self, references: References) -> str | None:
        sources = references.transcripts.values()
        return None if any(map(self._is_given_by, sources)) else f"the reference has no {self.needs}"

    def count(self, pairs: Pairs) -> Counts:
        counts = Counts.of([(0, 0, 0, 0)] * len(pairs.hypotheses))
        for index in self._clips(pairs):
            found = resolve_name(f"earmark.scoring.speakers.{self.counter}")(pairs, index)
            counts[index], pairs.tally.memo[self, index] = found.row, found
            if self.is_over_all_words and index in pairs.tally.untangled:
                counts.size[index] = pairs.tally.mixed.size[index]
        return counts

    def places(self, pairs: Pairs, index: int) -> Places | None:
        found = self.errors_in(pairs, index)
        return found.places if found else None

    def errors_in(self, pairs: Pairs, index: int) -> ClipErrors | None:
        """Returns what `count` found in one clip, or None if it was not counted there."""
        return pairs.tally.memo.get((self, index))

    def _clips(self, pairs: Pairs) -> list[int]:
        """Returns the clips that it is counted on: none, unless the system gives what it needs."""
        sources = pairs.references.sources
        clips = [at for at, each in enumerate(sources) if _is_blank(each) or self._is_given_by(each)]
        is_labelled = is_silent = None
        for index in clips:
            hypothesis = as_transcript(pairs.hypotheses[index])
            if _is_blank(hypothesis):
                continue
            if not self.is_met_by(hypothesis) or (self.needs_speakers and hypothesis.split_speakers):
                return []
            is_silent, is_labelled = False, is_labelled or speakers_in(hypothesis) != {None}
        return clips if is_labelled or is_silent is None or not self.needs_speakers else []

    def _is_given_by(self, reference: Text) -> bool:
        if not isinstance(reference, Transcript) or not self.is_met_by(reference):
            return False
        return not self.needs_speakers or not (reference.split_speakers or None in speakers_in(reference))


def _is_blank(text: Text) -> bool:
    return not (text.text or text.speaker_turns) if isinstance(text, Transcript) else not text


CPWER = SpeakerRate(
    "cpwer",
    "cpWER",
    "word",
    "word_errors:cp_errors",
    _has_words,
    "words with speakers",
    is_over_all_words=True,
)
TCPWER = SpeakerRate(
    "tcpwer",
    "tcpWER",
    "word",
    "word_errors:tcp_errors",
    _has_timed_segments,
    "words with speakers and times",
    is_detail=True,
    is_over_all_words=True,
)
WDER = SpeakerRate(
    "wder", "WDER", "word", "word_errors:misattributed_words", _has_words, "words with speakers"
)
DER = SpeakerRate(
    "der",
    "DER",
    "second",
    "diarization:diarization_errors",
    lambda transcript: bool(stated_turns(transcript)),
    "speakers' turns with times of their own",
    unit_size=MILLISECONDS,
    error_size=MILLISECONDS,
    kinds=("confusion", "missed", "false alarm"),
)
JER = replace(
    DER,
    name="jer",
    label="JER",
    unit="speaker",
    counter="diarization:jaccard_errors",
    is_detail=True,
    unit_size=SPEAKER_PARTS,
    error_size=SPEAKER_PARTS,
)
SPEAKER_COUNT = SpeakerRate(
    "speaker-count",
    "speaker count error",
    "speaker",
    "diarization:miscounted_speakers",
    lambda transcript: not _is_blank(transcript),
    "speakers",
    is_detail=True,
    kinds=("confusion", "too few", "too many"),
)
MISTIMED = SpeakerRate(
    "mistimed",
    "mistimed word rate",
    "word",
    "word_errors:mistimed_words",
    _has_timed_words,
    "word times",
    needs_speakers=False,
)
SPEAKER_RATES = (CPWER, TCPWER, WDER, DER, JER, SPEAKER_COUNT, MISTIMED)
