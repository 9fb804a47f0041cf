"""What the readers return."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias
from unicodedata import normalize

from earmark.config.reading import ReadingConfig
from earmark.errors import InputError
from earmark.records import Clip
from earmark.transcript import Lattice, Seconds, Text

SET_FIELD = "test_set"
"""The field of a clip's metadata that names its input, where a run has several."""


@dataclass
class Dataset:
    """The clips that a run's inputs name."""

    clips: list[Clip]
    notes: list[str] = field(default_factory=list)
    """Sentences for the user about how the input was read."""
    reference_notes: list[str] = field(default_factory=list)
    """Those of them that hold only as long as the clips keep these references."""
    second_readings: dict[str, list["SecondReading"]] = field(default_factory=dict)
    """By the id of their clip, to be checked once there are hypotheses."""


NumberedRow: TypeAlias = tuple[int, dict[str, Any]]
"""A line number and the fields on that line."""


class ReadOptions(NamedTuple):
    """Which side a file is read as, and what the user says about it."""

    is_reference: bool = True
    alternatives: Path | None = None
    """Where the reference's accepted readings are."""
    format: str | None = None
    text_column: str | None = None
    encoding: str | None = None
    one_recording: bool = False
    """The file stands where one recording's text is expected, as in a folder."""

    def flag(self, setting: Literal["format", "column"]) -> str:
        """The flag that gives this side's format or text column."""
        return f"--{'reference' if self.is_reference else 'hypothesis'}-{setting}"


def read_options(reading: ReadingConfig, alternatives: Path | None, is_reference: bool) -> ReadOptions:
    """What the user's settings say about one side."""
    if is_reference:
        return ReadOptions(
            True, alternatives, reading.reference_format, reading.reference_column, reading.encoding
        )
    return ReadOptions(
        False, alternatives, reading.hypothesis_format, reading.hypothesis_column, reading.encoding
    )


class Stretch(NamedTuple):
    """A timed part of one channel: an STM segment, or a CTM word or block of alternatives."""

    file: str
    channel: str
    start: Seconds
    end: Seconds
    middle: Seconds
    lattice: Lattice
    path: Path
    line: int
    speaker: str | None = None
    """Only STM segments have one."""
    ignored: bool = False
    confidence: float | None = None
    """Only CTM words may have one."""


class SecondReading(NamedTuple):
    """What a file would say if some words that may or may not be speech were taken the other way."""

    text: Text
    path: Path
    line: int
    problem: str
    """What to tell the user if the other side bears this reading out."""


def marks_reading(text: Text, mark: str, path: Path, line: int, options: ReadOptions) -> SecondReading:
    """The second reading of a file less some marks, of which `mark` is the first."""
    problem = f"has marks that the other side lacks, such as '{mark.strip().splitlines()[0][:40]}'."
    return SecondReading(text, path, line, f"{problem} {marks_advice(options)}")


def marks_advice(options: ReadOptions) -> str:
    """Names the flags that settle whether marks were said."""
    flag = options.flag("format")
    return f"Add {flag} marked to leave out such marks, or {flag} text if they were said."


@dataclass
class Side:
    """The reference, or one system's hypotheses. Each text is the `reference` of a clip, on either side."""

    source: Path | None = None
    clips: list[Clip] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """Each clip's file and line, where it came from one. Line 0 is a whole file, named by its stem."""
    paired_by: Literal["id", "position"] = "id"
    notes: list[str] = field(default_factory=list)
    systems: dict[str, "Side"] = field(default_factory=dict)
    """Stands in for the clips where one file holds several systems' hypotheses."""
    other_column: list[Text | None] | None = None
    """Where rows hold both a reference and a hypothesis, the one that is not this side's, for each clip."""
    stretches: list[Stretch] = field(default_factory=list)
    plain_lines: list[str] | None = None
    """The lines of a plain text, empty ones included, which may pair one by one."""
    are_segments: bool = False
    """The clips are one recording's numbered segments, and another system may cut it elsewhere."""
    unsure_ids: bool = False
    """The ids, such as `Q1` or `2.`, could also be speech."""
    unsure_header: InputError | None = None
    """Why the first row may be a header, unless the other side has its id too."""
    second_readings: dict[Path, list[SecondReading]] = field(default_factory=dict)
    unread: dict[Path, InputError] = field(default_factory=dict)
    """Files in a folder that gave an error, which matters only if they turn out not to be strays."""

    @classmethod
    def whole(cls, path: Path, text: Text | None, notes: Iterable[str] = ()) -> "Side":
        """A side that is one recording's text, named after its file."""
        return cls(
            path,
            [Clip(normalize("NFC", unpacked(path).stem), reference=text)],
            [path],
            [0],
            notes=list(notes),
        )

    def add(self, clip: Clip, path: Path, line: int) -> None:
        """Adds a clip, with the file and line that it came from."""
        self.clips.append(clip)
        self.paths.append(path)
        self.lines.append(line)

    @property
    def texts(self) -> list[Text | None]:
        return [clip.reference for clip in self.clips]

    def second_readings_of(self, index: int) -> list[SecondReading]:
        """The other ways to read that clip's file."""
        return self.second_readings.get(self.paths[index], []) if self.second_readings else []

    def is_whole_file(self, index: int) -> bool:
        """Whether that clip is all of a file, and not a row in one."""
        return bool(self.lines) and not self.lines[index]

    def error(self, problem: str, index: int) -> InputError:
        """An error that names that clip's file and line."""
        if self.paths:
            return InputError(problem, self.paths[index], self.lines[index])
        return InputError(problem[0].upper() + problem[1:])


def unpacked(path: Path) -> Path:
    """The path less any `.gz`."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def line_of(part: str, text: str) -> int:
    """The number of the first line that has `part`, or 1."""
    return text.count("\n", 0, max(text.find(part), 0)) + 1


def some(names: Sequence[object]) -> str:
    """The first few names, and how many more there are."""
    shown = ", ".join(str(name) for name in names[:5])
    return f"{shown} and {len(names) - 5:,} more" if len(names) > 5 else shown
