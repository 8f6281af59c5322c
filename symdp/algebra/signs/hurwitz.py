"""Where all the roots of a polynomial lie to the right of the imaginary axis, by Routh's array."""

from itertools import zip_longest

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import Field
from symdp.algebra.numbers.quotient import ZERO
from symdp.algebra.signs.conditions import all_of, has_sign


def routh_column(polynomial: sympy.Expr, variable: sympy.Symbol) -> list[sympy.Expr]:
    """Return formulas that are all positive exactly where every root has a positive real part.

    >>> z, c = sympy.symbols("z c")
    >>> routh_column(z**2 - c * z + 2, z)
    [c, 2]
    """
    coefficients = sympy.Poly(polynomial, variable).all_coeffs()
    field = Field(coefficients)
    mirrored = [field.element(c) / field.element(coefficients[0]) * (-1) ** k for k, c in enumerate(coefficients)]
    above, below, column = mirrored[::2], mirrored[1::2], []
    while below:
        column.append(field.to_sympy(below[0]))
        if field.is_zero(below[0]) or (not column[-1].free_symbols and has_sign(column[-1], -1)):
            break
        ratio = above[0] / below[0]
        above, below = below, [a - ratio * b for a, b in zip_longest(above[1:], below[1:], fillvalue=ZERO)]
    return column


def roots_to_the_right(polynomial: sympy.Expr, variable: sympy.Symbol) -> Boolean:
    """Return the condition that every root has a positive real part."""
    return all_of(has_sign(entry, 1) for entry in routh_column(polynomial, variable))
