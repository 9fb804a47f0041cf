"""English compounds, such as "health care" and "healthcare", and the user's own equivalences.

The hypothesis is respelled as the reference has it. So the reference's length stands, and the errors are
still a plain edit distance between two texts.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, count, islice, pairwise, product
from operator import add
from typing import TypeAlias

from rapidfuzz.distance import Levenshtein

from earmark.scoring.alignment import edits, list_edits
from earmark.scoring.join_sieve import with_possible_joins
from earmark.scoring.normalizers import digit_strings
from earmark.scoring.normalizers.equivalences import Equivalences
from earmark.scoring.normalizers.phrases import pieces, replace, spaced
from earmark.scoring.units import mixed_units
from earmark.transcript import Text, plain

WHOLE = 200
"""A pair of up to this many words is solved whole. A longer one is solved one stretch of errors at a time."""
SETTLED = 8
"""This many matching words in a row end a stretch."""
MOST_PARTS = 6
MOST_JOINS = 200
"""So many pairings are weighed against each other at a time."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These are words in their own right far more often than parts: "a part", "no table", "may be", "so on".
_GRAMMAR_WORDS = _words("""
    a an the no not nor or and but if as at is am are was were be been has had have do does did can may will
    must i me my he him his she her it its we us our you your they them their this that these those who so to
    of for with than then there here now""")
# Joins that hold one of those words and still mean the same.
_COMPOUNDS = _words("""
    today tomorrow tonight cannot nonetheless nevertheless notwithstanding noone into onto myself yourself
    yourselves himself herself itself ourselves themselves therefore thereby therein thereof thereupon
    thereafter hereby herein hereafter whoever whereas nowadays inasmuch insofar forever wherewith herewith
    forthwith goodwill whatnot awhile hereof""")
# Joins of other words that mean something else.
_ACCIDENTS = _words("""
    carpet cargo carrot carnation legend season capsize kidnap manslaughter justice office onion tenant
    friendship menswear comfortable restrain resign recover resent resort reform upon justin goon""")
# With other words, "in" changes the sense: "in sight", "in different". So do the endings: "post age".
_AFTER_IN = _words("side door doors box put land line flow flows house store bound patient coming service")
_ENDINGS = _words("age able ant ion ice ate")
_LETTER_PREFIXES = _words("e x t")
_NUMBER = re.compile(r"\d\d")

Join: TypeAlias = tuple[int, int, int, int]
"""Where a compound starts and ends in the reference, then in the hypothesis."""


def may_join(parts: Sequence[str]) -> bool:
    """Tells whether these words mean the same when they are written as one."""
    whole = "".join(parts)
    if not (whole.isascii() and whole.replace("'", "").isalnum()):
        return False
    if any(left[-1].isdigit() and right[0].isdigit() for left, right in pairwise(parts)):
        return False
    if whole in _COMPOUNDS or all(len(part.removesuffix("'s")) == 1 for part in parts):
        return True
    if whole in _ACCIDENTS or not _GRAMMAR_WORDS.isdisjoint(parts):
        return False
    if parts[-1] in _ENDINGS or (parts[0] == "in" and parts[1] not in _AFTER_IN):
        return False
    # A stray letter is a piece of a word, as in "cat s", unless it labels a number, as in "q 3".
    spelled_out = parts[1:] if parts[0] in _LETTER_PREFIXES else parts
    return any(map(str.isdigit, whole)) or all(len(part) > 1 for part in spelled_out)


def respellings(
    refs: Sequence[str],
    hyps: Sequence[str],
    clips: Sequence[int],
    sources: tuple[Sequence[Text | None], Sequence[Text | None]],
) -> list[tuple[int, str]]:
    """Returns each of `clips` whose hypothesis spells a compound otherwise, with its respelled text."""
    found = []
    for index in with_possible_joins(refs, hyps, clips, MOST_PARTS):
        hyp = hyps[index].split()
        written = plain(sources[0][index]), plain(sources[1][index])
        if (respelled := respell_compounds(refs[index].split(), hyp, written)) is not hyp:
            found.append((index, " ".join(respelled)))
    return found


def respell_compounds(ref: list[str], hyp: list[str], written: tuple[str, str] = ("", "")) -> list[str]:
    """Splits or joins the compounds in `hyp` that bring it closest to `ref`.

    If none do, returns `hyp` itself. `written` is the two texts before they were normalised.
    """
    result: list[str] = []
    done = 0
    for ref_start, ref_end, hyp_start, hyp_end in stretches_of_errors(ref, hyp):
        ref_words, hyp_words = ref[ref_start:ref_end], hyp[hyp_start:hyp_end]
        splits = ((c, d, a, b) for a, b, c, d in _joins(hyp_words, ref_words, written[0]))
        joins = [*_joins(ref_words, hyp_words, written[1]), *splits]
        for a, b, c, d in best_joins(ref_words, hyp_words, joins) if joins else ():
            result += hyp[done : hyp_start + c] + ref_words[a:b]
            done = hyp_start + d
    return result + hyp[done:] if done else hyp


