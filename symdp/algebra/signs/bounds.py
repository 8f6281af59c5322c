"""Intervals with exact ends, and quick proofs of a polynomial's sign on a box of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import sympy
from flint import fmpq_poly
from sympy.logic.boolalg import Boolean

from symdp.algebra.limits import check_deadline
from symdp.algebra.numbers.building import interval
from symdp.algebra.numbers.field import Field, sign
from symdp.algebra.numbers.number_field import to_real
from symdp.algebra.numbers.polynomials import Polynomial, terms
from symdp.algebra.numbers.quotient import ZERO, Quotient, Rational
from symdp.algebra.numbers.roots import Real, from_rational, rational_between, sign_of, to_rational
from symdp.algebra.signs.conditions import ANY_SIGN, Signs, relation

_MOST_TERMS = 20_000


@lru_cache(maxsize=1024)
def _order(first: sympy.Expr, second: sympy.Expr) -> int:
    if first == second:
        return 0
    if first.is_Number or second.is_Number:
        infinite = [end for end in (first, -second) if end in (sympy.oo, -sympy.oo)]
        if infinite or (first.is_Rational and second.is_Rational):
            return sign(infinite[0] if infinite else first - second)
    return to_real(first).compare(to_real(second))  # their difference may have a far higher degree


class Bounds(NamedTuple):
    """An interval. Unlike ``sympy.Interval``, it never compares its ends numerically."""

    low: sympy.Expr = -sympy.oo
    high: sympy.Expr = sympy.oo
    low_open: bool = True
    high_open: bool = True

    @classmethod
    def of(cls, interval: sympy.Interval) -> Bounds:
        return cls(interval.start, interval.end, bool(interval.left_open), bool(interval.right_open))

    @classmethod
    def assumed(cls, symbol: sympy.Symbol) -> Bounds:
        """Return the range that a symbol's sympy assumptions allow."""
        zero = sympy.S.Zero
        above = cls(low=zero, low_open=bool(symbol.is_positive)) if symbol.is_nonnegative else cls()
        return above.meet(cls(high=zero, high_open=bool(symbol.is_negative))) if symbol.is_nonpositive else above

    def meet(self, other: Bounds) -> Bounds:
        low, high = _order(self.low, other.low), _order(other.high, self.high)
        return Bounds(
            self.low if low >= 0 else other.low,
            self.high if high >= 0 else other.high,
            (low >= 0 and self.low_open) or (low <= 0 and other.low_open),
            (high >= 0 and self.high_open) or (high <= 0 and other.high_open),
        )

    def is_empty(self) -> bool:
        order = _order(self.low, self.high)
        return order > 0 or (order == 0 and (self.low_open or self.high_open))

    def is_point(self) -> bool:
        return _order(self.low, self.high) == 0

    def touches(self, above: Bounds) -> bool:
        """Say whether the next interval up follows on with no gap."""
        return not (self.high_open and above.low_open) and (self.high is above.low or bool(self.high == above.low))

    def contains(self, number: sympy.Expr) -> bool:
        return not self.meet(Bounds(number, number, False, False)).is_empty()

    def ends(self) -> tuple[Real | None, Real | None]:
        """Return both ends as exact reals, None where there is none."""
        low, high = (None if end in (sympy.oo, -sympy.oo) else to_real(end) for end in (self.low, self.high))
        return low, high

    def inside(self) -> sympy.Expr:
        """Return a simple number in the interval, away from its ends if it can be."""
        return _inside(self)

    def inequalities(self, symbol: sympy.Expr) -> list[Boolean]:
        if self.low == self.high and not (self.low_open or self.high_open):
            return [relation(symbol, frozenset({0}), self.low)]
        sides = ((self.low, self.low_open, 1), (self.high, self.high_open, -1))
        return [
            relation(symbol, frozenset({side} if is_open else {side, 0}), end)
            for end, is_open, side in sides
            if end is not sympy.oo and end is not -sympy.oo
        ]

    def to_sympy(self) -> sympy.Set:
        if self.low == self.high:
            return sympy.FiniteSet(self.low)
        return interval(*self)


@lru_cache(maxsize=1024)
def _inside(bounds: Bounds) -> sympy.Expr:
    return bounds.low if bounds.is_point() else from_rational(rational_between(*bounds.ends()))


def signs_on_box(expression: sympy.Expr, box: Mapping[sympy.Symbol, Bounds]) -> Signs:
    """Return signs that include all those which a rational function takes on a box."""
    field = Field([expression])
    element = field.element(expression)
    if not isinstance(element, Quotient) or not field.symbols:
        return frozenset({field.sign(element)})
    if field.numbers:
        return ANY_SIGN
    sides = [box.get(symbol, Bounds()) for symbol in field.symbols]
    top, bottom = (_polynomial_signs(part, sides) for part in (element.numerator, element.denominator))
    return frozenset(a * b for a in top for b in bottom if b)


def _polynomial_signs(polynomial: Polynomial, sides: list[Bounds]) -> Signs:
    """Map each side onto t > 0. If the coefficients then share a sign, so does the polynomial."""
    coefficients = dict(terms(polynomial))
    faces = []  # for each variable, the powers of t that survive at its closed ends
    for k, (low, high, low_open, high_open) in enumerate(sides):
        check_deadline()
        degree = max(exponents[k] for exponents in coefficients)
        if degree == 0:
            continue
        if not (low.is_Rational or high.is_Rational) or len(coefficients) * degree > _MOST_TERMS:
            return ANY_SIGN
        if low.is_Rational and high.is_Rational:
            top, bottom = fmpq_poly([to_rational(low), to_rational(high)]), fmpq_poly([1, 1])
            closed = [power for power, is_open in ((0, low_open), (degree, high_open)) if not is_open]
        else:
            end, direction, is_open = (low, 1, low_open) if low.is_Rational else (high, -1, high_open)
            top, bottom, closed = fmpq_poly([to_rational(end), direction]), fmpq_poly([1]), [] if is_open else [0]
        images = [(top**power * bottom ** (degree - power)).coeffs() for power in range(degree + 1)]
        mapped: defaultdict[tuple[int, ...], Rational] = defaultdict(lambda: ZERO)
        for exponents, c in coefficients.items():
            for power, weight in enumerate(images[exponents[k]]):
                mapped[(*exponents[:k], power, *exponents[k + 1 :])] += c * weight
        coefficients = {exponents: c for exponents, c in mapped.items() if c}
        if not coefficients:
            return frozenset({0})
        if closed:
            faces.append([(k, power) for power in closed])
    signs = frozenset(map(sign_of, coefficients.values()))
    if len(signs) > 1:
        return ANY_SIGN
    strict = all(any(all(e[k] == power for k, power in corner) for e in coefficients) for corner in product(*faces))
    return signs if strict else signs | {0}
