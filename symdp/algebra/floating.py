"""Closed forms at many points. In floats, the terms of a long polynomial would cancel or overflow."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce

import sympy
from flint import fmpq
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.roots import sign_of, to_rational
from symdp.algebra.signs.conditions import Signs, as_test
from symdp.errors import SymdpError

_IRRATIONAL_DIGITS = 200

_Point = Sequence[fmpq]  # the symbols' values
_Finite = Callable[[_Point], fmpq]
_Value = Callable[[_Point], fmpq | float]
_Test = Callable[[_Point], bool]


def rounded_values(
    expressions: Sequence[sympy.Expr],
    condition: Boolean,
    symbols: Sequence[sympy.Symbol],
    exact: Callable[[float], sympy.Rational],
) -> Callable[..., list[float]]:
    """Return a function from a float for each symbol to the value of each expression, computed and then rounded.

    ``exact`` gives the number that a float stands for. A value is nan where it is undefined or the condition fails.

    >>> x = sympy.Symbol("x")
    >>> f = rounded_values([sympy.expand((1 - x) ** 60), 1 / x], x < 1, [x], lambda number: sympy.Rational(str(number)))
    >>> f(0.9)[0], f(0.0), f(1.0)
    (1e-60, [1.0, nan], [nan, nan])
    """
    places: dict[sympy.Expr, int] = {symbol: k for k, symbol in enumerate(symbols)}
    steps, holds = [_value(expression, places) for expression in expressions], _condition(condition, places)

    def at(*numbers: float) -> list[float]:
        if not all(map(math.isfinite, numbers)):
            return [math.nan] * len(steps)
        point = [to_rational(exact(number)) for number in numbers]
        return [_rounded(step, point) for step in steps] if holds(point) else [math.nan] * len(steps)

    return at


def _rounded(step: _Value, point: _Point) -> float:
    try:
        value = step(point)
        return value if isinstance(value, float) else int(value.p) / int(value.q)
    except ZeroDivisionError:
        return math.nan
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def _value(expression: sympy.Expr, places: Mapping[sympy.Expr, int]) -> _Value:
    if expression in (sympy.oo, -sympy.oo, sympy.nan):
        limit = float(expression)
        return lambda point: limit
    if isinstance(expression, sympy.Piecewise):
        cases = [(_value(value, places), _condition(where, places)) for value, where in expression.args]
        return lambda point: next((value(point) for value, holds in cases if holds(point)), math.nan)
    return _finite(expression, places)


def _finite(expression: sympy.Expr, places: Mapping[sympy.Expr, int]) -> _Finite:
    if expression.is_Symbol:
        return operator.itemgetter(places[expression])
    if expression.is_Add or expression.is_Mul:
        combine = operator.add if expression.is_Add else operator.mul
        parts = [_finite(part, places) for part in expression.args]
        return lambda point: reduce(combine, [part(point) for part in parts])
    if expression.is_Pow and expression.exp.is_Integer:
        base, exponent = _finite(expression.base, places), int(expression.exp)
        return lambda point: base(point) ** exponent
    number = expression if expression.is_Rational else expression.evalf(_IRRATIONAL_DIGITS)
    if not (number.is_Rational or number.is_Float):
        raise SymdpError(f"{expression!s:.80} is not a real rational function, or cases of such functions")
    constant = to_rational(sympy.Rational(number))
    return lambda point: constant


def _condition(condition: Boolean, places: Mapping[sympy.Expr, int]) -> _Test:
    def compared(expression: sympy.Expr, signs: Signs) -> _Test:
        side = _finite(expression, places)

        def holds(point: _Point) -> bool:
            try:
                return sign_of(side(point)) in signs
            except ZeroDivisionError:
                return False

        return holds

    return as_test(condition, compared)
