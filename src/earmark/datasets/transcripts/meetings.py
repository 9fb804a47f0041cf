"""Tells the speaker labels and time stamps of an exported meeting transcript from its speech."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from earmark.datasets.dataset import Transcripts, some
from earmark.datasets.times import CLOCK, parse_seconds

_TIME = rf"(?P<time>{CLOCK})(?: ?[AP]M)?(?: ?(?:-->|[-–,]) ?{CLOCK})?"
_STAMP = rf"[\[(]?{_TIME}[\])]?"
_LEADING_STAMP = re.compile(rf"{_STAMP}(?:\s+[-–|]\s+|:?\s+|:?$)")
_BRACKETED_STAMP = re.compile(rf"\[(?:inaudible |crosstalk )?{_TIME}\]|#{CLOCK}(?:-\d+)?#", re.IGNORECASE)
_HEADING = re.compile(
    rf"\[?(?P<name>[^\s:\[\]][^:\[\]]{{0,60}}?)\]?(?P<gap>:? ?[\[(]|:?\s+){_TIME}[\])]?(?::(?!\d)\s*|\t|$)"
)
# Set off so plainly that the name may be anything: `Room 2041   0:09`, `ann.lee (0:09): Hello.`
_PLAIN_HEADING = re.compile(
    rf"(?P<name>[^\s:][^:\t]{{0,100}}?)(?:(?: {{2,9}}|\t)(?={CLOCK}$)| [\[(](?={CLOCK}[\])]:))"
    rf"(?P<time>{CLOCK})(?:[\])]:\s*)?"
)
_LABEL = re.compile(
    r"(?:\*\*)?(?P<name>[^\s:：*][^:：*]{0,60}?)(?:\*\*)? ?(?::(?:\*\*)?(?:\s+|$|(?=[^\W\d]))|[：\t]\s*)"
)
NUMBERED = re.compile(
    r"(?:speaker|spk|participant|화자|참석자|话者|話者)(?:[ _]?\d+|[ _][A-Z])", re.IGNORECASE
)
# Other tools' ways to mark a turn, and the plain way that each is read as: a timecode with its frame,
# a range in seconds, the Markdown of `transcribe`, and a numbered speaker on a line of their own.
_OTHER_MARKS = (
    (re.compile(r"\b(\d\d)[:;](\d\d)[:;](\d\d)[:;]\d\d\b"), r"\1:\2:\3"),
    (re.compile(r"(?m)^\[ ?\d+\.\d+s? ?(?:-+>?|–) ?\d+\.\d+s?\]"), "[0:00]"),
    (re.compile(rf"(?m)^\[({CLOCK})~{CLOCK}(?:\|[^\]\n]*)?\]"), r"[\1]"),
    (re.compile(rf"(?m)^(?i:{NUMBERED.pattern})(?= *$)"), r"\g<0>:"),
)
_NUMBERED_TURN = re.compile(rf"(?i)\b{NUMBERED.pattern}[:：] ?")
_MOST_VERSES = 6
_START_CHARACTERS = 5_000
_ROUND_STAMP = re.compile(rf"\(({CLOCK})\)(?= \w)")
# What a meeting calls someone who gave no name: a telephone number, an address or a device.
_CALLER = re.compile(r"\+?\d[\d ()*.-]{8,}\d|\S+@\S+\.\w+|(?:\S+ ){0,2}(?:iPhone|iPad)(?: \S+){0,3}")
_NOTICE = re.compile(
    r"[^:]{1,60} (?:started|stopped) transcription|Transcribed by https?://\S+"
    r"|(?:Meeting|Transcription) ended after [\d:]+.{0,4}|This editable transcript was computer generated.*"
)
_PRESENCE = (" joined the meeting", " left the meeting")
# Teams ends with "Ann stopped transcription", in the user's language.
_TRANSCRIPTION = re.compile(r"(?i)trans[ck]ri|trascri|транскри|文字起こし|전사|기록|听录|转录")
_SENTENCE_END = re.compile(r"[.?!。]$")
_SAID = re.compile(
    r"(?:\b(?:said|says|asked|replied|sagte|fragte|dijo|preguntó|dit|disse)|[说說问問答曰]道?)$"
)
_PARTICLES = frozenset("al bin da de del della der di dos du el la le van von y".split())
# What prose and headings put before a colon.
_NOT_NAMES = frozenset(
    "about after around at before by until "
    "agenda also answer attendees attention but caution chapter conclusion date duration example finally "
    "first hint however important ingredients item lastly listen location look n.b. nb next note notes "
    "number option p.s. part participants please problem ps question re remember reminder result rule "
    "second see so solution source step subject summary third time tip title today topic update warning "
    "참고 주의 注 注意".split()
)


class _Line(NamedTuple):
    raw: str
    time: float | None
    name: str | None
    speech: str
    unstamped: str
    """The line with any label still on it."""
    sure: bool
    """Its stamp is set off in a way that speech never is."""


def spoken_text(text: str, path: Path) -> Transcripts:
    """The speech alone, and a note of what was left out. Prose comes back as it was."""
    text = _with_plain_marks(text).strip()
    if ":" not in text and "：" not in text:
        return Transcripts.whole(path, text)
    lines = _with_headings([_parse(line) for raw in text.split("\n") if (line := raw.strip())])
    times = [line.time for line in lines if line.time is not None]
    stamped = _has_stamps(lines, times)
    if not stamped or any(line.sure for line in lines) or 2 * sum(map(_marks_turn, lines)) > len(times):
        lines = [
            line if stamped and _marks_turn(line) else _labelled(line.raw, line.raw, None, False)
            for line in lines
        ]
    speakers = find_speakers([line.name for line in lines])
    timed = (line for line in lines if line.time is not None)
    speakers |= {own.name for own in timed if own.name and (own.speech == own.unstamped or is_name(own.name))}
    if not stamped and not speakers:
        bare = _BRACKETED_STAMP.sub(" ", text)
        notes = [] if bare == text else [f"{path.name}: time stamps are not counted as speech."]
        return Transcripts.whole(path, bare.strip(), notes)
    speakers |= (cued := _names_on_their_own_lines(lines))
    lines = _without_notices(lines, speakers, stamped)
    first = next((i for i, line in enumerate(lines) if line.time is not None or line.name in speakers), 0)
    # Where only times mark the turns, what stands above a late one is speech.
    starts = bool(speakers) or (lines[first].time or 0) < 5
    title = first if starts and _is_title(lines[:first], stamped) else 0
    speech = (
        _BRACKETED_STAMP.sub(" ", line.speech if line.name in speakers else line.unstamped).strip()
        for line in lines[title:]
        if line.unstamped not in cued
    )
    left_out = [f"speaker labels ({some(sorted(speakers))})"] if speakers else []
    left_out += ["time stamps"] * stamped + [f"the heading '{lines[0].raw[:40]}'"] * bool(title)
    said = "\n".join(filter(None, speech))
    found = Transcripts.whole(path, said, [f"{path.name}: not counted as speech: {'; '.join(left_out)}."])
    if not cued:
        is_sure = stamped and (len(times) > _MOST_VERSES or times[0] < 60 or any(line.sure for line in lines))
        kept = "\n".join(line.unstamped for line in lines[title:]) if is_sure else text
        found.labelled[said] = path, _BRACKETED_STAMP.sub(" ", kept)
    return found


def split_label(line: str) -> tuple[str | None, str]:
    """What stands before an early colon, and the rest. Only `find_speakers` says whether it is a label."""
    if not (match := _LABEL.match(line)):
        return None, line
    name, rest = match["name"].strip(), line[match.end() :]
    # Some tools run all the turns together on one line.
    return name, _NUMBERED_TURN.sub("", rest) if NUMBERED.fullmatch(name) else rest


def find_speakers(labels: Sequence[str | None]) -> set[str]:
    """Given each line's possible label. One "Remember:" in prose is no speaker: labels come as a pattern."""
    counts = Counter(label for label in labels if label)
    names = {label: count for label, count in counts.items() if is_name(label)}
    if not names and counts.total() == len(labels):
        names = {
            label: count for label, count in counts.items() if " " not in label and is_name(label.title())
        }
    turns = sum(names.values())
    conversation = len(names) > 1 and (turns > len(names) or labels[0] in names or 4 * turns >= len(labels))
    # Where each line has its label, one need not look like a name: people choose their own.
    is_habit = counts.total() >= 0.9 * len(labels)
    recurs = is_habit and counts.total() >= max(4, 2 * len(counts)) and not any(map(_SAID.search, counts))
    if recurs or (turns > 1 and (2 * turns >= len(labels) or (conversation and 20 * turns >= len(labels)))):
        least = 1 if counts.total() == len(labels) >= 10 else 2
        chosen = {label for label, count in counts.items() if is_habit and count >= least}
        return {*names, *(label for label in chosen if label.split()[0].casefold() not in _NOT_NAMES)}
    return {label for label in counts if NUMBERED.fullmatch(label)}


