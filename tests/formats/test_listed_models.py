"""Cassandra's .mdp files and PRISM's explicit ones."""

from pathlib import Path

import pytest
from sympy import Rational

from symdp import MDP, MRP, LimitError, MarkovChain, SymdpError, load, solve
from tests.command import symdp

HELD = Path(__file__).parent / "samples" / "held"
ROOMS = (HELD / "two_rooms.mdp").read_text()
PREAMBLE = "discount: 0.5 values: cost\nstates: a b c\nactions: 1\n"


@pytest.fixture
def read(tmp_path):
    def read(files, **options):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return load(tmp_path / next(iter(files)), **options)

    return read


def test_the_values_of_the_samples():
    assert dict(solve(load(HELD / "two_rooms.mdp")).v) == {"hall": Rational(8, 3), "study": 4}
    coin = load(HELD / "coin.tra")
    assert dict(solve(coin, gamma="1/2").v) == {0: Rational(24, 7), 1: Rational(12, 7), 2: 0}
    assert (coin.actions[0], coin.start) == (("toss", "quit"), {0: 1})


@pytest.mark.parametrize(
    "body",
    [
        "T: 0\n0 .5 .5\n1 0 0\n0 0 1\nR: 0\n9 2 3\n4 9 9\n9 9 0",
        "T:*:a 0 0.5 5e-1 T:0:1 reset # on one line\nT: 0 : c : c 1\nR:0:a 9 2 +3 R: * : b : * 4",
        "T: 0 uniform\nT: * : * : * 0.0\nT: 0 : a : * 0.5\nT: 0 : a : a 0\nT: 0 : b : a 1\nT: 0 : 2\n0 0 1\n"
        "R: 0 : b : a 7\nR: * : * : * : * 4\nR: 0 : * : c 3\nR: 0 : c : * 0\nR: 0 : a : b : * 2",
    ],
)
def test_every_form_of_statement_and_later_ones_override(read, body):
    rows = [("a", 0, "b", "1/2", 2), ("a", 0, "c", "1/2", 3), ("b", 0, "a", 1, 4), ("c", 0, "c", 1, 0)]
    assert read({"m.mdp": f"{PREAMBLE}start: a\n{body}"}) == MDP(rows, gamma="1/2", objective="minimize", start="a")


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("start: 1", {"b": 1}),
        ("start: 0.25 0 0.75", {"a": Rational(1, 4), "c": Rational(3, 4)}),
        ("start: uniform", dict.fromkeys("abc", Rational(1, 3))),
        ("start include: a 2", dict.fromkeys("ac", Rational(1, 2))),
        ("start exclude: a", dict.fromkeys("bc", Rational(1, 2))),
    ],
)
def test_starts(read, line, start):
    assert read({"m.pomdp": f"{PREAMBLE}{line}\nT: * identity"}).start == start


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("actions:", "observations: 2\nactions:", "line 5: this is a POMDP"),
        ("T: move\nuniform", "T: move\n0.5 0.5 1", "line 10: T: expected 4 numbers, not 3"),
        ("T: move\nuniform", "T: move\n0.5 0.5\n0.5 0.4", "line 10: state 'study', action 'move': .* sum to 9/10"),
        ("T: move\nuniform", "", "action 'move': probabilities sum to 0"),
        ("uniform", "unifrom", "line 10: T: expected a number, not 'unifrom'"),
        ("hall : study", "hall : stdy", "line 15: .*did you mean 'study'"),
        ("study : * 3", "study : 0 3", "line 15: .*no observations"),
        ("values: reward", "values: profit", "line 3: .*reward or cost"),
        ("discount: 0.5", "discout: 0.5", "line 2: .*did you mean 'discount'"),
        ("discount: 0.5", "discount: 2", "line 2: .*not in"),
        ("states: hall study", "", "line 7: .*must come before"),
    ],
)
def test_bad_cassandra_files(read, old, new, cause):
    with pytest.raises(SymdpError, match=f"m.mdp.*({cause})"):
        read({"m.mdp": ROOMS.replace(old, new)})


@pytest.mark.parametrize("text", ["states: 999999999999", "states: 100000 actions: 1 T: * uniform"])
def test_a_short_file_cannot_ask_for_a_huge_model(read, text):
    with pytest.raises(LimitError):
        read({"m.mdp": text})


CHAIN = "# Transitions (DTMC)\n3 4\n1 2 1\n0 0 0.3333333333\n0 1 0.6666666667 tick\n2 2 1\n"
LABELS = '0="init" 1="deadlock" 2="goal"\n1: 0\n2: 1 2\n'


