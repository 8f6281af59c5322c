"""The derivation of v_π and q_π for a model: the Bellman equations, their matrix form and their solution."""

from collections.abc import Mapping
from dataclasses import replace

import sympy

from symdp.analysis.evaluation.values import Evaluation
from symdp.analysis.result import Values
from symdp.errors import SymdpError
from symdp.model.labels import State
from symdp.model.processes import MRP
from symdp.present.parts.conditions import bearing, caveats
from symdp.present.parts.symbols import value_function
from symdp.present.parts.words import Words, named
from symdp.present.working.derivation import Derivation, Options, Step, accepts, derivation_of, staged, worked
from symdp.present.working.one_state import policy_backup
from symdp.present.working.solving import endless_step, idle_words, solution, unbounded
from symdp.present.working.substitution import System
from symdp.present.working.writing import Writer, action_line, only
from symdp.typeset.document.blocks import Equations, paragraph
from symdp.typeset.formula.build import add, times
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.names import Call
from symdp.typeset.formula.nodes import Node


@worked.register
@accepts("q", "state", "values")
def _evaluation(result: Evaluation, options: Options) -> Derivation:
    mdp = result.mdp
    if options.q and isinstance(mdp, MRP):
        raise SymdpError("derive: a reward process has no actions, so no action values")
    writer = Writer(mdp, options, value_function(mdp, "v"), value_function(mdp, "q"))
    if options.state is not None:
        return policy_backup(writer, result)
    endless = unbounded(writer, result.v)
    choices = {state: result.policy[state] for state in writer.acting if state not in endless}
    steps = [endless_step(writer, result.v, list(endless))] if endless else []
    if choices:
        system = System.of(writer, choices, result.v, sympy.true)
        steps += staged("the equations", _equations(system, result, "each other state" if endless else "each state"))
        steps += solution(system, regular=not (endless or system.idle))
    if not steps:
        steps.append(writer.values(["Every state is terminal:"], mdp.states, result.v, boxed=True))
    used = {state: mdp.actions[state] if options.q else result.policy[state] for state in writer.acting}
    closing = caveats(bearing(result.conditions, mdp, None if options.q else result.policy), (), mdp.gamma)
    if result.trapped and mdp.terminal:
        closing.append(paragraph("The episode never ends from ", *named(result.trapped), "."))
    steps += staged("action values", _action_values(writer, result)) if options.q and writer.acting else []
    last = max(k for k, step in enumerate(steps) if step.final)
    steps[last] = replace(steps[last], after=(*steps[last].after, *closing))
    subject = "The expected costs" if writer.minimize else "The state values"
    words = paragraph(subject, *writer.setting(result.policy, result.at), " satisfy the Bellman equation")
    opening = (words, Equations((writer.forms.bellman_v(),)), *writer.dynamics(used))
    return derivation_of("Solving the Bellman equations", result.conditions, opening, steps)


def _equations(system: System, result: Evaluation, scope: str) -> list[Step]:
    """Return each state's equation with the numbers put in, and then collected, unless that changes nothing."""
    writer, count = system.writer, len(system.rows)
    actions = writer.mdp.actions

    def backup(state: State) -> Relation:
        # An outcome that leads from a finite value to an infinite one has probability 0 throughout the range.
        right = writer.backup(
            state, result.policy[state], lambda s: writer.v(s) if s in system.rows or not actions[s] else None
        )
        return equation(writer.v(state), right)

    notes: Words = [*writer.ended(), *idle_words(system), ":"]
    if writer.brief:
        return [writer.step([f"Write it out for {scope}", *notes], system.lines(), count)]
    written = writer.step(
        [f"Put in the probabilities and {writer.payoff}s of {scope}:"], map(backup, system.rows), count, long=True
    )
    collected = writer.step(["Collect terms", *notes], system.lines(), count)
    return [replace(written, after=()) if len(written.lines) == len(collected.lines) else written, collected]


def _action_values(writer: Writer, result: Evaluation) -> list[Step]:
    forms, pairs = writer.forms, writer.pairs(writer.acting)
    rule = equation(forms.pair(forms.q), forms.backup(Call(forms.v, forms.next_s)))
    words = paragraph("The action values follow from the state values by one more backup:")
    steps = [Step(words, (rule,), general=True)]
    if writer.full:
        steps += _q_equations(writer, result.policy, result.v)
    lines = (action_line(writer, pair, result.v, result.q[pair]) for pair in pairs)
    lead = "This gives" if len(steps) == 1 else "Their values are"
    return [*steps, writer.results([lead], lines, len(pairs), boxed=False)]


def _q_equations(writer: Writer, policy: Mapping[State, Mapping[object, sympy.Expr]], values: Values) -> list[Step]:
    """Return the Bellman equations for q_π, in which each v(s') is the policy's mean of the q(s', a')."""
    if unbounded(writer, values):
        return []

    def mean(state: State) -> Node:
        return add(times(writer.number(w), writer.q(state, a)) for a, w in policy.get(state, {}).items())

    pairs = writer.pairs(writer.acting)
    lines = (equation(writer.q(s, a), writer.backup(s, only(a), mean)) for s, a in pairs)
    words: Words = ["Each state value is the policy's mean of its action values, so these have Bellman equations too:"]
    return [writer.step(words, lines, len(pairs))]
