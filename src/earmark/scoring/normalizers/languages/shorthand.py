"""What is written short, such as "16:20", "km" or "Dr.", and the ways in which it is read aloud."""

import re
from collections.abc import Iterable
from enum import Enum
from itertools import product
from typing import NamedTuple

from earmark.scoring.normalizers.characters import spaced_symbols, without_punctuation
from earmark.scoring.normalizers.languages.rules import LanguageRules

_TIME = re.compile(r"([01]?\d|2[0-4])[:.]([0-5]\d)")
_DATE = re.compile(r"0?([1-9]|[12]\d|3[01])[./]0?([1-9]|1[0-2])[./](\d{4})")
_PLAIN_NUMBER = re.compile(r"(?:0|[1-9]\d*)(?:\.\d+)?")
_LONGEST_SPAN_OF_YEARS = 200
_CURRENCIES = {"$": "usd|us$", "€": "eur", "£": "gbp", "¥": "jpy"}


class Notation(Enum):
    """What some digits stand for."""

    NUMBER = "one number"
    TIME = "a time of day"
    YEAR = "a year that is said in pairs"
    DASH = "two numbers with a dash between them"
    UNSURE = "what may be said as one number, but is not written as that number is"

    def excludes(self, other: "Notation | None") -> bool:
        """Whether the two differ though they may be said alike, as "9:05" and "9-5" do."""
        if self is Notation.UNSURE:
            return other is Notation.NUMBER
        return self is not other and {self, other} <= {Notation.TIME, Notation.YEAR, Notation.DASH}


class Shorthand(NamedTuple):
    """Something written short. It matches any of its readings, but those do not match each other."""

    normalized: str
    readings: frozenset[str]
    notation: Notation | None = None


def words_of_form(form: str) -> tuple[str, ...]:
    """The words that a form in a language's file becomes in a text."""
    return tuple(without_punctuation(spaced_symbols(form)).split())


def any_of(forms: Iterable[str]) -> str:
    """A pattern for the longest of the forms that fits."""
    return "|".join(map(re.escape, sorted(forms, key=len, reverse=True))) or "(?!)"


def unit_readings(rules: LanguageRules) -> dict[str, list[str]]:
    """Each way to write a unit, with the ways to say it. `#` stands for the number."""
    found: dict[str, list[str]] = {}
    for symbol, forms in rules.units.items():
        scale_unsaid = rules.units.get("°", ()) if symbol == "°c" else ()
        names = [" ".join(words_of_form(form)) for form in (*forms, *scale_unsaid)]
        stem = min(names, key=len)
        names += [stem + ending for ending in rules.unit_endings]
        readings = [name if "#" in name else f"# {name}" for name in names]
        readings += [f"# {word} {name}" for word in rules.before_unit for name in names]
        others = [*rules.symbols.get(symbol, ()), *_CURRENCIES.get(symbol, "").split("|")]
        if symbol[-1] in "²³":
            others += [each[:-1] + "23"["²³".index(symbol[-1])] for each in [symbol, *others] if each]
        for written in filter(None, [symbol, *others]):
            # A short form that is also the unit's name, as "度" is, needs no reading.
            if written == symbol or written not in forms:
                found.setdefault(written, []).extend(readings)
    return found


def time_readings(rules: LanguageRules, digits: str) -> list[str]:
    """The ways to say "16:20" or "16.20" as a time of day, with the numbers still in digits."""
    if not (time := _TIME.fullmatch(digits)):
        return []
    hour, minutes = int(time[1]), time[2]
    general = rules.notations.get(":", ("{h} {m}",))
    special = rules.notations.get(f":{minutes}", ("{h}",) if minutes == "00" else ())
    if minutes == "00":
        return _filled([*special, *general], h=hour, m="0 0", mm="0 0")
    # "Half past" and "a quarter to" mostly go with the twelve-hour clock.
    return [
        *_filled([*general, *special], h=hour, next=hour + 1, m=int(minutes), mm=_padded(minutes)),
        *_filled(special, h=hour % 12 or 12, next=hour % 12 + 1),
        *_filled(general, h=hour, m=_padded(minutes), mm=_padded(minutes)),
    ]


