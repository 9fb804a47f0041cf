"""Settles what one side wrote short, such as "22" or "km", and compounds, in languages other than English.

The hypothesis is respelled as the reference has it, so the reference's length stands.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, compress, count, takewhile

from rapidfuzz.distance import Postfix, Prefix

from earmark.scoring.alignment import list_edits
from earmark.scoring.character_readings import respelled_characters
from earmark.scoring.compounds import Join, best_joins, places_of_errors, stretches_of_errors, word_joins
from earmark.scoring.normalizers.any_language import AnyLanguage, language_normalizer
from earmark.scoring.normalizers.languages.shorthand import Notation, Shorthand
from earmark.scoring.reading_sieve import with_possible_readings
from earmark.transcript import Text, plain

_SETTLED = 16
"""So many matching words in a row end a stretch. Half as many must hold the longest reading."""
_REACH = _SETTLED // 2 + 1
_SHORTEST_TELEPHONE_NUMBER = 7
_MOST_GROUPS = 12
_FEW_PAIRS = 10
_TWO_NUMBERS = re.compile(r"[0-9] \d")


class _Written:
    """The reference or the hypothesis as it was written. What it holds is found when an error needs it."""

    def __init__(self, language: AnyLanguage, text: str) -> None:
        self._language, self._text = language, text
        self._shorthands: list[Shorthand] | None = None
        self._spacings: list[Shorthand] | None = None

    def shorthands(self, wrong: set[str]) -> list[Shorthand]:
        """What it writes short, or spaces in one of several ways, with one of the wrong units."""
        language = self._language
        if self._shorthands is None and not language.short_words.isdisjoint(wrong):
            self._shorthands = language.shorthands(self._text)
        if self._spacings is None and not language.spaced_words.isdisjoint(wrong):
            self._spacings = language.spacings(self._text)
        found = chain(self._shorthands or (), self._spacings or ())
        return [each for each in found if not wrong.isdisjoint(each.normalized.split())]


class _PairSide:
    """A stretch of the reference or of the hypothesis."""

    def __init__(self, units: Sequence[str], errors: Sequence[int], written: _Written) -> None:
        self.units, self.written, self.line = units, written, f" {' '.join(units)} "
        self.errors = errors
        """The place of each edit, in order."""
        self.wrong = {unit for at in errors for unit in units[at and at - 1 : at + 1]}
        """The words at and before those places: what the other side has in addition stands between two."""
        self._in_digits = ""

    def in_digits(self, language: AnyLanguage) -> str:
        """Its line, with each number as the digits that it matches."""
        self._in_digits = self._in_digits or f" {' '.join(map(language.plain, self.units))} "
        return self._in_digits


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
    refs, hyps = texts
    clips = [index for index in clips if hyps[index] and hyps[index] != refs[index]]
    if len(clips) > _FEW_PAIRS and not language.is_by_character:
        sides = ([side[index] for index in clips] for side in texts)
        clips = [clips[at] for at in with_possible_readings(language.short_pieces, *sides)]
    respell = respelled_characters if language.is_by_character else _respelled_words
    for index in clips:
        written = plain(sources[0][index]), plain(sources[1][index])
        if respelled := respell(language, refs[index], hyps[index], written):
            yield index, respelled


def _respelled_words(language: AnyLanguage, ref: str, hyp: str, written: tuple[str, str]) -> str | None:
    """The hypothesis with the reference's words, if any bring it closer."""
    head, tail = _far_from_errors(ref, hyp)
    wanted, words = ref[head : len(ref) - tail].split(), hyp[head : len(hyp) - tail].split()
    said, heard = _Written(language, written[0]), _Written(language, written[1])
    joins = list(_best_readings(language, wanted, words, said, heard))
    for a, b, c, d in reversed(joins):
        words[c:d] = wanted[a:b]
    return hyp[:head] + " ".join(words) + hyp[len(hyp) - tail :] if joins else None


def _far_from_errors(ref: str, hyp: str) -> tuple[int, int]:
    """How many characters at the start of both texts, and at the end, no reading of an error reaches."""
    same = Prefix.similarity(ref, hyp)
    head, *before = ref[:same].rsplit(" ", _REACH)
    *after, tail = ref[len(ref) - Postfix.similarity(ref[same:], hyp[same:]) :].split(" ", _REACH)
    return len(head) + 1 if len(before) == _REACH else 0, len(tail) + 1 if len(after) == _REACH else 0


