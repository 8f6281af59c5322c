"""From a policy's linear equations to their solution, and the states of which the equations say nothing."""

from collections.abc import Sequence
from dataclasses import replace

import sympy

from symdp.analysis.result import Values, is_formula
from symdp.model.labels import State
from symdp.present.parts.words import Words, named
from symdp.present.working.derivation import Step, staged
from symdp.present.working.substitution import System
from symdp.present.working.writing import Writer, rows_of
from symdp.typeset.document.blocks import paragraph
from symdp.typeset.formula.names import Call
from symdp.typeset.formula.nodes import Node


def unbounded(writer: Writer, values: Values) -> dict[State, None]:
    """Return the states whose total reward may be infinite or missing. The Bellman equations say nothing of them."""
    return dict.fromkeys(state for state in writer.acting if writer.mdp.gamma == 1 and not is_formula(values[state]))


def endless_step(writer: Writer, values: Values, states: list[State], lead: Sequence[str | Node] = ()) -> Step:
    words = f"From the following states the {writer.payoff}s may go on for ever, so the equation does not fix their "
    words += f"values. The mean {writer.payoff} per step in the long run does"
    if any(values[state].has(sympy.nan) for state in states):
        words += ", and where the total never settles there is no value"
    return writer.values([*lead, words, ":"], states, values)


def idle_words(system: System) -> Words:
    if not system.idle:
        return []
    return [". Nothing more is ever paid in ", *named(system.idle), ", so the value there is 0"]


def solution(system: System, *, regular: bool = False, boxed: bool = True, check: bool = True) -> list[Step]:
    """Return the steps from collected equations to their solution. ``regular`` ones are just (I - γP) v = r."""
    writer, values, where = system.writer, system.values, system.where
    reduced, steps = (system, []) if writer.brief else system.by_symmetry()
    general, inverted = writer.forms.in_matrices(discounted=writer.mdp.gamma != 1)
    if regular and (matrix := reduced.matrix_form()):
        words: Words = ["In matrix form:"] if steps else ["In matrix form, ", general, ":"]
        steps.append(Step(paragraph(*words, stage="matrix form"), (matrix,), where=where))
    working = reduced.working()
    sides = (line.sides for step in working for line in step.lines)
    if working and all(len(each) == 2 and isinstance(each[0], Call) and each[1].value.is_number for each in sides):
        working, words = [], ["Working back from the values that are known,"]
    elif working:
        words = ["So the values are"]
    elif not any(row.weights for row in reduced.rows.values()):
        words = ["Nothing is left to solve, so the values are"]
    elif regular and len(system.rows) > 1 and not steps:
        scope = " over the states that are not terminal" if writer.mdp.terminal else ""
        words = [f"In matrix form{scope} this is ", general, ", so ", inverted, ":"]
    else:
        words = ["The solution is"]
    if rows_of(writer.stated(next(iter(system.rows)), values)) > writer.room.results and not writer.full:
        return [*steps, Step(paragraph("The solution is too long to print here."), (), True)]
    states = list(system.rows if len(system.rows) <= 8 else reduced.rows)
    if len(states) < len(system.rows):
        lead = "So, for one state of each group," if working else "The solution, for one state of each group, is"
        words = [*words[:-1], lead]
    final = writer.values(words, states, values, where, boxed=boxed)
    final = replace(final, after=(*final.after, *writer.grid(values)))
    checks = reduced.check() if check and not writer.brief else []
    if where is not sympy.true:  # it is all one stage, that of its piece or region
        return [*steps, *working, final, *checks]
    return [*steps, *staged("substitution", working), *staged("the solution", [final, *checks])]
