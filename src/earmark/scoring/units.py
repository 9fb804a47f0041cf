"""What normalised text is counted in, besides words."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from earmark.scoring.normalizers.scripts import CHARACTER_SCORED

if TYPE_CHECKING:
    import regex

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
"""For a class of the `regex` module: the letters that stand side by side where two texts are joined."""

# The long-vowel mark belongs to both kana scripts, so Unicode files it under neither.
CHARACTER_UNITS = "".join(rf"\p{{{script}}}" for script in sorted(CHARACTER_SCORED)) + "ー"
_MIXED_UNIT = rf"[{CHARACTER_UNITS}]|[^\s{CHARACTER_UNITS}]+"
# Asking for a character's script is slow, so two plain ranges come first: where those letters may be, and
# the commonest of them (Thai, kana, Han and Hangul).
_MAY_BE_LETTERS = "[^\0-\u0dff\u2000-\u2e7f]+"
_ONLY_LETTERS = "[ \u0e01-\u0e3a\u0e40-\u0e4eぁ-ゖァ-ヺー一-鿿가-힣]+"


def characters(text: str) -> str:
    return text.replace(" ", "")


def letters(text: str) -> str:
    """What two spellings of a word share, whatever their case and punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))


def word_count(text: str) -> int:
    return text.count(" ") + 1 if text else 0


def has_character_units(text: str) -> bool:
    if text.isascii():
        return False
    return any(_compiled(f"[{CHARACTER_UNITS}]").search(run[0]) for run in re.finditer(_MAY_BE_LETTERS, text))


def only_character_units(text: str) -> bool:
    """A quick test, which a text with a rare letter fails too."""
    return not text.isascii() and re.fullmatch(_ONLY_LETTERS, text) is not None


def mixed_units(text: str) -> list[str]:
    """Each character of a script that is scored by characters, and each word of any other."""
    if only_character_units(text):
        return list(characters(text))
    return _compiled(_MIXED_UNIT).findall(text) if has_character_units(text) else text.split()


def spoken_words(text: str) -> int:
    """Korean is scored by character but spaces its words. Where a script does not, a character is one."""
    return len(mixed_units(re.sub("[가-힣]+", "w", text)))


def mixed_slice(text: str, start: int, stop: int) -> str:
    """The text of those mixed units, with its spacing."""
    spans = _spans(text)[start:stop]
    return text[spans[0][0] : spans[-1][1]] if spans else ""


@lru_cache(maxsize=2)
def _spans(text: str) -> list[tuple[int, int]]:
    """Kept, because one long reference and its hypothesis are sliced many times in a row."""
    return [found.span() for found in _compiled(_MIXED_UNIT).finditer(text)]


@cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    import regex

    return regex.compile(pattern)
