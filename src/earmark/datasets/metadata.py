"""Joins a table of metadata to the clips, by id, recording or speaker."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from earmark.datasets.columns import columns_of
from earmark.datasets.dataset import Dataset, NumberedRow, ReadOptions, Side, some
from earmark.datasets.frames import FRAME, Frame, frame_rows
from earmark.datasets.ids import locate, settle_ids
from earmark.datasets.input_file import InputFile
from earmark.datasets.row_fields import clip_of, with_numbers
from earmark.datasets.tables import table_of
from earmark.errors import InputError
from earmark.records import Clip


def with_metadata(clips: Sequence[Clip], source: Path | Frame, encoding: str | None = None) -> Dataset:
    """Gives each clip the fields of its row. They replace any fields of the same names that it had."""
    notes: list[str] = []
    path = FRAME if isinstance(source, Frame) else source
    rows, separator = _rows(source, encoding, notes)
    columns = columns_of(tuple(rows[0][1]) if rows else ())
    group = "" if columns.id or columns.audio else "recording" if columns.recording else "speaker"
    if group and not getattr(columns, group):
        raise InputError("has no header row with a column `id`, `recording` or `speaker` to join by.", path)
    if group:
        columns = columns._replace(**{"id": getattr(columns, group), group: ""})
    table = Side(path)
    for line, row in rows:
        table.add(clip_of(row, columns, columns.text, str(path.parent.absolute()), path, line), path, line)
    table = settle_ids(with_numbers(table, separator) if separator else table)

    wanted = [Clip(_group_of(clip, group)) for clip in clips] if group else list(clips)
    distinct = list({each.id: each for each in wanted}.values())
    targets = zip(locate(table, Side(clips=distinct)), table.clips, strict=True)
    row_of = {distinct[target].id: row for target, row in targets if target is not None}
    if not row_of:
        known = some([each.id for each in distinct if each.id]) or "(none)"
        raise InputError(f"names no clip's {group or 'id'}. Those are: {known}.", path)
    if missing := [clip.id for clip, key in zip(clips, wanted, strict=True) if key.id not in row_of]:
        notes.append(f"{path.name} has no row for {some(missing)}.")
    joined = [_joined(clip, row_of.get(key.id), not group) for clip, key in zip(clips, wanted, strict=True)]
    return Dataset(joined, notes)


def _rows(
    source: Path | Frame, encoding: str | None, notes: list[str]
) -> tuple[list[NumberedRow], str | None]:
    """The rows, and a table's separator. Without one, their numbers are numbers already."""
    if isinstance(source, Frame):
        return frame_rows(source), None
    file = InputFile(source, ReadOptions(encoding=encoding))
    if file.suffix != ".xlsx" and file.is_json:
        rows, separator = file.json_rows(), None
    else:
        rows, separator, _ = table_of(file, needs_key=True)
    listed = list(rows)
    notes += file.notes
    return listed, separator


def _group_of(clip: Clip, group: str) -> str:
    return clip.recording or clip.id if group == "recording" else str(clip.metadata.get("speaker", ""))


def _joined(clip: Clip, row: Clip | None, is_own: bool) -> Clip:
    if row is None:
        return clip
    fields: dict[str, Any] = {"metadata": clip.metadata | row.metadata}
    if is_own:
        fields["recording"] = clip.recording or row.recording
        # With audio, a duration says how much is heard, which metadata must not change.
        fields["duration"] = clip.duration if clip.audio else clip.duration or row.duration
    return replace(clip, **fields)
