"""Several tables of values or of actions together: side by side, or one after another."""

from collections.abc import Callable, Sequence

import sympy

from symdp.analysis.result import Actions, Values
from symdp.model.labels import LazyMap, State
from symdp.model.mdp import MDP
from symdp.present.parts.abridging import shown, with_rest
from symdp.present.parts.policies import acting, actions_cell, choosing
from symdp.present.parts.symbols import BLANK
from symdp.present.parts.values import equations
from symdp.typeset.document.blocks import Block, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.from_sympy import decimal_or_formula
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Atom, Node
from symdp.typeset.formula.printers import LATEX

_WIDEST_CELL = 100.0  # pt
_MOST_COLUMNS = 6
_GAP = 14.0  # pt between columns


def unsure(mdp: MDP, tables: Sequence[Actions], style: Style) -> list[Block]:
    """Say what a question mark means, if there is one."""
    found = any(mdp.actions[s] and not actions[s] for actions in tables for s in shown(mdp.states, style))
    return [paragraph("A question mark: no action is proved the best for all values of the symbols.")] if found else []


def side_by_side(
    states: Sequence[State], columns: Sequence[tuple[Node, Callable[[State], Node]]], style: Style
) -> list[Block]:
    """Return a row for each state, in as many tables as it takes to fit the columns on the page.

    Where one table with a column for each state would do in place of several, return that.
    """
    kept = shown(states, style)
    labels = [Label("state"), *map(Label.of, kept)]
    room = style.width - max(LATEX.width(label) for label in labels) - _GAP
    parts: list[list[list[Node]]] = []
    used = room
    for head, cell in columns:
        column = [head, *map(cell, kept)]
        width = max(LATEX.width(node) for node in column) + _GAP
        if used + width > room or len(parts[-1]) > _MOST_COLUMNS:
            parts.append([list(labels)])
            used = 0
        parts[-1].append(column)
        used += width
    if parts[1:] and len(kept) == len(states):
        turned: list[list[Node]] = [[BLANK, *labels[1:]], *(column for part in parts for column in part[1:])]
        if sum(max(map(LATEX.width, cells)) + _GAP for cells in zip(*turned, strict=True)) <= style.width:
            return [Table.of(turned[0], map(tuple, turned[1:]))]
    tables = [Table.of(rows[0], rows[1:]) for rows in (list(zip(*part, strict=True)) for part in parts)]
    return [*tables[:-1], *with_rest(tables[-1], len(states))] if tables else []


def value_cell(value: sympy.Expr, discount: sympy.Expr, style: Style) -> Node:
    """Return the decimal if the style asks for one, and otherwise the exact value."""
    return decimal_or_formula(value, style.digits, discount)


def value_columns(mdp: MDP, tables: Sequence[tuple[Atom, Values]], style: Style) -> list[Block]:
    """Return named tables of values side by side, or nothing if some value is too long for a cell."""
    columns = []
    for head, values in tables:
        cells = {}
        for state in shown(mdp.states, style):
            if len(values[state].atoms(sympy.Max, sympy.Min)) > 1:
                return []
            cells[state] = value_cell(values[state], mdp.gamma, style)
            if LATEX.width(cells[state]) > _WIDEST_CELL:
                return []
        columns.append((head, cells.__getitem__))
    return side_by_side(mdp.states, columns, style)


def value_tables(mdp: MDP, tables: Sequence[tuple[Atom, Values]], style: Style) -> list[Block]:
    """Return named tables of values side by side, or as equations if some value is long."""
    states = acting(mdp) or mdp.states
    listings = ((head, LazyMap(zip(states, states, strict=True), each.__getitem__)) for head, each in tables)
    return value_columns(mdp, tables, style) or [
        block for head, each in listings for block in equations(head, each, mdp.gamma, style)
    ]


def action_tables(mdp: MDP, tables: Sequence[tuple[Node, Actions]], style: Style) -> list[Block]:
    """Return named tables of actions side by side, for the states that have a choice."""

    def cells(actions: Actions) -> Callable[[State], Node]:
        return lambda state: actions_cell(mdp, state, actions[state])

    return side_by_side(choosing(mdp), [(head, cells(actions)) for head, actions in tables], style)
