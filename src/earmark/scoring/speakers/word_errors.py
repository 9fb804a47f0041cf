"""Word errors that heed the speaker: cpWER, tcpWER, WDER, and words at the wrong time."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from earmark.arrays import Floats, Ints
from earmark.scoring.metrics.base import Pairs, Places
from earmark.scoring.metrics.speaker_rates import TIME_COLLAR, WORD_TOLERANCE, ClipErrors
from earmark.scoring.numbering import as_letters
from earmark.scoring.speakers.assignment import best_pairs
from earmark.scoring.speakers.conversation import Conversation, Speech
from earmark.scoring.speakers.matching import aligned_places
from earmark.scoring.speakers.time_constraint import aligned_in_time, gain_in_time

Aligned: TypeAlias = tuple[Ints, Ints]
"""The places, in the reference and in the hypothesis, of tokens that are right or substituted."""
_NONE = np.empty(0, dtype=np.int64)


def cp_errors(pairs: Pairs, index: int) -> ClipErrors:
    """Joins each speaker's words, and pairs the speakers so that the edits are fewest."""
    conversation = Conversation.of(pairs, index)
    sides = conversation.reference, conversation.hypothesis
    places = [side.by_speaker() for side in sides]
    # RapidFuzz is quicker still on the first 256 letters, so those go to the commonest words.
    ranks = np.argsort(np.argsort(-np.bincount(np.concatenate([side.codes for side in sides]))))
    references, hypotheses = (
        [as_letters(ranks[side.codes[each]]) for each in own] for side, own in zip(sides, places, strict=True)
    )
    unpaired = np.add.outer(*(np.array(list(map(len, each)), dtype=np.int64) for each in places))
    gains = unpaired - cdist(references, hypotheses, scorer=Levenshtein.distance, dtype=np.int64)

    def align(row: int, column: int) -> Aligned:
        here, there = aligned_places(references[row], hypotheses[column])
        return places[0][row][here], places[1][column][there]

    return _errors(*sides, _paired(gains, align))


def tcp_errors(pairs: Pairs, index: int) -> ClipErrors:
    """Counts as `cp_errors` does, but aligns a word only with one that is within the collar of it."""
    conversation = Conversation.of(pairs, index)
    reference, hypothesis = conversation.reference, conversation.hypothesis
    if reference.tokens.spans is None or hypothesis.tokens.spans is None:
        return _errors(reference, hypothesis, [])
    reach = reference.tokens.spans + np.array([-TIME_COLLAR, TIME_COLLAR])
    middles = hypothesis.tokens.spans.mean(axis=1)
    places = reference.by_speaker(), hypothesis.by_speaker()
    references = [(reference.codes[each], reach[each]) for each in places[0]]
    hypotheses = [(hypothesis.codes[each], middles[each]) for each in places[1]]
    gains = np.array([[gain_in_time(*one, *other) for other in hypotheses] for one in references])

    def align(row: int, column: int) -> Aligned:
        here, there = aligned_in_time(*references[row], *hypotheses[column])
        return places[0][row][here], places[1][column][there]

    return _errors(reference, hypothesis, _paired(gains, align))


def misattributed_words(pairs: Pairs, index: int) -> ClipErrors:
    """Counts the right and substituted words, and those of them that are given to the wrong speaker."""
    conversation = Conversation.of(pairs, index)
    if pairs.hypotheses[index] is None:
        return _errors(conversation.reference, conversation.hypothesis, [])
    tokens = conversation.aligned[0]
    return _counted(conversation.reference, tokens, tokens[conversation.misattributed])


def mistimed_words(pairs: Pairs, index: int) -> ClipErrors:
    """Counts the rightly heard words that have times, and those of them that start at the wrong time."""
    conversation = Conversation.of(pairs, index)
    if pairs.hypotheses[index] is None:
        return _errors(conversation.reference, conversation.hypothesis, [])
    tokens, _, delays = conversation.timed
    return _counted(conversation.reference, tokens, tokens[abs(delays[:, 0]) > WORD_TOLERANCE])


def _paired(gains: Ints, align: Callable[[int, int], Aligned]) -> Iterable[Aligned]:
    return map(align, *(each.tolist() for each in best_pairs(gains)))


def _errors(reference: Speech, hypothesis: Speech, alignments: Iterable[Aligned]) -> ClipErrors:
    """Counts the errors that are left by these alignments of some speakers' words."""
    deleted, inserted = reference.required.copy(), hypothesis.required.copy()
    substituted = np.zeros_like(deleted)
    partners = np.full(len(hypothesis.labels), len(reference.labels))
    for here, there in alignments:
        deleted[here] = inserted[there] = False
        substituted[here] = reference.codes[here] != hypothesis.codes[there]
        partners[hypothesis.speakers[there[:1]]] = reference.speakers[here[:1]]
    insertions = (
        (np.flatnonzero(inserted) + 0.5) / max(len(inserted), 1),
        partners[hypothesis.speakers[inserted]],
    )
    tokens = np.arange(len(deleted))
    return _counted(reference, tokens, tokens[substituted], tokens[deleted], insertions)


def _counted(
    reference: Speech,
    units: Ints,
    substituted: Ints,
    deleted: Ints = _NONE,
    insertions: tuple[Floats, Ints] = (np.empty(0), _NONE),
) -> ClipErrors:
    """Counts those tokens of the reference. An insertion is its place, from 0 to 1, and its speaker."""
    owners = [*(reference.speakers[each] for each in (units, substituted, deleted)), insertions[1]]
    table = np.array([np.bincount(each, minlength=len(reference.labels) + 1) for each in owners])
    through = (np.arange(len(reference.codes)) + 0.5) / max(len(reference.codes), 1)
    places = Places(through[units], np.concatenate([through[substituted], through[deleted], insertions[0]]))
    return ClipErrors.of(table, reference.labels, places)
