"""The optimum along one parameter, cell by cell.

Solve at a rational point, write each comparison that the answer rests on as a polynomial, and take the nearest
roots on both sides as the ends of a cell; then do the same in what is left. No piece is too narrow to be found.
"""

from collections.abc import Iterator
from typing import NamedTuple

import sympy

from symdp.algebra.collector import collector_paused
from symdp.algebra.numbers.field import LIMITS, normal
from symdp.algebra.numbers.roots import Real
from symdp.algebra.signs.conditions import has_sign, holds
from symdp.algebra.signs.line import Cell, Line
from symdp.analysis.result import Actions, Values
from symdp.analysis.solver.cells import CellSolver, Solution
from symdp.model.labels import LabelMap, LazyMap
from symdp.model.notes import log
from symdp.model.policy import Policy


class Stretch(NamedTuple):
    """A cell with the optimal actions on it, the values, and a policy that attains them at the point ``sample``."""

    cell: Cell
    actions: Actions
    v: Values
    policy: Policy
    sample: Real
    solution: Solution


class Continuation:
    def __init__(self, solver: CellSolver, symbol: sympy.Symbol) -> None:
        self._solver, self._symbol = solver, symbol
        self._discounted = solver.mdp.gamma != 1

    def stretches(self, run: list[Cell]) -> Iterator[Stretch]:
        """Yield the cells of a connected part of the range, from the highest down."""
        pending: list[Cell | tuple[Cell, Solution, Real]] = list(run)
        neighbour: Solution | None = None
        waiting: Real | None = None  # a point that comes before any open cell
        while pending:
            task = pending.pop()
            if not isinstance(task, Cell):
                if neighbour:
                    neighbour.forget_comparisons()
                cell, neighbour, sample = task
                if waiting:
                    yield self._point(waiting, neighbour)
                    waiting = None
                yield Stretch(cell, neighbour.actions, neighbour.v, neighbour.policy, sample, neighbour)
            elif not task.is_point:
                pending += self._split(task)
            elif neighbour is None:
                waiting = task.low
            else:
                yield self._point(task.sample(), neighbour)
        if waiting:
            yield self._point(waiting, None)

    @collector_paused()
    def ascending(self, run: list[Cell]) -> list[Stretch]:
        """Return all the cells of a connected part of the range, from the lowest up."""
        found = []
        for stretch in self.stretches(run):
            found.append(stretch)
            log.info("%d pieces found", len(found))
        return found[::-1]

    def _split(self, gap: Cell) -> list[Cell | tuple[Cell, Solution, Real]]:
        """Return, in ascending order, the cell around a sample and what is left of the gap on both sides."""
        sample = gap.sample()
        solved = self._solver.near({self._symbol: sample.to_sympy()}, gap if self._discounted else None)
        cell = solved.recorder.cell(sample, gap)
        if cell.is_point:
            return [Cell(gap.low, sample), cell, Cell(sample, gap.high)]
        below = [] if cell.low is gap.low else [Cell(gap.low, cell.low), Cell(cell.low, cell.low)]
        above = [] if cell.high is gap.high else [Cell(cell.high, cell.high), Cell(cell.high, gap.high)]
        return [*below, (cell, solved, sample), *above]

    def _point(self, point: Real, neighbour: Solution | None) -> Stretch:
        if neighbour is None or not self._discounted:
            solved = self._solver.at({self._symbol: point.to_sympy()})
            return Stretch(Cell(point, point), solved.actions, solved.v, solved.policy, point, solved)
        # Discounted values are continuous, so the neighbour's policy is optimal here too.
        line, tables = Line(neighbour.tables.field), neighbour.tables
        actions = LabelMap(
            (state, tuple(a for a in row if a not in advantages or line.vanishes(advantages[a], point)))
            for state, row, advantages in zip(tables.states, tables.steps, neighbour.advantages, strict=True)
        )
        formulas = neighbour.v
        v = LazyMap(((s, s) for s in formulas), lambda s: value_at(formulas[s], self._symbol, point))
        return Stretch(Cell(point, point), actions, v, neighbour.policy, point, neighbour)


def widest(group: list[Stretch]) -> Stretch:
    """Return an open cell among some, if there is one."""
    return next((stretch for stretch in group if not stretch.cell.is_point), group[0])


def same_values(first: Stretch, second: Stretch, symbol: sympy.Symbol) -> bool:
    """Say whether two cells have the same formulas or, if one is a point, whether the other's are right there too."""
    if not first.cell.is_point and not second.cell.is_point:
        return first.v == second.v
    point, formulas = (first, second.v) if first.cell.is_point else (second, first.v)
    at = {symbol: point.sample.to_sympy()}

    def agree(formula: sympy.Expr, value: sympy.Expr) -> bool:
        if not formula.free_symbols and formula == value:
            return True
        finite = not any(side.has(*LIMITS) for side in (formula, value))
        if not finite or not holds(has_sign(formula.as_numer_denom()[1], -1, 1), at):
            return False
        return has_sign(value_at(formula, symbol, point.sample) - value, 0) is sympy.true

    return all(agree(formula, point.v[state]) for state, formula in formulas.items())


def value_at(formula: sympy.Expr, symbol: sympy.Symbol, point: Real) -> sympy.Expr:
    return normal(formula.xreplace({symbol: point.to_sympy()})) if formula.free_symbols else formula
