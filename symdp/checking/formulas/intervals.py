"""Working with rounded values: each decimal that rounds one of the model's values stands for its interval."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, reduce
from typing import NamedTuple

import sympy
from sympy import Expr

from symdp.algebra.numbers.printing import rounded
from symdp.algebra.numbers.sizes import decimal
from symdp.checking.formulas.expectations import Formulas
from symdp.checking.quantities.table import RETURN, Q, V
from symdp.checking.rounding import Numeral
from symdp.checking.terms import OPTIMAL, Term
from symdp.errors import SymdpError
from symdp.syntax.tree import Node, Number, Reference, has

_PLACES = 40  # to which an irrational number, or a long fraction, is enclosed
_MOST_DRIFT = Fraction(6, 100)  # of a value, through roundings that its formula magnifies
_MOST_STATES = 2_000
_MOST_POWERS = 30
_HIGHEST_POWER = 200


class Interval(NamedTuple):
    """What a formula comes to as ``written``, and the least and the most that it may stand for."""

    written: Fraction
    low: Fraction
    high: Fraction
    unit: Fraction = Fraction(0)  # of the coarsest rounding in it

    @classmethod
    def of(cls, number: Expr) -> Interval | None:
        if number.is_Rational and number.q.bit_length() < 10 * _PLACES:
            return cls(*[Fraction(number.p, number.q)] * 3)
        near = None if number.free_symbols else rounded(number, _PLACES)
        unit = Fraction(1, 10**_PLACES)
        return near and cls(middle := Fraction(near.text), middle - unit, middle + unit)

    def meets(self, other: Interval) -> bool:
        """Say whether two may be equal. Roundings that are magnified until they say nothing do not count."""
        size = abs(other.written)
        drift = max(size * _MOST_DRIFT, min(max(self.unit, other.unit), size * 2 * _MOST_DRIFT))
        is_near = abs(self.written - other.written) <= drift
        return is_near and self.low <= other.high and other.low <= self.high

    def widened(self, numeral: Numeral) -> Interval:
        half = Fraction(10) ** -numeral.places / 2 if self.written and numeral.places >= 0 else 0
        return Interval(self.written, self.low - half, self.high + half, Fraction(half))

    def around(self, other: Interval) -> Interval:
        return Interval(self.written, min(self.written, other.low), max(self.written, other.high))

    def plus(self, other: Interval) -> Interval:
        return Interval(self.written + other.written, self.low + other.low, self.high + other.high)

    def times(self, other: Interval) -> Interval:
        ends = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return Interval(self.written * other.written, min(ends), max(ends))


class Roundings:
    """Finds the interval of each side of one chain. ``earlier`` gathers the values that earlier steps have reached."""

    def __init__(self, formulas: Formulas, subject: Term | None, earlier: list[Interval]) -> None:
        self.formulas, self.setting, self.subject, self.earlier = formulas, formulas.setting, subject, earlier

    def interval(self, node: Node, approximate: bool = False) -> Interval | None:
        """Return a side's interval, or None if it has symbols. Its parts may then be rounded by later steps."""
        formulas, numerals = self.formulas, dict[Node, tuple[Expr, Interval]]()
        # A coefficient that was worked out is no value of the model's, so it goes by how many digits it has
        in_equation = has(node, Reference) or self.subject is None
        fewest = {2: 2, 1: 3, 0: None}[approximate + in_equation] if formulas.unknowns else None
        for number in _numbers(node):
            numeral = Numeral.of(number, approximate)
            is_coarse = has(node, Reference) and len(number.digits.replace(".", "").lstrip("0")) < 2
            if numeral and not is_coarse and (found := self._stands_for(decimal(number.digits), numeral, fewest)):
                numerals[number] = sympy.Dummy(), found
        boxes = dict(numerals.values())
        formulas.replaced, formulas.trail = {number: x for number, (x, _) in numerals.items()}, []
        try:
            whole, parts = formulas.side(node), formulas.trail
        finally:
            formulas.replaced, formulas.trail = {}, None
        self.earlier += boxes.values()
        for part in parts:
            with suppress(SymdpError):
                self.earlier += filter(None, [_enclosure(formulas.true(part).value, boxes)])
        found = _enclosure(formulas.true(whole).value, boxes)
        return found and found._replace(unit=max((box.unit for box in boxes.values()), default=Fraction(0)))

    def _stands_for(self, digits: Expr, numeral: Numeral, fewest: int | None) -> Interval | None:
        written, half = Fraction(digits.p, digits.q), Fraction(10) ** -numeral.places / 2
        reach = half * (2 if numeral.trails else 1) + (written / 10**14 if numeral.is_float else 0)

        def rounded_here(values: list[Interval]) -> list[Fraction]:
            near = (value for value in values if abs(abs(value.written) - written) <= reach)
            return [end if value.written >= 0 else -end for value in near for end in (value.low, value.high)]

        own = [end for end in rounded_here(self._values) if end != written]
        # A number that the model itself has, such as γ, is seldom a rounding: it moves no further than it must
        is_long = fewest is not None and written >= 2 * half * 10 ** (fewest - 1)
        if (
            (own or is_long)
            and written
            and numeral.places > 0
            and written not in (abs(x.written) for x in self._constants)
        ):
            own += written - half, written + half
        fine = [*self._constants, *self._powers] if written >= 20 * half else []
        ends = [*own, *rounded_here([*self.earlier, *self._shares, *fine])]
        return (
            Interval(written, min(written, *ends), max(written, *ends), half * Fraction(6, 5))
            if set(ends) - {written}
            else None
        )

    @cached_property
    def _values(self) -> list[Interval]:
        found = []
        for term in self._terms():
            with suppress(SymdpError):
                found.append(Interval.of(self.setting.truth(term).value))
        return list(filter(None, found))

    def _terms(self) -> Iterator[Term]:
        subject, mdp = self.subject, self.setting.model
        if subject and subject.quantity is RETURN:
            yield from (replace(subject, index=t) for t in range(len(self.setting.result.G)))
        if mdp is None:
            return
        whose = subject.whose if subject else self.formulas.whose or (None if self.setting.policy else OPTIMAL)
        states = mdp.states[:_MOST_STATES]
        if subject and subject.quantity not in (V, Q) and subject.quantity.signature == "s":
            index = subject.index and subject.index - 1
            yield from (replace(subject, labels=(state,), index=k) for k in {index, subject.index} for state in states)
            return
        yield from (Term(V, whose or "pi", None, (state,)) for state in states)
        if subject and subject.quantity in (V, Q):
            here = subject["s"]
            near = dict.fromkeys([here, *(s for action in mdp.actions[here] for _, s, _ in mdp.outcomes(here, action))])
            yield from (Term(Q, whose, None, (state, action)) for state in near for action in mdp.actions[state])

    @cached_property
    def _shares(self) -> list[Interval]:
        """What each outcome adds to the subject's value, from the next values as they are or as they are printed."""
        term, found = self.subject, list[Interval]()
        if term is None or term.quantity not in (V, Q):
            return []
        mdp, state = self.setting.mdp, term["s"]
        is_mean = term.quantity is V and term.whose != OPTIMAL and mdp.actions[state]
        weights = (
            self.setting.policy_of(term.whose)[state] if is_mean else dict.fromkeys(mdp.actions[state], sympy.S.One)
        )
        for action, weight in weights.items():
            for p, following, reward in mdp.outcomes(state, action):
                ahead = self.setting.truth(Term(V, term.whose, None, (following,))).value
                printed = (sympy.Rational(near.text) for places in (1, 2) if (near := rounded(ahead, places)))
                true, *others = (Interval.of(weight * p * (reward + mdp.gamma * x)) for x in (ahead, *printed))
                found += (share.around(true) for share in (true, *others) if share and true)
        return found if len(found) > 3 else []

    @cached_property
    def _constants(self) -> list[Interval]:
        mdp, policy = self.setting.model, self.setting.policy
        numbers = {*self.formulas.symbols.values(), *(x for each in (mdp._numbers if mdp else ()) for x in each)}
        numbers |= {p for choice in (policy or {}).values() for p in choice.values()}
        return list(filter(None, map(Interval.of, numbers)))

    @cached_property
    def _powers(self) -> list[Interval]:
        gamma = self.formulas.symbols.get("gamma", sympy.S.Zero)
        powers = [gamma**k for k in range(2, _MOST_POWERS)] if gamma.is_Rational else []
        return list(filter(None, map(Interval.of, [*powers, *(1 - power for power in powers)])))


