"""Finds the part of a long recording's reference that one stretch of its audio says."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import regex

from earmark.scoring.units import CHARACTER_UNITS

_TOKEN = regex.compile(rf"[{CHARACTER_UNITS}]|\w+(?:['’]\w+)?")
_ANCHOR = 3
# Unmatched words at an edge stand for as many reference words, but a loop must not pull in a passage.
_EDGE_TOKENS = 3
_SLACK = 30


class ReferenceIndex:
    def __init__(self, reference: str) -> None:
        self._text = reference
        self._spans = [match.span() for match in _TOKEN.finditer(reference)]
        self._tokens = _tokens(reference)
        self._places: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for place, anchor in enumerate(_anchors(self._tokens)):
            self._places[anchor].append(place)

    def passage(self, transcripts: Sequence[str]) -> str | None:
        """One passage for all the systems: from the first word that any of them found to the last."""
        heard = [_tokens(text) for text in transcripts]
        votes = Counter(
            (place - offset) // _SLACK
            for tokens in heard
            for offset, anchor in enumerate(_anchors(tokens))
            for place in self._places.get(anchor, ())
        )
        if not votes:
            return None
        origin = max(votes, key=lambda near: votes[near] + votes[near + 1]) * _SLACK
        longest = max(map(len, heard))
        first, stop = max(origin - longest - _SLACK, 0), origin + longest + 3 * _SLACK
        found = [span for tokens in heard if (span := _matched(tokens, self._tokens[first:stop]))]
        if not found:
            return None
        start, end = first + min(span[0] for span in found), first + max(span[1] for span in found)
        return self._text[self._spans[max(start, 0)][0] : self._spans[min(end, len(self._spans)) - 1][1]]


def _matched(tokens: list[str], window: list[str]) -> tuple[int, int] | None:
    blocks = SequenceMatcher(None, tokens, window, autojunk=False).get_matching_blocks()
    sure = [block for block in blocks if block.size >= _ANCHOR]
    if not sure:
        return None
    # A shorter match counts where it keeps step with a sure one; elsewhere it is chance.
    first, last = sure[0], sure[-1]
    first = next(b for b in blocks if b.size and abs((b.b - b.a) - (first.b - first.a)) <= 2)
    last = next(b for b in reversed(blocks) if b.size and abs((b.b - b.a) - (last.b - last.a)) <= 2)
    after = len(tokens) - last.a - last.size
    return first.b - min(first.a, _EDGE_TOKENS), last.b + last.size + min(after, _EDGE_TOKENS)


def _tokens(text: str) -> list[str]:
    return [token.casefold().replace("’", "'") for token in _TOKEN.findall(text)]


def _anchors(tokens: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(tokens[shift:] for shift in range(_ANCHOR)), strict=False)
