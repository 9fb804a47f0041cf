"""A comparison of two runs, short enough for a pull request."""

from collections.abc import Iterator, Sequence

from earmark.analysis.regression.comparison import Change, Comparison, MovedClip
from earmark.analysis.stats.jackknife import ALPHA
from earmark.records import BASE_CONDITION
from earmark.rendering.blocks import Block, Bullets, Cell, Paragraph, Section, Subheading, Table
from earmark.rendering.cells import points_cell
from earmark.rendering.figures import UNKNOWN, counted, p_value, percent
from earmark.rendering.sections.summary import amount
from earmark.scoring.metrics import METRICS

_SLICES_SHOWN = 20
_SUSPECT_MARGIN = 0.1


def comparison_section(comparison: Comparison) -> Section:
    blocks: list[Block] = [Paragraph(" ".join(_verdict(comparison)), "lead")]
    if comparison.changes:
        blocks.append(_changes(comparison, comparison.changes))
    if comparison.slices:
        shown = sorted(comparison.slices, key=lambda each: (each.verdict is None, -abs(each.difference)))
        title = "By slice" if len(shown) <= _SLICES_SHOWN else f"The {_SLICES_SHOWN} slices that moved most"
        blocks += [Subheading(title), _changes(comparison, shown[:_SLICES_SHOWN])]
    if comparison.moved:
        blocks += [Subheading("Clips that moved most"), _moved(comparison)]
    if comparison.notes:
        blocks.append(Bullets(comparison.notes))
    method = (
        "Changes are in points, with 95% intervals; p is corrected within each table. "
        f"Scoring: {comparison.signature}"
    )
    return Section("comparison", "Comparison", [*blocks, Paragraph(method, "small")])


def _verdict(comparison: Comparison) -> Iterator[str]:
    regressions = [each for each in comparison.changes if each.regression]
    margin = f" beyond the margin of {100 * comparison.margin:g} points" if comparison.margin else ""
    untested = [each for each in comparison.changes if each.holds_for is None]
    yield "Failed:" if not comparison.passed else "Not tested:" if untested else "Passed:"
    if regressions:
        worst = max(regressions, key=lambda each: each.difference)
        yield f"{counted(len(regressions), 'regression')}{margin}. {_rise(comparison, worst)}"
    elif comparison.passed and untested:
        worst = max(untested, key=lambda each: each.difference)
        yield f"there is too little speech to show a regression. {_rise(comparison, worst)}"
    elif comparison.passed:
        yield f"no significant regression{margin}."
    if comparison.newly_unfinished:
        yield f"{counted(comparison.newly_unfinished, 'clip')} that the base finished failed or went unheard."
    if comparison.never_finished:
        yield f"{' and '.join(comparison.never_finished)} finished no clip in either run."
    if comparison.margin >= _SUSPECT_MARGIN:
        yield "The margin is a fraction: 0.005 is half a point."
    if comparison.basis == "agreement":
        yield "The reference is the base's own output, so the rates are disagreement with it, not accuracy."


def _rise(comparison: Comparison, change: Change) -> str:
    rates = (
        f"{'rose' if change.difference > 0 else 'went'} from {change.base_rate:.2%} to {change.new_rate:.2%}"
    )
    return f"{_label(comparison, change)}: {_rate_name(comparison)} {rates}."


def _rate_name(comparison: Comparison) -> str:
    return METRICS[comparison.measure].label if comparison.basis == "reference" else "disagreement"


def _label(comparison: Comparison, of: Change | MovedClip, part: str | None = None) -> str:
    """The system is named beside a slice or clip only where there are several."""
    system = of.new if of.base == of.new else f"{of.base} → {of.new}"
    is_implied = part and len({each.new for each in comparison.changes}) == 1
    condition = None if of.condition == BASE_CONDITION else of.condition
    return ", ".join(filter(None, [None if is_implied else system, condition, part]))


def _changes(comparison: Comparison, changes: Sequence[Change]) -> Table:
    rows: list[list[str | Cell]] = [
        [
            _label(comparison, each, each.field and f"{each.field}: {each.value}"),
            Cell(_outcome(each), best=each.regression),
            each.holds_for or UNKNOWN,
            percent(each.base_rate, 2),
            percent(each.new_rate, 2),
            points_cell(each.difference, None if _is_in_places(each) else each.interval),
            p_value(each.p),
        ]
        for each in changes
    ]
    first = "slice" if changes[0].field else "system"
    return Table(
        [first, "verdict", "holds for", f"base {_rate_name(comparison)}", "new", "change", "p"],
        rows,
        text_columns=3,
    )


def _outcome(change: Change) -> str:
    if change.verdict is None:
        return "no clear change" if change.holds_for else "not tested"
    if change.verdict == "worse" and not change.regression:
        return "worse, within margin"
    return f"far {change.verdict} in places" if _is_in_places(change) else change.verdict


def _is_in_places(change: Change) -> bool:
    """The verdict rests on the size of the change, which too few passages hold for a useful interval."""
    return change.verdict is not None and change.p >= ALPHA


def _moved(comparison: Comparison) -> Table:
    rows = [
        [
            _label(comparison, each, each.id),
            "(failed)"
            if each.changed is None
            else "; ".join(f"{before or '∅'} → {after or '∅'}" for before, after in each.changed),
            f"{amount(comparison.measure, each.base_errors)} → {amount(comparison.measure, each.new_errors)}",
        ]
        for each in comparison.moved
    ]
    metric = METRICS[comparison.measure]
    errors = "errors" if metric.unit_size == 1 else f"{metric.unit}s wrong"
    return Table(["clip", "largest changes", errors], rows, text_columns=2)
