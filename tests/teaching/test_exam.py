"""The exam file, and the search for its variants."""

import os
import subprocess
import sys
from collections import Counter
from itertools import product

import pytest
import sympy
from sympy import Rational

import symdp
from symdp import SymdpError, exam
from symdp.teaching.exams.reading import read_plan
from symdp.teaching.exams.searching import closed_forms
from symdp.teaching.exams.searching.search import Search
from symdp.teaching.questions import File
from tests.teaching.exam_files import EXAMPLE, MACHINE, machine, written

TWO = "questions: {q1: v_*(good), q2: pi_*(worn)}\n"


def by_hand(gamma, p, r, w, c):
    """Return what a good machine is worth if a worn one runs on, and if it is repaired."""
    return (r + gamma * p * w / (1 - gamma)) / (1 - gamma * (1 - p)), (r - gamma * p * c) / (
        (1 - gamma) * (1 + gamma * p)
    )


def points(made):
    return [tuple(variant.at.values()) for variant in made.variants]


def every_variant(path):
    return {tuple(variant.at.values()) for variant in Search(read_plan(File.read(path)), 0).variants()}


def test_the_example_meets_its_wishes_and_spreads_the_action():
    made = exam(EXAMPLE)
    for variant in made.variants:
        (gamma, p, r, w, c), answers = variant.at.values(), variant.answers
        run, repair = by_hand(gamma, p, r, w, c)
        assert answers["q1"] == {"good": run, "worn": w / (1 - gamma)}
        assert (answers["q2"], answers["q3"]) == max((run, "run"), (repair, "repair"))
        assert all(value.is_Integer for value in (run, answers["q2"], answers["q4"]))
        assert 0 < answers["q5"] < 1
        assert len(set(by_hand(answers["q5"], p, r, w, c))) == 1
    assert Counter(variant.answers["q3"] for variant in made.variants) == {"run": 3, "repair": 3}


@pytest.mark.parametrize(
    ("want", "holds"),
    [
        ("[whole, unique]", lambda best, tied, r, c: best.q == 1 and not tied),
        ("[v_*(good) > 2r - c]", lambda best, tied, r, c: best > 2 * r - c),
        ("{decimals: 1}", lambda best, tied, r, c: 10 % best.q == 0),
        ("[denominators: 3, r > 3c]", lambda best, tied, r, c: best.q <= 3 and r > 3 * c),
        (
            "['20 < v_*(good) <= 23', q_*(worn, run) != q_*(worn, repair)]",
            lambda best, tied, r, c: 20 < best <= 23 and not tied,
        ),
    ],
)
def test_the_search_finds_just_the_candidates_that_a_loop_does(tmp_path, want, holds):
    path = written(
        tmp_path,
        machine(
            f"want: {want}\nfair: no\n{TWO}", "gamma: 1/2, p: [1/4, 1/2], r: {from: 9, to: 13}, w: [1, 5], c: [1, 4]"
        ),
    )
    every = product([sympy.S.Half], [Rational(1, 4), sympy.S.Half], range(9, 14), (1, 5), (1, 4))
    good = {x for x in every if holds(max(by_hand(*x)), len(set(by_hand(*x))) == 1, x[2], x[4])}
    assert every_variant(path) == good != set()


@pytest.mark.parametrize("gamma", ["[0, 0.5, 1]", "1"])
def test_the_formulas_agree_with_solving_each_candidate(tmp_path, monkeypatch, gamma):
    vary = f"vary:\n  gamma: {gamma}\n  r(old, keep): [0, 5]\n  r(old, swap): [0, 2]\n  p(old | new, keep): [0.5, 1]\n"
    path = written(
        tmp_path, f"model: car.yaml\n{vary}want: unique\nquestions: {{a: v_*(new), b: q_*, c: v_uniform(old)}}"
    )

    with_formulas = every_variant(path)
    monkeypatch.setattr(closed_forms, "_MOST_STATES_IN_TWO_SYMBOLS", 0)
    assert every_variant(path) == with_formulas != set()


