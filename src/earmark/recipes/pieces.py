"""Audio of any length through a model that takes only so much: cut at pauses, then stitched."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import regex

from earmark.audio import pauses
from earmark.audio.sound import Sound
from earmark.backends.hosted.failures import TooLong
from earmark.backends.model import Model
from earmark.errors import StepFailed
from earmark.recipes.base import Runner, together
from earmark.scoring.units import UNSPACED
from earmark.transcript import Seconds, Segment, Span, Transcript

# Below this length, output that hits the limit is a loop and not a lot of speech.
_SHORTEST_TRUNCATED: Seconds = 10
_SHORTEST_REFUSED: Seconds = 3
# A little over half, which leaves room to look for a pause.
_SPLIT_SHARE = 0.6
_NO_SPACE_BETWEEN = regex.compile(f"[{UNSPACED}。、，！？]{{2}}")


async def transcribe_in_pieces(
    runner: Runner, model: Model, sound: Sound, max_seconds: Seconds | None = None, **params: Any
) -> Transcript:
    """For a service, `max_seconds` may be above the back end's cautious default: too much is split again."""
    limit = max_seconds or model.traits.max_seconds
    if not model.hosted:
        limit = min(limit, model.traits.max_seconds)
    if sound.duration > limit:
        spans = await find_pieces(runner, sound, limit)
        parts = await together(
            transcribe_in_pieces(runner, model, sound.cut(*span), limit, **params) for span in spans
        )
        return stitch(spans, parts)
    try:
        transcript = await runner.step(model, "transcribe", sound, Transcript, **params)
        if not transcript.truncated or sound.duration < _SHORTEST_TRUNCATED:
            return transcript
    except TooLong:
        if sound.duration < _SHORTEST_REFUSED:
            raise
    return await transcribe_in_pieces(runner, model, sound, _SPLIT_SHARE * sound.duration, **params)


async def find_pieces(runner: Runner, sound: Sound, max_seconds: Seconds) -> list[Span]:
    spans = await runner.compute(pauses.cut_at_pauses, 1, sound, list[Span], max_seconds=max_seconds)
    if len(spans) < 2 and sound.duration > max_seconds:
        raise StepFailed(f"found no way to cut {sound.duration:.2f} s into pieces of {max_seconds:g} s")
    return spans


def stitch(spans: Sequence[Span], parts: Sequence[Transcript]) -> Transcript:
    """One transcript on the whole sound's clock. A piece without times becomes one segment."""
    segments: list[Segment] = []
    spoken: Counter[str] = Counter()
    for (start, end), part in zip(spans, parts, strict=True):
        if part.segments:
            segments += (segment.shifted(start) for segment in part.segments)
        elif part.text.strip():
            segments.append(Segment(part.text.strip(), start, end, part.language))
        if part.language:
            spoken[part.language] += len(part.text)
    language = spoken.most_common(1)[0][0] if spoken else None
    return Transcript(join_texts([part.text for part in parts]), tuple(segments), language)


def join_texts(texts: Sequence[str]) -> str:
    """With a space between, except inside text that is written without spaces."""
    joined: list[str] = []
    for text in filter(None, map(str.strip, texts)):
        if joined and not _NO_SPACE_BETWEEN.fullmatch(joined[-1][-1] + text[0]):
            joined.append(" ")
        joined.append(text)
    return "".join(joined)
