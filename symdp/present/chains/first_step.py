"""Equations found by conditioning on one step, which the derivations about chains share."""

from collections.abc import Iterable, Mapping, Sequence

import sympy

from symdp.analysis.chains.induced_chain import InducedChain
from symdp.analysis.result import Values
from symdp.model.labels import State
from symdp.present.parts.values import linear, stated
from symdp.present.parts.words import Words
from symdp.present.working.derivation import Step
from symdp.typeset.document.blocks import paragraph
from symdp.typeset.formula.build import ONE, add
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.names import applied, name
from symdp.typeset.formula.nodes import Atom, Node


class Unknown:
    """A function of the state, such as k(s), and the equations that tie its values together."""

    def __init__(self, walk: InducedChain, head: Atom, values: Values, *second: State) -> None:
        self._walk, self._head, self._values, self._second = walk, head, values, second

    def __call__(self, i: int) -> Node:
        state = self._walk.states[i]
        return applied(self._head, state, *self._second, meaning=self._values[state])

    def value(self, i: int) -> sympy.Expr:
        return self._values[self._walk.states[i]]

    def _line(self, i: int, constant: sympy.Expr, weights: Iterable[tuple[int, sympy.Expr]]) -> Relation:
        terms = ((weight, self(j)) for j, weight in sorted(weights))
        return equation(self(i), linear(constant, terms, self._walk.mdp.gamma))

    def ahead(self, i: int, constant: sympy.Expr = sympy.S.Zero, scale: sympy.Expr = sympy.S.One) -> Relation:
        """Return x(s) = constant + scale Σ P(s, s') x(s')."""
        return self._line(i, constant, ((j, scale * self._walk.tables.shown(p)) for j, p in self._walk.rows[i].items()))

    def behind(self, among: Sequence[int], constants: Mapping[int, sympy.Expr], scale: sympy.Expr) -> list[Relation]:
        """Return x(s) = constant + scale Σ x(s') P(s', s), for each of some states."""
        arriving: dict[int, list[tuple[int, sympy.Expr]]] = {j: [] for j in among}
        for i in among:
            for j in self._walk.rows[i].keys() & arriving.keys():
                arriving[j].append((i, scale * self._walk.tables.shown(self._walk.rows[i][j])))
        return [self._line(j, constants.get(j, sympy.S.Zero), weights) for j, weights in arriving.items()]

    def results(self, among: Iterable[int]) -> list[Relation]:
        return [stated(self(i), self.value(i), self._walk.mdp.gamma) for i in among]


def step_if_any(words: Words | str, lines: Iterable[Relation], final: bool = False) -> list[Step]:
    step = Step(paragraph(*([words] if isinstance(words, str) else words), ":"), tuple(lines), final)
    return [step] if step.lines else []


def first_step_analysis(x: Unknown, unknowns: Sequence[int], constant: int, known: str, equations: str) -> list[Step]:
    others = sorted(set(range(len(x._walk.states))).difference(unknowns))
    return [
        *step_if_any(known, x.results(others)),
        *step_if_any(equations, (x.ahead(i, sympy.Integer(constant)) for i in unknowns)),
        *step_if_any("Solve", x.results(unknowns), final=True),
    ]


def expected_times(walk: InducedChain, times_to: Values, goal: str) -> list[Step]:
    k = Unknown(walk, name("k"), times_to)
    sure = [i for i in range(len(walk.states)) if k.value(i) not in (0, sympy.oo)]
    known = f"The expected number of steps is 0 in {goal}, and infinite wherever it may be missed"
    if all(value is not sympy.oo for value in times_to.values()):
        known = f"The expected number of steps is 0 in {goal}"
    return first_step_analysis(k, sure, 1, known, "Elsewhere, count one step and go on")


def balance(d: Unknown, members: Sequence[int], words: Words) -> list[Step]:
    lines = [*d.behind(members, {}, sympy.S.One), equation(ONE, add(map(d, members)))]
    return [*step_if_any(words, lines), *step_if_any("Solve", d.results(members), final=True)]
