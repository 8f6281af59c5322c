from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import CRootOf, Rational, sqrt

from symdp.algebra.numbers.printing import rounded
from symdp.syntax.reader import read_condition, read_expression
from symdp.typeset.formula.compound import Root
from symdp.typeset.formula.from_sympy import formula, formula_latex, formula_source, formula_text
from symdp.typeset.formula.nodes import Atom, Polynomial
from symdp.typeset.formula.printers import ASCII

gamma, alpha, beta, p, e, x, r_1, r_search, cost = sympy.symbols("gamma alpha beta p e x r_1 r_search cost")
ROOT = CRootOf(9 * x**3 - 9 * x + 2, 2)


@pytest.mark.parametrize(
    ("value", "latex"),
    [
        (-1 / (gamma - 1), r"\frac{1}{1-\gamma}"),
        (1 / (2 - 2 * gamma), r"\frac{1}{2(1-\gamma)}"),
        (sympy.factor(gamma / (1 - gamma**2)), r"\frac{\gamma}{1-\gamma^{2}}"),
        (sympy.factor(10 / (1 - gamma**12)), r"\frac{10}{1-\gamma^{12}}"),
        (
            (alpha * r_1 - 3 * gamma + 1) / sympy.expand((gamma - 1) * (alpha * gamma - beta * gamma - 1)),
            r"\frac{1 - 3\gamma + \alpha r_{1}}{(1-\gamma)(1 - \gamma(\alpha-\beta))}",
        ),
        ((4 - 2 * p) / (p**2 - p), r"-\frac{2(2-p)}{p(1-p)}"),
        (2 - sqrt(2), r"2-\sqrt{2}"),
        (sympy.Symbol("chat") * r_search, r"\mathit{chat}\,r_{\text{search}}"),
        (-sympy.oo, r"-\infty"),
        (sympy.nan, r"\text{no value}"),
        ((gamma >= 0) & (gamma < 1), r"0 \le \gamma < 1"),
        (sympy.Interval.Ropen(0, 1), "[0, 1)"),
        (
            sympy.Piecewise((1, p > 0), (0, True)),
            r"\begin{cases} 1 & \text{if }p > 0 \\ 0 & \text{otherwise} \end{cases}",
        ),
    ],
)
def test_latex(value, latex):
    assert formula_latex(value) == latex


@pytest.mark.parametrize(
    ("value", "plain", "unicode"),
    [
        (1 / (2 * gamma), "1/(2*gamma)", "1/(2γ)"),
        (beta - alpha + 1, "1 - alpha + beta", "1 - α + β"),
        (gamma - 1, "gamma - 1", "γ - 1"),
        ((sqrt(5) - 1) / 2, "(sqrt(5) - 1)/2", "(√5 - 1)/2"),
        (ROOT, "CRootOf(2 - 9*x + 9*x**3, 2)", "the root of 2 - 9x + 9x^3 near 0.861408"),
        (sympy.nan, "nan", "no value"),
        (Fraction(-1, 3), "-1/3", "-1/3"),
        (sympy.Lt(0, p) | sympy.Ne(alpha, 1), "alpha != 1 or p > 0", "α ≠ 1 or p > 0"),
    ],
)
def test_text(value, plain, unicode):
    assert (formula_text(value), formula_text(value, unicode=True)) == (plain, unicode)


ROBOT = (-3 + 3 * beta + beta * r_search + gamma * (3 * alpha * (1 - beta) + r_search * (1 - beta - alpha * beta))) / (
    (1 - gamma) * (1 + gamma * (1 - alpha - beta))
)
fare, rho = sympy.symbols("fare rho")


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (sympy.cancel(ROBOT), "(r_search(β + γ(1 - β - αβ)) - 3(1 - β)(1 - αγ))/((1 - γ)(1 + γ(1 - α - β)))"),
        ((rho - p * rho + gamma * rho + 2 * p * gamma) / (1 - p * gamma), "(ρ(1 - p + γ) + 2γ p)/(1 - γ p)"),
        (p * r_1 + 3 - 3 * p, "3(1 - p) + p r_1"),
        (-3 + 3 * beta, "-3(1 - β)"),
        (alpha + beta - 1, "α + β - 1"),
        (x <= -(1 - 3 * fare) / 24, "x ≤ (3 fare - 1)/24"),
        (1 / (cost - 1), "1/(cost - 1)"),
        (-(80 - 107 * gamma) / (1 - gamma), "(107γ - 80)/(1 - γ)"),
        ((5 * gamma**2 - gamma - 1) / 3, "(5γ^2 - γ - 1)/3"),
        ((43 * gamma - 28 * gamma**2 - 6) / 3, "-(6 - 43γ + 28γ^2)/3"),
        (-(100 - 73 * gamma) / (1 - gamma), "-(100 - 73γ)/(1 - γ)"),
    ],
)
def test_values_are_collected_by_reward_and_lead_with_a_positive_term(value, text):
    assert formula_text(value, unicode=True) == text


def test_a_root_inside_a_formula_is_named_once():
    assert (
        formula_text(ROOT / (1 - ROOT), unicode=True) == "ξ/(1 - ξ), where ξ is the root of 2 - 9x + 9x^3 near 0.861408"
    )


