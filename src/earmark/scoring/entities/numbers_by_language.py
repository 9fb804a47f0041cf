"""Finds numbers in languages other than English, from each one's rules. It is loaded only for those."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate, chain

import numpy as np

from earmark.arrays import Ints
from earmark.scoring.edit_table import position
from earmark.scoring.entities.numbers import NumberFinder, SpacedNumbers
from earmark.scoring.normalizers.any_language import language_normalizer
from earmark.scoring.normalizers.languages.number_words import NumberWords
from earmark.scoring.normalizers.languages.rules import LanguageRules
from earmark.scoring.normalizers.languages.shorthand import any_of, unit_readings
from earmark.scoring.normalizers.memo import Memo
from earmark.scoring.normalizers.vocabulary import Vocabulary
from earmark.scoring.units import characters, mixed_units, only_character_units


def finder_for(language: str) -> NumberFinder:
    """Builds the finder of a language that has number rules."""
    normalizer = language_normalizer(language)
    rules = normalizer.rules
    if normalizer.is_by_character:
        return SpelledNumbers(rules, spaces_words=language == "ko")
    before, after = unit_names(rules)
    phrases = [name.split() for name in after if " " in name]
    small = [
        (form.replace(" ", ""), value == "1" or table is rules.ordinals or form in rules.not_numbers)
        for table in (rules.ordinals, rules.inflected, rules.numbers)
        for value in map(str, range(10))
        for form in table.get(value, ())
    ]
    roles = {
        "x": rules.not_before_minus,
        "t": [words[-1] for words in phrases],
        "l": [*(word for words in phrases for word in words[:-1]), *rules.before_unit],
        "u": [name for name in after if " " not in name],
        "b": [name.split()[-1] for name in before if name not in after],
        "c": [
            word for form in rules.notations.get(":00", ()) for word in form.split()[1:2] if word.isalpha()
        ],
        "m": list(chain.from_iterable(rules.months.values())),
        "-": rules.signs.get("-", ()),
        "1": [form for form, is_unsure in small if is_unsure],
        "s": [form for form, is_unsure in small if not is_unsure],
    }
    same = after | {form: f"month {month}" for month, forms in rules.months.items() for form in forms}
    return SpacedNumbers(roles, lambda word: same.get(word) or normalizer.plain(word))


def unit_names(rules: LanguageRules) -> tuple[dict[str, str], dict[str, str]]:
    """Returns the unit names that come before a number, then those that follow it, each with its symbol."""
    before: dict[str, str] = {}
    after: dict[str, str] = {}
    # Where a name has several symbols, as "degrees" has, the shortest stands for it.
    for symbol, forms in sorted(unit_readings(rules).items(), key=lambda item: -len(item[0])):
        for first, _, last in (form.partition("#") for form in forms if symbol in rules.units):
            if not (first and last):
                (after if last else before)[(last or first).strip()] = symbol
    return before, after


class SpelledNumbers(NumberFinder):
    """Finds numbers where they are spelled, and their words are also parts of other words."""

    def __init__(self, rules: LanguageRules, spaces_words: bool) -> None:
        self._rules, self._number_words, self._spaces_words = rules, NumberWords(rules), spaces_words
        digits = (
            table.get(str(value), ()) for table in (rules.numbers, rules.inflected) for value in range(11)
        )
        self._single = frozenset(chain(*digits, *rules.scales.values()))
        self._before, self._after = unit_names(rules)
        self._after |= {counter: counter for counter in rules.counters if counter not in self._after}
        forms = [form for table in (rules.numbers, rules.inflected) for form in chain(*table.values())]
        first, rest = any_of(map(characters, forms)), any_of(chain(*rules.scales.values()))
        self._point = rules.signs["."][0]
        self._pattern = re.compile(
            rf"(?P<before>{any_of(map(characters, self._before))})?(?P<sign>{any_of(rules.signs['-'])})?"
            rf"(?P<number>(?:{first})(?:{first}|{rest}|{self._point}(?:{first}))*+)(?P<after>{any_of(self._after)})?"
        )
        self._piece = re.compile(first)
        # Looking for how a number opens is many times quicker than trying the whole pattern at each letter.
        openings = chain(forms, self._before, rules.signs["-"])
        self._opening = re.compile(any_of({characters(opening)[:3] for opening in openings}))
        self._value = Memo(self._in_digits).__getitem__

    def spans(self, texts: Sequence[str], clips: Sequence[int], vocabulary: Vocabulary) -> Ints:
        found = [position(clip, at) for clip in clips for span in self._find(texts[clip]) for at in span]
        return np.array(found, dtype=np.int64).reshape(-1, 2)

    def may_change_a_number(self, unit: str) -> bool:
        return unit in self._pattern.pattern

    def value(self, units: Sequence[str]) -> Hashable:
        match = self._pattern.match(text := "".join(units))
        return (bool(match["sign"]), self._value(match["number"]), self._unit(match)) if match else text

    def _unit(self, match: re.Match[str]) -> str:
        return self._before.get(match["before"]) or self._after.get(match["after"], "")

    def _find(self, line: str) -> list[tuple[int, int]]:
        found = list(self._among_characters(line))
        if not found or only_character_units(line[: found[-1][1] + line.count(" ")]):
            return found
        ends = list(accumulate(map(len, mixed_units(line))))
        return [(bisect_right(ends, start), bisect_left(ends, end) + 1) for start, end in found]

    def _among_characters(self, line: str) -> Iterator[tuple[int, int]]:
        word_starts = self._spaces_words and set(accumulate(map(len, line.split()), initial=0))
        text, at = characters(line), 0
        while opening := self._opening.search(text, at):
            start = opening.start()
            if (word_starts and start not in word_starts) or not (match := self._pattern.match(text, start)):
                at = start + 1
                continue
            at = match.end()
            # One numeral with nothing to count is as likely to be part of a word.
            is_plain = self._unit(match) or match["number"] not in self._single
            if is_plain and match[0] not in self._rules.not_numbers and self._value(match["number"]):
                yield match.span()

    def _in_digits(self, numerals: str) -> str:
        """The numerals in digits, or nothing if they are neither a number nor a string of three or more."""
        whole, point, decimals = numerals.partition(self._point)
        if point:
            return f"{self._value(whole)}.{self._pieces(decimals)}"
        if number := self._number_words.read([whole]):
            return str(number.value)
        return self._pieces(whole) if len(self._piece.findall(whole)) > 2 else ""

    def _pieces(self, numerals: str) -> str:
        """The numerals with each digit written as one. A scale word stays."""
        return self._piece.sub(lambda piece: self._value(piece[0]), numerals)
