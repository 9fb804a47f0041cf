"""Reads spelled numbers, in any language that builds them by adding and multiplying, largest part first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, product
from typing import NamedTuple, TypeAlias

from rapidfuzz.distance import Postfix

from earmark.scoring.normalizers.languages.rules import FormsByKey, LanguageRules

_MOST_WORDS = 40
_LONGEST_WORD = 200
_CONNECTOR, _SUFFIX = -1, -2
"""In place of a value, for the parts that have none."""


class _Part(NamedTuple):
    """One word or phrase of a number: "vingt et un", "cents"."""

    value: int
    form: str
    is_scale: bool = False
    is_ordinal: bool = False
    is_inflected: bool = False


class Spelled(NamedTuple):
    """A number that was read from words."""

    value: int
    length: int
    """How many words it takes."""
    is_ordinal: bool
    ending: str
    """What tells this case or gender from the others. It is empty for the form used in counting."""
    suffix: str = ""
    """What is joined to the number to make another word of it."""


_Terms: TypeAlias = tuple[tuple[int, int], ...]
"""What is to be added up: each term's value, and the value that the next must stay below."""


class NumberWords:
    """One language's number words."""

    def __init__(self, rules: LanguageRules) -> None:
        self._rules = rules
        self._parts: dict[str, list[_Part]] = defaultdict(list)
        self._forms: dict[tuple[int, bool, bool], list[str]] = defaultdict(list)
        self._add(rules.numbers)
        self._add(rules.scales, is_scale=True)
        self._add(rules.inflected, is_inflected=True)
        self._add(rules.inflected_scales, is_scale=True, is_inflected=True)
        self._add(rules.ordinals, is_ordinal=True)
        self._add(rules.ordinal_scales, is_scale=True, is_ordinal=True)
        stems = rules.ordinal_stems.items()
        ordinals = {
            value: tuple(map("".join, product(forms, rules.ordinal_endings))) for value, forms in stems
        }
        self._add(ordinals, is_ordinal=True)
        self._add(self._units_first(rules.numbers))
        self._add(self._units_first(ordinals), is_ordinal=True)
        self._add({str(_CONNECTOR): rules.connectors, str(_SUFFIX): rules.number_suffixes})
        self._longest = max(map(len, self._parts))
        self._pieces = {piece for parts in self._parts.values() for p in parts for piece in p.form.split()}
        self._longest_piece = max(map(len, self._pieces))
        self._piece_openings = {piece[:3] for piece in self._pieces}

    def _add(self, table: FormsByKey, **kind: bool) -> None:
        for value, forms in table.items():
            for usual, others in self._rules.number_variants.items():
                forms += tuple(form.replace(usual, o) for form in forms if usual in form for o in others)
            for form in forms:
                part, letters = _Part(int(value), form, **kind), form.replace(" ", "")
                self._parts[letters].append(part)
                self._forms[part.value, part.is_scale, part.is_ordinal].append(letters)

    def _units_first(self, tens: FormsByKey) -> FormsByKey:
        """The numbers from 21 to 99, with their last digit said first."""
        links, ones = self._rules.units_before_tens, self._rules.numbers
        return {
            f"{ten}{one}": tuple(map("".join, product(ones[one], links, tens.get(f"{ten}0", ()))))
            for ten, one in product("23456789" if links else "", "123456789")
        }

    def may_be_part(self, word: str) -> bool:
        """Whether the word is made of pieces of number words."""
        if word in self._pieces:
            return True
        if len(word) > _LONGEST_WORD or self._piece_openings.isdisjoint((word[:1], word[:2], word[:3])):
            return False
        reached = {0}
        for start in range(len(word)):
            if start in reached:
                ends = range(start + 1, min(start + self._longest_piece, len(word)) + 1)
                reached.update([end for end in ends if word[start:end] in self._pieces])
        return len(word) in reached

    def scale(self, word: str) -> int | None:
        """The value of a cardinal such as "million"."""
        return next((p.value for p in self._parts.get(word, ()) if p.is_scale and not p.is_ordinal), None)

    def read(self, words: Sequence[str], start: int = 0) -> Spelled | None:
        """The longest number that starts with that word."""
        words = words[start : start + _MOST_WORDS]
        gaps = {offset: count for count, offset in enumerate(accumulate(map(len, words)), 1)}
        found = [
            (gaps[end], terms, parts)
            for end, terms, parts in self._continued("".join(words), gaps, 0, (), ())
            if end in gaps and not self._lacks_connector(parts)
        ]
        if not found:
            return None
        # In "dos mil tres mil", the "tres" counts the second thousands.
        length, terms, parts = max(
            found,
            key=lambda each: (
                not self._is_multiplied(words, each[0], each[2][-1]),
                each[0],
                each[2][-1].value >= 0,
            ),
        )
        value, last = sum(value for value, _ in terms), parts[-1]
        if last.value == _SUFFIX:
            return Spelled(value, length, False, "", last.form)
        return Spelled(value, length, last.is_ordinal or parts[0].is_ordinal, self._ending(parts))

    def _is_multiplied(self, words: Sequence[str], length: int, last: _Part) -> bool:
        scale = self.scale(words[length]) if length < len(words) else None
        return scale is not None and 0 <= last.value < scale and not last.is_ordinal

    def _continued(
        self, letters: str, gaps: dict[int, int], at: int, terms: _Terms, parts: tuple[_Part, ...]
    ) -> Iterator[tuple[int, _Terms, tuple[_Part, ...]]]:
        """Every way in which the number so far can go on: where it then ends, its terms and its parts."""
        for end in range(min(at + self._longest, len(letters)), at, -1):
            tried = set()
            for part in self._parts.get(letters[at:end], ()):
                kind = part.value, part.is_scale, part.is_ordinal
                if kind in tried or not _is_parted_as_allowed(part.form, at, end, gaps):
                    continue
                tried.add(kind)
                if part.value == _SUFFIX and at in gaps:
                    continue
                if grown := self._grown(terms, parts, part):
                    if part.value != _CONNECTOR:
                        yield end, grown, (*parts, part)
                    yield from self._continued(letters, gaps, end, grown, (*parts, part))

    def _grown(self, terms: _Terms, parts: tuple[_Part, ...], part: _Part) -> _Terms | None:
        """The terms after one more part, or None if it cannot come next."""
        if not parts:
            return None if part.is_scale or part.value < 0 else (_term(part.value),)
        last = parts[-1]
        if _SUFFIX in (last.value, part.value):
            return terms if last.value >= 0 and not last.is_ordinal else None
        if part.is_ordinal and 0 < part.value < 10 and self._takes_ordinal_digit(last):
            return (*terms, _term(part.value))
        if part.is_scale:
            is_closed = last.value < 0 or (last.is_ordinal and not self._rules.ordinal_prefixes)
            return None if is_closed else _multiplied(terms, part.value)
        if part.value < 0:
            return terms if last.value > 0 and terms[-1][1] else None
        if not self._ordinals_fit(last, part):
            return None
        return (*terms, _term(part.value)) if 0 < part.value < terms[-1][1] else None

    def _ordinals_fit(self, last: _Part, part: _Part) -> bool:
        """A language marks every part of an ordinal, or its first, or its last."""
        if self._rules.all_parts_ordinal:
            return last.is_ordinal == part.is_ordinal
        return not (part if self._rules.ordinal_prefixes else last).is_ordinal

    def _takes_ordinal_digit(self, last: _Part) -> bool:
        """Whether the part is the tens of an ordinal that the tables do not list whole."""
        if last.value not in range(10, 100, 10):
            return False
        return (
            last.value > 10
            if self._rules.ordinal_stems
            else last.is_ordinal and self._rules.all_parts_ordinal
        )

    def _lacks_connector(self, parts: tuple[_Part, ...]) -> bool:
        if not self._rules.needs_connector or len(parts) == 1:
            return False
        return parts[-1].value < 10 and not parts[-2].form.endswith(self._rules.connectors)

    def _ending(self, parts: tuple[_Part, ...]) -> str:
        """The last letters of the last part that is inflected, of those that follow the thousands."""
        for part in reversed(parts):
            if part.is_inflected or part.is_ordinal:
                letters = part.form.replace(" ", "")
                forms = self._forms[part.value, part.is_scale, part.is_ordinal]
                shared = [Postfix.similarity(letters, form) for form in forms if form != letters]
                return self._usual(letters)[-max(1, *shared) - 1 :] if shared else ""
            if part.value >= 100:
                break
        return ""

    def _usual(self, letters: str) -> str:
        for usual, others in self._rules.number_variants.items():
            for other in others:
                letters = letters.replace(other, usual) if usual not in letters else letters
        return letters


def _term(value: int) -> tuple[int, int]:
    """Nothing is added to a number under a hundred. A round one takes what its zeros leave room for."""
    digits = str(value)
    return value, 10 ** (len(digits) - len(digits.rstrip("0"))) if value >= 100 else 0


def _multiplied(terms: _Terms, scale: int) -> _Terms | None:
    """The terms, with those that are smaller than the scale made a count of it."""
    kept = tuple(term for term in terms if term[0] >= scale)
    count = sum(value for value, _ in terms[len(kept) :])
    if not count or (kept and count * scale >= kept[-1][1]) or (scale == 100 and count % 10 == 0):
        return None
    return (*kept, (count * scale, scale))


def _is_parted_as_allowed(form: str, start: int, end: int, gaps: dict[int, int]) -> bool:
    """Whether the words part the form only at its own spaces: "drei zehn" is not "dreizehn"."""
    inside = [gap - start for gap in gaps if start < gap < end]
    return not inside or set(accumulate(map(len, form.split()))).issuperset(inside)
