import re
import signal
import subprocess
import sys

import pytest
from typer.main import get_command

from symdp.cli.app import application
from tests.command import symdp

COMMANDS = get_command(application()).commands
INPUTS = {
    "own.yaml": "gamma: 1/2\ntransitions: [[s, a, s, 1, 1]]\n",
    "policy.json": '{"s": "a"}',
    "values.csv": "state,v\ns,1\n",
    "episodes.txt": "s, a, 1, end\n",
    "answers.csv": "student,v_*(s)\ns001,2\n",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name, text in INPUTS.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "soft.txt").symlink_to("own.yaml")
    (tmp_path / "hard.txt").hardlink_to("own.yaml")
    return tmp_path


def test_the_help_lists_each_command_under_a_job_on_one_whole_line():
    listed = symdp("--help").out.partition("Main commands:\n")[2]
    lines = [line for line in listed.splitlines() if line.startswith(" ")]
    assert [re.fullmatch(r"  ([a-z-]+) +[A-Z].*[^.]\.", line)[1] for line in lines] == list(COMMANDS)
    assert lines[0].split()[0] == "evaluate"
    assert "Teaching:" in listed


@pytest.mark.parametrize(
    "line",
    [
        "solve own.yaml -o own.yaml --format text",
        "solve own.yaml -o soft.txt",
        "solve ~/own.yaml -o ./hard.txt",
        "draw own.yaml -o ~/own.yaml --format svg",
        "convert own.yaml -o own.yaml",
        "rewrite own.yaml --continuing --save own.yaml -o new.txt",
        "change-rewards own.yaml --add 1 --save new.yaml -o soft.txt",
        "evaluate own.yaml --policy policy.json -o policy.json",
        "greedy-loss own.yaml --values values.csv -o values.csv",
        "estimate episodes.txt -o episodes.txt",
        "grade own.yaml answers.csv -o answers.csv",
        "rewrite own.yaml --continuing --save new.json -o ./new.json",
    ],
)
def test_no_command_writes_over_an_input_or_another_output(folder, line):
    done = symdp(*line.split())
    assert (done.status, done.out) == (2, "")
    assert "would overwrite" in done.err
    assert {name: (folder / name).read_text() for name in INPUTS} == INPUTS
    assert not list(folder.glob("new.*"))


@pytest.mark.parametrize(
    "line",
    [
        "rewrite own.yaml --continuing -o new.txt --save new.foo",
        "change-rewards own.yaml --add 1 -o new.txt --save new.foo",
    ],
)
def test_nothing_is_written_if_the_model_cannot_be_saved(folder, line):
    assert symdp(*line.split()).status == 2
    assert not list(folder.glob("new.*"))


@pytest.mark.parametrize(
    ("line", "name", "text"),
    [
        ("iterate own.yaml --initial", "v.csv", "state,v,w\ns,n/a,1"),
        ("iterate own.yaml --initial", "v.csv", "state,v\ns,"),
        ("iterate own.yaml --initial", "v.yaml", "\ns: 3-Jan"),
        ("iterate own.yaml --initial", "v.json", '\n{"s": true}'),
        ("evaluate own.yaml --policy", "pi.yaml", "\ns: {a: null}"),
        ("estimate", "seen.csv", "episode,state,action,reward\n1,s,a,NA\n1,t,,"),
    ],
)
def test_a_missing_number_or_a_date_in_a_file_is_not_taken_for_symbols(folder, line, name, text):
    (folder / name).write_text(text)
    done = symdp(*line.split(), name)
    assert done.status == 2
    assert re.search(f"{name}, line 2: .*(expected a number, not|is a date|has no number)", done.err)


@pytest.mark.parametrize(
    ("line", "clean", "saved"),
    [
        ("iterate ends.yaml --gamma 1 --initial", "state,v\ns,3", ",state,v,,\n0,s,3,,\n1,end,NA,,"),
        ("evaluate ends.yaml --policy", "state,a,b\ns,0,1", "state,a,b\ns,-,1\nend,-,-"),
        ("estimate", "episode,state,action,reward\n1,s,a,2\n1,t,,", "episode,state,action,reward\n1,s,a,2\n1,t,NA,NA"),
    ],
)
def test_blank_columns_and_marks_for_an_empty_cell_change_nothing(folder, line, clean, saved):
    (folder / "ends.yaml").write_text("terminal: [end]\ntransitions: [[s, a, s, 1, 1], [s, b, end, 1, 2]]")
    (folder / "clean.csv").write_text(clean)
    (folder / "saved.csv").write_text(saved)
    done = symdp(*line.split(), "saved.csv")
    assert (done.status, done.out) == (0, symdp(*line.split(), "clean.csv").out)


@pytest.mark.parametrize("ending", [".docx", ".XML", ".ipynb", ".yaml", ".png"])
def test_an_ending_that_names_another_format_is_refused_unless_the_format_is_given(folder, ending):
    refused = symdp("solve", "own.yaml", "-o", f"notes{ending}")
    assert refused.status == 2
    assert all(ours in refused.err for ours in (".tex", ".md", ".pdf", ".json", ".csv"))
    assert not list(folder.glob("notes*"))
    assert symdp("solve", "own.yaml", "-o", f"notes{ending}", "--format", "text").status == 0
    assert (folder / f"notes{ending}").read_text(encoding="utf-8") == symdp("solve", "own.yaml").out


@pytest.mark.parametrize("name", ["notes", "notes.log", "gamma_0.9"])
def test_any_other_ending_gets_text(folder, name):
    symdp("solve", "own.yaml", "-o", name)
    assert (folder / name).read_text(encoding="utf-8") == symdp("solve", "own.yaml").out


def test_an_unknown_format_gets_a_suggestion():
    assert "did you mean 'latex'" in symdp("solve", "left_right", "--format", "latx").err


def test_a_missing_argument_is_named():
    done = symdp("evaluate")
    assert done.status == 2
    assert "MODEL" in done.err


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_during_start_up_prints_nothing():
    interrupted = """
import runpy, signal, sys
slow = ("sympy", "typer")
sys.addaudithook(lambda event, args: event == "import" and args[0].startswith(slow) and signal.raise_signal(2))
runpy.run_module("symdp", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", interrupted, "solve", "left_right"], capture_output=True)
    assert (done.returncode, done.stderr) == (-signal.SIGINT, b"")


def test_long_work_says_which_symbols_to_fix(monkeypatch):
    class AtOnce:
        def __init__(self, seconds, function, arguments):
            self.start, self.cancel = lambda: function(*arguments), lambda: None

    monkeypatch.setattr("symdp.cli.plumbing.progress.threading.Timer", AtOnce)
    evaluate = ("evaluate", "left_right", "--policy", "left")
    assert "still working, in gamma; --gamma VALUE makes this quicker" in symdp(*evaluate).err
    assert "still working" not in symdp(*evaluate, "--gamma", "1").err
