"""Write a model file."""

import json
import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cache, lru_cache
from operator import itemgetter
from typing import Any

import sympy

from symdp.formats.files.conventions import FORMAT, is_miscased_gamma, kind_of, literal
from symdp.formats.files.source import source_printer
from symdp.formats.names import texts_of
from symdp.model.mdp import MDP

_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}
_PLAIN = re.compile(r"-?[A-Za-z0-9_(][A-Za-z0-9_()*/+. -]*(?<! )")
_YAML_WORDS = {"null", "true", "false", "yes", "no", "on", "off"}  # other readers would not take these for text
_NOT_TEXT = re.compile(r"-?[0-9]|[yYnN]$")  # nor these, as in 010, 1e3 and 2001-01-01
_LONGEST_KEY = 1000  # YAML wants a ? before a longer one

_Texts = Mapping[Hashable, str]


class _Value(str):
    """The text of a number, or of a label that is an integer. Other text must not look like one to a YAML reader."""


def _document(mdp: MDP) -> dict[str, Any]:
    printed = source_printer()
    source = cache(lambda value: _Value(printed(value)))
    states, literal_states = _texts(mdp.states, "states")
    actions, literal_actions = _texts((action for some in mdp.actions.values() for action in some), "actions")
    kind = kind_of(mdp)

    def choice(weights: Mapping[Hashable, sympy.Expr], texts: _Texts) -> str | dict[str, str]:
        written: dict[str, str] = {texts[label]: source(weight) for label, weight in weights.items()}
        return next(iter(written)) if list(written.values()) == ["1"] else written

    def interval(span: sympy.Set) -> str | list[str]:
        return [source(span.inf), source(span.sup)] if span.is_FiniteSet else source(span)

    usual_order = (*(state for state in mdp.states if mdp.actions[state]), *mdp.terminal)
    literals = {"states": literal_states, "actions": literal_actions}
    policies = {
        name: {states[state]: choice(weights, actions) for state, weights in policy.items()}
        for name, policy in mdp.policies.items()
    }
    parameters = mdp.parameters
    if parameters is None and is_miscased_gamma(source(mdp.gamma)):  # undeclared, it would come back as gamma
        parameters = dict.fromkeys(mdp._known_symbols.values(), sympy.S.Reals)
    document = {
        "format": FORMAT,
        "kind": None if kind == "mdp" else kind,
        "gamma": source(mdp.gamma),
        "objective": mdp.objective if mdp.objective == "minimize" else None,
        "parameters": None if parameters is None else {source(x): interval(span) for x, span in parameters.items()},
        "assume": [*map(source, mdp.assume), *_signs(mdp._known_symbols)] or None,
        "states": None if mdp.states == usual_order else list(states.values()),
        "terminal": [states[state] for state in mdp.terminal] or None,
        "start": mdp.start and choice(mdp.start, states),
        "transitions": rows_as_text(mdp, states, actions, source),
        "policies": policies or None,
        "cells": None if mdp.cells is None else {states[state]: list(cell) for state, cell in mdp.cells.items()},
        "aliases": {alias: states[label] if label in states else actions[label] for alias, label in mdp.aliases.items()}
        or None,
        "literal_labels": {key: texts for key, texts in literals.items() if texts} or None,
    }
    present = {key: value for key, value in document.items() if value is not None}
    return {key: dict(value) if isinstance(value, Mapping) else value for key, value in present.items()}


def rows_as_text(mdp: MDP, states: _Texts, actions: _Texts, source: Callable[[sympy.Basic], str]) -> list[list[str]]:
    """Return the transitions, with only the fields that this kind of model has."""
    rows = ((states[s], actions[a], states[to], source(p), source(r)) for s, a, to, p, r in mdp.transitions)
    kept = itemgetter(*map(MDP._columns.index, mdp._columns))
    return [list(kept(row)) for row in rows]


def _texts(labels: Iterable[Hashable], what: str) -> tuple[dict[Hashable, str], list[str]]:
    """Return the text of each label, and those texts that stand for an integer or a tuple."""
    texts = texts_of(labels, what)
    literals = {
        label: _Value(text) for label, text in texts.items() if not isinstance(label, str) and literal(text) == label
    }
    return texts | literals, list(literals.values())


def _signs(symbols: Mapping[str, sympy.Symbol]) -> Iterable[str]:
    for name, symbol in symbols.items():
        if sign := next((sign for fact, sign in _SIGNS.items() if symbol.assumptions0.get(fact)), None):
            yield f"{name} {sign} 0"


def as_json(mdp: MDP) -> str:
    """Lay the document out with a row, or a policy, on each line."""
    document, flat = _document(mdp), json.JSONEncoder(ensure_ascii=False).encode

    def spread(key: str, value: Any) -> str:
        if key == "transitions" and value:
            return "[\n" + ",\n".join(f"    {flat(row)}" for row in value) + "\n  ]"
        if key == "policies":
            return "{\n" + ",\n".join(f"    {flat(name)}: {flat(policy)}" for name, policy in value.items()) + "\n  }"
        return flat(value)

    return "{\n" + ",\n".join(f"  {flat(key)}: {spread(key, value)}" for key, value in document.items()) + "\n}\n"


def as_yaml(mdp: MDP) -> str:
    """Lay the document out as a person would. PyYAML's emitter takes ten times as long over the rows."""

    def entry(key: str, value: object, indent: str) -> str:
        head = f"{indent}{_key(key)}" + (f"\n{indent}:" if _key(key).startswith("?") else ":")
        if isinstance(value, list) and value and isinstance(value[0], list):
            return head + "\n" + "".join(f"  - [{', '.join(map(_scalar, row))}]\n" for row in value)
        line = f"{head} {_flow(value)}\n"
        if isinstance(value, dict) and value and (len(line) > 120 or (key == "policies" and not indent)):
            return head + "\n" + "".join(entry(inner, item, indent + "  ") for inner, item in value.items())
        return line

    return "".join(entry(key, value, "") for key, value in _document(mdp).items())


def settings_of(mdp: MDP) -> dict[str, str]:
    """Return each key of the model's file but the transitions, with its value as one line of YAML."""
    return {key: _flow(value) for key, value in _document(mdp).items() if key != "transitions"}


def _flow(value: object) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_key(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    return _scalar(value) if isinstance(value, str) else str(value)


def _key(key: str) -> str:
    return _scalar(key) if len(_scalar(key).encode()) < _LONGEST_KEY else f"? {_scalar(key)} "


@lru_cache(maxsize=4096, typed=True)
def _scalar(text: str) -> str:
    is_mistakable = text.lower() in _YAML_WORDS or (not isinstance(text, _Value) and _NOT_TEXT.match(text))
    if _PLAIN.fullmatch(text) and not is_mistakable:
        return text
    text.encode()  # YAML has no escape for half of a surrogate pair either
    escaped = (c if c.isprintable() and c not in '"\\' else _yaml_escape(c) for c in text)
    return '"' + "".join(escaped) + '"'


def _yaml_escape(character: str) -> str:
    return r"\"" if character == '"' else character.encode("unicode_escape").decode()
