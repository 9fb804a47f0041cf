"""Any media file that PyAV opens, as mono blocks at the common rate."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
import soxr
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream
from av.container import InputContainer

from earmark.audio.sound import Samples
from earmark.audio.wav_header import share_present
from earmark.errors import InputError
from earmark.transcript import SAMPLE_RATE, Seconds

MAX_HOURS = 48
DECODER = f"2:{av.__version__}"
"""What is remembered about a file holds for this decoder only."""

MEDIA_SUFFIXES = frozenset(
    ".3gp .aac .ac3 .aif .aifc .aiff .amr .au .avi .caf .flac .flv .m2ts .m4a .m4b .m4v .mka .mkv .mov .mp2 "
    ".mp3 .mp4 .mpeg .mpg .mpga .mts .mxf .oga .ogg .ogv .opus .sph .ts .w64 .wav .weba .webm .wma .wmv "
    ".wv".split()
)
"""What counts as a recording inside a folder. A file that is named outright may have any suffix."""

_IF_CUT_SHORT = "If it was cut short, the missing words count against every system."
ENDS_EARLY = f"The recording ends before the stated duration of {{}}. {_IF_CUT_SHORT}"

# These state their length; for others FFmpeg may guess it from the bit rate.
_FORMATS_WITH_EXACT_LENGTH = ("mov", "flac", "matroska")
_BLOCK_SECONDS = 30
_CODEC_DELAY_SECONDS = 0.2
# In these, time stamps are the picture's clock. In a broadcast stream they may jump for no reason.
_FORMATS_WITH_GAPS = ("mov", "matroska")
_LONGEST_GAP: Seconds = 3600
_LEAST_SHARE = 0.98
_FEW_PACKETS = 3
# The sum of unrelated channels keeps all of their power.
_CANCELLED = 0.25

Remark = Callable[[str], None]


class Header(NamedTuple):
    duration: Seconds | None
    audio_tracks: int
    channels: int


def read_header(path: Path) -> Header:
    with _opened(path) as (container, stream):
        return Header(_stated_duration(container, stream), len(container.streams.audio), stream.channels)


def decode_blocks(
    path: Path, remark: Remark = lambda _: None, channel: int | None = None
) -> Iterator[Samples]:
    """The default track: one channel, or all averaged. A file that is cut short or badly damaged is an error.

    `remark` is told what the user should know, as a sentence with `{}` for the file's name.
    """
    with _opened(path) as (container, stream):
        length, has_gaps = 0, container.format.name.startswith(_FORMATS_WITH_GAPS)
        for (rate, _, _), frames in groupby(_frames(container, stream, remark), _frame_shape):
            for block in _resampled(_mono_blocks(frames, rate, has_gaps, remark, channel), rate):
                if not length and (late := _late_start(container, stream)):
                    yield np.zeros(late, np.float32)
                    length += late
                length += len(block)
                _check_length(length / SAMPLE_RATE, path)
                if not np.isfinite(block).all():
                    raise InputError("holds samples that are not numbers. Export it again.", path)
                yield block
        if not length:
            raise InputError("has no sound in it (its length is zero). Remove or replace it.", path)
        _check_whole(length / SAMPLE_RATE, container, stream, path, remark)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[InputContainer, AudioStream]]:
    if not path.is_file():
        raise InputError("no such file. Check the path.", path)
    if not path.stat().st_size:
        raise InputError("is empty (0 bytes). Remove or replace it.", path)
    # A playlist must not make FFmpeg fetch anything, nor a colon in a name pick a protocol.
    options = {"protocol_whitelist": "file", "ignore_length": str(int(share_present(path) > 1))}
    try:
        with av.open(f"file:{path}", options=options, metadata_errors="replace") as container:
            stream = container.streams.best("audio")
            if not isinstance(stream, AudioStream):
                raise InputError("has no audio track. Remove it, or export it with sound.", path)
            _check_length(_stated_duration(container, stream) or 0, path)
            yield container, stream
    except av.FFmpegError as error:
        raise InputError(
            f"cannot be read as audio or video ({error.strerror}). It may be damaged or incomplete.", path
        ) from None


def _check_length(seconds: Seconds, path: Path) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"is longer than the limit of {MAX_HOURS} hours. Split it.", path)


def _check_whole(
    found: Seconds, container: InputContainer, stream: AudioStream, path: Path, remark: Remark
) -> None:
    # An MP3 has a start time where a tag counts its frames. In joined files FFmpeg guesses all the same.
    is_counted = container.format.name == "mp3" and bool(stream.start_time)
    is_exact = container.format.name.startswith(_FORMATS_WITH_EXACT_LENGTH)
    length_is_of_audio = stream.duration is not None or len(container.streams) == 1
    stated = _stated_duration(container, stream) if (is_exact or is_counted) and length_is_of_audio else None
    stated = stated or found / share_present(path)
    if found >= _LEAST_SHARE * stated - 0.5:
        return
    if not is_counted:
        raise InputError(f"is cut short: {found:.1f} s of {stated:.1f} s are there. Copy it again.", path)
    remark(ENDS_EARLY)


def _stated_duration(container: InputContainer, stream: AudioStream) -> Seconds | None:
    if stream.duration is not None and stream.time_base:
        return float(stream.duration * stream.time_base)
    return container.duration / av.time_base if container.duration else None


def _late_start(container: InputContainer, stream: AudioStream) -> int:
    """Samples by which the sound starts after the picture; subtitles keep the picture's clock."""
    if stream.start_time is None or container.start_time is None or not stream.time_base:
        return 0
    late = float(stream.start_time * stream.time_base) - container.start_time / av.time_base
    return round(late * SAMPLE_RATE) if _CODEC_DELAY_SECONDS < late < _LONGEST_GAP else 0


