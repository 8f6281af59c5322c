"""The usual slips in replaying a learning method. Each is a learner that makes it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import sympy

from symdp.algebra.numbers.quotient import Element
from symdp.analysis.envelope import Envelope
from symdp.analysis.learning.experience import MONTE_CARLO, Entry, Experience, Method
from symdp.analysis.learning.tabular import Learner, Move
from symdp.checking.quantities.table import learnt_value
from symdp.checking.setting import Setting
from symdp.checking.terms import Term, Truth
from symdp.errors import SymdpError


class _Stale(Learner):
    """Looks ahead in the table as it stood when the episode began."""

    def episode(self, k: int) -> Iterator[Move]:
        self._stale = dict(self.table)
        return super().episode(k)

    def value(self, ahead: Mapping[Entry, Element], table: Mapping[Entry, Envelope]) -> Envelope:
        return super().value(ahead, self._stale)


class _NeverFresh(Learner):
    """Looks ahead in the first table throughout."""

    def value(self, ahead: Mapping[Entry, Element], table: Mapping[Entry, Envelope]) -> Envelope:
        return super().value(ahead, self.first)


def _as_method(given: Experience, method: Method, instead_of: tuple[Method, ...]) -> Learner:
    if given.method not in instead_of or (method == "q_learning" and (given.n > 1 or given.lam is not None)):
        raise SymdpError("this slip has no value")
    return Learner(replace(given, method=method, policy=None, epsilon=None))


class _Endless(Learner):
    """Takes a terminal state to be worth the value at which every other entry starts."""

    def value(self, ahead: Mapping[Entry, Element], table: Mapping[Entry, Envelope]) -> Envelope:
        starts = set(self.experience.initial.values())
        if len(starts) != 1 or self.experience.method in MONTE_CARLO:
            raise SymdpError("this slip has no value")
        return super().value(ahead, table) if ahead else (self.field.element(starts.pop()),)


LEARNING_SLIPS: list[tuple[str, str, Callable[[Experience], Learner]]] = [
    (
        "sarsa_target",
        "This is what comes of SARSA's target, with the action that was taken next.",
        partial(_as_method, method="sarsa", instead_of=("q_learning", "expected_sarsa")),
    ),
    (
        "q_learning_target",
        "This is what comes of Q-learning's target, with the best next action.",
        partial(_as_method, method="q_learning", instead_of=("sarsa", "expected_sarsa")),
    ),
    (
        "every_visit",
        "This is what comes of updating at every visit, not only the first.",
        partial(_as_method, method="monte_carlo", instead_of=("first_visit",)),
    ),
    (
        "first_visit",
        "This is what comes of updating only at the first visit.",
        partial(_as_method, method="first_visit", instead_of=("monte_carlo",)),
    ),
    ("terminal_bootstrapped", "This is what comes of bootstrapping from a terminal state, which is worth 0.", _Endless),
    ("stale_value", "This is what comes of a stale value, from before this episode's earlier updates.", _Stale),
    ("stale_value", "This is what comes of a stale value, from the first table.", _NeverFresh),
    (
        "gamma_left_out",
        "This is what comes of leaving γ out.",
        lambda given: Learner(replace(given, gamma=sympy.S.One)),
    ),
    (
        "alpha_left_out",
        "This is what comes of leaving α out.",
        lambda given: Learner(replace(given, alpha=sympy.S.One)),
    ),
]


def mistaken(setting: Setting, term: Term, replay: Callable[[Experience], Learner]) -> Truth:
    return Truth(learnt_value(setting.once(replay, lambda: replay(setting.result._experience)), term))
