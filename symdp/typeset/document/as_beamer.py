"""Reports as beamer frames. Each heading starts a frame, and what follows is shared out evenly, step by step."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby
from typing import NamedTuple

from symdp.typeset.document.as_latex import (
    FRAME_WIDTH,
    aligned,
    block_latex,
    environment,
    joined,
    picture_latex,
    words_latex,
)
from symdp.typeset.document.blocks import Block, Equations, Heading, Paragraph, Picture, Report, Table, Words
from symdp.typeset.document.layout import Row, display_rows, has_box, shortened
from symdp.typeset.document.style import Style
from symdp.typeset.document.tex.heights import LINE, maths_height, paragraph_height, row_height, words_width
from symdp.typeset.document.tex.preamble import DECK, document, fragment
from symdp.typeset.document.tex.tables import Tabular, tabulars
from symdp.typeset.formula.compound import Relation
from symdp.typeset.formula.names import Call, Listing
from symdp.typeset.formula.nodes import Atom
from symdp.typeset.formula.printers import LATEX

# In pt. Below a title the default theme has 245, and frames to paste leave room for another's header and footer.
_HEIGHT_IN_OUR_DECK, _HEIGHT_IN_ANY_DECK = 233.0, 214.0
_TITLE_LINE = 18.0
_TITLE_SCALE = 1.44
_AROUND_OUR_DISPLAY, _AROUND_ANY_DISPLAY = 12.0, 19.0
_AROUND_A_FIGURE = 24.0
_AROUND_A_TABLE = 32.0
_BOX = 7.0
_BETWEEN_ROWS = 3.0
_BETWEEN_PARAGRAPHS = 5.0
_SMALLEST_FIGURE = 0.7  # the share of its size to which a figure shrinks, to stay with its words
_LONGEST_OUTLINE = 12

# What it costs to start a frame at each kind of place, where one more frame costs 1, and an empty one 1 more.
_AT_A_STAGE = 0.0
_AT_A_STEP = 0.5
_AT_A_REMARK = 1.0
_IN_A_STEP = 3.0
_IN_AN_EQUATION = 5.0
_AFTER_LEADING_WORDS = 1000.0
_REMARKS_ALONE = 1.5  # more, for a frame that has only a few closing words


class _Unit(NamedTuple):
    """Something that is never cut: a paragraph, a figure, a box, or a row of a display or of a table."""

    block: Block
    height: float
    cost: float  # of starting a frame with it
    around: float = 0  # the further height of the display or the table that it is in
    row: Row | None = None
    table: Tabular | None = None  # with this one row
    stage: str = ""  # of the argument


def as_beamer(report: Report, style: Style) -> str:
    width = min(style.width, FRAME_WIDTH)
    blocks = [block for block in report.blocks if not (isinstance(block, Heading) and block.only == "notes")]
    topics = list(_topics(report.name, [_in_one_line(block, width) for block in shortened(blocks, LATEX, width)]))
    height, around = (
        (_HEIGHT_IN_OUR_DECK, _AROUND_OUR_DISPLAY) if style.document else (_HEIGHT_IN_ANY_DECK, _AROUND_ANY_DISPLAY)
    )
    frames = []
    for title, content in [*_opening(report, topics), *topics]:
        room = height - _TITLE_LINE * (_title_lines(title, width) - 1)
        shares = _shares(list(_staged(_units(content, width, room, around))), room)
        titles = _titles(title, list(map(_stage, shares[1:])), width)
        for number, (own, units) in enumerate(zip(titles, shares, strict=True), 1):
            place = f" ({titles[:number].count(own)}/{titles.count(own)})" if titles.count(own) > 1 else ""
            frames.append(_frame(words_latex(own, width) + place, units, width, room, style))
    body = "\n\n".join(frames)
    return document(body, "[10pt]{beamer}", DECK) if style.document else fragment(body)


def _in_one_line(block: Block, width: float) -> Block:
    """Set a few short results side by side, since a frame is short of height and not of width."""
    if not isinstance(block, Equations) or any(block.reasons) or not block.lines[1:]:
        return block
    results = all(isinstance(line, Relation) and isinstance(line.sides[0], Atom | Call) for line in block.lines)
    row = Listing(block.lines, ";")
    return replace(block, lines=(row,), reasons=()) if results and LATEX.width(row) <= 0.9 * width else block


def _title_lines(title: Words, width: float) -> int:
    return 1 + int(_TITLE_SCALE * words_width([*title, " (1/2)"]) // width)


def _staged(units: Iterable[_Unit]) -> Iterator[_Unit]:
    stage = ""
    for unit in units:
        stage = (isinstance(unit.block, Paragraph) and unit.block.stage) or stage
        yield unit._replace(stage=stage)


def _titles(title: Words, stages: Sequence[str], width: float) -> list[Words]:
    """Return the title, and then one for each stage: "Value iteration: sweep 2", or for want of room "Sweep 2"."""
    fits = all(_title_lines([*title, f": {stage}"], width) == _title_lines(title, width) for stage in stages)
    return [
        title,
        *(title if not stage else [*title, f": {stage}"] if fits else [stage.capitalize()] for stage in stages),
    ]


def _stage(units: Sequence[_Unit]) -> str:
    """Return the stage that fills most of a frame, with any others of its kind."""
    heights: dict[str, float] = {}
    for unit in units:
        heights[unit.stage] = heights.get(unit.stage, 0) + unit.height
    main = max(heights, key=heights.__getitem__)
    return _together([each for each in heights if each.split()[:1] == main.split()[:1]], main)


def _together(stages: Sequence[str], main: str) -> str:
    """Return one name for numbered stages, or else the ``main`` one.

    >>> _together(["sweep 2", "sweep 3"], "sweep 2"), _together(["round 1, a", "round 1, b"], "round 1, a")
    ('sweeps 2 and 3', 'round 1')
    """
    numbers = list(dict.fromkeys(re.findall(r"\d+", " ".join(stages))))
    if not (numbers and stages[1:]):
        return main
    noun, between = main.split()[0], "to" if numbers[2:] else "and"
    return f"{noun}s {numbers[0]} {between} {numbers[-1]}" if numbers[1:] else f"{noun} {numbers[0]}"


def _topics(name: str, blocks: Sequence[Block]) -> Iterator[tuple[Words, list[Block]]]:
    """Yield each title with the blocks under it. One with nothing under it goes in front of the next."""
    title: Words = []
    content: list[Block] = []
    for block in blocks:
        if not isinstance(block, Heading):
            content.append(block)
        elif content:
            yield title or [name], content
            title, content = block.words, []
        else:
            title = [*title, ": ", *block.words] if title else block.words
    if title or content:
        yield title or [name], content


def _opening(report: Report, topics: Sequence[tuple[Words, list[Block]]]) -> list[tuple[Words, list[Block]]]:
    """Return the first frame of a document that has a title: its author, and its sections or else its topics."""
    if not report.title:
        return []
    names = [block.words for block in report.blocks if isinstance(block, Heading) and block.section]
    names = names or [title for title, _ in topics[:_LONGEST_OUTLINE]]
    author: list[Block] = [Paragraph((report.author,))] if report.author else []
    return [([report.title], [*author, *(Paragraph(tuple(words), "item") for words in names)])]


def _units(blocks: Sequence[Block], width: float, room: float, around: float) -> Iterator[_Unit]:
    for before, block, after in zip([None, *blocks], blocks, [*blocks[1:], None], strict=False):
        cost = _cost(before, block, after)
        match block:
            case Paragraph():
                gap = 0 if isinstance(before, Equations) else _BETWEEN_PARAGRAPHS
                yield _Unit(block, paragraph_height(block, width) + gap, cost)
            case Picture():
                yield _Unit(block, _SMALLEST_FIGURE * min(_figure_height(block, width), room), cost, _AROUND_A_FIGURE)
            case Equations():
                yield from _equation_units(block, width, cost, around)
            case Table():
                for table in tabulars(block, width):
                    part = Table(block.header, block.rows)  # each is a table of its own
                    head = _AROUND_A_TABLE + row_height(table.header, table.stretch)
                    for k, row in enumerate(table.rows):
                        inside = _IN_AN_EQUATION if k in (1, len(table.rows) - 1) else _IN_A_STEP  # no row alone
                        own = table._replace(rows=[row])
                        yield _Unit(part, row_height(row, table.stretch), inside if k else cost, head, table=own)
                    cost = _IN_A_STEP


def _cost(before: Block | None, block: Block, after: Block | None) -> float:
    """Return the cost of starting a frame with this block. A step is some words, and what they lead to."""
    if isinstance(block, Equations) and isinstance(before, Equations):
        return _IN_A_STEP
    if not isinstance(block, Paragraph):
        return _AFTER_LEADING_WORDS if isinstance(before, Paragraph) and before.role == "text" else _AT_A_REMARK
    announced = isinstance(before, Paragraph) and before.parts[-1:] == (":",)
    if block.role == "caption" or announced:
        return _AFTER_LEADING_WORDS
    opening = block.parts[0] if block.parts else ""
    if block.role == "item" or (isinstance(opening, str) and opening[:1].islower()):  # such as "where"
        return _IN_A_STEP
    if block.stage:
        return _AT_A_STAGE
    return _AT_A_STEP if isinstance(after, Equations | Table | Picture) else _AT_A_REMARK


def _equation_units(block: Equations, width: float, cost: float, around: float) -> Iterator[_Unit]:
    groups = display_rows(block, LATEX, width)
    if has_box(block, groups):
        yield _Unit(block, _BOX + sum(_row_height(row) for rows in groups for row in rows), cost, around)
        return
    for rows in groups:
        for k, row in enumerate(rows):
            height = _row_height(row) + (_BETWEEN_ROWS if k == 1 else 0)
            yield _Unit(block, height, _IN_AN_EQUATION if k else cost, around, row)
        cost = _IN_A_STEP


def _row_height(row: Row) -> float:
    latex = row.left + row.right
    return maths_height(latex, displayed=True) + _BETWEEN_ROWS * (2 if r"\frac" in latex else 1)


def _figure_height(picture: Picture, width: float) -> float:
    size = picture.drawing.size
    return size.imag * min(1, width / size.real)


def _height(units: Sequence[_Unit]) -> float:
    above = LINE if units and isinstance(units[0].block, Equations) else 0  # TeX leaves a line for the missing words
    return above + sum(unit.height for unit in units) + sum({id(unit.block): unit.around for unit in units}.values())


def _shares(units: Sequence[_Unit], room: float) -> list[Sequence[_Unit]]:
    """Cut the units into frames at the least cost, as TeX cuts a paragraph into lines."""
    best = [(0.0, 0)]  # for each number of units, the cost and where their last frame starts
    for stop in range(1, len(units) + 1):
        options: list[tuple[float, int]] = []
        for start in reversed(range(stop)):
            spare = 1 - _height(units[start:stop]) / room
            if spare < 0 and any(units[first].cost < _AFTER_LEADING_WORDS for _, first in options):
                break
            fit = spare**2 if spare >= 0 else -20 * spare  # too tall a frame has to be shrunk
            if start and spare > 3 / 4 and all(isinstance(unit.block, Paragraph) for unit in units[start:stop]):
                fit += _REMARKS_ALONE
            options.append((best[start][0] + (units[start].cost if start else 0) + 1 + fit, start))
        best.append(min(options))
    shares: list[Sequence[_Unit]] = []
    stop = len(units)
    while stop:
        shares.insert(0, units[best[stop][1] : stop])
        stop = best[stop][1]
    return shares or [[]]


def _frame(title: str, units: Sequence[_Unit], width: float, room: float, style: Style) -> str:
    spare = room - _height(units)
    figures = sum(unit.height for unit in units if isinstance(unit.block, Picture))
    parts: list[tuple[Block, str]] = []
    slides = count(2)
    for _, group in groupby(units, lambda unit: id(unit.block)):
        first, *rest = group
        pause = rf"\onslide<{next(slides)}->" + "\n" if style.reveal and parts and first.cost <= _AT_A_REMARK else ""
        if first.table:
            rows = [row for unit in (first, *rest) if unit.table for row in unit.table.rows]
            latex = first.table._replace(rows=rows).latex(may_break=False)
        elif first.row:
            latex = _display(first.row, rest, slides if style.reveal and _is_argument(first.block) else None)
        elif isinstance(first.block, Picture):
            latex = _figure(first.block, width, first.height * (1 + max(0, spare) / figures))
        else:
            latex = block_latex(first.block, width)
        parts.append((first.block, pause + latex))
    lines = [r"\begin{frame}[shrink]" if spare < 0 else r"\begin{frame}", rf"\frametitle{{{title}}}"]
    if not style.document:
        lines.append(r"\small")  # which is 10 pt in a deck of the usual size
    return "\n".join([*lines, joined(parts), r"\end{frame}"])


def _is_argument(block: Block) -> bool:
    """Say whether each line of a display is a step, with its own reason."""
    return isinstance(block, Equations) and any(block.reasons)


def _display(first: Row, rest: Sequence[_Unit], slides: Iterator[int] | None) -> str:
    """Return rows as a display. With ``slides`` each equation waits for one, by number since align* runs twice."""
    rows, slide = [first], 0
    for unit in rest:
        if slides and unit.cost == _IN_A_STEP:
            slide = next(slides)
        if row := unit.row:
            left, right, reason = (
                rf"\uncover<{slide}->{{{cell}}}" if slide and cell else cell
                for cell in (row.left, row.right, row.reason)
            )
            rows.append(row._replace(left=left, right=right, reason=reason))
    return environment("align*", aligned(rows))


def _figure(picture: Picture, width: float, height: float) -> str:
    """Return a figure, made smaller if it would be taller than ``height``."""
    latex = picture_latex(picture)
    if _figure_height(picture, width) > height + 1:
        latex = f"\\resizebox{{!}}{{{height:.0f}pt}}{{%\n{latex}}}"
    return environment("center", latex)
