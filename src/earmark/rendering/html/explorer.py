"""The error explorer's data: passages of the reference, with each system's edits to them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from earmark.analysis.by_ear.spans import Line, language_of
from earmark.analysis.entity_mistakes import Mistakes
from earmark.analysis.evaluation import Evaluation, Series
from earmark.analysis.slicing import slices_of
from earmark.rendering.html.mistakes import PlacedMistakes
from earmark.rendering.html.playback import ClipAudio, Moment
from earmark.rendering.html.privacy import Redact
from earmark.rendering.html.spellings import places_in, spellings_of
from earmark.rendering.html.timeline import Timelines
from earmark.rendering.html.word_starts import word_starts
from earmark.rendering.sections.entities import mistake_anchor
from earmark.scoring.alignment import list_edits
from earmark.scoring.metrics.speaker_rates import WDER, speakers_in
from earmark.scoring.normalizers import is_character_scored

MAX_CLIPS = 20_000
MAX_WORDS = 5_000_000
"""The limit on words, summed over the systems.

Past either limit the page holds the clips with most errors.
"""

_PASSAGE_WORDS, _PASSAGE_CHARACTERS = 40, 100
_MOST_FIELDS, _MOST_VALUES, _LONGEST_VALUE = 24, 1_000, 200
_KINDS = {"replace": 0, "sub": 0, "delete": 1, "del": 1, "insert": 2, "ins": 2}

Edit: TypeAlias = tuple[int, int, str]
"""A place in the reference, one of `_KINDS`, and what the system wrote. An insertion precedes its place."""


class _Passage(NamedTuple):
    clip: int
    line: Line
    start: int
    stop: int
    edits: list[list[Edit]]
    """Each system's edits. A failed clip is all deletions, as it was scored, and a skipped one has none."""
    errors: int


