"""Links each normalised token to the written words that it came from.

A normaliser turns a whole text into another, and keeps no links, which is what makes it fast. They are found
here on demand, for any normaliser: words and tokens are cut into the smallest groups that normalise to each
other, so `twenty five` is linked to `25`, and a filler to nothing.
"""

from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from rapidfuzz.distance import Levenshtein

from earmark.arrays import Floats, Ints, Mask
from earmark.scoring.units import characters, mixed_units
from earmark.transcript import AnySegment, AnyWord, Segment, Text, as_transcript
from earmark.turns import with_text, words_of

NormalizeAll: TypeAlias = Callable[[Sequence[str]], list[str]]
CountErrors: TypeAlias = Callable[[Sequence[str], Sequence[str]], Ints]
"""Scores pairs of texts, given as references and hypotheses."""
_Result = TypeVar("_Result")

_LONGEST_GROUP = 64
"""A longer run of words that all depend on their neighbours, such as a loop of digits, stays one group."""


class _CutPoint(NamedTuple):
    """A place at which both texts can be cut: so many words, and so many characters of the tokens."""

    word: int
    character: int


@dataclass(frozen=True, eq=False)
class Tokens:
    """The normalised tokens of one text, each linked to the written words that it came from."""

    texts: Sequence[str]
    source_text: str
    segments: Sequence[AnySegment]
    """The source's turns. Plain text is one."""
    written: Sequence[str]
    """The source's words, as written."""
    turns: Ints
    """For each written word, the index of its segment."""
    first: Ints
    stop: Ints
    """For each token, the range of written words that it came from."""

    def spelling(self, start: int, stop: int) -> str:
        """Returns those tokens as their source wrote them."""
        if start >= stop:
            return ""
        return "".join(self._spaced[self.first[start] : self.stop[stop - 1]]).strip()

    @cached_property
    def _spaced(self) -> list[str]:
        """Each word, after a space if the source's text has one there. Whisper times `$1` and `.75` apart."""
        whole = self.source_text.split()
        is_new = np.isin(_lengths_before(list(map(characters, self.written)))[:-1], _lengths_before(whole))
        return [
            " " * new + word if word else "" for word, new in zip(self.written, is_new.tolist(), strict=True)
        ]

    def source(self, index: int) -> Sequence[AnyWord]:
        """Returns the words that one token came from, with their times, tags and readings."""
        return self.words[self.first[index] : self.stop[index]]

    @cached_property
    def words(self) -> list[AnyWord]:
        return [word for segment in self.segments for word in segment.words or words_of([segment.text])]

    @cached_property
    def speakers(self) -> list[str | None]:
        """Who said each token."""
        return [self.segments[turn].speaker for turn in self.turns[self.first].tolist()]

    @cached_property
    def is_measured(self) -> Mask:
        """For each token, whether the source states both its start and its end."""
        timed = np.array([word.start is not None for word in self.words], dtype=bool)
        shared = np.zeros(len(self.texts), dtype=bool)
        shared[1:] = self.first[1:] < self.stop[:-1]
        shared[:-1] |= shared[1:]
        measured: Mask = timed[self.first] & timed[self.stop - 1] & ~shared
        return measured

    @cached_property
    def bounds(self) -> Floats | None:
        """For each token, times that surely hold it: its own if measured, else its segment's."""
        if self.spans is None:
            return None
        turns = np.array([(segment.start, segment.end) for segment in self.segments], dtype=np.float64)
        return np.where(self.is_measured[:, None], self.spans, turns[self.turns[self.first]])

    @cached_property
    def spans(self) -> Floats | None:
        """Each token's start and end, or None where the segments have no times.

        Tokens of one word share its time by their lengths, as do the untimed words of a segment.
        """
        if not (self.texts and self.written) or any(segment.start is None for segment in self.segments):
            return None
        words = word_spans(self.segments, self.written, self.turns)
        starts, ends = words[self.first, 0], words[self.stop - 1, 1]
        is_new = np.concatenate([[True], np.diff(self.first) > 0])
        group = np.cumsum(is_new) - 1
        lengths = np.array([len(text) for text in self.texts])
        before = np.cumsum(lengths) - lengths
        before -= before[is_new][group]
        pace = (ends - starts) / np.bincount(group, lengths)[group]
        return np.stack([starts + before * pace, starts + (before + lengths) * pace], axis=1)


