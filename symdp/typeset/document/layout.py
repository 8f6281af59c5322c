"""Fitting blocks to the line: naming what is too long, and breaking the rest between terms."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from symdp.typeset.document.blocks import Block, Equations, Table, formulas, paragraph, with_formulas
from symdp.typeset.document.tex.heights import maths_height
from symdp.typeset.formula import glyphs
from symdp.typeset.formula.abbreviate import Abbreviations
from symdp.typeset.formula.compound import Cases, Matrix, Relation, Root
from symdp.typeset.formula.names import Label, Listing
from symdp.typeset.formula.nodes import Chain, Node
from symdp.typeset.formula.printers import LATEX, UNICODE, Printer
from symdp.typeset.formula.printers.printer import Piece

_LEFT_SHARE = 0.4  # of the line, past which a left side is not worth aligning on
_RESULT_SHARE = 0.2  # up to which the end of a chain goes on the row before it
_CELL_SHARE = 0.5
_AROUND_A_REASON = 20.0  # that is kept free where one has lines of its own
_TALLEST_BOX = 185.0  # pt; a box cannot break, and must fit a slide


class Row(NamedTuple):
    """One printed line of a display. ``left`` is set flush right against ``right``. No page ends at a ``bound`` one."""

    left: str
    right: str
    size: float  # of the right
    reason: str = ""
    bound: bool = False


def shortened(blocks: Sequence[Block], printer: Printer, room: float) -> Iterator[Block]:
    """Yield the blocks with names for whatever would not fit, each followed by what defines its new names."""
    names = Abbreviations([node for block in blocks for node in formulas(block)])
    for block in _side_by_side(blocks, room) if printer is LATEX else blocks:
        nodes = names.roots(list(formulas(block)))
        if isinstance(block, Equations):
            nodes = _fitted(nodes, names, printer, _inside(block, printer, room))
        elif isinstance(block, Table):
            nodes = names.fractions(nodes, printer, _CELL_SHARE * room)
        yield _holding(block, nodes)
        if definitions := names.definitions():
            yield from _defined(definitions)


def _holding(block: Block, nodes: Sequence[Node]) -> Block:
    following = iter(nodes)
    return with_formulas(block, lambda _: next(following))


def _side_by_side(blocks: Sequence[Block], room: float) -> list[Block]:
    """Put matrices that are displayed one after another on the same line, as far as they fit."""

    def matrices(block: Block) -> tuple[Node, ...]:
        match block:
            case Equations([Relation([_, Matrix()]) as line], (), False):
                return (line,)
            case Equations([Listing([Relation([_, Matrix()]), *_] as lines)]):
                return tuple(lines)
        return ()

    merged: list[Block] = []
    for block in blocks:
        if merged and (before := matrices(merged[-1])) and (own := matrices(block)):
            row = Listing(before + own, ";")
            if LATEX.width(row) <= room:
                block = Equations((row,))
                merged.pop()
        merged.append(block)
    return merged


def _fitted(lines: Sequence[Node], names: Abbreviations, printer: Printer, room: float) -> list[Node]:
    nodes = [names.matrices(node, lambda part: _size(part, printer) <= room) for node in lines]
    left = min(max((_left_size(node, printer) for node in nodes), default=0), _LEFT_SHARE * room)
    return names.fractions(nodes, printer, room - left - 2 * printer.relation_width)


def _inside(block: Equations, printer: Printer, room: float) -> float:
    """The room that is left inside a block's box, if it has one."""
    return room - printer.box_width if block.boxed else room


def has_box(block: Equations, groups: Sequence[Sequence[Row]]) -> bool:
    """Say whether a display, printed as these rows, gets its box."""
    return block.boxed and sum(map(rows_height, groups)) <= _TALLEST_BOX


def rows_height(rows: Sequence[Row]) -> float:
    """Return about how tall LaTeX sets some rows of a display."""
    return sum(maths_height(row.left + row.right, displayed=True) + 4 for row in rows)


def _defined(definitions: list[Node]) -> Iterator[Block]:
    words: list[str | Node] = []
    displayed = []
    for definition in definitions:
        if isinstance(definition, Relation) and isinstance(root := definition.sides[1], Root):
            words += [" and " if words else "where ", definition.sides[0], " is the root of ", root.polynomial]
            words += [" near ", root.near]
        else:
            displayed.append(definition)
    if not displayed:
        yield paragraph(*words, ".")
        return
    yield paragraph(*words, ", and" if words else "where")
    yield Equations(tuple(displayed))


def _left_size(node: Node, printer: Printer) -> float:
    return printer.width(node.sides[0]) if isinstance(node, Relation) else 0


def _size(node: Node, printer: Printer) -> float:
    return LATEX.width(node) if printer is LATEX else max(map(glyphs.columns, _stacked(node)))


