"""The optimal values and actions, where one policy is optimal throughout."""

import sympy

from symdp.analysis.optimality.optimal_values import Optimum
from symdp.analysis.result import Actions
from symdp.errors import UndecidedError
from symdp.model.mdp import MDP
from symdp.present.parts.common import Words, counted, listed, shown
from symdp.present.parts.compact import q_table
from symdp.present.parts.numbers import pairs_data, setting_data, values_data
from symdp.present.parts.policies import action_list, actions_data, choices_data, choosing, circumstances
from symdp.present.parts.quantities import by_pair, by_state, with_rest
from symdp.present.parts.values import Q_STAR, V_STAR, action_equations, caveats, state_values
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.from_sympy import formula, formula_source
from symdp.typeset.formula.names import Label, applied, name


def title_of(minimize: bool) -> str:
    return "Least costs" if minimize else "Optimal values"


def actions_table(mdp: MDP, actions: Actions, style: Style) -> list[Block]:
    """Return the optimal actions of each state that has a choice."""
    states = choosing(mdp)
    rows = tuple((Label.of(state), action_list(actions[state])) for state in shown(states, style))
    return with_rest(Table.of(("state", "optimal actions"), rows), len(states)) if rows else []


def changes(before: Actions, after: Actions, style: Style) -> Words:
    changed = [state for state in after if before[state] != after[state]]
    words: Words = []
    for state in shown(changed, style):
        words += ["; ", Label.of(state), ": "]
        words += listed(list(map(Label.of, after[state])), " or ")
    rest = len(changed) - len(shown(changed, style))
    return [*words[1:], f"; and {counted(rest, 'more state')}"] if rest else words[1:]


def _count(result: Optimum) -> int | None:
    try:
        return result.policy_count
    except UndecidedError:
        return None


@report.register
def _report(result: Optimum, style: Style) -> Report:
    mdp, count = result.mdp, _count(result)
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
        choices = [equation(applied(name("pi"), s), Label.of(result.policy.action(s))) for s in shown(tied, style)]
        if tied:
            blocks.append(paragraph("These values are attained with ", *listed(choices), "."))

    def table() -> Table:
        if style.q:
            return by_pair(result.q, mdp.gamma, style)
        values = by_state(mdp.states, {"v": result.v}, mdp.gamma, style)
        rows = tuple((*row, action_list(result.actions[s])) for s, row in zip(mdp.states, values.rows, strict=False))
        return Table.of((*values.header, "actions"), rows)

    return Report((*blocks, *caveats(result.conditions, result.notes, mdp.gamma)), table)


@data.register
def _data(result: Optimum, style: Style) -> JsonObject:
    count = _count(result)
    return {
        **setting_data(result.mdp, result.at),
        "minimize": result.minimize,
        **values_data("v", result.v, style),
        **pairs_data("q", result.mdp, result.q, style),
        "actions": actions_data(result.actions),
        "policy": choices_data(result.policy),
        "policy_count": None if count is None else formula_source(sympy.Integer(count)),
        "traps": None if result.mdp.symbols and result.mdp.gamma == 1 else actions_data(result.traps),
        "conditions": formula_source(result.conditions),
        "notes": list(result.notes),
    }
