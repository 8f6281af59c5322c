"""Matrices, records, rewards kept apart and done flags."""

from collections import namedtuple

import numpy as np
import pytest
import sympy
from sympy import Rational

from symdp import MDP, MRP, LimitError, MarkovChain, ModelError, catalog, chain, evaluate, solve
from symdp.model.reading import matrices
from tests.optional import needs

WALK = [[0.5, 0.5, 0], [0.25, 0.5, 0.25], [0, 0.5, 0.5]]
WEATHER = [[0.75, 0.25], [0.5, 0.5]]
SHOP = [
    ("low", "order", "full", 1),
    ("low", "wait", "low", 1),
    ("full", "sell", "low", 0.5),
    ("full", "sell", "full", 0.5),
]


def test_every_spelling_of_a_matrix():
    frame, sparse = needs("pandas").DataFrame(WALK), needs("scipy.sparse")
    spellings = [WALK, tuple(map(tuple, WALK)), np.array(WALK), list(np.array(WALK)), sympy.Matrix(WALK), frame]
    for given in [*spellings, np.array(WALK, "float32"), sparse.csr_matrix(WALK), sparse.coo_array(WALK)]:
        assert MarkovChain(given).P() == sympy.Matrix([[2, 2, 0], [1, 2, 1], [0, 2, 2]]) / 4
    assert chain(MarkovChain(WALK)).stationary == ({0: Rational(1, 4), 1: Rational(1, 2), 2: Rational(1, 4)},)


def test_a_frame_gives_its_labels():
    pandas, labels = needs("pandas"), ["sun", "rain"]
    frame, expected = pandas.DataFrame(WEATHER, index=labels, columns=labels), MarkovChain(WEATHER, states=labels)
    for given in (frame, frame[labels[::-1]], frame.reset_index(), frame.reset_index(drop=True)):
        assert MarkovChain(given) == expected
    assert MRP(frame, pandas.Series({"rain": 0, "sun": 4})) == MRP(WEATHER, [4, 0], states=labels)
    with pytest.raises(ModelError, match="unknown column 'rain'"):
        MarkovChain(frame.rename(columns={"rain": "Rain"}))


@pytest.mark.parametrize(
    ("cells", "terminal", "is_matrix"),
    [
        ([[0, 1, 1], [1, 2, 1], [2, 0, 1]], [], False),
        ([[0, 1, 0.5], [0, 0, 0.5], [1, 0, 1]], [], False),
        ([[0, 1, 0], [0, 0, 1], [1, 0, 0]], [], True),
        ([[0, 1, 0], [0, 0, 1], [0, 1, 0]], [], True),
        ([["1 - p", "p", 0], [0, "1 - q", "q"], [0, 0, 1]], [2], True),
        ([[0.5, 0, 0.5], [0, 0, 0], [0, 1, 0]], [1], True),
    ],
)
def test_what_is_valid_as_rows_stays_rows(cells, terminal, is_matrix):
    mdp = MarkovChain(cells, terminal=terminal)
    if is_matrix:
        assert mdp.states == (0, 1, 2)
        assert [str(p) for p in mdp.P()[0, :]] == [str(p).replace("0.5", "1/2") for p in cells[0]]
    else:
        assert [(row.state, row.next_state) for row in mdp.transitions] == [(s, to) for s, to, _ in cells]
        assert MarkovChain(np.array(cells)) == mdp


def test_a_reward_process_from_a_vector_or_a_matrix(caplog):
    for rewards in ([4, 0], np.array([[4], [0]]), sympy.Matrix([4, 0]), {0: 4}, [[4, 4], [0, 0]]):
        assert evaluate(MRP(WEATHER, rewards), gamma="1/2").v == {0: Rational(48, 7), 1: Rational(16, 7)}
    assert caplog.messages == ["the reward of a state is paid on leaving it"] * 4
    assert MRP(WEATHER, {(0, 1): "c"}).r(0) == sympy.Symbol("c") / 4


def test_rewards_by_state_action_or_transition():
    whole = MDP([(*row, r) for row, r in zip(SHOP, [-1, 0, 6, 6], strict=True)])
    pairs = {"low": {"order": [(1, "full")], "wait": {"low": 1}}, "full": {"sell": {"low": 0.5, "full": 0.5}}}
    frame = needs("pandas").DataFrame({"s": ["low", "full"], "a": ["order", "sell"], "reward": [-1, 6]})
    for transitions in (SHOP, pairs):
        for rewards in (
            {("low", "order"): -1, ("full", "sell"): 6, ("full", "order"): 0},
            {"low": {"order": -1}, "full": 6},
            {("low", "order", "full"): -1, "full": {"sell": {"low": 6, "full": 6}}},
            frame,
            frame.set_index(["s", "a"])["reward"],
        ):
            assert MDP(transitions, rewards=rewards) == whole


