"""A document: a lecturer's own headings, prose and captions, among models, results, derivations and figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Number
from typing import TypeGuard

import sympy

from symdp.errors import SymdpError
from symdp.present.documents.prose import has_words, prose, reads_as_words
from symdp.present.working.decimals import ROUNDED_ONCE
from symdp.syntax.numbers import exact
from symdp.typeset.display import Displayable, Json, data, report
from symdp.typeset.document.blocks import Block, Equations, Heading, Paragraph, Picture, Report, Table
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import Relation
from symdp.typeset.formula.from_sympy import decimal, formula
from symdp.typeset.formula.nodes import Node
from symdp.typeset.formula.printers import ASCII


@dataclass(frozen=True, repr=False)
class Document(Displayable):
    """Prose and pieces, in order. It prints, shows in a notebook, and goes to ``latex`` and ``html``."""

    parts: tuple[object, ...]
    title: str = ""
    author: str = ""
    digits: int | None = None
    q: bool = False
    compact: bool = False

    def __repr__(self) -> str:
        return f"<Document in {len(self.parts)} parts{': ' if self.title else ''}{self.title}>"

    def _style(self, outer: Style) -> Style:
        digits = outer.digits if self.digits is None else self.digits
        return replace(outer, digits=digits, q=outer.q or self.q, compact=outer.compact or self.compact)


def document(
    *parts: object, title: str = "", author: str = "", digits: int | None = None, q: bool = False, compact: bool = False
) -> Document:
    r"""Return a lecture or a handout: your own words among models, results, derivations and figures.

    Parameters
    ----------
    *parts : object
        Text, and anything that `latex` takes, other documents too. In text, a line that starts with "# " or "## " is a
        heading, with "- " an item of a list, and with "Caption: " the caption of what stands before it. A blank line
        ends a paragraph, ``*stars*`` stress words, and ``$...$`` and ``$$...$$`` hold LaTeX maths. All else is text.
    title, author : str, optional
        For the top of the notes, and for a first slide that lists the sections.
    digits : int, optional
        Put decimals of this many places beside the exact numbers of these parts.
    q : bool
        Show the action values of their results too.
    compact : bool
        Show them in the forms that books use: matrices for a model, and a table of action values.

    Returns
    -------
    Document
        Prints as text, and shows in a notebook. `latex` makes notes or slides of it, and `html` a web page.

    Examples
    --------
    >>> import symdp
    >>> values = symdp.evaluate(symdp.catalog.left_right(), "right")
    >>> week = document("# Week one", r"Patience pays when $\gamma$ is near 1.", values)
    >>> print("\n".join(symdp.latex(week).splitlines()[1:3]))
    \section*{Week one}
    Patience pays when $\gamma$ is near 1.
    """
    if not (isinstance(title, str) and isinstance(author, str)):
        raise SymdpError(f"document: title and author are text, not {title!r:.40} and {author!r:.40}")
    if author and not title:
        raise SymdpError("document: an author goes under a title, so give a title too")
    flat = (item for part in parts for item in (part if _is_list(part) else [part]))
    return Document(tuple(flat), title, author, Style(digits=digits).digits, q, compact)


def _is_list(thing: object) -> TypeGuard[Sequence[object]]:
    return isinstance(thing, list | tuple) and bool(thing) and not isinstance(thing, Displayable)


def whole(thing: object) -> object:
    """Return what ``latex`` or ``html`` is given as one thing with a report. Text in a list may be algebra or words."""
    if _is_list(thing):
        return Document(tuple(_read(part) if isinstance(part, str) else part for part in thing))
    if isinstance(thing, str):
        return Document((exact(thing),))
    return thing if as_formula(thing, None) is None else Document((thing,))


def _read(text: str) -> object:
    if text.lstrip().startswith("#") or reads_as_words(text):
        return text
    try:
        return exact(text)
    except SymdpError:
        if has_words(text):
            return text
        raise


def as_formula(thing: object, digits: int | None) -> Node | None:
    """Return a number or an expression as a formula, with its decimal if ``digits`` are given, and else None."""
    if isinstance(thing, str | Number | Decimal) and not isinstance(thing, sympy.Basic):
        thing = exact(thing)
    if not isinstance(thing, sympy.Basic | sympy.MatrixBase):
        return None
    node = formula(thing)
    if isinstance(thing, sympy.Expr) and not thing.is_Integer and (near := decimal(thing, digits)):
        return Relation((node, near.node), (near.operator,))
    return node


def _contents(document: Document, style: Style) -> Iterator[Block | Report]:
    """Yield the author's own blocks, and a report for each piece, with those of inner documents in their places."""
    style = document._style(style)
    for part in document.parts:
        if isinstance(part, str):
            yield from prose(part)
        elif isinstance(part, Document):
            yield from [Heading(part.title, section=True)] if part.title else []
            yield from _contents(part, style)
        elif (node := as_formula(part, style.digits)) is not None:
            yield Equations((node,))
        else:
            yield report(part, style)


