"""One form for characters that differ only in how they were typed, and words without their punctuation."""

import re
import unicodedata
from collections.abc import Mapping

from earmark.scoring.normalizers.memo import Memo

ELIDED = r"\b([cdjlmnst]|\w{0,5}(?:qu|ll)|un|quest)['’]"
VOWEL = "[aeiouhyàâéèêîôœ]"
"""Patterns for the two sides of an elision in French, Italian or Catalan, such as "l'ami"."""

_APOSTROPHES = "’‘ʼ`´′׳"
_TYPOGRAPHY = {
    **dict.fromkeys(_APOSTROPHES, "'"),
    **dict.fromkeys("‐‑‒–−", "-"),
    **{"⁄": "/", "٫": ".", "٬": "", "٪": "%", "״": "", "ـ": "", "İ": "i", "℃": "°c", "℉": "°f"},
}
# Other compatibility forms are left alone, because they carry meaning: 10² is not 102.
_SAME_LETTER = ("<wide>", "<narrow>", "<isolated>", "<initial>", "<medial>", "<final>", "<font>", "<square>")
# Hebrew points, Arabic short vowels, and selectors of a glyph.
_OPTIONAL_MARK = re.compile("[\u034f\u0591-\u05c7\u0610-\u061a\u064b-\u0652\u0670\u06d6-\u06ed\ufe00-\ufe0f]")
_PERSIAN = str.maketrans("يكى", "یکی")
_TURKIC = str.maketrans("I", "ı")
# Pairs that one language's writers use for the same letter.
_LETTERS_OF: dict[str, Mapping[int, int | str | None]] = {
    "tr": _TURKIC,
    "az": _TURKIC,
    "fa": _PERSIAN,
    "ur": _PERSIAN,
    "fr": str.maketrans({"œ": "oe", "Œ": "oe"}),
    "ro": str.maketrans("şţŞŢ", "șțȘȚ"),
    "ru": str.maketrans("ёЁ", "ее", "\u0301"),
}
# "ss" may stand for "ß", but for these German words that gives another word: Maße is not Masse.
_SHARP_S = re.compile(r"\b(maßen?|bußen?|floß|schoß|aß|rußen?)\b")
# In one case throughout, each is read as the other unit, which is the commoner.
_CASED_UNITS = {
    **{"mW": "milliwatt", "mWh": "milliwatt-hours", "mV": "millivolt", "mHz": "millihertz", "mΩ": "milliohm"},
    **{"mPa": "millipascal", "mJ": "millijoule", "mM": "millimolar", "nM": "nanomolar", "mS": "millisiemens"},
    **{"Mb": "megabit", "Gb": "gigabit", "MBps": "MB/s", "GBps": "GB/s"},
    **{"мВт": "milliwatt", "мВ": "millivolt", "мГц": "millihertz", "мПа": "millipascal", "мОм": "milliohm"},
}
_CASED_UNIT = re.compile(f"(?<![A-Za-zÀ-ӿ])(?:{'|'.join(_CASED_UNITS)})(?![A-Za-zÀ-ӿ])")
_ACCENT_RUN = re.compile(r"[^\w\s]{30}")

# Punctuation stays only where it is part of a word or changes a number: it's, 3.5, 1/2, 3:30, -5.
_LOOSE_PUNCTUATION = re.compile(
    r"(?<![^ .,:/'-])'|'(?![^ .,:/'-])|[,:/](?:(?<!\d.)|(?!\d))"
    r"|\.(?:(?<=[^ \d-].)|(?!\d))|-(?:(?<=[^ \u3040-\u9fff].)|(?!\.?\d))"
)


def break_long_accent_runs(token: str) -> str:
    """Unicode normalisation is quadratic in a run of accents. An invisible joiner ends the run."""
    return _ACCENT_RUN.sub("\\g<0>\u034f", token) if len(token) > 1000 else token


def fold(token: str, language: str | None) -> str:
    """The token in lower case and composed, with plain punctuation and nothing invisible or optional."""
    if token.isascii() and token.isprintable() and language not in _LETTERS_OF:
        return token.lower()
    token = _composed(_composed(token).translate(_PLAIN_FORMS))
    token = token.translate(_LETTERS_OF.get(language or "", {})).lower()
    parts = _SHARP_S.split(token) if "ß" in token else [token]
    parts[::2] = [part.casefold() for part in parts[::2]]
    return _composed("".join(parts).replace("i\u0307", "i"))


def with_cased_units(token: str) -> str:
    """Writes out each unit that only its capitals tell from another: "mW" is not "MW", nor "Mb" "MB"."""
    return _CASED_UNIT.sub(lambda match: _CASED_UNITS[match[0]], token)


def without_punctuation(text: str) -> str:
    return _LOOSE_PUNCTUATION.sub(" ", text.translate(_PUNCTUATION))


def basic_token(token: str) -> str:
    """What the `basic` normaliser makes of a token: its words, each followed by a space."""
    words = without_punctuation(_composed(token.lower())).split()
    return "".join([f"{word} " for word in words])


def spaced_symbols(text: str) -> str:
    """Symbols that are read aloud become words of their own. Pictures and musical notes go."""
    return text.translate(_SYMBOLS)


def without_accents(word: str) -> str:
    return word if word.isascii() else word.translate(_UNACCENTED)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", break_long_accent_runs(text))


def _plain_form(code: int) -> str:
    character = chr(code)
    category = unicodedata.category(character)
    form = unicodedata.decomposition(character)
    if character in _TYPOGRAPHY:
        return _TYPOGRAPHY[character]
    if category in ("Cf", "Cc") or (category == "Mn" and _OPTIONAL_MARK.match(character)):
        return ""
    if category == "Nd":
        return str(int(character))
    if form.startswith((*_SAME_LETTER, "<fraction>")):
        gap = " " if form.startswith("<fraction>") else ""
        return gap + unicodedata.normalize("NFKC", character).translate(_PLAIN_FORMS)
    return character


def _punctuation(code: int) -> str:
    character = chr(code)
    if character in _APOSTROPHES:
        return "'"
    return " " if unicodedata.category(character)[0] == "P" and character not in ".,:/'-%‰&#@" else character


def _symbol(code: int) -> str:
    character = chr(code)
    category = unicodedata.category(character)
    if category == "Sc" or character in "%‰&#@°+=×÷±~":
        return f" {character} "
    return " " if category in ("So", "Sk") or character in "<>|" else character


def _unaccented(code: int) -> str:
    base = unicodedata.normalize("NFD", chr(code))[0]
    return base if base.isascii() else {"æ": "ae", "œ": "oe"}.get(base, chr(code))


_PLAIN_FORMS = Memo(_plain_form)
_PUNCTUATION = Memo(_punctuation)
_SYMBOLS = Memo(_symbol)
_UNACCENTED = Memo(_unaccented)
