"""A value against a quantity's own, with care for where its closed form fails."""

from dataclasses import replace

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import LIMITS, Point, normal
from symdp.algebra.signs.conditions import has_sign, negation, substituted
from symdp.algebra.signs.equality import cases_of
from symdp.algebra.signs.scope import Scope
from symdp.checking.judges.values import Answer, at_point, incomplete, judge_value
from symdp.checking.rounding import Rules
from symdp.checking.setting import Setting
from symdp.checking.terms import OPTIMAL, Term, Truth, difference
from symdp.checking.verdict import CORRECT, Verdict
from symdp.errors import UndecidedError
from symdp.model.labels import LabelMap
from symdp.present.parts.words import point_words
from symdp.typeset.formula.from_sympy import formula

_ONLY_AT_AN_EDGE = "this applies only where the closed form fails; check it with the parameters set to numbers"
_MOST_EDGES = 8
_FEW_STATES = 8


def judge_amount(setting: Setting, term: Term | None, answer: Answer, claimed: Boolean, rules: Rules) -> Verdict:
    """Judge an answer against a term, or against the expected value if there is none."""
    if term and (refutation := _refuted_at_a_point(setting, term, answer, claimed)) is not None:
        return refutation
    truth, whole = setting.truth(term), setting.scope(term.whose if term else None)
    scope = whole.where(claimed)
    verdict = judge_value(answer, truth, scope, rules)
    stated = claimed.free_symbols.union(*(condition.free_symbols for _, condition in answer.cases))
    if verdict and term and stated & truth.conditions.free_symbols:
        verdict = _with_edges(verdict, setting, term, answer, claimed, rules)
    elif verdict and truth.conditions is not sympy.true and scope.where(truth.conditions).point() is None:
        raise UndecidedError(_ONLY_AT_AN_EDGE)
    elif not verdict and not stated and term and len(truth.cases) > 1 and setting.mdp.gamma == 1:
        verdict = _but_for_ends(answer, truth, scope) or verdict
    if verdict and rules.whole and whole.is_wide(gap := negation(claimed)):
        return incomplete(truth, whole, gap)
    return verdict


def _refuted_at_a_point(setting: Setting, term: Term, answer: Answer, claimed: Boolean) -> Verdict | None:
    """Try one point first where v_* over several symbols would take long. The verdict then has no right formula."""
    scope = setting.scope(term.whose).where(claimed)
    is_open = term.whose == OPTIMAL and setting.can_be_set and scope.domain.symbols[1:]
    if not (is_open and len(setting.available) >= _FEW_STATES and (point := setting.first_guess(scope))):
        return None
    there, number = setting.at(point), at_point(answer, point)
    if number is None or (verdict := judge_value(number, there.truth(term), there.scope(), Rules())):
        return None
    return replace(_wrong_at(verdict, point), right=None)


def _wrong_at(verdict: Verdict, point: Point) -> Verdict:
    finding = ("Not the right value at ", *point_words(point), ".")
    return replace(verdict, _finding=finding, point=LabelMap(point, "parameter"))


def _but_for_ends(answer: Answer, truth: Truth, scope: Scope) -> Verdict | None:
    """At γ = 1 a closed form may fail at an end of a range. That is said, for v_* as for v_π, and is no fault."""
    cases = (c for value, c in truth.cases if difference(answer.cases, cases_of(value), scope.where(c)) is None)
    where = sympy.Or(*cases)
    inner = scope.where(scope.domain.interior().condition)
    if inner.point() is None or inner.where(negation(where)).point() is not None:
        return None
    return Verdict("exact", ("Correct for ", formula(scope.shortened(where)), "."), right=truth.value)


def _with_edges(
    verdict: Verdict, setting: Setting, term: Term, answer: Answer, claimed: Boolean, rules: Rules
) -> Verdict:
    """An answer whose own conditions take in values at which the closed form fails is judged by solving there."""
    known, scope, complete = setting.truth(term).conditions, setting.scope(term.whose).where(claimed), True
    for value, condition in answer.cases:
        rest = scope.where(condition, negation(known))
        for _ in range(_MOST_EDGES * setting.can_be_set):
            if (point := rest.point()) is None:
                break
            alone = ({s: x} for s, x in point.items() if substituted(known, {s: x}) is sympy.false)
            point = next(alone, {s: x for s, x in point.items() if known.has(s)})
            rest = rest.where(sympy.Or(*(has_sign(s - x, -1, 1) for s, x in point.items())))
            number = (value if value in LIMITS else normal(value)).xreplace(point)
            if value not in LIMITS and number.has(sympy.zoo, sympy.nan):
                complete = False  # a formula claims nothing at its pole
                continue
            there = answer._replace(value=number, cases=((number, sympy.true),))
            where = substituted(claimed & condition, point)
            found = judge_amount(setting.at(point), term, there, where, replace(rules, whole=False))
            if not found:
                return _wrong_at(found, point)
            complete &= found._finding == CORRECT
        complete &= rest.point() is None
        applies = scope.where(condition)
        if not complete and applies.point() is not None and applies.where(known).point() is None:
            raise UndecidedError(_ONLY_AT_AN_EDGE)
    covered = scope.where(*(negation(condition) for _, condition in answer.cases)).point() is None
    return replace(verdict, _finding=CORRECT) if complete and covered and verdict.status == "exact" else verdict
