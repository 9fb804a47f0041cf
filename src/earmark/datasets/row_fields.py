"""The values in one row, as a clip's id, span, text and metadata."""

import os
import re
from collections import defaultdict
from math import inf
from operator import attrgetter
from pathlib import Path
from sys import intern
from typing import Any
from unicodedata import normalize

from earmark.datasets.columns import Columns, units_in_a_second
from earmark.datasets.dataset import Side
from earmark.datasets.ids import default_id
from earmark.datasets.times import parse_seconds
from earmark.errors import InputError
from earmark.records import Clip
from earmark.text_files import tidy
from earmark.transcript import Seconds

# What an earlier scoring added to a row says nothing about the clip.
_RESULT_FIELDS = (
    *("system", "condition", "repeat", "status", "reason", "basis", "wer", "cer", "tokens", "errors"),
    *("ins_rate", "del_rate", "sub_rate", "ref_words", "substitutions", "deletions", "insertions"),
)
_NUMBERS = {
    mark: (
        rf"[-−]?(?:0|[1-9][0-9]{{0,14}}|[1-9][0-9]{{0,2}}([{group} '’\xa0\u202f])(?:[0-9]{{2,3}}\1){{0,3}}"
        rf"[0-9]{{3}})(?:[{mark}][0-9]+)?(?:[eE][+-][0-9][0-9])?"
    )
    for mark, group in {".": ",", ",": "."}.items()
}
"""The pattern of a number, by its decimal mark."""
_NO_MILLISECONDS = re.compile(r"^[1-9]\d{0,2}\.\d{3}$|[:s]")
_UNKNOWN = ("", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "NaN", "nan", "None", "-")
_LABEL_FIELD = re.compile(r"(?i)speaker|language|(?:^|[ _-])id$|(?-i:[a-z]I[dD]$)")
_LONGEST_TIME: Seconds = 1e6
"""A larger `time` is a date, and not how long the work took."""


def clip_of(row: dict[str, Any], columns: Columns, text: str, folder: str, path: Path, line: int) -> Clip:
    """Takes the row apart; what is left of it becomes the metadata."""
    key, words = row.get(columns.id), row.get(text)
    if len(row) == 2 and type(key) is str and type(words) is str and key.strip():
        # Most transcripts are only this, and the general way below doubles the time to read them.
        return Clip(normalize("NFC", key).strip(), None, 0.0, None, tidy(words))
    try:
        if type(described := row.get(columns.audio)) is dict:  # As Hugging Face's `to_json` writes it.
            row[columns.audio] = described.get("path")
        audio = _label(row, columns.audio)
        audio = audio and _absolute(audio, folder)
        offset, duration = _span(row, columns)
        name = _label(row, columns.id) or (audio and default_id(audio, offset))
        if not name:
            raise ValueError("has no id. Give every row an `id` or an `audio_filepath`.")
        said = _string(row, text)
        recording = _label(row, columns.recording)
        speaker, language = _label(row, columns.speaker), _label(row, columns.language)
    except ValueError as error:
        raise InputError(str(error), path, line) from None
    if columns.hypothesis:
        for field in (columns.text, columns.hypothesis, *_RESULT_FIELDS):
            row.pop(field, None)
    metadata = {field: value for field, value in row.items() if value is not None and value != ""}
    if speaker:
        metadata["speaker"] = intern(speaker)
    if language:
        metadata["language"] = intern(language)
    if isinstance(labels := metadata.get("rttm_filepath"), str):
        metadata["rttm_filepath"] = _absolute(labels, folder)
    return Clip(name, audio or None, offset, duration, said, recording or None, metadata)


def working_time(row: Clip) -> Seconds | None:
    """How long a hypothesis took to make, if its row has a `time`."""
    time = row.metadata.get("time")
    return float(time) if isinstance(time, int | float) and 0 < time < _LONGEST_TIME else None


def is_filled(row: dict[str, Any], name: str) -> bool:
    """Whether the row has a value under that name, and not a mark for a missing one, such as `NA`."""
    value = row.get(name) if name else None
    return value is not None and (type(value) is not str or value.strip() not in _UNKNOWN)


