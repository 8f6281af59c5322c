"""Sums and maxima over states, actions and rewards, and series: with Σ, or with dots where the pattern is plain."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import product

import sympy
from sympy import Expr

from symdp.algebra.numbers.field import normal
from symdp.algebra.numbers.sizes import Sized, measure, sized
from symdp.algebra.signs.conditions import has_sign
from symdp.checking.formulas.functions import put
from symdp.checking.formulas.meaning import Meaning, Unavailable
from symdp.checking.setting import Setting
from symdp.errors import LimitError, UndecidedError
from symdp.syntax.tree import Node, Operation, Reduction, free_names, unsigned

MAX_TERMS = 2_000
MAX_POLICIES = 64

_LARGEST_TERM = 200  # in degree plus digits
_HIGHEST_POWER_OF_THE_INDEX = 4
_LONGEST_PERIOD = 6
_INDEX, _DISCOUNT, _SHIFT, _LATER = (sympy.Dummy(name) for name in ("k", "gamma", "z", "R"))


class Series(Meaning):
    """Adds Σ, max and dots. Each reward is an unknown, so that a series of rewards keeps its pattern."""

    def __init__(self, setting: Setting, whose: str | None, definitions: Mapping[str, Node]) -> None:
        super().__init__(setting, whose, definitions)
        self.tails: dict[tuple[Expr, int], Expr] = {}
        self._powers: dict[Expr, Expr] = {}

    def tail(self, ratio: Expr, time: int) -> Expr:
        """Return the unknown for R_time + ratio · R_{time+1} + ratio² · R_{time+2} + ..."""
        return self.tails.setdefault((ratio, time), sympy.Dummy(f"R{time}"))

    def reward_at(self, time: Node) -> Expr:
        when = self.value(time)
        if when.is_Integer:
            return self.tail(sympy.S.Zero, int(when))
        if not (offset := sympy.expand(when - _INDEX)).is_Integer:
            raise time.span.error("expected a time such as t + 1, or t + k + 1 in a sum over k")
        return sympy.Mul(_LATER, _SHIFT**offset)

    def sized(self, node: Node) -> Sized:
        if not isinstance(node, Reduction):
            return super().sized(node)
        if node.operator == "lim":
            return self.constant(self._limit(node))
        if node.operator.startswith("arg"):
            raise node.span.error("this gives an action, not a number")
        if node.operands[1:] and self.value(node.operands[2]) is sympy.oo and node.operator == "sum":
            return self.constant(self._endless(node))
        options = [value for _, value in self.options(node)] or [sized(sympy.S.Zero)]
        if node.operator == "sum":
            return self.at(node, self.arithmetic.sum, options)
        return self.best(node, node.operator, options)

    def options(self, node: Reduction) -> Iterator[tuple[dict[str, tuple[str, Hashable]], Sized]]:
        """Yield each value of the variables, with what the body is worth there."""
        if "pi" in node.variables.values():
            yield from (({}, value) for value in self._over_policies(node))
            return
        if self.setting.model is None and not node.operands[1:]:
            raise node.span.error("a sum over states, actions or rewards needs a model")
        among = {name: {self.label(x, node.variables[name], {}) for x in each} for name, each in node.among.items()}
        for binding in self._counts(node) if node.operands[1:] else self.bindings(node.variables):
            if any(binding[name][1] not in allowed for name, allowed in among.items()):
                continue
            try:
                with self.binding(binding):
                    value = self.sized(node.operands[0])
            except Unavailable as lack:
                if lack.name not in binding:
                    raise
            else:
                yield binding, value

    def _counts(self, node: Reduction) -> Iterator[dict[str, tuple[str, Hashable]]]:
        low, high = map(self.whole_number, node.operands[1:])
        if high - low >= MAX_TERMS:
            raise node.span.error(f"a sum is limited to {MAX_TERMS:,} terms", kind=LimitError)
        return ({name: ("k", sympy.Integer(k)) for name in node.variables} for k in range(low, high + 1))

    def _over_policies(self, node: Reduction) -> Iterator[Sized]:
        setting = self.setting
        if node.operator == "sum" or not (others := setting.under_each_policy(MAX_POLICIES)):
            raise node.span.error(f"a maximum over policies is limited to {MAX_POLICIES} of them", kind=LimitError)
        for other in others.values():
            self.setting = other
            try:
                value = self.true(self.value(node.operands[0])).value
            finally:
                self.setting = setting
            yield self.constant(value)

    def operation(self, node: Operation, operands: Sequence[Node]) -> Sized:
        if node.operator == "*" and self.bound:  # most terms of a sum have a probability of 0
            factors = []
            for factor in operands:
                factors.append(self.sized(factor))
                if factors[-1].value == 0:
                    return factors[-1]
            return self.at(node, self.arithmetic.product, factors)
        if node.operator == "+" and any(map(_is_dots, operands)):
            return self.constant(self._with_dots(node))
        if node.operator in ("|A|", "|S|"):
            available = self.setting.available
            if len(sizes := {len(each) for each in available.values() if each}) > 1 and node.operator == "|A|":
                raise node.span.error("the number of actions differs from state to state: write it out")
            return sized(sympy.Integer(sizes.pop() if node.operator == "|A|" else len(available)))
        if node.operator == "dots":
            raise node.span.error("write the first terms of the series before the dots, with + between them")
        return super().operation(node, operands)

    def raised(self, node: Node, base: Sized, exponent: Sized) -> Sized:
        if not exponent.value.has(_INDEX):
            return super().raised(node, base, exponent)
        start, step = exponent.value.xreplace({_INDEX: sympy.S.Zero}), sympy.expand(exponent.value).diff(_INDEX)
        if not step.is_Integer or not base.value.free_symbols.isdisjoint([_INDEX, _LATER, *self._powers.values()]):
            raise node.span.error("a series may have only powers such as γ^k or γ^(2k + 1)")
        ratio, first = (super(Series, self).raised(node, base, sized(power)) for power in (step, start))
        return self.constant(first.value * self._powers.setdefault(ratio.value, sympy.Dummy("power")))

    @contextmanager
    def _discount_as_symbol(self) -> Iterator[dict[Expr, Expr]]:
        """Keep γ a symbol, since at 0 or 1 a series shows no pattern."""
        known = self.symbols
        discount = known.get("gamma")
        self.symbols = {
            name: _DISCOUNT if name in ("gamma", "lambda") and x == discount else x for name, x in known.items()
        }
        try:
            yield {} if discount is None else {_DISCOUNT: discount}
        finally:
            self.symbols = known

    def _endless(self, node: Reduction) -> Expr:
        """Sum terms c · k^n · ratio^k, each perhaps times the reward at time k."""
        (name,), low = node.variables, self.whole_number(node.operands[1])
        if any(value == _INDEX for _, value in self.bound.values()):
            raise node.span.error("an endless sum cannot hold another")
        with self.binding({name: ("k", _INDEX)}), self._discount_as_symbol() as discount:
            body = self._bounded(node, self.value(node.operands[0]))
        ratios = {x: ratio for ratio, x in self._powers.items() if body.has(x)}
        if not body.is_polynomial(_INDEX, _LATER, *ratios) or abs(low) > _LARGEST_TERM:
            raise node.span.error("a series may have only powers such as γ^k or γ^(2k + 1)")
        total = []
        for (degree, rewards, *powers), size in sympy.Poly(body, _INDEX, _LATER, *ratios, domain="EX").terms():
            ratio = sympy.Mul(*(x**n for x, n in zip(ratios.values(), powers, strict=True)))
            if degree > _HIGHEST_POWER_OF_THE_INDEX or rewards > 1 or (rewards and degree):
                raise node.span.error("this series has no closed form that can be checked")
            first, step = (put(normal(x), discount) for x in (size * (ratio * _SHIFT**rewards) ** low, ratio))
            total.append(self._of_rewards(first, step) if rewards else self._geometric(node, first, step, degree, low))
        return sympy.Add(*total)

    def _limit(self, node: Reduction) -> Expr:
        """Return the limit of partial sums, or of a formula whose powers of γ die away."""
        (name,), body = node.variables, node.operands[0]
        is_partial_sum = body.applies("sum") and body.operands[2:] and name in free_names(body.operands[2])
        if isinstance(body, Reduction) and is_partial_sum:
            return self._endless(body)
        with self.binding({name: ("k", _INDEX)}):
            value = self._bounded(node, self.value(body))
        ratios = {x: ratio for ratio, x in self._powers.items() if value.has(x)}
        if value.has(_INDEX, _LATER) or not value.is_polynomial(*ratios):
            raise node.span.error("a limit may have only powers such as γ^n")
        if any(self._geometric(node, sympy.S.One, normal(ratio)).is_finite is False for ratio in ratios.values()):
            raise node.span.error("this has no finite limit")
        return value.xreplace(dict.fromkeys(ratios, sympy.S.Zero))

    def _bounded(self, node: Node, value: Expr) -> Expr:
        if sum(measure(value)) > _LARGEST_TERM or value.has(sympy.Max, sympy.Min, sympy.Piecewise, sympy.oo, sympy.nan):
            raise node.span.error(f"a term of a series is limited to a size of {_LARGEST_TERM}", kind=LimitError)
        return value

    def _of_rewards(self, first: Expr, ratio: Expr) -> Expr:
        """Return a series that takes each reward in turn. Its first term holds z^time for the reward at that time."""
        terms = (term.as_coeff_exponent(_SHIFT) for term in sympy.Add.make_args(sympy.expand(first)))
        return sympy.Add(*(size * self.tail(ratio, int(time)) for size, time in terms))

    def _geometric(self, node: Node, first: Expr, ratio: Expr, degree: int = 0, low: int = 0) -> Expr:
        """Return Σ_j first · (low + j)^degree · ratio^j."""
        if first == 0:
            return first
        scope, symbols = self.scope, set(self.scope.domain.symbols)
        if self.terms_in(ratio) or not ratio.free_symbols <= symbols:
            raise node.span.error("the ratio of a series may hold only the model's parameters")
        if scope.where(diverges := has_sign(normal(ratio**2 - 1), 0, 1)).point() is not None:
            grows = ratio.is_Rational and ratio >= 1 and first.free_symbols <= symbols
            if grows and len(signs := scope.domain.signs(first) - {0}) == 1:
                return sympy.oo if 1 in signs else -sympy.oo
            if ratio.is_Rational or scope.is_wide(diverges):
                raise node.span.error("this series does not converge throughout the range", kind=UndecidedError)
        total = 1 / (1 - _SHIFT)
        for _ in range(degree):
            total = low * total + _SHIFT * total.diff(_SHIFT)
        return first * total.xreplace({_SHIFT: ratio})

    def _with_dots(self, node: Operation) -> Expr:
        """Go on with the terms before the dots: for ever, or up to the term that follows them."""
        place = next(k for k, term in enumerate(node.operands) if _is_dots(term))
        with self._discount_as_symbol() as discount:
            values = [self._bounded(term, self.value(term)) for term in node.operands if not _is_dots(term)]
        shifts = {x: _SHIFT**time for (ratio, time), x in self.tails.items() if ratio == 0}
        written, later = ([x.xreplace(shifts) for x in part] for part in (values[:place], values[place:]))
        kept = [(k, term) for k, term in enumerate(written) if term != 0]
        if len(kept) <= 1 and written[-2:] == [0, 0] and not later:
            return put(sympy.Add(*values), discount)
        pattern = _pattern(kept, {}) or _pattern(kept, discount)
        if pattern is None or len(values) + 1 < len(node.operands):
            raise node.operands[place].span.error("the pattern before these dots is not plain: write the series with Σ")
        start, period, ratio = pattern
        first, lap = (sympy.Add(*(values[k] for k, _ in part)) for part in (kept[:start], kept[start : start + period]))
        if later:
            terms = self._up_to(node.operands[place], [term for _, term in kept], period, ratio, later[0], discount)
            return put(sympy.Add(*values, *map(self._unshifted, terms) if ratio.has(_SHIFT) else terms), discount)
        if not ratio.has(_SHIFT):
            return put(first, discount) + self._geometric(node, put(normal(lap), discount), put(ratio, discount))
        if (ratio := normal(ratio / _SHIFT)).has(_SHIFT):
            raise node.operands[place].span.error("a series of rewards must take each reward in turn")
        return put(first, discount) + self._of_rewards(
            put(normal(lap.xreplace(shifts)), discount), put(ratio, discount)
        )

    def _unshifted(self, term: Expr) -> Expr:
        size, time = term.as_coeff_exponent(_SHIFT)
        return sympy.Mul(size, self.tail(sympy.S.Zero, int(time)))

    def _up_to(
        self, dots: Node, terms: list[Expr], period: int, ratio: Expr, last: Expr, discount: dict[Expr, Expr]
    ) -> list[Expr]:
        """Return the terms that the dots stand for."""
        known = len(terms)
        while len(terms) < _LARGEST_TERM:
            following = normal(terms[-period] * ratio)
            if ratio.has(_SHIFT):  # the last reward ends it, whatever its factor
                if following.as_coeff_exponent(_SHIFT)[1] == normal(last).as_coeff_exponent(_SHIFT)[1]:
                    return terms[known:]
            elif normal(following - last) == 0 or (
                ratio != 1 and following.is_Rational and put(last, discount) == following
            ):
                return terms[known:]
            terms.append(following)
        raise dots.span.error("the term after these dots does not continue the pattern")


def _is_dots(node: Node) -> bool:
    return unsigned(node).applies("dots")


def _pattern(terms: list[tuple[int, Expr]], discount: dict[Expr, Expr]) -> tuple[int, int, Expr] | None:
    """Return where a geometric pattern starts, its period and its ratio, if the terms show one plainly.

    It must be seen twice, or be a power of γ: any at the start, and after other terms one γ for each term.
    """
    values = [put(term, discount) for _, term in terms]
    if sympy.S.Zero in values:
        return None
    for start, period in product(range(len(terms)), range(1, _LONGEST_PERIOD + 1)):
        ratios = {normal(b / a) for a, b in zip(values[start:], values[start + period :], strict=False)}
        if len(ratios) != 1:
            continue
        ratio, seen = ratios.pop(), len(terms) - start - period
        size, power = ratio.xreplace({_SHIFT: sympy.S.One}).as_coeff_exponent(_DISCOUNT)
        steps = terms[start + period][0] - terms[start][0]
        is_discount = size == 1 and power > 0 and (power == steps or (start, period) == (0, 1))
        if seen > 1 or is_discount or (ratio.has(_SHIFT) and period == 1):
            return start, period, ratio
    return None
