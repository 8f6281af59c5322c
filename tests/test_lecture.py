"""The example lecture builds, and every equality and rounding that it prints holds.

What is said of a model is checked by plain linear algebra, and what is said of any model by listing one's episodes.
"""

import re
import runpy
import shutil
import sys
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from importlib import import_module
from itertools import product
from pathlib import Path

import pytest
import sympy

import symdp
from symdp.analysis.bellman import unknowns_for
from symdp.results import Document, Evaluation, Learning, Optimum, PiecewiseOptimum
from symdp.typeset.diagram.geometry import Text
from symdp.typeset.display import report
from symdp.typeset.document.blocks import Equations, Paragraph, Table, formulas
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import Marked, Relation
from symdp.typeset.formula.names import Call, Label, Listing
from symdp.typeset.formula.nodes import Brackets, Node, Operator, Power, Product, Sum
from symdp.typeset.formula.printers import UNICODE
from tests.present.claims import check
from tests.present.figures.collisions import parts, words
from tests.tex import pdf_text, require

FOLDER = Path(__file__).parents[1] / "examples" / "lecture_notes"
DECIMAL = re.compile(r"(?:≈ )?(-?\d+\.\d+)\*?")
# Every episode from 0 takes three steps, and no two of its numbers play alike.
LAYERS = symdp.MDP(
    [
        *[(0, "x", 1, "1/3", 2), (0, "x", 2, "2/3", 5), (0, "y", 1, "1/5", 5), (0, "y", 1, "4/5", -1)],
        *[(1, "x", 3, 1, 7), (1, "y", 3, 1, 11), (2, "x", 3, "1/2", 0), (2, "x", 3, "1/2", 13), (3, "x", 4, 1, 17)],
    ],
    terminal=[4],
    gamma="6/7",
)
MIXED = symdp.evaluate(LAYERS, {0: {"x": "1/4", "y": "3/4"}, 1: {"x": "2/5", "y": "3/5"}}).policy
RANGES = {"a": "xy", "s'": LAYERS.states, "r": (2, 5, -1)}


@pytest.fixture(scope="module")
def lecture():
    """The lecture's parts, each with the result and the options that it was made from."""
    sources = {}

    def recording(function):
        def recorded(thing, **options):
            made = function(thing, **options)
            sources[id(made)] = thing, options
            return made

        return recorded

    with pytest.MonkeyPatch.context() as patch:
        for name in ("derive", "draw"):
            patch.setattr(symdp, name, recording(getattr(symdp, name)))
        patch.syspath_prepend(FOLDER)
        whole = import_module("lecture").LECTURE
    yield [(part, *sources.get(id(part), (None, {}))) for part in whole.parts if not isinstance(part, str)]
    del sys.modules["lecture"]


def test_one_command_builds_it(lecture, tmp_path, monkeypatch):
    require(shutil.which("pdflatex"), "pdflatex")
    monkeypatch.setattr(sys, "argv", ["build.py", str(tmp_path)])
    runpy.run_path(FOLDER / "build.py", run_name="__main__")
    for name in ("notes", "slides", "handout", "homework", "solutions"):
        assert b"Overfull" not in (tmp_path / f"{name}.log").read_bytes(), name
    deck = (tmp_path / "slides.tex").read_text(encoding="utf-8")
    assert deck.count(r"\begin{frame}") == len(re.findall(r"\\begin\{frame\}\n\\frametitle\{\w", deck)) > 40
    assert "24.4" in pdf_text(tmp_path / "notes.pdf")  # the best cell of the book's Figure 3.5
    assert re.search(r"(?s)discount of 0.9,.*22.20", pdf_text(tmp_path / "handout.pdf"))  # 2020/91


def solved(mdp, policy, *, optimal=False):
    """Return v and q of a policy. One that is said to be optimal must be greedy for them."""
    v = dict(zip(mdp.states, sympy.symbols(f"x:{len(mdp.states)}"), strict=True))
    q = {(s, a): sum(p * (r + mdp.gamma * v[t]) for p, t, r in mdp.outcomes(s, a)) for s in v for a in mdp.actions[s]}
    system = [v[s] - sum(p * q[s, a] for a, p in policy.get(s, {}).items()) for s in v]
    found = dict(zip(v.values(), *sympy.linsolve(system, list(v.values())), strict=True))
    v, q = ({key: value.xreplace(found) for key, value in table.items()} for table in (v, q))
    assert not optimal or all(value <= v[s] for (s, _), value in q.items())
    return v, q


def values_of(result):
    return solved(result.mdp, result.policy, optimal=isinstance(result, Optimum))


def unknowns(result):
    v, q = values_of(result)
    return dict(zip([*unknowns_for("v", zip(v)), *unknowns_for("q", q)], [*v.values(), *q.values()], strict=True))


def assert_shows(text, value):
    """A decimal is the value rounded once to its places."""
    shown = Decimal(DECIMAL.fullmatch(text)[1])
    assert shown == (Decimal(value.p) / value.q).quantize(shown, ROUND_HALF_UP), f"{text} for {value}"


def tables(thing):
    return [block for block in report(thing, Style()).blocks if isinstance(block, Table)]


