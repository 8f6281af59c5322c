"""Sweeps, as in Sutton & Barto's Figure 4.1, and each backup that they make."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import attrgetter

import sympy
from sympy.logic.boolalg import Boolean

from symdp.analysis.iteration.scheme import IterationScheme
from symdp.analysis.iteration.value_iteration import Iterate, Iteration, Sweeps
from symdp.errors import SymdpError
from symdp.model.labels import State
from symdp.present.iteration.backups import Sweep, first_table, is_long, recursion, rule, v_at, winners_note, writer_for
from symdp.present.parts.abridging import omitted, shown
from symdp.present.parts.columns import action_tables, unsure, value_cell, value_columns, value_tables
from symdp.present.parts.conditions import bearing, caveats
from symdp.present.parts.data import actions_data, choices_data, label_list, setting_data, value_data, values_data
from symdp.present.parts.grids import arrows, on_grid
from symdp.present.parts.policies import acting, actions_cell, choosing, circumstances
from symdp.present.parts.symbols import BLANK, GAMMA, V_STAR, value_function
from symdp.present.parts.tables import cells, headings
from symdp.present.parts.words import Words, counted, labels, rounding
from symdp.present.working.derivation import Derivation, Options, Step, derivation_of, staged, worked
from symdp.present.working.writing import Writer
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import ONE, minus, times
from symdp.typeset.formula.from_sympy import formula_source
from symdp.typeset.formula.names import Label, name
from symdp.typeset.formula.nodes import Fraction, Node, Number

_PREVIEW = 3  # sweeps that an iterator shows of itself


_Sweeps = Iterate | Sweeps | Iteration


def _table_of(result: _Sweeps) -> Sweeps:
    if isinstance(result, Iteration):
        return result.table(_PREVIEW)
    return result if isinstance(result, Sweeps) else Sweeps((result,))


def method_words(scheme: IterationScheme) -> Words:
    """Return "Value iteration in place, with γ = ...", or the like."""
    words: Words = ["Value iteration" if scheme.policy is None else "Policy evaluation"]
    if scheme.minimize:
        words.append(" on costs")
    if scheme.order is not None:
        words.append(" in place")
    return [*words, *circumstances(scheme.mdp, scheme.policy, scheme.at)]


def order_blocks(scheme: IterationScheme, style: Style) -> list[Block]:
    usual = scheme.order in (None, tuple(acting(scheme.mdp)))
    return [] if usual else [paragraph("Each sweep takes ", *labels(scheme.order or (), style), " in that order.")]


def _conditions(sweeps: Sweeps) -> Boolean:
    return sweeps.iterates[0].error_conditions if sweeps.errors else sweeps.iterates[0].conditions


def _caveats(sweeps: Sweeps) -> list[Block]:
    scheme = sweeps.iterates[0].scheme
    policy = None if sweeps.greedy else scheme.policy
    return caveats(bearing(_conditions(sweeps), scheme.mdp, policy, scheme.initial.values()), (), scheme.mdp.gamma)


def _grids(iterates: Sequence[Iterate], style: Style, *, greedy: bool) -> list[Block]:
    """Return each table on the model's grid, with its greedy actions, or nothing if one does not fit."""
    blocks: list[Block] = []
    for each in iterates:
        if not (grid := on_grid(each.mdp, each.v, style)):
            return []
        blocks += [paragraph(v_at(each.k), ":"), grid]
        if greedy:
            blocks += [paragraph("Greedy for ", v_at(each.k), ":"), arrows(each.mdp, each.actions)]
    return blocks


def _greedy_table(iterates: Sequence[Iterate], style: Style) -> list[Block]:
    tables = action_tables(iterates[0].mdp, [(v_at(each.k), each.actions) for each in iterates], style)
    return [paragraph("The actions that are greedy for each table:"), *tables]


def _values(iterates: Sequence[Iterate], style: Style) -> list[Block]:
    mdp, scheme = iterates[0].mdp, iterates[0].scheme
    unbroken = scheme.order is None and [each.k for each in iterates] == list(range(len(iterates)))
    if not (unbroken and any(is_long(iterates[-1][state]) for state in shown(mdp.states, style))):
        return value_tables(mdp, [(v_at(each.k), each.v) for each in iterates], style)
    tables = (recursion(mdp, v_at(each.k), each.v, v_at(each.k - 1), scheme.minimize, style) for each in iterates)
    return [block for table in tables for block in table]


