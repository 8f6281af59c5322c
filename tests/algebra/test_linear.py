import random

import networkx as nx
import pytest
import sympy
from flint import fmpq, fmpq_mat
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational

from symdp.algebra.linear import krylov, lifting, refinement, series
from symdp.algebra.linear.components import strong_components
from symdp.algebra.linear.elimination import solve_by_elimination
from symdp.algebra.linear.lifting import solve_by_lifting
from symdp.algebra.linear.resolvent import solve_by_resolvent
from symdp.algebra.linear.rows import dense
from symdp.algebra.linear.series import solve_by_series
from symdp.algebra.linear.solving import FixedPoint, solve_fixed_point, solve_linear, solve_rational
from symdp.algebra.numbers.field import Field
from symdp.algebra.numbers.quotient import ONE

z, p, r, e = sympy.symbols("z p r e")


@st.composite
def systems(draw, entries, rights):
    size = draw(st.integers(1, 6))
    row = st.dictionaries(st.integers(0, size - 1), st.sampled_from(entries), max_size=3)
    return [draw(row) for _ in range(size)], [sympy.S(draw(st.sampled_from(rights))) for _ in range(size)]


def identity_minus(field, factor, rows):
    return [
        {j: field.element(int(i == j) - factor * row.get(j, sympy.S.Zero)) for j in {i, *row}}
        for i, row in enumerate(rows)
    ]


RATIONALS = [Rational(1, 3), Rational(1, 4), Rational(2, 7)]


@given(
    systems(RATIONALS, [0, 1, Rational(-5, 2), z**2, 1 / (1 - z)])
    | systems([*RATIONALS, p / 3, (1 - p**2) / 3], [0, 2, r, p * z, r / (2 - p * z)])
    | systems([*RATIONALS, p * e / 3, (1 - e) ** 2 / 3, (1 - p) / 3], [0, 2, r, e])
)
def test_the_three_paths_agree_with_each_other_and_with_sympy(system):
    rows, right = system
    field = Field([z, *right, *(entry for row in rows for entry in row.values())])
    elements = [field.element(value) for value in right]
    sparse = [{j: field.element(entry) for j, entry in row.items()} for row in rows]
    by_resolvent = list(map(field.to_sympy, solve_by_resolvent(field, field.element(z), sparse, elements)))
    by_elimination = solve_by_elimination(field, identity_minus(field, z, rows), elements)
    assert by_resolvent == list(map(field.to_sympy, by_elimination))

    point = {z: Rational(9, 10), p: Rational(2, 5), e: Rational(1, 7)}
    fixed = [{j: entry.xreplace(point) for j, entry in row.items()} for row in rows]
    fixed_right = [value.xreplace(point) for value in right]
    by_numbers = solve_rational(field, identity_minus(field, point[z], fixed), list(map(field.element, fixed_right)))
    matrix = sympy.Matrix(len(rows), len(rows), lambda i, j: int(i == j) - point[z] * fixed[i].get(j, 0))
    expected = list((matrix.inv() * sympy.Matrix(fixed_right)).expand())
    assert list(map(field.to_sympy, by_numbers)) == expected
    assert [value.xreplace(point).expand() for value in by_resolvent] == expected


@pytest.mark.parametrize("rows", [[[1, 2], [2, 4]], [[z, z**2], [1, z]], [[sympy.sqrt(2), 2], [1, sympy.sqrt(2)]]])
def test_singular_systems_are_refused(rows):
    field = Field(sympy.Matrix(rows))
    matrix = [{j: field.element(sympy.S(entry)) for j, entry in enumerate(row)} for row in rows]
    with pytest.raises(ZeroDivisionError):
        solve_linear(field, matrix, [field.element(sympy.S.One)] * 2)


@given(
    st.integers(1, 9).flatmap(lambda n: st.lists(st.sets(st.integers(0, n - 1), max_size=3), min_size=n, max_size=n))
)
def test_components_agree_with_networkx_and_come_in_order(successors):
    blocks = list(strong_components(successors))
    graph = nx.DiGraph(dict(enumerate(successors)))
    assert sorted(blocks) == sorted(map(sorted, nx.strongly_connected_components(graph)))
    position = {i: k for k, block in enumerate(blocks) for i in block}
    assert all(position[j] <= position[i] for i, j in graph.edges)


def random_rows(size, entries, seed):
    """A ring, so that it is one block, with two more entries in each row."""
    dice = random.Random(seed)
    return [{j: dice.choice(entries) for j in ((i + 1) % size, *dice.sample(range(size), 2))} for i in range(size)]


def minus_from_identity(rows):
    return [{j: fmpq(int(i == j)) - row.get(j, 0) for j in {i, *row}} for i, row in enumerate(rows)]


@given(systems([*RATIONALS, Rational(1, 10**40 + 1)], [0, 1, Rational(-5, 2), Rational(10**90, 7)]), st.booleans())
def test_lifting_agrees_with_the_dense_solver(system, refines):
    rows, right = system
    field = Field([])
    matrix, elements = identity_minus(field, Rational(9, 10), rows), list(map(field.element, right))
    with pytest.MonkeyPatch.context() as patch:
        if not refines:
            patch.setattr(refinement, "_LARGEST", 0)
        assert solve_by_lifting(matrix, elements) == solve_rational(field, matrix, elements)


