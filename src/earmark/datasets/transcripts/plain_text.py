"""Plain text: prose, a meeting transcript, ids and texts, or one utterance to a line."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from earmark.datasets.dataset import ReadOptions, Side, line_of, some
from earmark.datasets.ids import settle_ids
from earmark.datasets.input_file import InputFile
from earmark.datasets.times import DATE_OF_A_TIME
from earmark.datasets.transcripts.layout_lines import read_with_layout
from earmark.datasets.transcripts.line_ids import (
    LONG_LIST,
    are_never_spoken,
    first_words,
    has_a_tab_on_each_line,
    is_code,
    is_series,
    look_like_ids,
)
from earmark.datasets.transcripts.speaker_labels import NUMBERED, OTTER_NOTICE
from earmark.errors import InputError
from earmark.records import Clip
from earmark.transcript import Transcript

# `a1.wav: text` and `1. text`
_MARKED_ID = re.compile(r"\s*(\d+(?=[.)](?:\s|$))|[^\s:：]+(?=[:：](?!\d))).\s*")
_TIMIT = re.compile(r"0 \d{4,7} (?=\D.*\s*\Z)")
# Switchboard has an id before the times.
_TIMED_LABEL = re.compile(r"(?:\S+ +(?=\d+\.\d+ +\d+\.\d+ ))?(\d+(?:\.\d+)?) +(\d+(?:\.\d+)?) +[^\d\s]")
_LABEL_OR_STAMP = rf"(?im)：|\d;\d|^(?:[\[(<] ?(?:\d|speaker)|\d+\.\d+(?:s| ?--)|{NUMBERED.pattern} *$)"
_MARKDOWN = (
    r"(?m)^#+ +|\{#[^{}\n]*\} *$|\*\*|__|`|\\(?=[^\w\s]|$)|^[*_](?=\S.*[*_] *$)|(?<=\S)[*_] *$|^---+ *$"
    r"|!\[[^\[\]]*\]\([^()]*\)|(?<=\])\(https?://[^()]*\)|^[-*] (?=\[\d)"
)


def read_text_file(file: InputFile) -> Side:
    """Reads a text that no other format claims: as ids and texts, else as a meeting, else as prose."""
    path, text = file.path, file.text
    if numbers := _TIMIT.match(text):
        note = f"{path.name}: its first two numbers are taken as TIMIT's, and not as speech."
        return Side.whole(path, text[numbers.end() :].strip(), [note])
    if file.suffix in (".md", ".markdown"):
        return read_with_layout(lambda own: _read_markdown(own, file), text, file)
    if file.options.format == "marked":
        return read_turns(file)
    lines = _lines(file)
    if path.name == "text" or path.name.endswith(".trans.txt"):
        return read_id_lines(lines, path)
    _refuse_unnamed_columns(file)
    firsts = first_words(lines)
    if all(map(NUMBERED.fullmatch, firsts)) and len(set(firsts)) < len(firsts):
        text = re.sub(r"(?m)^(\S+) ", r"\1: ", text)
    elif rows := _rows_with_ids(lines, file):
        return rows
    return read_speech(text, file, lines)


def read_speech(text: str, file: InputFile, lines: list[str] | None = None) -> Side:
    """Reads one recording's text as a meeting, or else as prose, whose `lines` may pair one by one."""

    def read(own: str) -> Side:
        found = read_meeting(own, file) or _without_otters_notice(own, file)
        return found or replace(Side.whole(file.path, own.strip()), plain_lines=lines)

    return read_with_layout(read, text, file)


def read_meeting(text: str, file: InputFile) -> Side | None:
    """The turns of a text, if it has labels or stamps. Only one that may have them loads their reader."""
    layout = file.options.format
    if layout == "prose" or not (layout == "meeting" or ":" in text or re.search(_LABEL_OR_STAMP, text)):
        return None
    from earmark.datasets.transcripts.meetings import meeting_in

    return meeting_in(text, file)


def read_prose(file: InputFile) -> Side:
    """Reads every word of the file as speech."""
    return Side.whole(file.path, file.text.strip())


def read_turns(file: InputFile) -> Side:
    """Reads a text that the user names as a meeting, with or without a title or marks, or as YouTube's."""
    return read_speech(file.text, file)


def read_utterance_lines(file: InputFile) -> Side:
    """Reads each line as a clip, and an empty one as silence."""
    return one_clip_a_line(enumerate(_lines(file), 1), file.path)


def read_kaldi_lines(file: InputFile) -> Side:
    """Reads the first word of each line as its id, less any colon, comma or full stop after it."""
    return read_id_lines(
        [re.sub(r"^(\s*\S+?)[.):,;](?=\s|$)", r"\1", line) for line in _lines(file)], file.path
    )


def one_clip_a_line(lines: Iterable[tuple[int, str]], path: Path) -> Side:
    """Clips that pair by position, from lines and their numbers."""
    found = Side(path, paired_by="position")
    for position, (number, line) in enumerate(lines, 1):
        found.add(Clip(str(position), None, 0.0, None, line.strip()), path, number)
    return found


def read_id_lines(lines: Sequence[str], path: Path) -> Side:
    """Reads Kaldi's `id text`."""
    found = Side(path, notes=[f"{path.name}: the first word of each line is taken as its id."])
    for number, line in enumerate(lines, 1):
        if fields := line.split(None, 1):
            found.add(Clip(fields[0], None, 0.0, None, "".join(fields[1:]).strip()), path, number)
    return settle_ids(found)


