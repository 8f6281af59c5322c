"""The derivation of v*: the max written out, a policy's solution, and the comparison of the action values."""

from collections.abc import Iterator
from dataclasses import replace

import sympy

from symdp.analysis.optimality.optimal_values import Optimum
from symdp.model.labels import Action, State
from symdp.present.optimality.optimality_equations import (
    following,
    gap,
    opening,
    optimal_writer,
    policy_words,
    shortfall,
    written_out,
)
from symdp.present.parts.grids import arrows, is_grid
from symdp.present.parts.policies import action_list, choosing
from symdp.present.parts.values import stated
from symdp.present.parts.words import Words, named
from symdp.present.working.derivation import Derivation, Options, accepts, derivation_of, followed_by, staged, worked
from symdp.present.working.one_state import optimal_backup
from symdp.present.working.solving import endless_step, idle_words, solution, unbounded
from symdp.present.working.writing import UNDISCOUNTED, Writer, action_line
from symdp.typeset.document.blocks import Block, Table, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import Relation
from symdp.typeset.formula.names import Label


def _actions_table(writer: Writer, result: Optimum) -> list[Block]:
    states = choosing(writer.mdp)
    if states and is_grid(writer.mdp, Style(most_rows=2 * writer.room.results)):
        return [paragraph("The optimal actions are:"), arrows(writer.mdp, result.actions)]
    kept = states if len(states) <= writer.room.rows else states[: writer.room.results // 5]
    rows = tuple((Label.of(state), action_list(result.actions[state])) for state in kept)
    words = "The optimal actions" + (f" of the first {len(kept)} states" if kept != states else "") + " are:"
    return [paragraph(words), Table.of(("state", "optimal actions"), rows)] if rows else []


def _comparison(writer: Writer, result: Optimum, pairs: list[tuple[State, Action]]) -> Iterator[Relation]:
    for state, action in pairs:
        value = result.q[state, action]
        if result.mdp.symbols and (found := gap(writer, (state, action), result.v)):
            yield shortfall(writer, found)
            continue
        line = action_line(writer, (state, action), result.v, value)
        if value is sympy.nan or result.mdp.symbols or result.v[state] is sympy.nan:
            yield line
            continue
        operator = "=" if action in result.actions[state] else ">" if result.minimize else "<"
        if writer.options.rounded is None or operator == "=":
            yield Relation((*line.sides, writer.v(state)), (*line.operators, operator))
        else:  # between two decimals, so that rounding can keep the inequality true
            best = writer.value(result.v[state])
            yield Relation((*line.sides, best, writer.v(state)), (*line.operators, operator, "="))


def _why_optimal(result: Optimum) -> list[Block]:
    if result.mdp.gamma != 1:
        why = "So these values solve the optimality equations, which with discounting have only one solution."
        return [paragraph(why)]
    words: Words = ["With ", UNDISCOUNTED, " the optimality equations can have other solutions too. "]
    words += ["These values are the ones that the policy attains, and no policy does better."]
    if not result.mdp.symbols and result.traps:
        words.append(" Not every choice among the tied actions attains them: in ")
        words += [*named(list(result.traps)), " one can go round for ever."]
    return [paragraph(*words)]


@worked.register
@accepts("q", "state", "values")
def _optimum(result: Optimum, options: Options) -> Derivation:
    writer, mdp = optimal_writer(result, options), result.mdp
    if options.state is not None:
        return optimal_backup(writer, result)
    endless = unbounded(writer, result.v)
    steps = [endless_step(writer, result.v, list(endless))] if endless else []
    steps += staged("the equations", written_out(writer, endless))
    states = [state for state in choosing(writer.mdp) if state not in endless]
    if len(endless) < len(writer.acting):
        tried = policy_words(writer, result.policy, states)
        lead: Words = ["Try ", *tried, "."] if tried else ["Take the actions that policy iteration ends with."]
        system, linear = following(writer, result.policy, result.v, sympy.true, lead)
        if not states:
            linear = replace(linear, words=paragraph("There is nothing to choose", *idle_words(system), ":"))
        steps += staged("a policy to try", [linear]) if states else [linear]
        steps += solution(system, check=not states)
    if not steps:
        steps.append(writer.values(["Every state is terminal:"], mdp.states, result.v, boxed=True))
    others = [(s, a) for s in states for a in mdp.actions[s] if a != result.policy.action(s)]
    if others:
        words: Words = ["Compare the other actions. None does better:"]
        step = writer.step(words, _comparison(writer, result, others), len(others))
        steps += staged("the other actions", followed_by([replace(step, final=True)], *_why_optimal(result)))
    if options.q and result.q:
        lines = (stated(writer.q(*pair), result.q[pair], mdp.gamma) for pair in result.q)
        steps.append(writer.results(["The optimal action values are"], lines, len(result.q), boxed=False))
    closing = (*staged("the policy", _actions_table(writer, result)), *writer.conditions(result.conditions))
    title = "Solving the optimality equations"
    return derivation_of(title, result.conditions, opening(writer, result), steps, closing)
