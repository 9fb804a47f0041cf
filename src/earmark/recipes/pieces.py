"""Audio of any length through a model that takes only so much: cut at pauses, then stitched."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import regex

from earmark.audio import pauses
from earmark.audio.sound import Sound
from earmark.backends.hosted.failures import TooLong
from earmark.backends.model import Model
from earmark.backends.operations import Transcribe
from earmark.errors import StepFailed
from earmark.recipes.base import Runner, together
from earmark.scoring.units import UNSPACED
from earmark.transcript import Seconds, Segment, Span, Transcript

# Below this length, output that hits the limit is a loop and not a lot of speech.
SHORTEST_TRUNCATED: Seconds = 10
_SHORTEST_REFUSED: Seconds = 3
# A little over half, which leaves room to look for a pause.
SPLIT_SHARE = 0.6
_NO_SPACE_BETWEEN = regex.compile(f"[{UNSPACED}。、，！？]{{2}}")


async def transcribe_in_pieces(
    runner: Runner, model: Model, operation: Transcribe, sound: Sound, max_seconds: Seconds | None = None
) -> Transcript:
    """Transcribes a sound of any length, in pieces where it is too long for the model.

    For a service, `max_seconds` may be above the back end's cautious default: too much is split again.
    """
    limit = max_seconds or model.traits.max_seconds
    if not model.hosted:
        limit = min(limit, model.traits.max_seconds)
    if sound.duration > limit:
        spans = await find_pieces(runner, sound, limit)
        parts = await together(
            transcribe_in_pieces(runner, model, operation, sound.cut(*span), limit) for span in spans
        )
        return stitch(spans, parts)
    whole = await _in_one_step(runner, model, operation, sound)
    spans = await _between_silences(runner, model, sound)
    if len(spans) < 2 or all(_has_words(whole, span) for span in spans):
        return whole
    parts = await together(_in_one_step(runner, model, operation, sound.cut(*span)) for span in spans)
    return stitch(spans, parts)


async def _between_silences(runner: Runner, model: Model, sound: Sound) -> list[Span]:
    """Finds the stretches that this model might pass over. Each has sound in it."""
    silence = model.traits.derailing_silence
    if silence is None or sound.duration <= silence:
        return []
    return await runner.compute(pauses.cut_at_silences, 1, sound, list[Span], min_seconds=silence)


def _has_words(transcript: Transcript, span: Span) -> bool:
    return any(span[0] <= word.start < span[1] for word in transcript.timed_words)


async def _in_one_step(runner: Runner, model: Model, operation: Transcribe, sound: Sound) -> Transcript:
    """Transcribes a sound whole, unless the model refuses it or cuts its answer short."""
    try:
        transcript = await runner.step(model, operation, sound)
        if not transcript.truncated or sound.duration < SHORTEST_TRUNCATED:
            return transcript
    except TooLong:
        if sound.duration < _SHORTEST_REFUSED:
            raise
    return await transcribe_in_pieces(runner, model, operation, sound, SPLIT_SHARE * sound.duration)


async def find_pieces(runner: Runner, sound: Sound, max_seconds: Seconds) -> list[Span]:
    spans = await runner.compute(pauses.cut_at_pauses, 1, sound, list[Span], max_seconds=max_seconds)
    if len(spans) < 2 and sound.duration > max_seconds:
        raise StepFailed(f"found no way to cut {sound.duration:.2f} s into pieces of {max_seconds:g} s")
    return spans


def stitch(spans: Sequence[Span], parts: Sequence[Transcript]) -> Transcript:
    """Joins the transcripts of a sound's pieces into one, on the whole sound's clock."""
    parts, split_speakers = speakers_apart(parts)
    segments = (segment for span, part in zip(spans, parts, strict=True) for segment in placed(part, span))
    text = join_texts([part.text for part in parts])
    return Transcript(text, tuple(segments), main_language(parts), split_speakers=split_speakers)


def placed(part: Transcript, span: Span) -> list[Segment]:
    """Moves a piece's segments to the whole sound's clock.

    One without times gets the piece's, as an estimate.
    """
    start, end = span
    if timed := part.timed_segments:
        return [segment.shifted(start) for segment in timed]
    untimed = part.segments or [Segment(part.text.strip(), None, None, part.language)]
    return [
        Segment(each.text, start, end, each.language, each.avg_logprob, each.speaker, (), each.channel, True)
        for each in untimed
        if each.text
    ]


def speakers_apart(parts: Sequence[Transcript]) -> tuple[Sequence[Transcript], bool]:
    """Gives each request's speakers labels of their own, and says whether several requests had any.

    A label holds only within one request: speaker A of the second piece need not be A of the first.
    """
    if sum(any(segment.speaker for segment in part.segments) for part in parts) < 2:
        return parts, any(part.split_speakers for part in parts)

    def relabelled(part: Transcript, number: int) -> Transcript:
        own = (replace(each, speaker=each.speaker and f"{number}.{each.speaker}") for each in part.segments)
        return replace(part, segments=tuple(own))

    return [relabelled(part, number) for number, part in enumerate(parts, 1)], True


def main_language(parts: Sequence[Transcript]) -> str | None:
    """Returns the language that most of the text is in."""
    written: Counter[str] = Counter()
    for part in parts:
        if part.language:
            written[part.language] += len(part.text)
    return max(written, key=written.__getitem__, default=None)


def join_texts(texts: Sequence[str]) -> str:
    """Joins texts with a space between, except inside text that is written without spaces."""
    joined: list[str] = []
    for text in filter(None, map(str.strip, texts)):
        if joined and not _NO_SPACE_BETWEEN.fullmatch(joined[-1][-1] + text[0]):
            joined.append(" ")
        joined.append(text)
    return "".join(joined)
