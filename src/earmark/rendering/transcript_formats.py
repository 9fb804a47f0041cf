"""One attempt as a file in each of the formats that `transcribe` writes."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise

import msgspec

from earmark.datasets.transcripts.speaker_labels import NUMBERED, find_speakers, split_label
from earmark.records import Attempt
from earmark.rendering.cues import Cue, cues_of
from earmark.rendering.figures import clock
from earmark.rendering.markdown import escape
from earmark.transcript import Seconds, Segment, Transcript, as_transcript, plain

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# SRT has no way to escape, so a word joiner, which is not drawn, breaks up what a player would obey.
_SRT_MARKUP = re.compile(r"<(?=/?[A-Za-z])|\{(?=\\|\w:)|\\(?=[Nnh])|--(?=>)|&(?=#?\w+;)")


def _segments(attempt: Attempt) -> list[Segment]:
    """Returns timed segments that hold all of the text, each on one line.

    Text without times takes the whole clip.
    """
    transcript = as_transcript(attempt.transcript)
    segments, words = transcript.timed_segments, transcript.timed_words
    if not segments:
        segments = _spread(transcript, attempt.audio_seconds or 0.0)
    elif words and "".join(transcript.text.split()) != "".join("".join(e.text for e in segments).split()):
        # Some services leave the punctuation off their timed words.
        segments = (Segment(transcript.text, words[0].start, words[-1].end, words=tuple(words)),)
    return [
        replace(
            each,
            text=text,
            language=each.language or transcript.language,
            speaker=each.speaker and _one_line(each.speaker),
        )
        for each in segments
        if (text := _one_line(each.text))
    ]


def _spread(transcript: Transcript, duration: Seconds) -> tuple[Segment, ...]:
    """Shares the clip's time out among untimed turns, by their length."""
    if not any(each.speaker for each in transcript.segments):
        return (Segment(transcript.text, 0.0, duration),)
    ends = list(accumulate((len(each.text) for each in transcript.segments), initial=0))
    times = pairwise(duration * end / (ends[-1] or 1) for end in ends)
    return tuple(
        Segment(each.text, *span, speaker=each.speaker, estimated=True)
        for each, span in zip(transcript.segments, times, strict=True)
    )


def _one_line(text: str) -> str:
    return " ".join(_CONTROL.sub(" ", text).split())


def _with_labels(parts: Sequence[tuple[str | None, Sequence[str]]]) -> list[str]:
    """Joins each part's lines, after `Name: ` where there are several speakers.

    If their names would be read back as speech, the speakers are numbered instead.
    """
    speakers = list(dict.fromkeys(speaker for speaker, _ in parts if speaker))

    def written(names: Sequence[str]) -> list[str]:
        labels: dict[str | None, str] = {own: f"{name}: " for own, name in zip(speakers, names, strict=False)}
        return [labels.get(speaker, "") + "\n".join(lines) for speaker, lines in parts]

    if len(speakers) < 2:
        return written([])
    names = [f"Speaker {each}" if NUMBERED.fullmatch(f"Speaker {each}") else each for each in speakers]
    texts = written(names)
    read_back = find_speakers([split_label(line)[0] for text in texts for line in text.split("\n")])
    is_clear = len(read_back.intersection(names)) == len(speakers)
    return texts if is_clear else written([f"Speaker {number + 1}" for number in range(len(speakers))])


def _txt(attempt: Attempt) -> str:
    return "".join(f"{line}\n" for line in _with_labels([(s.speaker, [s.text]) for s in _segments(attempt)]))


def _md(attempt: Attempt) -> str:
    paragraphs = [f"# {escape(attempt.clip)}"]
    for each in _segments(attempt):
        labels = map(escape, filter(None, [each.speaker, each.language]))
        head = "|".join([f"{clock(each.start)}~{clock(each.end)}", *labels])
        paragraphs.append(f"[{head}] {escape(each.text)}")
    return "\n\n".join(paragraphs) + "\n"


def _srt(attempt: Attempt, line_width: int) -> str:
    cues = _cues(attempt, line_width)
    texts = _with_labels([(cue.speaker, cue.lines) for cue in cues])
    return "".join(
        f"{number}\n{_times(cue).replace('.', ',')}\n" + _SRT_MARKUP.sub("\\g<0>\u2060", text) + "\n\n"
        for number, (cue, text) in enumerate(zip(cues, texts, strict=True), 1)
    )


def _vtt(attempt: Attempt, line_width: int) -> str:
    blocks = ["WEBVTT"]
    for cue in _cues(attempt, line_width):
        voice = f"<v {html.escape(cue.speaker, quote=False)}>" if cue.speaker else ""
        blocks.append(f"{_times(cue)}\n{voice}" + html.escape("\n".join(cue.lines), quote=False))
    return "".join(f"{block}\n\n" for block in blocks)


def _cues(attempt: Attempt, line_width: int) -> list[Cue]:
    return cues_of(_segments(attempt), attempt.audio_seconds or 0.0, line_width)


def _times(cue: Cue) -> str:
    return f"{clock(cue.start, 3)} --> {clock(cue.end, 3)}"


def _json(attempt: Attempt) -> str:
    document = {
        "system": attempt.system,
        "duration": attempt.audio_seconds,
        "language": as_transcript(attempt.transcript).language,
        "text": plain(attempt.transcript),
        "segments": _segments(attempt),
        "split_speakers": as_transcript(attempt.transcript).split_speakers,
        "changes": attempt.changes,
    }
    return msgspec.json.format(msgspec.json.encode(document)).decode() + "\n"


def writers(line_width: int) -> dict[str, Callable[[Attempt], str]]:
    """Returns the function that writes each format, by the file's suffix."""
    srt, vtt = (partial(write, line_width=line_width) for write in (_srt, _vtt))
    return {"txt": _txt, "md": _md, "srt": srt, "vtt": vtt, "json": _json}
