"""A model as the book's table, with its discount and the ranges of its parameters."""

from functools import cache

import sympy

from symdp.algebra.signs.bounds import Bounds
from symdp.analysis.result import payoff
from symdp.model.mdp import MDP
from symdp.model.processes import MRP, MarkovChain
from symdp.model.question import minimizes
from symdp.present.parts.abridging import shown, with_rest
from symdp.present.parts.compact import matrices
from symdp.present.parts.data import choices_data, keyed, label_list
from symdp.present.parts.words import Words, counted, labels, listed, settings
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node
from symdp.wording import abridged

_LABEL_FIELDS = ("state", "action", "next_state")


def _kind(mdp: MDP) -> tuple[str, tuple[str, ...]]:
    """Return what the model is called, and the fields of a transition that it has."""
    if isinstance(mdp, MarkovChain):
        return "Markov chain", ("state", "next_state", "probability")
    if isinstance(mdp, MRP):
        return "Markov reward process", ("state", "next_state", "probability", "reward")
    return "Markov decision process", (*_LABEL_FIELDS, "probability", "reward")


@report.register
def _report(mdp: MDP, style: Style) -> Report:
    kind, fields = _kind(mdp)
    number = cache(lambda value: formula(value, mdp.gamma))

    def table() -> Table:
        rows = tuple(
            tuple((Label.of if field in _LABEL_FIELDS else number)(getattr(row, field)) for field in fields)
            for row in shown(mdp.transitions, style)
        )
        return Table.of((payoff(minimizes(mdp)) if f == "reward" else f.replace("_", " ") for f in fields), rows)

    discount = [] if isinstance(mdp, MarkovChain) else settings(mdp, {})
    opening: Words = [f"A {kind} with {counted(len(mdp.states), 'state')}", " and " if discount else "", *discount]
    blocks: list[Block] = [paragraph(*opening, ". Its costs are to be minimized." if minimizes(mdp) else ".")]
    blocks += matrices(mdp, style) if style.compact else with_rest(table(), len(mdp.transitions), "transition")
    facts: dict[str, Words] = {
        "Terminal": labels(mdp.terminal, style) if mdp.terminal else [],
        "Start": _start(mdp, style),
        "Parameters": listed(_ranges(mdp), ", "),
        "Policies": labels(mdp.policies, style) if mdp.policies else [],
    }
    blocks += [paragraph(f"{title}: ", *words, ".") for title, words in facts.items() if words]
    return Report(tuple(blocks), table)


def _start(mdp: MDP, style: Style) -> Words:
    start = list((mdp.start or {}).items())
    if len(start) == 1:
        return [Label.of(start[0][0])]
    kept, rest = abridged(start, style.most_rows)
    words: Words = [word for state, p in kept for word in (", ", Label.of(state), " with probability ", formula(p))]
    return [*words[1:], ", …"] if rest else words[1:]


def _ranges(mdp: MDP) -> list[Node]:
    conditions = []
    for symbol, values in (mdp.parameters or {}).items():
        if isinstance(values, sympy.Interval):
            conditions.append(sympy.And(*Bounds.of(values).inequalities(symbol)))
    return [formula(condition, mdp.gamma) for condition in (*conditions, *mdp.assume) if condition is not sympy.true]


@data.register
def _data(mdp: MDP, style: Style) -> JsonObject:
    fields = _kind(mdp)[1]
    number = cache(lambda value: formula_source(value, mdp.gamma))
    written: JsonObject = {
        "states": list(keyed((state, None) for state in mdp.states)),
        "terminal": label_list(mdp.terminal),
        "actions": keyed((state, label_list(actions)) for state, actions in mdp.actions.items()),
        "gamma": number(mdp.gamma),
        "parameters": {number(symbol): number(values) for symbol, values in (mdp.parameters or {}).items()},
        "assume": list(map(number, mdp.assume)),
        "start": keyed((state, number(p)) for state, p in mdp.start.items()) if mdp.start else None,
        "transitions": [
            {field: (label_text if field in _LABEL_FIELDS else number)(getattr(row, field)) for field in fields}
            for row in mdp.transitions
        ],
        "policies": {title: choices_data(policy) for title, policy in mdp.policies.items()},
    }
    if minimizes(mdp):
        written["objective"] = mdp.objective
    if mdp.aliases:
        written["aliases"] = {alias: label_text(label) for alias, label in mdp.aliases.items()}
    return written
