"""A domain cut down by conditions whose ends may be many unrelated algebraic numbers, as breakpoints are."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import Point, normal
from symdp.algebra.numbers.roots import Real, from_rational, rational_between
from symdp.algebra.numbers.sizes import measure
from symdp.algebra.signs.bounds import Bounds
from symdp.algebra.signs.conditions import any_of, has_sign, holds, rewrite
from symdp.algebra.signs.domain import Domain
from symdp.algebra.signs.equality import apart_from_zero, is_rational_function, number_sign, value_at, vanishes
from symdp.algebra.signs.line import Cell, runs_where, span
from symdp.algebra.signs.readable import readable
from symdp.errors import UndecidedError

SECONDS = 5.0

_GUESSES = 12
_HIGHEST_DEGREE_FOR_A_PROOF = 200


@dataclass(frozen=True)
class Scope:
    """The points of ``domain`` at which all ``conditions`` hold.

    >>> p = sympy.Symbol("p")
    >>> Scope(Domain([p], [p >= 0, p <= 1])).nonzero(p * (1 - 2 * p))
    {p: 1/3}
    """

    domain: Domain
    conditions: tuple[Boolean, ...] = ()

    def where(self, *conditions: Boolean) -> Scope:
        return Scope(self.domain, (*self.conditions, *(part for part in conditions if part is not sympy.true)))

    def point(self) -> Point | None:
        """Return a simple point, or None if there is none."""
        return _point(self)

    def is_wide(self, condition: Boolean) -> bool:
        """Say whether a condition holds on more than a boundary: on some set that is open within the scope."""
        strict = rewrite(condition, lambda expression, signs: has_sign(expression, *signs - {0}))
        return self.where(strict).point() is not None

    def points(self) -> Iterator[Point]:
        """Yield simple points. With one symbol these are all the points, or else they never end."""
        if len(self.domain.symbols) == 1:
            cells = sorted(chain(*self._runs()), key=lambda cell: cell.is_point)
            return ({self.domain.symbols[0]: value} for cell in cells for value in _numbers_in(cell))
        first = self.point()
        if first is None or not self.domain.symbols:
            return iter(() if first is None else [first])
        return chain([first], self.guesses())

    def guesses(self) -> Iterator[Point]:
        """Yield those of a few rational points, in which no two symbols keep step, that lie in the scope."""
        for k in range(1, _GUESSES):
            point = {s: _guess(bounds, k * (n + 1) + n) for n, (s, bounds) in enumerate(self.domain.box.items())}
            if all(holds(condition, point) for condition in (*self.conditions, *self.domain.rest)):
                yield point

    def nonzero(self, formula: sympy.Expr) -> Point | None:
        """Return a simple point at which a formula is not 0, or None if it is 0 throughout.

        A point at which the formula has no value is returned only if the scope has no other.
        """
        if not formula.free_symbols:
            return self.point() if number_sign(formula) else None
        first = self.point()
        if first is None or _shows_nonzero(formula, first):
            return first
        if vanishes(formula):
            return None
        if not is_rational_function(formula):
            if point := next((p for p in islice(self.points(), _GUESSES) if _shows_nonzero(formula, p)), None):
                return point
            raise UndecidedError("two formulas could be proved neither equal nor different")
        lowest, pole = normal(formula), None
        for point in self.points():
            value = value_at(lowest, point)
            if value is not None and number_sign(value):
                return point
            pole = pole or (point if value is None else None)
        if pole or len(self.domain.symbols) == 1:
            return pole
        if measure(lowest)[0] > _HIGHEST_DEGREE_FOR_A_PROOF:
            raise UndecidedError("a formula of this degree cannot be compared on a boundary; fix some symbols")
        above, below = lowest.as_numer_denom()
        return self.where(any_of([has_sign(above, -1, 1), has_sign(below, 0)])).point()

    def shortened(self, condition: Boolean) -> Boolean:
        """Return a short condition that means the same on the domain."""
        if len(self.domain.symbols) != 1:
            return readable(condition, self.domain, SECONDS) if condition.free_symbols else condition
        ((symbol, whole),) = self.domain.box.items()
        parts = [span(run[0], run[-1]) for run in Scope(self.domain, (condition,))._runs()]
        return sympy.true if parts == [whole] else sympy.Or(*(sympy.And(*p.inequalities(symbol)) for p in parts))

    def _runs(self) -> list[list[Cell]]:
        """Return the longest runs of adjacent cells in the scope, which has one symbol."""
        ((symbol, bounds),) = self.domain.box.items()
        return list(runs_where((*self.conditions, *self.domain.rest), symbol, bounds))


@lru_cache(maxsize=1024)
def _point(scope: Scope) -> Point | None:
    if sympy.false in scope.conditions:
        return None
    if len(scope.domain.symbols) == 1:
        return next(scope.points(), None)
    return scope.domain.point(*scope.conditions, seconds=SECONDS)


def _numbers_in(cell: Cell) -> Iterator[sympy.Expr]:
    if cell.is_point:
        yield cell.sample().to_sympy()
        return
    gaps = [tuple(cell)]
    for low, high in gaps:
        middle = rational_between(low, high)
        yield from_rational(middle)
        gaps += [(low, Real.rational(middle)), (Real.rational(middle), high)]


@lru_cache(maxsize=1024)
def _guess(bounds: Bounds, count: int) -> sympy.Expr:
    return bounds.low if bounds.is_point() else next(islice(_numbers_in(Cell(*bounds.ends())), count, None))


def _shows_nonzero(formula: sympy.Expr, point: Point) -> bool:
    if any(symbol.is_integer and not value.is_Integer for symbol, value in point.items()):
        return False
    value = value_at(formula, point)
    return value is not None and apart_from_zero(value) != 0
