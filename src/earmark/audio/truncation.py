"""Whether a media file holds all the bytes that its own structure promises. FFmpeg reads on in silence.

Most containers state a size. An Ogg file's last page must be whole, and marked as the end if its writer
always marks it. MP3, AAC, AC-3, MPEG and TS must not end inside a frame or packet. `decode` checks the
containers that state a duration.
"""

import re
import struct
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import av

_CHUNK_OR_TAG = re.compile(rb"[\w ]{4}|ID3|TAG")
_MOST_CHUNKS = 100
# Writers of a header often count the header itself, or a last block that they never filled.
_SLACK_BYTES = 4096
_LONGEST_OGG_PAGE = 65_307
_END_OF_STREAM = 4
# FFmpeg and Xiph's tools always mark the last page. A live recorder may just stop after a whole one.
_WRITER_THAT_MARKS_THE_END = re.compile(rb"Lav[fc]|ffmpeg|Xiph\.Org|opusenc|libFLAC")
# These state no length, but each frame of these codecs states its own.
_FRAMED_FORMATS = ("aac", "ac3", "eac3", "mp3", "mpeg", "mpegts")
_FRAMED_CODECS = ("aac", "ac3", "eac3", "mp2", "mp2float", "mp3", "mp3float")


def is_truncated(path: Path, format_name: str) -> bool:
    """Whether the file ends before a size that it states. `format_name` is FFmpeg's."""
    check = _CHECKS.get(format_name.partition(",")[0])
    with path.open("rb") as file:
        return bool(check and check(file, path.stat().st_size))


def ends_inside_frame(format_name: str, codec: str, frame: bytes, last: bytes) -> bool:
    """Whether the `last` packet starts as the whole `frame` before it does, and stops early."""
    if format_name not in _FRAMED_FORMATS or codec not in _FRAMED_CODECS or not frame.startswith(last[:2]):
        return False
    # A parser takes as many bytes as the frame's header asks for, here from the frames put after it.
    parsed = av.CodecContext.create(codec, "r").parse(last + 3 * frame)
    return bool(parsed) and parsed[0].size > len(last)


def wav_share_present(path: Path) -> float:
    """Returns a WAV's real size divided by the size that its header states.

    That is under 1 for a broken copy, over 1 where a recorder stopped before it updated the header, and
    otherwise 1.
    """
    with path.open("rb") as file:
        return _wav_share(file, path.stat().st_size)


def is_long_wav(path: Path) -> bool:
    """Whether it is RF64, or so large that its size may not fit a plain WAV's header."""
    with path.open("rb") as file:
        return file.read(4) != b"RIFF" or path.stat().st_size > 0x7000_0000


def _wav_share(file: BinaryIO, size: int) -> float:
    if not re.fullmatch(rb"(RIFF|RF64|BW64)....WAVE", file.read(12), re.DOTALL):
        return 1.0
    long_size = 0
    for _ in range(_MOST_CHUNKS):
        name, stated = _unpack(file, file.tell(), "<4sI")
        start = file.tell()
        if name == b"ds64":
            (long_size,) = _unpack(file, start + 8, "<Q")
        elif name == b"data":
            stated = long_size or stated
            if _is_placeholder(stated) or abs(size - start - stated) < _SLACK_BYTES:
                break
            file.seek(min(start + stated + stated % 2, size))
            return 1.0 if _CHUNK_OR_TAG.match(file.read(4)) else (size - start) / int(stated)
        file.seek(start + stated + stated % 2)
    return 1.0


def _header_says_more(layout: str, offset: int, file: BinaryIO, size: int) -> bool:
    """Tells whether the size at a fixed place in the header is more than the file has."""
    (stated,) = _unpack(file, offset, layout)
    return stated > size + _SLACK_BYTES and not _is_placeholder(stated)


def _asf(file: BinaryIO, size: int) -> bool:
    (header_size,) = _unpack(file, 16, "<Q")
    return _header_says_more("<Q", header_size + 16, file, size - header_size)


def _xing(file: BinaryIO, size: int) -> bool:
    """Tells whether an MP3's first frame counts more bytes than the file has."""
    tag, *septets = _unpack(file, 0, "3s3x4B")
    start = 10 + sum(part << 7 * (3 - at) for at, part in enumerate(septets)) if tag == b"ID3" else 0
    file.seek(start)
    counted = re.search(rb"(?:Xing|Info)\0\0\0[\3\7\13\17]....(....)", file.read(200), re.DOTALL)
    return counted is not None and int.from_bytes(counted[1]) > size + _SLACK_BYTES