def _best_readings(
    language: AnyLanguage,
    ref: Sequence[str],
    hyp: Sequence[str],
    said: _Written,
    heard: _Written,
) -> Iterator[Join]:
    """The places where the hypothesis is brought closer to the reference by taking its form."""
    for ref_start, ref_end, hyp_start, hyp_end in stretches_of_errors(ref, hyp, _SETTLED, fewest=1):
        ref_part, hyp_part = ref[ref_start:ref_end], hyp[hyp_start:hyp_end]
        if not (found := list_edits(ref_part, hyp_part)):
            continue
        _, in_ref, in_hyp = zip(*found, strict=True)
        reference, hypothesis = _PairSide(ref_part, in_ref, said), _PairSide(hyp_part, in_hyp, heard)
        joins = _joins(language, reference, hypothesis)
        joins += [(a, b, c, d) for c, d, a, b in _joins(language, hypothesis, reference)]
        if language.joins_compounds and _has_wrong_digits(reference) and _has_wrong_digits(hypothesis):
            joins += _regrouped_digits(language, reference, hypothesis)
        for a, b, c, d in best_joins(ref_part, hyp_part, sorted(set(joins))) if joins else ():
            yield ref_start + a, ref_start + b, hyp_start + c, hyp_start + d


def _joins(language: AnyLanguage, side: _PairSide, other: _PairSide) -> list[Join]:
    """Each place where one side has a shorthand or a split compound, and the other says it another way."""
    units, short = side.units, side.written.shorthands(side.wrong)
    joins: list[Join] = []
    if language.joins_compounds and _may_have_compound(side, other.line):
        joins += word_joins(units, other.units, language.may_join)
    if not short:
        return joins
    line, in_digits = side.line, other.in_digits(language)
    for normalized, readings, notation in set(short):
        present = list(filter(in_digits.__contains__, readings))
        places = places_of_errors(line, normalized, " ", side.errors) if present else []
        for reading in present if places else ():
            for c, d in places_of_errors(in_digits, reading, " ", other.errors):
                found = [(a, b, c, d) for a, b in places if units[a:b] != other.units[c:d]]
                if found and not (notation and _is_written_otherwise(notation, other, c, d)):
                    joins += found
    return joins


def _is_written_otherwise(notation: Notation, side: _PairSide, start: int, end: int) -> bool:
    """Whether those words lie within digits that stand for something else, though they may be said alike."""
    return any(
        a <= start and end <= b
        for each in side.written.shorthands(set(side.units[start:end]))
        if notation.excludes(each.notation)
        for a, b in places_of_errors(side.line, each.normalized, " ", [start])
    )


def _has_wrong_digits(side: _PairSide) -> bool:
    return any(word[0].isdigit() for at in side.errors for word in side.units[at and at - 1 : at + 2])


def _regrouped_digits(language: AnyLanguage, reference: _PairSide, hypothesis: _PairSide) -> Iterator[Join]:
    """Each place where both sides have the digits of one telephone number or code, in other groups."""
    ref_line, hyp_line = (side.in_digits(language).replace("-", "") for side in (reference, hypothesis))
    if not (_TWO_NUMBERS.search(ref_line) or _TWO_NUMBERS.search(hyp_line)):
        return
    ref, hyp, in_hyp = reference.units, hypothesis.units, defaultdict(list)
    for digits, c, d in _digit_strings(hyp_line):
        in_hyp[digits].append((c, d))
    for digits, a, b in _digit_strings(ref_line):
        for c, d in in_hyp.get(digits, ()):
            is_said_as_code = any("-" in word and word[-1].isdigit() for word in (*ref[a:b], *hyp[c:d]))
            is_code = is_said_as_code or len(digits) >= _SHORTEST_TELEPHONE_NUMBER
            if is_code and max(b - a, d - c) > 1 and ref[a:b] != hyp[c:d]:
                yield a, b, c, d


def _digit_strings(line: str) -> Iterator[tuple[str, int, int]]:
    """The digits of each run of whole numbers, with where it starts and ends."""
    numbers = line[1:-1].split(" ")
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
