"""Any media file that PyAV opens, as mono blocks at the common rate.

Times count from the file's first time stamp, and a gap is filled with silence. Ogg has a stamp for about each
second, so a gap there is placed to within that. A jump of over an hour is another clock, and is closed.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
import soxr
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream
from av.container import InputContainer

from earmark.audio.sound import Samples
from earmark.audio.truncation import ends_inside_frame, is_long_wav, is_truncated, wav_share_present
from earmark.errors import InputError
from earmark.transcript import SAMPLE_RATE, Seconds

MAX_HOURS = 48
DECODER = f"3:{av.__version__}"
"""Names the decoder's version. What is remembered about a file holds for this decoder only."""


_IF_CUT_SHORT = "If it was cut short, the missing words count against every system."
ENDS_EARLY = f"The recording ends before the stated duration of {{}}. {_IF_CUT_SHORT}"

# These count their length. For others FFmpeg guesses it, or measures what is there.
_FORMATS_WITH_EXACT_LENGTH = ("mov", "flac", "matroska", "mxf", "nistsphere", "wv")
# FFmpeg knows these by suffix alone, and takes them all for 44.1 kHz.
_FORMATS_WITHOUT_A_RATE = ("alaw", "mulaw", "s8", "s16le", "u8", "u16le")
_ADD_A_HEADER = "Raw samples need a header. For 8 kHz µ-law: ffmpeg -f mulaw -ar 8000 -i FILE call.wav"
_LENGTH_SLACK: Seconds = 0.5
# FFmpeg looks at a file's first few seconds, and sound may start later.
_LONG_LOOK = {"analyzeduration": str(3600 * av.time_base), "probesize": str(1 << 28)}
_BLOCK_SECONDS = 30
_CODEC_DELAY_SECONDS = 0.2
# Steps stored under these files' digests already have the gaps in the middle of the sound.
_FORMATS_STORED_WITH_GAPS = ("mov", "matroska")
# A longer jump in the time stamps is another clock, as where broadcasts were joined.
_LONGEST_GAP: Seconds = 3600
_LEAST_SHARE = 0.98
_FEW_PACKETS = 3
# The sum of unrelated channels keeps all of their power.
_CANCELLED = 0.25


class Remark(StrEnum):
    """What decoding found, as a sentence with `{}` for the file's name."""

    DAMAGED = f"A few damaged frames in {{}} were passed over. {_IF_CUT_SHORT}"
    GAPS = "Gaps in the sound of {} were heard as silence."
    SEVERAL_TRACKS = "Several audio tracks in {}: only the default track was heard."
    TRUNCATED = "Only what is there was heard of {}: cut short. The missing words count against every system."
    RETIMED = "What is stored under the digest of {} alone heard only part of its time."


OnRemark = Callable[[Remark], None]


class Header(NamedTuple):
    duration: Seconds | None
    audio_tracks: int
    channels: int


def read_header(path: Path) -> Header:
    with _opened(path) as (container, stream):
        return Header(_stated_duration(container, stream), len(container.streams.audio), stream.channels)


def decode_blocks(
    path: Path, remark: OnRemark = lambda _: None, channel: int | None = None, allow_truncated: bool = False
) -> Iterator[Samples]:
    """Decodes the default track on the file's clock: one channel, or all averaged.

    A file that is badly damaged is an error, and so is one that is cut short, unless that is allowed.
    """
    with _opened(path) as (container, stream):
        track, length = _Track(path, container, stream, remark), 0
        for (rate, _, _), frames in groupby(track.frames(), lambda each: _frame_shape(each.frame)):
            for block in _resampled(_mono_blocks(frames, rate, channel), rate):
                if not length and (late := round(track.late_start * SAMPLE_RATE)):
                    yield np.zeros(late, np.float32)
                    length += late
                length += len(block)
                _check_length(length / SAMPLE_RATE, path)
                if not np.isfinite(block).all():
                    raise InputError("holds samples that are not numbers. Export it again.", path)
                yield block
        if not length:
            raise InputError("has no sound in it (its length is zero). Remove or replace it.", path)
        if track.is_truncated and not allow_truncated:
            raise InputError(
                f"is cut short after {length / SAMPLE_RATE:.1f} s. Copy it again, or add --allow-truncated "
                "to hear what is there.",
                path,
            )
        if track.is_truncated:
            remark(Remark.TRUNCATED)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[InputContainer, AudioStream]]:
    if not path.is_file():
        raise InputError("no such file. Check the path.", path)
    if not path.stat().st_size:
        raise InputError("is empty (0 bytes). Remove or replace it.", path)
    # A playlist must not make FFmpeg fetch anything, nor a colon in a name pick a protocol.
    options = {"protocol_whitelist": "file", "ignore_length": str(int(wav_share_present(path) > 1))}
    is_raw = path.suffix.lower() in (".alaw", ".ulaw", ".mulaw", ".pcm", ".raw")
    try:
        for look in ({}, _LONG_LOOK):
            with av.open(f"file:{path}", options=options | look, metadata_errors="replace") as container:
                if container.format.name in _FORMATS_WITHOUT_A_RATE:
                    raise InputError(f"does not state its sample rate. {_ADD_A_HEADER}", path)
                if isinstance(stream := container.streams.best("audio"), AudioStream):
                    _check_length(_stated_duration(container, stream) or 0, path)
                    yield container, stream
                    return
    except av.FFmpegError as error:
        advice = _ADD_A_HEADER if is_raw else "It may be damaged or incomplete."
        raise InputError(f"cannot be read as audio or video ({error.strerror}). {advice}", path) from None
    advice = _ADD_A_HEADER if is_raw else "Remove it, or export it with sound."
    raise InputError(f"has no audio track. {advice}", path)


