"""Turning the numbers and names of one model into sympy values, while collecting every fault."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeVar

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import normal
from symdp.algebra.signs.conditions import expressions_in, has_sign, rewrite
from symdp.errors import Fault, ModelError, SymdpError, suggestion
from symdp.model.labels import ByLabel
from symdp.model.notes import note
from symdp.model.reading.floats import Floats
from symdp.syntax.numbers import exact
from symdp.syntax.reader import canonical_name, read_condition

Path = tuple[Hashable, ...]
_Basic = TypeVar("_Basic", bound=sympy.Basic)


def name_of(symbol: object) -> str:
    """Return the name by which a symbol is matched: gamma, γ and \\gamma have the same."""
    return canonical_name(symbol.name if isinstance(symbol, sympy.Symbol) else str(symbol))


def listed(value: Any) -> list[Any]:
    """Return the items of an argument that may also be given as one item alone."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [] if value is None else [value]
    return sorted(value, key=str) if isinstance(value, set | frozenset) else list(value)


def fields_of(row: object, count: int | None = None) -> tuple[Any, ...] | None:
    """Return the fields of a row, or None if it is no row, or has not that many."""
    if isinstance(row, str | Mapping | set) or not isinstance(row, Iterable):
        return None
    fields = tuple(row)
    return fields if count in (None, len(fields)) else None


def symbols_within(value: object) -> Iterable[sympy.Symbol]:
    """Yield the user's own sympy symbols in nested arguments, in order."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str | int | float):
            continue
        if isinstance(item, sympy.Basic):
            yield from sorted(item.free_symbols, key=sympy.default_sort_key)
        elif isinstance(item, Mapping):
            pending += reversed(list(item.values()))
        elif isinstance(item, list | tuple):
            pending += reversed(item)


class Validator:
    """Reads values against one table of symbols. A value at fault is recorded in ``faults`` and read as None."""

    def __init__(self, symbols: Iterable[sympy.Symbol] = (), floats: Floats | None = None) -> None:
        self.floats = floats or Floats()
        self.notes: list[str] = []  # given only if there is no fault
        self.symbols: dict[str, sympy.Symbol] = {}
        self.faults: list[Fault] = []
        self.allowed: set[str] | None = None  # the declared names, once there are any
        self.remedy = "declare it under parameters"
        self._read: dict[tuple[type, Hashable], sympy.Expr] = {}
        for symbol in symbols:
            known = self.symbols.setdefault(name_of(symbol), symbol)
            if len(symbol.assumptions0) > len(known.assumptions0):
                self.symbols[name_of(symbol)] = symbol

    def fault(self, place: str, cause: str, path: Path = ()) -> None:
        self.faults.append(Fault(place, cause, path))

    def finish(self) -> None:
        if self.faults:
            raise ModelError(*dict.fromkeys(self.faults))
        for message in filter(None, [self.floats.summary(), *self.notes]):
            note(message)

    def _adopt(self, value: _Basic) -> _Basic:
        """Replace each symbol by the one of its name in the table, adding those that are new."""
        found = sorted(value.free_symbols, key=sympy.default_sort_key)
        for name in map(name_of, found):
            if self.allowed is not None and name not in self.allowed:
                hint = suggestion(name, sorted(self.allowed)) or f"; {self.remedy}"
                raise SymdpError(f"unknown parameter {name!r}{hint}")
        ours = {symbol: self.symbols.setdefault(name_of(symbol), symbol) for symbol in found}
        return value.xreplace({theirs: symbol for theirs, symbol in ours.items() if theirs != symbol})

    def read(self, value: object) -> sympy.Expr:
        """Return a finite rational function, or raise a SymdpError."""
        if isinstance(value, sympy.Rational):
            return value
        key = (type(value), value) if isinstance(value, str | int | float | sympy.Expr) else None
        if key in self._read:
            return self._read[key]
        number = self._adopt(exact(value, self.symbols))
        lowest = normal(number)
        number = lowest if lowest.is_Rational and not number.free_symbols else number
        if key:
            self._read[key] = number
        return number

    def number(self, value: object, place: str, what: str, path: Path) -> sympy.Expr | None:
        try:
            return self.read(value)
        except SymdpError as error:
            self.fault(place, f"{what}: {error}" if what else str(error), path)
            return None

    def probabilities(self, chances: ByLabel[object], place: str, path: Path) -> dict[Hashable, sympy.Expr | None]:
        """Read the probability of each label. Their sum is for the caller to check."""
        given = list(chances.values())
        values = self.floats.distribution(given) or map(self.floats.number, given)
        return {
            label: self.number(p, place, f"probability of {label!r}", (*path, label))
            for label, p in zip(chances, values, strict=True)
        }

    def condition(self, value: object, path: Path) -> Boolean | None:
        try:
            if not isinstance(value, str | bool | Boolean):
                raise SymdpError(f"expected an inequality such as 'p < 1/2', not {value!r}")
            condition: Boolean = read_condition(value) if isinstance(value, str) else sympy.S(value)
            for expression in expressions_in(condition):
                self.read(expression)
            if condition.has(sympy.Float):
                return rewrite(condition, lambda expression, signs: has_sign(self.read(expression), *signs))
            rewrite(condition, lambda expression, signs: sympy.true)  # refuses what is no inequality
            return self._adopt(condition)
        except SymdpError as error:
            self.fault("assume", str(error), path)
            return None