def with_ids_weighed(rows: Side, file: InputFile) -> Side | None:
    """Marks the rows of a text file if their ids could be speech, as `Q1` could.

    Gives None for a short list of them where one recording's text is expected: there they are speech.
    """
    ids = [clip.id for clip in rows.clips[:100]]
    rows.unsure_ids = len(ids) > 1 and not are_never_spoken(ids)
    if not (rows.unsure_ids and file.options.one_recording):
        return rows
    if len(ids) >= LONG_LIST and not is_series(ids):
        raise unclear_ids(f"starts its lines with {some(ids)}", file.path, rows.lines[0], file.options)
    return rows if len(ids) >= LONG_LIST else None


def unclear_ids(doubt: str, path: Path | None, line: int, options: ReadOptions) -> InputError:
    """The refusal of a text whose first words may be ids or speech."""
    flag = options.flag("format")
    fix = f"Add {flag} kaldi if those are ids, or {flag} prose if they were said."
    return InputError(f"{doubt}. {fix} For speakers before a colon, add {flag} meeting.", path, line)


def _without_otters_notice(text: str, file: InputFile) -> Side | None:
    """The speech of a text that ends with Otter's notice."""
    # Whisper invents these words too, alone or on a line of their own, but never after an empty line.
    speech, notice, rest = text.rpartition(OTTER_NOTICE)
    is_apart = speech.endswith("\n\n")
    if not notice or rest.strip() or not (is_apart or speech.rpartition("\n")[2].strip()):
        return None
    if not (is_apart or file.options.is_reference or file.options.format == "meeting"):
        flag = file.options.flag("format")
        fix = f"Add {flag} meeting if that is Otter's notice, or {flag} prose if the system invented it."
        raise InputError(f"ends with '{OTTER_NOTICE}'. {fix}", file.path, speech.count("\n") + 1)
    note = f"{file.path.name}: Otter's notice is not counted as speech."
    return Side.whole(file.path, speech.strip(), [note])


def _lines(file: InputFile) -> list[str]:
    return file.text.removesuffix("\n").split("\n")


def _without_marks(lines: list[str]) -> list[str]:
    """Writes `id: text` and `1. text` as `id text`."""
    return [f"{mark[1]} {line[mark.end() :]}" if (mark := _MARKED_ID.match(line)) else line for line in lines]


def _rows_with_ids(lines: list[str], file: InputFile) -> Side | None:
    """The rows of a text whose lines begin with ids, below a title if it has one."""
    title = next((number for number, line in enumerate(lines, 1) if line.strip()), 0)
    if are_marked := all(map(_MARKED_ID.match, file.head[1:])):
        lines = _without_marks(lines)
    ids = first_words(lines)
    has_title = len(ids) > 2 and not is_code(ids[0]) and file.head[0][-1] not in ".?!。"
    if has_title := has_title and all(map(is_code, ids[1:])):
        lines, ids = [""] * title + lines[title:], ids[1:]
    is_labelled = are_marked and (len(set(ids)) < 0.9 * len(ids) or any(map(NUMBERED.fullmatch, ids[:30])))
    # In `A1 A2 A3`, the first word is no more an id than the others.
    starts = (re.sub(r"\d+", "9", " ".join(line.split(None, 2)[:2])).split() for line in lines)
    if (
        is_labelled
        or re.match(DATE_OF_A_TIME, file.head[-1] if ids else "")
        or not look_like_ids(ids, file.path.stem)
        or all(len(set(own)) < 2 for own in starts)
    ):
        return None
    found = read_id_lines(lines, file.path)
    found.notes += [f"{file.path.name}: line {title} is taken as a heading."] * has_title
    return with_ids_weighed(found, file)


def _refuse_unnamed_columns(file: InputFile) -> None:
    """Refuses a text whose lines may be cells, where nothing says which are speech."""
    head, flag = file.head, file.options.flag("format")
    rows = [line for line in head if line[0] != "#"]
    spans = [(float(own[1]), float(own[2])) for line in rows if (own := _TIMED_LABEL.match(line))]
    if len(spans) == len(rows) > 1 and spans == sorted(spans) and all(start < end for start, end in spans):
        fix = f"Add {flag} marked to leave them out, or {flag} prose if they were said."
        problem = f"starts each line with two times. {fix}"
    elif has_a_tab_on_each_line(head) and (len(head) > 1 or re.match(r"\w+\t", head[0])):
        problem = f"has a tab on each line. Add {flag} table if ids stand before it, or {flag} prose."
    else:
        return
    raise InputError(problem, file.path, line_of(head[0], file.text))


def _read_markdown(written: str, file: InputFile) -> Side:
    """Reads the text without Markdown's marks. A first heading is a title, unless it opens a turn."""
    body = re.sub(r"\A---\n[a-z_-]+:.*\n(?:.*\n)*?---\n", "", written)  # Front matter.
    found = read_meeting(re.sub(_MARKDOWN, "", body), file)
    if found and isinstance(found.texts[0], Transcript):
        return found
    title = re.match(r"\s*# (.*)", body)
    text = re.sub(_MARKDOWN, "", body[title.end() if title else 0 :]).strip()
    found = read_meeting(text, file) or Side.whole(file.path, text)
    if title:
        found.notes.append(f"{file.path.name}: the heading '{title[1][:40]}' is not counted as speech.")
    return found
