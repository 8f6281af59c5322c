"""When a decimal is a rounding of a number, and how close a question wants its answers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import sympy
from sympy import Expr

from symdp.algebra.signs.equality import number_sign
from symdp.checking.verdict import Verdict
from symdp.errors import SymdpError
from symdp.present.parts.words import counted
from symdp.syntax import tree
from symdp.syntax.numbers import Number, exact

_FLOAT_DIGITS = range(15, 18)
_FLOAT_ERROR = sympy.Rational(1, 10**14)


@dataclass(frozen=True)
class Rules:
    """What is asked of an answer. With ``whole`` it must answer all of a question, and cannot narrow it."""

    exact: bool = False
    digits: int | None = None
    tolerance: Expr | None = None
    relative: bool = False
    whole: bool = False

    @classmethod
    def of(cls, exact_only: bool, digits: int | None, tolerance: Number | None) -> Rules:
        if sum((bool(exact_only), digits is not None, tolerance is not None)) > 1:
            raise SymdpError("ask for only one of exact, digits and tolerance")
        if digits is not None and (type(digits) is not int or digits < 0):
            raise SymdpError(f"digits: expected a whole number of decimals, not {digits!r}")
        try:
            margin = None if tolerance is None else exact(tolerance)
        except SymdpError as error:
            raise type(error)(f"tolerance: {error}") from None
        if margin is not None and not (margin.is_Rational and margin >= 0):
            raise SymdpError(f"tolerance: expected a number such as 0.01, or a share such as 1%, not {tolerance!r}")
        return cls(bool(exact_only), digits, margin, isinstance(tolerance, str) and "%" in tolerance)

    @property
    def are_strict(self) -> bool:
        """Whether a right answer may fail them."""
        return self.exact or self.digits is not None or self.tolerance is not None

    def margin(self, right: Expr) -> Expr:
        """Return how far from a number the tolerance lets an answer be."""
        assert self.tolerance is not None
        return self.tolerance * right * number_sign(right) if self.relative else self.tolerance


@dataclass(frozen=True)
class Numeral:
    """A decimal that may be a rounding to so many ``places``. One that ``trails`` off may be cut short instead."""

    places: int
    trails: bool = False
    is_float: bool = False

    @classmethod
    def of(cls, node: tree.Node, approximate: bool = False) -> Numeral | None:
        """Read 8.57, -(8.57), 85.7% or 8.57 × 10^3. A whole number is a rounding only if ``approximate``."""
        match node:
            case tree.Number(digits=digits):
                mantissa, _, exponent = digits.lower().partition("e")
                decimals = len(mantissa.partition(".")[2])
                places = decimals - (int(exponent or 0) if len(exponent) < 20 else 0)
                is_float = len(mantissa.replace(".", "").lstrip("0")) in _FLOAT_DIGITS and decimals > 0
                return cls(places, node.trails, is_float) if approximate or decimals or places > 0 else None
            case tree.Operation(operator="-", operands=[inner]):
                return cls.of(inner, approximate)
            case tree.Operation(operator="%", operands=[inner]):
                return cls._shifted(inner, -2, approximate)
            case tree.Operation(operator="*", operands=[inner, tree.Operation(operator="^", operands=[base, power])]):
                negative, size = power.applies("-"), tree.unsigned(power)
                is_ten = isinstance(base, tree.Number) and base.digits == "10"
                if is_ten and isinstance(size, tree.Number) and size.digits.isdigit() and len(size.digits) < 7:
                    return cls._shifted(inner, -int(size.digits) if negative else int(size.digits), approximate)
        return None

    @classmethod
    def _shifted(cls, node: tree.Node, power: int, approximate: bool) -> Numeral | None:
        found = cls.of(node, True) if isinstance(node, tree.Number) else None
        if found is None or not (approximate or found.places > min(0, power)):
            return None
        return replace(found, places=found.places - power)

    @cached_property
    def unit(self) -> Expr:
        return sympy.Rational(1, 10**self.places) if self.places > 0 else sympy.Integer(10**-self.places)

    @cached_property
    def half(self) -> Expr:
        return self.unit / 2

    def rounds(self, written: Expr, number: Expr) -> bool:
        """Say whether this decimal is a number correctly rounded. An exact half may go either way.

        One with no significant digit, or coarser than the number's leading digit, says nothing of it. A table to
        one decimal does print 0.051 as 0.1, so after the point the leading digit may be rounded up.
        """
        if within(written, number, self.half):
            is_significant = written != 0 and (self.places > 0 or number_sign(number**2 - self.unit**2) >= 0)
            return number == written or is_significant
        if self.is_float:
            return within(written, number, abs(written) * _FLOAT_ERROR)
        return self.trails and self.truncates(written, number)

    def truncates(self, written: Expr, number: Expr) -> bool:
        side = number_sign(written)
        return (
            side != 0 and within(written + side * self.half, number, self.half) and number != written + side * self.unit
        )


def is_number(value: object) -> bool:
    return isinstance(value, sympy.Expr) and not value.free_symbols and bool(value.is_finite)


def within(first: Expr, second: Expr, margin: Expr) -> bool:
    if first.is_Rational and second.is_Rational and margin.is_Rational:  # a whole class's answers come this way
        return bool(abs(first.p * second.q - second.p * first.q) * margin.q <= margin.p * first.q * second.q)
    return number_sign(first - second - margin) <= 0 <= number_sign(first - second + margin)


def rounding(near: Verdict, places: int, rules: Rules) -> Verdict:
    """Return the verdict on an answer that is correctly rounded, which the rules may not allow."""
    unit = "whole number" if places == 0 else f"multiple of 10^{-places}"
    correct = f"Correct to {counted(places, 'decimal') if places > 0 else 'the nearest ' + unit}"
    if rules.exact:
        return replace(near, status="wrong", _finding=(f"{correct}, but an exact answer is asked for.",))
    if rules.digits is not None and places < rules.digits:
        return replace(near, status="wrong", _finding=(f"{correct}, but the question asks for {rules.digits}.",))
    return replace(near, status="rounded", _finding=(f"{correct}.",))
