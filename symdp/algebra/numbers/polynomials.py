"""What flint's polynomials in one variable and in several have in common. The first are far quicker."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from math import lcm, prod
from operator import add, index
from typing import Protocol, Self, TypeVar

import sympy
from flint import fmpq, fmpq_mpoly, fmpq_poly, fmpz_poly, nmod_poly

from symdp.algebra.limits import require_memory

Exponents = tuple[int, ...]
WholeTerms = dict[Exponents, int] | list[int]  # in one variable, the coefficient of each power

_SMALL_PRIME = 2**20 + 7
_FEW_TERMS = 30
_FEW_PAIRS = 10**5


class Polynomial(Protocol):
    """An ``fmpq_poly`` or an ``fmpq_mpoly``. Those of one field are all of one kind."""

    def __len__(self) -> int: ...
    def __neg__(self) -> Self: ...
    def __add__(self, other: Self | fmpq | int, /) -> Self: ...
    def __sub__(self, other: Self | fmpq | int, /) -> Self: ...
    def __rmul__(self, other: fmpq | int, /) -> Self: ...
    def __mul__(self, other: Self | fmpq | int, /) -> Self: ...
    def __truediv__(self, other: Self | fmpq | int, /) -> Self: ...
    def __mod__(self, other: Self, /) -> Self: ...
    def __divmod__(self, other: Self, /) -> tuple[Self, Self]: ...
    def __pow__(self, exponent: int, /) -> Self: ...
    def is_zero(self) -> bool: ...
    def is_one(self) -> bool: ...
    def is_constant(self) -> bool: ...
    def leading_coefficient(self) -> fmpq: ...
    def gcd(self, other: Self, /) -> Self: ...
    def factor(self) -> tuple[fmpq, Sequence[tuple[Self, int]]]: ...


_Divisible = TypeVar("_Divisible", Polynomial, fmpz_poly)


def univariate(polynomial: Polynomial) -> fmpq_poly:
    assert isinstance(polynomial, fmpq_poly)
    return polynomial


def multivariate(polynomial: Polynomial) -> fmpq_mpoly:
    assert isinstance(polynomial, fmpq_mpoly)
    return polynomial


def defining_polynomial(root: sympy.CRootOf) -> fmpz_poly:
    return fmpz_poly([int(c) for c in reversed(root.poly.all_coeffs())])


def monomials_among(
    summands: Iterable[sympy.Expr], places: Mapping[sympy.Expr, int]
) -> tuple[dict[Exponents, int], list[sympy.Expr]]:
    """Return the terms that are whole multiples of monomials in the numbered variables, and the other summands."""
    found: Counter[Exponents] = Counter()
    others = []
    for summand in summands:
        exponents, coefficient = [0] * len(places), 1
        for part in summand.args if summand.is_Mul else (summand,):
            if part.is_Integer:
                coefficient *= part.p
            elif part.is_Pow and part.exp.is_Integer and part.exp.p > 0 and part.base in places:
                exponents[places[part.base]] += part.exp.p
            elif part in places:
                exponents[places[part]] += 1
            else:
                others.append(summand)
                break
        else:
            found[tuple(exponents)] += coefficient
    return {exponents: c for exponents, c in found.items() if c}, others


def from_terms(found: Mapping[Exponents, int], like: Polynomial) -> Polynomial:
    if isinstance(like, fmpq_poly):
        (degree,) = max(found, default=(0,))
        return fmpq_poly(fmpz_poly([found.get((k,), 0) for k in range(degree + 1)]))
    return multivariate(like).context().from_dict(found)


def evaluated(polynomial: Polynomial, point: Sequence[fmpq]) -> fmpq:
    return polynomial(point[0]) if isinstance(polynomial, fmpq_poly) else multivariate(polynomial)(*point)


def degrees(polynomial: Polynomial) -> Exponents:
    """Return the degree in each variable."""
    if isinstance(polynomial, fmpq_poly):
        return (polynomial.degree(),)
    return tuple(map(int, multivariate(polynomial).degrees()))


def height_bits(polynomial: Polynomial) -> int:
    """Return about how long the longest coefficient is."""
    if isinstance(polynomial, fmpq_poly):
        return polynomial.numer().height_bits()
    count, coefficient = len(polynomial), multivariate(polynomial).coefficient
    return max((coefficient(k).height_bits() for k in range(0, count, count // 4 + 1)), default=0)


def monomials_within(highest: Sequence[int]) -> float:
    return min(prod(float(degree + 1) for degree in highest), 1e100)


def bytes_for(count: float, bits: float, variables: int) -> float:
    """Return the memory of so many terms. A coefficient longer than a word is kept apart."""
    return count * ((8 if variables == 1 else 16 + variables) + (0 if bits < 62 else 40 + bits / 8))


def times(first: Polynomial, second: Polynomial) -> Polynomial:
    """Return a product, or refuse one that may not fit in memory."""
    pairs = len(first) * len(second)
    if pairs > _FEW_PAIRS:
        highest = list(map(add, degrees(first), degrees(second)))
        count = min(pairs, monomials_within(highest))
        require_memory(2 * bytes_for(count, height_bits(first) + height_bits(second), len(highest)))
    return first * second


def without_shared_factor(numerators: list[_Divisible], denominator: _Divisible) -> tuple[list[_Divisible], _Divisible]:
    """Cancel a factor of every numerator (from a symmetry, say) once, rather than once for each."""
    shared, witnesses = denominator, numerators[:: len(numerators) // 4 + 1]
    while not (shared := shared.gcd(reduce(add, (x * (k * k + 1) for k, x in enumerate(witnesses))))).is_constant():
        divided = [divmod(numerator, shared) for numerator in numerators]
        if not (witnesses := [remainder for _, remainder in divided if not remainder.is_zero()]):
            return [numerator for numerator, _ in divided], denominator / shared
        shared = shared.gcd(witnesses[0])
    return numerators, denominator


def are_plainly_coprime(first: Polynomial, second: Polynomial) -> bool:
    """Try a quick proof, for long polynomials: a common factor would show modulo a prime that keeps the degree."""
    if not (isinstance(first, fmpq_poly) and isinstance(second, fmpq_poly) and len(second) > _FEW_TERMS):
        return False
    one, other = nmod_poly(first.numer(), _SMALL_PRIME), nmod_poly(second.numer(), _SMALL_PRIME)
    return other.degree() == second.degree() and one.gcd(other).is_one()


def terms(polynomial: Polynomial) -> list[tuple[Exponents, fmpq]]:
    """Return the exponents and the coefficient of each non-zero term."""
    if isinstance(polynomial, fmpq_poly):
        return [((k,), c) for k, c in enumerate(polynomial.coeffs()) if c]
    return [(tuple(map(int, exponents)), c) for exponents, c in multivariate(polynomial).terms()]


def content(polynomial: Polynomial) -> fmpq:
    """Return the rational that leaves coprime whole coefficients, of which that of the lowest term is positive."""
    if isinstance(polynomial, fmpq_poly):
        whole = polynomial.numer()
        divisor, lowest = fmpq(whole.content(), polynomial.denom()), next(c for c in whole.coeffs() if c) > 0
    else:
        found = terms(polynomial)
        divisor = abs(reduce(fmpq.gcd, (c for _, c in found)))
        lowest = min(found, key=lambda term: ascending(term[0]))[1] > 0
    return divisor if lowest else -divisor


def ascending(exponents: Exponents) -> tuple[int, Exponents]:
    return sum(exponents), exponents[::-1]


def whole_terms(polynomial: Polynomial) -> tuple[int, WholeTerms]:
    """Return the least multiplier that makes the coefficients whole, and the terms then."""
    if isinstance(polynomial, fmpq_poly):
        return int(polynomial.denom()), list(map(index, polynomial.numer().coeffs()))
    multiplier = lcm(*{int(c.q) for c in multivariate(polynomial).coeffs()})
    return multiplier, {exponents: int(c.p) for exponents, c in terms(polynomial * multiplier)}
