"""Values and actions on the model's grid, as in Sutton & Barto's Figures 3.2 and 4.1."""

from collections.abc import Callable

from symdp.analysis.result import Actions, Values
from symdp.model.building.directions import DOWN, LEFT, RIGHT, UP, direction_of
from symdp.model.labels import State
from symdp.model.mdp import MDP
from symdp.present.parts.abridging import shown
from symdp.present.parts.policies import acting, actions_cell, choosing
from symdp.present.parts.symbols import BLANK
from symdp.present.parts.values import equations
from symdp.typeset.document.blocks import Block, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.from_sympy import decimal, formula
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Atom, Node
from symdp.typeset.formula.printers import LATEX

_MOST_GRID_SIDE = 50
_MOST_PLACES_TO_A_CELL = 8  # a large grid that is mostly empty is no help, and may have any size
_WIDEST_GRID_CELL = 48.0  # pt


def is_grid(mdp: MDP, style: Style) -> bool:
    """Say whether the model has a grid that the style has room for, with no state that matters off it."""
    if not mdp.cells or len(shown(mdp.states, style)) < len(mdp.states) or not set(acting(mdp)) <= set(mdp.cells):
        return False
    rows, columns = map(len, _spans(mdp))
    return max(rows, columns) <= _MOST_GRID_SIDE or rows * columns <= _MOST_PLACES_TO_A_CELL * len(mdp.cells)


def _spans(mdp: MDP) -> list[range]:
    """Return the rows and the columns that the cells lie in."""
    return [range(min(axis), max(axis) + 1) for axis in zip(*(mdp.cells or {}).values(), strict=True)]


def laid_out(mdp: MDP, cell: Callable[[State], Node]) -> Table:
    """Return a table in the shape of the model's grid."""
    at = {place: cell(state) for state, place in (mdp.cells or {}).items()}
    rows, columns = _spans(mdp)
    return Table.of((), ([at.get((row, column), BLANK) for column in columns] for row in rows))


def grid(mdp: MDP, values: Values, style: Style) -> list[Block]:
    """Return the values on the model's grid, as in Sutton & Barto's Figure 3.2, if they are short enough."""
    if not mdp.cells or max(map(len, _spans(mdp))) > _MOST_GRID_SIDE:
        return []
    cells: dict[State, Node] = {}
    for state in mdp.cells:
        near = decimal(values[state], style.digits)
        cells[state] = near.node if near else formula(values[state], mdp.gamma)
        if LATEX.width(cells[state]) > _WIDEST_GRID_CELL and not near:
            return []
    return [paragraph("On the grid:"), laid_out(mdp, cells.__getitem__)]


def on_grid(mdp: MDP, values: Values, style: Style) -> Table | None:
    """Return the values on the model's grid, if they fit."""
    if not is_grid(mdp, style):
        return None
    return next((block for block in grid(mdp, values, style) if isinstance(block, Table)), None)


def arrows(mdp: MDP, actions: Actions) -> Table:
    """Return the actions on the model's grid."""

    ways = {action: direction_of(action) for state in choosing(mdp) for action in mdp.actions[state]}
    known = {way: action for action, way in ways.items() if way}

    def cell(state: State) -> Node:
        if actions[state] and len(known) == len(ways) and set(actions[state]) <= ways.keys():
            taken = (way for way in (LEFT, UP, DOWN, RIGHT) if way in known and known[way] in actions[state])
            return Label("".join(way.arrow for way in taken))
        return actions_cell(mdp, state, actions[state])

    return laid_out(mdp, cell)


def state_values(mdp: MDP, head: Atom, values: Values, style: Style) -> list[Block]:
    """Return the values as equations and then on the model's grid. The compact style gives just the grid."""
    drawn = grid(mdp, values, style) if len(shown(mdp.states, style)) == len(mdp.states) else []
    if style.compact and drawn and len(mdp.cells or ()) == len(mdp.states):
        return drawn[1:]
    return [*equations(head, values, mdp.gamma, style), *drawn]
