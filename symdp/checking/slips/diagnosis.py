"""Find the slip that gives a wrong value. A diagnosis that fails never costs the verdict."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from operator import neg
from typing import TypeVar

from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symdp.algebra.signs.scope import Scope
from symdp.checking.judges.values import Answer, at_point
from symdp.checking.setting import Setting
from symdp.checking.slips.mistakes import Candidate, candidates, named
from symdp.checking.terms import Term, Truth
from symdp.checking.verdict import Verdict
from symdp.errors import SymdpError

_T = TypeVar("_T")


def guarded(diagnose: Callable[[], _T], otherwise: _T) -> _T:
    """Return a diagnosis, or ``otherwise`` if it fails in any way."""
    with suppress(Exception):
        return diagnose()
    return otherwise


def diagnosed(verdict: Verdict, setting: Setting, about: Term | Truth, answer: Answer, claimed: Boolean) -> Verdict:
    """Add to a wrong verdict the first slip that gives its answer."""

    def diagnose() -> Verdict:
        term, truth = (about, setting.truth(about)) if isinstance(about, Term) else (None, about)
        scope = setting.scope(term.whose if term else None).where(claimed, truth.conditions)
        if verdict.point is None and answer.fits(truth, scope):
            return verdict  # it is only less precise, or less complete, than the question asks
        number = truth.number(scope) if answer.numeral else None
        if answer.numeral and number is not None and answer.numeral.truncates(answer.value, number):
            return named(verdict, "truncated")
        if answer.value == 0 and answer.numeral:
            return verdict  # 0.0 says nothing of how it was reached
        if term is None:
            return named(verdict, "sign") if answer.fits(truth.mapped(neg), scope) else verdict
        found = common_slip(setting, [(term, answer)], scope)
        return verdict if found is None else named(verdict, found.slip, found.words)

    return guarded(diagnose, verdict)


def common_slip(setting: Setting, entries: Sequence[tuple[Term, Answer]], scope: Scope) -> Candidate | None:
    """Return a slip that gives all these answers. One that gives them exactly comes before one that rounds to them."""
    first, rounding = entries[0][0], None
    for key in _screened(setting, *entries[0], scope):
        slips = [(candidates(setting, term).get(key), answer) for term, answer in entries]
        if all(_gives(slip, answer, scope, exactly=True) for slip, answer in slips):
            return candidates(setting, first)[key]
        if rounding is None and all(_gives(slip, answer, scope) for slip, answer in slips):
            rounding = candidates(setting, first)[key]
    return rounding


def _screened(setting: Setting, term: Term, answer: Answer, scope: Scope) -> Iterator[Hashable]:
    """Yield the slips that give the answer at one point. Solving there costs far less than solving with symbols."""
    there, number = setting, answer
    if scope.domain.symbols and setting.model is not None and setting.result is None:
        points = setting.once(("guesses", scope), lambda: list(scope.guesses()))
        found = next(((point, x) for point in points if (x := at_point(answer, point)) is not None), None)
        if found is None:
            return
        there, number = setting.at(found[0]), found[1]
        scope = there.scope(term.whose)
    right, margin = there.truth(term).value, _margin(number)
    gap, cleared = Fraction(0), None
    if margin is not None and right.is_Rational:
        gap = max(gap, Fraction(*map(int, (abs(number.value - right) - margin).as_numer_denom())))
        cleared = there.cleared(term, number.value, margin) if there.cleared else None
    for slip in candidates(there, term).values():
        if cleared and slip.key in cleared:
            continue
        reach = slip.reach() if gap and slip.reach else None
        if (reach is None or reach >= gap) and _gives(slip, number, scope):
            yield slip.key


def _margin(answer: Answer) -> Expr | None:
    """Return how far a value may be from a fraction or a decimal that stands for it, or None for any other answer."""
    if not answer.value.is_Rational or (answer.numeral and answer.numeral.is_float):
        return None
    return answer.numeral.unit if answer.numeral else S.Zero


def _gives(slip: Candidate | None, answer: Answer, scope: Scope, *, exactly: bool = False) -> bool:
    """Say whether a slip gives an answer, or something that rounds to it."""
    if slip is None:
        return False
    try:
        truth = slip.truth()
        if truth.value.is_Rational and answer.value.is_Rational and not truth.conditions.free_symbols:
            return answer.rounds(truth.value) if answer.numeral and not exactly else answer.value == truth.value
        if not truth.value.free_symbols | truth.conditions.free_symbols <= set(scope.domain.symbols):
            return False  # another policy may have symbols of its own
        return (answer.equals if exactly else answer.fits)(truth, scope.where(truth.conditions))
    except SymdpError:  # the mistaken problem may have no answer
        return False
