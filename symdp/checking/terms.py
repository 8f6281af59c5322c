"""A quantity, one entry of it, and that entry's true value."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import TYPE_CHECKING

import sympy
from sympy import Expr
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import LIMITS, Point
from symdp.algebra.numbers.number_field import irrational_atoms
from symdp.algebra.numbers.sizes import measure, require_workable
from symdp.algebra.signs.equality import Cases, apart_from_zero, cases_of, is_rational_function, value_at
from symdp.algebra.signs.scope import Scope
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Call, Label, Letters, Listing, Mark, Scripted, name, subscripted
from symdp.typeset.formula.nodes import Atom, Node

if TYPE_CHECKING:
    from symdp.checking.setting import Setting

_SMALL = 30  # in degree plus digits

OPTIMAL, GIVEN = "*", "pi"  # whose value it is, when that is not a policy's name


@dataclass(frozen=True, eq=False)
class Quantity:
    """Something that a claim can be about: a row of the table of quantities.

    ``signature`` has a letter for each argument: s and t are states, a is an action of s, r is a reward, x
    the name of a parameter, and k is one of the ``counts``.
    ``whose`` lists what may stand for a policy, ``indexed`` says whether a count is written as a subscript, and
    ``of`` is the class of the result that must be checked in place of a model.
    """

    names: tuple[str, ...]
    signature: str
    truth: Callable[[Setting, Term], Truth] | None  # None for what is no single value, such as an action
    whose: tuple[str, ...] = (GIVEN,)
    indexed: bool = False
    of: type | None = None
    counts: Callable[[Setting], list[range]] | None = None

    @property
    def key(self) -> str:
        return self.names[0]

    @cached_property
    def letters(self) -> str:
        return self.signature.replace(",", "").replace("|", "")


@dataclass(frozen=True)
class Term:
    """A quantity with its arguments, such as q_*(high, wait). Without them, it is the whole table."""

    quantity: Quantity
    whose: str | None = None
    index: int | None = None
    labels: tuple[Hashable, ...] = ()

    def __getitem__(self, letter: str) -> Hashable:
        return self.labels[self.quantity.letters.index(letter)]

    @property
    def count(self) -> int:
        """The t of G_t or of G(t)."""
        count = self.labels[0] if self.labels else self.index
        return count if isinstance(count, int) else 0

    @property
    def is_choice(self) -> bool:
        return self.quantity.truth is None and self.quantity.signature == "s"

    @property
    def is_table(self) -> bool:
        return not self.labels and bool(self.quantity.signature)

    @property
    @lru_cache(maxsize=4096)  # noqa: B019 (every variant of an exam names the same terms)
    def node(self) -> Node:
        head = self._head()
        if not self.labels:
            return head
        cells = iter(formula(x) if isinstance(x, sympy.Expr) else Label.of(x) for x in self.labels)
        groups = [Listing(tuple(next(cells) for _ in group.split(","))) for group in self.quantity.signature.split("|")]
        return Call(head, Listing(tuple(groups), "|"))

    def _head(self) -> Atom:
        stem = self.quantity.key
        is_word = len(stem) > 2
        head: Atom = Letters(stem, "function") if is_word else name(stem)
        if self.index is None:
            plain = self.whose is None or (self.whose == GIVEN and stem not in ("v", "q"))
            return head if plain else _marked(head, "_", self.whose or "")
        head = _marked(head, "_", str(self.index)) if is_word else subscripted(stem, str(self.index))
        return head if self.whose is None or (is_word and self.whose == GIVEN) else _marked(head, "^", self.whose)


def _marked(head: Atom, place: str, mark: str) -> Atom:
    small = {OPTIMAL: Mark("*"), GIVEN: name("pi")}.get(mark) or Label(mark)
    return Scripted(head, small) if place == "_" else Scripted(head, above=small)


@dataclass(frozen=True)
class Truth:
    """A right ``value``, which may fail outside ``conditions``."""

    value: Expr
    conditions: Boolean = sympy.true

    @cached_property
    def cases(self) -> Cases:
        return cases_of(self.value)

    def mapped(self, change: Callable[[Expr], Expr]) -> Truth:
        """Return the truth with a change made to the value in each of its cases."""
        if len(self.cases) == 1:
            return Truth(change(self.cases[0][0]), self.conditions)
        return Truth(sympy.Piecewise(*((change(v), c) for v, c in self.cases), evaluate=False), self.conditions)

    def number(self, scope: Scope) -> Expr | None:
        """Return the value, if it is one finite number throughout the scope."""
        if self.value.is_Rational:
            return self.value if scope.point() is not None else None
        values = {value for value, condition in self.cases if scope.where(condition).point() is not None}
        if len(values) != 1 or (value := values.pop()) in LIMITS:
            return None
        if not value.free_symbols:
            return value
        point = scope.point()
        number = None if point is None or not is_rational_function(value) else value_at(value, point)
        return number if number is not None and scope.nonzero(value - number) is None else None


def difference(given: Cases, right: Cases, scope: Scope) -> tuple[Point, Expr, Expr] | None:
    """Return a point at which two values differ, with the formula of each there, or None if there is none."""
    for (first, here), (second, there) in product(given, right):
        if first == second:
            continue
        both = scope.where(here, there)
        point = both.point()
        are_fractions = first.is_Rational and second.is_Rational  # and they are not equal
        if point is not None and not are_fractions and first not in LIMITS and second not in LIMITS:
            _require_comparable(first, second, point)
            point = both.nonzero(first - second)
        if point is not None:
            return point, first, second
    return None


def _require_comparable(given: Expr, right: Expr, point: Point) -> None:
    """Refuse irrational numbers far larger than the right answer's, unless they are plainly not equal to it."""
    is_plain = not given.has(sympy.CRootOf) and all(power.exp.is_Integer for power in given.atoms(sympy.Pow))
    if is_plain and sum(measure(given)) <= _SMALL:
        return
    if not is_rational_function(given - right) or not any(irrational_atoms(given - right)):
        return
    familiar = set(irrational_atoms(given)) <= set(irrational_atoms(right))
    if not familiar or sum(measure(given)) > 4 * sum(measure(right)):
        gap = value_at(given - right, point)
        if gap is None or not apart_from_zero(gap):
            require_workable(given - right)