def filled(node: Node, printer: Printer, room: float) -> list[Piece]:
    """Break a formula into lines no wider than ``room``, as far as it can be broken."""
    lines: list[Piece] = []
    for piece in printer.pieces(node, room):
        if lines and not piece.starts and lines[-1].size + piece.size <= room:
            lines[-1] = Piece(lines[-1].text + piece.glue + piece.text, lines[-1].size + piece.size)
        else:
            lines.append(Piece(piece.carried + piece.text, piece.size))
    return lines


def display_rows(block: Equations, printer: Printer, room: float) -> list[list[Row]]:
    """Return the printed rows of each line of a display."""
    room = _inside(block, printer, room)
    relations = [line for line in block.lines if isinstance(line, Relation)]
    left = max((_left_size(line, printer) for line in relations), default=0)
    right = max((printer.width(line) - _left_size(line, printer) for line in relations), default=0)
    aligned = len(relations) == len(block.lines) and (left <= _LEFT_SHARE * room or left + right <= room)
    aligned &= printer is LATEX or not any(line.has(Matrix) for line in relations)
    rest = room - left if aligned else room
    groups = [_rows(line, printer, rest, aligned=aligned) for line in block.lines]
    if block.reasons:
        used = right if aligned else max(printer.width(line) for line in block.lines)
        beside = (
            used + 2 * printer.relation_width + max(printer.width(Label(reason)) for reason in block.reasons) <= rest
        )
        for rows, reason in zip(groups, block.reasons, strict=True):
            if reason and beside:
                rows[0] = rows[0]._replace(reason=printer.write(Label(reason)))
            elif reason:
                first, *others = (
                    _continued(line, printer) for line in filled(Label(f"({reason})"), printer, rest - _AROUND_A_REASON)
                )
                if rows[-1].size + first.size <= rest and not others:
                    rows[-1] = _extended(rows[-1], first.right, first.size)
                else:
                    rows += [first, *others]
    return groups


def _continued(line: Piece, printer: Printer) -> Row:
    return Row("", printer.indent.text + line.text, printer.indent.size + line.size)


def _extended(row: Row, text: str, size: float) -> Row:
    return row._replace(right=f"{row.right} {text}", size=row.size + size)


def _rows(line: Node, printer: Printer, room: float, *, aligned: bool) -> list[Row]:
    indent = printer.indent.size
    if printer is not LATEX and len(stack := _stacked(line)) > 1 and not aligned:
        return [Row("", text.rstrip(), room) for text in stack]
    if not (aligned and isinstance(line, Relation)):
        first, *others = filled(line, printer, room if printer.width(line) <= room else room - indent)
        return [Row("", first.text, first.size), *(_continued(other, printer) for other in others)]
    rows: list[Row] = []
    whole = printer.width(line) - _left_size(line, printer) <= room
    for operator, side in zip(line.operators, line.sides[1:], strict=True):
        sign, size = printer.relation(operator), printer.width(side) + printer.relation_width
        joins = operator == "~" or (side is line.sides[-1] and size <= _RESULT_SHARE * room)
        if rows and (whole or (joins and rows[-1].size + size <= room)):
            rows[-1] = _extended(rows[-1], f"{sign} {printer.write(side)}", size)
            continue
        first, *others = filled(side, printer, room if size <= room else room - indent)
        left = "" if rows else printer.write(line.sides[0])
        rows.append(Row(left, f"{sign} {first.text}", printer.relation_width + first.size))
        rows += [_continued(other, printer) for other in others]
    return rows


def _stacked(node: Node) -> list[str]:
    """Return a formula as lines of text of one width, with its matrices and cases standing upright."""
    if isinstance(node, Matrix | Cases):
        cells = [[UNICODE.write(cell) for cell in row] for row in node.rows]
        if isinstance(node, Cases):
            return ["{ " + line for line in padded(cells, "ll")]
        return [f"[ {line} ]" for line in padded(cells, "r" * len(cells[0]))] if cells else ["[]"]
    if not (isinstance(node, Chain) and node.has(Matrix, Cases)):
        return [UNICODE.write(node)]
    boxes = [box for link in UNICODE.links(node) for box in ([link.glue], _stacked(link.node))]
    height = max(map(len, boxes))
    centred = ([""] * ((height - len(box)) // 2) + box for box in boxes)
    return padded(list(zip_longest(*centred, fillvalue="")), "l" * len(boxes), "")


def padded(rows: Sequence[Sequence[str]], alignments: str, between: str = "  ") -> list[str]:
    """Return rows of text set in columns."""
    widths = [max(map(glyphs.columns, column)) for column in zip(*rows, strict=True)]

    def pad(text: str, width: int, alignment: str) -> str:
        space = " " * (width - glyphs.columns(text))
        return text + space if alignment == "l" else space + text

    return [between.join(map(pad, row, widths, alignments)) for row in rows]
