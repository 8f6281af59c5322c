"""A linear system as its equations and as A x = b."""

from collections.abc import Sequence

from symdp.analysis.bellman import LinearSystem
from symdp.present.parts.abridging import affordable, omitted
from symdp.present.parts.values import linear
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Equations, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import ONE, add, negative, times
from symdp.typeset.formula.compound import Relation, equation, matrix_equation
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import applied, name
from symdp.typeset.formula.nodes import Atom, Node
from symdp.typeset.formula.printers import ASCII

MOST_UNKNOWNS_IN_A_MATRIX = 30  # past this, a list of entries would only repeat the equations


def _right_side(system: LinearSystem, row: int, unknowns: Sequence[Node]) -> Node:
    terms = ((system.gamma * p, unknowns[j]) for j, p in system.successors[row])
    return linear(system.b[row], terms, system.gamma)


def _matrix_form(system: LinearSystem, unknowns: Sequence[Node], head: Atom) -> Relation:
    """Return A x = b, with A written as I - γP."""
    gamma, places = system.gamma, range(len(unknowns))

    def entry(i: int, j: int) -> Node:
        weight = gamma * dict(system.successors[i]).get(j, 0)
        if i != j or weight == 0 or not gamma.free_symbols:
            return formula(int(i == j) - weight, gamma)
        return add([ONE, times(negative(ONE), formula(weight, gamma))])

    rewards = (formula(system.b[i], gamma) for i in places)
    return matrix_equation(([entry(i, j) for j in places] for i in places), unknowns, head, rewards)


@report.register
def _report(system: LinearSystem, style: Style) -> Report:
    if not system.unknowns:
        return Report((paragraph("There are no equations: every state is terminal."),), Table.of(("unknown",), ()))
    head = name(system.unknowns[0].name[0])
    unknowns = [
        applied(head, *(label if isinstance(label, tuple) and ASCII.write(head) == "q" else [label]), meaning=symbol)
        for label, symbol in zip(system.labels, system.unknowns, strict=True)
    ]
    lines = affordable((equation(x, _right_side(system, i, unknowns)) for i, x in enumerate(unknowns)), style)
    blocks: list[Block] = [Equations(tuple(lines)), *omitted(len(unknowns), len(lines), "equation")]
    if len(unknowns) <= MOST_UNKNOWNS_IN_A_MATRIX:
        blocks += [paragraph("In matrix form,"), Equations((_matrix_form(system, unknowns, head),))]
    rows = tuple((line.sides[0], line.sides[1]) for line in lines)
    return Report(tuple(blocks), Table.of(("unknown", "equals"), rows))


@data.register
def _data(system: LinearSystem, style: Style) -> JsonObject:
    return {
        "unknowns": [unknown.name for unknown in system.unknowns],
        "A": [[formula_source(entry, system.gamma) for entry in row] for row in system.A.tolist()],
        "b": [formula_source(entry, system.gamma) for entry in system.b],
    }
