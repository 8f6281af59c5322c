"""Rational functions as a lecturer writes them.

They are collected by reward and then in ascending powers of γ, factored where that is shorter, with 1 - β rather
than β - 1, and with a positive term first.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import combinations, product
from math import prod

from symdp.algebra.numbers.printing import Factored, Terms, factor_terms, multiply
from symdp.typeset.formula.build import ONE, ZERO, add, signed, times
from symdp.typeset.formula.nodes import Fraction, Node, Number, Polynomial, Power, Sum

_MOST_TERMS_REARRANGED = 60
_MOST_TERMS_SEARCHED = 12
_MOST_LEAVES_SEARCHED = 6
# Of groups factored in the search for a short form of one formula. It is a count, so that output is the same each time.
_BUDGET = 150

_product = lru_cache(maxsize=64)(multiply)  # the states of one model mostly share the factors of a denominator


class Role(IntEnum):
    """What a leaf is, going by its name. Where either of two could be the reward, the earlier role is."""

    REWARD = 0  # r_search, cost
    AMOUNT = 1  # any other Latin name, or a function of symbols
    CHANCE = 2  # p, or a Greek letter
    DISCOUNT = 3
    NUMBER = 4  # √2


def _length(node: Node) -> int:
    """Count the numbers and letters that a reader has to take in."""
    return sum(map(_length, node.children)) if node.children else 1


class Arranger:
    """Arranges one rational function of some leaves, which are in the order in which a term lists them."""

    def __init__(self, leaves: Sequence[Node], roles: Sequence[Role]) -> None:
        self._leaves, self._roles = tuple(leaves), roles
        self._discount = roles.index(Role.DISCOUNT) if Role.DISCOUNT in roles else None
        self._constants = roles.count(Role.NUMBER)
        self._rewards: list[int] = []
        self._sums: dict[Terms, Node] = {}
        self._budget = _BUDGET

    def fraction(self, factored: Factored) -> Node:
        """Return a factored rational function, with a sign in front only if no factor can take it."""
        constant, factors = factored
        if not constant:
            return ZERO
        top, above = self._normalised(constant.numerator, {f: n for f, n in factors.items() if n > 0})
        bottom, below = self._normalised(constant.denominator, {f: -n for f, n in factors.items() if n < 0})
        top, bottom = (-top, -bottom) if bottom < 0 else (top, bottom)
        self._rewards = self._rewards_of(above, below)
        above, below = self._regrouped(above), self._regrouped(below)
        if bottom == 1 and not below and top == -1 and list(above.values()) == [1]:
            return self._sum(_negated(next(iter(above))))
        if top < 0 and (turned := self._turned(above)):
            top, above = -top, turned
        elif top < 0 and not any(self._discount in self._used(f) for f in below) and (turned := self._turned(below)):
            top, below = -top, turned
        numerator = self._shortest(abs(top), above, alone=top > 0)
        if bottom == 1 and not below:
            return times(signed(top < 0, ONE), numerator)
        return signed(top < 0, Fraction(numerator, self._shortest(bottom, below)))

    def _rewards_of(self, above: Mapping[Terms, int], below: Mapping[Terms, int]) -> list[int]:
        """Return the leaves that the numerator is linear in, all at once, and that the denominator lacks."""
        divides = any(len(factor) > 1 for factor in below)
        rewards: list[int] = []
        for leaf in sorted(range(len(self._leaves)), key=self._roles.__getitem__):
            # A value's denominator holds its probabilities. With none to go by, a name must.
            if self._roles[leaf] > (Role.CHANCE if divides else Role.AMOUNT) or _degree(below, [leaf]):
                continue
            if _degree(above, [leaf]) == _degree(above, [*rewards, leaf]) == 1:
                rewards.append(leaf)
        return rewards

    def _used(self, terms: Terms) -> list[int]:
        """Return the leaves whose powers differ between the terms."""
        return [leaf for leaf in range(len(self._leaves)) if len({exponents[leaf] for exponents, _ in terms}) > 1]

    def _turned(self, factors: Mapping[Terms, int]) -> dict[Terms, int] | None:
        """Negate a factor that reads as well either way round, as 1 - 3r does and 1 - β does not."""
        for factor in sorted(factors, key=self._factor_place, reverse=True):
            short = len(factor) <= _MOST_TERMS_SEARCHED or _degree({factor: 1}, self._rewards)
            # In one leaf the powers stay in order, so the highest has to lead.
            leads = len(self._used(factor)) > 1 or factor[-1][1] < 0
            if factors[factor] % 2 and short and leads and not self._looks_positive(factor):
                return {_negated(f) if f == factor else f: n for f, n in factors.items()}
        return None

    def _looks_positive(self, terms: Terms) -> bool:
        """Say whether a sum has no minus, or is of probabilities and not negative wherever they are 0 or 1."""
        used = self._used(terms)
        if all(coefficient > 0 for _, coefficient in terms):
            return True
        if len(used) > _MOST_LEAVES_SEARCHED or any(self._roles[i] not in (Role.CHANCE, Role.DISCOUNT) for i in used):
            return False
        return all(
            sum(c for exponents, c in terms if all(x or not exponents[i] for i, x in zip(used, corner, strict=True)))
            >= 0
            for corner in product((0, 1), repeat=len(used))
        )

    def _place(self, exponents: tuple[int, ...]) -> tuple[int, int, int, list[int]]:
        lead = 0 if self._discount is None else exponents[self._discount]
        return lead, sum(exponents[self._constants :]), sum(exponents), [-n for n in exponents]

    def _ordered(self, terms: Terms) -> Terms:
        return tuple(sorted(terms, key=lambda term: self._place(term[0])))

    def _normalised(self, constant: int, factors: Mapping[Terms, int]) -> tuple[int, dict[Terms, int]]:
        """Order each factor's terms, and make its first term positive."""
        flipped = {}
        for factor, exponent in factors.items():
            terms = self._ordered(factor)
            if terms[0][1] < 0:
                terms = _negated(terms)
                constant *= -1 if exponent % 2 else 1
            flipped[terms] = exponent
        return constant, flipped

    def _regrouped(self, factors: dict[Terms, int]) -> dict[Terms, int]:
        """Multiply together factors whose product is no longer than either, as in (1 - γ)(1 + γ)."""
        small = [f for f in factors if 1 < len(f) <= _MOST_TERMS_REARRANGED]
        for first, second in combinations(sorted(small, key=self._factor_place), 2):
            if factors[first] == factors[second] and len(both := _product(first, second)) <= min(
                len(first), len(second)
            ):
                rest = {f: n for f, n in factors.items() if f not in (first, second)}
                merged = self._ordered(both)
                return self._regrouped(rest | {merged: rest.get(merged, 0) + factors[first]})
        return factors

    def _factor_place(self, terms: Terms) -> tuple[object, ...]:
        """Order factors: single leaves, then 1 - γ, then the short and low before the long and high."""
        last = terms[-1][0]
        discounted = self._discount is not None and last[self._discount] == sum(last)
        complement = discounted and [c for _, c in terms] == [1, -1] and not any(terms[0][0])
        return len(terms) > 1, not complement, len(terms), sum(last), [([-n for n in e], abs(c), c) for e, c in terms]

    def _shortest(self, constant: int, factors: Mapping[Terms, int], *, alone: bool = False) -> Node:
        """Return the product, or its expansion if that is shorter."""
        ordered = sorted(factors, key=self._factor_place)
        parts = [self._sum(f) if factors[f] == 1 else Power(self._sum(f), Number.of(factors[f])) for f in ordered]
        factored = signed(constant < 0, times(Number.of(abs(constant)), *parts))
        sums = [f for f in ordered if len(f) > 1]
        is_number = alone and self._constants == len(self._leaves)  # such as 4 - 2√2, which is multiplied out
        if len(sums) < (1 if is_number else 2):
            return factored
        if prod(len(f) ** min(factors[f], 8) for f in sums) > _MOST_TERMS_REARRANGED:
            return factored
        expanded: Terms = (((0,) * len(self._leaves), abs(constant)),)
        for factor in ordered:
            if len(factor) == 1:
                expanded = multiply(expanded, ((tuple(n * factors[factor] for n in factor[0][0]), 1),))
            else:
                for _ in range(factors[factor]):
                    expanded = multiply(expanded, factor)
        expanded = self._ordered(expanded)
        if is_number:
            return self._sum(expanded)
        whole = signed(constant < 0, self._sum(expanded))
        return whole if _length(whole) + 2 < _length(factored) else factored

    def _sum(self, terms: Terms) -> Node:
        """Return ordered terms, collected by reward, by powers of the discount, and by whatever shortens them most."""
        if terms not in self._sums:
            forms = self._forms(terms)
            self._sums[terms] = _positive_first(min(forms, key=_length) if forms[1:] else forms[0])
        return self._sums[terms]

    def _forms(self, terms: Terms) -> list[Node]:
        used = self._used(terms)
        if rewards := [i for i in self._rewards if i in used]:
            return [self._by_rewards(terms, rewards)]
        if len(used) == 1 and terms[0][1] < 0 < terms[-1][1]:
            return [_flat(self._leaves, terms[::-1])]
        if len(terms) > _MOST_TERMS_REARRANGED or len(used) == 1:
            return [_flat(self._leaves, terms)]
        if self._discount in used:
            return [self._by_powers(terms, self._discount)]
        if 3 < len(terms) <= _MOST_TERMS_SEARCHED and len(used) <= _MOST_LEAVES_SEARCHED and self._budget > 0:
            return [_flat(self._leaves, terms), *(self._by_powers(terms, i) for i in reversed(used))]
        return [_flat(self._leaves, terms)]

    def _by_powers(self, terms: Terms, leaf: int) -> Node:
        groups = _groups(terms, [leaf])
        return add(self._group(groups[power], bare=not any(power)) for power in sorted(groups))

    def _by_rewards(self, terms: Terms, rewards: Sequence[int]) -> Node:
        """Return each reward with its coefficient, the least discounted first."""
        groups = _groups(terms, rewards)

        def place(powers: tuple[int, ...]) -> tuple[int, bool, list[int]]:
            first = groups[powers][0]
            leads = not any(powers) and first == terms[0] and first[1] > 0  # as 1 does in 1 + r
            return self._place(first[0])[0], not leads, [-n for n in powers]

        return add(self._group(groups[powers], bare=not any(powers)) for powers in sorted(groups, key=place))

    def _group(self, terms: Terms, *, bare: bool) -> Node:
        """Return a group of terms factored. One that is ``bare`` of the leaf collected by may be shorter as it is."""
        if len(terms) == 1:
            return _flat(self._leaves, terms)
        self._budget -= 1
        constant, factors = factor_terms(terms)
        sign, normal = self._normalised(constant.numerator, factors)
        grouped = self._shortest(sign, self._regrouped(normal))
        if not bare:
            return grouped
        options = [grouped, self._sum(terms)]  # where they tie, -3(1 - β) rather than 3β - 3
        return min(options if abs(sign) > 1 and any(c < 0 for _, c in terms) else options[::-1], key=_length)


