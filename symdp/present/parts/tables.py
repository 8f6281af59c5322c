"""Tables with a row for each state, and a column for each quantity and its decimal."""

from collections.abc import Hashable, Mapping, Sequence

import sympy

from symdp.analysis.result import Actions, ActionValues
from symdp.model.labels import State
from symdp.model.mdp import MDP
from symdp.present.parts.abridging import shown, with_rest
from symdp.present.parts.policies import action_list, choosing
from symdp.present.parts.symbols import BLANK
from symdp.typeset.document.blocks import Block, Table
from symdp.typeset.document.style import Style
from symdp.typeset.formula.from_sympy import decimal, formula
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node

Column = Mapping[State, sympy.Expr | int | None]  # None where there is no value


def cells(value: sympy.Expr | int | None, discount: sympy.Expr | None, style: Style) -> list[Node]:
    """Return the cell of a value, and that of its decimal if the style has one."""
    exact, near = (BLANK, None) if value is None else (formula(value, discount), decimal(sympy.S(value), style.digits))
    return [exact] if style.digits is None else [exact, near.node if near else BLANK]


def headings(titles: Sequence[str], style: Style) -> Sequence[str]:
    """Return the headings over ``cells``."""
    return titles if style.digits is None else [text for title in titles for text in (title, "decimal")]


def by_state(states: Sequence[Hashable], columns: Mapping[str, Column], discount: sympy.Expr, style: Style) -> Table:
    """Return a row for each state that the style has room for."""
    rows = (
        (Label.of(state), *(cell for column in columns.values() for cell in cells(column.get(state), discount, style)))
        for state in shown(states, style)
    )
    return Table.of(("state", *headings(list(columns), style)), rows)


def by_pair(q: ActionValues, discount: sympy.Expr, style: Style) -> Table:
    """Return a row for each state and action that the style has room for."""
    rows = ((*map(Label.of, pair), *cells(q[pair], discount, style)) for pair in shown(list(q), style))
    return Table.of(("state", "action", *headings(["q"], style)), rows)


def with_actions(table: Table, mdp: MDP, actions: Actions) -> Table:
    """Return a table ``by_state`` with a last column of actions."""
    rows = ((*row, action_list(actions[state])) for state, row in zip(mdp.states, table.rows, strict=False))
    return Table.of((*table.header, "actions"), rows)


def actions_table(mdp: MDP, actions: Actions, style: Style) -> list[Block]:
    """Return the optimal actions of each state that has a choice."""
    states = choosing(mdp)
    rows = tuple((Label.of(state), action_list(actions[state])) for state in shown(states, style))
    return with_rest(Table.of(("state", "optimal actions"), rows), len(states)) if rows else []
