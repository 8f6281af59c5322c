"""The door between sympy values and flint arithmetic."""

from collections.abc import Iterable, Mapping
from functools import lru_cache, reduce
from math import prod
from operator import add, mul
from typing import NamedTuple

import sympy
from flint import fmpq, fmpq_mpoly_ctx, fmpq_poly, fmpz

from symdp.algebra.limits import check_deadline
from symdp.algebra.numbers import building
from symdp.algebra.numbers.number_field import irrational_atoms, number_field
from symdp.algebra.numbers.polynomials import (
    Exponents,
    Polynomial,
    ascending,
    content,
    from_terms,
    monomials_among,
    terms,
    univariate,
    whole_terms,
)
from symdp.algebra.numbers.quotient import ONE, Element, Quotient, Rational, cancelled, coprime, dot, quotient
from symdp.algebra.numbers.roots import from_rational, sign_of, to_rational
from symdp.errors import ReadError

Point = Mapping[sympy.Symbol, sympy.Expr]

LIMITS = (sympy.oo, -sympy.oo, sympy.nan)

_HIGHEST_DEGREE_TO_RATIONALISE = 12  # beyond it, 1/x as a polynomial in θ is far longer than x


class _Denominator(NamedTuple):
    polynomial: Polynomial
    content: Rational
    multiples: dict[int, sympy.Expr]  # those that have been built


class Field:
    """The rational functions of the symbols in some expressions, over the irrational numbers in them.

    Elements take + - * / and integer powers. An irrational θ is one more variable until a question is asked,
    so test an element with ``is_zero``, not ``==``, and do so before dividing by it.

    >>> x = sympy.Symbol("x")
    >>> field = Field([x])
    >>> field.to_sympy((1 + field.element(x)) / field.element(1 - x**2))
    1/(1 - x)
    """

    def __init__(self, expressions: Iterable[sympy.Expr]) -> None:
        distinct = {expression for expression in expressions if not expression.is_Rational}
        atoms = frozenset(atom for expression in distinct for atom in irrational_atoms(expression))
        symbols = {symbol for expression in distinct for symbol in expression.free_symbols}
        self.symbols: tuple[sympy.Symbol, ...] = tuple(sorted(symbols, key=sympy.default_sort_key))
        self.numbers = number_field(atoms) if atoms else None
        size = len(self.symbols) + (1 if atoms else 0)
        self.variables: tuple[Polynomial, ...] = (
            fmpq_mpoly_ctx.get(("x", size)).gens() if size > 1 else (fmpq_poly([0, 1]),)
        )
        self.one: Polynomial = self.variables[0] ** 0
        self._elements: dict[sympy.Expr, Element] = {
            symbol: quotient(self.variables[k], self.one) for k, symbol in enumerate(self.symbols)
        }
        if self.numbers:
            self.modulus = self._in_theta(self.numbers.modulus)
            for atom, polynomial in self.numbers.atoms.items():
                self._elements[atom] = quotient(self._in_theta(polynomial), self.one)
        self._places: dict[sympy.Expr, int] = {} if atoms else {s: k for k, s in enumerate(self.symbols)}
        self._monomials = building.Monomials(self.symbols)
        self._denominators: dict[tuple[int, fmpz], _Denominator] = {}

    def _in_theta(self, polynomial: fmpq_poly) -> Polynomial:
        return reduce(lambda total, c: total * self.variables[-1] + c, reversed(polynomial.coeffs()), self.one * 0)

    def element(self, expression: sympy.Expr) -> Element:
        if expression.is_Rational:
            return to_rational(expression)
        if expression not in self._elements:
            self._elements[expression] = self._convert(expression)
        return self._elements[expression]

    def _convert(self, expression: sympy.Expr) -> Element:
        if expression.is_Add:
            check_deadline()
            plain, others = monomials_among(expression.args, self._places) if self._places else ({}, expression.args)
            polynomial = quotient(from_terms(plain, self.one), self.one)
            return dot((ONE, term) for term in (polynomial, *map(self.element, others)))
        if expression.is_Mul:
            return reduce(mul, map(self.element, expression.args))
        base = self.element(expression.base)
        if expression.exp < 0 and self.is_zero(base):
            raise ReadError(f"division by zero: {expression.base} is 0")
        return base ** int(expression.exp)

    def is_zero(self, element: Element) -> bool:
        if not isinstance(element, Quotient):
            return not element
        return self.numbers is not None and (element.numerator % self.modulus).is_zero()

    def sign(self, element: Element) -> int:
        """Return -1, 0 or 1. The field must have no symbols, unless the element is a rational."""
        if not isinstance(element, Quotient):
            return sign_of(element)
        assert self.numbers
        assert not self.symbols
        sign_at = self.numbers.theta.sign_at
        return sign_at(univariate(element.numerator).numer()) * sign_at(univariate(element.denominator).numer())

    def value_at(self, element: Element, point: Point) -> sympy.Expr:
        """Return the value of an element where the symbols have the given real algebraic values."""
        values = [point[symbol] for symbol in self.symbols]
        if not isinstance(element, Quotient) or self.numbers or not all(value.is_Rational for value in values):
            return normal(self.to_sympy(element).xreplace(point))
        return from_rational(element.at([to_rational(value) for value in values]))

    def factors(self, element: Element) -> tuple[sympy.Expr, list[tuple[sympy.Expr, int]]]:
        """Return a constant and irreducible polynomials with exponents, negative in the denominator."""
        element = cancelled(element)
        if not isinstance(element, Quotient):
            return from_rational(element), []
        rest: Element = element
        found = []
        for polynomial, direction in ((element.numerator, 1), (element.denominator, -1)):
            for factor, exponent in polynomial.factor()[1]:
                part = quotient(factor / content(factor), self.one)
                expression = self.to_sympy(part)
                if expression.free_symbols:
                    found.append((expression, direction * int(exponent)))
                    rest = rest / part ** (direction * int(exponent))
        return self.to_sympy(rest), found

    def to_sympy(self, element: Element) -> sympy.Expr:
        """Return the element in lowest terms, expanded, with the denominator's lowest term positive."""
        check_deadline()
        if self.numbers:
            element = cancelled(element)
        if not isinstance(element, Quotient):
            return from_rational(fmpq(element))
        if self.numbers:
            return self._irrational_to_sympy(element)
        above, below = element.numerator, element.denominator
        if not element.cancelled:
            above, below = coprime(above, below)
        bottom = self._denominator(below)
        multiplier, top = whole_terms(above / bottom.content)
        if multiplier not in bottom.multiples:
            _, scaled = whole_terms(below * (multiplier / bottom.content))
            bottom.multiples[multiplier] = building.polynomial(self._monomials, scaled)
        return building.ratio(building.polynomial(self._monomials, top), bottom.multiples[multiplier])

    def _denominator(self, polynomial: Polynomial) -> _Denominator:
        """Return what is known of a denominator: states mostly share theirs."""
        key = len(polynomial), polynomial.leading_coefficient().p  # polynomials have no hash
        known = self._denominators.get(key)
        if known is None or (known.polynomial is not polynomial and known.polynomial != polynomial):
            known = self._denominators[key] = _Denominator(polynomial, content(polynomial), {})
        return known

    def _irrational_to_sympy(self, element: Quotient) -> sympy.Expr:
        assert self.numbers
        numbers = self.numbers
        top, bottom = self._by_monomial(element.numerator), self._by_monomial(element.denominator)
        lowest = bottom[min(bottom, key=ascending)]
        ratios = {exponents: c.leading_coefficient() / lowest.leading_coefficient() for exponents, c in top.items()}
        if len(bottom) == 1 and all(top[exponents] == ratio * lowest for exponents, ratio in ratios.items()):
            top = {exponents: fmpq_poly([ratio]) for exponents, ratio in ratios.items()}
            bottom = dict.fromkeys(bottom, fmpq_poly([1]))
        elif numbers.modulus.degree() <= _HIGHEST_DEGREE_TO_RATIONALISE:
            top, bottom = ({m: numbers.divide(c, lowest) for m, c in part.items()} for part in (top, bottom))
        numerator, denominator = (
            sympy.Add(*(numbers.to_sympy(c) * prod(map(pow, self.symbols, m)) for m, c in part.items()))
            for part in (top, bottom)
        )
        return numerator / denominator

    def _by_monomial(self, polynomial: Polynomial) -> dict[Exponents, fmpq_poly]:
        """Return the coefficient, a reduced polynomial in θ, of each monomial in the symbols."""
        coefficients: dict[Exponents, fmpq_poly] = {}
        for (*exponents, power), c in terms(polynomial % self.modulus):
            coefficients.setdefault(tuple(exponents), fmpq_poly())[power] = c
        return coefficients