def test_a_chain_in_both_forms(read):
    chain = MarkovChain({0: {0: "1/3", 1: "2/3"}, 1: {2: 1}, 2: {2: 1}}, start=0)
    assert read({"m.tra": CHAIN}) == chain
    assert read({"m.tra": "3 4\n0 1/3:0 2/3:1\n1 1:2\n2 1:2"}) == chain
    assert read({"m.tra": "2 3 3\n0 1:1 a\n0 1:0 b\n1 1:1"}).actions == {0: ("a", "b"), 1: (0,)}


def test_state_and_transition_rewards_add_and_labels_name_states(read):
    files = {
        "m.tra": CHAIN,
        "m.srew": '# Reward structure "r"\n3 2\n0 2\n2 9',
        "m.trew": "3 1\n0 1 .5",
        "m.lab": LABELS,
    }
    rows = [(0, 0, "1/3", 2), (0, 1, "2/3", "5/2"), (1, 2, 1, 0)]
    assert read(files, terminal=["goal"]) == MRP(rows, terminal=[2], start=1)


def test_one_of_several_reward_structures(read, tmp_path):
    files = {"m.tra": CHAIN, "m1.srew": "3 1\n1 5", "m2.srew": "3 1\n1 7", "m2.trew": "3 1\n1 2 1"}
    with pytest.raises(SymdpError, match="choose one with --rewards"):
        read(files)
    assert read(files, rewards=tmp_path / "m2.srew").r(1) == 8


def test_a_file_that_is_found_by_its_name_is_an_input_too(read, tmp_path):
    read({"m.tra": CHAIN, "m.lab": LABELS})
    assert "would overwrite" in symdp("chain", tmp_path / "m.tra", "-o", tmp_path / "m.lab").err


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("coin.tra", "2 0 2 1\n", "", "says 5 transitions, but there are 4"),
        ("coin.tra", "0 1 2 1", "0 2 2 1", "line 4: state 0 has a choice 2, but no choice 1"),
        ("coin.tra", "1 0 0 1", "1 0 3 1", "line 5: expected a state from 0 to 2"),
        ("coin.tra", "2 0.5 toss", "2 0.5 spin", "line 3: .*'toss' on line 2"),
        ("coin.tra", "2 0.5 toss", "2 200 toss", "line 2: state 0, action 'toss': .*sum"),
        ("coin.tra", "2 0.5 toss", "2 [0.4,0.6] toss", "line 3: expected a number"),
        ("coin.tra", "3 4 5", "3 four 5", "line 1: expected the numbers of states"),
        ("coin.tra", "3 4 5", "mdp", "line 1: this is Storm's explicit format"),
        ("coin.tra", "3 4 5", "# Transitions (CTMC)\n3 5", "this is a CTMC"),
        ("coin.trew", "0 0 1 6", "0 0 0 6", "line 2: the model has no such transition"),
        ("coin.trew", "0 1 2 2", "0 0 1 2", "line 3: .*a reward already"),
        ("coin.trew", "3 4 2", "4 4 2", "as that of the .tra file"),
    ],
)
def test_bad_explicit_files(read, name, old, new, cause):
    files = {name: (HELD / name).read_text() for name in ("coin.tra", "coin.trew")}
    with pytest.raises(SymdpError, match=f"{name}.*{cause}"):
        read(files | {name: files[name].replace(old, new)})


@pytest.mark.parametrize(
    ("row", "cure"),
    [
        ("0.333333 0.333333 0.333333", "such as 1/3 for 0.333333$"),
        ("0.142857 0.428571 0.428571", "such as 1/7 for 0.142857 and 3/7 for 0.428571$"),
        ("0.25 0.0833333 0.666666", "such as 1/12 for 0.0833333 and 2/3 for 0.666666$"),
        ("0.318427 0.529163 0.152411", "or let the largest make up the rest$"),
    ],
)
def test_a_row_that_was_rounded_to_a_few_digits_is_refused_with_its_cure(read, row, cure):
    moves = "".join(f"0 {to} {p}\n" for to, p in enumerate(row.split()))
    for files in ({"m.mdp": f"{PREAMBLE}T: 0 identity\nT: 0 : a {row}"}, {"m.tra": f"3 3\n{moves}"}):
        with pytest.raises(SymdpError, match=f"line [25]: .* not 1; if these are rounded, .*{cure}"):
            read(files)
