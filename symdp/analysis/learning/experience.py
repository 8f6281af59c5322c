"""Reading what a learner is given: episodes, a method and its settings, and a table to start from."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Literal, TypeAlias, get_args

import sympy

from symdp.algebra.numbers.field import Point
from symdp.algebra.signs.conditions import has_sign
from symdp.algebra.signs.domain import Domain
from symdp.analysis.arguments import read_count
from symdp.analysis.learning.estimation import listed_actions, read_episodes
from symdp.errors import LimitError, SymdpError
from symdp.model import ranges
from symdp.model.labels import Action, ByLabel, State, is_label, unknown
from symdp.model.mdp import Number
from symdp.model.policy import Choice, Choices, Policy, uniform
from symdp.model.question import At
from symdp.model.trajectory import Trajectory
from symdp.model.validation import Validator, name_of, symbols_within
from symdp.typeset.formula.from_sympy import formula_text

Method: TypeAlias = Literal["td", "monte_carlo", "first_visit", "sarsa", "expected_sarsa", "q_learning"]
Entry: TypeAlias = tuple[State] | tuple[State, Action]  # of the table: V(s) or Q(s, a)
TargetPolicy: TypeAlias = ByLabel[Choice] | Callable[[State], Choice] | str | None

MONTE_CARLO = ("monte_carlo", "first_visit")
CONTROL = ("sarsa", "expected_sarsa", "q_learning")

MAX_STEPS = 2_000
MAX_SYMBOLIC_STEPS = 60
MAX_ENTRIES = 100_000


@dataclass(frozen=True)
class Experience:
    """The arguments of ``learn``, read exactly. ``alpha`` is None for the sample average.

    ``last_actions`` holds the action that was chosen, but not yet taken, at the end of an episode, by its index.
    Expected SARSA follows ``policy``, or else is ``epsilon``-greedy in the current table.
    """

    episodes: tuple[Trajectory, ...]
    last_actions: Mapping[int, Action]
    method: Method
    alpha: sympy.Expr | None
    gamma: sympy.Expr
    n: int
    lam: sympy.Expr | None
    actions: Mapping[State, tuple[Action, ...]]  # a terminal state has none
    initial: Mapping[Entry, sympy.Expr]
    policy: Choices | None
    epsilon: sympy.Expr | None
    at: Point

    @property
    def rates(self) -> dict[str, sympy.Expr]:
        """The settings that lie between 0 and 1, by name."""
        rates = {"alpha": self.alpha, "gamma": self.gamma, "lambda": self.lam, "epsilon": self.epsilon}
        return {name: rate for name, rate in rates.items() if rate is not None}

    @property
    def chances(self) -> list[sympy.Expr]:
        return [p for choice in (self.policy or {}).values() for p in choice.values()]

    @property
    def numbers(self) -> set[sympy.Expr]:
        rewards = (reward for episode in self.episodes for reward in episode.rewards)
        return {*self.rates.values(), *rewards, *self.initial.values(), *self.chances}

    @property
    def domain(self) -> Domain:
        rates = [part for rate in self.rates.values() for part in (rate, 1 - rate)]
        moving = [] if self.alpha is None or not self.alpha.free_symbols else [has_sign(self.alpha, 1)]
        conditions = [*ranges.implied([*rates, *self.chances], self.numbers), *moving]
        return Domain({symbol for number in self.numbers for symbol in number.free_symbols}, conditions)


class _Numbers:
    """Reads each number against one table of symbols, and puts in the values ``at``."""

    def __init__(self, given: object, at: At, gamma: Number | None) -> None:
        if not isinstance(at or {}, Mapping):
            raise SymdpError(f"at: expected a mapping from parameters to values, not {at!r:.80}")
        if gamma is not None and "gamma" in map(name_of, at or ()):
            raise SymdpError("gamma: the discount is given twice, as gamma and in at")
        at = at if gamma is None else {**(at or {}), "gamma": gamma}
        self._validator, self._seen = Validator(symbols_within([given, at])), set[sympy.Symbol]()
        self.at: Point = {}
        self.at = {self._symbol(key): self(value, name_of(key)) for key, value in (at or {}).items()}
        self._seen.clear()

    def _symbol(self, key: object) -> sympy.Symbol:
        return self._validator.symbols.setdefault(name_of(key), sympy.Symbol(name_of(key)))

    def __call__(self, value: object, place: str) -> sympy.Expr:
        try:
            number = self._validator.read(value)
            self._seen |= number.free_symbols
            return self._validator.read(number.xreplace(dict(self.at)))
        except SymdpError as error:
            raise type(error)(f"{place}: {error}") from None

    def rate(self, value: object, place: str) -> sympy.Expr:
        rate = self(value, place)
        if not Domain((), [has_sign(rate, 0, 1), has_sign(1 - rate, 0, 1)]).may():
            raise SymdpError(f"{place}: {formula_text(rate)} is not in [0, 1]")
        return rate

    def finish(self) -> None:
        for symbol in self.at.keys() - self._seen:
            raise SymdpError(f"at: {unknown('parameter', name_of(symbol), sorted(map(name_of, self._seen)))}")


def read_experience(
    episodes: Iterable[Iterable[object]],
    method: Method,
    *,
    alpha: Number,
    initial: Number | ByLabel[object],
    actions: Iterable[Action] | ByLabel[Iterable[Action]] | None,
    policy: TargetPolicy,
    n: int | None,
    lam: Number | None,
    at: At,
    gamma: Number | None,
) -> Experience:
    _check_settings(method, policy, n, lam)
    walks, last_actions = _read_walks(episodes)
    number = _Numbers([alpha, lam, initial, policy, [walk.rewards for walk in walks]], at, gamma)
    walks = tuple(Trajectory._trusted(w.states, w.actions, (number(r, "reward") for r in w.rewards)) for w in walks)
    taken = [step[:2] for walk in walks for step in walk.steps]
    taken += [(walks[k].states[-1], action) for k, action in last_actions.items()]
    states = dict.fromkeys(state for walk in walks for state in walk.states)
    given = _given_entries(initial, method in CONTROL, states, number) if isinstance(initial, Mapping) else {}
    offered = _offered(states, taken, given, actions)
    entries: list[Entry] = [(state,) for state, some in offered.items() if some]
    if method in CONTROL:
        entries = [(state, action) for state, some in offered.items() for action in some]
    default = number(0 if isinstance(initial, Mapping) else initial, "initial")

    epsilon, choices = None, None
    if isinstance(policy, str) and policy.endswith("greedy"):
        epsilon = number.rate(policy.removesuffix("greedy").removesuffix("-") or 0, "policy, epsilon")
    elif policy is not None:
        choices = _read_policy(policy, offered, number)
    experience = Experience(
        walks,
        last_actions,
        method,
        None if isinstance(alpha, str) and alpha.replace(" ", "").lower() == "1/n" else number.rate(alpha, "alpha"),
        number.rate("gamma", "gamma"),
        n or 1,
        None if lam is None else number.rate(lam, "lam"),
        offered,
        {entry: given.get(entry, given.get(entry[:1], default)) for entry in entries},
        choices,
        epsilon,
        number.at,
    )
    number.finish()
    most = MAX_SYMBOLIC_STEPS if experience.domain.symbols else MAX_STEPS
    if len(taken) > most:
        raise LimitError(f"episodes: the limit is {MAX_STEPS:,} steps in all, or {MAX_SYMBOLIC_STEPS} with symbols")
    if experience.alpha is None and lam is not None:
        raise SymdpError("alpha: the sample average 1/n does not go with lam; give a constant step size")
    return experience


def _check_settings(method: Method, policy: TargetPolicy, n: int | None, lam: Number | None) -> None:
    if method not in get_args(Method):
        raise SymdpError(unknown("method", method, get_args(Method)))
    if n is not None and read_count(n, "n") == 0:
        raise SymdpError("n: a return looks at least 1 step ahead")
    if n is not None and lam is not None:
        raise SymdpError("give n for n-step returns or lam for traces, not both")
    if n not in (None, 1) and method not in ("td", "sarsa", "expected_sarsa"):
        raise SymdpError(f"n goes with td, sarsa and expected_sarsa, not with {method}")
    if lam is not None and method not in ("td", "sarsa"):
        raise SymdpError(f"lam goes with td and sarsa, not with {method}")
    if method == "expected_sarsa" and policy is None:
        raise SymdpError("expected_sarsa averages over a policy: give its probabilities, 'uniform' or '0.1-greedy'")
    if method != "expected_sarsa" and policy is not None:
        raise SymdpError(f"policy goes with expected_sarsa; {method} needs only the episodes")


def _read_walks(episodes: Iterable[Iterable[object]]) -> tuple[tuple[Trajectory, ...], dict[int, Action]]:
    """Read the episodes. One may end with an action, as SARSA's S, A, R, S', A' does."""
    last_actions: dict[int, Action] = {}

    def up_to_last_state(k: int, episode: Iterable[object]) -> Iterable[object]:
        if isinstance(episode, list | tuple) and len(episode) % 3 == 2 and len(episode) > 2 and is_label(episode[-1]):
            *episode, last_actions[k] = episode
        return episode

    if isinstance(episodes, Iterable) and not isinstance(episodes, str | bytes | Mapping | Trajectory):
        episodes = [up_to_last_state(*pair) for pair in enumerate(islice(episodes, MAX_STEPS + 1))]
    return read_episodes(episodes, MAX_STEPS), last_actions


