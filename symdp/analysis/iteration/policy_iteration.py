"""Policy iteration, round by round (Sutton & Barto, section 4.3)."""

from dataclasses import dataclass, field
from typing import Literal, overload

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.signs.domain import Domain
from symdp.analysis.arguments import is_average
from symdp.analysis.average_reward.policy_iteration import GainIteration, gain_iteration
from symdp.analysis.evaluation.values import evaluate
from symdp.analysis.iteration.traps import escape
from symdp.analysis.iteration.value_tables import greedy_actions
from symdp.analysis.result import Actions, ActionValues, ControlResult, Values
from symdp.errors import SymdpError
from symdp.model.labels import State
from symdp.model.mdp import MDP, Number, PolicyLike
from symdp.model.policy import Policy
from symdp.model.question import At, instantiate


@dataclass(frozen=True)
class Round:
    """A policy, its values, every action that is greedy for them, and the states in which the policy then changes.

    At γ = 1 a policy may be greedy for its own values and not optimal. ``escape`` then says how it is changed.
    """

    policy: Policy
    v: Values
    q: ActionValues = field(repr=False)
    actions: Actions
    changed: tuple[State, ...]
    escape: str = ""


@dataclass(frozen=True)
class PolicyIteration(ControlResult):
    """The ``rounds``, of which the last changes nothing. ``policy`` and ``v`` are the last round's.

    That policy is ``optimal``. ``notes`` say how each trap on the way was left, which only γ = 1 can need.
    """

    rounds: tuple[Round, ...]
    optimal: bool
    conditions: Boolean
    notes: tuple[str, ...]

    @property
    def policy(self) -> Policy:
        return self.rounds[-1].policy

    @property
    def v(self) -> Values:
        return self.rounds[-1].v


@overload
def policy_iteration(
    mdp: MDP,
    policy: PolicyLike = ...,
    *,
    minimize: bool | None = ...,
    at: At = ...,
    gamma: Number | None = ...,
    criterion: Literal["discounted"] = ...,
) -> PolicyIteration: ...
@overload
def policy_iteration(
    mdp: MDP,
    policy: PolicyLike = ...,
    *,
    minimize: bool | None = ...,
    at: At = ...,
    gamma: Number | None = ...,
    criterion: Literal["average"],
    reference: State = ...,
) -> GainIteration: ...
def policy_iteration(
    mdp: MDP,
    policy: PolicyLike = "uniform",
    *,
    minimize: bool | None = None,
    at: At = None,
    gamma: Number | None = None,
    criterion: str = "discounted",
    reference: State = None,
) -> PolicyIteration | GainIteration:
    """Evaluate and improve a policy in turn, until it is stable.

    A state keeps its choice if that is greedy, and otherwise takes its first greedy action. With symbols, each state
    must have an action that is greedy throughout their range. At γ = 1 a stable policy need not be optimal: it may
    never end, at infinite cost, while every action looks as bad. The rounds then go on from a better policy.

    Parameters
    ----------
    mdp : MDP
        The model.
    policy : str, mapping or Policy, optional
        The policy to start from.
    minimize : bool, optional
        Read the rewards as costs. By default the model's objective decides.
    at, gamma : optional
        Values for some of the parameters, and for the discount.
    criterion : {"discounted", "average"}, optional
        With "average", the reward per step in the long run counts: this is Howard's policy iteration.
    reference : state, optional
        For the average, where the relative values are 0; by default, the last state.

    Returns
    -------
    PolicyIteration
        The ``rounds``, and the last one's ``policy`` and ``v``.

    Examples
    --------
    >>> mdp = MDP([("s", "now", "end", 1, 2), ("s", "wait", "s", 1, 1)], terminal=["end"], gamma=0.9)
    >>> [(each.policy.action("s"), each.v["s"]) for each in policy_iteration(mdp, {"s": "now"}).rounds]
    [('now', 2), ('wait', 10)]
    """
    question = instantiate(mdp, "uniform" if policy is None else policy, at=at, gamma=gamma, minimize=minimize)
    if is_average(criterion, reference):
        return gain_iteration(question, reference)
    model, (current,) = question.mdp, question.policies
    rounds: list[Round] = []
    conditions: Boolean = sympy.true
    while not rounds or rounds[-1].changed:
        if any(current == earlier.policy for earlier in rounds):
            raise SymdpError("at γ = 1 these policies go round in a circle, since some have no value; use solve")
        values = evaluate(model, current)
        conditions = Domain((), [conditions, values.conditions]).condition
        try:
            best = greedy_actions(model, values.v, question.minimize, conditions)
        except SymdpError as error:
            raise type(error)(f"round {len(rounds)}: {error}") from None
        better = {state: best[state][0] for state, choice in current.items() if not set(choice) <= set(best[state])}
        reason = ""
        if not better and model.gamma == 1 and (way := escape(model, values.v, question.minimize)):
            better, reason = {s: a for s, a in way.actions.items() if tuple(current[s]) != (a,)}, way.reason
        rounds.append(Round(current, values.v, values.q, best, tuple(better), reason))
        choices = {**current, **{state: {action: sympy.S.One} for state, action in better.items()}}
        current = Policy._trusted(choices, current.parameters, current.assume)
    notes = tuple(
        f"Round {k} is stable, but not optimal. {each.escape}" for k, each in enumerate(rounds) if each.escape
    )
    return PolicyIteration(model, question.at, question.minimize, tuple(rounds), True, conditions, notes)
