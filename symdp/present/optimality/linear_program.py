"""The primal and the dual linear program, written out, with their solutions."""

from collections.abc import Iterable, Iterator
from itertools import starmap

import sympy

from symdp.algebra.numbers.field import normal
from symdp.analysis.optimality.linear_program import LinearProgram
from symdp.model.labels import Action, State
from symdp.present.parts.abridging import shown, with_rest
from symdp.present.parts.conditions import caveats_of
from symdp.present.parts.data import (
    choices_data,
    closing_data,
    control_data,
    exact_data,
    list_data,
    pairs_data,
    value_data,
    values_data,
)
from symdp.present.parts.policies import acting, arrivals, circumstances
from symdp.present.parts.symbols import GAMMA, NEXT, OVER_NEXT, PI, A, S
from symdp.present.parts.tables import cells, headings
from symdp.present.parts.values import displayed, equalities, linear, results
from symdp.present.parts.words import Words
from symdp.present.working.derivation import Derivation, Options, Step, derivation_of, worked
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Equations, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import ZERO, add
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Call, Label, Listing, applied, conditional, maths, name
from symdp.typeset.formula.nodes import Fraction, Node, Number, Operator, Product
from symdp.typeset.formula.printers import ASCII

_MOST_PAIRS_WRITTEN_OUT = 40

_V, _X = name("v"), name("x")
_NOT_NEGATIVE = Relation((_X, ZERO), (">=",))


class _Programs:
    """Both programs as formulas, whose unknowns stand for the solution."""

    def __init__(self, result: LinearProgram) -> None:
        self._result, self._mdp = result, result.mdp
        self.states, self.pairs = acting(result.mdp), list(result.occupancy)
        self.multipliers = [name(f"lambda_{k}", value) for k, value in enumerate(result.multipliers, 1)]
        self._price = 1 if result.minimize else -1  # a cost that is limited makes a step dearer, or less rewarding
        self._inflows: dict[State, list[tuple[sympy.Expr, Node]]] = {state: [] for state in self.states}
        for pair in self.pairs:
            for state, p in self._successors(pair).items():
                self._inflows[state].append((normal(result.mdp.gamma * p), self.x(pair)))

    def v(self, state: State) -> Node:
        return applied(_V, state, meaning=self._result.v[state])

    def x(self, pair: tuple[State, Action]) -> Node:
        return applied(_X, *pair, meaning=self._result.occupancy[pair])

    def _successors(self, pair: tuple[State, Action]) -> dict[State, sympy.Expr]:
        return {state: p for state, p in arrivals(self._mdp, *pair).items() if self._mdp.actions[state]}

    def _sum(self, terms: Iterable[tuple[sympy.Expr, Node]], constant: sympy.Expr = sympy.S.Zero) -> Node:
        return linear(constant, terms, self._mdp.gamma)

    def primal_objective(self) -> Node:
        prices = zip((-self._price * bound for _, bound in self._result.limits), self.multipliers, strict=True)
        return self._sum([*((p, self.v(s)) for s, p in self._result.start.items() if s in self._inflows), *prices])

    def primal_constraints(self) -> Iterator[Relation]:
        for pair in self.pairs:
            costs = (self._price * costs.get(pair, sympy.S.Zero) for costs, _ in self._result.limits)
            ahead = ((normal(self._mdp.gamma * p), self.v(s)) for s, p in self._successors(pair).items())
            side = self._sum([*zip(costs, self.multipliers, strict=True), *ahead], self._mdp.r(*pair))
            yield Relation((self.v(pair[0]), side), ("<=" if self._result.minimize else ">=",))
        yield from (Relation((multiplier, ZERO), (">=",)) for multiplier in self.multipliers)

    def dual_objective(self) -> Node:
        return self._sum((self._mdp.r(*pair), self.x(pair)) for pair in self.pairs)

    def dual_constraints(self) -> Iterator[Relation]:
        for state in self.states:
            outflow = add(self.x((state, action)) for action in self._mdp.actions[state])
            yield equation(outflow, self._sum(self._inflows[state], self._result.start.get(state, sympy.S.Zero)))
        for costs, bound in self._result.limits:
            yield Relation((self._sum((c, self.x(pair)) for pair, c in costs.items()), formula(bound)), ("<=",))

    def written_out(self) -> list[Step]:
        words = ("Maximise ", "Minimise ") if self._result.minimize else ("Minimise ", "Maximise ")
        primal = paragraph("The primal program. ", words[0], self.primal_objective(), " subject to")
        dual = paragraph("The dual program. ", words[1], self.dual_objective(), " over ", _NOT_NEGATIVE, " subject to")
        return [Step(primal, tuple(self.primal_constraints())), Step(dual, tuple(self.dual_constraints()))]

    def primal_solution(self) -> Iterator[Relation]:
        unknowns = (*self.multipliers, *map(self.v, self.states))
        return (equation(unknown, formula(unknown.value, self._mdp.gamma)) for unknown in unknowns)


