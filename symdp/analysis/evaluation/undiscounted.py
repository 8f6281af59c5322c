"""v_π at γ = 1: the expected total reward, which may be infinite or may not exist."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.linear.components import strong_components
from symdp.algebra.linear.solving import solve_fixed_point
from symdp.algebra.numbers.field import Field
from symdp.algebra.numbers.quotient import ONE, Element
from symdp.algebra.signs.conditions import all_of, any_of, has_sign, negation, parts_of
from symdp.algebra.signs.domain import Domain
from symdp.analysis.boundary import Boundary, Zeros, ends_of
from symdp.analysis.end_components import approach, closed_classes, marks_in_reach
from symdp.analysis.tables import REST, Chain, Step, Tables
from symdp.model.labels import State


def gain_of_class(field: Field, chain: Chain, members: list[int]) -> Element:
    """Return a closed class's reward per step: the reward of a round trip from one state, over its length."""
    place = {i: k for k, i in enumerate(members)}
    rows = [{place[j]: p for j, p in chain[i].successors.items() if j != members[0]} for i in members]
    reward = solve_fixed_point(field, ONE, rows, [chain[i].reward for i in members])[0]
    return reward / solve_fixed_point(field, ONE, rows, [ONE] * len(members))[0]


class Drift(NamedTuple):
    """When a closed class pays nothing, when its gain is positive, and when negative. Otherwise it has no value."""

    idle: Boolean
    rises: Boolean
    falls: Boolean


_RISES = Drift(sympy.false, sympy.true, sympy.false)
_FALLS = Drift(sympy.false, sympy.false, sympy.true)


class TotalReward:
    """The values of a chain at γ = 1, wherever no probability in it is 0."""

    def __init__(self, tables: Tables, chain: Chain, domain: Domain) -> None:
        self._tables, self._chain, self._domain = tables, chain, domain
        self._signs = cache(domain.signs)
        self._successors = [step.successors for step in chain]
        self.classes = closed_classes(self._successors)
        paying = {members[0]: self._drift(members) for members in self.classes if self._payments(members)}
        self._drifts = marks_in_reach(self._successors, paying)

    def _payments(self, members: list[int]) -> set[sympy.Expr]:
        return {payment for i in members for payment in self._chain[i].payments}

    def _evident_drift(self, payments: Iterable[sympy.Expr]) -> Drift | None:
        signs = set(map(self._signs, payments))
        return _RISES if signs == {frozenset({1})} else _FALLS if signs == {frozenset({-1})} else None

    def _drift(self, members: list[int]) -> Drift:
        payments = self._payments(members)
        if evident := self._evident_drift(payments):
            return evident
        field = self._tables.field
        gain = field.to_sympy(gain_of_class(field, self._chain, members))
        return Drift(all_of(has_sign(r, 0) for r in payments), has_sign(gain, 1), has_sign(gain, -1))

    @cached_property
    def _finite(self) -> Sequence[Element]:
        """The values that the states have where every class in their reach is idle."""
        closed = {i for members in self.classes for i in members}
        return self._tables.values(
            [REST if i in closed or _surely_pays(self._drifts[i]) else step for i, step in enumerate(self._chain)]
        )

    def v(self, i: int) -> sympy.Expr:
        return self._value(self._drifts[i], lambda: self._finite[i])

    def q(self, step: Step) -> sympy.Expr:
        drifts = frozenset().union(*(self._drifts[j] for j in step.successors))
        return self._value(drifts, lambda: self._tables.backup(step, self._finite))

    def _value(self, drifts: frozenset[Drift], finite: Callable[[], Element]) -> sympy.Expr:
        if not drifts:
            return self._tables.field.to_sympy(finite())
        branches, rest = [], self._domain
        for value, condition in (
            (None, all_of(drift.idle for drift in drifts)),
            (sympy.oo, all_of(any_of([drift.idle, drift.rises]) for drift in drifts)),
            (-sympy.oo, all_of(any_of([drift.idle, drift.falls]) for drift in drifts)),
            (sympy.nan, sympy.true),
        ):
            if condition is not sympy.false and rest.may(condition):
                shown = self._tables.field.to_sympy(finite()) if value is None else value
                branches.append((shown, _pruned(condition, rest)))
                rest = rest.where(negation(condition))
        *cases, (last, _) = branches
        return sympy.Piecewise(*cases, (last, True), evaluate=False) if cases else last

    def idle_states(self) -> list[int]:
        """Return the states of the closed classes that pay nothing."""
        return [i for members in self.classes if not self._payments(members) for i in members]

    def trapped(self, boundary: Boundary) -> tuple[State, ...]:
        """Return the states from which the episode never ends."""
        ends = ends_of(boundary.support())
        ending = approach({i: {None: successors} for i, successors in enumerate(self._successors)}, ends)
        return tuple(state for i, state in enumerate(self._tables.states) if i not in ends and i not in ending)

    def exceptions(self, boundary: Boundary) -> list[Zeros]:
        """Return the sets of factors at whose zeros a formula for v or q may be wrong."""
        states = self._tables.states
        closed = {i for members in self.classes for i in members}

        def outline(zeros: Zeros) -> tuple[list[object], bool]:
            """Return the paying classes in reach of each state and action, and whether the system is singular."""
            support = boundary.support(zeros)
            rows = [[o for a in boundary.taken(s, zeros) for o in support[i][a]] for i, s in enumerate(states)]
            successors = [{j for j, _ in row} for row in rows]
            marks, singular = {}, False
            for members in closed_classes(successors):
                payments = frozenset(r for i in members for _, r in rows[i] if r != 0)
                if payments:
                    marks[members[0]] = self._evident_drift(payments) or (tuple(members), payments)
                singular |= members[0] not in closed and not _surely_pays(self._drifts[members[0]])
            reach = marks_in_reach(successors, marks)
            of_pairs = (frozenset().union(*(reach[j] for j, _ in o)) for row in support for o in row.values())
            return [*reach, *of_pairs], singular

        # Only an edge out of a cycle, or one that leads to a paying class, can matter.
        cyclic = {i for b in strong_components(self._successors) for i in b if b[0] in self._successors[i] or b[1:]}
        candidates = boundary.factors if any(self._drifts) else boundary.factors_at(states[i] for i in cyclic)
        if not candidates:
            return []
        usual = outline(frozenset())
        return boundary.exceptions(candidates, lambda zeros: outline(zeros) != usual)


def _pruned(condition: Boolean, domain: Domain) -> Boolean:
    """Drop the alternatives that an earlier branch has taken."""
    return any_of(filter(domain.may, parts_of(sympy.Or, condition)))


def _surely_pays(drifts: frozenset[Drift]) -> bool:
    return any(drift.idle is sympy.false for drift in drifts)
