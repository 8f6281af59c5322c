"""Relative value iteration: the tables, the estimates of the gain and its bounds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from symdp.algebra.numbers.field import normal
from symdp.analysis.average_reward.value_iteration import RelativeIterate, RelativeIteration, RelativeSweeps
from symdp.model.labels import State
from symdp.present.average_reward.gain_equations import G, criterion_data, gain_writer
from symdp.present.iteration.backups import Sweep, first_table, rule, winners_note
from symdp.present.parts.abridging import omitted, shown
from symdp.present.parts.columns import action_tables, value_cell, value_tables
from symdp.present.parts.conditions import caveats
from symdp.present.parts.data import actions_data, choices_data, list_data, value_data, values_data
from symdp.present.parts.policies import undiscounted
from symdp.present.parts.symbols import letter
from symdp.present.parts.tables import by_state
from symdp.present.parts.values import equalities
from symdp.present.parts.words import Words, rounding
from symdp.present.working.derivation import Derivation, Options, Step, derivation_of, followed_by, worked
from symdp.present.working.writing import Writer, q_of
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Equations, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import minus
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import formula_source
from symdp.typeset.formula.names import Call, Label, applied, name
from symdp.typeset.formula.nodes import Number

_FIRST_SWEEPS = 3  # what an endless iteration shows of itself

_Sweeps = RelativeIterate | RelativeSweeps | RelativeIteration


def _iterates(result: _Sweeps) -> Sequence[RelativeIterate]:
    if isinstance(result, RelativeIteration):
        result = result.table(_FIRST_SWEEPS)
    return result.iterates if isinstance(result, RelativeSweeps) else [result]


def _method(first: RelativeIterate) -> Words:
    return ["Relative value iteration", *undiscounted(first), ". The reference state is ", Label.of(first.reference)]


def _tables(kept: Sequence[RelativeIterate], style: Style) -> list[Block]:
    """Return the relative values of each sweep, its greedy actions, and what it says of the gain."""
    first, mdp = kept[0], kept[0].mdp
    blocks: list[Block] = [*value_tables(mdp, [(name(f"h_{each.k}"), each.relative) for each in kept], style)]
    if first.policy is None and (tables := action_tables(mdp, [(name(f"h_{e.k}"), e.actions) for e in kept], style)):
        blocks += [paragraph("The greedy actions:"), *tables]
    titles = ("estimate", "at least", "at most") if first.bounds else ("estimate",)
    rows = tuple(
        (Number.of(each.k), *(value_cell(x, mdp.gamma, style) for x in (each.gain, *(each.bounds or ()))))
        for each in kept
    )
    words = paragraph("One more backup of each table gives the gain ", G, ":", stage="the gain")
    return [*blocks, words, Table.of((name("k"), *titles), rows)]


@report.register
def _report(result: _Sweeps, style: Style) -> Report:
    every = _iterates(result)
    first, mdp, kept = every[0], every[0].mdp, shown(every, style)
    blocks = [
        paragraph(*_method(first), ". The relative values", rounding(style), ":"),
        *_tables(kept, style),
        *omitted(len(every), len(kept), "sweep"),
        *caveats(first.conditions, (), mdp.gamma),
    ]
    columns = {f"h_{each.k}": each.relative for each in kept}
    return Report(tuple(blocks), partial(by_state, mdp.states, columns, mdp.gamma, style))


@data.register
def _data(result: _Sweeps, style: Style) -> JsonObject:
    def entry(each: RelativeIterate) -> JsonObject:
        values = values_data("relative", each.relative, style) | value_data("gain", each.gain, style)
        bounds = list_data("bounds", each.bounds, style) if each.bounds else {"bounds": None}
        return {"k": each.k, **values, **bounds, "actions": actions_data(each.actions)}

    every = _iterates(result)
    return {
        **criterion_data(every[0]),
        "policy": choices_data(every[0].policy),
        "reference": label_text(every[0].reference),
        "iterates": list(map(entry, every)),
        "conditions": formula_source(every[0].conditions),
    }


def _sweep(writer: Writer, each: RelativeIterate) -> list[Step]:
    """Return one backup of every state, and the subtraction that gives the next table."""
    mdp, k, subtracted = writer.mdp, each.k + 1, each.backed_up[each.reference]
    old, new = writer.about(name(f"h_{each.k}"), each.relative), writer.about(name(f"u_{k}"), each.backed_up)
    q = {(s, a): q_of(mdp, (s, a), each.relative) for s in writer.acting for a in mdp.actions[s]}
    sweep = Sweep(new, old, each.policy, q, each.actions)
    steps = [sweep.step(f"sweep {k}", [f"Sweep {k}, from ", old.head, ":"], writer.acting)]
    if each.bounds:
        (low, high), gap = map(writer.value, each.bounds), minus(new.head, old.head)
        words: Words = ["The gain lies between the least and the largest of ", gap, ", which are ", low, " and ", high]
        steps = followed_by(steps, paragraph(*words, "."))

    def relative(state: State) -> Relation:
        value = normal(each.backed_up[state] - subtracted)
        side = minus(writer.value(each.backed_up[state]), writer.value(subtracted))
        return equalities(applied(name(f"h_{k}"), state, meaning=value), side, writer.value(value))

    less = writer.step(["Subtract ", new.v(each.reference), ":"], map(relative, mdp.states), len(mdp.states))
    return [*steps, replace(less, final=True)]


@worked.register
def _derivation(result: _Sweeps, options: Options) -> Derivation:
    every = _iterates(result)
    first = every[0]
    writer, u = gain_writer(first.mdp, options, first.minimize), letter("u", "k+1")
    old, new = letter("h", "k"), letter("h", "k+1")
    less = minus(Call(u, writer.forms.s), applied(u, first.reference))
    (backup,) = rule(writer, u, old, optimal=first.policy is None).lines
    opening = (
        paragraph(*_method(first), ". Each sweep backs up every state, and subtracts the value of that one:"),
        Equations((backup, equation(Call(new, writer.forms.s), less))),
        *writer.dynamics(first.policy or first.mdp.actions),
        *(winners_note(writer) if first.policy is None else []),
    )
    steps = [first_table(writer, "Start from", name(f"h_{first.k}"), first.relative)]
    steps += (step for each in (every[:-1] or every)[: writer.room.pieces] for step in _sweep(writer, each))
    style = writer.table_style(value for each in every for value in each.values())
    summary = [
        paragraph("The relative values after each sweep", rounding(style), ":", stage="the tables"),
        *_tables(every, style),
    ]
    closing = (*(summary if every[1:] else []), *writer.conditions(first.conditions))
    return derivation_of("Relative value iteration", first.conditions, opening, steps, closing)
