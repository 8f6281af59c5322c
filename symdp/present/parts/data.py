"""The parts of a result's JSON. Exact values are text, and have decimals beside them if the style asks."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

import sympy

from symdp.algebra.numbers.field import Point
from symdp.analysis.result import Actions, ActionValues, ControlResult
from symdp.errors import SymdpError
from symdp.model.mdp import MDP
from symdp.model.policy import Policy
from symdp.present.parts.conditions import Conditional
from symdp.present.parts.policies import OfPolicy
from symdp.typeset.display import Json, JsonObject
from symdp.typeset.document.style import Style
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import decimal, formula_source
from symdp.typeset.formula.printers import ASCII

_T = TypeVar("_T")
_Key = TypeVar("_Key", bound=Hashable)


def keyed(pairs: Iterable[tuple[Hashable, _T]]) -> dict[str, _T]:
    """Return a JSON object keyed by the labels' text, which must tell them apart."""
    keys: dict[str, Hashable] = {}
    entries = {}
    for label, value in pairs:
        text = label_text(label)
        if text in keys:
            raise SymdpError(f"labels {keys[text]!r} and {label!r} have the same text, so JSON cannot tell them apart")
        keys[text], entries[text] = label, value
    return entries


def label_list(labels: Iterable[Hashable]) -> list[str]:
    return list(map(label_text, labels))


def source_list(values: Iterable[sympy.Basic]) -> list[str]:
    return list(map(formula_source, values))


def point_data(point: Point) -> dict[str, str]:
    return {formula_source(symbol): formula_source(value) for symbol, value in point.items()}


def choices_data(policy: Policy | None) -> JsonObject | None:
    return None if policy is None else keyed((state, exact_data(choice)) for state, choice in policy.items())


def exact_data(values: Mapping[_Key, sympy.Expr]) -> JsonObject:
    return keyed((label, formula_source(value)) for label, value in values.items())


def actions_data(actions: Actions) -> JsonObject:
    return keyed((state, label_list(tied)) for state, tied in actions.items())


def _writers(key: str, style: Style) -> list[tuple[str, Callable[[sympy.Expr], str | None]]]:
    def rounded(value: sympy.Expr) -> str | None:
        near = decimal(value, style.digits)
        return near and ASCII.write(near.node)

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


def pairs_data(key: str, columns: Mapping[_Key, Sequence[Hashable]], values: ActionValues, style: Style) -> JsonObject:
    """Return a table like ``values_data``, by row and then by that row's ``columns``, such as a state's actions."""
    return {
        name: keyed((s, keyed((a, write(values[s, a])) for a in row)) for s, row in columns.items() if row)
        for name, write in _writers(key, style)
    }


def setting_data(mdp: MDP, at: Point) -> JsonObject:
    return {"gamma": formula_source(mdp.gamma), "at": point_data(at)}


def closing_data(result: Conditional) -> JsonObject:
    """Return the conditions, and the notes if this kind of result has them."""
    notes = {"notes": list(result.notes)} if hasattr(result, "notes") else {}
    return {"conditions": formula_source(result.conditions), **notes}


def control_data(result: ControlResult) -> JsonObject:
    """Return what opens the JSON of an answer about the best actions."""
    return {**setting_data(result.mdp, result.at), "minimize": result.minimize}


def result_data(result: OfPolicy, **content: Json) -> JsonObject:
    """Return the JSON of an answer about a policy, with the setting first and the conditions last."""
    start = exact_data(result.mdp.start) if result.mdp.start else None
    opening = {**setting_data(result.mdp, result.at), "policy": choices_data(result.policy), "start": start}
    return {**opening, **content, **closing_data(result), "notes": list(getattr(result, "notes", ()))}
