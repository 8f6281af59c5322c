"""An exam's papers and keys."""

import json

import pytest

from symdp import exam, html
from tests.command import symdp
from tests.teaching.exam_files import AWKWARD, EXAMPLE, machine, written
from tests.tex import compile_latex, pdf_text


@pytest.fixture(scope="module")
def example():
    return exam(EXAMPLE, variants=2)


def test_a_paper_has_its_numbers_and_points_and_only_the_key_has_answers(example):
    papers, key = (" ".join(str(part).split()) for part in (example.papers, example.key))
    for variant in example.variants:
        assert "earns ${r} a day, and each day it wears with probability {p}.".format(**variant.at) in papers
        assert f"Answer: v_*(good) = {variant.answers['q2']}." in key
        assert f"Answer: γ = {variant.answers['q5']} " in key
    assert papers.count("Question 2 (3 points)") == papers.count("10 points in all") == 2
    assert "Answer" not in papers
    assert key.count("Bellman optimality equation") == 4  # for the values, shared by three questions, and over γ
    assert str(example) == f"{example.papers}\n\n{example.key}"


def test_the_command_writes_each_student_a_paper_that_compiles_with_its_text_as_text(tmp_path):
    story = f"title: 'Week 3 & 4'\nstory: '{AWKWARD} pays {{r}}, and $\\gamma^2$ is maths'\n"
    path = written(
        tmp_path, machine(story + "questions: {q1: {ask: v_*, lines: 30}, b_2: {ask: v_pi(good), choices: 3}}")
    )
    (tmp_path / "class.csv").write_text("Name,Email\nA_1 & B,s1@example.edu\nC,s2@example.edu\n")
    run = symdp("exam", path, "--students", tmp_path / "class.csv", "-o", tmp_path / "all.tex")
    assert run.status == 0
    source = (tmp_path / "all.tex").read_text()
    assert r"\input" not in source
    assert r"$\gamma^2$" in source
    compile_latex(source, tmp_path)
    pages = [" ".join(page.split()) for page in pdf_text(tmp_path / "main.pdf").split("\f")]
    assert [page.split(" ", 5)[4] for page in pages[:4]] == ["s1@example.edu"] * 2 + ["s2@example.edu"] * 2
    assert "50% & #1" in pages[0]
    assert pages[4].startswith("Key to Week 3 & 4, s1@example.edu")
    page = html(exam(path))
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert "<b>" not in page


def test_a_question_says_how_it_differs_from_the_story(tmp_path):
    text = (
        "questions: {a: {ask: v_pi(good), gamma: 0.1, at: {c: 7}, tolerance: 1%}, b: {ask: v_*(good), minimize: yes}}"
    )
    paper = " ".join(str(exam(written(tmp_path, machine("notation: puterman\n" + text))).papers).split())
    assert "Here take λ = 1/10 and c = 7. The policy has" in paper
    assert "An answer within 1% counts as right." in paper
    assert "Here minimize the return." in paper


def test_the_answers_as_data(example):
    written_out = json.loads(symdp("exam", EXAMPLE, "--variants", 2, "--format", "json").out)
    assert [entry["answers"]["q2"] for entry in written_out["variants"]] == [
        str(v.answers["q2"]) for v in example.variants
    ]
    rows = symdp("exam", EXAMPLE, "--variants", 2, "--format", "csv").out.splitlines()
    assert rows[0] == "variant,gamma,p,r,w,c,q1,q2,q3,q4,q5"
    assert rows[2].endswith(",{q2},{q3},{q4},{q5}".format(**example.variants[1].answers))


@pytest.mark.parametrize(
    ("flags", "cause"), [(("-o", "a.docx"), "writes no .docx"), (("--part", "key", "-o", "a.xml"), "has no parts")]
)
def test_refusals(flags, cause):
    assert cause in symdp("exam", EXAMPLE, *flags).err


def test_each_kind_of_question_is_worded_and_has_its_answer_in_the_key(tmp_path):
    text = """
models: {loop: left_right, grid: {model: gridworld_5x5, policy: uniform}}
vary: {gamma: [0.8, 0.9]}
variants: 2
students: [s001, s002]
questions: [right is optimal for, equation v_left(top), breakpoints, {ask: v_pi(A), model: grid}, greedy_2(top)]
"""
    made = exam(written(tmp_path, text))
    papers, key = (" ".join(str(part).split()) for part in (made.papers, made.key))
    for words in (
        "Complete, with the values of γ: right is optimal for …",
        "Write the Bellman equation for v_left(top).",
        "Find every value of γ at which the optimal actions change.",
        "The state r0c1 is in row 1 from the top and column 2 from the left.",
        "Model 1 again",
        "Which action is greedy for v_2 in top? greedy_2^*(top) =",
    ):
        assert papers.count(words) == 2
    for words in ("who has which variant", "Answer: 1/2 ≤ γ < 1.", "Answer: v_left(top) = 1 + (", "Answer: γ = 1/2"):
        assert words in key
