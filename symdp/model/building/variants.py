"""The same problem in another form: with or without terminal states, or with rewards given by state or action."""

from collections.abc import Callable, Iterator, Mapping
from inspect import signature
from typing import Any

import sympy

from symdp.algebra.signs.bounds import Bounds
from symdp.errors import SymdpError
from symdp.model.dynamics import ONLY_ACTION, Dynamics, Outcome, merged, only_rests
from symdp.model.labels import Action, ByLabel, LabelMap, State, unknown
from symdp.model.mdp import MDP, Number, Transitions
from symdp.model.notes import note
from symdp.model.policy import Policy
from symdp.model.processes import MRP, MarkovChain
from symdp.model.question import instantiate, minimizes
from symdp.model.reading.columns import is_frame
from symdp.model.reading.outcomes import read_dynamics
from symdp.model.reading.rewards import flattened, pay, read_rewards
from symdp.model.reading.rows import Table, Unread
from symdp.model.validation import Validator, fields_of, listed, symbols_within

Rewards = ByLabel[Number | ByLabel[Number]]

_MODEL_ARGUMENTS = [name for name, given in signature(MDP).parameters.items() if given.kind == given.KEYWORD_ONLY]


def _restructured(mdp: MDP, dynamics: Mapping[State, Mapping[Action, tuple[Outcome, ...]]]) -> MDP:
    """Return the model with some states made terminal, or given one action, and its policies to match."""

    def fitted(policy: Policy) -> Policy:
        return Policy._trusted(
            {s: policy.get(s) or dict.fromkeys(row, sympy.S.One) for s, row in dynamics.items() if row}
        )

    policies = LabelMap(((name, fitted(policy)) for name, policy in mdp.policies.items()), "policy")
    terminal = tuple(state for state, row in dynamics.items() if not row)
    return mdp._changed(_dynamics=dict(dynamics), terminal=terminal, policies=policies)


def as_continuing(mdp: MDP) -> MDP:
    """Return the model with each terminal state absorbing: it returns to itself with reward 0 (section 3.4).

    Every value stays the same. The new action is "stay", or "go" in a process without choices.

    Parameters
    ----------
    mdp : MDP

    Returns
    -------
    MDP

    Examples
    --------
    >>> as_continuing(MDP([("s", "quit", "end", 1, 5)], terminal=["end"])).outcomes("end", "stay")
    (Outcome(probability=1, next_state='end', reward=0),)
    """
    action = ONLY_ACTION if isinstance(instantiate(mdp).mdp, MRP) else "stay"
    absorbing: Dynamics = {state: {action: (Outcome(sympy.S.One, state, sympy.S.Zero),)} for state in mdp.terminal}
    return _restructured(mdp, mdp._dynamics | absorbing)


def as_episodic(mdp: MDP) -> MDP:
    """Return the model with each state terminal that only returns to itself with reward 0. No value changes.

    Parameters
    ----------
    mdp : MDP

    Returns
    -------
    MDP

    Examples
    --------
    >>> as_episodic(MDP([("s", "quit", "end", 1, 5), ("end", "stay", "end", 1, 0)])).terminal
    ('end',)
    """
    rows = instantiate(mdp).mdp._dynamics.items()
    dynamics = {state: {} if only_rests(state, row) else row for state, row in rows}
    if all(dynamics.values()):
        raise SymdpError("no state only returns to itself with reward 0, so the task has no episodes")
    return _restructured(mdp, dynamics)


def repaid(mdp: MDP, reward_of: Callable[[State, Outcome], sympy.Expr]) -> MDP:
    """Return the model with another reward for each outcome of each state."""
    dynamics = {
        state: {a: merged(o._replace(reward=reward_of(state, o)) for o in outcomes) for a, outcomes in row.items()}
        for state, row in mdp._dynamics.items()
    }
    return paying(mdp._changed(_dynamics=dynamics))


def with_costs_negated(mdp: MDP) -> MDP:
    """Return the model for a tool that can only maximise."""
    if not minimizes(mdp):
        return mdp
    note("the model minimises costs, so they are given as negative rewards, and values change sign")
    return repaid(mdp, lambda state, outcome: -outcome.reward)._changed(objective="maximize")


