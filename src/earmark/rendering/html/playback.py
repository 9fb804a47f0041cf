"""Encodes the page's audio as Opus pieces of about a minute: inside the page while there is room, then beside
it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from earmark.arrays import Floats
from earmark.audio.sound import Samples
from earmark.errors import InputError
from earmark.records import Clip
from earmark.runfolder.folder import OutputFolder
from earmark.storage import file_digest
from earmark.transcript import SAMPLE_RATE, Seconds, Span

if TYPE_CHECKING:
    from earmark.execution.store import Store

FOLDER = "audio"
PIECE_SECONDS = 60
OVERLAP_SECONDS = 10
"""Each piece runs on into the next, so that a short span never crosses from one to another."""
MAX_HOURS = 12
MAX_PIECES = 3_000

_BIT_RATE = 24_000
_PIECES_AT_ONCE = 16
OWNER = "(audio for reports)"


class Moment(NamedTuple):
    """A stretch of a clip that the page needs to play."""

    clip: int
    start: Seconds
    end: Seconds


class _Excerpt(NamedTuple):
    clip: int
    number: int
    path: str
    digest: str
    channel: int | None
    start: int
    stop: int
    """The start and stop count samples of the media file."""

    @property
    def name(self) -> str:
        return f"{self.clip}-{self.number}"

    @property
    def key(self) -> str:
        channel = "" if self.channel is None else f"#{self.channel}"
        return f"playback:5:{self.digest}{channel}[{self.start}:{self.stop}]:{_BIT_RATE}"


class _PieceMeasures(NamedTuple):
    pauses: list[Span]
    levels: bytes


@dataclass
class ClipAudio:
    """What was measured in the pieces of one clip, by their numbers."""

    pieces: dict[int, _PieceMeasures] = field(default_factory=dict)

    @property
    def pauses(self) -> list[Span]:
        return _united(
            (number * PIECE_SECONDS + start, number * PIECE_SECONDS + end)
            for number, piece in self.pieces.items()
            for start, end in piece.pauses
        )

    def decibels(self, duration: Seconds) -> Floats:
        """Returns the level of each band in each frame. It is NaN where the page has no audio."""
        from earmark.rendering.html.sound_classes import BAND_STARTS_HZ, FRAMES_A_SECOND

        found = np.full((int(duration * FRAMES_A_SECOND) + 1, len(BAND_STARTS_HZ)), np.nan)
        for number, piece in sorted(self.pieces.items()):
            levels = np.frombuffer(piece.levels, np.uint8).reshape(-1, len(BAND_STARTS_HZ))
            rest = found[number * PIECE_SECONDS * FRAMES_A_SECOND :]
            rest[: len(levels)] = levels[: len(rest)]
        return found


@dataclass
class Playback:
    embedded: dict[str, bytes] = field(default_factory=dict)
    beside: list[str] = field(default_factory=list)
    """The pieces that lie beside the page. A piece is named by its clip's number and its own."""
    lost: int = 0
    """How many recordings are missing, or are no longer what the systems heard."""
    limited: bool = False
    audible: dict[int, ClipAudio] = field(default_factory=dict)
    """The clips that have audio."""


def write_playback(
    folder: OutputFolder, clips: Sequence[Clip], moments: Iterable[Moment], room: float, cache: bool
) -> Playback:
    """Encodes the audio that the moments need, for embedding or into the folder.

    `moments` come in order of importance, and `room` is in bytes.
    """
    pieces, limited = _pieces(clips, moments)
    playback = Playback(limited=limited)
    if not pieces:
        return playback
    from earmark.hardware import usable_cores

    with closing(usable_store(cache)) as store:
        missing = defaultdict(list)
        for piece in pieces:
            if store.get(piece.key, _PieceMeasures) is None:
                missing[piece.path, piece.channel].append(piece)
        with ThreadPoolExecutor(usable_cores()) as decoders, ThreadPoolExecutor(usable_cores()) as encoders:
            found = decoders.map(lambda own: _encode(own, store, encoders), missing.values())
            playback.lost = list(found).count(False)
        for piece in pieces:
            if (measures := store.get(piece.key, _PieceMeasures)) is None:
                continue
            playback.audible.setdefault(piece.clip, ClipAudio()).pieces[piece.number] = measures
            opus = store.audio(piece.key)
            if (room := room - len(opus)) >= 0:
                playback.embedded[piece.name] = opus
            else:
                folder.write(f"{FOLDER}/{piece.name}.ogg", opus)
                playback.beside.append(piece.name)
    return playback