def test_no_slip_gives_the_right_answer(tmp_path):
    # At γ = 0 the first reward is the value, and at x = 0 or 1 a sign or a state may be mistaken for free
    loop = "transitions: [[a, go, b, 1, x], [b, go, a, 1, 1]]"
    text = "model: loop.yaml\nvary: {gamma: [0, 1/2], x: [-1/2, 1, 3, 4]}\nquestions: {q: v(a)}\n"
    assert set(points(exam(written(tmp_path, text, loop=loop), variants=2))) == {(sympy.S.Half, 3), (sympy.S.Half, 4)}
    with pytest.raises(SymdpError, match="6 of them, is the rule that no slip"):
        exam(tmp_path / "exam.yaml", variants=3)
    assert len(exam(written(tmp_path, text + "fair: false", loop=loop), variants=8).variants) == 8


def test_a_slip_that_is_right_whatever_the_numbers_rules_nothing_out(tmp_path):
    text = "model: left_right\nvary: {gamma: [1/4, 3/4]}\nquestions: {q: v_*(top)}"  # going right pays 0 at first
    assert {v.answers["q"] for v in exam(written(tmp_path, text), variants=2).variants} == {
        Rational(16, 15),
        Rational(24, 7),
    }


def test_too_few_names_the_wish_that_rules_out_most(tmp_path):
    with pytest.raises(SymdpError, match=r"found 0 variants.*264 of them, is the wish 'r > 100'"):
        exam(written(tmp_path, machine(f"want: [whole, r > 100]\nfair: no\n{TWO}")))


def test_a_breakpoint_is_inside_the_range(tmp_path):
    fork = "transitions: [[s, now, end, 1, 4], [s, wait, t, 1, 0], [t, go, end, 1, x]]\nterminal: [end]\ngamma: 0.9"
    path = written(
        tmp_path, "model: fork.yaml\nvary: {x: [3, 4, 5, 8]}\nwant: breakpoint\nquestions: {q: pi_*(s)}", fork=fork
    )
    assert set(points(exam(path, variants=2))) == {(5,), (8,)}
    with pytest.raises(SymdpError, match="2 of them, is the wish 'breakpoint'"):
        exam(path, variants=3)


def test_a_numeric_model_varies_and_keeps_its_objective(tmp_path):
    text = """
model: car.yaml
story: It costs {r(old, keep)}, and ages with {p} or {p:%}, else {1 - p}.
vary:
  gamma: [0.5, 0.8]
  r(old, keep): {from: 3, to: 9}
  cost 12: [30]
  p: {for: "p(old | new, keep)", from: 0.2, to: 0.4, step: 0.2}
questions:
  a: {ask: q_*(old, swap)}
  b: {ask: v_*(new), gamma: 1/4}
  c: {answer: 1/p}
"""
    made = exam(written(tmp_path, text), variants=4)
    for variant in made.variants:
        gamma, cost, _, p = variant.at.values()
        rows = [("new", "keep", "new", 1 - p, 1), ("new", "keep", "old", p, 1), ("new", "sell", "sold", 1, 30)]
        rows += [("old", "keep", "old", 0.5, cost), ("old", "keep", "sold", 0.5, cost), ("old", "swap", "new", 1, 2)]
        car = symdp.MDP(rows, terminal=["sold"])
        least, later = (symdp.solve(car, gamma=rate, minimize=True) for rate in (gamma, "1/4"))
        assert variant.answers == {"a": least.q["old", "swap"], "b": later.v["new"], "c": 1 / p}
        assert f"It costs {cost}, and ages with {float(p)} or {100 * p}%, else {float(1 - p)}." in str(made.papers)
    assert list(made.variants[0].at) == ["gamma", "r(old, keep)", "cost 12", "p"]


def test_several_models_and_every_kind_of_answer_is_one_that_the_checker_accepts(tmp_path):
    text = """
models:
  loops: {model: left_right, policy: {top: {left: 1/4, right: 3/4}}}
  car: car.yaml
vary: {gamma: [0.6, 0.7]}
questions:
  a: v_pi
  b: equation v_*(top)
  c: right is optimal for
  d: breakpoints
  e: {ask: v_left(top), free: gamma}
  f: {ask: pi_*, model: car}
  g: {ask: pi_*(r1c1), model: gridworld_4x4}
"""
    (variant,) = exam(written(tmp_path, text)).variants
    gamma, answers = sympy.Symbol("gamma"), variant.answers
    assert (answers["d"], answers["e"], set(answers["g"])) == ((sympy.S.Half,), 1 / (1 - gamma**2), {"up", "left"})
    marks = symdp.grade(tmp_path / "exam.yaml", {"s": dict(answers)}).marks["s"]
    assert {name: mark.explanation for name, mark in marks.items() if mark.status != "exact"} == {}


