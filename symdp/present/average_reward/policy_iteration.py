"""Howard's policy iteration: each round's gain and relative values, and the test of each action."""

from functools import partial

from symdp.analysis.average_reward.policy_iteration import GainIteration, GainRound
from symdp.model.labels import State
from symdp.model.mdp import MDP
from symdp.present.average_reward.gain_equations import (
    G,
    H,
    Q,
    criterion_data,
    gain_ahead,
    gain_data,
    gain_setting,
    gain_steps,
    gain_writer,
    general_equations,
    goal,
    improvement_steps,
    is_level,
    policy_phrase,
)
from symdp.present.parts.abridging import NAMING, shown, with_rest
from symdp.present.parts.columns import value_cell
from symdp.present.parts.conditions import caveats_of
from symdp.present.parts.data import label_list
from symdp.present.parts.policies import action_list
from symdp.present.parts.symbols import BLANK
from symdp.present.parts.tables import cells, headings
from symdp.present.parts.words import Words, counted, labels, rounding
from symdp.present.working.derivation import Derivation, Options, Step, derivation_of, followed_by, staged, worked
from symdp.present.working.writing import q_of
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import ZERO
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.from_sympy import formula_source
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node, Number


def _outcome(each: GainRound, style: Style) -> Words:
    if each.changed:
        return ["The policy changes in ", *labels(each.changed, style), "."]
    return ["No state changes its action, so this gain is the best."]


def _round_table(mdp: MDP, each: GainRound, style: Style) -> list[Block]:
    """Return Howard's table: a row for each action, with its state's gain and relative value in the first."""
    rows, level = list[tuple[Node, ...]](), is_level(each.gain)
    for state in shown(mdp.states, style):
        values = (value_cell(v[state], mdp.gamma, style) for v in (each.gain, each.relative))
        opening: list[Node] = [Label.of(state), *values]
        for action in mdp.actions[state]:
            tests = [] if level else [gain_ahead(mdp, state, action, each.gain)]
            tests.append(q_of(mdp, (state, action), each.relative))
            mark = Label("greedy" if action in each.actions[state] and len(mdp.actions[state]) > 1 else "")
            rows.append((*opening, Label.of(action), *(value_cell(x, mdp.gamma, style) for x in tests), mark))
            opening = [BLANK] * 3
    header: Words = ["state", G, H, "action", *([] if level else ["gain ahead"]), Q, ""]
    return with_rest(Table.of(header, rows), sum(map(len, mdp.actions.values())), "action")


@report.register
def _report(result: GainIteration, style: Style) -> Report:
    mdp, rounds = result.mdp, counted(len(result.rounds), "round")
    legend: Words = [" Each gives the gain ", G, ", the relative values ", H, " and the test quantities ", Q]
    title = f"Policy iteration for the {goal(result.minimize)}"
    blocks: list[Block] = [paragraph(title, *gain_setting(result), f", in {rounds}.", *legend, rounding(style), ".")]
    for k, each in enumerate(result.rounds):
        pinned: Words = [", and ", equation(H, ZERO), " in ", *labels(each.references, style)]
        blocks.append(paragraph(f"Round {k}, with ", *policy_phrase(mdp, each), *pinned, ":"))
        blocks += [*_round_table(mdp, each, style), paragraph(*_outcome(each, style))]

    def row(k: int, each: GainRound, s: State) -> tuple[Node, ...]:
        values = (*cells(each.gain[s], None, style), *cells(each.relative[s], None, style))
        return Number.of(k), Label.of(s), action_list(each.policy.get(s, ())), *values

    header = "round", "state", "policy", *headings(["gain", "relative"], style)
    rows = (row(k, each, s) for k, each in enumerate(result.rounds) for s in shown(mdp.states, style))
    return Report((*blocks, *caveats_of(result)), partial(Table.of, header, rows))


@data.register
def _data(result: GainIteration, style: Style) -> JsonObject:
    rounds = [{**gain_data(each, style), "changed": label_list(each.changed)} for each in result.rounds]
    return {**criterion_data(result), "rounds": rounds, "conditions": formula_source(result.conditions)}


@worked.register
def _derivation(result: GainIteration, options: Options) -> Derivation:
    mdp, steps = result.mdp, list[Step]()
    writer = gain_writer(mdp, options, result.minimize)
    for k, each in enumerate(result.rounds):
        lead: Words = [f"Round {k}: evaluate ", *policy_phrase(mdp, each), ". "]
        steps += staged(f"round {k}, values", gain_steps(writer, each, lead, boxed=not each.changed))
        steps += staged(f"round {k}, actions", improvement_steps(writer, each))
        steps = followed_by(steps, paragraph(*_outcome(each, NAMING)))
    aim = paragraph(
        f"We look for the {goal(result.minimize)}", *gain_setting(result), ", by Howard's policy iteration."
    )
    opening = aim, *general_equations(writer, mdp.actions)
    closing = writer.conditions(result.conditions)
    return derivation_of("Policy iteration for the gain", result.conditions, opening, steps, closing)
