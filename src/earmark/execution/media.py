"""Checks every recording before any model loads, and turns clips into sounds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from earmark.audio.decode import DECODER, ENDS_EARLY, Remark, decode_blocks, read_header
from earmark.audio.sound import Sound
from earmark.audio.spool import Recording, Spool
from earmark.datasets.dataset import some
from earmark.errors import InputError
from earmark.execution.observer import Observer
from earmark.execution.store import Store
from earmark.execution.waiting import finished
from earmark.hardware import usable_cores
from earmark.records import Clip, Record
from earmark.storage import file_digest, file_stamp
from earmark.text_files import is_unicode
from earmark.transcript import SAMPLE_RATE, Seconds

SPOOL_SECONDS = 20 * 3600
"""How much decoded audio waits on disk (4.6 GB). A larger run goes through it a block at a time."""

# Manifests round durations, which must not shave the last samples off a whole file.
_ROUNDING_SECONDS = 0.06
_LENGTH_TOLERANCE: Seconds = 1.0
"""A stated length within this of the file's is taken to describe the whole file."""
_ENDS_LATE = (
    "The recording goes on after the stated duration of {}, and the rest is not heard. "
    "If that is not meant, give the duration in seconds or leave it out."
)
_FILES_AT_ONCE = 512
_PROBLEMS_SHOWN = 20


class _Facts(Record, frozen=True):
    digest: str
    length: int
    channels: int
    remarks: tuple[str, ...] = ()
    retimed: bool = False


