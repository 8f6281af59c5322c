"""The set over which some real parameters range, and exact answers about signs on it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property, lru_cache

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.limits import check_deadline, time_limit
from symdp.algebra.numbers.field import Point, sign
from symdp.algebra.signs.bounds import Bounds, signs_on_box
from symdp.algebra.signs.conditions import (
    Signs,
    all_of,
    fold,
    has_sign,
    holds,
    negation,
    parts_of,
    rewrite,
    sign_form,
    sort_key,
)
from symdp.algebra.signs.line import linear_root, runs_where
from symdp.errors import UndecidedError

SECONDS_PER_QUESTION = 20.0

_ROUND_DENOMINATORS = (1, 2, 4, 10, 20, 100, 1000, 10**6)


class Domain:
    """An interval for each symbol (``box``), cut down by further conditions (``rest``).

    >>> p = sympy.Symbol("p")
    >>> domain = Domain([p], [p > 0, 1 - p >= 0])
    >>> domain.condition, sorted(domain.signs(p * (1 - p)))
    ((p <= 1) & (p > 0), [0, 1])
    """

    def __init__(self, symbols: Iterable[sympy.Symbol] = (), conditions: Iterable[Boolean] = ()) -> None:
        built = _built(frozenset(symbols), tuple(conditions))
        vars(self).update(vars(built), box=dict(built.box))

    def _build(self, symbols: Iterable[sympy.Symbol], conditions: Iterable[Boolean]) -> None:
        parts = list(dict.fromkeys(part for condition in conditions for part in parts_of(sympy.And, condition)))
        every = {*symbols, *(symbol for part in parts for symbol in part.free_symbols)}
        self.symbols: tuple[sympy.Symbol, ...] = tuple(sorted(every, key=sympy.default_sort_key))
        self.box = {symbol: Bounds.assumed(symbol) for symbol in self.symbols}
        parts += [has_sign(s, -1, 1) for s in self.symbols if s.is_nonzero and self.box[s] == Bounds()]
        others = [part for part in sorted(parts, key=sort_key) if not self._absorb(part)]
        self._empty_box = any(bounds.is_empty() for bounds in self.box.values())
        self.rest = tuple(part for part in others if not self._surely(part))

    def _absorb(self, condition: Boolean) -> bool:
        """Narrow the box by a condition, if it is a bound on one symbol."""
        check_deadline()
        if not isinstance(condition, sympy.Rel) or len(condition.free_symbols) != 1:
            return False
        expression, signs = sign_form(condition)
        root_and_slope = linear_root(expression)
        if root_and_slope is None or signs == {-1, 1}:
            return False
        root, slope = root_and_slope
        below, above, is_open = -slope in signs, slope in signs, 0 not in signs
        bounds = Bounds(-sympy.oo if below else root, sympy.oo if above else root, below or is_open, above or is_open)
        (symbol,) = condition.free_symbols
        self.box[symbol] = self.box[symbol].meet(bounds)
        return True

    def _signs_on_box(self, expression: sympy.Expr) -> Signs:
        return _signs_on(expression, tuple(self.box.items()))

    def _surely(self, condition: Boolean, negated: bool = False) -> bool:
        """Try a quick proof that a condition holds on the whole box. False means only that none was found."""

        def leaf(expression: sympy.Expr, signs: Signs) -> bool:
            return self._signs_on_box(expression) <= signs

        return self._empty_box or fold(condition, leaf, all, any, negated)

    @cached_property
    def conditions(self) -> tuple[Boolean, ...]:
        return (*(part for symbol, bounds in self.box.items() for part in bounds.inequalities(symbol)), *self.rest)

    @cached_property
    def condition(self) -> Boolean:
        return all_of(self.conditions)

    def where(self, *conditions: Boolean) -> Domain:
        return Domain(self.symbols, (*self.conditions, *conditions))

    def novelty(self, condition: Boolean) -> Boolean:
        """Return a condition without those of its parts that are evident on the domain, or from its other parts."""
        return all_of(part for part in self.where(condition).conditions if part not in self.conditions)

    def interior(self) -> Domain:
        """Return the domain without the closed ends of its intervals. It may be empty."""
        return self.where(*(i for s, b in self.box.items() for i in Bounds(b.low, b.high).inequalities(s)))

    def is_thin(self) -> bool:
        """Return False only if the domain holds an open set, so that functions equal on it are the same function."""
        strict = (rewrite(part, lambda e, signs: has_sign(e, *signs - {0})) for part in self.rest)
        try:
            return self.interior().point(*strict) is None
        except UndecidedError:
            return True

    def point(self, *conditions: Boolean, seconds: float = SECONDS_PER_QUESTION) -> Point | None:
        """Return a simple point of the domain at which the conditions hold, or None if there is none.

        Raises UndecidedError when the time runs out.
        """
        return self._point(conditions, seconds, simple=True)

    def _point(self, conditions: tuple[Boolean, ...], seconds: float, *, simple: bool) -> Point | None:
        wanted = (*conditions, *self.rest)
        if self._empty_box:
            return None
        extra = {symbol for condition in conditions for symbol in condition.free_symbols} - self.box.keys()
        if extra:
            return Domain((*self.symbols, *extra), self.conditions)._point(conditions, seconds, simple=simple)
        centre = {symbol: bounds.inside() for symbol, bounds in self.box.items()}
        if all(holds(condition, centre) for condition in wanted):
            return centre
        involved = [symbol for symbol in self.symbols if any(condition.has(symbol) for condition in wanted)]
        if not involved:
            return None
        if len(involved) == 1:
            cells = [cell for run in runs_where(wanted, involved[0], self.box[involved[0]]) for cell in run]
            cells.sort(key=lambda cell: cell.is_point)
            return centre | {involved[0]: cells[0].sample().to_sympy()} if cells else None
        if any(self._surely(condition, negated=True) for condition in wanted):
            return None
        for symbol in involved:  # a few more guesses cost less than loading z3
            moved = centre | {symbol: self.box[symbol].meet(Bounds(low=centre[symbol], low_open=False)).inside()}
            if all(holds(condition, moved) for condition in wanted):
                return moved
        from symdp.algebra.signs.smt import find_point

        ranges = [inequality for symbol in involved for inequality in self.box[symbol].inequalities(symbol)]
        with time_limit(seconds):
            found = find_point((*ranges, *wanted), tuple(involved), repeatable=simple)
        return found and centre | dict(self._rounded(found, wanted) if simple else found)

    def _rounded(self, point: Point, conditions: tuple[Boolean, ...]) -> Point:
        """Move a point to a simpler one nearby at which the conditions still hold."""
        for denominator in _ROUND_DENOMINATORS:
            near = {s: sympy.Rational(round(value.n(30) * denominator), denominator) for s, value in point.items()}
            inside = all(self.box[symbol].contains(value) for symbol, value in near.items())
            if inside and all(holds(condition, near) for condition in conditions):
                return near
        return point

    def implies(self, condition: Boolean, *, seconds: float = SECONDS_PER_QUESTION) -> bool:
        """Say whether a condition holds on the whole domain. Raises UndecidedError when the time runs out."""
        return self._point((negation(condition),), seconds, simple=False) is None

    def may(self, *conditions: Boolean, seconds: float = SECONDS_PER_QUESTION) -> bool:
        """Return False only on a proof that the conditions hold together nowhere in the domain."""
        try:
            return self._point(conditions, seconds, simple=False) is not None
        except UndecidedError:
            return True

    def signs(self, expression: sympy.Expr, *, seconds: float = SECONDS_PER_QUESTION) -> Signs:
        """Return the signs that a rational function takes on the domain, and any that could not be ruled out."""
        if not expression.free_symbols:
            return frozenset({sign(expression)})
        candidates = self._signs_on_box(expression)
        if len(candidates) == 1:
            return candidates
        return frozenset(s for s in candidates if self.may(has_sign(expression, s), seconds=seconds))


@lru_cache(maxsize=1024)
def _built(symbols: frozenset[sympy.Symbol], conditions: tuple[Boolean, ...]) -> Domain:
    """Return a domain to copy. Every question about a model states the same few ranges several times."""
    domain = Domain.__new__(Domain)
    domain._build(symbols, conditions)
    return domain


@lru_cache(maxsize=4096)
def _signs_on(expression: sympy.Expr, box: tuple[tuple[sympy.Symbol, Bounds], ...]) -> Signs:
    return signs_on_box(expression, dict(box))
