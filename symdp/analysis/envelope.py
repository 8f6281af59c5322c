"""The largest of several formulas, on the range of their symbols."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from random import Random
from typing import NamedTuple, Self

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import Field, Point
from symdp.algebra.numbers.polynomials import univariate
from symdp.algebra.numbers.quotient import ONE, ZERO, Element, Quotient, Rational, dot
from symdp.algebra.signs.bounds import Bounds
from symdp.algebra.signs.conditions import has_sign, holds
from symdp.algebra.signs.domain import Domain
from symdp.analysis.result import ascending
from symdp.errors import UndecidedError

Envelope = tuple[Element, ...]  # stands for the largest of its options

_MOST_OPTIONS_IN_ONE_SYMBOL = 60
_MOST_OPTIONS_IN_SEVERAL = 6
_SECONDS_PER_OPTION = 1.0
_MOST_WITNESSES = 100
_DRAWS, _MOST_SAMPLES = 200, 60
_TOO_MANY = "too many of the formulas can be the largest; give some symbols values"


class _Line(NamedTuple):
    """The option at some ``place``, where it is of degree 1 or less in the only symbol."""

    slope: Rational
    height: Rational
    place: int

    @classmethod
    def of(cls, option: Element, place: int) -> Self | None:
        if not isinstance(option, Quotient):
            return cls(ZERO, option, place)
        polynomial = univariate(option.numerator)
        straight = option.denominator.is_constant() and polynomial.degree() <= 1
        return cls(polynomial[1], polynomial[0], place) if straight else None

    def meets(self, steeper: Self) -> Rational:
        return (self.height - steeper.height) / (steeper.slope - self.slope)


class Envelopes:
    """Maxima and their weighted sums, with no option that is never strictly the largest.

    Each method raises UndecidedError if a comparison takes too long, or if too many options remain.
    """

    def __init__(self, field: Field, domain: Domain) -> None:
        self._field, self._domain = field, domain
        self._witnesses: list[Point] = []  # points of the domain at which some option won before
        self._undecided: list[Element] = []  # options that the time ran out on, which are not tried again
        self._most = _MOST_OPTIONS_IN_SEVERAL if field.symbols[1:] else _MOST_OPTIONS_IN_ONE_SYMBOL

    @cached_property
    def _samples(self) -> list[Point]:
        """Points spread over a domain in several symbols, where trying costs far less than deciding."""
        if not self._field.symbols[1:] or self._field.numbers:
            return []
        chance, box = Random(0), self._domain.box
        points = ({symbol: _drawn(box[symbol], chance) for symbol in self._domain.symbols} for _ in range(_DRAWS))
        usable = (p for p in points if all(s in p and p[s].is_Rational for s in self._field.symbols))
        return list(islice((p for p in usable if all(holds(c, p) for c in self._domain.conditions)), _MOST_SAMPLES))

    def _upper_hull(self, options: Sequence[Element]) -> Envelope | None:
        """Return the largest of some straight lines in one symbol, or None if they are not such lines."""
        if self._field.symbols[1:] or self._field.numbers:
            return None
        lines = [line for k, option in enumerate(options) if (line := _Line.of(option, k))]
        if len(lines) < len(options):
            return None
        hull: list[_Line] = []
        for line in sorted(lines):
            while hull and (
                hull[-1].slope == line.slope or (hull[1:] and hull[-2].meets(line) <= hull[-2].meets(hull[-1]))
            ):
                hull.pop()
            hull.append(line)
        kept = [line.place for line in hull]
        for k in list(kept) if self._domain.conditions else ():
            # A line of the hull is the largest wherever it is above its two neighbours, which may be out of range.
            place = kept.index(k)
            rivals = [options[j] for j in kept[max(place - 1, 0) : place + 2] if j != k]
            if rivals and self._domain.point(*self._exceeding(options[k], rivals)) is None:
                kept.remove(k)
        if len(kept) > self._most:
            raise UndecidedError(_TOO_MANY)
        return tuple(options[k] for k in sorted(kept))

    def largest(self, options: Iterable[Element]) -> Envelope:
        if not self._field.symbols:
            return (max(options, key=ascending(self._field)),)
        kept: list[Element] = []
        for option in options:
            if not any(option == other for other in kept):
                kept.append(option)
        if len(kept) > 1 and (hull := self._upper_hull(kept)):
            return hull
        winners = self.winners(kept) if len(kept) > 1 else kept
        for option in [option for option in kept if option not in winners]:
            if len(winners) > self._most:
                raise UndecidedError(_TOO_MANY)
            others = [other for other in kept if other is not option]
            # Most options lose to the known winners alone, which is the easier question.
            rivals = [winners, others] if 0 < len(winners) < len(others) else [others]
            if all(self._may_exceed(option, some) for some in rivals):
                winners.append(option)
            else:
                kept = others
        return tuple(kept)

    def weighted_sum(self, terms: Sequence[tuple[Element, Envelope]]) -> Envelope:
        """Return Σ weight · envelope, for weights that are never negative."""
        total: Envelope = (dot((weight, options[0]) for weight, options in terms if len(options) == 1),)
        for weight, options in terms:
            if len(options) > 1:
                sums = tuple(dot(((ONE, part), (weight, option))) for part in total for option in options)
                total = sums if len(total) == 1 else self.largest(sums)
        return total

    def attains(self, candidate: Envelope, best: Envelope) -> bool:
        """Say whether an envelope, which is nowhere above ``best``, equals it throughout."""
        if not self._field.symbols:
            return self._field.is_zero(candidate[0] - best[0])
        missing = [option for option in best if option not in candidate]
        if any(option in missing for option in self.winners([*candidate, *missing])):
            return False
        return not any(self._may_exceed(option, candidate) for option in missing)

    def winners(self, options: Sequence[Element]) -> list[Element]:
        """Return the options that are strictly the largest at some known point. There may be others."""
        found = set()
        for point in (*self._samples, *self._witnesses):
            values = [self._field.value_at(option, point) for option in options]
            if values.count(top := max(values)) == 1:
                found.add(values.index(top))
        return [options[k] for k in sorted(found)]

    def _exceeding(self, option: Element, rivals: Iterable[Element]) -> list[Boolean]:
        return [has_sign(self._field.to_sympy(option - rival), 1) for rival in rivals]

    def _may_exceed(self, option: Element, rivals: Sequence[Element]) -> bool:
        if option in self._undecided:
            raise UndecidedError(_TOO_MANY)
        try:
            point = self._domain.point(*self._exceeding(option, rivals), seconds=_SECONDS_PER_OPTION)
        except UndecidedError:
            self._undecided.append(option)
            raise
        if point is None:
            return False
        plain = not self._field.numbers and all(s in point and point[s].is_Rational for s in self._field.symbols)
        if plain and point not in self._witnesses:
            self._witnesses = [*self._witnesses[1 - _MOST_WITNESSES :], point]
        return True


def _drawn(bounds: Bounds, chance: Random) -> sympy.Expr:
    """Return a number within the bounds, often near an end."""
    share = sympy.Rational(chance.choice([1, 2, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 98, 99]), 100)
    if bounds.low.is_finite and bounds.high.is_finite:
        return bounds.low + share * (bounds.high - bounds.low)
    size = share / (1 - share)
    return (
        bounds.low + size if bounds.low.is_finite else bounds.high - size if bounds.high.is_finite else size - 1 / size
    )


def extremum(options: Sequence[sympy.Expr], minimize: bool = False) -> sympy.Expr:
    """Return a Max or a Min, kept from sympy's numerical comparisons."""
    return options[0] if len(options) == 1 else (sympy.Min if minimize else sympy.Max)(*options, evaluate=False)


def options_of(value: sympy.Expr) -> tuple[sympy.Expr, ...]:
    return tuple(value.args) if isinstance(value, sympy.Max | sympy.Min) else (value,)


def largest_of(values: Iterable[sympy.Expr], domain: Domain) -> sympy.Expr:
    """Return the largest of some rational functions and infinities. It has no value if one of them has none."""
    distinct = dict.fromkeys(values)
    if sympy.nan in distinct or sympy.oo in distinct:
        return sympy.nan if sympy.nan in distinct else sympy.oo
    finite = [value for value in distinct if value is not -sympy.oo]
    if not finite:
        return -sympy.oo
    field = Field(finite)
    with suppress(UndecidedError):
        finite = [field.to_sympy(x) for x in Envelopes(field, domain).largest(map(field.element, finite))]
    return extremum(finite)