def _check_length(seconds: Seconds, path: Path) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"is longer than the limit of {MAX_HOURS} hours. Split it.", path)


def _stated_duration(container: InputContainer, stream: AudioStream) -> Seconds | None:
    if stream.duration is not None and stream.time_base:
        return float(stream.duration * stream.time_base)
    if (container.start_time or 0) > _CODEC_DELAY_SECONDS * av.time_base:
        return None  # Some writers count it from the first time stamp, and some from zero.
    return container.duration / av.time_base if container.duration else None


class _SpacedFrame(NamedTuple):
    gap: Seconds
    """The time before it that has no sound, as while a call's microphone is muted."""
    frame: AudioFrame


class _Track:
    """One pass over an audio stream. After it, `is_truncated` says whether the file shows that it is cut."""

    def __init__(self, path: Path, container: InputContainer, stream: AudioStream, remark: OnRemark) -> None:
        self._container, self._stream, self._remark = container, stream, remark
        self._format = container.format.name
        self.is_truncated = is_truncated(path, self._format)
        if wav_share_present(path) > 1 and is_long_wav(path):
            remark(Remark.RETIMED)  # Steps under its digest stopped where its header says that it ends.
        self._origin = math.inf if container.start_time is None else container.start_time / av.time_base
        late = float((stream.start_time or 0) * (stream.time_base or 0)) - self._origin
        self.late_start = late if _is_gap(late) else 0.0
        """How long after the picture the sound starts, by the header. Subtitles keep the picture's clock."""

    def frames(self) -> Iterator[_SpacedFrame]:
        end, shape = self._origin + self.late_start, None
        for frame in self._decoded():
            start = end if frame.time is None else frame.time
            gap, before, shape = start - end if _is_gap(start - end) else 0.0, shape, _frame_shape(frame)
            if gap and before:
                self._remark(Remark.GAPS)
            if gap and not (before == shape and self._format.startswith(_FORMATS_STORED_WITH_GAPS)):
                self._remark(Remark.RETIMED)
            end = start + frame.samples / frame.sample_rate
            yield _SpacedFrame(gap, frame)

    def _decoded(self) -> Iterator[AudioFrame]:
        """Yields the decoded frames.

        As a player does, it passes over a few bad packets: a glitch or a tag.
        """
        packets = damaged = 0
        for packet in self._packets():
            packets += 1
            try:
                yield from self._stream.decode(packet)
            except av.FFmpegError:
                damaged += 1
        if damaged > max(_FEW_PACKETS, (1 - _LEAST_SHARE) * packets):
            raise av.InvalidDataError(0, f"{damaged:,} of its {packets:,} frames do not decode")
        if damaged and not self.is_truncated:
            self._remark(Remark.DAMAGED)

    def _packets(self) -> Iterator[av.Packet[Any] | None]:
        """Yields the stream's packets, and then None to flush its decoder."""
        stream, reached, last_two = self._stream, 0.0, deque["av.Packet[Any]"](maxlen=2)
        # Where only the file has a length, it may be that of another stream.
        packets = self._container.demux(*[stream] if stream.duration is not None else [])
        try:
            for packet in filter(attrgetter("size"), packets):
                if packet.pts is not None:
                    scale = packet.time_base.numerator / packet.time_base.denominator
                    reached = max(reached, (packet.pts + (packet.duration or 0)) * scale)
                if packet.stream_index == stream.index:
                    last_two.append(packet)
                    yield packet
        except av.FFmpegError:
            if not (self.is_truncated or self._falls_short(reached)):
                raise
        self.is_truncated |= self._falls_short(reached) or (
            len(last_two) == 2
            and ends_inside_frame(self._format, stream.codec_context.name, *map(bytes, last_two))
        )
        yield None

    def _falls_short(self, reached: Seconds) -> bool:
        """Tells whether the packets end before the length that the file states.

        Time stamps that start late only reach further, so they are never taken for a cut.
        """
        if not self._format.startswith(_FORMATS_WITH_EXACT_LENGTH):
            return False
        share = _LEAST_SHARE if self._stream.duration is None else 1  # A last picture may have no length.
        return reached < share * (_stated_duration(self._container, self._stream) or 0) - _LENGTH_SLACK


def _is_gap(seconds: Seconds) -> bool:
    return _CODEC_DELAY_SECONDS < seconds < _LONGEST_GAP


def _frame_shape(frame: AudioFrame) -> tuple[int, str, str]:
    """Returns a frame's rate, format and layout, which joined broadcasts change in mid-stream."""
    return frame.sample_rate, frame.format.name, frame.layout.name


def _mono_blocks(frames: Iterator[_SpacedFrame], rate: int, channel: int | None) -> Iterator[Samples]:
    new_buffer = partial(av.AudioResampler, format="flt", frame_size=_BLOCK_SECONDS * rate)
    to_float, mono = new_buffer(), partial(_mixed_down, channel=channel)
    for gap, frame in frames:
        if gap:
            yield from map(mono, to_float.resample(None))
            yield np.zeros(round(gap * rate), np.float32)
            to_float = new_buffer()
        frame.pts = None
        yield from map(mono, to_float.resample(frame))
    yield from map(mono, to_float.resample(None))


def _mixed_down(frame: AudioFrame, channel: int | None) -> Samples:
    """Returns one channel, or the mean of all.

    Where a miswired channel would cancel the other, it takes the loudest alone.
    """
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
