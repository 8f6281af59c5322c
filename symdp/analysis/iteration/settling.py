"""The first sweep from which acting greedily is optimal, and stays so.

Let v be the fixed point of the sweeps, and let every error v_k(s) - v(s) lie in an interval that holds 0. A backup
is monotone and never magnifies a constant, so all later errors lie in it too, even at γ = 1 and in place. The lead of
one action over another is then always within γ times the interval's length of what it is under v.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Literal

import sympy

from symdp.algebra.numbers.quotient import ZERO, Element
from symdp.analysis.iteration.scheme import IterationScheme, SweepResult
from symdp.analysis.iteration.value_tables import Backups, Column
from symdp.analysis.optimality.optimal_values import Optimum, solve
from symdp.analysis.result import ascending, is_formula
from symdp.errors import SymdpError
from symdp.model.labels import Action, State
from symdp.wording import names

MOST_SWEEPS = 2_000


@dataclass(frozen=True)
class Settling(SweepResult):
    """If ``status`` is "settles", every policy that is greedy for v_k is optimal for each k ≥ ``sweep``.

    It is "never" if there is no such sweep, and otherwise "undecided". ``checked`` is the last sweep examined, and
    ``mistake`` the last (k, state, action) that was greedy but not optimal. A proof by errors rests on ``gap``, the
    least lead of the optimal actions in the limit, and ``slack``, the most by which a later lead can differ from it.
    """

    scheme: IterationScheme = field(repr=False)
    status: Literal["settles", "never", "undecided"]
    sweep: int | None
    reason: str
    checked: int = 0
    mistake: tuple[int, State, Action] | None = None
    gap: sympy.Expr | None = None
    slack: sympy.Expr | None = None


def settle(scheme: IterationScheme, most: int) -> Settling:
    if symbols := scheme.backups.tables.field.symbols:
        raise SymdpError(f"the sweep at which the greedy policy settles depends on {names(symbols)}; give numbers")
    most = scheme.backups.count(most, "most")
    optimum = solve(scheme.mdp, minimize=scheme.minimize)
    if not all(map(is_formula, (*optimum.v.values(), *scheme.limit.v.values()))):
        return Settling(scheme, "undecided", None, "Some values are not finite, so the sweeps have no limit.")
    if optimum.traps:
        return Settling(scheme, "undecided", None, "At γ = 1 a choice among the optimal actions may never end here.")
    if optimum.actions == scheme.mdp.actions:
        return Settling(scheme, "settles", 0, "Every action is optimal.")
    return _Search(scheme, optimum).run(most)


class _Search:
    def __init__(self, scheme: IterationScheme, optimum: Optimum) -> None:
        self._scheme, self._backups = scheme, scheme.backups
        self._tables, self._field = scheme.backups.tables, scheme.backups.tables.field
        self._key = ascending(self._field)
        self._optimal = {
            i: optimum.actions[state]
            for i, state in enumerate(self._tables.states)
            if optimum.actions[state] != scheme.mdp.actions[state]
        }
        self._limit = _limit_of(scheme, self._backups)
        self._gap = min((self._lead(i) for i in self._optimal), key=self._key)

    def _lead(self, i: int) -> Element:
        """Return by how much the best optimal action is ahead of the best other one, in the limit."""

        def best(actions: Iterable[Action]) -> Element:
            return max((self._tables.backup(self._tables.steps[i][a], self._limit) for a in actions), key=self._key)

        return best(self._optimal[i]) - best(a for a in self._tables.steps[i] if a not in self._optimal[i])

    def _slack(self, values: Column) -> Element:
        errors = [ZERO, *(value[0] - limit for value, limit in zip(values, self._limit, strict=True))]
        return self._tables.discount * (max(errors, key=self._key) - min(errors, key=self._key))

    def _same(self, first: Column, second: Column) -> bool:
        return all(self._field.is_zero(a[0] - b[0]) for a, b in zip(first, second, strict=True))

    def run(self, most: int) -> Settling:
        sign, shown = self._field.sign, self._field.to_sympy
        mistake, saved_at, saved = None, 0, self._backups.first
        for k, values in enumerate(islice(self._scheme.columns(), most + 1)):
            wrong = (
                (i, a) for i, best in self._optimal.items() for a in self._backups.greedy(i, values) if a not in best
            )
            if found := next(wrong, None):
                mistake = k, self._tables.states[found[0]], found[1]
            first = 0 if mistake is None else mistake[0] + 1
            result, slack = partial(Settling, self._scheme, checked=k, mistake=mistake), self._slack(values)
            if sign(self._gap - slack) > 0:
                reason = (
                    f"From sweep {k} on, the errors are too small to put another action level with the optimal ones."
                )
                return result("settles", first, reason, gap=shown(self._gap), slack=shown(slack))
            if sign(self._gap + slack) <= 0:
                reason = f"From sweep {k} on, the errors are too small to matter, and in the limit a greedy action is "
                return result("never", None, reason + "not optimal.", gap=shown(self._gap), slack=shown(slack))
            if k and self._same(values, saved):
                reason = f"Sweep {k} repeats sweep {saved_at}, so the tables go round for ever."
                return result("settles", first, reason) if first <= saved_at else result("never", None, reason)
            if k & (k - 1) == 0:  # Brent's way of finding a cycle with one saved table
                saved_at, saved = k, values
        return result("undecided", None, f"No proof was found in {most:,} sweeps.")


def _limit_of(scheme: IterationScheme, backups: Backups) -> Sequence[Element]:
    """Return the limit in the sweeps' own field."""
    tables, limit = backups.tables, scheme.limit
    chain = tables.chain(limit.policy)
    resting = [step._replace(successors={}, reward=ZERO) for step in chain]
    zero = [limit.v[state] == 0 for state in tables.states]  # which takes in every closed class at γ = 1
    return tables.values([rest if z else step for step, rest, z in zip(chain, resting, zero, strict=True)])