def with_rewards(
    transitions: MDP | Transitions,
    *,
    on_leaving: Rewards | None = None,
    on_entering: Rewards | None = None,
    on_action: Rewards | None = None,
    **model: Any,
) -> MDP:
    """Return the model whose rewards are given by state, R(s), or by state and action, r(s, a).

    The tables add up, and what they omit pays 0.

    Parameters
    ----------
    transitions : MDP, iterable or mapping
        Rows (state, action, next state, probability), the same without actions, or ``{state: {action: {next state:
        probability}}}``; or a model, whose rewards are dropped.
    on_leaving : mapping, optional
        R(S_t), paid as R_{t+1}, as Russell & Norvig do. A terminal state with a reward is then worth it, by an action
        "exit" to a new terminal state "done".
    on_entering : mapping, optional
        R(S_{t+1}).
    on_action : mapping, optional
        ``{state: {action: reward}}`` or ``{(state, action): reward}``.
    **model
        The other arguments of :class:`MDP`.

    Returns
    -------
    MDP

    Examples
    --------
    >>> from symdp import evaluate
    >>> rows = [("A", "move", "T", 1)]
    >>> evaluate(with_rewards(rows, on_entering={"T": 1}, terminal=["T"])).v["A"]
    1
    >>> evaluate(with_rewards(rows, on_leaving={"T": 1}, terminal=["T"])).v["A"]
    gamma
    """
    if on_leaving is None and on_entering is None and on_action is None:
        raise SymdpError("say when the rewards are paid: give on_leaving, on_entering or on_action")
    for name in model:
        if isinstance(transitions, MDP):
            raise SymdpError(f"{name} goes with rows of transitions; a model has its own")
        if name not in _MODEL_ARGUMENTS:
            raise SymdpError(unknown("argument", name, ("on_leaving", "on_entering", "on_action", *_MODEL_ARGUMENTS)))
    mdp = transitions if isinstance(transitions, MDP) else _unpaid(transitions, model)
    validator = validator_for(mdp, [on_leaving, on_entering, on_action])
    if model.get("parameters") is not None:
        validator.allowed = set(mdp._known_symbols)
    leaving = state_table(validator, mdp, on_leaving, "on_leaving")
    entering = state_table(validator, mdp, on_entering, "on_entering")
    rows = mdp._dynamics
    table = Table({s: {a: Unread(*zip(*some, strict=True)) for a, some in row.items()} for s, row in rows.items()})
    paid = read_rewards(validator, table, _by_pair(validator, on_action), mdp.terminal, MDP._columns[:-1], "on_action")
    validator.finish()
    paid |= {(state,): reward for state, reward in leaving.items()}
    paid |= {(state, action, to): entering[to] for state, action, to, _, _ in mdp.transitions if to in entering}
    dynamics, _ = read_dynamics(validator, table, pay(validator, table, paid, mdp.terminal, mdp._columns), mdp._columns)
    return paying(_restructured(declaring(mdp, validator), rows | dynamics))


def _unpaid(transitions: Transitions, model: Mapping[str, Any]) -> MDP:
    """Return the model without rewards. Rows of three fields have no actions."""
    given = list(transitions) if isinstance(transitions, Iterator) else transitions
    first = None if isinstance(given, Mapping) or is_frame(given) else next(iter(listed(given)), None)
    return (MRP if fields_of(first, 3) else MDP)(given, {}, **model)


def validator_for(mdp: MDP, arguments: object) -> Validator:
    """Return a validator that reads a model's symbols as its own, and lets new ones in."""
    validator = Validator(symbols_within(arguments))
    validator.symbols |= mdp._known_symbols
    return validator


def declaring(mdp: MDP, validator: Validator) -> MDP:
    """Return the model with a validator's new symbols among its parameters, if it declares any."""
    if mdp.parameters is None:
        return mdp
    new = [symbol for name, symbol in validator.symbols.items() if name not in mdp._known_symbols]
    return mdp._changed(parameters=LabelMap({**mdp.parameters, **dict.fromkeys(new, Bounds().to_sympy())}, "parameter"))


def paying(mdp: MDP) -> MDP:
    """Return a Markov chain as a reward process, and any other model as it is."""
    return object.__new__(MRP)._fill(**mdp.__getstate__()) if isinstance(mdp, MarkovChain) else mdp


def state_table(validator: Validator, mdp: MDP, table: Rewards | None, name: str) -> dict[State, sympy.Expr]:
    """Read a number for each of some states."""
    if table is not None and not isinstance(table, Mapping):
        validator.fault(name, f"expected a mapping from states to numbers, not {table!r:.80}")
        return {}
    read = {}
    for state, value in (table or {}).items():
        if state not in mdp.actions:
            validator.fault(name, unknown("state", state, mdp.states))
        elif (number := validator.number(value, f"{name}, state {state!r}", "", ())) is not None:
            read[state] = number
    return read


def _by_pair(validator: Validator, table: Rewards | None) -> Iterator[tuple[tuple[State, Action], object]]:
    if not isinstance(table, Mapping | None):
        validator.fault("on_action", f"expected a mapping from (state, action) to rewards, not {table!r:.80}")
        return
    for keys, reward in flattened(table or {}):
        if pair := fields_of(keys, 2) or fields_of(keys[0], 2):
            yield (pair[0], pair[1]), reward
        else:
            validator.fault("on_action", f"expected (state, action) as a key, not {keys[0]!r}; R(s) goes in on_leaving")
