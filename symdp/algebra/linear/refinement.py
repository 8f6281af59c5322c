"""Diagonally dominant systems of middling size, by iterative refinement with exact residuals (Wan's method).

Each step takes a few dozen more bits of the solution from an inverse in floats. The fractions that those bits suggest
are for the caller to check.
"""

from collections.abc import Mapping
from itertools import chain

import numpy as np
from flint import fmpz, fmpz_poly

from symdp.algebra.limits import check_deadline
from symdp.algebra.linear.remainders import shortened

_LARGEST = 600  # beyond it, a dense inverse loses to sparse elimination
_FLOAT_BITS, _FEWEST_BITS = 48, 20


def refined(rows: list[Mapping[int, int]], right: list[int], bits: int) -> tuple[list[fmpz], fmpz] | None:
    """Guess the numerators and the denominator, of at most so many bits, or return None if the method does not suit."""
    if len(rows) > _LARGEST:
        return None
    sums = [sum(map(abs, row.values())) for row in rows]
    margins = [2 * abs(row[i]) - total for i, (row, total) in enumerate(zip(rows, sums, strict=True))]
    if min(margins) <= 0:
        return None
    gain = _FLOAT_BITS - max(map(int.__floordiv__, sums, margins)).bit_length()  # less those of the condition number
    if gain < _FEWEST_BITS or max(*sums, *map(abs, right)).bit_length() > gain:
        return None
    steps = 2 * (bits + 2) // gain + 1
    unit, bound = fmpz(2) ** (gain * steps), fmpz(2) ** (bits + 1)
    scaled = [fmpz_poly(digits)(2**gain) for digits in _digits(rows, right, gain, steps)]
    denominator = fmpz(1)
    for x in scaled:
        if (x * denominator + bound) % unit > 2 * bound:
            denominator *= abs(shortened(x * denominator, unit, bound)[1])
    return [(2 * x * denominator + unit) // (2 * unit) for x in scaled], denominator


def _digits(rows: list[Mapping[int, int]], right: list[int], gain: int, steps: int) -> list[list[int]]:
    """Return the digits of each unknown, ``gain`` bits in each, from the last one up to the whole part."""
    lengths = list(map(len, rows))
    columns = np.fromiter(chain.from_iterable(rows), np.intp)
    entries = np.fromiter(chain.from_iterable(row.values() for row in rows), np.int64)
    matrix = np.zeros((len(rows), len(rows)))
    matrix[np.repeat(range(len(rows)), lengths), columns] = entries
    inverse = np.linalg.inv(matrix / matrix.diagonal()[:, None]) / matrix.diagonal()
    starts, residual, found = np.cumsum([0, *lengths[:-1]]), np.array(right, np.int64), []
    for shift in [0] + [gain] * steps:
        check_deadline()
        found.append(np.rint(inverse.dot(residual) * 2.0**shift).astype(np.int64))
        # The terms may wrap round, but their difference is small.
        residual = (residual << shift) - np.add.reduceat(entries * found[-1].take(columns), starts)
    digits: list[list[int]] = np.array(found[::-1]).T.tolist()
    return digits
