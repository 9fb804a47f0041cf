"""Interleaves the tokens of people who speak at once so that they best fit another text.

Tokens come in groups, which stay in order. Within a group each voice's tokens stay in order, and the voices
interleave freely. The search reads the other text once, and keeps only the most promising states, so its time
is bounded however many speak. It is exact wherever there are no more states than it keeps.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from earmark.arrays import Ints, Mask
from earmark.scoring.compiling import fit_for
from earmark.scoring.numbering import as_letters

_PIECE = 300
"""A longer text is cut where that is sure, into pieces of a third of this or more."""
_LONGEST_PIECE = 2000
"""Past this many tokens a piece is cut even where that is not sure."""
_PASSES = 4
"""A cut inside a group may be wrong, so the pieces are cut anew and searched again, up to so many times."""
_SETTLED = 2
"""A cut between groups is sure if it has this many matches on each side."""
_MARGIN = 10
"""So many tokens on each side of an overlap are searched with it."""
_LONGEST_OTHER = 3 * _LONGEST_PIECE
"""A piece that faces more tokens than this, as in a loop, keeps its order."""
_STATES = (16, 256)
_WORK = 4096
"""The states kept are this over the square of the voices, within those bounds."""
_RANKS = 64
_SLOTS = 1021


class Voiced(NamedTuple):
    """Tokens in some order, as a number for each one's spelling, voice and group."""

    codes: Ints
    voices: Ints
    groups: Ints
    words: Ints
    """The written word that each comes from. Nobody speaks between the tokens of one word."""

    def at(self, places: Ints) -> "Voiced":
        return Voiced(*(column[places] for column in self))


def best_order(tokens: Voiced, other: Ints, orders: list[Ints]) -> Ints:
    """Finds the order of the tokens with the fewest edits to `other`, from the best of `orders`."""
    distinct = {each.tobytes(): each for each in orders}.values()
    order = min(orders, key=lambda each: len(distinct) > 1 and _distance(tokens.codes[each], other)).copy()
    doubts: list[int] = []
    for number in range(_PASSES):
        cuts, unsure = _cuts(tokens.at(order), other, doubts)
        is_settled = number > 0
        for (start, first), (stop, last) in pairwise(cuts):
            is_due = not number or any(start < at < stop for at in doubts)
            if is_due and (better := _improved(tokens.at(order[start:stop]), other[first:last])) is not None:
                order[start:stop] = order[start:stop][better]
                is_settled = False
        if is_settled or not (doubts := unsure):
            break
    return order


def follow(ranks: Ints, voices: Ints, groups: Ints) -> Ints:
    """Orders items by rank within their groups. One with a rank of -1 stays beside its voice's others."""
    by_voice = np.lexsort((voices, groups))
    own, places = ranks[by_voice], np.arange(len(ranks))
    runs = (groups * (voices.max(initial=0) + 1) + voices)[by_voice]
    before = np.maximum.accumulate(np.where(own >= 0, places, 0))
    after = np.minimum.accumulate(np.where(own >= 0, places, len(own) - 1)[::-1])[::-1]
    filled = np.where(runs[before] == runs, own[before], -1)
    filled = np.where((filled < 0) & (runs[after] == runs), own[after], filled)
    return by_voice[np.lexsort((filled, groups[by_voice]))]


