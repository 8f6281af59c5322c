"""The table p(s', r | s, a) that a model holds, and the limits on its size."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import sympy

from symdp.algebra.numbers.field import normal
from symdp.errors import LimitError
from symdp.model.labels import Action, State

MAX_TRANSITIONS = 1_000_000  # as rows, in Python or in a file
MAX_ARRAY_TRANSITIONS = 20_000_000  # from arrays or rules
MAX_STATES = 200_000
ONLY_ACTION = "go"  # of a reward process or a chain


class Outcome(NamedTuple):
    """One thing that can follow an action."""

    probability: sympy.Expr
    next_state: State
    reward: sympy.Expr


class Transition(NamedTuple):
    """One row of the book's table."""

    state: State
    action: Action
    next_state: State
    probability: sympy.Expr
    reward: sympy.Expr


Dynamics = dict[State, dict[Action, tuple[Outcome, ...]]]


def refuse_beyond(transitions: int, states: int, most_transitions: int | None = None) -> None:
    most = most_transitions or MAX_TRANSITIONS
    if transitions > most or states > MAX_STATES:
        raise LimitError(f"a model may have at most {MAX_STATES:,} states and {most:,} transitions")


def merged(outcomes: Iterable[Outcome]) -> tuple[Outcome, ...]:
    """Add up outcomes with the same next state and reward, and drop those that cannot happen."""
    by_result: dict[tuple[State, sympy.Expr], Outcome] = {}
    for outcome in outcomes:
        key = outcome.next_state, outcome.reward if outcome.reward.is_Rational else normal(outcome.reward)
        earlier = by_result.get(key)
        by_result[key] = earlier._replace(probability=earlier.probability + outcome.probability) if earlier else outcome
    return tuple(outcome for outcome in by_result.values() if normal(outcome.probability) is not sympy.S.Zero)


def only_rests(state: State, row: Mapping[Action, Iterable[Outcome]]) -> bool:
    """Return whether every action of a state returns to it with reward 0."""
    return all(to == state and normal(r) == 0 for outcomes in row.values() for _, to, r in outcomes)
