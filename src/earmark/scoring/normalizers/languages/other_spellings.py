"""The other ways to write the same words, in the languages that are scored by character.

Japanese kanji match their own kana, never other kanji of the same sound: 橋 (bridge) is not 箸 (chopsticks).
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from earmark.scoring.normalizers.languages.loanwords import spellings_of
from earmark.scoring.normalizers.languages.rules import FormsByKey
from earmark.scoring.normalizers.languages.shorthand import Shorthand

KANA_FILE = Path(__file__).with_name("ja-kana.txt")
TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_LATIN = "a-zà-ž"
_LATIN_PHRASE = re.compile(f"[{_LATIN}]+(?: [{_LATIN}]+){{0,3}}")
_VARYING = re.compile(f"[{_LATIN}ๆ][{_LATIN}]*.?")
_LONGEST_ACRONYM = 5
_LONGEST_NAME = 20
_THAI_REPEAT = re.compile("([ก-ๅ็-๎]{2,10})ๆ")
_KANJI = re.compile("[一-鿿]")
_KATAKANA = re.compile("[ァ-ヶ][ァ-ヶー]+")
_KATAKANA_LETTERS = frozenset(map(chr, TO_HIRAGANA))
_HIRAGANA = frozenset(map(chr, TO_HIRAGANA.values()))
_LONGEST_WORD = 4
# Technical writing drops the last mark of a long loanword: コンピューター, コンピュータ.
_LONG_LOANWORD = re.compile("([ァ-ヺー]{3,})ー(?![ァ-ヺ])")


class ComparedText(NamedTuple):
    """A normalised reference or hypothesis."""

    letters: str
    """A stretch of it, without spaces."""
    errors: Sequence[int]
    wrong: set[str]
    """The places of the errors there, and the letters at and beside them."""
    spaced: str
    """All of it with its spaces, which part Latin words."""

    @property
    def near_errors(self) -> str:
        """The letters from a little before the first error to a little after the last."""
        return self.letters[max(self.errors[0] - _LONGEST_WORD, 0) : self.errors[-1] + 2 * _LONGEST_WORD]


def may_be_spelled_otherwise(language: str | None, own: str, other: str) -> bool:
    """Tells quickly whether `other_spellings` may find anything in a normalised text."""
    if language not in ("ko", "th"):
        return language == "ja"
    return any(own.count(part) != other.count(part) for part in _VARYING.findall(own))


def other_spellings(
    language: str | None, letter_names: FormsByKey, own: ComparedText, other: ComparedText
) -> Iterator[Shorthand]:
    """Yields the wrong parts of one text, each with the spellings that the other may have for it."""
    if letter_names and not own.wrong.isdisjoint(letter_names):
        for phrase, letters in _latin_phrases(own.spaced):
            if letters in own.letters and not own.wrong.isdisjoint(letters):
                yield from _acronyms(phrase, letter_names)
                yield from _loanwords(phrase, own.letters, other) if language != "th" else ()
    # The Thai mark repeats the word before it, and nothing shows where that begins.
    for letters in _THAI_REPEAT.findall(own.letters) if "ๆ" in own.wrong else ():
        words = (letters[at:] for at in range(len(letters) - 1))
        yield from (Shorthand(f"{word}ๆ", frozenset([2 * word])) for word in words)
    for word in _LONG_LOANWORD.findall(own.letters) if "ー" in own.wrong else ():
        yield Shorthand(f"{word}ー", frozenset([word]))
    if language == "ja" and not _HIRAGANA.isdisjoint(other.wrong):
        yield from _in_hiragana(own.letters, own.wrong, other.letters)


def _acronyms(phrase: str, letter_names: FormsByKey) -> Iterator[Shorthand]:
    for word in phrase.split():
        if len(word) <= _LONGEST_ACRONYM and word.isascii():
            yield Shorthand(word, frozenset(map("".join, product(*map(letter_names.__getitem__, word)))))


@lru_cache(maxsize=2)  # A long pair is looked at one stretch at a time.
def _latin_phrases(text: str) -> set[tuple[str, str]]:
    return {(phrase, phrase.replace(" ", "")) for phrase in _LATIN_PHRASE.findall(text)}


def _loanwords(phrase: str, own: str, other: ComparedText) -> Iterator[Shorthand]:
    """Yields each Latin word with its local spelling. A name that is written both ways is said once."""
    words = [word for word in phrase.split() if len(word) > 2]
    missing = [word for word in words if own.count(word) > other.letters.count(word)]
    for word in missing:
        yield Shorthand(word, frozenset(spellings_of(word, other.near_errors)))
    letters = phrase.replace(" ", "")
    for local in spellings_of(phrase, own.partition(letters)[0][-_LONGEST_NAME:]) if missing else ():
        yield Shorthand(local + letters, frozenset([local]))


def _in_hiragana(text: str, wrong: set[str], other: str) -> Iterator[Shorthand]:
    found = []
    for word in () if _KATAKANA_LETTERS.isdisjoint(wrong) else _KATAKANA.findall(text):
        found.append((word, word.translate(TO_HIRAGANA)))
    for kanji in _KANJI.findall("".join(wrong)):
        start = -1
        while (start := text.find(kanji, start + 1)) >= 0:
            found += _opening_words(text[start : start + _LONGEST_WORD + 1])
    return (Shorthand(word, frozenset([kana])) for word, kana in found if kana in other)


@lru_cache(100_000)
def _opening_words(text: str) -> list[tuple[str, str]]:
    """Each opening word and its kana. The next character goes with both, or a stray kana would be a word."""
    return [
        (text[: end + 1], kana + text[end : end + 1])
        for end in range(1, min(_LONGEST_WORD, len(text)) + 1)
        for kana in _kana().get(text[:end], "").split()
    ]


@cache
def _kana() -> dict[str, str]:
    return dict(line.split(" ", 1) for line in KANA_FILE.read_text(encoding="utf-8").splitlines())
