"""Rows with times or speakers but no ids: the turns of one recording, or of those that they name."""

from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Any
from unicodedata import normalize

from earmark.datasets.columns import column_named, units_in_a_second
from earmark.datasets.dataset import Side
from earmark.datasets.manifests import Entry
from earmark.datasets.time_units import is_too_fast, is_too_slow
from earmark.datasets.transcripts.time_stamps import stamp_seconds
from earmark.datasets.transcripts.turn_times import Turn, transcript_of_turns
from earmark.errors import InputError
from earmark.records import Clip
from earmark.transcript import Seconds


def read_turn_rows(table: list[Entry], path: Path, is_hypothesis: bool) -> Side:
    """One transcript for each recording, with its turns in time order."""
    recordings = defaultdict(list)
    notes: list[str] = []
    for entry in table:
        _, row, columns = entry
        recordings[str(row.get(columns.recording, ""))].append(entry)
    if len(recordings) == 1 or "" in recordings:
        return Side.whole(path, transcript_of_turns(_turns(table, path, is_hypothesis, notes)), notes)
    found = Side(path, notes=notes)
    for name, rows in recordings.items():
        found.add(
            Clip(name, reference=transcript_of_turns(_turns(rows, path, is_hypothesis, notes))),
            path,
            rows[0][0],
        )
    return found


def _turns(table: list[Entry], path: Path, is_hypothesis: bool, notes: list[str]) -> list[Turn]:
    channel = column_named("channel", table[0][1]) or ""
    per_second = 1000 if _is_whispers(table) else 1
    turns, lines = [], []
    for line, row, columns in table:
        if text := _cell(row, columns.hypothesis if is_hypothesis else columns.text):
            start, end, duration = (
                _seconds(row, name, per_second) for name in (columns.offset, columns.end, columns.duration)
            )
            end = start + duration if end is None and start is not None and duration else end
            turns.append(Turn(text, start, end, _cell(row, columns.speaker), _cell(row, channel)))
            lines.append(line)
    if any(turn.start is None for turn in turns):
        runs = [speaker for speaker, _ in groupby(turn.speaker for turn in turns)]
        line = next(line for line, turn in zip(lines, turns, strict=True) if turn.start is None)
        if table[0][2].offset and 1 < len(runs) == len(set(runs)) < len(turns):
            raise InputError(
                "is sorted by speaker, and needs a start here, such as 12.5 or 1:02.", path, line
            )
        if table[0][2].offset and not notes:
            notes.append(
                f"{path.name}: times are not used, as line {line} has no start such as 12.5 or 1:02."
            )
        return [turn._replace(start=None) for turn in turns]
    ordered = sorted(turns, key=lambda turn: turn.start or 0)
    openers = [(turn.speaker, turn.channel) for turn in ordered if turn.start == ordered[0].start]
    if ordered != turns and len(set(openers)) < len(openers):
        line = max(line for line, turn in zip(lines, turns, strict=True) if turn.start == ordered[0].start)
        raise InputError(
            "its times start again here. Name each row's recording in a `recording` column.", path, line
        )
    return ordered


def _is_whispers(table: list[Entry]) -> bool:
    """Whether it is Whisper's table: just its columns, and whole numbers that fit speech as milliseconds."""
    rows = [row for _, row, _ in table if row.get("text")]
    if table[0][1].keys() - {"speaker"} != {"start", "end", "text"} or not all(
        f"{row.get('start')}{row.get('end')}".isdecimal() for row in rows
    ):
        return False
    texts, length = (
        [str(row["text"]) for row in rows],
        sum(int(row["end"] or 0) - int(row["start"] or 0) for row in rows),
    )
    return is_too_slow(texts, length) and not is_too_fast(texts, length / 1000)


def _cell(row: dict[str, Any], name: str) -> str | None:
    value = row.get(name)
    return normalize("NFC", str(value)).strip() or None if type(value) in (str, int, float) else None


def _seconds(row: dict[str, Any], name: str, per_second: int) -> Seconds | None:
    time = stamp_seconds(_cell(row, name) or "")
    return None if time is None else time / (per_second * units_in_a_second(name))