def is_name(label: str) -> bool:
    if NUMBERED.fullmatch(label) or _CALLER.fullmatch(label):
        return True
    words = re.sub(r"\(.*\)| \| .*", "", label).replace(",", " ").split()
    if (
        not 0 < len(words) <= (3 if label.isupper() else 5)
        or words[0].casefold() in _NOT_NAMES
        or not words[0][0].isalpha()
        or _SAID.search(label)
    ):
        return False
    if not any(map(str.isupper, label)) and (len(words) > 2 or len(label) > 12):
        return False
    capitalised = all(not word[0].islower() or word in _PARTICLES for word in words)
    return capitalised and not re.search(r"[!?\"“”。，、]|\w{5}\. |\b\d{4}\b|,$", label)


def _with_plain_marks(text: str) -> str:
    """A tool that marks turns does so from the start, so the rest of a long text need not be searched."""
    for pattern, plain in _OTHER_MARKS:
        if pattern.search(text, 0, _START_CHARACTERS):
            text = pattern.sub(plain, text)
    # In the middle of a text, "(3:16)" may be a verse.
    stamps = _ROUND_STAMP.findall(text, 0, _START_CHARACTERS)
    if len(stamps) > 2 and (stamps[0].startswith(("0:", "00:")) or re.search(r"(?m)^\(\d", text)):
        text = _ROUND_STAMP.sub(r"[\1]", text)
    return text


