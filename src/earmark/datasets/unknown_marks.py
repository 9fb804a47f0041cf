"""Keeps the times, names and headings of a layout that no reader knows from being scored as speech.

Marks are known by their regularity: one pattern of numbers, names and signs opens half of a text's lines or
paragraphs. They are left out only when the user names the format `marked`.
"""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from msgspec.structs import replace as replace_field

from earmark.datasets.dataset import SecondReading, Side, line_of
from earmark.datasets.input_file import InputFile
from earmark.datasets.times import CLOCK
from earmark.datasets.transcripts.speaker_labels import NUMBERED, take_turns
from earmark.errors import InputError
from earmark.transcript import Text, Transcript, plain

_SAMPLE_LETTERS = 20_000
_SAMPLE_ROWS = 30
_NEXT = r"(?= +[-–—•>*] | *(?:[|=:(\[<{]|\d|$))"
_PIECE = re.compile(
    r"\s*(?:(?P<brackets>\[[^\[\]]*\]|\([^()]*\)|<[^<>]*>|\{[^{}]*\})"
    r"|(?P<number>(?a:[\w.:=@/+-]*\d[\w.:/+-]*))(?![\w'’])"
    r"|(?P<sign>[-–—|•>*=:,#]+)"
    rf"|(?P<name>[A-ZÀ-ÞА-Я][^\W\d]*(?:[ '’-][A-ZÀ-ÞА-Я][^\W\d]*){{0,3}}{_NEXT}"
    r"|[A-ZÀ-ÞА-Я][a-zß-ÿа-я]+ [A-ZÀ-ÞА-Я][a-zß-ÿа-я]+\b))"
)
_NEVER_SAID = re.compile(rf"\d:\d\d:\d\d|\d\.\d+s\b|^\W*(?i:{NUMBERED.pattern})\b")
# Square brackets and a model's tokens are for the normaliser to drop.
_TAGS = re.compile(r"\[[^\[\]]*\]|<\|[^<>]*\|>")
_OPENING = re.compile(
    r"(?i)\s*(?:(?:.*\n){1,12}?[-=_|][-=_|: ]{4,}\n|\W*(?:full )?(?:transcript(?:ion)?|text) *(?:[:=]|\W*\n)"
    r"|\w+\(text=|language \w+<asr_text>)"
)
_CLOSING = re.compile(
    r"(?i)(?:\bend of (?:transcript|recording|audio)\w*|\bpage \d+ of \d+|logprobs=.*)\W*\Z"
)
_CLOCK_WITH_SECONDS = re.compile(r"\b\d\d?:\d\d:\d\d(?:[.,]\d+)?\b")
_ENCLOSED = re.compile(rf"[({{<](?:{CLOCK}|https?://[^\s)]+|Transcribed by [^()]+)[)}}>]")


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
    texts = (
        found.texts[:1] if found.is_whole_file(0) else [clip.reference for clip in found.clips[:_SAMPLE_ROWS]]
    )
    marks = _marks(_paragraphs(texts))[1]
    flag = file.options.flag("format")
    fix = f"Add {flag} marked to leave out such marks, or {flag} text if they were said."
    if 2 * sum(bool(_NEVER_SAID.search(mark)) for mark in marks) > len(marks):
        problem = f"starts its lines with marks that no reader knows, such as '{marks[0][:40]}'."
        raise InputError(f"{problem} {fix}", file.path, _line_of(marks[0], file))
    if found.is_whole_file(0) and (marks := marks or _stray_marks(plain(texts[0]))):
        second = Side(clips=found.clips[:1])
        _drop_marks(second)
        problem = f"has marks that the other side lacks, such as '{marks[0].splitlines()[0][:40]}'. {fix}"
        reading = SecondReading(second.texts[0] or "", file.path, _line_of(marks[0], file), problem)
        found.second_readings.setdefault(file.path, []).append(reading)


def _line_of(mark: str, file: InputFile) -> int:
    return 0 if file.suffix in (".docx", ".xlsx") else line_of(mark, file.text)


def _drop_marks(found: Side) -> None:
    """Leaves out one pattern after another, as a turn's speaker and time may have a line each."""
    while shapes := _marks(_paragraphs(found.texts[:_SAMPLE_ROWS]))[0]:
        found.clips = [
            replace_field(clip, reference=_without(clip.reference, shapes)) for clip in found.clips
        ]
    found.clips = [replace_field(clip, reference=_without(clip.reference, ())) for clip in found.clips]


def _without(text: Text | None, shapes: tuple[str, ...]) -> Text | None:
    """The text less the marks of those shapes or, given none, less its stray marks."""
    if isinstance(text, str):
        if shapes:
            return "\n".join(line[len(_opening(line).mark(shapes)) :].strip() for line in text.split("\n"))
        for edge in _OPENING.match(text[:1000]), _CLOSING.search(text[-200:]):
            text = text.replace(edge[0], " ", 1) if edge else text
        return _CLOCK_WITH_SECONDS.sub(" ", _ENCLOSED.sub(" ", text)).strip()
    if text is None or not text.segments:
        return text and _without(text.text, shapes)
    segments = [
        each if said == each.text else replace(each, text=said, words=())
        for each in text.segments
        if (said := plain(_without(each.text, shapes)).strip())
    ]
    return Transcript.of(segments, text.language)


def _stray_marks(text: str) -> list[str]:
    """A heading, a closing line, times with seconds, and times and addresses in brackets."""
    edges = _OPENING.match(text[:1000]), _CLOSING.search(text[-200:])
    enclosed = _ENCLOSED.findall(text) if any(map(text.__contains__, "({<")) else []
    clocks = _CLOCK_WITH_SECONDS.findall(text) if re.search(r":\d\d:", text) else []
    return [edge[0].strip() for edge in edges if edge] + enclosed + clocks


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
        marks = [mark for own in lines if (mark := own.mark(shapes).strip())]
        has_speech = any(len(own.mark(shapes)) < len(own.line.rstrip()) for own in lines)
        # A word on a line of its own may be `Yeah`, so such words must take turns as speakers do.
        may_be_replies = any(map(str.isalpha, marks)) and not take_turns(marks)
        if has_speech and not may_be_replies and any(re.search(r"\w", _TAGS.sub("", mark)) for mark in marks):
            return shapes, marks
    return (), []


def _opening(line: str) -> _Opening:
    shapes, end = [], 0
    ends: list[int] = []
    while len(ends) < 20 and (piece := _PIECE.match(line, end)):
        written, end = piece[0].strip(), piece.end()
        kinds = {"name": "name", "brackets": written[0], "number": re.sub(r"\d+", "9", written)}
        shapes.append(kinds.get(str(piece.lastgroup), written))
        ends.append(end)
    return _Opening(line, tuple(shapes), tuple(ends))
