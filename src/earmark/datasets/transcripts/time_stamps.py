"""Tells the time stamps of a meeting transcript from times of day and verses that were spoken."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from earmark.datasets.times import CLOCK, parse_seconds
from earmark.datasets.transcripts.speaker_labels import NUMBERED, is_name, split_label
from earmark.transcript import Seconds

# The first is a timecode, which ends with a frame. `3:1` is a ratio or a score.
_TIME = rf"(?:\d\d[:;]\d\d[:;]\d\d[:;]\d\d\b|(?![1-9]\d*:\d(?![\d:]|\.\d)){CLOCK})"
_SPAN = rf"(?P<start>{_TIME})(?: ?[AP]M)?(?: ?(?:-->|[-–,~]) ?(?P<end>{_TIME}))?"
_TIME_FIRST = re.compile(
    rf"[\[(]?{_SPAN}(?:\|[^\]]*(?=\]))?[\])]?(?:\s+[-–|]\s+|(?<=:\d\d:\d\d)，|:?\s+|:?$|(?<=\.\d\d\]))"
)
_SECONDS_FIRST = re.compile(
    r"(?=[\[(]|[\d.]+(?:s| ?--))[\[(]? ?(?P<start>\d+\.\d+)s? ?(?:-+>?|[–,]) ?(?P<end>\d+\.\d+)s?[\])]?:?\s*"
)
_NAME_FIRST = re.compile(
    rf"(?P<name>[^\s:][^:\t]{{0,100}}?)(?P<gap>:? ?[\[(]|\s{{1,9}}){_SPAN}[\])]?"
    r"(?::(?!\d)\s*|\t|$|(?<=:\d\d:\d\d) {2,})"
)
_IN_SPEECH = re.compile(rf"(?i)\[(?:inaudible |crosstalk )?{_SPAN}\]|#{CLOCK}(?:-\d+)?#")
_IN_ROUND_BRACKETS = re.compile(rf"\(({CLOCK})\)(?= \w)")
_AFTER_LABEL = re.compile(rf"^\({_SPAN}\)")
_FIRST_MINUTE: Seconds = 60

_Layout: TypeAlias = Literal["alone", "before a label", "before a dash", "before words", "after a name"]


class Stamp(NamedTuple):
    """A time that opens a line, alone or after a name."""

    start: Seconds
    end: Seconds | None
    name: str | None
    rest: str
    """The line after it."""
    layout: _Layout
    is_set_off: bool
    """It is written as no spoken time is."""


def find_stamps(lines: list[str]) -> list[Stamp | None]:
    """Each line's time stamp.

    A time is a stamp if it is set off as speech never is: by square brackets, an arrow, a wide gap or its
    seconds. Other times are stamps if they are the file's commonest layout and form a series.
    """
    found = [_time_first(line) or (_name_first(line) if ":" in line else None) for line in lines]
    found = _without_odd_names(found)
    layouts = defaultdict(list)
    for stamp in filter(None, found):
        layouts[None if stamp.is_set_off else stamp.layout].append(stamp)
    layout, commonest = max(layouts.items(), key=lambda item: len(item[1]), default=(None, []))
    stamped = {layout} if None in layouts or _is_series(commonest, found[0] in commonest) else set()
    # Beside stamps that are set off, the same layout with a later time is one too: `0:59`, then `1:02`.
    stamped |= {stamp.layout for stamp in layouts.get(None, ())} - {"before words"}
    return [stamp if stamp and (stamp.is_set_off or stamp.layout in stamped) else None for stamp in found]


def without_inner_stamps(speech: str) -> str:
    """The speech less stamps such as `[00:07]`, `[inaudible 00:07]` and `#00:00:07-3#`."""
    return _IN_SPEECH.sub(" ", speech).strip() if ":" in speech else speech


def without_stamp_after_label(speech: str) -> str:
    """The speech of `Ann: (00:07) Hello`."""
    return _AFTER_LABEL.sub("", speech).lstrip()


def with_square_stamps(text: str) -> str:
    """Writes `(0:03)` as `[0:03]`, where three or more such times start from zero or open lines."""
    times = _IN_ROUND_BRACKETS.findall(text)
    if len(times) > 2 and (times[0].startswith(("0:", "00:")) or re.search(r"(?m)^\(\d", text)):
        return _IN_ROUND_BRACKETS.sub(r"[\1]", text)
    return text


def stamp_seconds(time: str) -> Seconds | None:
    """Reads a time as `parse_seconds` does, and also a timecode, less its frame."""
    return parse_seconds(re.sub(r"^(\d\d)[:;](\d\d)[:;](\d\d)[:;]\d\d$", r"\1:\2:\3", time))


def _time_first(line: str) -> Stamp | None:
    if not (match := _TIME_FIRST.match(line) or _SECONDS_FIRST.match(line)):
        return None
    start = match["start"]
    is_padded = start[0] == "0" and " - " in match[0]
    has_seconds = len(re.findall("[:;]", start)) > 1
    is_bracketed = match.re is _SECONDS_FIRST or line[0] == "[" or line == f"({start})"
    return _stamp(match, None, is_bracketed or "-->" in match[0] or has_seconds or is_padded)


def _name_first(line: str) -> Stamp | None:
    if not (match := _NAME_FIRST.match(line)):
        return None
    name, gap = match["name"].strip(" -–·"), match["gap"]
    bracketed = re.fullmatch(r"\[([^\[\]]+)\]", name)
    is_wide = gap[-2:] in ("  ", " [") or "\t" in gap or "):" in match[0]
    from_zero = match["start"].startswith(("0:", "00:"))
    set_off = is_wide or from_zero or bool(bracketed or NUMBERED.fullmatch(name))
    return _stamp(match, (bracketed[1] if bracketed else name).strip(), set_off) if name else None


def _stamp(match: re.Match[str], name: str | None, set_off: bool) -> Stamp:
    rest = match.string[match.end() :]
    end = stamp_seconds(match["end"]) if match["end"] else None
    layout: _Layout = "before a label" if split_label(rest)[0] else "before words"
    if name or not rest:
        layout = "after a name" if name else "alone"
    elif layout == "before words" and match[0].rstrip()[-1] in "-–|":
        layout = "before a dash"
    return Stamp(stamp_seconds(match["start"]) or 0.0, end, name, rest, layout, set_off)


def _without_odd_names(found: list[Stamp | None]) -> list[Stamp | None]:
    """Drops the stamps whose name is more likely speech.

    `room 2   0:09` may be a heading and `we meet at  10:30` speech.

    Words that are not written as a name are one if they open a turn that has speech, beside other headings.
    Unless the time is set off, they must also be a name but for their case, and the time must be in order.
    """
    headings = [(at, stamp) for at, stamp in enumerate(found) if stamp and stamp.name]
    opening = {
        at for at, stamp in headings if stamp.rest or (at + 1 < len(found) and not _is_heading(found[at + 1]))
    }
    times = [0.0, *(stamp.start for _, stamp in headings), float("inf")]
    names = set()
    for place, (at, stamp) in enumerate(headings, 1):
        name = str(stamp.name)
        in_order = times[place - 1] <= stamp.start <= times[place + 1]
        fits = stamp.is_set_off or (in_order and len(name.split()) < 3 and is_name(name.title()))
        if is_name(name) or (fits and at in opening and len(opening) > 1):
            names.add(name)
    return [None if stamp and stamp.name and stamp.name not in names else stamp for stamp in found]


def _is_heading(stamp: Stamp | None) -> bool:
    return bool(stamp and stamp.name and (stamp.is_set_off or is_name(stamp.name)))


def _is_series(stamps: list[Stamp], opens_file: bool) -> bool:
    """Whether the times rise, from the first minute or in a layout that marks turns."""
    if len(stamps) < 2 or any(earlier.start > later.start for earlier, later in pairwise(stamps)):
        return False
    if stamps[0].start < _FIRST_MINUTE:
        return True
    match stamps[0].layout:
        case "before words" | "before a dash":
            return False  # `10:30 is too late`
        case "after a name":
            return opens_file or len({stamp.name for stamp in stamps}) < len(stamps)  # `John 3:16`
        case "alone":
            return opens_file or len(stamps) > 2
    return True
