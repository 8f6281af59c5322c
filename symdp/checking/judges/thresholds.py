"""Claims about the values of a parameter at which the optimal actions change."""

from dataclasses import replace
from functools import cmp_to_key
from typing import NamedTuple

import sympy

from symdp.algebra.numbers.field import LIMITS
from symdp.algebra.signs.conditions import holds
from symdp.algebra.signs.equality import number_sign
from symdp.analysis.average_reward.best_gain import PiecewiseGain
from symdp.analysis.learning.approximation import Approximation
from symdp.analysis.optimality.over_parameter import PiecewiseOptimum, solve_over
from symdp.checking.judges.choices import ends_of
from symdp.checking.judges.context import Context
from symdp.checking.judges.values import Answer, judge_value
from symdp.checking.quantities.optimal import optimum
from symdp.checking.quantities.table import THRESHOLD
from symdp.checking.rounding import Rules
from symdp.checking.setting import Setting
from symdp.checking.slips.diagnosis import diagnosed
from symdp.checking.terms import Term, Truth
from symdp.checking.verdict import CORRECT, Echo, Verdict, Words, joined, together, value_words
from symdp.errors import SymdpError
from symdp.model.validation import name_of
from symdp.syntax.claims import lists
from symdp.syntax.reader import canonical_name
from symdp.syntax.spans import Span

_NONE = ("", "none", "∅", "\\emptyset", "\\varnothing")


class Breakpoints(NamedTuple):
    parameter: sympy.Symbol
    breakpoints: tuple[sympy.Expr, ...]


def breakpoints(setting: Setting) -> Breakpoints:
    """Return the one parameter, and where the optimal actions change; or the best gain's formula, or TD's stability."""
    result, symbols = setting.result, setting.scope().domain.symbols
    if isinstance(result, Approximation):
        symbols = tuple(sorted(result.stable.free_symbols, key=name_of)) or symbols
    if len(symbols) != 1:
        left = ", ".join(map(name_of, symbols)) or "none"
        raise SymdpError(f"a threshold needs exactly one parameter that is not set; here they are: {left}")
    if isinstance(result, Approximation):
        ends = set(ends_of(result.stable))
        return Breakpoints(symbols[0], tuple(sorted(ends, key=cmp_to_key(_order))))
    if not setting.is_average:
        result = optimum(setting)
    elif not isinstance(result, PiecewiseGain):
        result = solve_over(setting.mdp, symbols[0], minimize=setting.minimize, criterion="average")
    assert isinstance(result, PiecewiseOptimum | PiecewiseGain)
    return Breakpoints(result.parameter, result.breakpoints)


def _order(first: sympy.Expr, second: sympy.Expr) -> int:
    return number_sign(first - second)


def judge_thresholds(context: Context, term: Term, span: Span, about: bool) -> Verdict:
    """A threshold is any one of the breakpoints. A list of breakpoints must have them all."""
    parameter, found = breakpoints(context.setting)
    claimed = sympy.true if context.rules.whole else context.claimed
    points = tuple(x for x in found if holds(claimed, {parameter: x}))
    every = joined((value_words(x) for x in points), ", ")
    listing: Words = (f"The breakpoint{'s are' if points[1:] else ' is'} ", *every, ".")
    listing = listing if points else ("There is no breakpoint.",)
    bracket, body = lists.inside(span)
    spans = lists.items(body if lists.split(body, ",")[1:] or bracket != "(" else span, ",", ";", "and")
    if term.quantity is THRESHOLD and len(spans) != 1:
        raise [span, *spans][-1].error(
            "expected one number, with a decimal point; for several, write breakpoints = ..."
        )
    parts, met = [], set()
    for item in spans if body.text.lower() not in _NONE or term.quantity is THRESHOLD else ():
        answer, approximate = _read(context, item, name_of(parameter), about)
        verdict, point = _one(answer, [x for x in points if x not in met] or list(points), context.rules)
        met |= {point} if verdict else set()
        node = Echo((replace(term, quantity=THRESHOLD).node, answer.echo), ("~" if approximate else "=",))
        parts.append(verdict._about(node))
    if term.quantity is THRESHOLD:
        plain = len(points) == 1 and parts[0].status == "exact"
        return replace(parts[0], _disclosure=() if plain else listing)
    if len(met) < len(points) and (all(parts) or len(parts) < len(points)):
        parts.append(Verdict("wrong", ("Not all the breakpoints are here.",))._about("The list"))
    if len(parts) > len(points) and all(parts):
        parts.append(Verdict("wrong", ("A breakpoint is given twice.",))._about("The list"))
    verdict = together(parts, "entries", term.node) if parts else Verdict("exact", CORRECT)._about(term.node)
    return replace(verdict, right=points, _disclosure=() if verdict else listing)


def _read(context: Context, item: Span, parameter: str, about: bool) -> tuple[Answer, bool]:
    """Read "1/2", "γ = 1/2" or "γ = 10/11 ≈ 0.91"."""
    first, *others = lists.split(item, "=", "≈", "\\approx")
    if others and canonical_name(first.text) in (parameter, ""):
        item = item.part(first.stop)
        first, *others = lists.items(item, "=", "≈", "\\approx")
    node, approximate = context.read(item._replace(stop=first.stop))
    answer = Answer.of(node, context.formulas().side(node), about or approximate)
    for other in others:
        shown = context.read(other)[0]
        decimal = Answer.of(shown, context.formulas().side(shown), True)
        if answer.value.free_symbols or not (decimal.value == answer.value or decimal.rounds(answer.value)):
            raise other.error("this is not the number before it, nor a rounding of it")
    if answer.value.free_symbols:
        raise item.error(f"expected a number, or {parameter} = a number")
    return answer, about or approximate


def _one(answer: Answer, points: list[sympy.Expr], rules: Rules) -> tuple[Verdict, sympy.Expr | None]:
    """Judge a number against the nearest of some breakpoints."""
    given, nowhere = answer.cases[0][0], Setting(None)
    if not points or given in LIMITS:
        return Verdict("wrong", ("Not a breakpoint.",)), None
    nearest = points[0]
    for point in points[1:]:
        if number_sign(2 * given - nearest - point) > 0:
            nearest = point
    verdict = judge_value(answer, Truth(nearest), nowhere.scope(), rules)
    if verdict:
        return verdict, nearest
    verdict = diagnosed(verdict, nowhere, Truth(nearest), answer, sympy.true)
    return replace(verdict, _disclosure=("The nearest is ", *value_words(nearest, answer.places), ".")), nearest
