"""Settles what one side wrote short, such as "22" or "km", and compounds, in languages other than English.

The hypothesis is respelled as the reference has it, so the reference's length stands.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, compress, count, takewhile
from typing import NamedTuple

from earmark.scoring.alignment import list_edits
from earmark.scoring.compounds import Join, best_joins, stretches_of_errors, word_joins
from earmark.scoring.normalizers.any_language import AnyLanguage, language_normalizer
from earmark.scoring.normalizers.languages.other_spellings import (
    ComparedText,
    may_be_spelled_otherwise,
    other_spellings,
)
from earmark.scoring.normalizers.languages.shorthand import Notation, Shorthand
from earmark.scoring.reading_sieve import with_possible_readings
from earmark.scoring.units import characters
from earmark.transcript import Text, plain

_SETTLED_WORDS, _SETTLED_CHARACTERS = 16, 48
"""So many matching units in a row end a stretch. Half as many must hold the longest reading."""
_SHORTEST_TELEPHONE_NUMBER = 7
_MOST_GROUPS = 12
_WHOLE_CHARACTERS = 600
_FEW_PAIRS = 10


class _Written:
    """The reference or the hypothesis as it was written. What it holds is found when an error needs it."""

    def __init__(self, language: AnyLanguage, text: str, normalized: str) -> None:
        self._language, self._text, self.normalized = language, text, normalized
        self._shorthands: list[Shorthand] | None = None
        self._spacings: list[Shorthand] | None = None
        self.in_digits = language.shorthands(text) if language.is_by_character else []

    def may_match(self, other: str) -> bool:
        """By character, tells without aligning whether another text may say a part of it otherwise."""
        letters = characters(other) if self.in_digits else ""
        return any(
            reading in letters for each in self.in_digits for reading in each.readings
        ) or may_be_spelled_otherwise(self._language.code, self.normalized, other)

    def shorthands(self, wrong: set[str]) -> list[Shorthand]:
        """What it writes short, or spaces in one of several ways, with one of the wrong units."""
        language = self._language
        if language.is_by_character:
            return [each for each in self.in_digits if not wrong.isdisjoint(each.normalized)]
        if self._shorthands is None and not language.short_words.isdisjoint(wrong):
            self._shorthands = language.shorthands(self._text)
        if self._spacings is None and not language.spaced_words.isdisjoint(wrong):
            self._spacings = language.spacings(self._text)
        found = chain(self._shorthands or (), self._spacings or ())
        return [each for each in found if not wrong.isdisjoint(each.normalized.split())]


class _PairSide(NamedTuple):
    """A stretch of the reference or of the hypothesis."""

    units: Sequence[str]
    """Its words, or in a language that is scored by character, its characters as one string."""
    errors: Sequence[int]
    """The place of each edit, in order."""
    wrong: set[str]
    """The units at and before those places: what the other side has in addition stands between two."""
    written: _Written

    @classmethod
    def of(cls, units: Sequence[str], errors: Sequence[int], written: _Written) -> "_PairSide":
        return cls(units, errors, {unit for at in errors for unit in units[at and at - 1 : at + 1]}, written)

    @property
    def compared(self) -> ComparedText:
        return ComparedText(str(self.units), self.errors, self.wrong, self.written.normalized)


def respelled_readings(
    code: str | None,
    clips: Sequence[int],
    texts: tuple[Sequence[str], Sequence[str]],
    sources: tuple[Sequence[Text], Sequence[Text | None]],
) -> Iterator[tuple[int, str]]:
    """Those of one language's clips whose hypothesis is respelled, each with its new text.

    `texts` are the normalised references and hypotheses, and `sources` the same as they were written.
    """
    language = language_normalizer(code)
    split = characters if language.is_by_character else str.split
    refs, hyps = texts
    clips = [index for index in clips if hyps[index] and hyps[index] != refs[index]]
    if len(clips) > _FEW_PAIRS and not language.is_by_character:
        sides = ([side[index] for index in clips] for side in texts)
        clips = [clips[at] for at in with_possible_readings(language.short_pieces, *sides)]
    for index in clips:
        ref, hyp = refs[index], hyps[index]
        said = _Written(language, plain(sources[0][index]), ref)
        heard = _Written(language, plain(sources[1][index]), hyp)
        if language.is_by_character and not (said.may_match(hyp) or heard.may_match(ref)):
            continue
        if joins := list(_best_readings(language, split(ref), split(hyp), said, heard)):
            yield index, (_with_letters if language.is_by_character else _with_words)(ref, hyp, joins)


def _with_words(ref: str, hyp: str, joins: Sequence[Join]) -> str:
    """The hypothesis with the reference's words in those places."""
    wanted, words = ref.split(), hyp.split()
    for a, b, c, d in reversed(joins):
        words[c:d] = wanted[a:b]
    return " ".join(words)


def _with_letters(ref: str, hyp: str, joins: Sequence[Join]) -> str:
    """The same, where the places count characters and no spaces."""
    ref_gaps, hyp_gaps = (list(accumulate(map(len, text.split()))) for text in (ref, hyp))
    parts, done = [], 0
    for a, b, c, d in joins:
        parts.append(hyp[done : c + bisect_right(hyp_gaps, c)])
        parts.append(ref[a + bisect_right(ref_gaps, a) : b + bisect_left(ref_gaps, b)])
        done = d + bisect_left(hyp_gaps, d)
    return "".join([*parts, hyp[done:]])


