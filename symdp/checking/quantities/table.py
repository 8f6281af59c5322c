"""Everything that a claim can be about. A new quantity is one more row of QUANTITIES."""

from collections.abc import Callable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import sympy

from symdp.algebra.numbers.field import normal
from symdp.analysis.average_reward.best_gain import BestGain
from symdp.analysis.average_reward.gain_and_bias import Blackwell, LongRun, blackwell, long_run
from symdp.analysis.average_reward.policy_iteration import GainIteration
from symdp.analysis.average_reward.value_iteration import RelativeIterate
from symdp.analysis.chains.hitting import Hitting
from symdp.analysis.chains.markov_chain import AfterSteps, Chain, Successor, chain
from symdp.analysis.chains.on_policy import OnPolicyDistribution, on_policy_distribution
from symdp.analysis.evaluation.values import Evaluation, evaluate
from symdp.analysis.iteration.finite_horizon import FiniteHorizon
from symdp.analysis.iteration.greedy_loss import GreedyLoss
from symdp.analysis.iteration.settling import Settling
from symdp.analysis.iteration.value_iteration import Iterate, Iteration, iterate
from symdp.analysis.learning.approximation import Approximation
from symdp.analysis.learning.estimation import Estimate
from symdp.analysis.learning.experience import CONTROL
from symdp.analysis.learning.tabular import Learner, Learning
from symdp.analysis.optimality.linear_program import LinearProgram
from symdp.analysis.returns.discounted import Replay, Returns
from symdp.analysis.returns.distribution import ReturnDistribution, ReturnVariance, return_variance
from symdp.analysis.sensitivity.best_parameter import BestParameter
from symdp.analysis.sensitivity.gradient import Gradient
from symdp.analysis.sensitivity.reward_change import RewardChange
from symdp.checking.quantities.optimal import best_gain, greedy_where, q_star, v_star
from symdp.checking.setting import Setting
from symdp.checking.terms import GIVEN, OPTIMAL, Quantity, Term, Truth, difference
from symdp.errors import SymdpError
from symdp.model.labels import Action
from symdp.syntax.tree import ACTION_VALUES, STATE_VALUES

_EITHER = (GIVEN, OPTIMAL)

Source = Callable[[Setting, Term], Any]


def _asked(kind: type, question: Callable[..., Any]) -> Source:
    """Return what puts a question about a term's policy, once. A result in hand is not worked out again."""

    def result(setting: Setting, term: Term) -> Any:
        if term.whose == GIVEN and isinstance(setting.result, kind):
            return setting.result
        return setting.once((kind, term.whose), lambda: question(setting.mdp, setting.policy_of(term.whose)))

    return result


_evaluation, _chain = _asked(Evaluation, evaluate), _asked(Chain, chain)
_variance = _asked(ReturnVariance, return_variance)
_on_policy = _asked(OnPolicyDistribution, on_policy_distribution)


def _own(setting: Setting, term: Term) -> Any:
    """Return the result that is being checked."""
    return setting.result


def _long_run(setting: Setting, term: Term) -> Any:
    if term.whose == OPTIMAL:
        return setting.once("blackwell", lambda: blackwell(setting.mdp, minimize=setting.minimize))
    return _asked(LongRun, long_run)(setting, term)


def _gain(setting: Setting, term: Term) -> Truth:
    return best_gain(setting, term["s"]) if term.whose == OPTIMAL else _field(_long_run, "gain", "s")(setting, term)


def _round(setting: Setting, term: Term) -> Any:
    """Return the round of Howard's policy iteration that a subscript gives, or else the last."""
    rounds = setting.result.rounds
    if term.index is not None and term.index >= len(rounds):
        raise SymdpError(f"the rounds are 0 to {len(rounds) - 1}")
    return SimpleNamespace(
        **vars(rounds[-1 if term.index is None else term.index]), conditions=setting.result.conditions
    )


def _multiplier(setting: Setting, term: Term) -> Truth:
    multipliers, k = setting.result.multipliers, 1 if term.index is None else term.index
    if not 1 <= k <= len(multipliers) or (term.index is None and multipliers[1:]):
        raise SymdpError(f"there is a multiplier_k for each of the limits, of which there are {len(multipliers)}")
    return Truth(multipliers[k - 1], setting.result.conditions)


def _after(setting: Setting, term: Term) -> Any:
    steps = 1 if term.index is None else term.index
    return setting.once(("after", term.whose, steps), lambda: _chain(setting, term).after(steps))


def _hitting(setting: Setting, term: Term) -> Any:
    return setting.once(("hitting", term.whose, term["t"]), lambda: _chain(setting, term).hitting([term["t"]]))


