"""The arithmetic behind printing: factors, long integers and correctly rounded decimals."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from math import comb
from typing import NamedTuple

import sympy
from flint import arb, fmpz, fmpz_mpoly, fmpz_mpoly_ctx

from symdp.algebra.numbers.enclosures import enclosure, precision
from symdp.algebra.numbers.polynomials import defining_polynomial, monomials_among
from symdp.algebra.numbers.roots import real_roots

Terms = tuple[tuple[tuple[int, ...], int], ...]
"""A polynomial with integer coefficients, as (exponents, coefficient) pairs."""

# Past these sizes, factoring costs more than the solve and nobody reads the factors.
_MOST_FACTORED_DEGREE = 64
_MOST_FACTORED_TERMS = 300
# Past these, an expression is shown as it was written rather than multiplied out.
_MOST_EXPANDED_DEGREE = 5000
_MOST_EXPANDED_TERMS = 200_000


class Factored(NamedTuple):
    """constant * product of polynomial ** exponent, where exponents may be negative."""

    constant: Fraction
    factors: Mapping[Terms, int]


class _TooLarge(Exception):
    pass


def integer_text(number: int) -> str:
    """Return the digits of an integer of any length, where ``str`` stops at 4,300."""
    return str(number) if number.bit_length() < 2000 else str(fmpz(number))


def indeterminates(expr: sympy.Expr) -> set[sympy.Expr]:
    """Return the symbols, radicals and other leaves in which ``expr`` is a rational function."""
    found, stack = set(), [expr]
    while stack:
        part = stack.pop()
        if part.is_Add or part.is_Mul:
            stack.extend(part.args)
        elif part.is_Pow and part.exp.is_Integer:
            stack.append(part.base)
        elif not part.is_Rational:
            found.add(part)
    return found


def factor_expression(expr: sympy.Expr, leaves: Sequence[sympy.Expr]) -> Factored | None:
    """Factor a rational function of ``leaves``, or return None if it is too large to multiply out."""
    constant = Fraction(1)
    factors: Counter[Terms] = Counter()
    stack = [(expr, 1)]
    while stack:
        part, exponent = stack.pop()
        if part.is_Mul:
            stack.extend((arg, exponent) for arg in part.args)
        elif part.is_Pow and part.exp.is_Integer:
            stack.append((part.base, exponent * int(part.exp)))
        else:
            found = _factor_sum(part, tuple(leaves))
            if found is None or (exponent < 0 and not found.constant):
                return None
            if abs(exponent) > _MOST_EXPANDED_DEGREE and abs(found.constant) != 1:
                return None
            constant *= found.constant**exponent
            for terms, multiplicity in found.factors.items():
                factors[terms] += multiplicity * exponent
    return Factored(constant, {terms: exponent for terms, exponent in factors.items() if exponent})


def factor_terms(terms: Terms) -> Factored:
    """Factor a polynomial that is not zero."""
    return _factor(_context(len(terms[0][0])).from_dict(dict(terms)))


def multiply(first: Terms, second: Terms) -> Terms:
    """Return the product of two polynomials."""
    context = _context(len(first[0][0]))
    return _terms(context.from_dict(dict(first)) * context.from_dict(dict(second)))


def _context(count: int) -> fmpz_mpoly_ctx:
    return fmpz_mpoly_ctx.get(("x", count), "lex")


def _terms(polynomial: fmpz_mpoly) -> Terms:
    return tuple((tuple(map(int, exponents)), int(coefficient)) for exponents, coefficient in polynomial.terms())


@lru_cache(maxsize=32)  # the states of one model mostly share a denominator
def _factor_sum(expr: sympy.Expr, leaves: tuple[sympy.Expr, ...]) -> Factored | None:
    if expr.is_Rational:
        return Factored(Fraction(expr.p, expr.q), {})
    try:
        numerator, denominator = _quotient(expr, {leaf: index for index, leaf in enumerate(leaves)})
    except _TooLarge:
        return None
    if denominator.is_zero():
        return None
    if numerator.is_zero():
        return Factored(Fraction(0), {})
    above, below = _factor(numerator), _factor(denominator)
    factors = Counter(above.factors)
    factors.subtract(below.factors)
    return Factored(above.constant / below.constant, factors)


def _factor(polynomial: fmpz_mpoly) -> Factored:
    if polynomial.total_degree() <= _MOST_FACTORED_DEGREE and len(polynomial) <= _MOST_FACTORED_TERMS:
        content, parts = polynomial.factor()
    else:
        monomial = polynomial.term_content() * (1 if polynomial.leading_coefficient() > 0 else -1)
        content, parts = monomial.leading_coefficient(), [(polynomial / monomial, 1)]
        parts += zip(polynomial.context().gens(), monomial.degrees(), strict=True)
    return Factored(Fraction(int(content)), {_terms(part): int(n) for part, n in parts if n and not part.is_one()})


def _quotient(expr: sympy.Expr, places: Mapping[sympy.Expr, int]) -> tuple[fmpz_mpoly, fmpz_mpoly]:
    context = _context(len(places))
    one = context.constant(1)
    if expr.is_Rational:
        return context.constant(expr.p), context.constant(expr.q)
    if expr in places:
        return context.gen(places[expr]), one
    if expr.is_Pow:
        above, below = (_raised(part, abs(int(expr.exp))) for part in _quotient(expr.base, places))
        return (above, below) if expr.exp.p >= 0 else (below, above)
    if expr.is_Mul:
        numerator, denominator = one, one
        for above, below in (_quotient(arg, places) for arg in expr.args):
            numerator, denominator = _times(numerator, above), _times(denominator, below)
        return numerator, denominator
    plain, others = monomials_among(expr.args, places)
    numerator, denominator = context.from_dict(plain), one
    for above, below in (_quotient(arg, places) for arg in others):
        shared = denominator.gcd(below)
        numerator = _times(numerator, below / shared) + _times(above, denominator / shared)
        denominator = _times(denominator, below / shared)
    return numerator, denominator


def _times(first: fmpz_mpoly, second: fmpz_mpoly) -> fmpz_mpoly:
    if len(first) * len(second) > _MOST_EXPANDED_TERMS:
        raise _TooLarge
    return first * second


def _raised(polynomial: fmpz_mpoly, exponent: int) -> fmpz_mpoly:
    if exponent == 1 or polynomial.is_zero():
        return polynomial**exponent
    if polynomial.total_degree() * exponent > _MOST_EXPANDED_DEGREE:
        raise _TooLarge
    if comb(len(polynomial) + exponent - 1, exponent) > _MOST_EXPANDED_TERMS:
        raise _TooLarge
    return polynomial**exponent


class Rounded(NamedTuple):
    """A decimal, and whether it equals the number that it came from."""

    text: str
    exact: bool


def rounded(number: sympy.Expr, places: int) -> Rounded | None:
    """Round a real algebraic number to decimal places, halves away from zero. Anything else gives None.

    >>> rounded(sympy.Rational(27, 40), 2).text, rounded(2 - sympy.sqrt(2), 6).text
    ('0.68', '0.585786')
    """
    if not number.is_Rational:
        return _rounded_algebraic(number, places)
    scaled = abs(number.p) * 10**places
    units = (2 * scaled + number.q) // (2 * number.q)
    return Rounded(_decimal(units, number.p < 0, places), scaled % number.q == 0)


def _decimal(units: int, negative: bool, places: int) -> str:
    digits = integer_text(units).rjust(places + 1, "0")
    sign = "-" if negative and units else ""
    return sign + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def _rounded_algebraic(number: sympy.Expr, places: int) -> Rounded | None:
    """Narrow a certified enclosure until every point of it rounds the same way."""
    if not _is_real_algebraic(number):
        return None
    bits = 4 * places + 64
    for attempt in range(12):
        with precision(bits << attempt):
            ball = enclosure(number)
            units = (abs(ball) * 10**places + arb(1) / 2).floor().unique_fmpz() if ball.is_finite() else None
        if units is not None:
            return Rounded(_decimal(int(units), ball < 0, places), False)
        if attempt == 3 and ball.is_finite():  # a rational in disguise may sit exactly on a half
            minimal = sympy.minimal_polynomial(number, polys=True)
            if minimal.degree() == 1:
                return rounded(-minimal.nth(0) / minimal.nth(1), places)
    return None


def _is_real_algebraic(expr: sympy.Expr) -> bool:
    if isinstance(expr, sympy.CRootOf):
        return expr.index < _count_real_siblings(expr)
    if expr.is_Pow:
        return bool(expr.exp.is_Rational) and _is_real_algebraic(expr.base)
    return all(map(_is_real_algebraic, expr.args)) if expr.is_Add or expr.is_Mul else bool(expr.is_Rational)


@lru_cache(maxsize=256)
def _count_real_siblings(root: sympy.CRootOf) -> int:
    return len(real_roots(defining_polynomial(root)))


def root_locator(root: sympy.CRootOf) -> str | None:
    """Return a decimal of at least six places that is nearer to a real root than to any of its siblings."""
    if not _is_real_algebraic(root):
        return None
    siblings = [sympy.CRootOf(root.poly, index) for index in range(_count_real_siblings(root)) if index != root.index]
    places = 6
    while True:
        near = rounded(root, places)
        if near is None or all(rounded(sibling, places) != near for sibling in siblings):
            return near and near.text
        places += 3