def _string(row: dict[str, Any], name: str) -> str | None:
    value = row.pop(name, None) if name else None
    if type(value) is str:
        # JSON escapes hide decomposed letters and control codes from the file reader.
        return tidy(value)
    if value is None:
        return None
    if type(value) in (int, float):
        return str(value).removesuffix(".0")
    raise ValueError(f"`{name}` must be text, not {repr(value)[:40]}.")


def _label(row: dict[str, Any], name: str) -> str:
    return (_string(row, name) or "").strip() if name else ""


def _span(row: dict[str, Any], columns: Columns) -> tuple[Seconds, Seconds | None]:
    offset = _seconds(row, columns.offset) or 0.0
    duration, end = _seconds(row, columns.duration), _seconds(row, columns.end)
    if end is not None and not duration:
        if end < offset:
            raise ValueError(f"ends at {end} s, before it starts at {offset} s.")
        return offset, round(end - offset, 6)
    return offset, duration or None


def _seconds(row: dict[str, Any], name: str) -> Seconds | None:
    is_stated, value = is_filled(row, name), row.pop(name, None) if name else None
    if not is_stated:
        return None
    units = units_in_a_second(name)
    if type(value) is float and 0 <= value < inf:
        return value / units
    # In milliseconds, 1.500 is likelier to be grouped than to be a decimal.
    if (time := parse_seconds(str(value))) is None or (units > 1 and _NO_MILLISECONDS.search(str(value))):
        wanted = "milliseconds, such as 12500" if units > 1 else "seconds, such as 12.5"
        raise ValueError(f"`{name}` must be {wanted}, not {repr(value)[:40]}.")
    return time / units


def _absolute(name: str, folder: str) -> str:
    """Makes a row's path absolute, starting from the manifest's folder."""
    # Plain strings, because pathlib would take most of the time of a large manifest.
    if "\0" in name or "://" in name:
        return name
    if name[0] == "~" or "\\" in name or not name.isascii():
        # Written on Windows, or naming a file that macOS saved with decomposed letters.
        forms = [name, name.replace("\\", "/"), normalize("NFD", name), os.path.expanduser(name)]  # noqa: PTH111
        name = next((form for form in forms if os.path.exists(Path(folder, form))), forms[1])  # noqa: PTH110
    path = name if os.path.isabs(name) else f"{folder}/{name.removeprefix('./')}"  # noqa: PTH117
    return path.replace("/", os.sep)


def with_numbers(found: Side, separator: str) -> Side:
    """Makes numbers of a table's columns, where all are numbers and no two become one.

    A column such as `1,200`, which either decimal mark fits, follows the table's other columns. If they do
    not show the mark, it is a point, but in a table with semicolons the column stays text.
    """
    values = defaultdict(set)
    for metadata in filter(None, map(attrgetter("metadata"), found.clips)):
        for name, value in metadata.items():
            values[name].add(value)
    readings = {
        name: {mark: own for mark in _NUMBERS if (own := _numbers(texts.difference(_UNKNOWN), mark))}
        for name, texts in values.items()
        if not _LABEL_FIELD.search(name)
    }
    shown = {mark for own in readings.values() if len(own) == 1 for mark in own}
    usual = shown.pop() if len(shown) == 1 else "" if separator == ";" else "."
    for name, by_mark in readings.items():
        is_plain = len(by_mark) == 1 or by_mark.get(".") == by_mark.get(",")
        numbers = next(iter(by_mark.values()), {}) if is_plain else by_mark.get(usual, {})
        for clip in found.clips if numbers else ():
            if (text := clip.metadata.pop(name, None)) in numbers:
                clip.metadata[name] = numbers[text]
    return found


def _numbers(texts: set[str], mark: str) -> dict[str, float]:
    """What each text is as a number with that decimal mark. Empty if any is no such number."""
    if not all(map(re.compile(_NUMBERS[mark]).fullmatch, texts)):
        return {}
    written = {
        text: re.sub(rf"[^\deE+{mark}-]", "", text.replace("−", "-")).replace(",", ".") for text in texts
    }
    numbers = {text: int(own) if own.isdigit() else float(own) for text, own in written.items()}
    # `1.1` and `1.10` may be versions; `1` and `1.0` are one number.
    decimals = [number for number in numbers.values() if number % 1]
    return numbers if len(set(decimals)) == len(decimals) or len(numbers) > 20 else {}