@lru_cache(maxsize=4096)
def normal(expression: sympy.Expr) -> sympy.Expr:
    """Return a rational function in lowest terms. It is 0 exactly when the function is identically zero."""
    if expression.is_Rational:
        return expression
    field = Field([expression])
    return field.to_sympy(field.element(expression))


def fraction_at(formula: sympy.Expr, point: Point) -> sympy.Expr | None:
    """Return a formula's value if the arithmetic of fractions gives it, which is far quicker than sympy's."""

    def worked(part: sympy.Expr) -> Rational:
        part = point.get(part, part) if isinstance(part, sympy.Symbol) else part
        if part.is_Rational:
            return to_rational(part)
        if part.is_Add or part.is_Mul:
            return reduce(add if part.is_Add else mul, map(worked, part.args))
        if part.is_Pow and part.exp.is_Integer:
            return worked(part.base) ** int(part.exp)
        raise ArithmeticError

    if not all(value.is_Rational for value in point.values()):
        return None
    try:
        return from_rational(worked(formula))
    except ArithmeticError:  # a pole too
        return None


def sign(number: sympy.Expr) -> int:
    """Return -1, 0 or 1 for a real algebraic number or an infinity.

    >>> sign(sympy.sqrt(2) + sympy.sqrt(3) - sympy.sqrt(5 + 2 * sympy.sqrt(6)))
    0
    """
    if number.is_Rational:
        return sign_of(number.p)
    if number in (sympy.oo, -sympy.oo):
        return 1 if number is sympy.oo else -1
    field = Field([number])
    return field.sign(field.element(number))


def factors(expression: sympy.Expr) -> tuple[sympy.Expr, list[tuple[sympy.Expr, int]]]:
    """Return ``Field.factors`` of a rational function."""
    field = Field([expression])
    return field.factors(field.element(expression))
