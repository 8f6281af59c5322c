"""Policies: π(a | s)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeAlias

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import normal
from symdp.errors import Fault, ModelError, SymdpError
from symdp.model.frozen import Frozen
from symdp.model.labels import Action, ByLabel, LabelMap, State, is_label, unknown
from symdp.model.ranges import (
    Assumptions,
    Distribution,
    Parameters,
    check_distributions,
    implied,
    read_assumptions,
    read_parameters,
    stated,
)
from symdp.model.validation import Path, Validator, listed, symbols_within
from symdp.syntax.numbers import Number

Choice: TypeAlias = Action | ByLabel[Number]
Choices = Mapping[State, Mapping[Action, sympy.Expr]]


class Policy(Frozen, Mapping[State, Mapping[Action, sympy.Expr]]):
    """The probability of each action in each state.

    Parameters
    ----------
    choices : mapping
        ``{s: a}`` or ``{s: {a: probability}}``.
    parameters : mapping or iterable, optional
        The ranges of symbols that only the policy has.
    assume : str or iterable of str
        Further inequalities between them.

    Examples
    --------
    >>> policy = Policy({"high": "search", "low": {"wait": "epsilon", "recharge": "1 - epsilon"}})
    >>> policy["low"]["recharge"], policy.action("high")
    (1 - epsilon, 'search')
    """

    parameters: Mapping[sympy.Symbol, sympy.Set] | None
    assume: tuple[Boolean, ...]
    _choices: Choices

    def __init__(
        self, choices: ByLabel[Choice], *, parameters: Parameters | None = None, assume: Assumptions = ()
    ) -> None:
        validator = Validator(symbols_within([listed(parameters), choices, listed(assume)]))
        declared, assumed = read_parameters(validator, parameters), read_assumptions(validator, assume)
        read = read_choices(validator, choices, "policy", (), stated(declared, assumed))
        validator.finish()
        self._fill(_choices=_frozen(read), parameters=declared, assume=assumed)

    @classmethod
    def _trusted(
        cls,
        choices: Choices,
        parameters: Mapping[sympy.Symbol, sympy.Set] | None = None,
        assume: tuple[Boolean, ...] = (),
    ) -> Policy:
        """Build a policy from probabilities that are known to be valid."""
        return cls.__new__(cls)._fill(_choices=_frozen(choices), parameters=parameters, assume=assume)

    def __getitem__(self, state: State) -> Mapping[Action, sympy.Expr]:
        return self._choices[state]

    def __contains__(self, state: object) -> bool:
        return state in self._choices

    def get(self, state: State, default: Any = None) -> Any:
        """Return the probabilities of the actions in a state, or a default if the policy lacks the state.

        Parameters
        ----------
        state : state
        default : optional

        Returns
        -------
        mapping from actions to sympy.Expr

        Examples
        --------
        >>> Policy({"high": "search"}).get("high")
        {'search': 1}
        """
        return self._choices.get(state, default)

    def __iter__(self) -> Iterator[State]:
        return iter(self._choices)

    def __len__(self) -> int:
        return len(self._choices)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping):
            return NotImplemented
        return dict(self) == {s: c if isinstance(c, Mapping) or not is_label(c) else {c: 1} for s, c in other.items()}

    def __hash__(self) -> int:
        return hash(frozenset((state, frozenset(choice.items())) for state, choice in self.items()))

    def __repr__(self) -> str:
        return f"Policy({ {s: self.action(s) if len(choice) == 1 else choice for s, choice in self.items()}!r})"

    @property
    def is_deterministic(self) -> bool:
        """Whether every state has one action."""
        return all(len(choice) == 1 for choice in self.values())

    def action(self, state: State) -> Action:
        """Return the action that the policy always takes in a state.

        Parameters
        ----------
        state : state

        Returns
        -------
        action
            A SymdpError is raised if the policy chooses at random there.

        Examples
        --------
        >>> Policy({"high": "search"}).action("high")
        'search'
        """
        first, *others = self[state]
        if others:
            raise SymdpError(f"in state {state!r} the policy chooses at random among {list(self[state])!r}")
        return first

    @cached_property
    def _probabilities(self) -> frozenset[sympy.Expr]:
        return frozenset(p for choice in self.values() for p in choice.values())

    @cached_property
    def symbols(self) -> frozenset[sympy.Symbol]:
        """The symbols in the probabilities."""
        return frozenset(symbol for p in self._probabilities for symbol in p.free_symbols)

    @cached_property
    def _conditions(self) -> list[Boolean]:
        return [*stated(self.parameters, self.assume), *implied(self._probabilities)]


def _frozen(choices: Choices) -> Choices:
    return LabelMap(
        (state, LabelMap(((a, p) for a, p in choice.items() if normal(p) is not sympy.S.Zero), "action"))
        for state, choice in choices.items()
    )


def deterministic(choices: Iterable[tuple[State, Action]]) -> Policy:
    return Policy._trusted({state: {action: sympy.S.One} for state, action in choices})


def uniform(actions: Mapping[State, tuple[Action, ...]]) -> Policy:
    return Policy._trusted({s: dict.fromkeys(a, sympy.Rational(1, len(a))) for s, a in actions.items() if a})


def tabulated(policy: object, actions: Mapping[State, tuple[Action, ...]], title: str) -> object:
    """Return a function's choice in each state that is not terminal, and any other policy as it is."""
    if not callable(policy) or isinstance(policy, Mapping):
        return policy
    choices = {}
    for state in (state for state, available in actions.items() if available):
        try:
            choices[state] = policy(state)
        except Exception as error:
            raise ModelError(Fault(f"{title}, state {state!r}", f"the function raised {error!r}")) from error
    return choices


