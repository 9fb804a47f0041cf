"""A `text` with `segments` or `words`, from OpenAI, Mistral, ElevenLabs, Whisper's tools or Earmark."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from earmark.datasets.transcripts.vendors.replies import (
    Json,
    by_channel,
    in_time_order,
    label,
    reply_of,
    segment_of,
    transcript_of,
    word_of,
)
from earmark.transcript import AnySegment, Transcript
from earmark.turns import Spoken, segments_of


@reply_of("OpenAI, ElevenLabs or Whisper")
def read(reply: Json) -> Transcript:
    """Reads the text, with any segments and words."""
    if "transcripts" in reply:  # ElevenLabs' channels.
        return in_time_order([_channel(each, label(each["channel_index"])) for each in reply["transcripts"]])
    transcript = _channel(reply, None)
    if len({word.get("channel_index") for word in reply.get("words") or ()}) > 1:
        return replace(in_time_order(by_channel(transcript.segments)), language=transcript.language)
    return replace(transcript, split_speakers=reply.get("split_speakers") is True)


def _channel(reply: Json, name: str | None) -> Transcript:
    segments = [segment for part in reply.get("segments") or () for segment in _segments(part)]
    if not any(segment.words for segment in segments) and (words := list(_words(reply, None, name))):
        segments = list(segments_of(_with_speakers(words, segments)))
    text = reply["text"].strip() if "text" in reply or not {"segments", "words"} & reply.keys() else None
    if any(part.get("type") == "transcript.text.segment" for part in reply.get("segments") or ()):
        text = None  # OpenAI's diarized text may have the speakers' names in it.
    for event in reply.get("words") or ():
        if text and event.get("type") == "audio_event":
            text = text.replace(event["text"], "", 1)
    return transcript_of(text, segments, reply.get("language") or reply.get("language_code"))


def _with_speakers(words: list[Spoken], segments: list[AnySegment]) -> list[Spoken]:
    """Gives words that name no speaker that of the last segment to start before their middle."""
    turns = sorted((each.start, each.speaker) for each in segments if each.start is not None and each.speaker)
    if not turns or any(each.speaker for each in words):
        return words
    named, speaker = [], turns[0][1]
    for each in words:
        if each.word.start is not None and each.word.end is not None:
            middle = (each.word.start + each.word.end) / 2
            speaker = turns[max(bisect_left(turns, (middle,)) - 1, 0)][1]
        named.append(each._replace(speaker=speaker))
    return named


def _segments(part: Json) -> tuple[AnySegment, ...]:
    """One segment, or one for each speaker where its words have several."""
    speaker, channel = _speaker(part), label(part.get("channel"))
    words = list(_words(part, speaker, channel))
    whole = word_of(part["text"], *_times(part))
    if len({each.speaker for each in words}) > 1:
        return transcript_of(whole.text, segments_of(words)).segments
    language, logprob = part.get("language"), part.get("avg_logprob")
    segment = segment_of(
        whole,
        (each.word for each in words),
        language=language if isinstance(language, str) else None,
        avg_logprob=logprob if isinstance(logprob, int | float) else None,
        speaker=words[0].speaker if words else speaker,
        channel=channel,
        estimated=part.get("estimated") is True,
    )
    return (segment,)


def _words(part: Json, speaker: str | None, channel: str | None) -> Iterator[Spoken]:
    """A segment's words, each with its speaker."""
    # WhisperX gives neither times nor a speaker to a word that it could not align.
    for word in part.get("words") or ():
        if word.get("type", "word") == "word" and not (text := word.get("word", word.get("text"))).isspace():
            speaker = _speaker(word) or speaker
            timed = word_of(text, *_times(word), _confidence(word))
            yield Spoken(timed, speaker, label(word.get("channel_index")) or channel)


def _speaker(item: Json) -> str | None:
    speaker = item.get("speaker", item.get("speaker_id", item.get("speakerId")))
    return label(speaker.get("name") or speaker["id"] if isinstance(speaker, dict) else speaker)


def _times(item: Json) -> tuple[object, object]:
    if "end_ms" in item:
        return item["start_ms"] / 1000, item["end_ms"] / 1000
    start = item.get("start", item.get("start_time"))
    return start, None if start is None else item.get("end", item.get("end_time"))


def _confidence(word: Json) -> object:
    if (logprob := word.get("logprob")) is not None:
        return math.exp(logprob)
    return word.get("probability", word.get("confidence", word.get("score")))
