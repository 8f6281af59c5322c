"""The Markov chain that a policy makes: where it goes, how long it takes, and where it stays."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from math import gcd

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.linear.components import strong_components
from symdp.algebra.linear.least_norm import Vector
from symdp.algebra.numbers.quotient import ONE, ZERO, Element
from symdp.algebra.signs.conditions import any_of, has_sign
from symdp.analysis.arguments import Start, read_count, with_start
from symdp.analysis.chains.hitting import Hitting, hitting, times_to
from symdp.analysis.chains.induced_chain import Graph, InducedChain, discounted_visits, in_reach, total
from symdp.analysis.chains.on_policy import OnPolicyDistribution, on_policy
from symdp.analysis.end_components import closed_classes, marks_in_reach
from symdp.analysis.result import PolicyResult, Values, conditions_on
from symdp.analysis.tables import Value
from symdp.errors import LabelError
from symdp.model.labels import LabelMap, State, is_label
from symdp.model.mdp import MDP, Number, PolicyLike
from symdp.model.question import At, Question, instantiate

MAX_POWER = 10_000
MAX_SYMBOLIC_POWER = 100


class StateMatrix(Mapping[tuple[State, State], sympy.Expr]):
    """A matrix keyed by pairs of states, computed on access. ``matrix`` is all of it, over ``rows`` and ``columns``."""

    def __init__(
        self,
        walk: InducedChain,
        rows: Sequence[int],
        columns: Sequence[int],
        entry: Callable[[int, int], Value],
        lack: str = "",
    ) -> None:
        self.rows, self.columns = (tuple(walk.states[i] for i in side) for side in (rows, columns))
        self._index, self._sides, self._lack = LabelMap(walk.tables.index), (set(rows), set(columns)), lack
        self._entry = cache(lambda i, j: walk.tables.shown(entry(i, j)))

    def __getitem__(self, pair: tuple[State, State]) -> sympy.Expr:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise LabelError(f"expected a pair of states, not {pair!r}")
        for state, side in zip(pair, self._sides, strict=True):
            if self._index[state] not in side:
                raise LabelError(f"state {state!r} is {self._lack}")
        return self._entry(self._index[pair[0]], self._index[pair[1]])

    def __iter__(self) -> Iterator[tuple[State, State]]:
        return product(self.rows, self.columns)

    def __len__(self) -> int:
        return len(self.rows) * len(self.columns)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[object, ...]:
        return LabelMap, (dict(self), "pair of states")

    @property
    def matrix(self) -> sympy.ImmutableMatrix:
        return sympy.ImmutableMatrix(len(self.rows), len(self.columns), list(self.values()))


@dataclass(frozen=True)
class _OfChain(PolicyResult):
    @cached_property
    def _walk(self) -> InducedChain:
        return InducedChain(Question(self.mdp, (self.policy,), self.at))


@dataclass(frozen=True)
class AfterSteps(_OfChain):
    """``P[s, t]`` is the probability of being in t after ``steps`` steps from s, and ``distribution[t]`` that from
    the start. A terminal state returns to itself."""

    steps: int

    def _advanced(self, vector: Vector) -> Vector:
        for _ in range(self.steps):
            vector = self._walk.step(vector)
        return vector

    @cached_property
    def P(self) -> StateMatrix:
        every, row = range(len(self.mdp.states)), cache(lambda i: self._advanced({i: ONE}))
        return StateMatrix(self._walk, every, every, lambda i, j: row(i).get(j, ZERO))

    @cached_property
    def distribution(self) -> Values:
        return self._walk.by_state(self._advanced(self._walk.start))

    @cached_property
    def conditions(self) -> Boolean:
        return conditions_on(self._walk.whole_range, self._walk.symbols)


@dataclass(frozen=True)
class Successor(_OfChain):
    """``M[s, t]`` is Σ_k γ^k Pr(S_k = t | S_0 = s), so that v = M r. A terminal state returns to itself.

    At γ = 1 it is oo for a state of a closed class that s can reach.
    """

    @cached_property
    def M(self) -> StateMatrix:
        walk, every = self._walk, range(len(self.mdp.states))

        @cache
        def row(i: int) -> Mapping[int, Value]:
            reached = in_reach(walk.rows, [i])
            endless = reached & walk.recurrent if self.mdp.gamma == 1 else set()
            return {
                **walk.visits({i: ONE}, reached - endless, walk.tables.discount),
                **dict.fromkeys(endless, sympy.oo),
            }

        return StateMatrix(walk, every, every, lambda i, j: row(i).get(j, ZERO))

    @cached_property
    def conditions(self) -> Boolean:
        walk, usual = self._walk, _outline(self._walk.rows)
        whole = walk.range_where(lambda graph, _: self.mdp.gamma == 1 and _outline(graph) != usual)
        return conditions_on(whole, walk.symbols | self.mdp.gamma.free_symbols)


@dataclass(frozen=True)
class Chain(_OfChain):
    """Everything about the chain that ``policy`` makes, computed on access and right wherever ``conditions`` holds.

    A terminal state returns to itself, so it is a closed class of its own.
    """

    @cached_property
    def closed_classes(self) -> tuple[tuple[State, ...], ...]:
        """The sets of states that are never left, and within which each state leads to each other."""
        return tuple(tuple(self.mdp.states[i] for i in members) for members in self._walk.classes)

    @cached_property
    def transient(self) -> tuple[State, ...]:
        """The states in no closed class."""
        return tuple(self.mdp.states[i] for i in self._walk.transient)

    @cached_property
    def _cycles(self) -> tuple[dict[int, int], dict[int, int]]:
        return _periods(self._walk.rows)

    @cached_property
    def periods(self) -> Mapping[State, int | None]:
        """The greatest common divisor of the times at which a state can recur, or None if it cannot."""
        return LabelMap((state, self._cycles[0].get(i)) for i, state in enumerate(self.mdp.states))

    @cached_property
    def stationary(self) -> tuple[Values, ...]:
        """For each closed class, the d with d P = d that is 0 outside it. Every other solution mixes these."""
        return tuple(self._walk.by_state(self._walk.stationary(members)) for members in self._walk.classes)

    @cached_property
    def fundamental(self) -> StateMatrix:
        """N = (I - Q)^-1 over the transient states: ``[s, t]`` is the expected number of visits to t from s."""
        walk = self._walk
        row = cache(lambda i: walk.visits({i: ONE}, walk.transient))
        return StateMatrix(walk, walk.transient, walk.transient, lambda i, j: row(i)[j], "not transient")

    @property
    def successor(self) -> sympy.ImmutableMatrix:
        """The successor representation (I - γP)^-1, over ``mdp.states``."""
        return self.successor_table.M.matrix

    @cached_property
    def successor_table(self) -> Successor:
        """The same by pairs of states, as a result that prints and derives."""
        return Successor(self.mdp, self.policy, self.at)

    @cached_property
    def absorption(self) -> StateMatrix:
        """``[s, t]`` is the probability of ending up in the closed class of t, from s."""
        walk, transient = self._walk, set(self._walk.transient)
        class_of = {j: k for k, members in enumerate(walk.classes) for j in members}
        column = cache(lambda k: walk.totals(dict.fromkeys(walk.classes[k], ONE), transient))
        every = range(len(walk.states))
        return StateMatrix(walk, every, sorted(class_of), lambda i, j: column(class_of[j])[i], "in no closed class")

    @cached_property
    def episode_length(self) -> Values:
        """The expected steps until a state is terminal, or only returns to itself with reward 0. It may be oo."""
        return times_to(self._walk, self._walk.absorbed)

    @cached_property
    def visits(self) -> Values:
        """Σ_t γ^t Pr(S_t = s) from the start, for each state that is not terminal. At γ = 1 it may be oo."""
        walk = self._walk
        going = [i for i, state in enumerate(walk.states) if self.mdp.actions[state]]
        if self.mdp.gamma != 1:
            return walk.by_state(walk.visits(walk.start, walk.reached.intersection(going), walk.tables.discount), going)
        return walk.by_state({**walk.transient_visits, **dict.fromkeys(walk.recurrent & walk.reached, sympy.oo)}, going)

    @cached_property
    def on_policy(self) -> OnPolicyDistribution:
        """The undiscounted on-policy distribution from the start."""
        return on_policy(self._walk)

    @cached_property
    def limiting(self) -> Values | None:
        """The limit of Pr(S_t = s) from the start, or None if there is none.

        Without a start, it is None unless every start has the same limit.
        """
        walk = self._walk
        if self.mdp.start:
            return None if self._imbalances else walk.by_state(walk.long_run(walk.classes))
        return self.stationary[0] if len(walk.classes) == 1 == self._cycles[0][walk.classes[0][0]] else None

    @cached_property
    def _imbalances(self) -> list[Element]:
        """A class of period d settles only if the start feeds its d phases equally. Return the gaps that are not 0."""
        walk, (periods, depths) = self._walk, self._cycles
        gaps = []
        for members in walk.classes:
            if members[0] in walk.reached and periods[members[0]] > 1:
                first, *others = _phases(walk, {i: depths[i] for i in members}, periods[members[0]])
                gaps += [other - first for other in others if not walk.field.is_zero(other - first)]
        return gaps

    @cached_property
    def conditions(self) -> Boolean:
        """The parameters' range, without the values at which a lost transition changes any of the above."""
        walk, usual_periods = self._walk, self._cycles[0]

        def differs(graph: Graph, absorbed: set[int]) -> bool:
            return (_outline(graph), absorbed) != usual or not _periods(graph)[0].items() <= usual_periods.items()

        usual, needed = (_outline(walk.rows), walk.absorbed), list[Boolean]()
        if any(p.free_symbols for p in (self.mdp.start or {}).values()):
            needed += self._start_conditions()
        if self.mdp.start and walk.symbols and self._imbalances:
            needed.append(any_of(has_sign(walk.tables.shown(gap), -1, 1) for gap in self._imbalances))
        return conditions_on(walk.range_where(differs, *needed), walk.symbols | self.mdp.gamma.free_symbols)

    def _start_conditions(self) -> Iterator[Boolean]:
        """Shares of time need a start at which the episode is not over, and endless visits one that leads to them."""
        walk = self._walk
        if self._takes_time:
            yield from sympy.And.make_args(self.on_policy.conditions)
        counted = {c[0]: c[0] for c in walk.classes if self.mdp.gamma == 1 and self.mdp.actions[walk.states[c[0]]]}
        in_reach = marks_in_reach(walk.rows, counted)
        for first in walk.reached.intersection(counted):
            yield has_sign(walk.tables.shown(total(p for i, p in walk.start.items() if first in in_reach[i])), 1)

    @property
    def _takes_time(self) -> bool:
        """Whether any time is spent before the episode is over."""
        walk = self._walk
        return len(walk.ends) < len(walk.states) and bool(walk.reached - walk.ends)

    def after(self, steps: int) -> AfterSteps:
        """Return the n-step probabilities P^n, and the distribution of S_n."""
        most, setting = (MAX_SYMBOLIC_POWER, " with symbols") if self._walk.symbols else (MAX_POWER, "")
        return AfterSteps(self.mdp, self.policy, self.at, read_count(steps, "steps", most, setting))

    def hitting(self, targets: State | Collection[State]) -> Hitting:
        """Return the probability of reaching a state, or one of several, and the expected time that it takes."""
        alone = (is_label(targets) and targets in self.mdp.actions) or isinstance(targets, str)
        listed: Collection[object] = targets if isinstance(targets, Collection) and not alone else [targets]
        return hitting(self._walk, list(listed))


