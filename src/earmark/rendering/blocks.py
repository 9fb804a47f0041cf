"""A report as plain content. It is said once here, and the terminal, Markdown and HTML each set it.

Every string is text, never markup, so users' words cannot become markup anywhere.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from earmark.prices import Origin

ORIGIN_MARKS: dict[Origin, str] = {"measured": "", "list price": "†", "your price": "§", "assumed": "‡"}
SYSTEM_COLOURS = 7
"""Styles that are this far apart have the same colour and another marker."""


class Cell(Struct, frozen=True):
    text: str
    origin: Origin = "measured"
    best: bool = False
    aside: str = ""
    """Smaller text that follows the figure, such as an interval or a count."""
    link: str = ""
    """A relative address that the text leads to, already percent-encoded."""
    cost_of: Literal["", "month", "hour"] = ""
    """Marks the cost of its row's system, which the page keeps in step with the cost panel."""


class Paragraph(Struct, frozen=True):
    text: str
    style: Literal["plain", "lead", "small"] = "plain"


class Conclusion(Struct, frozen=True):
    """What a report opens with."""

    headline: str
    reason: str = ""


class Tile(Struct, frozen=True):
    label: str
    value: str
    figure: str = ""
    is_cost: bool = False


class Tiles(Struct, frozen=True):
    """A few answers, which a page sets side by side."""

    items: Sequence[Tile]

    def as_bullets(self) -> "Bullets":
        return Bullets([f"{t.label}: {t.value}" + (f" ({t.figure})" if t.figure else "") for t in self.items])


class Subheading(Struct, frozen=True):
    text: str


class Bullets(Struct, frozen=True):
    items: Sequence[str]


class Table(Struct, frozen=True):
    columns: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    text_columns: int = 1
    """This many columns at the left hold words; the rest hold figures and are aligned right."""
    is_wide: bool = False
    """It may have more columns than fit, so the columns of words are kept in view or repeated."""

    def cells(self) -> list[list[Cell]]:
        return [[cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in self.rows]

    def legend(self) -> str:
        """Explains the marks that the table uses."""
        origins = {cell.origin for row in self.cells() for cell in row}
        return "  ".join(
            f"{mark} {origin}" for origin, mark in ORIGIN_MARKS.items() if mark and origin in origins
        )


class Preformatted(Struct, frozen=True):
    text: str


class Axis(Struct, frozen=True):
    label: str
    better: Literal["lower", "higher"] | None = None
    unit: Literal["", "percent", "usd"] = ""
    """Values for `percent` are fractions."""
    log: bool = False
    reverse: bool = False


class ChartSeries(Struct, frozen=True):
    """One system, or one part of a stack."""

    name: str
    y: Sequence[float | None]
    x: Sequence[float] = ()
    """The horizontal positions, for lines and points."""
    intervals: Sequence[tuple[float, float] | None] = ()
    origin: Origin = "measured"
    style: int | None = None
    """Which colour and marker, so that a system keeps them from chart to chart. By default, its place."""


class Chart(Struct, frozen=True):
    name: str
    """Names its file, `charts/NAME.png`."""
    title: str
    kind: Literal["bars", "stacked", "lines", "points"]
    traces: Sequence[ChartSeries]
    y: Axis
    x: Axis | None = None
    categories: Sequence[str] = ()
    """The labels of the bars, one for each `y` of a trace."""
    category_styles: Sequence[int] = ()
    """Where the categories are systems, each one's style."""


Block: TypeAlias = Paragraph | Conclusion | Tiles | Subheading | Bullets | Table | Preformatted | Chart


class Section(Struct, frozen=True):
    name: str
    title: str
    blocks: Sequence[Block]
    in_terminal: bool = True
    """False for detail that belongs only in the written reports."""
    page_blocks: Sequence[Block] | None = None
    """What the page shows in place of `blocks`, where it works some of them out from the reader's inputs."""
