"""The `auto` normaliser for every language but English: it changes how text is typed, never what it says."""

import re

from earmark.scoring.normalizers.characters import ELIDED, VOWEL, fold, spaced_symbols, without_punctuation
from earmark.scoring.normalizers.korean import spell_numbers
from earmark.scoring.normalizers.memo import Memo
from earmark.scoring.normalizers.scripts import SCRIPTS
from earmark.scoring.normalizers.sound_tags import without_sound_tags

_DECIMAL_COMMA_SCRIPTS = {"Latin", "Cyrillic", "Greek", "Armenian", "Georgian"}
_DECIMAL_POINT_ANYWAY = {"cy", "ga", "ha", "haw", "ig", "mi", "ms", "mt", "sn", "so", "sw", "tl", "yo", "zu"}
_SEPARATED_DIGITS = re.compile(r"(?<!\d)\d++(?:[.,]\d++)+")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])(?:\d{2,3}\1)*\d{3}(?:(?!\1)[.,](\d+))?")
_HEBREW_ACRONYM_MARK = re.compile('(?<=[א-ת])"(?=[א-ת])')
_GROUPING_SPACE = re.compile(r"[ \u00a0\u2009\u202f'’](?<=\d.)(?<!\d{4}.)(?=\d{3}(?!\d))")
# Some corpora write "l' homme". A word that ends with an apostrophe, as "po'" does, is left alone.
_ELISION = re.compile(f"(?i){ELIDED} (?={VOWEL})")
# Thai has one character for each of these vowels, but they are often typed as two that look the same.
_THAI_AM = re.compile("\u0e4d([\u0e48-\u0e4b]?)\u0e32")


class AnyLanguage:
    def __init__(self, language: str | None) -> None:
        self._language = language
        self._grouping = _grouping_mark(language)
        self._tokens = Memo(self._token).__getitem__

    def __call__(self, text: str) -> str:
        text = without_sound_tags(text)
        if self._grouping == ".":
            text = _GROUPING_SPACE.sub("", text)
        if self._language in ("fr", "it", "ca") and ("' " in text or "’ " in text):
            text = _ELISION.sub(r"\1'", text)
        elif self._language == "th":
            text = _THAI_AM.sub("\\1\u0e33", text).replace("\u0e40\u0e40", "\u0e41")
        line = "".join(map(self._tokens, text.split()))[:-1]
        return spell_numbers(line) if self._language == "ko" else line

    def _token(self, token: str) -> str:
        token = fold(_HEBREW_ACRONYM_MARK.sub("", token) if '"' in token else token, self._language)
        if not token.isalpha():
            token = _SEPARATED_DIGITS.sub(self._number, without_punctuation(spaced_symbols(token)))
        return "".join([f"{word} " for word in token.split() if word != "~"])

    def _number(self, match: re.Match[str]) -> str:
        """Ungrouped, with a decimal point. 1,000 and 1.000 mean what the language says they do."""
        number = match[0]
        if grouped := _GROUPED.fullmatch(number):
            mark, decimals = grouped.groups()
            # Spain groups with a point, and Mexico with a comma.
            if mark == self._grouping or decimals or number.count(mark) > 1 or self._language == "es":
                return number.replace(mark, "").replace(",", ".")
            if self._grouping is None:
                return number
        return number if self._grouping == "," or number.count(",") > 1 else number.replace(",", ".")


def _grouping_mark(language: str | None) -> str | None:
    if language not in SCRIPTS:
        return None
    has_decimal_comma = (
        SCRIPTS[language][0] in _DECIMAL_COMMA_SCRIPTS and language not in _DECIMAL_POINT_ANYWAY
    )
    return "." if has_decimal_comma else ","
