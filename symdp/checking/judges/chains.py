"""A chain such as v(s) = 1 + γ v(t) = 100/19 ≈ 5.26, with a verdict for each step.

Each side is held to the chain's subject, not to its neighbour, so a slip is found where it is made.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

import sympy
from sympy import Expr

from symdp.algebra.numbers.sizes import decimal
from symdp.algebra.signs.conditions import negation
from symdp.checking.formulas.expectations import Formulas
from symdp.checking.formulas.functions import compared
from symdp.checking.formulas.intervals import Interval, Roundings
from symdp.checking.judges.amounts import judge_amount
from symdp.checking.judges.choices import Choice, judge_choice
from symdp.checking.judges.context import Context, Memory, Stated
from symdp.checking.judges.equations import Equation
from symdp.checking.judges.identities.judge import is_identity, judge_identity
from symdp.checking.judges.sides import Side, read_sides
from symdp.checking.judges.values import Answer, judge_value
from symdp.checking.rounding import Numeral, Rules, is_number, rounding, within
from symdp.checking.slips.carried import FOLLOWS, is_carried, remember
from symdp.checking.slips.diagnosis import diagnosed
from symdp.checking.slips.mistakes import from_rounded_values, named
from symdp.checking.verdict import CARRIED, Echo, Status, Verdict, value_words, worst
from symdp.model.labels import State
from symdp.present.parts.policies import acting
from symdp.syntax.spans import Span
from symdp.syntax.tree import EQUALITIES, STATE_VALUES, Chain, Number, Reference, free_names, names_quantities, parts_of
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node

_STATES_TRIED = 3


class Step(NamedTuple):
    """The verdict on the side at ``span``. It ``is_value`` if that side names no quantity."""

    span: Span
    verdict: Verdict
    is_value: bool = False


class Worked(NamedTuple):
    """A verdict for each line of a statement, and the ``status`` of them all."""

    lines: list[Verdict]
    status: Status


def judge_chain(context: Context, chain: Chain) -> Worked:
    formulas = context.formulas()
    sides = None if is_identity(context, formulas, chain) else read_sides(context, formulas, chain)
    if sides is None and (meant := _for_one_state(context, chain)):
        return meant
    if sides is None:
        steps = [Step(span, verdict) for span, verdict in judge_identity(context, chain)]
    else:
        steps = list(_ChainJudge(context, formulas, sides).steps())
    steps = [step._replace(verdict=step.verdict._at(step.span)) for step in sorted(steps, key=lambda s: s.span.start)]
    lines = [list(line) for _, line in groupby(steps, lambda step: step.span.line)] if steps[1:] else [steps]
    return Worked([_of_line(line)._under(context.under) for line in lines], _decisive(steps).status)


def _for_one_state(context: Context, chain: Chain) -> Worked | None:
    """Judge v(s) = ... = 0.675 ≈ 0.7, in which s is some state that is not named: the one that it fits best."""
    first, last, mdp = chain.operands[0], chain.operands[-1], context.setting.model
    is_value = isinstance(first, Reference) and first.stem in STATE_VALUES and free_names(first) == {"s"}
    if not is_value or names_quantities(last) or mdp is None:
        return None
    if context.state or context.written or context.scope.domain.symbols:
        return None
    if not chain.operands[2:] and Numeral.of(last, True):
        return None  # a bare decimal fits some state or other
    number = context.formulas().side(last)
    numerals = [(decimal(x.digits), numeral) for x in parts_of(chain, Number) if (numeral := Numeral.of(x))]

    @cache
    def value(state: State) -> Expr:
        formulas = replace(context, state=(state,)).formulas()
        return formulas.true(formulas.side(first)).value

    def neighbours_named(state: State) -> int:
        """Count the next states whose values the working has in it."""
        following = {s for action in mdp.actions[state] for _, s, _ in mdp.outcomes(state, action)}
        sizes = [abs(value(s)) for s in following if is_number(value(s))]
        return sum(any(numeral.rounds(written, size) for written, numeral in numerals) for size in sizes)

    counts = {s: neighbours_named(s) for s in acting(mdp) if value(s).is_Rational and number.is_Rational}
    most = max(counts.values(), default=0)
    likely = sorted((s for s in counts if counts[s] == most or most < 2), key=lambda s: abs(value(s) - number))
    tried = [replace(context, state=(s,), said=(" at s = ", Label.of(s))) for s in likely[:_STATES_TRIED]]
    fitting = (x for x in tried if judge_chain(replace(x, memory=Memory(), diagnoses=False), chain).status != "wrong")
    return judge_chain(next(fitting, tried[0]), chain) if tried else None


def _decisive(steps: Sequence[Step]) -> Verdict:
    """Return the first wrong step or, as in 180/19 ≈ 9.47, the most exact of the values."""
    values = [step.verdict for step in steps if step.is_value]
    lowest = worst(step.verdict for step in steps)
    return min(values, key=lambda verdict: verdict.status != "exact") if lowest and values else lowest


def _of_line(steps: Sequence[Step]) -> Verdict:
    if len(steps) == 1:
        return steps[0].verdict
    verdicts = tuple(step.verdict for step in steps)
    links = [echo for verdict in verdicts for echo in verdict._read if isinstance(echo, Echo) and echo.signs]
    whole: Echo | Label = Label(steps[0].span._replace(stop=steps[-1].span.stop).quoted())
    if len(links) == len(steps) and all(link.sides[0] == links[0].sides[0] for link in links):
        whole = Echo((links[0].sides[0], *(link.sides[1] for link in links)), tuple(link.signs[0] for link in links))
    return replace(_decisive(steps), parts=verdicts, _read=(whole,), _speaks_for_parts=True)


class _ChainJudge:
    def __init__(self, context: Context, formulas: Formulas, sides: list[Side]) -> None:
        self.context, self.formulas, self.sides = context, formulas, sides
        self.setting, self.scope = context.setting, formulas.scope.where(context.claimed)

    def steps(self) -> Iterator[Step]:
        """Judge each run of equal sides, and each comparison between two runs."""
        runs: list[list[Side]] = []
        for side in self.sides:
            if side.relation in EQUALITIES:
                runs[-1].append(side)
            else:
                runs.append([side])
        if self.context.exactly is not None and not runs[1:]:
            first, *_, last = self.sides
            if any(side.answer.numeral for side in self.sides if side.answer):
                raise last.node.span.error("a rounded value is claimed 'for' or 'if' a condition, not 'only if'")
            runs = [[first], [side._replace(relation="=") for side in self.sides[1:]]]
        for run in runs:
            yield from self.equalities(run) if run[1:] else ()
        for before, after in pairwise(runs):
            yield Step(after[0].node.span, self.comparison(_subject(before), after[0].relation, _subject(after)))

    def comparison(self, left: Side, relation: str, right: Side) -> Verdict:
        mine, theirs = self.formulas.true(left.value), self.formulas.true(right.value)
        where = compared(mine.value, relation, theirs.value)
        if self.context.exactly is None:
            where |= negation(mine.conditions & theirs.conditions)
        echo = Echo((self.echo(left), self.echo(right)), (relation,))
        whose = self.formulas.widest
        verdict = judge_choice(replace(self.context, whose=whose), Choice((), where, whose=whose, adjective="true"))
        if not verdict and not self.scope.domain.symbols:
            sides = ("The sides are ", *value_words(mine.value), " and ", *value_words(theirs.value), ".")
            verdict = replace(verdict, _disclosure=sides)
        return verdict._about(echo)

    def echo(self, side: Side) -> Node | Expr:
        if side.term is not None:
            return side.term.node
        if side.answer and not names_quantities(side.node):  # a hint must not give away a p or an r
            return side.answer.echo
        return Equation(self.formulas, None).echo(side.value, side.node.span)

    def equalities(self, run: list[Side]) -> list[Step]:
        subject, rules = _subject(run), self.context.rules
        others = [side for side in run if side is not subject]
        verdicts = [self.against(subject, side, rules) for side in others]
        if not all(verdicts):
            verdicts = self.as_working(subject, others, verdicts)
        steps, previous = [], None
        for side, verdict in zip(others, verdicts, strict=True):
            if not verdict and self.context.diagnoses:
                follows = is_carried(self.context, self.formulas, subject, previous, side)
                verdict = named(verdict, CARRIED, FOLLOWS) if follows else self.diagnosed(subject, side, verdict)
                remember(self.context, self.formulas, subject, side)
            if subject.term and side.answer:
                self.context.memory.stated[subject.term] = Stated(side.answer, verdict)
            previous = None if verdict else side
            sign = "~" if side.is_approximate else "="
            shown = (self.echo(side),) if subject.is_expected else (self.echo(subject), self.echo(side))
            echo = Echo(shown, (sign,) if shown[1:] else ())
            steps.append(Step(side.node.span, verdict._about(echo), side.answer is not None))
        return steps

    def as_working(self, subject: Side, sides: list[Side], strictly: list[Verdict]) -> list[Verdict]:
        """Judge again. In 180/19 ≈ 9.47 one value must meet the rules, and the others need only be rounded rightly."""
        rules, verdicts = self.context.rules, list(strictly)
        values = [k for k, side in enumerate(sides) if side.answer]
        right = [k for k in values if strictly[k]]
        for k in values if right else ():
            verdicts[k] = verdicts[k] or self.beside_a_right_value(subject, sides[k], is_before=k < right[-1])
        verdicts = list(self.with_roundings(subject, sides, verdicts))
        if values and rules.are_strict and not right:
            verdicts[values[-1]] = strictly[values[-1]]
        return verdicts

    def beside_a_right_value(self, subject: Side, side: Side, *, is_before: bool) -> Verdict:
        """Judge a number that is not the answer. It may be as coarse as in 0.675 ≈ 1, or be working towards it."""
        rules, numeral = self.context.rules, side.answer.numeral if side.answer else None
        verdict = self.against(subject, side, Rules(tolerance=rules.tolerance, relative=rules.relative))
        if verdict or not numeral or not isinstance(right := verdict.right, Expr) or not is_number(right):
            return verdict
        if within(side.value, right, numeral.half):
            return rounding(_from_rounded(right), numeral.places, Rules())
        return _from_rounded(right) if is_before and self.is_rounded_backup(subject, side, right) else verdict

    def against(self, subject: Side, side: Side, rules: Rules) -> Verdict:
        """Judge one side against the subject, with every number taken as it is written."""
        if side.answer and (subject.term or subject.is_expected):
            return judge_amount(self.setting, subject.term, side.answer, self.context.claimed, rules)
        if side.answer and subject.answer:
            verdict = judge_value(
                side.answer, self.formulas.true(subject.value), self.scope, replace(rules, whole=False)
            )
            is_idle = verdict and self.setting.model and not self.formulas.looked_up
            return replace(verdict, _finding=(*verdict._finding, " This is only arithmetic.")) if is_idle else verdict
        verdict = Equation(self.formulas, subject.term).judge(
            subject.value, side.value, self.scope, self.context.diagnoses
        )
        if not verdict and side.answer and side.answer.numeral:
            return judge_value(side.answer, self.formulas.true(subject.value), self.scope, rules) or verdict
        return verdict

    def with_roundings(self, subject: Side, sides: list[Side], verdicts: list[Verdict]) -> Iterator[Verdict]:
        """Accept each wrong step that is right for the rounded values in it, or in the step before it."""
        numbers = ((x, side.is_approximate) for side in (subject, *sides) for x in side.node.walk())
        is_bare = len(sides) == 1 and subject.term and sides[0].is_numeral
        if self.scope.domain.symbols or is_bare or not any(Numeral.of(*number) for number in numbers):
            yield from verdicts
            return
        roundings = Roundings(self.formulas, subject.term, self.context.memory.reached)
        is_named = subject.term is not None or subject.is_expected
        right = (self.setting.truth(subject.term) if is_named else self.formulas.true(subject.value)).value
        target = Interval.of(right) if is_named else roundings.interval(subject.node, sides[0].is_approximate)
        before = None  # the interval of the last step, if it holds and is working
        for side, verdict in zip(sides, verdicts, strict=True):
            if side.answer and side.is_numeral:
                mine = None if verdict else _rounding_of(side.answer, before, None if is_named else target)
                fits = mine is not None
            else:
                mine = roundings.interval(side.node, side.is_approximate)
                fits = bool(mine and ((target and mine.meets(target)) or (before and before.written == mine.written)))
                fits = fits or (not verdict and self.is_rounded_backup(subject, side, right))
            if not verdict and fits:
                verdict = _from_rounded(right)
                self.context.memory.reached += [mine.around(target)] if mine and target else []
            before = mine if verdict else None
            yield verdict

    def is_rounded_backup(self, subject: Side, side: Side, right: Expr) -> bool:
        is_near = side.value.is_Rational and right.is_Rational and within(side.value, right, abs(right) / 4)
        return is_near and subject.term is not None and side.value in from_rounded_values(self.setting, subject.term)

    def diagnosed(self, subject: Side, side: Side, verdict: Verdict) -> Verdict:
        if not side.answer or not (subject.term or subject.is_expected) or verdict.right is None:
            return verdict
        return diagnosed(
            verdict, self.setting, subject.term or self.setting.truth(None), side.answer, self.context.claimed
        )


def _from_rounded(right: Expr) -> Verdict:
    disclosure = ("The exact value is ", *value_words(right), ".")
    return Verdict("rounded", ("Right for the rounded values that it uses.",), disclosure, right)


def _rounding_of(answer: Answer, before: Interval | None, subject: Interval | None) -> Interval | None:
    """Return a decimal's interval, if it rounds the step before it, or fits a subject that has rounded values too."""
    mine = Interval.of(answer.value)
    if mine and before and (mine.written == before.written or answer.rounds(sympy.Rational(before.written))):
        return before._replace(written=mine.written)
    if subject is None or subject.low == subject.high:
        return None
    return mine if mine and answer.numeral and subject.meets(mine.widened(answer.numeral)) else None


def _subject(run: Sequence[Side]) -> Side:
    """Return the side that the others are held to: a lone quantity, or else the first that is no mere decimal."""
    return min(run, key=lambda side: (not (side.term or side.is_expected), side.answer is not None, side.is_numeral))
