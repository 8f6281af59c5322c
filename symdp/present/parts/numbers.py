"""Points and tables of values, in words, in cells and in JSON."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeVar

import sympy

from symdp.analysis.result import ActionValues
from symdp.model.mdp import MDP
from symdp.present.parts.common import Words, keyed, listed
from symdp.typeset.display import JsonObject
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.from_sympy import decimal, formula, formula_source
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node
from symdp.typeset.formula.printers import ASCII

_Key = TypeVar("_Key", bound=Hashable)


def point_words(point: Mapping[sympy.Symbol, sympy.Expr]) -> Words:
    return listed([equation(formula(symbol), formula(value)) for symbol, value in point.items()])


def decimal_cell(value: sympy.Expr, style: Style) -> list[Node]:
    """Return the cell of a "decimal" column, if the style has one."""
    near = decimal(value, style.digits)
    return [] if style.digits is None else [near.node if near else Label("")]


def point_data(point: Mapping[sympy.Symbol, sympy.Expr]) -> dict[str, str]:
    return {formula_source(symbol): formula_source(value) for symbol, value in point.items()}


def setting_data(mdp: MDP, at: Mapping[sympy.Symbol, sympy.Expr]) -> JsonObject:
    return {"gamma": formula_source(mdp.gamma), "at": point_data(at)}


def _writers(key: str, style: Style) -> list[tuple[str, Callable[[sympy.Expr], str | None]]]:
    def rounded(value: sympy.Expr) -> str | None:
        near = decimal(value, style.digits)
        return ASCII.write(near.node) if near else None

    return [(key, formula_source)] if style.digits is None else [(key, formula_source), (f"{key}_decimal", rounded)]


def values_data(key: str, values: Mapping[_Key, sympy.Expr], style: Style) -> JsonObject:
    """Return exact values under ``key``, and decimals under ``key_decimal`` if the style asks for them."""
    return {
        name: keyed((label, write(value)) for label, value in values.items()) for name, write in _writers(key, style)
    }


def list_data(key: str, values: Sequence[sympy.Expr], style: Style) -> JsonObject:
    """Return a sequence of values like ``values_data``."""
    return {name: list(map(write, values)) for name, write in _writers(key, style)}


def value_data(key: str, value: sympy.Expr, style: Style) -> JsonObject:
    """Return one value like ``values_data``."""
    return {name: write(value) for name, write in _writers(key, style)}


def pairs_data(key: str, mdp: MDP, values: ActionValues, style: Style) -> JsonObject:
    """Return action values like ``values_data``, by state and then by action."""
    return {
        name: keyed((s, keyed((a, write(values[s, a])) for a in row)) for s, row in mdp.actions.items() if row)
        for name, write in _writers(key, style)
    }
