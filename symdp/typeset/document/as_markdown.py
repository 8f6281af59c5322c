"""Reports for notebooks, in maths that both KaTeX and MathJax take: as Markdown, or as one display."""

import base64

from symdp.typeset.diagram.as_svg import as_svg
from symdp.typeset.document.as_latex import aligned_rows, boxed
from symdp.typeset.document.blocks import Block, Emphasis, Equations, Heading, Paragraph, Picture, Report, Table
from symdp.typeset.document.layout import display_rows, filled, has_box, shortened
from symdp.typeset.document.style import Style
from symdp.typeset.formula import escape
from symdp.typeset.formula.names import Label, phrase
from symdp.typeset.formula.nodes import Node
from symdp.typeset.formula.printers import LATEX

_MOST_ROWS_IN_A_DISPLAY = 15  # aligned cannot break across the pages of an exported notebook


def as_markdown(report: Report, style: Style) -> str:
    return "\n\n".join(_block(block, style.width) for block in shortened(report.titled, LATEX, style.width)) + "\n"


def _block(block: Block, width: float) -> str:
    match block:
        case Heading(top=top, section=section):
            return ("## " if top or section else "### ") + "".join(map(_inline, block.words))
        case Paragraph(parts, role):
            return ("- " if role == "item" else "") + "".join(map(_inline, parts))
        case Equations():
            groups = display_rows(block, LATEX, width)
            if has_box(block, groups):
                return f"$$\n{boxed(groups)}\n$$"
            return "\n\n".join(map(_display, aligned_rows(groups, _MOST_ROWS_IN_A_DISPLAY)))
        case Table():
            header, *rows = [[_inline(cell) for cell in row] for row in block.all_rows]
            if not block.header:
                header, rows = [""] * len(header), [header, *rows]
            rule = [{"l": ":--", "r": "--:", "c": ":-:"}[alignment] for alignment in block.alignments]
            return "\n".join("| " + " | ".join(row) + " |" for row in (header, rule, *rows))
        case Picture(title):
            image = base64.b64encode(as_svg(block.drawing, title).encode()).decode()
            return f"![{escape.markdown_prose(title)}](data:image/svg+xml;base64,{image})"


def _inline(node: str | Node) -> str:
    if isinstance(node, str):
        return f"*{escape.markdown_prose(node)}*" if isinstance(node, Emphasis) else escape.markdown_prose(node)
    return escape.markdown_prose(node.text) if isinstance(node, Label) else f"${LATEX.write(node).strip()}$"


def _display(rows: str) -> str:
    return f"$$\n\\begin{{aligned}}\n{rows}\n\\end{{aligned}}\n$$"


def as_maths(report: Report, style: Style) -> str:
    """Return the whole report as one display, for front ends that take LaTeX but not Markdown."""
    blocks = shortened(report.titled, LATEX, style.width)
    rows = " \\\\[4pt]\n".join(" \\\\\n".join("& " + row for row in _maths(block, style.width)) for block in blocks)
    # KaTeX gives up after a thousand macros, and these spaces count as several each.
    return _display(rows.replace(r"\,", r"\mkern3mu ").replace(r"\qquad", r"\mkern36mu"))


def _maths(block: Block, width: float) -> list[str]:
    match block:
        case Heading(text):
            return [rf"\underline{{{LATEX.write(Label(text))}}}"]
        case Paragraph(parts):
            return [line.text for line in filled(phrase(*parts), LATEX, width)]
        case Equations():
            groups = display_rows(block, LATEX, width)
            if has_box(block, groups):
                return [r"\quad" + boxed(groups)]
            displays = aligned_rows(groups, _MOST_ROWS_IN_A_DISPLAY)
            return [f"\\quad\\begin{{aligned}}\n{rows}\n\\end{{aligned}}" for rows in displays]
        case Table():
            lines = [" & ".join("{" + LATEX.write(cell) + "}" for cell in row) + r" \\" for row in block.all_rows]
            if block.header:
                lines.insert(1, r"\hline")
            lines[-1] = lines[-1].removesuffix(r" \\")
            return ["\n".join([rf"\quad\begin{{array}}{{{block.alignments}}}", *lines, r"\end{array}"])]
        case Picture(title):
            return [LATEX.write(Label(f"[Figure: {title}]"))]
