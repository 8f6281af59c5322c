"""What the derivations in pieces and in regions share: one policy's values on a part of the range, and the table."""

from collections.abc import Sequence

import sympy
from sympy.logic.boolalg import Boolean

from symdp.analysis.result import Actions, Values
from symdp.model.labels import State
from symdp.model.policy import Policy
from symdp.present.optimality.optimality_equations import following, gap, policy_words, shortfall, written_out
from symdp.present.parts.policies import action_list, choosing
from symdp.present.parts.words import Words, counted, named
from symdp.present.working.derivation import Step, followed_by, staged
from symdp.present.working.solving import solution, unbounded
from symdp.present.working.writing import Writer, checked_state
from symdp.typeset.document.blocks import Block, Table, paragraph
from symdp.typeset.formula.names import Label, Listing, phrase
from symdp.typeset.formula.nodes import Node

MOST_COLUMNS = 3  # of states, in a table of pieces or regions

_MOST_STATES_WRITTEN = 4  # whose values are given on every part


def featured(writer: Writer, parts: Sequence[Actions]) -> list[State]:
    """Return the states whose values are written out: all of a small model's, or else one that is worth following."""
    if writer.options.state is not None:
        return [checked_state(writer)]
    if len(writer.acting) <= _MOST_STATES_WRITTEN * (3 if writer.full else 1):
        return writer.acting
    starts = [state for state in writer.mdp.start or () if writer.mdp.actions[state]]
    return starts[:1] or [max(writer.acting, key=lambda state: len({actions[state] for actions in parts}))]


def finite_equations(writer: Writer, parts: Sequence[tuple[Values, Boolean]]) -> list[Step]:
    """Return the optimality equations, for the parts on which every value is finite."""
    bounded = [where for values, where in parts if not unbounded(writer, values)]
    if len(bounded) == len(parts):
        return staged("the equations", written_out(writer, {}))
    steps = written_out(writer, {}, sympy.Or(*bounded)) if bounded else []
    return followed_by(steps, paragraph("These equations apply where the values are finite."))


def taking(writer: Writer, policy: Policy, before: Policy | None) -> Words:
    """Return the words for a policy, or for how it differs from the one before."""
    states = choosing(writer.mdp)
    changed = [state for state in states if before and policy.action(state) != before.action(state)]
    if words := policy_words(writer, policy):
        return [" take ", *words, "."]
    if words := policy_words(writer, policy, changed):
        return [" change to ", *words, "."]
    return [" take the actions in the table below." if states else " there is nothing to choose."]


def solved(
    writer: Writer, states: list[State], policy: Policy, values: Values, where: Boolean, lead: Words
) -> list[Step]:
    """Return the values of the policy that is optimal somewhere, with the working if all ``states`` are shown."""

    def results(words: Words) -> Step:
        return writer.values(words, states, values, where)

    if len(states) < len(writer.acting) or writer.brief or unbounded(writer, values):
        return [results([*lead, " Then"])]
    system, linear = following(writer, policy, values, where, lead)
    if not any(row.weights for row in system.rows.values()):
        return [results([*lead, " Then"])]
    if writer.full and writer.mdp.gamma != 1:  # without discounting, a divisor might be 0 on just this part
        return [linear, *solution(system, boxed=False, check=False)]
    return [linear, results(["The solution is"])]


def never_better(writer: Writer, policy: Policy, values: Values, where: Boolean, words: str) -> list[Step]:
    pairs = [(s, a) for s in choosing(writer.mdp) for a in writer.mdp.actions[s] if a != policy.action(s)]
    if unbounded(writer, values) or not pairs:
        return []
    lines = (shortfall(writer, found) for pair in pairs if (found := gap(writer, pair, values)))
    return [writer.step([words], lines, len(pairs), where)]


def _changes(writer: Writer, before: Actions | None, actions: Actions) -> Node:
    def entry(state: State) -> Node:
        return phrase(Label.of(state), ": ", *named(actions[state], 4, " or "))

    changed = [state for state in choosing(writer.mdp) if before is None or before[state] != actions[state]]
    kept = changed[: writer.room.rows] if len(changed) <= writer.room.rows else changed[:MOST_COLUMNS]
    more = [Label(f"and {counted(len(changed) - len(kept), 'more state')}")] if kept != changed else []
    return Listing((*map(entry, kept), *more), ";") if changed else Label("as before")


def summary_table(writer: Writer, heads: Sequence[str], rows: Sequence[tuple[Sequence[Node], Actions]]) -> Table:
    """Return a column of optimal actions for each state with a choice or, if there are many, one of the changes."""
    states = choosing(writer.mdp)
    if len(states) <= MOST_COLUMNS:
        header: Words = [*heads, *(phrase("in ", Label.of(state)) for state in states)]
        return Table.of(header, ((*cells, *(action_list(actions[s]) for s in states)) for cells, actions in rows))
    earlier = [None, *(actions for _, actions in rows[:-1])]
    body = ((*cells, _changes(writer, before, now)) for (cells, now), before in zip(rows, earlier, strict=True))
    return Table.of((*heads, "optimal actions, where they change"), body)


def left_out(count: int, noun: str) -> list[Block]:
    return [paragraph(f"This leaves out {counted(count, 'more ' + noun)}.")] if count else []
