"""Tables in LaTeX, made to fit the line."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symdp.typeset.document.blocks import Table, formulas
from symdp.typeset.document.layout import filled
from symdp.typeset.document.tex.heights import row_height
from symdp.typeset.formula.compound import Marked
from symdp.typeset.formula.nodes import Fraction, Node
from symdp.typeset.formula.printers import LATEX

_PLAIN_WORDS = re.compile(r"\\text\{\w[\w ]*\}((, )?\\text\{\w[\w ]*\})*")
_COLUMN_GAP = 12.4  # \tabcolsep on both sides, and a rule
_NARROWEST_COLUMN = 60.0
_WIDEST_UNCUT = 180.0
_BESIDE_A_FRACTION = 13.0  # for its sign
_TALLEST_UNBROKEN = 165.0  # pt; a taller table may break across pages, since it would not fit a frame with its words


class Tabular(NamedTuple):
    """A table that fits the line. Each cell is its lines of maths, and a grid has no ``header``."""

    header: list[list[str]]
    rows: list[list[list[str]]]
    alignments: str
    widths: list[float]
    stretch: float  # of the distance between rows

    def latex(self, *, may_break: bool = True) -> str:
        wrapped = [self.header, *self.rows] if self.header else self.rows
        cells = [list(map(_cell, row)) for row in wrapped]
        long = may_break and sum(row_height(row, self.stretch) for row in wrapped) > _TALLEST_UNBROKEN
        if long:  # otherwise longtable needs a second run to line up its columns
            first = zip(cells[0], self.widths, self.alignments, strict=True)
            cells[0] = [rf"\makebox[{size:.1f}pt][{side}]{{{cell}}}" for cell, size, side in first]
        rows = [" & ".join(row) + r" \\" for row in cells]
        if self.header:
            columns = self.alignments
            lines = [r"\toprule", rows[0], r"\midrule", *([r"\endhead"] if long else []), *rows[1:], r"\bottomrule"]
        else:
            columns = "|" + "|".join(self.alignments) + "|"
            lines = [r"\hline", *(row + r" \hline" for row in rows)]
        kind, place = ("longtable", "") if long else ("tabular", "[b]")  # beamer overlooks what hangs below a line
        before, after = ("{", "}%") if long else (r"\begin{center}", r"\end{center}")
        stretch = rf"\renewcommand{{\arraystretch}}{{{self.stretch}}}"
        opening = rf"\begin{{{kind}}}{place}{{{columns}}}"
        return "\n".join([before + stretch, opening, *lines, rf"\end{{{kind}}}", after])


def tabulars(table: Table, width: float) -> Iterator[Tabular]:
    """Yield the table with its cells wrapped, in several parts if it has too many columns."""
    for part in _side_by_side(table, width):
        widths = _shared(_columns(part), width - 1)
        fraction, stretch = (r"\dfrac", 2.1) if part.has_large_fractions else (r"\frac", _stretch(part))
        header, *rows = (
            [_lines(cell, room, fraction) for cell, room in zip(row, widths, strict=False)]
            for row in (part.header, *part.rows)
        )
        yield Tabular(header, rows, part.alignments, widths, stretch)


def _stretch(table: Table) -> float:
    tall = any(cell.has(Fraction, Marked) for cell in formulas(table))
    return 1.45 if tall else 1.25


def _lines(cell: Node, room: float, fraction: str) -> list[str]:
    return [line.text.replace(r"\frac", fraction) for line in filled(cell, LATEX, room)]


def _columns(table: Table) -> list[tuple[float, float]]:
    """Return each column's least width, at which no fraction is cut, and its natural width."""

    def least(cell: Node) -> float:
        fractions = (LATEX.width(part) + _BESIDE_A_FRACTION for part in cell.find(Fraction))
        return min(LATEX.width(cell), _WIDEST_UNCUT, max([_NARROWEST_COLUMN, *fractions]))

    return [(max(map(least, cells)), max(map(LATEX.width, cells))) for cells in zip(*table.all_rows, strict=True)]


def _side_by_side(table: Table, width: float) -> Iterator[Table]:
    """Split a table that has too many columns for the line. Each part repeats the first, unless it is a grid."""
    least = [narrowest + _COLUMN_GAP for narrowest, _ in _columns(table)]
    repeated = [0] if table.header else []
    parts = [list(repeated)]
    for index in range(len(repeated), len(least)):
        if parts[-1] != repeated and sum(least[i] for i in parts[-1]) + least[index] > width - 1:
            parts.append(list(repeated))
        parts[-1].append(index)
    for part in parts:
        header = tuple(table.header[i] for i in part) if table.header else ()
        yield Table(header, tuple(tuple(row[i] for i in part) for row in table.rows))


def _shared(columns: Sequence[tuple[float, float]], room: float) -> list[float]:
    """Return widths that fit the room together, taking only from the widest columns, and none past its least."""

    def capped(cap: int) -> list[float]:
        return [min(natural, max(least, cap)) for least, natural in columns]

    spare = room - _COLUMN_GAP * len(columns)
    return capped(bisect(range(int(room)), spare, key=lambda cap: sum(capped(cap))) - 1)


def _cell(lines: Sequence[str]) -> str:
    if len(lines) == 1:
        return re.sub(r"\\text\{|\}", "", lines[0]) if _PLAIN_WORDS.fullmatch(lines[0]) else f"${lines[0]}$"
    return r"$\begin{array}[t]{@{}l@{}} " + r" \\ {}".join(lines) + r" \end{array}$"
