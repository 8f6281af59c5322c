"""Conditions on real parameters: Boolean combinations of polynomial inequalities, as sympy objects."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import TypeVar

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.limits import check_deadline
from symdp.algebra.numbers.building import connective
from symdp.algebra.numbers.field import Point, fraction_at, sign
from symdp.errors import ReadError

Signs = frozenset[int]
ANY_SIGN: Signs = frozenset({-1, 0, 1})

_SIGNS: dict[str, Signs] = {
    "<": frozenset({-1}),
    "<=": frozenset({-1, 0}),
    "==": frozenset({0}),
    "!=": frozenset({-1, 1}),
    ">=": frozenset({0, 1}),
    ">": frozenset({1}),
}
_OPERATORS = {signs: operator for operator, signs in _SIGNS.items()}

_MOST_NODES_SORTED = 3000

_T = TypeVar("_T")


def has_sign(expression: sympy.Expr, *signs: int) -> Boolean:
    """Return the condition that an expression has one of the signs, decided exactly if it is a number.

    >>> has_sign(1 - sympy.Symbol("p"), 0, 1)
    1 - p >= 0
    """
    check_deadline()
    if not expression.free_symbols:
        return sympy.true if sign(expression) in signs else sympy.false
    if frozenset(signs) not in _OPERATORS:
        return sympy.true if signs else sympy.false
    return relation(expression, frozenset(signs), sympy.S.Zero)


@lru_cache(maxsize=4096)
def relation(left: sympy.Expr, signs: Signs, right: sympy.Expr) -> Boolean:
    """Return the relation that left - right has one of the signs, kept from sympy's numerical evaluation."""
    return sympy.Rel(left, right, _OPERATORS[signs], evaluate=False)


def is_long(*expressions: sympy.Basic) -> bool:
    """Say whether sympy would be slow to sort or to count these. No deadline can stop it once it has begun."""
    pending, count = list(expressions), 0
    while pending and count <= _MOST_NODES_SORTED:
        node = pending.pop()
        pending += () if isinstance(node, sympy.CRootOf) else node.args
        count += 1
    return count > _MOST_NODES_SORTED


@lru_cache(maxsize=1024)
def sort_key(condition: Boolean) -> tuple[bool, object]:
    """Return sympy's own key, but leave long conditions last and in the order that they have."""
    return (True, 0) if is_long(condition) else (False, sympy.default_sort_key(condition))


def all_of(conditions: Iterable[Boolean]) -> Boolean:
    return _joined(sympy.And, tuple(conditions))


def any_of(conditions: Iterable[Boolean]) -> Boolean:
    return _joined(sympy.Or, tuple(conditions))


def parts_of(kind: type[sympy.And | sympy.Or], condition: Boolean) -> tuple[Boolean, ...]:
    return tuple(condition.args) if isinstance(condition, kind) else (condition,)


@lru_cache(maxsize=4096)
def _joined(kind: type[sympy.And | sympy.Or], conditions: tuple[Boolean, ...]) -> Boolean:
    if not is_long(*conditions):
        return kind(*conditions)
    neutral = kind()
    parts = list({part: None for condition in conditions for part in parts_of(kind, condition) if part is not neutral})
    if ~neutral in parts:
        return ~neutral
    return connective(kind, parts) if len(parts) > 1 else parts[0] if parts else neutral


def sign_form(inequality: sympy.Rel) -> tuple[sympy.Expr, Signs]:
    """Return the difference of the sides, and the signs of it that the relation allows."""
    left, right = inequality.lhs, inequality.rhs
    return left if right is sympy.S.Zero else left - right, _SIGNS[inequality.rel_op]


def fold(
    condition: Boolean,
    leaf: Callable[[sympy.Expr, Signs], _T],
    every: Callable[[list[_T]], _T],
    some: Callable[[list[_T]], _T],
    negated: bool = False,
) -> _T:
    """Translate a condition, given what to make of an inequality, a conjunction and a disjunction."""
    if condition in (sympy.true, sympy.false):
        return every([]) if bool(condition) != negated else some([])
    if isinstance(condition, sympy.Rel):
        check_deadline()
        expression, signs = sign_form(condition)
        return leaf(expression, ANY_SIGN - signs if negated else signs)
    if isinstance(condition, sympy.Not):
        return fold(condition.args[0], leaf, every, some, not negated)
    if not isinstance(condition, sympy.And | sympy.Or):
        raise ReadError(f"{condition} is not an inequality, an equation or an and/or of them")
    parts = [fold(part, leaf, every, some, negated) for part in condition.args]
    return every(parts) if isinstance(condition, sympy.And) != negated else some(parts)


def as_test(condition: Boolean, leaf: Callable[[sympy.Expr, Signs], Callable[[_T], bool]]) -> Callable[[_T], bool]:
    """Return a test of points, given one for each inequality. It stops as soon as the answer is known."""

    def joined(
        quantifier: Callable[[Iterable[bool]], bool],
    ) -> Callable[[list[Callable[[_T], bool]]], Callable[[_T], bool]]:
        return lambda tests: lambda point: quantifier(test(point) for test in tests)

    return fold(condition, leaf, joined(all), joined(any))


def rewrite(condition: Boolean, leaf: Callable[[sympy.Expr, Signs], Boolean], negated: bool = False) -> Boolean:
    return fold(condition, leaf, all_of, any_of, negated)


@lru_cache(maxsize=1024)
def negation(condition: Boolean) -> Boolean:
    return rewrite(condition, lambda expression, signs: has_sign(expression, *signs), negated=True)


def substituted(condition: Boolean, values: Point) -> Boolean:
    """Put values into a condition. An inequality whose side is undefined there does not hold."""
    return rewrite(condition, lambda expression, signs: _sign_at(expression, signs, values))


def holds(condition: Boolean, point: Point) -> bool:
    """Decide a condition exactly at a point that fixes all its symbols."""
    return fold(condition, lambda expression, signs: _sign_at(expression, signs, point) is sympy.true, all, any)


def _sign_at(expression: sympy.Expr, signs: Signs, values: Point) -> Boolean:
    return _has_sign_at(expression, signs, tuple(values.items()))


@lru_cache(maxsize=16384)
def _has_sign_at(expression: sympy.Expr, signs: Signs, values: tuple[tuple[sympy.Symbol, sympy.Expr], ...]) -> Boolean:
    if (value := fraction_at(expression, dict(values))) is None:
        value = expression.xreplace(dict(values))
    return sympy.false if value.has(sympy.zoo, sympy.nan) else has_sign(value, *signs)


def expressions_in(condition: Boolean) -> Iterator[sympy.Expr]:
    return (sign_form(inequality)[0] for inequality in condition.atoms(sympy.Rel))
