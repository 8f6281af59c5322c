"""The syntax tree. Each node keeps the span of text that it was read from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from symdp.syntax.spans import Span

_Node = TypeVar("_Node", bound="Node")

EQUALITIES = ("=", "≈")
STATE_VALUES, ACTION_VALUES = ("v", "V", "U"), ("q", "Q")  # the stems of references


@dataclass(slots=True, eq=False)
class Node:
    """``operands`` holds every node directly below this one."""

    span: Span
    operands: Sequence[Node]

    def applies(self, *operators: str) -> bool:
        """Say whether this node is an operation or a reduction, by one of these operators."""
        return isinstance(self, Operation | Reduction) and self.operator in operators

    def walk(self) -> Iterator[Node]:
        waiting: list[Node] = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.operands)


@dataclass(slots=True, eq=False)
class Number(Node):
    """Unsigned digits. One that ``trails`` off, as 24.41... does, may be cut short."""

    digits: str
    trails: bool = False


@dataclass(slots=True, eq=False)
class Name(Node):
    """A name in its canonical spelling, with its primes."""

    name: str


@dataclass(slots=True, eq=False)
class Operation(Node):
    """An operator or a function, and what it is applied to.

    "-" and "/" take one operand: a difference is a sum with a negation in it, and a quotient has a reciprocal.
    "cases" takes each value, then its condition. "where" takes a value, then each name and its definition.
    """

    operator: str


@dataclass(slots=True, eq=False)
class Chain(Node):
    """Sides with a relation between each two."""

    relations: Sequence[str]

    @property
    def is_equation(self) -> bool:
        return all(relation in EQUALITIES for relation in self.relations)

    def append(self, relation: str, side: Node) -> None:
        self.operands, self.relations = [*self.operands, side], [*self.relations, relation]


@dataclass(slots=True, eq=False)
class Interval(Node):
    low_open: bool
    high_open: bool


@dataclass(slots=True, eq=False)
class Argument(Node):
    """What stands between two commas. A label may be any text, so it has an operand only if it reads as maths."""

    @property
    def formula(self) -> Node | None:
        return self.operands[0] if self.operands else None


@dataclass(slots=True, eq=False)
class Reference(Node):
    """A quantity such as v_*(s) or p(s' | s, a).

    ``marks`` has the words of each subscript and superscript. ``groups`` has the arguments before a bar and after
    it, and is empty without brackets. ``index`` is a subscript such as the k + 1 of an iterate.
    """

    stem: str
    marks: Sequence[tuple[str, ...]] = ()
    groups: Sequence[Sequence[Argument]] = ()
    index: Node | None = None


@dataclass(slots=True, eq=False)
class Timed(Node):
    """A random variable: the ``letter`` S, A, R or G, at the time that its operand gives."""

    letter: str


@dataclass(slots=True, eq=False)
class Reduction(Node):
    """A "sum", "max", "min", "argmax", "argmin" or "lim" of the first operand. Any others bound the variable.

    ``variables`` gives the kind of each: "s" for states, "a" actions, "r" rewards, "k" whole numbers, "pi" policies.
    """

    operator: str
    variables: dict[str, str]
    among: dict[str, Sequence[Argument]] = field(default_factory=dict)  # as in a ∈ {left, right}


@dataclass(slots=True, eq=False)
class Expectation(Node):
    """The mean of the first operand given the others, under the policy that ``marks`` name.

    ``drawn`` has the variables of a subscript such as a ~ π, with their kinds.
    """

    marks: Sequence[tuple[str, ...]] = ()
    drawn: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class Matrix(Node):
    """Entries, row by row."""

    columns: int


def free_names(node: Node) -> set[str]:
    """Return the names in a tree that no sum or maximum binds."""
    if isinstance(node, Name):
        return {node.name}
    names: set[str] = set().union(*map(free_names, node.operands))
    if isinstance(node, Reduction):
        return names - node.variables.keys()
    return names - node.drawn.keys() if isinstance(node, Expectation) else names


def parts_of(node: Node, *kinds: type[_Node]) -> list[_Node]:
    """Return the nodes of some kinds in a tree, from left to right."""
    return [part for part in node.walk() if isinstance(part, kinds)]


def has(node: Node, *kinds: type[Node]) -> bool:
    return any(isinstance(part, kinds) for part in node.walk())


def uses(node: Node, *operators: str) -> bool:
    """Say whether one of these operators is applied anywhere in a tree."""
    return any(part.applies(*operators) for part in node.walk())


def names_quantities(node: Node) -> bool:
    return has(node, Reference, Timed, Expectation)


def is_reward(node: Node) -> bool:
    return isinstance(node, Timed) and node.letter == "R"


def is_value(node: Node) -> bool:
    """Say whether a node is a v, a q or a random variable."""
    return isinstance(node, Timed) or (isinstance(node, Reference) and node.stem in STATE_VALUES + ACTION_VALUES)


def unsigned(node: Node) -> Node:
    """Return a node without its minus sign."""
    return node.operands[0] if node.applies("-") else node
