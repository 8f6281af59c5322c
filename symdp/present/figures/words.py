"""The labels that figures share."""

import re
from collections.abc import Hashable, Mapping

import sympy

from symdp.algebra.numbers.field import Point
from symdp.errors import LimitError
from symdp.model.labels import State
from symdp.model.mdp import MDP
from symdp.present.figures.board import cell_names
from symdp.present.parts.policies import choosing
from symdp.present.parts.symbols import BLANK, V_PI, V_STAR, letter
from symdp.present.parts.words import settings
from symdp.typeset.diagram.lettering import inline, series, wrapped
from symdp.typeset.formula.build import signed
from symdp.typeset.formula.compound import Relation
from symdp.typeset.formula.escape import label_text
from symdp.typeset.formula.from_sympy import decimal, formula
from symdp.typeset.formula.names import Call, Label, Mark, name, phrase
from symdp.typeset.formula.nodes import Atom, Node, Number
from symdp.typeset.formula.printers import LATEX, UNICODE

PI_STAR = name("pi_*")
ELLIPSIS = Mark("⋯")

_WIDEST_FORMULA, _WIDEST_FRACTION = 400, 70
_LONGEST_NAME = 200


def name_lines(label: Hashable, room: float = 45) -> tuple[Node, ...]:
    """Return a state's or an action's name, on several lines if it is long."""
    text = label_text(label)
    if len(text) > _LONGEST_NAME:
        raise LimitError(f"the name {text[:30]!r}... is too long for a figure, which takes {_LONGEST_NAME} characters")
    return wrapped(text, room)


def exactly(value: sympy.Expr, digits: int | None = None) -> Node:
    """Return a value on one line, as a decimal if ``digits`` places hold it exactly. A long fraction is rounded."""
    near = decimal(value, digits)
    if near is not None and near.exact and not value.is_Integer:
        return signed(bool(value < 0), Number(UNICODE.write(near.node).lstrip("-").rstrip("0")))
    node = inline(formula(value))
    if value.is_Rational and not value.is_Integer and LATEX.width(node) > _WIDEST_FRACTION:
        return about(value, 4 if digits is None else digits)
    if LATEX.width(node) > _WIDEST_FORMULA:
        raise LimitError(f"{UNICODE.write(node)[:40]}... is too long for a figure; give its symbols values")
    return node


def about(number: sympy.Expr, places: int) -> Node:
    """Return a number as a decimal, after ≈ if that is rounded."""
    near, is_exact = decimal(number, places) or (formula(number), True)
    return near if is_exact else Relation((BLANK, near), ("~",))


def tabulated(values: Mapping[Hashable, sympy.Expr], digits: int | None) -> dict[Hashable, Node]:
    """Return values alike: whole numbers if all are, and otherwise rounded, to one or two places unless told."""
    numbers = [value for value in values.values() if not value.free_symbols and value.is_finite]
    if digits is None and not all(value.is_Integer for value in numbers):
        digits = 1 if any(abs(value) > sympy.Rational(3, 2) for value in numbers) else 2
    return {key: near.node if (near := decimal(value, digits)) else exactly(value) for key, value in values.items()}


def caption(head: Node | None, mdp: MDP, at: Point, costs: bool = False) -> tuple[Node, ...]:
    """Return one line, such as "v_π for γ = 9/10", or none if there is nothing to say."""
    setting = [series(*map(inline, lines))] if (lines := settings(mdp, at)) else []
    if head is None:
        return tuple(setting)
    return (phrase(of_costs(head, costs), " for ", *setting) if setting else of_costs(head, costs),)


def of_costs(head: Node, costs: bool) -> Node:
    """Return the name of some values, which says so if they are costs."""
    return phrase("cost ", head) if costs else head


def value_of(head: Atom, mdp: MDP, state: State) -> Call:
    """Return the name of a state's value. A name such as (1,1) lends its own brackets."""
    text = label_text(state_name(mdp, state))
    return Call(head, Label(text[1:-1] if re.fullmatch(r"\([^()]*,[^()]*\)", text) else text))


def state_name(mdp: MDP, state: State) -> Hashable:
    """Return the alias of a cell, which says more than its row and column, or else the state itself."""
    return cell_names(mdp).get(state, state)


def value_head(mdp: MDP, *, optimal: bool) -> Atom:
    """Return v_* or v_π, or plain v if there is nothing to choose."""
    return letter("v") if not choosing(mdp) else V_STAR if optimal else V_PI
