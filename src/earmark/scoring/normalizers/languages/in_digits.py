"""Numbers and abbreviations in a language that spaces its words: a number becomes one word, in digits.

A number below ten that stands alone stays a word, since many are other words too: "un", "neuf", "segundo".
An ordinal or an inflected number keeps its ending, as in "15.ten" and "22-as", so that two forms stay apart.
A code that is said digit by digit is one word too, "0-1-7-1".
"""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import chain

from earmark.scoring.normalizers.characters import ELIDED
from earmark.scoring.normalizers.languages import shorthand
from earmark.scoring.normalizers.languages.in_parts import NumbersInParts
from earmark.scoring.normalizers.languages.number_words import NumberWords
from earmark.scoring.normalizers.languages.rules import LanguageRules
from earmark.scoring.normalizers.languages.shorthand import Shorthand, any_of, words_of_form
from earmark.scoring.normalizers.languages.stretch import (
    BESIDE_DIGITS,
    CODE,
    JOINED,
    MAY_BE_ORDINAL,
    ORDINAL,
    PAUSE,
    PER,
    SCALES_OF_MONEY,
    TYPED_POWER,
    NumberStretch,
)
from earmark.scoring.normalizers.memo import CONTINUES, STARTS, STRETCH, Memo

_LAST_WORD = re.compile(r"([^\W\d_]+)[.,;:!?…]+$")
_DASH = re.compile(rf"(?<=[\d%€$£{MAY_BE_ORDINAL}])-(?=\d)")
_WITH_ENDING = re.compile(r"(\d+\.|\d+(?=-))-?[^\d.]+")
_AFTER_ELISION = re.compile(f"{ELIDED}(.+)")
_SLASHED = re.compile(r"(?<![^\W\d])([^\W\d]++|[€$£])/(\w+)")
_TIME_WITH_SUFFIX = re.compile(r"(?<![\d.:])0?(1?\d|2[0-4])[.:]([0-5]\d)(?='\w)")
_STRETCHES_APART = re.compile(f"({STRETCH.pattern})").split
_ROMAN = {
    tens + ones: 10 * len(tens) + value
    for tens in ("", "x", "xx", "xxx")
    for value, ones in enumerate(["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"])
    if tens + ones
}
_BEFORE_AMOUNTS = frozenset("% $ € £ ¥ ₹ ₺ ₪ usd eur gbp chf kr rp rm रु".split())
_LONGEST_WORD = 100