def _progress(iterates: Sequence[Iterate], style: Style, *, errors: bool) -> list[Block]:
    """Return when one may stop, and for each sweep its change, the bound from that, and perhaps its true error."""
    first, epsilon = iterates[0], name("epsilon")
    optimal, mdp = first.policy is None, first.mdp
    limit = V_STAR if optimal else value_function(mdp, "v")
    bound = Fraction(times(Number.of(2 if optimal else 1), epsilon, GAMMA), minus(ONE, GAMMA))
    words: Words = ["Let ", epsilon, " be the greatest change in a sweep. "]
    if mdp.gamma == 1:
        words.append("Without discounting it gives no bound on the error.")
    elif optimal:
        words += ["A policy that is greedy for the new table is within ", bound, " of optimal in every state"]
    else:
        words += ["The new table is within ", bound, " of ", limit, " in every state"]
    if mdp.gamma != 1:
        words.append(", so stop when that is small enough.")
    columns: dict[Node, Callable[[Iterate], sympy.Expr | None]] = {}
    if not first.scheme.backups.tables.field.symbols:
        columns[epsilon] = attrgetter("change")
        if mdp.gamma != 1:
            columns[bound] = attrgetter("stopping_bound")
    elif errors:
        words = []
    if errors:
        columns[Label("error")] = attrgetter("max_error")
        words += [" The error" if words else "The error", " is the greatest distance from ", limit, "."]

    def cell(value: sympy.Expr | None) -> Node:
        return BLANK if value is None else value_cell(value, mdp.gamma, style)

    rows = tuple(
        (Number.of(each.k), *(cell(read(each)) for read in columns.values())) for each in iterates if each.k or errors
    )
    if not (columns and rows):
        return [paragraph(*words)] if words else []
    return [paragraph(*words, " By sweep", rounding(style), ":"), Table.of(("sweep", *columns), rows)]


@report.register
def _report(result: _Sweeps, style: Style) -> Report:
    sweeps = _table_of(result)
    scheme, kept = sweeps.iterates[0].scheme, shown(sweeps.iterates, style)
    mdp, greedy = scheme.mdp, sweeps.greedy and bool(choosing(scheme.mdp))
    blocks: list[Block] = [paragraph(*method_words(scheme), rounding(style), ":")]
    if grids := _grids(kept, style, greedy=greedy):
        blocks += grids
    else:
        blocks += [*_values(kept, style), *(_greedy_table(kept, style) if greedy else [])]
    blocks += unsure(mdp, [each.actions for each in kept if greedy], style)
    if sweeps.errors:
        blocks += _progress(kept, style, errors=True)
    blocks += [*omitted(len(sweeps.iterates), len(kept), "sweep"), *order_blocks(scheme, style), *_caveats(sweeps)]
    if isinstance(result, Iteration):
        blocks.append(paragraph("The sweeps go on for ever; these are the first."))

    def row(each: Iterate, state: State) -> tuple[Node, ...]:
        error = cells(each.error[state], mdp.gamma, style) if sweeps.errors else []
        best = [actions_cell(mdp, state, each.actions[state])] if sweeps.greedy else []
        return Number.of(each.k), Label.of(state), *cells(each[state], mdp.gamma, style), *error, *best

    def table() -> Table:
        header = ["sweep", "state", *headings(["v", "error"] if sweeps.errors else ["v"], style)]
        rows = (row(each, state) for each in kept for state in shown(mdp.states, style))
        return Table.of([*header, "greedy"] if sweeps.greedy else header, rows)

    return Report(tuple(blocks), table)


def scheme_data(scheme: IterationScheme) -> JsonObject:
    return {
        **setting_data(scheme.mdp, scheme.at),
        "policy": choices_data(scheme.policy),
        "in_place": None if scheme.order is None else label_list(scheme.order),
        "minimize": scheme.minimize,
    }


