"""Japanese words that are written in kanji by some and in hiragana by others, such as 全て and すべて.

Kanji match their own kana, never other kanji of the same sound: 橋 (bridge) is not 箸 (chopsticks).
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from earmark.scoring.normalizers.languages.in_words import InWords
from earmark.scoring.normalizers.languages.shorthand import Shorthand

KANA_FILE = Path(__file__).with_name("ja-kana.txt")
_KANJI = re.compile("[一-鿿]")
TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_KATAKANA_LETTERS = frozenset(map(chr, TO_HIRAGANA))
_KATAKANA = re.compile("[ァ-ヶ][ァ-ヶー]+")
_LONGEST_WORD = 4
# Technical writing drops the last mark of a long loanword: コンピューター, コンピュータ.
_LONG_LOANWORD = re.compile("([ァ-ヺー]{3,})ー(?![ァ-ヺ])")


class JapaneseInWords(InWords):
    """Japanese's rules."""

    spells_loanwords = True
    varying = re.compile(f"[a-zァ-ー]|{_KANJI.pattern}")

    def variants(self, text: str, wrong: set[str], spaced: str, other: str) -> list[Shorthand]:
        loanwords = _LONG_LOANWORD.findall(text) if "ー" in wrong else ()
        shortened = [Shorthand(f"{word}ー", frozenset([word])) for word in loanwords]
        katakana = _KATAKANA.findall(text) if _KATAKANA_LETTERS & wrong else ()
        in_hiragana = [Shorthand(word, frozenset([word.translate(TO_HIRAGANA)])) for word in katakana]
        return [
            *super().variants(text, wrong, spaced, other),
            *shortened,
            *in_hiragana,
            *self._in_kana(text, wrong),
        ]

    def _in_kana(self, text: str, wrong: set[str]) -> Iterator[Shorthand]:
        for kanji in _KANJI.findall("".join(wrong)):
            start = -1
            while (start := text.find(kanji, start + 1)) >= 0:
                yield from _opening_words(text[start : start + _LONGEST_WORD + 1])


@lru_cache(100_000)
def _opening_words(text: str) -> list[Shorthand]:
    """Each opening word's kana. The next character goes with them, or a stray kana would pass for a word."""
    found = []
    for end in range(1, min(_LONGEST_WORD, len(text)) + 1):
        if readings := _kana().get(text[:end]):
            following = text[end : end + 1]
            found.append(
                Shorthand(text[: end + 1], frozenset([kana + following for kana in readings.split()]))
            )
    return found


@cache
def _kana() -> dict[str, str]:
    return dict(line.split(" ", 1) for line in KANA_FILE.read_text(encoding="utf-8").splitlines())
