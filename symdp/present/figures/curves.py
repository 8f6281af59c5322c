"""Values against γ or a parameter. Each point is computed exactly, and rounded only to be drawn."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import sympy

from symdp.algebra.numbers.printing import factor_expression, indeterminates
from symdp.algebra.signs.bounds import Bounds
from symdp.errors import LimitError, SymdpError
from symdp.model.labels import State
from symdp.model.mdp import MDP
from symdp.model.question import Question
from symdp.present.figures.words import about, caption, exactly, of_costs, value_of
from symdp.typeset.diagram.geometry import thinned
from symdp.typeset.diagram.lettering import series
from symdp.typeset.diagram.plot import PENS, Axis, Curve, Plot, Tick
from symdp.typeset.formula.from_sympy import decimal, formula
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Atom, Node
from symdp.typeset.formula.printers import LATEX

_STEPS = 100
_MARGIN = 0.1  # the share of the range, next to a pole, that does not set the scale
_USUAL_CURVES = 5
_WIDEST_MARK = 50
_LARGEST = 10**12


@dataclass(frozen=True)
class Stretch:
    """Formulas for the values, and the interval on which they hold."""

    bounds: Bounds
    v: Mapping[State, sympy.Expr]


def approximate(number: sympy.Expr) -> float:
    """Return where a number is drawn, or nan if it has no place."""
    if number.is_Rational:
        return number.p / number.q if abs(number.p) < _LARGEST * number.q else math.nan
    near = decimal(number, 15)
    return math.nan if near is None else approximate(near.node.value)


def window(bounds: Bounds, landmarks: Sequence[float]) -> tuple[float, float]:
    """Return the interval to draw. Where it has no end, that is a little past the last landmark."""
    low, high = approximate(bounds.low), approximate(bounds.high)
    known = [x for x in (low, high, *landmarks) if not math.isnan(x)] or [0]
    extra = (max(known) - min(known)) / 2 or max(1, abs(known[0]))
    low, high = min(known) - extra if math.isnan(low) else low, max(known) + extra if math.isnan(high) else high
    if not high - low > 1e-6 * max(abs(low), abs(high), 1e-3):
        raise SymdpError("the range is too narrow to plot")
    return low, high


def value_plot(
    question: Question,
    head: Atom,
    parameter: sympy.Symbol,
    stretches: Sequence[Stretch],
    breakpoints: Sequence[sympy.Expr],
    states: Sequence[State],
    digits: int | None,
) -> Plot:
    """Return the values of some states, by default the first few that differ, with the breakpoints marked."""
    mdp = question.mdp
    if len(states) > len(PENS):
        raise LimitError(f"a plot takes at most {len(PENS)} states, not {len(states)}")
    if not (stretches := [part for part in stretches if not part.bounds.is_empty()]):
        raise SymdpError("between: the result says nothing of this range")
    marks = tuple(Tick(approximate(point), _mark(point, digits)) for point in breakpoints)
    if any(math.isnan(mark.at) for mark in marks):
        raise LimitError(f"a breakpoint is past {_LARGEST:.0e}, too far out to plot; narrow the range with between")
    whole = Bounds(stretches[0].bounds.low, stretches[-1].bounds.high)
    x = Axis(formula(parameter), *window(whole, [mark.at for mark in marks]))
    states = states or _distinct(mdp, stretches)
    samples = {s: [list(_samples(part.v[s], parameter, part.bounds, x)) for part in stretches] for s in states}
    names = {state: value_of(head, mdp, state) for state in states}
    label = of_costs(names[states[0]] if len(states) == 1 else head, question.minimize)
    y = Axis(label, *_scale(x, [r for runs in samples.values() for r in runs]))
    curves = []
    for state, pen in zip(states, PENS, strict=False):
        runs = [thinned(run, x.high - x.low, y.high - y.low) for points in samples[state] for run in _within(points, y)]
        dots = [run[0] for run in samples[state] if len(run) == 1 and y.low <= run[0].imag <= y.high]
        curves.append(Curve(names[state], tuple(runs), tuple(dots), *pen))
    title = caption(None, mdp, question.at)
    if any(part.v[state].has(sympy.oo, -sympy.oo, sympy.nan) for part in stretches for state in states):
        title += (Label("no curve where a value is not finite"),)
    return Plot(x, y, tuple(curves), marks=marks, title=series(*title) if title else None)


def _mark(point: sympy.Expr, digits: int | None) -> Node:
    if digits is None and point.is_Rational and LATEX.width(exact := exactly(point)) <= _WIDEST_MARK:
        return exact
    return about(point, 3 if digits is None else digits)


def _distinct(mdp: MDP, stretches: Sequence[Stretch]) -> list[State]:
    found: dict[tuple[sympy.Expr, ...], State] = {}
    for state in (state for state in [*(mdp.start or ()), *mdp.states] if mdp.actions[state]):
        found.setdefault(tuple(part.v[state] for part in stretches), state)
        if len(found) == _USUAL_CURVES:
            break
    return list(found.values()) or [mdp.states[0]]


def _samples(value: sympy.Expr, parameter: sympy.Symbol, bounds: Bounds, x: Axis) -> Iterator[complex]:
    """Yield points of a formula. At an open end that is its limit, and y is nan where it is not finite."""
    low, high = (x.low if bounds.low.is_infinite else approximate(bounds.low)), approximate(bounds.high)
    high = x.high if bounds.high.is_infinite else high
    steps = 0 if bounds.low == bounds.high else max(4, round(_STEPS * (high - low) / (x.high - x.low)))
    fine = [2.0**-k for k in range(1, 7)] if steps else []  # an end may be a pole
    height = _function(value, parameter)
    for k in sorted([*range(steps + 1), *fine, *(steps - part for part in fine)]):
        place = low + (high - low) * k / max(1, steps)
        end = bounds.low if k == 0 else bounds.high if k == steps else sympy.nan
        yield complex(place, height(Fraction(end.p, end.q) if end.is_Rational else Fraction(f"{place:.12g}")))


def _function(value: sympy.Expr, parameter: sympy.Symbol) -> Callable[[Fraction], float]:
    """Return the formula as a function. A rational one is worked out in fractions, far quicker than by sympy."""
    factored = factor_expression(value, [parameter]) if indeterminates(value) == {parameter} else None

    def height(x: Fraction) -> float:
        if factored is None:
            return approximate(value.xreplace({parameter: sympy.Rational(x)}))
        y = factored.constant
        for terms, exponent in factored.factors.items():
            degree = max(n for (n,), _ in terms)
            part = sum(c * x.numerator**n * x.denominator ** (degree - n) for (n,), c in terms)
            if part == 0 and exponent < 0:
                return math.nan
            y *= Fraction(part, x.denominator**degree) ** exponent
        return float(y) if abs(y) < _LARGEST else math.nan

    return height


def _scale(x: Axis, runs: Sequence[Sequence[complex]]) -> tuple[float, float]:
    """Return the range of y, leaving out the climb to a pole."""
    heights = []
    for run in runs:
        poles = [point.real for point in run if math.isnan(point.imag)]
        near = _MARGIN * min(x.high - x.low, 4 * (run[-1].real - run[0].real)) * 0.999
        heights += [p.imag for p in run if all(abs(p.real - pole) > near for pole in poles)]
    if not heights:
        raise SymdpError("these values are nowhere finite, or too large to plot")
    low, high = min(heights), max(heights)
    pad = 0.05 * (high - low) if high - low > 1e-6 * max(abs(low), abs(high), 1e-3) else max(1, abs(low)) / 2
    return low - pad, high + pad


def _within(points: Sequence[complex], y: Axis) -> Iterator[list[complex]]:
    """Yield the unbroken parts of a curve that lie between the bottom and the top."""
    run: list[complex] = []
    for start, end in pairwise(points):
        rise = (end - start).imag
        if not math.isnan(rise) and max(start.imag, end.imag) >= y.low and min(start.imag, end.imag) <= y.high:
            first, last = (
                p + (end - start) * (min(y.high, max(y.low, p.imag)) - p.imag) / (rise or 1) for p in (start, end)
            )
            run += [last] if run else [first, last]
            if last == end:
                continue
        if run:
            yield run
        run = []
    if run:
        yield run
