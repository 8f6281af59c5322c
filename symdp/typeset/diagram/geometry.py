"""What a drawing is made of. A point is a complex number in pt, with y upwards."""

import cmath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from symdp.typeset.formula.nodes import Node
from symdp.typeset.formula.printers import LATEX

if TYPE_CHECKING:
    from numpy.typing import NDArray

Array: TypeAlias = "NDArray[Any]"  # of points as complex numbers, of costs, or of indices

LEADING = 1.2  # the distance between lines, in ems
BASELINE = 0.24  # how far below the middle of a line its baseline lies, in ems
TIP = 5.0  # the length of an arrow's tip


class Colour(NamedTuple):
    """One colour, as xcolor names it and as red, green and blue."""

    tex: str
    rgb: tuple[int, int, int]

    @property
    def hex(self) -> str:
        return "#" + bytes(self.rgb).hex()

    def tint(self, percent: int) -> "Colour":
        red, green, blue = (255 - (255 - part) * percent // 100 for part in self.rgb)
        return Colour(f"{self.tex}!{percent}", (red, green, blue))


BLACK = Colour("black", (0, 0, 0))
GREY, SHADE = BLACK.tint(58), BLACK.tint(15)
ACCENT = Colour("blue!70!black", (0, 0, 179))


def heading(degrees: float) -> complex:
    return cmath.rect(1, degrees * cmath.pi / 180)


def unit(vector: complex) -> complex:
    return vector / abs(vector)


def short(number: float, places: int = 1) -> str:
    """Return a coordinate with no more digits than the eye can use.

    >>> short(2.0), short(-0.01), short(0.25, 2)
    ('2', '0', '0.25')
    """
    # Rounding twice keeps the last bits of a sine, which differ between machines, from deciding a half.
    return f"{round(round(number, places + 5), places) + 0.0:.{places}f}".rstrip("0").rstrip(".")


def thinned(points: Sequence[complex], width: float, height: float) -> tuple[complex, ...]:
    """Drop the points of a line that nobody would miss in a frame of this size (Douglas and Peucker's method)."""
    scaled = [complex(point.real / width, point.imag / height) for point in points]
    chord = scaled[-1] - scaled[0]
    offsets = [abs(((p - scaled[0]) / unit(chord)).imag if chord else p - scaled[0]) for p in scaled]
    far = max(range(len(points)), key=lambda k: round(offsets[k], 9))
    if offsets[far] < 6e-4:
        return points[0], points[-1]
    return thinned(points[: far + 1], width, height)[:-1] + thinned(points[far:], width, height)


@dataclass(frozen=True)
class Text:
    """Lines of maths, centred on a point and turned by ``angle`` degrees."""

    lines: tuple[Node, ...]
    at: complex = 0j
    size: int = 9
    colour: Colour = BLACK
    angle: float = 0
    anchored: bool = False  # at its left edge, so that a column lines up whatever the font

    @cached_property
    def half(self) -> complex:
        """Half the width and half the height. Small type is cut wider than 10 pt type."""
        width = max(LATEX.width(line) for line in self.lines) * (0.074 * self.size + 0.26)
        return complex(width, self.size * (1 + LEADING * (len(self.lines) - 1))) / 2

    def beside(self, point: complex, direction: complex, gap: float) -> "Text":
        """Return the text moved so that it clears ``point`` by ``gap``, in a direction."""
        own = direction / heading(self.angle)
        reach = abs(own.real) * self.half.real + abs(own.imag) * self.half.imag
        return replace(self, at=point + direction * (reach + gap))

    def baselines(self) -> Iterator[tuple[Node, complex]]:
        """Yield each line with the middle of its baseline or, if anchored, the start."""
        for row, line in enumerate(self.lines):
            rise = ((len(self.lines) - 1) / 2 - row) * LEADING - BASELINE
            yield line, self.at + complex(-self.half.real * self.anchored, rise * self.size) * heading(self.angle)

    def outline(self) -> list[complex]:
        corners = (self.half, -self.half.conjugate(), -self.half, self.half.conjugate())
        return [self.at + corner * heading(self.angle) for corner in corners]


@dataclass(frozen=True)
class Shape:
    """A circle or a box, perhaps with text in it. ``half`` is half its width and height; ``name`` is for TikZ."""

    at: complex
    half: complex
    round: bool = True
    fill: Colour | None = None
    stroke: Colour | None = BLACK
    text: Text | None = None
    name: str = ""
    dashed: bool = False

    def border(self, towards: complex) -> complex:
        """Return where the ray from the centre to a point leaves the shape."""
        way = towards - self.at
        if self.round:
            return self.at + unit(way) * self.half.real
        return self.at + way / max(abs(way.real) / self.half.real, abs(way.imag) / self.half.imag)

    @property
    def label(self) -> Text | None:
        return self.text and replace(self.text, at=self.at)

    def outline(self) -> list[complex]:
        return [self.at - self.half, self.at + self.half]


def dot(at: complex, colour: Colour = BLACK, name: str = "", radius: float = 2.6) -> Shape:
    return Shape(at, complex(radius, radius), fill=colour, stroke=colour, name=name)


@dataclass(frozen=True)
class Line:
    """Straight strokes through ``points`` or, if ``curved``, the cubic Bézier curve of four.

    ``ends`` names the shapes whose borders it joins, so that in TikZ it follows when they are moved.
    """

    points: tuple[complex, ...]
    curved: bool = False
    arrow: bool = False
    colour: Colour = BLACK
    weight: float = 0.6
    dashes: tuple[float, ...] = ()
    ends: tuple[str, str] = ("", "")

    def point(self, t: float) -> complex:
        """Return the point a share ``t`` of the way along a curve or a single stroke."""
        if not self.curved:
            return self.points[0] * (1 - t) + self.points[-1] * t
        a, b, c, d = self.points
        return a * (1 - t) ** 3 + 3 * b * t * (1 - t) ** 2 + 3 * c * t * t * (1 - t) + d * t**3

    def outline(self) -> list[complex]:
        return [self.point(k / 24) for k in range(25)] if self.curved else list(self.points)

    def tip(self) -> tuple[complex, ...]:
        """Return the corners of the arrow's tip: the point, a barb, the notch and the other barb."""
        end = self.points[-1]
        back = unit(self.points[-2] - end) * (TIP + 2 * (self.weight - 0.6))
        return end, end + back * (1 + 0.42j), end + back * 0.65, end + back * (1 - 0.42j)

    def shaft(self) -> tuple[complex, ...]:
        """Return the points to stroke, which stop short of the tip's point."""
        return (*self.points[:-1], self.tip()[2]) if self.arrow else self.points


def join(source: Shape, target: Shape, *controls: complex, arrow: bool = True, colour: Colour = BLACK) -> Line:
    """Return the line from border to border: straight, or curved by two control points."""
    first, last = controls or (target.at, source.at)
    points = (source.border(first), *controls, target.border(last))
    weight = 1.1 if colour == ACCENT else 0.6  # so that it stands out in black and white too
    return Line(points, bool(controls), arrow, colour, weight, ends=(source.name, target.name))


@dataclass(frozen=True)
class Area:
    """The inside of closed rings, less any that are holes."""

    rings: tuple[tuple[complex, ...], ...]
    fill: Colour

    def outline(self) -> list[complex]:
        return [point for ring in self.rings for point in ring]


Part = Text | Shape | Line | Area


@dataclass(frozen=True)
class Drawing:
    """Parts, painted in order."""

    parts: tuple[Part, ...]

    @cached_property
    def corners(self) -> tuple[complex, complex]:
        """The lower left and the upper right corner, with a small margin."""
        points = [point for part in self.parts for point in part.outline()]
        xs, ys = [point.real for point in points], [point.imag for point in points]
        low, high = (complex(round(end(xs) + by), round(end(ys) + by)) for end, by in ((min, -3.01), (max, 3.01)))
        return low, high

    @property
    def size(self) -> complex:
        return self.corners[1] - self.corners[0]

    def captioned(self, *lines: Node, x: float | None = None) -> "Drawing":
        """Return the drawing with some lines centred below it, or below ``x``."""
        if not lines:
            return self
        low, high = self.corners
        middle = (low + high).real / 2 if x is None else x
        return Drawing((*self.parts, Text(lines).beside(complex(middle, low.imag), -1j, 3)))