def _frames(container: InputContainer, stream: AudioStream, remark: Remark) -> Iterator[AudioFrame]:
    """As a player does, it passes over a few packets that are not sound: a glitch, a tag, a cut frame."""
    packets = damaged = 0
    for packet in container.demux(stream):
        packets += 1
        try:
            yield from stream.decode(packet)
        except av.FFmpegError:
            damaged += 1
    if damaged > max(_FEW_PACKETS, (1 - _LEAST_SHARE) * packets):
        raise av.InvalidDataError(0, f"{damaged:,} of its {packets:,} frames do not decode")
    if damaged:
        remark(f"A few damaged frames in {{}} were passed over. {_IF_CUT_SHORT}")


def _frame_shape(frame: AudioFrame) -> tuple[int, str, str]:
    """Joined broadcasts change these in mid-stream."""
    return frame.sample_rate, frame.format.name, frame.layout.name


def _mono_blocks(
    frames: Iterator[AudioFrame], rate: int, has_gaps: bool, remark: Remark, channel: int | None
) -> Iterator[Samples]:
    """A call's recorder writes nothing while the microphone is muted; that time comes back as silence."""
    new_buffer = partial(av.AudioResampler, format="flt", frame_size=_BLOCK_SECONDS * rate)
    to_float, end, mono = new_buffer(), math.inf, partial(_mixed_down, channel=channel)
    for frame in frames:
        if has_gaps and frame.time is not None:
            gap, end = frame.time - end, frame.time + frame.samples / rate
            if _CODEC_DELAY_SECONDS < gap < _LONGEST_GAP:
                remark("Gaps in the sound of {} were heard as silence.")
                yield from map(mono, to_float.resample(None))
                yield np.zeros(round(gap * rate), np.float32)
                to_float = new_buffer()
        frame.pts = None
        yield from map(mono, to_float.resample(frame))
    yield from map(mono, to_float.resample(None))


def _mixed_down(frame: AudioFrame, channel: int | None) -> Samples:
    """Where a miswired channel would cancel the other, the loudest alone."""
    channels = np.asarray(frame.to_ndarray(), np.float32).reshape(-1, frame.layout.nb_channels).T
    if channel is not None and channel < len(channels):
        return np.ascontiguousarray(channels[channel])
    total: Samples = sum(channels[1:], channels[0])
    if len(channels) > 1:
        powers = [np.square(channel).sum() for channel in channels]
        if np.square(total).sum() < _CANCELLED * sum(powers):
            return np.ascontiguousarray(channels[np.argmax(powers)])
    return total / np.float32(len(channels))


def _resampled(blocks: Iterator[Samples], rate: int) -> Iterator[Samples]:
    if rate == SAMPLE_RATE:
        yield from blocks
        return
    resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
    for block in blocks:
        yield resampler.resample_chunk(block)
    yield resampler.resample_chunk(np.empty(0, np.float32), last=True)
