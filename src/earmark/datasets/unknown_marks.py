"""Keeps the times, names and headings of a layout that no reader knows from being scored as speech.

Marks are known by their regularity: one pattern of numbers, names and signs opens half of a text's lines or
paragraphs. They are left out only when the user names the format `marked`.
"""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from msgspec.structs import replace as replace_field

from earmark.datasets.dataset import Side, line_of, marks_advice, marks_reading
from earmark.datasets.input_file import InputFile
from earmark.datasets.times import CLOCK
from earmark.datasets.transcripts.speaker_labels import NUMBERED
from earmark.errors import InputError
from earmark.sound_tags import without_sound_tags
from earmark.transcript import Text, Transcript, plain

_SAMPLE_LETTERS = 20_000
_SAMPLE_ROWS = 30
_MOST_PATTERNS = 4
# The long patterns are compiled only if a text needs them, since most have one line and no signs.
_PIECE = (
    r"\s*(?:(?P<brackets>\[[^\[\]]*\]|\([^()]*\)|<[^<>]*>|\{[^{}]*\}|【[^【】]*】)"
    r"|(?P<number>\d+:\d\d(?=[^\W\d])|(?a:[\w.:=@/+-]*\d[\w.:/+-]*)(?![\w'’]))"
    r"|(?P<sign>[-–—|•>*=:,#]+)"
    # A few words before a sign or the line's end, capitals before a stop, or two words with capitals.
    r"|(?P<name>[^\W\d]{1,20}(?:[ '’-][^\W\d]{1,20}){0,3}(?= +[-–—•>*] | *(?:[|=:(\[<{]|\d|$))"
    r"|[A-Z][A-Z. ]{0,30}[.)](?= )|[A-Z][a-z]+ [A-Z][a-z]+\b))"
)
_NEVER_SAID = re.compile(rf"\d:\d\d:\d\d|\d\.\d+s\b|^\W*(?i:{NUMBERED.pattern})\b")
_FIELD = r"(?:file ?(?:name)?|audio|source|title|date|duration|model|(?:detected )?language|words|\w+ time): "
_HEADING = (
    r"(?i)\s*(?:(?:.*\n){1,12}?[-=_|][-=_|: ]{4,}\n"
    rf"|(?:(?:{_FIELD}.*|audio file|.*\.(?:wav|mp[34]|m4a|flac)|here is the transcri.*:)\n+)+)?"
    r"(?:\W*(?:full )?(?:transcript(?:ion)?|text) *(?:[:=]|\W*\n)|language \w+<asr_text>)?"
)
_FOOTER = (
    rf"(?i)(?:\s*\b(?:end of (?:transcript|recording|audio)\w*|page \d+ of \d+|{_FIELD}[\d.:]+(?: s\w*)?"
    r"|(?:this )?transcri[\w ]+ by https://\S+))+\W*\Z"
)
_IN_A_LINE = (
    rf"(?m)[({{<](?:{CLOCK}|https?://[^\s)]+|Transcribed by [^()]+)[)}}>]"
    r"|\b(?:\d\d?:\d\d?:\d\d?|(?<![:.])00?:\d\d)(?:[.,]\d+)?\b"
    r"|(?:(?:[|(]|, (?=\w+=)) ?(?:\w+[:=] ?)?\d+\.\d+s?\)? *)+$"
    rf"|\b(?i:{NUMBERED.pattern})(?::|(?= \d+:\d))|\[[^\[\]]*[^\W_][^\[\]]*\]"
    r"|\*{3} ?[A-Z][A-Z ]*\*{3}"
)


class _Opening(NamedTuple):
    """The pieces at the start of a line that may be marks."""

    line: str
    shapes: tuple[str, ...]
    ends: tuple[int, ...]

    def mark(self, shapes: tuple[str, ...]) -> str:
        """The start of the line, if it has those shapes."""
        return (
            self.line[: self.ends[len(shapes) - 1]] if shapes and self.shapes[: len(shapes)] == shapes else ""
        )


def weigh_marks(found: Side, file: InputFile) -> None:
    """Refuses marks that nobody says, and gives a recording a second reading without any others."""
    if file.options.format == "marked":
        _drop_marks(found)
        return
    if file.options.format in ("prose", "text", "table", "json") or not found.clips:
        return
    texts = [clip.reference for clip in found.clips[:_SAMPLE_ROWS]]
    marks = _marks(_paragraphs(texts))[1]
    if 2 * sum(bool(_NEVER_SAID.search(mark)) for mark in marks) > len(marks):
        problem = f"starts its lines with marks that no reader knows, such as '{marks[0][:40]}'."
        raise InputError(f"{problem} {marks_advice(file.options)}", file.path, _line_of(marks[0], file))
    is_recording = found.is_whole_file(0) or found.are_segments
    if is_recording and (marks := marks or _stray_marks(plain(texts[0]))):
        second = Side(clips=found.clips)
        _drop_marks(second)
        bare = " ".join(map(plain, second.texts))
        reading = marks_reading(bare, marks[0], file.path, _line_of(marks[0], file), file.options)
        found.second_readings.setdefault(file.path, []).append(reading)


def _line_of(mark: str, file: InputFile) -> int:
    return 0 if file.suffix in (".docx", ".xlsx") else line_of(mark, file.text)


