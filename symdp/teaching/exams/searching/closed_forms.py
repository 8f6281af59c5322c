"""Each policy is solved once with the varied symbols left in. A candidate then costs only putting its values in."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import LIMITS, Field
from symdp.algebra.numbers.number_field import irrational_atoms
from symdp.algebra.numbers.quotient import Quotient, Rational
from symdp.algebra.numbers.roots import sign_of
from symdp.algebra.signs.conditions import as_test
from symdp.algebra.signs.equality import is_rational_function
from symdp.analysis.evaluation.values import evaluate
from symdp.checking.quantities.table import Q, V
from symdp.checking.setting import Setting
from symdp.checking.terms import GIVEN, OPTIMAL, Term
from symdp.errors import SymdpError
from symdp.model.labels import Action, State
from symdp.model.policy import deterministic
from symdp.model.validation import name_of
from symdp.present.parts.policies import acting
from symdp.syntax.reader import read_condition

Point = tuple[Rational, ...]  # in the order of Compiler.names
Formula = Callable[[Point], Rational]
Test = Callable[[Point], bool]
Best = Mapping[State, tuple[Action, ...]]

# Past these, the formulas are longer to find or to evaluate than each candidate is to solve
_MOST_STATES = 8
_MOST_STATES_IN_TWO_SYMBOLS = 30
_MOST_POLICIES = 300
_MOST_SWEEPS = 6

_REFERENCE = re.compile(r"[^\W\d][\w*^]*\([^()]*\)")


class NoClosedForm(Exception):
    """This must be solved with the values put in."""


class Compiler:
    """Makes functions of a point from rational functions of the varied symbols, and from conditions on them."""

    def __init__(self, names: Sequence[str]) -> None:
        self.field = Field(map(sympy.Symbol, names))
        self.names = tuple(symbol.name for symbol in self.field.symbols)

    def knows(self, value: sympy.Basic) -> bool:
        return all(name_of(symbol) in self.names for symbol in value.free_symbols)

    def formula(self, value: sympy.Expr) -> Formula:
        if isinstance(value, sympy.Max | sympy.Min):
            parts, pick = list(map(self.formula, value.args)), max if isinstance(value, sympy.Max) else min
            return lambda point: pick(part(point) for part in parts)
        if value.has(*LIMITS) or not self.knows(value) or not is_rational_function(value):
            raise NoClosedForm
        if any(irrational_atoms(value)):
            raise NoClosedForm
        plain = {s: sympy.Symbol(name_of(s)) for s in value.free_symbols if s not in self.field.symbols}
        element = self.field.element(value.xreplace(plain) if plain else value)
        return element.at if isinstance(element, Quotient) else lambda point: element

    def test(self, condition: Boolean) -> Test:
        def leaf(expression: sympy.Expr, signs: frozenset[int]) -> Test:
            value = self.formula(expression)
            return lambda point: sign_of(value(point)) in signs

        return as_test(condition, leaf)


def with_terms(text: str, find: Callable[[str], Term], compiler: Compiler) -> tuple[list[Term], Test]:
    """Return the terms in an inequality such as "v_*(s) > 2r", and its test of a point with their values after it."""
    terms: dict[str, Term] = {}

    def named(found: re.Match[str]) -> str:
        terms[name := f"term_{len(terms)}"] = find(found[0])
        return f" {name} "

    if re.search(r"(?<![<>])=|≈|≠", text):  # the checker has its own rules for when a decimal is equal
        raise NoClosedForm
    condition = read_condition(_REFERENCE.sub(named, text))
    names = [*compiler.names, *terms]
    wider = Compiler(names)
    test, order = wider.test(condition), list(map(names.index, wider.names))
    return list(terms.values()), lambda point: test(tuple(point[k] for k in order))


class _Solved(NamedTuple):
    """A policy: what each other action would gain on it for one step, and where its formulas hold."""

    setting: Setting
    advantages: list[tuple[int, Action, Formula]]
    holds: Test


class ClosedForms:
    """The answers of one setting, as formulas. A method raises NoClosedForm where they do not settle a point."""

    def __init__(self, setting: Setting, compiler: Compiler) -> None:
        mdp = setting.mdp
        self.setting, self.compiler = setting, compiler
        self.states = acting(mdp)
        slow = {symbol for value in (mdp.gamma, *mdp._numbers[0]) for symbol in value.free_symbols}
        self.is_small = len(self.states) <= (_MOST_STATES if len(slow) > 2 else _MOST_STATES_IN_TWO_SYMBOLS)
        # In a larger model, the way from an arbitrary policy leads through too many others
        self.start = tuple(mdp.actions[state][0] for state in self.states) if len(self.states) <= _MOST_STATES else ()
        self._policies: dict[tuple[Action, ...], _Solved | None] = {}
        self._terms: dict[tuple[Term, tuple[Action, ...] | None], tuple[Formula, Test] | None] = {}
        self._restless: dict[frozenset[sympy.Expr], bool] = {}
        try:
            self._discount: Formula | None = compiler.formula(mdp.gamma)
        except NoClosedForm:
            self._discount = None

    def _undiscounted(self, point: Point) -> bool:
        """Say whether γ is 1. A symbolic discount's formulas are for less than that."""
        if not self.is_small or self._discount is None:
            raise NoClosedForm
        if (is_one := self._discount(point) == 1) and self.setting.mdp.gamma != 1:
            raise NoClosedForm
        return is_one

    def best(self, point: Point) -> Best:
        """Return every optimal action, by policy iteration on the formulas."""
        undiscounted, policy = self._undiscounted(point), self.start
        for _ in range(_MOST_POLICIES if policy else 0):
            solved = self._solved(policy)
            if solved is None or not solved.holds(point):
                break
            ties = []
            for k, action, advantage in solved.advantages:
                if (gain := advantage(point)) > 0:
                    policy = (*policy[:k], action, *policy[k + 1 :])
                    break
                ties += [(k, action)] if gain == 0 else []
            else:
                if ties and undiscounted:  # a tie may then hide a better way to go round for ever
                    break
                self.start = policy
                return {s: (policy[k], *(a for j, a in ties if j == k)) for k, s in enumerate(self.states)}
        raise NoClosedForm

    def learn(self, best: Best) -> None:
        """Start from a policy that was optimal somewhere, as at γ = 1 the first may have no finite values."""
        if self._policies.get(self.start) is None:
            self.start = tuple(best[state][0] for state in self.states)

    def following(self, policy: tuple[Action, ...]) -> Setting:
        """Return the setting whose policy takes these actions."""
        if (solved := self._solved(policy)) is None:
            raise NoClosedForm
        return solved.setting

    def never_rests(self, point: Point) -> bool:
        """Say whether γ is 1 and no policy can stop being paid, so that no value is finite."""
        mdp = self.setting.mdp
        if mdp.gamma != 1 or mdp.terminal:
            return False
        zero = frozenset(number for number, value in self._numbers if value(point) == 0)
        if zero not in self._restless:
            able = set(mdp.states)

            def stays(state: State, action: Action) -> bool:
                return all(p in zero or (r in zero and after in able) for p, after, r in mdp.outcomes(state, action))

            while unable := {s for s in able if not any(stays(s, action) for action in mdp.actions[s])}:
                able -= unable
            self._restless[zero] = not able
        return self._restless[zero]

    @cached_property
    def _numbers(self) -> list[tuple[sympy.Expr, Formula]]:
        return [(number, self.compiler.formula(number)) for some in self.setting.mdp._numbers for number in some]

    def _solved(self, policy: tuple[Action, ...]) -> _Solved | None:
        if policy not in self._policies and len(self._policies) < _MOST_POLICIES:
            try:
                self._policies[policy] = self._solve(policy)
            except (NoClosedForm, SymdpError):
                self._policies[policy] = None
        return self._policies.get(policy)

    def _solve(self, policy: tuple[Action, ...]) -> _Solved:
        mdp, formula = self.setting.mdp, self.compiler.formula
        if not all(map(self.compiler.knows, mdp.symbols)):
            raise NoClosedForm
        chosen = deterministic(zip(self.states, policy, strict=True))
        values, side = evaluate(mdp, chosen), -1 if self.setting.minimize else 1
        if any(value.has(*LIMITS) for value in values.v.values()):
            raise NoClosedForm
        advantages = [
            (k, action, formula(side * (values.q[state, action] - values.v[state])))
            for k, state in enumerate(self.states)
            for action in mdp.actions[state]
            if action != policy[k]
        ]
        holds = self.compiler.test(values.conditions if mdp.gamma == 1 else sympy.true)
        return _Solved(Setting(mdp, chosen, self.setting.values), advantages, holds)

    def value(self, term: Term, point: Point, best: Callable[[], Best]) -> Rational:
        """Return a term's value. An optimal one is that of an optimal policy."""
        undiscounted, policy = self._undiscounted(point), None
        if (term.index or 0) > _MOST_SWEEPS or (term.whose == OPTIMAL and term.quantity not in (V, Q)):
            raise NoClosedForm
        if term.whose == OPTIMAL:
            actions = best()
            if undiscounted and any(len(tied) > 1 for tied in actions.values()):
                raise NoClosedForm
            policy = tuple(actions[state][0] for state in self.states)
        if (term, policy) not in self._terms:
            try:
                self._terms[term, policy] = self._compiled(term, policy)
            except (NoClosedForm, SymdpError):
                self._terms[term, policy] = None
        if (found := self._terms[term, policy]) is None or not found[1](point):
            raise NoClosedForm
        return found[0](point)

    def _compiled(self, term: Term, policy: tuple[Action, ...] | None) -> tuple[Formula, Test]:
        truth = self.following(policy).truth(replace(term, whose=GIVEN)) if policy else self.setting.truth(term)
        return self.compiler.formula(truth.value), self.compiler.test(truth.conditions)
