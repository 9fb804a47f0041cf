"""What makes the normalisers fast: each distinct token is worked out once, and so is each run of numbers.

A token becomes its words, each followed by a space, so a line is one join. A word whose reading depends on
its neighbours carries a mark. Marks are white space to `str.split`, so no token can hold one.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from earmark.scoring.normalizers.vocabulary import Vocabulary

Key = TypeVar("Key")

STARTS = "\x1f"
"""Marks a word that begins or continues a stretch."""
CONTINUES = "\x1e"
"""Marks a word that matters only after one that began a stretch, such as "and"."""
STRETCH = re.compile(f"{STARTS}[^ ]++ (?:[{STARTS}{CONTINUES}][^ ]++ )*+")

_MOST_ENTRIES = 500_000
_BATCH_TEXTS = 200
_FEW_TEXTS = 50


class Memo(dict[Key, str]):
    """A function's results as a dictionary, whose look-up costs a third of a cached call."""

    def __init__(self, compute: Callable[[Key], str]) -> None:
        self._compute = compute

    def __missing__(self, key: Key) -> str:
        if len(self) >= _MOST_ENTRIES:
            self.clear()
        value = self[key] = self._compute(key)
        return value


@dataclass(frozen=True, eq=False)
class TwoPassRules:
    """Normalises in two passes, each of which takes many texts at once."""

    mark: Callable[[str], str]
    """Gives a text's words, with their marks."""
    mark_token: Callable[[str], str]
    """Gives the same for one token. It is enough for a text in which no token `needs_context`."""
    needs_context: Callable[[str], object]
    settle: Callable[[str], str]
    """Reads the marked words in some lines, each of which is a text and ends with a line feed."""
    pair_needs_context: tuple[Callable[[str], object], Callable[[str], object]] | None = None
    """Tests for two tokens that need context only when they stand together."""

    def __call__(self, text: str) -> str:
        return self.settle(f"{self.mark(text)}\n")[:-2]

    def apply_to_all(self, texts: Sequence[str], vocabulary: Vocabulary) -> list[str]:
        """Normalises many texts, marking each distinct token once unless most texts need their context."""
        if len(texts) < _FEW_TEXTS:
            return self._text_by_text(texts)
        tokens = vocabulary.number(texts)
        others = tokens.having(self.needs_context)
        if self.pair_needs_context:
            others = list({*others, *tokens.having_pair(*self.pair_needs_context)})
        if 2 * len(others) > len(texts):
            return self._text_by_text(texts)
        marked = vocabulary.results(self._token_or_end, object, tokens.distinct)
        found: list[str] = []
        for start, stop in pairwise([*tokens.starts[::_BATCH_TEXTS].tolist(), len(tokens.numbers)]):
            found += self._settled("".join(marked.take(tokens.numbers[start:stop]).tolist()))
        for index, text in zip(others, self._text_by_text([texts[at] for at in others]), strict=True):
            found[index] = text
        return found

    def _text_by_text(self, texts: Sequence[str]) -> list[str]:
        found: list[str] = []
        for first in range(0, len(texts), _BATCH_TEXTS):
            found += self._settled("\n".join([*map(self.mark, texts[first : first + _BATCH_TEXTS]), ""]))
        return found

    def _token_or_end(self, token: str) -> str:
        return self.mark_token(token) if token else "\n"

    def _settled(self, lines: str) -> list[str]:
        return list(map(str.rstrip, self.settle(lines).split("\n")[:-1]))
