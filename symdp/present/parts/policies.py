"""A model's choices, and a policy in a few words."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Protocol

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import Point, normal
from symdp.model.labels import Action, State
from symdp.model.mdp import MDP, gamma
from symdp.model.policy import Policy
from symdp.present.parts.symbols import BLANK, PI, S
from symdp.present.parts.words import Words, listed, setting_words
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Call, Label, Listing, applied, conditional
from symdp.typeset.formula.nodes import Atom, Node

MOST_CHOICES_IN_WORDS = 4  # in the middle of some working
_MOST_CHOICES_SPELT_OUT = 8


def acting(mdp: MDP) -> list[State]:
    """Return the states that are not terminal."""
    return [state for state, actions in mdp.actions.items() if actions]


def choosing(mdp: MDP) -> list[State]:
    """Return the states that have a choice of actions."""
    return [state for state, actions in mdp.actions.items() if len(actions) > 1]


def is_uniform(mdp: MDP, policy: Policy) -> bool:
    return all(len(policy[s]) == len(mdp.actions[s]) and len(set(policy[s].values())) == 1 for s in choosing(mdp))


def arrivals(mdp: MDP, state: State, action: Action) -> dict[State, sympy.Expr]:
    """Return the chance of each next state, whatever the reward."""
    chances: dict[State, sympy.Expr] = {}
    for p, following, _ in mdp.outcomes(state, action):
        chances[following] = normal(chances.get(following, 0) + p)
    return chances


def action_list(actions: Iterable[Action]) -> Node:
    return Listing(labels) if (labels := tuple(map(Label.of, actions))) else BLANK


def actions_cell(mdp: MDP, state: State, actions: Sequence[Action]) -> Node:
    """Return the best actions. A state that has actions, but none that is the best throughout, has a question mark."""
    return action_list(actions) if actions else Label("?" if mdp.actions[state] else "")


def chosen(head: Atom, policy: Policy, states: Iterable[State]) -> list[Node]:
    """Return π(s) = a for each of some states."""
    return [equation(applied(head, state), action_list(policy[state])) for state in states]


def circumstances(mdp: MDP, policy: Policy | None, at: Point, *, discounted: bool = True) -> Words:
    """Return " under the policy ..., with γ = ...", leaving out what goes without saying."""
    words = [] if policy is None else described(mdp, policy)
    under = [f" under {words[0]}", *words[1:]] if words else []
    return [*under, *setting_words(mdp.gamma if discounted else gamma, at)]


def described(mdp: MDP, policy: Policy) -> Words:
    """Return "the policy π(s) = a, ...", or nothing if there is no choice."""
    states = choosing(mdp)
    if not states:
        return []
    if is_uniform(mdp, policy):
        return ["the uniform random policy"]
    first = policy[states[0]]
    if len(states) > 1 and len(first) <= _MOST_CHOICES_SPELT_OUT and all(policy[s] == first for s in states):
        return ["the policy ", *listed(_choice(first, S), ", "), " wherever there is a choice"]
    if sum(len(policy[state]) for state in states) > _MOST_CHOICES_SPELT_OUT:
        return ["the policy ", PI]
    lines = [line for state in states for line in _choice(policy[state], Label.of(state))]
    return ["the policy ", *listed(lines, ", ")]


def _choice(choice: Mapping[Hashable, sympy.Expr], state: Node) -> list[Node]:
    if len(choice) == 1:
        return [equation(Call(PI, state), Label.of(action)) for action in choice]
    return [equation(conditional(PI, Label.of(action), state), formula(p)) for action, p in choice.items()]


class OfPolicy(Protocol):
    @property
    def mdp(self) -> MDP: ...
    @property
    def policy(self) -> Policy | None: ...
    @property
    def at(self) -> Point: ...
    @property
    def conditions(self) -> Boolean: ...


def undiscounted(result: OfPolicy) -> Words:
    """Return ``circumstances`` for a result in which the discount plays no part."""
    return circumstances(result.mdp, result.policy, result.at, discounted=False)
