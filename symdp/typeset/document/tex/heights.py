"""How tall LaTeX sets things, in pt at 10 pt type. The estimates are good to about a tenth."""

import math
import re
from collections.abc import Sequence

from symdp.typeset.document.blocks import Paragraph, Words
from symdp.typeset.formula.glyphs import upright_width
from symdp.typeset.formula.printers import LATEX

LINE = 12.0

# A fraction of numerals has no depth and no exponent, and a sum may have no upper limit, so each is a token of its own.
_TOKENS = re.compile(
    r"(?P<numeric>\\frac\{[\d.]+\}\{[\d.]+\})|(?P<limits>\\sum_\{[^{}]*\}\^)"
    r"|\\(?:begin|end)\{\w+\}|\\\\|\\max_|\\min_|\\[a-zA-Z]+|\\."
)
_DISPLAYED = {
    "numeric": 21.0, r"\tfrac": 13.5, r"\frac": 26.0, r"\dfrac": 26.0,
    "limits": 31.0, r"\sum": 26.0, r"\max_": 18.0, r"\min_": 18.0,
}  # fmt: skip
_INLINE = {"numeric": 14.0, r"\frac": 14.0, r"\dfrac": 26.0, "limits": 14.0, r"\sum": 14.0, r"\boxed": 17.0}
_ROW_OF_AN_ARRAY = 14.5
_INDENT = 22.0  # of an item in a list
_RAGGED = 0.9  # the share of a line of prose that words fill


def maths_height(latex: str, *, displayed: bool) -> float:
    r"""Return the height of one line of maths, which may hold cases or a matrix.

    >>> maths_height(r"v = 1", displayed=True), maths_height(r"v = \begin{cases} 1 \\ 2 \end{cases}", displayed=True)
    (12.0, 31.0)
    """
    arrays = [[LINE]]  # the heights of the rows so far, in the line itself and in each array that is open
    full_size = displayed
    for token in (found.lastgroup or found[0] for found in _TOKENS.finditer(latex)):
        rows = arrays[-1]
        if token == r"\displaystyle":
            full_size = True
        elif token.startswith(r"\begin{"):
            full_size = False
            arrays.append([_ROW_OF_AN_ARRAY])
        elif token.startswith(r"\end{"):
            arrays.pop()
            full_size = displayed and len(arrays) == 1
            arrays[-1][-1] = max(arrays[-1][-1], sum(rows) + 2 * (len(rows) - 1))
        elif token == r"\\":
            rows.append(_ROW_OF_AN_ARRAY)
            full_size = False
        else:
            rows[-1] = max(rows[-1], (_DISPLAYED if full_size else _INLINE).get(token, 0))
    return sum(arrays[0])


def words_width(parts: Words) -> float:
    return sum(upright_width(part) if isinstance(part, str) else LATEX.width(part) for part in parts)


def paragraph_height(paragraph: Paragraph, width: float) -> float:
    length = words_width(paragraph.parts) + (0 if paragraph.role == "text" else _INDENT)
    formulas = (LATEX.write(part) for part in paragraph.parts if not isinstance(part, str))
    extra = sum(maths_height(latex, displayed=False) - LINE for latex in formulas)
    return LINE * (1 if length < width else math.ceil(length / (_RAGGED * width))) + extra


def row_height(cells: Sequence[Sequence[str]], stretch: float) -> float:
    """Return the height of a table's row, given the lines of each cell."""

    def height(lines: Sequence[str]) -> float:
        return sum(max(stretch * LINE, maths_height(line, displayed=False)) + 0.5 for line in lines)

    return max(map(height, cells), default=0)