@pytest.mark.parametrize("entries", [[fmpq(1, 3), fmpq(2, 7)], [fmpq(-5), fmpq(1), fmpq(1, 10**20 + 1)]])
def test_lifting_through_rounds_of_elimination(monkeypatch, entries):
    monkeypatch.setattr(refinement, "_LARGEST", 0)
    matrix, right = minus_from_identity(random_rows(90, entries, 1)), [fmpq(k - 9, k % 4 + 1) for k in range(90)]
    assert solve_by_lifting(matrix, right) == dense(matrix).solve(fmpq_mat(90, 1, right)).entries()


@pytest.mark.parametrize("discount", [fmpq(1, 2), fmpq(9, 10), fmpq(9999, 10000)])
@pytest.mark.parametrize("size", [3, 70])
def test_refinement_alone_agrees_with_the_dense_solver(monkeypatch, discount, size):
    rows = random_rows(size, [discount / 3, discount * fmpq(2, 7)], size)
    matrix, right = minus_from_identity(rows), [fmpq(k - 9, k % 4 + 1) for k in range(size)]
    monkeypatch.delattr(lifting, "_invert")
    assert solve_by_lifting(matrix, right) == dense(matrix).solve(fmpq_mat(size, 1, right)).entries()


def test_a_wrong_guess_from_floats_is_thrown_out(monkeypatch):
    matrix, right = minus_from_identity(random_rows(70, [fmpq(1, 4)], 1)), [fmpq(k) for k in range(70)]
    monkeypatch.setattr(lifting, "refined", lambda *arguments: ([1] * 70, 2))
    assert solve_by_lifting(matrix, right) == dense(matrix).solve(fmpq_mat(70, 1, right)).entries()


def test_lifting_stops_early_on_a_short_solution():
    """A fair walk lasts k(n - k) steps."""
    n = 3000
    rows = [{j: fmpq(1, 2) for j in (i - 1, i + 1) if 0 <= j < n - 1} for i in range(n - 1)]
    assert solve_fixed_point(Field([]), ONE, rows, [ONE] * (n - 1)) == [k * (n - k) for k in range(1, n)]


def test_lifting_leaves_a_singular_matrix_to_the_dense_solver():
    rows = [{i: ONE, (i + 1) % 200: -ONE} for i in range(200)]
    assert solve_by_lifting(rows, [ONE] * 200) is None
    with pytest.raises(ZeroDivisionError):
        solve_linear(Field([]), rows, [ONE] * 200)


@given(systems(RATIONALS, [0, 1, Rational(-5, 2), z**2, 1 / (1 - z)]), st.booleans(), st.booleans())
def test_wiedemanns_method_agrees_with_elimination(system, keeps, misled):
    rows, right = system
    field = Field([z])
    elements = [field.element(value) for value in right]
    sparse = [{j: field.element(entry) for j, entry in row.items()} for row in rows]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(krylov, "_DENSE_STEPS_PER_ENTRY", 0)
        patch.setattr(krylov, "_MOST_BYTES_KEPT", 10**9 if keeps else 0)
        if misled:
            patch.setattr(krylov, "from_remainders", lambda remainders: [1, 1])
        else:
            patch.delattr(krylov, "dense")
        found = list(solve_by_resolvent(field, field.element(z), sparse, elements))
    assert found == solve_by_elimination(field, identity_minus(field, z, rows), elements)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "entries",
    [[p / 3, (1 - p) / 3], [p**2 / 7, 1 / (4 + p), Rational(1, 3)], [(1 - p) / 3, (1 - p**2) / 3], [sympy.sqrt(2) / 5]],
)
def test_series_agree_with_elimination(entries, seed):
    field = Field(entries)
    rows = minus_from_identity(random_rows(12, list(map(field.element, entries)), seed))
    right = [field.element(entries[0] ** (k % 4) / (k + 1) - seed / (3 + entries[0])) for k in range(12)]
    assert solve_by_series(field, rows, right) == solve_by_elimination(field, rows, right)


def test_a_wrong_guess_from_series_is_caught(monkeypatch):
    field = Field([p])
    rows = minus_from_identity(random_rows(8, [field.element(p / 3)], 0))
    monkeypatch.setattr(series, "from_remainders", lambda remainders: [1] * 18)
    assert solve_by_series(field, rows, [fmpq(k) for k in range(8)]) is None


def test_one_entry_costs_only_the_blocks_that_it_needs():
    """The second half is singular, so solving it would fail."""
    rows = [{i + 1: fmpq(1, 2)} for i in range(199)] + [{}] + [{i: ONE} for i in range(200, 400)]
    x = FixedPoint(Field([]), ONE, rows, [ONE] * 400)
    assert (x[0], x[199]) == (2 - fmpq(1, 2**199), 1)
    with pytest.raises(ZeroDivisionError):
        x[300]
