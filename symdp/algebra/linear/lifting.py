"""Large sparse rational systems, by p-adic (Dixon) lifting.

The matrix is factored once, modulo a prime so small that numpy's 64-bit integers hold every sum of products. Each
further digit of the solution then costs a few array operations. Where it suits, ``refinement`` is tried first.
The fractions found are checked against the system.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise
from math import isqrt, lcm, log2
from operator import mul
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpz, fmpz_poly, nmod_mat
from numpy.typing import NDArray

from symdp.algebra.limits import check_deadline, require_memory
from symdp.algebra.linear.refinement import refined
from symdp.algebra.linear.remainders import prime_below, shortened
from symdp.algebra.linear.rows import RationalRow
from symdp.algebra.numbers.quotient import Rational

_SMALLEST_CORE = 50  # a dense inverse of this size is quicker to apply than more rounds of elimination
_LEAST_SHARE_OF_A_ROUND = 1 / 25

_Integers = NDArray[np.int64]
_Row = dict[int, int]


class _Sparse:
    """Some rows of a matrix, none of them empty. ``places`` says which."""

    def __init__(self, rows: Mapping[int, _Row], entries: _Integers | None = None) -> None:
        self.places = np.fromiter(rows, np.intp)
        self._columns = np.fromiter(chain.from_iterable(rows.values()), np.intp)
        self._entries = np.array(_entries(rows), np.int64) if entries is None else entries
        self._starts = np.cumsum([0, *map(len, rows.values())])[:-1]

    def times(self, vector: _Integers) -> _Integers:
        return np.add.reduceat(self._entries * vector.take(self._columns), self._starts, axis=-1)


def _entries(rows: Mapping[int, _Row]) -> list[int]:
    return [entry for row in rows.values() for entry in row.values()]


class _Inverse(NamedTuple):
    """A⁻¹ modulo the prime: sparse steps of elimination, a dense inverse of the core, and sparse steps back."""

    prime: int
    forward: list[_Sparse]
    core: _Integers
    core_inverse: _Integers
    backward: list[_Sparse]

    def times(self, vector: _Integers) -> _Integers:
        x = vector % self.prime
        for step in self.forward:
            x[step.places] = step.times(x) % self.prime
        x[self.core] = self.core_inverse.dot(x[self.core]) % self.prime
        for step in self.backward:
            x[step.places] = step.times(x) % self.prime
        return x


def solve_by_lifting(rows: Sequence[RationalRow], right: Sequence[Rational]) -> list[Rational] | None:
    """Return x with A x = right, or None if A is singular modulo the prime."""
    matrix, scaled = {}, []
    for i, (row, value) in enumerate(zip(rows, right, strict=True)):
        fractions = [(int(entry.p), int(entry.q)) for entry in row.values()]
        scale = lcm(*(q for _, q in fractions))
        matrix[i] = {i: 0} | {j: p * scale // q for j, (p, q) in zip(row, fractions, strict=True)}
        scaled.append(value * scale)
    common = lcm(*{int(value.q) for value in scaled})
    whole = [int(value * common) for value in scaled]
    for numerators, denominator in _candidates(matrix, whole):
        sides = (sum(map(mul, map(numerators.__getitem__, row), row.values())) for row in matrix.values())
        if numerators and all(side == denominator * value for side, value in zip(sides, whole, strict=True)):
            denominator *= common
            return [fmpq(numerator, denominator) for numerator in numerators]
    return None


def _candidates(matrix: Mapping[int, _Row], right: list[int]) -> Iterator[tuple[list[fmpz], fmpz]]:
    """Yield guesses at the numerators and their denominator. The last is sure to be right."""
    # Hadamard's bound on the denominator, and from it and Cramer's rule one on the numerators
    below = int(sum(log2(sum(map(mul, row.values(), row.values())) or 1) for row in matrix.values()) / 2) + 2
    above = below + sum(map(abs, right)).bit_length()
    if guess := refined(list(matrix.values()), right, below):
        yield guess
    longest = max(map(abs, _entries(matrix))).bit_length()
    prime = prime_below(isqrt(2**62 // ((len(matrix) + 1) * (longest // 16 + 1))))
    if inverse := _invert(matrix, prime):
        sure = int((above + below + 2) / log2(prime)) + 1
        for digits in _lift(matrix, inverse, right, sure):  # the solution is often far shorter than the bound
            yield _reconstruct(digits, prime, above if len(digits) == sure else int(len(digits) * log2(prime) / 2) - 1)


def _invert(matrix: Mapping[int, _Row], prime: int) -> _Inverse | None:
    """Eliminate on the diagonal, in rounds of pivots that do not touch each other, until little is gained."""
    rows = {i: {j: entry % prime for j, entry in row.items()} for i, row in matrix.items()}
    holders: dict[int, set[int]] = {i: set() for i in rows}  # of each column, off the diagonal
    for i, row in rows.items():
        for j in row.keys() - {i}:
            holders[j].add(i)
    lower: dict[int, _Row] = {}  # what each row has taken from the pivots so far
    forward, backward = [], []
    while len(rows) > _SMALLEST_CORE:
        check_deadline()
        pivots = _independent_pivots(rows, holders)
        if len(pivots) < _LEAST_SHARE_OF_A_ROUND * len(rows):
            break
        forward.append({i: lower[i] for i in pivots if i in lower})
        upper: dict[int, _Row] = {}
        for i in pivots:
            pivot_row, below = rows.pop(i), holders.pop(i)
            reciprocal = pow(pivot_row.pop(i), -1, prime)
            onward = {j: -entry * reciprocal % prime for j, entry in pivot_row.items()}
            for k in below:
                row = rows[k]
                weight = row.pop(i)
                lower.setdefault(k, {k: 1})[i] = -weight * reciprocal % prime
                for j, entry in onward.items():
                    row[j] = (row.get(j, 0) + weight * entry) % prime
            for j in onward:
                holders[j] |= below
                holders[j] -= {i, j}
            upper[i] = onward | {i: reciprocal}
        backward.append(_Sparse(upper))
    forward.append({i: lower[i] for i in rows if i in lower})
    size = len(rows)
    require_memory(100 * size**2, ())
    core = nmod_mat(size, size, [row.get(j, 0) for row in rows.values() for j in rows], prime)
    try:
        entries = np.fromiter(map(int, core.inv().entries()), np.int64)
    except ZeroDivisionError:
        return None
    steps = [_Sparse(step) for step in forward if step]
    return _Inverse(prime, steps, np.fromiter(rows, np.int64), entries.reshape(size, size), backward[::-1])


def _independent_pivots(rows: Mapping[int, _Row], holders: Mapping[int, set[int]]) -> list[int]:
    """Choose among the half that would create the fewest entries (Markowitz's rule)."""
    cheapest = sorted(rows, key=lambda i: (len(rows[i]) - 1) * len(holders[i]))[: len(rows) // 2]
    pivots, touched = [], set[int]()
    for i in cheapest:
        if i not in touched and rows[i][i]:
            pivots.append(i)
            touched.update(rows[i], holders[i])
    return pivots


def _lift(matrix: Mapping[int, _Row], inverse: _Inverse, right: list[int], most: int) -> Iterator[_Integers]:
    """Yield ever more of the solution's first digits, a row for each power of the prime."""
    prime, planes = inverse.prime, _to_digits(_entries(matrix), inverse.prime)
    product = _Sparse(matrix, planes)
    table = _to_digits(right, prime)  # the digits so far, then the residual's
    counts = [most // 4**k for k in range(most.bit_length(), 0, -1) if most // 4**k > len(table) + 4]
    for done, count in pairwise([0, *counts, most]):
        require_memory(16 * count * len(right), ())
        table = np.pad(table, ((0, count + len(planes) - len(table)), (0, 0)))
        for k in range(done, count):
            check_deadline()
            digit = inverse.times(table[k])
            table[k : k + len(planes)] -= product.times(digit)
            table[k + 1] += table[k] // prime
            table[k] = digit
        yield table[:count]


def _to_digits(numbers: list[int], base: int) -> _Integers:
    """Return the digits of each number, lowest first, with the number's sign."""

    def by_halves(sizes: NDArray[np.object_], count: int) -> list[_Integers]:
        if count == 1:
            return [sizes.astype(np.int64)]
        unit = base ** (count // 2)
        high = sizes // unit
        return by_halves(sizes - high * unit, count // 2) + by_halves(high, count - count // 2)

    signed = np.array(numbers, object)
    count = int(max(map(abs, numbers)).bit_length() / log2(base)) + 1
    return np.array(by_halves(abs(signed), count)) * np.where(signed < 0, -1, 1)


def _from_digits(digits: _Integers, base: int) -> Iterator[fmpz]:
    """Yield the number in each column."""
    pairs = digits[::2].copy()
    pairs[: len(digits) // 2] += digits[1::2] * base
    return (fmpz_poly(column.tolist())(base * base) for column in pairs.T)


def _reconstruct(digits: _Integers, prime: int, bits: int) -> tuple[list[fmpz], fmpz]:
    """Return numerators of at most so many bits, and their denominator; no numerators if there are none so short.

    Once the denominator is known, half of the digits are enough.
    """
    enough = min(len(digits), int(bits / log2(prime)) + 3)
    short, full, bound = fmpz(prime) ** enough, fmpz(prime) ** len(digits), fmpz(2) ** bits
    fractions: list[tuple[fmpz, fmpz]] = []
    denominator = fmpz(1)
    for i, residue in enumerate(_from_digits(digits[:enough], prime)):
        numerator = (residue * denominator + bound) % short - bound
        if numerator > bound:  # the denominator lacks a factor
            (residue,) = _from_digits(digits[:, i : i + 1], prime)
            numerator, factor = shortened(residue * denominator, full, bound)
            denominator *= factor
            if abs(denominator) > bound:
                return [], denominator
        fractions.append((numerator, denominator))
    return [above * (denominator // below) for above, below in fractions], denominator
