"""Keeps times in an unnamed unit, such as milliseconds, from being scored as seconds."""

from collections.abc import Sequence
from dataclasses import replace
from unicodedata import east_asian_width

from msgspec.structs import replace as replace_field

from earmark.datasets.dataset import Side
from earmark.transcript import AnySegment, Seconds, Transcript

_LONGEST_WINDOW: Seconds = 30
"""Whisper may give one short word a segment as long as this."""
_MOST_LETTERS_A_SECOND = 40


def is_too_slow(texts: Sequence[str], seconds: Seconds) -> bool:
    """Whether the texts would be said at under a letter a second."""
    return seconds > _LONGEST_WINDOW + sum(map(len, texts))


def is_too_fast(texts: Sequence[str], seconds: Seconds) -> bool:
    """Whether nobody could say the texts in that time. A Chinese character takes as long as three letters."""
    letters = sum(3 if east_asian_width(letter) == "W" else 1 for text in texts for letter in text)
    return letters > _MOST_LETTERS_A_SECOND * seconds


def drop_times_of_unknown_unit(found: Side) -> None:
    """Leaves out a file's times, with a note, if as seconds they would be too slow for speech."""
    texts = {at: clip.reference for at, clip in enumerate(found.clips) if type(clip.reference) is Transcript}
    timed = [segment for text in texts.values() for segment in text.timed_segments if segment.text]
    # Where only starts are given, the last end is Earmark's own estimate.
    weighed = [segment for segment in timed if not segment.estimated] or timed[:-1]
    if not is_too_slow([each.text for each in weighed], sum(each.end - each.start for each in weighed)):
        return
    for at, text in texts.items():
        untimed = replace(text, segments=tuple(map(_untimed, text.segments)))
        found.clips[at] = replace_field(found.clips[at], reference=untimed)
    found.notes.append(
        f"{found.paths[0].name}: its times are too long to be seconds, so they are not used. "
        "Give them in seconds or, outside SegLST, as `start_ms` and `end_ms`."
    )


def _untimed(segment: AnySegment) -> AnySegment:
    words = tuple(replace(word, start=None, end=None) for word in segment.words)
    return replace(segment, start=None, end=None, words=words, estimated=False)
