"""Cuts segments of any length into readable subtitle cues: two short lines, a few seconds, in order."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import regex
from rich.cells import cell_len

from earmark.arrays import Floats
from earmark.scoring.units import UNSPACED
from earmark.transcript import Seconds, Segment, Word

LONGEST: Seconds = 7.0
_COMFORTABLE: Seconds = 1.0
_SHORTEST: Seconds = 0.05

_TOKEN = regex.compile(
    rf" ?(?:\p{{Ps}}?[{UNSPACED}][\p{{M}}ー\p{{Pe}}\p{{Po}}]*|(?:(?! |[{UNSPACED}])\X){{1,30}})"
)
_LETTER = regex.compile(r"[\p{L}\p{N}]")
_CLAUSE_END = regex.compile(r"\p{Terminal_Punctuation}\p{P}*$")
# A break after a clause or at a pause is worth going this far from the middle, as a share of the whole.
_GOOD_BREAK = 0.25
_PAUSE: Seconds = 0.4


class Cue(NamedTuple):
    start: Seconds
    end: Seconds
    lines: tuple[str, ...]
    speaker: str | None = None


def cues_of(segments: Sequence[Segment], duration: Seconds, width: int) -> list[Cue]:
    """Returns the cues, in lines of `width` columns. A Chinese, Japanese or Korean character takes two."""
    in_order = sorted(segments, key=lambda each: each.start)
    drafts = [cue._replace(speaker=each.speaker) for each in in_order for cue in _split(_tokens(each), width)]
    cues: list[Cue] = []
    for draft, following in zip(drafts, [*(each.start for each in drafts[1:]), math.inf], strict=False):
        start = max(draft.start, cues[-1].end if cues else 0.0)
        end = min(max(draft.end, start + _COMFORTABLE), start + LONGEST, duration)
        # Where people talk at once, the later one waits rather than cutting the earlier one off.
        end = min(end, max(following, draft.end))
        cues.append(draft._replace(start=round(start, 3), end=round(max(end, start + _SHORTEST), 3)))
    return cues


def _tokens(segment: Segment) -> list[Word]:
    """Splits a segment into timed tokens, each with the space before it.

    Times are shared out by letters, since a system may cut its words otherwise.
    """
    texts = _TOKEN.findall(" ".join(segment.text.split()))
    words = segment.words or (Word(segment.text, segment.start, segment.end),)
    places, known = _shares(texts), _shares([word.text for word in words])
    edges = np.column_stack([known[:-1] + 1e-9, known[1:] - 1e-9]).ravel()
    times = np.maximum.accumulate([time for word in words for time in (word.start, word.end)])
    starts, ends = np.interp(places[:-1] + 1e-9, edges, times), np.interp(places[1:] - 1e-9, edges, times)
    return list(map(Word, texts, starts.tolist(), ends.tolist()))


def _shares(texts: Sequence[str]) -> Floats:
    """Returns how far through the letters each text starts, followed by 1."""
    totals = np.cumsum([0, *(len(_LETTER.findall(text)) + 1e-3 for text in texts)])
    shares: Floats = totals / (totals[-1] or 1)
    return shares


def _split(tokens: Sequence[Word], width: int) -> Iterator[Cue]:
    if not tokens:
        return
    start, end, whole = tokens[0].start, tokens[-1].end, _text(tokens)
    if len(tokens) == 1 or (cell_len(whole) <= width and end - start <= LONGEST):
        yield Cue(start, end, (whole,))
        return
    breaks = _breaks(tokens)
    for at in breaks if end - start <= LONGEST and cell_len(whole) <= 2 * width + 1 else ():
        lines = _text(tokens[:at]), _text(tokens[at:])
        if max(map(cell_len, lines)) <= width:
            yield Cue(start, end, lines)
            return
    yield from _split(tokens[: breaks[0]], width)
    yield from _split(tokens[breaks[0] :], width)


def _breaks(tokens: Sequence[Word]) -> list[int]:
    """Lists the places at which the tokens could be split in two, best first."""
    widths = list(accumulate(cell_len(token.text) + 1e-3 for token in tokens))

    def badness(at: int) -> float:
        before = tokens[at - 1]
        is_good = bool(_CLAUSE_END.search(before.text)) or tokens[at].start - before.end > _PAUSE
        return abs(widths[at - 1] / widths[-1] - 0.5) - _GOOD_BREAK * is_good

    return sorted(range(1, len(tokens)), key=badness)


def _text(tokens: Sequence[Word]) -> str:
    return "".join(token.text for token in tokens).strip()
