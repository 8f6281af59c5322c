"""Which slips give the right answer at a candidate. Their formulas clear most, and only the rest are solved."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache

import sympy

from symdp.algebra.numbers.quotient import Rational
from symdp.algebra.numbers.roots import to_rational
from symdp.checking.rounding import Rules, is_number
from symdp.checking.setting import Setting
from symdp.checking.terms import GIVEN, OPTIMAL, Term, Truth
from symdp.errors import SymdpError
from symdp.model.labels import Action
from symdp.model.mdp import MDP
from symdp.teaching.exams.searching.closed_forms import Best, ClosedForms, NoClosedForm, Point
from symdp.teaching.exams.variant import UNFINISHED, USUAL_PLACES, Posed, known_slips

# These are ways to the right answer, or give it whenever their action or policy is optimal
_NO_ACCIDENTS = UNFINISHED | {"other_policy", "optimal_for_policy", "q_for_v", "v_for_q"}

_Value = Callable[[Point, Best], Rational | None]  # None if the slip gives no finite value


class _InAnotherModel(Exception):
    """A slip asks for a term of a changed model, which has optimal policies of its own."""


class _Changed(Setting):
    def truth(self, term: Term | None) -> Truth:
        raise _InAnotherModel(self.result, term)


class _Region(Setting):
    """The symbolic setting where one policy is optimal. The checker's slips, asked of it, give their formulas."""

    def __init__(self, base: Setting, optimal: Setting | None) -> None:
        super().__init__(base.mdp, base.policy, base.values, base.minimize)
        self.base, self.optimal = base, optimal

    def truth(self, term: Term | None) -> Truth:
        if term is None or term.whose != OPTIMAL:
            return self.base.truth(term)
        if self.optimal is None or term.index is not None:
            raise NoClosedForm
        return self.optimal.truth(replace(term, whose=GIVEN))

    def changed(self, key: Hashable, change: Callable[[MDP], MDP]) -> Setting:
        return _Changed(None, result=self.base.changed(key, change))


class SlipForms:
    """The slips of one setting, as formulas."""

    def __init__(self, forms: ClosedForms, skip: frozenset[str] = _NO_ACCIDENTS) -> None:
        self.forms, self._skip = forms, skip
        self._of, self._best = cache(self._compiled), lru_cache(maxsize=1)(forms.best)
        self._region = cache(lambda policy: _Region(forms.setting, forms.following(policy) if policy else None))
        self._changed = cache(lambda setting: ClosedForms(setting, forms.compiler))

    def suspects(
        self, terms: tuple[Term, ...], rules: Rules, point: Point, best: Callable[[], Best]
    ) -> frozenset[Hashable] | None:
        """Return the keys of the slips that may pass for the whole answer, or None if that could be any."""
        found: frozenset[Hashable] | None = None
        with suppress(NoClosedForm, ZeroDivisionError, SymdpError):
            for term in terms:
                right = self.forms.value(term, point, best)
                actions = best() if term.whose == OPTIMAL else {}
                margin = _margin(rules, right)
                slips = self._of(term, tuple(tied[0] for tied in actions.values())).items()
                left = ((key, slip) for key, slip in slips if found is None or key in found)
                found = frozenset(key for key, slip in left if _may_pass(slip, point, actions, right, margin))
                if not found:
                    break
            return found
        return None

    def cleared(self, point: Point, term: Term, value: sympy.Expr, margin: sympy.Expr) -> set[Hashable]:
        """Return the keys of the slips that are further than a margin from a value."""
        with suppress(NoClosedForm, ZeroDivisionError, SymdpError):
            best, near, most = self._best(point), to_rational(value), to_rational(margin)
            slips = self._of(term, tuple(tied[0] for tied in best.values())).items()
            return {key for key, slip in slips if not _may_pass(slip, point, best, near, most)}
        return set()

    def _compiled(self, term: Term, policy: tuple[Action, ...]) -> dict[Hashable, _Value | None]:
        region = self._region(policy)
        return {key: self._value(slip.truth) for key, slip in known_slips(region, term, self._skip)}

    def _value(self, truth: Callable[[], Truth]) -> _Value | None:
        """Return a slip's value as a function, or None if it must be solved each time."""
        try:
            found = truth()
            formula, holds = self.forms.compiler.formula(found.value), self.forms.compiler.test(found.conditions)
        except _InAnotherModel as elsewhere:
            setting, term = elsewhere.args
            return lambda point, best: _in_changed(self._changed(setting), term, point, best)
        except (NoClosedForm, SymdpError):
            return None

        def value(point: Point, best: Best) -> Rational:
            if not holds(point):
                raise NoClosedForm
            return formula(point)

        return value


def _in_changed(forms: ClosedForms, term: Term, point: Point, near: Best) -> Rational | None:
    if forms.never_rests(point):
        return None
    if near:
        forms.learn(near)
    return forms.value(term, point, lambda: forms.best(point))


def _margin(rules: Rules, right: Rational) -> Rational:
    """Return a distance past which no value passes for the right one."""
    if rules.tolerance is not None:
        return to_rational(rules.tolerance) * (abs(right) if rules.relative else 1)
    return to_rational(sympy.Rational(1, 10 ** (USUAL_PLACES if rules.digits is None else rules.digits)))


def _may_pass(slip: _Value | None, point: Point, best: Best, right: Rational, margin: Rational) -> bool:
    try:
        return slip is None or ((value := slip(point, best)) is not None and abs(value - right) <= margin)
    except (NoClosedForm, ZeroDivisionError):
        return True


def lucky(posed: Posed, among: frozenset[Hashable] | None, *, exactly: bool = False) -> frozenset[Hashable]:
    """Return the keys of those slips that give the whole of a numeric answer, by solving the variant under each."""
    for term, right in zip(posed.terms, posed.entries, strict=True):
        if not is_number(right) or among == frozenset():
            return frozenset()
        slips = posed.slips(term, _NO_ACCIDENTS, among)
        among = frozenset(s.key for s in slips if (s.value == right if exactly else posed.passes_for(s.value, right)))
    return among or frozenset()