def is_plain(policy: Policy, actions: Mapping[State, tuple[Action, ...]]) -> bool:
    """Say whether reading would change nothing: the policy takes one of the model's own actions in each state."""
    states = [state for state, own in actions.items() if own]
    if policy.parameters is not None or policy.assume or len(states) != len(policy):
        return False
    return all(
        state is own and len(choice) == 1 and any(a is b and p == 1 for a, p in choice.items() for b in actions[own])
        for (state, choice), own in zip(policy.items(), states, strict=True)
    )


def read_policy(
    policy: object,
    actions: Mapping[State, tuple[Action, ...]],
    symbols: Mapping[str, sympy.Symbol],
    conditions: list[Boolean],
    *,
    is_closed: bool,
) -> Policy:
    """Check a policy against a model's actions, symbols and conditions. ``is_closed`` refuses undeclared symbols."""
    table = tabulated(policy, actions, "policy")
    own = policy if isinstance(policy, Policy) else Policy._trusted({})
    validator = Validator(symbols_within([list(own.parameters or ()), own.assume, table]))
    validator.symbols |= symbols
    declared, assumed = read_parameters(validator, own.parameters), read_assumptions(validator, own.assume)
    validator.allowed = set(validator.symbols) if is_closed else None
    validator.remedy = "declare it under the model's parameters, or pass a Policy"
    choices = read_choices(validator, table, "policy", (), [*conditions, *stated(declared, assumed)])
    full = completed(validator, choices, actions, "policy", ())
    validator.finish()
    return Policy._trusted(full, declared, assumed)


def read_choices(validator: Validator, choices: object, title: str, path: Path, given: list[Boolean]) -> Choices:
    """Read ``{s: a}`` or ``{s: {a: probability}}``, and check each state's distribution."""
    if not isinstance(choices, Mapping):
        raise ModelError(*validator.faults, Fault(title, f"expected a mapping from states, not {choices!r}", path))
    validator.floats.survey(list(choice.values()) for choice in choices.values() if isinstance(choice, Mapping))
    read, distributions = {}, []
    for state, choice in choices.items():
        place, at = f"{title}, state {state!r}", (*path, state)
        if not isinstance(choice, Mapping):
            if not is_label(choice):
                validator.fault(place, f"expected an action or a mapping from actions to probabilities: {choice!r}", at)
            read[state] = {choice: sympy.S.One} if is_label(choice) else {}
            continue
        entries = validator.probabilities(choice, place, at)
        distributions.append(Distribution(place, [(p, at) for p in entries.values()]))
        read[state] = {action: p for action, p in entries.items() if p is not None}
    check_distributions(validator, distributions, given)
    return read


def completed(
    validator: Validator, choices: Choices, actions: Mapping[State, tuple[Action, ...]], title: str, path: Path
) -> Choices:
    """Check a policy against a model's actions; put both in the model's order and fill in states with no choice."""
    for state, choice in choices.items():
        if state not in actions:
            validator.fault(title, unknown("state", state, actions), (*path, state))
        elif actions[state]:
            for action in (a for a, p in choice.items() if a not in actions[state] and p != 0):
                validator.fault(f"{title}, state {state!r}", unknown("action", action, actions[state]), (*path, state))
    full = {}
    for state, available in actions.items():
        if available and state in choices:
            full[state] = {action: choices[state][action] for action in available if action in choices[state]}
        elif len(available) == 1:
            full[state] = {available[0]: sympy.S.One}
        elif available:
            validator.fault(f"{title}, state {state!r}", f"choose among {', '.join(map(repr, available))}", path)
    return full
