"""What is lost by acting greedily on a table of values."""

from symdp.algebra.numbers.field import normal
from symdp.analysis.backup import action_value
from symdp.analysis.iteration.greedy_loss import GreedyLoss
from symdp.analysis.result import is_formula
from symdp.present.iteration.backups import lookahead_step, table_step, writer_for
from symdp.present.parts.common import Words, approximated, listed, shown
from symdp.present.parts.numbers import setting_data, value_data, values_data
from symdp.present.parts.policies import PI, action_list, actions_data, choosing, circumstances
from symdp.present.parts.quantities import by_state
from symdp.present.parts.tabular import action_tables, actions_cell, arrows, is_grid, rounding, value_tables
from symdp.present.parts.values import V_STAR, caveats
from symdp.present.working.derivation import Derivation, Options, worked
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Equations, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import minus
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import Index, Label, applied, name, subscripted


@report.register
def _report(result: GreedyLoss, style: Style) -> Report:
    mdp = result.mdp
    columns = {"table": result.table, "v": result.v, "optimal": result.optimal, "loss": result.loss}
    heads = (name("v"), subscripted("v", "pi"), name("v_*"), Index((Label("loss"),)))
    opening = ["The policy ", name("pi"), " is greedy for the table ", name("v"), *circumstances(mdp, None, result.at)]
    blocks: list[Block] = [paragraph(*opening, rounding(style), ":")]
    if choosing(mdp):
        drawn = is_grid(mdp, style)
        blocks += [arrows(mdp, result.actions)] if drawn else action_tables(mdp, [(name("pi"), result.actions)], style)
    blocks += value_tables(mdp, list(zip(heads, columns.values(), strict=True)), style)
    blocks.append(
        Equations((approximated(equation(Label("greatest loss"), formula(result.max_loss, mdp.gamma)), style),))
    )

    def table() -> Table:
        values = by_state(mdp.states, columns, mdp.gamma, style)
        greedy = (Label("greedy"), *(actions_cell(mdp, s, result.actions[s]) for s in shown(mdp.states, style)))
        header, *rows = ((row[0], cell, *row[1:]) for row, cell in zip(values.all_rows, greedy, strict=True))
        return Table.of(header, rows)

    return Report((*blocks, *caveats(result.conditions, result.notes, mdp.gamma)), table)


@data.register
def _data(result: GreedyLoss, style: Style) -> JsonObject:
    written = {
        **setting_data(result.mdp, result.at),
        "minimize": result.minimize,
        "actions": actions_data(result.actions),
    }
    for key in ("table", "v", "optimal", "loss"):
        written |= values_data(key, getattr(result, key), style)
    closing = {"conditions": formula_source(result.conditions), "notes": list(result.notes)}
    return written | value_data("max_loss", result.max_loss, style) | closing


@worked.register
def _derivation(result: GreedyLoss, options: Options) -> Derivation:
    mdp, table = result.mdp, result.table
    writer, v_pi = writer_for(mdp, options, result.minimize), subscripted("v", "pi")
    steps = [table_step(writer, ["The table is:"], name("v"), table, final=False)]
    if choosing(mdp) and all(map(is_formula, table.values())):
        pairs = ((state, action) for state, actions in mdp.actions.items() for action in actions)
        q = {pair: normal(action_value(mdp, *pair, table)) for pair in pairs}
        steps.append(
            lookahead_step(writer, ["Look one step ahead on it:"], name("q"), table, q, result.actions, choosing(mdp))
        )
    choices = listed([equation(applied(PI, state), action_list(result.actions[state])) for state in choosing(mdp)])
    words: Words = ["The greedy actions are ", *choices, ". "] if choices else []
    steps.append(table_step(writer, [*words, "The policy's true values are:"], v_pi, result.v))
    steps.append(table_step(writer, ["The optimal values are:"], V_STAR, result.optimal))
    own, best = writer.about(v_pi, result.v), writer.about(V_STAR, result.optimal)
    first, second = (own, best) if result.minimize else (best, own)
    if finite := [s for s in writer.going or mdp.states if is_formula(result.optimal[s]) and is_formula(result.v[s])]:
        gaps = (equation(minus(first.v(s), second.v(s)), writer.value(result.loss[s])) for s in finite)
        steps.append(writer.results(["The loss is the difference:"], gaps, len(finite), boxed=False))
    opening = (paragraph("Act greedily on a table of values", *circumstances(mdp, None, result.at), "."),)
    closing = tuple(caveats(result.conditions, result.notes, mdp.gamma))
    return Derivation("The loss of acting greedily", tuple(steps), result.conditions, opening=opening, closing=closing)
