"""Finds the part of a long recording's reference that one stretch of its audio says."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from earmark.scoring.partial import nearest_part
from earmark.scoring.units import CHARACTER_UNITS, has_character_units

_TOKEN = regex.compile(rf"[{CHARACTER_UNITS}]|\w+(?:['’]\w+)?")
# Unrelated speech gets up to a fifth of its words right by chance, or a third of its characters.
_CHANCE_OF_A_WORD, _CHANCE_OF_A_CHARACTER = 0.22, 0.35
# So few words match almost anywhere.
_CHANCE_WORDS = 3
_RUN_ON_WORDS = 10


class _Passage(NamedTuple):
    beyond_chance: float
    """How many more of a hypothesis's words are right than chance explains."""
    start: int
    end: int
    surplus: int
    """How many more words the hypothesis has."""


class ReferenceIndex:
    """A long reference, in which to find the passage that a stretch's hypotheses are of."""

    def __init__(self, reference: str) -> None:
        self._text, self._tokens = reference, _tokens(reference)
        self._spans = [match.span() for match in _TOKEN.finditer(reference)]
        self._chance = _CHANCE_OF_A_CHARACTER if has_character_units(reference) else _CHANCE_OF_A_WORD

    def passage(self, hypotheses: Sequence[str]) -> str | None:
        """Returns the passage nearest to the surest hypothesis, widened to those of the others there."""
        found = [each for each in map(self._nearest, hypotheses) if each.beyond_chance > 0]
        if not found:
            return None
        surest = max(found)
        there = [each for each in found if each.start < surest.end and surest.start < each.end]
        first, stop = min(each.start for each in there), max(each.end for each in there)
        is_at_an_end = first == 0 or stop == len(self._tokens)
        if is_at_an_end and min(each.surplus for each in there) > _RUN_ON_WORDS:
            return None  # A partial reference starts or ends within this stretch.
        return self._text[self._spans[first][0] : self._spans[stop - 1][1]]

    def _nearest(self, hypothesis: str) -> _Passage:
        tokens = _tokens(hypothesis)
        start, end, errors = nearest_part(tokens, self._tokens)
        beyond_chance = (1 - self._chance) * len(tokens) - _CHANCE_WORDS - errors
        return _Passage(beyond_chance, start, end, len(tokens) - (end - start))


def _tokens(text: str) -> list[str]:
    return [token.casefold().replace("’", "'") for token in _TOKEN.findall(text)]
