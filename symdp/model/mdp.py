"""The finite Markov decision process (Sutton & Barto, section 3.1)."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.collector import collector_paused
from symdp.algebra.numbers.field import normal
from symdp.errors import LabelError, SymdpError
from symdp.model import ranges
from symdp.model.dynamics import Dynamics, Outcome, Transition
from symdp.model.frozen import Frozen
from symdp.model.labels import Action, ByLabel, LabelMap, State, unknown
from symdp.model.policy import Choice, Policy, is_plain, read_policy, uniform
from symdp.model.ranges import Assumptions, Parameters
from symdp.model.reading.definition import read_definition
from symdp.model.reading.rows import Columns
from symdp.model.validation import Validator, name_of, symbols_within
from symdp.syntax.numbers import Number as Number

if TYPE_CHECKING:
    import networkx

gamma = sympy.Symbol("gamma")

Transitions: TypeAlias = Iterable[Any]  # as rows, mappings, DataFrames and matrices all are
PolicyLike: TypeAlias = Policy | ByLabel[Choice] | Callable[[Any], Choice] | str | None

_UNSAID: Any = object()  # None is a label like any other


class MDP(Frozen):
    """A finite Markov decision process. It is immutable, and a ModelError lists every fault in its arguments.

    Parameters
    ----------
    transitions : iterable or mapping
        Rows (state, action, next state, probability, reward); a DataFrame, dicts or named tuples with such columns;
        or ``{state: {action: [(probability, next state, reward), ...]}}``. A row or an outcome may end with
        Gymnasium's flag ``done``.
    rewards : mapping, optional
        Rewards kept apart, by ``s`` (paid on leaving it), ``(s, a)`` or ``(s, a, s')``. Rows then have none, and
        outcomes are (probability, next state) or ``{next state: probability}``.
    terminal : iterable of states
        The states that end an episode, and are worth 0.
    gamma : number
        The discount; a symbol unless given.
    parameters : mapping or iterable, optional
        Each symbol with its range, such as ``{"p": "(0, 1)"}``. Any other name is then an error.
    assume : str or iterable of str
        Further inequalities between the parameters.
    start : state or mapping, optional
        Where episodes start, or the probability of starting in each state.
    policies : mapping, optional
        Policies by name.
    states : iterable, optional
        The order of the states, which is otherwise that of the rows with terminal states last.
    cells : mapping, optional
        The (row, column) of each state on a grid.
    objective : {"maximize", "minimize"}, optional
        With "minimize" the rewards are costs, in every question. It is "maximize" unless a column is titled cost.
    aliases : mapping, optional
        Other names for states and actions, as ``{alias: label}``. They do not count when models are compared.

    Examples
    --------
    >>> mdp = MDP([("s", "try", "done", "p", 1), ("s", "try", "s", "1 - p", 0)], terminal=["done"])
    >>> mdp.states, mdp.actions["s"], mdp.r("s", "try"), mdp.p("s", state="s", action="try")
    (('s', 'done'), ('try',), p, 1 - p)
    """

    # These define a model, and are what is pickled and compared
    terminal: tuple[State, ...]
    gamma: sympy.Expr
    parameters: Mapping[sympy.Symbol, sympy.Set] | None
    assume: tuple[Boolean, ...]
    start: Mapping[State, sympy.Expr] | None
    policies: Mapping[str, Policy]
    cells: Mapping[State, tuple[int, int]] | None
    objective: str = "maximize"  # the defaults serve pickles that lack these two
    aliases: Mapping[str, State | Action] = LabelMap({}, "alias")
    _dynamics: Dynamics

    _columns: ClassVar[Columns] = ("state", "action", "next state", "probability", "reward")

    @collector_paused()
    def __init__(
        self,
        transitions: Transitions,
        rewards: Iterable[Any] | None = None,
        *,
        terminal: Iterable[State] = (),
        gamma: Number = gamma,
        parameters: Parameters | None = None,
        assume: Assumptions = (),
        start: State | ByLabel[Number] | None = None,
        policies: Mapping[str, PolicyLike] | None = None,
        states: Iterable[State] | None = None,
        cells: ByLabel[tuple[int, int]] | None = None,
        objective: str | None = None,
        aliases: ByLabel[State | Action] | None = None,
    ) -> None:
        given = transitions, rewards, terminal, gamma, parameters, assume
        self._fill(**read_definition(self._columns, *given, start, policies, states, cells, objective, aliases))

    def _changed(self, **attributes: object) -> Self:
        """Return a copy with other defining attributes, which the caller knows to be valid."""
        return object.__new__(type(self))._fill(**self.__getstate__() | attributes)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in MDP.__annotations__ if name != "_columns"}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, MDP):
            return NotImplemented
        ordered = list(self.actions.items()) == list(other.actions.items())
        mine, theirs = ({**model.__getstate__(), "aliases": None} for model in (self, other))  # only spellings
        return ordered and type(self) is type(other) and mine == theirs

    def __hash__(self) -> int:
        return hash((self.states, self.gamma))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with {len(self.states)} states, gamma = {self.gamma}>"

    @cached_property
    def states(self) -> tuple[State, ...]:
        """All states, terminal ones too."""
        return tuple(self._dynamics)

    @cached_property
    def actions(self) -> Mapping[State, tuple[Action, ...]]:
        """The actions of each state. A terminal state has none."""
        return LabelMap((state, tuple(choices)) for state, choices in self._dynamics.items())

    @cached_property
    def transitions(self) -> tuple[Transition, ...]:
        """The rows of the table, with repeated ones added up and impossible ones left out."""
        return tuple(
            Transition(state, action, next_state, p, r)
            for state, choices in self._dynamics.items()
            for action, outcomes in choices.items()
            for p, next_state, r in outcomes
        )

    @cached_property
    def graph(self) -> networkx.MultiDiGraph[Any]:
        """The frozen state graph: an edge for each row, with its ``action``, ``probability`` and ``reward``."""
        import networkx

        graph: networkx.MultiDiGraph[Any] = networkx.MultiDiGraph()
        if None in self._dynamics:
            raise SymdpError("networkx cannot hold a state called None")
        graph.add_nodes_from((state, {"terminal": not actions}) for state, actions in self.actions.items())
        for state, action, next_state, p, r in self.transitions:
            graph.add_edge(state, next_state, action=action, probability=p, reward=r)
        networkx.freeze(graph)
        return graph

    @cached_property
    def _numbers(self) -> tuple[set[sympy.Expr], set[sympy.Expr]]:
        """The distinct probabilities, and the distinct rewards."""
        every = [outcome for row in self._dynamics.values() for outcomes in row.values() for outcome in outcomes]
        # Equal values are mostly one object, and sympy's hash is slow.
        return set({id(p): p for p, _, _ in every}.values()), set({id(r): r for _, _, r in every}.values())

    @cached_property
    def symbols(self) -> tuple[sympy.Symbol, ...]:
        """The symbols in the discount, the probabilities and the rewards, by name."""
        values = (self.gamma, *self._numbers[0], *self._numbers[1])
        found = {symbol for value in values if not value.is_Rational for symbol in value.free_symbols}
        return tuple(sorted(found, key=name_of))

    @cached_property
    def _known_symbols(self) -> dict[str, sympy.Symbol]:
        """Every symbol by name, also those of the named policies, the start and the declarations alone."""
        elsewhere = symbols_within([list(self.parameters or ()), self.assume, self.start])
        of_policies = (symbol for policy in self.policies.values() for symbol in policy.symbols)
        return {name_of(symbol): symbol for symbol in sorted({*self.symbols, *elsewhere, *of_policies}, key=name_of)}

    @cached_property
    def _conditions(self) -> list[Boolean]:
        """All that restricts the parameters, except the discount's own range."""
        probabilities, rewards = self._numbers
        implied = ranges.implied([*probabilities, *(self.start or {}).values()], [*rewards, self.gamma])
        return [*ranges.stated(self.parameters, self.assume), *implied]

    def outcomes(self, state: State, action: Action = _UNSAID) -> tuple[Outcome, ...]:
        """Return what can follow an action.

        Parameters
        ----------
        state : state
        action : action, optional
            It may be left out where there is no choice.

        Returns
        -------
        tuple of (probability, next_state, reward)

        Examples
        --------
        >>> from symdp.catalog import recycling_robot
        >>> recycling_robot().outcomes("high", "wait")
        (Outcome(probability=1, next_state='high', reward=r_wait),)
        """
        actions = self.actions[state]
        if action is _UNSAID and len(actions) == 1:
            action = actions[0]
        if action not in actions:
            cause = "name an action" if action is _UNSAID else unknown("action", action, actions)
            raise LabelError(f"state {state!r}: {cause if actions else 'a terminal state has no actions'}")
        return self._dynamics[state][action]

    def p(
        self, next_state: State, reward: Number | None = None, *, state: State, action: Action = _UNSAID
    ) -> sympy.Expr:
        """Return p(s', r | s, a) (eq. 3.2), or p(s' | s, a) (eq. 3.4) when there is no reward.

        Parameters
        ----------
        next_state : state
        reward : number, optional
        state : state
        action : action, optional
            It may be left out where there is no choice.

        Returns
        -------
        sympy.Expr

        Examples
        --------
        >>> from symdp.catalog import recycling_robot
        >>> recycling_robot().p("high", -3, state="low", action="search")
        1 - beta
        """
        outcomes = self._arriving(state, action, next_state)
        if reward is not None:
            paid = Validator(self._known_symbols.values()).read(reward)
            outcomes = [outcome for outcome in outcomes if normal(outcome.reward - paid) == 0]
        return sympy.Add(*(outcome.probability for outcome in outcomes))

    def r(self, state: State, action: Action = _UNSAID, next_state: State = _UNSAID) -> sympy.Expr:
        """Return the expected reward r(s, a) (eq. 3.5), or r(s, a, s') (eq. 3.6).

        Parameters
        ----------
        state : state
        action : action, optional
            It may be left out where there is no choice.
        next_state : state, optional

        Returns
        -------
        sympy.Expr

        Examples
        --------
        >>> from symdp.catalog import recycling_robot
        >>> recycling_robot().r("low", "search", "high")
        -3
        """
        if next_state is _UNSAID:
            return normal(sympy.Add(*(p * r for p, _, r in self.outcomes(state, action))))
        outcomes = self._arriving(state, action, next_state)
        chance = normal(sympy.Add(*(p for p, _, _ in outcomes)))
        if chance == 0:
            raise SymdpError(f"r(s, a, s') is undefined: this action never leads from {state!r} to {next_state!r}")
        return normal(sympy.Add(*(p * r for p, _, r in outcomes)) / chance)

    def _arriving(self, state: State, action: Action, next_state: State) -> list[Outcome]:
        self.actions[next_state]  # refuses a mistyped state
        return [outcome for outcome in self.outcomes(state, action) if outcome.next_state == next_state]

    def P(self, action: Action = _UNSAID) -> sympy.ImmutableMatrix:
        """Return P^a over ``states``. A terminal state returns to itself; a state without the action has zeros.

        Parameters
        ----------
        action : action, optional
            It may be left out where there is no choice.

        Returns
        -------
        sympy.ImmutableMatrix

        Examples
        --------
        >>> from symdp.catalog import recycling_robot
        >>> recycling_robot().P("recharge").tolist()
        [[0, 0], [1, 0]]
        """
        return self._matrices(self._always(action))[0]

    def R(self, action: Action = _UNSAID) -> sympy.ImmutableMatrix:
        """Return R^a, the column of r(s, a) over ``states``, with 0 where a state lacks the action.

        Parameters
        ----------
        action : action, optional
            It may be left out where there is no choice.

        Returns
        -------
        sympy.ImmutableMatrix

        Examples
        --------
        >>> from symdp.catalog import recycling_robot
        >>> recycling_robot().R("wait").T
        Matrix([[r_wait, r_wait]])
        """
        return self._matrices(self._always(action))[1]

    def P_pi(self, policy: PolicyLike) -> sympy.ImmutableMatrix:
        """Return P_π, the transition matrix under a policy.

        Parameters
        ----------
        policy : str, mapping, function or Policy
            Anything that :meth:`policy` takes.

        Returns
        -------
        sympy.ImmutableMatrix

        Examples
        --------
        >>> from symdp.catalog import recycling_robot
        >>> recycling_robot().P_pi("careful").tolist()
        [[alpha, 1 - alpha], [1, 0]]
        """
        return self._matrices(self.policy(policy))[0]

    def r_pi(self, policy: PolicyLike) -> sympy.ImmutableMatrix:
        """Return r_π, the column of expected rewards under a policy.

        Parameters
        ----------
        policy : str, mapping, function or Policy
            Anything that :meth:`policy` takes.

        Returns
        -------
        sympy.ImmutableMatrix

        Examples
        --------
        >>> from symdp.catalog import recycling_robot
        >>> recycling_robot().r_pi("careful").T
        Matrix([[r_search, 0]])
        """
        return self._matrices(self.policy(policy))[1]

    def _always(self, action: Action) -> Mapping[State, Mapping[Action, sympy.Expr]]:
        if action is _UNSAID:
            return self.policy(None)
        choices = {state: {action: sympy.S.One} for state, actions in self.actions.items() if action in actions}
        if not choices:
            raise LabelError(unknown("action", action, {a: None for actions in self.actions.values() for a in actions}))
        return choices

    def _matrices(
        self, choices: Mapping[State, Mapping[Action, sympy.Expr]]
    ) -> tuple[sympy.ImmutableMatrix, sympy.ImmutableMatrix]:
        index = {state: i for i, state in enumerate(self.states)}
        matrix, rewards = sympy.zeros(len(index)), sympy.zeros(len(index), 1)
        for state in self.terminal:
            matrix[index[state], index[state]] = 1
        for state, choice in choices.items():
            for action, weight in choice.items():
                for p, next_state, r in self.outcomes(state, action):
                    matrix[index[state], index[next_state]] += weight * p
                    rewards[index[state]] += weight * p * r
        return matrix.applyfunc(normal).as_immutable(), rewards.applyfunc(normal).as_immutable()

    def policy(self, policy: PolicyLike = None) -> Policy:
        """Return a policy over all the states that are not terminal, checked against the model.

        Parameters
        ----------
        policy : str, mapping, function or Policy, optional
            A name in ``policies``, "uniform", ``{s: a}``, ``{s: {a: probability}}``, or a function that gives either
            for a state. None will do where no state has a choice.

        Returns
        -------
        Policy

        Examples
        --------
        >>> from symdp.catalog import recycling_robot
        >>> recycling_robot().policy(lambda state: "wait")
        Policy({'high': 'wait', 'low': 'wait'})
        """
        if isinstance(policy, str):
            if policy not in self.policies and policy != "uniform":
                raise LabelError(unknown("policy", policy, dict.fromkeys([*self.policies, "uniform"])))
            return self.policies[policy] if policy in self.policies else uniform(self.actions)
        if policy is None:
            if any(len(actions) > 1 for actions in self.actions.values()):
                names = ", ".join(map(repr, dict.fromkeys([*self.policies, "uniform"])))
                raise SymdpError(f"this model has choices, so give a policy; those with a name are {names}")
            return uniform(self.actions)
        if isinstance(policy, Policy) and is_plain(policy, self.actions):
            return policy
        is_closed = self.parameters is not None
        return read_policy(policy, self.actions, self._known_symbols, self._conditions, is_closed=is_closed)
