"""Real roots of integer polynomials, isolated by Descartes' rule of signs. No float is involved."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property, total_ordering
from operator import ne

import sympy
from flint import arb, arb_poly, fmpq, fmpq_poly, fmpz, fmpz_poly

from symdp.algebra.limits import check_deadline
from symdp.algebra.numbers.building import root_of
from symdp.algebra.numbers.enclosures import precision
from symdp.algebra.numbers.quotient import Rational

BALL_BITS = 128
_X_PLUS_ONE, _TWO_X_PLUS_ONE = fmpz_poly([1, 1]), fmpz_poly([1, 2])


def sign_of(number: Rational | fmpz | int) -> int:
    return -1 if number < 0 else 1 if number else 0


def to_rational(number: sympy.Expr) -> Rational:
    return fmpq(number.p, number.q)


def from_rational(number: Rational) -> sympy.Rational:
    p, q = int(number.p), int(number.q)
    return sympy.Integer(p) if q == 1 else sympy.Rational.from_coprime_ints(p, q)


@total_ordering
class Real:
    """A real algebraic number: the only root of a square-free polynomial between ``low`` and ``high``.

    Either ``low == high`` is the number, or neither end is a root. The interval narrows as questions need it.
    """

    def __init__(self, polynomial: fmpz_poly, low: Rational, high: Rational) -> None:
        self.polynomial, self.low, self.high = polynomial, low, high
        self._irreducible = False

    @classmethod
    def rational(cls, value: Rational) -> Real:
        number = cls(fmpz_poly([-value.p, value.q]), value, value)
        number._irreducible = True
        return number

    def narrow(self, steps: int = 1) -> None:
        """Halve the interval ``steps`` times."""
        at_low = sign_of(self.polynomial(self.low))
        for _ in range(steps):
            middle = (self.low + self.high) / 2
            at_middle = sign_of(self.polynomial(middle))
            if at_middle == 0:
                self.low = self.high = middle
                return
            self.low, self.high = (middle, self.high) if at_middle == at_low else (self.low, middle)

    def _is_root_of_divisor(self, divisor: fmpz_poly) -> bool:
        return sign_of(divisor(self.low)) * sign_of(divisor(self.high)) <= 0

    def is_root_of(self, polynomial: fmpz_poly) -> bool:
        if self._irreducible and polynomial.leading_coefficient() % self.polynomial.leading_coefficient():
            return False  # by Gauss's lemma
        if self.low == self.high:
            return polynomial(self.low) == 0
        return self._is_root_of_divisor(self.polynomial.gcd(polynomial))

    def sign_at(self, polynomial: fmpz_poly) -> int:
        """Return the sign that a polynomial has at this number."""
        if self.is_root_of(polynomial):
            return 0
        steps = 4
        while self.low != self.high and sign_variations(polynomial, self.low, self.high):
            self.narrow(steps)
            steps *= 2
        return sign_of(polynomial((self.low + self.high) / 2))

    def minimal_polynomial(self) -> fmpz_poly:
        if not self._irreducible:
            self.polynomial = next(f for f, _ in self.polynomial.factor()[1] if self._is_root_of_divisor(f))
            if self.polynomial.degree() == 1:
                self.low = self.high = fmpq(-self.polynomial[0], self.polynomial[1])
            self._irreducible = True
        return self.polynomial

    def compare(self, other: Real) -> int:
        low, high = max(self.low, other.low), min(self.high, other.high)
        if low <= high:
            shared = self.polynomial.gcd(other.polynomial)
            if sign_of(shared(low)) * sign_of(shared(high)) <= 0:
                return 0
            self.separate(other)
        return -1 if self.high < other.low else 1

    def separate(self, other: Real) -> None:
        """Narrow the intervals of two different numbers until there is a gap between them."""
        while max(self.low, other.low) <= min(self.high, other.high):
            self.narrow(2)
            other.narrow(2)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Real) and self.compare(other) == 0

    def __lt__(self, other: Real) -> bool:
        return self.compare(other) < 0

    def to_sympy(self) -> sympy.Expr:
        """Return a ``Rational``, square roots for degree 2, and otherwise a multiple of a ``CRootOf``."""
        return self._expression

    @cached_property
    def _expression(self) -> sympy.Expr:
        minimal = self.minimal_polynomial()
        if minimal.degree() == 1:
            return from_rational(self.low)
        index = sum(root < self for root in real_roots(minimal, None, fmpq(self.high.ceil())))  # short ends are cheaper
        coefficients = [int(c) for c in reversed(minimal.coeffs())]
        if minimal.degree() == 2:
            a, b, c = coefficients
            radical: sympy.Expr = sympy.sqrt(b * b - 4 * a * c)
            return sympy.Rational(-b, 2 * a) + (2 * index - 1) * radical / (2 * a)
        return root_of(coefficients, index)


def sign_variations(polynomial: fmpz_poly, low: Rational, high: Rational) -> int:
    """Return Descartes' bound on the number of roots in (low, high). It is exact when it is 0 or 1."""
    return _variations(_spread(polynomial, low, high))


def _spread(polynomial: fmpz_poly, low: Rational, high: Rational) -> list[fmpz]:
    """Return the coefficients once (low, high) is spread over the positive numbers, with ``high`` at 0."""
    on_unit_interval = fmpq_poly(polynomial)(fmpq_poly([low, high - low])).numer()
    return fmpz_poly(on_unit_interval.coeffs()[::-1])(_X_PLUS_ONE).coeffs()