def _drop_marks(found: Side) -> None:
    """Leaves out one pattern after another, as a turn's speaker and time may have a line each."""
    for _ in range(_MOST_PATTERNS):
        if not (shapes := _marks(_paragraphs(found.texts[:_SAMPLE_ROWS]))[0]):
            break
        found.clips = [
            replace_field(clip, reference=_without(clip.reference, shapes)) for clip in found.clips
        ]
    found.clips = [replace_field(clip, reference=_without(clip.reference, ())) for clip in found.clips]


def _without(text: Text | None, shapes: tuple[str, ...]) -> Text | None:
    """The text less the marks of those shapes or, given none, less its stray marks."""
    if isinstance(text, str):
        if shapes:
            openings = list(map(_opening, text.split("\n")))
            pairs = zip(openings, _marks_of(openings, shapes), strict=True)
            return "\n".join(own.line[len(mark) :].strip() for own, mark in pairs)
        heading, footer = _edges(text)
        return re.sub(_IN_A_LINE, " ", text.removeprefix(heading).removesuffix(footer)).strip()
    if text is None or not text.segments:
        return text and _without(text.text, shapes)
    segments = [
        each if said == each.text else replace(each, text=said, words=())
        for each in text.segments
        if (said := plain(_without(each.text, shapes)).strip())
    ]
    return Transcript.of(segments, text.language)


def _stray_marks(text: str) -> list[str]:
    """A heading, a footer, and the times, scores, labels and addresses that stand anywhere in a line."""
    sample = without_sound_tags(text[:_SAMPLE_LETTERS])
    inner = re.findall(_IN_A_LINE, sample) if any(map(sample.__contains__, "[({<|=:*")) else []
    return list(filter(None, map(str.strip, [*_edges(text), *inner])))


def _edges(text: str) -> tuple[str, str]:
    start, end = text[:1000], text[-200:]
    heading = re.search(r"[\n:=<]", start) and re.match(_HEADING, start)
    footer = re.search(r":|\d|end of", end.lower()) and re.search(_FOOTER, end)
    return heading[0] if heading else "", footer[0] if footer else ""


def _paragraphs(texts: list[Text | None]) -> list[list[str]]:
    """The lines of the first paragraphs. A turn or a row is a paragraph too."""
    parts = (
        part
        for text in texts
        for part in ([each.text for each in text.segments[:200]] if isinstance(text, Transcript) else [])
        or [plain(text)]
    )
    sample = re.split(r"\n\s*\n", "\n\n".join(part[:_SAMPLE_LETTERS] for part in parts)[:_SAMPLE_LETTERS])
    return [paragraph.strip().split("\n") for paragraph in sample if paragraph.strip()]


def _marks(paragraphs: list[list[str]]) -> tuple[tuple[str, ...], list[str]]:
    """The longest pattern that opens half of the lines or paragraphs, and each mark of that pattern."""
    if sum(map(len, paragraphs)) < 2:
        return (), []
    openings = [list(map(_opening, lines)) for lines in paragraphs]
    lines = [opening for own in openings for opening in own]
    for among in lines, [own[0] for own in openings]:
        shapes: tuple[str, ...] = ()
        least = max(2, len(among) / 2)
        while counts := Counter(
            own.shapes[: len(shapes) + 1] for own in among if len(own.shapes) > len(shapes)
        ):
            longer, count = counts.most_common(1)[0]
            if count < least:
                break
            shapes, among, least = longer, [own for own in among if own.mark(longer)], max(2, 0.75 * count)
        marks = [mark.strip() for own in openings for mark in _marks_of(own, shapes) if mark]
        has_speech = sum(map(len, marks)) < sum(len(own.line.strip()) for own in lines)
        if has_speech and not _may_be_speech(marks, shapes):
            return shapes, marks
    return (), []


def _may_be_speech(marks: list[str], shapes: tuple[str, ...]) -> bool:
    """Whether they are only tags, or are words that do not come back as names do, such as `Sales rose 5`."""
    if not any(re.search(r"\w", without_sound_tags(mark)) for mark in marks):
        return True
    if "name" not in shapes or re.search(r"[(\[<{【:=]", "".join(shapes)):
        return False
    names = {re.sub(r"\d+", "9", mark) for mark in marks}
    return len(names) == len(marks) or (len(marks) < 3 and len(shapes) == 1)


def _marks_of(lines: list[_Opening], shapes: tuple[str, ...]) -> list[str]:
    """Each line's mark, if it has one. A name alone is one only above a line of speech."""
    marks = [own.mark(shapes) for own in lines]
    for at, own in enumerate(lines if shapes == ("name",) else ()):
        is_above_speech = at + 1 < len(lines) and lines[at + 1].line.strip() and not (at and marks[at - 1])
        if marks[at] == own.line.rstrip() and not is_above_speech:
            marks[at] = ""
    return marks


def _opening(line: str) -> _Opening:
    shapes, end = [], 0
    ends: list[int] = []
    while len(ends) < 20 and (piece := re.compile(_PIECE).match(line, end)):
        written, end = piece[0].strip(), piece.end()
        kinds = {"name": "name", "brackets": written[0], "number": re.sub(r"\d+", "9", written)}
        shapes.append(kinds.get(str(piece.lastgroup), written))
        ends.append(end)
    return _Opening(line, tuple(shapes), tuple(ends))