def _parse(line: str) -> _Line:
    if match := _LEADING_STAMP.match(line):
        rest = line[match.end() :]
        is_padded = match["time"][0] == "0" and (match["time"].count(":") == 2 or " - " in match[0])
        sure = line[0] == "[" or "-->" in match[0] or is_padded
        return _labelled(line, rest, parse_seconds(match["time"]), sure)
    if (match := _HEADING.match(line)) and is_name(name := match["name"].strip(" -–")):
        set_off = match["gap"][-2:] in ("  ", " [") or "\t" in match["gap"] or "):" in match[0]
        sure = (
            set_off
            or match["time"].startswith(("0:", "00:"))
            or line[0] == "["
            or bool(NUMBERED.fullmatch(name))
        )
        rest = line[match.end() :]
        # "Alice: 10:30" is an answer, not a heading.
        if not match["gap"].startswith(":") or match["gap"][-1] in "[(":
            return _Line(line, parse_seconds(match["time"]), name, rest, rest, sure)
    return _labelled(line, line, None, False)


def _with_headings(lines: list[_Line]) -> list[_Line]:
    """A layout that opens several turns, each with speech, marks a turn whatever name it holds."""
    found = [_PLAIN_HEADING.match(line.raw) if ":" in line.raw else None for line in lines]
    pairs = pairwise([*found, *found[-1:]])
    opening = [own for own, below in pairs if own and (not below or own.end() < len(own.string))]
    names = {own["name"].strip() for own in opening} if len(opening) > 1 else set()
    for index, own in enumerate(found):
        if own and (name := own["name"].strip()) in names:
            rest = own.string[own.end() :]
            lines[index] = _Line(own.string, parse_seconds(own["time"]), name, rest, rest, True)
    return lines


