"""Reads one run of words that may hold numbers, units and abbreviations, for `in_digits`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import pairwise
from operator import add
from typing import TYPE_CHECKING

from earmark.scoring.normalizers.languages import shorthand
from earmark.scoring.normalizers.languages.number_words import Spelled
from earmark.scoring.normalizers.languages.shorthand import Notation, Shorthand

if TYPE_CHECKING:
    from earmark.scoring.normalizers.languages.in_digits import InDigits

# Digits carry one of these until they are read.
ORDINAL, MAY_BE_ORDINAL, JOINED = "\ue000", "\ue001", "\ue002"
PAUSE = "\ue003"
"""Stands for punctuation after a number word."""
PER = "\ue004"
"""Stands for the slash between two units, as in "€/kg"."""
_DIGITS = re.compile(rf"(-?)(\d[\d.,:/]*)([{ORDINAL}{MAY_BE_ORDINAL}]?)")
BESIDE_DIGITS = re.compile(rf"(?<=[\d{ORDINAL}{MAY_BE_ORDINAL}])(?=[^\W\d_])|(?<=[^\W\d_])(?=\d)")
TYPED_POWER = re.compile(r"([mм])([23])(?![.,]?\w)")
CODE = re.compile(r"0(?:-\d)+|\d(?:-\d){3,}")
_CODE_IN_READING = re.compile(r"(?<!\S)(?<!(?<!\S)\d )(?:0(?: \d(?!\S))+|\d(?: \d(?!\S)){3,})")
_MINUTE_BELOW_TEN = re.compile(r"(?<= )[1-9]$")
_THREE_AFTER_COMMA = re.compile(r"[1-9]\d{0,2},\d{3}")
_YEAR = re.compile(r"(?:18|19|20)\d\d")
SCALES_OF_MONEY = {"k": 10**3, "m": 10**6, "md": 10**9, "mds": 10**9}
_LONGEST_NUMBER = 18
_MOST_PHRASE_WORDS = 4


class NumberStretch:
    """Reads a run of words that may hold numbers, from left to right."""

    def __init__(self, language: InDigits, words: list[str]) -> None:
        self._language, self._rules = language, language.rules
        pairs = pairwise(["", *words])
        words = [
            two[1] for two in pairs if two[1] not in language.kept_fillers or two in language.abbreviations
        ]
        self._words = [word for word in words if word != PAUSE]
        pauses = (at for at, word in enumerate(words) if word == PAUSE)
        self._after_pauses = {at - earlier for earlier, at in enumerate(pauses)}
        self._at = 0
        self._written: list[str] = []
        self._shorthands: list[Shorthand] = []

    def read(self) -> tuple[str, list[Shorthand]]:
        """The normalised words, each followed by a space, and what they write short."""
        while self._at < len(self._words):
            if not (
                self._prefixed_ordinal()
                or self._quantity()
                or self._percent_in_words()
                or self._abbreviation()
            ):
                word = self._take()
                if value := self._language.roman(word):
                    self._write([word, f"{value}.", *([str(value)] if value > 1 else [])])
                elif word[0].isdigit():
                    self._write([word, BESIDE_DIGITS.sub(" ", word)])
                elif word[0].isalpha() and TYPED_POWER.search(word):
                    # With no number before it, "M2" is a name and no square metre.
                    self._words[self._at : self._at] = [word[:-1], word[-1]]
                elif word not in ("~", PER):
                    self._written.append(word)
        line = self._language.in_parts.joined(" ".join(self._written), self._offer_apart)
        return line and f"{line} ", self._shorthands

    def _peek(self, ahead: int = 0) -> str:
        return self._words[self._at + ahead] if self._at + ahead < len(self._words) else ""

    def _take(self) -> str:
        self._at += 1
        return self._words[self._at - 1]

    def _phrase(self, among: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
        """The longest of those phrases that comes next, if any does."""
        ahead = tuple(self._words[self._at : self._at + _MOST_PHRASE_WORDS])
        return next((ahead[:size] for size in range(len(ahead), 0, -1) if ahead[:size] in among), ())

    def _write(self, readings: Sequence[str], notation: Notation | None = None) -> None:
        """Writes the first reading, and notes that it matches them all."""
        self._written.append(readings[0])
        self._offer(readings[0], readings, notation)

    def _offer(self, normalized: str, readings: Iterable[str], notation: Notation | None = None) -> None:
        """Notes that some of the normalised words match each of those readings."""
        joined = self._language.in_parts.joined
        normalized = joined(normalized)
        forms = {form for reading in readings for form in (reading, joined(reading))}
        plain = frozenset(" ".join(map(self._language.plain, form.split())) for form in forms)
        codes = {_CODE_IN_READING.sub(lambda code: code[0].replace(" ", ""), each) for each in plain}
        self._shorthands.append(Shorthand(normalized, plain | codes, notation))
        words = normalized.split()
        self._language.short_words.update(words)
        self._language.short_pieces.update(map(add, words, words[1:]) if len(words) > 1 else words)

    def _offer_apart(self, whole: str, parts: str) -> None:
        """Notes that what was taken for the parts of one number may be several."""
        self._offer(whole, [parts])

    def _percent_in_words(self) -> bool:
        """Passes over "pour cent", whose "cent" is no number."""
        phrase = self._phrase(self._language.percent)
        self._written += [self._take() for _ in phrase]
        return bool(phrase)

    def _abbreviation(self) -> bool:
        if phrase := self._phrase(self._language.abbreviations):
            self._at += len(phrase)
            forms = self._language.abbreviations[phrase]
            # After a number, "x" is a sign and no Roman numeral.
            is_roman = phrase == ("x",) and not (self._written and self._written[-1][-1].isdigit())
            self._write([*forms, "".join(phrase), *(["10", "10."] if is_roman else [])])
        return bool(phrase)

    def _code(self) -> bool:
        """Reads digits that stand one by one, if there are four or they begin with a zero."""
        digits: list[str] = []
        while digit := self._lone_digit(self._at + len(digits)):
            digits.append(digit)
        if is_code := bool(CODE.fullmatch(code := "-".join(digits))):
            self._at += len(digits)
            self._written.append(code)
        return is_code

    def _lone_digit(self, at: int) -> str:
        """The value of the word there, if it is a whole number below ten that begins no larger one."""
        word = self._words[at] if at < len(self._words) else ""
        digit = self._language.digits_in_codes.get(word) or (word and self._language.plain(word))
        if len(digit) != 1 or not digit.isdecimal():
            return ""
        spelled = self._language.number_words.read(self._words, at)
        return "" if spelled and spelled.length > 1 else digit

    def _prefixed_ordinal(self) -> bool:
        """Reads "ke 3", which may also be a preposition and a cardinal."""
        if found := self._peek() in self._rules.ordinal_prefixes and self._peek(1).isdecimal():
            prefix, digits = self._take(), self._take()
            self._write([f"{digits}.", f"{prefix} {digits}"])
        return found

    def _quantity(self) -> bool:
        """Reads a number and the symbol before or after it."""
        unit = self._phrase(self._language.prefixes)
        unit = unit if _DIGITS.fullmatch(self._peek(len(unit))) else ()
        self._at += len(unit)
        start = len(self._written)
        is_code = self._code()
        if digits := not is_code and _DIGITS.fullmatch(self._peek()):
            self._digits(digits[1], digits[2], digits[3], is_amount=bool(unit))
        elif not (is_code or self._spelled()):
            return False
        if not unit:
            unit = self._phrase(self._language.units)
            self._at += len(unit)
        if unit:
            self._unit(start, unit)
        elif digits and "." in self._written[-1] and (name := self._phrase(self._language.unit_names)):
            number, said = " ".join(self._written[start:]), " ".join(name)
            self._offer(f"{number} {said}", shorthand.price_readings(self._rules, number, [f"# {said}"]))
        if self._peek() == PER:
            self._per()
        if self._peek() == "~" and (following := _DIGITS.fullmatch(self._peek(1))):
            self._dash(start, following[2])
        return True

    def _unit(self, start: int, unit: tuple[str, ...]) -> None:
        number = " ".join(self._written[start:])
        forms = [
            *self._language.units[unit],
            *(f"# {name}" for name in self._language.abbreviations.get(unit, ())),
        ]
        self._written[start:] = [normalized := forms[0].replace("#", number)]
        readings = [form.replace("#", number) for form in forms]
        if unit == ("°",) and "º" in self._rules.ordinal_marks:
            readings.append(f"{number}.")  # The degree sign is often typed for the ordinal's.
        self._offer(normalized, readings + shorthand.price_readings(self._rules, number, forms))
        # So that the unit is still right where the number is wrong.
        if forms[0].startswith("# "):
            self._offer(forms[0][2:], [form[2:] for form in forms if form.startswith("# ")])

    def _per(self) -> None:
        """Reads the "/kg" of "5 €/kg"."""
        self._at += 1
        if unit := self._phrase(self._language.units):
            self._at += len(unit)
            names = [form[2:] for form in self._language.units[unit] if form.startswith("# ")] or unit
            self._write(
                [f"{word} {name}".strip() for word in (*self._rules.signs["per"], "") for name in names]
            )

    def _dash(self, start: int, digits: str) -> None:
        """Notes that the dash of "10-20" may be read as a word. In a range, it is written as that word."""
        before, after = " ".join(self._written[start:]), self._language.ungrouped(digits)
        words = [*self._rules.signs.get("~", ()), *self._rules.signs.get(":", ())]
        is_in_chain = self._peek(2) == "~" or (start > 0 and self._written[start - 1].isdigit())
        is_range = ":" in digits or shorthand.is_range(before.split()[0], after)
        notation = Notation.DASH if (before + after).isdigit() and not is_in_chain else None
        if "~" in self._rules.signs and is_range and not is_in_chain:
            self._written.append(words[0])
            self._offer(f"{before} {words[0]}", [f"{before} {word}" for word in ["", *words]], notation)
        else:
            self._offer(f"{before} {after}", [f"{before} {word} {after}" for word in ["", *words]], notation)

    def _digits(self, sign: str, digits: str, mark: str, is_amount: bool) -> None:
        self._at += 1
        rules, number = self._rules, self._language.ungrouped(digits)
        if sign:
            self._write(rules.signs.get("-", ("-",)))
        if not is_amount and self._time(digits):
            return
        if mark == ORDINAL:
            self._write([f"{number}."])
        elif dates := shorthand.date_readings(rules, digits):
            self._write(dates)
        elif _THREE_AFTER_COMMA.fullmatch(number):
            self._unsure(number)
        elif number.isdigit() and self._peek() == "1/2":
            self._at += 1
            halves = [f"{number} {half}" for half in rules.notations.get("1/2", ())]
            self._write([f"{number}.5", *shorthand.decimal_readings(rules, f"{number}.5"), *halves])
        elif not number.replace(".", "", 1).isdigit() or len(number) > _LONGEST_NUMBER:
            self._notation(number)
        elif (scaled := self._scaled(number)) != number:
            self._write([scaled, *(shorthand.half_readings(rules, int(scaled)) if scaled.isdigit() else ())])
        elif "." in number:
            has_unit = self._phrase(self._language.units) or self._phrase(self._language.unit_names)
            times = [] if is_amount or has_unit else shorthand.time_readings(rules, digits)
            self._write([number, *shorthand.decimal_readings(rules, number)], Notation.NUMBER)
            self._offer(number, _with_zero(times), Notation.TIME)
        else:
            is_ordinal = mark or rules.unmarked_ordinals or self._peek() in self._language.months
            ordinal = [f"{int(number)}."] if is_ordinal else []
            short = [str(int(number))] if len(number) == 2 else []
            in_parts = shorthand.digit_readings(number) + shorthand.half_readings(rules, int(number))
            self._write([number, *ordinal, *short, *in_parts], Notation.NUMBER)
            if rules.years_in_pairs and _YEAR.fullmatch(number):
                self._offer(number, [shorthand.in_pairs(number)], Notation.YEAR)
            if rules.either_mark_groups and digits.count(".") == 1:
                self._offer(number, [digits], Notation.UNSURE)

    def _unsure(self, digits: str) -> None:
        """Writes the Spanish "1,250" as it is: it is 1250 in Mexico and 1.25 in Spain."""
        decimal = digits.replace(",", ".")
        readings = [digits.replace(",", ""), decimal, *shorthand.decimal_readings(self._rules, decimal)]
        self._write([digits, *readings], Notation.UNSURE)

    def _time(self, digits: str) -> bool:
        """Reads "16:20", "16.20 Uhr" or "9 h 15", whose first digits have been taken."""
        has_word = self._peek() in self._language.hour_words
        if self._peek() == "h" and digits.isdigit() and len(self._peek(1)) == 2:
            readings, length = shorthand.time_readings(self._rules, f"{digits}:{self._peek(1)}"), 2
        else:
            readings = shorthand.time_readings(self._rules, digits) if ":" in digits or has_word else []
            length = has_word
        if readings:
            self._at += length
            self._write(_with_zero(readings), Notation.TIME)
            if minute := _MINUTE_BELOW_TEN.search(readings[0]):
                self._offer(f"0{minute[0]}", [minute[0], f"0 {minute[0]}"], Notation.TIME)
        return bool(readings)

    def _notation(self, digits: str) -> None:
        """Writes a fraction or a version as it is, a score as it is said, and a code in its groups."""
        groups = re.split("[.,:/]", digits)
        if digits.startswith("0") and len(groups[0]) > 1 and all(groups):
            for group in groups:
                self._write([group, *shorthand.digit_readings(group)])
            return
        numbers = [number.lstrip("0") or "0" for number in groups]
        readings = [digits, *shorthand.fraction_readings(self._rules, digits)]
        for mark in sorted(set(digits) & {":", "/", "."}):
            said = [f" {word} ".join(numbers) for word in self._rules.signs.get(mark, ())]
            readings = said + readings if mark == ":" else readings + said
        is_two_years = len(groups) == 2 and len(groups[0]) == 4 and "/" in digits
        self._write([*readings, *([" ".join(groups)] if is_two_years else [])])
        # So that one number of a score is still right where the other is wrong.
        for number in numbers if readings[0] != digits else ():
            self._offer(number, [number])

    def _scaled(self, number: str) -> str:
        """The number times the words such as "million" that follow it."""
        last = 100
        while (scale := self._scale(self._peek())) > last:
            self._at += 1
            number, last = f"{(Decimal(number) * scale).normalize():f}", scale
        return number

    def _scale(self, word: str) -> int:
        if word in SCALES_OF_MONEY and self._peek(1) in ("€", "$", "£"):
            return SCALES_OF_MONEY[word]
        in_full = self._language.abbreviations.get((word,), (word,))[0]
        return self._language.number_words.scale(in_full) or 0

    def _spelled(self) -> bool:
        number = self._language.number_words.read(self._words, self._at)
        if not number:
            return False
        if self._is_two_ends(number):
            number = Spelled(0, 1, False, "")
        first = self._peek()
        self._at += number.length
        if not (number.is_ordinal or number.suffix) and (decimals := self._decimals()):
            self._written.append(self._scaled(f"{number.value}.{decimals}"))
        else:
            stays_a_word = number.length == 1 and (number.value < 10 or number.suffix)
            self._written.append(first if stays_a_word else _in_digits(number))
            self._offer_parts(self._at - number.length)
        return True

    def _offer_parts(self, start: int) -> None:
        """Notes that the number just read may be two, where punctuation stands inside it: "vingt. Deux"."""
        for at in self._after_pauses.intersection(range(start + 1, self._at)):
            parts = self._words[start:at], self._words[at : self._at]
            apart = "".join(NumberStretch(self._language, part).read()[0] for part in parts)
            self._offer(self._written[-1], [apart])

    def _is_two_ends(self, number: Spelled) -> bool:
        """Whether the number is the "zwei und zwanzig" of "zwischen zwei und zwanzig"."""
        is_between = self._at > 0 and self._words[self._at - 1] in self._rules.between
        return is_between and number.length == 3 and number.value < 100 and self._peek(3) != self._peek(1)

    def _decimals(self) -> str:
        """Reads "coma cero cinco", "Komma eins vier" or "целых пять сотых", if that comes next."""
        point = self._phrase(self._language.points)
        read, at, decimals = self._language.number_words.read, self._at + len(point), ""
        while point and (number := read(self._words, at)):
            if number.is_ordinal and decimals and str(number.value).rstrip("0") == "1":
                decimals, at = decimals.zfill(len(str(number.value)) - 1), at + number.length
            if number.is_ordinal or (number.value > 9 and decimals.strip("0")):
                break
            if number.value >= 1000 and (alone := read(self._words[at : at + number.length - 1])):
                number = alone  # The last word multiplies the whole decimal.
            decimals, at = decimals + str(number.value), at + number.length
        if decimals:
            self._at = at
        return decimals


def _with_zero(times: list[str]) -> list[str]:
    """The readings of a time, led by the usual one as it is normalised. The zero tells "9 05" from "9-5"."""
    return [_MINUTE_BELOW_TEN.sub(r"0\g<0>", usual) for usual in times[:1]] + times


def _in_digits(number: Spelled) -> str:
    if number.is_ordinal:
        return f"{number.value}.{number.ending}"
    return f"{number.value}-{number.ending}" if number.ending else f"{number.value}{number.suffix}"
