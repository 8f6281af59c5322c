"""What is lost by acting greedily on a table of values."""

from symdp.analysis.iteration.greedy_loss import GreedyLoss
from symdp.analysis.result import is_formula
from symdp.present.iteration.backups import lookahead_step, table_step, writer_for
from symdp.present.parts.abridging import shown
from symdp.present.parts.columns import action_tables, value_tables
from symdp.present.parts.conditions import caveats_of
from symdp.present.parts.data import actions_data, closing_data, control_data, value_data, values_data
from symdp.present.parts.grids import arrows, is_grid
from symdp.present.parts.policies import action_list, actions_cell, choosing, circumstances
from symdp.present.parts.symbols import PI, V_PI, V_STAR
from symdp.present.parts.tables import by_state
from symdp.present.parts.values import results
from symdp.present.parts.words import Words, listed, rounding
from symdp.present.working.derivation import Derivation, Options, derivation_of, worked
from symdp.present.working.writing import q_of
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import minus
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Index, Label, applied, name


@report.register
def _report(result: GreedyLoss, style: Style) -> Report:
    mdp = result.mdp
    columns = {"table": result.table, "v": result.v, "optimal": result.optimal, "loss": result.loss}
    heads = (name("v"), V_PI, V_STAR, Index((Label("loss"),)))
    opening = ["The policy ", PI, " is greedy for the table ", name("v"), *circumstances(mdp, None, result.at)]
    blocks: list[Block] = [paragraph(*opening, rounding(style), ":")]
    if choosing(mdp):
        drawn = is_grid(mdp, style)
        blocks += [arrows(mdp, result.actions)] if drawn else action_tables(mdp, [(PI, result.actions)], style)
    blocks += value_tables(mdp, list(zip(heads, columns.values(), strict=True)), style)
    blocks.append(results(style, equation(Label("greatest loss"), formula(result.max_loss, mdp.gamma))))

    def table() -> Table:
        values = by_state(mdp.states, columns, mdp.gamma, style)
        greedy = (Label("greedy"), *(actions_cell(mdp, s, result.actions[s]) for s in shown(mdp.states, style)))
        header, *rows = ((row[0], cell, *row[1:]) for row, cell in zip(values.all_rows, greedy, strict=True))
        return Table.of(header, rows)

    return Report((*blocks, *caveats_of(result)), table)


@data.register
def _data(result: GreedyLoss, style: Style) -> JsonObject:
    written = {**control_data(result), "actions": actions_data(result.actions)}
    for key in ("table", "v", "optimal", "loss"):
        written |= values_data(key, getattr(result, key), style)
    return written | value_data("max_loss", result.max_loss, style) | closing_data(result)


@worked.register
def _derivation(result: GreedyLoss, options: Options) -> Derivation:
    mdp, table = result.mdp, result.table
    writer = writer_for(mdp, options, result.minimize)
    steps = [table_step(writer, ["The table is:"], name("v"), table, final=False)]
    if choosing(mdp) and all(map(is_formula, table.values())):
        q = {pair: q_of(mdp, pair, table) for pair in writer.pairs(mdp.states)}
        ahead: Words = ["Look one step ahead on it:"]
        steps.append(lookahead_step(writer, ahead, name("q"), table, q, result.actions, choosing(mdp)))
    choices = listed([equation(applied(PI, state), action_list(result.actions[state])) for state in choosing(mdp)])
    words: Words = ["The greedy actions are ", *choices, ". "] if choices else []
    steps.append(table_step(writer, [*words, "The policy's true values are:"], V_PI, result.v))
    steps.append(table_step(writer, ["The optimal values are:"], V_STAR, result.optimal))
    own, best = writer.about(V_PI, result.v), writer.about(V_STAR, result.optimal)
    first, second = (own, best) if result.minimize else (best, own)
    if finite := [s for s in writer.acting or mdp.states if is_formula(result.optimal[s]) and is_formula(result.v[s])]:
        gaps = (equation(minus(first.v(s), second.v(s)), writer.value(result.loss[s])) for s in finite)
        steps.append(writer.results(["The loss is the difference:"], gaps, len(finite), boxed=False))
    opening = (paragraph("Act greedily on a table of values", *circumstances(mdp, None, result.at), "."),)
    return derivation_of("The loss of acting greedily", result.conditions, opening, steps, caveats_of(result))
