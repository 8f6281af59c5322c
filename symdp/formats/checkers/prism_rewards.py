"""Rewards for PRISM and Storm, which need them to be 0 or more, and the question that then gives a state's value."""

from collections.abc import Mapping, Sequence

import sympy

from symdp.algebra.numbers.field import normal
from symdp.algebra.signs.domain import Domain
from symdp.analysis.optimality.optimal_values import solve
from symdp.formats.files.conventions import kind_of
from symdp.model.building.variants import repaid
from symdp.model.labels import Action, State
from symdp.model.mdp import MDP
from symdp.model.notes import note

_Pair = tuple[State, Action]
_ByReward = Mapping[sympy.Expr, sympy.Expr]
_Rewards = dict[_Pair, sympy.Expr]

_ZERO = sympy.S.Zero
_UNTIL_THE_END = '=? [ F "end" ]'
_REFUSED = "PRISM refuses a negative reward, and Storm is right with one only under --exact or with parameters"


def reward_structures(mdp: MDP, pairs: Sequence[_Pair]) -> tuple[list[str], dict[str, _Rewards]]:
    """Return the lines that say what to ask, and the expected rewards of each structure.

    Negative rewards make two structures to subtract. The best difference is the difference of the best only if one of
    the two comes to the same under every policy, so where there are choices that one is a potential's steps.
    """
    chooses, minimize = kind_of(mdp) == "mdp", mdp.objective == "minimize"
    opening = "The optimal value of a state is" if chooses else "The value of a state is"
    rewards = {pair: mdp.r(*pair) for pair in pairs}
    best = ("Rmin" if minimize else "Rmax") if chooses else "R"
    plain = [f"{opening} {best}{_UNTIL_THE_END}"], {"reward": rewards}
    domain = Domain(mdp.symbols, mdp._conditions)
    if not any(_may_be_negative(domain, reward) for reward in set(rewards.values())):
        return plain
    # What the optimum seeks is made the same for every policy, which leaves the rest to be minimised
    sign = -1 if chooses and minimize else 1
    sought = _positive_parts(domain, {reward: sign * reward for reward in mdp._numbers[1]})
    fixed = None if sought is None else _cover(mdp, pairs, sought, chooses)
    if fixed is None:
        cure = "set the symbols, with --at," if mdp.symbols else "give a policy or a discount below 1,"
        note(warning := f"{_REFUSED}: {cure} to have rewards that both take")
        return [*plain[0], warning], plain[1]
    rest = {pair: normal(fixed[pair] - sign * rewards[pair]) for pair in pairs}
    least = "min" if chooses else ""
    question = f'R{{"plus"}}{least}{_UNTIL_THE_END} minus R{{"minus"}}{least}{_UNTIL_THE_END}'
    note(f"model checkers need rewards of 0 or more, so ask for two: {opening.lower()} {question}")
    lines = [f"{opening} {question}", 'Each reward is "plus" less "minus", since neither may be negative.']
    if chooses:
        lines.append(f'Every policy that ends collects the same total of "{"minus" if minimize else "plus"}".')
    lines.append('The signed "reward" gives the value only in Storm, under --exact or with parameters.')
    plus, minus = (fixed, rest) if sign == 1 else (rest, fixed)
    return lines, {"reward": rewards, "plus": plus, "minus": minus}


def _may_be_negative(domain: Domain, value: sympy.Expr) -> bool:
    return bool(value < 0) if value.is_Rational else domain.may(value < 0)


def _positive_parts(domain: Domain, values: _ByReward) -> _ByReward | None:
    """Return max(value, 0) for each, or None if the sign of one depends on its symbols."""
    negative = {value for value in values.values() if _may_be_negative(domain, value)}
    if any(_may_be_negative(domain, -value) for value in negative):
        return None
    return {reward: _ZERO if value in negative else value for reward, value in values.items()}


def _cover(mdp: MDP, pairs: Sequence[_Pair], part: _ByReward, chooses: bool) -> _Rewards | None:
    """Return at least the expected part of each reward. With choices, it is φ(s) - γ E φ(s') for a potential φ."""
    if not chooses or not any(part.values()):
        return {pair: normal(sympy.Add(*(p * part[r] for p, _, r in mdp.outcomes(*pair)))) for pair in pairs}
    potential: Mapping[State, sympy.Expr]
    if mdp.gamma != 1:
        sizes = set(part.values())
        most = max((x for x in sizes if x.is_Rational), default=0) + sympy.Add(*(x for x in sizes if not x.is_Rational))
        potential = {state: most / (1 - mdp.gamma) for state, _ in pairs}
    elif mdp.symbols:
        return None
    else:
        potential = solve(repaid(mdp, lambda state, outcome: part[outcome.reward]), minimize=False).v
        if not all(value.is_finite for value in potential.values()):
            return None

    def step(state: State, action: Action) -> sympy.Expr:
        after = sympy.Add(*(p * potential.get(to, _ZERO) for p, to, _ in mdp.outcomes(state, action)))
        return normal(potential[state] - mdp.gamma * after)

    return {pair: step(*pair) for pair in pairs}
