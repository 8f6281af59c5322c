"""One state's backup alone (Sutton & Barto, Exercise 3.14), from exact values or from a table of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import sympy

from symdp.algebra.numbers.field import normal, sign
from symdp.analysis.arguments import read_values
from symdp.analysis.backup import action_value, expectation
from symdp.analysis.evaluation.values import Evaluation
from symdp.analysis.optimality.optimal_values import Optimum
from symdp.analysis.result import Values, is_formula
from symdp.errors import SymdpError
from symdp.model.labels import Action, State
from symdp.model.question import Question
from symdp.present.parts.conditions import caveats
from symdp.present.parts.values import best_among, equalities
from symdp.present.parts.words import Words, counted, named
from symdp.present.working.decimals import Decimals, exact_decimal
from symdp.present.working.derivation import Derivation, Step, derivation_of
from symdp.present.working.writing import LINE, Choice, Writer, checked_state, only
from symdp.typeset.document.blocks import Equations, paragraph
from symdp.typeset.formula.build import signed
from symdp.typeset.formula.compound import Relation
from symdp.typeset.formula.from_sympy import decimal
from symdp.typeset.formula.names import Label, applied, name
from symdp.typeset.formula.nodes import Node, Number
from symdp.typeset.formula.printers import LATEX


def _places(value: sympy.Expr) -> int | None:
    short = exact_decimal(value)
    return None if short is None else len(short.digits.partition(".")[2])


@dataclass(frozen=True)
class _Table:
    """The values that are backed up: the true ones, those rounded to some ``places``, or any others."""

    writer: Writer
    values: Values
    true: bool
    places: int | None

    @classmethod
    def of(cls, writer: Writer, result: Evaluation | Optimum, needed: Sequence[State]) -> "_Table":
        options, mdp = writer.options, writer.mdp
        exact = {state: result.v[state] for state in needed}
        if options.values is None:
            table = exact
            if options.decimals and options.digits is not None:
                near = {s: decimal(value, options.digits) for s, value in exact.items() if not exact_decimal(value)}
                table = exact | {s: found.node.value for s, found in near.items() if found}
        else:
            if not isinstance(options.values, Mapping):
                raise SymdpError(f"values: expected a mapping from states to numbers, not {options.values!r:.80}")
            unneeded = dict.fromkeys((state for state in mdp.states if state not in exact), 0)
            read = read_values(Question(mdp, (), result.at), {**unneeded, **options.values})
            table = {state: read[state] for state in needed}
        if endless := [state for state in needed if not is_formula(table[state])]:
            raise SymdpError(f"state {endless[0]!r} has no finite value, so a backup from it says nothing")
        if all(is_formula(exact[s]) and normal(table[s] - exact[s]) == 0 for s in needed):
            return cls(writer, table, True, None)
        loose = {s: value for s, value in table.items() if value != exact[s]}
        counts = list(map(_places, loose.values()))
        places = None if None in counts else max(count or 0 for count in counts)
        if options.values is None:
            return cls(writer, table, False, options.digits)
        agrees = places is not None and all(
            (found := decimal(exact[s], places)) and found.node.value == loose[s] for s in loose
        )
        return cls(writer, table, False, places if agrees else None)

    @property
    def foreign(self) -> bool:
        return not self.true and self.places is None

    def unknown(self, state: State) -> Node:
        return applied(name("V"), state, meaning=self.values[state]) if self.foreign else self.writer.v(state)

    def number(self, value: sympy.Expr) -> Node:
        rounded_later = self.writer.options.rounded is not None and value not in self.values.values()
        short = None if self.true or rounded_later else exact_decimal(value)
        if short and self.places and value != 0 and len(short.digits.partition(".")[2]) < self.places:
            whole, _, part = short.digits.partition(".")
            short = Number(f"{whole}.{part.ljust(self.places, '0')}")
        return signed(bool(value < 0), short) if short else self.writer.value(value)

    def backed_up(self, state: State, choice: Choice) -> sympy.Expr:
        return normal(expectation((w, action_value(self.writer.mdp, state, a, self.values)) for a, w in choice.items()))

    def line(self, left: Node, state: State, choice: Choice) -> Relation:
        """Return left = the backup = the same with the values in = their total. Rounding turns one sign into ≈."""
        writer, total = self.writer, self.number(self.backed_up(state, choice))
        put = writer.backup(state, choice, lambda s: self.number(self.values[s]))
        if not self.true:  # beside decimals, the discount reads better as one too
            discount = writer.number(writer.mdp.gamma)
            put = put.rewritten(lambda part: Decimals(None).line(part) if part == discount else None)
        known = [left, *([] if writer.brief else [writer.backup(state, choice, self.unknown)])]
        if self.places is None:
            return equalities(*known, *([put] if LATEX.width(put) <= 6 * LINE else []), total)
        numbers = equalities(put, total)
        return Relation((*known, *numbers.sides), (*("=" for _ in known[1:]), "~", *numbers.operators))

    def updated(self, state: State, value: sympy.Expr) -> Node:
        """Return the name of what the backup gives a state."""
        return applied(name("V_new"), state, meaning=value) if self.foreign else self.writer.v(state)

    def action_line(self, state: State, action: Action) -> Relation:
        own = applied(name("Q"), state, action, meaning=self.backed_up(state, only(action)))
        return self.line(own if self.foreign else self.writer.q(state, action), state, only(action))

    def steps(self) -> list[Step]:
        def line(state: State, value: sympy.Expr) -> Relation:
            exact = self.places is None or not self.writer.mdp.actions[state]
            return Relation((self.unknown(state), self.number(value)), ("=" if exact else "~",))

        lines = [line(state, value) for state, value in self.values.items()]
        words = "The states that can follow have the values"
        if self.foreign:
            words = "Suppose that the states that can follow are given the values"
        elif not self.true:
            words += f", to {counted(self.places, 'decimal place')}," if self.places else ", to whole numbers,"
        return [replace(self.writer.results([words], lines, len(lines), boxed=False), final=self.true)]

    def verdict(self, state: State, value: sympy.Expr) -> list[Step]:
        near = None if self.places is None else decimal(value, self.places)
        if near is None:
            return []
        line = Relation((self.writer.v(state), near.node), (near.operator,))
        return [Step(paragraph("To the same accuracy, the exact solution has"), (line,), boxed=True)]


def _derivation(result: Evaluation | Optimum, setting: Words, rule: Relation, steps: list[Step]) -> Derivation:
    opening = paragraph(*setting, " satisfy"), Equations((rule,))
    closing = caveats(result.conditions, (), result.mdp.gamma)
    return derivation_of("The backup of one state", result.conditions, opening, steps, closing)


def policy_backup(writer: Writer, result: Evaluation) -> Derivation:
    state = checked_state(writer)
    choice = result.policy[state]
    table = _Table.of(writer, result, writer.successors(state, None if writer.options.q else choice))
    line = table.line(table.updated(state, table.backed_up(state, choice)), state, choice)
    words = paragraph("Back them up to ", Label.of(state), ":", stage="the numbers")
    steps = [*table.steps(), Step(words, (line,), table.places is None)]
    if writer.options.q:
        lines = [table.action_line(state, action) for action in writer.mdp.actions[state]]
        steps.append(writer.results(["For each action on its own:"], lines, len(lines), boxed=False))
    setting = ["The state values", *writer.setting(result.policy, result.at)]
    return _derivation(result, setting, writer.forms.bellman_v(), steps + table.verdict(state, result.v[state]))


def optimal_backup(writer: Writer, result: Optimum) -> Derivation:
    state = checked_state(writer)
    table, actions = _Table.of(writer, result, writer.successors(state)), writer.mdp.actions[state]
    lines = [table.action_line(state, action) for action in actions]
    q = {a: table.backed_up(state, only(a)) for a in actions}
    best = list(result.actions[state])
    if not table.true:
        if any(value.free_symbols for value in q.values()):
            raise SymdpError(f"state {state!r}: to compare the actions on a table of values, give every symbol a value")
        side = -1 if result.minimize else 1
        best = [a for a in actions if all(side * sign(q[a] - other) >= 0 for other in q.values())]
    left = table.updated(state, q[best[0]])
    options = tuple(map(table.number, dict.fromkeys(q.values())))
    sides = [*([best_among(options, result.minimize)] if options[1:] else []), table.number(q[best[0]])]
    top = Relation((left, *sides), ("=" if table.places is None else "~", *("=" for _ in sides[1:])))
    basis = "The best" if table.true else "On these values the best"
    words: Words = [f"{basis} {'action is' if len(best) == 1 else 'actions are'} ", *named(best), ":"]
    steps = [
        *table.steps(),
        writer.results(["Back them up through each action of ", Label.of(state), ":"], lines, len(lines), boxed=False),
        Step(paragraph(*words), (top,), table.places is None, boxed=table.places is None),
        *table.verdict(state, result.v[state]),
    ]
    setting = ["The optimal values", *writer.setting(None, result.at)]
    return _derivation(result, setting, writer.forms.optimal_v(minimize=result.minimize), steps)