def _ogg(file: BinaryIO, size: int) -> bool:
    """Tells whether an Ogg file's last page is broken, or not marked as the end of its stream."""
    must_be_marked = _WRITER_THAT_MARKS_THE_END.search(file.read(1024)) is not None
    file.seek(max(size - 2 * _LONGEST_OGG_PAGE, 0))
    tail = file.read()
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < 27:
        return True
    sizes_end = 27 + page[26]
    surplus = len(page) - sizes_end - sum(page[27:sizes_end])
    return surplus < 0 if page[5] & _END_OF_STREAM else must_be_marked or surplus != 0


def _transport_stream(file: BinaryIO, size: int) -> bool:
    """Tells whether a transport stream ends inside a packet.

    Each packet starts with `G`, and some carry 4 or 16 more bytes.
    """
    file.seek(max(size - 1024, 0))
    tail = file.read()
    return not any(
        set(tail[-last::-step]) == {ord("G")} for step, last in [(188, 188), (192, 188), (204, 204)]
    )


def _last_part_overruns(
    part_end: Callable[[BinaryIO, int], int | None], start: int, file: BinaryIO, size: int
) -> bool:
    """Tells whether the last of a file's parts runs past its end.

    `part_end` gives None where it cannot tell.
    """
    position: int | None = start
    while position is not None and position < size:
        position = part_end(file, position)
    return position is not None and position > size


def _avi_part(file: BinaryIO, start: int) -> int | None:
    name, length = _unpack(file, start, "<4sI")
    return start + 8 + length if name == b"RIFF" and not _is_placeholder(length) else None


def _caf_chunk(file: BinaryIO, start: int) -> int | None:
    name, length = _unpack(file, start, ">4sq")
    return start + 12 + length if name.isalpha() and length >= 0 else None


def _mp4_box(file: BinaryIO, start: int) -> int | None:
    length, name, long_length = _unpack(file, start, ">I4sQ")
    length = long_length if length == 1 else length
    return start + length if name.isalpha() and name.islower() and length >= 8 else None


def _flv_tag(file: BinaryIO, start: int) -> int | None:
    """Returns where an FLV tag ends. `start` is at the size of the tag before."""
    kind, length = _unpack(file, start + 4, "B3s")
    return start + 15 + int.from_bytes(length) if kind in (8, 9, 18) else None


def _matroska_element(file: BinaryIO, start: int) -> int | None:
    """Returns where a Matroska element ends.

    An element of unknown size, as a live recorder writes, ends where its first child starts.
    """
    (head,) = _unpack(file, start, "12s")
    id_width = 9 - head[0].bit_length()
    if id_width > 4 or not head[id_width]:
        return None
    width = 9 - head[id_width].bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(head[id_width : id_width + width]) & unknown
    if length != unknown and head.startswith(b"\x18\x53\x80\x67"):
        # The segment holds everything, so what follows it is somebody's padding or tag.
        return max(start + id_width + width + length, file.seek(0, 2))
    return int(start + id_width + width + (0 if length == unknown else length))


def _is_placeholder(size: int) -> bool:
    """Tells whether a stated size is no real size.

    A program that writes to a pipe leaves zero in the header, or about the largest number that fits.
    """
    return not size or any(abs(size / (1 << bits) - 1) < 0.01 for bits in (31, 32, 63, 64))


def _unpack(file: BinaryIO, position: int, layout: str) -> tuple[Any, ...]:
    """Reads the fields at a position. Past the end of the file they are zero."""
    file.seek(position)
    length = struct.calcsize(layout)
    return struct.unpack(layout, file.read(length).ljust(length, b"\0"))


_CHECKS: dict[str, Callable[[BinaryIO, int], bool]] = {
    "aiff": partial(_header_says_more, ">I", 4),
    "asf": _asf,
    "au": partial(_header_says_more, ">I", 8),
    "avi": partial(_last_part_overruns, _avi_part, 0),
    "caf": partial(_last_part_overruns, _caf_chunk, 8),
    "flv": partial(_last_part_overruns, _flv_tag, 9),
    "matroska": partial(_last_part_overruns, _matroska_element, 0),
    "mov": partial(_last_part_overruns, _mp4_box, 0),
    "mp3": _xing,
    "mpegts": _transport_stream,
    "ogg": _ogg,
    "w64": partial(_header_says_more, "<Q", 16),
    "wav": lambda file, size: _wav_share(file, size) < 1,
}
