"""The optimum at one point, and on the cell of parameter values around it."""

from functools import cached_property

import sympy

from symdp.algebra.numbers.field import Point, sign
from symdp.algebra.numbers.quotient import ONE
from symdp.algebra.signs.line import Cell
from symdp.algebra.signs.recorder import SignRecorder
from symdp.analysis.result import Actions, Values
from symdp.analysis.solver.first_policy import FEWEST_STATES, guess
from symdp.analysis.solver.improvement import Choice, Improved, improve
from symdp.analysis.solver.total_reward import is_finite, order, q_total, total_optimum
from symdp.analysis.tables import Step, Tables
from symdp.model.labels import Action, LabelMap, LazyMap
from symdp.model.mdp import MDP
from symdp.model.policy import Policy, deterministic
from symdp.model.question import substitute


class Solution:
    """An optimal policy at a recorder's point, with values that are formulas in whatever symbols the tables have."""

    def __init__(self, tables: Tables, recorder: SignRecorder, hint: Choice) -> None:
        self.tables, self.recorder = tables, recorder
        self.choice, self.values, self.advantages, _ = self._optimum(hint)

    def _optimum(self, hint: Choice) -> Improved:
        if self.tables.discount == ONE:
            return total_optimum(self.tables, self.recorder, hint)
        return improve(self.tables.steps, self.tables.discount, hint, self.recorder)

    def q(self, step: Step) -> sympy.Expr:
        return self.tables.shown(q_total(self.tables, step, self.values))

    @cached_property
    def v(self) -> Values:
        return LazyMap(zip(self.tables.states, self.values, strict=True), self.tables.shown)

    @cached_property
    def policy(self) -> Policy:
        return deterministic((self.tables.states[i], action) for i, action in sorted(self.choice.items()))

    @cached_property
    def actions(self) -> Actions:
        """The actions whose q* equals v* as a formula."""
        rows = enumerate(zip(self.tables.states, self.tables.steps, strict=True))
        return LabelMap((state, tuple(a for a in row if self._is_tied(i, a))) for i, (state, row) in rows)

    def forget_comparisons(self) -> None:
        """Free most of the memory, once the ``actions`` have been read."""
        self.advantages = []
        self.recorder.forget()

    def _is_tied(self, i: int, action: Action) -> bool:
        if action == self.choice[i]:
            return True
        if is_finite(self.values[i]):
            return action in self.advantages[i] and self.tables.field.is_zero(self.advantages[i][action])
        return (
            order(q_total(self.tables, self.tables.steps[i][action], self.values), self.values[i], self.recorder) == 0
        )


def solve_numbers(mdp: MDP, minimize: bool) -> Solution:
    """Solve a model that has no symbols."""
    tables = Tables(mdp, minimize=minimize)
    return Solution(tables, SignRecorder(tables.field), guess(tables))


class CellSolver:
    """Solves a model with symbols near one point after another."""

    solution = Solution

    def __init__(self, mdp: MDP, minimize: bool = False, others: frozenset[sympy.Expr] = frozenset()) -> None:
        self.mdp, self._minimize, self._others = mdp, minimize, others
        # Only at γ = 1 does it matter which transitions are possible.
        self.chances = [p for p in {*mdp._numbers[0], *others} if p.free_symbols and mdp.gamma == 1]
        self._tables: dict[frozenset[sympy.Expr], Tables] = {}

    def tables_at(self, point: Point) -> tuple[Tables, SignRecorder]:
        """Return the tables as they are at a point, and a recorder who has noted which transitions are possible."""
        impossible = frozenset(p for p in self.chances if sign(p.xreplace(point)) == 0)
        if impossible not in self._tables:
            self._tables[impossible] = Tables(self.mdp, self._others, impossible, minimize=self._minimize)
        tables = self._tables[impossible]
        recorder = SignRecorder(tables.field, point)
        for chance in sorted(self.chances, key=sympy.default_sort_key):
            recorder.sign(tables.field.element(chance))
        return tables, recorder

    def at(self, point: Point) -> Solution:
        """Return the optimum at a point, in numbers."""
        tables = Tables(substitute(self.mdp, point), minimize=self._minimize)
        return self.solution(tables, SignRecorder(tables.field), guess(tables))

    def near(self, point: Point, gap: Cell | None = None) -> Solution:
        """Return the optimum at a point, in formulas. It holds wherever its recorder's tests come out the same.

        With one symbol and γ < 1, it is quicker to ask only about a ``gap`` around the point.
        """
        tables, recorder = self.tables_at(point)
        recorder.gap = gap
        # At γ = 1 a guess may be a poor one.
        if recorder.rationals and self.mdp.gamma != 1 and sum(map(bool, tables.steps)) >= FEWEST_STATES:
            hint = guess(tables, recorder.rationals)
        else:
            hint = self.at(point).choice
        return self.solution(tables, recorder, hint)
