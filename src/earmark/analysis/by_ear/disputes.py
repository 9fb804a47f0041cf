"""The spans in which systems disagree, in the order that a listener hears them.

A span comes up in proportion to the most errors that it can put between two systems, so errors count and not
wins. With three or more systems, the page passes over spans that only beaten systems dispute.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from heapq import nsmallest
from itertools import combinations
from weakref import WeakKeyDictionary

import numpy as np

from earmark.analysis.by_ear.carrying_over import with_answered_keys
from earmark.analysis.by_ear.corrections import own_corrections
from earmark.analysis.by_ear.spans import (
    Line,
    QuestionSpan,
    UnitRange,
    WindowText,
    differing,
    errors_in,
    optional_in,
    reads_written_forms,
)
from earmark.analysis.evaluation import Evaluation
from earmark.scoring.tokens import Tokens
from earmark.storage import text_digest
from earmark.transcript import Text, plain

MAX_CLIPS = 5_000
MAX_CHARACTERS = 3_000_000
"""Past either limit (some 60 hours of speech), spans come from a seeded sample of the clips."""


@dataclass(frozen=True, slots=True)
class Dispute:
    """A span in which the systems disagree, and the errors that depend on who is right."""

    span: QuestionSpan
    reading_of: Sequence[int]
    """For each system, which of the span's readings is its own."""
    texts: Sequence[WindowText]
    """Each reading with its margins."""
    errors: Sequence[Sequence[int]]
    """`errors[a][b]` is how many errors reading `b` has if reading `a` is right."""
    stakes: Sequence[int]
    """For each pair of systems, the most errors that one can have here beyond the other."""

    @property
    def weight(self) -> int:
        return max(self.stakes)


@dataclass(frozen=True)
class Disputes:
    systems: Sequence[str]
    clips: int
    """How many clips were searched. Every one of `systems` finished them."""
    common: int
    """How many words, or characters, lie outside every span."""
    spans: Sequence[Dispute]

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.systems)), 2))


_found: WeakKeyDictionary[Evaluation, Disputes] = WeakKeyDictionary()


def disputes_of(evaluation: Evaluation) -> Disputes:
    if evaluation not in _found:
        _found[evaluation] = _find(evaluation)
    return _found[evaluation]


def working_systems(evaluation: Evaluation) -> list[str]:
    """Lists the systems that finished over half as many clips as the one that finished most.

    One that failed or stopped early would leave the others few clips in common.
    """
    finished = {name: int(evaluation.series(name).ok.sum()) for name in evaluation.names}
    return [name for name, count in finished.items() if 2 * count > max(finished.values())]


def weighted_order(spans: Sequence[Dispute], seed: int) -> list[int]:
    """Orders the spans at random in proportion to weight, by exponential waits.

    Spans that differ only in spacing come last.
    """
    waits = [
        -math.log(seeded_uniform(seed, each.span.key)) / each.weight if each.weight else math.inf
        for each in spans
    ]
    return sorted(range(len(spans)), key=waits.__getitem__)


def seeded_uniform(seed: int, name: object) -> float:
    """Draws a number from 0 to 1 by hashing the name.

    So a thing keeps its turn whatever else comes or goes, in every version of Python.
    """
    return (int(text_digest(f"{seed} {name}")[:12], 16) + 1) / 16**12


def _find(evaluation: Evaluation) -> Disputes:
    systems = working_systems(evaluation)
    spans: list[Dispute] = []
    clips = common = 0
    for clip, transcripts in _sample(evaluation, systems) if len(systems) > 1 else ():
        by_character = evaluation.is_by_character(clip)
        lines = [Line.of(" ".join(evaluation.words(clip, each)), by_character) for each in transcripts]
        stretches = differing([line.units for line in lines], QuestionSpan.margin(lines[0]))
        clips += 1
        common += len(lines[0].units) - sum(own[0][1] - own[0][0] for own in stretches)
        is_linked = stretches and reads_written_forms(evaluation, clip)
        links = [
            evaluation.link(clip, text, line.units)
            for text, line in zip(transcripts, lines, strict=True)
            if is_linked
        ]
        found = QuestionSpan.each(evaluation.clips[clip].id, clip, lines, stretches)
        for (span, reading_of), ranges in zip(found, stretches, strict=True):
            texts = _window_texts(span, reading_of, ranges, links)
            errors = [[errors_in(evaluation, clip, reference, text) for text in texts] for reference in texts]
            stakes = [max(errors[a][b], errors[b][a]) for a, b in combinations(reading_of, 2)]
            # The stakes stay those of the whole texts, which bound the difference whatever was said.
            for at, reference in enumerate(texts):
                if optional := optional_in(evaluation, clip, reference.normalized):
                    errors[at] = [errors_in(evaluation, clip, reference, text, optional) for text in texts]
            spans.append(Dispute(span, reading_of, texts, errors, stakes))
    return Disputes(systems, clips, common, _in_order(evaluation, spans, len(systems)))


def _window_texts(
    span: QuestionSpan, reading_of: Sequence[int], ranges: Sequence[UnitRange], links: Sequence[Tokens]
) -> list[WindowText]:
    """Gives each reading its shortest spelling among the linked systems, which is in digits if any is."""
    before, after = span.stretch[0] - span.window[0], span.window[1] - span.stretch[1]
    spellings: list[list[str]] = [[] for _ in span.readings]
    for tokens, reading, (start, stop) in zip(links, reading_of, ranges, strict=False):
        spellings[reading].append(tokens.spelling(start - before, stop + after))
    return [
        WindowText(text, min(own, key=len, default=text))
        for text, own in zip(span.windows, spellings, strict=True)
    ]


def _in_order(evaluation: Evaluation, spans: Sequence[Dispute], systems: int) -> list[Dispute]:
    """Orders the spans. One that was answered under an earlier normaliser keeps its key, and so its turn."""
    corrections = own_corrections(evaluation.data, evaluation.config)
    answers = corrections.disputes if corrections else {}
    is_reworded = not answers.keys() <= {each.span.key for each in spans}
    if is_reworded:
        carried = with_answered_keys(evaluation, [each.span for each in spans], answers)
        spans = [replace(each, span=span) for each, span in zip(spans, carried, strict=True)]
    ordered = [spans[at] for at in weighted_order(spans, evaluation.config.seed)]
    # Between two systems the page passes over no span, so those without an answer had not had their turn.
    if is_reworded and systems == 2:
        turns = {key: turn for turn, key in enumerate(answers)}
        ordered.sort(key=lambda each: turns.get(each.span.key, math.inf))
    return ordered


def _sample(evaluation: Evaluation, systems: Sequence[str]) -> Iterator[tuple[int, list[Text | None]]]:
    finished = np.flatnonzero(
        np.logical_and.reduce([evaluation.series(name).ok for name in systems])
    ).tolist()
    room = MAX_CHARACTERS
    for clip in nsmallest(MAX_CLIPS, finished, key=partial(seeded_uniform, evaluation.config.seed)):
        texts = [evaluation.data.attempts(name)[clip].transcript for name in systems]
        yield clip, texts
        if (room := room - min(len(plain(text)) for text in texts)) < 0:
            return