def test_every_line_of_working_is_true(lecture):
    lines = roundings = 0
    for part, result, options in lecture:
        if not hasattr(part, "steps") or isinstance(result, str):
            continue
        if isinstance(result, PiecewiseOptimum):
            for gamma in map(sympy.Rational, ("1/4", "1/2", "3/4")):
                known = unknowns(symdp.solve(result.mdp, gamma=gamma))
                lines += check(part, known, {result.parameter: gamma})
            continue
        known = unknowns(result) if isinstance(result, Evaluation) else {}  # an algorithm's unknowns carry their values
        # Working from rounded numbers may be off by a few in the last place. A value that it states may not.
        lines += check(_as_equalities(part), known, slack=sympy.Rational(5, 100))
        for line in (line for step in part.steps if not step.general for line in step.lines):
            if isinstance(line.sides[0], Call) and line.operators[-1] == "~":
                value, text = line.sides[0].value.xreplace(known), UNICODE.write(line.sides[-1])
                if DECIMAL.fullmatch(text):
                    assert_shows(text, value)
                    roundings += 1
        if "rounded" in options:
            for shown, exact in zip(tables(part), tables(symdp.derive(result, table=False)), strict=True):
                for cell, value in zip(formulas(shown), formulas(exact), strict=True):
                    if DECIMAL.fullmatch(UNICODE.write(cell)):
                        assert_shows(UNICODE.write(cell), value.value)
                        roundings += 1
    assert lines > 100
    assert roundings > 25


def _episodes(state, t=0):
    """Yield the chance of each episode of LAYERS from a state, and its random variables by name."""
    now, later = f"{{t+{t}}}" if t else "t", f"{{t+{t + 1}}}"
    if not LAYERS.actions[state]:
        yield 1, {f"G_{now}": 0, f"R_{later}": 0}
        return
    for action, weight in MIXED[state].items():
        for p, after, r in LAYERS.outcomes(state, action):
            for chance, rest in _episodes(after, t + 1):
                total = r + sum(LAYERS.gamma**k * rest[f"R_{{t+{t + 1 + k}}}"] for k in range(1, 3 - t))
                step = {f"S_{now}": state, f"A_{now}": action, f"R_{later}": r, f"G_{now}": total}
                yield weight * p * chance, rest | step


def _worth(node, known):
    """Evaluate a general formula as it is printed, on LAYERS."""
    match node:
        case Sum(terms):
            return sum(-_worth(term, known) if minus else _worth(term, known) for minus, term in terms)
        case Product([Operator("sum", below), *rest]):
            names = UNICODE.write(below).split(",")
            points = (dict(zip(names, values, strict=True)) for values in product(*map(RANGES.get, names)))
            return sum(_worth(Product(tuple(rest)), known | point) for point in points)
        case Product([first, *rest]):
            return (scale := _worth(first, known)) and scale * (_worth(Product(tuple(rest)), known) if rest else 1)
        case Power(base, exponent):
            return _worth(base, known) ** exponent.value
        case Brackets(inner):
            return _worth(inner, known)
        case Call(head, Listing([what, Listing(given)], "|")) if UNICODE.write(head) == "E_π":
            facts = {UNICODE.write(fact.sides[0]): _worth(fact.sides[1], known) for fact in given}
            fitting = [(chance, episode) for chance, episode in _episodes(0) if facts.items() <= episode.items()]
            return sum(c * _worth(what, known | episode) for c, episode in fitting) / sum(c for c, _ in fitting)
    looked_up = {
        "v_π(s)": lambda: solved(LAYERS, MIXED)[0][known["s"]],
        "v_π(s')": lambda: solved(LAYERS, MIXED)[0][known["s'"]],
        "π(a | s)": lambda: MIXED[known["s"]][known["a"]],
        "p(s', r | s, a)": lambda: sum(
            p for p, *outcome in LAYERS.outcomes(known["s"], known["a"]) if outcome == [known["s'"], known["r"]]
        ),
    }
    text = UNICODE.write(node)
    return looked_up[text]() if text in looked_up else known[text]


def test_every_general_line_is_true(lecture):
    count = 0
    for part, topic, _ in lecture:
        if hasattr(part, "steps") and isinstance(topic, str):
            lines = [line for step in part.steps for line in step.lines]
            sides = [lines[0].sides[0], *(line.sides[1] for line in lines)]
            for _, episode in list(_episodes(0))[:: 1 if topic == "return" else 100]:
                known = episode | {"γ": LAYERS.gamma, "s": 0, "⋯": 0}  # nothing is paid after three steps
                assert len({_worth(side, known) for side in sides}) == 1, topic
            assert symdp.check(None, UNICODE.write(lines[-1])).status == "exact"
            count += len(lines)
    assert count == 8


