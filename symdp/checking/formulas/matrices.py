"""Sides that are vectors or matrices: v = r + γ P v, (I - γP)^-1 r, and matrices written out."""

from functools import reduce
from typing import Any, TypeAlias

import sympy
from sympy import Expr

from symdp.algebra.numbers.field import normal
from symdp.checking.formulas.expectations import Formulas
from symdp.checking.quantities.optimal import policy_followed
from symdp.checking.quantities.references import read_marks
from symdp.checking.quantities.table import V
from symdp.checking.terms import GIVEN, Term
from symdp.errors import LimitError
from symdp.syntax.tree import STATE_VALUES, Matrix, Name, Node, Operation, Reference

MAX_STATES = 30
MAX_STATES_INVERTED = 8

_STEMS = (*STATE_VALUES, "P", "R", "r", "I")

Value: TypeAlias = Any  # an expression, or one of sympy's untyped matrices


def has_matrix(formulas: Formulas, node: Node) -> bool:
    """Say whether a formula holds a matrix: one that is written out, or P or I with no arguments."""
    if isinstance(node, Operation):
        return any(has_matrix(formulas, part) for part in node.operands)
    if isinstance(node, Name) and isinstance(formulas.definitions.get(node.name), Matrix):
        return True
    if isinstance(node, Name):
        return node.name in ("P", "I") and node.name not in formulas.symbols and node.name not in formulas.definitions
    return isinstance(node, Matrix) or (isinstance(node, Reference) and node.stem == "P" and not node.groups)


def entries(formulas: Formulas, node: Node) -> list[Expr]:
    """Return a side's entries, row by row, over the states that are not terminal."""
    value = _value(formulas, node)
    return [value] if isinstance(value, Expr) else list(value)


def _value(formulas: Formulas, node: Node) -> Value:
    if isinstance(node, Name) and isinstance(meaning := formulas.definitions.get(node.name), Matrix):
        node = meaning
    if isinstance(node, Matrix):
        return sympy.Matrix(len(node.operands) // node.columns, node.columns, list(map(formulas.side, node.operands)))
    stem = node.name if isinstance(node, Name) else node.stem if isinstance(node, Reference) and not node.groups else ""
    if stem in _STEMS and stem not in formulas.symbols and stem not in formulas.definitions:
        return _named(formulas, node, stem)
    if not isinstance(node, Operation) or node.operator not in ("+", "*", "-", "^"):
        return formulas.side(node)
    if node.operator == "^":
        return _power(formulas, node, _value(formulas, node.operands[0]))
    parts = [_value(formulas, part) for part in node.operands]
    try:
        if node.operator == "+":
            size = next((part.rows for part in parts if not isinstance(part, Expr)), None)
            return reduce(lambda a, b: a + b, (sympy.eye(size) if size and part == 1 else part for part in parts))
        return -parts[0] if node.operator == "-" else reduce(lambda a, b: a * b, parts)
    except (sympy.ShapeError, TypeError):
        raise node.span.error("the sizes of these matrices do not fit") from None


def _power(formulas: Formulas, node: Node, base: Value) -> Value:
    if isinstance(base, Expr):
        return formulas.side(node)
    if node.operands[1].span.text == "T":
        return base.T
    power = formulas.whole_number(node.operands[1])
    if not base.is_square or not -1 <= power <= MAX_STATES_INVERTED:
        raise node.span.error(f"only a square matrix has powers, and only those from -1 to {MAX_STATES_INVERTED}")
    if base.rows > (MAX_STATES_INVERTED if base.free_symbols else MAX_STATES):
        raise node.span.error(
            f"powers of a matrix with symbols are limited to {MAX_STATES_INVERTED} rows", kind=LimitError
        )
    if power >= 0:
        return base**power
    field = base.applyfunc(normal).to_DM().to_field()
    if field.rank() < base.rows:
        raise node.span.error("this matrix has no inverse")
    return field.inv().to_Matrix()


def _named(formulas: Formulas, node: Node, stem: str) -> Value:
    setting = formulas.setting
    mdp, marks = setting.mdp, node.marks if isinstance(node, Reference) else ()
    going = [k for k, state in enumerate(mdp.states) if mdp.actions[state]]
    if len(going) > MAX_STATES:
        raise node.span.error(f"matrices are limited to {MAX_STATES} states", kind=LimitError)
    whose = read_marks(setting, marks, node.span)[0] or formulas.whose or GIVEN
    if stem == "I":
        return sympy.eye(len(going))
    if stem in STATE_VALUES:
        return sympy.Matrix([formulas.unknown(Term(V, whose, None, (mdp.states[k],))) for k in going])
    policy = policy_followed(setting, whose)
    return sympy.Matrix(mdp.P_pi(policy).extract(going, going) if stem == "P" else mdp.r_pi(policy).extract(going, [0]))
