"""Rows become clips, whether they come from JSON, CSV, TSV or Parquet."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias
from unicodedata import normalize

from msgspec.structs import replace

from earmark.datasets.columns import Columns, columns_of, names_a_reference
from earmark.datasets.dataset import Role, Transcripts, some
from earmark.datasets.ids import MEDIA_SUFFIX, default_id, settle_ids
from earmark.datasets.row_fields import clip_of
from earmark.datasets.tables import Row
from earmark.errors import InputError
from earmark.records import BASE_CONDITION, Clip

_Entry: TypeAlias = tuple[int, dict[str, Any], Columns]

_CODE = re.compile(r"[^\W\d]\S*\d\S*")


def read_manifest(rows: Iterable[Row], path: Path, audio_folder: Path | None = None) -> Transcripts:
    """Rows that each name a recording."""
    found = Transcripts(path)
    parts: list[str | None] = []
    folder = str((audio_folder or path.parent).absolute())
    for line, row, columns in _first_system(_with_columns(rows)):
        if not columns.audio and MEDIA_SUFFIX.search(str(row.get(columns.id))):
            columns = columns._replace(id="", audio=columns.id)
        if not row.get(columns.audio):
            fields = ", ".join(row) or "none"
            raise InputError(
                f"names no audio file. Add `audio_filepath`; its fields are: {fields}.", path, line
            )
        found.add(clip_of(row, columns, columns.text, folder, path, line), path, line)
        if len(found.clips) == 1:
            found.notes += _passed_over(columns.text, found.clips[0], path)
        clip = found.clips[-1]
        if (columns.end or columns.offset) and not clip.offset and clip.duration and clip.duration % 1 == 0:
            parts.append(clip.audio)  # Otherwise its length would pass for a rounded one.
    return _settled(found, parts)


def read_transcript_rows(rows: Iterable[Row], path: Path, role: Role) -> Transcripts:
    """Rows that each hold a text: a reference, or the output of one or several systems."""
    table = list(_with_columns(rows))
    has_text, has_output = any(c.text for _, _, c in table), any(c.hypothesis for _, _, c in table)
    if not has_text and not has_output and table:
        fields = ", ".join(table[0][1]) or "none"
        raise InputError(f"has no `text` or `pred_text`; its fields are: {fields}.", path, table[0][0])
    if role.is_reference:
        if has_output and not has_text:
            raise InputError("holds a system's output but no reference. Add a `text` field.", path)
        found = _texts(list(_first_system(table)) if has_output else table, path, outputs=False)
        found.has_output = has_output
        return found
    for line, row, columns in () if has_output else table[:1]:
        if names_a_reference(columns.text) and (others := [name for name in row if name not in columns]):
            fix = f"Name the system's output `pred_text`; the other fields are: {some(others)}."
            raise InputError(f"`{columns.text}` is not a system's output. {fix}", path, line)
    by_system = defaultdict(list)
    for entry in _in_base_condition(table) if has_output else ():
        if "system" in entry[1]:
            by_system[str(entry[1]["system"])].append(entry)
    if by_system:
        return Transcripts(path, systems={name: _texts(own, path, True) for name, own in by_system.items()})
    return _texts(table, path, has_output)


def with_recordings(clips: list[Clip], parts: Iterable[str | None] = ()) -> list[Clip]:
    """Names the recording of clips that share an audio file, or whose row states a part of one of `parts`."""
    counts = Counter(clip.audio for clip in clips if clip.audio and not clip.recording)
    counts.update(filter(None, parts))
    shared = {audio: default_id(audio) for audio, count in counts.items() if count > 1}
    stems = Counter(shared.values())
    for index, clip in enumerate(clips if shared else ()):
        if clip.audio in shared and not clip.recording:
            stem = shared[clip.audio]
            clips[index] = replace(clip, recording=stem if stems[stem] == 1 else clip.audio)
    return clips


def _with_columns(rows: Iterable[Row]) -> Iterator[_Entry]:
    return ((line, row, columns_of(tuple(row))) for line, row in rows)


def _first_system(table: Iterable[_Entry]) -> Iterator[_Entry]:
    """Results of several systems repeat each clip; one system's row for it is enough."""
    owners: dict[str, object] = {}
    for entry in _in_base_condition(table):
        _, row, columns = entry
        if (
            not (columns.hypothesis and "system" in row)
            or owners.setdefault(_clip_key(entry), row["system"]) == row["system"]
        ):
            yield entry


