"""The report's part on what WER leaves out."""

from collections.abc import Iterator, Sequence

from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.analysis.text_metrics import Confusion, Detection, TextMetrics
from earmark.rendering.blocks import Block, Bullets, Cell, Paragraph, Section, Subheading, Table
from earmark.rendering.figures import counted, mistake_label, percent
from earmark.rendering.sections.summary import shows_mixed_rate

_CONFUSIONS_SHOWN = 10
_TERMS_SHOWN = 20
_PARTIAL_SHOWN = 5
_MARK_NAMES = {
    ".": "Full stop",
    ",": "Comma",
    "?": "Question mark",
    "!": "Exclamation mark",
    ":": "Colon",
    ";": "Semicolon",
}


def sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    systems = [each for each in findings.text_metrics if each.system != findings.baseline]
    if not systems:
        return
    if partial := [line for each in systems for line in _partial(each)]:
        why = "These references cover only part of their transcripts, so only that part is scored."
        yield Section("partial-references", "Partial references", [Paragraph(why), Bullets(partial)])
    # `score` writes no report unless asked, so there the terminal is the only place for detail.
    in_terminal = evaluation.record.command == "score" and not evaluation.config.output
    if table := _overview(systems, shows_mixed_rate(findings), findings.baseline is None):
        title = (
            f"Agreement with {findings.baseline}, beyond words" if findings.baseline else "Beyond word errors"
        )
        yield Section("text-metrics", title, [table], in_terminal)
    if details := [
        *_marks(systems),
        *_missed_terms(systems),
        *_confusions(systems, findings.baseline or "reference"),
    ]:
        title = f"What differs from {findings.baseline}" if findings.baseline else "What went wrong"
        yield Section("text-details", title, details, in_terminal)


def _partial(metrics: TextMetrics) -> Iterator[str]:
    stretches = list(metrics.partial_references.items())
    for clip, stretch in stretches[:_PARTIAL_SHOWN]:
        yield f"{metrics.system}, {clip}: {stretch}"
    if len(stretches) > _PARTIAL_SHOWN:
        yield f"{metrics.system}: {counted(len(stretches) - _PARTIAL_SHOWN, 'more clip')}, listed in the JSON"


def _overview(systems: Sequence[TextMetrics], mixed: bool, is_accuracy: bool) -> Table | None:
    """Makes a table of the figures that the other tables lack, if there are any."""
    mixed_name = "mixed error rate" if is_accuracy else "mixed units that differ"
    columns: dict[str, list[float | None]] = {
        mixed_name: [each.mixed.rate if mixed else None for each in systems],
        "punctuation F1": [each.punctuation.f1 if each.punctuation else None for each in systems],
        "capitals F1": [each.capitalization.f1 if each.capitalization else None for each in systems],
        "term recall": [each.key_terms.recall if each.key_terms else None for each in systems],
        "term precision": [each.key_terms.precision if each.key_terms else None for each in systems],
        "errors on terms' words": [each.term_words.rate if each.term_words else None for each in systems],
        "on other words": [each.other_words.rate if each.other_words else None for each in systems],
    }
    known = {name: rates for name, rates in columns.items() if any(rate is not None for rate in rates)}
    rows = [[each.system, *(percent(rates[n]) for rates in known.values())] for n, each in enumerate(systems)]
    return Table(["system", *known], rows) if known else None


def _marks(systems: Sequence[TextMetrics]) -> Iterator[Block]:
    found = {name: [each.marks.get(mark) for each in systems] for mark, name in _MARK_NAMES.items()} | {
        "Capitals": [each.capitalization for each in systems]
    }
    rows = [[Cell(name), *map(_scores, scores)] for name, scores in found.items() if any(scores)]
    if rows:
        yield Subheading("Punctuation and capitals: F1 (precision, recall)")
        yield Table(["mark", *(each.system for each in systems)], rows)


def _scores(found: Detection | None) -> Cell:
    if found is None:
        return Cell(percent(None))
    return Cell(percent(found.f1), aside=f"{percent(found.precision, 0)}, {percent(found.recall, 0)}")


def _missed_terms(systems: Sequence[TextMetrics]) -> Iterator[Block]:
    def wrong(term: str) -> int:
        found = [each.terms[term] for each in systems]
        return sum(each.in_reference + each.in_hypothesis - 2 * each.correct for each in found)

    terms = sorted(filter(wrong, systems[0].terms), key=wrong, reverse=True)[:_TERMS_SHOWN]
    if terms:
        yield Subheading("Key terms most often missed or added")
        rows = [[Cell(term), *(_found(each.terms[term]) for each in systems)] for term in terms]
        yield Table(["term", *(each.system for each in systems)], rows)


def _found(term: Detection) -> Cell:
    false = term.in_hypothesis - term.correct
    return Cell(f"{term.correct:,} of {term.in_reference:,}", aside=f"{false:,} false" if false else "")


def _confusions(systems: Sequence[TextMetrics], basis: str) -> Iterator[Block]:
    depth = min(_CONFUSIONS_SHOWN, max(len(each.confusions) for each in systems))
    if depth:
        yield Subheading(f"Commonest confusions: {basis} → transcript")
        columns = [[*map(_confusion, each.confusions), *[Cell("")] * depth][:depth] for each in systems]
        yield Table([each.system for each in systems], list(zip(*columns, strict=True)), len(systems))


def _confusion(confusion: Confusion) -> Cell:
    return Cell(
        mistake_label(confusion.reference or "", confusion.hypothesis or ""), aside=f"{confusion.count:,}"
    )