def test_russell_and_norvigs_utilities_from_their_shape():
    world = catalog.russell_norvig_4x3_transition_rewards()
    moves = [(world.cells[s], a, world.cells[to], p) for s, a, to, p, _ in world.transitions]
    rewards = dict.fromkeys(world.cells.values(), -0.04) | {(0, 3): 1, (1, 3): -1}
    v = solve(MDP(moves, rewards=rewards, terminal=[(0, 3), (1, 3)]), gamma=1).v
    assert [round(1000 * v[cell]) for cell in [(2, 0), (0, 2), (1, 2), (0, 3), (1, 3)]] == [705, 918, 660, 1000, -1000]


def test_done_belongs_to_the_transition(caplog):
    table = {0: {"right": [(1.0, 1, -1, False)]}, 1: {"right": [(0.5, 0, -1, False), (0.5, np.int64(1), 4, np.True_)]}}
    mdp = MDP(table)
    assert solve(mdp, gamma="1/2").v == {0: Rational(-2, 7), 1: Rational(10, 7), "done": 0}
    assert "lead to 'done' (1 of them)" in caplog.text
    rows = [(0, "right", 1, 1, False), (1, "right", 0, 0.5, False), (1, "right", 1, 0.5, True)]
    assert MDP(rows, rewards={(0, "right"): -1, (1, "right", 0): -1, (1, "right", 1): 4}, states=[0, 1]) == mdp


@pytest.mark.parametrize("rest", [[], [("end", "stay", "end", "1", "0", True)]])
def test_a_state_where_nothing_happens_after_done_is_terminal(rest):
    assert MDP([("s", "go", "end", 1, 2, True), *rest]) == MDP([("s", "go", "end", 1, 2)], terminal=["end"])


@pytest.mark.parametrize(("kind", "middle"), [(MarkovChain, ()), (MDP, (0,))])
def test_as_many_rows_as_fields_are_still_rows(kind, middle):
    count = len(kind._columns) + 1
    rows = [(k, *middle, k + 1, 1, *middle, k == count - 1) for k in range(count)]
    assert kind(rows).terminal == (count,)


def test_a_list_with_both_readings_stays_rows_unless_something_settles_it(caplog):
    thirds = [[1 / 3] * 3] * 3
    assert MarkovChain(thirds, states=[0, 1, 2]) == MarkovChain(np.array(thirds))
    assert MRP(thirds, [0, 0, 0]).states == (0, 1, 2)
    assert not caplog.messages
    assert MarkovChain(thirds).states == (1 / 3,)
    assert "if it is a matrix, give states=" in caplog.text


def test_a_start_may_be_a_vector_unless_it_could_list_the_states():
    pd, P = needs("pandas"), [[0.5, 0.5], [1, 0]]
    for start in ([0.25, 0.75], np.array([0.25, 0.75]), pd.Series({1: 0.75, 0: 0.25})):
        assert MarkovChain(P, start=start).start == {0: Rational(1, 4), 1: Rational(3, 4)}
    assert MarkovChain(P, start=np.array([1, 0])).start == {0: 1}
    with pytest.raises(ModelError, match="expected a state or a mapping"):
        MarkovChain(P, start=[1, 0])


def test_rewards_may_be_a_frame_with_the_states_as_its_index():
    pd = needs("pandas")
    P = pd.DataFrame([[0.5, 0.5], [1, 0]], index=["x", "y"], columns=["x", "y"])
    R = pd.DataFrame([[1, 2], [3, 4]], index=["y", "x"], columns=["y", "x"])
    assert MRP(P, R) == MRP(P, [[4, 3], [2, 1]])
    assert MRP(P, pd.DataFrame({"cost": [1, 2]}, index=["y", "x"])) == MRP(P, [2, 1], objective="minimize")
    assert MDP({"x": {"a": {"x": 1}, "b": {"x": 1}}}, pd.DataFrame({"b": [5], "a": [2]}, index=["x"])).r("x", "b") == 5
    with pytest.raises(ModelError, match="needs the columns state and reward"):
        MRP(P, pd.DataFrame({"place": ["x", "y"], "reward": [1, 2]}))


def test_a_state_entered_without_done_by_plain_outcomes_is_not_taken_for_terminal():
    with pytest.raises(ModelError, match="unknown next state 't'"):
        MDP({"s": {"a": [(1, "t", 0)], "b": [(1, "t", 0, True)]}})


def test_a_matrix_may_have_states_named_like_columns():
    frame = needs("pandas").DataFrame(WALK, index=list("sar"), columns=list("sar"))
    assert MarkovChain(frame) == MarkovChain(frame.reset_index()) == MarkovChain(WALK, states=list("sar"))


