"""The parts of a plain text that are written as layout is, and not as speech: headers, banners and the like.

They are left out only when the user names the format `marked`. Otherwise they make a second reading.
"""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

from earmark.datasets.dataset import Side, marks_reading
from earmark.datasets.input_file import InputFile
from earmark.datasets.transcripts.speaker_labels import NUMBERED, is_name, split_label
from earmark.errors import InputError
from earmark.transcript import plain

_EDGE_LINES = 15
_MOST_WORDS = 12
_BANNER = r"(={2,}|-{3,}|\*{3,}|~{2,}) ?\w.*\1|#+ .*"
_SENTENCE_END = r"[.?!…。？！।؟,，][\"'”’)」]*$"
_TIME = r"\d:\d\d"
# `Hello. - Ann`, `Hello (Ann)` or `Hello. Ann Lee`
_CLOSING_NAME = r"(?:\s[-–—|~]+ ?|\t| \(|(?<=[.?!]) (?=[A-Z]))(?![a-z]+\b)\w+(?: \w+){0,2}\)?$"


def read_with_layout(read: Callable[[str], Side], text: str, file: InputFile) -> Side:
    """Reads the text as it stands, with a second reading for each kind of layout that it may have."""
    if file.options.format in ("text", "prose") or "\n" not in text.strip():
        return read(text)
    lines = [line.strip() for line in text.split("\n")]
    kinds = [
        marks
        for find in (_header, _footer, _last_list, _banners, _headings, _above_stamps, _names, _closings)
        if (marks := find(lines))
    ]
    if file.options.format == "marked":
        return read(_without(text, {at: mark for marks in reversed(kinds) for at, mark in marks.items()}))
    found = read(text)
    said = plain(found.texts[0]) if kinds else ""
    for marks in kinds:
        if not any(
            words in said for mark in marks.values() for words in re.findall(r"\w+(?: \w+)*", mark)[-1:]
        ):
            continue  # The reader has left them out already.
        with suppress(InputError):  # What cannot be read is no reading.
            second, first = read(_without(text, marks)).texts[0], min(marks)
            reading = marks_reading(second or "", marks[first], file.path, first + 1, file.options)
            found.second_readings.setdefault(file.path, []).append(reading)
    return found


def _without(text: str, marks: dict[int, str]) -> str:
    """The text less its marks. Each is all or the end of the line at its index."""
    return "\n".join(
        line.rstrip().removesuffix(marks.get(at, "")) for at, line in enumerate(text.split("\n"))
    )


def _header(lines: list[str]) -> dict[int, str]:
    return _edge(lines, range(len(lines)))


def _footer(lines: list[str]) -> dict[int, str]:
    """The bottom edge. Below a speaker's name, only its fields are not speech."""
    marks = _edge(lines, range(len(lines))[::-1])
    above = next(filter(None, lines[: min(marks, default=0)][::-1]), "")
    is_speech = (
        above != above.lower() and is_name(above.removesuffix(":")) and not re.search(_SENTENCE_END, above)
    )
    return {at: line for at, line in marks.items() if not is_speech or split_label(line)[0]}


def _last_list(lines: list[str]) -> dict[int, str]:
    """A closing list of bullets with its heading, as a meeting's action items are."""
    marks: dict[int, str] = {}
    for at in range(len(lines) - 1, 0, -1):
        if line := lines[at]:
            marks[at] = line
            if not re.match("[-*•] ", line):
                is_heading = not re.search(_SENTENCE_END, line) and not _is_speaker(line.rstrip(":"), lines)
                return marks if len(marks) > 1 and is_heading and not re.search(_TIME, line) else {}
    return {}


def _edge(lines: list[str], inwards: range) -> dict[int, str]:
    """The outermost fields, such as `Words: 24`, and paragraphs that have no sentence, turn or time."""
    seen: dict[int, str] = {}
    marks: dict[int, str] = {}
    for at in inwards:
        line = lines[at]
        label, value = split_label(line)
        is_worded = re.match("[a-z]+ ", value) or re.search(_SENTENCE_END, value)
        is_turn = _is_speaker(label, lines) if label else line[:1].isalpha() and lines.count(line) > 1
        is_field = label and value and not re.search(_TIME, label)
        if (
            is_worded
            or is_turn
            or len(value.split()) > _MOST_WORDS
            or (not is_field and re.search(_TIME, line))
        ):
            return marks
        if len(seen) > _EDGE_LINES:
            break
        if line:
            seen[at] = line
        if is_field or not line:
            marks = dict(seen)
    return {}  # A text with no sentence gives nothing to tell its layout from.


def _is_speaker(label: str, lines: list[str]) -> bool:
    """Whether the label is like `Speaker 1`, or another line has it too."""
    return bool(NUMBERED.fullmatch(label)) or sum(f"{label}:" in line for line in lines) > 1


def _banners(lines: list[str]) -> dict[int, str]:
    return {at: line for at, line in enumerate(lines) if line[:1] in "=-*~#" and re.fullmatch(_BANNER, line)}


def _headings(lines: list[str]) -> dict[int, str]:
    """The paragraphs of a few words in capitals, or each with a capital, that stand above a sentence."""
    return {
        at: line
        for at, line in enumerate(lines[:-2])
        if line and not lines[at + 1] and not (at and lines[at - 1]) and len(line.split()) <= _MOST_WORDS
        if line.isupper() or (" " in line and re.sub(r" [a-z]{1,3}(?= )", "", line).istitle())
        if not re.search(f":|{_SENTENCE_END}", line)
        and any(re.search(_SENTENCE_END, below) for below in lines[at + 2 : at + _EDGE_LINES])
    }


def _above_stamps(lines: list[str]) -> dict[int, str]:
    """The same line above all the times but one, such as a player's `Play from here`."""
    filled = [at for at, line in enumerate(lines) if line]
    above = [at for at, below in pairwise(filled) if ":" in lines[below] and re.search(_TIME, lines[below])]
    for line, count in Counter(lines[at] for at in above).most_common(1):
        if count > max(1, len(above) - 2):
            return {at: line for at in above if lines[at] == line}
    return {}


def _names(lines: list[str]) -> dict[int, str]:
    """The names that have a line to themselves, if one of several words comes back."""
    counts = Counter(line for line in lines if line[:1].isupper() and len(line) < 60 and ":" not in line)
    names = {
        line
        for line, count in counts.items()
        if (count > 1 or " " in line) and not re.search(_SENTENCE_END, line) and is_name(line)
    }
    recur = any(counts[name] > 1 and " " in name for name in names)
    return {at: line for at, line in enumerate(lines) if line in names} if recur else {}


def _closings(lines: list[str]) -> dict[int, str]:
    """The names that end half of the lines, if they come back."""
    closing, sample = re.compile(_CLOSING_NAME), list(dict.fromkeys(filter(None, lines[:60])))
    names = [name[0] for line in sample if (name := closing.search(line[-60:]))]
    if 2 * len(names) < len(sample) or len(set(names)) == len(names):
        return {}
    return {at: name[0] for at, line in enumerate(lines) if (name := closing.search(line[-60:]))}
