from itertools import combinations

import pytest
import sympy
from flint import fmpz_poly
from hypothesis import given
from hypothesis import strategies as st

import symdp
from symdp.algebra.numbers import building
from symdp.algebra.numbers.building import Monomials, Shortcut
from symdp.algebra.numbers.roots import real_roots
from symdp.algebra.signs.bounds import Bounds

x = sympy.Symbol("x")
SHORTCUTS = {name: value for name, value in vars(building).items() if isinstance(value, Shortcut)}
SYMBOLS = [
    (sympy.Symbol("gamma", positive=True), sympy.Symbol("alpha"), kind("r")) for kind in (sympy.Symbol, sympy.Dummy)
]
TERMS = st.dictionaries(
    st.tuples(*[st.integers(0, 3)] * 3), st.sampled_from([-(10**30), -3, -2, -1, 1, 2, 5]), min_size=1, max_size=12
)


def assert_routes_agree(shortcut, *arguments):
    built, ordinary = shortcut.direct(*arguments), shortcut.public(*arguments)
    assert (built, hash(built), built.args) == (ordinary, hash(ordinary), ordinary.args)
    return built


@pytest.mark.parametrize("name", SHORTCUTS)
def test_this_sympy_allows_every_shortcut(name):
    assert SHORTCUTS[name].route is SHORTCUTS[name].direct


def without_a_slot(base):
    return sympy.Basic.__new__(sympy.Pow, base, sympy.Integer(2))


@pytest.mark.parametrize("broken", [lambda base: base**3, lambda base: base._gone(), without_a_slot])
def test_a_shortcut_that_differs_or_fails_gives_way(broken):
    square = Shortcut(broken, lambda base: base**2, lambda route: [route(x)])
    assert square(x + 1) == (x + 1) ** 2
    assert square.route is square.public


def test_answers_are_the_same_by_the_public_routes(monkeypatch):
    def answers():
        rows = [
            ("s", "now", "end", 1, 1),
            ("s", "later", "a", 1, 0),
            ("a", "go", "b", 1, 0),
            ("b", "go", "a", "1/2", 2),
        ]
        mdp = symdp.MDP([*rows, ("b", "go", "end", "1/2", 1)], terminal=["end"])
        mdp_with_root = symdp.MDP([*rows, ("b", "go", "s", "1/2", 1)], terminal=["end"])
        over = symdp.solve_over(mdp_with_root, "gamma")
        assert over.breakpoints[0].has(sympy.CRootOf)
        verdict = symdp.check(mdp, "v_*(s) = max(1, 3*gamma**2/(2 - gamma**2))")
        return dict(symdp.evaluate(mdp, "uniform").v), over.breakpoints, dict(over.v), str(over), verdict.status

    direct = answers()
    for shortcut in SHORTCUTS.values():
        monkeypatch.setitem(vars(shortcut), "route", shortcut.public)
    assert answers() == direct


@given(TERMS, TERMS, st.sampled_from(SYMBOLS))
def test_polynomials_and_their_ratios(top, bottom, symbols):
    parts = [assert_routes_agree(building.polynomial, Monomials(symbols), terms) for terms in (top, bottom)]
    if top != bottom:
        assert_routes_agree(building.ratio, *parts)


@given(st.lists(st.integers(-3, 3) | st.integers(), min_size=1, max_size=12))
def test_polynomials_in_one_symbol(coefficients):
    assert_routes_agree(building.polynomial, Monomials([x]), coefficients)


def test_piecewise():
    assert_routes_agree(building.piecewise, [(x, x < 1), (2 * x, (x >= 1) & (x < 2))])


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=7), st.integers(-3, 3), st.booleans(), st.booleans())
def test_the_ends_of_an_interval(coefficients, whole, low_open, high_open):
    roots = real_roots(fmpz_poly(coefficients) * fmpz_poly([2, -9, 0, 9]) * fmpz_poly([whole, 2]))
    for low, high in combinations([root.to_sympy() for root in roots], 2):
        assert_routes_agree(building.conjunction, Bounds(low, high, low_open, high_open).inequalities(x))


@pytest.mark.parametrize("coefficients", [[9, 0, -9, 2], [1, 0, -9, 27], [1, 0, 0, 0, -1, -1]])
def test_roots(coefficients):
    assert_routes_agree(building.root_of, coefficients, 0)
