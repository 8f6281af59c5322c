import csv
import io
import re

import pytest
import sympy

from symdp.errors import SymdpError
from symdp.typeset.document.blocks import Equations, Heading, Report, Table, paragraph
from symdp.typeset.document.layout import shortened
from symdp.typeset.document.render import render
from symdp.typeset.document.style import Style
from symdp.typeset.formula import glyphs
from symdp.typeset.formula.build import add, coefficient, times
from symdp.typeset.formula.compound import Extremum, Matrix, equation
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Label, applied, name, subscripted
from symdp.typeset.formula.nodes import Brackets, Fraction
from symdp.typeset.formula.printers import LATEX, UNICODE
from tests.tex import compile_latex, in_article

gamma, alpha, r, w, x = sympy.symbols("gamma alpha r w x")
V = subscripted("v", "pi")
AWKWARD = [
    *("low_battery", "50% & #1", "$5 {a}", r"\input{x}", "<5 |x| >", "~^`\"'", "a--b  c", "[0,1)", "*", "", "-1"),
    *("γ₁ ≤ 2", "été", "line\nbreak", "]]$$", "a very long name " * 9, "W" * 80),
]


def _long(seed, degree=25):
    return sympy.Add(*((7**11 + seed * n * n) * (-gamma) ** n for n in range(degree)))


def _values(*values):
    return Equations(tuple(equation(applied(V, n, meaning=w), formula(v)) for n, v in enumerate(values)))


def _square(size):
    rows = [[1 - gamma / 4 if i == j else -gamma / 4 * int(abs(i - j) == 1) for j in range(size)] for i in range(size)]
    return Matrix(formula(sympy.Matrix(rows)).rows, name("A"))


def test_a_backup_keeps_its_shape_and_has_its_value():
    later = add([formula(r), times(formula(gamma), applied(V, "high", meaning=w))])
    backup = add([times(formula(alpha), Brackets(later, "[]")), times(formula(1 - alpha), formula(-3))])
    assert UNICODE.write(backup) == "α[r + γ v_π(high)] - (1 - α)·3"
    assert sympy.expand(backup.value) == sympy.expand(alpha * (r + gamma * w) - 3 * (1 - alpha))


def test_widths_cover_what_pdflatex_sets(tmp_path):
    values = [_long(1, 6), 1 / (1 - gamma**2), (1 + sympy.sqrt(5)) / 2, sympy.Symbol("r_search") * sympy.Symbol("cost")]
    values += [sympy.Piecewise((1 / gamma, gamma > 0), (0, True)), (gamma >= 0) & (alpha < 1), (1 - alpha / r) ** 3]
    nodes = [*map(formula, values), _square(3), _square(11), coefficient(formula(gamma / 4))]
    nodes += [Extremum("max", (formula(r), formula(1 / w))), *(applied(V, label) for label in AWKWARD)]
    boxes = "".join(rf"\setbox0\hbox{{$\displaystyle {LATEX.write(node)}$}}\typeout{{W=\the\wd0}}" for node in nodes)
    log = compile_latex(in_article("% Needs \\usepackage{amsmath}\n" + boxes), tmp_path)
    for node, measured in zip(nodes, map(float, re.findall(r"W=([\d.]+)pt", log)), strict=True):
        assert measured <= LATEX.width(node) <= 1.25 * measured + 15, LATEX.write(node)


def test_long_fractions_share_a_denominator_and_keep_their_values():
    values = [_long(1) / _long(9), -gamma * _long(2) / ((4 - gamma) * _long(9)), 1 / (1 - gamma)]
    shown, _, definitions = shortened([_values(*values)], LATEX, 345)
    assert [UNICODE.write(line.sides[1]) for line in shown.lines] == [
        "N_1(γ)/D(γ)",
        "-γ N_2(γ)/((4 - γ) D(γ))",
        "1/(1 - γ)",
    ]
    meanings = {line.sides[0].value: line.sides[1].value for line in definitions.lines}
    assert len(meanings) == 3
    for line, value in zip(shown.lines, values, strict=True):
        assert sympy.cancel(line.sides[1].value.subs(meanings) - value) == 0
    assert not any(line.has(Fraction) for line in definitions.lines)


