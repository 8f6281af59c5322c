"""Models and policies in CSV and TSV, as people save them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

from symdp import MDP, MRP, LimitError, MarkovChain, SymdpError, load, save
from symdp.formats.tables import spreadsheet
from tests.command import symdp
from tests.formats.strategies import models

CLEAN = """\
state,action,next_state,probability,reward
open,stock,open,0.75,2.5
open,stock,closed,0.25,0
open,sell,closed,1,-6
"""
SHOP = MDP(
    [("open", "stock", "open", "3/4", "5/2"), ("open", "stock", "closed", "1/4", 0), ("open", "sell", "closed", 1, -6)],
    terminal=["closed"],
)
HEADER, BODY = CLEAN.split("\n", 1)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "model.csv"

    def read(text, terminal=("closed",)):
        path.write_bytes(text.encode())
        return load(path, terminal=terminal)

    return read


VARIANTS = {
    "clean": CLEAN,
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("0.75", '"0,75"').replace("0.25", '"0,25"').replace("2.5", '"2,5"'),
    "percentages": CLEAN.replace("0.75", "75%").replace("0.25", "25 %"),
    "percent in the title": CLEAN.replace("probability", "p (%)").replace("0.", "").replace(",1,", ",100,"),
    "a title and blank rows": "The shop, week 3\n,,,,\n\n" + CLEAN.replace("\n", "\n,,,,\n"),
    "stray spaces": CLEAN.replace(",", " ,\xa0").replace("\n", " \n"),
    "Markdown fences": f"```csv\n{CLEAN}```\n",
    "short names": "S,A,S',P,R\n" + BODY,
    "the book's names": "s,a,s′,p(s'|s,a),r(s,a,s')\n" + BODY,
    "reversed columns": "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.splitlines()),
    "more columns": "\n".join(f"{k or ''},{line},x" for k, line in enumerate(CLEAN.splitlines())),
    "marked as text": CLEAN.replace("0.75", "'3/4").replace("0.25", '="1/4"').replace("-6", "−6"),
    "the header again": CLEAN + HEADER,
}


@pytest.mark.parametrize("text", VARIANTS.values(), ids=VARIANTS)
def test_variants_give_the_same_model(read, text):
    assert read(text) == SHOP


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.25", "4-Jan", "line 3: .*a date.*format the column as text"),
        ("0.25", "01/04/2026", "line 3: .*a date"),
        ("2.5", "2026-05-02", "line 2: .*a date"),
        ("0.25", "46026", "line 3: .*day number of a date"),
        ("0.25", "0.24", "line 2: .*sum to 99/100.*exact fractions"),
        ("0.25", "0,25", "line 3: .*write 0.5, not 0,5"),
        ("2.5", '"2,500"', "line 2: .*two ways"),
        ("2.5", "#DIV/0!", "line 2: .*error mark"),
        ("2.5", "", "line 2: .*an empty cell"),
        ("-6", "(6)", "line 4: .*negative"),
        ("open,stock,closed", "Open,stock,closed", "line 2: .*'Open'"),
        ("open,stock,closed", "open,st ock,closed", "line 2: .*'st ock'"),
        ("open,sell", ",sell", "line 4: .*state is empty"),
        ("open,sell", '"open,sell', "line 4: .*never closed"),
        ("reward", "payoff", "line 1: .*no column for the reward.*'payoff'"),
        ("action", "s", "line 1: .*both name the state"),
        (HEADER, "", "no header"),
    ],
)
def test_errors_give_line_and_cause(read, old, new, message):
    with pytest.raises(SymdpError, match=message):
        read(CLEAN.replace(old, new))


def test_terminal_states(read):
    with pytest.raises(SymdpError, match="--terminal"):
        read(CLEAN, ())
    with pytest.raises(SymdpError, match="did you mean 'closed'"):
        read(CLEAN, ["close"])


def test_done_belongs_to_the_transition(read):
    rows = "s,a,s',p,r,done\na,go,b,1/2,1,FALSE\na,go,b,1/2,2,TRUE\nb,go,c,1,3,1\nc,go,c,1,0,yes\n"
    mdp = read(rows, ())
    assert set(mdp.terminal) == {"c", "done"}
    assert mdp.outcomes("a") == ((Rational(1, 2), "b", 1), (Rational(1, 2), "done", 2))


def test_costs(read, tmp_path, caplog):
    costs = read(CLEAN.replace("reward", "Cost (€)"))
    assert (costs.objective, costs.transitions) == ("minimize", SHOP.transitions)
    save(costs, tmp_path / "costs.csv")
    assert load(tmp_path / "costs.csv") == costs
    assert read(f"{HEADER},cost\n" + BODY.replace("\n", ",9\n")) == SHOP
    assert "'cost' is not read" in caplog.text


def test_a_long_table_reports_progress(read, caplog, monkeypatch):
    monkeypatch.setattr("symdp.model.notes._ITEMS_TO_A_REPORT", 2)
    with caplog.at_level("INFO", "symdp"):
        read(CLEAN)
    assert "reading row 2 of 3" in caplog.text


def test_processes_without_choices(read):
    assert read("s,s',p,r\na,a,1,2", ()) == MRP([("a", "a", 1, 2)])
    assert read("from,to,p\na,a,1", ()) == MarkovChain([("a", "a", 1)])


def test_limits(read, monkeypatch):
    with pytest.raises(LimitError, match="columns"):
        read(HEADER + ",x" * 3000)
    with pytest.raises(LimitError, match="a cell"):
        read(CLEAN.replace("2.5", "1" * 200_000))
    monkeypatch.setattr(spreadsheet, "MAX_ROWS", 10)
    with pytest.raises(LimitError, match="rows"):
        read(CLEAN * 100)


NAMES = st.sampled_from(["a", "=1+1", "'=x", "@b", "-c", "1/2", "01", 'say "hi"', "x,y", "x;y", "é", "#", "s"])


@settings(max_examples=30)
@given(models(NAMES), st.sampled_from(["csv", "tsv"]))
def test_round_trip(tmp_path_factory, mdp, suffix):
    path = tmp_path_factory.mktemp("trip") / f"model.{suffix}"
    if set(mdp.terminal) - {row.next_state for row in mdp.transitions}:
        with pytest.raises(SymdpError, match="save as YAML"):
            save(mdp, path)
        return
    save(mdp, path)
    back = load(path)
    assert (type(back), set(back.transitions), set(back.terminal)) == (
        type(mdp),
        set(mdp.transitions),
        set(mdp.terminal),
    )


SAMPLES = {"csv": CLEAN, "json": json.dumps({"terminal": ["closed"], "transitions": [["open", "go", "closed", 1, 2]]})}


@settings(max_examples=300)
@given(st.sampled_from([*SAMPLES, "drn"]), st.randoms(use_true_random=False), st.text(',;"\n\t%.-/0a[]:@', max_size=2))
def test_a_damaged_file_gives_a_model_or_an_error(request, tmp_path_factory, suffix, random, inserted):
    text = SAMPLES.get(suffix) or (request.path.parent / "samples" / "machine.drn").read_text()
    start, path = random.randrange(len(text)), tmp_path_factory.getbasetemp() / f"damaged.{suffix}"
    path.write_text(text[:start] + inserted + text[start + random.randrange(8) :])
    try:
        outcome = load(path, terminal=["closed"] if suffix == "csv" else [])
    except SymdpError as error:
        outcome = error
    assert isinstance(outcome, MDP) or path.name in str(outcome)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("policy.csv", "State;Action;Probability\nopen;stock;0,2\nopen;sell;80%\n"),
        ("policy.tsv", "s\tstock\tsell\nopen\t1/5\t4/5\n"),
        ("policy.yaml", "open: {stock: 0.2, sell: 0.8}"),
        (None, "open={stock: 1/5, sell: 4/5}"),
    ],
)
def test_flags_supply_the_rest(tmp_path, name, text):
    (tmp_path / "shop.csv").write_text(CLEAN)
    if name:
        (tmp_path / name).write_text(text)
    flags = ["--terminal", "closed", "--gamma", "1", "--format", "json", "--policy", tmp_path / name if name else text]
    # v = (1/5)(3/4)(5/2 + v) - (4/5) 6
    assert json.loads(symdp("evaluate", tmp_path / "shop.csv", *flags).out)["v"]["open"] == "-177/34"


@pytest.mark.parametrize(
    ("text", "cause"),
    [(HEADER, "no transitions below the header"), ("s,s',p,r\nx,closed,1,0\nx,x,1,0\n", "no column for the action")],
)
def test_a_missing_part_is_named(read, text, cause):
    with pytest.raises(SymdpError, match=cause):
        read(text)


def test_too_many_states_are_refused_before_the_rows_are_read(read):
    rows = "".join(f"{k},go,{k},1,0\n" for k in range(200_001))
    with pytest.raises(LimitError, match=r"model.csv: .* 200,000 states"):
        read(f"{HEADER}\nx,go,x,3-Jan,0\n{rows}")
