"""Bellman backups on a table of values: what sweeps, finite horizons and policy iteration share."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.quotient import ONE, ZERO, Element, dot
from symdp.analysis.arguments import MAX_SWEEPS, MAX_SYMBOLIC_SWEEPS, domain_with, read_count
from symdp.analysis.backup import backup
from symdp.analysis.envelope import Envelope, Envelopes, extremum, options_of
from symdp.analysis.iteration.greedy import greedy
from symdp.analysis.iteration.leaps import Affine, leap
from symdp.analysis.result import PAIR, Actions, ActionValues, Values, is_formula, refuse_cases
from symdp.analysis.tables import Chain, Step, Tables
from symdp.errors import LimitError, SymdpError, UndecidedError
from symdp.model.labels import Action, LabelMap, LazyMap, State
from symdp.model.mdp import MDP
from symdp.model.question import Question

MAX_NESTED = 3_000


class _Nested(NamedTuple):
    """A value with maxima inside it, for when they cannot be resolved. It is as the user sees it."""

    expression: sympy.Expr
    size: int  # how many formulas it would take to write out


Column = Sequence[Any]  # an Envelope or a _Nested for each state's number; without symbols, always the first


class Backups:
    """One-step lookahead in a model. ``first`` is the given table, in the form that the methods take."""

    def __init__(self, question: Question, table: Values, *conditions: Boolean) -> None:
        chances = (p for policy in question.policies for p in policy._probabilities)
        self.tables = Tables(question.mdp, [*chances, *table.values()], minimize=question.minimize)
        self.domain = domain_with(question, table.values()).where(*conditions)
        self._envelopes, self._minimize = Envelopes(self.tables.field, self.domain), question.minimize
        self.first = self.column(table)

    def column(self, table: Values) -> Column:
        elements = (self.tables.field.element(table[state]) for state in self.tables.states)
        return [(-element if self._minimize else element,) for element in elements]

    def count(self, value: object, name: str) -> int:
        """Read a number of sweeps or of steps."""
        if self.tables.field.symbols:
            return read_count(value, name, MAX_SYMBOLIC_SWEEPS, " with symbols")
        return read_count(value, name, MAX_SWEEPS)

    def _sum(self, weighted: Iterable[tuple[Element, Any]]) -> Envelope | _Nested:
        terms = list(weighted)
        if not any(isinstance(value, _Nested) for _, value in terms):
            with suppress(UndecidedError):
                return self._envelopes.weighted_sum(terms)
        parts = (self.tables.field.to_sympy(weight) * self._shown(value) for weight, value in terms)
        return _nested(sympy.Add(*parts), (value for _, value in terms))

    def _worth(self, step: Step, values: Column) -> Envelope | _Nested:
        if not self.tables.field.symbols:
            ahead = [(p, values[j][0]) for j, p in step.successors.items()]
            return (backup((ONE, step.reward), self.tables.discount, ahead, dot),)
        return backup((ONE, (step.reward,)), self.tables.discount, step.ahead(values), self._sum)

    def _best(self, worths: Sequence[Any]) -> Envelope | _Nested:
        if not self.tables.field.symbols and worths:
            return self._envelopes.largest([worth[0] for worth in worths])
        if not any(isinstance(worth, _Nested) for worth in worths):
            options = [option for worth in worths for option in worth]
            with suppress(UndecidedError):
                return self._envelopes.largest(options) if len(options) > 1 else tuple(options) or (ZERO,)
        distinct = dict.fromkeys(option for worth in worths for option in options_of(self._shown(worth)))
        return _nested(extremum(list(distinct), self._minimize), worths)

    def sweep(self, values: Column, chain: Chain | None, order: Sequence[int] | None = None) -> Column:
        """Back up each state: under a policy's chain or else by the best action, and in place if there is an order."""
        new = list(values)
        for i in range(len(new)) if order is None else order:
            steps = self.tables.steps[i].values() if chain is None else [chain[i]]
            new[i] = self._best([self._worth(step, values if order is None else new) for step in steps])
        return new

    def leap(self, values: Column, chain: Chain | None, sweeps: int) -> Column:
        """Return a table of rationals after many synchronous sweeps."""
        tables = self.tables

        def affine(step: Any) -> Affine:
            return Affine(step.reward, {j: tables.discount * p for j, p in step.successors.items()})

        options = [
            list(map(affine, row.values() if chain is None else [chain[i]])) for i, row in enumerate(tables.steps)
        ]
        return [(value,) for value in leap(options, [value for (value,) in values], sweeps)]

    def greedy(self, i: int, values: Column) -> tuple[Action, ...]:
        """Return the actions of a state that are proved the best throughout the range of the symbols."""
        if len(self.tables.steps[i]) < 2:
            return tuple(self.tables.steps[i])
        worths: dict[Action, Any] = {action: self._worth(step, values) for action, step in self.tables.steps[i].items()}
        if not any(isinstance(worth, _Nested) for worth in worths.values()):
            options = [option for worth in worths.values() for option in worth]
            sometimes = self._envelopes.winners(options)
            if not any(all(option in worth for option in sometimes) for worth in worths.values()):
                return ()
            with suppress(UndecidedError):
                best = self._envelopes.largest(options)
                return tuple(action for action, worth in worths.items() if self._envelopes.attains(worth, best))
        return ()

    def _shown(self, value: Envelope | _Nested) -> sympy.Expr:
        if isinstance(value, _Nested):
            return value.expression
        return extremum([self.tables.shown(option) for option in value], self._minimize)

    def v(self, values: Column) -> Values:
        return LazyMap(zip(self.tables.states, values, strict=True), self._shown)

    def q(self, values: Column) -> ActionValues:
        return LazyMap(self.tables.pairs(), lambda step: self._shown(self._best([self._worth(step, values)])), PAIR)

    def actions(self, values: Column) -> Actions:
        return LazyMap(self.tables.index.items(), cache(lambda i: self.greedy(i, values)))

    def compared(self, before: Column, after: Column, order: Sequence[int] | None) -> tuple[ActionValues, Actions]:
        """Return the action values that one sweep compared, and the best actions by them."""
        if order is None:
            return self.q(before), self.actions(before)
        tables, places = self.tables, {i: k for k, i in enumerate(order)}

        def seen(i: int) -> Column:
            done = set(order[: places.get(i, 0)])
            return [after[j] if j in done else old for j, old in enumerate(before)]

        def worth(pair: tuple[State, Action]) -> sympy.Expr:
            i = tables.index[pair[0]]
            return self._shown(self._best([self._worth(tables.steps[i][pair[1]], seen(i))]))

        best = LazyMap(tables.index.items(), lambda i: self.greedy(i, seen(i)))
        return LazyMap(((pair, pair) for pair, _ in tables.pairs()), worth, PAIR), best


def _nested(expression: sympy.Expr, parts: Iterable[Envelope | _Nested]) -> _Nested:
    size = sum(part.size if isinstance(part, _Nested) else len(part) for part in parts)
    if size > MAX_NESTED:
        raise LimitError(f"a value would hold over {MAX_NESTED:,} formulas; give some symbols values, or stop sooner")
    return _Nested(expression, size)


def greedy_actions(mdp: MDP, table: Values, minimize: bool, conditions: Boolean) -> Actions:
    """Return every greedy action for a table that may hold infinities. Some action must be greedy throughout."""
    refuse_cases(table.values())
    if not all(map(is_formula, table.values())):
        policy = greedy(mdp, table, minimize=minimize)
        return LabelMap((state, tuple(policy.get(state, ()))) for state in mdp.states)
    backups = Backups(Question(mdp, (), {}, override=minimize), table, conditions)
    actions = LabelMap(backups.actions(backups.first))
    for state, best in actions.items():
        if mdp.actions[state] and not best:
            raise SymdpError(f"state {state!r}: no action is proved greedy for all values of the symbols; set them")
    return actions
