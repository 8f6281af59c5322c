"""The optimal values and actions, where one policy is optimal throughout."""

import sympy

from symdp.analysis.optimality.optimal_values import Optimum
from symdp.analysis.result import Actions
from symdp.present.parts.abridging import shown
from symdp.present.parts.compact import q_table
from symdp.present.parts.conditions import caveats_of, decided
from symdp.present.parts.data import actions_data, choices_data, closing_data, control_data, pairs_data, values_data
from symdp.present.parts.grids import state_values
from symdp.present.parts.policies import choosing, chosen, circumstances
from symdp.present.parts.symbols import PI, Q_STAR, V_STAR
from symdp.present.parts.tables import actions_table, by_pair, by_state, with_actions
from symdp.present.parts.values import action_equations
from symdp.present.parts.words import Words, counted, listed
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import Label


def title_of(minimize: bool) -> str:
    return "Least costs" if minimize else "Optimal values"


def changes(before: Actions, after: Actions, style: Style) -> Words:
    changed = [state for state in after if before[state] != after[state]]
    words: Words = []
    for state in shown(changed, style):
        words += ["; ", Label.of(state), ": "]
        words += listed(list(map(Label.of, after[state])), " or ")
    rest = len(changed) - len(shown(changed, style))
    return [*words[1:], f"; and {counted(rest, 'more state')}"] if rest else words[1:]


@report.register
def _report(result: Optimum, style: Style) -> Report:
    mdp, count = result.mdp, decided(lambda: result.policy_count)
    title = paragraph(title_of(result.minimize), *circumstances(mdp, None, result.at), ":")
    blocks: list[Block] = [title, *state_values(mdp, V_STAR, result.v, style)]
    if style.compact and choosing(mdp):
        blocks += q_table(mdp, Q_STAR, result.q, result.actions.__getitem__, style)
    else:
        blocks += action_equations(Q_STAR, result.q, mdp.gamma, style) if style.q else []
        blocks += actions_table(mdp, result.actions, style)
    if count is not None and count > 1:
        blocks.append(paragraph("There are ", formula(sympy.Integer(count)), " optimal deterministic policies."))
    if mdp.gamma == 1 and (mdp.symbols or result.traps):
        tied = [state for state, actions in result.actions.items() if len(actions) > 1]
        choices = chosen(PI, result.policy, shown(tied, style))
        if tied:
            blocks.append(paragraph("These values are attained with ", *listed(choices), "."))

    def table() -> Table:
        if style.q:
            return by_pair(result.q, mdp.gamma, style)
        return with_actions(by_state(mdp.states, {"v": result.v}, mdp.gamma, style), mdp, result.actions)

    return Report((*blocks, *caveats_of(result)), table)


@data.register
def _data(result: Optimum, style: Style) -> JsonObject:
    count = decided(lambda: result.policy_count)
    return {
        **control_data(result),
        **values_data("v", result.v, style),
        **pairs_data("q", result.mdp.actions, result.q, style),
        "actions": actions_data(result.actions),
        "policy": choices_data(result.policy),
        "policy_count": None if count is None else formula_source(sympy.Integer(count)),
        "traps": None if result.mdp.symbols and result.mdp.gamma == 1 else actions_data(result.traps),
        **closing_data(result),
    }
