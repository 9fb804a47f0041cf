"""Numbers in a language that is scored by character: digits are spelled as they are read.

There, most numerals are also parts of ordinary words (一 is "one", and 一样 is "alike"), so words never
become digits. Going the other way cannot make two different numbers equal.
"""

import re
import string
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import chain, product

from unicode_rbnf import RbnfEngine

from earmark.scoring.normalizers.languages import shorthand
from earmark.scoring.normalizers.languages.number_words import NumberWords
from earmark.scoring.normalizers.languages.rules import LanguageRules
from earmark.scoring.normalizers.languages.shorthand import Notation, Shorthand, any_of, words_of_form
from earmark.scoring.normalizers.memo import STARTS

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_DIGIT = re.compile("[0-9]")
_DIGIT_RUN = re.compile("([0-9]+)")
_DASH = re.compile(r"(?<=[\d%])[-〜](?=\d)")
_DATE = re.compile(r"(?<![\d-])([12]\d{3})[-/.]0?([1-9]|1[0-2])[-/.]0?([1-9]|[12]\d|3[01])(?![\d-])")
_TWO_DIGITS_THEN_ZEROS = re.compile("[1-9]{2}0{1,3}")
_CODE = re.compile(r"(?<!\d)\d++(?:-\d++){2,}")
_LISTING_COMMA = re.compile(r",(?<=\d,)(?=\d)(?!\d{3}(?!\d))")
_NEIGHBOURS = re.compile(rf"([1-9](?<![\d.,:/].)\d{{0,8}}+) (?={STARTS}([1-9]\d{{0,8}}+)(?!\d))")
_QUOTE = re.compile("(?<![a-z])'|'(?![a-z])")
_THAI_CLOCK = re.compile(r"([0-9])[.:](\d\d) ?น(?= )")
_LATIN_OR_DIGIT = frozenset(string.ascii_lowercase + string.digits)
_LONGEST_NUMBER = 16
_SHORTEST_CODE = 10
_MOST_READINGS = 64


