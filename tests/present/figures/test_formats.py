"""Every format: TikZ compiles and fits, names stay names, and the gallery is current."""

import io
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import pytest

import symdp
from symdp import MDP, catalog, draw, evaluate, iterate, latex, regions, solve, solve_over
from symdp.typeset.diagram.as_matplotlib import mathtext
from symdp.typeset.formula.names import Label, name, phrase
from tests.tex import compile_latex, in_article, in_beamer, set_frames

DOCS = Path(__file__).parents[3] / "docs" / "output"
NAMES = ["a_b", "50%", "R&D", "#1", "$5$", "a\\b\\", "<b>", "~x^2", "γ₁", "né", "{[x]}", "_u", "\\$"]
NAMED = MDP(
    [(s, a, t, 1, r) for s, t in zip(NAMES[:7], NAMES[6:], strict=True) for a, r in ((s, 1), (t, "x"))],
    terminal=NAMES[7:],
)


@cache
def awkward():
    return [
        draw(NAMED),
        draw(NAMED, "backup", state="$5$"),
        draw([item for label in NAMES for item in (label, label, 0)][:-2]),
        draw(solve_over(NAMED, "x", gamma="1/2"), state=NAMES[:7]),
        draw(regions(MDP([("$5$_%", "a\\b", "$5$_%", 1, "x"), ("$5$_%", "R&D#", "T", 1, 1)], terminal=["T"]))),
    ]


def every_figure():
    figures = [*map(draw, ["loop", "episode", "v_pi", "q_pi", "v_*", "q_*"]), *awkward()]
    grids = ["gridworld_5x5", "cliff_walking", "frozen_lake", "russell_norvig_4x3"]
    graphs = ["recycling_robot", "random_walk", "student_mdp", "gambler", "machine_replacement", "taxicab"]
    for mdp in map(catalog.load, grids + graphs):
        given = {"r_search": 2, "r": "-1/25"}
        at = {symbol: given.get(symbol.name, "2/5") for symbol in mdp.symbols if symbol != mdp.gamma}
        first = next(state for state in mdp.states if mdp.actions[state])
        figures += [draw(mdp), draw(solve(mdp, at=at, gamma="0.9")), draw(mdp, "backup", state=first, policy="uniform")]
        if len(mdp.states) <= 12:
            figures.append(draw(solve_over(mdp, "gamma", at=at, gamma="gamma" if mdp.gamma == 1 else None)))
    return [
        *figures,
        draw(evaluate(catalog.gridworld_5x5(), "uniform"), state="r0c1"),
        draw(catalog.gridworld_4x4(), "graph"),
        draw(iterate(catalog.frozen_lake(), gamma="1/2").table(12)),
    ]


def extremes(figures):
    """The widest and the tallest."""
    sizes = {figure: figure.block.drawing.size for figure in figures}
    return [max(sizes, key=lambda f: sizes[f].real), max(sizes, key=lambda f: sizes[f].imag)]


def unlike(figures):
    """Leave out each drawing that has no command, option or character that the others lack, and is no extreme.

    A drawing states its own bounding box, so if the extremes fit then all do. Only TeX knows the size of a plot.
    """
    sources = {figure: latex(figure) for figure in figures}
    plots = [figure for figure in figures if r"\begin{axis}" in sources[figure]]
    drawings = [figure for figure in figures if figure not in plots]
    scaled = [figure for figure in drawings if r"\scalebox" in sources[figure]]
    assert all(r"\useasboundingbox" in sources[figure] for figure in drawings)
    kept = [*awkward(), *plots, *extremes(scaled), *extremes(f for f in drawings if f not in scaled)]
    # What is inside \text{} is a name, so there only the characters count.
    tokens = {
        figure: {*source, *re.findall(r"\\?[A-Za-z]+", re.sub(r"\\text\{[\w ]*\}", r"\\text", source))}
        for figure, source in sources.items()
    }
    while missing := set().union(*tokens.values()).difference(*map(tokens.get, kept)):
        kept.append(max(figures, key=lambda figure: len(tokens[figure] & missing)))
    return list(dict.fromkeys(kept))


def test_every_figure_compiles_and_fits(tmp_path):
    """A frame is narrower and lower than a page, so the article takes only each kind and the largest."""
    every = every_figure()
    pages, frames = [*awkward(), *extremes(every)], unlike(every)
    article = in_article(*map(latex, pages))
    assert f"({len(pages)} pages" in compile_latex(article, tmp_path)
    deck = in_beamer(*map(latex, frames)).replace("[allowframebreaks]", "")
    assert set_frames(deck, tmp_path) == len(frames)


@pytest.mark.parametrize("index", [0, 3], ids=["drawing", "plot"])
def test_a_document_brings_its_own_packages(index, tmp_path):
    assert "(1 page" in compile_latex(latex(awkward()[index], document=True), tmp_path)


def test_a_fragment_is_float_free_and_names_its_packages():
    drawing, plot = latex(awkward()[0]), latex(awkward()[3])
    assert "tikz" in drawing.splitlines()[0]
    assert "pgfplots" in plot.splitlines()[0]
    assert not re.search(r"\\begin\{(figure|table)|\\usetikzlibrary", drawing + plot)


def test_names_are_text_in_svg():
    for figure in awkward():
        assert not ElementTree.fromstring(figure.svg).findall(".//{*}b")
    texts = ElementTree.fromstring(awkward()[0].svg).findall(".//{*}text")
    assert set(NAMES) <= {"".join(text.itertext()) for text in texts}


@pytest.mark.parametrize("label", NAMES)
def test_names_are_text_in_matplotlib(label):
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import MathTextParser

    font = FontProperties(family="STIXGeneral", math_fontfamily="stix")
    glyphs = MathTextParser("path").parse(mathtext(phrase(name("v"), Label(label), name("w"))), prop=font).glyphs
    assert "".join(chr(glyph[2]) for glyph in glyphs[1:-1]) == label.replace("₁", "1")


@pytest.mark.filterwarnings("error")
def test_matplotlib_draws_awkward_names():
    for figure in awkward():
        image = io.BytesIO()
        figure.matplotlib().savefig(image, format="png", dpi=40)
        assert image.getvalue().startswith(b"\x89PNG")


def test_output_is_the_same_in_another_process():
    program = "import symdp; print(symdp.latex(symdp.draw(symdp.catalog.student_mdp())), end='')"
    environment = {**os.environ, "PYTHONHASHSEED": "7", "PYTHONUTF8": "1"}
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True, env=environment, text=True)
    assert done.stdout == latex(draw(catalog.student_mdp()))


def test_the_gallery_is_current():
    """A picture in figures.md is the figure of the same name in its examples. Set UPDATE_GALLERY=1 to redraw them."""
    page = (DOCS / "figures.md").read_text(encoding="utf-8")
    names = {"symdp": symdp}
    exec("\n".join(re.findall(r"^(?:>>>|\.\.\.) (.*)", page, re.MULTILINE)), names)
    shown = re.findall(r"\(figures/(\w+)\.svg\)", page)
    if os.environ.get("UPDATE_GALLERY"):
        for picture in shown:
            (DOCS / "figures" / f"{picture}.svg").write_text(names[picture].svg, encoding="utf-8")
    kept = {path.stem: path.read_text(encoding="utf-8") for path in (DOCS / "figures").iterdir()}
    assert kept == {picture: names[picture].svg for picture in shown}
