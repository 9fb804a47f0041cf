"""Lays a chart out as shapes. Names stand above their bars and legends below, so that a phone has room.

A hue always stands for a system, and never alone: each is also named, or has a marker of its own.
"""

import math
import textwrap
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from earmark.rendering.blocks import SYSTEM_COLOURS, Axis, Chart, ChartSeries
from earmark.rendering.charts.scales import AxisScale, axis_title, tick_figure, value_figure
from earmark.rendering.charts.shapes import Box, ChartText, Colour, Drawing, Marker, Position, Shape, Stroke

_LINE, _BAR, _GAP, _PLOT_HEIGHT = 17, 13, 9, 220
_LETTERS, _BOLD_LETTERS = 42, 37
"""How many fit across the narrowest phone."""
_MARKERS_A_LINE = 6
_HOLLOW = 0.15


def _polygon(corners: int, turn: float, radius: float, dent: float = 1.0) -> list[Position]:
    """Returns a regular outline, or a star where `dent` draws every other corner in."""
    angles = (math.radians(turn + 360 * at / corners) for at in range(corners))
    return [
        (radius * dent ** (at % 2) * math.sin(angle), -radius * dent ** (at % 2) * math.cos(angle))
        for at, angle in enumerate(angles)
    ]


# One more than there are colours, so that a pair of them is slow to repeat.
_OUTLINES = [
    _polygon(16, 0, 4.5),
    _polygon(4, 45, 5.7),
    _polygon(3, 0, 6),
    _polygon(4, 0, 5.7),
    _polygon(3, 180, 6),
    _polygon(10, 0, 6.5, dent=0.45),
    _polygon(3, 90, 6),
    _polygon(3, 270, 6),
]


class _Reading(NamedTuple):
    """One value of a series."""

    x: float
    y: float
    bounds: tuple[float, ...]


class _Sheet:
    """Collects shapes from the top down."""

    def __init__(self) -> None:
        self.shapes: list[Shape] = []
        self.top = 0.0

    def write(self, text: str, colour: Colour = "muted", indent: float = 0, figure: str = "") -> None:
        """Adds a text, wrapped so that it never reaches the figure at the right of its last line."""
        for line in _wrapped(text, _LETTERS - len(figure) - bool(figure) - round(indent / 7)):
            self.top += _LINE
            self.shapes.append(ChartText((0, self.top - 4), line, colour, indent=indent))
        self.shapes += [ChartText((1, self.top - 4), figure, "ink", "end")] * bool(figure)

    def add_heading(self, text: str) -> None:
        for line in _wrapped(text, _BOLD_LETTERS):
            self.top += _LINE
            self.shapes.append(ChartText((0, self.top - 4), line, "ink", weight="bold"))

    def add_bar(self, parts: Sequence[Shape]) -> None:
        """Adds a bar's parts on a track, which leads the eye to its figure."""
        self.shapes += [Box(0, 1, self.top, _BAR, "wash"), *parts]
        self.top += _BAR + 3

    def add_to_legend(self, series: ChartSeries, marker: Marker) -> None:
        self.shapes.append(marker._replace(at=(0, self.top + _LINE / 2), indent=7))
        is_unsaid = series.origin == "assumed" and "assumed" not in series.name
        self.write(series.name + " (assumed)" * is_unsaid, "ink", indent=20)


def lay_out(chart: Chart) -> Drawing:
    """Returns the shapes of a chart, without its title."""
    sheet = _Sheet()
    sheet.write(axis_title(chart.y))
    sheet.top += _GAP
    {"bars": _add_bars, "stacked": _add_stacks}.get(chart.kind, _add_plot)(sheet, chart)
    return Drawing(sheet.shapes, sheet.top + 2)


def _add_bars(sheet: _Sheet, chart: Chart) -> None:
    readings = [dict(_readings(series)) for series in chart.traces]
    ends = [0, *(end for own in readings for each in own.values() for end in (each.y, *each.bounds))]
    low, extent = min(ends), max(ends) - min(ends) or 1
    is_grouped = len(chart.traces) > 1
    for row, category in enumerate(chart.categories):
        if is_grouped:
            sheet.add_heading(category)
        for index, (series, own) in enumerate(zip(chart.traces, readings, strict=True)):
            name = series.name if is_grouped else category
            if not (reading := own.get(row)):
                sheet.write(name, "ink", figure="–")
                continue
            sheet.write(name, "ink", figure=_with_bounds(reading, chart.y))
            colour = _colour(_style(series, index)) if series.name else _category_colour(chart, row)
            left, right = sorted((each - low) / extent for each in (0, reading.y))
            bar = Box(left, right, sheet.top, _BAR, colour, _opacity(series), series.origin == "assumed")
            sheet.add_bar(
                [bar, *_whisker([(end - low) / extent for end in reading.bounds], sheet.top + _BAR / 2)]
            )
        sheet.top += _GAP


def _whisker(ends: Sequence[float], y: float) -> list[Stroke]:
    points = [(x, y + drop) for x in ends for drop in (0, -3, 3, 0)]
    return [Stroke(points, "ink", 1.5)] if points else []


