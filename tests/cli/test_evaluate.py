import json
import os
import subprocess
import sys

import pytest

from symdp import catalog
from tests.command import symdp
from tests.published import value

LEFT = ("evaluate", "left_right", "--policy", "left")


def test_json_holds_exact_values():
    run = symdp(*LEFT, "--format", "json")
    assert (run.status, run.err) == (0, "")
    assert value(json.loads(run.out)["v"]["top"]) == value("1/(1 - gamma**2)")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--gamma", "0.9", "--digits", "2"], "100/19 ≈ 5.26"),
        (["--at", "γ=9/10", "--format", "csv"], "top,100/19"),
        (["--format", "latex"], r"\frac{1}{1-\gamma^{2}}"),
        (["--format", "markdown"], "$$"),
        (["--document"], r"\begin{document}"),
    ],
)
def test_formats(flags, expected):
    assert expected in symdp(*LEFT, *flags).out


def test_a_files_ending_chooses_the_format(tmp_path):
    assert symdp(*LEFT, "-o", tmp_path / "v.tex") == (0, "", "")
    assert (tmp_path / "v.tex").read_text(encoding="utf-8") == symdp(*LEFT, "--format", "latex").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", "recyling_robot"], "did you mean 'recycling_robot'"),
        (["evaluate", "missing.yaml"], "missing.yaml"),
        (["evaluate", "left_right"], "give a policy"),
        ([*LEFT, "--at", "gamma"], "NAME=VALUE"),
        ([*LEFT, "--at", "a=1,b=2"], "one --at for each name"),
        (["derive", "left_right", "--policy", "left", "--maximize"], "--maximize needs --optimal"),
        (["check", "--against", "1", "1", "--maximize"], "without a model"),
        (["solve", "left_right", "--over", "", "--gamma", "1/2", "--between", "0", "1"], "name it with --over"),
        ([*LEFT, "--gamma", "2"], "not in [0, 1]"),
        ([*LEFT, "--document", "--format", "json"], "--document"),
        ([*LEFT, "--format", "pdf"], "--format"),
    ],
)
def test_bad_input_exits_with_2_and_leaves_the_output_alone(arguments, message, tmp_path):
    target = tmp_path / "kept.txt"
    target.write_text("kept")
    run = symdp(*arguments, "-o", target)
    assert (run.status, run.out, target.read_text()) == (2, "", "kept")
    assert message in run.err


def test_inspect_derive_and_models():
    assert json.loads(symdp("inspect", "racing_car", "--format", "json").out)["every_policy_ends"] is False
    assert r"\frac{1}{1-\gamma^{2}}" in symdp("derive", *LEFT[1:], "--format", "latex").out
    assert [line.split()[0] for line in symdp("models").out.splitlines()] == list(catalog.names())


def test_a_real_process_prints_greek_in_any_locale_and_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "symdp", "evaluate", "recycling_robot", "--policy", "careful"]
    done = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "γ" in done.stdout.decode()
    imported = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert "sympy" in imported
    assert imported.isdisjoint({"z3", "networkx", "numpy", "matplotlib", "rich"})
