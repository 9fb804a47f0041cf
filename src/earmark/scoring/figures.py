"""Tells apart English figures that are said alike but mean different things: 20:15, 20-15 and 2015.

All have the normal form of "twenty fifteen". Where one stands against another, it gets its mark back.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, count, repeat
from operator import contains
from typing import Literal, NamedTuple

from earmark.scoring.alignment import edits
from earmark.scoring.normalizers import get_normalizer

# A pattern that opens with one fixed character is searched many times quicker.
_BETWEEN_DIGITS = {mark: rf"{mark}(?:(?<=\d.)|(?<=\d .) )\d\d" for mark in ":/-–"}
_FIGURE = re.compile(
    r"[0-9](?<![\d:/–-].)(?<!\d[.,].)(?:\d?(?:(?:[:/–-]| [–-] )\d\d)+|\d{2,3})(?![.,:/–-]?\d)"
)
_TIME = re.compile(r"(?:[01]?\d|2[0-4])(?::[0-5]\d)+")
_AFTER_TIME = re.compile(r"(?i) ?(?:[ap]\.?m|hours|hrs|o'clock|gmt|utc)\b")
_DRIFT = (0, -1, 1, -2, 2)
"""The words before a figure may normalise a little otherwise without it, as "$" does."""


class _Figure(NamedTuple):
    """Some digits in a text as it was written."""

    written: re.Match[str]
    groups: list[str]
    meaning: Literal["time", "number", "pair"]
    """A pair is a score, a date or a ratio, whose marks vary: 9/11 is 9-11."""

    @property
    def digits(self) -> int:
        return int("".join(self.groups))

    def place_in(self, words: list[str]) -> slice | None:
        """Finds its words in the normalised text, if they are only its digits, unlike "10 to 15"."""
        normalize = get_normalizer("auto").rules_for("en")
        own = normalize(self.written[0]).split()
        before = len(normalize(self.written.string[: self.written.start()]).split())
        places = (slice(before + drift, before + drift + len(own)) for drift in _DRIFT)
        return next((at for at in places if words[at] == own), None) if len(own) <= len(self.groups) else None

    def with_mark(self, words: list[str]) -> list[str]:
        """Returns as many words as it had in normal form, so that no length changes."""
        whole = self.written[0].replace(" ", "")
        return [whole] if len(words) == 1 else [whole[: len(self.groups[0]) + 1], *words[1:]]


def with_marked_figures(texts: Sequence[str]) -> set[int]:
    """Returns the places of the texts that have a colon, a dash or a slash between digits."""
    found: set[int] = set()
    for mark, pattern in _BETWEEN_DIGITS.items():
        if places := list(compress(count(), map(contains, texts, repeat(mark)))):
            found.update(compress(places, map(re.compile(pattern).search, map(texts.__getitem__, places))))
    return found


def told_apart(ref: str, hyp: str, written: tuple[str, str]) -> tuple[str, str]:
    """Returns a normalised pair in which no figure matches one that was `written` with another meaning."""
    if len({tuple(_FIGURE.findall(text)) for text in written}) == 1:
        return ref, hyp
    said, heard = (list(_figures(text)) for text in written)
    meanings = {(each.digits, each.meaning) for each in said + heard}
    if len(meanings) == len({digits for digits, _ in meanings}):
        return ref, hyp
    ref_words, hyp_words = ref.split(), hyp.split()
    blocks = edits(ref_words, hyp_words).as_opcodes()
    marked = list(ref_words), list(hyp_words)
    in_hyp = [(each, at) for each in heard if (at := each.place_in(hyp_words))]
    for figure in said:
        rivals = [(each, at) for each, at in in_hyp if each.digits == figure.digits]
        if not rivals or not (place := figure.place_in(ref_words)):
            continue
        block = next(each for each in blocks if each.src_end > place.start)
        across = min(block.dest_start + place.start - block.src_start, block.dest_end)
        rival, at = min(rivals, key=lambda each: abs(each[1].start - across))
        if rival.meaning != figure.meaning and abs(at.start - across) <= 1:
            if len(rival.groups) > 1:
                marked[1][at] = rival.with_mark(hyp_words[at])
            else:
                marked[0][place] = figure.with_mark(ref_words[place])
    return " ".join(marked[0]), " ".join(marked[1])


def _figures(text: str) -> Iterator[_Figure]:
    for found in _FIGURE.finditer(text):
        groups = re.findall(r"\d+", found[0])
        if _TIME.fullmatch(found[0]) or _AFTER_TIME.match(text, found.end()):
            yield _Figure(found, groups, "time")
        else:
            yield _Figure(found, groups, "pair" if len(groups) > 1 else "number")
