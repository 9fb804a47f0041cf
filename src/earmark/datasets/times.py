"""Times as files write them."""

import re

from earmark.transcript import Seconds

CLOCK = r"(?:\d{1,3}:)?\d{1,3}:\d{1,2}(?:[.,]\d{1,9})?"

DATE_OF_A_TIME = r"(?m)^(\[?)\d{4}[-/]\d\d[-/]\d\d[ T](?=\d\d:\d\d:\d\d)"
"""How the lines of a log begin."""

_CLOCK = re.compile(CLOCK)
# `1,234` is left out: it may be a thousand or one.
_SECONDS = re.compile(r"\+?(\d{1,9}(?:\.\d*|,\d\d?|,\d{4,})?|\.\d+)([eE][+-]?0?\d)?\s?s?")
_UNPADDED_CUE = re.compile(r"(?m)^\d:\d:\d\d?\.\d{1,3} --> ")
_CUE_TIMES = re.compile(r"(?m)^([\d:]+\.)(\d+)( --> [\d:]+\.)(\d+)")


def with_padded_milliseconds(text: str) -> str:
    """Mends the cue times of Teams, which pads no field: its `0:0:2.90` is 2 seconds and 90 milliseconds."""
    if not _UNPADDED_CUE.search(text):
        return text
    return _CUE_TIMES.sub(lambda cue: f"{cue[1]}{cue[2]:0>3}{cue[3]}{cue[4]:0>3}", text)


def parse_seconds(text: str) -> Seconds | None:
    """Reads `12.5`, `12,5`, `12.5s` and `1:02:03.5`. None for anything else, negative times included."""
    text = text.strip()
    if match := _SECONDS.fullmatch(text):
        return float(match[1].replace(",", ".") + (match[2] or ""))
    if _CLOCK.fullmatch(text):
        parts = reversed(text.replace(",", ".").split(":"))
        return round(sum(float(part) * 60.0**place for place, part in enumerate(parts)), 6)
    return None
