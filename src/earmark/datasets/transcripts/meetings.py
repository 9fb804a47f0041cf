"""Exported meeting transcripts: turns, without their labels, time stamps, title and notices."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from earmark.datasets.dataset import SecondReading, Side, line_of, some
from earmark.datasets.input_file import InputFile
from earmark.datasets.transcripts.exports import TRANSCRIPTION, in_usual_form
from earmark.datasets.transcripts.speaker_labels import (
    NUMBERED,
    OTTER_NOTICE,
    doubtful_labels,
    find_speakers,
    is_name,
    labels_reading,
    split_label,
    take_turns,
)
from earmark.datasets.transcripts.time_stamps import (
    Stamp,
    find_stamps,
    with_square_stamps,
    without_inner_stamps,
    without_stamp_after_label,
)
from earmark.datasets.transcripts.turn_times import Turn, transcript_of_turns
from earmark.errors import InputError
from earmark.transcript import Seconds

_NUMBERED_ALONE = re.compile(rf"(?im)^{NUMBERED.pattern}(?= *$)")
_NUMBERED_TURN = re.compile(rf"(?i)\b(?={NUMBERED.pattern}[:：])")
_NOTICE = re.compile(
    r"[^:]{1,60} (?:started|stopped) transcription|Transcribed by https?://\S+"
    r"|(?:Meeting|Transcription) ended after [\d:]+.{0,4}|This editable transcript was computer generated.*"
)
_PRESENCE = (" joined the meeting", " left the meeting")
_SENTENCE_END = re.compile(r"[.?!。]$")
_LENGTH = re.compile(r"(?:\d+ ?\w{1,4}\.? ?){1,3}")  # 32 Min. 5 Sek.
_TITLE_LINES = 10
_LATEST_START: Seconds = 300
"""Stamps that begin later may be times of day, which say nothing about the recording."""


class _MeetingLine(NamedTuple):
    text: str
    """The line less its stamp."""
    stamp: Stamp | None
    label: str | None
    speech: str
    """The same less its label, should that be a speaker."""


def meeting_in(text: str, file: InputFile) -> Side | None:
    """The turns of a text, with a note of what is not speech. None if it has no labels or stamps."""
    layout = file.options.format
    is_meeting = layout == "meeting"
    if not (lines := _lines(in_usual_form(text))):
        return None
    labels = [line.label for line in lines if line.text]
    speakers = set(filter(None, labels)) if is_meeting else find_speakers(labels)
    speakers |= {own.label for own in lines if own.stamp and own.label and is_name(own.label)}
    speakers |= {own.stamp.name for own in lines if own.stamp and own.stamp.name}
    lines, cued = _with_names_on_their_own_lines(lines)
    speakers |= cued
    stamped = any(line.stamp for line in lines)
    if not stamped and not speakers:
        bare = without_inner_stamps(text.strip())
        note = f"{file.path.name}: time stamps are not counted as speech."
        return None if bare == text.strip() else Side.whole(file.path, bare, [note])

    lines = _without_notices(lines, speakers, stamped)
    title = 0 if layout == "untitled" else _title_length(lines, speakers, stamped)
    if layout == "marked":
        title = title or _first_turn(lines, speakers)
    body = _without_chapters(lines[title:]) if layout == "youtube" else lines[title:]
    transcript = transcript_of_turns(_turns(body, speakers))
    if title and not transcript:
        problem = (
            f"has words only above its first turn. To read them, add {file.options.flag('format')} prose."
        )
        raise InputError(problem, file.path)
    left_out = [f"speaker labels ({some(sorted(speakers))})"] if speakers else []
    left_out += ["time stamps"] * stamped + [f"the heading '{line.text[:40]}'" for line in lines[:title][:1]]
    note = f"{file.path.name}: not counted as speech: {'; '.join(left_out)}."
    found = Side.whole(file.path, transcript, [note])
    if not layout:
        found.second_readings[file.path] = list(_second_readings(lines, title, speakers, file, text))
    return found


def _second_readings(
    lines: list[_MeetingLine], title: int, speakers: set[str], file: InputFile, text: str
) -> Iterator[SecondReading]:
    """The text with its title taken the other way, without chapter titles, and with other speakers."""
    flag, body, path = file.options.flag("format"), lines[title:], file.path
    names = sorted(label for label in speakers if not NUMBERED.fullmatch(label))
    turns = [line.label for line in lines if line.text and line.label in speakers]
    if names and not take_turns(turns) and not any(line.stamp for line in lines):
        problem = f"has labels that the other side has as words: {some(names)}."
        fix = f"Add {flag} meeting if they are speakers, or {flag} prose if they were said."
        line = min(line_of(name, text) for name in names)
        yield SecondReading(_speech(body, speakers.difference(names)), path, line, f"{problem} {fix}")
    # Speech may follow a true title, so its last line is also tried alone.
    for first in sorted({0, title - 1}) if title else ():
        opening = lines[first].text[:40]
        problem = f"has words above its first turn that the other side has too: '{opening}'."
        fix = f"Add {flag} untitled if they were said, or {flag} text if they are a title."
        yield SecondReading(
            _speech(lines[first:], speakers), path, line_of(opening, text), f"{problem} {fix}"
        )
    if not title and (first := _first_turn(lines, speakers)):
        opening = lines[0].text[:40]
        problem = f"has words above its first turn that the other side lacks: '{opening}'."
        fix = f"Add {flag} marked to leave them out, or {flag} untitled if they were said."
        yield SecondReading(
            _speech(lines[first:], speakers), path, line_of(opening, text), f"{problem} {fix}"
        )
    chapters = [] if speakers else _chapters(body)
    if chapters and 2 * len(chapters) <= sum(bool(line.stamp) for line in body):
        opening = body[chapters[0]].text[:40]
        problem = f"has lines with no time stamp that the other side lacks, such as '{opening}'."
        fix = f"Add {flag} youtube if they are chapter titles, or {flag} text if they were said."
        second = _speech(_without_chapters(body), speakers)
        yield SecondReading(second, path, line_of(opening, text), f"{problem} {fix}")
    if doubtful := doubtful_labels([line.label for line in body], speakers):
        yield labels_reading(_speech(body, speakers | doubtful), doubtful, file, text, "text")


def _speech(lines: list[_MeetingLine], speakers: set[str]) -> str:
    return " ".join(turn.text for turn in _turns(lines, speakers))


def _chapters(lines: list[_MeetingLine]) -> list[int]:
    """Where YouTube's chapter titles would be: after a stamp's one line, and above the next stamp."""
    return [
        at
        for at in range(1, len(lines) - 1)
        if lines[at - 1].text and not lines[at].stamp and lines[at + 1].stamp
    ]


def _without_chapters(lines: list[_MeetingLine]) -> list[_MeetingLine]:
    chapters = set(_chapters(lines))
    return [line for at, line in enumerate(lines) if at not in chapters]


def _lines(text: str) -> list[_MeetingLine]:
    texts = []
    for raw in _NUMBERED_ALONE.sub(r"\g<0>:", with_square_stamps(text)).split("\n"):
        # Some tools run all the turns together on one line.
        parts = _NUMBERED_TURN.split(raw) if _NUMBERED_TURN.match(raw) else [raw]
        texts += [line for part in parts if (line := part.strip())]
    return list(map(_line, texts, find_stamps(texts)))


def _line(text: str, stamp: Stamp | None) -> _MeetingLine:
    text = stamp.rest if stamp else text
    if stamp and stamp.name:
        return _MeetingLine(text, stamp, stamp.name, text)
    label, speech = split_label(text)
    return _MeetingLine(text, stamp, label, without_stamp_after_label(speech) if label else speech)


def _with_names_on_their_own_lines(lines: list[_MeetingLine]) -> tuple[list[_MeetingLine], set[str]]:
    """Takes as labels the names that stand beside the stamps without a colon."""
    # Many tools put the speaker, with no colon, after every stamp or on the line below or above it.
    stamps = [index for index, line in enumerate(lines) if line.stamp]
    for place in (0, 1, -1) if len(stamps) > 1 else ():
        # Each turn needs room for its speech as well.
        fits = stamps[0] + place >= 0 and all(
            end - start > 1 + abs(place) * (place > 0 or end < len(lines))
            and not (place and lines[start].text)
            for start, end in pairwise([*stamps, len(lines)])
        )
        names = {at + place: lines[at + place].text.removesuffix(":") for at in stamps} if fits else {}
        if _are_names(Counter(names.values())):
            named = [
                line._replace(text="", label=names[at], speech="") if at in names else line
                for at, line in enumerate(lines)
            ]
            return named, set(names.values())
    return lines, set()


def _are_names(counts: Counter[str]) -> bool:
    """Whether each is a name or comes back. `Okay` looks like one too, so some must recur or be two words."""
    if any(not name or re.search(r"[:：]|[.?!。]$", name) for name in counts):
        return False
    are_plain = all(count > 1 or is_name(name) for name, count in counts.items())
    return are_plain and any(count > 1 or " " in name for name, count in counts.items())


def _without_notices(lines: list[_MeetingLine], speakers: set[str], stamped: bool) -> list[_MeetingLine]:
    # Teams ends with "Ann stopped transcription", in the user's language.
    last = lines[-1]
    is_remark = not (
        last.label or last.stamp or len(last.text.split()) > 9 or _SENTENCE_END.search(last.text)
    )
    if stamped and is_remark and last.text.startswith(tuple(speakers)) and TRANSCRIPTION.search(last.text):
        lines = lines[:-1]
    events = {speaker + event for speaker in speakers for event in _PRESENCE}
    events |= {line.text for line in lines if _NOTICE.fullmatch(" ".join(line.text.split()))}
    lines = [line for line in lines if line.stamp or line.text not in events]
    if speakers and lines and (last := lines[-1]):
        text, speech = (own.removesuffix(OTTER_NOTICE).rstrip() for own in (last.text, last.speech))
        lines[-1] = last._replace(text=text, speech=speech)
    return lines


def _first_turn(lines: list[_MeetingLine], speakers: set[str]) -> int:
    return next((at for at, line in enumerate(lines) if line.stamp or line.label in speakers), 0)


def _title_length(lines: list[_MeetingLine], speakers: set[str], stamped: bool) -> int:
    """How many lines are a title: all above a first stamp of zero, or else the few above the first turn.

    Those few count only if none reads as a sentence.
    """
    at, stamp = next(((at, line.stamp) for at, line in enumerate(lines) if line.stamp), (0, None))
    if stamp and stamp.start == 0:
        is_named_above = at and lines[at - 1].label in speakers and not lines[at - 1].speech
        return at - bool(is_named_above)

    def is_sentence(text: str) -> bool:
        words = len(text.split())
        is_long = words > (25 if stamped else 10) and 3 * text.count(",") < words  # Not a list of names.
        is_worded = _SENTENCE_END.search(text) or re.match("[a-z]+ ", text)
        return is_long or bool(is_worded and not _LENGTH.fullmatch(text))

    first = _first_turn(lines, speakers)
    # Where only stamps mark the turns, what stands above a late one is speech.
    is_late = not speakers and first and (stamp := lines[first].stamp) and stamp.start >= 5
    return (
        0 if is_late or first > _TITLE_LINES or any(is_sentence(own.text) for own in lines[:first]) else first
    )


def _turns(lines: list[_MeetingLine], speakers: set[str]) -> list[Turn]:
    """Cuts the lines into turns, at each stamp and at each speaker's label."""
    starts = [line.stamp.start for line in lines if line.stamp]
    are_offsets = bool(starts) and starts[0] < _LATEST_START and starts == sorted(starts)
    turns: list[tuple[Turn, list[str]]] = []
    turn = Turn("", 0.0 if are_offsets else None)
    for line in lines:
        is_labelled = line.label in speakers
        if line.stamp and are_offsets:
            turn = turn._replace(start=line.stamp.start, end=line.stamp.end)
        if is_labelled:
            turn = turn._replace(speaker=line.label)
        if line.stamp or is_labelled or not turns:
            turns.append((turn, []))
        turns[-1][1].append(without_inner_stamps(line.speech if is_labelled else line.text))
    return [turn._replace(text=" ".join(filter(None, speech))) for turn, speech in turns]
