"""The cells that many tables have: a figure with its interval."""

from earmark.analysis.stats.jackknife import Interval
from earmark.rendering.blocks import Cell
from earmark.rendering.figures import UNKNOWN, interval, percent, points, points_interval


def rate_cell(rate: float | None, bounds: Interval | None, digits: int = 1, best: bool = False) -> Cell:
    return Cell(percent(rate, digits), best=best, aside=interval(bounds))


def points_cell(difference: float | None, bounds: Interval | None) -> Cell:
    """Writes a difference between two rates in points."""
    return Cell(UNKNOWN) if difference is None else Cell(points(difference), aside=points_interval(bounds))
