"""The listening view's data: spans to settle, stretches to write, and places in the reference to check."""

from collections.abc import Iterator
from itertools import chain, groupby, zip_longest
from typing import Any

from msgspec.structs import replace

from earmark.analysis.by_ear.betting import BETS
from earmark.analysis.by_ear.corrections import (
    FORMAT,
    KINDS,
    Corrections,
    given_answers,
    imported_files,
    own_corrections,
    run_digest,
    span_settings,
)
from earmark.analysis.by_ear.disputes import Disputes, disputes_of
from earmark.analysis.by_ear.drafts import draft_of
from earmark.analysis.by_ear.fixes import Corrector
from earmark.analysis.by_ear.listening import needs_ears, pair_rules, settled_errors
from earmark.analysis.by_ear.reference_checks import reference_checks
from earmark.analysis.by_ear.spans import Line, QuestionSpan, language_of
from earmark.analysis.by_ear.stretches import AudioStretch, stretches_of
from earmark.analysis.evaluation import Evaluation
from earmark.analysis.stats.jackknife import ALPHA
from earmark.rendering.html.playback import Moment
from earmark.rendering.html.privacy import Redact
from earmark.rendering.html.timeline import Timelines
from earmark.scoring.normalizers.english import alterable_pattern
from earmark.scoring.optional_words import LONGEST_REPEAT

MAX_OPEN_SPANS = 3_000
"""The most unanswered spans that one page holds. The next report holds the next ones."""
MAX_OPEN_STRETCHES = 200


class Questions:
    def __init__(self, evaluation: Evaluation, timelines: Timelines) -> None:
        self._evaluation = evaluation
        data = evaluation.data
        settings = span_settings(data, evaluation.config)
        self._answers = own_corrections(data, evaluation.config) or Corrections(
            FORMAT, run_digest(data), settings
        )
        self._disputes = disputes_of(evaluation) if needs_ears(evaluation) else Disputes([], 0, 0, [])
        self._held = self._disputes.spans[: len(self._answers.disputes) + MAX_OPEN_SPANS]
        self._checks = reference_checks(evaluation)
        can_write = evaluation.config.report.audio and needs_ears(evaluation)
        self._every_stretch = stretches_of(evaluation) if can_write else []
        self._stretches = [
            each
            for at, each in enumerate(self._every_stretch)
            if at < len(self._answers.written) + MAX_OPEN_STRETCHES or each.key in self._answers.written
        ]
        self._timelines = timelines

    def __bool__(self) -> bool:
        return bool(self._held or self._checks or self._stretches)

    def moments(self) -> Iterator[Moment]:
        """Yields the times that need audio, in the order in which the questions are asked."""
        stretches = (Moment(each.clip, each.start, each.end) for each in self._stretches)
        return filter(None, chain.from_iterable(zip_longest(self._span_moments(), stretches)))

    def _span_moments(self) -> Iterator[Moment]:
        for span in [*(each.span for each in self._held), *self._checks]:
            if timeline := self._timelines.of(span.clip, span.line):
                yield Moment(span.clip, *timeline.around(*span.window))

    def payload(self, redact: Redact) -> dict[str, Any]:
        files = imported_files(self._evaluation.data)
        disputes = self._disputes
        answers = self._answers
        found = settled_errors(self._evaluation, disputes, answers.disputes)[0] if answers.disputes else ()
        counted = {
            each.span.key: {"heard": answers.disputes[each.span.key].heard, "found": row.tolist()}
            for each, row in zip(self._held, found, strict=False)
            if each.span.key in answers.disputes and answers.disputes[each.span.key].heard
        }
        return {
            "file": {"format": FORMAT, "run": answers.run, "settings": answers.settings},
            "kept": {
                kind: {
                    key: [replace(answer, clip="") for answer in given]
                    for key, given in given_answers(files, answers.settings, kind).items()
                }
                for kind in KINDS
            },
            "totals": {
                "disputes": len(disputes.spans),
                "checks": len(self._checks),
                "written": len(self._every_stretch),
            },
            "disputes": [
                self._question(each.span, redact)
                | {"readingOf": each.reading_of, "errors": each.errors, "stakes": each.stakes}
                | counted.get(each.span.key, {})
                for each in self._held
            ],
            "written": [self._draft(each, redact) for each in self._stretches],
            "checks": list(self._checks_with_previews(redact)),
            "rule": _rule(self._evaluation, disputes) if self._held else None,
        }

    def _checks_with_previews(self, redact: Redact) -> Iterator[dict[str, Any]]:
        for _, group in groupby(self._checks, key=lambda span: span.clip):
            spans = list(group)
            corrector = Corrector(self._evaluation, spans[0])
            for span in spans:
                yield self._question(span, redact) | {
                    "previews": corrector.previews(span),
                    "given": _reading_of_reference(span),
                }

    def _draft(self, stretch: AudioStretch, redact: Redact) -> dict[str, Any]:
        evaluation, clip = self._evaluation, stretch.clip
        return {
            "key": stretch.key,
            "n": clip,
            "id": redact(evaluation.clips[clip].id),
            "language": language_of(evaluation, clip),
            "times": (stretch.start, stretch.end),
            "draft": draft_of(stretch.texts, lambda text: " ".join(evaluation.words(clip, text))),
        }

    def _question(self, span: QuestionSpan, redact: Redact) -> dict[str, Any]:
        line, timeline = span.line, self._timelines.of(span.clip, span.line)
        (first, last), (start, stop) = span.context, span.window
        return {
            "key": span.key,
            "n": span.clip,
            "id": redact(self._evaluation.clips[span.clip].id),
            "language": language_of(self._evaluation, span.clip),
            "byCharacter": line.places is not None,
            "context": [
                "… " * (first > 0) + line.between(first, start),
                line.between(stop, last) + "…" * (last < len(line.units)),
            ],
            "margins": span.margins,
            "readings": span.readings,
            "times": timeline and timeline.around(start, stop),
            "precision": timeline and timeline.precision,
        }


def _reading_of_reference(span: QuestionSpan) -> int:
    own = list(span.line.units[slice(*span.stretch)])
    return [list(Line.of(text, span.line.places is not None).units) for text in span.readings].index(own)


def _rule(evaluation: Evaluation, disputes: Disputes) -> dict[str, Any]:
    """Returns what `stopping.js` needs to know of the spans that the page does not hold."""
    pairs = [rule._asdict() for rule in pair_rules(evaluation, disputes)]
    normalizer = evaluation.scorer.normalizer
    is_default = not normalizer.has_equivalences and evaluation.scorer.optional_words != "conversational"
    is_known = normalizer.name == "auto" and is_default and "en" in evaluation.languages
    return {
        "bets": BETS,
        "goal": 2 * len(pairs) / ALPHA,
        "systems": len(disputes.systems),
        "pairs": pairs,
        "longestRepeat": LONGEST_REPEAT,
        "alterable": alterable_pattern() if is_known else None,
    }