def test_a_seed_fixes_the_variants_in_any_process_and_more_keep_the_first(tmp_path):
    path = written(tmp_path, machine(f"want: whole\nseed: 4\nvariants: 3\n{TWO}"))
    assert points(exam(path)) == points(exam(path, variants=6, seed=4))[:3] != points(exam(path, seed=5))
    script = "import sys, symdp; made = symdp.exam(sys.argv[1]); print(made.variants, made.variant('s7').number)"
    done = subprocess.run(
        [sys.executable, "-c", script, path],
        env=os.environ | {"PYTHONHASHSEED": "7"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout == f"{exam(path).variants} {exam(path).variant('s7').number}\n"


@pytest.mark.parametrize("variants", [None, 5])
def test_a_students_variant_does_not_depend_on_the_roster(tmp_path, variants):
    path, ids = written(tmp_path, machine(f"want: unique\n{TWO}")), [f"s{k}@example.edu" for k in range(30)]
    whole, few = (exam(path, variants=variants, students=some) for some in (ids, ids[:-4:-1]))
    assert [few.variant(f" {student.upper()}") for student in ids] == list(map(whole.variant, ids))
    assert len(set(map(whole.variant, ids))) >= (variants or 25)
    assert min(Counter(whole.variant(student).answers["q2"] for student in ids).values()) >= 8


def test_any_id_on_the_roster_finds_the_student(tmp_path):
    (tmp_path / "class.csv").write_text("Name,ID number,Email address\nA,17,s1@example.edu\nB,18,s2@example.edu\n")
    made = exam(written(tmp_path, machine(f"students: class.csv\n{TWO}")))
    assert made.variant(17) == made.variant("s1@example.edu") != made.variant(18)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("title:", "titel:", 1, "did you mean 'title'"),
        ("machine.yaml", "machin.yaml", 3, "cannot read"),
        ("machine.yaml", "left_rihgt", 3, "did you mean 'left_right'"),
        ("policy: never", "policy: newer", 4, "did you mean 'never'"),
        ("policy: never", "gamma: 0.9", 4, "gamma is set here, and under vary too"),
        ("${w}", "${ww}", 5, "unknown symbol 'ww'"),
        ("1/5, 1/4", "1/5, 5/4", 11, "p = 5/4: outside the model's range"),
        ("1/5, 1/4", "1/5, x", 11, "expected a number"),
        ("from: 6, to: 30", "from: 6, to: 3", 12, "from 6 is above to 3"),
        ("to: 30", "to: 3e9", 12, "past the limit"),
        ("  c: {", "  r(worn, mend): [1]\n  c: {", 14, "unknown action 'mend'"),
        ("  c: {", "  z: [1]\n  c: {", 14, "unknown symbol 'z'"),
        ("[whole,", "[hole,", 15, "did you mean 'whole'"),
        ("[whole,", "[v_*(god) > 3,", 15, "did you mean 'good'"),
        ("variants: 6", "variants: 0", 16, "from 1 to 1,000"),
        ("v_*(good)", "v_*(god)", 20, "question 'q2'.*did you mean 'good'"),
        ("at best?", "at best, in dollars?", 20, "text with a comma goes in quotes"),
        ("choices: 4, points: 1", "points: -1", 22, "expected 0 or more"),
        ("digits: 2", "digits: 2, exact: yes", 23, "only one of"),
    ],
)
def test_a_fault_is_told_with_its_line(tmp_path, old, new, line, cause):
    kept = EXAMPLE.read_text().split("credit:")[0]
    assert old in kept
    with pytest.raises(SymdpError, match=rf"exam\.yaml, line {line}: .*{cause}"):
        exam(written(tmp_path, kept.replace(old, new, 1)))


@pytest.mark.parametrize(
    ("path", "options", "cause"),
    [
        (MACHINE, {}, "not an exam"),
        (EXAMPLE, {"variants": True}, "variants: expected"),
        (EXAMPLE, {"seed": -1}, "seed: expected"),
        (EXAMPLE, {"students": ["a", "A "]}, "twice"),
        (symdp.catalog.left_right(), {}, "expected the path"),
    ],
)
def test_refusals(path, options, cause):
    with pytest.raises(SymdpError, match=cause):
        exam(path, **options)