def _numbers(node: Node) -> Iterator[Number]:
    """Yield the numbers that may be rounded: those outside exponents, series and arguments."""
    if isinstance(node, Number):
        yield node
    elif node.applies("+", "-", "*", "/", "^", "%", "max", "min", "abs"):
        is_series = any(part.applies("dots") for part in node.operands)
        for part in () if is_series else node.operands[: 1 if node.applies("^") else None]:
            yield from _numbers(part)


def _enclosure(value: Expr, boxes: dict[Expr, Interval]) -> Interval | None:
    if value in boxes or not value.free_symbols:
        return boxes.get(value) or Interval.of(value)
    parts = [part for argument in value.args if (part := _enclosure(argument, boxes))]
    if not parts or len(parts) < len(value.args):
        return None
    if value.is_Add or value.is_Mul:
        return reduce(Interval.plus if value.is_Add else Interval.times, parts)
    if isinstance(value, sympy.Max | sympy.Min):
        return Interval(*map(max if isinstance(value, sympy.Max) else min, zip(*parts, strict=True)))
    if not (value.is_Pow and value.exp.is_Integer and abs(value.exp) <= _HIGHEST_POWER):
        return None
    base, power = parts[0], int(value.exp)
    if base.low <= 0 <= base.high:
        return None
    return Interval(base.written**power, *sorted((base.low**power, base.high**power)))
