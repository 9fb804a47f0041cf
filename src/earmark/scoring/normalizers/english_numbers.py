"""Spoken English numbers as digits. Words combine only where the grammar of a number allows it."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress

SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_VALUES = {word: value for value, word in enumerate(SMALL)} | {
    word: 20 + 10 * i for i, word in enumerate(_TENS)
}
_IN_FIGURES = {word: str(value) for word, value in _VALUES.items()}
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_IRREGULAR = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
_IRREGULAR |= {"nine": "ninth", "twelve": "twelfth"}
ORDINALS = {
    word: _IRREGULAR.get(word) or (f"{word[:-1]}ieth" if word.endswith("y") else f"{word}th")
    for word in [*_VALUES, "hundred", *_SCALES]
}
_CARDINALS = {nth: word for word, nth in ORDINALS.items()}
_SMALL_ORDINALS = {ORDINALS[word]: _VALUES[word] for word in SMALL[1:10]}
_DECADES = {f"{word[:-1]}ies": f"{_VALUES[word]}s" for word in _TENS}
_DIGITS = {word: str(value) for word, value in _VALUES.items() if value < 10} | {
    "oh": "0",
    "o": "0",
    "nought": "0",
}
_WRITTEN = re.compile(r"(?:0|[1-9][0-9]{0,29})(?:\.[0-9]{1,30})?")
_FIGURE = re.compile(r"[0-9]+(?:st|nd|rd|th)?")
_LONGEST_DIGIT_STRING = 16

DIGIT_WORDS = frozenset([*_VALUES, *_SMALL_ORDINALS])
"""Those that may be part of a digit string."""
NUMBER_WORDS = frozenset([*ORDINALS, *_CARDINALS, *_DECADES, "point"])


def ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def digit_strings(words: Sequence[str], other: str = "") -> Iterator[tuple[int, int, str]]:
    """Where normalised words may spell a number in parts: "nine one one" is 911, "seven 37" is 737.

    They may as well be separate numbers. Only the other transcript can tell, so this is for the alignment.
    Likewise "20 one" is 21, which is what "I was twenty. One day" becomes, unless the `other` text, as it
    was written, has 21 in figures.
    """
    figures = list(map(_IN_FIGURES.get, words, words))
    parts = dict(compress(enumerate(figures), map(str.isdigit, figures)))
    for start, digits in parts.items():
        if len(digits) > 1 and digits[-1] == "0" and start + 1 < len(words):
            nth = _SMALL_ORDINALS.get(words[start + 1])
            rest = str(nth or parts.get(start + 1, "0"))
            if rest[0] != "0" and digits.endswith("0" * len(rest)) and not digits.endswith("10"):
                total = digits[: -len(rest)] + (ordinal(nth) if nth else rest)
                if not _has_figure(other, total):
                    yield start, start + 2, total
        if len(digits) <= 2 and len(second := parts.get(start + 1, "")) == 2:
            yield start, start + 2, digits + second
        for end in range(start + 1, start + _LONGEST_DIGIT_STRING):
            if len(parts[start]) > 1 or len(parts.get(end, "")) != 1:
                break
            digits += parts[end]
            if len(digits) > 2:
                yield start, end + 1, digits


def _has_figure(text: str, number: str) -> bool:
    return number in (bare := text.replace(",", "")) and number in _FIGURE.findall(bare)


def to_digits(words: list[str]) -> list[str]:
    if NUMBER_WORDS.isdisjoint(words) and "half" not in words:
        return words
    reader = _Reader(words)
    result = []
    while reader.at < len(words):
        start = reader.at
        if (number := reader.number()) is None:
            number, reader.at = _DECADES.get(words[start], words[start]), start + 1
        elif words[reader.at - 1] in _CARDINALS and number.isdigit():
            number = ordinal(int(number))
        result.append(number)
    return result


class _Reader:
    """Each method reads what it names at `at` and moves past it, or gives None and stays."""

    def __init__(self, words: list[str]) -> None:
        self._spoken = [*words, "", "", ""]
        self._words = [_CARDINALS.get(word, word) for word in self._spoken]
        self._start = self.at = 0

    def _peek(self, ahead: int = 0) -> str:
        """An ordinal ends its number, so nothing is seen beyond one."""
        ended = self.at > self._start and self._spoken[self.at - 1] in _CARDINALS
        return "" if ended else self._words[self.at + ahead]

    def _take(self, word: str) -> bool:
        found = self._peek() == word
        self.at += found
        return found

    def number(self) -> str | None:
        self._start = self.at
        group = "1" if self._peek() == "thousand" else self._group()
        if group is None or self._peek() not in _SCALES:
            return group
        total = 0
        while True:
            scale = _SCALES[self._peek()]
            scaled = _shifted(group, scale)
            self.at += 1
            if "." in group:
                return scaled if not total or "." in scaled else str(total + int(scaled))
            total += int(scaled)
            if scale == 3 and total < 10**6 and _SCALES.get(self._peek(), 0) > 3:
                group, total = str(total), 0
                continue
            end = self.at
            self._take("and")
            is_written = self._peek()[:1].isdigit()
            group = self._group()
            if group is not None and _SCALES.get(self._peek(), scale) < scale:
                continue
            if group is None or is_written or not self._ends_number(group, scale):
                self.at = end
                return str(total)
            whole, point, decimals = group.partition(".")
            return f"{total + int(whole)}{point}{decimals}"

    def _ends_number(self, group: str, scale: int) -> bool:
        """Not in "five million and six million", nor in "five million, twenty percent"."""
        starts_another = self._peek() in _SCALES or (scale > 3 and self._peek() == "percent")
        return 1 <= float(group) < 1000 and not starts_another

    def _group(self) -> str | None:
        """What can stand before "thousand": 12, three hundred and five, two point five, one and a half."""
        if _WRITTEN.fullmatch(written := self._peek()):
            self.at += 1
            if "." in written:
                return written
            value: int | None = int(written)
        elif self._peek() in ("a", "hundred") and self._is_one_unsaid():
            value = 1
        elif self._peek() in _DIGITS and _DIGITS[self._peek()] == "0" and self._peek(1) == "point":
            self.at += 1
            return self._with_decimals(0)
        else:
            value = self._below_hundred()
        if value is None:
            decimals = self._decimals()
            return f"0.{decimals}" if decimals else None
        if 0 < value < 100 and self._take("hundred"):
            value = 100 * value + self._after_hundred()
        return self._with_decimals(value)

    def _is_one_unsaid(self) -> bool:
        if self._peek() == "a" and (
            self._spoken[self.at + 1] == "hundred" or self._spoken[self.at + 1] in _SCALES
        ):
            self.at += 1
            return True
        return self._peek() == "hundred"

    def _below_hundred(self) -> int | None:
        value = _VALUES.get(self._peek())
        if value is not None:
            self.at += 1
            if value >= 20 and 0 < (ones := _VALUES.get(self._peek(), 0)) < 10:
                self.at += 1
                return value + ones
        return value

    def _after_hundred(self) -> int:
        end = self.at
        self._take("and")
        value = self._below_hundred()
        # "Eight hundred five five five" starts a telephone number.
        is_dialled = self.at == end + 1 and all(word in _DIGITS for word in self._spoken[end : end + 3])
        if value and self._peek() != "hundred" and not is_dialled:
            return value
        self.at = end
        return 0

    def _with_decimals(self, value: int) -> str:
        if (
            self._peek() == "and"
            and self._peek(1) in ("a", "one", "1")
            and self._peek(2) == "half"
            and value < 1000
        ):
            self.at += 3
            return f"{value}.5"
        decimals = self._decimals()
        return f"{value}.{decimals}" if decimals else str(value)

    def _decimals(self) -> str:
        start = self.at
        if not self._take("point"):
            return ""
        digits = ""
        while self._spoken[self.at] in _DIGITS and len(digits) < 30:
            digits += _DIGITS[self._spoken[self.at]]
            self.at += 1
        if not digits and self._spoken[self.at] in _VALUES:
            digits = str(self._below_hundred())
        elif not digits and self._peek().isdecimal() and len(self._peek()) < 30:
            digits = self._peek()
            self.at += 1
        if not digits:
            self.at = start
        return digits


def _shifted(number: str, places: int) -> str:
    whole, _, decimals = number.partition(".")
    decimals = decimals.ljust(places, "0")
    return f"{int(whole + decimals[:places])}.{decimals[places:]}".removesuffix(".")
