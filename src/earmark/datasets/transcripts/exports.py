"""Rewrites the marks that are one tool's own in the usual form, `[0:03] Name: speech`."""

import re

from earmark.datasets.times import CLOCK, DATE_OF_A_TIME, with_padded_milliseconds
from earmark.datasets.transcripts.speaker_labels import NUMBERED

TRANSCRIPTION = re.compile(r"(?i:trans[ck]ri|trascri|транскри|文字起こし|전사|기록|听录|转录)")
"""The word for it, in the notices of Teams and Meet."""

# `[Speaker:0]`, `(Speaker A)` or `[SPEAKER_00]`, which open a line or follow its times.
_IN_BRACKETS = re.compile(r"(?im)^((?:[\d\[][\d:.,s>\] -]* )?)[\[(](speaker[ :_](?:\d+|[A-Z]))[\])]:?")
# A script puts `Speaker` before an id that says so already.
_SAID_TWICE = re.compile(rf"\bSpeaker (?=(?i:{NUMBERED.pattern}):)")
_SPEECHMATICS = re.compile(r"(?m)^SPEAKER: ([SMF]\d+|UU) *$")
_FIREFLIES = re.compile(rf"(?m)^([^:\n]+): ({CLOCK}) *$")
# A copy of YouTube's panel has each time twice: `1:071 minute, 7 secondsHello`.
_UNIT = r"(?:1 (?:hour|minute|second)|\d+ (?:hours|minutes|seconds))"
_YOUTUBE = re.compile(rf"(?m)^(\d+(?::\d\d){{1,2}})(?:\n(?=(?:{_UNIT}(?:, )?)+$))?{_UNIT}(?:, {_UNIT})*")
_YOUTUBE_CHAPTER = re.compile(r"(?m)^Chapter \d+: .*")
# A copy of Teams' panel has initials, the name and the time, and then each sentence below `Ann 2 minutes`.
_LENGTH = rf"(?:{_UNIT} ?){{1,3}}"
_TEAMS_HEADING = re.compile(rf"(?m)^(?:[A-Z]{{1,3}}\n+)?(.+)\n+{_LENGTH}\d+:[\d:]+\n+(?=\1 \d)")
_TEAMS_SENTENCE = re.compile(rf"(?m)^([^\n]+?) ({_LENGTH})$")
_FATHOM_BOOKMARK = re.compile(r"\b[A-Z][A-Z ]+: [^\n]{0,500}?\n? - WATCH: https://\S+")
_LRC_TAG = re.compile(r"(?m)^\[(?:ar|al|ti|au|by|length|offset|re|ve):.*\] *$")
# Meet ends with how long it transcribed and a disclaimer, in the user's language.
_MEET_ENDING = re.compile(
    rf"(?m)^(?=.*{TRANSCRIPTION.pattern})[^:\d\n]*\d\d:\d\d:\d\d[^:\n]*\n"
    rf"\s*(?=.*{TRANSCRIPTION.pattern})[^:\n]+\s*\Z"
)


def in_usual_form(text: str) -> str:
    """The text with its speakers and times written as most tools write them."""
    text = re.sub(rf" (?={CLOCK} --> )", "\n", text) if re.match(rf"{CLOCK} --> ", text) else text
    text = _SAID_TWICE.sub("", re.sub(DATE_OF_A_TIME, r"\1", text))
    text = _IN_BRACKETS.sub(lambda label: f"{label[1]}{label[2].replace(':', ' ')}:", text)
    text = _SPEECHMATICS.sub(r"Speaker \1:", with_padded_milliseconds(text))
    # `Ann: 10:30` is an answer, unless such times count from the recording's start.
    if (first := _FIREFLIES.search(text)) and first[2].startswith("00:"):
        text = _FIREFLIES.sub(r"\1  \2", text)
    if names := set(_TEAMS_HEADING.findall(text) if " minute" in text else ()):
        text = _without_teams_headings(text, names)
    if " - WATCH: " in text:
        text = _FATHOM_BOOKMARK.sub("", text)
    if _YOUTUBE.search(text):
        text = _YOUTUBE.sub(r"[\1] ", _YOUTUBE_CHAPTER.sub("", text))
    return _MEET_ENDING.sub("", _LRC_TAG.sub("", text))


def _without_teams_headings(text: str, names: set[str]) -> str:
    """A copy of Teams' panel from its first sentence on, with a time stamp for each."""

    def stamp(heading: re.Match[str]) -> str:
        counts = {unit: int(count) for count, unit in re.findall(r"(\d+) (\w)", heading[2])}
        clock = ":".join(f"{counts.get(unit, 0):02}" for unit in "hms")
        return f"{heading[1]}  {clock}" if heading[1] in names else heading[0]

    text = _TEAMS_HEADING.sub("", text)
    first = next((own.start() for own in _TEAMS_SENTENCE.finditer(text) if own[1] in names), 0)
    return _TEAMS_SENTENCE.sub(stamp, text[first:])
