import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational

from symdp.errors import LimitError, ModelError
from symdp.model.building.grid import gridworld

p = sympy.Symbol("p")


def outcomes(mdp, state, action):
    return {(to, reward): chance for chance, to, reward in mdp.outcomes(state, action)}


def test_walls_are_not_states_and_cells_are_kept():
    mdp = gridworld("S#\n.T")
    assert dict(mdp.cells) == {"r0c0": (0, 0), "r1c0": (1, 0), "r1c1": (1, 1)}
    assert (mdp.terminal, dict(mdp.start)) == (("r1c1",), {"r0c0": 1})
    assert mdp.actions["r0c0"] == ("up", "down", "left", "right")


@pytest.mark.parametrize("drawing", ["\n  S #\n  . T\n", "S#\r\n.T", ["S#", ".T"], "S\t#\n\n.   T "])
def test_layout_does_not_matter(drawing):
    assert gridworld(drawing) == gridworld("S#\n.T")


def test_each_part_of_a_slip_pays_for_where_it_goes():
    mdp = gridworld([". G .", "# . C", ". S ."], rewards={"G": 5}, cliffs={"C": -9}, bump_reward="b", slip="p")
    assert outcomes(mdp, "r1c1", "up") == {("r0c1", 5): 1 - p, ("r1c1", sympy.Symbol("b")): p / 2, ("r2c1", -9): p / 2}
    assert "r1c2" not in mdp.states


def test_jumps_and_exits_do_not_slip():
    mdp = gridworld("A a +1", jumps={"A": ("a", 10)}, exits={"+1": 1}, slip=0.2)
    assert outcomes(mdp, "r0c0", "left") == {("r0c1", 10): 1}
    assert mdp.actions["r0c2"] == ("exit",)
    assert outcomes(mdp, "r0c2", "exit") == {("done", 1): 1}


def test_the_users_symbols_are_kept():
    slip = sympy.Symbol("epsilon", positive=True)
    assert slip in gridworld("S.T", slip=slip, step_reward="-ε").symbols


def test_several_starts_and_several_arrows_are_uniform():
    mdp = gridworld("S S T", policies={"mixed": "→ <> T"})
    assert dict(mdp.start) == {"r0c0": Rational(1, 2), "r0c1": Rational(1, 2)}
    assert mdp.policies["mixed"] == {"r0c0": "right", "r0c1": {"left": Rational(1, 2), "right": Rational(1, 2)}}


@pytest.mark.parametrize(
    ("drawing", "arguments", "cause"),
    [
        ("..\n.", {}, "row 1 has 1 cells, but row 0 has 2"),
        ("###\n# #", {}, "floor is a dot"),
        ("", {}, "no cells"),
        (None, {}, "expected text"),
        (".X", {}, "'X' has no meaning"),
        (".G", {"rewards": {"g": 1}}, "did you mean 'G'"),
        (".G", {"rewards": {"G": "1,5"}}, "decimal point"),
        (".G", {"rewards": [1]}, "expected a mapping"),
        (".#", {"rewards": {"#": 1}}, "is a wall"),
        (".T", {"exits": {"T": 1}}, "both terminal and exits"),
        ("Aaa", {"jumps": {"A": ("a", 1)}}, "single cell"),
        ("Aa", {"jumps": {"A": "a"}}, "must be a pair"),
        ("A#", {"jumps": {"A": ("a", 1)}}, "no cell of the map is marked 'a'"),
        (".C", {"cliffs": {"C": -1}}, "exactly one S"),
        (".T", {"slip": 2}, "lies in"),
        (".T", {"policies": {"p": ">>>"}}, "rows and columns"),
        (".T", {"policies": {"p": ".T"}}, "r0c0 needs an arrow"),
    ],
)
def test_faults(drawing, arguments, cause):
    with pytest.raises(ModelError, match=cause):
        gridworld(drawing, **arguments)


def test_the_size_is_limited():
    with pytest.raises(LimitError, match="1,000,000 cells"):
        gridworld(["." * 1000] * 1000)


@given(st.lists(st.text(".#T", min_size=3, max_size=3), max_size=3))
def test_transposing_the_map_transposes_the_model(rows):
    rows = ["S..", *rows]
    rules = {"slip": "1/5", "step_reward": -1, "bump_reward": -2}
    first, second = gridworld(rows, **rules), gridworld(["".join(c) for c in zip(*rows, strict=True)], **rules)
    mirror = {"up": "left", "left": "up", "down": "right", "right": "down"}
    mirror |= {state: f"r{column}c{row}" for state, (row, column) in first.cells.items()}
    assert {(mirror[s], mirror[a], mirror[to], *rest) for s, a, to, *rest in first.transitions} == set(
        second.transitions
    )


def test_a_named_policy_may_be_the_uniform_one():
    mdp = gridworld("S . T", policies={"random": "uniform"})
    assert mdp.policies["random"] == mdp.policy("uniform")
