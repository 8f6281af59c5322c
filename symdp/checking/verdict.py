"""What checking a claim gives."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

import sympy

from symdp.syntax.spans import Span
from symdp.typeset.display import Displayable
from symdp.typeset.formula.abbreviate import where_clause
from symdp.typeset.formula.compound import Relation
from symdp.typeset.formula.escape import visible
from symdp.typeset.formula.from_sympy import decimal, formula
from symdp.typeset.formula.nodes import Node
from symdp.typeset.formula.printers import UNICODE

Status = Literal["exact", "rounded", "wrong"]


class Echo(NamedTuple):
    """A chain as it was read. Setting its values costs more than judging them, so that waits until it is shown."""

    sides: tuple[Node | sympy.Expr, ...]
    signs: tuple[str, ...] = ()


Words = tuple[str | Node, ...]

CORRECT: Words = ("Correct.",)
CARRIED = "carried_forward"  # the slip of a step that follows from an earlier one's

_WORST_FIRST: tuple[Status, ...] = ("wrong", "rounded", "exact")
_DECIMALS_SHOWN = 4
_MOST_BITS_SHOWN = 120  # 36 digits, above and below together
_MOST_PARTS_EXPLAINED = 10
_HINTS = {
    "other_state": "This belongs to another state.",
    "other_action": "This belongs to another action.",
    "q_for_v": "This is an action's value, not the state's.",
    "other_policy": "This belongs to another policy.",
}


@dataclass(frozen=True, repr=False)
class Verdict(Displayable):
    """Whether a claim is "exact", "rounded" or "wrong". It is true unless wrong.

    ``right`` is the right answer, ``point`` a simple point at which a wrong formula differs from it, and ``slip``
    the name of a common mistake that gives the answer. A table, or several claims, has a verdict for each in ``parts``,
    and so has each step of some working. ``line`` is the first wrong line, counting from 1.
    """

    status: Status
    _finding: Words = ()
    _disclosure: Words = ()  # what a hint leaves out
    right: Any = None  # a value, a condition, an equation, or some actions or breakpoints
    point: Mapping[sympy.Symbol, sympy.Expr] | None = None
    slip: str | None = None
    parts: tuple[Verdict, ...] = ()
    _diagnosis: Words = ()
    _read: tuple[str | Node | Echo, ...] = ()
    line: int | None = None
    _heading: str = ""  # the writer's own line with its number, if the text has several
    _speaks_for_parts: bool = False

    def __bool__(self) -> bool:
        return self.status != "wrong"

    def __repr__(self) -> str:
        return f"{self.status}: {self.understood}. {self.explanation}"

    @property
    def _claim(self) -> Words:
        return tuple(_set(word) if isinstance(word, Echo) else word for word in self._read)

    @cached_property
    def understood(self) -> str:
        """The claim, as it was read."""
        return text_of(self._claim) or "; ".join(part.understood for part in self.parts)

    @cached_property
    def explanation(self) -> str:
        """Why the verdict is what it is, with what is wrong in any of its parts."""
        wrong = [part for part in self.parts if not part and not self._speaks_for_parts]
        told = (f"{part._heading or part.understood}: {part.explanation}" for part in wrong[:_MOST_PARTS_EXPLAINED])
        more = ["…"] if len(wrong) > _MOST_PARTS_EXPLAINED else []
        return " ".join([text_of(self._reasons), *told, *more])

    @property
    def _reasons(self) -> Words:
        return joined(filter(None, (self._finding, self._disclosure, self._diagnosis)), " ")

    def _at(self, span: Span) -> Verdict:
        """Return the verdict with its place in the text, unless it has one."""
        if self.line is not None or self._heading:
            return self
        has_lines = "\n" in span.typed.strip() and (not self or not self.parts)
        heading = f"Line {span.line}, “{visible(span.whole_lines().quoted())}”" if has_lines else ""
        return replace(self, line=None if self else span.line, _heading=heading) if heading or not self else self

    def _about(self, *claim: str | Node | Echo) -> Verdict:
        return replace(self, _read=claim)

    def _under(self, conditions: Words) -> Verdict:
        """Return the verdict with the claim's conditions after the claim."""
        return self._about(*self._read, *conditions) if conditions else self

    def _as_hint(self) -> Verdict:
        """Leave out the right answer. A point may be a threshold, and a slip may be another question's answer."""
        parts, general = tuple(part._as_hint() for part in self.parts), _HINTS.get(self.slip or "")
        diagnosis = (general,) if general and self._diagnosis else self._diagnosis
        return replace(self, _disclosure=(), right=None, point=None, parts=parts, _diagnosis=diagnosis)


def _set(echo: Echo) -> Node:
    sides = tuple(formula(side) if isinstance(side, sympy.Expr) else side for side in echo.sides)
    return Relation(sides, echo.signs) if echo.signs else sides[0]


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """Return the first of the verdicts with the worst status."""
    return min(verdicts, key=lambda verdict: _WORST_FIRST.index(verdict.status))


def together(parts: Sequence[Verdict], noun: str, *claim: str | Node) -> Verdict:
    """Return the verdict on several things at once."""
    counts = {status: sum(part.status == status for part in parts) for status in reversed(_WORST_FIRST)}
    tally = ", ".join(f"{count} {status}" for status, count in counts.items() if count)
    slip = next((part.slip for part in parts if part.slip not in (None, CARRIED)), None)
    line = min((part.line for part in parts if part.line), default=None)
    finding = (f"{noun.capitalize()}: {tally}.",)
    return Verdict(worst(parts).status, finding, slip=slip, parts=tuple(parts), _read=claim, line=line)


def joined(groups: Iterable[Words], glue: str) -> Words:
    return tuple(word for k, words in enumerate(groups) for word in ((glue, *words) if k else words))


def text_of(words: Words) -> str:
    return "".join(visible(word) if isinstance(word, str) else UNICODE.write(where_clause(word)) for word in words)


@lru_cache(maxsize=1024)
def value_words(value: sympy.Expr, places: int = 0) -> Words:
    """Return a value and, if it is a number that is not whole, a decimal with more than ``places`` places."""
    near = None if value.is_Integer else decimal(value, min(max(_DECIMALS_SHOWN, places + 2), 50))
    if value.is_Rational and value.p.bit_length() + value.q.bit_length() > _MOST_BITS_SHOWN:
        return ("about ", near.node) if near else ("a number too long to show",)
    if near and near.exact:
        near = next(found for shorter in range(51) if (found := decimal(value, shorter)) and found.exact)
    return (formula(value),) if near is None else (formula(value), " = " if near.exact else " ≈ ", near.node)
