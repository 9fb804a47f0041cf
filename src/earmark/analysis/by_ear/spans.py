"""The stretches in which several texts of one clip differ, and the errors of a reading in one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from earmark.analysis.evaluation import Evaluation
from earmark.scoring.alignment import edits
from earmark.scoring.compounds import respell_compounds
from earmark.scoring.omissions import omitted_words
from earmark.scoring.optional_words import OptionalWords
from earmark.storage import text_digest

UnitRange = tuple[int, int]
"""A start and a stop, in words or characters."""


@dataclass(frozen=True, slots=True)
class Line:
    """A normalised text, in the units that it is scored in."""

    text: str
    units: Sequence[str]
    places: Sequence[int] | None
    """Where each character is in `text`; None where the units are words."""

    @classmethod
    def of(cls, text: str, by_character: bool) -> "Line":
        if not by_character:
            return cls(text, text.split(), None)
        places = [at for at, character in enumerate(text) if character != " "]
        return cls(text, [text[at] for at in places], places)

    def between(self, start: int, stop: int) -> str:
        """Returns the text of those units with the space after it, so that neighbours join as they are."""
        start, stop = max(start, 0), min(stop, len(self.units))
        if self.places is None or start >= stop:
            return "".join(f"{word} " for word in self.units[start:stop])
        return self.text[self.places[start] : self.places[stop] if stop < len(self.places) else None]


class WindowText(NamedTuple):
    """The text of a span with its margins."""

    normalized: str
    written: str
    """The same as its author wrote it. A number in digits has readings that its normalised form lacks."""


@dataclass(frozen=True, slots=True)
class QuestionSpan:
    """One question for a listener. Its readings take in a margin of common words on each side, since a
    mistake next to a span changes how many errors a reading has inside it."""

    key: str
    clip: int
    line: Line
    """The first of the clip's texts."""
    stretch: UnitRange
    window: UnitRange
    """`stretch` is the span's place in `line`, and `window` the same with its margins."""
    context: UnitRange
    """The window, widened as far as there are common words to show."""
    readings: Sequence[str]
    """The distinct texts for the span, in an order that says nothing of whose they are."""
    key_at: Callable[[int], str]
    """Gives the key that it would have if it started at another unit."""

    @property
    def margins(self) -> tuple[str, str]:
        before = self.line.between(self.window[0], self.stretch[0])
        return before, self.line.between(self.stretch[1], self.window[1])

    @property
    def windows(self) -> list[str]:
        before, after = self.margins
        return [(before + reading + after).strip() for reading in self.readings]

    @staticmethod
    def margin(line: Line) -> int:
        return 3 if line.places is None else 4

    @classmethod
    def each(
        cls, name: str, clip: int, lines: Sequence[Line], stretches: Sequence[Sequence[UnitRange]]
    ) -> Iterator[tuple["QuestionSpan", list[int]]]:
        """Yields each span, with the number of each line's reading. `name` tells the clip apart in keys."""
        first, margin = lines[0], cls.margin(lines[0])
        edges = [(0, 0), *(each[0] for each in stretches), (len(first.units),) * 2]
        for (_, left), own, (right, _) in zip(edges, stretches, edges[2:], strict=False):
            start, stop = own[0]
            units = [tuple(line.units[a:b]) for line, (a, b) in zip(lines, own, strict=True)]
            texts = {reading: line.between(*at) for reading, line, at in zip(units, lines, own, strict=True)}
            key_at = partial(_key, name, sorted(texts))
            key = key_at(start)
            order = [
                reading
                for _, reading in sorted((text_digest(key + ascii(reading)), reading) for reading in texts)
            ]
            window = max(start - margin, left), min(stop + margin, right)
            context = max(start - 3 * margin, left), min(stop + 3 * margin, right)
            span = cls(
                key, clip, first, own[0], window, context, [texts[reading] for reading in order], key_at
            )
            yield span, [order.index(reading) for reading in units]


def differing(texts: Sequence[Sequence[str]], gap: int) -> list[list[UnitRange]]:
    """Finds where texts differ, as a range in every text. Spans are at least `gap` common units apart.

    Errors add up span by span only if no better alignment runs across the words between two spans. A span can
    push words along by as much as its readings differ in length, so two that are nearer than that are one.
    """
    first = texts[0]
    found = [matches(first, text) for text in texts]
    common = [places for places in zip(*found, strict=True) if -1 not in places]
    spans: list[list[UnitRange]] = []
    previous = (-1,) * len(texts)
    for places in [*common, tuple(map(len, texts))]:
        if any(now - before > 1 for now, before in zip(places, previous, strict=True)):
            span = [(before + 1, now) for now, before in zip(places, previous, strict=True)]
            while spans and span[0][0] - spans[-1][0][1] < max(gap, min(_push(span), _push(spans[-1])) + 1):
                span = [(start, stop) for (start, _), (_, stop) in zip(spans.pop(), span, strict=True)]
            spans.append(span)
        previous = places
    return spans


def errors_in(
    evaluation: Evaluation, clip: int, said: WindowText, heard: WindowText, optional: Sequence[int] = ()
) -> int:
    """Counts the errors of the text that was heard against what was said, in the clip's scoring units.

    It may leave out the `optional` units of what was said.
    """
    reference_text, reading = said.normalized, heard.normalized
    if reference_text == reading:
        return 0
    by_character = evaluation.is_by_character(clip)
    language = language_of(evaluation, clip)
    if reads_written_forms(evaluation, clip):
        from earmark.scoring.readings import respelled_readings

        texts, sources = ([reference_text], [reading]), ([said.written], [heard.written])
        reading = dict(respelled_readings(language, [0], texts, sources)).get(0, reading)
    reference, hypothesis = (list(evaluation.edit_rate.split(text)) for text in (reference_text, reading))
    if language == "en" and not by_character and evaluation.scorer.normalizer.merges_compounds:
        hypothesis = respell_compounds(reference, hypothesis)
    omitted = omitted_words(reference, hypothesis, optional) if optional and hypothesis else ()
    return len(edits([unit for at, unit in enumerate(reference) if at not in omitted], hypothesis))


def reads_written_forms(evaluation: Evaluation, clip: int) -> bool:
    """Tells whether a clip's errors depend on how its texts were written before they were normalised."""
    return language_of(evaluation, clip) != "en" and evaluation.scorer.has_language_rules


def optional_in(evaluation: Evaluation, clip: int, text: str) -> list[int]:
    """Returns the places of the words of a normalised text that a system may leave out, such as stutters."""
    scorer = evaluation.scorer
    if scorer.optional_words == "none" or language_of(evaluation, clip) != "en":
        return []
    finder = OptionalWords(scorer.normalizer.rules_for("en"), scorer.optional_words == "conversational")
    words = text.split()
    places = finder.places(text, words)
    return places if places and list(evaluation.edit_rate.split(text)) == words else []


def language_of(evaluation: Evaluation, clip: int) -> str | None:
    references, index = evaluation.prepared(clip)
    return references.languages[index]


def matches(first: Sequence[str], other: Sequence[str]) -> list[int]:
    """Returns where each unit of `first` is in `other`, or -1 where it is not."""
    places = [-1] * len(first)
    for block in edits(first, other).as_matching_blocks():
        places[block.a : block.a + block.size] = range(block.b, block.b + block.size)
    return places


def _key(name: str, readings: list[tuple[str, ...]], start: int) -> str:
    return text_digest(ascii((name, start, readings)))[:16]


def _push(span: Sequence[UnitRange]) -> int:
    lengths = [stop - start for start, stop in span]
    return max(lengths) - min(lengths)
