"""A test programme: Korean with English, German and Japanese inserts, noise beds and noise-only gaps."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps

from earmark.transcript import SAMPLE_RATE
from tests.support.media import write_media
from tests.support.sounds import decode_whole

# Each row is a clip and the noise under it, or None and the noise of a gap.
FULL = (
    (None, "sea_waves"),
    ("ko:0", None),
    ("ko:1", "rain"),
    ("en:3", None),
    ("ko:2", None),
    (None, "chainsaw"),
    ("ko:15", "helicopter"),
    ("de:4", "fire_crackling"),
    ("ko:3", None),
    (None, "baby_cry"),
    ("ko:16", None),
    ("ja:1", None),
    ("ko:4", "sea_waves"),
    ("en:4", "rain"),
    ("ko:17", None),
    (None, "helicopter"),
    ("de:5", None),
    ("ko:5", "clock_tick"),
    (None, "dog_bark"),
)
SHORT = (("ko:1", "rain"), ("en:4", None), (None, "chainsaw"), ("ko:2", None), ("ja:1", None))

BED_SNR_DB = 10
_SPEECH_RMS = 0.05
_PAUSE = np.zeros(SAMPLE_RATE * 4 // 10, np.float32)


class Passage(NamedTuple):
    start: float
    end: float
    language: str
    text: str
    speech: list[tuple[float, float]]
    """Where Silero finds speech in the clip before any noise is added."""


class Programme(NamedTuple):
    video: Path
    reference: Path
    """Plain text. It is in another folder than the video."""
    manifest: Path
    """One row, with the reference and timed language labels."""
    passages: list[Passage]
    gaps: list[tuple[float, float]]
    """Noise without speech."""
    duration: float


def build_programme(data, folder, running_order=FULL):
    """`FULL` lasts about three minutes and `SHORT` 45 seconds."""
    clips = _clips_by_language(data)
    parts, passages, gaps, now = [], [], [], 0.0
    for name, noise in running_order:
        if name is None:
            audio = _noise(data, noise, 10 * SAMPLE_RATE)
            gaps.append((now, now + len(audio) / SAMPLE_RATE))
        else:
            language, index = name.split(":")
            path, text = clips[language][int(index)]
            audio = _levelled(decode_whole(path))
            passages.append(Passage(now, now + len(audio) / SAMPLE_RATE, language, text, _speech(audio, now)))
            if noise:
                audio = audio + _noise(data, noise, len(audio)) * 10 ** (-BED_SNR_DB / 20)
        parts += [audio, _PAUSE]
        now += (len(audio) + len(_PAUSE)) / SAMPLE_RATE
    return _written(Path(folder), np.concatenate(parts), passages, gaps)


def words_in_gaps(programme, segments):
    """Of segments (anything with `text`, `start` and `end`) that lie mostly in a gap."""
    return sum(
        len(segment.text.split())
        for segment in segments
        if any(start <= (segment.start + segment.end) / 2 <= end for start, end in programme.gaps)
    )


def share_labelled_right(programme, segments):
    """Of all speech time. Speech that is left without text counts as wrong."""
    spans = [(*span, passage.language) for passage in programme.passages for span in passage.speech]
    right = sum(
        max(min(end, segment.end) - max(start, segment.start), 0)
        for start, end, language in spans
        for segment in segments
        if segment.language == language
    )
    return right / sum(end - start for start, end, _ in spans)


def _clips_by_language(data):
    clips = {}
    for manifest in data / "korean/zeroth.jsonl", data / "multilingual/multilingual.jsonl":
        for row in map(json.loads, manifest.read_text("utf-8").splitlines()):
            clips.setdefault(row["language"], []).append(
                (manifest.parent / row["audio_filepath"], row["text"])
            )
    return clips


def _levelled(audio):
    return (audio * (_SPEECH_RMS / np.sqrt(np.mean(audio**2)))).astype(np.float32)


def _noise(data, kind, length):
    sounds = [decode_whole(path) for path in sorted((data / "noise" / kind).iterdir())]
    return _levelled(np.resize(np.concatenate(sounds), length))


def _speech(audio, origin):
    found = get_speech_timestamps(audio, VadOptions(min_silence_duration_ms=100, speech_pad_ms=0))
    return [(origin + each["start"] / SAMPLE_RATE, origin + each["end"] / SAMPLE_RATE) for each in found]


def _written(folder, audio, passages, gaps):
    (folder / "media").mkdir(parents=True, exist_ok=True)
    video = write_media(folder / "media/programme.mp4", [np.clip(audio, -1, 1)], "aac", video=True)
    text = " ".join(passage.text for passage in passages)
    reference, manifest = folder / "programme.txt", folder / "programme.jsonl"
    reference.write_text(text + "\n", "utf-8")
    labels = [{"start": each.start, "end": each.end, "language": each.language} for each in passages]
    row = {"id": "programme", "audio_filepath": "media/programme.mp4", "text": text, "languages": labels}
    manifest.write_text(json.dumps(row, ensure_ascii=False) + "\n", "utf-8")
    return Programme(video, reference, manifest, passages, gaps, len(audio) / SAMPLE_RATE)
