"""Answers as people write them: those of answers.txt, and what is said of working, rounding and identities."""

from functools import cache
from pathlib import Path

import pytest

from symdp import MDP, ReadError, SymdpError, catalog, check
from symdp.checking.claims import judge_claim
from symdp.checking.rounding import Rules
from symdp.checking.subjects import setting_for

LEFT_RIGHT, GRID = catalog.load("left_right"), catalog.load("gridworld_5x5")
ENTRIES = Path(__file__).with_name("answers.txt").read_text(encoding="utf-8").split("\n@@ ")[1:]


@cache
def setting(model, policy=None, gamma=None, **at):
    return setting_for(None if model == "-" else catalog.load(model), policy, at, gamma)


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: " ".join(entry.split())[:70])
def test_answers(entry):
    header, _, text = entry.rstrip("\n").partition("\n")
    truth, model, *pairs = header.split()
    options = dict(pair.split("=") for pair in pairs)
    expected = {key: options.pop(key) for key in ("line", "slip") if key in options}
    try:
        verdict = judge_claim(setting(model, **options), text, Rules(), diagnoses="slip" in expected)
    except SymdpError as error:
        if truth not in ("error", "unread") or "^" not in str(error):
            raise
    else:
        assert truth in (("right", "unread") if verdict else ("wrong",)), verdict
        assert {key: str(getattr(verdict, key)) for key in expected} == expected
        assert (verdict.line is None) == bool(verdict)


def test_working_has_a_part_for_each_step_and_quotes_the_first_wrong_line():
    lines = [r"v_*(A) &= 10 + \gamma^5 v_*(A) \\", r"&= \frac{10}{1 - \gamma^4} \\", r"&\approx 29.078"]
    verdict = check(GRID, "\n".join([r"\begin{align}", *lines, r"\end{align}"]), gamma="0.9")
    assert [(part.status, part.line, part.slip) for part in verdict.parts] == [
        ("exact", None, None),
        ("wrong", 3, None),
        ("wrong", 4, "carried_forward"),
    ]
    assert verdict.line == 3
    assert r"Line 3, “= \frac{10}{1 - \gamma^4}”" in verdict.explanation


@pytest.mark.parametrize(
    ("second", "slip"),
    [
        ("v(top) = 1/(1 - γ)", "carried_forward"),
        ("(1 - γ) v(top) = 1", "carried_forward"),
        ("v(top) = 1/(1 + γ)", None),
    ],
)
def test_a_wrong_equation_may_be_solved_correctly(second, slip):
    verdict = check(LEFT_RIGHT, f"v(top) = 1 + γ v(top)\n{second}", policy="left")
    assert (verdict.line, verdict.parts[1].slip) == (1, slip)


def test_a_wrong_value_may_be_backed_up_correctly():
    verdict = check(LEFT_RIGHT, "v(l) = 5\nv(top) = 1 + 0.9·5 = 5.5", policy="left", gamma="0.9")
    assert [part.slip for part in verdict.parts[1].parts] == ["carried_forward"] * 2


@pytest.mark.parametrize(
    ("answer", "options", "status"),
    [
        ("10/(1 - 0.59) = 24.39", {}, "rounded"),
        ("10/(1 - 0.59) = 24.39", {"digits": 2}, "wrong"),
        ("10/(1 - 0.59) = 24.39", {"tolerance": "0.01"}, "wrong"),
        ("10 + 0.9·16.0", {"exact": True}, "wrong"),
        ("v(A) = 10 + γ^5 v(A)\nso v(A) = 10/(1 - γ^5)\nv(A) ≈ 24.4", {"exact": True}, "exact"),
        ("1000 (16.0 - 16.0) + 5", {}, "wrong"),
        ("The answer is **24.4**.", {}, "rounded"),
        ("24.419428096993972", {}, "rounded"),
        ("24.419428096994972", {}, "wrong"),
        ("0.0e9", {}, "wrong"),
    ],
)
def test_rounded_working_as_an_answer(answer, options, status):
    verdict = check(GRID, "v_*(A)", answer=answer, gamma="0.9", **options)
    assert verdict.status == status or (status, verdict.status) == ("exact", "rounded")


@pytest.mark.parametrize("answer", ["24.4 or 19.4", "24.4, 19.4", "24.4\n19.4", "not 24.4", "v_*(B) = 19.4", "2\n12.2"])
def test_an_answer_that_hedges_is_not_read(answer):
    with pytest.raises(ReadError):
        check(GRID, "v_*(A)", answer=answer, gamma="0.9")


@pytest.mark.parametrize(
    ("question", "answer", "is_right"),
    [
        ("right is optimal for", "γ ≥ 1/2", True),
        ("right is optimal for", "γ > 0.5 and γ != 0.9", False),
        ("right is optimal for", "2γ ≥ 1, so γ ≥ 1/2", True),
        ("right is optimal for", "Right is optimal when γ ≥ 0.7.", False),
        ("right is optimal iff", "γ > 1/2", False),
        ("left is optimal for", "0 < γ ≤ 1/2", False),
        ("pi_*(top)", "left is optimal if γ ≤ 1/2, and right otherwise", True),
        ("pi_*(top)", "left is optimal if γ ≤ 1/2", False),
        ("v_*(top)", "v(top) = 1/(1 - γ²) for γ ≤ 1/2\nv(top) = 2γ/(1 - γ²) for γ > 1/2", True),
    ],
)
def test_a_question_holds_a_set_to_the_true_one(question, answer, is_right):
    assert bool(check(LEFT_RIGHT, question, answer=answer)) == is_right


