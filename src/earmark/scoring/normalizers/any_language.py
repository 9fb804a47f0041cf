"""The `auto` normaliser for every language but English: it changes how text is typed, never what it says."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache
from operator import itemgetter
from typing import TYPE_CHECKING

from earmark.scoring.normalizers.characters import (
    ELIDED,
    VOWEL,
    fold,
    spaced_symbols,
    with_cased_units,
    without_accents,
    without_punctuation,
)
from earmark.scoring.normalizers.languages.in_digits import InDigits
from earmark.scoring.normalizers.languages.rules import LANGUAGES, LanguageRules, rules_of
from earmark.scoring.normalizers.languages.shorthand import Shorthand
from earmark.scoring.normalizers.languages.spelling import respeller, with_atomic_letters
from earmark.scoring.normalizers.memo import Memo, TwoPassRules
from earmark.scoring.normalizers.scripts import SCRIPTS, is_character_scored
from earmark.sound_tags import may_be_in_tag, without_sound_tags

if TYPE_CHECKING:
    from earmark.scoring.normalizers.languages.in_words import InWords

_DECIMAL_COMMA_SCRIPTS = {"Latin", "Cyrillic", "Greek", "Armenian", "Georgian"}
_DECIMAL_POINT_ANYWAY = {"cy", "ga", "ha", "haw", "ig", "mi", "ms", "mt", "sn", "so", "sw", "tl", "yo", "zu"}
_SEPARATED_DIGITS = re.compile(r"(?<!\d)\d++(?:[.,]\d++)+")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])(?:\d{2,3}\1)*\d{3}(?:(?!\1)[.,](\d+))?")
_HEBREW_ACRONYM_MARK = re.compile('(?<=[א-ת])"(?=[א-ת])')
_GROUPING_SPACE = re.compile(r"([0-9])(?<!\d{4})[ \u00a0\u2009\u202f'’](?=\d{3}(?!\d))")
_SPACED_GROUPS = re.compile(r"[0-9](?<!\d\d)\d{0,2}(?: \d{3}(?!\d))+")
# Some corpora write "l' homme", and a quotation may open there. A word such as "po'" is left alone.
_ELISION = re.compile(f'(?i){ELIDED}(?: |[«“"]\\s?)(?={VOWEL})')
_OPEN_APOSTROPHE = re.compile("['’][ «“\"]")
_JOINED_BY_MARKS = re.compile(r"^\W*[^\W\d]++(?:[-‐‑.][^\W\d]++)+\W*$")
_NAME_WITH_APOSTROPHE = re.compile(r"\w\w['’]\w")
_NEEDS_CONTEXT = re.compile(r"^[-–]$|\d['’]\d{3}(?!\d)")
_ENDS_IN_DIGIT, _IS_GROUP = re.compile(r"\d$").search, re.compile(r"\d{3}(?!\d)").match
_REMEMBERED_TEXTS = 50_000
_FIRST_GROUP = itemgetter(1)
_SIGNED_CURRENCY = re.compile(r"(?<![\w%])-([$€£¥₹₩₽₺₪฿])(?=\d)")
_SPACED_DASH = re.compile(r"(?<=[\d%€$£]) [-–] (?=\d)")


class AnyLanguage:
    """The normaliser of one language, which may be unknown or have no rules of its own."""

    def __init__(self, language: str | None) -> None:
        self.code = language
        self._grouping = _grouping_mark(language)
        self._tokens = Memo(self._token).__getitem__
        self._in_need_of_context: set[str] = set()
        self._elides = language in ("fr", "it", "ca")
        self._respell = respeller(language)
        self.is_by_character = is_character_scored(language)
        self.rules = rules = rules_of(language) if language in LANGUAGES else LanguageRules()
        self.joins_compounds = language in LANGUAGES and not self.is_by_character
        self._spacings: dict[str, Shorthand] = {}
        self.spaced_words: set[str] = set()
        """Each word of each of the `spacings` met so far."""
        self._usual_words: dict[str, str] = {}
        self._in_digits: InDigits | None = None
        self._in_words: InWords | None = None
        if self.joins_compounds:
            self._in_digits = InDigits(rules, self._ungrouped)
            spellings = rules.spellings.items()
            self._usual_words = {other: usual for usual, others in spellings for other in others}
            self._usual_words |= dict.fromkeys(set(rules.fillers) - self._in_digits.kept_fillers, "")
        elif language in LANGUAGES:
            from earmark.scoring.normalizers.languages import in_words, korean

            kind = korean.KoreanInWords if language == "ko" else in_words.InWords
            self._in_words = kind(language, rules, self._ungrouped)
        self._numbers = self._in_digits or self._in_words
        self.plain = self._in_digits.plain if self._in_digits else str
        self.short_words = self._in_digits.short_words if self._in_digits else set()
        self.short_pieces = self._in_digits.short_pieces if self._in_digits else set()
        self._finish = self._in_digits.finish if self._in_digits else str
        self._latest_shorthands: dict[str, list[Shorthand]] = {}
        self.normalize: Callable[[str], str] = (
            self._by_character
            if self.is_by_character
            else TwoPassRules(
                self._line_in_context,
                self._tokens,
                self._needs_context,
                self._finish,
                (_ENDS_IN_DIGIT, _IS_GROUP),
            )
        )

    def _by_character(self, text: str) -> str:
        """Normalises one text. Where words are not spaced, too few tokens recur for two passes to pay."""
        if not self._in_words:
            return self._line(text).rstrip()
        if len(self._latest_shorthands) >= _REMEMBERED_TEXTS:
            self._latest_shorthands.clear()
        normalized, self._latest_shorthands[text] = self._in_words.read(self._line(text))
        return normalized

    def _needs_context(self, token: str) -> object:
        """Whether `_line_in_context` may change the token, other than as a group of digits."""
        is_elided = self._elides and _OPEN_APOSTROPHE.search(f"{token} ")
        return is_elided or _NEEDS_CONTEXT.search(token) or may_be_in_tag(token)

    def shorthands(self, text: str) -> list[Shorthand]:
        """What the text writes short."""
        if self._in_words:
            known = self._latest_shorthands.get(text)
            return self._in_words.read(self._line(text))[1] if known is None else known
        found = self._in_digits.shorthands(self._line(text)) if self._in_digits else []
        # The groups of "8 800 555" may be those of a telephone number, or numbers that only stand together.
        for groups in _SPACED_GROUPS.findall(text) if self._grouping == "." else ():
            found.append(Shorthand(groups.replace(" ", ""), frozenset([groups])))
        return found

    def spacings(self, text: str) -> list[Shorthand]:
        """The text's words that may be written with or without a space."""
        return list(filter(None, map(self._spacings.get, text.split())))

    def may_join(self, parts: Sequence[str]) -> bool:
        """Whether these words, written as one, are the same thing said."""
        if len(parts) > 2 and all(len(part) == 1 and part.isalpha() for part in parts):
            return True
        if len(parts) == 2 and parts[0] in self.rules.loose_prefixes:
            return len(parts[1]) > 5 and parts[1] not in self.rules.never_joined
        shortest, never = 3 if self.rules.splits_compounds else 4, self.rules.never_joined
        return all(len(part) >= shortest and part.isalpha() and part not in never for part in parts)

    def _note_spacings(self, token: str, word: str) -> None:
        """Notes that "Wi-Fi", "U.S.", "Xi'an", "qu'on" and "UE" may be written as one word or as several."""
        readings = set()
        if _JOINED_BY_MARKS.search(token):
            readings.add(word.replace(" ", ""))
        if "'" in word:
            readings.add(word.replace("'", " "))
        if _NAME_WITH_APOSTROPHE.search(token) and not token.islower():
            readings.add(word.replace("'", ""))
            self.short_pieces.update(word.split())
        if token.isupper() and word.isalpha() and len(word) == 2:
            readings.add(" ".join(word))
        if word and readings:
            self._spacings[token] = Shorthand(word, frozenset(readings))
            self.spaced_words.update(word.split())

    def _line(self, text: str) -> str:
        """The text's words, each followed by a space, before its numbers are read."""
        tokens = text.split()
        line = "".join(map(self._tokens, tokens))
        return line if self._in_need_of_context.isdisjoint(tokens) else self._line_in_context(text)

    def _line_in_context(self, text: str) -> str:
        text = without_sound_tags(text)
        if self._grouping == ".":
            text = _GROUPING_SPACE.sub(_FIRST_GROUP, text)
        if " - " in text or " – " in text:
            text = _SPACED_DASH.sub("-", text)
        if self._elides and _OPEN_APOSTROPHE.search(text):
            text = _ELISION.sub(r"\1'", text)
        return "".join(map(self._tokens, text.split()))

    def _token(self, token: str) -> str:
        """The token's words, each followed by a space."""
        words = self._words_of(token)
        if self._needs_context(token) or (self._grouping == "." and _IS_GROUP(token)):
            self._in_need_of_context.add(token)
        if not self.is_by_character and (token.isupper() or not token.rstrip(".,").isalpha()):
            self._note_spacings(token, self._finish(words).rstrip())
        return words

    def _words_of(self, token: str) -> str:
        token = _HEBREW_ACRONYM_MARK.sub("", token) if '"' in token else token
        token = fold(with_cased_units(with_atomic_letters(token)), self.code)
        token = _SIGNED_CURRENCY.sub(r"\1-", token) if "-" in token else token
        if self._respell:
            token = self._respell(token)
        if self.rules.accents is not None and not token.isascii():
            token = "".join([each if each in self.rules.accents else without_accents(each) for each in token])
        if not self._numbers:
            token = _SEPARATED_DIGITS.sub(lambda match: self._ungrouped(match[0]), _words(token))
            return "".join([f"{word} " for word in token.split() if word != "~"])
        words = (token if token.isalpha() else _words(self._numbers.parted(token))).split()
        usual = (part for word in words for part in self._usual_words.get(word, word).split())
        return "".join(map(self._numbers.marked, usual))

    def _ungrouped(self, number: str) -> str:
        """Ungrouped, with a decimal point. 1,000 and 1.000 mean what the language says they do."""
        if grouped := _GROUPED.fullmatch(number):
            mark, decimals = grouped.groups()
            is_round = self.rules.either_mark_groups and number.endswith("000")
            if mark == self._grouping or decimals or number.count(mark) > 1 or is_round:
                return number.replace(mark, "").replace(",", ".")
            if self._grouping is None or self.rules.either_mark_groups:
                return number
        return number if self._grouping == "," or number.count(",") > 1 else number.replace(",", ".")


def _words(token: str) -> str:
    return without_punctuation(spaced_symbols(token))


def _grouping_mark(language: str | None) -> str | None:
    if language not in SCRIPTS:
        return None
    has_decimal_comma = (
        SCRIPTS[language][0] in _DECIMAL_COMMA_SCRIPTS and language not in _DECIMAL_POINT_ANYWAY
    )
    return "." if has_decimal_comma else ","


@cache
def language_normalizer(language: str | None) -> AnyLanguage:
    """The one normaliser for a language code, which remembers the words that it has met."""
    return AnyLanguage(language)
