"""Proofs, in ball arithmetic, that most comparisons along one symbol cannot end a cell.

Each polynomial is enclosed by three terms of its Taylor series. They cost far less to add up than the polynomials do.
"""

from collections.abc import Callable, Sequence
from math import isnan
from typing import NamedTuple

from flint import arb, arb_poly

from symdp.algebra.limits import check_deadline
from symdp.algebra.linear.rows import Row
from symdp.algebra.numbers.enclosures import precision
from symdp.algebra.numbers.polynomials import Polynomial, univariate
from symdp.algebra.numbers.quotient import ONE, Element, Quotient, over_common_denominator
from symdp.algebra.numbers.roots import BALL_BITS, Real
from symdp.algebra.signs.line import Cell, Line

_CONTENDERS = 2  # on each side
_MOST_DENOMINATORS = 30  # the product of more could be far longer than any one value

Residual = tuple[Element, Row, int]  # (b, row, i) stands for b + factor · row · x - x[i]

_Series = Callable[[arb | None], arb_poly]


class Screened(NamedTuple):
    """Each exact residual, or -1 for one that is negative all over the ``cell``, ends included.

    The cell is that of the ``contenders``, a few residuals that seemed nearest to a root.
    """

    residuals: list[Element]
    cell: Cell
    contenders: list[Element]


def screened(
    line: Line,
    point: Real,
    gap: Cell,
    factor: Element,
    x: Sequence[Element],
    residuals: Sequence[Residual],
    exact: Callable[[int], Element],
) -> Screened:
    """Screen the residuals around a rational point, within a gap in which x has no pole."""
    one = line.field.one
    weights = {id(w): w for b, row, _ in residuals for w in (factor, b, *row.values())}
    varying = {key: w for key, w in weights.items() if isinstance(w, Quotient)}
    fractions = [e if isinstance(e, Quotient) else Quotient(one * e, one, True) for e in x]
    denominators: list[Polynomial] = []
    for fraction in fractions:
        if len(denominators) <= _MOST_DENOMINATORS and fraction.denominator not in denominators:
            denominators.append(fraction.denominator)
    if len(denominators) > _MOST_DENOMINATORS or not all(w.denominator.is_one() for w in varying.values()):
        return Screened(list(map(exact, range(len(residuals)))), gap, [])
    cofactors, common = over_common_denominator([Quotient(one, d, False) for d in denominators], one)

    def enclosures(reach: arb | None) -> list[arb_poly]:
        """Return each residual times the common denominator."""
        check_deadline()
        scale, multipliers = of_common(reach), [series(reach) for series in of_cofactors]
        scaled = [series(reach) * multipliers[k] for series, k in of_values]
        near = fixed | {key: series(reach) for key, series in of_weights.items()}
        return [
            near[id(b)] * scale + near[id(factor)] * sum([near[id(w)] * scaled[j] for j, w in row.items()]) - scaled[i]
            for b, row, i in residuals
        ]

    with precision(BALL_BITS):
        centre = arb(point.low)
        of_common, *of_cofactors = (_taylor(polynomial, centre) for polynomial in (common, *cofactors))
        of_values = [(_taylor(e.numerator, centre), denominators.index(e.denominator)) for e in fractions]
        of_weights = {key: _taylor(w.numerator, centre) for key, w in varying.items()}
        fixed = {key: arb_poly([w]) for key, w in weights.items() if not isinstance(w, Quotient)}
        tangent = of_common(None)
        nearness = [float(e[1] / e[0] - tangent[1] / tangent[0]) for e in enclosures(None)]  # 1/step, by Newton
    ranked = [k for _, k in sorted((near, k) for k, near in enumerate(nearness) if not isnan(near))]
    contenders = {k: exact(k) for k in ranked[:_CONTENDERS] + ranked[-_CONTENDERS:]}
    low, high = cell = line.cell_around(line.zeros(contenders.values(), poles=False), point, gap)
    ruled_out = [False] * len(residuals)
    if low and high:
        with precision(BALL_BITS):
            reach = arb(low.low).union(arb(high.high))
            ruled_out = [e(reach - centre) * tangent[0] < 0 for e in enclosures(reach)]
    found = [contenders[k] if k in contenders else -ONE if out else exact(k) for k, out in enumerate(ruled_out)]
    return Screened(found, cell, list(contenders.values()))


def _taylor(polynomial: Polynomial, centre: arb) -> _Series:
    """Return a function that encloses a polynomial on a ball that holds the centre, in powers of the step from there.

    Without a ball, it gives the tangent.
    """
    in_balls = arb_poly(univariate(polynomial))
    slope = in_balls.derivative()
    tangent = [in_balls(centre), slope(centre)]
    return lambda reach: arb_poly(tangent if reach is None else [*tangent, slope.derivative()(reach) / 2])