def test_records_are_read_by_column_name():
    rows = [
        {"r": 1, "s2": 1, "Action": "go", "prob": 0.25, "s": 0},
        {"r": 0.5, "s2": 0, "Action": "go", "prob": 0.75, "s": 0},
    ]
    frame, expected = (
        needs("pandas").DataFrame(rows),
        MDP([(0, "go", 1, "1/4", 1), (0, "go", 0, "3/4", "1/2")], terminal=[1]),
    )
    tuples = [namedtuple("Row", row)(**row) for row in rows]
    own_names = [namedtuple("Row", "here move there chance gain")(*row) for row in expected.transitions]
    for given in (rows, tuples, own_names, frame, frame.itertuples(), frame.set_index(["s", "Action"])):
        assert MDP(given, terminal=[1]) == expected
    assert MDP(frame.assign(done=[True, False])) == expected
    costs = frame.rename(columns={"r": "cost"})
    assert [MDP(costs, terminal=[1], objective=o).objective for o in (None, "max")] == ["minimize", "maximize"]
    with pytest.raises(ModelError, match="row 2: its 's2' is empty"):
        MDP(frame.assign(s2=[1, None]))


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: MarkovChain(np.array(WEATHER).T), "^transitions: the columns sum to 1, and the rows do not"),
        (lambda: MarkovChain([[0.5, 0.25, 0], [0.5, 0.5, 0.5], [0, 0.25, 0.5]]), "the columns sum to 1"),
        (lambda: MarkovChain([["1 - p", "q"], ["p", "1 - q"]]), "the columns sum to 1"),
        (lambda: MarkovChain([[0.5, 0.4, 0], *WALK[1:]]), "^state 0: probabilities sum to 9/10"),
        (lambda: MarkovChain([("a", "b", 1), ("b", "a", 0.5), ("b", "c", 0.5)]), "unknown next state 'c'"),
        (lambda: MarkovChain(np.ones((2, 4)) / 4), r"is square, .* \(2, 4\)"),
        (lambda: MarkovChain(WALK, states="ab"), "3 different names"),
        (lambda: MarkovChain(WALK, [1, 2, 3]), "use MRP"),
        (lambda: MRP(WALK), r"MRP\(P, R\)"),
        (lambda: MDP(np.array(WALK)), "from_arrays"),
        (lambda: MRP(WALK, [1, 2]), "each of the 3 states"),
        (lambda: MDP(SHOP), "give rewards="),
        (lambda: MarkovChain([[0.5, 0.5], [1]]), "a matrix must be square"),
        (lambda: MDP(needs("pandas").DataFrame(WALK, columns=list("xyz"))), "no column for the state"),
        (lambda: MDP([(k, 0, k, 1) for k in range(4)]), "give rewards="),
        (lambda: MDP({"s": {"a": {"s": 1}}}), "give rewards="),
        (lambda: MDP([("s", "a", "s", 1, 0)], rewards={"s": 1}), "no reward .* beside rewards="),
        (lambda: MDP([("s", "a", "s", 1, 0, 1)]), "expected 5 fields"),
        (lambda: MDP(SHOP, rewards={"ful": 1}), "did you mean 'full'"),
        (lambda: MDP(SHOP, rewards={("ful", "sell"): 1}), "unknown state 'ful'"),
        (lambda: MDP(SHOP, rewards={("full", "order"): 1}), "unknown action 'order'"),
        (lambda: MDP(SHOP, rewards={("full", "sell"): 1, "full": {"sell": 1}}), "given twice"),
        (lambda: MDP(SHOP, rewards={"full": None}), "rewards, 'full': None is not a number"),
        (lambda: MDP(SHOP, rewards=[1, 2]), "expected a mapping"),
        (lambda: MDP([(0, 1, (0, 1), 1), ((0, 1), 1, 0, 1)], rewards={(0, 1): 5}), "could be one state, or"),
        (lambda: MDP([{"state": 0, "action": 0, "next": 0, "chance": 1, "r": 0}]), "no column for the probability"),
        (lambda: MarkovChain([{"s": 0, "a": 0, "sp": 0, "p": 1}]), "only an MDP has actions"),
        (lambda: MDP([("a b", "x", "a b", 0.25, 0), ("A  b", "x", "a b", 0.75, 0)]), "'a b' is not the same as 'A  b'"),
        (lambda: MDP([("s", "Go", "s", 0.25, 0), ("s", "go", "s", 0.75, 0)]), "action 'Go' is not the same as 'go'"),
        (lambda: MDP([("s", "a", "end", 1, 0)], terminal=["end"], objective="least"), "'maximize' or 'minimize'"),
        (lambda: MDP(SHOP, {}, aliases={"low": "l"}), "the alias is the key"),
        (lambda: MDP(SHOP, {}, aliases={"low": "full"}), "already names 'low'"),
    ],
)
def test_faults(build, cause):
    with pytest.raises(ModelError, match=cause):
        build()


def test_too_large_a_matrix_is_refused(monkeypatch):
    monkeypatch.setattr(matrices, "MAX_ARRAY_TRANSITIONS", 6)
    with pytest.raises(LimitError, match="6 transitions"):
        MarkovChain(WALK)


def test_a_reward_that_pandas_holds_twice_is_refused():
    pandas = needs("pandas")
    long = pandas.DataFrame({"s": ["full", "full"], "a": ["sell", "sell"], "reward": [5, 6]})
    wide = pandas.DataFrame({"sell": [5, 6]}, index=["full", "full"])
    for rewards in (long, wide, wide["sell"]):
        with pytest.raises(ModelError, match=r"'full'.*given twice"):
            MDP(SHOP, rewards=rewards)
