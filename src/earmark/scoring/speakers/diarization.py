"""Who spoke when: the diarisation error rate, the Jaccard error rate and the number of speakers."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from scipy.sparse import csr_array

from earmark.arrays import Floats, Ints, Mask
from earmark.scoring.metrics.base import Pairs, Places
from earmark.scoring.metrics.speaker_rates import MILLISECONDS, SPEAKER_PARTS, ClipErrors, speakers_in
from earmark.scoring.numbering import Numbering, ranges
from earmark.scoring.speakers.assignment import best_pairs
from earmark.scoring.speakers.conversation import Conversation
from earmark.transcript import Segment, Span, as_transcript
from earmark.turns import stated_turns


class _Activity(NamedTuple):
    """A recording cut wherever anybody starts or stops, with who speaks in each stretch."""

    seconds: Floats
    """How much of each stretch is scored: all of it or none."""
    reference: Any
    hypothesis: Any
    """Sparse tables of stretches by speakers, which hold how many turns each has there."""
    paired: tuple[Ints, Ints]
    """The speakers of each side, in the pairing that shares the most time."""
    labels: list[str | None]
    """The reference's speakers."""


def diarization_errors(pairs: Pairs, index: int) -> ClipErrors:
    """Counts the reference's speaker time, and the time that is confused, missed or a false alarm."""
    seconds, reference, hypothesis, (rows, columns), labels = _activity(pairs, index)
    lengths, spoken, found = seconds * MILLISECONDS, reference.sum(axis=1), hypothesis.sum(axis=1)
    right = reference[:, rows].minimum(hypothesis[:, columns])
    wrong, surplus = spoken - right.sum(axis=1), (found - spoken).clip(0)
    # Where several who speak at once are not found, each bears an equal share of what is missed.
    missed = (spoken - found).clip(0) / wrong.clip(1)
    weights = np.array([lengths, lengths * (1 - missed), lengths * missed])
    table = np.zeros((4, len(labels) + 1))
    table[:3, :-1], table[3, -1] = weights @ reference, lengths @ surplus
    table[1:3, rows] -= weights[1:] @ right
    # Places go by the reference's speech, as those of words do, so that no passage is all silence.
    sizes = spoken * lengths
    through = np.minimum((np.cumsum(sizes) - sizes / 2) / max(sizes.sum(), 1), 1 - 1e-9)
    return ClipErrors.of(table, labels, Places(through, through, sizes, (wrong + surplus) * lengths))


def jaccard_errors(pairs: Pairs, index: int) -> ClipErrors:
    """Sums each reference speaker's missed and false time, as shares of the union with their partner's."""
    seconds, reference, hypothesis, (rows, columns), labels = _activity(pairs, index)
    reference, hypothesis = reference.sign(), hypothesis.sign()
    spoken, found, shared = np.zeros((3, len(labels) + 1))
    spoken[:-1], found[rows] = seconds @ reference, (seconds @ hypothesis)[columns]
    shared[rows] = seconds @ (reference[:, rows] * hypothesis[:, columns])
    union = spoken + found - shared
    table = np.array([union, np.zeros_like(union), spoken - shared, found - shared])
    return ClipErrors.of(SPEAKER_PARTS * table / np.where(union, union, 1), labels)


def miscounted_speakers(pairs: Pairs, index: int) -> ClipErrors:
    """Counts the reference's speakers, and how many fewer or more the hypothesis has."""
    present, found = (len(speakers_in(each[index])) for each in (pairs.references.sources, pairs.hypotheses))
    if index in pairs.tally.partial:
        found = len(Conversation.of(pairs, index).hypothesis.labels)
    return ClipErrors((present, 0, max(present - found, 0), max(found - present, 0)))


def _activity(pairs: Pairs, index: int) -> _Activity:
    if (key := (_Activity, index)) not in pairs.tally.memo:
        pairs.tally.memo[key] = _activity_in(pairs, index)
    return cast("_Activity", pairs.tally.memo[key])


def _activity_in(pairs: Pairs, index: int) -> _Activity:
    references = pairs.references
    sides = [stated_turns(as_transcript(each[index])) for each in (references.sources, pairs.hypotheses)]
    reference, hypothesis = (_spans([(turn.start, turn.end) for turn in turns]) for turns in sides)
    half = references.scorer.collar / 2
    boundaries = reference[reference[:, 0] < reference[:, 1]].ravel()
    collars = _spans(boundaries[:, None] + [-half, half] if half else [])
    regions = _spans(references.regions.get(index, []))
    edges = np.unique(np.concatenate([reference, hypothesis, collars, regions, [[0, 0]]]))
    is_scored = ~_covered(edges, collars) & (
        _covered(edges, regions) if index in references.regions else True
    )
    if references.scorer.partial_references and len(reference):
        is_scored &= _covered(edges, _spans([(reference.min(), reference.max())]))
    seconds = np.diff(edges) * is_scored
    tables = _table(edges, reference, sides[0]), _table(edges, hypothesis, sides[1])
    shared = (tables[0].T @ (tables[1] * seconds[:, None])).toarray()
    rows, columns = best_pairs(shared)
    labels = list(dict.fromkeys(turn.speaker for turn in sides[0]))
    overlaps = shared[rows, columns] > 0
    return _Activity(seconds, *tables, (rows[overlaps], columns[overlaps]), labels)


def _spans(spans: Sequence[Span] | Floats) -> Floats:
    """Makes rows of starts and ends, rounded so that times which should be equal are."""
    return np.array(spans, dtype=np.float64).reshape(-1, 2).round(6)


def _covered(edges: Floats, spans: Floats) -> Mask:
    """Tells for each stretch between two edges whether one of the spans holds it."""
    opened, closed = (np.bincount(np.searchsorted(edges, each), minlength=len(edges)) for each in spans.T)
    return np.cumsum(opened - closed)[:-1] > 0


def _table(edges: Floats, spans: Floats, turns: Sequence[Segment]) -> Any:
    labels = Numbering[str | None]()
    speakers = labels(turn.speaker for turn in turns)
    first, stop = np.searchsorted(edges, spans.T)
    lengths = (stop - first).clip(0)
    cells = ranges(first, lengths), np.repeat(speakers, lengths)
    return csr_array((np.ones(lengths.sum()), cells), shape=(len(edges) - 1, len(labels.numbers)))