@data.register
def _data(result: _Sweeps, style: Style) -> JsonObject:
    sweeps, written = _table_of(result), []
    for each in sweeps.iterates:
        entry = {"k": each.k, **values_data("v", each.v, style)}
        if sweeps.errors:
            entry |= values_data("error", each.error, style) | value_data("max_error", each.max_error, style)
            for key in ("change", "stopping_bound"):
                value = None if each.mdp.symbols else getattr(each, key)
                entry |= {key: None} if value is None else value_data(key, value, style)
        written.append(entry | {"actions": actions_data(each.actions)} if sweeps.greedy else entry)
    closing: JsonObject = {"sweeps": written, "conditions": formula_source(_conditions(sweeps))}
    return {**scheme_data(sweeps.iterates[0].scheme), **closing}


def _sweep(writer: Writer, each: Iterate) -> Step:
    if each.previous is None or each.previous_q is None or each.previous_actions is None or not writer.acting:
        return first_table(writer, "Start from", v_at(each.k), each.v)
    new, old = writer.about(v_at(each.k), each.v), writer.about(v_at(each.k - 1), each.previous)
    sweep = Sweep(new, old, each.policy, each.previous_q, each.previous_actions, each.scheme.order or ())
    words: Words = [f"Sweep {each.k}, from ", v_at(each.k - 1), ":"]
    return sweep.step(f"sweep {each.k}", words, each.scheme.order or writer.acting)


def _summary(writer: Writer, sweeps: Sweeps) -> list[Block]:
    """Return the table of the sweeps, the greedy policy of each, and how near they are to their limit."""
    iterates, mdp = sweeps.iterates, writer.mdp
    style = writer.table_style(value for each in iterates for value in each.values())
    quick = not mdp.symbols or len(mdp.states) <= writer.room.results  # with symbols, each greedy action takes a proof
    greedy = bool(choosing(mdp)) and (sweeps.greedy or (iterates[0].policy is None and quick))
    blocks = _grids(iterates, style, greedy=greedy)
    tables = blocks or value_columns(mdp, [(v_at(each.k), each.v) for each in iterates], style)
    summary: list[Block] = [paragraph("The values after each sweep", rounding(style), ":"), *tables] if tables else []
    if greedy and not blocks:
        summary += _greedy_table(iterates, style)
    summary += unsure(mdp, [each.actions for each in iterates if greedy], style)
    progress = _progress(iterates, style, errors=sweeps.errors) if sweeps.errors or mdp.gamma != 1 else []
    return [*staged("the tables", summary), *staged("when to stop", progress)]


def _plot(sweeps: Sweeps) -> list[Block]:
    if sweeps.errors:
        from symdp.present.figures.draw import draw

        with suppress(SymdpError):  # there is no plot with symbols left, or with no finite limit
            return [paragraph("The error after each sweep:", stage="the error"), draw(sweeps).block]
    return []


@worked.register
def _derivation(result: _Sweeps, options: Options) -> Derivation:
    sweeps = _table_of(result)
    scheme = sweeps.iterates[0].scheme
    writer, optimal = writer_for(scheme.mdp, options, scheme.minimize), scheme.policy is None
    opening = [
        paragraph(*method_words(scheme), ". Each sweep backs up every state:"),
        rule(writer, v_at("k+1"), v_at("k"), optimal=optimal),
        *writer.dynamics(scheme.policy or scheme.mdp.actions),
        *order_blocks(scheme, Style()),
    ]
    if scheme.order is not None:
        opening.append(paragraph("A state that has been backed up already counts with its new value."))
    if optimal:
        opening += winners_note(writer)
    steps = [_sweep(writer, each) for each in sweeps.iterates[: writer.room.pieces + 1]]
    closing: list[Block] = []
    if rest := len(sweeps.iterates) - len(steps):
        closing.append(paragraph(f"The same goes on for {counted(rest, 'more sweep')}."))
    closing += [*_summary(writer, sweeps), *_plot(sweeps), *_caveats(sweeps)]
    title = "Value iteration" if optimal else "Iterative policy evaluation"
    return derivation_of(title, _conditions(sweeps), opening, steps, closing)
