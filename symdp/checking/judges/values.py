"""An answer against a value: exact, rounded or wrong."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import sympy
from sympy import Expr
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import LIMITS, Point, normal
from symdp.algebra.numbers.sizes import measure
from symdp.algebra.signs.conditions import holds, negation
from symdp.algebra.signs.equality import Cases, cases_of, is_rational_function, value_at
from symdp.algebra.signs.scope import Scope
from symdp.checking.rounding import Numeral, Rules, rounding, within
from symdp.checking.terms import Truth, difference
from symdp.checking.verdict import CORRECT, Verdict, Words, value_words
from symdp.model.labels import LabelMap
from symdp.present.parts.words import point_words
from symdp.syntax import tree
from symdp.syntax.spans import Span
from symdp.typeset.formula.from_sympy import decimal, formula
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node

_LARGEST_ECHO = 300  # in degree plus digits
_MOST_PLACES_ECHOED = 60


class Answer(NamedTuple):
    """A value as someone gave it. It has a ``numeral`` if it may stand for a rounded number."""

    value: Expr
    cases: Cases
    numeral: Numeral | None
    span: Span

    @classmethod
    def of(cls, node: tree.Node, value: Expr, approximate: bool = False) -> Answer:
        return cls(value, cases_of(value), Numeral.of(node, approximate) if value.is_Rational else None, node.span)

    @property
    def places(self) -> int:
        return 0 if self.numeral is None else self.numeral.places

    def rounds(self, number: Expr) -> bool:
        return self.numeral is not None and self.numeral.rounds(self.value, number)

    def equals(self, truth: Truth, scope: Scope) -> bool:
        return difference(self.cases, truth.cases, scope) is None

    def fits(self, truth: Truth, scope: Scope) -> bool:
        """Say whether this is a value, exactly or to the decimals written."""
        number = truth.number(scope) if self.numeral else None
        return (number is not None and self.rounds(number)) or self.equals(truth, scope)

    @property
    def echo(self) -> Node | Expr:
        """What was read, or the text itself if the value would take long to set."""
        if not is_short(self.value, self.span):
            return Label(self.span.quoted())
        written = decimal(self.value, self.places) if self.numeral and 0 <= self.places <= _MOST_PLACES_ECHOED else None
        return written.node if written else self.value


def is_short(value: Expr, span: Span) -> bool:
    plain = span.stop - span.start <= 5 * _LARGEST_ECHO and not value.has(sympy.CRootOf)
    return plain and sum(measure(value)) <= _LARGEST_ECHO


def judge_value(answer: Answer, truth: Truth, scope: Scope, rules: Rules) -> Verdict:
    """Compare an answer with the right value, wherever in the scope that is known to hold."""
    known = scope.where(truth.conditions)
    found = difference(answer.cases, truth.cases, known)
    if found is None:
        return _covering(answer, truth, scope, rules)
    right = value_words(truth.value, answer.places)
    verdict = Verdict("wrong", ("Not the right value.",), ("It is ", *right, "."), truth.value)
    if not answer.value.free_symbols and answer.cases[0][0] not in LIMITS:
        number = truth.number(known)
        if number is not None:
            return _nearness(answer, number, rules, verdict)
    whole_point, given, formula_there = found
    used = answer.value.free_symbols | truth.value.free_symbols
    point = LabelMap(((symbol, value) for symbol, value in whole_point.items() if symbol in used), "parameter")
    if not point:
        return verdict
    mine, theirs = (_shown_at(value, whole_point) for value in (given, formula_there))
    finding = ("Not the right value: at ", *point_words(point), " it gives ", *mine, ".")
    disclosure = ("The right one is ", *right, ", which gives ", *theirs, " there.")
    return replace(verdict, _finding=finding, _disclosure=disclosure, point=point)


def _shown_at(value: Expr, point: Point) -> Words:
    number = value_at(value, point)
    if number is None:
        return ("a division by zero",)
    if sum(measure(number)) > _LARGEST_ECHO:
        return ("a number too long to show",)
    return (formula(normal(number) if is_rational_function(number) else number),)


def _nearness(answer: Answer, number: Expr, rules: Rules, wrong: Verdict) -> Verdict:
    """Judge a number that is not the exact one."""
    disclosure = ("The exact value is ", *value_words(number, answer.places), ".")
    near = replace(wrong, status="rounded", _disclosure=disclosure)
    if rules.tolerance is not None:
        margin = rules.margin(number)
        size = (*value_words(100 * rules.tolerance)[-1:], "%") if rules.relative else value_words(margin)[-1:]
        if within(answer.cases[0][0], number, margin):
            return replace(near, _finding=("Within the tolerance of ", *size, "."))
        return replace(wrong, _finding=("Not within the tolerance of ", *size, "."))
    if answer.numeral is None:
        may_round = answer.span.text.lstrip("-").isdigit() and not rules.exact and not rules.digits
        if may_round and Numeral(0).rounds(answer.value, number):
            return replace(wrong, _finding=("Not the right value; a whole number is rounded only after ≈.",))
        return wrong
    if not answer.rounds(number):
        return wrong
    if answer.numeral.is_float and not rules.exact and answer.places >= (rules.digits or 0):
        return replace(near, _finding=("Correct to a float's precision.",))
    return rounding(near, answer.places, rules)


def _covering(answer: Answer, truth: Truth, scope: Scope, rules: Rules) -> Verdict:
    """Judge an answer that is right wherever it applies."""
    covered = sympy.Or(*(condition for _, condition in answer.cases))
    gap = negation(covered)
    if scope.where(covered).point() is None:
        return Verdict("wrong", ("None of its cases applies within the parameters' range.",), right=truth.value)
    if (rules.whole or len(answer.cases) > 1) and scope.is_wide(gap):
        return replace(incomplete(truth, scope, gap), _disclosure=("The value is ", formula(truth.value), "."))
    finding = CORRECT
    if scope.where(gap | negation(truth.conditions)).point() is not None:
        finding = ("Correct for ", formula(scope.shortened(covered & truth.conditions)), ".")
    return Verdict("exact", finding, right=truth.value)


def incomplete(truth: Truth, scope: Scope, gap: Boolean) -> Verdict:
    finding = ("It is right where it applies, but gives no value for ", formula(scope.shortened(gap)), ".")
    return Verdict("wrong", finding, right=truth.value)


def at_point(answer: Answer, point: Point) -> Answer | None:
    """Return the number that an answer gives at a point, if it gives one."""
    value = next((value_at(value, point) for value, condition in answer.cases if holds(condition, point)), None)
    return None if value is None else answer._replace(value=value, cases=((value, sympy.true),))
