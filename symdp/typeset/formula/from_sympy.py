"""From sympy values to formulas."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.printing import factor_expression, indeterminates, root_locator, rounded
from symdp.typeset.formula import glyphs
from symdp.typeset.formula.abbreviate import where_clause
from symdp.typeset.formula.build import ONE, add, signed, times
from symdp.typeset.formula.compound import Cases, Extremum, Logic, Matrix, Radical, Relation, Root
from symdp.typeset.formula.names import Listing, Verbatim, name, symbol
from symdp.typeset.formula.nodes import Brackets, Fraction, Node, Number, Power
from symdp.typeset.formula.polynomials import Arranger, Role
from symdp.typeset.formula.printers import ASCII, LATEX, UNICODE

_INFINITY = Verbatim(meaning=sympy.oo)
_CHANCE = re.compile(r"[pq](.|_.*|\d+|rob.*)?")
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


def formula_text(expr: object, *, unicode: bool = False) -> str:
    """Return a value or a condition on one line: in ASCII, or with Greek letters if ``unicode``.

    >>> gamma = sympy.Symbol("gamma")
    >>> formula_text(sympy.factor(gamma / (1 - gamma**2)))
    'gamma/(1 - gamma**2)'
    >>> formula_text((gamma >= 0) & (gamma < 1), unicode=True)
    '0 ≤ γ < 1'
    """
    return UNICODE.write(where_clause(formula(expr))) if unicode else ASCII.write(formula(expr))


def formula_latex(expr: object) -> str:
    r"""Return a value or a condition as bare maths.

    >>> print(formula_latex(-1 / (sympy.Symbol("gamma") - 1)))
    \frac{1}{1-\gamma}
    """
    return LATEX.write(where_clause(formula(expr)))


def formula_source(expr: sympy.Basic, discount: sympy.Expr | None = None) -> str:
    """Return ASCII in sympy's syntax. It differs from ``formula_text`` only for conditions and cases.

    >>> formula_source(sympy.Ne(sympy.Symbol("p"), 0))
    'Ne(p, 0)'
    """
    if isinstance(expr, sympy.Piecewise):
        pairs = (f"({formula_source(value, discount)}, {formula_source(test, discount)})" for value, test in expr.args)
        return f"Piecewise({', '.join(pairs)})"
    if isinstance(expr, sympy.And | sympy.Or):
        parts = sorted(f"({formula_source(part, discount)})" for part in expr.args)
        return (" & " if isinstance(expr, sympy.And) else " | ").join(parts)
    if isinstance(expr, sympy.Eq | sympy.Ne):
        sides = ", ".join(formula_source(side, discount) for side in expr.args)
        return f"Eq({sides})" if isinstance(expr, sympy.Eq) else f"Ne({sides})"
    if isinstance(expr, sympy.Not):
        return f"~({formula_source(expr.args[0], discount)})"
    return ASCII.write(formula(expr, discount))


class Rounding(NamedTuple):
    """A number rounded to some places, and whether nothing was lost."""

    node: Node
    exact: bool

    @property
    def operator(self) -> str:
        """What stands between the number and this."""
        return "=" if self.exact else "~"


def decimal(expr: sympy.Expr, places: int | None) -> Rounding | None:
    """Return a number rounded to ``places``. Give None for anything else."""
    found = None if places is None else rounded(expr, places)
    return None if found is None else Rounding(_numeral(found.text), found.exact)


def decimal_or_formula(expr: sympy.Expr, places: int | None, discount: sympy.Expr | None = None) -> Node:
    """Return the decimal if there is one, and otherwise the exact value."""
    near = decimal(expr, places)
    return near.node if near else formula(expr, discount)


def _numeral(text: str) -> Node:
    return signed(text.startswith("-"), Number(text.lstrip("-")))


def formula(expr: Any, discount: sympy.Expr | None = None) -> Node:
    """Return the tree for a sympy value, in ascending powers of ``discount``, or else of the symbol named gamma."""
    if isinstance(expr, sympy.MatrixBase):
        return Matrix(tuple(tuple(formula(cell, discount) for cell in row) for row in expr.tolist()), name("M"))
    if not isinstance(expr, sympy.Basic):
        expr = sympy.sympify(expr, strict=True)  # converts Python's numbers, and refuses text
    if expr.is_Rational:
        size = Number.of(abs(expr.p))
        return signed(expr.p < 0, size if expr.q == 1 else Fraction(size, Number.of(expr.q)))
    if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
        return _rational_function(expr, discount)
    if isinstance(expr, Boolean) and not expr.is_Symbol:
        return _condition(expr, discount)
    return _leaf(expr, discount)


@lru_cache(maxsize=512)  # a max of maxima repeats its options many times
def _rational_function(expr: sympy.Expr, discount: sympy.Expr | None) -> Node:
    found = indeterminates(expr)
    # Infinities do not obey the algebra of polynomials.
    if not found or any(leaf.is_Number or leaf is sympy.zoo for leaf in found):
        return _as_written(expr, discount)
    leaves = sorted(found, key=_leaf_place)
    factored = factor_expression(expr, leaves)
    if factored is None:
        return _as_written(expr, discount)
    wanted = ASCII.write(symbol(discount)) if isinstance(discount, sympy.Symbol) else "gamma"
    roles = [_role(leaf, wanted) for leaf in leaves]
    return Arranger([_leaf(leaf, discount) for leaf in leaves], roles).fraction(factored)


def _role(leaf: sympy.Expr, discount: str) -> Role:
    if not isinstance(leaf, sympy.Symbol):
        return Role.AMOUNT if leaf.free_symbols else Role.NUMBER
    if ASCII.write(symbol(leaf)) == discount:
        return Role.DISCOUNT
    text = UNICODE.write(symbol(leaf))
    if text[:1] in glyphs.GREEK_NAMES or _CHANCE.fullmatch(text):
        return Role.CHANCE
    return Role.REWARD if text[:1] in "rRcC" else Role.AMOUNT


def _leaf_place(leaf: sympy.Expr) -> tuple[object, ...]:
    """Order the leaves of a term: numbers, Greek letters, Latin letters with r_2 before r_10, and the rest."""
    if not leaf.is_Symbol:
        return 3 if leaf.free_symbols else 0, sympy.default_sort_key(leaf)
    text = UNICODE.write(symbol(leaf))
    return 1 if text[:1] in glyphs.GREEK_NAMES else 2, re.sub(r"\d+", lambda n: n[0].zfill(9), text), leaf.sort_key()


def _as_written(expr: sympy.Expr, discount: sympy.Expr | None) -> Node:
    if expr.is_Pow:
        return _raised(formula(expr.base, discount), expr.exp.p)
    parts = [formula(arg, discount) for arg in expr.args]
    return add(parts) if expr.is_Add else times(*parts)


def _raised(base: Node, exponent: int) -> Node:
    power = base if abs(exponent) == 1 else Power(base, Number.of(abs(exponent)))
    return Fraction(ONE, power) if exponent < 0 else power


def _leaf(expr: Any, discount: sympy.Expr | None) -> Node:
    if expr.is_Symbol:
        return symbol(expr)
    if expr in (sympy.oo, -sympy.oo):
        return signed(expr is not sympy.oo, _INFINITY)
    if expr.is_Pow and expr.exp.is_Rational:
        return _raised(Radical(formula(expr.base, discount), expr.exp.q), expr.exp.p)
    if expr.is_Pow:
        return Power(formula(expr.base, discount), formula(expr.exp, discount))
    if isinstance(expr, sympy.CRootOf) and (near := root_locator(expr)):
        return Root(_root_polynomial(expr), _numeral(near), expr)
    if isinstance(expr, sympy.Piecewise):
        tests = (None if test is sympy.true else formula(test, discount) for _, test in expr.args)
        return Cases(tuple(zip((formula(value, discount) for value, _ in expr.args), tests, strict=True)))
    if isinstance(expr, sympy.Max | sympy.Min):
        options = tuple(formula(arg, discount) for arg in sympy.ordered(expr.args))
        return Extremum("max" if isinstance(expr, sympy.Max) else "min", options)
    if isinstance(expr, sympy.Interval):
        ends = Listing((formula(expr.start, discount), formula(expr.end, discount)))
        return Brackets(ends, ("(" if expr.left_open else "[") + (")" if expr.right_open else "]"))
    if isinstance(expr, sympy.FiniteSet):
        return Brackets(Listing(tuple(formula(arg, discount) for arg in sympy.ordered(expr.args))), "{}")
    atom = Verbatim(meaning=expr)
    return Brackets(atom) if ASCII.write(atom).startswith("-") else atom


def _root_polynomial(root: sympy.CRootOf) -> Node:
    x = name("x", sympy.Symbol("x"))
    coefficients = root.poly.all_coeffs()[::-1]
    sign = -1 if coefficients[0] < 0 else 1
    powers = [ONE, x, *(Power(x, Number.of(n)) for n in range(2, len(coefficients)))]
    return add(times(formula(sign * c), power) for c, power in zip(coefficients, powers, strict=True) if c)


def _condition(expr: Boolean, discount: sympy.Expr | None) -> Node:
    if expr.is_Relational:
        return _relation(expr, discount)
    if isinstance(expr, sympy.And | sympy.Or):
        parts = sorted(expr.args, key=lambda part: (sorted(map(_leaf_place, part.free_symbols)), part.sort_key()))
        nodes = [_condition(part, discount) for part in parts]
        if isinstance(expr, sympy.Or):
            return Logic("or", tuple(nodes))
        nodes = _chained(nodes)
        return nodes[0] if len(nodes) == 1 else Logic("and", tuple(nodes))
    if expr in (sympy.true, sympy.false):
        return Verbatim(meaning=expr)
    plain = expr.to_nnf(simplify=False)
    return _leaf(expr, discount) if plain == expr else _condition(plain, discount)


def _relation(expr: Boolean, discount: sympy.Expr | None) -> Relation:
    operator, sides = "=" if expr.rel_op == "==" else expr.rel_op, expr.args
    if not sides[0].free_symbols and sides[1].free_symbols:
        operator, sides = _REVERSED[operator], sides[::-1]
    return Relation(tuple(formula(side, discount) for side in sides), (operator,))


def _chained(nodes: list[Node]) -> list[Node]:
    """Join a lower and an upper bound on the same thing, as in 0 ≤ γ < 1."""
    chained: list[Node] = []
    for node in nodes:
        for index, earlier in enumerate(chained):
            if joined := _between(earlier, node) or _between(node, earlier):
                chained[index] = joined
                break
        else:
            chained.append(node)
    return chained


def _between(lower: Node, upper: Node) -> Relation | None:
    if not (isinstance(lower, Relation) and isinstance(upper, Relation)) or lower.sides[0] != upper.sides[0]:
        return None
    if lower.operators not in ((">",), (">=",)) or upper.operators not in (("<",), ("<=",)):
        return None
    return Relation((lower.sides[1], *upper.sides), (_REVERSED[lower.operators[0]], *upper.operators))