def test_close_roots_are_told_apart():
    polynomial = x**7 - 2 * (1000 * x - 1) ** 2
    assert len({formula_text(CRootOf(polynomial, index), unicode=True) for index in (0, 1)}) == 2


def test_the_discount_may_have_any_name():
    d = sympy.Symbol("d")
    assert ASCII.write(formula(1 / (d * alpha - d * beta - p), d)) == "-1/(p - d*(alpha - beta))"


_leaves = st.sampled_from([gamma, gamma, alpha, beta, p, e, r_1, r_search, cost, sqrt(2)])
_numbers = st.builds(Rational, st.integers(-12, 12), st.integers(1, 4))
values = st.recursive(
    _leaves | _numbers,
    lambda inner: st.one_of(
        st.builds(lambda a, b, c: a + b * c, inner, inner, inner),
        st.builds(lambda a, b: a * (1 - b), inner, inner),
        st.builds(lambda a, b: a / (1 + gamma**3 * b**2), inner, inner),
        st.builds(lambda a, b: a / (b**2 + 2) / p, inner, _leaves),
        st.builds(lambda a, n: a**n, inner, st.integers(2, 3)),
    ),
    max_leaves=8,
)


def same(first, second):
    return sympy.expand(sympy.together(first - second).as_numer_denom()[0]) == 0


@given(values)
def test_printing_then_reading_gives_the_same_value(value):
    assert same(formula(value).value, value)
    for text in (formula_text(value), formula_text(value, unicode=True), formula_latex(value)):
        assert same(read_expression(text), value), text


@pytest.mark.parametrize("value", [ROOT, 1 / (1 - ROOT), 2 ** Rational(2, 3), 1 / sqrt(gamma), sympy.oo, sympy.nan])
def test_algebraic_and_infinite_values_read_back(value):
    assert read_expression(formula_text(value)) == value


def test_conditions_read_back():
    condition = (gamma >= 0) & (gamma < 1) & ((p > 0) | sympy.Ne(alpha, beta))
    for text in (formula_text(condition), formula_text(condition, unicode=True)):
        assert _agree(read_condition(text), condition)
    names = {symbol.name: symbol for symbol in condition.free_symbols}
    assert sympy.sympify(formula_source(condition), names) == condition


def _agree(first, second):
    points = [{gamma: g, p: q, alpha: a, beta: 0} for g in (-1, 0, 1) for q in (0, 1) for a in (0, 1)]
    return all(first.subs(point) == second.subs(point) for point in points)


def test_integers_of_any_length():
    assert formula_text(Rational(10**5000 + 1, 3)) == "1" + "0" * 4999 + "1/3"
    assert formula(sympy.Integer(7**9000)).value == 7**9000


def test_a_huge_power_is_not_multiplied_out():
    assert formula_text(1 + (1 + alpha + beta + p) ** 1000) == "1 + (1 + alpha + beta + p)**1000"
    assert formula_text(1 / (gamma ** (10**9) - 1)) == "-1/(1 - gamma**1000000000)"


def test_degree_400():
    value = sympy.Add(*((3 ** (n + 200) + n) * gamma**n for n in range(401))) / (1 - gamma**400)
    node = formula(value)
    text = ASCII.write(node)
    assert text.endswith("*gamma**400)/(1 - gamma**400)")
    assert node.value.subs(gamma, 2) == value.subs(gamma, 2)


@pytest.mark.parametrize(
    ("value", "places", "text", "exact"),
    [
        (Rational(27, 40), 2, "0.68", False),
        (Rational(-5, 2), 0, "-3", False),
        (Rational(-1, 1000), 2, "0.00", False),
        (Rational(1, 8), 4, "0.1250", True),
        (Rational(1, 2) - Rational(1, 10**40), 0, "0", False),
        (sqrt(2), 30, "1.414213562373095048801688724210", False),
        (-ROOT, 4, "-0.8614", False),
        ((sqrt(2) + 1) * (sqrt(2) - 1) / 2, 0, "1", False),
    ],
)
def test_decimals(value, places, text, exact):
    assert rounded(value, places) == (text, exact)


@pytest.mark.parametrize("value", [gamma, sympy.oo, sympy.nan, CRootOf(x**3 + x + 1, 1), sqrt(1 - sqrt(2))])
def test_only_real_numbers_have_decimals(value):
    assert rounded(value, 3) is None


@given(st.fractions(), st.integers(0, 12))
def test_a_decimal_is_within_half_a_unit(number, places):
    assert abs(Fraction(rounded(Rational(number), places).text) - number) <= Fraction(1, 2 * 10**places)


def test_a_long_polynomial_is_searched_by_its_leaves_and_keeps_its_value():
    x, root = sympy.Symbol("x"), sympy.CRootOf("t**5 - t - 1", 0)
    value = sum((k + 2) * (-x) ** k for k in range(70)) + root * x**70
    node = formula(value)
    assert isinstance(node, Polynomial)
    assert (node.value, {atom.value for atom in node.find(Atom)}) == (value, {x})
    assert [found.value for found in node.find(Root)] == [root]
    assert formula_text(value, unicode=True).count("the root of") == 1
