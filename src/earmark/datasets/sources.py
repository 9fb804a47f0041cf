"""Reads what a caller gives as one side of a scoring, and names each system."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count, repeat
from os import PathLike
from os.path import abspath, isfile
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from msgspec.structs import replace

from earmark.datasets.dataset import ReadOptions, Side, some, unpacked
from earmark.datasets.formats import read_transcripts
from earmark.datasets.frames import Frame, column_of, has_id_index, is_frame, read_frame, refuse_reordered
from earmark.errors import InputError
from earmark.records import Clip
from earmark.transcript import Transcript

SideSource: TypeAlias = str | Path | Sequence[str] | Mapping[str, str] | Frame
"""Text, a file or folder, texts that pair by position, texts by id, or a data frame."""


def read_source(source: SideSource, options: ReadOptions) -> Side:
    """The transcripts in a file, a folder or a Python value."""
    if isinstance(source, PathLike):
        return read_transcripts(Path(source), options)
    if isinstance(source, Frame) or is_frame(source):
        return read_frame(source if isinstance(source, Frame) else Frame(source), options)
    if isinstance(source, set | frozenset | bytes) or not isinstance(source, Iterable):
        raise InputError(f"Give a text, a Path, a list, a dict by id or a data frame, not {source!r:.40}.")
    if isinstance(source, str) and isfile(source):  # noqa: PTH113
        raise InputError(
            f"'{source}' is a file. Give Path('{source}') to read it, or ['{source}'] if it is text."
        )
    if by_id := _by_id(source):
        found = Side(clips=[Clip(str(name), reference=text) for name, text in by_id])
    else:
        texts = [source] if isinstance(source, str) else source
        clips = list(map(Clip, map(str, count(1)), repeat(None), repeat(0.0), repeat(None), texts))
        found = Side(clips=clips, paired_by="id" if isinstance(source, Mapping) else "position")
    kinds = {type(clip.reference) for clip in found.clips}
    if not kinds <= {str}:
        # pandas writes an empty cell as NaN or NA.
        found.clips = [
            replace(clip, reference=None)
            if not isinstance(clip.reference, str) and str(clip.reference) in ("nan", "<NA>")
            else clip
            for clip in found.clips
        ]
        kinds = {type(clip.reference) for clip in found.clips}
    if strange := [kind.__name__ for kind in kinds if not issubclass(kind, str | Transcript | None)]:
        raise InputError(f"Each transcript must be a str, not {some(strange)}.")
    return found


def _by_id(source: Any) -> list[tuple[object, Any]]:
    """A dict's items, or those of a pandas Series whose index is more than row numbers."""
    return list(source.items()) if isinstance(source, Mapping) or has_id_index(source) else []


class NamedSource(NamedTuple):
    """A hypothesis with the name that the caller gives its system."""

    name: str
    source: "SideSource"
    column: str | None = None
    """The column of its table, where that has one for each system."""


def sides_of(reference: Any, hypotheses: Sequence[Any]) -> tuple[SideSource, list[SideSource | NamedSource]]:
    """Spells out the arguments of `score`: mappings of names to hypotheses, and a data frame's columns."""
    listed: list[tuple[str | None, Any]] = []
    for given in hypotheses:
        is_named = isinstance(given, Mapping) and _names_systems(given, reference)
        listed += [(str(name), own) for name, own in given.items()] if is_named else [(None, given)]
    refuse_reordered([reference, *(source for _, source in listed)])
    if is_frame(reference):
        frame, reference = reference, Frame(reference, [own for _, own in listed if isinstance(own, str)])
        listed = [
            (name or own, column_of(frame, own)) if isinstance(own, str) else (name, own)
            for name, own in listed
        ]
    return reference, [NamedSource(name, own) if name else own for name, own in listed]


def _names_systems(given: Mapping[Any, Any], reference: Any) -> bool:
    """Whether a mapping holds several systems' output, and not one system's texts by id."""
    if not all(isinstance(own, str) for own in given.values()):
        return any(
            isinstance(own, PathLike | Iterable) and not isinstance(own, str) for own in given.values()
        )
    if is_frame(reference):
        return set(given.values()) <= set(reference.columns)
    return isinstance(reference, str) and len(given) > 1


def read_systems(sources: Sequence[SideSource | NamedSource], options: ReadOptions) -> dict[str, Side]:
    """Reads each hypothesis. One without a name takes its file's, with more of the path if two clash."""
    given = Counter(source.name for source in sources if isinstance(source, NamedSource))
    if repeated := [name for name, count in given.items() if count > 1]:
        raise InputError(f"Two systems are named '{repeated[0]}'. Rename one.")
    choices: list[tuple[list[str], Side]] = []
    for number, source in enumerate(sources, 1):
        if isinstance(source, NamedSource):
            found = read_source(
                source.source, options._replace(text_column=source.column or options.text_column)
            )
            several = [([f"{source.name}/{name}"], own) for name, own in found.systems.items()]
            choices += several if len(several) > 1 else [([source.name], several[0][1] if several else found)]
            continue
        found = read_source(source, options)
        if not isinstance(source, Path):
            unnamed = [([f"hypothesis-{number}" if len(sources) > 1 else "hypothesis"], found)]
            choices += [([name], own) for name, own in found.systems.items()] or unnamed
            continue
        path = Path(abspath(source))  # noqa: PTH100 - resolve() would rename a link
        folders = [
            "".join(f"{part}/" for part in path.parts[-depth:-1]) for depth in range(2, len(path.parts))
        ]
        stem = unpacked(path).stem
        names = [stem, *(folder + stem for folder in folders[:1]), path.name]
        names += [folder + path.name for folder in folders]
        choices += [([name, *(f"{n}/{name}" for n in names)], own) for name, own in found.systems.items()]
        choices += [] if found.systems else [(names, found)]
    systems: dict[str, Side] = {}
    counts = Counter(name for names, _ in choices for name in set(names))
    for names, found in choices:
        name = next((name for name in names if counts[name] == 1), names[0])
        systems[f"{name}-{len(systems) + 1}" if name in systems else name] = found
    return systems