def _in_general(result: LinearProgram) -> list[Block]:
    """Return the constraints of both programs for any state and action, but for the limits."""
    pair, other = Listing((S, A)), Listing((NEXT, A))
    ahead = Product((GAMMA, OVER_NEXT, conditional(name("p"), NEXT, pair), Call(_V, NEXT)))
    inflow = Product((GAMMA, Operator("sum", maths("s',a")), conditional(name("p"), S, other), Call(_X, other)))
    lines = (
        Relation((Call(_V, S), add([Call(name("r"), pair), ahead])), ("<=" if result.minimize else ">=",)),
        equation(Product((Operator("sum", A), Call(_X, pair))), add([Call(name("mu"), S), inflow])),
    )
    words: Words = ["With the start ", name("mu"), ", the primal bounds the values, and the dual balances occupancies"]
    words.append(", to which each limit adds a term and a row:" if result.limits else ":")
    return [paragraph(*words), Equations(lines)]


def _title(result: LinearProgram) -> Words:
    kind = "The constrained linear program" if result.limits else "The linear program"
    return [kind, *circumstances(result.mdp, None, result.at), "."]


@report.register
def _report(result: LinearProgram, style: Style) -> Report:
    programs, gamma = _Programs(result), result.mdp.gamma
    blocks: list[Block] = [paragraph(*_title(result))]
    if len(programs.pairs) <= _MOST_PAIRS_WRITTEN_OUT:
        blocks += (block for step in programs.written_out() for block in (step.words, Equations(step.lines)))
    else:
        blocks += [*_in_general(result), paragraph("The derivation writes out every row.")]

    def row(state: State, action: Action) -> tuple[Node, ...]:
        numbers = result.occupancy[state, action], result.policy[state].get(action, 0)
        return Label.of(state), Label.of(action), *(cell for x in numbers for cell in cells(x, gamma, style))

    header = "state", "action", *headings(["occupancy", "probability"], style)
    table = Table.of(header, starmap(row, shown(programs.pairs, style)))
    blocks += [
        paragraph("Both have the optimum"),
        results(style, equation(name("J"), formula(result.value, gamma))),
        paragraph("The primal solution:"),
        *displayed(programs.primal_solution(), len(programs.multipliers) + len(programs.states), "equation", style),
        paragraph("The dual solution, and the policy that it gives:"),
        *with_rest(table, len(programs.pairs), "action"),
    ]
    if result.limits:
        figures = zip(result.spent, (bound for _, bound in result.limits), result.multipliers, strict=True)
        rows = ((Number.of(k), *(c for x in each for c in cells(x, gamma, style))) for k, each in enumerate(figures, 1))
        blocks.append(Table.of(("limit", *headings(["spent", "bound", "multiplier"], style)), rows))
    return Report((*blocks, *caveats_of(result)), table)


@data.register
def _data(result: LinearProgram, style: Style) -> JsonObject:
    programs = _Programs(result)

    def program(objective: Node, constraints: Iterable[Relation]) -> JsonObject:
        return {"objective": ASCII.write(objective), "constraints": list(map(ASCII.write, constraints))}

    return {
        **control_data(result),
        "start": exact_data(result.start),
        "primal": program(programs.primal_objective(), programs.primal_constraints()),
        "dual": program(programs.dual_objective(), programs.dual_constraints()),
        **value_data("value", result.value, style),
        **values_data("v", result.v, style),
        **pairs_data("occupancy", result.mdp.actions, result.occupancy, style),
        "policy": choices_data(result.policy),
        **list_data("multipliers", result.multipliers, style),
        **list_data("spent", result.spent, style),
        **closing_data(result),
    }


@worked.register
def _derivation(result: LinearProgram, options: Options) -> Derivation:
    programs, gamma, x = _Programs(result), result.mdp.gamma, result.occupancy
    used = [pair for pair in programs.pairs if x[pair] != 0]

    def share(state: State, action: Action) -> Relation:
        p, total = result.policy[state][action], add(programs.x((state, a)) for a in result.mdp.actions[state])
        head = conditional(PI, Label.of(action), Label.of(state), meaning=p)
        return equalities(head, Fraction(programs.x((state, action)), total), formula(p, gamma))

    optimum = formula(result.value, gamma)
    occupancies = tuple(equation(programs.x(pair), formula(x[pair], gamma)) for pair in used)
    objectives = equalities(programs.primal_objective(), optimum), equalities(programs.dual_objective(), optimum)
    steps = [
        *programs.written_out(),
        Step(paragraph("These satisfy the primal:"), tuple(programs.primal_solution()), final=True),
        Step(paragraph("These, with every other occupancy 0, satisfy the dual:"), occupancies, final=True),
        Step(paragraph("The objectives agree, so by weak duality both solutions are optimal:"), objectives, final=True),
    ]
    if shares := tuple(share(s, a) for s, a in used if len(result.mdp.actions[s]) > 1):
        steps.append(Step(paragraph("The policy takes each action in proportion to its occupancy:"), shares, True))
    opening = paragraph(*_title(result)), *_in_general(result)
    return derivation_of("The linear program", result.conditions, opening, steps, caveats_of(result))
