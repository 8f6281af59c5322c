"""The exact value of a tree. The size of each result is bounded before it is computed."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import TypeVar

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import sign
from symdp.algebra.numbers.sizes import Arithmetic, Sized, sized
from symdp.algebra.signs.bounds import Bounds
from symdp.algebra.signs.conditions import negation, relation
from symdp.errors import LimitError, ReadError
from symdp.syntax.arithmetic import MAX_DEPTH
from symdp.syntax.tokens import require_few
from symdp.syntax.tree import Chain, Interval, Name, Node, Number, Operation

MAX_COMPARISONS = 500

SIGNS = {"<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}, "=": {0}, "!=": {-1, 1}}

_T = TypeVar("_T")
_INFINITIES = (sympy.oo, -sympy.oo)


class Evaluator:
    """Evaluates the trees of one text, which share its limits. A name that is not in ``symbols`` is a new symbol."""

    def __init__(self, symbols: Mapping[str, Expr] | None = None) -> None:
        self.symbols = symbols or {}
        self.arithmetic = Arithmetic()
        self.definitions: dict[str, Node] = {}
        self._expanding: list[str] = []
        self._expanded = self._comparisons = 0

    def at(self, node: Node, operation: Callable[..., _T], *operands: object) -> _T:
        """Do some arithmetic, and point at the node if it is refused."""
        try:
            return operation(*operands)
        except (ReadError, LimitError) as error:
            raise node.span.error(str(error), kind=type(error)) from None

    def value(self, node: Node) -> Expr:
        return self.sized(node).value

    def sized(self, node: Node) -> Sized:
        if isinstance(node, Number):
            return self.at(node, self.arithmetic.number, node.digits)
        if isinstance(node, Name):
            return self.name(node)
        if isinstance(node, Operation):
            return self.operation(node, node.operands)
        raise node.span.error("expected a value")

    def operation(self, node: Operation, operands: Sequence[Node]) -> Sized:
        arithmetic = self.arithmetic
        match node.operator:
            case "+":
                return self.at(node, arithmetic.sum, [self.sized(term) for term in operands])
            case "*":
                return self.at(node, arithmetic.product, [self.sized(factor) for factor in operands])
            case "-":
                # The sign is a factor of its own, or sympy would multiply it into the first bracket
                factors = operands[0].operands if operands[0].applies("*") else operands
                return self.at(node, arithmetic.product, [sized(sympy.S.NegativeOne), *map(self.sized, factors)])
            case "/":
                return self.at(node, arithmetic.reciprocal, self.sized(operands[0]))
            case "^":
                return self.raised(node, self.sized(operands[0]), self.sized(operands[1]))
            case "%":
                return sized(self.value(operands[0]) / 100)
            case "root":
                index = self.value(operands[1])
                if not (index.is_Integer and index > 0):
                    raise node.span.error("the degree of a root must be a positive whole number")
                return self.at(node, arithmetic.root, self.sized(operands[0]), int(index))
            case "CRootOf" | "near":
                find = arithmetic.root_near if node.operator == "near" else arithmetic.polynomial_root
                return self.at(node, find, self._polynomial(*operands[:2]), self.value(operands[2]))
            case "oo" | "nan":
                return Sized(sympy.oo if node.operator == "oo" else sympy.nan)
            case "cases":
                return self._by_cases(node)
            case "where":
                return self.sized(self._defining(node))
        raise node.span.error("expected a value")

    def raised(self, node: Node, base: Sized, exponent: Sized) -> Sized:
        return self.at(node, self.arithmetic.power, base, exponent.value)

    def name(self, node: Name) -> Sized:
        if node.name in self.definitions and node.name not in self._expanding:
            return self._defined(node)
        # A symbol called r1 is typeset as r_{1}
        symbol = self.symbols.get(node.name)
        symbol = self.symbols.get(re.sub(r"_(?=[0-9]+$)", "", node.name)) if symbol is None else symbol
        return self.new_symbol(node) if symbol is None else self.arithmetic.variable(symbol)

    def new_symbol(self, node: Name) -> Sized:
        return self.arithmetic.variable(Symbol(node.name))

    def _defining(self, node: Node) -> Node:
        names, meanings = node.operands[1::2], node.operands[2::2]
        self.definitions |= {
            name.name: each for name, each in zip(names, meanings, strict=True) if isinstance(name, Name)
        }
        return node.operands[0]

    def _defined(self, node: Name) -> Sized:
        meaning = self.definitions[node.name]
        self._expanded += sum(1 for _ in meaning.walk())
        require_few(self._expanded, node.span, node.span.start)
        if len(self._expanding) >= MAX_DEPTH:
            raise node.span.error(f"definitions are nested past the limit of {MAX_DEPTH}", kind=LimitError)
        self._expanding.append(node.name)
        try:
            return self.sized(meaning)
        except RecursionError:
            raise node.span.error(f"the nesting is past the limit of {MAX_DEPTH}", kind=LimitError) from None
        finally:
            self._expanding.pop()

    def _polynomial(self, variable: Node, polynomial: Node) -> Sized:
        assert isinstance(variable, Name)
        known, self.symbols = self.symbols, {**self.symbols, variable.name: Symbol(variable.name)}
        try:
            return self.sized(polynomial)
        finally:
            self.symbols = known

    def _by_cases(self, node: Node) -> Sized:
        branches = []
        for value, condition in zip(node.operands[::2], node.operands[1::2], strict=True):
            self.arithmetic.start_afresh()
            branches.append((self.sized(value), self.condition(condition)))
        first = next((branch for branch in branches if branch[1] is not sympy.false), None)
        if first is None:
            raise node.span.error("none of these cases ever applies")
        if first[1] is sympy.true:
            return first[0]
        return first[0]._replace(value=sympy.Piecewise(*((v.value, c) for v, c in branches), evaluate=False))

    def condition(self, node: Node) -> Boolean:
        if isinstance(node, Chain):
            pairs = zip(node.relations, pairwise(map(self.comparable, node.operands)), strict=True)
            return sympy.And(*(self.related(node, operator, *sides) for operator, sides in pairs))
        match node.operator if isinstance(node, Operation) else None:
            case "or":
                return sympy.Or(*map(self.condition, node.operands))
            case "and":
                return sympy.And(*map(self.condition, node.operands))
            case "not":
                return negation(self.condition(node.operands[0]))
            case "true":
                return sympy.true
            case "false":
                return sympy.false
            case "in":
                member, bounds = self.comparable(node.operands[0]), self.bounds(node.operands[1])
                above = self.related(node, ">" if bounds.low_open else ">=", member, bounds.low)
                return above & self.related(node, "<" if bounds.high_open else "<=", member, bounds.high)
            case "where":
                return self.condition(self._defining(node))
        raise node.span.error("expected a comparison such as <, <= or =")

    def related(self, node: Node, operator: str, left: Expr, right: Expr) -> Boolean:
        """Return a comparison. One between numbers is decided, exactly."""
        self._comparisons += 1
        if self._comparisons > MAX_COMPARISONS:
            raise node.span.error(f"more than the limit of {MAX_COMPARISONS} comparisons", kind=LimitError)
        if left in _INFINITIES or right in _INFINITIES:
            left, right = (sympy.Integer(sign(side) if side in _INFINITIES else 0) for side in (left, right))
        if left.free_symbols or right.free_symbols:
            return relation(left, frozenset(SIGNS[operator]), right)
        return sympy.true if self.at(node, self.arithmetic.order, left, right) in SIGNS[operator] else sympy.false

    def comparable(self, node: Node) -> Expr:
        self.arithmetic.start_afresh()
        value = self.value(node)
        if value is sympy.nan:
            raise node.span.error("nan cannot be compared")
        return value

    def bounds(self, node: Node) -> Bounds:
        if node.applies("where"):
            return self.bounds(self._defining(node))
        if not isinstance(node, Interval):
            raise node.span.error("expected an interval such as [0, 1] or (0, oo)")
        start, end = ends = [self.comparable(end) for end in node.operands]
        for value, operand in zip(ends, node.operands, strict=True):
            if value.free_symbols:
                raise operand.span.error("an interval's ends must be real numbers or oo")
        low_open, high_open = node.low_open or start in _INFINITIES, node.high_open or end in _INFINITIES
        if self.related(node, "<" if low_open or high_open else "<=", start, end) is sympy.false:
            raise node.span.error("this interval is empty: its first end must be below its second")
        return Bounds(start, end, low_open, high_open)