class InWords:
    """One language's rules for numbers, units, fillers and spellings, applied to a whole line."""

    cardinals = "spellout-cardinal"
    """CLDR's name for the usual way to spell a number."""
    spaces_words = False
    settling_words = ""
    """A pattern for the words that change how the digits before them are read, besides those for "year"."""

    def __init__(self, language: str, rules: LanguageRules, ungrouped: Callable[[str], str]) -> None:
        self._rules, self._ungrouped = rules, ungrouped
        self._engine = RbnfEngine.for_language({"yue": "yue_Hans"}.get(language, language))
        self._scales = {form: int(value) for value, forms in rules.scales.items() for form in forms}
        self._scales = {form: value for form, value in self._scales.items() if value > 1000}
        self._units = {
            " ".join(words_of_form(key)): forms for key, forms in shorthand.unit_readings(rules).items()
        }
        self._quantity = re.compile(
            r"(?=[-$€£¥฿₩0-9 ]) ?(?:(?P<prefix>[$€£¥฿₩]) )?(?P<sign>-)?(?P<digits>\d++(?:[.,:/]\d++)*+)"
            rf"(?:(?P<both> %(?= ~ [\d.]+ %))? ~ (?P<to>\d[\d.,]*+))?"
            rf"(?: ?(?P<scale>{any_of(self._scales)})(?!\d))?"
            rf"(?: ?(?P<unit>{any_of(self._units)})(?![a-z]|(?<=\d)\d|(?<=[ก-๛])[ก-๛]))?"
            rf"(?=(?: ?(?P<following>{self.settling_words or any_of(rules.year_words)}))?) ?"
        )
        self._usual = {other: usual for usual, others in rules.spellings.items() for other in others}
        self._fillers = frozenset(rules.fillers if self.spaces_words else ())
        self._usual |= dict.fromkeys(set(rules.fillers) - self._fillers, "")
        self._unusual = re.compile(any_of(self._usual))
        self._read = lru_cache(100_000)(self._shorthand)
        self._seam = lru_cache(100_000)(self._letters_at_seam)

    def parted(self, token: str) -> str:
        """A folded token with its date in words, the dash of a range noted, and no quotation marks."""
        for form in self._rules.notations.get("date", ()):
            token = _DATE.sub(form.format(y=r"\1", m=r"\2", d=r"\3"), token)
        token = _LISTING_COMMA.sub(" ", _CODE.sub(self._without_dashes, token))
        return _QUOTE.sub("", _DASH.sub(" ~ ", token))

    def _without_dashes(self, code: re.Match[str]) -> str:
        """A telephone number's groups as one string of digits, which is read digit by digit."""
        return code[0].replace("-", "" if code[0].startswith("0") and not self.spaces_words else " ")

    def marked(self, word: str) -> str:
        """The word in its usual spelling and a space, with a mark before it if it has a digit."""
        if word in self._fillers:
            return ""
        parts = _DIGIT_RUN.split(word)
        # A filler between two numbers still parts them.
        parts[::2] = [self._respelled(part) or " " * bool(part) for part in parts[::2]]
        return "".join([f"{STARTS * (len(parts) > 1)}{each} " for each in "".join(parts).split()])

    def read(self, line: str) -> tuple[str, list[Shorthand]]:
        """The normal form of a line of marked words, and what it writes in digits."""
        if STARTS not in line and "~" not in line:
            return line.rstrip(), []
        text, found, done = self._prepared(line), [], 0
        parts: list[str] = []
        # Looking for a digit is many times quicker than trying the whole pattern at each letter.
        first = line.find(STARTS)
        while (digit := _DIGIT.search(text, done or first)) and (
            match := self._quantity.search(text, max(done, digit.start() - len(" $ -")))
        ):
            found.append(self._read(*match.groups()))
            parts += text[done : match.start()], self._spaced(found[-1].normalized, match)
            done = match.end()
        for match in _NEIGHBOURS.finditer(line) if "," in text else ():
            if seam := self._seam(*match.groups()):
                found.append(Shorthand(seam, frozenset([seam.replace(",", "")]), Notation.UNSURE))
        text = "".join([*parts, text[done:]]).replace("~", " ")
        return " ".join(text.split()) if "  " in text else text.strip(), found

    def _prepared(self, line: str) -> str:
        """The line without its marks, and with a comma between numbers that would run together."""
        if line.count(STARTS) > 1:
            line = _NEIGHBOURS.sub(self._kept_apart, line)
        line = line.replace(STARTS, "")
        # The Thai mark of a time of day, "14.30 น.", is said inside the time.
        return _THAI_CLOCK.sub(r"\1:\2", line) if "น " in line and ("." in line or ":" in line) else line

    def _kept_apart(self, match: re.Match[str]) -> str:
        return f"{match[0]}, " if self._seam(*match.groups()) else match[0]

    def _letters_at_seam(self, first: str, second: str) -> str:
        """A comma and the letters beside it, if two numbers would be spelled as one, as "20 1" would."""
        before, after = self._cardinal(int(first)), self._cardinal(int(second))
        if not self._number_words.read([(before + after).replace(" ", "")]):
            return ""
        return f"{before[-1]},{after[0]}"

    @cached_property
    def _number_words(self) -> NumberWords:
        return NumberWords(self._rules)

    def _respelled(self, text: str) -> str:
        return self._unusual.sub(lambda match: self._usual[match[0]], text)

    def _spaced(self, words: str, match: re.Match[str]) -> str:
        """A quantity's words, with a space beside them only where words are spaced or Latin letters stand."""
        line, (start, end) = match.string, match.span()
        if self.spaces_words:
            left, right = line[start] == " ", line[end - 1] == " "
        else:
            left, right = line[start - 1 : start] in _LATIN_OR_DIGIT, line[end : end + 1] in _LATIN_OR_DIGIT
        return f"{' ' * left}{words}{' ' * right}"

    def _shorthand(
        self, prefix: str, sign: str, digits: str, both: str, to: str, scale: str, unit: str, following: str
    ) -> Shorthand:
        """One quantity as it is usually said, with the other ways to say it."""
        signs, number = self._rules.signs, self._ungrouped(digits)
        forms, following = self._notations(number), "" if unit or scale else following or ""
        if scale and _NUMBER.fullmatch(number) and not to:
            whole = f"{(Decimal(number) * self._scales[scale]).normalize():f}"
            forms = [number + scale, whole] if "." in number else [whole, number + scale]
        elif to:
            forms = [form + (scale or "") for form in self._ranges(forms[0], self._ungrouped(to), following)]
        elif scale:
            forms = [form + scale for form in forms]
        elif number.isdigit():
            forms = self._integers(number, following) + forms
        for symbol in filter(None, (prefix, unit)):
            ways = self._units.get(symbol, [f"# {symbol}"])
            forms = [way.replace("#", form) for way, form in product(ways, forms)]
            whole, _, tenths = number.partition(".")
            prices = self._rules.notations.get(symbol, ()) if len(tenths.rstrip("0")) == 1 else ()
            forms += [form.format(n=whole, d=tenths[0]) for form in prices if not (to or scale)]
        if to and unit in self._units and not scale:
            ends = (self._units[unit][0].replace("#", end) for end in (number, self._ungrouped(to)))
            at_both_ends = self._ranges(*ends)
            forms = at_both_ends + forms if both else forms + at_both_ends
        if sign:
            forms = [word + form for word, form in product(signs["-"], forms)]
        readings = tuple(dict.fromkeys(chain.from_iterable(map(self._in_words, forms))))[:_MOST_READINGS]
        return Shorthand(readings[0], frozenset(readings[1:]), Notation.NUMBER)

    def _ranges(self, first: str, last: str, following: str = "") -> list[str]:
        """The ways to say "10-20". Nothing between the two would make "20-1" into "21"."""
        signs = "~:" if (len(first), first) < (len(last), last) else ":~"
        words = [word for sign in signs for word in self._rules.signs.get(sign, ())]
        # The word after a range settles how both of its ends are read, as with years.
        starts, stops = (
            self._integers(end, following)[:2] if following and end.isdigit() else [end]
            for end in (first, last)
        )
        forms = [f"{start} {word} {stop}" for word, start, stop in product(words, starts, stops)]
        forms += [f"{starts[0]} {following} {word} {stops[0]}" for word in words if following]
        code = [" ".join(first + last)] if (first + last).isdigit() and len(first + last) > 4 else []
        if len(first + last) == 2 and int(last) == int(first) + 1:
            forms += [*self._rules.notations.get(f"{first}~{last}", ()), f"{first} {last}"]
        return code + forms if first.startswith("0") else forms + code

    def _integers(self, digits: str, following: str) -> list[str]:
        """The digits as one number and one by one. A code and a year are usually read one by one."""
        one_by_one = shorthand.digit_readings(digits)[:1]
        is_telephone = len(digits) >= _SHORTEST_CODE and not digits.endswith("0000")
        is_code = digits.startswith("0") or is_telephone or (following and len(digits) == 4)
        is_round = self._rules.drops_last_scale and _TWO_DIGITS_THEN_ZEROS.fullmatch(digits)
        clipped = [self._cardinal(int(digits))[:-1]] if is_round else []
        return [*one_by_one, digits] if is_code else [digits, *one_by_one, *clipped]

    def _notations(self, number: str) -> list[str]:
        """A time, a fraction, a score or a date as it is said, with its numbers still in digits."""
        if _NUMBER.fullmatch(number):
            times = shorthand.time_readings(self._rules, number) if self._rules.times_with_point else ()
            return [number, *self._rules.notations.get(number, ()), *times]
        parts, signs = re.split("[.,:/]", number), self._rules.signs
        fractions = self._rules.notations.get("/", ()) if len(parts) == 2 and "/" in number else ()
        forms = [
            *shorthand.time_readings(self._rules, number),
            *(form.format(n=parts[0], d=parts[1]) for form in fractions),
            *(f" {word} ".join(parts) for mark in ":/." if mark in number for word in signs.get(mark, ())),
        ]
        return forms or [" ".join(parts)]

    def _in_words(self, form: str) -> list[str]:
        """The form with its digits spelled, and then with each variant of those words."""
        readings = [self._respelled(_NUMBER.sub(self._number, form).replace(" ", ""))]
        for usual, others in self._rules.number_variants.items():
            changed = product(readings, others, (1, -1))
            readings += {
                text.replace(usual, other, times): 0 for text, other, times in changed if usual in text
            }
        return readings

    def _number(self, match: re.Match[str]) -> str:
        whole, _, decimals = match[0].partition(".")
        words = self._one_by_one(whole) if len(whole) > _LONGEST_NUMBER else self._cardinal(int(whole))
        return words + (self._rules.signs["."][0] + self._one_by_one(decimals) if decimals else "")

    def _one_by_one(self, digits: str) -> str:
        return "".join([self._rules.numbers[digit][0] for digit in digits])

    def _cardinal(self, number: int) -> str:
        return self._by_ruleset(number, self.cardinals)

    def _by_ruleset(self, number: int, ruleset: str) -> str:
        return "".join(self._engine.iter_format_number(number, ruleset)).replace("\u200b", "")
