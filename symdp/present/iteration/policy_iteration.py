"""The rounds of policy iteration."""

from dataclasses import replace
from itertools import starmap

import sympy

from symdp.analysis.iteration.policy_iteration import PolicyIteration, Round
from symdp.analysis.result import Actions
from symdp.model.labels import Action, State
from symdp.model.mdp import MDP
from symdp.present.iteration.backups import lookahead_step, writer_for
from symdp.present.parts.abridging import omitted, shown
from symdp.present.parts.columns import action_tables, value_tables
from symdp.present.parts.conditions import caveats_of
from symdp.present.parts.data import actions_data, choices_data, closing_data, control_data, label_list, values_data
from symdp.present.parts.grids import arrows, is_grid, on_grid
from symdp.present.parts.policies import MOST_CHOICES_IN_WORDS, actions_cell, choosing, chosen, circumstances, described
from symdp.present.parts.tables import cells, headings
from symdp.present.parts.values import stated
from symdp.present.parts.words import Words, labels, listed, rounding, setting_words
from symdp.present.working.derivation import Derivation, Options, Step, derivation_of, staged, worked
from symdp.present.working.solving import endless_step, idle_words, unbounded
from symdp.present.working.substitution import System
from symdp.present.working.writing import UNDISCOUNTED, Writer
from symdp.typeset.display import JsonObject, data, report
from symdp.typeset.document.blocks import Block, Equations, Report, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.build import times
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.names import Call, Label, Letters, Scripted, name, subscripted
from symdp.typeset.formula.nodes import Atom, Node, Number, Operator


def _pi_at(k: int) -> Atom:
    return name(f"pi_{k}")


def _of_round(letter: str, k: int) -> Atom:
    return Scripted(Letters(letter), Scripted(Letters("π"), Number.of(k)))


def _taken(mdp: MDP, each: Round) -> Actions:
    return {state: tuple(each.policy.get(state, ())) for state in mdp.states}


def _outcome(k: int, each: Round, style: Style) -> Words:
    if not each.changed:
        return [_pi_at(k), " is greedy for its own values, so it is stable."]
    return [_pi_at(k + 1), " differs from ", _pi_at(k), " in ", *labels(each.changed, style), "."]


@report.register
def _report(result: PolicyIteration, style: Style) -> Report:
    mdp, kept = result.mdp, list(enumerate(shown(result.rounds, style)))
    opening = ["Policy iteration" + (" on costs" if result.minimize else ""), *circumstances(mdp, None, result.at)]
    blocks: list[Block] = [paragraph(*opening, rounding(style), ":")]
    grids = [grid for _, each in kept if (grid := on_grid(mdp, each.v, style))]
    if len(grids) == len(kept):
        for (k, each), grid in zip(kept, grids, strict=True):
            blocks += [paragraph("The actions of ", _pi_at(k), ":"), arrows(mdp, _taken(mdp, each))]
            blocks += [paragraph("Its values:"), grid]
        blocks.append(paragraph(*_outcome(*kept[-1], style)))
    else:
        if choosing(mdp):
            blocks += action_tables(mdp, [(_pi_at(k), _taken(mdp, each)) for k, each in kept], style)
        blocks += value_tables(mdp, [(_of_round("v", k), each.v) for k, each in kept], style)
        blocks += [paragraph(*_outcome(k, each, style)) for k, each in kept]
    blocks += omitted(len(result.rounds), len(kept), "round")

    def row(k: int, each: Round, s: State) -> tuple[Node, ...]:
        taken, greedy = (actions_cell(mdp, s, actions) for actions in (tuple(each.policy.get(s, ())), each.actions[s]))
        return Number.of(k), Label.of(s), taken, *cells(each.v[s], mdp.gamma, style), greedy

    def table() -> Table:
        header = ("round", "state", "policy", *headings(["v"], style), "greedy")
        return Table.of(header, (row(k, each, s) for k, each in kept for s in shown(mdp.states, style)))

    return Report((*blocks, *caveats_of(result)), table)


@data.register
def _data(result: PolicyIteration, style: Style) -> JsonObject:
    rounds = [
        {
            "policy": choices_data(each.policy),
            **values_data("v", each.v, style),
            "actions": actions_data(each.actions),
            "changed": label_list(each.changed),
            "escape": each.escape or None,
        }
        for each in result.rounds
    ]
    return {**control_data(result), "rounds": rounds, "optimal": result.optimal, **closing_data(result)}


