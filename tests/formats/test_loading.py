import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from symdp.errors import LimitError, ModelError, ReadError, SymdpError
from symdp.formats import load
from symdp.model.mdp import MDP
from symdp.model.processes import MRP, MarkovChain
from tests.published import CASES, model

EXAMPLES = Path(__file__).parents[2] / "examples"
YAML = """\
gamma: 0.9
terminal: [01]
transitions:
  - [no, on, 01, 0.1, 1e-3]
  - [no, on, no, 0.9, null_cost]
"""
JSON = """{
  "gamma": 0.9, "start": null,
  "terminal": ["01"],
  "transitions": [
    ["no", "on", "01", 0.1, 1e-3],
    ["no", "on", "no", "9/10", "null_cost"]
  ]
}"""
EXPECTED = MDP(
    [("no", "on", "01", "1/10", "1/1000"), ("no", "on", "no", "9/10", "null_cost")], terminal=["01"], gamma="9/10"
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")

    def read(content, suffix="yaml"):
        file = folder / f"model.{suffix}"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(file)

    return read


@pytest.mark.parametrize(("text", "suffix"), [(YAML, "yaml"), (YAML, "YML"), (JSON, "json"), (JSON, "yaml")])
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-8", "\r")])
def test_scalars_are_text_however_the_file_is_saved(read, text, suffix, encoding, newline):
    assert read(text.replace("\n", newline).encode(encoding), suffix) == EXPECTED


def test_without_libyaml(read, monkeypatch):
    monkeypatch.delattr(yaml, "CBaseLoader", raising=False)
    assert read(YAML) == EXPECTED
    with pytest.raises(ReadError, match="line 1"):
        read("\x07")


@pytest.mark.parametrize("name", CASES)
def test_published_models_are_valid_files(read, name):
    assert read(json.dumps(CASES[name]["model"]), "json") == model(name)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "kind: chain\ntransitions: {a: {a: 50%, b: ½}, b: {a: 1}}",
            MarkovChain({"a": {"a": 0.5, "b": 0.5}, "b": {"a": 1}}),
        ),
        ("kind: MRP\nterminal: b\ntransitions:\n  a: [[1, b, 2]]\n  b:", MRP([("a", "b", 1, 2)], terminal=["b"])),
        ("transitions: {a: {x: &o [[1, a, 2]], y: *o}}", MDP([("a", "x", "a", 1, 2), ("a", "y", "a", 1, 2)])),
        (
            "---\nparameters: {r: [0, 1]}\ntransitions: [[a, x, a, 1, r]]\n---\n",
            MDP([("a", "x", "a", 1, "r")], parameters={"r": "[0, 1]"}),
        ),
    ],
)
def test_other_forms(read, text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("gamma", "discount", r"line 1: unknown key 'discount' \(did you mean 'gamma'"),
        ("terminal", "terminals", "line 2: .*did you mean 'terminal'"),
        ("terminal: [01]", "gamma: 1", "line 2: the key 'gamma' is repeated from line 1"),
        ("gamma: 0.9", "format: 2", "line 1: format: this symdp reads format 1"),
        ("gamma: 0.9", "gamma: 0,9", "line 1: gamma: .*decimal point"),
        ("gamma: 0.9", "gamma:", "line 1: gamma: expected a number, not nothing"),
        ("gamma: 0.9", "kind: pomdp", "line 1: kind: expected mdp, mrp or chain"),
        ("gamma: 0.9", r'gamma: "\frac{1}{2}"', "line 1: .*single quotes"),
        ("gamma: 0.9", r'gamma: "\gamma"', "line 1: .*single quotes"),
        ("gamma: 0.9", "parameters: {p: (0, 1)}", "line 1: .*interval goes in quotes"),
        ("gamma: 0.9", "parameters:\n  p: [0, 1)", "line 2: .*interval or LaTeX in single quotes"),
        ("gamma: 0.9", "gamma: !!python/name:os.getcwd ''", "line 1: .*no tags"),
        ("gamma: 0.9", "gamma: *g", "line 1: the alias"),
        ("gamma: 0.9", "policies:\n  p:\n    no: off", "line 3: .*unknown action 'off'"),
        ("gamma: 0.9", "literal_labels: {states: [no]}", "line 1: .*neither an integer nor a tuple"),
        ("gamma: 0.9", "grid: {map: S.T}", "line 3: transitions: this cannot go beside 'grid'"),
        ("0.1", "0,1", "line 4: .*write 0.5, not 0,5"),
        ("0.1", "0.2", "line [45]: .*sum"),
        ("on, 01", "on, 02", "line 4: .*unknown next state '02'"),
        ("on, 01", "01", "line 4: .*kind: mrp"),
        ("on, 01", "on, [0, 1]", "line 4: .*name of one state, not a list"),
        ("null_cost", "null", "line 5: .*expected a number, not null"),
        ("1e-3]", "1e-3", "line 4: .*close every bracket"),
        ("  - [no, on, no", "\t- [no, on, no", "line 5: .*not tabs"),
        ("terminal", "---\nterminal", "line 3: a second document"),
        ("gamma: 0.9", "start: {no: 0,5, 01: 0,5}", "line 1: .*write 0.5, not 0,5"),
        ("gamma: 0.9", "start: {no: 0,4, 01: 0,6}", "line 1: .*write 0.5, not 0,5"),
        ("gamma: 0.9", "start:\xa0no", "line 1: .*no-break spaces"),
        (YAML, f"```yaml\n{YAML}```", "line 1: .*Markdown fences"),
        (YAML, "# nothing", "the file is empty"),
        (YAML, "gamma: 1", "needs rows"),
        (YAML, "grid:\n  map:\n    S .\n    . T", r"line 2: .*put \| after the colon"),
        (YAML, "grid:\n  map:\n  - S .\n  - # T", "line 4: .*comment"),
        (YAML, "grid:\n  map: S.T\n  rewards:\n    G: 1", "line 4: .*marked 'G'"),
        (YAML, "grid:\n  map: S.T\n  slips: 1", "line 3: .*did you mean 'slip'"),
    ],
)
def test_yaml_errors_give_line_and_cause(read, old, new, message):
    with pytest.raises((ReadError, ModelError), match=message):
        read(YAML.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"no", "9/10"', '"now", "9/10"', "line 6: .*did you mean 'no'"),
        ('"start"', '"gamma"', "line 2: the key 'gamma' is repeated"),
        ('"9/10"', "9/10", "line 6: .*fraction goes in quotes"),
        ('"9/10"', "null", "line 6: .*not nothing"),
        ('cost"]', 'cost"],', "line [67]: .*remove the comma"),
        ('"terminal"', "'terminal'", "line 3: .*double quotes"),
        ("null,", "null, // none", "line 2: .*no comments"),
        ("}", "", "the file ends"),
    ],
)
def test_json_errors_give_line_and_cause(read, old, new, message):
    with pytest.raises((ReadError, ModelError), match=message):
        read(JSON.replace(old, new), "json")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_other_encodings_are_named(read, encoding):
    with pytest.raises(ReadError, match="encoding UTF-8"):
        read((YAML + "# é").encode(encoding))


