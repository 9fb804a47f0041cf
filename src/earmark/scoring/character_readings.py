"""Settles what one side wrote short or in another script, in the languages that are scored by character.

The hypothesis is respelled as the reference has it, so the reference's length stands.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from earmark.scoring.alignment import list_edits
from earmark.scoring.compounds import Join, best_joins, places_of_errors, stretches_of_errors
from earmark.scoring.normalizers.any_language import AnyLanguage
from earmark.scoring.normalizers.languages.other_spellings import (
    ComparedText,
    may_be_spelled_otherwise,
    other_spellings,
)
from earmark.scoring.normalizers.languages.shorthand import Notation, Shorthand
from earmark.scoring.units import characters

_SETTLED = 48
"""So many matching characters in a row end a stretch. Half as many must hold the longest reading."""
_WHOLE = 600
_SEAM_OF_LATIN_WORDS = re.compile("\n(?<=[a-zà-ž]\n)\n*(?=[a-zà-ž])")


def respelled_characters(language: AnyLanguage, ref: str, hyp: str, written: tuple[str, str]) -> str | None:
    """Returns the hypothesis with the reference's spellings, if any bring it closer.

    `written` is the two texts before they were normalised.
    """
    said, heard = language.shorthands(written[0]), language.shorthands(written[1])
    has_spellings = may_be_spelled_otherwise(language.code, ref, hyp)
    if not (has_spellings or said or heard):
        return None
    wanted, letters = characters(ref), characters(hyp)
    if wanted == letters or not (has_spellings or _has_reading(said, letters) or _has_reading(heard, wanted)):
        return None
    chosen: list[Join] = []
    whole = [(0, len(wanted), 0, len(letters))] if max(len(wanted), len(letters)) < _WHOLE else None
    for ref_start, ref_end, hyp_start, hyp_end in whole or stretches_of_errors(wanted, letters, _SETTLED, 1):
        ref_part, hyp_part = wanted[ref_start:ref_end], letters[hyp_start:hyp_end]
        if not (found := list_edits(ref_part, hyp_part)):
            continue
        _, in_ref, in_hyp = zip(*found, strict=True)
        reference = ComparedText(ref_part, in_ref, ref, said)
        hypothesis = ComparedText(hyp_part, in_hyp, hyp, heard)
        joins = set(_joins(language, reference, hypothesis))
        for c, d, a, b in _joins(language, hypothesis, reference):
            joins.add((a, b, c, d))
        for a, b, c, d in best_joins(ref_part, hyp_part, sorted(joins)) if joins else ():
            chosen.append((ref_start + a, ref_start + b, hyp_start + c, hyp_start + d))
    return _with_letters(ref, hyp, chosen) if chosen else None


def _has_reading(numbers: Sequence[Shorthand], other: str) -> bool:
    """Whether the other text says one of the numbers in another way, and not as part of the usual way."""
    for normalized, readings, _ in numbers:
        for reading in readings:
            if reading in (other.replace(normalized, " ") if reading in normalized else other):
                return True
    return False


def _joins(language: AnyLanguage, own: ComparedText, other: ComparedText) -> Iterator[Join]:
    """Yields each place where one side has a shorthand, and the other says it another way."""
    short = other_spellings(language.code, own, other)
    for normalized, readings, notation in {*own.numbers, *short}:
        for reading in filter(other.letters.__contains__, readings):
            for a, b in places_of_errors(own.letters, normalized, "", own.errors):
                for c, d in places_of_errors(other.letters, reading, "", other.errors):
                    if reading != normalized and not (notation and _is_other_figure(notation, other, c, d)):
                        yield a, b, c, d


def _is_other_figure(notation: Notation, side: ComparedText, start: int, end: int) -> bool:
    """Whether those letters spell digits that mean something else, though they may be said alike."""
    return any(
        a <= start and end <= b
        for each in side.numbers
        if notation.excludes(each.notation)
        for a, b in places_of_errors(side.letters, each.normalized, "", [start])
    )


def _with_letters(ref: str, hyp: str, joins: Sequence[Join]) -> str:
    """The hypothesis with the reference's letters in those places, which count no spaces."""
    ref_gaps = list(accumulate(map(len, ref.split())))
    hyp_gaps = list(accumulate(map(len, hyp.split())))
    parts, done = [], 0
    for a, b, c, d in joins:
        parts.append(hyp[done : c + bisect_right(hyp_gaps, c)])
        parts.append(ref[a + bisect_right(ref_gaps, a) : b + bisect_left(ref_gaps, b)])
        done = d + bisect_left(hyp_gaps, d)
    return _SEAM_OF_LATIN_WORDS.sub(" ", "\n".join([*parts, hyp[done:]])).replace("\n", "")
