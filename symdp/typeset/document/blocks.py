"""A report: what to show, in order, with nothing yet said about the format."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias, TypeVar

from symdp.typeset.diagram.geometry import Drawing
from symdp.typeset.diagram.plot import Plot, plot_drawing
from symdp.typeset.formula.compound import Marked, Relation
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Fraction, Node, Number, Sum
from symdp.typeset.formula.printers import UNICODE

Words: TypeAlias = Sequence[str | Node]

_BLANKS = (Label(""), Label("–"))
_NAME = re.compile(r"(.+?)(?=[,:;.(]| (?:under|with|for|at|from|when|if|is|are|after|over) |\s*$)")


class Emphasis(str):
    """Words of a paragraph that are stressed."""

    __slots__ = ()


class Blank(str):
    """A line to write on, as long as its underscores."""

    __slots__ = ()


@dataclass(frozen=True)
class Heading:
    """A title. A ``section``'s is larger, and a ``top`` one starts a new page too.

    ``parts`` are its words if they hold formulas, and ``only`` keeps it to the notes or to the slides.
    One with a ``running`` head starts a sheet to hand out, whose pages all have that head and count from 1.
    """

    text: str
    top: bool = False
    section: bool = False
    parts: tuple[str | Node, ...] = ()
    only: Literal["notes", "slides"] | None = None
    running: str = ""

    @property
    def words(self) -> Words:
        return self.parts or (self.text,)


@dataclass(frozen=True)
class Paragraph:
    """Plain text, which is never markup, with formulas in the line. It may be an item of a list, or a caption."""

    parts: tuple[str | Node, ...]
    role: Literal["text", "item", "caption"] = "text"
    room: int = 0  # empty lines above it, to work in
    stage: str = ""  # of an argument, if one starts here: "sweep 2"


@dataclass(frozen=True)
class Equations:
    """Displayed formulas, aligned on their first relation. ``reasons`` is empty, or has one for each line.

    ``boxed`` ones are a result, and get a frame unless they are too many to keep on one page.
    """

    lines: tuple[Node, ...]
    reasons: tuple[str, ...] = ()
    boxed: bool = False


@dataclass(frozen=True)
class Table:
    """Rows of cells. With no header it is a grid, and every cell is ruled."""

    header: tuple[Node, ...]
    rows: tuple[tuple[Node, ...], ...]

    @classmethod
    def of(cls, header: Iterable[str | Node], rows: Iterable[Iterable[Node]]) -> "Table":
        return cls(tuple(Label(h) if isinstance(h, str) else h for h in header), tuple(map(tuple, rows)))

    @property
    def all_rows(self) -> tuple[tuple[Node, ...], ...]:
        return (self.header, *self.rows) if self.header else self.rows

    @property
    def has_large_fractions(self) -> bool:
        """Whether a row holds a fraction of more than two numerals, which is too small to read as set in a line."""
        parts = (part for row in self.rows for cell in row for part in cell.find(Fraction))
        return not all(isinstance(half, Number) for fraction in parts for half in fraction.children)

    @property
    def alignments(self) -> str:
        """For each column, "r" if it holds only numerals, and otherwise "l". A grid's are all "c"."""
        if not self.header:
            return "c" * len(self.rows[0])
        return "".join("r" if all(_is_numeral(row[i]) for row in self.rows) else "l" for i in range(len(self.header)))


@dataclass(frozen=True)
class Picture:
    """A figure. Its title is for formats that cannot show it."""

    title: str
    geometry: Drawing | Plot

    @property
    def drawing(self) -> Drawing:
        return plot_drawing(self.geometry) if isinstance(self.geometry, Plot) else self.geometry


Block = Heading | Paragraph | Equations | Table | Picture
_Block = TypeVar("_Block", bound=Block)


@dataclass(frozen=True)
class Report:
    """Blocks to read, and the main table, which only CSV holds and so may be given as a function."""

    blocks: tuple[Block, ...]
    main: Table | Callable[[], Table] | None = None
    title: str = ""  # of a whole document
    author: str = ""

    @cached_property
    def table(self) -> Table | None:
        return self.main() if callable(self.main) else self.main

    @property
    def notes(self) -> list[Block]:
        """The blocks for anything but slides."""
        return [block for block in self.blocks if not (isinstance(block, Heading) and block.only == "slides")]

    @property
    def titled(self) -> list[Block]:
        """The notes under their title, for formats that have no place of their own for one."""
        title: list[Block] = [Heading(self.title, section=True)] if self.title else []
        return [*title, *([paragraph(self.author)] if self.author else []), *self.notes]

    @property
    def name(self) -> str:
        """A few words for a frame or a window: the title, or else how the report begins, such as "State values"."""
        match self.blocks:
            case _ if self.title:
                return self.title
            case [Heading(text) | Picture(text), *_] if text:
                return text
            case [Paragraph([str(text), *_]), *_] if (found := _NAME.match(text)) and len(found[1]) > 3:
                return found[1][0].upper() + found[1][1:]
        return "Results"


def paragraph(*parts: str | Node, stage: str = "") -> Paragraph:
    return Paragraph(parts, stage=stage)


def formulas(block: Block) -> Iterator[Node]:
    """Yield each formula of a block."""
    if isinstance(block, Paragraph):
        yield from (part for part in block.parts if isinstance(part, Node))
    elif isinstance(block, Equations):
        yield from block.lines
    elif isinstance(block, Table):
        yield from (cell for row in block.all_rows for cell in row)


def with_formulas(block: _Block, rewrite: Callable[[Node], Node]) -> _Block:
    """Return the block with each formula rewritten, in the order of ``formulas``."""
    if isinstance(block, Paragraph):
        return replace(block, parts=tuple(part if isinstance(part, str) else rewrite(part) for part in block.parts))
    if isinstance(block, Equations):
        return replace(block, lines=tuple(map(rewrite, block.lines)))
    if isinstance(block, Table):
        header, *rows = (tuple(map(rewrite, row)) for row in (block.header, *block.rows))
        return replace(block, header=header, rows=tuple(rows))
    return block


def plain_text(words: Words) -> str:
    return "".join(part if isinstance(part, str) else UNICODE.write(part) for part in words)


def _is_numeral(cell: Node) -> bool:
    """Say whether a cell may stand in a column of numerals: it is one, perhaps rounded or marked, or it is blank."""
    match cell:
        case Marked(inner) | Sum([(_, inner)]) | Relation([Label(""), inner]):
            return _is_numeral(inner)
    return isinstance(cell, Number) or cell in _BLANKS
