"""Ratios of flint polynomials. They mix freely with rationals and integers under + - * /."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeAlias, TypeGuard

from flint import fmpq

from symdp.algebra.numbers.polynomials import Polynomial, are_plainly_coprime, evaluated, times

Rational: TypeAlias = fmpq

ZERO = fmpq(0)
ONE = fmpq(1)

_SHORT_BITS, _LONG_BITS = 48, 2000


def quotient(numerator: Polynomial, denominator: Polynomial, *, cancel: bool = True) -> Element:
    """Return numerator/denominator, as a plain rational if it is plainly one."""
    if numerator.is_zero():
        return ZERO
    if cancel:
        numerator, denominator = coprime(numerator, denominator)
    if (cancel or denominator.is_constant()) and (leading := denominator.leading_coefficient()) != 1:
        numerator, denominator = numerator / leading, denominator / leading
    if denominator.is_constant() and numerator.is_constant():
        return numerator.leading_coefficient()
    return Quotient(numerator, denominator, cancel)


def coprime(first: Polynomial, second: Polynomial) -> tuple[Polynomial, Polynomial]:
    if second.is_constant() or are_plainly_coprime(first, second) or (common := first.gcd(second)).is_constant():
        return first, second
    return first / common, second / common


class Quotient:
    """A rational function. If it is ``cancelled``, or is a polynomial, its denominator is monic.

    Solvers leave common factors in, since a sign needs no gcd.
    """

    __slots__ = ("cancelled", "denominator", "numerator")

    def __init__(self, numerator: Polynomial, denominator: Polynomial, cancelled: bool) -> None:
        self.numerator, self.denominator, self.cancelled = numerator, denominator, cancelled

    def __add__(self, other: Element | int) -> Element:
        if not isinstance(other, Quotient):
            return quotient(self.numerator + self.denominator * other, self.denominator)
        return quotient(*_add(self.numerator, self.denominator, other.numerator, other.denominator))

    __radd__ = __add__

    def __neg__(self) -> Element:
        return Quotient(-self.numerator, self.denominator, self.cancelled)

    def __sub__(self, other: Element | int) -> Element:
        return self + -other

    def __rsub__(self, other: Rational | int) -> Element:
        return -self + other

    def __mul__(self, other: Element | int) -> Element:
        if not isinstance(other, Quotient):
            return Quotient(self.numerator * other, self.denominator, self.cancelled) if other else ZERO
        return quotient(times(self.numerator, other.numerator), times(self.denominator, other.denominator))

    __rmul__ = __mul__

    def __truediv__(self, other: Element | int) -> Element:
        return self * (ONE / other)

    def __rtruediv__(self, other: Rational | int) -> Element:
        return quotient(self.denominator * other, self.numerator)

    def __pow__(self, exponent: int) -> Element:
        power = quotient(self.numerator ** abs(exponent), self.denominator ** abs(exponent))
        return power if exponent >= 0 else ONE / power

    def at(self, point: Sequence[Rational]) -> Rational:
        return evaluated(self.numerator, point) / evaluated(self.denominator, point)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Quotient):
            return self.numerator * other.denominator == other.numerator * self.denominator
        return isinstance(other, int | fmpq) and self.numerator == self.denominator * other

    def __repr__(self) -> str:
        return f"({self.numerator})/({self.denominator})"


Element: TypeAlias = Rational | Quotient  # of a field


def _add(a: Polynomial, b: Polynomial, c: Polynomial, d: Polynomial) -> tuple[Polynomial, Polynomial]:
    """Return a/b + c/d over the least common denominator."""
    if b == d:
        return a + c, b
    if b.is_one():
        return times(a, d) + c, d
    if d.is_one():
        return a + times(c, b), b
    common = b.gcd(d)
    b_rest, d_rest = b / common, d / common
    return times(a, d_rest) + times(c, b_rest), times(b, d_rest)


def cancelled(element: Element) -> Element:
    if isinstance(element, Quotient) and not element.cancelled:
        return quotient(element.numerator, element.denominator)
    return element


def dot(pairs: Iterable[tuple[Element, Element]], *, cancel: bool = True) -> Element:
    """Return the sum of the products of the pairs, with one gcd at most."""
    constant = ZERO
    groups: list[list[Polynomial]] = []  # [numerator, denominator], one for each distinct denominator
    for weight, value in pairs:
        if isinstance(value, fmpq):
            if isinstance(weight, fmpq):
                constant += weight * value
                continue
            numerator, denominator = weight.numerator * value, weight.denominator
        elif isinstance(weight, fmpq):
            numerator, denominator = value.numerator if weight is ONE else value.numerator * weight, value.denominator
        else:
            numerator = times(value.numerator, weight.numerator)
            denominator = (
                value.denominator if weight.denominator.is_one() else times(value.denominator, weight.denominator)
            )
        for group in groups:
            if group[1] is denominator or group[1] == denominator:
                group[0] += numerator
                break
        else:
            groups.append([numerator, denominator])
    if not groups:
        return constant
    numerator, denominator = groups[0]
    for other in groups[1:]:
        numerator, denominator = _add(numerator, denominator, *other)
    return quotient(numerator + denominator * constant if constant else numerator, denominator, cancel=cancel)


def over_common_denominator(elements: Sequence[Element], one: Polynomial) -> tuple[list[Polynomial], Polynomial]:
    """Return the numerators of the elements over their least common denominator, and that denominator."""
    common = one
    for element in elements:
        if isinstance(element, Quotient) and not element.denominator.is_one() and element.denominator != common:
            common = times(common, element.denominator / element.denominator.gcd(common))
    numerators = [
        times(e.numerator, common / e.denominator) if isinstance(e, Quotient) else common * e for e in elements
    ]
    return numerators, common


def are_rational(elements: Sequence[Element]) -> TypeGuard[Sequence[Rational]]:
    return all(isinstance(element, fmpq) for element in elements)


def common_multiplier(elements: Sequence[Element]) -> Rational:
    """Return the number that makes rationals whole, or 1 if there is none about as short as they are."""
    if not are_rational(elements):
        return ONE
    longest = max((element.q.bit_length() for element in elements), default=0)
    multiple = ONE.p
    for element in elements:
        if multiple % element.q:
            multiple = multiple.lcm(element.q)
            if multiple.bit_length() > 2 * longest + 64:
                return ONE
    return fmpq(multiple)


def short_bounds(numbers: Sequence[Rational]) -> tuple[list[Rational], list[Rational]] | None:
    """Return a short number below each and one above, or None if the numbers are not long."""
    if all(number.height_bits() < _LONG_BITS for number in numbers):
        return None
    below, above = [], []
    for number in numbers:
        top, bottom = number.p, number.q
        shift = max(0, _SHORT_BITS + bottom.bit_length() - top.bit_length())
        units, unit = (top << shift) // bottom, ONE.p << shift
        below.append(fmpq(units, unit))
        above.append(fmpq(units + 1, unit) if number else ZERO)
    return below, above


def value_at(element: Element, point: Sequence[Rational]) -> Rational:
    return element.at(point) if isinstance(element, Quotient) else element
