"""Whether two sympy values are equal, also beyond rational functions. What cannot be proved is undecided."""

from collections.abc import Iterable, Iterator
from itertools import islice, product

import sympy
from flint import arb
from sympy import Expr
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.building import max_or_min
from symdp.algebra.numbers.enclosures import enclosure, precision
from symdp.algebra.numbers.field import LIMITS, Point, fraction_at, normal, sign
from symdp.algebra.numbers.number_field import irrational_atoms
from symdp.algebra.numbers.sizes import measure
from symdp.algebra.signs.conditions import has_sign, negation
from symdp.errors import LimitError, ReadError, UndecidedError

MAX_CASES = 200
MAX_POWER = 100_000

Cases = tuple[tuple[Expr, Boolean], ...]  # formulas, each right wherever its condition holds

_BRANCHING = (sympy.Piecewise, sympy.Max, sympy.Min, sympy.Abs)


def extremum(kind: type[Expr], options: Iterable[Expr]) -> Expr:
    """Return a Max or a Min, kept from sympy's numerical comparisons."""
    distinct = list(dict.fromkeys(options))
    return distinct[0] if len(distinct) == 1 else max_or_min(kind, distinct)


def cases_of(value: Expr) -> Cases:
    """Return a value as formulas that have no Piecewise, Max, Min or Abs in them.

    >>> cases_of(1 + abs(sympy.Symbol("x")))
    ((x + 1, 2*x >= 0), (1 - x, -2*x >= 0))
    """
    if not value.has(*_BRANCHING):
        return ((value, sympy.true),)
    cases = tuple(islice(_branches(value), MAX_CASES + 1))
    if len(cases) > MAX_CASES:
        raise LimitError(f"this value has more than the limit of {MAX_CASES} cases")
    return tuple(case for case in cases if case[1] is not sympy.false)


def _branches(value: Expr) -> Iterator[tuple[Expr, Boolean]]:
    if isinstance(value, sympy.Piecewise):
        unmatched = sympy.true
        for branch, condition in value.args:
            yield from ((formula, sympy.And(unmatched, condition, inner)) for formula, inner in cases_of(branch))
            unmatched &= negation(condition)
        return
    for combination in product(*map(cases_of, value.args)):
        parts, conditions = zip(*combination, strict=True)
        if not isinstance(value, _BRANCHING):
            whole = value.func(*parts)
            if whole.has(sympy.zoo):
                raise ReadError("division by zero")
            yield whole, sympy.And(*conditions)
            continue
        options = (parts[0], -parts[0]) if isinstance(value, sympy.Abs) else parts
        side = -1 if isinstance(value, sympy.Min) else 1
        for best in options:
            yield best, sympy.And(*conditions, *(has_sign(best - other, 0, side) for other in options))


def is_rational_function(value: Expr) -> bool:
    """Say whether a value is a ratio of polynomials, with real algebraic coefficients."""
    try:
        list(irrational_atoms(value))
    except ReadError:
        return False
    return True


def vanishes(value: Expr) -> bool:
    """Return True only if a value is identically 0. For a rational function, False is a proof too."""
    if not is_rational_function(value):
        value = _with_unknowns(sympy.expand_log(value), {})
    return normal(value) == 0


def _with_unknowns(value: Expr, unknowns: dict[Expr, Expr]) -> Expr:
    """Put a new symbol for each part that is no rational function. What then cancels, cancels for any of them."""
    if is_rational_function(value):
        return value
    if value.is_Add or value.is_Mul:
        return (sympy.Add if value.is_Add else sympy.Mul)(*(_with_unknowns(part, unknowns) for part in value.args))
    base, exponent = value.as_base_exp()
    factors = []
    for term in sympy.Add.make_args(sympy.expand(exponent)):
        times, rest = term.as_coeff_Mul()
        if abs(times.p) > MAX_POWER // 100:
            raise LimitError(f"an exponent is past the limit of {MAX_POWER // 100:,}")
        if term.is_Integer and base is not value:
            factors.append(_with_unknowns(base, unknowns) ** term)
        else:
            factors.append(unknowns.setdefault(base ** (rest / times.q), sympy.Dummy()) ** times.p)
    return sympy.Mul(*factors)


def value_at(formula: Expr, point: Point) -> Expr | None:
    """Return a formula's value at a point, or None if it has no real value there."""
    if (fraction := fraction_at(formula, point)) is not None:
        return fraction
    exponents = (power.exp.xreplace(point) for power in formula.atoms(sympy.Pow) if power.exp.free_symbols)
    if any(exponent.is_Rational and max(abs(exponent.p), exponent.q) > 1000 for exponent in exponents):
        return None
    value = formula.xreplace(point)
    if formula in LIMITS or value.is_Rational:
        return value
    if value.has(sympy.zoo, sympy.I, *LIMITS):
        return None
    try:
        return value if not is_rational_function(value) or _ball(value, 64).is_finite() else normal(value)
    except ReadError:
        return None


def apart_from_zero(number: Expr) -> int:
    """Return the sign of a number if a certified enclosure shows it, and otherwise 0."""
    if number.is_Rational:
        return sign(number)
    for bits in (64, 256 + min(8 * int(measure(number)[1]), 10**6)):
        ball = _ball(number, bits)
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
    return 0


def number_sign(number: Expr) -> int:
    """Return -1, 0 or 1 for a real number, which need not be algebraic.

    >>> number_sign(sympy.pi - sympy.Rational(22, 7))
    -1
    """
    if found := apart_from_zero(number):
        return found
    if is_rational_function(number):
        return sign(number)
    if vanishes(number):
        return 0
    raise UndecidedError("two numbers could be proved neither equal nor different")


def _ball(number: Expr, bits: int) -> arb:
    with precision(bits):
        return enclosure(number)