def chain(
    mdp: MDP, policy: PolicyLike = None, *, start: Start = None, at: At = None, gamma: Number | None = None
) -> Chain:
    """Return the Markov chain of a policy, a reward process or a MarkovChain, with all that can be asked of it.

    Parameters
    ----------
    mdp : MDP
        The model.
    policy : str, mapping or Policy
        The policy to follow. A model with no choices needs none.
    start : state or mapping, optional
        A state or a distribution, in place of the model's start.
    at, gamma : optional
        Values for some of the parameters, and for the discount.

    Returns
    -------
    Chain
        ``stationary``, ``absorption``, ``hitting(targets)``, ``after(steps)`` and the rest.

    Examples
    --------
    >>> from symdp import MarkovChain
    >>> weather = chain(MarkovChain({"sun": {"sun": "1 - a", "rain": "a"}, "rain": {"sun": "b", "rain": "1 - b"}}))
    >>> weather.stationary[0]["sun"], weather.hitting("rain").time["sun"]
    (b/(a + b), 1/a)
    """
    question = instantiate(with_start(mdp, start), policy, at=at, gamma=gamma)
    return Chain(question.mdp, question.policies[0], question.at)


def _outline(graph: Graph) -> object:
    """Return the closed classes, and which of them each state can reach."""
    classes = closed_classes(graph)
    return classes, marks_in_reach(graph, {members[0]: members[0] for members in classes})