def fraction_readings(rules: LanguageRules, digits: str) -> list[str]:
    """The ways to say "3/4"."""
    count, _, value = digits.partition("/")
    named = [f"{count} {form}" for form in rules.denominators.get(value, ())]
    return [*rules.notations.get(digits, ()), *named]


def is_range(first: str, last: str) -> bool:
    """Whether two numbers with a dash between them rise as a range does, unlike a code such as "555-1234"."""
    if not (_PLAIN_NUMBER.fullmatch(first) and _PLAIN_NUMBER.fullmatch(last)):
        return False
    rise = float(last) - float(first)
    is_telephone = len(first + last) >= 7 and rise > _LONGEST_SPAN_OF_YEARS and not last.endswith("00")
    return rise > 0 and not is_telephone


def decimal_readings(rules: LanguageRules, number: str) -> list[str]:
    """The ways to say a decimal besides its own digits, such as "2 y medio"."""
    whole, _, decimals = number.partition(".")
    halves = rules.notations.get(".5", ()) if decimals == "5" else ()
    forms = [*rules.notations.get(number, ()), *halves, *rules.notations.get(".", ())]
    same_value = [f"{whole}.{decimals.rstrip('0').ljust(places, '0')}" for places in (1, 2)]
    return _filled(forms, n=whole, d=_padded(decimals)) + same_value


def half_readings(rules: LanguageRules, number: int) -> list[str]:
    """The ways to say a number such as 2500000 with a word for its half: "2000000 y medio"."""
    readings = []
    for scale in map(int, rules.scales):
        count, rest = divmod(number, scale)
        if 0 < count < 100 and 2 * rest == scale:
            readings += _filled(rules.notations.get(".5", ()), n=count * scale)
            counts = [
                *rules.notations.get(f"{count}.5", ()),
                *_filled(rules.notations.get(".5", ()), n=count),
            ]
            words = product(counts, rules.scales[str(scale)])
            readings += map(" ".join, words)
    return readings


def date_readings(rules: LanguageRules, digits: str) -> list[str]:
    """The ways to say "03.05.2020", day first, with the numbers still in digits."""
    if not (date := _DATE.fullmatch(digits)):
        return []
    day, month, year = date.groups()
    months = [month, f"{month}.", *rules.months[month]]
    gaps = [" ", *(f" {word} " for word in rules.before_unit)]
    return [
        gap.join(parts) for gap in gaps for parts in product([day, f"{day}."], months, [year, f"{year}."])
    ]


def price_readings(rules: LanguageRules, number: str, units: Iterable[str]) -> list[str]:
    """The ways to say a decimal with its unit inside it, such as "2 euros 50" or "2 kilos et demi"."""
    whole, _, cents = number.partition(".")
    if cents == "5":
        halves = rules.notations.get(".5", ())
        forms = [form.replace("{n}", "{n} {unit}") for form in halves if form.startswith("{n} ")]
    elif len(cents) == 2 and cents.isdecimal():
        forms = [*rules.notations.get("$", ("{n} {unit} {cents}",))] if int(cents) else ["{n} {unit}"]
        if whole == "0":
            ends = (form.partition("{cents} ")[2] for form in forms)
            forms += [f"{{cents}} {name}" for name in ends if name.isalpha()]
    else:
        return []
    names = [unit.removeprefix("# ") for unit in units if unit.startswith("# ")]
    return [reading for name in names for reading in _filled(forms, n=whole, unit=name, cents=int(cents))]


def digit_readings(digits: str) -> list[str]:
    """The ways to say a code in pieces: digit by digit, or in pairs."""
    if len(digits) < 3 and not digits.startswith("0"):
        return []
    is_paired = len(digits) % 2 == 0 and (digits.startswith("0") or len(digits) > 4)
    return [" ".join(digits), *([in_pairs(digits)] if is_paired else [])]


def in_pairs(digits: str) -> str:
    return " ".join([_padded(digits[at : at + 2]) for at in range(0, len(digits), 2)])


def _padded(pair: str) -> str:
    return " ".join(pair) if pair.startswith("0") else pair


def _filled(forms: Iterable[str], **values: object) -> list[str]:
    return [form.format(**values) for form in forms]
