"""Makes one word of a price, a fraction or a year said in parts, so that it weighs what its digits do."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

from earmark.scoring.normalizers.languages.rules import LanguageRules
from earmark.scoring.normalizers.languages.shorthand import any_of, unit_readings

_CURRENCY_CODES = frozenset("chf ft kr kč rm ron rp tl zł грн лв".split())
_FIELD = re.compile(r"\{\w+\}")


class NumbersInParts:
    """One language's ways to say a number in parts: "drei Euro 99", "dos tercios", "19 87"."""

    def __init__(self, rules: LanguageRules, plain: Callable[[str], str]) -> None:
        self._plain = plain
        units = {
            name[2:]: symbol
            for symbol, names in unit_readings(rules).items()
            for name in names
            if name.startswith("# ") and symbol in rules.units
        }
        unit, currency = any_of(units), any_of(name for name in units if _is_currency(units[name]))
        prices = [form for form in rules.notations.get("$", ("{n} {unit} {cents}",)) if "{unit}" in form]
        # "Dos y media" is as often a time of day, and "un cuarto" an ordinal.
        times = [form.replace("{h}", "{n}") for form in rules.notations.get(":30", ())]
        halves = [f[4:] for f in rules.notations.get(".5", ()) if f.startswith("{n} ") and f not in times]
        self._fractions = {
            f"{count} {forms[-1] if count > 1 else forms[0]}": f"{count}/{value}"
            for value, forms in rules.denominators.items()
            for count in range(1, int(value))
        }
        self._fractions = {
            said: digits
            for said, digits in self._fractions.items()
            if not (said.startswith("1 ") and plain(said[2:]) != said[2:])
        }
        self.words = {word for form in (*prices, *halves) for word in _FIELD.sub("", form).split()}
        """The words that join the parts or name them."""
        self.words.update(*rules.denominators.values())

        fields = {"n": r"(?P<n>\d+)", "unit": f"(?P<unit>{currency})", "cents": r"(?P<cents>[1-9]\d?)"}
        half = any_of(" ".join(map(self._key, form.split())) for form in halves)
        self._patterns: list[tuple[str, Callable[[re.Match[str]], str]]] = [
            *(
                (rf"{form.format(**fields)}(?! (?:{unit})(?!\S))", _price)
                for form in sorted(prices, key=len, reverse=True)
            ),
            (rf"(?P<n>\d\d?)(?P<unit>| (?:{unit})) (?:{half})", lambda m: f"{m['n']}.5{m['unit']}"),
            (any_of(self._fractions), lambda match: self._fractions[match[0]]),
        ]
        if rules.years_in_pairs:
            self._patterns.append((rf"(18|19|20) ([1-9]\d)(?! (?:{unit})(?!\S))", lambda m: f"{m[1]}-{m[2]}"))
        self._signs = self.words | {name.split()[0] for name in units if _is_currency(units[name])}
        self._signs.update(["18", "19", "20"] if rules.years_in_pairs else [])

    def joined(self, text: str, note: Callable[[str, str], object] = lambda whole, parts: None) -> str:
        """Returns normalised words with each such number joined. `note` is told of each, with its parts."""
        words = text.split()
        if len(words) < 2 or self._signs.isdisjoint(words):
            return text
        for pattern, whole in self._patterns:
            for start, end, match in reversed(list(self._matches(pattern, words))):
                note(whole(match), " ".join(words[start:end]))
                words[start:end] = whole(match).split()
        return " ".join(words)

    def _matches(self, pattern: str, words: Sequence[str]) -> Iterator[tuple[int, int, re.Match[str]]]:
        line = " ".join(map(self._key, words))
        for match in re.finditer(rf"(?<!\S)(?:{pattern})(?!\S)", line):
            yield line.count(" ", 0, match.start()), line.count(" ", 0, match.end()) + 1, match

    def _key(self, word: str) -> str:
        """A cardinal that is written as a word in digits, and any other word as it is."""
        digits = self._plain(word)
        return digits if word.isalpha() and digits.isdecimal() else word


def _price(match: re.Match[str]) -> str:
    return f"{match['n']}.{match['cents']:0>2} {match['unit']}"


def _is_currency(symbol: str) -> bool:
    return symbol in _CURRENCY_CODES or unicodedata.category(symbol[-1]) == "Sc"
