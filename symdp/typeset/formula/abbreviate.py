"""Giving names to what is too long to stand in a formula: roots, matrices, and the two halves of a fraction."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count

import sympy

from symdp.typeset.formula import glyphs
from symdp.typeset.formula.build import ZERO, coefficient, factors_of, times
from symdp.typeset.formula.compound import Matrix, Relation, Root, equation
from symdp.typeset.formula.names import Call, Listing, Mark, Scripted, maths, name, phrase
from symdp.typeset.formula.nodes import Atom, Brackets, Fraction, Node, Power, Sum
from symdp.typeset.formula.printers import ASCII, LATEX, UNICODE, Printer

_TALLEST_MATRIX = 20  # rows; a matrix cannot break across pages
_MOST_ARGUMENTS = 3


def _symbols(node: Node) -> list[Atom]:
    found = {part for part in node.find(Atom) if getattr(part.meaning, "is_Symbol", False)}
    return sorted(found, key=lambda atom: (UNICODE.write(atom)[:1] not in glyphs.GREEK_NAMES, UNICODE.write(atom)))


class Abbreviations:
    """The names given so far in one report. None is given twice, or is already a symbol's."""

    def __init__(self, formulas: Sequence[Node]) -> None:
        self._taken = {LATEX.write(atom) for node in formulas for atom in node.find(Atom)}
        self._names: dict[Node, Node] = {}
        self._pending: list[Node] = []
        self._unused: dict[tuple[str, bool], Iterator[int]] = {}  # each search for a name goes on from the last

    def definitions(self) -> list[Node]:
        """Return what defines each name given since the last call."""
        pending, self._pending = self._pending, []
        return pending

    def _named(self, node: Node, letter: str, *, numbered: bool) -> Node:
        if known := self._names.get(node):
            return known
        numbers = self._unused.setdefault((letter, numbered), count(1 if numbered else 0))
        heads = (name(f"{letter}_{n}" if n else letter) for n in numbers)
        head = next(head for head in heads if LATEX.write(head) not in self._taken)
        self._taken.add(LATEX.write(head))
        symbols, meaning = _symbols(node), sympy.Symbol(ASCII.write(head))
        shown = 0 < len(symbols) <= _MOST_ARGUMENTS
        short = Call(head, Listing(tuple(symbols)), meaning) if shown else replace(head, meaning=meaning)
        self._names[node] = short
        self._pending.append(equation(short, node))
        return short

    def roots(self, formulas: Sequence[Node]) -> list[Node]:
        """Name each root that does not stand alone."""
        found = {root for node in formulas for root in node.find(Root)}
        if not found:
            return list(formulas)

        def rule(node: Node) -> Node | None:
            return self._named(node, "xi", numbered=len(found) > 1) if isinstance(node, Root) else None

        def alone(node: Node) -> bool:
            return isinstance(node, Root) or (
                isinstance(node, Relation) and node.operators == ("=",) and isinstance(node.sides[1], Root)
            )

        return [node if alone(node) else node.rewritten(rule) for node in formulas]

    def fractions(self, formulas: Sequence[Node], printer: Printer, room: float) -> list[Node]:
        """Write each fraction wider than ``room`` as N/D, with the factors that denominators share named once."""
        wide = [part for node in formulas for part in _outer_fractions(node) if printer.width(part) > room]
        if not wide:
            return list(formulas)
        long_tops = {part.numerator for part in wide if printer.width(part.numerator) > room}
        long_bottoms = list(dict.fromkeys(p.denominator for p in wide if printer.width(p.denominator) > room))
        shared = _shared_factors(long_bottoms)
        if printer.width(times(*shared)) < room / 2:
            shared = []

        def shortened(side: Node, letter: str, numbered: bool) -> Node:
            """Keep the short factors in sight, and name the rest."""
            factors = factors_of(side)
            kept = [factor for factor in factors[:-1] if printer.width(factor) < room / 6][:3]
            rest = times(*(factor for factor in factors if factor not in kept))
            return times(*kept, self._named(rest, letter, numbered=numbered))

        def rule(node: Node) -> Node | None:
            if not isinstance(node, Fraction):
                return None
            if printer.width(node) <= room:
                return node
            above, below = node.numerator, node.denominator
            if above in long_tops:
                above = shortened(above, "N", len(long_tops) > 1)
            if printer.width(below) > room:
                if shared and all(factor in factors_of(below) for factor in shared):
                    rest = times(*(factor for factor in factors_of(below) if factor not in shared))
                    rest = shortened(rest, "D", True) if printer.width(rest) > 0.7 * room else rest
                    below = times(rest, self._named(times(*shared), "D", numbered=False))
                else:
                    below = shortened(below, "D", len(long_bottoms) > 1)
            return Fraction(above, below)

        known = len(self._pending)
        formulas = [node.rewritten(rule) for node in formulas]
        self._pending[known:] = sorted(self._pending[known:], key=lambda line: UNICODE.write(line.children[0])[0])
        return formulas

    def matrices(self, node: Node, fits: Callable[[Node], bool]) -> Node:
        """Name the matrices of a formula that does not fit. One that does not fit alone is given entry by entry."""

        def short(node: Node) -> bool:
            return all(len(part.rows) <= _TALLEST_MATRIX for part in node.find(Matrix))

        def rule(part: Node) -> Node | None:
            if not isinstance(part, Matrix):
                return None
            if part not in self._names:
                self._names[part] = part.name
                whole = equation(self._names[part], part)
                self._pending += [whole] if short(whole) and fits(whole) else _entries(part)
            return self._names[part]

        if not node.has(Matrix) or (short(node) and fits(node)):
            return node
        return node.rewritten(rule)


def _outer_fractions(node: Node) -> Iterator[Fraction]:
    if isinstance(node, Fraction):
        yield node
    else:
        for child in node.children:
            yield from _outer_fractions(child)


def _shared_factors(products: Sequence[Node]) -> list[Node]:
    counts = Counter(factor for product in products for factor in factors_of(product))
    return [factor for factor, n in counts.items() if n == len(products) and (n > 1 or isinstance(factor, Sum))]


def _entries(matrix: Matrix) -> list[Node]:
    """Write a column along the line, and list a matrix's entries that are not zero, a row at a time."""
    if all(len(row) == 1 for row in matrix.rows):
        along = Brackets(Listing(tuple(map(coefficient, matrix.children))))
        return [equation(matrix.name, Power(along, Mark("⊤")))]
    rows = (
        tuple(
            equation(_entry(matrix.name, f"{i},{j}"), coefficient(cell))
            for j, cell in enumerate(row, 1)
            if cell != ZERO
        )
        for i, row in enumerate(matrix.rows, 1)
    )
    lines: list[Node] = [Listing(row, ";") for row in rows if row]
    if not lines:
        return [equation(matrix.name, ZERO)]
    closing = phrase("and every other entry of ", matrix.name, " is 0")
    return [*lines, closing] if ZERO in matrix.children else lines


def _entry(matrix: Atom, index: str) -> Atom:
    """Return the name of an entry, such as A_{1,2} or (P_π)_{1,2}."""
    return Scripted(Brackets(matrix) if "_" in ASCII.write(matrix) else matrix, maths(index))


def where_clause(node: Node) -> Node:
    """Return the formula with its roots named, followed by what they are."""
    names = Abbreviations([node])
    (named,) = names.roots([node])
    definitions = names.definitions()
    if not definitions:
        return node
    parts: list[Node | str] = [named]
    for index, definition in enumerate(definitions):
        short, root = definition.children
        parts += [" and " if index else ", where ", short, " is ", root]
    return phrase(*parts)
