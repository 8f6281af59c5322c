"""An equation between values: whether the true values satisfy it, and whether it is the Bellman equation itself."""

from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from itertools import chain, product

import sympy
from sympy import Expr

from symdp.algebra.numbers.field import LIMITS, normal
from symdp.algebra.signs.equality import MAX_CASES
from symdp.algebra.signs.scope import Scope
from symdp.checking.formulas.functions import put
from symdp.checking.formulas.meaning import Meaning
from symdp.checking.judges.values import is_short
from symdp.checking.quantities.table import Q, V
from symdp.checking.slips.diagnosis import guarded
from symdp.checking.slips.mistakes import named
from symdp.checking.terms import OPTIMAL, Quantity, Term, Truth, difference
from symdp.checking.verdict import CORRECT, Verdict, Words
from symdp.errors import LimitError, ReadError, UndecidedError
from symdp.syntax.spans import Span
from symdp.typeset.formula.build import add, coefficient, times
from symdp.typeset.formula.compound import Extremum, equation
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node

_SENTENCES: dict[str, Words] = {
    "sign": ("The reward has the wrong sign.",),
    "optimal_for_policy": ("This is the equation of the optimal value, with a maximum in place of the policy's mean.",),
    "other_policy": ("This is the equation of the uniform policy, with a mean in place of the maximum.",),
}


def are_equal(formulas: Meaning, left: Expr, right: Expr, scope: Scope) -> bool:
    """Say whether the true values satisfy an equation. A point may refute it, and solving there is quick."""
    setting = formulas.setting
    if scope.domain.symbols and setting.model and setting.can_be_set and (point := setting.first_guess(scope)):
        there = setting.at(point)
        mine, theirs = (formulas.true(put(side, point), there) for side in (left, right))
        if _differ(mine, theirs, there.scope(formulas.whose)):
            return False
    return not _differ(formulas.true(left), formulas.true(right), scope)


@lru_cache(maxsize=256)
def _probed(side: Expr, unknowns: tuple[Expr, ...], point: tuple[tuple[Expr, Expr], ...]) -> tuple[Expr, ...]:
    tables = ({x: sympy.Integer(3 + (k + 2) ** power) for k, x in enumerate(unknowns)} for power in (2, 3))
    try:
        return tuple(put(side, dict(point) | table) for table in tables)
    except ReadError:  # a pole
        return sympy.nan, sympy.nan


def _differ(mine: Truth, theirs: Truth, scope: Scope) -> bool:
    if any(
        value is sympy.nan or (value.has(*LIMITS) and value not in LIMITS) for value, _ in mine.cases + theirs.cases
    ):
        raise UndecidedError("some of the values in this equation are infinite or missing")
    return difference(mine.cases, theirs.cases, scope.where(mine.conditions, theirs.conditions)) is not None