class InDigits:
    """One language's rules for numbers, units and abbreviations, applied to the words of a line."""

    def __init__(self, rules: LanguageRules, ungrouped: Callable[[str], str]) -> None:
        self.rules, self.ungrouped = rules, ungrouped
        self.number_words = NumberWords(rules)
        self.plain = Memo(self._plain).__getitem__
        self.in_parts = NumbersInParts(rules, self.plain)
        self.digits_in_codes = {
            form: digit for digit, forms in rules.digits_in_codes.items() for form in forms
        }
        self.units = {words_of_form(key): forms for key, forms in shorthand.unit_readings(rules).items()}
        self.abbreviations = {words_of_form(key): forms for key, forms in rules.abbreviations.items()}
        self.abbreviations |= {(sign,): rules.signs[sign] for sign in "+&" if sign in rules.signs}
        self.abbreviations |= dict.fromkeys([("x",), ("×",)], ("x", *rules.signs.get("×", ())))
        self.kept_fillers = set(rules.fillers).intersection(chain.from_iterable(self.abbreviations))
        """Those that are dropped only once they prove to be no part of an abbreviation, as in "н. э."."""
        self.months = frozenset(chain.from_iterable(rules.months.values()))
        self.points = {words_of_form(form) for form in rules.signs.get(".", ())}
        self.percent = {words_of_form(form) for form in rules.units.get("%", ()) if " " in form}
        self.hour_words = {word for form in rules.notations.get(":00", ()) for word in form.split()[1:2]}
        self.hour_words |= {"h", *rules.symbols.get("h", ())}
        self.prefixes = {key for key in self.units if key[-1] in _BEFORE_AMOUNTS}
        said = chain.from_iterable(self.units.values())
        self.unit_names = {words_of_form(form[2:]) for form in said if form.startswith("# ")}
        self._roman_ordinals = {key + mark: value for key, value in _ROMAN.items() for mark in ("e", "ème")}
        self._openers = {key[0] for key in [*self.abbreviations, *self.prefixes, *self.percent]}
        self._openers.update(rules.ordinal_prefixes, rules.between, self.digits_in_codes)
        followers = chain(self.abbreviations, self.units, self.unit_names, self.points, self.percent)
        self._followers = {*chain.from_iterable(followers), *self.months, *self.hour_words}
        self._followers.update(SCALES_OF_MONEY, self.in_parts.words, ["~", PAUSE, PER])
        self._marks = [
            (re.compile(pattern), rf"\1{mark} ")
            for forms, mark in ((rules.ordinal_marks, ORDINAL), (rules.case_marks, MAY_BE_ORDINAL))
            if forms and (pattern := rf"(\d)[-.:']?(?:{'|'.join(forms)})(?!\w)")
        ]
        if rules.number_suffixes:
            suffixed = re.compile(rf"(?<![.,:\d])(\d+)[-']?({any_of(rules.number_suffixes)})(?!\w)")
            self._marks.insert(0, (suffixed, rf"\1{JOINED}\2"))
        self._marks.append((TYPED_POWER, rf"\1{JOINED}\2"))
        if rules.ordinal_dot:
            self._marks.append((re.compile(r"(?<![.,:\d])(\d+)\.(?!\d)"), rf"\1{MAY_BE_ORDINAL}"))
        self.short_words: set[str] = set()
        """Each word of each shorthand met so far. A text whose errors lie elsewhere needs no closer look."""
        self.short_pieces: set[str] = set()
        """The same, with each two neighbouring words of a shorthand written as one."""
        self._read = lru_cache(100_000)(lambda stretch: NumberStretch(self, stretch.split()).read())
        self._normalized: Memo[str] = Memo(lambda stretch: self._read(stretch)[0])

    def parted(self, token: str) -> str:
        """A folded token with its digits apart from its letters, and its dashes and ordinal marks noted."""
        if (last := _LAST_WORD.search(token[-_LONGEST_WORD:])) and self.number_words.may_be_part(last[1]):
            token += f" {PAUSE}"
        if "/" in token:
            token = _SLASHED.sub(self._with_per, token)
        if "'" in token and self.rules.number_suffixes:
            token = _TIME_WITH_SUFFIX.sub(_time_as_said, token)
        for pattern, replacement in self._marks:
            token = pattern.sub(replacement, token)
        token = BESIDE_DIGITS.sub(" ", _DASH.sub(" ~ ", token.replace("№", "nº ")))
        return token.replace(JOINED, "")

    def _with_per(self, match: re.Match[str]) -> str:
        """Notes the slash of "€/kg", but not that of "km/h", which is one unit."""
        before, after = match.groups()
        is_rate = (after,) in self.units and (before, after) not in self.units and "per" in self.rules.signs
        return f"{before} {PER} {after}" if is_rate else match[0]

    def marked(self, word: str) -> str:
        """The word and a space, with a mark before it if its neighbours may change it."""
        if "'" in word and (elided := _AFTER_ELISION.fullmatch(word)) and self._is_numeral(elided[2]):
            return f"{elided[1]} " + "".join(map(self.marked, BESIDE_DIGITS.sub(" ", elided[2]).split()))
        if word in self._openers or word.lstrip("-")[:1].isdigit() or word[-1] in "23" or self.roman(word):
            return f"{STARTS}{word} "
        if self.number_words.may_be_part(word):
            return f"{CONTINUES if word in self.rules.connectors else STARTS}{word} "
        return f"{CONTINUES}{word} " if word in self._followers else f"{word} "

    def _is_numeral(self, word: str) -> bool:
        """Whether the word is a number, as in "l'8" and "l'otto", and not also an article, as in "d'un"."""
        number = self.number_words.read([word])
        return word[0].isdigit() or (number is not None and number.value > 1)

    def roman(self, word: str) -> int | None:
        """The value of a Roman numeral, as centuries and monarchs have them."""
        is_marked = "e" in self.rules.ordinal_marks and len(word) > 2 and word != "vie"
        return _ROMAN.get(word) or (self._roman_ordinals.get(word) if is_marked else None)

    def finish(self, lines: str) -> str:
        """The normal form of some lines of marked words."""
        parts = _STRETCHES_APART(lines)
        parts[1::2] = map(self._normalized.__getitem__, parts[1::2])
        lines = "".join(parts)
        for mark in "~", PAUSE, PER, *self.kept_fillers:
            lines = lines.replace(f"{CONTINUES}{mark} ", "")
        return lines.replace(CONTINUES, "")

    def shorthands(self, line: str) -> list[Shorthand]:
        """What a line of marked words writes short."""
        return [found for stretch in STRETCH.findall(line) for found in self._read(stretch)[1]]

    def _plain(self, word: str) -> str:
        """A normalised number as the digits that it matches: "duas" and "2-as" as "2", "erste" as "1."."""
        if CODE.fullmatch(word):
            return word.replace("-", "")
        if found := _WITH_ENDING.fullmatch(word):
            return found[1]
        number = self.number_words.read([word]) if self.number_words.may_be_part(word) else None
        return f"{number.value}{'.' * number.is_ordinal}{number.suffix}" if number else word


def _time_as_said(match: re.Match[str]) -> str:
    """Parts the Turkish "14.30'da", whose suffix belongs to the last number said."""
    return match[1] if match[2] == "00" else f"{match[1]} {shorthand.in_pairs(match[2])}"
