"""Phrases: counts, lists of states, and the settings under which a question was asked."""

from collections.abc import Hashable, Iterable, Sequence

import sympy

from symdp.algebra.numbers.field import Point
from symdp.model.mdp import MDP
from symdp.model.validation import name_of
from symdp.present.parts.symbols import GAMMA
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node
from symdp.wording import in_words

Words = list[str | Node]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def listed(items: Sequence[Node], last: str = " and ") -> Words:
    """Return "a, b and c"."""
    return in_words(items, lambda item: item, last=last)


def labels(states: Iterable[Hashable], style: Style) -> Words:
    """Return some labels with commas between, or "none"."""
    return in_words(states, Label.of, style.most_rows, ", ") or ["none"]


def named(labels: Sequence[Hashable], most: int = 6, last: str = " and ") -> Words:
    """Return "a, b and c", or the first few and how many more."""
    return in_words(labels, Label.of, most, last)


def rounding(style: Style) -> str:
    return "" if style.digits is None else f", to {counted(style.digits, 'decimal')}"


def point_words(point: Point) -> Words:
    return listed([equation(formula(symbol), formula(value)) for symbol, value in point.items()])


def settings(mdp: MDP, at: Point) -> list[Node]:
    """Return the discount, unless it is plain γ, and each parameter that was given a value."""
    return _settings(mdp.gamma, at)


def setting_words(discount: sympy.Expr, at: Point) -> Words:
    """Return ", with γ = ...", or nothing if no symbol has a value."""
    return [", with ", *listed(lines)] if (lines := _settings(discount, at)) else []


def _settings(discount: sympy.Expr, at: Point) -> list[Node]:
    lines = [equation(formula(symbol), formula(value)) for symbol, value in at.items() if name_of(symbol) != "gamma"]
    plain = discount.is_Symbol and name_of(discount) == "gamma"
    return [*lines] if plain else [equation(GAMMA, formula(discount)), *lines]


def start_words(mdp: MDP, style: Style) -> Words:
    """Return "from s", or the like."""
    if not mdp.start:
        return ["from the start"]
    return ["from " if len(mdp.start) == 1 else "from the start distribution over ", *labels(mdp.start, style)]
