"""An error carried forward: a wrong answer that follows by one Bellman equation from the student's other answers."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TypeVar

import sympy
from sympy import Expr

from symdp.algebra.numbers.field import normal, sign
from symdp.analysis.backup import action_value
from symdp.checking.asking import Question
from symdp.checking.judges.context import Stated
from symdp.checking.judges.values import Answer, judge_value
from symdp.checking.quantities.table import CHOICE, ITERATE, Q, V
from symdp.checking.rounding import Rules
from symdp.checking.setting import Setting
from symdp.checking.slips.diagnosis import guarded
from symdp.checking.terms import OPTIMAL, Term, Truth
from symdp.model.labels import Action, LazyMap, State

_Key = TypeVar("_Key")


class Beliefs:
    """The values that one student has given for one model, other than the exact ones."""

    def __init__(self) -> None:
        self._wrong: dict[Term, Expr] = {}
        self._rounded: dict[Term, Expr] = {}
        self._repeated: set[Term] = set()  # wrong in the same way as in an earlier answer
        self._behind: dict[Term, set[Term]] = {}  # all that a value follows from

    def add(self, stated: Mapping[Term, Stated]) -> None:
        for term, (given, verdict) in stated.items():
            earlier = self._wrong.pop(term, None)
            self._repeated.discard(term)
            self._behind.pop(term, None)
            if isinstance(given, Answer) and verdict.status != "exact":
                (self._rounded if verdict else self._wrong)[term] = given.value
                self._repeated |= {term} if given.value == earlier else set()

    def origin(self, question: Question, term: Term, stated: Stated) -> list[Term]:
        """Return the wrong values from which an answer follows, if it does. Answers cannot excuse each other."""
        if term in self._repeated:
            return [term]
        wrong = {other: value for other, value in self._wrong.items() if other != term and other.whose == term.whose}
        if not wrong or term.quantity not in (V, Q, CHOICE, *ITERATE.values()) or term.index == 0:
            return []
        for values in [wrong, self._rounded | wrong] if self._rounded else [wrong]:
            for from_q in (True, False) if any(len(other.labels) == 2 for other in values) else (False,):
                working = _Working(question.setting, term, values, from_q)
                if guarded(partial(working.gives, stated, question.rules), False):
                    sources = [other for other in working.used if other in wrong]
                    if sources and not any(term in self._behind.get(source, ()) for source in sources):
                        self._link(term, sources)
                        return sources
        return []

    def _link(self, term: Term, sources: list[Term]) -> None:
        self._behind[term] = set(sources).union(*(self._behind.get(source, ()) for source in sources))
        for earlier in self._behind.values():
            earlier |= self._behind[term] if term in earlier else set()


class _Working:
    """Works a term out from a student's ``values``, and from the true ones where they gave none.

    With ``from_q``, an action's value that they gave is taken as it is, and not backed up.
    """

    def __init__(self, setting: Setting, term: Term, values: Mapping[Term, Expr], from_q: bool) -> None:
        self.setting, self.term, self.values, self.from_q = setting, term, values, from_q
        self.state: State = term.labels[0]
        self.v, self.q = (V, Q) if term.index is None else (ITERATE["v"], ITERATE["q"])
        self.used: dict[Term, None] = {}
        self._itself = sympy.Dummy()  # a state that leads to itself has its value on both sides
        self._ahead = LazyMap(((state, state) for state in setting.mdp.states), self._value)

    def gives(self, stated: Stated, rules: Rules) -> bool:
        term, given = self.term, stated.given
        actions = self.setting.mdp.actions[self.state]
        if not isinstance(given, Answer):
            return term.whose == OPTIMAL and set(given) <= self._best({a: self._action_value(a) for a in actions})
        if term.quantity is self.q:
            sides = [self._action_value(term.labels[1])]
        elif term.whose == OPTIMAL:
            sides = list(map(self._action_value, actions))
        else:
            choice = self.setting.policy_of(term.whose)[self.state]
            sides = [sympy.Add(*(p * self._action_value(action) for action, p in choice.items()))]
        if not self.used:
            return False
        slopes = {side: side.diff(self._itself) for side in sides}
        solved = (normal(side.xreplace({self._itself: sympy.S.Zero}) / (1 - k)) for side, k in slopes.items() if k != 1)
        scope, truths = self.setting.scope(term.whose), map(Truth, self._best({x: x for x in solved}))
        near = (t for t in truths if rules.tolerance or given.fits(t, scope))
        return any(judge_value(given, truth, scope, rules) for truth in near)

    def _taken(self, term: Term) -> Expr:
        if term not in self.values:
            return self.setting.truth(term).value
        self.used[term] = None
        return self.values[term]

    def _value(self, state: State) -> Expr:
        index = self.term.index
        term = Term(self.v, self.term.whose, None if index is None else index - 1, (state,))
        return self._itself if term == self.term else self._taken(term)

    def _action_value(self, action: Action) -> Expr:
        term = replace(self.term, quantity=self.q, labels=(self.state, action))
        if self.from_q and term in self.values and term != self.term:
            return self._taken(term)
        return action_value(self.setting.mdp, self.state, action, self._ahead)

    def _best(self, values: Mapping[_Key, Expr]) -> set[_Key]:
        """Return the keys of the best values, or none if which they are depends on a symbol."""
        if len(values) > 1 and any(value.free_symbols for value in values.values()):
            return set()
        better = -1 if self.setting.minimize else 1
        return {k for k, x in values.items() if all(x is y or better * sign(x - y) >= 0 for y in values.values())}