def _labelled(raw: str, rest: str, time: float | None, sure: bool) -> _Line:
    name, speech = split_label(rest)
    if name and (stamp := _BRACKETED_STAMP.match(speech.replace("(", "[", 1).replace(")", "]", 1))):
        speech = speech[stamp.end() :]
    return _Line(raw, time, name, speech, rest, sure)


def _has_stamps(lines: list[_Line], times: list[float]) -> bool:
    """A line may begin "10:30 is too late", so bare times count only as a rising series that marks turns."""
    if any(line.sure for line in lines):
        return True
    marks = sum(map(_marks_turn, lines))
    series = [line.time or 0 for line in lines if _marks_turn(line)] if marks > 1 else times
    rising = len(series) > 1 and all(earlier <= later for earlier, later in pairwise(series))
    on_every_line = len(times) == len(lines) and (times[0] < 60 or lines[0].raw[:8].count(":") == 2)
    # In the middle of prose, two times of day may stand on lines of their own.
    is_series = marks > 2 or (
        marks > 1 and (_marks_turn(lines[0]) or any(line.name for line in lines) or times[0] < 60)
    )
    return rising and (is_series or on_every_line)


def _marks_turn(line: _Line) -> bool:
    return line.time is not None and (line.sure or bool(line.name) or not line.speech)


def _names_on_their_own_lines(lines: list[_Line]) -> set[str]:
    """Many tools put the speaker, with no colon, after each turn's time or on the line below or above it."""
    stamps = [index for index, line in enumerate(lines) if line.time is not None]
    ends = [*stamps[1:], len(lines)]
    for place in (0, 1, -1) if len(stamps) > 1 else ():
        # Each turn needs room for its speech as well.
        fits = stamps[0] + place >= 0 and all(
            end - start > 1 + abs(place) * (place > 0 or end < len(lines))
            and not (place and lines[start].unstamped)
            for start, end in zip(stamps, ends, strict=True)
        )
        names = [lines[index + place].unstamped.removesuffix(":") for index in stamps] if fits else []
        fit = ((name and count > 1) or is_name(name) for name, count in Counter(names).items())
        if (
            all(fit)
            and not any(re.search(r"[:：]|[.?!。]$", name) for name in set(names))
            and (
                # "Okay" and "Right" look like names too.
                len(set(names)) < len(names) or any(" " in name for name in names)
            )
        ):
            return set(names)
    return set()


def _without_notices(lines: list[_Line], speakers: set[str], stamped: bool) -> list[_Line]:
    last = lines[-1]
    is_remark = last.name is None and len(last.raw.split()) < 10 and not _SENTENCE_END.search(last.raw)
    if stamped and is_remark and last.raw.startswith(tuple(speakers)) and _TRANSCRIPTION.search(last.raw):
        lines = lines[:-1]
    events = {speaker + event for speaker in speakers for event in _PRESENCE}
    return [line for line in lines if line.raw not in events and not _NOTICE.fullmatch(line.raw)]


def _is_title(lines: list[_Line], stamped: bool) -> bool:
    """A few lines above the first turn that do not read as sentences, as a list of names does not."""

    def is_prose(text: str) -> bool:
        words = len(text.split())
        is_long = words > (25 if stamped else 10) and 3 * text.count(",") < words
        is_length = bool(re.fullmatch(r"(?:\d+ ?\w{1,4}\.? ?){1,3}", text))  # 32 Min. 5 Sek.
        return is_long or (not is_length and bool(_SENTENCE_END.search(text) or re.match("[a-z]+ ", text)))

    return len(lines) <= 10 and not any(is_prose(line.raw) for line in lines)
