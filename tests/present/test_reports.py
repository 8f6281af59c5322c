import csv
import io
import json
import re
import time

import pytest
import sympy

from symdp import MDP, MarkovChain, Policy, SymdpError, catalog, derive, evaluate, finite_horizon, solve, structure
from symdp.syntax.reader import read_expression
from symdp.typeset.display import data, report
from symdp.typeset.document.render import render
from symdp.typeset.document.style import Style

LOOP = MDP(
    [("top", "left", "L", 1, 1), ("top", "right", "R", 1, 0), ("L", "back", "top", 1, 0), ("R", "back", "top", 1, 2)]
)
RETRY = MDP([("s", "try", "done", "p", 1), ("s", "try", "s", "1 - p", 0)], terminal=["done"], gamma=1, start="s")


def shown(thing, format="text", **choices):
    style = Style(**choices)
    return render(report(thing, style), format, style)


def test_an_evaluation_in_text():
    assert str(evaluate(LOOP, {"top": "left"})).splitlines() == [
        "State values under the policy π(top) = left:",
        "",
        "  v_π(top) = 1/(1 - γ^2)",
        "  v_π(L)   = γ/(1 - γ^2)",
        "  v_π(R)   = (2 + γ - 2γ^2)/(1 - γ^2)",
        "",
        "This holds for 0 ≤ γ < 1.",
    ]


def test_decimals_stand_beside_exact_values():
    text = shown(evaluate(LOOP, {"top": "right"}, gamma="0.9"), digits=2, q=True)
    assert "with γ = 9/10" in text
    assert "v_π(top) = 180/19 ≈ 9.47" in text
    assert "q_π(top, right) = 180/19 ≈ 9.47" in text
    assert "= 3/2 = 1.50" in shown(evaluate(MDP([("s", "a", "s", 1, "3/4")], gamma="1/2")), digits=2)


def test_a_grid_shows_the_books_figure():
    lines = shown(evaluate(catalog.load("gridworld_5x5"), "uniform", gamma="0.9"), digits=1).splitlines()
    assert [line.split() for line in lines[-5:]] == [
        ["3.3", "8.8", "4.4", "5.3", "1.5"],
        ["1.5", "3.0", "2.3", "1.9", "0.5"],
        ["0.1", "0.7", "0.7", "0.4", "-0.4"],
        ["-1.0", "-0.4", "-0.4", "-0.6", "-1.2"],
        ["-1.9", "-1.3", "-1.2", "-1.4", "-2.0"],
    ]


def test_conditions_notes_and_missing_values_are_shown():
    assert "This holds for 0 < p ≤ 1." in str(evaluate(RETRY))
    result = evaluate(MDP([("a", "go", "b", 1, 1), ("b", "go", "a", 1, -1), ("c", "go", "c", 1, -1)], gamma=1))
    text = " ".join(shown(result, digits=2).split())
    assert "v_π(a) has no value" in text
    assert "v_π(c) = -∞" in text
    assert all(note in text for note in result.notes)
    assert data(result, Style())["v"] == {"a": "nan", "b": "nan", "c": "-oo"}


@pytest.mark.parametrize("at", [{}, {"alpha": "2 - sqrt(2)"}, {"gamma": "CRootOf(9*x**3 - 9*x + 2, 2)"}])
def test_json_values_read_back_exactly(at):
    result = evaluate(catalog.load("recycling_robot"), "careful", at=at)
    written = json.loads(json.dumps(data(result, Style())))
    names = {symbol.name: symbol for symbol in result.mdp.symbols}
    point = {symbol: sympy.Rational(1, n) for n, symbol in enumerate(names.values(), 3)}
    pairs = [(written["v"][s], value) for s, value in result.v.items()]
    pairs += [(written["q"][s][a], value) for (s, a), value in result.q.items()]
    for text, value in pairs:
        assert text.isascii()
        for read in (read_expression(text, names), sympy.sympify(text, names)):
            assert sympy.expand(sympy.together((read - value).subs(point)).as_numer_denom()[0]) == 0
    assert sympy.sympify(written["conditions"], names) == result.conditions