def test_every_number_in_a_sentence_is_true(lecture):
    module, settings = sys.modules["lecture"], 0
    text = " ".join(part for part in module.LECTURE.parts if isinstance(part, str))
    left, right = (solved(module.loops, module.loops.policies[name])[0]["top"] for name in ("left", "right"))
    assert sympy.solve(left - right) == [sympy.Rational(1, 2)]
    toy = module.toymaker
    discount, choices = toy.gamma, product(*(toy.actions[state] for state in toy.states))
    values = (solved(toy, {s: {a: 1} for s, a in zip(toy.states, each, strict=True)})[0] for each in choices)
    gains = [[sympy.cancel((1 - discount) * v[s]).subs(discount, 1) for s in toy.states] for v in values]
    assert max(gains) == [2, 2]
    assert re.findall(r"\$([^$]*(?<![+\w])\d[^$]*)\$", text) == [r"\frac{1}{2}", "2"]
    for part, result, _ in lecture:
        for block in report(part, Style()).blocks:
            for said in map(UNICODE.write, formulas(block) if isinstance(block, Paragraph) else ()):
                if setting := re.fullmatch(r"([αγ]) = ([\d./]+)", said):
                    assert sympy.Rational(setting[2]) == _setting(result or part.parts[0], setting[1]), said
                    settings += 1
    assert settings == 10


def _setting(result, letter):
    if isinstance(result, Learning):
        return result._experience.alpha if letter == "α" else result._experience.gamma
    return getattr(result, "iterates", [result])[0].mdp.gamma


def test_the_tables_of_value_iteration_are_true(lecture):
    ((part, sweeps, _),) = [entry for entry in lecture if hasattr(entry[1], "iterates")]
    mdp, (values, _, progress) = sweeps.iterates[0].mdp, tables(part)
    best, v = values_of(symdp.solve(mdp))[0], [dict.fromkeys(mdp.states, sympy.S.Zero)]

    def backup(s, a):
        return sum(p * (r + mdp.gamma * v[-1][t]) for p, t, r in mdp.outcomes(s, a))

    for k, (_, *cells) in enumerate(progress.rows):
        for state, row in zip(mdp.states, values.rows, strict=True):
            assert_shows(UNICODE.write(row[k + 1]), v[k][state])
        change = max(abs(v[k][s] - v[k - 1][s]) for s in mdp.states)
        expected = change, 2 * change * mdp.gamma / (1 - mdp.gamma), max(abs(best[s] - v[k][s]) for s in mdp.states)
        for cell, value in list(zip(cells, expected, strict=True))[0 if k else 2 :]:
            assert_shows(UNICODE.write(cell), value)
        v.append({s: max(backup(s, a) for a in mdp.actions[s]) for s in mdp.states})
    assert len(v) == 5


def _as_equalities(derivation):
    """The left side of an update stands for its new value."""

    def line(old):
        return Relation(old.sides, tuple("=" if operator == "<-" else operator for operator in old.operators))

    steps = (replace(step, lines=tuple(map(line, step.lines))) for step in derivation.steps)
    return replace(derivation, steps=tuple(steps))


def test_every_stated_result_is_true(lecture):
    checked = []
    for part, source, _ in lecture:
        if source is None:
            (thing,) = part.parts if isinstance(part, Document) else [part]
            blocks = report(part, Style()).blocks
            lines = [
                node
                for block in blocks
                if isinstance(block, Equations)
                for line in block.lines
                for node in line.find(Node)
            ]
            cells = [
                ((row[0].text, action.text), cell)
                for table in tables(part)
                for row in table.rows
                for action, cell in zip(table.header[1:], row[1:], strict=True)
                if not isinstance(cell, Label)
            ]
            (_check_model if isinstance(thing, symdp.MDP) else _check_result)(
                thing, [line for line in lines if isinstance(line, Relation)], cells
            )
            checked.append(len(cells))
    assert checked == [0, 4, 4]


def _check_model(mdp, lines, cells):
    for line, action in zip(lines, ("nothing", "advertise", "research"), strict=True):
        for state, row in zip(mdp.states, line.sides[1].rows, strict=True):
            if action in mdp.actions[state]:
                chances = [sum(p for p, t, _ in mdp.outcomes(state, action) if t == target) for target in mdp.states]
                assert [cell.value for cell in row] == chances
    for pair, cell in cells:
        assert cell.value == sum(p * r for p, _, r in mdp.outcomes(*pair))


def _check_result(result, lines, cells):
    v, q = values_of(result)
    for line, value in zip(lines, v.values(), strict=True):
        assert sympy.cancel(line.sides[1].value - value) == 0
        for side in line.sides[2:]:
            assert_shows(UNICODE.write(side), value)
    for (state, action), cell in cells:
        assert_shows(UNICODE.write(cell), q[state, action])
        assert isinstance(cell, Marked) == (q[state, action] == v[state])


def test_every_number_on_a_grid_is_its_value_rounded(lecture):
    grids = [
        (part, result)
        for part, result, _ in lecture
        if hasattr(part, "svg") and isinstance(result, Evaluation | Optimum)
    ]
    assert len(grids) == 2
    for figure, result in grids:
        labels = sorted(parts(figure, Text), key=lambda text: (-text.at.imag, text.at.real))
        shown = [text for text in map(words, labels) if DECIMAL.fullmatch(text)]
        for text, value in zip(shown, values_of(result)[0].values(), strict=True):
            assert_shows(text, value)