def link_tokens(
    source: Text | None,
    tokens: Sequence[str],
    normalize_all: NormalizeAll,
    count_errors: CountErrors | None = None,
) -> Tokens:
    """Links the words, characters or mixed units of a normalised text to the words of its source."""
    transcript = with_text(as_transcript(source))
    segments = transcript.segments or (Segment(transcript.text, None, None),)
    written, turns = written_words(segments)
    if written == tokens:
        first = np.arange(len(written))
        return Tokens(tokens, transcript.text, segments, written, turns, first, first + 1)
    cuts = _cuts(written, tokens, normalize_all)
    if count_errors and len(segments) > 1:
        turn_starts = [
            at for at, pair in enumerate(pairwise(segments), 1) if pair[0].speaker != pair[1].speaker
        ]
        cuts = _cut_between_speakers(cuts, turns.searchsorted(turn_starts), written, tokens, count_errors)
    cuts = cuts.T
    edges = _lengths_before(tokens)
    first = cuts[0][np.searchsorted(cuts[1], edges[:-1], side="right") - 1]
    stop = cuts[0][np.searchsorted(cuts[1], edges[1:], side="left")]
    # A token with no word of its own, as from a reading that adds words, goes with its neighbour.
    first = np.minimum(first, len(written) - 1).clip(0)
    stop = np.maximum(stop, first + bool(written))
    return Tokens(tokens, transcript.text, segments, written, turns, first, stop)


def written_words(segments: Sequence[AnySegment]) -> tuple[list[str], Ints]:
    """Returns the words as written, and the index of each one's segment."""
    by_turn = [[word.text for word in segment.words] or segment.text.split() for segment in segments]
    return list(chain.from_iterable(by_turn)), np.repeat(np.arange(len(segments)), list(map(len, by_turn)))


def _cuts(written: Sequence[str], tokens: Sequence[str], normalize_all: NormalizeAll) -> Ints:
    """Lists, in order, every place between two written words that is also a place in the tokens.

    Each row is a `_CutPoint`.
    """
    distinct = list(set(written))
    normal = dict(zip(distinct, normalize_all(distinct), strict=True))
    alone, target = list(map(normal.__getitem__, written)), "".join(tokens)
    spelt = _each_once(characters, alone)
    if "".join(spelt) == target:
        return np.column_stack([np.arange(len(written) + 1), _lengths_before(spelt)])
    sure = _cuts_between_matches(alone, tokens)
    gaps = np.flatnonzero(np.diff(sure[:, 0]) > 1)
    windows = [
        (_CutPoint(*start), _CutPoint(*end)) for start, end in sure[np.add.outer(gaps, [0, 1])].tolist()
    ]
    sides = [
        " ".join(side)
        for start, end in windows
        for word in _tried(start, end)
        for side in (written[start.word : word], written[word : end.word])
    ]
    normalized = map(characters, normalize_all(sides))
    cuts = []
    for start, end in windows:
        wanted = target[start.character : end.character]
        tried = [(word, next(normalized), next(normalized)) for word in _tried(start, end)]
        inner = [_CutPoint(word, len(before)) for word, before, after in tried if before + after == wanted]
        done = 0
        for word, at in inner or _cuts_at_edges(spelt, start.word, end.word, wanted):
            if at >= done:
                cuts.append(_CutPoint(word, start.character + (done := at)))
    return _in_order([sure, np.array(cuts, dtype=np.int64).reshape(-1, 2)])


def _cut_between_speakers(
    cuts: Ints, changes: Ints, written: Sequence[str], tokens: Sequence[str], count_errors: CountErrors
) -> Ints:
    """Adds a cut at each change of speaker that lies within a group, where both parts then read best.

    Such a group was respelled as the reference has it, as `456 456` is when a code is read back.
    """
    edges = _lengths_before(tokens)
    for word in np.setdiff1d(changes[changes < len(written)], cuts[:, 0]).tolist():
        after = int(cuts[:, 0].searchsorted(word))
        (first, stop), (start, end) = (
            cuts[after - 1 : after + 1, 0],
            edges.searchsorted(cuts[after - 1 : after + 1, 1]),
        )
        if 1 < end - start <= _LONGEST_GROUP:
            places = range(start, end + 1)
            said = [" ".join(part) for at in places for part in (tokens[start:at], tokens[at:end])]
            errors = count_errors(
                said, [" ".join(written[first:word]), " ".join(written[word:stop])] * len(places)
            )
            best = edges[places[errors.reshape(-1, 2).sum(axis=1).argmin()]]
            cuts = np.insert(cuts, after, [word, np.clip(best, *cuts[after - 1 : after + 1, 1])], axis=0)
    return cuts