@pytest.mark.parametrize(
    ("claim", "slip"),
    [
        ("q_π(s, a) = Σ_{s',r} p(s', r | s, a)[r + v_π(s')]", "gamma_left_out"),
        ("q_*(s, a) = max_{a'} Σ_{s',r} p(s', r | s, a)[r + γ q_*(s', a')]", "max_outside_sum"),
        ("v_π(s) = Σ_a q_π(s, a)", "weights_left_out"),
        ("v_π(s) = q_π(s, a)", "free_index"),
        ("q_*(s, a) = Σ_{s',r} p(s', r | s, a)[r + γ v_*(s)]", "prime"),
        ("q_π(s, a) = Σ_{s',r} p(s', r | s, a) γ v_π(s')", "first_reward_dropped"),
        ("v_π(s) = max_a q_π(s, a)", "max_for_mean"),
        ("π_*(s) = max_a q_*(s, a)", "max_for_argmax"),
        ("G_t = Σ_{k=1}^∞ γ^k R_{t+k}", "first_reward_discounted"),
        ("v_π(s) = R_{t+1} + γ v_π(s)", "expectation_left_out"),
    ],
)
def test_a_wrong_identity_gets_its_slip_and_a_counterexample_to_work_by_hand(claim, slip):
    verdict = check(None, claim)
    assert verdict.slip == slip
    assert "Take γ = 1/2" in verdict.explanation


def test_the_counterexample_can_be_worked_by_hand():
    # q_π(s1, a1) = (0 + 6/2)/2 + (2 + 2/2)/2 = 3, and q_π(s1, a2) = 8 + 2/2 = 9
    explanation = check(None, "v_π(s) = Σ_a q_π(s, a)").explanation
    assert "v_π(s1) = 6, v_π(s2) = 2, q_π(s1, a1) = 3, q_π(s1, a2) = 9" in explanation
    assert "At s = s1 the left side is 6 and the right side is 12." in explanation


def test_a_right_identity_says_on_what_it_was_tested():
    assert "6 exact models" in check(None, "v_*(s) = max_a q_*(s, a)").explanation
    assert check(None, "v_*(s) = min_a q_*(s, a)", minimize=True)
    assert not check(None, "v_*(s) = min_a q_*(s, a)")


def test_checks_follow_the_objective():
    costs = LEFT_RIGHT._changed(objective="minimize")
    assert check(costs, "left is optimal; left is better than right; v_*(top) = 100/19", gamma="0.9")
    assert check(costs, "right is optimal", gamma="0.9", minimize=False)


def test_a_long_value_is_given_as_a_decimal():
    assert len(check(GRID, "v_300(r0c0) = 1", policy="uniform", gamma="0.9").explanation) < 100


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("v(c) = 0.675, which rounds to 0.7", "exact"),
        ("v(c) = 0.675, which rounds to 0.6", "wrong"),
        ("v(c) = 0.675, which is 1 to the nearest whole number", "exact"),
        ("v(c) ≈ 1", "wrong"),
        ("v(s) = 0.675, which rounds to 0.7", "exact"),
    ],
)
def test_a_right_value_may_be_rounded_further_also_beside_an_infinite_one(claim, status):
    rows = [("c", "go", "end", 1, "0.675"), ("c", "stray", "loop", 1, 0), ("loop", "go", "loop", 1, -1)]
    assert check(MDP(rows, terminal=["end"], gamma=1), claim.replace("v(", "v_*(")).status == status


def test_a_name_that_nothing_uses_is_not_the_answer():
    assert check(LEFT_RIGHT, "v_*(top)", answer="x = 1.8\nv(top) = 9.47", gamma="0.9").status == "rounded"
    with pytest.raises(ReadError, match="not the equation"):
        check(LEFT_RIGHT, "equation v_left(top)", answer="x = 1 + γ v(l)")


# Taking a pays x and ends. Taking b is worth 2y: y for ever at γ = 1/2, or y twice at γ = 1
STAY = MDP([("s", "a", "end", 1, "x"), ("s", "b", "s", 1, "y")], terminal=["end"], gamma="1/2")
TWICE = MDP([("s", "a", "end", 1, "x"), ("s", "b", "t", 1, "y"), ("t", "go", "end", 1, "y")], terminal=["end"], gamma=1)


@pytest.mark.parametrize("mdp", [STAY, TWICE])
@pytest.mark.parametrize(
    ("claim", "answer", "is_right"),
    [
        ("v_*(s) = max(x, 2y)", None, True),
        ("v_*(s) = x", None, False),
        ("a is optimal iff x ≥ 2y", None, True),
        ("a is optimal if x > y", None, False),
        ("pi_*(s) = a if x ≥ 2y; b otherwise", None, True),
        ("pi_*(s) = {a, b} iff x = 2y", None, True),
        ("pi_*(s) = {a, b} if x = y", None, False),
        ("a is optimal for", "x > 2y", True),
        ("a is optimal for", "x > 2y + 1", False),
    ],
)
def test_what_is_optimal_over_two_symbols(mdp, claim, answer, is_right):
    assert bool(check(mdp, claim, answer=answer)) == is_right


def test_a_larger_model_refutes_an_optimal_value_at_one_point():
    rows = [row for k in range(8) for row in [(k, "go", k + 1, 1, "x"), (k, "stop", 8, 1, "y")]]
    verdict = check(MDP(rows, terminal=[8], gamma="1/2"), "v_*(7) = min(x, y)")
    assert (verdict.status, verdict.right, len(verdict.point)) == ("wrong", None, 2)
