"""Howard's policy iteration: each round's gain and relative values, and the test of each action."""

from symdp.algebra.numbers.field import normal
from symdp.analysis.average_reward.policy_iteration import GainIteration, GainRound
from symdp.analysis.backup import action_value
from symdp.model.mdp import MDP
from symdp.present.average_reward import working
from symdp.present.average_reward.working import G, H, Q, best, policy_data, setting, setting_data, taking
from symdp.present.parts.common import NAMING, Words, counted, labels, shown
from symdp.present.parts.policies import action_list
from symdp.present.parts.quantities import cells, headings, with_rest
from symdp.present.parts.tabular import rounding, value_cell
from symdp.present.parts.values import caveats
from symdp.present.working.derivation import Derivation, Options, Step, followed_by, staged, worked
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import ZERO
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import formula_source
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node, Number


def _outcome(each: GainRound, style: Style) -> Words:
    if each.changed:
        return ["The policy changes in ", *labels(each.changed, style), "."]
    return ["No state changes its action, so this gain is the best."]


def _round_table(mdp: MDP, each: GainRound, style: Style) -> list[Block]:
    """Return Howard's table: a row for each action, with its state's gain and relative value in the first."""
    rows, level = list[tuple[Node, ...]](), working.is_level(each.gain)
    for state in shown(mdp.states, style):
        opening: list[Node] = [
            Label.of(state),
            *(value_cell(v[state], mdp.gamma, style) for v in (each.gain, each.relative)),
        ]
        for action in mdp.actions[state]:
            tests = [] if level else [working.gain_ahead(mdp, state, action, each.gain)]
            tests.append(normal(action_value(mdp, state, action, each.relative)))
            mark = Label("greedy" if action in each.actions[state] and len(mdp.actions[state]) > 1 else "")
            rows.append((*opening, Label.of(action), *(value_cell(x, mdp.gamma, style) for x in tests), mark))
            opening = [Label("")] * 3
    header = Label("state"), G, H, Label("action"), *([] if level else [Label("gain ahead")]), Q, Label("")
    return with_rest(Table.of(header, rows), sum(map(len, mdp.actions.values())), "action")


@report.register
def _report(result: GainIteration, style: Style) -> Report:
    mdp, rounds = result.mdp, counted(len(result.rounds), "round")
    legend: Words = [" Each gives the gain ", G, ", the relative values ", H, " and the test quantities ", Q]
    title = f"Policy iteration for the {best(result.minimize)}"
    blocks: list[Block] = [paragraph(title, *setting(result), f", in {rounds}.", *legend, rounding(style), ".")]
    for k, each in enumerate(result.rounds):
        pinned: Words = [", and ", equation(H, ZERO), " in ", *labels(each.references, style)]
        blocks.append(paragraph(f"Round {k}, with ", *taking(mdp, each), *pinned, ":"))
        blocks += [*_round_table(mdp, each, style), paragraph(*_outcome(each, style))]
    rows = tuple(
        (
            Number.of(k),
            Label.of(s),
            action_list(each.policy.get(s, ())),
            *cells(each.gain[s], None, style),
            *cells(each.relative[s], None, style),
        )
        for k, each in enumerate(result.rounds)
        for s in shown(mdp.states, style)
    )
    header = *map(Label, ("round", "state", "policy")), *headings(["gain", "relative"], style)
    return Report((*blocks, *caveats(result.conditions, (), mdp.gamma)), Table(header, rows))


@data.register
def _data(result: GainIteration, style: Style) -> JsonObject:
    rounds = [{**policy_data(each, style), "changed": list(map(label_text, each.changed))} for each in result.rounds]
    return {**setting_data(result), "rounds": rounds, "conditions": formula_source(result.conditions)}


@worked.register
def _derivation(result: GainIteration, options: Options) -> Derivation:
    mdp, steps = result.mdp, list[Step]()
    writer = working.writer_for(mdp, options, result.minimize)
    for k, each in enumerate(result.rounds):
        lead: Words = [f"Round {k}: evaluate ", *taking(mdp, each), ". "]
        steps += staged(f"round {k}, values", working.evaluation(writer, each, lead, boxed=not each.changed))
        steps += staged(f"round {k}, actions", working.improvement(writer, each))
        steps = followed_by(steps, paragraph(*_outcome(each, NAMING)))
    goal = paragraph(f"We look for the {best(result.minimize)}", *setting(result), ", by Howard's policy iteration.")
    opening = goal, *working.general_equations(writer, mdp.actions)
    closing = tuple(writer.conditions(result.conditions))
    return Derivation(
        "Policy iteration for the gain", tuple(steps), result.conditions, opening=opening, closing=closing
    )
