"""The shapes of a chart. Down is in pixels and across in shares of the width, so any width fits."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

Position: TypeAlias = tuple[float, float]
Colour: TypeAlias = str
"""The name of a colour in the page's theme.css."""

TEXT_PIXELS = 13


class Box(NamedTuple):
    left: float
    right: float
    top: float
    height: float
    colour: Colour
    opacity: float = 1.0
    is_dashed: bool = False


class Stroke(NamedTuple):
    points: Sequence[Position]
    colour: Colour
    width: float = 1.0
    is_dashed: bool = False
    series: str = ""
    """The name of the series whose interval it is."""


class Marker(NamedTuple):
    at: Position
    corners: Sequence[Position]
    """Its outline, in pixels from its middle."""
    colour: Colour
    opacity: float = 1.0
    indent: float = 0.0
    """Pixels to the right of `at`."""
    tip: str = ""
    """What pointing at it shows."""
    series: str = ""


class ChartText(NamedTuple):
    at: Position
    text: str
    colour: Colour = "muted"
    anchor: Literal["start", "middle", "end"] = "start"
    indent: float = 0.0
    weight: Literal["normal", "bold"] = "normal"
    tick: float | None = None
    """The value across that it stands for."""


Shape: TypeAlias = Box | Stroke | Marker | ChartText


class Drawing(NamedTuple):
    shapes: Sequence[Shape]
    height: float
