"""`file:` systems: transcripts that exist already, which join a run without hearing anything."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from earmark.config.reading import ReadingConfig
from earmark.config.system_spec import FILE_BACKEND, SystemSpec, last_options
from earmark.datasets.dataset import read_options, some
from earmark.datasets.pairing import hypotheses_of_recordings
from earmark.datasets.row_fields import working_time
from earmark.datasets.sources import NamedSource, read_systems
from earmark.errors import InputError
from earmark.records import BASE_CONDITION, Attempt, Clip, Condition, SystemRecord
from earmark.transcript import Seconds, Text

_NOT_HEARD = "conditions and repeats do not apply to transcripts that exist already"


@dataclass(frozen=True)
class FileOptions:
    format: str | None = None
    column: str | None = None


@dataclass(frozen=True)
class FileSystem:
    """One system's transcripts, by the id of their clip."""

    record: SystemRecord
    transcripts: Mapping[str, Text]
    seconds: Mapping[str, Seconds]
    """How long each took, if every row says so."""
    notes: Sequence[str]
    place: int
    """Its spec's index among all of the run's."""

    def attempts(
        self, clips: Sequence[Clip], conditions: Sequence[Condition], repeats: int
    ) -> Iterator[Attempt]:
        name = self.record.name
        for condition, repeat, clip in product(conditions, range(repeats), clips):
            key = name, clip.id, condition.name, repeat
            if condition.name != BASE_CONDITION or repeat:
                yield Attempt(*key, "skipped", None, _NOT_HEARD, clip.duration)
            elif clip.id not in self.transcripts:
                yield Attempt(*key, "failed", None, "missing", clip.duration)
            else:
                stages = {"transcribe": self.seconds[clip.id]} if self.seconds else {}
                yield Attempt(*key, "ok", self.transcripts[clip.id], None, clip.duration, stages)


def read_file_systems(
    specs: Sequence[SystemSpec], clips: Sequence[Clip], reading: ReadingConfig
) -> Iterator[FileSystem]:
    """Reads the `file:` systems among the specs. A file that holds several systems gives each of them."""
    for place, spec in enumerate(specs):
        if spec.backend != FILE_BACKEND:
            continue
        if not spec.model:
            raise InputError(f"{spec.name}: name a file or folder of transcripts, as in a=file:exports/")
        own, given = last_options(FileOptions, spec), read_options(reading, None, is_reference=False)
        options = given._replace(
            format=own.format or given.format,
            text_column=own.column or given.text_column,
            one_recording=len(clips) == 1,
        )
        for name, side in read_systems(
            [NamedSource(spec.name, Path(spec.model).expanduser())], options
        ).items():
            rows, notes = hypotheses_of_recordings(side, clips, reading, options)
            found = {clip.id: row for clip, row in zip(clips, rows, strict=True) if row}
            transcripts = {key: row.reference for key, row in found.items() if row.reference is not None}
            seconds = {key: time for key in transcripts if (time := working_time(found[key]))}
            if untimed := seconds and [key for key in transcripts if key not in seconds]:
                notes.append(f"{name} has no speed, since it gives no `time` for {some(untimed)}.")
            elif seconds:
                notes.append(
                    f"The speed of {name} is from the `time` in its rows, and was not measured here."
                )
            record = SystemRecord(name, FILE_BACKEND, spec.model)
            yield FileSystem(record, transcripts, {} if untimed else seconds, notes, place)
