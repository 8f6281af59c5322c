"""Whole numbers from their remainders modulo word-sized primes."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import count

from flint import fmpz, fmpz_mod_poly_ctx

from symdp.algebra.limits import check_deadline


@cache
def prime(index: int) -> int:
    return prime_below(prime(index - 1) if index else 2**62)


def prime_below(bound: int) -> int:
    return next(k for k in range(bound - 1, 1, -1) if fmpz(k).is_prime())


def from_remainders(remainders: Callable[[int], Sequence[int]]) -> list[int]:
    """Try one prime after another until one more changes nothing. This is only a guess, for the caller to prove.

    A prime that gives fewer remainders than another is taken to be unlucky.

    >>> from_remainders(lambda prime: [-(10**30) % prime, 7])
    [-1000000000000000000000000000000, 7]
    """
    found: list[int] = []
    modulus = 1
    for p in map(prime, count()):
        check_deadline()
        known = remainders(p)
        if len(known) > len(found):
            found, modulus = [0] * len(known), 1
        if len(known) == len(found):
            inverse, half = pow(modulus, -1, p), p // 2
            steps = [((r - c) * inverse + half) % p - half for r, c in zip(known, found, strict=True)]
            if not any(steps):
                break
            found, modulus = [c + step * modulus for c, step in zip(found, steps, strict=True)], modulus * p
    return found


def shortened(residue: fmpz, modulus: fmpz, bound: fmpz) -> tuple[fmpz, fmpz]:
    """Return a multiple of a residue that is at most ``bound``, and the least factor that gives one (by Euclid).

    >>> shortened(fmpz(34), fmpz(101), fmpz(7))
    (1, 3)
    """
    earlier, multiple, earlier_factor, factor = modulus, residue % modulus, fmpz(0), fmpz(1)
    while multiple > bound:
        quotient, remainder = divmod(earlier, multiple)
        earlier, multiple, earlier_factor, factor = multiple, remainder, factor, earlier_factor - quotient * factor
    return multiple, factor


def shortest_recurrence(series: Sequence[int], modulus: int) -> list[int]:
    """Return the monic polynomial of least degree that sends a sequence to 0 (Berlekamp and Massey's algorithm)."""
    return list(map(int, fmpz_mod_poly_ctx(modulus).minpoly([term % modulus for term in series]).coeffs()))