def test_a_name_is_never_one_of_the_symbols():
    text = render(Report((_values(sympy.Symbol("N") + 1, _long(1) / (1 - gamma)),)), "text", Style())
    assert "N_1(γ)/(1 - γ)" in text


def test_text_breaks_between_terms():
    text = render(Report((_values(_long(1)),)), "text", Style(columns=60))
    assert max(map(len, text.splitlines())) <= 60
    assert " ".join(text.split()) == "v_π(0) = " + UNICODE.write(formula(_long(1)))


def test_reasons_go_beside_or_below():
    block = Equations((equation(formula(w), formula(1 + r)),), ("by the Markov property",))
    assert render(Report((block,)), "text", Style()) == "  w = 1 + r   by the Markov property\n"
    assert render(Report((block,)), "text", Style(columns=30)).splitlines()[1].strip() == "(by the Markov property)"


def _hard_report():
    root = sympy.CRootOf(x**5 - x - 1, 0)
    labels = tuple(map(Label, AWKWARD))
    return Report(
        (
            Heading("50% of a_b"),
            paragraph("States ", *AWKWARD, " and ", formula(_long(3)), "."),
            Equations(tuple(equation(applied(V, label), formula(_long(4, 9))) for label in AWKWARD)),
            _values(_long(1) / _long(2), sympy.Rational(3**900, 2**900), 1 / (1 - root), root),
            Equations((equation(formula(w), formula(r)),), ("because " * 30,)),
            *(Equations((equation(times(_square(size), _square(size)), _square(size)),)) for size in (2, 4, 25)),
            Table(labels[:3], tuple((label, formula(_long(5, 7)), formula(1 / _long(6))) for label in labels)),
            Table((), (tuple(map(formula, range(1000, 1030))),) * 3),
        )
    )


@pytest.mark.parametrize("width", [345, 250])
def test_nothing_overflows(tmp_path, width):
    compile_latex(render(_hard_report(), "latex", Style(width=width, document=True)), tmp_path)


def test_every_character_that_pdflatex_is_said_to_know(tmp_path):
    known = [c for c in map(chr, range(32, 0x2300)) if c in glyphs.AS_MATHS or glyphs.pdflatex_knows(c)]
    source = render(
        Report((paragraph(" ".join(known)), paragraph(Label(" ".join(known))))), "latex", Style(document=True)
    )
    assert "pdflatex has no" not in source
    compile_latex(source, tmp_path)


def test_other_characters_are_named_and_a_document_still_compiles(tmp_path):
    report = Report((Table((Label("state"),), ((Label("中 ą 🙂"),),)),))
    assert "% pdflatex has no U+4E2D (cjk unified ideograph-4e2d)" in render(report, "latex", Style())
    compile_latex(render(report, "latex", Style(document=True)), tmp_path)


@pytest.mark.parametrize("format", ["markdown", "maths"])
def test_notebook_maths_avoids_what_katex_lacks(format):
    assert not re.search(r"tabular|align\*|multline|allowdisplaybreaks|@\{\}", render(_hard_report(), format, Style()))


def test_markdown_labels_stay_text():
    table = Table((Label("state"), formula(gamma)), ((Label("<b>|[a](b)"), formula(2)),))
    assert render(Report((table,)), "markdown", Style()).splitlines() == [
        r"| state | $\gamma$ |",
        "| :-- | --: |",
        r"| \<b\>\|\[a\](b) | $2$ |",
    ]


def test_csv_holds_nothing_that_a_spreadsheet_would_run():
    rows = [("=1+1", -14), ("@a,\rb", -1 / (1 - gamma)), ("-1", sympy.Rational(-1, 3))]
    table = Table((Label("state"), Label("v")), tuple((Label(label), formula(value)) for label, value in rows))
    written = list(csv.reader(io.StringIO(render(Report((), table), "csv", Style()), newline="")))
    assert written[1:] == [["'=1+1", "-14"], ["'@a,\rb", "(-1/(1 - gamma))"], ["-1", "(-1/3)"]]


def test_bad_requests_are_named():
    with pytest.raises(SymdpError, match="did you mean 'latex'"):
        render(Report(()), "latx", Style())
    with pytest.raises(SymdpError, match="no table"):
        render(Report(()), "csv", Style())
    with pytest.raises(SymdpError, match="digits"):
        Style(digits=-1)
