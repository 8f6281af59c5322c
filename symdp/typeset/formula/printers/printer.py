"""What printers share: where brackets are needed, and how a long formula is cut into pieces for lines."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from symdp.typeset.formula import glyphs
from symdp.typeset.formula.compound import Cases, Extremum, Logic, Relation, Root
from symdp.typeset.formula.names import Call, Label, Listing, phrase
from symdp.typeset.formula.nodes import Atom, Brackets, Chain, Fraction, Node, Number, Power, Product, Sum


class Piece(NamedTuple):
    """A stretch of a formula with no line break in it."""

    text: str
    size: float
    glue: str = ""  # goes before the text in the middle of a line
    carried: str = ""  # goes before the text at the start of a line
    starts: bool = False  # whether it has to start a line


class Link(NamedTuple):
    """A part of a chain, and what joins it to the part before."""

    node: Node
    glue: str = ""
    carried: str = ""
    width: float = 0


def enclosed(pieces: list[Piece], before: str, after: str, size: float) -> list[Piece]:
    """Put text of the given size on each end of a run of pieces."""
    pieces[0] = pieces[0]._replace(text=before + pieces[0].text, size=pieces[0].size + size)
    pieces[-1] = pieces[-1]._replace(text=pieces[-1].text + after, size=pieces[-1].size + size)
    return pieces


def grouped(node: Node) -> Node:
    """Return a base or an exponent, in brackets unless it is one thing."""
    return node if isinstance(node, Atom | Number | Brackets) else Brackets(node)


def slashed(fraction: Fraction) -> tuple[Node, Node]:
    """Return the halves of a fraction, with the brackets that they need on either side of a slash."""
    above, below = fraction.numerator, fraction.denominator
    return (
        Brackets(above) if isinstance(above, Sum | Fraction) else above,
        Brackets(below) if isinstance(below, Chain | Fraction) else below,
    )


def braced(extremum: Extremum, shape: str = "{}") -> Brackets:
    """Return the options of a max or a min in their braces."""
    spaced = any(isinstance(option, Sum) and len(option.terms) > 1 for option in extremum.options)
    return Brackets(Listing(extremum.options, ";" if spaced else ","), shape)


class Printer(ABC):
    """Writes formulas in one notation, and measures them in its own unit: pt for LaTeX, and columns for text."""

    name: str
    slash_width: float
    comma_width: float
    relation_width: float
    box_width: float  # of the frame around a result
    wide_space: str
    indent: Piece  # of a line that goes on from the one above

    def write(self, node: Node) -> str:
        """Return the formula on one line."""
        # Layout asks for each part many times, and a table of nodes would hash the whole tree at each look.
        memo = vars(node)
        text: str | None = memo.get(self.name)
        if text is None:
            match node:
                case Number(digits):
                    text = digits
                case Chain():
                    text = "".join([link.glue + self.write(link.node) for link in self.links(node)])
                case Call(head, argument, shape=shape):
                    text = self.write(head) + shape[0] + self.write(argument) + shape[1]
                case _:
                    text = self._write(node)
            memo[self.name] = text
        return text

    @abstractmethod
    def width(self, node: Node) -> float:
        """Return the width of the formula on one line, never underestimated."""

    @abstractmethod
    def relation(self, operator: str) -> str:
        """Return the sign of one of a ``Relation``'s operators."""

    @abstractmethod
    def _write(self, node: Node) -> str:
        """Write anything but a number, a chain or a call."""

    @abstractmethod
    def _term(self, term: Node, sign: str, terms: Sum) -> Link:
        """Join a term to the one before it."""

    @abstractmethod
    def _factors(self, product: Product) -> Iterator[Link]: ...

    @abstractmethod
    def _item(self, item: Node, mark: str) -> Link:
        """Join an item of a ``Listing`` to the one before it."""

    @abstractmethod
    def _gap(self, link: Link, *, first: bool) -> float:
        """Return the room to keep for a link's glue, wherever the line breaks."""

    @abstractmethod
    def _ends(self, node: Brackets | Power | Call | Extremum) -> tuple[str, str, float]:
        """Return what stands before and after the inside of a broken formula, and the room to keep for it."""

    def links(self, chain: Chain) -> Iterator[Link]:
        """Yield the parts of a row, each with what joins it to the one before."""
        match chain:
            case Product():
                yield from self._factors(chain)
            case Sum(terms):
                for index, (minus, term) in enumerate(terms):
                    term = Brackets(term) if isinstance(term, Sum) else term
                    if index:
                        yield self._term(term, "-" if minus else "+", chain)
                    else:
                        yield Link(term, "-", "", glyphs.SIGN) if minus else Link(term)
            case Listing(items, mark):
                yield from (self._item(item, mark) if index else Link(item) for index, item in enumerate(items))
            case Relation(sides, operators):
                yield Link(sides[0])
                for sign, side in zip(map(self.relation, operators), sides[1:], strict=True):
                    yield Link(side, f" {sign} ", f"{sign} ", glyphs.RELATION)
            case Logic(word, parts):
                first, *rest = (Brackets(part) if isinstance(part, Logic) else part for part in parts)
                between, carried = Label(f" {word} "), Label(f"{word} ")
                yield Link(first)
                yield from (Link(part, self.write(between), self.write(carried), self.width(between)) for part in rest)
            case Root():
                yield from (Link(part, width=4.5) for part in self._root(chain))

    def _root(self, root: Root) -> list[Node]:
        return [Label("the root of "), root.polynomial, Label(" near "), root.near]

    def pieces(self, node: Node, room: float) -> list[Piece]:
        """Cut the formula into pieces no wider than ``room``, as far as it can be cut."""
        size = self.width(node)
        return [Piece(self.write(node), size)] if size <= room else self._cut(node, room)

    def _cut(self, node: Node, room: float) -> list[Piece]:
        match node:
            case Listing(mark="," | ";"):
                return self._cut_after_commas(node, room)
            case Chain():
                return self._cut_before_links(node, room)
            case Fraction():
                above, (first, *rest) = (self.pieces(part, room - self.slash_width) for part in slashed(node))
                return [*above, Piece(first.text, first.size + self.slash_width, "/", "/"), *rest]
            case Cases():
                rows = tuple(phrase(value, " ", test) for value, test in node.rows)
                return self.pieces(Brackets(Listing(rows, ";"), "{}"), room)
            case Brackets(inner):
                before, after, gap = self._ends(node)
                return enclosed(self.pieces(inner, room - 2 * gap), before, after, gap)
            case Power(base):
                inside = grouped(base)
            case Call(argument=inside):
                pass
            case Extremum():
                inside = braced(node)
            case _:
                return [Piece(self.write(node), self.width(node))]
        before, after, gap = self._ends(node)
        return enclosed(self.pieces(inside, room - gap), before, after, gap)

    def _cut_before_links(self, chain: Chain, room: float) -> list[Piece]:
        pieces: list[Piece] = []
        for link in self.links(chain):
            gap = self._gap(link, first=not pieces)
            if pieces and isinstance(chain, Product) and isinstance(link.node, Extremum):  # γ stays with its max
                lead = pieces.pop()
                (text, size, *_), *rest = self.pieces(link.node, room - lead.size - gap)
                pieces += [lead._replace(text=lead.text + link.glue + text, size=lead.size + gap + size), *rest]
                continue
            (text, size, *_), *rest = self.pieces(link.node, room - gap)
            first = Piece(text, size + gap, link.glue, link.carried) if pieces else Piece(link.glue + text, size + gap)
            pieces += [first, *rest]
        return pieces

    def _cut_after_commas(self, listing: Listing, room: float) -> list[Piece]:
        space = self.wide_space if listing.mark == ";" else " "
        runs = [self.pieces(item, room - self.comma_width) for item in listing.items]
        apart = listing.mark == ";" and any(run[1:] for run in runs)  # or one sum would run into the next
        pieces: list[Piece] = []
        for index, run in enumerate(runs):
            if index < len(runs) - 1:
                run[-1] = run[-1]._replace(text=run[-1].text + ",", size=run[-1].size + self.comma_width)
            pieces += [run[0]._replace(glue=space, starts=apart) if index else run[0], *run[1:]]
        return pieces
