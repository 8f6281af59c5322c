"""(I - z P)^-1 b for a matrix P of rationals and one variable z, from products of whole numbers.

With P = Q/d and t = z/d, any D(t) that clears the denominators gives numerators N = D b + t Q N, one power of t at a
time. For a small or dense P, D is the reversed characteristic polynomial. Otherwise it is guessed from the series of
the solution (Wiedemann's method), and proved by the numerators' coming to an end.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice, repeat
from math import lcm
from operator import itemgetter, mul
from random import Random

from flint import fmpq_poly, fmpz_mat, fmpz_poly

from symdp.algebra.limits import check_deadline
from symdp.algebra.linear.remainders import from_remainders, shortest_recurrence
from symdp.algebra.linear.rows import RationalRow, dense
from symdp.algebra.numbers.polynomials import without_shared_factor

_DENSE_STEPS_PER_ENTRY = 8000  # n³ steps of the characteristic polynomial cost as much as one entry in the series
_MOST_BYTES_KEPT = 400_000_000  # past it, the numerators are worked out in batches

_Numerator = Callable[[int], fmpz_poly]


def is_sparse(size: int, entries: int) -> bool:
    return size**3 > _DENSE_STEPS_PER_ENTRY * entries


def solve_by_krylov(
    rows: Sequence[RationalRow], sources: Sequence[fmpq_poly]
) -> tuple[Callable[[int], fmpq_poly], fmpq_poly]:
    """Return a function that gives each numerator, and their denominator, as polynomials in z."""
    d = lcm(*{int(entry.q) for row in rows for entry in row.values()})
    scale, to_t = lcm(*{int(source.denom()) for source in sources}), fmpq_poly([0, d])
    whole = [(source * scale)(to_t).numer() for source in sources]
    guessed = _Wiedemann(rows, d, whole).solution() if is_sparse(len(rows), sum(map(len, rows))) else None
    numerator, denominator = guessed or _by_characteristic_polynomial(dense(rows).numer_denom()[0], whole)
    to_z = fmpq_poly([0, 1], d)
    return lambda i: fmpq_poly(numerator(i))(to_z), fmpq_poly(denominator)(to_z) * scale


def _by_characteristic_polynomial(matrix: fmpz_mat, sources: list[fmpz_poly]) -> tuple[_Numerator, fmpz_poly]:
    size, degree = len(sources), max(0, *map(fmpz_poly.degree, sources))
    denominator = fmpz_poly(matrix.charpoly().coeffs()[::-1])
    if degree:
        products = [denominator * source for source in sources]
        forcing = (fmpz_mat(size, 1, [product[k] for product in products]) for k in range(size + degree))
    else:
        constants = fmpz_mat(size, 1, [source[0] for source in sources])
        forcing = (constants * denominator[k] for k in range(size))
    vector, powers = fmpz_mat(size, 1), []
    for added in forcing:
        check_deadline()
        vector = matrix * vector + added
        powers.append(vector.entries())
    numerators, denominator = without_shared_factor(
        [fmpz_poly(list(c)) for c in zip(*powers, strict=True)], denominator
    )
    return numerators.__getitem__, denominator


class _Wiedemann:
    """Sparse products, in Python's integers, which are quicker one by one than FLINT's."""

    def __init__(self, rows: Sequence[RationalRow], d: int, sources: list[fmpz_poly]) -> None:
        size, self._sources = len(rows), sources
        self._weights = [int(entry * d) for row in rows for entry in row.values()]
        self._row_lengths = list(map(len, rows))
        self._gather = itemgetter(*(j for row in rows for j in row), 0, 0)  # two keys or more, so that it gives a tuple
        self._batch_size = int(_MOST_BYTES_KEPT / (size * (30 + size * d.bit_length() / 15))) + 1
        recurrence = self._guessed_recurrence()
        self._denominator = fmpz_poly(recurrence[::-1])
        self._length = len(recurrence) + max(0, *map(fmpz_poly.degree, sources))

    def solution(self) -> tuple[_Numerator, fmpz_poly] | None:
        """Return None if the guess does not clear the denominators."""
        _, last = self._work_out(0)
        return None if any(last) else (self._numerator, self._denominator)

    def _numerator(self, i: int) -> fmpz_poly:
        wanted, place = divmod(i, self._batch_size)
        batch, powers = self._kept
        if batch != wanted:
            powers, _ = self._work_out(wanted)
        return fmpz_poly(list(map(itemgetter(place), powers)))

    def _next(self, vector: list[int], added: Iterable[int]) -> list[int]:
        """Return Q · vector + added. Each row takes its products in turn from one stream."""
        check_deadline()
        products = map(mul, self._weights, self._gather(vector))
        return list(map(sum, map(islice, repeat(products), self._row_lengths), added))

    def _work_out(self, batch: int) -> tuple[list[list[int]], list[int]]:
        """Return and keep some numerators' coefficients of each power of t. Also return all those of the last."""
        if all(source.degree() < 1 for source in self._sources):
            constants = [int(source[0]) for source in self._sources]
            forcing = (map(mul, constants, repeat(int(self._denominator[k]))) for k in range(self._length))
        else:
            products = [self._denominator * source for source in self._sources]
            forcing = (map(int, map(itemgetter(k), products)) for k in range(self._length))
        vector, powers = [0] * len(self._sources), []
        for added in forcing:
            vector = self._next(vector, added)
            powers.append(vector[batch * self._batch_size : (batch + 1) * self._batch_size])
        self._kept = batch, powers
        return powers, vector

    def _guessed_recurrence(self) -> list[int]:
        """Return the shortest recurrence of u·Qᵏv, for a random u and a random mixture v of b's coefficients."""
        dice, size = Random(0), len(self._sources)
        weights = [dice.getrandbits(29) for _ in range(max(size, *map(len, self._sources)))]
        vector = [sum(map(mul, map(int, source.coeffs()), weights)) for source in self._sources]
        series = []
        for _ in range(2 * size):
            series.append(sum(map(mul, vector, weights)))
            vector = self._next(vector, repeat(0))
        return from_remainders(partial(shortest_recurrence, series))
