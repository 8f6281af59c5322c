"""The models on which a general identity is tested. The first is small enough to work by hand."""

import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import sympy
from sympy import Expr, Rational

from symdp.checking.quantities.optimal import policy_followed
from symdp.checking.quantities.table import Q
from symdp.checking.setting import Setting
from symdp.checking.terms import OPTIMAL, Term
from symdp.model.mdp import MDP
from symdp.present.parts.policies import acting

MODELS = 6
MODELS_FOR_A_CHOICE = 30  # a wrong argmax often picks the right action

_MOST_ATTEMPTS = 50
_BY_HAND = (  # at γ = 1/2, v_π is 6 and 2, and v_* is 12 and 8
    ("s1", "a1", "s1", "1/2", 0),
    ("s1", "a1", "s2", "1/2", 2),
    ("s1", "a2", "s2", 1, 8),
    ("s2", "a1", "s1", 1, 2),
    ("s2", "a2", "s2", 1, 0),
)
_DISCOUNTS = ("1/2", "2/3", "9/10", "1/5", "3/7")


class Kind(NamedTuple):
    """What a claim takes for granted: a ``gamma``, costs, rewards that depend on the state alone, or one action."""

    gamma: Expr | None = None
    minimize: bool = False
    by_state: bool = False
    deterministic: bool = False


class Example(NamedTuple):
    """A model with its policy, and an episode's ``rewards`` with a ``time`` in it."""

    setting: Setting
    rewards: tuple[Expr, ...]
    time: int


def examples(kind: Kind, number: int) -> Iterator[Example]:
    return (_example(kind, k) for k in range(number))


@lru_cache(maxsize=256)
def _example(kind: Kind, number: int) -> Example:
    """Draw models until one has no ties, and best actions that differ from state to state."""
    for attempt in count():
        draw = random.Random(f"{number} {attempt}")
        setting = _drawn(kind, number, draw, by_hand=number == attempt == 0)
        states = acting(setting.mdp)
        best = policy_followed(setting, OPTIMAL)
        values = {
            setting.truth(Term(Q, OPTIMAL, None, (state, action))).value
            for state in states
            for action in setting.mdp.actions[state]
        }
        is_generic = (
            len(values) == sum(map(len, setting.mdp.actions.values()))
            and len({tuple(best[state]) for state in states}) > 1
        )
        if is_generic or attempt > _MOST_ATTEMPTS or (kind.by_state and kind.gamma == 0):
            break
    if number == MODELS - 1:  # the policy in hand may well be optimal
        setting = Setting(setting.mdp, best, minimize=kind.minimize)
    rewards = [1, 2, 4, 8, 16, 32] if number == 0 else draw.sample(range(-20, 40), 7 + number % 3)
    return Example(setting, tuple(map(sympy.Integer, rewards)), (number + 1) % 3)


def _drawn(kind: Kind, number: int, draw: random.Random, *, by_hand: bool) -> Setting:
    states = [f"s{k + 1}" for k in range(3 if number % MODELS in (2, 3) else 2)]
    actions = [f"a{k + 1}" for k in range(3 if number % MODELS == 4 else 2)]
    ends = ["end"] if kind.gamma == 1 else []
    paid = [0, 2, 4] if number == 0 else draw.sample(range(-9, 0) if number == 4 else range(-6, 12), 3)
    rows = []
    for state, own in zip(states, draw.sample(paid, len(states)), strict=True):
        for action in actions:
            size = draw.choice((1, 2)) if number == 0 else 3
            outcomes = [*draw.sample([(s, r) for s in states for r in paid], size), *((end, paid[1]) for end in ends)]
            chances = _distribution(draw, len(outcomes), 1 if number == 0 else 5)
            rows += [
                (state, action, s, p, own if kind.by_state else r) for (s, r), p in zip(outcomes, chances, strict=True)
            ]
    if kind.deterministic:
        policy = {state: {draw.choice(actions): sympy.S.One} for state in states}
    elif number == 0:
        policy = {state: {"a1": Rational(1, n), "a2": 1 - Rational(1, n)} for state, n in (("s1", 2), ("s2", 4))}
    else:
        policy = {state: dict(zip(actions, _distribution(draw, len(actions), 9), strict=True)) for state in states}
    gamma = _DISCOUNTS[number % len(_DISCOUNTS)] if kind.gamma is None else kind.gamma
    mdp = MDP(_BY_HAND if by_hand and not ends and not kind.by_state else rows, terminal=ends, gamma=gamma)
    return Setting.of(mdp, policy, minimize=kind.minimize)


def _distribution(draw: random.Random, size: int, most: int) -> list[Expr]:
    weights = [draw.randint(1, most) for _ in range(size)]
    return [Rational(weight, sum(weights)) for weight in weights]