def _given_entries(
    initial: ByLabel[object], control: bool, states: Mapping[State, None], number: _Numbers
) -> dict[Entry, sympy.Expr]:
    """Read {s: value}, and for action values also {(s, a): value} and {s: {a: value}}."""
    given: dict[Entry, object] = {}
    for key, value in initial.items():
        if control and isinstance(value, Mapping):
            given |= {(key, action): number for action, number in value.items()}
        elif control and key not in states and isinstance(key, tuple) and len(key) == 2:
            given[key] = value
        else:
            given[key,] = value
    by_text = {str(state).casefold(): state for state in states}
    for state in (entry[0] for entry in given if entry[0] not in states):  # a table may list states that go unvisited
        if isinstance(state, tuple) and state[:1] and state[0] in states:
            raise SymdpError(f"initial: this method learns a value for each state, and {state!r} is none")
        if (text := str(state).casefold()) in by_text:
            raise SymdpError(f"initial: the episodes have no state {state!r} (did you mean {by_text[text]!r}?)")
    return {entry: number(value, f"initial, {', '.join(map(repr, entry))}") for entry, value in given.items()}


def _offered(
    states: Iterable[State],
    taken: list[tuple[State, Action]],
    given: Mapping[Entry, sympy.Expr],
    actions: Iterable[Action] | ByLabel[Iterable[Action]] | None,
) -> dict[State, tuple[Action, ...]]:
    """Return each state's actions. One that is never left is terminal, unless it is given a value other than 0."""
    pairs = [*taken, *(entry for entry in given if len(entry) == 2)]
    acting = {state for state, _ in taken} | {entry[0] for entry, value in given.items() if value != 0}
    own = {state: listed_actions(some) for state, some in actions.items()} if isinstance(actions, Mapping) else {}
    seen = tuple(dict.fromkeys(action for _, action in pairs))
    usual = seen if actions is None or isinstance(actions, Mapping) else listed_actions(actions)
    every = dict.fromkeys([*states, *(entry[0] for entry in given)])
    offered = {state: own.get(state, usual) if state in acting else () for state in every}
    if sum(map(len, offered.values())) > MAX_ENTRIES:
        raise LimitError(f"the table would have over {MAX_ENTRIES:,} entries; give the actions of each state")
    for state in own.keys() - every:
        raise SymdpError(f"actions: {unknown('state', state, every)}")
    for state, action in pairs:
        if state in acting and action not in offered[state]:
            raise SymdpError(f"actions: {action!r} is used in state {state!r}, but it is not listed")
    return offered


def _read_policy(policy: TargetPolicy, offered: Mapping[State, tuple[Action, ...]], number: _Numbers) -> Choices:
    if policy == "uniform":
        return uniform(offered)
    if callable(policy):
        policy = {state: policy(state) for state, some in offered.items() if some}
    if not isinstance(policy, Mapping):
        raise SymdpError(f"policy: expected a mapping, a function, 'uniform' or '0.1-greedy', not {policy!r:.80}")
    choices = {state: {some[0]: sympy.S.One} for state, some in offered.items() if len(some) == 1}
    for state, choice in Policy(policy).items():
        for action in choice:
            if offered.get(state) and action not in offered[state]:
                cause = unknown("action", action, offered[state])
                raise SymdpError(f"policy, state {state!r}: {cause}; if it is meant, list it in actions")
        choices[state] = {action: number.rate(p, f"policy, state {state!r}") for action, p in choice.items()}
    return choices
