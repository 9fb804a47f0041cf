"""A ranking's paired tests as a table."""

from collections.abc import Callable, Sequence

from earmark.analysis.stats.ranking import Pair
from earmark.rendering.blocks import Cell, Table
from earmark.rendering.cells import points_cell
from earmark.rendering.figures import UNKNOWN, p_value


def pairs_table(pairs: Sequence[Pair], difference: Callable[[Pair], Cell]) -> Table:
    rows: list[list[str | Cell]] = [
        [
            pair.first,
            pair.second,
            _outcome(pair),
            pair.holds_for or UNKNOWN,
            difference(pair),
            p_value(pair.p),
        ]
        for pair in pairs
    ]
    return Table(["first", "second", "better", "holds for", "first minus second", "p"], rows, text_columns=4)


def rate_difference(pair: Pair) -> Cell:
    """Writes the difference between a pair's error rates in points, with its interval."""
    return points_cell(pair.difference, pair.interval)


def _outcome(pair: Pair) -> str:
    if pair.better:
        return f"{pair.better}, by too much to need a test" if pair.is_by_size_alone else pair.better
    return "it depends on failed clips" if pair.outage else "a tie" if pair.holds_for else "not tested"