def _evaluation(writer: Writer, k: int, each: Round) -> list[Step]:
    """Return the linear equations of one round's policy, and their solution."""
    table = writer.about(_of_round("v", k), each.v)
    endless = unbounded(table, each.v)
    steps = [endless_step(table, each.v, list(endless), ["Evaluate ", _pi_at(k), ". "])] if endless else []
    if choices := {state: each.policy[state] for state in writer.acting if state not in endless}:
        system = System.of(table, choices, each.v, sympy.true)
        lead: Words = (
            ["The other states' equations"] if endless else ["Evaluate ", _pi_at(k), ". Its Bellman equations"]
        )
        steps.append(table.step([*lead, " are linear", *idle_words(system), ":"], system.lines(), len(choices)))
        steps += system.working() if writer.full else []
        style = writer.table_style(each.v.values())
        if not writer.mdp.symbols and (grid := on_grid(writer.mdp, each.v, style)):
            steps.append(Step(paragraph("Their solution, on the grid", rounding(style), ", is"), (), after=(grid,)))
        else:
            steps.append(table.values(["Their solution is"], list(choices), each.v, boxed=not each.changed))
    return steps


def _policy_blocks(mdp: MDP, k: int, each: Round, lead: Words) -> list[Block]:
    """Return a policy in words, or if that is long on the grid or in a table."""
    states = choosing(mdp)
    if len(states) <= MOST_CHOICES_IN_WORDS:
        return [paragraph(*lead, " has ", *listed(chosen(_pi_at(k), each.policy, states)), ".")]
    taken = _taken(mdp, each)
    tables = [arrows(mdp, taken)] if is_grid(mdp, Style()) else action_tables(mdp, [(_pi_at(k), taken)], Style())
    return [paragraph(*lead, " is:"), *tables]


def _improvement(writer: Writer, k: int, each: Round, following: Round | None) -> list[Step]:
    """Return the action values of one round, and where and why its policy changes."""
    mdp, head = writer.mdp, _of_round("q", k)
    states = choosing(mdp)
    if len(each.q) > writer.room.rows // 2:  # only a few will be written, so start with those that matter
        states.sort(key=lambda state: state not in each.changed)
    words: Words = ["To improve ", _pi_at(k), ", look one step ahead:"]
    steps = [lookahead_step(writer, words, head, each.v, each.q, each.actions, states)]
    if following is None:
        return steps
    policy = _policy_blocks(mdp, k + 1, following, ["The new policy ", _pi_at(k + 1)])
    if each.escape:
        words = ["So ", _pi_at(k), " is stable, but with ", UNDISCOUNTED, " that does not make it optimal. "]
        return [*steps, Step(paragraph(*words, each.escape), (), after=tuple(policy))]
    table = writer.about(_of_round("v", k), each.v, head, each.q)
    pairs = [(state, following.policy.action(state)) for state in each.changed]

    def gain(state: State, action: Action) -> Relation:
        new, old = each.q[state, action], each.v[state]
        if sympy.nan in (new, old) or new == old:  # a mixture of infinities can be as large as its best part
            return stated(table.q(state, action), new, mdp.gamma)
        sign = ("<" if writer.minimize else ">") + ("" if new.is_number and old.is_number else "=")
        sides = table.q(state, action), writer.value(new), writer.value(old), table.v(state)
        return Relation(sides, ("=", sign, "="))

    step = writer.step(["Change to a best action wherever it does better:"], starmap(gain, pairs), len(pairs))
    return [*steps, replace(step, after=(*step.after, *policy))]


@worked.register
def _derivation(result: PolicyIteration, options: Options) -> Derivation:
    mdp, rounds = result.mdp, result.rounds
    writer, steps = writer_for(mdp, options, result.minimize), []
    for k, (each, following) in enumerate(zip(rounds, [*rounds[1:], None], strict=True)):
        steps += staged(f"round {k}, values", _evaluation(writer, k, each))
        if choosing(mdp):
            steps += staged(f"round {k}, actions", _improvement(writer, k, each, following))
    forms, policy = writer.forms, described(mdp, rounds[0].policy)
    first: Words = [_pi_at(0), *([", ", *policy] if policy else []), *setting_words(mdp.gamma, result.at)]
    opening: list[Block] = [
        paragraph("Start from ", *first, ". Evaluate it by solving"),
        Equations((forms.bellman_v(),)),
    ]
    if choosing(mdp):
        best = times(Operator("argmin" if writer.minimize else "argmax", forms.a), forms.pair(forms.q))
        greedy = equation(Call(subscripted("pi", "new"), forms.s), best)
        opening += [paragraph("Then improve it as follows, and repeat until nothing changes:"), Equations((greedy,))]
    verdict = "is stable, and optimal."
    if mdp.gamma == 1:
        verdict = "is stable. No cycle does better either, so it is optimal."
    closing = [paragraph("No action does better, so ", _pi_at(len(rounds) - 1), " ", verdict)]
    opening += writer.dynamics(mdp.actions)
    return derivation_of(
        "Policy iteration", result.conditions, opening, steps, [*closing, *writer.conditions(result.conditions)]
    )