class _Composer:
    """Gathers blocks, and gives each slide its title.

    A piece has its own title, unless the author's subheading comes just before it, or it has none and is in a section.
    The words that lead up to a piece go on its slides.
    """

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._heading: Heading | None = None  # the author's latest
        self._title: Heading | None = None  # of the slides so far
        self._fresh = True  # whether no piece has come since that heading
        self._words: list[Block] = []  # that wait to know their slide
        self._caption_place = 0  # after the latest piece's last figure or table

    def add(self, item: Block | Report) -> None:
        match item:
            case Report():
                self._piece(item)
            case Heading():
                self.flush()
                self.blocks.append(replace(item, only="notes"))
                self._heading, self._fresh = item, True
            case Paragraph(role="caption") if not (self._words or self._fresh):
                self.blocks.insert(self._caption_place, item)
                self._caption_place += 1
            case Equations(lines) if self._words and isinstance(last := self._words[-1], Equations):
                self._words[-1] = Equations(last.lines + lines)
            case _:
                self._words.append(item)

    def flush(self) -> None:
        """Put the waiting words after the piece before them, or under the heading if no piece has come."""
        if self._words and self._fresh and self._heading:
            self._open(self._heading)
        self.blocks += self._words
        self._words = []

    def _open(self, title: Heading) -> None:
        if title is not self._title:
            self.blocks.append(replace(title, section=False, only="slides"))
            self._title = title

    def _piece(self, piece: Report) -> None:
        blocks = [block for block in piece.blocks if not (block is ROUNDED_ONCE and block in self.blocks)]
        own = blocks[0] if blocks and isinstance(blocks[0], Heading) else None
        if own is None:
            self._open(self._heading or Heading(piece.name))
        elif own.top:  # it starts a page
            self.flush()
            self._title = own
        elif self._fresh and self._heading and not self._heading.section:
            self._open(self._heading)
            del blocks[0]
        else:
            self._open(own)
            blocks[0] = replace(own, only="notes")
        self.blocks += self._words
        shown = [k for k, block in enumerate(blocks, 1) if isinstance(block, Picture | Table)]
        self._caption_place = len(self.blocks) + (shown[-1] if shown else len(blocks))
        self.blocks += blocks
        self._words, self._fresh = [], False


@report.register
def _report(document: Document, style: Style) -> Report:
    composer = _Composer()
    for item in _contents(document, style):
        composer.add(item)
    composer.flush()
    return Report(tuple(composer.blocks), title=document.title, author=document.author)


@data.register
def _data(document: Document, style: Style) -> Json:
    style = document._style(style)

    def entry(part: object) -> Json:
        if isinstance(part, str):
            return part
        node = as_formula(part, None)
        return data(part, style) if node is None else {"formula": ASCII.write(node)}

    return {"title": document.title, "author": document.author, "parts": list(map(entry, document.parts))}
