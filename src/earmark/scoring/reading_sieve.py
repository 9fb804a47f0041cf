"""Finds the few pairs in which an error may be another reading, in a language that spaces its words.

Each word that may have another reading is hashed with its neighbours. Where a reference and its hypothesis
have the same sum of those hashes, no error touches such a word.
"""

from collections.abc import Iterator, Sequence
from operator import add

import numpy as np

from earmark.arrays import Mask
from earmark.scoring.compounds import MOST_PARTS
from earmark.scoring.join_sieve import texts_with_runs
from earmark.scoring.normalizers.word_sums import Lexicon, WordSums, as_lines, batches, word_sums

_SCATTER = 0x1E3779B97F4A7C15


def with_possible_readings(pieces: set[str], refs: Sequence[str], hyps: Sequence[str]) -> Iterator[int]:
    """Yields the places of the pairs that may have a compound, or an error at a number or one of `pieces`.

    A piece is a word, or two neighbours written as one.
    """
    lexicon = Lexicon(pieces)
    for batch in batches(map(add, map(len, refs), map(len, hyps))):
        lines = as_lines([*refs[batch], *hyps[batch]])
        words = word_sums(lines)
        found = _has_errors_at(lexicon, words)
        # So that "qu on" spells "qu'on".
        letters = word_sums(lines.replace(b"'", b"")) if b"'" in lines else words
        found[texts_with_runs(letters, MOST_PARTS) % len(found)] = True
        yield from (batch.start + np.flatnonzero(found)).tolist()


def _has_errors_at(lexicon: Lexicon, words: WordSums) -> Mask:
    """Compares the first half of the texts, which are the references, with the second."""
    texts, sums, first_bytes = words
    is_digit = (first_bytes >= ord("0")) & (first_bytes <= ord("9"))
    opens_piece = lexicon.may_hold(words._replace(sums=sums + np.roll(sums, -1)))
    places = np.flatnonzero(lexicon.may_hold(words) | opens_piece | is_digit)
    hashes, totals = np.zeros(len(places), dtype=np.int64), np.zeros(texts[-1] + 1, dtype=np.int64)
    for near in (places + step for step in (-1, 0, 1, 2)):
        hashes += sums.take(near, mode="wrap") * (texts.take(near, mode="wrap") == texts[places])
        hashes *= _SCATTER
        hashes ^= hashes >> 29
    np.add.at(totals, texts[places], hashes)
    differs: Mask = np.not_equal(*np.split(totals, 2))
    return differs
