"""Where parameters range: their declared intervals, ``assume``, and what keeps the model a model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import normal, sign
from symdp.algebra.signs.bounds import Bounds
from symdp.algebra.signs.conditions import has_sign
from symdp.algebra.signs.domain import Domain
from symdp.errors import SymdpError, UndecidedError
from symdp.model.labels import LabelMap
from symdp.model.validation import Path, Validator, listed, name_of
from symdp.syntax.numbers import exact
from symdp.syntax.reader import read_expression, read_interval
from symdp.typeset.formula.from_sympy import formula_text
from symdp.wording import names

Parameters: TypeAlias = Mapping[Any, Any] | Iterable[str | sympy.Symbol]
Assumptions: TypeAlias = Iterable[str | Boolean] | str | Boolean

_NEARLY_ONE = sympy.Rational(1, 50)


class Distribution(NamedTuple):
    """Probabilities that must sum to 1, each with its path; None stands for one that could not be read."""

    place: str
    entries: list[tuple[sympy.Expr | None, Path]]
    likely_cause: Callable[[], str] = str  # of a wrong sum


def read_bounds(value: object) -> Bounds:
    """Read "[0, 1)", a sympy Interval, or a pair of numbers (a closed interval). None is the whole line."""
    if value is None:
        return Bounds()
    if isinstance(value, str):
        value = read_interval(value)
    if isinstance(value, sympy.FiniteSet) and len(value) == 1:
        value = [*value, *value]
    if isinstance(value, sympy.Interval):
        ends, opened = [value.start, value.end], [bool(value.left_open), bool(value.right_open)]
    elif isinstance(value, Sequence) and len(value) == 2:
        ends, opened = list(value), [False, False]
    else:
        raise SymdpError(f'expected an interval such as "[0, 1]" or "(0, oo)", not {value!r}')
    low, high = (sympy.S(end) if end in (sympy.oo, -sympy.oo) else exact(end) for end in ends)
    if low.free_symbols or high.free_symbols:
        raise SymdpError("the ends of a range are numbers; relate one parameter to another under assume")
    bounds = Bounds(low, high, opened[0] or low is -sympy.oo, opened[1] or high is sympy.oo)
    if bounds.is_empty():
        raise SymdpError(f"there is no number from {formula_text(low)} to {formula_text(high)} in this range")
    return bounds


def read_parameters(validator: Validator, parameters: Parameters | None) -> LabelMap[sympy.Set] | None:
    """Read the declared ranges. From here on, the validator refuses other names."""
    if parameters is None:
        return None
    declared: dict[sympy.Symbol, sympy.Set] = {}
    for name, interval in (
        parameters if isinstance(parameters, Mapping) else dict.fromkeys(listed(parameters))
    ).items():
        try:
            symbol = read_expression(name) if isinstance(name, str) else name
            if not isinstance(symbol, sympy.Symbol):
                raise SymdpError("this is not a name")
            symbol = validator.symbols.setdefault(name_of(symbol), symbol)
            if symbol in declared:
                raise SymdpError("it is declared twice")
            declared[symbol] = Bounds().to_sympy()
            declared[symbol] = read_bounds(interval).to_sympy()
        except SymdpError as error:
            validator.fault(f"parameter {str(name)!r}", str(error), ("parameters", name))
    validator.allowed = set(map(name_of, declared))
    return LabelMap(declared, "parameter")


def read_assumptions(validator: Validator, assume: Assumptions) -> tuple[Boolean, ...]:
    conditions = (validator.condition(item, ("assume", k)) for k, item in enumerate(listed(assume)))
    return tuple(condition for condition in conditions if condition not in (None, sympy.true))


def stated(parameters: Mapping[sympy.Symbol, sympy.Set] | None, assume: Iterable[Boolean]) -> list[Boolean]:
    """Return what the user stated, as conditions."""
    ranges = (read_bounds(interval).inequalities(symbol) for symbol, interval in (parameters or {}).items())
    return [*(inequality for inequalities in ranges for inequality in inequalities), *assume]


def implied(probabilities: Iterable[sympy.Expr], others: Iterable[sympy.Expr] = ()) -> list[Boolean]:
    """Return the conditions that keep probabilities in [0, 1], given their sums, and all values defined."""
    symbolic = {p for p in probabilities if not p.is_Rational and p.free_symbols}
    powers = {power for value in {*symbolic, *others} if not value.is_Rational for power in value.atoms(sympy.Pow)}
    defined = [has_sign(power.base, -1, 1) for power in powers if power.exp < 0]
    return [*(has_sign(p, 0, 1) for p in symbolic), *defined]


def discounting(gamma: sympy.Expr) -> list[Boolean]:
    """Return the range of the discount: [0, 1] for a number, and [0, 1) otherwise."""
    return [has_sign(gamma, 0, 1), has_sign(1 - gamma, *((1,) if gamma.free_symbols else (0, 1)))]


def check_distributions(validator: Validator, distributions: Iterable[Distribution], given: list[Boolean]) -> None:
    """Record each probability that is never in [0, 1], and each sum that is not always 1."""
    distributions = list(distributions)
    every = {p for distribution in distributions for p, _ in distribution.entries if p is not None}
    domain = Domain((), given)
    satisfiable = domain.may()
    consistent = domain.where(*implied([*every, *(1 - p for p in every if p.free_symbols)])).may()
    out_of_range = {
        p
        for p in every
        if (satisfiable and not consistent and not domain.may(has_sign(p, 0, 1), has_sign(1 - p, 0, 1)))
        or (not p.free_symbols and (sign(p) < 0 or sign(1 - p) < 0))
    }
    sums: dict[tuple[sympy.Expr, ...], str] = {}
    for place, entries, likely_cause in distributions:
        for p, path in entries:
            if p in out_of_range:
                never = "never" if p.free_symbols else "not"
                validator.fault(place, f"probability {formula_text(p)} is {never} in [0, 1]", path)
        row = tuple(p for p, _ in entries if p is not None)
        if len(row) == len(entries):
            if row not in sums:
                sums[row] = _fault_in_sum(row, domain)
            if sums[row]:
                validator.fault(place, sums[row] + likely_cause(), entries[0][1] if entries else ())
    if not satisfiable:
        validator.fault("parameters", "no values satisfy the ranges and assumptions together", ("assume",))
    elif not consistent and not out_of_range:
        validator.fault("parameters", "no values keep all the probabilities in [0, 1] at once", ("parameters",))


def _fault_in_sum(row: tuple[sympy.Expr, ...], domain: Domain) -> str:
    total = normal(sympy.Add(*row))
    try:
        if total == 1 or (total.free_symbols and domain.may() and domain.implies(has_sign(total - 1, 0))):
            return ""
    except UndecidedError as error:
        return str(error)
    is_near = total.is_Rational and abs(total - 1) <= _NEARLY_ONE and len(row) > 1
    cure = f"; if these are rounded, {_cure_for_rounding(row)}" if is_near else ""
    return f"probabilities sum to {formula_text(total)}, not 1{cure}"


def _cure_for_rounding(row: tuple[sympy.Expr, ...]) -> str:
    """Name the simple fractions that the row may stand for. Only its writer can tell, so they are not put in."""
    decimals = [Decimal(p.p) / p.q for p in row if p.is_Rational]
    meant = {decimal: _simple_fraction_near(decimal) for decimal in decimals}
    changes = [f"{fraction} for {decimal:f}" for decimal, fraction in meant.items() if fraction != decimal]
    if changes and sum(meant[decimal] for decimal in decimals) == 1:
        return f"write exact fractions such as {names(changes, 4)}"
    return "write exact fractions such as 1/3, or let the largest make up the rest"


def _simple_fraction_near(decimal: Decimal) -> Fraction:
    written, last_digit = Fraction(decimal), Fraction(10) ** int(decimal.as_tuple().exponent)
    simple = (written.limit_denominator(largest) for largest in (10, 100, 1000))
    return next((fraction for fraction in simple if abs(fraction - written) < last_digit), written)


def checked_discount(validator: Validator, discount: sympy.Expr, given: list[Boolean]) -> list[Boolean]:
    conditions = discounting(discount)
    if Domain((), [*given, *conditions]).may():
        return conditions
    where = "never in [0, 1)" if discount.free_symbols else "not in [0, 1]"
    validator.fault("gamma", f"the discount {formula_text(discount)} is {where}", ("gamma",))
    return []