def _periods(graph: Graph) -> tuple[dict[int, int], dict[int, int]]:
    """Return the period of each state that can recur, and each state's distance from the first of its class."""
    periods, depths = {}, {}
    for block in strong_components(graph):
        inside, queue, period = set(block), [block[0]], 0
        depths[block[0]] = 0
        for i in queue:
            for j in inside.intersection(graph[i]):
                if j not in depths:
                    depths[j] = depths[i] + 1
                    queue.append(j)
                period = gcd(period, depths[i] + 1 - depths[j])
        periods.update(dict.fromkeys(block if period else (), period))
    return periods, depths


def _phases(walk: InducedChain, depths: Mapping[int, int], period: int) -> list[Element]:
    """Return, for each k, the probability of ending up in a closed class with depth - time = k modulo its period."""
    transient = [i for i in walk.transient if i in walk.reached]
    pairs = product(transient, range(period))  # a state, and the time modulo the period
    rows = {(i, time): {(j, (time + 1) % period): p for j, p in walk.rows[i].items()} for i, time in pairs}
    start = {(i, 0): p for i, p in walk.start.items()}
    arrivals: list[list[Element]] = [[] for _ in range(period)]
    for j in depths.keys() & walk.start.keys():
        arrivals[depths[j] % period].append(walk.start[j])
    for (i, time), visits in discounted_visits(walk.field, rows, start).items():
        for j in depths.keys() & walk.rows[i].keys():
            arrivals[(depths[j] - time - 1) % period].append(visits * walk.rows[i][j])
    return list(map(total, arrivals))
