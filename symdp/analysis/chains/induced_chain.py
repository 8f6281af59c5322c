"""The Markov chain that a policy makes, over an exact field: what the questions about chains share."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.linear.least_norm import Vector, combination
from symdp.algebra.linear.solving import solve_fixed_point
from symdp.algebra.numbers.field import Field
from symdp.algebra.numbers.quotient import ONE, ZERO, Element, dot
from symdp.algebra.signs.domain import Domain
from symdp.analysis.boundary import Boundary, Zeros, ends_of
from symdp.analysis.end_components import closed_classes
from symdp.analysis.result import Values
from symdp.analysis.tables import Tables, Value
from symdp.errors import SymdpError
from symdp.model.labels import LazyMap
from symdp.model.question import Question

Graph = Sequence[Collection[int]]

_Node = TypeVar("_Node")


def in_reach(graph: Graph, sources: Iterable[int]) -> set[int]:
    """Return the sources, and every state that they lead to."""
    reached = set(sources)
    pending = list(reached)
    while pending:
        new = [j for j in graph[pending.pop()] if j not in reached]
        reached.update(new)
        pending += new
    return reached


def discounted_visits(
    field: Field, rows: Mapping[_Node, Mapping[_Node, Element]], start: Mapping[_Node, Element], discount: Element = ONE
) -> dict[_Node, Element]:
    """Return the d with d = start + discount · d P, over the states that have ``rows``. A step to another one ends."""
    place = {i: k for k, i in enumerate(rows)}
    columns: list[dict[int, Element]] = [{} for _ in place]
    for k, row in enumerate(rows.values()):
        for j in row.keys() & place.keys():
            columns[place[j]][k] = row[j]
    solved = solve_fixed_point(field, discount, columns, [start.get(i, ZERO) for i in place])
    return dict(zip(place, solved, strict=True))


class InducedChain:
    """``rows[i][j]`` is the probability of a step from state i to state j. A terminal state returns to itself.

    ``ends`` are the terminal states. ``absorbed`` adds those that only return to themselves with reward 0: they have
    the same value, but time goes on in them. The graph is the one that holds wherever no probability is 0.
    """

    def __init__(self, question: Question) -> None:
        self.question, self.mdp, (self.policy,) = question, question.mdp, question.policies
        self.boundary = Boundary(question)
        others = (*self.policy._probabilities, *(self.mdp.start or {}).values())
        self.tables = Tables(self.mdp, others, self.boundary.impossible)
        self.field, self.states = self.tables.field, self.mdp.states
        self.rows = [step.successors or {i: ONE} for i, step in enumerate(self.tables.chain(self.policy))]
        self.ends = {self.tables.index[state] for state in self.mdp.terminal}
        self.absorbed = ends_of(self.boundary.support())
        self.classes = closed_classes(self.rows)
        self.recurrent = {i for members in self.classes for i in members}
        self.transient = [i for i in range(len(self.states)) if i not in self.recurrent]

    @cached_property
    def start(self) -> Vector:
        """The model's start; without one, each state that is not terminal is equally likely."""
        if self.mdp.start:
            return {self.tables.index[state]: self.field.element(p) for state, p in self.mdp.start.items()}
        going = [i for i in range(len(self.states)) if i not in self.ends]
        if not going:
            raise SymdpError("every state is terminal, so there is nowhere to start; give a start")
        return dict.fromkeys(going, ONE / len(going))

    @cached_property
    def reached(self) -> set[int]:
        return in_reach(self.rows, self.start)

    def visits(self, start: Vector, within: Iterable[int], discount: Element = ONE) -> Vector:
        """Return Σ_t discount^t Pr(S_t = j) for each j within a set, counted until the set is left."""
        return discounted_visits(self.field, {i: self.rows[i] for i in within}, start, discount)

    def totals(self, paid: Vector, within: Collection[int]) -> list[Element]:
        """Return the expected sum of what each state pays, up to and including the first one outside a set."""
        rows = [row if i in within else {} for i, row in enumerate(self.rows)]
        return solve_fixed_point(self.field, ONE, rows, [paid.get(i, ZERO) for i in range(len(rows))])

    def step(self, distribution: Vector) -> Vector:
        """Return d P."""
        return combination((weight, self.rows[i]) for i, weight in distribution.items())

    def stationary(self, members: list[int]) -> Vector:
        """Return a closed class's d = d P: the shares of the visits in a round trip from one of its states."""
        return normalised({members[0]: ONE, **self.visits(self.rows[members[0]], members[1:])})

    @cached_property
    def transient_visits(self) -> Vector:
        return self.visits(self.start, (i for i in self.transient if i in self.reached))

    def long_run(self, classes: Iterable[list[int]]) -> Vector:
        """Return the share of all time that is spent in each state of some closed classes, from the start."""
        arrivals = self.step(self.transient_visits)
        shares: dict[int, Element] = {}
        for members in classes:
            if members[0] in self.reached:
                chance = total(part.get(i, ZERO) for i in members for part in (self.start, arrivals))
                shares |= {i: chance * d for i, d in self.stationary(members).items()}
        return shares

    def by_state(self, vector: Mapping[int, Value], among: Iterable[int] | None = None) -> Values:
        """Return a vector as the user sees it, with 0 for a state that it lacks."""
        numbers = range(len(self.states)) if among is None else among
        return LazyMap(((self.states[i], vector.get(i, ZERO)) for i in numbers), self.tables.shown)

    def graph(self, zeros: Zeros) -> tuple[Graph, set[int]]:
        """Return the successors of each state, and the absorbed ones, where some factors of the probabilities are 0."""
        support = self.boundary.support(zeros)
        taken = (self.boundary.taken(state, zeros) for state in self.states)
        graph = [{j for a in actions for j, _ in support[i][a]} or {i} for i, actions in enumerate(taken)]
        return graph, ends_of(support)

    @cached_property
    def symbols(self) -> frozenset[sympy.Symbol]:
        """The symbols of the chain and of its start."""
        taken = (self.mdp.outcomes(state, action) for state, choice in self.policy.items() for action in choice)
        numbers = {*(p for outcomes in taken for p, _, _ in outcomes), *(self.mdp.start or {}).values()}
        return self.policy.symbols.union(*(p.free_symbols for p in numbers))

    @cached_property
    def whole_range(self) -> Boolean:
        """Where the symbols range, those of the start too."""
        return Domain((), [self.question.domain.condition, *self.mdp._conditions]).condition

    def range_where(self, differs: Callable[[Graph, set[int]], object], *needed: Boolean) -> Boolean:
        """Return the parameters' range, less the values at which the graph and absorbed states make an answer
        differ, and less those at which something ``needed`` fails."""
        boundary = self.boundary
        exceptions = boundary.exceptions(boundary.factors, lambda zeros: differs(*self.graph(zeros)))
        domain = Domain((), [boundary.avoiding(exceptions), self.whole_range])
        return domain.where(*(part for part in needed if domain.may(~part))).condition


def total(values: Iterable[Element]) -> Element:
    return dot((ONE, value) for value in values)


def normalised(weights: Vector) -> Vector:
    scale = ONE / total(weights.values())
    return {i: weight * scale for i, weight in weights.items()}