def _field(source: Source, attribute: str, letters: str = "") -> Callable[[Setting, Term], Truth]:
    """Return what looks a term up in an attribute of a result, by the arguments with these letters."""

    def truth(setting: Setting, term: Term) -> Truth:
        result, key = source(setting, term), tuple(term[letter] for letter in letters)
        value = getattr(result, attribute) if attribute else result
        if key and value is not None:
            value = value[key if len(key) > 1 else key[0]]
        if value is None:
            raise SymdpError(f"{term.quantity.key} does not exist here")
        conditions = "error_conditions" if "error" in attribute and isinstance(result, Iterate) else "conditions"
        return Truth(sympy.S(value), getattr(result, conditions, sympy.true))

    return truth


def _v(setting: Setting, term: Term) -> Truth:
    return v_star(setting, *term.labels) if term.whose == OPTIMAL else _field(_evaluation, "v", "s")(setting, term)


def _q(setting: Setting, term: Term) -> Truth:
    return q_star(setting, *term.labels) if term.whose == OPTIMAL else _field(_evaluation, "q", "sa")(setting, term)


def _iterate(setting: Setting, term: Term) -> Iterate:
    """Return v_k, from 0 unless the sweeps in hand start elsewhere."""

    def sweeps() -> Iteration:
        scheme = getattr(setting.result, "scheme", None)
        if scheme is not None and term.whose == (OPTIMAL if scheme.policy is None else GIVEN):
            return Iteration(scheme)
        minimize = setting.minimize and term.whose == OPTIMAL
        return iterate(setting.mdp, setting.followed(term.whose), minimize=minimize)

    iteration = setting.once(("sweeps", term.whose), sweeps)
    return setting.once(("sweep", term.whose, term.index), lambda: iteration.after(term.index or 0))


def _q_after(setting: Setting, term: Term) -> Truth:
    """q_k looks one step ahead on v_(k-1)."""
    if not term.index:
        return Truth(sympy.S.Zero)
    return _field(_iterate, "q", "sa")(setting, replace(term, index=term.index - 1))


def _stage(setting: Setting, term: Term) -> SimpleNamespace:
    """Return the tables of a finite horizon at the time that a term's subscript gives, or else at 0."""
    result, t = setting.result, term.index or 0
    if t > result.horizon - (term.quantity.key == "q"):
        raise SymdpError(f"the subscript is the time, and the horizon is {result.horizon}")
    if t == result.horizon:
        return SimpleNamespace(v=result.final, conditions=result.conditions)
    return SimpleNamespace(v=result.stages[t].v, q=result.stages[t].q, conditions=result.conditions)


def _weight(setting: Setting, term: Term) -> Truth:
    weights, k = setting.result.weights, term.count
    if not 1 <= k <= len(weights):
        raise SymdpError(f"the weights are w_1 to w_{len(weights)}")
    return Truth(weights[k - 1], setting.result.conditions)


def _weights(setting: Setting) -> list[range]:
    return [range(1, len(setting.result.weights) + 1)]


def _action(setting: Setting, term: Term) -> Action:
    """Return a term's action. That of a reward process goes without saying."""
    if "a" not in term.quantity.letters and not setting.mdp.actions[term["s"]]:
        raise SymdpError(f"{term['s']!r} is terminal, and nothing follows it")
    return term["a"] if "a" in term.quantity.letters else setting.mdp.actions[term["s"]][0]


def _p(setting: Setting, term: Term) -> Truth:
    reward = sympy.S(term["r"]) if "r" in term.quantity.letters else None
    return Truth(setting.mdp.p(term["t"], reward, state=term["s"], action=_action(setting, term)))


def _r(setting: Setting, term: Term) -> Truth:
    arriving = [term["t"]] if "t" in term.quantity.letters else []
    return Truth(setting.mdp.r(term["s"], _action(setting, term), *arriving))


def _r_pi(setting: Setting, term: Term) -> Truth:
    choice = setting.policy_of(term.whose).get(term["s"], {})
    return Truth(normal(sympy.Add(*(p * setting.mdp.r(term["s"], action) for action, p in choice.items()))))


def _pi(setting: Setting, term: Term) -> Truth:
    if term.whose == OPTIMAL:
        wheres = {a: greedy_where(setting, term["s"], a) for a in setting.mdp.actions[term["s"]]}
        own_where, others = wheres.pop(term["a"]), sympy.Or(*wheres.values())
        if sympy.false in (own_where, others):
            return Truth(sympy.S.Zero if own_where is sympy.false else sympy.S.One)
        raise SymdpError("optimal policies differ in this probability; say which actions are optimal")
    return Truth(setting.policy_of(term.whose)[term["s"]].get(term["a"], sympy.S.Zero))