class Equation:
    """An equation in the unknowns of ``formulas``, about ``subject`` or else about the first of them."""

    def __init__(self, formulas: Meaning, subject: Term | None) -> None:
        self.formulas, self.setting, self.unknowns = formulas, formulas.setting, formulas.unknowns
        self.subject = subject or next(iter(self.unknowns), Term(V))

    def has_bellman_form(self, gap: Expr) -> bool:
        terms = [self.subject, *self.formulas.terms_in(gap)]
        is_going = (
            bool(self.subject.labels) and self.subject.quantity in (V, Q) and self.formulas.unknown(self.subject) != 0
        )
        return is_going and all(term.quantity in (V, Q) for term in terms) and not gap.has(*LIMITS, sympy.Piecewise)

    @cached_property
    def _backup(self) -> Expr:
        return self.formulas.backup(self.subject)

    @property
    def own(self) -> Node:
        """The model's own equation, as a reward plus a multiple of each next value."""
        backup = self._backup
        options = [self._linear(x) for x in (backup.args if isinstance(backup, sympy.Max | sympy.Min) else [backup])]
        best = Extremum("min" if self.setting.minimize else "max", tuple(options))
        return equation(self.subject.node, best if options[1:] else options[0])

    def judge(
        self, left: Expr, right: Expr, scope: Scope, diagnoses: bool = True, *, demanded: bool = False
    ) -> Verdict:
        """Judge an equation. Unless the Bellman equation is ``demanded``, any that is true is right."""
        if not self.has_bellman_form(left - right):
            if are_equal(self.formulas, left, right, scope) and not demanded:
                return Verdict("exact", CORRECT)
            return Verdict("wrong", ("The true values do not satisfy it.",))
        x = self.formulas.unknown(self.subject)
        title = f"the model's Bellman {'optimality ' if self.subject.whose == OPTIMAL else ''}equation"
        model = sympy.Eq(x, self._backup, evaluate=False)
        is_mixed = any(term.whose != self.subject.whose for term in self.formulas.terms_in(left - right))
        if not is_mixed and self._is_model(left, right, scope, self._backup):
            return Verdict("exact", (f"This is {title}{'' if left == x else ', rearranged'}.",), right=model)
        disclosure = ("The Bellman equation is ", self.setting.once(("equation", self.subject), lambda: self.own), ".")
        if are_equal(self.formulas, left, right, scope):
            finding: Words = (f"The true values satisfy it, but it is not {title}.",)
            return Verdict("wrong" if demanded else "exact", finding, disclosure, model)
        flaw = (": it mixes the values of different policies",) if is_mixed else self._first_flaw(left, right, scope)
        verdict = Verdict(
            "wrong", (f"The true values do not satisfy it. It is not {title}", *flaw, "."), disclosure, model
        )
        slips = (name for name, backup in self._slips() if self._is_model(left, right, scope, backup))
        slip = guarded(lambda: next(slips, None), None) if diagnoses else None
        return verdict if slip is None else named(verdict, slip, _SENTENCES.get(slip, ()))

    def _slips(self) -> Iterator[tuple[str, Expr]]:
        """Yield each slip, with the right side that comes of it."""
        backup = partial(self.formulas.backup, self.subject)
        yield "gamma_left_out", backup(later=sympy.S.One)
        yield "first_reward_discounted", backup(now=self.setting.mdp.gamma)
        yield "first_reward_dropped", backup(now=sympy.S.Zero)
        yield "sign", backup(now=sympy.S.NegativeOne)
        yield "one_step", backup(later=sympy.S.Zero)
        if self.subject.whose == OPTIMAL:
            yield "other_policy", backup(chooser="uniform")
        else:
            yield "weights_left_out", backup(weighted=False)
            yield "optimal_for_policy", backup(chooser=OPTIMAL)

    def _is_model(self, left: Expr, right: Expr, scope: Scope, backup: Expr) -> bool:
        """Compare in terms of v, with each q one step back; then in terms of q, with each v a choice among them."""
        x, gap = self.formulas.unknown(self.subject), left - right
        model = x - backup
        if left == right or not gap.has(x):
            return False
        if self._same(gap, model, x, scope):
            return True
        if not any(term.quantity is Q and term != self.subject for term in self.formulas.terms_in(gap)):
            return False
        if self.subject.quantity is V:
            return self._same(self._through(gap, Q), model, x, scope)
        return self._same(self._through(gap, V), self._through(model, V), x, scope)

    def _through(self, value: Expr, quantity: Quantity) -> Expr:
        """Write each q in terms of v, or each v in terms of q."""
        formulas = self.formulas

        def meaning(term: Term) -> Expr:
            if quantity is Q:
                return formulas.backup(term)
            return self.setting.from_actions(
                term, lambda a: formulas.unknown(Term(Q, term.whose, None, (term["s"], a)))
            )

        return put(
            value, {x: meaning(term) for term, x in formulas.terms_in(value).items() if term.quantity is quantity}
        )

    def _same(self, given: Expr, model: Expr, x: Expr, scope: Scope) -> bool:
        """Say whether two sides that equal 0 are the same but for a factor, which rearranging brings."""
        if self._plainly_differ(given, model, scope):
            return False
        mine, theirs = self._options(given, scope), self._options(model, scope)
        if mine is None or theirs is None or len(mine[1]) != len(theirs[1]):
            return False
        if len(mine[1]) > 1:
            flipped = mine[0] != theirs[0]
            rivals = [-option for option in mine[1]] if flipped else mine[1]
            return all(any(self._equal(a, b, scope) for a in rivals) for b in theirs[1])
        (a,), (b,) = mine[1], theirs[1]
        for unknown in (x, *self.unknowns.values()):
            factor, own = normal(a.diff(unknown)), normal(b.diff(unknown))
            if own != 0:
                return factor != 0 and not self._varies(factor) and self._equal(a * own, b * factor, scope)
        return self._equal(a, b, scope)

    def _plainly_differ(self, given: Expr, model: Expr, scope: Scope) -> bool:
        """Say whether two sides are out of proportion at two points, which is quick to see."""
        unknowns = tuple(self.unknowns.values())
        point = self.setting.first_guess(scope)
        if point is None:
            return False
        (a, b), (c, d) = (_probed(side, unknowns, tuple(point.items())) for side in (given, model))
        return all(x.is_Rational for x in (a, b, c, d)) and a * d != b * c

    def _varies(self, value: Expr) -> bool:
        return not value.free_symbols.isdisjoint(self.unknowns.values())

    def _equal(self, first: Expr, second: Expr, scope: Scope) -> bool:
        """Say whether two sides agree whatever the unknowns are."""
        gap = normal(first - second)
        unknowns = gap.free_symbols & set(self.unknowns.values())
        slopes = [normal(gap.diff(x)) for x in unknowns]
        if any(map(self._varies, slopes)):
            return False
        return all(
            scope.nonzero(part) is None for part in (gap.xreplace(dict.fromkeys(unknowns, sympy.S.Zero)), *slopes)
        )

    def _options(self, value: Expr, scope: Scope) -> tuple[int, list[Expr]] | None:
        """Return a side as the greatest (1) or least (-1) of some options, none of which is needless; or None."""
        found = self._spread(value, scope)
        if found is None:
            return None
        side, kept = found[0], list(dict.fromkeys(map(normal, found[1])))
        for option in list(kept):
            gaps = (normal(side * (other - option)) for other in kept if other is not option)
            if any(not self._varies(gap) and -1 not in scope.domain.signs(gap) for gap in gaps):
                kept.remove(option)
        return side, kept

    def _spread(self, value: Expr, scope: Scope) -> tuple[int, list[Expr]] | None:
        """Move sums, and factors of known sign, inside max and min."""
        if not value.has(sympy.Max, sympy.Min):
            return 0, [value]
        if value.is_Mul:
            factor, inner = value.as_independent(sympy.Max, sympy.Min, as_Add=False)
            signs = set() if self._varies(factor) or inner.is_Mul else scope.domain.signs(factor) - {0}
            found = self._spread(inner, scope) if len(signs) == 1 else None
            return found and (found[0] * min(signs), [factor * option for option in found[1]])
        parts = [self._spread(part, scope) for part in value.args] if not value.is_Pow else [None]
        spread = [part for part in parts if part is not None]
        sides = {side for side, _ in spread if side} | (
            {1 if value.func is sympy.Max else -1} if not value.is_Add else set()
        )
        if len(spread) < len(parts) or len(sides) > 1:
            return None
        lists = [options for _, options in spread]
        if (sympy.prod(map(len, lists)) if value.is_Add else sum(map(len, lists))) > MAX_CASES:
            raise LimitError(f"this equation has more than the limit of {MAX_CASES} cases")
        return sides.pop(), [sympy.Add(*terms) for terms in product(*lists)] if value.is_Add else list(chain(*lists))

    def _first_flaw(self, left: Expr, right: Expr, scope: Scope) -> Words:
        gap = right - self._backup
        terms = self.formulas.terms_in(gap)
        if left != self.formulas.unknown(self.subject) or gap.has(sympy.Max, sympy.Min):
            return ()
        if not terms.keys() <= self.formulas.terms_in(self._backup).keys():
            return ()
        for term, x in terms.items():
            if not self._equal(normal(gap).diff(x), sympy.S.Zero, scope):
                return ": the coefficient of ", term.node, " is wrong"
        return (": the expected reward is wrong",)

    def _linear(self, side: Expr) -> Node:
        terms = self.formulas.terms_in(side)
        constant = normal(side.xreplace(dict.fromkeys(terms.values(), sympy.S.Zero)))
        slopes = ((normal(side.diff(x)), term.node) for term, x in terms.items())
        multiples = [times(coefficient(formula(slope)), node) for slope, node in slopes if slope != 0]
        return add(multiples if constant == 0 and multiples else [formula(constant), *multiples])

    def echo(self, side: Expr, span: Span) -> Node:
        """Return a side as it was understood, with like terms gathered."""
        # A hint must not give away a p or an r
        if not is_short(side, span) or self.formulas.looked_up or side.has(sympy.Piecewise):
            return Label(span.quoted())
        if isinstance(side, sympy.Max | sympy.Min):
            return Extremum(side.func.__name__.lower(), tuple(self.echo(option, span) for option in side.args))
        slopes = (normal(side.diff(x)) for x in self.formulas.terms_in(side).values())
        is_linear = not side.has(sympy.Max, sympy.Min) and not any(map(self._varies, slopes))
        return self._linear(side) if is_linear else Label(span.quoted())
