"""Rewriting finished formulas in another notation, which does not change what they stand for."""

from dataclasses import replace
from typing import TypeVar

import sympy

from symdp.errors import SymdpError
from symdp.present.working.notation import Chosen, Notation
from symdp.typeset.document.blocks import Block, with_formulas
from symdp.typeset.formula.names import Call, Identifier, Index, Letters, Scripted, maths
from symdp.typeset.formula.nodes import Atom, Node, Operator
from symdp.typeset.formula.printers import LATEX

_Block = TypeVar("_Block", bound=Block)
_BOOK = Notation()
_PI, _GAMMA = maths("pi"), LATEX.write(maths("gamma"))
_VARIABLES = ("policy", "probability", "reward", "returns", "state", "next_state", "action", "next_action")


class Restyler:
    """Turns formulas in the default notation into those of another. ``discount`` is the model's own, if known."""

    def __init__(self, notation: Notation, discount: object = None) -> None:
        self._own, self._discount = discount, notation._atom("discount")
        self._policy = notation._atom("policy")
        roles = [*((role, True) for role in ("v", "q", "v_star", "q_star", *_VARIABLES)), ("v", False), ("q", False)]
        self._symbols = {
            LATEX.write(_BOOK._atom(role, policy=policy)): notation._atom(role, policy=policy) for role, policy in roles
        }
        self._indexed = {role: notation._atom(role) for role in "vq"}

    def node(self, node: Node) -> Node:
        if isinstance(node, Atom):
            return self._atom(node)
        if isinstance(node, Call):
            return replace(node, head=self._atom(node.head), argument=self.node(node.argument))
        return node.with_children([self.node(child) for child in node.children])

    def _atom(self, atom: Atom) -> Atom:
        written = LATEX.write(atom)
        if isinstance(atom, Chosen):
            return atom
        if written == _GAMMA:
            return replace(self._discount, meaning=atom.meaning)
        if isinstance(atom, Identifier) and isinstance(atom.meaning, sympy.Symbol):
            if written == LATEX.write(self._discount) and atom.meaning != self._own:
                raise SymdpError(
                    f"notation: the model has a parameter {atom.text}, so choose another symbol for discount"
                )
            return atom
        if written in self._symbols:
            return replace(self._symbols[written], meaning=atom.meaning)
        match atom.typeset if isinstance(atom, Identifier) else atom:
            case Operator(below=below) as operator if below:
                return replace(operator, below=self.node(below))
            case Index(parts):
                return Index(tuple(map(self.node, parts)))
            case Scripted(Letters("v" | "G", primes=1) as base) as primed:  # of a changed model
                plain = self._atom(replace(primed, base=replace(base, primes=0)))
                if isinstance(plain, Scripted) and isinstance(plain.base, Letters):
                    return replace(plain, base=replace(plain.base, primes=1), meaning=atom.meaning)
            case Scripted(Letters() as base, below, above) if LATEX.write(base) in ("v", "q", "G", r"\pi"):
                changed = self._with_index(base, below, above)
                return atom if LATEX.write(changed) == written else replace(changed, meaning=atom.meaning)
        return atom

    def _with_index(self, base: Letters, below: Node | None, above: Node | None) -> Atom:
        """Return v_k, or v_{π_k} with the numbered policy wherever this notation puts the policy."""
        own = self._indexed.get(base.text) or self._atom(base)
        assert isinstance(own, Chosen)
        if isinstance(below, Scripted) and below.base == _PI and self._policy in (own.below, own.above):
            policy = self.node(below)
            return Chosen(
                own.base, *(policy if script == self._policy else script for script in (own.below, own.above))
            )
        return Chosen(own.base, below and self.node(below), above)

    def block(self, block: _Block) -> _Block:
        return with_formulas(block, self.node)