def respell_equivalents(ref: str, hyp: str, same: Equivalences) -> str:
    """Puts the reference's equivalent form into `hyp` wherever that saves an error."""
    hyp_pieces = pieces(hyp)
    if ref == hyp or not any(same.forms.find(hyp_pieces)):
        return hyp
    ref_pieces = pieces(ref)
    wanted, parts = spaced(ref_pieces, ref), spaced(hyp_pieces, hyp)
    stretches = stretches_of_errors(ref_pieces, hyp_pieces, settled=SETTLED + 2 * same.longest, fewest=1)
    for ref_start, ref_end, hyp_start, hyp_end in stretches:
        sides = ref_pieces[ref_start:ref_end], hyp_pieces[hyp_start:hyp_end]
        pairs = product(*map(same.forms.find, sides))
        joins = [(a, b, c, d) for (one, a, b), (other, c, d) in pairs if one == other]
        joins = [(a, b, c, d) for a, b, c, d in joins if sides[0][a:b] != sides[1][c:d]]
        for a, b, c, d in best_joins(*sides, joins) if joins else ():
            form = "".join(wanted[ref_start + a : ref_start + b]).rstrip()
            replace(parts, hyp_start + c, hyp_start + d, form)
    # The pieces of a word can line up where the whole word does not.
    units = mixed_units(ref)
    return min("".join(parts), hyp, key=lambda text: len(edits(units, mixed_units(text))))


def stretches_of_errors(
    ref: Sequence[str], hyp: Sequence[str], settled: int = SETTLED, fewest: int = 2
) -> Iterator[Join]:
    """Yields the stretches in which two texts differ.

    Each takes in a few matching words, which may be parts of a compound that matched by chance.
    """
    if max(len(ref), len(hyp)) <= WHOLE:
        yield 0, len(ref), 0, len(hyp)
        return
    found = [(a, b) for _, a, b in list_edits(ref, hyp)] + [(len(ref) + settled, len(hyp) + settled)]
    margin = settled // 2 - 1
    first, start = 0, (max(found[0][0] - margin, 0), max(found[0][1] - margin, 0))
    for index, ((a, b), following) in enumerate(pairwise(found)):
        if following[0] - a >= settled:
            # Left as it is, a compound makes two errors or more.
            if index + 1 - first >= fewest:
                yield start[0], a + margin, start[1], b + margin
            first, start = index + 1, (following[0] - margin, following[1] - margin)
        elif index - first >= 5 * WHOLE:
            yield start[0], following[0], start[1], following[1]
            first, start = index + 1, following


def places_of_errors(line: str, phrase: str, gap: str, errors: Sequence[int]) -> list[tuple[int, int]]:
    """Where the phrase starts and ends, in words or else characters, each time that an error touches it."""
    places, at, length = [], -1, phrase.count(" ") + 1 if gap else len(phrase)
    while (at := line.find(gap + phrase + gap, at + 1)) >= 0:
        start = line.count(" ", 0, at) if gap else at
        if bisect_left(errors, start) < bisect_left(errors, start + length + 1):
            places.append((start, start + length))
    return places


def _joins(apart: list[str], joined: list[str], written: str) -> Iterator[Join]:
    """Yields each place where neighbouring words of `apart` spell one word of `joined`, from `written`."""
    if _NUMBER.search(" ".join(joined)):
        for start, end, whole in digit_strings(apart, written):
            yield from ((start, end, at, at + 1) for at, word in enumerate(joined) if word == whole)
    yield from word_joins(apart, joined, may_join)


def word_joins(
    apart: Sequence[str], joined: Sequence[str], may_join: Callable[[Sequence[str]], bool]
) -> Iterator[Join]:
    """Each place where neighbouring words of `apart`, which may be joined, spell one word of `joined`."""
    spelled = " ".join(joined)
    for start in compress(count(), map(spelled.__contains__, map(add, apart, apart[1:]))):
        for end in range(start + 2, min(start + MOST_PARTS, len(apart)) + 1):
            whole = "".join(apart[start:end])
            if whole not in spelled:
                break
            if whole in joined and may_join(apart[start:end]):
                yield from ((start, end, at, at + 1) for at, word in enumerate(joined) if word == whole)


def best_joins(ref: Sequence[str], hyp: Sequence[str], joins: list[Join]) -> list[Join]:
    """Picks the joins that leave the fewest errors.

    Where there are many, it weighs those that come first, keeps half of its choice and goes on from there.
    """
    chosen: list[Join] = [(0, 0, 0, 0)]
    joins = sorted(joins, key=_later_start)
    while True:
        _, ref_at, _, hyp_at = chosen[-1]
        rest = islice(joins, bisect_left(joins, max(ref_at, hyp_at), key=_later_start), None)
        nearest = list(islice((join for join in rest if join[0] >= ref_at and join[2] >= hyp_at), MOST_JOINS))
        found = _cheapest_path(ref, hyp, chosen[-1], nearest)
        if len(nearest) < MOST_JOINS:
            return chosen[1:] + found
        chosen += found[: len(found) // 2 + 1]
        if not found:
            joins = joins[joins.index(nearest[-1]) + 1 :]


def _later_start(join: Join) -> int:
    return max(join[0], join[2])


def _cheapest_path(ref: Sequence[str], hyp: Sequence[str], start: Join, joins: list[Join]) -> list[Join]:
    """The best joins to take after `start`. A join costs nothing, and between two lies an edit distance."""
    end = (len(ref), len(ref), len(hyp), len(hyp))
    paths: list[tuple[int, list[Join]]] = [(0, [start])]
    for join in [*sorted(joins), end]:
        fewest, best = len(ref) + len(hyp), [start]
        # The latest join is mostly the best to come from, and what it costs cuts the longer searches short.
        for cost, path in reversed(paths):
            _, ref_at, _, hyp_at = path[-1]
            if ref_at <= join[0] and hyp_at <= join[2] and cost <= fewest:
                between = ref[ref_at : join[0]], hyp[hyp_at : join[2]]
                if (total := cost + Levenshtein.distance(*between, score_cutoff=fewest - cost)) <= fewest:
                    fewest, best = total, path
        paths.append((fewest, [*best, join]))
    return paths[-1][1][1:-1]
