"""Values, sums and ranges as equations."""

from collections.abc import Callable, Iterable

import sympy

from symdp.algebra.signs.bounds import Bounds
from symdp.analysis.result import ActionValues, Values
from symdp.present.parts.abridging import affordable, omitted
from symdp.typeset.document.blocks import Block, Equations, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import add, coefficient, times
from symdp.typeset.formula.compound import Extremum, Relation, equation
from symdp.typeset.formula.from_sympy import decimal, formula
from symdp.typeset.formula.names import applied
from symdp.typeset.formula.nodes import Atom, Fraction, Node, Product
from symdp.typeset.formula.printers import UNICODE


def stated(left: Node, value: sympy.Expr, discount: sympy.Expr | None) -> Relation:
    """Return "v(s) = value", or "v(s) has no value"."""
    return Relation((left, formula(value, discount)), ("has" if value is sympy.nan else "=",))


def equalities(*sides: Node) -> Relation:
    """Return side = side = ..., without a side that only repeats a later one."""
    texts = [UNICODE.write(side) for side in sides]
    return equation(*(side for k, side in enumerate(sides) if texts[k] not in texts[k + 1 :]))


def best_among(options: Iterable[Node], minimize: bool) -> Node:
    """Return the max or the min of some options, or the only one."""
    first, *others = options
    return Extremum("min" if minimize else "max", (first, *others)) if others else first


def displayed(lines: Iterable[Relation], total: int, noun: str, style: Style) -> list[Block]:
    """Return as many of ``total`` equations as the style has room for, with their decimals, and how many are left."""
    kept = affordable(lines, style)
    return [results(style, *kept), *omitted(total, len(kept), noun)]


def equations(head: Atom, values: Values, discount: sympy.Expr | None, style: Style) -> list[Block]:
    """Return head(s) = value for each state."""
    return displayed((stated(applied(head, s), values[s], discount) for s in values), len(values), "state", style)


def action_equations(head: Atom, q: ActionValues, discount: sympy.Expr, style: Style) -> list[Block]:
    """Return head(s, a) = value for each pair."""
    lines = (stated(applied(head, *pair), q[pair], discount) for pair in q)
    return [paragraph("Action values:"), *displayed(lines, len(q), "action", style)] if q else []


def factor(value: sympy.Expr, discount: sympy.Expr) -> Node:
    """Return a probability, a reward or a discount as it stands in an equation."""
    return coefficient(formula(value, discount))


def approximated(line: Relation, style: Style) -> Relation:
    """Return the equation with a decimal at its end, if the style asks for one and it says something new."""
    if style.digits is None or "~" in line.operators[-1:] or line.sides[-1].has(Atom):
        return line
    value = line.sides[-1].value
    near = None if value.is_Integer else decimal(value, style.digits)
    if near is None or (near.exact and not line.sides[-1].has(Fraction, Product)):
        return line
    return Relation((*line.sides, near.node), (*line.operators, near.operator))


def results(style: Style, *lines: Relation) -> Equations:
    """Return a display of a few results, with their decimals."""
    return Equations(tuple(approximated(line, style) for line in lines))


def linear(constant: sympy.Expr, terms: Iterable[tuple[sympy.Expr, Node]], discount: sympy.Expr) -> Node:
    """Return constant + Σ weight · unknown, without the terms that are 0."""
    products = [times(factor(weight, discount), unknown) for weight, unknown in terms if weight != 0]
    return add([factor(constant, discount), *products] if constant != 0 else products)


def interval(x: Node, bounds: Bounds, end: Callable[[sympy.Expr], Node]) -> Relation:
    """Return low < x ≤ high or the like, without an end that is infinite."""
    line = Relation((x,), ())
    if bounds.low is not -sympy.oo:
        line = Relation((end(bounds.low), x), ("<" if bounds.low_open else "<=",))
    if bounds.high is not sympy.oo:
        line = Relation((*line.sides, end(bounds.high)), (*line.operators, "<" if bounds.high_open else "<="))
    return line