def _add_stacks(sheet: _Sheet, chart: Chart) -> None:
    """Adds bars of several parts. The parts are no systems, so they differ in shade and not in hue."""
    rows = [[part or 0 for part in parts] for parts in zip(*(each.y for each in chart.traces), strict=True)]
    extent = max(map(sum, rows), default=0) or 1
    shades = [0.85 - 0.7 * at / max(len(chart.traces) - 1, 1) for at in range(len(chart.traces))]
    for category, parts in zip(chart.categories, rows, strict=True):
        sheet.write(category, "ink", figure=value_figure(sum(parts), chart.y))
        edges = pairwise(end / extent for end in accumulate(parts, initial=0))
        sheet.add_bar(
            [Box(*ends, sheet.top, _BAR, "ink", shade) for ends, shade in zip(edges, shades, strict=True)]
        )
        sheet.top += _GAP
    for series, shade in zip(chart.traces, shades, strict=True):
        sheet.add_to_legend(series, Marker((0, 0), _polygon(4, 45, 8), "ink", shade))


def _add_plot(sheet: _Sheet, chart: Chart) -> None:
    readings = [[each for _, each in _readings(series)] for series in chart.traces]
    every, across = [each for own in readings for each in own], chart.x or Axis("")
    top, bottom = sheet.top + _LINE, sheet.top + _PLOT_HEIGHT
    y = AxisScale((end for each in every for end in (each.y, *each.bounds)), chart.y, (bottom, top), 6, True)
    for tick in y.ticks:
        sheet.shapes.append(Stroke([(0, y.at(tick)), (1, y.at(tick))], "rule"))
        sheet.shapes.append(ChartText((0, y.at(tick) - 4), tick_figure(tick, chart.y)))
    x = AxisScale((each.x for each in every), across, (0.12, 0.97), 4, chart.kind == "points")
    ticks = range(len(chart.categories)) or x.ticks
    labels = chart.categories or [tick_figure(tick, across) for tick in ticks]
    sheet.shapes.append(Stroke([(0, bottom), (1, bottom)], "edge"))
    lines = [
        textwrap.wrap(label, max(_LETTERS // len(labels), 5), break_long_words=False) for label in labels
    ]
    for tick, label in zip(ticks, lines, strict=True):
        sheet.shapes.append(Stroke([(x.at(tick), bottom), (x.at(tick), bottom + 4)], "edge"))
        sheet.shapes += [
            ChartText((x.at(tick), bottom + _LINE * at), line, anchor="middle", tick=tick)
            for at, line in enumerate(label, 1)
        ]
    sheet.top = bottom + _LINE * (1 + max(map(len, lines), default=0))
    sheet.shapes.append(ChartText((0.5, sheet.top), axis_title(across), anchor="middle"))
    sheet.top += _GAP
    for index, (series, own) in enumerate(zip(chart.traces, readings, strict=True)):
        style = _style(series, index)
        marker = Marker((0, 0), _OUTLINES[style % len(_OUTLINES)], _colour(style), _opacity(series))
        points = [(x.at(each.x), y.at(each.y)) for each in own]
        if chart.kind == "lines" and points:
            sheet.shapes.append(Stroke(points, marker.colour, 2, series.origin == "assumed"))
        sheet.shapes += [
            Stroke([(x.at(each.x), y.at(end)) for end in each.bounds], marker.colour, series=series.name)
            for each in own
            if each.bounds
        ]
        step = math.ceil(len(own) / _MARKERS_A_LINE) if len(own) > 2 * _MARKERS_A_LINE else 1
        for at in range(index * step // len(readings), len(own), step):
            tip = f"{series.name}: {_with_bounds(own[at], chart.y)}"
            sheet.shapes.append(marker._replace(at=points[at], tip=tip, series=series.name))
        sheet.add_to_legend(series, marker)


def _readings(series: ChartSeries) -> Iterator[tuple[int, _Reading]]:
    """Yields the values that are known, each after its place in the series."""
    for at, y in enumerate(series.y):
        if y is not None and math.isfinite(y):
            bounds = series.intervals[at] if series.intervals else None
            is_bounded = bounds and all(map(math.isfinite, bounds))
            yield at, _Reading(series.x[at] if series.x else at, y, bounds if bounds and is_bounded else ())


def _with_bounds(reading: _Reading, axis: Axis) -> str:
    ends = "–".join(value_figure(end, axis).removesuffix("%") for end in reading.bounds)
    return value_figure(reading.y, axis) + (f" ({ends})" if ends else "")


def _style(series: ChartSeries, index: int) -> int:
    return index if series.style is None else series.style


def _colour(style: int) -> Colour:
    return f"system-{style % SYSTEM_COLOURS}"


def _category_colour(chart: Chart, row: int) -> Colour:
    return _colour(chart.category_styles[row]) if chart.category_styles else "muted"


def _opacity(series: ChartSeries) -> float:
    return _HOLLOW if series.origin == "assumed" else 1.0


def _wrapped(name: str, width: int) -> list[str]:
    """Wraps a name to about three lines, cutting its middle, since names differ more at their ends."""
    name, width = "".join(each if each.isprintable() else " " for each in name), max(width, 12)
    if len(name) > 3 * width:
        name = f"{name[: 2 * width - 1]}…{name[-width:]}"
    return textwrap.wrap(name, width) or [""]
