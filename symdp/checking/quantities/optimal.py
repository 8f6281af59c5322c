"""v*, q* and the optimal actions over the whole range of a model's symbols, however many those are."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import Any, NamedTuple

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import LIMITS, normal
from symdp.algebra.signs.conditions import has_sign
from symdp.algebra.signs.equality import cases_of
from symdp.algebra.signs.scope import Scope
from symdp.analysis.average_reward.best_gain import BestGain
from symdp.analysis.backup import action_value
from symdp.analysis.optimality.optimal_values import Optimum, solve
from symdp.analysis.optimality.over_parameter import PiecewiseOptimum, solve_over
from symdp.analysis.optimality.regions import Regions, regions
from symdp.checking.setting import Setting
from symdp.checking.terms import OPTIMAL, Truth
from symdp.errors import SymdpError, UndecidedError
from symdp.model.labels import Action, LabelMap, State
from symdp.model.mdp import MDP
from symdp.model.policy import Policy


class Forced(NamedTuple):
    """A state of our own, in which the only action is that of a pair: its v* is the pair's q*."""

    state: State
    action: Action
    mark: type = Truth  # so that it equals no state of the user's


def with_rows(mdp: MDP, rows: dict[Any, Any]) -> MDP:
    """Return the model with some states' rows replaced or added, and its symbols ranging as before."""
    dynamics = mdp._dynamics | rows
    terminal = tuple(state for state, actions in dynamics.items() if not actions)
    kept = tuple(condition for condition in mdp._conditions if condition.free_symbols)
    return mdp._changed(_dynamics=dynamics, terminal=terminal, assume=kept, cells=None)


def optimum(setting: Setting) -> Optimum | PiecewiseOptimum | Regions:
    def solved() -> Optimum | PiecewiseOptimum | Regions:
        symbols = setting.scope().domain.symbols
        if not symbols:
            return solve(setting.mdp, minimize=setting.minimize)
        if len(symbols) == 1:
            return solve_over(setting.mdp, symbols[0], minimize=setting.minimize)
        found = regions(setting.mdp, minimize=setting.minimize)
        if not found.complete:
            raise UndecidedError("the optimal policies were not found over the whole range; fix some symbols")
        return found

    return setting.once("optimum", solved)


def policy_followed(setting: Setting, whose: str | None) -> Policy:
    """Return the policy that a mark names: for the star, one that is optimal."""
    if whose != OPTIMAL:
        return setting.policy_of(whose)
    if not isinstance(result := optimum(setting), Optimum):
        raise UndecidedError("the optimal policy depends on the parameters; give them values")
    return result.policy


def v_star(setting: Setting, state: State) -> Truth:
    result = optimum(setting)
    if isinstance(result, Optimum):
        return Truth(result.v[state])
    if isinstance(result, Regions):
        return _by_cases(((region.v[state], region.condition) for region in result), setting.scope())
    value = result.v[state]
    return _by_cases(value.args if isinstance(value, sympy.Piecewise) else cases_of(value), setting.scope())


def best_gain(setting: Setting, state: State) -> Truth:
    found = setting.once("best gain", lambda: regions(setting.mdp, minimize=setting.minimize, criterion="average"))
    if not found.complete:
        raise UndecidedError("the best gain was not found over the whole range; fix some symbols")
    return _by_cases(((region.gain[state], region.condition) for region in found), setting.scope())


def _by_cases(cases: Iterable[tuple[sympy.Expr, Boolean]], scope: Scope) -> Truth:
    where: dict[sympy.Expr, list[Boolean]] = {}
    for value, condition in cases:
        where.setdefault(value, []).append(condition)
    if len(where) == 1:
        return Truth(next(iter(where)))
    merged = ((v, parts[0] if len(parts) == 1 else scope.shortened(sympy.Or(*parts))) for v, parts in where.items())
    return Truth(sympy.Piecewise(*merged, evaluate=False))


def q_star(setting: Setting, state: State, action: Action) -> Truth:
    if isinstance(result := optimum(setting), Optimum):
        return Truth(result.q[state, action])

    def with_pairs(mdp: MDP) -> MDP:
        pairs = ((s, a) for s, actions in mdp.actions.items() for a in actions)
        return with_rows(mdp, {Forced(s, a): {a: mdp.outcomes(s, a)} for s, a in pairs})

    return v_star(setting.changed("with pairs", with_pairs), Forced(state, action))


def greedy_where(setting: Setting, state: State, action: Action) -> Boolean:
    """Return where q*(s, a) = v*(s)."""
    if isinstance(setting.result, BestGain):
        return sympy.true if action in setting.result.actions[state] else sympy.false
    if setting.is_average:
        return optimal_where(setting, (state, action))
    result, mdp = optimum(setting), setting.mdp
    if isinstance(result, Optimum):
        return sympy.true if action in result.actions[state] else sympy.false
    if isinstance(result, PiecewiseOptimum):
        return sympy.Or(*(piece.condition for piece in result.pieces if action in piece.actions[state]))
    if mdp.gamma == 1:
        return _equal_where(q_star(setting, state, action), v_star(setting, state))

    def tied(v: Any) -> Boolean:
        return has_sign(normal(action_value(mdp, state, action, v) - v[state]), 0)

    return sympy.Or(*(region.condition & tied(region.v) for region in result))


def optimal_where(setting: Setting, *pairs: tuple[State, Action]) -> Boolean:
    """Return where some optimal policy always takes these actions. At γ = 1 greedy ones may go round for ever."""

    def only_those(mdp: MDP) -> MDP:
        rows = {state: {action: mdp.outcomes(state, action)} for state, action in pairs}
        return with_rows(mdp, rows)._changed(policies=LabelMap({}))

    def loses_nothing(best: Callable[[Setting, State], Truth]) -> Boolean:
        bound = setting.changed(("only", pairs), only_those)
        return sympy.And(*(_equal_where(best(bound, state), best(setting, state)) for state, _ in pairs))

    def condition() -> Boolean:
        if setting.is_average:
            return loses_nothing(best_gain)
        greedy = sympy.And(*(greedy_where(setting, *pair) for pair in pairs))
        if setting.mdp.gamma != 1 or greedy is sympy.false:
            return greedy
        result = optimum(setting)
        if isinstance(result, Optimum) and all(
            result.v[s] not in LIMITS and a not in result.traps.get(s, ()) for s, a in pairs
        ):
            return greedy
        return loses_nothing(v_star)

    return setting.once(("optimal where", pairs), condition)


def gain_optimal_where(setting: Setting, policy: Policy) -> Boolean:
    """Return where a policy has the best gain in every state."""
    if not policy.is_deterministic:
        raise SymdpError("for a policy that chooses at random, claim its gain, as in gain_uniform(s) = gain_*(s)")
    return optimal_where(setting, *((state, policy.action(state)) for state in policy))


def _equal_where(first: Truth, second: Truth) -> Boolean:
    def equal(a: sympy.Expr, b: sympy.Expr) -> Boolean:
        return sympy.S(a == b) if a in LIMITS or b in LIMITS else has_sign(normal(a - b), 0)

    return sympy.Or(*(here & there & equal(a, b) for (a, here), (b, there) in product(first.cases, second.cases)))
