"""Joining nodes as a person would: no factor of 1, and no plus before a minus."""

from collections.abc import Iterable
from dataclasses import replace

from symdp.typeset.formula.nodes import Fraction, Node, Number, Product, Sum

ZERO, ONE = Number("0"), Number("1")


def signed(negated: bool, node: Node) -> Node:
    """Return the node, or its negative."""
    return Sum(((True, node),)) if negated else node


def negative(node: Node) -> Node:
    return signed(True, node)


def minus(first: Node, second: Node) -> Node:
    """Return first - second, with the second in brackets if it is a sum."""
    return add([first, negative(second)])


def split_sign(node: Node) -> tuple[bool, Node]:
    """Return whether a formula has a minus in front, and the rest of it."""
    return node.terms[0] if isinstance(node, Sum) and len(node.terms) == 1 else (False, node)


def factors_of(node: Node) -> tuple[Node, ...]:
    return node.factors if isinstance(node, Product) else (node,)


def add(terms: Iterable[Node]) -> Node:
    """Return the sum, with the terms of inner sums joined in."""
    flat = [pair for term in terms for pair in (term.terms if isinstance(term, Sum) else [(False, term)])]
    return Sum(tuple(flat)) if len(flat) > 1 else signed(*flat[0]) if flat else ZERO


def times(*factors: Node) -> Node:
    """Return the product, with its sign in front."""
    negated = False
    flat: list[Node] = []
    for sign, factor in map(split_sign, factors):
        negated ^= sign
        if factor != ONE:
            flat += factors_of(factor)
    return signed(negated, Product(tuple(flat)) if len(flat) > 1 else flat[0] if flat else ONE)


def coefficient(node: Node) -> Node:
    """Return the node with its numeric fractions set small, as suits a probability in a long line."""
    if isinstance(node, Fraction) and isinstance(node.denominator, Number):
        if isinstance(node.numerator, Number):
            return replace(node, small=True)
        first, *rest = factors_of(node.numerator)
        above, rest = (first, rest) if isinstance(first, Number) else (ONE, [first, *rest])
        return Product((Fraction(above, node.denominator, small=True), *rest))
    return node.with_children([coefficient(term) for term in node.children]) if isinstance(node, Sum) else node