def _stationary(setting: Setting, term: Term) -> Truth:
    result = _chain(setting, term)
    if len(result.stationary) > 1:
        raise SymdpError("the chain has several stationary distributions; limiting(s) is the one from the start")
    return Truth(result.stationary[0][term["s"]], result.conditions)


def _return(setting: Setting, term: Term) -> Truth:
    result, t = setting.result, term.count
    if result.repeat and t > len(result.rewards):
        t = len(result.rewards) + (t - len(result.rewards)) % len(result.repeat)
    if t >= len(result.G):
        raise SymdpError(f"the last return is G_{len(result.G) - 1}")
    return Truth(result.G[t], result.conditions)


def _times(setting: Setting) -> list[range]:
    """A list of returns may leave out the last, which is 0 or a repeat."""
    return [range(len(setting.result.G)), range(len(setting.result.G) - 1)]


def _chance_of_return(setting: Setting, term: Term) -> Truth:
    result, wanted = setting.result, Truth(sympy.S(term["r"])).cases
    equal = (p for g, p in result.probabilities.items() if difference(Truth(g).cases, wanted, setting.scope()) is None)
    return Truth(normal(sympy.Add(*equal)), result.conditions)


def learnt_value(learner: Learner, term: Term) -> sympy.Expr:
    """Return an entry after the last update, or after as many as the term's subscript says."""
    if term.index is not None and term.index > len(learner.moves):
        raise SymdpError(f"the subscript counts updates, and there are {len(learner.moves)}")
    table = learner.table if term.index is None else learner.after(term.index)
    if not term.labels[1:]:
        return learner.v(table)[term["s"]]
    if learner.experience.method not in CONTROL:
        raise SymdpError("this method learns V(s), and no action values")
    return learner.q(table)[term["s"], term["a"]]


def _learnt(setting: Setting, term: Term) -> Truth:
    return Truth(learnt_value(setting.result._learner, term))


def _attribute(result: type, attribute: str, signature: str, *names: str) -> Quantity:
    """Return the row for an attribute of the result that is checked. Unless it has other names, it goes by its own."""
    truth = _field(_own, attribute, signature.replace(",", ""))
    return Quantity(names or (attribute,), signature, truth, (), of=result)


def _also_indexed(quantity: Quantity) -> tuple[Quantity, Quantity]:
    return quantity, replace(quantity, indexed=True)


_CHANCE = ("p", "P", "Pr")

V = Quantity(STATE_VALUES, "s", _v, _EITHER)
Q = Quantity(ACTION_VALUES, "s,a", _q, _EITHER)
ITERATE = {
    "v": Quantity(STATE_VALUES, "s", _field(_iterate, "v", "s"), _EITHER, indexed=True),
    "q": Quantity(ACTION_VALUES, "s,a", _q_after, _EITHER, indexed=True),
}
CHOICE = Quantity(("pi",), "s", None, _EITHER)
CHANCE_OF_ACTION = Quantity(("pi", "d"), "a|s", _pi, _EITHER)
WITHOUT_ACTIONS = (Quantity(_CHANCE, "t,r|s", _p, ()), Quantity(("r", "R"), "s,t", _r, ()))
RETURN = Quantity(("G",), "", _return, (), indexed=True, of=Returns)
THRESHOLD = Quantity(("threshold", "breakpoint"), "", None, ())
BREAKPOINTS = Quantity(("breakpoints", "thresholds"), "", None, ())