@lru_cache(maxsize=32)  # the states of one model mostly share a denominator
def _flat(leaves: tuple[Node, ...], terms: Terms) -> Node:
    term = _term_maker(leaves)
    flat = tuple([(coefficient < 0, term(abs(coefficient), exponents)) for exponents, coefficient in terms])
    if len(flat) > _MOST_TERMS_SEARCHED:
        return Polynomial(flat, tuple(leaf for k, leaf in enumerate(leaves) if any(powers[k] for powers, _ in terms)))
    return add(signed(*pair) for pair in flat)


@lru_cache(maxsize=4)
def _term_maker(leaves: tuple[Node, ...]) -> Callable[[int, tuple[int, ...]], Node]:
    """Return what builds a term. Formulas share their powers and terms, so that a printer writes each only once."""

    @lru_cache(maxsize=4096)
    def term(size: int, exponents: tuple[int, ...]) -> Node:
        if size != 1:
            return times(Number.of(size), term(1, exponents))
        return times(*(x if n == 1 else Power(x, Number.of(n)) for x, n in zip(leaves, exponents, strict=True) if n))

    return term


def _positive_first(node: Node) -> Node:
    """Return a sum that starts with a positive term if it has one."""
    if not isinstance(node, Sum) or not node.terms[0][0]:
        return node
    terms = node.terms
    first = next((k for k, (minus, _) in enumerate(terms) if not minus), 0)
    return Sum(terms[first:] + terms[:first])


def _groups(terms: Terms, leaves: Sequence[int]) -> dict[tuple[int, ...], Terms]:
    """Return the terms by their powers of some leaves."""
    groups = defaultdict(list)
    for term in terms:
        groups[tuple(term[0][i] for i in leaves)].append(term)
    return {powers: tuple(group) for powers, group in groups.items()}


def _degree(factors: Mapping[Terms, int], leaves: Sequence[int]) -> int:
    """Return the total degree of a product in some of its leaves."""
    return sum(n * max(sum(exponents[i] for i in leaves) for exponents, _ in factor) for factor, n in factors.items())


def _negated(terms: Terms) -> Terms:
    return tuple((exponents, -coefficient) for exponents, coefficient in terms)
