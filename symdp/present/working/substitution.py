"""Solving a policy's Bellman equations as by hand: what is known first, then symmetry, then substitution."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.linear.components import strong_components
from symdp.algebra.numbers.field import normal
from symdp.analysis.result import Values
from symdp.model.labels import State
from symdp.present.parts.values import equalities
from symdp.present.parts.words import Words
from symdp.present.working.derivation import Step
from symdp.present.working.writing import LINE, Choice, Writer, rows_of, weighted
from symdp.typeset.document.blocks import paragraph
from symdp.typeset.formula.build import ONE, ZERO, add, negative, times
from symdp.typeset.formula.compound import Matrix, Relation, equation, matrix_equation
from symdp.typeset.formula.nodes import Brackets, Fraction, Node, Sum
from symdp.typeset.formula.printers import LATEX

_MOST_STATES_COMPARED = 150  # in the search for symmetry
_LONGEST_SIDE = 2 * LINE  # past this, a reader would not follow the substitution
_WIDEST_MATRIX = 280.0


class Row(NamedTuple):
    """The right side of one equation: a constant, and the weight of each unknown."""

    constant: sympy.Expr
    weights: Mapping[State, sympy.Expr]


def _row(constant: sympy.Expr, terms: Iterable[tuple[State, sympy.Expr]]) -> Row:
    weights: dict[State, sympy.Expr] = {}
    for state, weight in terms:
        weights[state] = weights.get(state, sympy.S.Zero) + weight
    return Row(normal(constant), {state: total for state, weight in weights.items() if (total := normal(weight)) != 0})


@dataclass(frozen=True)
class System:
    """The equations v(s) = row of some states, whose solution is ``values``. They hold ``where`` says."""

    writer: Writer
    rows: Mapping[State, Row]
    values: Values
    where: Boolean = sympy.true
    idle: tuple[State, ...] = ()

    @classmethod
    def of(cls, writer: Writer, choices: Mapping[State, Choice], values: Values, where: Boolean) -> "System":
        """Return the equations of the states in ``choices``. Any other state is worth 0, or is never reached."""
        mdp, rows = writer.mdp, {}
        for state, choice in choices.items():
            outcomes = [(w * p, s, r) for a, w in choice.items() for p, s, r in mdp.outcomes(state, a)]
            weights = ((s, mdp.gamma * p) for p, s, _ in outcomes if s in choices)
            rows[state] = _row(sympy.Add(*(p * r for p, _, r in outcomes)), weights)
        system = cls(writer, rows, values, where)
        closed = filter(system._is_closed, system.blocks) if mdp.gamma == 1 else ()
        idle = [state for block in closed for state in block]
        return replace(system, rows=rows | {state: Row(values[state], {}) for state in idle}, idle=tuple(idle))

    def _is_closed(self, block: Sequence[State]) -> bool:
        members = set(block)
        staying = (sympy.Add(*(w for s, w in self.rows[state].weights.items() if s in members)) for state in block)
        return all(normal(total) == 1 for total in staying)

    @cached_property
    def _order(self) -> dict[State, int]:
        return {state: k for k, state in enumerate(self.rows)}

    @cached_property
    def blocks(self) -> list[list[State]]:
        """The states that must be solved together, each group after those that it leads to."""
        states = list(self.rows)
        successors = [[self._order[s] for s in row.weights] for row in self.rows.values()]
        return [[states[k] for k in block] for block in strong_components(successors)]

    def side(self, row: Row, put: Mapping[State, Node] | None = None) -> Node:
        """Write a row, with the nodes in ``put`` in place of their unknowns."""
        writer, put = self.writer, put or {}
        terms = [writer.number(row.constant)] if row.constant != 0 else []
        for state in sorted(row.weights, key=self._order.__getitem__):
            weight = writer.number(row.weights[state])
            if state not in put:
                terms.append(times(weight, writer.v(state)))
            elif put[state] != ZERO:
                kept_apart = weight == ONE and isinstance(put[state], Sum) and (terms or len(row.weights) > 1)
                terms.append(Brackets(put[state]) if kept_apart else weighted(weight, put[state]))
        return add(terms)

    def lines(self) -> Iterator[Relation]:
        return (equation(self.writer.v(state), self.side(row)) for state, row in self.rows.items())

    def _known(self, states: Sequence[State]) -> dict[State, Node]:
        return {state: self.writer.value(self.values[state]) for state in states}

    def _step(self, words: Words, *lines: Relation) -> Step:
        return Step(paragraph(*words), lines, where=self.where)

    @cached_property
    def classes(self) -> list[list[State]]:
        """The coarsest groups whose members have the same constant, and the same weight on every group."""
        if len(self.rows) > _MOST_STATES_COMPARED:
            return [[state] for state in self.rows]
        first = dict.fromkeys(self.rows, next(iter(self.rows), None))
        while True:
            groups: dict[object, list[State]] = {}
            for state, row in self.rows.items():
                merged = _row(row.constant, ((first[s], weight) for s, weight in row.weights.items()))
                groups.setdefault((first[state], merged.constant, frozenset(merged.weights.items())), []).append(state)
            if len(groups) == len(set(first.values())):
                return list(groups.values())
            first = {state: group[0] for group in groups.values() for state in group}

    def by_symmetry(self) -> tuple["System", list[Step]]:
        """Return the system with one unknown for each class, and the steps to it, if that saves any work."""
        writer, shared = self.writer, [group for group in self.classes if len(group) > 1]
        if not any(self.rows[group[0]].weights for group in shared):
            return self, []
        first = {state: group[0] for group in self.classes for state in group}
        rows = {
            state: _row(row.constant, ((first[s], weight) for s, weight in row.weights.items()))
            for state, row in self.rows.items()
            if first[state] == state
        }
        reduced = replace(self, rows=rows)
        alike = [line for group in shared for line in _all_equal(list(map(writer.v, group)))]
        why = f"Use the symmetry. The states of each group below have the same expected {writer.payoff} and the same "
        why += "chance of moving into each group, so they have the same value:"
        left = "one equation" if len(rows) == 1 else f"{len(rows)} equations"
        return reduced, [
            writer.step([why], alike, len(alike), self.where),
            writer.step([f"That leaves {left}:"], reduced.lines(), len(rows), self.where),
        ]

    def matrix_form(self) -> Relation | None:
        """Return (I - γP) v = r with the numbers in, if it fits the line."""
        if not 1 < len(self.rows) <= self.writer.room.unknowns + 1:
            return None
        writer = self.writer

        def entry(state: State, other: State) -> Node:
            weight = self.rows[state].weights.get(other, sympy.S.Zero)
            if state == other:
                return self._one_minus(weight)
            return ZERO if weight == 0 else times(negative(ONE), writer.number(weight))

        entries = ([entry(state, other) for other in self.rows] for state in self.rows)
        rewards = (writer.number(row.constant) for row in self.rows.values())
        line = matrix_equation(entries, map(writer.v, self.rows), writer.head, rewards)
        return line if LATEX.width(line.find(Matrix)[0]) <= _WIDEST_MATRIX else None

    def _one_minus(self, weight: sympy.Expr) -> Node:
        lowest = self.writer.number(normal(1 - weight))
        if weight.is_Rational:
            return lowest
        plain = add([ONE, times(negative(ONE), self.writer.number(weight))])
        return lowest if LATEX.width(lowest) < 0.7 * LATEX.width(plain) else plain

    def working(self) -> list[Step]:
        """Return the steps of substitution, or none if there would be too many or they would be too long."""
        room = self.writer.room
        if len(self.rows) > 3 * room.unknowns or any(len(block) > room.unknowns for block in self.blocks):
            return []
        steps: list[Step] = []
        for step in self._solving():
            if step is None or any(LATEX.width(side) > _LONGEST_SIDE for line in step.lines for side in line.sides):
                return []
            if steps and steps[-1].words == step.words:
                step = replace(step, lines=steps.pop().lines + step.lines)
            steps.append(step)
        return steps if sum(rows_of(line) for step in steps for line in step.lines) <= 2 * room.rows else []

    def _solving(self) -> Iterator[Step | None]:
        v = self.writer.v
        for block in self.blocks:
            rows = {state: self.rows[state] for state in block}
            outside = {state: [s for s in row.weights if s not in rows] for state, row in rows.items()}
            if len(block) == 1 and block[0] not in rows[block[0]].weights:
                if outside[block[0]]:
                    line = self._evaluated(block[0], rows[block[0]])
                    yield self._step(["Work back from the values that are known:"], line)
                continue
            lines = []
            for state, row in rows.items():
                known = sympy.Add(*(row.weights[s] * self.values[s] for s in outside[state]))
                rows[state] = _row(row.constant + known, ((s, w) for s, w in row.weights.items() if s in block))
                if outside[state]:
                    lines.append(
                        equalities(v(state), self.side(row, self._known(outside[state])), self.side(rows[state]))
                    )
            if lines:
                yield self._step(["Put in the values that are known:"], *lines)
            yield from self._eliminating(rows)

    def _evaluated(self, state: State, row: Row) -> Relation:
        put = self.side(row, self._known(list(row.weights)))
        return equalities(self.writer.v(state), put, self.writer.value(self.values[state]))

    def _eliminating(self, rows: dict[State, Row]) -> Iterator[Step | None]:
        """Remove one unknown at a time, the one that disturbs the other equations least. None if a pivot is 0."""
        v, done = self.writer.v, []

        def cost(state: State) -> tuple[int, bool, int]:
            users = sum(state in row.weights for other, row in rows.items() if other != state)
            own = state in rows[state].weights
            return users * (len(rows[state].weights) - own), own, -self._order[state]

        while rows:
            state = min(rows, key=cost)
            row = rows.pop(state)
            lead: Words = ["Substitute the equation for ", v(state)]
            if own := row.weights.get(state):
                if (pivot := normal(1 - own)) == 0:
                    yield None
                rest = Row(row.constant, {s: w for s, w in row.weights.items() if s != state})
                row = _row(rest.constant / pivot, ((s, w / pivot) for s, w in rest.weights.items()))
                yield self._isolated(state, own, rest, row)
                lead = ["Substitute this"]
            users, lines = [other for other in rows if state in rows[other].weights], []
            for other in users:
                before, scale = rows[other], rows[other].weights[state]
                terms = [
                    *((s, w) for s, w in before.weights.items() if s != state),
                    *((s, scale * w) for s, w in row.weights.items()),
                ]
                rows[other] = _row(before.constant + scale * row.constant, terms)
                lines.append(equalities(v(other), self.side(before, {state: self.side(row)}), self.side(rows[other])))
            if lines:
                into: Words = [" into the equation for " if lead[1:] == [] else " into that for ", v(users[0])]
                yield self._step([*lead, *(into if len(users) == 1 else [" into the others"]), ":"], *lines)
            done.append((state, row))
        if back := [self._evaluated(state, row) for state, row in reversed(done) if row.weights]:
            yield self._step(["Substitute back:"], *back)

    def _isolated(self, state: State, own: sympy.Expr, rest: Row, solved: Row) -> Step:
        """Gather the terms in one unknown on the left, and divide."""
        writer = self.writer
        x, pivot = writer.v(state), self._one_minus(own)
        result = self.side(solved) if solved.weights else writer.value(solved.constant)
        gathered = equation(times(pivot, x), self.side(rest))
        words: Words = ["Gather the terms in ", x, " and divide:"]
        tall = LATEX.is_tall(pivot) or LATEX.is_tall(gathered.sides[1])
        if solved.weights or own.is_Rational or tall or rest.constant == 0:
            return self._step(words, gathered, equation(x, result))
        quotient = Fraction(writer.value(rest.constant), pivot)
        plain = isinstance(quotient.numerator, Fraction | Sum) or not isinstance(pivot, Sum)
        return self._step(words, *((gathered, equation(x, result)) if plain else (equalities(x, quotient, result),)))

    def check(self) -> list[Step]:
        """Return the step that puts the solution back into one equation, or at full detail into each that is short."""
        writer = self.writer
        telling = sorted((s for s, row in self.rows.items() if row.weights), key=lambda s: -len(self.rows[s].weights))
        if not telling or len(self.rows) > _MOST_STATES_COMPARED:
            return []
        if LATEX.width(writer.value(self.values[telling[0]])) > LINE / 2:
            return []
        checked = sorted(telling, key=self._order.__getitem__) if writer.full and len(telling) <= 12 else telling[:1]
        lines = [self._evaluated(state, self.rows[state]) for state in checked]
        lines = [equation(*x.sides[1:], x.sides[0]) for x in lines if len(x.sides) > 2 and rows_of(x) <= 4]
        which: Words = ["equation for ", lines[0].sides[-1]] if len(lines) == 1 else ["equations"]
        return [self._step(["As a check, put the values back into the ", *which, ":"], *lines)] if lines else []


def _all_equal(nodes: list[Node]) -> Iterator[Relation]:
    """Yield a = b = c, in lines that fit the page and all start with the first."""
    first, line = nodes[0], list[Node]()
    for node in nodes[1:]:
        if line and LATEX.width(equation(*line, node)) > 0.8 * LINE:
            yield equation(first, *line)
            line = []
        line.append(node)
    yield equation(first, *line)