def _cuts(tokens: Voiced, other: Ints, avoided: list[int]) -> tuple[list[tuple[int, int]], list[int]]:
    """Cuts both texts into pieces along their alignment. Also returns the cuts that are not sure."""
    size = len(tokens.codes)
    if size <= _PIECE:
        return [(0, 0), (size, len(other))], []
    runs = Levenshtein.opcodes(as_letters(tokens.codes), as_letters(other), score_hint=size // 8).as_list()
    tags, starts, stops, firsts, _ = map(np.array, zip(*runs, strict=True))
    run = np.repeat(np.arange(len(runs)), stops - starts)
    steps = np.arange(size) - starts[run]
    columns = firsts[run] + steps * (tags != "delete")[run]
    matches = np.minimum(steps, (stops - starts)[run] - steps) * (tags == "equal")[run]
    # No interleaving crosses a place between two groups, or in a group that has one voice.
    is_mixed = np.isin(tokens.groups, tokens.groups[1:][_changes_of_voice(tokens)])
    is_outside = ~is_mixed | (np.diff(tokens.groups, prepend=-1) != 0)
    is_sure = is_outside & (matches >= _SETTLED)
    merits = is_sure * size + matches + is_outside
    for at in avoided:
        near = slice(max(at - _PIECE, 0), at + _PIECE)
        merits[near] -= size * ~is_sure[near]
    is_clear = np.convolve(is_mixed, np.ones(2 * _MARGIN + 1), "same") == 0
    edges = np.array([0, *np.flatnonzero(is_sure & is_clear), size])
    holds_overlap = np.diff(np.concatenate([[0], np.cumsum(is_mixed)])[edges]) > 0
    cuts = set()
    for cut, stop in zip(edges[:-1][holds_overlap].tolist(), edges[1:][holds_overlap].tolist(), strict=True):
        cuts |= {cut, stop}
        while stop - cut > _PIECE:
            sure = np.flatnonzero(is_sure[cut + _PIECE // 3 : min(cut + _LONGEST_PIECE, stop)])
            if not len(sure) and stop - cut <= _LONGEST_PIECE:
                break
            first = cut + (_PIECE // 3 + int(sure[0]) if len(sure) else _LONGEST_PIECE // 2)
            last = min(first + (_PIECE if len(sure) else _LONGEST_PIECE) // 2, stop)
            cuts.add(cut := first + int(merits[first:last].argmax()))
    inner = [(at, int(columns[at])) for at in sorted(cuts - {0, size})]
    return [(0, 0), *inner, (size, len(other))], [at for at, _ in inner if not is_sure[at]]


def _changes_of_voice(tokens: Voiced) -> Mask:
    """Tells, for each token but the first, whether it follows another voice's in its own group."""
    changes: Mask = (np.diff(tokens.voices) != 0) & (np.diff(tokens.groups) == 0)
    return changes


def _distance(codes: Ints, other: Ints) -> int:
    return Levenshtein.distance(as_letters(codes), as_letters(other), score_hint=len(codes) // 8)


def _improved(tokens: Voiced, other: Ints) -> Ints | None:
    """Orders one piece with fewer edits, or as few and no more changes of voice, if it finds one."""
    if not _changes_of_voice(tokens).any() or len(other) > _LONGEST_OTHER:
        return None
    errors = _distance(tokens.codes, other)
    if not errors:
        return None
    voices, groups = (np.unique(each, return_inverse=True)[1] for each in (tokens.voices, tokens.groups))
    count = int(voices.max()) + 1
    # The tokens are laid out voice by voice, each voice ending in a place that holds no token.
    by_voice = np.argsort(voices, kind="stable")
    places = np.arange(len(voices)) + voices[by_voice]
    codes, group_at, words = np.full((3, len(voices) + count), -1)
    words[places] = tokens.words[by_voice]
    starts = np.flatnonzero((np.diff(words, prepend=-1) != 0) | (words < 0))
    resumes = starts[np.searchsorted(starts, np.arange(len(words)))]
    codes[places], group_at[places] = tokens.codes[by_voice], groups[by_voice]
    keys = voices[by_voice] * len(groups) + groups[by_voice]
    wanted = np.arange(groups.max() + 1)[:, None] + np.arange(count) * len(groups)
    floors = np.searchsorted(keys, wanted) + np.arange(count)
    states = int(np.clip(_WORK // count**2, *_STATES))
    weights = np.random.default_rng(0).integers(1 << 40, size=count)
    cells = len(other) * count * min(states, 2 ** len(voices)) * 4
    ranks = np.empty_like(voices)
    ranks[by_voice] = fit_for(_search, cells)(codes, group_at, floors, resumes, other, states, weights)[
        places
    ]
    order = follow(ranks, voices, groups)
    found = _distance(tokens.codes[order], other), _changes_of_voice(tokens.at(order)).sum()
    # The search keeps a voice's wrong words together, which may be one number, so a tie goes to it.
    is_better = found <= (errors, _changes_of_voice(tokens).sum()) and (np.diff(order) != 1).any()
    return order if is_better else None


def _search(  # noqa: C901 - Numba compiles it as one loop.
    codes: Ints, groups: Ints, floors: Ints, resumes: Ints, other: Ints, width: int, weights: Ints
) -> Ints:
    """Returns, for each place, the token of `other` that it is matched with or substituted by, or -1.

    A state is each voice's next place. It has gained 2 for each match and 1 for each substitution, and the
    edits are the two lengths less the gain. `floors` holds each voice's first place in or after each group,
    and `resumes` the first place at or after each one where a word starts.
    """
    size, voices = len(codes), floors.shape[1]
    # The most matches that each voice could still make if it were alone, which is what a state promises.
    promise = np.zeros((len(other) + 1, size + 1), dtype=np.int32)
    for b in range(len(other) - 1, -1, -1):
        for a in range(size - 1, -1, -1):
            matched = promise[b + 1, a + 1] + (codes[a] == other[b])
            promise[b, a] = max(matched, max(promise[b, a + 1], promise[b + 1, a])) if codes[a] >= 0 else 0

    heads = np.empty((2, width, voices), dtype=np.int64)
    gains, latest = np.zeros((2, width), dtype=np.int64), np.zeros((2, width), dtype=np.int64)
    heads[0, 0], live = floors[0], 1
    ends = np.flatnonzero(codes < 0).sum()
    parents, taken = np.empty((len(other), width), np.int16), np.empty((len(other), width), np.int16)
    # A move is its state, its voice, the place that it takes or -1, and its outlook.
    moves = np.empty((width * (2 * voices + 1), 4), dtype=np.int64)
    following, order = np.empty(size, dtype=np.int64), np.empty(len(moves), dtype=np.int64)
    seen, seen_at = np.empty(_SLOTS, dtype=np.int64), np.full(_SLOTS, -1)
    for b in range(len(other)):
        now, then, ahead, rest = b % 2, 1 - b % 2, promise[b + 1], len(other) - b - 1
        found = -1
        for a in range(size - 1, -1, -1):
            found = following[a] = -1 if codes[a] < 0 else a if codes[a] == other[b] else found
        count = best = 0
        for state in range(live):
            for option in range(2 * voices + 1):
                # Whoever spoke last is tried first, so that a tie keeps a phrase together.
                voice = latest[now, state] + option // 2
                voice -= voices * (voice >= voices)
                a = heads[now, state, voice]
                if option == 2 * voices:
                    a = -1
                elif option % 2 == 0:
                    a = following[a]
                    if a < 0:
                        continue
                elif codes[a] < 0 or codes[a] == other[b]:
                    continue
                outlook, left = gains[now, state] + (2 - option % 2) * (a >= 0), ends
                for each in range(voices):
                    head = heads[now, state, each]
                    if a >= 0:
                        head = a + 1 if each == voice else max(resumes[head], floors[groups[a], each])
                    outlook, left = outlook + ahead[head], left - head
                outlook += min(left, rest)
                moves[count, 0], moves[count, 1], moves[count, 2], moves[count, 3] = state, voice, a, outlook
                count, best = count + 1, max(best, outlook)

        starts = np.zeros(_RANKS + 2, dtype=np.int64)
        for move in range(count):
            starts[min(best - moves[move, 3], _RANKS) + 1] += 1
        starts = np.cumsum(starts)
        for move in range(count):
            rank = min(best - moves[move, 3], _RANKS)
            order[starts[rank]] = move
            starts[rank] += 1

        live = 0
        for move in order[:count]:
            state, voice, a, key = moves[move, 0], moves[move, 1], moves[move, 2], 0
            for each in range(voices):
                head = heads[now, state, each]
                if a >= 0:
                    head = a + 1 if each == voice else max(resumes[head], floors[groups[a], each])
                heads[then, live, each], key = head, key + head * weights[each]
            slot = key % _SLOTS
            while seen_at[slot] == b and seen[slot] != key:
                slot = (slot + 1) % _SLOTS
            if seen_at[slot] != b:
                seen[slot], seen_at[slot] = key, b
                gains[then, live] = gains[now, state] + (1 + (codes[a] == other[b])) * (a >= 0)
                latest[then, live], parents[b, live], taken[b, live] = voice, state, a
                live += 1
                if live == width:
                    break

    partners, state = np.full(size, -1), 0
    for b in range(len(other) - 1, -1, -1):
        if taken[b, state] >= 0:
            partners[taken[b, state]] = b
        state = parents[b, state]
    return partners