class Media:
    """Inspects recordings, and gives each clip's sound."""

    def __init__(self, store: Store, observer: Observer, allow_truncated: bool = False) -> None:
        self._store, self._observer = store, observer
        self._spool = Spool(allow_truncated)
        self._decoder = f"{DECODER}:truncated" if allow_truncated else DECODER
        self._facts: dict[str, _Facts] = {}
        self._remarks: dict[str, set[str]] = {}
        self.notes: list[str] = []

    def inspect(self, clips: Sequence[Clip]) -> list[Clip]:
        """Returns the clips with their digests and true durations. Raises, naming every unusable file."""
        paths = [path for path in dict.fromkeys(str(clip.audio) for clip in clips) if path not in self._facts]
        problems = []
        with ExitStack() as opened:
            advance = opened.enter_context(self._observer.task("Checking audio", len(paths)))
            threads = ThreadPoolExecutor(usable_cores())
            # Ctrl-C must not wait for hours to be decoded.
            opened.callback(threads.shutdown, wait=False, cancel_futures=True)
            for first in range(0, len(paths), _FILES_AT_ONCE):
                batch = paths[first : first + _FILES_AT_ONCE]
                for path, examining in [(path, threads.submit(self._examine, path)) for path in batch]:
                    found = finished(examining).result()
                    advance(1)
                    if isinstance(found, InputError):
                        problems.append(str(found))
                    else:
                        self._facts[path] = found
        _refuse(problems)
        in_parts = {clip.audio for clip in clips if clip.offset}
        measured = [self._measured(clip, clip.audio in in_parts) for clip in clips]
        _refuse(
            [
                f"{clip.audio}: clip '{clip.id}' at {clip.offset:g} s holds no audio; the file is "
                f"{self._whole(clip).duration:.2f} s long. Mend its offset or duration."
                for clip in measured
                if not clip.duration
            ]
        )
        self._note(paths, clips, measured, in_parts)
        return measured

    def sound(self, clip: Clip) -> Sound:
        """Returns the sound of a clip that has been inspected."""
        whole = self._whole(clip)
        end = clip.offset + clip.duration if clip.duration is not None else whole.duration
        return whole.cut(clip.offset, whole.duration if whole.duration - end < _ROUNDING_SECONDS else end)

    def channel_sounds(self, clip: Clip) -> dict[int, Sound]:
        """Returns the sound of each of a clip's channels, by its number from 0."""
        numbers = range(self._facts[str(clip.audio)].channels) if clip.channel is None else [clip.channel]
        return {number: self.sound(replace(clip, channel=number)) for number in numbers}

    def blocks(self, clips: Sequence[Clip]) -> Iterator[slice]:
        """Yields slices of as many clips as the spool holds, and makes room after each."""
        first, seconds = 0, 0.0
        for index, clip in enumerate(clips, 1):
            seconds += clip.duration or 0.0
            if seconds > SPOOL_SECONDS or index == len(clips):
                yield slice(first, index)
                self.make_room()
                first, seconds = index, 0.0

    def make_room(self) -> None:
        """Empties the spool if it is full. Call it only while no step is running."""
        if self._spool.length > SPOOL_SECONDS * SAMPLE_RATE:
            self._spool.clear()

    def close(self) -> None:
        self._spool.close()

    def _note(
        self, paths: Sequence[str], clips: Sequence[Clip], measured: Sequence[Clip], in_parts: set[str | None]
    ) -> None:
        names = defaultdict(list)
        for path in paths:
            for remark in self._facts[path].remarks:
                names[remark].append(Path(path).name)
        for clip, heard in zip(clips, measured, strict=True):
            if (clip.duration or 0.0) > (heard.duration or 0.0) + _LENGTH_TOLERANCE:
                names[ENDS_EARLY].append(clip.id)
            elif clip.audio not in in_parts and heard.duration != self._whole(heard).duration:
                names[_ENDS_LATE].append(clip.id)
        self.notes += (remark.format(some(each)) for remark, each in names.items())

    def _whole(self, clip: Clip) -> Sound:
        facts = self._facts[str(clip.audio)]
        return Recording(
            self._spool, str(clip.audio), facts.digest, facts.length, clip.channel, facts.retimed
        )

    def _measured(self, clip: Clip, is_part: bool) -> Clip:
        """Returns the clip with its decoded length.

        `is_part` says that some clip starts later in its file.
        """
        facts = self._facts[str(clip.audio)]
        if 1 < facts.channels <= (clip.channel or 0):
            problem = f"has {facts.channels} channels, and '{clip.id}' names one beyond them."
            raise InputError(f"{problem} Mend its `channel`, or rename that field.", clip.audio)
        whole = self._whole(clip)
        is_rounded = clip.approximate_duration and whole.duration - (clip.duration or 0.0) < _LENGTH_TOLERANCE
        return replace(
            clip,
            duration=(whole if is_rounded and not is_part else self.sound(clip)).duration,
            digest=facts.digest,
            channel=clip.channel if facts.channels > 1 else None,
            approximate_duration=False,
        )

    def _examine(self, name: str) -> _Facts | InputError:
        path = Path(name)
        if not is_unicode(str(path.absolute())):
            return InputError("its path is not UTF-8, so no report could hold it. Rename it.", path)
        try:
            stamp = f"file:{self._decoder}:{file_stamp(path)}"
            if known := self._store.get(stamp, _Facts):
                return known
            digest = file_digest(path)
        except FileNotFoundError:
            return InputError("no such file. Check the path.", path)
        except OSError as error:
            return InputError(f"cannot be read ({error.strerror}).", path)
        try:
            facts = self._store.get(f"media:{self._decoder}:{digest}", _Facts) or self._decode(path, digest)
        except InputError as error:
            return error
        self._store.put(f"media:{self._decoder}:{digest}", facts)
        self._store.put(stamp, facts)
        return facts

    def _decode(self, path: Path, digest: str) -> _Facts:
        remarks = self._remarks.setdefault(digest, set())  # Shared: of two copies, only one is decoded.
        if (header := read_header(path)).audio_tracks > 1:
            remarks.add(Remark.SEVERAL_TRACKS)
        if self._spool.length < SPOOL_SECONDS * SAMPLE_RATE:
            length = self._spool.decoded(path, digest, remarks.add).length
        else:
            length = sum(map(len, decode_blocks(path, remarks.add, None, self._spool.allow_truncated)))
        shown = tuple(sorted(remarks - {Remark.RETIMED}))
        return _Facts(digest, length, header.channels, shown, Remark.RETIMED in remarks)


def _refuse(problems: list[str]) -> None:
    if len(problems) == 1:
        raise InputError(problems[0])
    if problems:
        more = [f"and {len(problems) - _PROBLEMS_SHOWN} more"] if len(problems) > _PROBLEMS_SHOWN else []
        lines = [f"{len(problems)} recordings cannot be used:", *problems[:_PROBLEMS_SHOWN], *more]
        raise InputError("\n  ".join(lines))
