"""How the error of value iteration, or of policy evaluation, falls from sweep to sweep."""

import math
from collections.abc import Mapping

import sympy

from symdp.analysis.iteration.value_iteration import Sweeps
from symdp.errors import SymdpError
from symdp.present.figures.curves import approximate
from symdp.present.figures.words import caption
from symdp.present.parts.symbols import GAMMA, V_PI, V_STAR, letter
from symdp.typeset.diagram.plot import PENS, Axis, Curve, Plot
from symdp.typeset.formula.names import Label, phrase
from symdp.typeset.formula.nodes import Power
from symdp.wording import names

_MOST_DOTS = 41


def error_plot(sweeps: Sweeps) -> Plot:
    """Return each sweep's largest error and, for γ < 1, its bound. The scale is logarithmic if they fall far enough."""
    first = sweeps.iterates[0]
    if symbols := {*first.mdp.symbols, *(first.policy.symbols if first.policy else ()), *first.bound.free_symbols}:
        raise SymdpError(f"a plot of the error needs numbers; give {names(sorted(map(str, symbols)))} a value")
    errors = {table.k: table.max_error for table in sweeps.iterates if table.max_error.is_finite}
    if len(errors) < 2:
        raise SymdpError("a plot of the error needs two sweeps or more, and values that approach a finite limit")
    bounds = {table.k: table.bound for table in sweeps.iterates} if first.mdp.gamma != 1 else {}
    every = [*errors.values(), *bounds.values()]
    powers = [] if 0 in every else list(map(_logarithm, every))
    logarithmic = bool(powers) and max(powers) - min(powers) > 2

    def points(table: Mapping[int, sympy.Expr]) -> tuple[complex, ...]:
        return tuple(complex(k, _logarithm(y) if logarithmic else approximate(y)) for k, y in table.items())

    fall, k = points(errors), letter("k")
    curves = [Curve(Label("error"), (fall,), fall if len(fall) <= _MOST_DOTS else (), *PENS[0])]
    if bounds:
        curves.append(Curve(phrase(Power(GAMMA, k), " times the first"), (points(bounds),), (), *PENS[1]))
    heights = [point.imag for point in (*fall, *points(bounds))]
    if any(map(math.isnan, heights)):
        raise SymdpError("these errors are too large to plot")
    low, high = min(heights) if logarithmic else 0, max(heights)
    pad = 0.04 * (high - low) or 1
    label = phrase("largest error of ", letter("v", "k"), " from ", V_STAR if first.policy is None else V_PI)
    x = Axis(phrase("sweep ", k), min(errors), max(errors), "whole")
    y = Axis(label, low - pad, high + pad, "log" if logarithmic else "linear")
    return Plot(x, y, tuple(curves), title=next(iter(caption(None, first.mdp, first.at)), None))


def _logarithm(number: sympy.Expr) -> float:
    """Return log₁₀ of a positive number, which may be too small for a float."""
    ratio = number if number.is_Rational else sympy.Rational(number.n(20))
    return math.log10(ratio.p) - math.log10(ratio.q)