# Of the rows with one name, the first that fits the marks and has the fewest arguments is meant by a whole table
QUANTITIES = [
    V,
    Q,
    *ITERATE.values(),
    Quantity(("stationary", "d"), "s", _stationary),
    CHOICE,
    *_also_indexed(Quantity(("greedy",), "s", None, _EITHER)),
    THRESHOLD,
    BREAKPOINTS,
    CHANCE_OF_ACTION,
    *_also_indexed(Quantity(("P", "p", "Pr"), "s,t", _field(_after, "P", "st"))),
    *_also_indexed(Quantity(_CHANCE, "t|s", _field(_after, "P", "st"))),
    Quantity(_CHANCE, "t|s,a", _p, ()),
    Quantity(_CHANCE, "t,r|s,a", _p, ()),
    *WITHOUT_ACTIONS,
    Quantity(("T", "P", "p"), "s,a,t", _p, ()),
    Quantity(("r", "R"), "s", _r_pi),
    Quantity(("r", "R"), "s,a", _r, ()),
    Quantity(("r", "R"), "s,a,t", _r, ()),
    Quantity(("gain",), "s", _gain, _EITHER),
    Quantity(("relative",), "s", _field(_long_run, "relative", "s")),
    Quantity(("bias",), "s", _field(_long_run, "bias", "s"), _EITHER),
    Quantity(("variance", "var"), "s", _field(_variance, "variance", "s")),
    Quantity(("distribution",), "s", _field(_after, "distribution", "s"), indexed=True),
    Quantity(("limiting",), "s", _field(_chain, "limiting", "s")),
    Quantity(("mu",), "s", _field(_on_policy, "", "s")),
    Quantity(("eta",), "s", _field(_on_policy, "visits", "s")),
    Quantity(("visits",), "s", _field(_chain, "visits", "s")),
    Quantity(("period",), "s", _field(_chain, "periods", "s")),
    Quantity(("episode_length", "length"), "s", _field(_chain, "episode_length", "s")),
    Quantity(("N", "fundamental"), "s,t", _field(_chain, "fundamental", "st")),
    Quantity(("successor",), "s,t", _field(lambda *given: _chain(*given).successor_table, "M", "st")),
    Quantity(("absorption",), "s,t", _field(_chain, "absorption", "st")),
    Quantity(("hitting_probability",), "s,t", _field(_hitting, "probability", "s")),
    Quantity(("hitting_time",), "s,t", _field(_hitting, "time", "s")),
    _attribute(AfterSteps, "P", "s,t", "P", "p", "Pr"),
    _attribute(AfterSteps, "distribution", "s"),
    _attribute(Hitting, "probability", "s", "probability", "hitting_probability"),
    _attribute(Hitting, "time", "s", "time", "hitting_time"),
    RETURN,
    Quantity(("G",), "k", _return, (), of=Returns, counts=_times),
    _attribute(Replay, "probability", "", "probability", "Pr"),
    Quantity(("Pr", "P", "probability"), "r", _chance_of_return, (), of=ReturnDistribution),
    _attribute(ReturnDistribution, "mean", ""),
    _attribute(ReturnDistribution, "variance", "", "variance", "var"),
    _attribute(Blackwell, "threshold", ""),
    _attribute(BestGain, "relative", "s", "relative", "h"),
    _attribute(RelativeIterate, "relative", "s", "relative", "h"),
    *_also_indexed(Quantity(("relative", "h"), "s", _field(_round, "relative", "s"), (), of=GainIteration)),
    Quantity(("gain",), "s", _field(_round, "gain", "s"), (), indexed=True, of=GainIteration),
    _attribute(Successor, "M", "s,t", "M", "successor"),
    _attribute(LinearProgram, "value", "", "J", "value"),
    _attribute(LinearProgram, "v", "s", *STATE_VALUES),
    _attribute(LinearProgram, "occupancy", "s,a", "occupancy", "x"),
    *_also_indexed(Quantity(("multiplier",), "", _multiplier, (), of=LinearProgram)),
    _attribute(Gradient, "value", "", "J", "value"),
    _attribute(Gradient, "by", "x", "derivative"),
    _attribute(Gradient, "softmax", "s,a"),
    _attribute(BestParameter, "best", ""),
    _attribute(BestParameter, "value", ""),
    _attribute(Iterate, "v", "s", *STATE_VALUES),
    _attribute(Iterate, "q", "s,a", *ACTION_VALUES),
    Quantity(("greedy",), "s", None, (), of=Iterate),
    _attribute(Iterate, "error", "s"),
    _attribute(Iterate, "max_error", ""),
    _attribute(Settling, "sweep", ""),
    _attribute(FiniteHorizon, "v", "s", *STATE_VALUES),
    Quantity(STATE_VALUES, "s", _field(_stage, "v", "s"), (), indexed=True, of=FiniteHorizon),
    *_also_indexed(Quantity(ACTION_VALUES, "s,a", _field(_stage, "q", "sa"), (), of=FiniteHorizon)),
    *_also_indexed(Quantity(("greedy",), "s", None, (), of=FiniteHorizon)),
    _attribute(RewardChange, "difference", "s"),
    _attribute(Approximation, "v", "s", "v_hat", *STATE_VALUES),
    Quantity(("w", "weights"), "", _weight, (), indexed=True, of=Approximation),
    Quantity(("w", "weights"), "k", _weight, (), of=Approximation, counts=_weights),
    _attribute(Approximation, "weighting", "s", "mu"),
    _attribute(Approximation, "error", "s"),
    _attribute(Approximation, "value_error", "", "value_error", "VE"),
    _attribute(Approximation, "bellman_error", "", "bellman_error", "BE"),
    _attribute(GreedyLoss, "loss", "s"),
    _attribute(GreedyLoss, "max_loss", ""),
    _attribute(Estimate, "monte_carlo", "s", "monte_carlo", "MC"),
    _attribute(Estimate, "first_visit", "s"),
    *_also_indexed(Quantity(("V", "v", "U"), "s", _learnt, (), of=Learning)),
    *_also_indexed(Quantity(("Q", "q"), "s,a", _learnt, (), of=Learning)),
]
