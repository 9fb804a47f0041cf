"""Finds the few pairs that may hold a compound, for many pairs at once."""

from collections.abc import Iterator, Sequence
from operator import add, ne

import numpy as np

from earmark.arrays import Ints
from earmark.scoring.normalizers.english_numbers import DIGIT_WORDS
from earmark.scoring.normalizers.word_sums import Lexicon, WordSums, as_lines, batches, word_sums

_DIGIT_WORDS = Lexicon(DIGIT_WORDS)
_SCATTER = 0x9E3779B2
"""A key is twice a sum, plus its text's number times this, plus 1 in a run. 32 bits sort twice as fast."""


def with_possible_joins(
    refs: Sequence[str], hyps: Sequence[str], clips: Sequence[int], most_parts: int
) -> Iterator[int]:
    """Yields the clips where a run of words may spell one word of the other side, or a string of digits."""
    is_wrong = list(map(ne, refs, hyps))
    wrong = list(filter(is_wrong.__getitem__, clips))
    wrong_refs, wrong_hyps = (list(map(side.__getitem__, wrong)) for side in (refs, hyps))
    for batch in batches(map(add, map(len, wrong_refs), map(len, wrong_hyps))):
        pairs = _texts_with_joins(wrong_refs[batch] + wrong_hyps[batch], most_parts) % (
            batch.stop - batch.start
        )
        yield from (wrong[batch.start + pair] for pair in sorted(set(pairs.tolist())))


def _texts_with_joins(texts: list[str], most_parts: int) -> Ints:
    """Finds the texts that hold such a run. `texts` is the references, followed by their hypotheses."""
    text, _, first_bytes = words = word_sums(as_lines(texts))
    # Digits come before letters in ASCII, and other scripts have digits too.
    is_digit = (first_bytes.view(np.int8) <= ord("9")) | _DIGIT_WORDS.may_hold(words)
    return np.concatenate([texts_with_runs(words, most_parts), text[1:][is_digit[1:] & is_digit[:-1]]])


def texts_with_runs(words: WordSums, most_parts: int) -> Ints:
    """Finds the texts with a word that a run of the other side's words may spell."""
    text, sums, _ = words
    marks, doubled = np.arange(text[-1] + 1, dtype=np.uint32) * _SCATTER, sums << 1
    keys = [np.roll(marks, len(marks) // 2).take(text) + doubled]
    runs = marks.take(text) + doubled + 1
    for added in range(1, min(most_parts, len(sums))):
        runs = runs[:-1] + doubled[added:]
        keys.append(runs)
    # Once sorted, a run stands straight after the other side's word that it equals.
    ordered = np.concatenate(keys)
    ordered.sort()
    found = ordered[np.flatnonzero(ordered[1:] ^ ordered[:-1] == 1)]
    has_start = np.zeros(1 << 16, dtype=bool)
    has_start[found >> 16] = True
    likely = np.flatnonzero(has_start.take(keys[0] >> 16))
    is_found = found.take(found.searchsorted(keys[0][likely]), mode="clip") == keys[0][likely]
    spelled: Ints = text[likely[is_found]]
    return spelled
