"""Transcripts in rows, from JSON or a table: a clip to a row, or a recording's turns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from earmark.datasets.columns import column_named, columns_of, names_a_reference
from earmark.datasets.dataset import NumberedRow, ReadOptions, Side, some
from earmark.datasets.manifests import (
    Entry,
    first_system,
    in_base_condition,
    passed_over,
    settled,
    with_columns,
)
from earmark.datasets.row_fields import clip_of
from earmark.datasets.times import CLOCK
from earmark.errors import InputError

_CODE = re.compile(r"[^\W\d]\S*\d\S*")


def read_transcript_rows(rows: Iterable[NumberedRow], path: Path, options: ReadOptions) -> Side:
    """Reads rows that each hold a text: a reference, or the hypothesis of one or several systems."""
    table = list(with_columns(with_text_column(rows, path, options)))
    layouts = {columns for _, _, columns in table}
    has_text, has_hypothesis = any(own.text for own in layouts), any(own.hypothesis for own in layouts)
    if table and not options.text_column:
        _refuse_unclear_column(table[0], has_text, has_hypothesis, path, options)
    if options.is_reference:
        return _texts(list(first_system(table)) if has_hypothesis else table, path, is_hypothesis=False)
    by_system = defaultdict(list)
    for entry in in_base_condition(table) if has_hypothesis else ():
        if "system" in entry[1]:
            by_system[str(entry[1]["system"])].append(entry)
    if by_system:
        return Side(path, systems={name: _texts(own, path, True) for name, own in by_system.items()})
    return _texts(table, path, has_hypothesis)


def with_text_column(rows: Iterable[NumberedRow], path: Path, options: ReadOptions) -> Iterator[NumberedRow]:
    """Gives the column that the user names the standard name of this side's text."""
    if not options.text_column:
        yield from rows
        return
    standard = "text" if options.is_reference else "pred_text"
    first, is_found = None, False
    for line, row in rows:
        first = first or (line, list(row))
        name = column_named(options.text_column, row)
        is_found |= name is not None
        text = row.pop(name or "", None)
        yield (
            line,
            {key: own for key, own in row.items() if not column_named(standard, [key])} | {standard: text},
        )
    if first and not is_found:
        raise InputError(
            f"has no `{options.text_column}`; its fields are: {', '.join(first[1])}.", path, first[0]
        )


def _refuse_unclear_column(
    first: Entry, has_text: bool, has_hypothesis: bool, path: Path, options: ReadOptions
) -> None:
    line, row, columns = first
    others = [name for name in row if name not in columns]
    second_text = columns_of(tuple(others)).text
    if not has_text and not has_hypothesis:
        problem = f"has no `text` or `pred_text`; its fields are: {', '.join(row) or 'none'}."
    elif options.is_reference and not has_text:
        problem = "holds a system's output but no `text`."
    elif options.is_reference and names_a_reference(second_text) and not names_a_reference(columns.text):
        problem = f"has both `{columns.text}` and `{second_text}`."
    elif not (options.is_reference or has_hypothesis) and names_a_reference(columns.text) and others:
        problem = f"`{columns.text}` is not a system's output; the other fields are: {some(others)}."
    else:
        return
    raise InputError(f"{problem} Name the one to read with {options.flag('column')}.", path, line)


def _texts(table: list[Entry], path: Path, is_hypothesis: bool) -> Side:
    """One side's column: the hypotheses, or else the texts."""
    found = Side(path)
    folder = str(path.parent.absolute())
    keyed = not table or any(columns.id or columns.audio for _, _, columns in table)
    if not keyed and (is_final := column_named("is_final", table[0][1])):  # A stream repeats its guesses.
        table = [entry for entry in table if str(entry[1].get(is_final)).lower() != "false"] or table
    if not (keyed or table[0][2].offset or table[0][2].hypothesis) and (clock := _clock_column(table)):
        table = [(line, row, columns._replace(offset=clock)) for line, row, columns in table]
    if not keyed and (first := _id_column(table)):
        keyed, table = True, [(line, row, columns._replace(id=first)) for line, row, columns in table]
    if not keyed and (table[0][2].offset or (table[0][2].speaker and not table[0][2].hypothesis)):
        from earmark.datasets.transcripts.turn_rows import read_turn_rows

        return read_turn_rows(table, path, is_hypothesis)
    if any(columns.text and columns.hypothesis for _, _, columns in table):
        others = (row.get(columns.text if is_hypothesis else columns.hypothesis) for _, row, columns in table)
        found.other_column = [text if isinstance(text, str) else None for text in others]
    for line, row, columns in table:
        if is_hypothesis and row.get("status") in ("failed", "skipped") and not row.get(columns.hypothesis):
            row[columns.hypothesis] = None
        if not keyed:
            row["id"], columns = str(len(found.clips) + 1), columns._replace(id="id")
        text = columns.hypothesis if is_hypothesis else columns.text
        found.add(clip_of(row, columns, text, folder, path, line), path, line)
    if table and not is_hypothesis:
        found.notes += passed_over(table[0][2].text, found.clips[0], path)
    if keyed:
        found.are_segments = _are_segments(settled(found))
        return found
    found.paired_by = "position"
    if len(table) > 1 and not found.other_column:
        found.notes.append(f"{path.name} has no ids, so its rows pair in order.")
    return found


def _are_segments(rows: Side) -> bool:
    """Whether the rows are numbered, timed parts of one recording, as Whisper's segments are."""
    clips = rows.clips
    if not all(clip.id.isdecimal() and not clip.audio for clip in clips):
        return False
    return len({clip.recording for clip in clips}) == 1 < len({clip.offset for clip in clips})


def _clock_column(table: list[Entry]) -> str | None:
    """A column such as `time` that gives every row's start as a clock does."""
    name = next(
        filter(None, (column_named(own, table[0][1]) for own in ("timestamp", "timecode", "time"))), ""
    )
    return name if all(re.fullmatch(CLOCK, str(row.get(name))) for _, row, _ in table) else None


def _id_column(table: list[Entry]) -> str | None:
    """A column in which no two rows agree: the recording, a first column of unknown name, or one of codes."""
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
