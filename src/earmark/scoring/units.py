"""What normalised text is counted in, besides words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import compress, count
from operator import not_
from typing import TYPE_CHECKING

from earmark.scoring.normalizers.scripts import CHARACTER_SCORED

if TYPE_CHECKING:
    import regex

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
"""The scripts that are written without spaces, as a character class of the `regex` module."""

# The long-vowel mark belongs to both kana scripts, so Unicode files it under neither.
CHARACTER_UNITS = "".join(rf"\p{{{script}}}" for script in sorted(CHARACTER_SCORED)) + "ー"
_MIXED_UNIT = rf"[{CHARACTER_UNITS}]|[^\s{CHARACTER_UNITS}]+"
# Asking for a character's script is slow, so two plain ranges come first: where those letters may be, and
# the commonest of them (Thai, kana, Han and Hangul).
_MAY_BE_LETTERS = "[^\0-\u0dff\u1e00-\u2e7f]"
_COMMON_LETTERS = "\u0e01-\u0e3a\u0e40-\u0e4eぁ-ゖァ-ヺー一-鿿가-힣"
_plain = cache(re.compile)


def characters(text: str) -> str:
    return text.replace(" ", "")


def letters(text: str) -> str:
    """Reduces a text to its lower-case letters and digits, which two spellings of a word share."""
    return "".join(filter(str.isalnum, text.casefold()))


def word_count(text: str) -> int:
    return text.count(" ") + 1 if text else 0


def not_ascii(texts: Iterable[str]) -> Iterator[int]:
    """Yields the index of each text that has a character outside ASCII."""
    return compress(count(), map(not_, map(str.isascii, texts)))


def has_character_units(text: str) -> bool:
    if text.isascii() or not (first := _plain(_MAY_BE_LETTERS).search(text)):
        return False
    return only_character_units(first[0]) or bool(
        _compiled(f"[{CHARACTER_UNITS}]").search(text, first.start())
    )


def only_character_units(text: str) -> bool:
    """Tells quickly whether a text is all in scripts scored by character. A rare letter makes it False."""
    return not text.isascii() and _plain(f"[ {_COMMON_LETTERS}]+").fullmatch(text) is not None


def mixed_units(text: str) -> list[str]:
    """Splits a text into characters in the scripts scored by character, and into words elsewhere."""
    if text.isascii() or not _plain(_MAY_BE_LETTERS).search(text):
        return text.split()
    *parts, last = _plain(f"([^ {_COMMON_LETTERS}]+)").split(text)
    units: list[str] = []
    for common, other in zip(parts[::2], parts[1::2], strict=True):
        units += characters(common)
        units += other.split() if other.isascii() else _compiled(_MIXED_UNIT).findall(other)
    units += characters(last)
    return units


def mixed_sequence(text: str) -> Sequence[str]:
    """Returns the `mixed_units`, as one string if each is a character, which is quicker to make and align."""
    return characters(text) if only_character_units(text) else mixed_units(text)


def spoken_words(text: str) -> int:
    """Counts a text's words.

    Korean is counted by its spaces; in a script without them, each character is a word.
    """
    return len(mixed_units(re.sub("[가-힣]+", "w", text)))


def mixed_slice(text: str, start: int, stop: int) -> str:
    """Returns the text of those mixed units, with its spacing."""
    units = _with_spaces(text)[start:stop]
    return "".join(units).rstrip()


@lru_cache(maxsize=2)
def _with_spaces(text: str) -> list[str]:
    """Returns each mixed unit with the spaces after it.

    It is cached, since one long pair is sliced many times in a row.
    """
    return _compiled(rf"(?:[{_COMMON_LETTERS}]|{_MIXED_UNIT})\s*").findall(text)


@cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    import regex

    return regex.compile(pattern)
