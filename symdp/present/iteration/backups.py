"""What the algorithms share: their tables' names, and each backup with the numbers of a table put in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import sympy

from symdp.analysis.envelope import options_of
from symdp.analysis.result import Actions, ActionValues, Values
from symdp.model.labels import State
from symdp.model.mdp import MDP
from symdp.model.policy import Policy
from symdp.model.processes import MRP
from symdp.present.parts.compact import q_table
from symdp.present.parts.policies import acting, choosing
from symdp.present.parts.symbols import letter
from symdp.present.parts.values import best_among, displayed, equalities, stated
from symdp.present.parts.words import Words
from symdp.present.working.derivation import Options, Step
from symdp.present.working.writing import LINE, Writer, action_line, collected
from symdp.typeset.document.blocks import Block, Equations, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.names import Call, applied, name
from symdp.typeset.formula.nodes import Atom, Node
from symdp.typeset.formula.printers import LATEX
from symdp.wording import in_words

_MOST_OPTIONS = 6  # of a max that is written out
_MOST_TIES_NAMED = 4
_LONGEST_BACKUP = 4 * LINE
_MOST_CELLS = 120  # of a table of action values that stands in for their equations


def v_at(k: int | str) -> Atom:
    return name(f"v_{k}") if isinstance(k, int) else letter("v", k)


def writer_for(mdp: MDP, options: Options, minimize: bool) -> Writer:
    return Writer(mdp, options, name("v"), name("q"), minimize=minimize)


def rule(writer: Writer, left: Atom, right: Atom, *, optimal: bool) -> Equations:
    """Return the backup in general: by the best action, or else under a policy."""
    forms = writer.forms
    best = [] if isinstance(writer.mdp, MRP) else [forms.best(forms.a, minimize=writer.minimize)]
    backup = forms.backup(Call(right, forms.next_s), best if optimal else forms.over_policy())
    return Equations((equation(Call(left, forms.s), backup),))


def winners_note(writer: Writer) -> list[Block]:
    word = "min" if writer.minimize else "max"
    words = f"Each {word} lists a state's actions in the model's order, and the best is named beside it."
    return [paragraph(words)] if choosing(writer.mdp) else []


def table_step(writer: Writer, words: Words, head: Atom, values: Values, *, final: bool = True) -> Step:
    """Return head(s) = value for each state that is not terminal."""
    step = writer.about(head, values).values(words, writer.acting or writer.mdp.states, values)
    return replace(step, final=final)


def first_table(writer: Writer, words: str, head: Atom, values: Values) -> Step:
    """Return the table to start from, in a few words if it is all zeros."""
    if any(value != 0 for value in values.values()):
        return table_step(writer, [words, ":"], head, values, final=False)
    zero = equation(Call(head, writer.forms.s), writer.value(sympy.S.Zero))
    return Step(paragraph(words, " ", zero, " in every state."), ())


def is_long(value: sympy.Expr) -> bool:
    """Say whether a value is a max too tangled to read, which is better given as a backup of the table before."""
    options = options_of(value)
    return len(options) > _MOST_OPTIONS or any(option.has(sympy.Max, sympy.Min) for option in options)


def recursion(mdp: MDP, head: Atom, values: Values, source: Atom, minimize: bool, style: Style) -> list[Block]:
    """Return a table of optimal values, each long one in terms of the table ``source`` that it is backed up from."""

    def line(state: State) -> Relation:
        if not is_long(values[state]):
            return stated(applied(head, state), values[state], mdp.gamma)
        options = (collected(mdp, state, action, partial(applied, source)) for action in mdp.actions[state])
        return equation(applied(head, state), best_among(options, minimize))

    return displayed(map(line, acting(mdp)), len(acting(mdp)), "state", style)


@dataclass(frozen=True)
class Sweep:
    """One backup of every state, which gives the ``table``: under a ``policy``, or else by the ``best`` of ``q``.

    It looks up values in ``source`` or, if it goes in an ``order`` and has passed the state, in its own table.
    """

    table: Writer
    source: Writer
    policy: Policy | None
    q: ActionValues
    best: Actions
    order: Sequence[State] = ()

    def _line(self, state: State) -> Relation:
        writer, actions = self.table, self.table.mdp.actions[state]
        left, passed = writer.v(state), self.order[: self.order.index(state)] if self.order else ()

        def worth(after: State) -> Node:
            unknown = (writer if after in passed else self.source).v(after)
            return unknown if unknown.value.has(sympy.Max, sympy.Min) else writer.operand(unknown.value)

        options, long, sides = 1 if self.policy else len(actions), is_long(left.value), []
        if long or (options <= _MOST_OPTIONS and not writer.brief):
            choice = self.policy and self.policy[state]
            sides.append(writer.backup(state, choice, worth) if choice else writer.best_backup(state, worth))
        if long:
            return equation(left, *sides)
        sides = [side for side in sides if writer.full or LATEX.width(side) <= _LONGEST_BACKUP]
        if 1 < options <= 2 * _MOST_OPTIONS and left.value.is_number:
            sides.append(best_among((writer.value(self.q[state, action]) for action in actions), writer.minimize))
        return equalities(left, *sides, writer.value(left.value))

    def _verdict(self, state: State) -> str:
        actions = self.table.mdp.actions[state]
        if self.policy or len(actions) < 2 or not (best := self.best[state]):
            return ""
        if len(best) == len(actions):
            return "all tie"
        return "best: " + "".join(in_words(best, label_text, _MOST_TIES_NAMED, " or "))

    def step(self, stage: str, words: Words, states: Sequence[State]) -> Step:
        writer = self.table
        step = writer.step(words, map(self._line, states), len(states))
        reasons = tuple(map(self._verdict, states[: len(step.lines)]))
        rest = states[len(step.lines) :]
        if writer.mdp.symbols and 0 < len(rest) <= writer.room.rows:  # formulas may not fit the table at the end
            lines = (self._line(s) if is_long(writer.v(s).value) else writer.stated(s, writer.known) for s in rest)
            step = replace(step, after=(paragraph("In the same way,"), Equations(tuple(lines))))
        return replace(step, words=paragraph(*words, stage=stage), final=True, reasons=reasons if any(reasons) else ())


def lookahead_step(
    writer: Writer, words: Words, head: Atom, values: Values, q: ActionValues, best: Actions, states: Sequence[State]
) -> Step:
    """Return the action values of some states on a table, and all of them as a table if the lines are too many."""
    mdp, table = writer.mdp, writer.about(name("v"), values, head, q)
    pairs = writer.pairs(states)
    step = writer.step(words, (action_line(table, pair, values, q[pair]) for pair in pairs), len(pairs))
    reasons = tuple(
        "" if action not in best[state] else "tie" if best[state] == mdp.actions[state] else "best"
        for state, action in pairs[: len(step.lines)]
    )
    if len(step.lines) < len(pairs) and len(q) <= _MOST_CELLS and not mdp.symbols:
        marked = q_table(mdp, head, q, best.__getitem__, writer.table_style(q.values()))
        step = replace(step, after=(*step.after, *marked))
    return replace(step, final=True, reasons=reasons)
