"""Where a result holds: only the conditions that bear on it."""

from collections.abc import Callable, Collection, Iterable
from itertools import product
from typing import Protocol, TypeVar

import sympy
from sympy.logic.boolalg import Boolean

from symdp.analysis.result import conditions_on
from symdp.errors import UndecidedError
from symdp.model.mdp import MDP
from symdp.model.policy import Policy
from symdp.present.parts.policies import OfPolicy
from symdp.present.parts.words import listed
from symdp.typeset.document.blocks import Block, paragraph
from symdp.typeset.formula.compound import Logic
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.nodes import Brackets

_T = TypeVar("_T")


class Conditional(Protocol):
    """A result, which may have ``notes`` too."""

    @property
    def mdp(self) -> MDP: ...
    @property
    def conditions(self) -> Boolean: ...


def caveats(conditions: Boolean, notes: tuple[str, ...], discount: sympy.Expr) -> list[Block]:
    """Return where a result holds, and what else its reader should know."""
    whole = formula(conditions, discount)
    parts = whole.parts if isinstance(whole, Logic) and whole.word == "and" else [whole]
    clauses = [Brackets(part) if len(parts) > 1 and isinstance(part, Logic) else part for part in parts]
    where = [] if conditions is sympy.true else [paragraph("This holds for ", *listed(clauses), ".")]
    return [*where, *map(paragraph, notes)]


def caveats_of(result: Conditional) -> list[Block]:
    """Return the ``caveats`` of a result, with its notes if it has any."""
    return caveats(result.conditions, getattr(result, "notes", ()), result.mdp.gamma)


def undiscounted_caveats(result: OfPolicy) -> list[Block]:
    """Return where such a result holds."""
    conditions = bearing(result.conditions, result.mdp._changed(gamma=sympy.S.One), result.policy)
    return caveats(conditions, (), result.mdp.gamma)


def decided(ask: Callable[[], _T]) -> _T | None:
    """Return an attribute that a report can do without, or None if it cannot be decided."""
    try:
        return ask()
    except UndecidedError:
        return None


def coverage(complete: bool) -> str:
    """Say whether some regions are all that there are."""
    if complete:
        return "The regions are proved to cover the whole range."
    return "Time ran out: what lies outside these regions is undecided. Allow more seconds, or fix some symbols."


def bearing(conditions: Boolean, mdp: MDP, policy: Policy | None, also: Iterable[sympy.Expr] = ()) -> Boolean:
    """Return what the conditions say of the symbols that a policy can meet, and of those ``also`` in use."""
    if policy is None or conditions is sympy.true:
        return conditions
    numbers = {mdp.gamma, *also}
    for state, choice in policy.items():
        numbers.update(choice.values(), *((p, r) for action in choice for p, _, r in mdp.outcomes(state, action)))
    used = {symbol for number in numbers for symbol in number.free_symbols}
    parts: Collection[Boolean] = sympy.And.make_args(conditions_on(conditions, used))
    for symbol in sorted({symbol for part in parts for symbol in part.free_symbols} - used, key=str):
        parts = _without(symbol, parts)
    return sympy.And(*parts)


def _without(symbol: sympy.Symbol, parts: Collection[Boolean]) -> Collection[Boolean]:
    """Leave out the bounds on a symbol, if the other conditions already say that it has room between them.

    That is one step of Fourier-Motzkin elimination, taken only where it adds no inequality.
    """
    others = [part for part in parts if not part.has(symbol)]
    lower: list[tuple[sympy.Expr, bool]] = []
    upper: list[tuple[sympy.Expr, bool]] = []
    for part in (part for part in parts if part.has(symbol)):
        if not _is_inequality(part) or not (slope := _slack(part).diff(symbol)).is_Rational or slope == 0:
            return parts
        (lower if slope > 0 else upper).append((_slack(part) / abs(slope), _is_strict(part)))
    known = [(_slack(part), _is_strict(part)) for part in others if _is_inequality(part)]
    for (low, low_strict), (high, high_strict) in product(lower, upper):
        room, strict = sympy.expand(low + high), low_strict or high_strict
        margins = ((sympy.expand(room - slack), firm) for slack, firm in [(sympy.S.Zero, False), *known])
        if not any(m.is_Rational and (m > 0 or (m == 0 and (firm or not strict))) for m, firm in margins):
            return parts
    return others


def _is_inequality(part: Boolean) -> bool:
    return isinstance(part, sympy.Lt | sympy.Le | sympy.Gt | sympy.Ge)


def _is_strict(part: Boolean) -> bool:
    return isinstance(part, sympy.Lt | sympy.Gt)


def _slack(part: Boolean) -> sympy.Expr:
    """Return the greater side of an inequality less the smaller."""
    slack: sympy.Expr = part.gts - part.lts
    return slack