class Explorer:
    """Gathers the passages and edits that the page's error explorer shows."""

    def __init__(self, evaluation: Evaluation, timelines: Timelines, mistakes: Mistakes) -> None:
        self._mistakes = PlacedMistakes(mistakes)
        self._evaluation, self._timelines = evaluation, timelines
        self._names = [name for name in evaluation.names if name != evaluation.baseline]
        self._series = [evaluation.series(name) for name in self._names]
        self._clips = self._chosen_clips()
        self._passages = [passage for clip in self._clips for passage in self._passages_of(clip)]

    def moments(self) -> Iterator[Moment]:
        """Yields the times that need audio, the passages with most errors first."""
        for passage in sorted(self._passages, key=lambda each: -each.errors):
            if timeline := self._timelines.of(passage.clip, passage.line):
                yield Moment(passage.clip, *timeline.around(passage.start, passage.stop))

    def payload(self, audible: Mapping[int, ClipAudio], redact: Redact) -> dict[str, Any]:
        """Returns the explorer's data. `audible` has an entry for each clip that can be heard."""
        evaluation = self._evaluation
        fields = _fields(evaluation, self._clips)
        numbers = {
            name: {value: number for number, value in enumerate(dict.fromkeys(values.values()))}
            for name, values in fields.items()
        }
        values = {
            clip: [numbers[name][own[clip]] if clip in own else -1 for name, own in fields.items()]
            for clip in self._clips
        }
        by_clip = defaultdict(list)
        for passage in self._passages:
            by_clip[passage.clip].append(passage)
        return {
            "reference": evaluation.baseline and redact(evaluation.baseline),
            "systems": list(map(redact, self._names)),
            "total": len(evaluation.clips),
            "unreferenced": int((~evaluation.has_reference).sum()),
            "fields": [[redact(name), list(map(redact, known))] for name, known in numbers.items()],
            "clips": [
                self._clip(clip, own, values[clip], audible.get(clip), redact)
                for clip, own in by_clip.items()
            ],
        }

    def _chosen_clips(self) -> list[int]:
        evaluation = self._evaluation
        errors, words = np.zeros((2, len(evaluation.clips)), dtype=np.int64)
        for series in map(evaluation.series, evaluation.names):
            counts = series.counts(evaluation.edit_rate)
            errors += counts.errors * series.scored + series.failed
            words += counts.size + counts.insertions
        clips = np.flatnonzero(evaluation.has_reference)
        clips = clips[np.argsort(-errors[clips], kind="stable")][:MAX_CLIPS]
        chosen: list[int] = np.sort(clips[np.cumsum(words[clips]) - words[clips] < MAX_WORDS]).tolist()
        return chosen

    def _line(self, clip: int) -> Line:
        tally, at = self._evaluation.series(self._evaluation.names[0]).tally(clip)
        return Line.of(tally.whole_reference(at), is_character_scored(language_of(self._evaluation, clip)))

    def _passages_of(self, clip: int) -> Iterator[_Passage]:
        line = self._line(clip)
        found = [_edits(series, clip, line) for series in self._series]
        count = max(
            1, round(len(line.units) / (_PASSAGE_WORDS if line.places is None else _PASSAGE_CHARACTERS))
        )
        starts = [len(line.units) * number // count for number in range(count)]
        parts: list[list[list[Edit]]] = [found] if count == 1 else [[[] for _ in found] for _ in starts]
        for system, own in enumerate(found) if count > 1 else ():
            for place, kind, text in own:
                number = bisect_right(starts, place) - 1
                parts[number][system].append((place - starts[number], kind, text))
        for (start, stop), part in zip(pairwise([*starts, len(line.units)]), parts, strict=True):
            yield _Passage(clip, line, start, stop, part, sum(map(len, part)))

    def _has_speakers(self, clip: int) -> bool:
        return WDER in self._evaluation.metrics and any(speakers_in(self._evaluation.references[clip]))

    def _speakers(self, clip: int, line: Line, redact: Redact) -> dict[str, Any] | None:
        if not self._has_speakers(clip):
            return None
        from earmark.rendering.html.speaker_turns import speaker_payload

        return speaker_payload(self._evaluation, self._series, clip, line, redact)

    def _clip(
        self,
        index: int,
        passages: Sequence[_Passage],
        values: Sequence[int],
        audio: ClipAudio | None,
        redact: Redact,
    ) -> dict[str, Any]:
        evaluation, clip = self._evaluation, self._evaluation.clips[index]
        language = language_of(evaluation, index)
        attempts = [evaluation.data.attempts(name)[index] for name in evaluation.names]
        is_timed = audio is not None or len(passages) > 1 or self._has_speakers(index)
        timeline = self._timelines.of(index, passages[0].line) if is_timed else None
        starts = timeline and word_starts(evaluation, index, passages[0].line, timeline, audio)
        details = {
            "language": language,
            "byCharacter": is_character_scored(language),
            "values": values,
            "precision": timeline and timeline.precision,
            "times": starts and starts.times,
            "leadIn": starts and starts.lead_in,
            "duration": timeline and timeline.duration,
            "speakers": self._speakers(index, passages[0].line, redact),
            "absent": {
                number: "failed" if series.failed[index] else "skipped"
                for number, series in enumerate(self._series)
                if not series.ok[index]
            },
            "spellings": spellings_of(evaluation, self._series, index, passages[0].line, len(passages) == 1),
            "reasons": [redact(f"{each.system}: {each.reason}") for each in attempts if each.reason],
            "mistakes": [
                [self._names.index(of.system), of.kind, of.what, label, start, stop, mistake_anchor(of)]
                for of, label, start, stop in self._mistakes.on(index, passages[0].line)
            ],
            "changes": [
                [redact(each.system), change.gate, change.action, change.start, change.end, change.text]
                for each in attempts
                for change in each.changes
            ],
        }
        listed = [
            [each.start, each.line.between(each.start, each.stop).strip(), each.edits] for each in passages
        ]
        return {"n": index, "id": redact(clip.id), "passages": listed} | {
            k: v for k, v in details.items() if v
        }


def _edits(series: Series, clip: int, line: Line) -> list[Edit]:
    if series.skipped[clip]:
        return []
    tally, at = series.tally(clip)
    by_character = line.places is not None
    if not tally.is_plain(at) and not by_character:
        reference: Sequence[str]
        reference, found = _searched_edits(tally.align(at).steps)
    elif tally.hyps[at] == tally.refs[at]:
        return []
    else:
        reference = line.units if tally.refs[at] == line.text else Line.of(tally.refs[at], by_character).units
        hypothesis = Line.of(tally.hyps[at], by_character).units
        found = [
            (a, _KINDS[tag], "" if tag == "delete" else hypothesis[b])
            for tag, a, b in list_edits(reference, hypothesis)
        ]
    return found if reference == line.units else _moved(found, reference, line.units)


def _searched_edits(steps: Sequence[tuple[str, str | None, str | None]]) -> tuple[list[str], list[Edit]]:
    reference: list[str] = []
    found = []
    for op, ref, hyp in steps:
        if op != "ok":
            found.append((len(reference), _KINDS[op], hyp or ""))
        reference += [ref] if ref else []
    return reference, found


def _moved(found: Sequence[Edit], reference: Sequence[str], shown: Sequence[str]) -> list[Edit]:
    """Moves edits from one reading of the reference to the reading that is shown.

    Where a reference has alternatives, each system took its own path through it, and only one is shown.
    """
    places = places_in(reference, shown)
    return [(places[place], kind, text) for place, kind, text in found]


def _fields(evaluation: Evaluation, clips: Sequence[int]) -> dict[str, dict[int, str]]:
    """Returns the fields to filter by, with each clip's value: the report's slices, then other metadata."""
    fields: dict[str, dict[int, str]] = defaultdict(dict)
    for clip in clips:
        for name, value in {
            "recording": evaluation.clips[clip].recording,
            **evaluation.clips[clip].metadata,
        }.items():
            if isinstance(value, str | int | float) and value != "":
                fields[name][clip] = str(value)[:_LONGEST_VALUE]
    held = set(clips)
    sliced = {
        slices[0].field: {
            clip: each.label for each in slices for clip in held.intersection(each.clips.tolist())
        }
        for slices in slices_of(evaluation.config.slices, evaluation.clips)
    }
    every = sliced | {name: values for name, values in fields.items() if name not in sliced}
    few = [(name, values) for name, values in every.items() if len(set(values.values())) <= _MOST_VALUES]
    return dict(few[:_MOST_FIELDS])
