"""The other ways to write the same words, in the languages that are scored by character.

Japanese kanji match their own kana, never other kanji of the same sound: 橋 (bridge) is not 箸 (chopsticks).
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

from earmark.scoring.normalizers.languages.loanwords import is_romanized, spellings_of
from earmark.scoring.normalizers.languages.rules import rules_of
from earmark.scoring.normalizers.languages.shorthand import Shorthand

KANA_FILE = Path(__file__).with_name("ja-kana.txt")
PLACES_FILE = KANA_FILE.with_name("ja-places.txt")
TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_LATIN = "a-zà-ž"
_LATIN_PHRASE = re.compile(f"[{_LATIN}][{_LATIN}]*(?: [{_LATIN}]+){{0,3}}")
_WITH_LATIN = "ja", "ko", "th"
_LONGEST_ACRONYM = 5
_LONGEST_NAME = 20
_LONGEST_REPEATED = 10
_MARGIN = 8
_BEFORE = (-1).__add__
_KANJI_RUN = re.compile("[一-鿿]{2,12}")
_KATAKANA = re.compile("[ァ-ヶ][ァ-ヶー]+")
_LONGEST_WORD = 4
# Technical writing drops the last mark of a long loanword: コンピューター, コンピュータ.
_LONG_LOANWORD = re.compile("([ァ-ヺー]{3,})ー(?![ァ-ヺ])")


class ComparedText(NamedTuple):
    """A normalised reference or hypothesis."""

    letters: str
    """A stretch of it, without spaces."""
    errors: Sequence[int]
    """The place there of each edit, in the same order as in the other text."""
    spaced: str
    """All of it with its spaces, which part Latin words."""
    numbers: Sequence[Shorthand]
    """What it had in digits."""


def may_be_spelled_otherwise(language: str | None, ref: str, hyp: str) -> bool:
    """Tells quickly whether `other_spellings` may find anything in either of two normalised texts."""
    if language not in ("ko", "th"):
        return language == "ja"
    ours, theirs = ref.encode("ascii", "ignore"), hyp.encode("ascii", "ignore")
    return ours.split() != theirs.split() or _before_repeats(ref) != _before_repeats(hyp)


def _before_repeats(text: str) -> list[str]:
    return [part.rstrip()[-1:] for part in text.split("ๆ")[:-1]] if "ๆ" in text else []


def other_spellings(language: str | None, own: ComparedText, other: ComparedText) -> list[Shorthand]:
    """Returns the wrong parts of one text, each with the spellings that the other may have for it."""
    text, found = own.letters, []
    for phrase in set(_latin_phrases(own.spaced)) if language in _WITH_LATIN else ():
        letters = phrase.replace(" ", "")
        if (start := text.find(letters)) >= 0 and (opposite := _opposite(start, letters, own, other)):
            found += _acronyms(language, phrase)
            found += _loanwords(phrase, text, other.letters, opposite)
    if "ๆ" in text:
        found += _repeats(own, other.letters)
    if language == "ja":
        found += _in_kana(own, other.letters)
    return found


def _opposite(start: int, letters: str, own: ComparedText, other: ComparedText) -> str:
    """The other text where it differs from these letters, with a few more characters on each side."""
    first = bisect_left(own.errors, start)
    last = bisect_right(own.errors, own.letters.rfind(letters) + len(letters)) - 1
    if first > last:
        return ""
    return other.letters[max(other.errors[first] - _MARGIN, 0) : other.errors[last] + _MARGIN]


def _repeats(own: ComparedText, other: str) -> Iterator[Shorthand]:
    """The Thai mark repeats the word before it, and nothing shows where that begins."""
    end = 0
    while (end := own.letters.find("ๆ", end + 1)) > 0:
        for start in range(max(end - _LONGEST_REPEATED, 0), end - 1):
            if 2 * (word := own.letters[start:end]) in other:
                yield Shorthand(f"{word}ๆ", frozenset([2 * word]))


@lru_cache(100_000)
def _acronyms(language: str, phrase: str) -> list[Shorthand]:
    names = rules_of(language).letter_names
    return [
        Shorthand(word, frozenset(map("".join, product(*map(names.__getitem__, word)))))
        for word in phrase.split()
        if len(word) <= _LONGEST_ACRONYM and word.isascii()
    ]


@lru_cache(maxsize=2)  # A long pair is looked at one stretch at a time.
def _latin_phrases(text: str) -> list[str]:
    return _LATIN_PHRASE.findall(text)


def _loanwords(phrase: str, own: str, other: str, opposite: str) -> Iterator[Shorthand]:
    """Yields each Latin word with its local spelling. A name that is written both ways is said once."""
    missing = [word for word in phrase.split() if len(word) > 2 and own.count(word) > other.count(word)]
    for word in missing:
        if spellings := spellings_of(word, opposite) | _places_called(word, opposite):
            yield Shorthand(word, spellings)
    letters = phrase.replace(" ", "")
    for local in spellings_of(phrase, own.partition(letters)[0][-_LONGEST_NAME:]) if missing else ():
        yield Shorthand(local + letters, frozenset([local]))


@lru_cache(100_000)
def _places_called(latin: str, text: str) -> frozenset[str]:
    """Returns the places that a text has in kanji, and whose names those Latin letters spell: 大阪, Osaka."""
    runs = _KANJI_RUN.findall(text)
    words = {run[start:end] for run in runs for start, end in combinations(range(len(run) + 1), 2)}
    return frozenset(
        word
        for word in words
        for name in _readings_in(PLACES_FILE).get(word, "").split()
        if is_romanized(latin, name)
    )


def _in_kana(own: ComparedText, other: str) -> list[Shorthand]:
    """Returns the wrong Japanese words that the other text has in hiragana, or without a long mark."""
    text, found, has_katakana = own.letters, [], False
    for at in {*own.errors, *map(_BEFORE, own.errors)}:
        letter = text[at : at + 1]
        if "一" <= letter <= "鿿":
            found += _opening_words(text[at : at + _LONGEST_WORD + 1])
        elif letter == "ー":
            found += [(f"{word}ー", word) for word in _LONG_LOANWORD.findall(text)]
        elif "ァ" <= letter <= "ヶ":
            has_katakana = True
    if has_katakana:
        found += map(_with_hiragana, _KATAKANA.findall(text))
    return [Shorthand(word, frozenset([kana])) for word, kana in found if kana in other] if found else []


@lru_cache(100_000)
def _with_hiragana(word: str) -> tuple[str, str]:
    return word, word.translate(TO_HIRAGANA)


@lru_cache(100_000)
def _opening_words(text: str) -> list[tuple[str, str]]:
    """Each opening word and its kana. The next character goes with both, or a stray kana would be a word."""
    return [
        (text[: end + 1], kana + text[end : end + 1])
        for end in range(1, min(_LONGEST_WORD, len(text)) + 1)
        for kana in _readings_in(KANA_FILE).get(text[:end], "").split()
    ]


@cache
def _readings_in(file: Path) -> dict[str, str]:
    return dict(line.split(" ", 1) for line in file.read_text(encoding="utf-8").splitlines())
