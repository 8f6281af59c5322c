"""(I - z P)^-1 b for a variable z that P does not contain: the path for a symbolic discount.

The denominator D(z) = det(I - z P) is P's reversed characteristic polynomial. The numerators N satisfy
N = D b + z P N, which gives their coefficients one power of z at a time, by sparse products alone.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import lcm, prod
from operator import add

from flint import fmpq, fmpq_mat

from symdp.algebra.limits import check_deadline
from symdp.algebra.linear.cost import announce, determinant_degrees
from symdp.algebra.linear.krylov import is_sparse, solve_by_krylov
from symdp.algebra.linear.rows import Row, dense, has_only_rationals
from symdp.algebra.numbers.field import Field
from symdp.algebra.numbers.polynomials import (
    Polynomial,
    bytes_for,
    degrees,
    evaluated,
    height_bits,
    monomials_within,
    multivariate,
    terms,
    times,
    univariate,
    without_shared_factor,
)
from symdp.algebra.numbers.quotient import Element, Quotient, over_common_denominator, quotient

_FEWEST_TO_FORECAST = 150


def _degree_bounds(field: Field, rows: Sequence[Row]) -> list[int]:
    return determinant_degrees(field, ([e.numerator for e in row.values() if isinstance(e, Quotient)] for row in rows))


def _row_bits(rows: Sequence[Row]) -> int:
    """Return about how many bits each power of z adds to a coefficient."""
    entries = {
        e.numerator.leading_coefficient() if isinstance(e, Quotient) else e for row in rows for e in row.values()
    }
    return lcm(*(int(entry.q) for entry in entries)).bit_length() + 1


def resolvent_applies(field: Field, z: Element, rows: Sequence[Row]) -> bool:
    """Say whether z is a variable, and P is polynomial in others, few enough to interpolate in."""
    if not (isinstance(z, Quotient) and z.denominator.is_one() and z.numerator in field.variables):
        return False
    entries = [entry for row in rows for entry in row.values() if isinstance(entry, Quotient)]
    if not entries:
        return True
    if len(field.variables) == 1 or not all(entry.denominator.is_one() for entry in entries):
        return False
    bounds = _degree_bounds(field, rows)
    return not bounds[field.variables.index(z.numerator)] and prod(d + 1 for d in bounds) <= len(rows) ** 3


class _Quotients(Sequence[Element]):
    """Numerators over one denominator, each worked out when it is asked for."""

    def __init__(self, numerator: Callable[[int], Polynomial], denominator: Polynomial, size: int) -> None:
        self._numerator, self._denominator, self._size = numerator, denominator, size

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Element]:
        return map(self.__getitem__, range(self._size))

    def __getitem__(self, i: int) -> Element:  # type: ignore[override]
        return quotient(self._numerator(i), self._denominator, cancel=False)


def solve_by_resolvent(field: Field, z: Element, rows: Sequence[Row], right: Sequence[Element]) -> Sequence[Element]:
    """Return x with x = right + z P x, over one shared denominator."""
    assert isinstance(z, Quotient)
    sources, right_denominator = over_common_denominator(right, field.one)
    if len(field.variables) == 1 and has_only_rationals(rows):
        size, entries = len(rows), sum(map(len, rows))
        if size >= _FEWEST_TO_FORECAST:
            _announce_in_one_variable(field, size, entries, size * _row_bits(rows))
        numerator, below = solve_by_krylov(rows, list(map(univariate, sources)))
        return _Quotients(numerator, times(below, right_denominator), size)
    numerators, denominator = without_shared_factor(*_in_several_variables(field, z.numerator, rows, sources))
    return _Quotients(numerators.__getitem__, times(denominator, right_denominator), len(rows))


def _announce_in_one_variable(field: Field, size: int, entries: int, bits: int) -> None:
    seconds, polynomials = size * entries * bits * 6e-10, 10
    if not is_sparse(size, entries):
        seconds, polynomials = seconds + size**3 * bits * 1e-11, 2 * size
    announce(field, [size], seconds, polynomials * bytes_for(size, bits, 1))


def _in_several_variables(
    field: Field, z: Polynomial, rows: Sequence[Row], sources: list[Polynomial]
) -> tuple[list[Polynomial], Polynomial]:
    sparse = [[(j, e.numerator if isinstance(e, Quotient) else e) for j, e in row.items()] for row in rows]
    size, bounds = len(rows), _degree_bounds(field, rows)
    points, bits = monomials_within(bounds), size * _row_bits(rows)
    of_answer = list(map(add, bounds, degrees(z**size)))
    seconds = points * size * (size**2 * bits * 3e-11 + size * 1e-6 * (1 + bits / 300))
    announce(field, of_answer, seconds, 4 * points * size * (100 + bits / 4))
    determinant = _determinant_coefficients(field, rows, bounds)
    count = min(
        sum(map(len, determinant)) * len({exponents for source in sources for exponents, _ in terms(source)}),
        monomials_within(list(map(add, of_answer, determinant_degrees(field, [sources])))),
    )
    memory = 2 * bytes_for(size * count, max(map(height_bits, determinant)), len(of_answer))
    announce(field, of_answer, size * count * 3e-6, memory)
    parts = [_coefficients(source, z) for source in sources]
    zero = field.one * 0
    vector = [zero] * len(rows)
    vectors = []
    for k in range(len(rows) + max(map(len, parts)) - 1):
        check_deadline()
        vector = [
            sum((vector[j] * weight for j, weight in row), zero)
            + sum((times(c, determinant[k - n]) for n, c in enumerate(part) if 0 <= k - n < len(determinant)), zero)
            for row, part in zip(sparse, parts, strict=True)
        ]
        vectors.append(vector)
    return [_in_powers(c, z) for c in zip(*vectors, strict=True)], _in_powers(determinant, z)


def _coefficients(polynomial: Polynomial, z: Polynomial) -> list[Polynomial]:
    coefficients: list[Polynomial] = []
    while not (coefficients and polynomial.is_zero()):
        polynomial, coefficient = divmod(polynomial, z)
        coefficients.append(coefficient)
    return coefficients


def _in_powers(coefficients: Sequence[Polynomial], z: Polynomial) -> Polynomial:
    if len(coefficients) == 1:
        return coefficients[0]
    half = len(coefficients) // 2
    return _in_powers(coefficients[:half], z) + _in_powers(coefficients[half:], z) * z**half


def _determinant_coefficients(field: Field, rows: Sequence[Row], bounds: list[int]) -> list[Polynomial]:
    """Return the coefficients of det(I - z P), by interpolation in the variables that P contains."""
    found = _interpolated(rows, bounds, ())
    exponents = list(product(*(range(degree + 1) for degree in bounds)))
    columns = (zip(exponents, found[k :: len(rows) + 1], strict=True) for k in range(len(rows) + 1))
    return [multivariate(field.one).context().from_dict({key: c for key, c in column if c}) for column in columns]


def _interpolated(rows: Sequence[Row], bounds: list[int], values: tuple[fmpq, ...]) -> list[fmpq]:
    """Return those coefficients where the first variables have these values, with the power of z running fastest."""
    if len(values) == len(bounds):
        check_deadline()
        numbers = [
            {j: evaluated(e.numerator, values) if isinstance(e, Quotient) else e for j, e in row.items()}
            for row in rows
        ]
        return list(dense(numbers).charpoly().coeffs()[::-1])
    count = bounds[len(values)] + 1
    points = [fmpq(k - count // 2) for k in range(count)]
    samples = [_interpolated(rows, bounds, (*values, point)) for point in points]
    if count == 1:
        return samples[0]
    vandermonde = fmpq_mat([[point**k for k in range(count)] for point in points])
    return list(vandermonde.solve(fmpq_mat(samples)).entries())
