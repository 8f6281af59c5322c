"""The values of a policy, with the conditions under which they hold."""

from symdp.analysis.evaluation.values import Evaluation
from symdp.model.question import minimizes
from symdp.present.parts.compact import best_of, q_table
from symdp.present.parts.conditions import bearing, caveats
from symdp.present.parts.data import choices_data, label_list, pairs_data, setting_data, values_data
from symdp.present.parts.grids import state_values
from symdp.present.parts.policies import choosing, circumstances
from symdp.present.parts.symbols import value_function
from symdp.present.parts.tables import by_pair, by_state
from symdp.present.parts.values import action_equations
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.from_sympy import formula_source


@report.register
def _report(result: Evaluation, style: Style) -> Report:
    mdp = result.mdp
    v, q = value_function(mdp, "v"), value_function(mdp, "q")
    subject = "Expected costs" if minimizes(mdp) else "State values"
    blocks: list[Block] = [paragraph(subject, *circumstances(mdp, result.policy, result.at), ":")]
    blocks += state_values(mdp, v, result.v, style)
    if style.compact and choosing(mdp):
        blocks += q_table(mdp, q, result.q, best_of(mdp, result.q, minimizes(mdp)), style)
    elif style.q:
        blocks += action_equations(q, result.q, mdp.gamma, style)

    def table() -> Table:
        if style.q:
            return by_pair(result.q, mdp.gamma, style)
        return by_state(mdp.states, {"v": result.v}, mdp.gamma, style)

    conditions = bearing(result.conditions, mdp, None if style.q or style.compact else result.policy)
    return Report((*blocks, *caveats(conditions, result.notes, mdp.gamma)), table)


@data.register
def _data(result: Evaluation, style: Style) -> JsonObject:
    return {
        **setting_data(result.mdp, result.at),
        "policy": choices_data(result.policy),
        **values_data("v", result.v, style),
        **pairs_data("q", result.mdp.actions, result.q, style),
        "conditions": formula_source(result.conditions),
        "trapped": label_list(result.trapped),
        "notes": list(result.notes),
    }
