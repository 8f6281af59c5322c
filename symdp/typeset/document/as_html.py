"""Reports as a web page, with MathML for formulas and SVG for figures."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby, zip_longest

from symdp.typeset.diagram.as_svg import as_svg
from symdp.typeset.document.blocks import Block, Emphasis, Equations, Heading, Paragraph, Picture, Report, Table, Words
from symdp.typeset.document.layout import shortened
from symdp.typeset.document.style import Style
from symdp.typeset.document.tex.tables import tabulars
from symdp.typeset.document.web.page import copy_button, page
from symdp.typeset.formula.compound import Relation
from symdp.typeset.formula.escape import visible
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node
from symdp.typeset.formula.printers import LATEX
from symdp.typeset.formula.printers.mathml import mathml, wrapping

# In LaTeX's pt, of which an em is ten
_LINE = 380.0
_PHONE = 140.0  # what a phone has room for beside a left side
_WIDEST_LEFT = 110.0


def as_html(report: Report, style: Style) -> str:
    top = [f"<h1>{_text(report.title)}</h1>"] if report.title else []
    if report.author:
        top.append(f'<p class="author">{_text(report.author)}</p>')
    return page(report.name, "\n".join(['<main class="notes">', *top, html_blocks(report.notes), "</main>"]))


def html_blocks(blocks: Sequence[Block]) -> str:
    """Return the blocks as elements, for a page of which they are a part."""
    elements: list[str] = []
    fitted = shortened(blocks, LATEX, _LINE)
    for listed, run in groupby(fitted, lambda block: isinstance(block, Paragraph) and block.role == "item"):
        written = list(map(_block, run))
        elements += ["<ul>", *written, "</ul>"] if listed else written
    return "\n".join(elements)


def _block(block: Block) -> str:
    match block:
        case Heading(top=top, section=section):
            tag, kind = "h2" if top or section else "h3", ' class="page"' if top else ""
            return f"<{tag}{kind}>{_words(block.words)}</{tag}>"
        case Paragraph(parts, "item"):
            return f"<li>{_words(parts)}</li>"
        case Paragraph(parts, room=room) if room:
            return f'<p style="padding-top: {1.5 * room:g}em; text-align: right">{_words(parts)}</p>'
        case Paragraph(parts, role):
            return ('<p class="caption">' if role == "caption" else "<p>") + _words(parts) + "</p>"
        case Equations(boxed=boxed):
            return "\n".join([f'<div class="equations{" boxed" if boxed else ""}">', *_lines(block), "</div>"])
        case Table():
            return _table(block)
        case Picture(title):
            return f"<figure>\n{as_svg(block.drawing, title)}</figure>"


def _text(text: str) -> str:
    return escape(visible(text), quote=False)


def _words(parts: Words) -> str:
    def written(part: str | Node) -> str:
        if isinstance(part, Emphasis):
            return f"<em>{_text(part)}</em>"
        return _text(part) if isinstance(part, str) else _inline(part)

    return "".join(map(written, parts))


def _inline(node: Node, *, display: bool = False) -> str:
    return _text(node.text) if isinstance(node, Label) else wrapping(node, _PHONE, display=display)


def _lines(block: Equations) -> Iterator[str]:
    relations = [line for line in block.lines if isinstance(line, Relation)]
    aligned = all(LATEX.width(line.sides[0]) <= _WIDEST_LEFT for line in relations)
    for line, reason in zip_longest(block.lines, block.reasons):
        why = f' <span class="reason">{_text(reason)}</span>' if reason else ""
        button = copy_button(LATEX.write(line).strip())
        if aligned and isinstance(line, Relation):
            first, *rest = _rows(line)
            yield f'<div class="left">{mathml(line.sides[0], display=True)}</div>'
            yield f'<div class="right">{first}{why}</div>{button}'
            yield from (f'<div class="right">{row}</div>' for row in rest)
        else:
            yield f'<div class="whole">{wrapping(line, _PHONE, display=True)}{why}</div>{button}'


def _rows(line: Relation) -> list[str]:
    """Return what follows the left side: on one row if it fits, and otherwise with a row for each equals sign."""
    rows: list[str] = []
    for operator, side in zip(line.operators, line.sides[1:], strict=True):
        written = wrapping(side, _PHONE, display=True, after=operator)
        if rows and (operator == "~" or LATEX.width(line) <= _LINE):
            rows[-1] += "<wbr>" + written
        else:
            rows.append(written)
    return rows


def _table(table: Table) -> str:
    sides, large = table.alignments, table.has_large_fractions

    def row(tag: str, cells: Iterable[Node]) -> str:
        tags = (f'{tag} class="r"' if side == "r" else tag for side in sides)
        written = (f"<{t}>{_inline(cell, display=large)}</{tag}>" for t, cell in zip(tags, cells, strict=True))
        return f"<tr>{''.join(written)}</tr>"

    opening = f"<table>\n<thead>{row('th', table.header)}</thead>" if table.header else '<table class="grid">'
    button = copy_button("\n".join(part.latex() for part in tabulars(table, _LINE)))
    body = (row("td", cells) for cells in table.rows)
    return "\n".join([f'<div class="table">{opening}<tbody>', *body, f"</tbody></table>{button}</div>"])