def _best_readings(
    language: AnyLanguage,
    ref: Sequence[str],
    hyp: Sequence[str],
    said: _Written,
    heard: _Written,
) -> Iterator[Join]:
    """The places where the hypothesis is brought closer to the reference by taking its form."""
    settled = _SETTLED_CHARACTERS if language.is_by_character else _SETTLED_WORDS
    is_short = language.is_by_character and max(len(ref), len(hyp)) < _WHOLE_CHARACTERS
    stretches = [(0, len(ref), 0, len(hyp))] if is_short else stretches_of_errors(ref, hyp, settled, fewest=1)
    for ref_start, ref_end, hyp_start, hyp_end in stretches:
        ref_part, hyp_part = ref[ref_start:ref_end], hyp[hyp_start:hyp_end]
        if not (found := list_edits(ref_part, hyp_part)):
            continue
        _, in_ref, in_hyp = zip(*found, strict=True)
        reference, hypothesis = _PairSide.of(ref_part, in_ref, said), _PairSide.of(hyp_part, in_hyp, heard)
        joins = _joins(language, reference, hypothesis)
        joins += [(a, b, c, d) for c, d, a, b in _joins(language, hypothesis, reference)]
        if language.joins_compounds and _has_wrong_digits(reference) and _has_wrong_digits(hypothesis):
            joins += _regrouped_digits(language, ref_part, hyp_part)
        for a, b, c, d in best_joins(ref_part, hyp_part, sorted(set(joins))) if joins else ():
            yield ref_start + a, ref_start + b, hyp_start + c, hyp_start + d


def _joins(language: AnyLanguage, side: _PairSide, other: _PairSide) -> list[Join]:
    """Each place where one side has a shorthand or a split compound, and the other says it another way."""
    units, short = side.units, side.written.shorthands(side.wrong)
    joins: list[Join] = []
    if language.joins_compounds and _may_have_compound(side, " ".join(other.units)):
        joins += word_joins(units, other.units, language.may_join)
    if language.is_by_character:
        short += other_spellings(language.code, language.rules.letter_names, side.compared, other.compared)
    if not short:
        return joins
    gap = "" if language.is_by_character else " "
    line = gap + gap.join(units) + gap
    in_digits = gap + gap.join(map(language.plain, other.units) if gap else other.units) + gap
    for normalized, readings, notation in set(short):
        present = list(filter(in_digits.__contains__, readings))
        places = _places_of_errors(line, normalized, gap, side.errors) if present else []
        for reading in present if places else ():
            for c, d in _places_of_errors(in_digits, reading, gap, other.errors):
                found = [(a, b, c, d) for a, b in places if units[a:b] != other.units[c:d]]
                if found and not (notation and _is_written_otherwise(notation, other, c, d, gap)):
                    joins += found
    return joins


def _is_written_otherwise(notation: Notation, side: _PairSide, start: int, end: int, gap: str) -> bool:
    """Whether those units lie within digits that stand for something else, though they may be said alike."""
    line = gap + gap.join(side.units) + gap
    return any(
        a <= start and end <= b
        for each in side.written.shorthands(set(side.units[start:end]))
        if notation.excludes(each.notation)
        for a, b in _places_of_errors(line, each.normalized, gap, [start])
    )


def _has_wrong_digits(side: _PairSide) -> bool:
    return any(word[0].isdigit() for at in side.errors for word in side.units[at and at - 1 : at + 2])


def _regrouped_digits(language: AnyLanguage, ref: Sequence[str], hyp: Sequence[str]) -> Iterator[Join]:
    """Each place where both sides have the digits of one telephone number or code, in other groups."""
    in_hyp = defaultdict(list)
    for digits, c, d in _digit_strings(language, hyp):
        in_hyp[digits].append((c, d))
    for digits, a, b in _digit_strings(language, ref):
        for c, d in in_hyp.get(digits, ()):
            is_said_as_code = any("-" in word and word[-1].isdigit() for word in (*ref[a:b], *hyp[c:d]))
            is_code = is_said_as_code or len(digits) >= _SHORTEST_TELEPHONE_NUMBER
            if is_code and max(b - a, d - c) > 1 and ref[a:b] != hyp[c:d]:
                yield a, b, c, d


def _digit_strings(language: AnyLanguage, words: Sequence[str]) -> Iterator[tuple[str, int, int]]:
    """The digits of each run of whole numbers, with where it starts and ends."""
    numbers = " ".join(map(language.plain, words)).replace("-", "").split(" ")
    for start in compress(count(), map(str.isdecimal, numbers)):
        run = takewhile(str.isdecimal, numbers[start : start + _MOST_GROUPS])
        yield from ((digits, start, end) for end, digits in enumerate(accumulate(run), start + 1))


def _may_have_compound(side: _PairSide, other_text: str) -> bool:
    """Whether a wrong word and its neighbour, written as one, are anywhere in the other text."""
    units, last = side.units, len(side.units) - 1
    return any(
        (0 < at <= last and units[at - 1] + units[at] in other_text)
        or (at < last and units[at] + units[at + 1] in other_text)
        for at in side.errors
    )


def _places_of_errors(line: str, phrase: str, gap: str, errors: Sequence[int]) -> list[tuple[int, int]]:
    """Where the phrase starts and ends, in words or else characters, each time that an error touches it."""
    places, at, length = [], -1, phrase.count(" ") + 1 if gap else len(phrase)
    while (at := line.find(gap + phrase + gap, at + 1)) >= 0:
        start = line.count(" ", 0, at) if gap else at
        if bisect_left(errors, start) < bisect_left(errors, start + length + 1):
            places.append((start, start + length))
    return places
