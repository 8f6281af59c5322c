"""Drawings and plots as matplotlib figures. No window opens, and matplotlib's settings are left alone."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, PathPatch, Rectangle
from matplotlib.path import Path

from symdp.typeset.diagram.geometry import BLACK, GREY, Area, Colour, Drawing, Line, Part, Shape, Text
from symdp.typeset.diagram.plot import CURVE_WEIGHT, MARK_DASHES, Plot, plot_drawing
from symdp.typeset.formula.glyphs import AS_MATHS
from symdp.typeset.formula.nodes import Node
from symdp.typeset.formula.printers.runs import Run, runs

_POINTS_TO_AN_INCH = 72
_FONT: dict[str, Any] = {"family": ["STIXGeneral", "DejaVu Sans"], "math_fontfamily": "stix"}
_AS_MATHS = {  # what the text font of mathtext lacks, or takes for markup
    "\\": r"{\backslash}",
    **{character: latex for character, latex in AS_MATHS.items() if latex.startswith(("{}_", "{}^"))},
}


def mathtext(*lines: Node) -> str:
    """Return matplotlib's markup for formulas, in which no word of theirs is markup."""

    def markup(line: Node) -> Iterator[str]:
        for maths, pieces in groupby((piece for run in runs(line) for piece in _pieces(run)), key=itemgetter(0)):
            text = "".join(text for _, text in pieces)
            yield f"${text}$" if maths else text.replace("$", r"\$")

    return "\n".join("".join(markup(line)) for line in lines)


def _pieces(run: Run) -> list[tuple[bool, str]]:
    """Return the markup of a run in pieces, each with whether it is maths."""
    if not run.italic and not run.level:
        return [(character in _AS_MATHS, _AS_MATHS.get(character, character)) for character in run.text]
    body = "".join(c if c.isalnum() else "\\" + c if c in "_{}%#$ " else _inside_maths(c) for c in run.text)
    body = rf"\mathit{{{body}}}" if run.italic else rf"\mathrm{{{body}}}"
    return [(True, f"{{}}{'_' if run.level < 0 else '^'}{{{body}}}" if run.level else body)]


def _inside_maths(character: str) -> str:
    return {"\\": r"{\backslash}", "^": r"{\wedge}", "~": r"{\sim}"}.get(character, f"{{{character}}}")


def _xy(points: Iterable[complex]) -> list[tuple[float, float]]:
    return [(point.real, point.imag) for point in points]


def _paint(colour: Colour | None) -> str:
    return "none" if colour is None else colour.hex


def _dashes(dashes: Sequence[float], weight: float) -> Any:
    return (0, [length / weight for length in dashes]) if dashes else "solid"


def _filled(rings: Iterable[Sequence[complex]], fill: Colour, stroke: Colour | None = None) -> PathPatch:
    path = Path.make_compound_path(*(Path(_xy([*ring, ring[0]]), closed=True) for ring in rings))
    return PathPatch(path, facecolor=fill.hex, edgecolor=_paint(stroke), linewidth=0.6)


def drawing_figure(drawing: Drawing) -> Figure:
    low, high = drawing.corners
    figure = Figure(figsize=_xy([drawing.size / _POINTS_TO_AN_INCH])[0], facecolor="white")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(low.real, high.real), ylim=(low.imag, high.imag), aspect="equal")
    axes.set_axis_off()
    for part in drawing.parts:
        _add(axes, part)
    return figure


def _add(axes: Axes, part: Part) -> None:
    match part:
        case Text():
            for line, at in part.baselines():
                place: dict[str, Any] = {"ha": "left" if part.anchored else "center", "va": "baseline"}
                place |= {"size": part.size, "color": part.colour.hex, "rotation": part.angle}
                axes.text(at.real, at.imag, mathtext(line), rotation_mode="anchor", **place, **_FONT)
        case Shape(at, half):
            centre, corner, size = _xy([at, at - half, 2 * half])
            patch = Circle(centre, half.real) if part.round else Rectangle(corner, *size)
            patch.set(facecolor=_paint(part.fill), edgecolor=_paint(part.stroke), linewidth=0.6)
            patch.set_linestyle(_dashes((3, 3) if part.dashed else (), 0.6))
            axes.add_patch(patch)
            if part.label:
                _add(axes, part.label)
        case Line():
            path = Path(_xy(part.shaft()), [Path.MOVETO, *[Path.CURVE4] * 3] if part.curved else None)
            pen = {"edgecolor": part.colour.hex, "linewidth": part.weight}
            axes.add_patch(PathPatch(path, fill=False, linestyle=_dashes(part.dashes, part.weight), **pen))
            if part.arrow:
                axes.add_patch(_filled([part.tip()], part.colour))
        case Area(rings, fill):
            axes.add_patch(_filled(rings, fill))


def plot_figure(plot: Plot) -> Figure:
    """Return a figure whose axes are in the plot's own units, so that more can be drawn on them."""
    size = (plot_drawing(plot).size + 10 + 10j) / _POINTS_TO_AN_INCH
    figure = Figure(figsize=(size.real, size.imag), facecolor="white", layout="constrained")
    axes = figure.add_subplot()
    handles: list[Any] = []
    names = []
    for patch in plot.patches:
        drawn = axes.add_patch(_filled(patch.area.rings, patch.area.fill, BLACK))
        axes.text(*_xy([patch.tag.at])[0], mathtext(*patch.tag.lines), ha="center", va="center", size=9, **_FONT)
        if patch.lines:
            handles.append(drawn)
            names.append(mathtext(*patch.lines))
    for mark in plot.marks:
        axes.axvline(mark.at, color=GREY.hex, linewidth=0.6, linestyle=_dashes(MARK_DASHES, 0.6))
    for curve in plot.curves:
        pen = {"color": curve.colour.hex, "linewidth": CURVE_WEIGHT, "linestyle": _dashes(curve.dashes, CURVE_WEIGHT)}
        for stretch in curve.stretches:
            axes.plot(*zip(*_xy(stretch), strict=True), **pen)
        if curve.dots:
            axes.plot(*zip(*_xy(curve.dots), strict=True), "o", color=curve.colour.hex, markersize=3)
        if plot.keyed_curves:
            handles.append(Line2D([], [], **pen))
            names.append(mathtext(curve.label))
    _label_axes(axes, plot)
    if handles:
        legend = axes.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=8)
        for text in legend.get_texts():
            text.set(**_FONT)
    return figure


def _label_axes(axes: Axes, plot: Plot) -> None:
    for side, axis in ((axes.xaxis, plot.x), (axes.yaxis, plot.y)):
        side.set_ticks([tick.at for tick in axis.ticks], [mathtext(tick.label) for tick in axis.ticks], size=8, **_FONT)
        side.set_label_text(mathtext(axis.label), size=9, **_FONT)
    axes.set(xlim=(plot.x.low, plot.x.high), ylim=(plot.y.low, plot.y.high))
    named, angle = plot.mark_labels()
    if named:
        names = [mathtext(mark.label) for mark in named]
        axes.secondary_xaxis("top").set_ticks([mark.at for mark in named], names, rotation=angle, size=8, **_FONT)
    if plot.title is not None:
        axes.set_title(mathtext(plot.title), size=9, **_FONT)
