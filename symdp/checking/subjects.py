"""What claims can be checked against: a model, a result or an expression."""

from collections.abc import Mapping
from typing import Any

import sympy

from symdp.algebra.signs.domain import Domain
from symdp.analysis.average_reward.best_gain import BestGain, GainRegions, PiecewiseGain
from symdp.analysis.average_reward.gain_and_bias import Blackwell
from symdp.analysis.average_reward.policy_iteration import GainIteration
from symdp.analysis.average_reward.value_iteration import RelativeSweeps
from symdp.analysis.iteration.value_iteration import Sweeps
from symdp.analysis.learning.estimation import OBSERVED, Estimate
from symdp.analysis.learning.tabular import Learning
from symdp.analysis.optimality.optimal_values import Optimum
from symdp.analysis.optimality.over_parameter import PiecewiseOptimum
from symdp.analysis.optimality.regions import Regions
from symdp.analysis.returns.discounted import Returns, returns
from symdp.analysis.sensitivity.reward_change import RewardChange
from symdp.checking.quantities.table import QUANTITIES
from symdp.checking.setting import Setting
from symdp.checking.terms import Truth
from symdp.errors import SymdpError
from symdp.model.labels import unknown
from symdp.model.mdp import MDP, Number, PolicyLike
from symdp.model.mdp import gamma as discount
from symdp.model.policy import Policy
from symdp.model.question import At, minimizes
from symdp.model.ranges import discounting
from symdp.model.validation import name_of
from symdp.syntax.numbers import exact
from symdp.syntax.reader import read_expression
from symdp.typeset.display import Displayable


def setting_for(
    subject: Any, policy: PolicyLike = None, at: At = None, gamma: Number | None = None, minimize: bool | None = None
) -> Setting:
    if subject is None:
        if policy is not None:
            raise SymdpError("a policy needs a model")
        return _general(_values(at, gamma), bool(minimize))
    if isinstance(subject, Estimate) and not at and gamma is None:
        return Setting(
            subject, subject.policy(policy or OBSERVED), minimize=minimizes(subject, minimize), result=subject
        )
    if isinstance(subject, MDP):
        policy = OBSERVED if policy is None and isinstance(subject, Estimate) else policy
        return Setting.of(subject, policy, at, gamma, minimize)
    if not isinstance(subject, Displayable):
        if policy is not None or minimize:
            raise SymdpError("a policy, or minimize, needs a model")
        return _of_expression(subject, at, gamma)
    if policy is not None or at or gamma is not None or minimize:
        raise SymdpError("a result has its policy and its values already: give them to the question that made it")
    return _of_result(subject)


def _general(values: dict[str, sympy.Expr], minimize: bool) -> Setting:
    setting = Setting(None, values=values, minimize=minimize)
    gamma = values.get("gamma", discount)
    if not gamma.free_symbols and not Domain((), discounting(gamma)).may():
        raise SymdpError(f"gamma: the discount {gamma} is not in [0, 1]")
    setting.domain = Domain(gamma.free_symbols, discounting(gamma))
    setting.again = lambda point: _general(values | {name_of(s): x for s, x in point.items()}, minimize)
    return setting


def _of_result(result: Any) -> Setting:
    if isinstance(result, Learning):
        given = result._experience
        setting = Setting(None, values={name_of(s): x for s, x in given.at.items()} | given.rates, result=result)
        setting.domain, setting.seen = given.domain, given.actions
        return setting
    result = result.iterates[-1] if isinstance(result, Sweeps | RelativeSweeps) else result
    source = getattr(result, "scheme", result)
    mdp, policy = getattr(source, "mdp", None), getattr(source, "policy", None)
    if mdp is None and not any(quantity.of and isinstance(result, quantity.of) for quantity in QUANTITIES):
        raise SymdpError(f"expected a model, a result or an expression to check against, not {type(result).__name__}")
    if isinstance(result, RewardChange):
        mdp = result.changed
    values = {name_of(symbol): value for symbol, value in getattr(source, "at", {}).items()}
    if mdp is None and hasattr(result, "gamma"):
        values["gamma"] = result.gamma
    is_average = isinstance(result, BestGain | PiecewiseGain | GainRegions | GainIteration)
    is_optimum = (
        is_average
        or isinstance(result, Optimum | PiecewiseOptimum | Regions)
        or (isinstance(result, RewardChange) and policy is None)
    )
    followed = policy if isinstance(policy, Policy) and not is_optimum else None
    setting = Setting(mdp, followed, values, getattr(source, "minimize", False), result)
    setting.is_optimum, setting.is_average = is_optimum, is_average
    if type(result) is Returns:
        setting.again = lambda point: _of_result(
            returns(result.rewards, repeat=result.repeat, at=point)
            if discount in point
            else returns(result.rewards, repeat=result.repeat, at=point, gamma=result.gamma)
        )
    if isinstance(result, Blackwell):
        setting.once("blackwell", lambda: result)
    if isinstance(result, PiecewiseOptimum) or (isinstance(result, Optimum) and not mdp.symbols):  # type: ignore[union-attr]
        setting.once("optimum", lambda: result)
    return setting


def _of_expression(right: Any, at: At, gamma: Number | None) -> Setting:
    try:
        value = right if right is sympy.nan else read_expression(right) if isinstance(right, str) else exact(right)
    except SymdpError as error:
        raise type(error)(f"expected a model, a result or an expression to check against: {error}") from None
    symbols = {name_of(symbol): symbol for symbol in value.free_symbols}
    value = value.xreplace({symbol: symbols[name_of(symbol)] for symbol in value.free_symbols})
    values = _values(at, gamma)
    if strange := values.keys() - symbols.keys() - (set() if gamma is None else {"gamma"}):
        raise SymdpError(f"at: {unknown('parameter', min(strange), symbols)}")
    point = {symbols[name]: number for name, number in values.items() if name in symbols}
    if (there := value.xreplace(point)).has(sympy.zoo) or (there is sympy.nan and value is not sympy.nan):
        raise SymdpError("the expression divides by zero at these values")
    setting = Setting(None, values={"pi": sympy.pi, "e": sympy.E, "E": sympy.E} | values)
    setting.expected, left = Truth(there), there.free_symbols
    setting.domain = Domain(left, (c for symbol in left if name_of(symbol) == "gamma" for c in discounting(symbol)))
    return setting


def _values(at: At, gamma: Number | None) -> dict[str, sympy.Expr]:
    if not isinstance(at or {}, Mapping):
        raise SymdpError("at: expected a mapping from parameters to values")
    values = {name_of(key): exact(number) for key, number in (at or {}).items()}
    if gamma is not None and "gamma" in values:
        raise SymdpError("gamma: the discount is given twice, as gamma and in at")
    return values if gamma is None else values | {"gamma": exact(gamma)}
