"""Arithmetic as it is written: a tree of plain data, which has a value and which ``printers`` write.

sympy would collapse α[r + γv] + (1-α)[r + γw] on sight. These nodes keep the shape, and ``value`` gives the sympy
expression that the shape stands for, so that whatever is printed can be checked.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, Self, TypeVar

import sympy

from symdp.algebra.numbers.printing import integer_text

_Kind = TypeVar("_Kind", bound="Node")


class Node:
    """A formula."""

    _holds: ClassVar[str] = ""  # the field with its one part, or with a tuple of them

    @property
    def value(self) -> Any:
        """The sympy expression, condition or matrix that the formula stands for."""
        raise NotImplementedError

    @property
    def children(self) -> Sequence["Node"]:
        held: Node | tuple[Node, ...] = getattr(self, self._holds) if self._holds else ()
        return held if isinstance(held, tuple) else (held,)

    def with_children(self, children: Sequence["Node"]) -> "Node":
        """Return the same shape around other parts."""
        if not self._holds:
            return self
        held = tuple(children) if isinstance(getattr(self, self._holds), tuple) else children[0]
        return replace(self, **{self._holds: held})  # type: ignore[type-var]

    @cached_property
    def _inside(self) -> list["Node"]:
        """Every part at any depth. Layout searches a formula several times."""
        parts = self.leaves if isinstance(self, Polynomial) else self.children
        return [inner for part in parts for inner in (part, *part._inside)]

    def find(self, kind: type[_Kind]) -> list[_Kind]:
        """Return the parts of a kind at any depth, and the formula itself if it is one."""
        return [part for part in (self, *self._inside) if isinstance(part, kind)]

    def has(self, *kinds: type["Node"]) -> bool:
        return any(map(self.find, kinds))

    def rewritten(self, rule: Callable[["Node"], "Node | None"]) -> "Node":
        """Return the formula with each outermost part that ``rule`` has an answer for replaced by that."""
        return rule(self) or self.with_children([child.rewritten(rule) for child in self.children])


@dataclass(frozen=True)
class Atom(Node):
    """A name or a sign, which is never taken apart. ``meaning`` is the sympy value that it stands for, if any."""

    meaning: Any = field(default=None, kw_only=True)

    @property
    def value(self) -> Any:
        return self.meaning


@dataclass(frozen=True)
class Operator(Atom):
    """A sum, a max or the like, with its index below it."""

    word: Literal["sum", "max", "min", "argmax", "argmin"]
    below: Node | None = None
    above: Node | None = None


@dataclass(frozen=True)
class Number(Node):
    """A decimal numeral with no sign."""

    digits: str

    @classmethod
    def of(cls, number: int) -> Self:
        return cls(integer_text(number))

    @property
    def value(self) -> Any:
        digits, number = self.digits.replace(".", ""), 0
        for start in range(0, len(digits), 600):  # int() has the same cap as str()
            chunk = digits[start : start + 600]
            number = number * 10 ** len(chunk) + int(chunk)
        return sympy.Rational(number, 10 ** len(self.digits.partition(".")[2]))


class Chain(Node):
    """Parts in a row. A line may break before any of them."""


@dataclass(frozen=True)
class Sum(Chain):
    """Terms, each with whether it is subtracted. A negative value is a sum of one term."""

    terms: tuple[tuple[bool, Node], ...]

    @property
    def value(self) -> Any:
        return sympy.Add(*(-term.value if minus else term.value for minus, term in self.terms))

    @property
    def children(self) -> Sequence[Node]:
        return [term for _, term in self.terms]

    def with_children(self, children: Sequence[Node]) -> Node:
        return Sum(tuple((minus, term) for (minus, _), term in zip(self.terms, children, strict=True)))


@dataclass(frozen=True)
class Polynomial(Sum):
    """A long sum of whole multiples of powers of some ``leaves``. A search looks at those, and not at every term."""

    leaves: tuple[Node, ...]

    def __hash__(self) -> int:
        return hash(self.terms[:: len(self.terms) // 4])


@dataclass(frozen=True)
class Product(Chain):
    """Factors side by side, with a dot only where two of them would run together."""

    factors: tuple[Node, ...]

    _holds = "factors"

    @property
    def value(self) -> Any:
        values = [factor.value for factor in self.factors]
        product = values[0]
        for value in values[1:]:  # in order, and not through Mul, as they may be matrices
            product = product * value
        return product


@dataclass(frozen=True)
class Fraction(Node):
    numerator: Node
    denominator: Node
    small: bool = False  # set at the size of the line, as suits a coefficient

    @property
    def value(self) -> Any:
        return self.numerator.value / self.denominator.value

    @property
    def children(self) -> Sequence[Node]:
        return self.numerator, self.denominator

    def with_children(self, children: Sequence[Node]) -> Node:
        return Fraction(children[0], children[1], self.small)


@dataclass(frozen=True)
class Power(Node):
    base: Node
    exponent: Node

    _holds = "base"

    @property
    def value(self) -> Any:
        return self.base.value**self.exponent.value


@dataclass(frozen=True)
class Brackets(Node):
    inner: Node
    shape: str = "()"

    _holds = "inner"

    @property
    def value(self) -> Any:
        return self.inner.value
