"""What the reports share: settings, lists of states, abridging, and JSON's keys."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import islice
from typing import TypeVar

import sympy

from symdp.errors import SymdpError
from symdp.model.mdp import MDP
from symdp.model.question import minimizes
from symdp.model.validation import name_of
from symdp.typeset.document.blocks import Paragraph, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import decimal, formula
from symdp.typeset.formula.names import Label, name
from symdp.typeset.formula.nodes import Atom, Fraction, Node, Product
from symdp.typeset.formula.printers import LATEX
from symdp.wording import in_words

_T = TypeVar("_T")

Words = list[str | Node]

GAMMA = name("gamma")
NAMING = Style(most_rows=12)  # for the states that a sentence lists

_LINES_TO_A_ROW = 10  # how far, on average, an equation of an abridged report may run


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def payoff(mdp: MDP, minimize: bool | None = None) -> str:
    """Return what the model's numbers are called: "cost" or "reward"."""
    return "cost" if minimizes(mdp, minimize) else "reward"


def shown(items: Sequence[_T], style: Style) -> Sequence[_T]:
    """Return the items that an abridged report has room for."""
    return items[: style.most_rows]


def omitted(total: int, kept: int, noun: str) -> list[Paragraph]:
    """Say how much an abridged report leaves out, if anything."""
    return [paragraph(f"… and {counted(total - kept, 'more ' + noun)}; print() shows all.")] if kept < total else []


def listed(items: Sequence[Node], last: str = " and ") -> Words:
    """Return "a, b and c"."""
    return in_words(items, lambda item: item, last=last)


def labels(states: Iterable[Hashable], style: Style) -> Words:
    """Return some labels with commas between, or "none"."""
    return in_words(states, Label.of, style.most_rows, ", ") or ["none"]


def settings(mdp: MDP, at: Mapping[sympy.Symbol, sympy.Expr]) -> list[Node]:
    """Return the discount, unless it is plain γ, and each parameter that was given a value."""
    return _settings(mdp.gamma, at)


def setting_words(discount: sympy.Expr, at: Mapping[sympy.Symbol, sympy.Expr]) -> Words:
    """Return ", with γ = ...", or nothing if no symbol has a value."""
    return [", with ", *listed(lines)] if (lines := _settings(discount, at)) else []


def _settings(discount: sympy.Expr, at: Mapping[sympy.Symbol, sympy.Expr]) -> list[Node]:
    lines = [equation(formula(symbol), formula(value)) for symbol, value in at.items() if name_of(symbol) != "gamma"]
    plain = discount.is_Symbol and name_of(discount) == "gamma"
    return [*lines] if plain else [equation(GAMMA, formula(discount)), *lines]


def affordable(lines: Iterable[Relation], style: Style) -> list[Relation]:
    """Return the equations that an abridged report has room for. Later ones are not even asked for."""
    if style.most_rows is None:
        return list(lines)
    kept, room = [], _LINES_TO_A_ROW * style.most_rows * style.width
    for line in islice(lines, style.most_rows):
        kept.append(line)
        room -= LATEX.width(line)
        if room < 0:
            break
    return kept


def approximated(line: Relation, style: Style) -> Relation:
    """Return the equation with a decimal at its end, if the style asks for one and it says something new."""
    if style.digits is None or "~" in line.operators[-1:] or line.sides[-1].has(Atom):
        return line
    value = line.sides[-1].value
    near = None if value.is_Integer else decimal(value, style.digits)
    if near is None or (near.exact and not line.sides[-1].has(Fraction, Product)):
        return line
    return Relation((*line.sides, near.node), (*line.operators, near.operator))


def keyed(pairs: Iterable[tuple[Hashable, _T]]) -> dict[str, _T]:
    """Return a JSON object keyed by the labels' text, which must tell them apart."""
    keys: dict[str, Hashable] = {}
    entries = {}
    for label, value in pairs:
        text = label_text(label)
        if text in keys:
            raise SymdpError(f"labels {keys[text]!r} and {label!r} have the same text, so JSON cannot tell them apart")
        keys[text], entries[text] = label, value
    return entries
