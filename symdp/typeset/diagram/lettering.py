"""Formulas and words for figures, where lines are short and type is small."""

import re

from symdp.typeset.formula.names import Label, Listing
from symdp.typeset.formula.nodes import Brackets, Fraction, Node, Product
from symdp.typeset.formula.printers import LATEX
from symdp.typeset.formula.printers.printer import slashed


def series(*items: Node) -> Node:
    """Return items with commas between, spaced so that "1, 0" cannot be read as a decimal."""
    return Listing(items, "close")


def inline(node: Node) -> Node:
    """Return the formula with its fractions written with a slash, which stays legible in small type."""
    if isinstance(node, Product):
        return Product(tuple(Brackets(inline(f)) if isinstance(f, Fraction) else inline(f) for f in node.factors))
    if isinstance(node, Fraction):
        return Listing(tuple(map(inline, slashed(node))), "/")
    return node.with_children([inline(child) for child in node.children]) if node.children else node


def wrapped(text: str, room: float) -> tuple[Node, ...]:
    """Return words on lines of about ``room`` pt, broken after spaces and underscores.

    >>> [line.text for line in wrapped("low_battery warning", 50)]
    ['low_battery', 'warning']
    """
    lines = [""]
    for word in re.findall(r"[^ _]{1,24}[ _]*|[ _]+", text):
        if lines[-1].strip() and LATEX.width(Label((lines[-1] + word).rstrip())) > room + 10:
            lines[-1] = lines[-1].rstrip(" ")
            lines.append("")
        lines[-1] += word
    return tuple(map(Label, lines))
