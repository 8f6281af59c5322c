"""Signs along the real line, for rational functions of one symbol: decided by root isolation, not by sampling."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

import sympy
from flint import fmpq_poly, fmpz, fmpz_poly
from sympy.logic.boolalg import Boolean

from symdp.algebra.limits import check_deadline
from symdp.algebra.numbers.field import Field, normal, sign
from symdp.algebra.numbers.number_field import to_real
from symdp.algebra.numbers.polynomials import Polynomial, multivariate, terms, univariate
from symdp.algebra.numbers.quotient import Element, Quotient, quotient
from symdp.algebra.numbers.roots import Real, nearest_roots, rational_between, real_roots, sign_of
from symdp.algebra.signs.bounds import Bounds
from symdp.algebra.signs.conditions import Signs, as_test


class Cell(NamedTuple):
    """An open interval, unbounded where an end is None, or a single point, when ``low is high``."""

    low: Real | None
    high: Real | None

    @property
    def is_point(self) -> bool:
        return self.low is self.high and self.low is not None

    def sample(self) -> Real:
        return self.low if self.low and self.is_point else Real.rational(rational_between(self.low, self.high))


def span(first: Cell, last: Cell) -> Bounds:
    """Return the interval that a run of adjacent cells covers."""
    low, high = (first.low.to_sympy() if first.low else -sympy.oo), (last.high.to_sympy() if last.high else sympy.oo)
    return Bounds(low, high, not first.is_point, not last.is_point)


class Line:
    """Roots and signs of the elements of a field that has one symbol."""

    def __init__(self, field: Field) -> None:
        self.field = field

    def _integer(self, polynomial: Polynomial) -> fmpz_poly:
        """Return an integer polynomial with all the real roots of this one; with more, if θ occurs."""
        if not self.field.numbers:
            return univariate(polynomial).numer()
        modulus = multivariate(self.field.modulus)
        norm, result = multivariate(polynomial % modulus).resultant(modulus, 1), fmpq_poly()
        for (power, _), c in terms(norm):
            result[power] = c
        return result.numer()

    def zeros(self, elements: Iterable[Element], *, poles: bool = True) -> list[fmpz_poly]:
        """Return distinct polynomials whose roots include the elements' zeros and poles."""
        quotients = [e for e in elements if isinstance(e, Quotient)]
        parts = [e.numerator for e in quotients] + [e.denominator for e in quotients if poles]
        return _distinct(map(self._integer, parts))

    def sign(self, element: Element, point: Real) -> int | None:
        """Return the sign of an element at a point, or None at a pole."""
        if not isinstance(element, Quotient):
            return sign_of(element)
        top, bottom = (self._sign(part, point) for part in (element.numerator, element.denominator))
        return top * bottom if bottom else None

    def _sign(self, polynomial: Polynomial, point: Real) -> int:
        if not self.field.numbers:
            return point.sign_at(univariate(polynomial).numer())
        at = {self.field.symbols[0]: point.to_sympy()}
        return sign(self.field.value_at(quotient(polynomial, self.field.one), at))

    def vanishes(self, element: Element, point: Real) -> bool:
        """Say whether an element with no pole at the point is 0 there."""
        if not isinstance(element, Quotient):
            return not element
        point.minimal_polynomial()  # makes this test, and the many that follow it, cheap
        return point.is_root_of(self._integer(element.numerator)) and self._sign(element.numerator, point) == 0

    def cell_around(self, zeros: Sequence[fmpz_poly], point: Real, within: Cell) -> Cell:
        """Return the cell of a rational point: the point alone if it is a root, or the widest gap free of roots."""
        if any(map(point.is_root_of, zeros)):
            return Cell(point, point)
        return Cell(*nearest_roots(zeros, point.low, *within))


def _cells(zeros: Iterable[fmpz_poly], bounds: Bounds) -> Iterator[Cell]:
    """Yield, in ascending order, the roots in an interval and the gaps between them."""
    low, high = bounds.ends()
    if bounds.is_point():
        yield Cell(low, low)
        return
    outer = low.low if low else None, high.high if high else None
    found = (root for polynomial in _distinct(zeros) for root in real_roots(polynomial, *outer))
    inside = sorted(root for root in found if (low is None or low < root) and (high is None or root < high))
    for below, above in pairwise([low, *(root for root, _ in groupby(inside)), high]):
        if below is not low or not bounds.low_open:
            yield Cell(below, below)
        yield Cell(below, above)
    if not bounds.high_open:
        yield Cell(high, high)


def _distinct(polynomials: Iterable[fmpz_poly]) -> list[fmpz_poly]:
    alike: dict[fmpz, list[fmpz_poly]] = {}  # by one value, since polynomials have no hash
    for polynomial in polynomials:
        if polynomial.degree() > 0 and polynomial not in (known := alike.setdefault(polynomial(3), [])):
            known.append(polynomial)
    return [polynomial for known in alike.values() for polynomial in known]


def cut_by(formulas: Iterable[sympy.Expr], symbol: sympy.Symbol, bounds: Bounds) -> Iterator[Cell]:
    """Yield, in ascending order, cells of an interval on each of which every formula has one sign."""
    return _cells((zero for formula in formulas for zero in _along(formula, symbol)[0]), bounds)


def runs_where(conditions: Sequence[Boolean], symbol: sympy.Symbol, bounds: Bounds) -> Iterator[list[Cell]]:
    """Yield the longest runs of adjacent cells on which all the conditions hold."""
    zeros: list[fmpz_poly] = []

    def leaf(expression: sympy.Expr, signs: Signs) -> Callable[[Real], bool]:
        own, sign_at = _along(expression, symbol)
        zeros.extend(own)
        return lambda point: sign_at(point) in signs

    tests = [as_test(condition, leaf) for condition in conditions]

    def inside(cell: Cell) -> bool:
        check_deadline()
        point = cell.sample()
        return all(test(point) for test in tests)

    return (list(run) for holds, run in groupby(_cells(zeros, bounds), inside) if holds)


@lru_cache(maxsize=1024)
def _along(formula: sympy.Expr, symbol: sympy.Symbol) -> tuple[list[fmpz_poly], Callable[[Real], int | None]]:
    """Return polynomials that are 0 wherever a formula can change sign, and its sign at a point.

    Each formula has its own field, since one that held many unrelated breakpoints would have a vast degree.
    """
    line = Line(Field([symbol, formula]))
    if line.field.numbers and (linear := linear_root(formula)):
        root, slope = to_real(linear[0]), linear[1]
        return [root.minimal_polynomial()], lambda point: slope * point.compare(root)
    element = line.field.element(formula)
    return line.zeros([element]), lambda point: line.sign(element, point)


@lru_cache(maxsize=4096)
def linear_root(expression: sympy.Expr) -> tuple[sympy.Expr, int] | None:
    """Return the root and the sign of the slope, if an expression is of degree 1 in its only symbol."""
    field = Field([expression])
    element = field.element(expression)
    if len(field.symbols) != 1 or not isinstance(element, Quotient):
        return None
    if [max(e[0] for e, _ in terms(part)) for part in (element.numerator, element.denominator)] != [1, 0]:
        return None
    linear = field.to_sympy(element)
    at_zero, at_one = (linear.xreplace({field.symbols[0]: sympy.Integer(k)}) for k in (0, 1))
    slope = sign(at_one - at_zero)
    return (normal(at_zero / (at_zero - at_one)), slope) if slope else None
