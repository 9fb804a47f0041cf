"""Tells which token of one side stands for which of the other."""

from collections.abc import Sequence

import numpy as np

from earmark.arrays import Ints
from earmark.scoring.alignment import list_edits
from earmark.scoring.numbering import as_letters
from earmark.scoring.speakers.assignment import best_pairs
from earmark.scoring.speakers.interleaving import Voiced


def aligned_places(reference: Sequence[str], hypothesis: Sequence[str]) -> tuple[Ints, Ints]:
    """Aligns two texts, and returns the places in each of the tokens that are right or substituted."""
    here, there = np.ones(len(reference), dtype=bool), np.ones(len(hypothesis), dtype=bool)
    found = list_edits(reference, hypothesis)
    here[[at for tag, at, _ in found if tag == "delete"]] = False
    there[[at for tag, _, at in found if tag == "insert"]] = False
    return np.flatnonzero(here), np.flatnonzero(there)


def by_their_speakers(tokens: Voiced, other_codes: Ints, other_voices: Ints) -> Ints:
    """Returns an order with the same text, in which one word that two say at once is the right one's.

    The text cannot tell the two apart, so the other side's speakers do. Each voice keeps its own order.
    """
    order = np.arange(len(tokens.codes))
    if not other_voices.any() or not len(order):
        return order
    here, there = aligned_places(as_letters(tokens.codes), as_letters(other_codes))
    shared = np.zeros((tokens.voices.max() + 1, other_voices.max() + 1), dtype=np.int64)
    np.add.at(shared, (tokens.voices[here], other_voices[there]), 1)
    partners = np.full(shared.shape[1], -1)
    rows, columns = best_pairs(shared)
    partners[columns] = rows
    voices, wanted = tokens.voices.copy(), partners[other_voices[there]]
    is_doubtful = (wanted != voices[here]) & (np.bincount(tokens.words)[tokens.words[here]] == 1)
    waiting: dict[tuple[int, ...], int] = {}
    for at, voice in zip(here[is_doubtful].tolist(), wanted[is_doubtful].tolist(), strict=True):
        word, own = (tokens.groups[at], tokens.codes[at]), voices[at]
        earlier = waiting.pop((*word, voice, own), None)
        if earlier is None or np.isin(voices[earlier + 1 : at], [voice, own]).any():
            waiting[*word, own, voice] = at
        else:
            for column in (order, voices):
                column[[earlier, at]] = column[[at, earlier]]
    return order
