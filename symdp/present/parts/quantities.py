"""Tables with a column for each quantity, and what opens and closes a result about a policy."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Protocol

import sympy
from sympy.logic.boolalg import Boolean

from symdp.analysis.result import ActionValues
from symdp.model.labels import State
from symdp.model.mdp import MDP
from symdp.model.policy import Policy
from symdp.present.parts.common import Words, keyed, labels, omitted, shown
from symdp.present.parts.conditions import bearing
from symdp.present.parts.numbers import decimal_cell, setting_data
from symdp.present.parts.policies import choices_data, circumstances
from symdp.present.parts.values import caveats
from symdp.typeset.display import Json, JsonObject
from symdp.typeset.document.blocks import Block, Table
from symdp.typeset.document.style import Style
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node

Column = Mapping[State, sympy.Expr | int | None]  # None where there is no value


class OfPolicy(Protocol):
    @property
    def mdp(self) -> MDP: ...
    @property
    def policy(self) -> Policy | None: ...
    @property
    def at(self) -> Mapping[sympy.Symbol, sympy.Expr]: ...
    @property
    def conditions(self) -> Boolean: ...


def cells(value: sympy.Expr | int | None, discount: sympy.Expr | None, style: Style) -> list[Node]:
    """Return the cell of a value, and that of its decimal if the style has one."""
    if value is None:
        return [Label("")] if style.digits is None else [Label(""), Label("")]
    return [formula(value, discount), *decimal_cell(sympy.S(value), style)]


def headings(titles: Sequence[str], style: Style) -> list[Node]:
    """Return the headings over ``cells``."""
    if style.digits is None:
        return list(map(Label, titles))
    return [Label(text) for title in titles for text in (title, "decimal")]


def by_state(states: Sequence[Hashable], columns: Mapping[str, Column], discount: sympy.Expr, style: Style) -> Table:
    """Return a row for each state that the style has room for."""
    rows = tuple(
        (Label.of(state), *(cell for column in columns.values() for cell in cells(column.get(state), discount, style)))
        for state in shown(states, style)
    )
    return Table.of(("state", *headings(list(columns), style)), rows)


def by_pair(q: ActionValues, discount: sympy.Expr, style: Style) -> Table:
    """Return a row for each state and action that the style has room for."""
    rows = tuple((*map(Label.of, pair), *cells(q[pair], discount, style)) for pair in shown(list(q), style))
    return Table.of(("state", "action", *headings(["q"], style)), rows)


def with_rest(table: Table, total: int, noun: str = "state") -> list[Block]:
    """Return a table, and how many rows it lacks."""
    return [table, *omitted(total, len(table.rows), noun)]


def undiscounted(result: OfPolicy) -> Words:
    """Return ``circumstances`` for a result in which the discount plays no part."""
    return circumstances(result.mdp, result.policy, result.at, discounted=False)


def undiscounted_caveats(result: OfPolicy) -> list[Block]:
    """Return where such a result holds."""
    conditions = bearing(result.conditions, result.mdp._changed(gamma=sympy.S.One), result.policy)
    return caveats(conditions, (), result.mdp.gamma)


def start_words(mdp: MDP, style: Style) -> Words:
    """Return "from s", or the like."""
    if not mdp.start:
        return ["from the start"]
    return ["from " if len(mdp.start) == 1 else "from the start distribution over ", *labels(mdp.start, style)]


def result_data(result: OfPolicy, **content: Json) -> JsonObject:
    """Return JSON with the setting first and the conditions last."""
    start = keyed((state, formula_source(p)) for state, p in result.mdp.start.items()) if result.mdp.start else None
    policy = None if result.policy is None else choices_data(result.policy)
    closing = {"conditions": formula_source(result.conditions), "notes": list(getattr(result, "notes", ()))}
    return {**setting_data(result.mdp, result.at), "policy": policy, "start": start, **content, **closing}
