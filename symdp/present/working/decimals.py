"""Writing finished formulas in decimals: exactly where that is short, or else rounded once from the exact value."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

import sympy

from symdp.algebra.numbers.printing import rounded
from symdp.typeset.document.blocks import Block, Equations, Table, paragraph, with_formulas
from symdp.typeset.formula.build import add, coefficient, factors_of, signed, split_sign, times
from symdp.typeset.formula.compound import Matrix, Radical, Relation, Root
from symdp.typeset.formula.from_sympy import decimal, formula
from symdp.typeset.formula.names import Call, Label, phrase
from symdp.typeset.formula.nodes import Atom, Fraction, Node, Number, Power, Product, Sum

ROUNDED_ONCE = paragraph(
    "Each number is computed exactly and rounded once, so a last digit may differ from what the rounded numbers give."
)

_MOST_EXACT_PLACES = 6  # a longer decimal is harder to read than its fraction
_MOST_COEFFICIENT_PLACES = 4
_MOST_EXTRA_PLACES = 30  # that may be added to keep an inequality true
_LONG_DENOMINATOR = 1000
_EQUAL = ("=", ":=", "~")
_ORDER = ("<", "<=", ">", ">=", "!=")


def exact_decimal(value: sympy.Expr, places: int = _MOST_EXACT_PLACES) -> Number | None:
    """Return the size of a rational as a decimal, if so many places hold it exactly."""
    if not value.is_Rational or 10**places % value.q or not (found := rounded(abs(value), places + 1)):
        return None
    return Number(found.text.rstrip("0").rstrip("."))


@dataclass(frozen=True)
class _Pending(Number):
    """A long fraction that is going to be rounded, and is measured as the decimal that it will be."""

    exact: sympy.Expr

    @property
    def value(self) -> sympy.Expr:
        return self.exact


def pending(value: sympy.Basic, places: int | None) -> Node | None:
    """Return a narrow stand-in for a long fraction, so that its length does not cut the working short."""
    if places is None or not isinstance(value, sympy.Rational) or value.q < _LONG_DENOMINATOR:
        return None
    found = rounded(abs(value), places)
    return found and signed(value.p < 0, _Pending(found.text, abs(value)))


class _StaysExact(Exception):
    """A formula has no true form in decimals."""


class _TooCoarse(_StaysExact):
    """An inequality would be false at this number of places."""


class Decimals:
    """Rewrites a line, a paragraph or a table wholly in decimals, or else leaves it wholly in fractions.

    With ``places``, values are rounded to that many. The model's own numbers, which ``given`` returns, and short
    coefficients stay exact. A condition on a symbol is never rounded.
    """

    def __init__(self, places: int | None, given: Callable[[], Container[sympy.Expr]] = tuple) -> None:
        self._places, self._given = places, given
        self.roundings = 0

    def block(self, block: Block) -> Block:
        if isinstance(block, Equations):
            return with_formulas(block, self.line)
        roundings = self.roundings
        try:
            if isinstance(block, Table):
                return Table.of(block.header, (map(self._cell, row) for row in block.rows))
            return with_formulas(block, self._inline)
        except _StaysExact:
            self.roundings = roundings
            return with_formulas(block, _exact)

    def line(self, line: Node) -> Node:
        roundings = self.roundings
        for extra in range(_MOST_EXTRA_PLACES):
            try:
                return self._node(line, None if self._places is None else self._places + extra)
            except _StaysExact as refusal:
                self.roundings = roundings
                if not isinstance(refusal, _TooCoarse):
                    break
        return _exact(line)

    def _cell(self, cell: Node) -> Node:
        roundings, written = self.roundings, self._node(cell, self._places)
        marked = self.roundings == roundings or isinstance(written, Relation)
        return written if marked else Relation((Label(""), written), ("~",))

    def _inline(self, part: Node) -> Node:
        """Write a formula in a sentence, where a short decimal is a setting such as γ = 0.999."""
        try:
            return self._node(part, None)
        except _StaysExact:
            if isinstance(part, Relation):  # with the digits that it has as a coefficient
                return self._node(part, self._places, scales=True)
            match written := self._cell(part):
                case Relation([Label(""), number]):
                    return phrase("about ", number)
            return written

    def _node(self, node: Node, places: int | None, *, scales: bool = False) -> Node:
        """Return a formula in decimals. One that ``scales`` another needs significant digits rather than places."""
        match node:
            case Relation():
                return self._relation(node, places, scales=scales)
            case _Pending():
                return self._numeral(node.exact, places, scales=scales)
            case Call(argument=argument):
                return replace(node, argument=self._node(argument, places, scales=True))
            case Sum() | Product() | Fraction() | Radical() | Root() if places is not None and _is_irrational(node):
                return self._numeral(node.value, places, scales=scales)
            case Fraction(above, below):
                if _is_whole(above) and _is_whole(below):
                    return self._numeral(node.value, places, scales=scales)
                if _is_whole(below) and _has_letters(above):
                    return self._node(coefficient(node), places)
                return Fraction(self._node(above, places, scales=scales), self._node(below, places, scales=True))
            case Product([Fraction() as scale, Sum(terms)]) if places is not None and _is_spread(scale, terms):
                return self._node(add(signed(minus, _scaled(scale.value, term)) for minus, term in terms), places)
            case Sum(terms):  # a term that has been multiplied out needs no brackets
                parts = ((minus, self._node(term, places, scales=scales), term) for minus, term in terms)
                return add(
                    new if not minus and isinstance(old, Product) else Sum(((minus, new),)) for minus, new, old in parts
                )
            case Product(factors):
                fixed = tuple(takewhile(lambda factor: not _has_letters(factor), factors))
                if places is not None and fixed[1:] and _is_irrational(Product(fixed)):  # ½√2 is one number
                    factors = (Product(fixed), *factors[len(fixed) :])
                written = (self._node(f, places, scales=scales or k < len(factors)) for k, f in enumerate(factors, 1))
                return Product(tuple(f for part in written for f in factors_of(part)))
        scales |= isinstance(node, Power) or (isinstance(node, Matrix) and any(row[1:] for row in node.rows))
        return node.with_children([self._node(child, places, scales=scales) for child in node.children])

    def _numeral(self, value: sympy.Expr, places: int | None, *, scales: bool) -> Node:
        short = exact_decimal(value)
        if places is None:
            if short is None:
                raise _StaysExact
            return short
        if short and value in self._given():
            return short
        if short := exact_decimal(value, max(places, _MOST_COEFFICIENT_PLACES) if scales else places):
            return short
        least = 10 ** max(places, 1)  # so that a coefficient has one significant digit more than the places
        while scales and value.is_Rational and value * 10**places < least:
            places += 1
        if (near := decimal(value, places)) is None:
            raise _StaysExact
        self.roundings += not near.exact
        return near.node

    def _relation(self, relation: Relation, places: int | None, *, scales: bool) -> Relation:
        sides, loose = [], []
        for side in relation.sides:
            roundings = self.roundings
            sides.append(self._node(side, places, scales=scales))
            loose.append(self.roundings > roundings)
        kept, operators = sides[:1], list[str]()
        for k, (operator, (left, right)) in enumerate(zip(relation.operators, pairwise(sides), strict=True)):
            if loose[k] or loose[k + 1]:
                operator = _loosened(operator, left, right)
            # A decimal that stood beside an exact number would now stand beside another decimal.
            repeats = left == right or (relation.operators[k] == "~" and _is_numeral(left) and _is_numeral(right))
            if not operators and relation.sides[2:] and operator in _EQUAL and left == right:
                continue
            if operators and operator in _EQUAL and repeats:
                operators[-1] = "~" if operator == "~" and operators[-1] in _EQUAL and loose[k] else operators[-1]
            else:
                kept.append(right)
                operators.append(operator)
        return Relation(tuple(kept), tuple(operators))


def _is_spread(scale: Node, terms: Sequence[tuple[bool, Node]]) -> bool:
    """Say whether a fraction in front of a sum of symbols is multiplied in: 3.92x - 3.53y, not 0.392(10x - 9y)."""
    parts = [part for _, term in terms for part in term.find(Node)]
    plain = all(isinstance(part, Atom | Product | Power) or _is_whole(part) for part in parts)
    return plain and all(map(_is_whole, scale.children))


def _scaled(scale: sympy.Expr, term: Node) -> Node:
    first, *rest = factors_of(term)
    return times(formula(scale * first.value), *rest) if _is_whole(first) else times(formula(scale), term)


def _loosened(operator: str, left: Node, right: Node) -> str:
    """Return the sign that is true between two sides, of which one or both have been rounded."""
    if operator in _EQUAL:
        return "~"
    if operator == "<-":
        return operator
    values = left.value, right.value
    if operator not in _ORDER or not all(isinstance(x, sympy.Expr) and x.is_Number for x in values):
        raise _StaysExact
    if not sympy.Rel(*values, operator):
        raise _TooCoarse
    return operator


def _exact(node: Node) -> Node:
    return node.rewritten(lambda part: formula(part.exact) if isinstance(part, _Pending) else None)


def _is_whole(node: Node) -> bool:
    return type(node) is Number and node.digits.isdecimal()


def _is_numeral(node: Node) -> bool:
    return isinstance(split_sign(node)[1], Number)


def _has_letters(node: Node) -> bool:
    return node.has(Atom, Call, Label)


def _is_irrational(node: Node) -> bool:
    return node.has(Radical, Root) and not _has_letters(node)
