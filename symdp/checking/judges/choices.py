"""For which values of the parameters something is optimal, greedy or true, against where it is said to be."""

from dataclasses import replace
from typing import NamedTuple

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import Point
from symdp.algebra.numbers.sizes import decimal
from symdp.algebra.signs.conditions import has_sign, holds, negation, relation, sign_form
from symdp.algebra.signs.scope import Scope
from symdp.checking.formulas.functions import compared
from symdp.checking.judges.context import Context, Stated
from symdp.checking.quantities.optimal import optimal_where
from symdp.checking.quantities.table import CHOICE, ITERATE, QUANTITIES, Q
from symdp.checking.rounding import Numeral, Rules, rounding
from symdp.checking.setting import Setting
from symdp.checking.terms import OPTIMAL, Term
from symdp.checking.verdict import CORRECT, Verdict, Words, together
from symdp.model.labels import Action, LabelMap
from symdp.present.parts.words import listed, point_words
from symdp.syntax.spans import Span
from symdp.syntax.tree import Number, parts_of
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Label


class Choice(NamedTuple):
    """Something that is said, and ``where`` it is so. ``term`` is given if it is about the actions of one state."""

    words: Words
    where: Boolean
    term: Term | None = None
    actions: tuple[Action, ...] = ()
    whose: str | None = None
    is_set: bool = False
    parts: tuple["Choice", ...] = ()
    adjective: str = "optimal"
    span: Span | None = None


def best_where(setting: Setting, term: Term, action: Action) -> Boolean:
    """Return where an action is what a term such as pi_*(s) or greedy_2(s) asks for."""
    state = term["s"]
    if term.quantity is CHOICE:
        if term.whose == OPTIMAL:
            return optimal_where(setting, (state, action))
        return has_sign(setting.policy_of(term.whose)[state].get(action, sympy.S.Zero), 1)
    ahead = Term(Q, term.whose)
    if term.quantity.of:
        kind = ("q", term.quantity.of, term.quantity.indexed)
        ahead = replace(term, quantity=next(q for q in QUANTITIES if (q.key, q.of, q.indexed) == kind))
    elif term.index is not None:
        ahead = Term(ITERATE["q"], term.whose, term.index + 1)
    worth = {a: setting.truth(replace(ahead, labels=(state, a))).value for a in setting.mdp.actions[state]}
    return sympy.And(*(at_least_as_good(setting, worth[action], rival) for rival in worth.values()))


def at_least_as_good(setting: Setting, mine: sympy.Expr, theirs: sympy.Expr) -> Boolean:
    return compared(mine, "<=", theirs, worst=1) if setting.minimize else compared(mine, ">=", theirs)


def best_actions(setting: Setting, term: Term, point: Point) -> tuple[Action, ...]:
    return tuple(a for a in setting.mdp.actions[term["s"]] if holds(best_where(setting, term, a), point))


def judge_choice(context: Context, choice: Choice) -> Verdict:
    """Judge that something holds wherever it is said to. A bound may be a rounding of the true one."""
    scope, claimed = context.setting.scope(choice.whose), context.claimed
    if context.exactly is not None:
        scope, claimed = scope.where(claimed), context.exactly
    elif choice.parts and not context.rules.whole:
        return together([judge_choice(context, part) for part in choice.parts], "entries", *choice.words)
    verdict = _judged(context, choice, scope, claimed)
    for part in choice.parts:  # a whole policy is judged as one, and its entries are noted
        judge_choice(replace(context, rules=Rules(), exactly=None), part)
    near = None if verdict else _snapped(context, scope, claimed, choice.where)
    if near and (closer := _judged(context, choice, scope, near[0])):
        verdict = rounding(replace(closer, _disclosure=_where_words(choice, scope)), near[1], context.rules)
    verdict = (verdict._at(choice.span) if choice.span else verdict)._about(*choice.words)
    if choice.term:
        context.memory.stated[choice.term] = Stated(choice.actions, verdict)
    return verdict


def _where_words(choice: Choice, scope: Scope) -> Words:
    where = scope.shortened(choice.where)
    if where in (sympy.true, sympy.false):
        return (f"It holds {'throughout' if where else 'nowhere in'} the range.",) if scope.domain.symbols else ()
    return ("It holds exactly for ", formula(where), ".")


