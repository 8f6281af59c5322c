"""What results have in common, and values that may be infinite or missing."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cmp_to_key
from typing import Any, TypeVar

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import LIMITS, Field, Point, normal
from symdp.algebra.numbers.quotient import Element
from symdp.algebra.signs.conditions import all_of
from symdp.errors import SymdpError
from symdp.model.labels import Action, State
from symdp.model.mdp import MDP
from symdp.model.policy import Policy
from symdp.typeset.display import Displayable

Values = Mapping[State, sympy.Expr]
ActionValues = Mapping[tuple[State, Action], sympy.Expr]
Actions = Mapping[State, tuple[Action, ...]]

_Region = TypeVar("_Region")

PAIR = "state-action pair"


class Result(Displayable):
    """A frozen dataclass that may compute further attributes on access. Only its fields are pickled."""

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name in vars(type(self))["__dataclass_fields__"]}


@dataclass(frozen=True, eq=False)
class PolicyResult(Result):
    """An answer about a ``policy`` in the model ``mdp``. Both have the values ``at`` put in."""

    mdp: MDP
    policy: Policy = field(repr=False)
    at: Point


@dataclass(frozen=True, eq=False)
class ControlResult(Result):
    """An answer about the best actions in ``mdp``, which has the values ``at`` put in: the least if ``minimize``."""

    mdp: MDP
    at: Point
    minimize: bool


@dataclass(frozen=True, eq=False)
class Cover(ControlResult, Sequence[_Region]):
    """The regions into which an answer divides the range of several parameters."""

    conditions: Boolean
    undecided: Boolean
    _regions: tuple[_Region, ...]

    @property
    def complete(self) -> bool:
        return self.undecided is sympy.false

    def __getitem__(self, index: Any) -> Any:
        return self._regions[index]

    def __len__(self) -> int:
        return len(self._regions)


class StateTable(Mapping[State, sympy.Expr]):
    """A result that reads as the mapping ``_table``."""

    @property
    @abstractmethod
    def _table(self) -> Values: ...

    def __getitem__(self, state: State) -> sympy.Expr:
        return self._table[state]

    def __iter__(self) -> Iterator[State]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        return repr(self._table)


def payoff(minimize: bool) -> str:
    """Return the word for what a model pays."""
    return "cost" if minimize else "reward"


def infinite_total(mdp: MDP, tables: Iterable[Values], minimize: bool) -> tuple[str, ...]:
    """Return a note that points to the average criterion, if some optimal value is infinite."""
    if mdp.gamma != 1 or not any(value.has(sympy.oo, -sympy.oo) for table in tables for value in table.values()):
        return ()
    how = 'ask with criterion="average" (--criterion average); blackwell also gives the best bias'
    return (f"Some values are infinite. For the best {payoff(minimize)} per step (gain), {how}.",)


def is_formula(value: sympy.Expr) -> bool:
    """Say whether a value is finite, and one formula throughout."""
    return not value.has(*LIMITS, sympy.Piecewise)


def refuse_cases(values: Iterable[sympy.Expr]) -> None:
    if any(value.has(sympy.Piecewise) for value in values):
        raise SymdpError("at γ = 1, whether the values are finite depends on the parameters; give them values")


def difference(first: sympy.Expr, second: sympy.Expr) -> sympy.Expr:
    """Return first - second in lowest terms, for values that may be infinite or missing."""
    refuse_cases([first, second])
    if is_formula(first) and is_formula(second):
        return normal(first - second)
    return (sympy.S.Zero if is_formula(first) else first) - (0 if is_formula(second) else second)


def rank(value: sympy.Expr, minimize: bool) -> sympy.Expr:
    """Return a value on the scale where more is better. No value ranks as the worst."""
    return -sympy.oo if value is sympy.nan else -value if minimize else value


def ascending(numbers: Field) -> Callable[[Element], Any]:
    """Return a key that sorts elements with no symbols."""

    def order(first: Element, second: Element) -> int:
        return numbers.sign(first - second)

    return cmp_to_key(order)


def shortfall(best: sympy.Expr, value: sympy.Expr, minimize: bool) -> sympy.Expr:
    """Return by how much a value is worse than the optimal one."""
    best, value = rank(best, minimize), rank(value, minimize)
    return sympy.S.Zero if best == value else difference(best, value)


def conditions_on(condition: Boolean, symbols: Iterable[sympy.Symbol]) -> Boolean:
    """Return the parts of a conjunction that bear on some symbols, directly or through other parts."""
    parts, used = sympy.And.make_args(condition), set(symbols)
    for _ in parts:
        used.update(*(part.free_symbols for part in parts if part.free_symbols & used))
    return all_of(part for part in parts if part.free_symbols <= used)