def _cuts_between_matches(alone: Sequence[str], tokens: Sequence[str]) -> Ints:
    """Finds the two ends, and the cuts between words that normalise alone as they do in the text."""
    split: Callable[[str], Sequence[str]] = characters if set(map(len, tokens)) <= {1} else mixed_units
    units, targets = _each_once(split, alone), list(chain.from_iterable(_each_once(split, tokens)))
    units_before, offsets = _lengths_before(units), _lengths_before(targets)
    places = np.full(units_before[-1] + 1, -1)
    found = Levenshtein.editops(list(chain.from_iterable(units)), targets, score_hint=len(targets) // 64)
    for block in found.as_matching_blocks():
        places[block.a + 1 : block.a + block.size] = np.arange(block.b + 1, block.b + block.size)
    words = np.flatnonzero(places[units_before] >= 0)
    inner = np.column_stack([words, offsets[places[units_before[words]]]])
    return _in_order([np.array([[0, 0], [len(alone), offsets[-1]]]), inner])


def _each_once(function: Callable[[str], _Result], texts: Sequence[str]) -> list[_Result]:
    results = {text: function(text) for text in set(texts)}
    return list(map(results.__getitem__, texts))


def _lengths_before(items: Sequence[Sized]) -> Ints:
    """Sums the lengths before each item, and then those of all."""
    return np.cumsum(np.fromiter(chain([0], map(len, items)), np.int64, len(items) + 1))


def _in_order(parts: Sequence[Ints]) -> Ints:
    cuts = np.concatenate(parts)
    ordered: Ints = cuts[np.lexsort(cuts.T[::-1])]
    return ordered


def _tried(start: _CutPoint, end: _CutPoint) -> range:
    """The places between two cuts at which both sides are normalised anew."""
    return range(start.word + 1, end.word) if end.word - start.word <= _LONGEST_GROUP else range(0)


def _cuts_at_edges(spelt: Sequence[str], first: int, stop: int, wanted: str) -> list[_CutPoint]:
    """Finds the cuts around words that the tokens leave out, or give in another reading."""
    cuts, start, end = [], 0, len(wanted)
    while first + 1 < stop and start < end and wanted.startswith(spelt[first], start):
        first, start = first + 1, start + len(spelt[first])
        cuts.append(_CutPoint(first, start))
    while first + 1 < stop and start < end and wanted.endswith(spelt[stop - 1], start, end):
        stop, end = stop - 1, end - len(spelt[stop - 1])
        cuts.append(_CutPoint(stop, end))
    return sorted(cuts)


def word_spans(segments: Sequence[AnySegment], written: Sequence[str], turns: Ints) -> Floats:
    """Returns each word's start and end. Untimed words share the time between their neighbours by length."""
    # All the times lie in one row: each segment's start, its words' starts and ends, and its end.
    numbers = np.arange(len(segments))
    firsts, stops = (np.searchsorted(turns, numbers, side) for side in ("left", "right"))
    opens, closes, starts = (
        2 * (firsts + numbers),
        2 * (stops + numbers) + 1,
        2 * (np.arange(len(turns)) + turns) + 1,
    )
    times, widths = np.full(closes[-1] + 1, np.nan), np.zeros(closes[-1] + 1)
    times[opens], times[closes] = [each.start for each in segments], [each.end for each in segments]
    own = starts[np.array([bool(each.words) for each in segments])[turns]]
    words = [word for each in segments for word in each.words]
    times[own], times[own + 1] = [word.start for word in words], [word.end for word in words]
    widths[opens], widths[starts + 1] = 1, np.fromiter(map(len, written), np.int64, len(written)).clip(1)
    edges, known = np.cumsum(widths), ~np.isnan(times)
    times = np.where(known, times, np.interp(edges, edges[known], times[known]))
    return np.stack([times[starts], times[starts + 1]], axis=1)