def test_json_keeps_decimals_apart():
    written = data(evaluate(LOOP, {"top": "right"}, gamma="0.9"), Style(digits=3))
    assert (written["v"]["top"], written["v_decimal"]["top"]) == ("180/19", "9.474")
    assert written["q_decimal"]["top"] == {"left": "8.674", "right": "9.474"}


def test_json_refuses_labels_that_print_alike():
    with pytest.raises(SymdpError, match="1 and '1' have the same text"):
        data(evaluate(MDP([(1, "go", "1", 1, 1), ("1", "go", 1, 1, 0)])), Style())


def test_csv_holds_the_values():
    result = evaluate(LOOP, {"top": "right"}, gamma="0.9")
    assert shown(result, "csv", digits=1).splitlines()[:2] == ["state,v,decimal", "top,180/19,9.5"]
    rows = list(csv.DictReader(io.StringIO(shown(result, "csv", q=True))))
    assert {(row["state"], row["action"]): read_expression(row["q"]) for row in rows} == dict(result.q)


def test_models_and_policies():
    assert str(RETRY).splitlines()[:5] == [
        "A Markov decision process with 2 states and γ = 1.",
        "",
        "  state  action  next state  probability  reward",
        "  s      try     done        p                 1",
        "  s      try     s           1 - p             0",
    ]
    assert MDP([tuple(row.values()) for row in data(LOOP, Style())["transitions"]]) == LOOP
    chain = MarkovChain({"sun": {"sun": "0.9", "rain": "0.1"}, "rain": {"sun": 1}})
    assert shown(chain, "csv").splitlines()[:2] == ["state,next state,probability", "sun,sun,9/10"]
    assert str(Policy({"high": "search"})).split() == ["state", "action", "high", "search"]
    assert data(Policy({0: {"a": "eps", "b": "1 - eps"}}), Style()) == {"0": {"a": "eps", "b": "1 - eps"}}


def test_a_system_shows_its_equations_and_its_matrix():
    result = evaluate(LOOP, {"top": "left"})
    assert "v(top) = 1 + γ v(L)" in str(result.system)
    assert "[ -γ   1  0 ][   v(L) ] = [ 0 ]" in str(result.system)
    assert "q(R, back)    = 2 + γ q(top, left)" in str(result.q_system)
    assert data(result.system, Style())["A"][0] == ["1", "-gamma", "0"]


def test_structure():
    found = structure(RETRY)
    text = str(found)
    assert "The task is episodic: episodes end with probability 1." in text
    assert "Communicating classes: {s}, {done}." in text
    written = json.loads(json.dumps(data(found, Style())))
    assert (written["transient"], written["ends"], written["exceptions"]) == (["s"], True, ["Eq(p, 0)"])
    assert shown(found, "csv").splitlines()[1] == "s,1,yes,no,no,yes,no"


def test_a_large_model_is_abridged_in_a_notebook():
    mdp = MDP([(n, "go", n + 1, 1, 1) for n in range(3000)], terminal=[3000], gamma=1)
    result = evaluate(mdp)
    things = [mdp, result, result.policy, result.system, structure(mdp)]
    start = time.process_time()
    for thing in things:
        assert "more" in thing._repr_markdown_()
        maths = thing._repr_latex_()
        assert maths.startswith("$$\n\\begin{aligned}")
        assert len(maths) < 10_000
    assert time.process_time() - start < 3
    assert "v_π(2999) = 1" in str(result)


def test_actions_are_not_laid_out_on_a_grid_that_is_large_and_nearly_empty():
    moves = [(s, a, t, 1, r) for s in "ab" for a, t, r in (("left", "a", 0), ("right", "b", 1))]
    near, far = (MDP(moves, cells={"a": (0, 0), "b": (k, k)}, gamma="1/2") for k in (1, 300))
    for shown in (lambda mdp: finite_horizon(mdp, horizon=1), lambda mdp: derive(solve(mdp))):
        assert "→" in str(shown(near))
        assert re.search(r"b +right", str(shown(far)))