def _judged(context: Context, choice: Choice, scope: Scope, claimed: Boolean) -> Verdict:
    setting, term, symbolic, best = context.setting, choice.term, bool(scope.domain.symbols), choice.adjective
    right = (
        scope.shortened(choice.where) if symbolic else best_actions(setting, term, {}) if term else bool(choice.where)
    )
    point = scope.where(claimed, negation(choice.where)).point()
    if point is not None:
        finding = f"Not the set of {best} actions" if choice.is_set else f"Not {best}"
        finding += " everywhere that it is said to be." if point else "."
        disclosure: Words = ("It fails at ", *point_words(point), ". ") if point else ()
        if term:
            there = ("At ", *point_words(point), ", the ") if point else ("The ",)
            names = [Label.of(action) for action in best_actions(setting, term, point)]
            disclosure = (*there, best, " actions are " if names[1:] else " action is ", *listed(names), ". ")
        disclosure = _trimmed((*disclosure, *_where_words(choice, scope)))
        return Verdict("wrong", (finding,), disclosure, right, LabelMap(point, "parameter") if point else None)
    rest = choice.where & negation(claimed)
    point = scope.where(rest).point()
    if point is not None and context.exactly is None and context.rules.whole:
        point = _beyond_ties(scope, choice.where, rest)
    if point is not None and (context.exactly is not None or context.rules.whole):
        finding = f"It is {best} for other values too." if point else f"It is {best}."
        return Verdict("wrong", (finding,), _where_words(choice, scope), right, LabelMap(point, "parameter") or None)
    also: Words = ()
    if term and not choice.is_set:
        others = (action for action in setting.mdp.actions[term["s"]] if action not in choice.actions)
        tied = [
            Label.of(a) for a in others if scope.where(claimed, negation(best_where(setting, term, a))).point() is None
        ]
        also = ("It is tied with ", *listed(tied), ". ") if tied else ()
    wider = _where_words(choice, scope) if point is not None else ()
    return Verdict("exact", CORRECT, _trimmed((*also, *wider)), right)


def _trimmed(words: Words) -> Words:
    return (*words[:-1], words[-1].rstrip()) if words and isinstance(words[-1], str) else words


def _beyond_ties(scope: Scope, where: Boolean, rest: Boolean) -> Point | None:
    """Return a point that an answer leaves out, other than one where the claim is about to fail: there it is a tie."""
    if len(scope.domain.symbols) != 1:
        return scope.where(rest).point() if scope.is_wide(rest) else None
    ends = ends_of(scope.shortened(negation(where)))
    return scope.where(rest, *(has_sign(scope.domain.symbols[0] - end, -1, 1) for end in ends)).point()


def ends_of(condition: Boolean) -> list[sympy.Expr]:
    """Return the numbers with which a condition compares its symbols."""
    return [side for part in condition.atoms(sympy.Rel) for side in part.args if not side.free_symbols]


def _snapped(context: Context, scope: Scope, claimed: Boolean, right: Boolean) -> tuple[Boolean, int] | None:
    """Return a condition with each decimal bound moved to the true one that rounds to it, and the fewest decimals."""
    numbers = [node for condition in context.written for node in parts_of(condition, Number)]
    numerals = {decimal(node.digits): numeral for node in numbers if (numeral := Numeral.of(node))}
    if context.exactly is not None or context.rules.whole:  # one decimal is too coarse to pin a whole set
        numerals = {number: numeral for number, numeral in numerals.items() if numeral.places > 1}
    if len(scope.domain.symbols) != 1 or not numerals:
        return None
    ends, moved, used = ends_of(scope.shortened(right)), {}, []
    for part in claimed.atoms(sympy.Rel):
        for bound, other in (part.args, part.args[::-1]):
            if other.is_Symbol and bound.is_Rational and (numeral := numerals.get(abs(bound))):
                near = {end for end in ends if numeral.rounds(bound, end)}
                if len(near) == 1:
                    left, right_side = (next(iter(near)) if side == bound else side for side in part.args)
                    moved[part] = relation(left, sign_form(part)[1], right_side)
                    used.append(numeral.places)
    return (claimed.xreplace(moved), min(used)) if moved else None
