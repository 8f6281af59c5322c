"""Values as equations and on a grid, and the conditions under which they hold."""

from collections.abc import Callable, Iterable

import sympy
from sympy.logic.boolalg import Boolean

from symdp.analysis.result import ActionValues, Values
from symdp.model.labels import State
from symdp.model.mdp import MDP
from symdp.model.processes import MRP
from symdp.present.parts.common import affordable, approximated, listed, omitted, shown
from symdp.typeset.document.blocks import Block, Equations, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import coefficient
from symdp.typeset.formula.compound import Extremum, Logic, Relation, equation
from symdp.typeset.formula.from_sympy import decimal, formula
from symdp.typeset.formula.names import Label, applied, name, subscripted
from symdp.typeset.formula.nodes import Atom, Brackets, Node
from symdp.typeset.formula.printers import LATEX, UNICODE

V_STAR, Q_STAR = name("v_*"), name("q_*")

_MOST_GRID_SIDE = 50
_WIDEST_GRID_CELL = 48.0  # pt


def value_function(mdp: MDP, letter: str) -> Atom:
    """Return v_π or q_π. A reward process has no policy to name."""
    return name(letter) if isinstance(mdp, MRP) else subscripted(letter, "pi")


def stated(left: Node, value: sympy.Expr, discount: sympy.Expr | None) -> Relation:
    """Return "v(s) = value", or "v(s) has no value"."""
    return Relation((left, formula(value, discount)), ("has" if value is sympy.nan else "=",))


def chain(*sides: Node) -> Relation:
    """Return side = side = ..., without a side that only repeats a later one."""
    texts = [UNICODE.write(side) for side in sides]
    return equation(*(side for k, side in enumerate(sides) if texts[k] not in texts[k + 1 :]))


def best_among(options: Iterable[Node], minimize: bool) -> Node:
    """Return the max or the min of some options, or the only one."""
    first, *others = options
    return Extremum("min" if minimize else "max", (first, *others)) if others else first


def displayed(lines: Iterable[Relation], total: int, noun: str, style: Style) -> list[Block]:
    """Return as many of ``total`` equations as the style has room for, with their decimals, and how many are left."""
    kept = affordable(lines, style)
    return [Equations(tuple(approximated(line, style) for line in kept)), *omitted(total, len(kept), noun)]


def equations(head: Atom, values: Values, discount: sympy.Expr | None, style: Style) -> list[Block]:
    """Return head(s) = value for each state."""
    return displayed((stated(applied(head, s), values[s], discount) for s in values), len(values), "state", style)


def action_equations(head: Atom, q: ActionValues, discount: sympy.Expr, style: Style) -> list[Block]:
    """Return head(s, a) = value for each pair."""
    lines = (stated(applied(head, *pair), q[pair], discount) for pair in q)
    return [paragraph("Action values:"), *displayed(lines, len(q), "action", style)] if q else []


def caveats(conditions: Boolean, notes: tuple[str, ...], discount: sympy.Expr) -> list[Block]:
    """Return where a result holds, and what else its reader should know."""
    whole = formula(conditions, discount)
    parts = whole.parts if isinstance(whole, Logic) and whole.word == "and" else [whole]
    clauses = [Brackets(part) if len(parts) > 1 and isinstance(part, Logic) else part for part in parts]
    where = [] if conditions is sympy.true else [paragraph("This holds for ", *listed(clauses), ".")]
    return [*where, *map(paragraph, notes)]


def laid_out(mdp: MDP, cell: Callable[[State], Node]) -> Table:
    """Return a table in the shape of the model's grid."""
    at = {place: cell(state) for state, place in (mdp.cells or {}).items()}
    rows, columns = (range(min(axis), max(axis) + 1) for axis in zip(*at, strict=True))
    return Table.of((), (tuple(at.get((row, column), Label("")) for column in columns) for row in rows))


def grid(mdp: MDP, values: Values, style: Style) -> list[Block]:
    """Return the values on the model's grid, as in Sutton & Barto's Figure 3.2, if they are short enough."""
    if not mdp.cells or any(max(axis) - min(axis) >= _MOST_GRID_SIDE for axis in zip(*mdp.cells.values(), strict=True)):
        return []
    cells: dict[State, Node] = {}
    for state in mdp.cells:
        near = decimal(values[state], style.digits)
        cells[state] = near.node if near else formula(values[state], mdp.gamma)
        if LATEX.width(cells[state]) > _WIDEST_GRID_CELL and not near:
            return []
    return [paragraph("On the grid:"), laid_out(mdp, cells.__getitem__)]


def state_values(mdp: MDP, head: Atom, values: Values, style: Style) -> list[Block]:
    """Return the values as equations and then on the model's grid. The compact style gives just the grid."""
    drawn = grid(mdp, values, style) if len(shown(mdp.states, style)) == len(mdp.states) else []
    if style.compact and drawn and len(mdp.cells or ()) == len(mdp.states):
        return drawn[1:]
    return [*equations(head, values, mdp.gamma, style), *drawn]


def factor(value: sympy.Expr, discount: sympy.Expr) -> Node:
    """Return a probability, a reward or a discount as it stands in an equation."""
    return coefficient(formula(value, discount))
