"""What normalised text is counted in, besides words."""

import re
from collections import defaultdict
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
_OTHER_LETTERS = f"([^ {_COMMON_LETTERS}][^ {_COMMON_LETTERS}]*)"
_FIRST_STAND_IN = 0x10000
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
    *parts, last = _plain(_OTHER_LETTERS).split(text)
    units: list[str] = []
    for common, other in zip(parts[::2], parts[1::2], strict=True):
        units += characters(common)
        units += _uncommon_units(other)
    units += characters(last)
    return units


def mixed_sequence(text: str) -> Sequence[str]:
    """Returns the `mixed_units`, as one string if each is a character, which is quicker to make and align."""
    return characters(text) if only_character_units(text) else mixed_units(text)


def comparable_units(*texts: str) -> Sequence[Sequence[str]]:
    """Returns stand-ins for each text's `mixed_units`, which are equal where those are."""
    return one_character_each(*texts) if any(map(has_character_units, texts)) else list(map(str.split, texts))


def one_character_each(*texts: str) -> list[str]:
    """Returns each text with one character for each mixed unit. A word gets the same one throughout."""
    stand_ins: dict[str, str] = defaultdict(map(chr, count(_FIRST_STAND_IN)).__next__)
    found = []
    for parts in map(_plain(_OTHER_LETTERS).split, texts):
        parts[1::2] = ["".join(map(stand_ins.__getitem__, _uncommon_units(other))) for other in parts[1::2]]
        found.append(characters("".join(parts)))
    return found


def _uncommon_units(letters: str) -> list[str]:
    return letters.split() if letters.isascii() else _compiled(_MIXED_UNIT).findall(letters)


def spoken_words(text: str) -> int:
    """Counts a text's words.

    Korean is counted by its spaces; in a script without them, each character is a word.
    """
    return len(mixed_units(re.sub("[가-힣]+", "w", text)))


def mixed_slice(text: str, start: int, stop: int) -> str:
    """Returns the text of those mixed units, with its spacing."""
    return "".join(_with_spaces(text)[start:stop]).rstrip()


@lru_cache(maxsize=2)
def _with_spaces(text: str) -> list[str]:
    """Returns each mixed unit with the spaces after it.

    It is cached, since one long pair is sliced many times in a row.
    """
    if _plain(f"[ -~{_COMMON_LETTERS}]*").fullmatch(text):
        return _plain("(?:[!-~]+|[^ ]) *").findall(text)
    return _compiled(rf"(?:{_MIXED_UNIT})\s*").findall(text)


@cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    import regex

    return regex.compile(pattern)