def test_bad_paths(tmp_path):
    with pytest.raises(ReadError, match="No such file"):
        load(tmp_path / "absent.yaml")
    with pytest.raises(ReadError, match="ends in"):
        load(tmp_path / "model.txt")
    with pytest.raises(ReadError, match=r"save it as \.xlsx"):
        load(tmp_path / "model.ods")


def test_limits(read, monkeypatch):
    for suffix in ("yaml", "json"):
        with pytest.raises(LimitError, match="nesting"):
            read("[" * 100_000 + "]" * 100_000, suffix)
    doubling = "a0: &a0 x\n" + "".join(f"a{k + 1}: &a{k + 1} [*a{k}, *a{k}]\n" for k in range(60))
    with pytest.raises(LimitError, match="aliases"):
        read(doubling)
    monkeypatch.setattr("symdp.formats.disk.MAX_FILE_BYTES", 10)
    with pytest.raises(LimitError, match="bytes"):
        read(YAML)


SAMPLES = [(EXAMPLES / f"{name}.yaml").read_text() for name in ("gambler", "student_mrp", "frozen_lake", "left_right")]


@settings(max_examples=200)
@given(st.sampled_from(SAMPLES), st.randoms(use_true_random=False), st.text("[]{}:,-#'\n 01a*&|", max_size=2))
def test_a_damaged_file_gives_a_model_or_an_error_naming_the_file(read, text, random, inserted):
    start = random.randrange(text.index("\n"), len(text))
    try:
        outcome = read(text[:start] + inserted + text[start + random.randrange(12) :])
    except SymdpError as error:
        outcome = error
    assert isinstance(outcome, MDP) or "model.yaml" in str(outcome)


def test_a_terminal_state_may_be_named_by_its_alias(tmp_path):
    (tmp_path / "m.yaml").write_text("aliases: {goal: t}\ntransitions: [[s, a, t, 1, 1]]")
    assert load(tmp_path / "m.yaml", terminal=["goal"]).terminal == ("t",)