def _in_base_condition(table: Iterable[_Entry]) -> Iterator[_Entry]:
    """A run lists each clip again for each further condition and repeat. A user's `condition` is metadata."""
    in_base, others = set(), []
    for entry in table:
        _, row, columns = entry
        if columns.hypothesis and "system" in row:
            key = str(row["system"]), _clip_key(entry)
            if row.get("condition", BASE_CONDITION) != BASE_CONDITION or row.get("repeat") not in (
                None,
                0,
                "0",
            ):
                others.append((key, entry))
                continue
            in_base.add(key)
        yield entry
    yield from (entry for key, entry in others if key not in in_base)


def _clip_key(entry: _Entry) -> str:
    _, row, columns = entry
    return repr([row.get(name) for name in (columns.id, columns.audio, columns.offset)])


def _texts(table: list[_Entry], path: Path, outputs: bool) -> Transcripts:
    found = Transcripts(path)
    folder = str(path.parent.absolute())
    keyed = not table or any(columns.id or columns.audio for _, _, columns in table)
    if not keyed and (first := _id_column(table)):
        keyed, table = True, [(line, row, columns._replace(id=first)) for line, row, columns in table]
    if not keyed and (table[0][2].offset or (table[0][2].speaker and not table[0][2].hypothesis)):
        return _joined_turns(table, path, outputs)
    for line, row, columns in table:
        if outputs and row.get("status") in ("failed", "skipped") and not row.get(columns.hypothesis):
            row[columns.hypothesis] = None
        if not keyed:
            row["id"], columns = str(len(found.clips) + 1), columns._replace(id="id")
        text = columns.hypothesis if outputs else columns.text
        found.add(clip_of(row, columns, text, folder, path, line), path, line)
    if table and not outputs:
        found.notes += _passed_over(table[0][2].text, found.clips[0], path)
    if keyed:
        return _whole_if_segments(_settled(found), path)
    found.paired_by = "position"
    if len(table) > 1 and not (table[0][2].text and table[0][2].hypothesis):
        found.notes.append(f"{path.name} has no ids, so its rows pair in order.")
    return found


def _joined_turns(table: list[_Entry], path: Path, outputs: bool) -> Transcripts:
    """Rows with times or speakers but no ids are the turns of one recording, or of those that they name."""
    turns: dict[str, tuple[int, list[str]]] = {}
    for line, row, columns in table:
        turn = row.get(columns.hypothesis if outputs else columns.text)
        _, said = turns.setdefault(str(row.get(columns.recording, "")), (line, []))
        said += [normalize("NFC", str(turn))] if type(turn) in (str, int, float) else []
    found = Transcripts(path)
    for name, (line, said) in turns.items():
        found.add(Clip(name, reference="\n".join(said)), path, line)
    return found if len(turns) > 1 and "" not in turns else Transcripts.whole(path, found.all_said)


def _whole_if_segments(found: Transcripts, path: Path) -> Transcripts:
    """Whisper numbers the segments of a recording, and another system would cut it elsewhere."""
    clips = found.clips
    if not clips or clips[0].offset == clips[-1].offset:
        return found
    if not all(
        a.id.isdecimal() and not a.audio and a.offset <= b.offset and a.recording == b.recording
        for a, b in pairwise(clips)
    ):
        return found
    whole = Transcripts.whole(path, found.all_said, [f"{path.name}: its segments are joined as one text."])
    whole.rows = found
    return whole


def _passed_over(chosen: str, clip: Clip, path: Path) -> list[str]:
    other = columns_of(tuple(clip.metadata)).text
    return [f"{path.name}: `{chosen}` is read as the text, not `{other}`."] if other else []


def _id_column(table: list[_Entry]) -> str | None:
    """One in which no two rows agree: the recording, a first column of unknown name, or one of codes."""
    _, first_row, columns = table[0]
    unknown = [
        name
        for place, (name, value) in enumerate(first_row.items())
        if name not in columns and not columns.offset
        if not place or (len(table) > 1 and not columns.speaker and _CODE.fullmatch(str(value)))
    ]
    for name in filter(None, [columns.recording, *unknown]):
        if len({repr(row.get(name)) for _, row, _ in table}) == len(table):
            return name
    return None


def _settled(found: Transcripts, parts: Iterable[str | None] = ()) -> Transcripts:
    with_recordings(settle_ids(found).clips, parts)
    return found
