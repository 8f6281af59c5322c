"""The map of optimal policies over two parameters. The regions are exact; their borders are traced on a fine mesh."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import contourpy
import numpy as np
import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.signs.bounds import Bounds
from symdp.algebra.signs.conditions import Signs, fold
from symdp.algebra.signs.domain import Domain
from symdp.analysis.optimality.regions import Regions
from symdp.errors import SymdpError
from symdp.model.labels import unknown
from symdp.model.ranges import read_bounds
from symdp.model.validation import name_of
from symdp.present.figures.curves import approximate, window
from symdp.present.figures.words import caption
from symdp.typeset.diagram.geometry import SHADE, Area, Array, Text, thinned
from symdp.typeset.diagram.plot import PENS, Axis, Patch, Plot
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Label, name, phrase
from symdp.typeset.formula.nodes import Node

_MESH = 301
_MOST_LEGEND_LINES = 14


def region_map(result: Regions, between: object) -> Plot:
    """Return the plane of the two parameters, coloured by optimal policy. π_k is the k-th region's."""
    domain = Domain(result.mdp.symbols, [result.conditions])
    if len(domain.symbols) != 2:
        left = ", ".join(map(name_of, domain.symbols)) or "none"
        raise SymdpError(f"a map needs exactly two symbols, and those left are {left}; set the others to numbers")
    limits = _read_limits(domain, between)
    symbols = sorted(domain.symbols, key=lambda symbol: symbol != result.mdp.gamma)
    x, y = (
        Axis(formula(s), *window(limits[s], [2 * approximate(region.witness[s]) for region in result])) for s in symbols
    )
    # Just inside the frame, since conditions often degenerate on it.
    shares = np.linspace(1e-7, 1 - 2e-7, _MESH)
    xs, ys = np.meshgrid(x.low + shares * (x.high - x.low), y.low + shares * (y.high - y.low))
    mesh = dict(zip(symbols, (xs, ys), strict=True))
    allowed = _margin(sympy.And(*domain.rest), mesh)
    entries = [
        (region.condition, name(f"pi_{k + 1}"), PENS[k % len(PENS)][0].tint(28 - 12 * (k // len(PENS) % 2)), lines)
        for k, (region, lines) in enumerate(zip(result, _differences(result), strict=True))
    ]
    if not result.complete:
        entries.append((result.undecided, name("?"), SHADE, (Label("undecided"),)))
    patches = []
    free = np.ones(xs.shape)
    for condition, tag, colour, lines in entries:
        own = np.minimum(_margin(condition, mesh), allowed)
        if ((own > 0) & (free < 0)).sum() > 2 * _MESH:  # where two policies tie on a whole area, it is the first's
            own = np.minimum(own, free)
        free = np.minimum(free, -own)
        if (own > 0).any():
            spot = _deepest(own > 0)
            label = Text((tag,), complex(xs[spot], ys[spot]))
            legend = lines and (phrase(tag, ": ", lines[0]), *lines[1:])
            patches.append(Patch(Area(_rings(xs, ys, own), colour), label, legend))
    if not patches:
        raise SymdpError("no region has an area in this range, so there is no map to draw")
    title = caption(None, result.mdp, result.at)
    return Plot(x, y, patches=tuple(patches), title=title[0] if title else None)


def _read_limits(domain: Domain, between: object) -> dict[sympy.Symbol, Bounds]:
    between = between or {}
    if not isinstance(between, Mapping):
        raise SymdpError("between: a map has two parameters, so give a mapping from their names to ranges")
    limits, symbols = dict(domain.box), {name_of(symbol): symbol for symbol in domain.symbols}
    for key, interval in between.items():
        if name_of(key) not in symbols:
            raise SymdpError(f"between: {unknown('parameter', name_of(key), symbols)}")
        symbol = symbols[name_of(key)]
        limits[symbol] = limits[symbol].meet(read_bounds(interval))
        if limits[symbol].is_empty():
            raise SymdpError(f"between: this is outside the range of {name_of(key)}")
    return limits


def _differences(result: Regions) -> list[tuple[Node, ...]]:
    """Return each policy's actions where the policies differ, or nothing if a legend has no room for them."""
    states = [s for s in result[0].policy if len({r.policy.action(s) for r in result}) > 1] if len(result) else []
    if len(states) * len(result) > _MOST_LEGEND_LINES:
        return [()] * len(result)
    return [tuple(phrase(Label.of(r.policy.action(s)), " in ", Label.of(s)) for s in states) for r in result]


def _margin(condition: Boolean, mesh: Mapping[sympy.Symbol, Array]) -> Array:
    """Return roughly how far inside a condition each point of the mesh is, in steps of the mesh."""
    xs, ys = mesh.values()

    def polynomial(expression: sympy.Expr) -> Array:
        terms = sympy.Poly(expression, *mesh).terms()
        largest = max(abs(coefficient) for _, coefficient in terms) or 1
        return np.asarray(sum(approximate(coefficient / largest) * xs**i * ys**j for (i, j), coefficient in terms))

    def leaf(expression: sympy.Expr, signs: Signs) -> Array:
        if (1 in signs) == (-1 in signs):
            return np.full(xs.shape, 9.0 if 1 in signs else -9.0)
        above, below = map(polynomial, expression.as_numer_denom())
        values = above * np.sign(below) * (1 if 1 in signs else -1)
        return np.asarray(np.clip(values / (np.hypot(*np.gradient(values)) + 1e-300), -9, 9))

    inside = np.full(xs.shape, 9.0)
    return fold(
        condition,
        leaf,
        lambda parts: reduce(np.minimum, parts, inside),
        lambda parts: reduce(np.maximum, parts, -inside),
    )


def _rings(xs: Array, ys: Array, margin: Array) -> tuple[tuple[complex, ...], ...]:
    tracer = contourpy.contour_generator(xs, ys, margin, fill_type="OuterOffset")
    outlines: Any = tracer.filled(0, 10)
    rings = (ring for points, ends in zip(*outlines, strict=True) for ring in np.split(points, ends[1:-1]))
    thin = (thinned([complex(*point) for point in ring], float(np.ptp(xs)), float(np.ptp(ys)))[:-1] for ring in rings)
    return tuple(ring for ring in thin if len(ring) > 2)


def _deepest(inside: Array) -> tuple[int, int]:
    """Return the point of the mesh that is farthest from the border, by wearing the border away."""
    while True:
        padded = np.pad(inside, 1)
        worn = inside & padded[2:, 1:-1] & padded[:-2, 1:-1] & padded[1:-1, 2:] & padded[1:-1, :-2]
        if not worn.any():
            line, column = np.argwhere(inside)[inside.sum() // 2]
            return int(line), int(column)
        inside = worn