def _united(spans: Iterable[Span]) -> list[Span]:
    """Sorts spans, and joins those that overlap."""
    united: list[Span] = []
    for start, end in sorted(spans):
        if united and start <= united[-1][1]:
            start, before = united.pop()
            end = max(end, before)
        united.append((start, end))
    return united


def usable_store(cache: bool) -> "Store":
    """Opens the cache, or a temporary store if it cannot be opened, since a report must not depend on it."""
    from earmark.execution.store import Store

    try:
        return Store(cache)
    except InputError:
        return Store(persistent=False)


def _pieces(clips: Sequence[Clip], moments: Iterable[Moment]) -> tuple[list[_Excerpt], bool]:
    """Returns the pieces that the moments need, and whether a limit cut the list short."""
    pieces: dict[str, _Excerpt] = {}
    room = MAX_HOURS * 3600.0
    for index, start, end in moments:
        clip = clips[index]
        if not (clip.audio and clip.digest and clip.duration):
            continue
        final = int(max(clip.duration - OVERLAP_SECONDS, 0) // PIECE_SECONDS)
        first = min(int(start // PIECE_SECONDS), final)
        for number in range(first, min(max(int((end - OVERLAP_SECONDS) // PIECE_SECONDS), first), final) + 1):
            if (name := f"{index}-{number}") in pieces:
                continue
            if room <= 0 or len(pieces) == MAX_PIECES:
                return list(pieces.values()), True
            edges = number * PIECE_SECONDS, min((number + 1) * PIECE_SECONDS + OVERLAP_SECONDS, clip.duration)
            first_sample, stop = (round((clip.offset + edge) * SAMPLE_RATE) for edge in edges)
            pieces[name] = _Excerpt(index, number, clip.audio, clip.digest, clip.channel, first_sample, stop)
            room -= edges[1] - edges[0]
    return list(pieces.values()), False


def _encode(pieces: Sequence[_Excerpt], store: "Store", encoders: ThreadPoolExecutor) -> bool:
    """Stores pieces of one recording, each with its measures. False if it cannot be had."""
    from earmark.audio.encode import encode_audio
    from earmark.audio.levels import block_powers, pauses_in
    from earmark.rendering.html.sound_classes import band_levels

    def keep(cut: tuple[_Excerpt, Samples]) -> None:
        piece, samples = cut
        measures = _PieceMeasures(pauses_in(block_powers(samples)), band_levels(samples))
        store.put(piece.key, measures, OWNER, encode_audio(samples, "ogg", _BIT_RATE, fast=True))

    path = Path(pieces[0].path)
    try:
        if not path.is_file() or file_digest(path) != pieces[0].digest:
            return False
        cuts = _cut(path, sorted(pieces, key=lambda piece: piece.start))
        while some := list(islice(cuts, _PIECES_AT_ONCE)):
            list(encoders.map(keep, some))
    except (OSError, InputError):
        return False
    return True


def _cut(path: Path, pieces: Sequence[_Excerpt]) -> Iterator[tuple[_Excerpt, Samples]]:
    """Yields each piece's samples, in one pass that holds little more than a piece in memory."""
    from earmark.audio.decode import decode_blocks

    blocks = decode_blocks(path, channel=pieces[0].channel, allow_truncated=True)
    held, origin = np.empty(0, np.float32), 0
    for piece in pieces:
        while True:
            passed = min(piece.start - origin, len(held))
            held, origin = held[passed:], origin + passed
            if origin + len(held) >= piece.stop or (block := next(blocks, None)) is None:
                break
            held = np.concatenate([held, block])
        yield piece, held[: piece.stop - origin]