def _lower_half(spread: list[fmpz]) -> list[fmpz]:
    return fmpz_poly(spread)(_TWO_X_PLUS_ONE).coeffs()


def _variations(coefficients: list[fmpz]) -> int:
    check_deadline()
    signs = [c > 0 for c in coefficients if c]
    return sum(map(ne, signs, signs[1:]))


def _without_root(polynomial: fmpz_poly, point: Rational) -> fmpz_poly:
    return polynomial // fmpz_poly([-point.p, point.q]) if polynomial(point) == 0 else polynomial


def root_bound(polynomial: fmpz_poly) -> Rational:
    """Return a power of two beyond every root (Fujiwara's bound)."""
    *others, leading = (c.bit_length() for c in polynomial.coeffs())
    return fmpq(2) ** max([0, *((bits - leading + 1) // k + 3 for k, bits in enumerate(reversed(others), 1))])


def real_roots(polynomial: fmpz_poly, low: Rational | None = None, high: Rational | None = None) -> list[Real]:
    """Return the distinct real roots strictly between two bounds, in ascending order.

    >>> [root.to_sympy() for root in real_roots(fmpz_poly([0, -2, 0, 1]))]
    [-sqrt(2), 0, sqrt(2)]
    """
    if polynomial.degree() < 1:
        return []
    low = -root_bound(polynomial) if low is None else low
    high = root_bound(polynomial) if high is None else high
    if low >= high or not _variations(spread := _spread(polynomial, low, high)):
        return []
    if (repeated := polynomial.gcd(polynomial.derivative())).degree() > 0:
        return real_roots(polynomial // repeated, low, high)
    return list(_isolate(_without_root(_without_root(polynomial // repeated, low), high), low, high, spread))


def _isolate(polynomial: fmpz_poly, low: Rational, high: Rational, spread: list[fmpz]) -> Iterator[Real]:
    pending = [(polynomial, low, high, spread, _variations(spread))]
    while pending:
        polynomial, low, high, spread, variations = pending.pop()
        if variations == 1:
            yield Real.rational(low) if low == high else Real(polynomial, low, high)
        elif variations:
            middle, lower = (low + high) / 2, _lower_half(spread)
            below, at_middle = _variations(lower), 0 if lower[0] else 1
            # The parts have no more variations than the whole, and lose them in pairs.
            upper, above = [], variations - below - at_middle
            if above > 1:
                upper = _lower_half(spread[::-1])[::-1]
                above = _variations(upper)
            rest = _without_root(polynomial, middle) if at_middle else polynomial
            pending += [(rest, middle, high, upper, above), (rest, middle, middle, [], at_middle)]
            pending.append((rest, low, middle, lower, below))


def _newton_step(polynomial: arb_poly, point: arb) -> float:
    """Return a guess at the distance to the nearest root. Taking near roots first leaves less to search."""
    value, slope = polynomial(point), polynomial.derivative()(point)
    return float(abs(value.mid() / slope.mid())) if not slope.mid().is_zero() else 1


def _is_far_from_zero(polynomial: arb_poly, low: Rational, high: Rational) -> bool:
    """Try to rule out a root by Taylor's theorem in certified balls, which costs far less than Descartes' rule."""
    middle, step, slope = arb((low + high) / 2), arb(0, (high - low) / 2), polynomial.derivative()
    values = polynomial(middle) + step * (slope(middle) + step * slope.derivative()(middle + step) / 2)
    return bool(values > 0 or values < 0)


def nearest_roots(
    polynomials: Iterable[fmpz_poly], point: Rational, below: Real | None, above: Real | None
) -> tuple[Real | None, Real | None]:
    """Shrink (below, above) around a point until it holds no root but, perhaps, the point. None is unbounded."""
    centre = Real.rational(point)
    with precision(BALL_BITS):
        pairs = sorted(((p, arb_poly(p)) for p in polynomials), key=lambda pair: _newton_step(pair[1], arb(point)))
    for polynomial, in_balls in pairs:
        low, high = below.low if below else None, above.high if above else None
        if low is not None and high is not None:
            with precision(BALL_BITS):
                if _is_far_from_zero(in_balls, low, high):
                    continue
            grain = fmpq(2) ** ((high - low).p.bit_length() - (high - low).q.bit_length() - 4)
            low, high = (low / grain).floor() * grain, (high / grain).ceil() * grain  # short ends are cheaper
        for root in real_roots(polynomial, low, high):
            side = root.compare(centre)
            if side < 0 and (below is None or below < root):
                below = root
                below.narrow(4)
            elif side > 0 and (above is None or root < above):
                above = root
                above.narrow(4)
    return below, above


def rational_between(below: Real | None, above: Real | None) -> Rational:
    """Return a short rational well inside the interval between two numbers. None is unbounded."""
    if below is None:
        return fmpq(0) if above is None else fmpq(min(int(above.low.floor()) - 1, 0))
    if above is None:
        return fmpq(max(int(below.high.ceil()) + 1, 0))
    below.separate(above)
    margin = (above.low - below.high) / 4
    return _simplest(below.high + margin, above.low - margin)


def _simplest(low: Rational, high: Rational) -> Rational:
    """Return the fraction with the least denominator in [low, high], by continued fractions."""
    if low <= 0 <= high:
        return fmpq(0)
    if high < 0:
        return -_simplest(-high, -low)
    wholes = []
    while low.ceil() > high:
        wholes.append(low.floor())
        low, high = 1 / (high - wholes[-1]), 1 / (low - wholes[-1])
    result = fmpq(low.ceil())
    for whole in reversed(wholes):
        result = whole + 1 / result
    return result
