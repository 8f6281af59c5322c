"""Nodes beyond arithmetic: relations, logic, cases, matrices, maxima and roots."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import sympy
from sympy.logic.boolalg import Boolean

from symdp.typeset.formula.build import times
from symdp.typeset.formula.names import Label, name, phrase
from symdp.typeset.formula.nodes import Atom, Chain, Node

_CLAIMS = {
    "=": sympy.Eq, ":=": sympy.Eq, "!=": sympy.Ne, "<=>": sympy.Equivalent,
    "<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge,
}  # fmt: skip


@dataclass(frozen=True)
class Relation(Chain):
    """A chain such as 0 ≤ γ < 1 or v = 1/3 ≈ 0.33, with operators spelt in ASCII, "~" for ≈ and "<-" for ←."""

    sides: tuple[Node, ...]
    operators: tuple[str, ...]

    _holds = "sides"

    @property
    def claims(self) -> tuple[Boolean, ...]:
        """The exact relation between each side and the next, unevaluated."""
        pairs = zip(self.operators, pairwise(side.value for side in self.sides), strict=True)
        return tuple(_CLAIMS[operator](*pair, evaluate=False) for operator, pair in pairs if operator in _CLAIMS)

    @property
    def value(self) -> Any:
        return sympy.And(*self.claims)


def equation(*sides: Node) -> Relation:
    """Return side = side = ..."""
    return Relation(sides, ("=",) * (len(sides) - 1))


@dataclass(frozen=True)
class Logic(Chain):
    """Conditions joined by "and" or by "or"."""

    word: str
    parts: tuple[Node, ...]

    _holds = "parts"

    @property
    def value(self) -> Any:
        return (sympy.And if self.word == "and" else sympy.Or)(*(part.value for part in self.parts))


@dataclass(frozen=True)
class Cases(Node):
    """Values, each with its condition. The first that holds applies, and None stands for "otherwise"."""

    branches: tuple[tuple[Node, Node | None], ...]

    @property
    def rows(self) -> list[tuple[Node, Node]]:
        return [(value, Label("otherwise") if test is None else phrase("if ", test)) for value, test in self.branches]

    @property
    def value(self) -> Any:
        return sympy.Piecewise(*((value.value, True if test is None else test.value) for value, test in self.branches))

    @property
    def children(self) -> Sequence[Node]:
        return [part for branch in self.branches for part in branch if part is not None]

    def with_children(self, children: Sequence[Node]) -> Node:
        parts = iter(children)
        return Cases(tuple((next(parts), None if test is None else next(parts)) for _, test in self.branches))


@dataclass(frozen=True)
class Matrix(Node):
    """A matrix, with the name that stands in for it where it does not fit."""

    rows: tuple[tuple[Node, ...], ...]
    name: Atom

    @property
    def value(self) -> Any:
        return sympy.ImmutableMatrix([[cell.value for cell in row] for row in self.rows])

    @property
    def children(self) -> Sequence[Node]:
        return [cell for row in self.rows for cell in row]

    def with_children(self, children: Sequence[Node]) -> Node:
        cells = iter(children)
        return replace(self, rows=tuple(tuple(next(cells) for _ in row) for row in self.rows))


def matrix_equation(
    rows: Iterable[Iterable[Node]], unknowns: Iterable[Node], head: Atom, right: Iterable[Node]
) -> Relation:
    """Return A x = b written out, where ``head`` is the name of x."""
    matrix = Matrix(tuple(map(tuple, rows)), name("A"))
    return equation(times(matrix, Matrix(tuple(zip(unknowns)), head)), Matrix(tuple(zip(right)), name("b")))


@dataclass(frozen=True)
class Extremum(Node):
    """The "max" or the "min" of some options."""

    word: str
    options: tuple[Node, ...]

    _holds = "options"

    @property
    def value(self) -> Any:
        return (sympy.Max if self.word == "max" else sympy.Min)(*(option.value for option in self.options))


@dataclass(frozen=True)
class Radical(Node):
    radicand: Node
    degree: int = 2

    _holds = "radicand"

    @property
    def value(self) -> Any:
        return self.radicand.value ** sympy.Rational(1, self.degree)


@dataclass(frozen=True)
class Marked(Node):
    """A formula that stands out from its neighbours, such as the best of a row."""

    inner: Node

    _holds = "inner"

    @property
    def value(self) -> Any:
        return self.inner.value


@dataclass(frozen=True)
class Root(Chain):
    """A real root of a polynomial in x, told apart from the others by a decimal."""

    polynomial: Node
    near: Node
    meaning: Any

    @property
    def value(self) -> Any:
        return self.meaning
