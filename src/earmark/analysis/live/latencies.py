"""One system's live measurements, clip by clip, from its streams and the times of the speech."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple, TypeAlias

import msgspec
import numpy as np

from earmark.analysis.evaluation import Evaluation, Series
from earmark.analysis.live.settling import Settling, final_time, settle
from earmark.arrays import Floats, Ints, Mask
from earmark.records import Attempt, SpeechTimes
from earmark.runfolder.data import SPEECH_TABLE
from earmark.scoring.alignment import edits
from earmark.scoring.speakers.conversation import Conversation
from earmark.scoring.tokens import Tokens
from earmark.scoring.units import mixed_units
from earmark.streams import LIVE, STALL_SECONDS, Stream
from earmark.transcript import Seconds, Segment, Transcript, as_transcript

Wait: TypeAlias = Literal["first_word", "word_delay", "final", "after_clip", "connect"]


class Waits(NamedTuple):
    """Measurements of one kind, each with the index of its clip."""

    seconds: Floats
    clips: Ints


@dataclass(frozen=True)
class Latencies:
    """A system's measurements. The columns have an entry for each clip."""

    series: Series
    waits: dict[Wait, Waits]
    shown: Floats
    changed: Floats
    """How many words were ever on screen, and how many of those did not stay."""
    stalled: Mask
    retried: Mask
    replayed: Mask
    late: Mask
    """This machine was too busy to time the stream that was kept."""

    @property
    def is_fair(self) -> bool:
        """Whether at most a tenth of its streams were timed on a busy machine."""
        return bool(self.late.sum() <= self.series.ok.sum() / 10)


def stream_of(attempt: Attempt) -> Stream | None:
    return msgspec.convert(attempt.details[LIVE], Stream) if LIVE in attempt.details else None


def measure_live(evaluation: Evaluation) -> dict[str, Latencies]:
    """Measures each live system, by its name."""
    speech = evaluation.data.table(SPEECH_TABLE, SpeechTimes)
    names = [system.name for system in evaluation.record.systems if system.is_live]
    return {name: measure(evaluation, evaluation.series(name), speech) for name in names}


def measure(evaluation: Evaluation, series: Series, speech: Sequence[SpeechTimes]) -> Latencies:
    """Measures every stream. One that stalled or failed counts as the slowest, so that it never helps."""
    kinds: tuple[Wait, ...] = "first_word", "word_delay", "final", "after_clip", "connect"
    found: dict[Wait, list[tuple[Seconds, int]]] = {kind: [] for kind in kinds}
    shown, changed = np.zeros((2, len(speech)))
    stalled, retried, replayed, late = np.zeros((4, len(speech)), dtype=bool)
    for clip, (attempt, times) in enumerate(zip(series.attempts, speech, strict=True)):
        stalled[clip], replayed[clip] = attempt.stalls > 0, attempt.replays > 0
        retried[clip] = attempt.retries > 0 or attempt.status == "failed"
        late[clip] = attempt.short_of_cpu_seconds > 0
        own: dict[Wait, list[Seconds]] = {}
        if stream := stream_of(attempt):
            settling = settle(stream, partial(evaluation.words, clip))
            shown[clip], changed[clip] = len(settling.words) + settling.changed, settling.changed
            own = _stream_waits(stream, settling, times, attempt.audio_seconds or 0.0)
            if evaluation.clips[clip].reference is not None and series.scored[clip]:
                own["word_delay"] = _word_delays(evaluation, series, clip, settling, times)
        if attempt.status == "failed" or attempt.stalls:
            own |= {"after_clip": [np.inf], "final": [np.inf]}
        if attempt.status == "failed" and times.speech:
            own["first_word"] = [np.inf]
        for kind, waits in own.items():
            found[kind] += [(wait, clip) for wait in waits]
    waits_by_kind = {kind: _waits(each if series.ok.any() else []) for kind, each in found.items()}
    return Latencies(series, waits_by_kind, shown, changed, stalled, retried, replayed, late)


def _waits(found: Sequence[tuple[Seconds, int]]) -> Waits:
    seconds, clips = np.array(found, dtype=np.float64).reshape(-1, 2).T
    slowest = seconds[np.isfinite(seconds)].max(initial=STALL_SECONDS)
    return Waits(np.minimum(seconds, slowest).round(4), clips.astype(np.int64))


def _stream_waits(
    stream: Stream, settling: Settling, times: SpeechTimes, duration: Seconds
) -> dict[Wait, list[Seconds]]:
    waits: dict[Wait, list[Seconds]] = {"after_clip": [final_time(stream) - duration]}
    if stream.connect_seconds is not None:
        waits["connect"] = [stream.connect_seconds]
    if times.speech:
        start, end = map(times.as_played, times.speech)
        waits["first_word"] = [(stream.ended if settling.first is None else settling.first) - start]
        waits["final"] = [final_time(stream) - end]
    return waits


def _word_delays(
    evaluation: Evaluation, series: Series, clip: int, settling: Settling, times: SpeechTimes
) -> list[Seconds]:
    """Returns how long after its end each rightly heard word came to stay, where its end is known."""
    is_timed = any(word.end is not None for word in as_transcript(evaluation.references[clip]).words)
    if not (is_timed or times.words) or not settling.words:
        return []
    pair = Conversation.of(*series.pairs(clip))
    said, heard = pair.reference.tokens, pair.hypothesis.tokens
    ends = _ends(said) if is_timed else _aligned_ends(evaluation, clip, said.texts, times)
    shown = evaluation.link(clip, " ".join(settling.words), heard.texts)
    return [
        max(settling.since[shown.first[there] : shown.stop[there]]) - times.as_played(ends[here])
        for here, there in zip(*(places.tolist() for places in pair.aligned), strict=True)
        if here in ends and said.texts[here] == heard.texts[there]
    ]


def _ends(tokens: Tokens) -> dict[int, Seconds]:
    """Maps each token's place to the end of the word that it came from, if that is stated."""
    ends = (tokens.words[stop - 1].end for stop in tokens.stop.tolist())
    return {place: end for place, end in enumerate(ends) if end is not None}


def _aligned_ends(
    evaluation: Evaluation, clip: int, reference: Sequence[str], times: SpeechTimes
) -> dict[int, Seconds]:
    """Maps the reference's tokens that the aligner has too, by their places, to its times for them."""
    aligned = Transcript.of([Segment.of(times.words)])
    texts = mixed_units(" ".join(evaluation.words(clip, aligned)))
    ends = _ends(evaluation.link(clip, aligned, texts))
    blocks = edits(reference, texts).as_matching_blocks()
    return {block.a + step: ends[block.b + step] for block in blocks for step in range(block.size)}
