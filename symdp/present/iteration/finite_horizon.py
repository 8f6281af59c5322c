"""Backward induction: the values and the best actions at each time."""

from collections.abc import Sequence

import sympy

from symdp.analysis.iteration.finite_horizon import FiniteHorizon, Stage
from symdp.analysis.result import Values
from symdp.model.labels import State
from symdp.model.mdp import MDP
from symdp.present.iteration.backups import Sweep, first_table, is_long, recursion, rule, v_at, winners_note, writer_for
from symdp.present.optimality.optimal_values import title_of
from symdp.present.parts.abridging import omitted, shown
from symdp.present.parts.columns import action_tables, unsure, value_tables
from symdp.present.parts.conditions import bearing, caveats
from symdp.present.parts.data import actions_data, choices_data, setting_data, values_data
from symdp.present.parts.grids import arrows, is_grid, on_grid
from symdp.present.parts.policies import acting, actions_cell, choosing, circumstances
from symdp.present.parts.symbols import BLANK
from symdp.present.parts.tables import cells, headings
from symdp.present.parts.words import Words, counted, rounding
from symdp.present.working.derivation import Derivation, Options, Step, derivation_of, worked
from symdp.present.working.writing import Writer
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.from_sympy import formula_source
from symdp.typeset.formula.names import Label, name
from symdp.typeset.formula.nodes import Node, Number


def _subject(result: FiniteHorizon) -> Words:
    """Return "Optimal values over 3 steps, with γ = ...", or the like."""
    what = title_of(result.minimize) if result.followed is None else "Expected costs" if result.minimize else "Values"
    varying = " under a policy for each time" if result.followed and result.policy is None else ""
    setting = circumstances(result.mdp, result.policy, result.at)
    return [f"{what} over {counted(result.horizon, 'step')}{varying}", *setting]


def _caveats(result: FiniteHorizon) -> list[Block]:
    return caveats(bearing(result.conditions, result.mdp, result.policy, result.final.values()), (), result.mdp.gamma)


def _policies(mdp: MDP, stages: Sequence[Stage], style: Style) -> list[Block]:
    """Return the best actions at each time."""
    blocks: list[Block]
    if is_grid(mdp, style):
        blocks = [block for each in stages for block in (paragraph(f"At time {each.t}:"), arrows(mdp, each.actions))]
    else:
        blocks = action_tables(mdp, [(equation(name("t"), Number.of(s.t)), s.actions) for s in stages], style)
    return [*blocks, *unsure(mdp, [stage.actions for stage in stages], style)]


def _values(result: FiniteHorizon, tables: Sequence[tuple[int, Values]], style: Style) -> list[Block]:
    mdp = result.mdp
    if any(is_long(result.v[state]) for state in shown(mdp.states, style)):
        written = (recursion(mdp, v_at(t), values, v_at(t + 1), result.minimize, style) for t, values in tables)
        return [block for table in written for block in table]
    grids: list[Block] = []
    for t, values in tables:
        if not (grid := on_grid(mdp, values, style)):
            return value_tables(mdp, [(v_at(t), values) for t, values in tables], style)
        grids += [paragraph(v_at(t), ":"), grid]
    return grids


@report.register
def _report(result: FiniteHorizon, style: Style) -> Report:
    mdp, kept = result.mdp, shown(result.stages, style)
    optimal = result.followed is None and bool(choosing(mdp))
    tables = [(stage.t, stage.v) for stage in kept]
    if len(kept) == result.horizon:
        tables.append((result.horizon, result.final))
    title = paragraph(*_subject(result), rounding(style), ". ", v_at("t"), " is the value at time ", name("t"), ":")
    blocks = [title, *_values(result, tables, style)]
    if optimal and kept:
        blocks += [paragraph("The best actions:"), *_policies(mdp, kept, style)]

    def row(t: int, state: State, value: sympy.Expr) -> tuple[Node, ...]:
        found = (Number.of(t), Label.of(state), *cells(value, mdp.gamma, style))
        if not optimal:
            return found
        return *found, actions_cell(mdp, state, kept[t].actions[state]) if t < result.horizon else BLANK

    def table() -> Table:
        header = "t", "state", *headings(["v"], style), *(["actions"] if optimal else [])
        return Table.of(header, (row(t, s, values[s]) for t, values in tables for s in shown(mdp.states, style)))

    return Report((*blocks, *omitted(result.horizon, len(kept), "step"), *_caveats(result)), table)


@data.register
def _data(result: FiniteHorizon, style: Style) -> JsonObject:
    stages = []
    for stage in result.stages:
        if result.followed is None:
            choice: JsonObject = {"actions": actions_data(stage.actions)}
        else:
            choice = {"policy": choices_data(result.followed[stage.t])}
        stages.append({"t": stage.t, **values_data("v", stage.v, style), **choice})
    return {
        **setting_data(result.mdp, result.at),
        "horizon": result.horizon,
        "minimize": result.minimize,
        **values_data("v", result.v, style),
        "stages": stages,
        **values_data("final", result.final, style),
        "conditions": formula_source(result.conditions),
    }


def _stage(writer: Writer, result: FiniteHorizon, stage: Stage) -> Step:
    t = stage.t
    later = writer.about(v_at(t + 1), result.stages[t + 1].v if t + 1 < result.horizon else result.final)
    policy = None if result.followed is None else result.followed[t]
    sweep = Sweep(writer.about(v_at(t), stage.v), later, policy, stage.q, stage.actions)
    return sweep.step(f"time {t}", [f"At time {t}, with {counted(result.horizon - t, 'step')} to go:"], writer.acting)


@worked.register
def _derivation(result: FiniteHorizon, options: Options) -> Derivation:
    mdp, optimal = result.mdp, result.followed is None
    writer, stages = writer_for(mdp, options, result.minimize), result.stages if acting(mdp) else ()
    opening = [
        paragraph(*_subject(result), ". Work backwards from the end:"),
        rule(writer, v_at("t"), v_at("t+1"), optimal=optimal),
        *writer.dynamics(result.policy or mdp.actions),
        *(winners_note(writer) if optimal else []),
    ]
    steps = [_stage(writer, result, stage) for stage in stages[::-1][: writer.room.pieces]]
    closing: list[Block] = []
    if rest := len(stages) - len(steps):
        closing.append(paragraph(f"The same goes on for {counted(rest, 'more step')}."))
    if rest or any(len(step.lines) < len(writer.acting) for step in steps):
        style = writer.table_style(value for stage in stages for value in stage.v.values())
        tables = _values(result, [(stage.t, stage.v) for stage in stages], style)
        closing += [paragraph("The values at each time", rounding(style), ":", stage="the values"), *tables]
    if optimal and stages and choosing(mdp):
        closing.append(paragraph("So the optimal policy for each step is:", stage="the policy"))
        closing += _policies(mdp, stages, Style())
    last = first_table(writer, "When the time is up, take", v_at(result.horizon), result.final)
    closing += _caveats(result)
    return derivation_of("Backward induction", result.conditions, opening, (last, *steps), closing)
