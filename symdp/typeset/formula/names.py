"""Nodes that name things: symbols, states and actions, and functions of them."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

import sympy

from symdp.typeset.formula import escape, glyphs
from symdp.typeset.formula.nodes import Atom, Chain, Node, Number

_NAME = re.compile(r"([^\W\d_]+)(?:_(.+)|([0-9]+))?")

_UNKNOWN = re.compile(r"([a-z])\((.*)\)", re.DOTALL)  # such as v(high)
_SHORTHAND = re.compile(r"([^\W\d_]+)('*)|([0-9]+)|(\S)")

Font = Literal["italic", "upright", "bold", "calligraphic", "blackboard", "function"]


@dataclass(frozen=True)
class Letters(Atom):
    """A letter or a word in maths, such as γ, s', v̂ or Pr. A Greek letter is its character."""

    text: str
    font: Font = "italic"
    accent: Literal["", "hat", "bar"] = ""
    primes: int = 0


@dataclass(frozen=True)
class Mark(Atom):
    """A sign that is no letter, such as *, ⊤ or ⋯, as its Unicode character."""

    character: str


@dataclass(frozen=True)
class Index(Atom):
    """Parts set close together, as in a subscript: t+1, or s',r."""

    parts: tuple[Node, ...]


@dataclass(frozen=True)
class Scripted(Atom):
    """A name with a subscript, a superscript or both."""

    base: Node
    below: Node | None = None
    above: Node | None = None


@dataclass(frozen=True)
class Verbatim(Atom):
    """A sympy value with no parts to arrange: ∞, no value, true, false, or a function that only sympy can print."""


@dataclass(frozen=True)
class Source(Atom):
    """Maths that the author of a document typed in LaTeX. It never comes from a model or a file."""

    latex: str


@dataclass(frozen=True)
class Identifier(Atom):
    """A name as people type it, such as gamma or r_search. Text keeps it so, and can be read back."""

    text: str

    @property
    def stem(self) -> str:
        """The letters at the start, if they may be written in Greek. Those of beta2 may not."""
        match = _NAME.fullmatch(self.text)
        return match[1] if match and not match[3] else ""

    @cached_property
    def typeset(self) -> Node:
        """How it is set in maths. Only Greek names and subscripts are special, so "chat" is not a c with a hat."""
        if unknown := _UNKNOWN.fullmatch(self.text):
            return Call(Letters(unknown[1]), Label(unknown[2]))
        match = _NAME.fullmatch(self.text)
        if match is None:
            return Label(self.text)
        index = match[2] or match[3]
        return subscripted(match[1], index) if index else Letters(glyphs.GREEK.get(match[1], match[1]))


@dataclass(frozen=True)
class Label(Node):
    """Words in a formula: a state, an action or a connective. They are never markup."""

    text: str

    @classmethod
    def of(cls, label: Hashable) -> "Label":
        return cls(escape.label_text(label))

    @property
    def value(self) -> Any:
        return sympy.Symbol(self.text)


@dataclass(frozen=True)
class Listing(Chain):
    """Items with a mark between them: ",", a wide comma ";", a "close" comma, "|", "/", or nothing."""

    items: tuple[Node, ...]
    mark: str = ","

    _holds = "items"

    @property
    def value(self) -> Any:
        return sympy.Tuple(*(item.value for item in self.items))


@dataclass(frozen=True)
class Call(Node):
    """A function applied to something, such as v_π(high). ``meaning`` is the symbol or value that it stands for."""

    head: Atom
    argument: Node
    meaning: Any = None
    shape: str = "()"

    @property
    def value(self) -> Any:
        return self.meaning


@lru_cache(maxsize=1024)
def symbol(source: sympy.Symbol) -> Identifier:
    """Return a symbol's node."""
    return name(source.name, source)


def name(text: str, meaning: object = None) -> Identifier:
    """Return the node for a name such as "gamma" or "r_search", which may be any text of a user's."""
    return Identifier(text[1:] if text[:1] == "\\" and text[1:] in glyphs.GREEK else text, meaning=meaning)


def subscripted(letter: str, index: str) -> Scripted:
    """Return a letter with a letter, a star or any words below it, such as v_π."""
    small = glyphs.GREEK.get(index, index)
    below = Mark("*") if index == "*" else Letters(small) if len(small) == 1 and small.isalpha() else Label(index)
    return Scripted(Letters(glyphs.GREEK.get(letter, letter)), below)


def maths(text: str) -> Atom:
    """Return a few letters, numerals and signs of our own, such as "s'", "pi", "t+1" or "s',r"."""
    parts = tuple(
        Letters(glyphs.GREEK.get(word, word), primes=len(primes)) if word else Number(digits) if digits else Mark(sign)
        for word, primes, digits, sign in _SHORTHAND.findall(text)
    )
    return parts[0] if len(parts) == 1 and isinstance(parts[0], Atom) else Index(parts)


def applied(head: Atom, *labels: Hashable, meaning: object = None) -> Call:
    """Return head(label, ...). A lone tuple lends its own brackets, as in v(0, 1)."""
    if len(labels) == 1 and type(labels[0]) is tuple and len(labels[0]) > 1:
        return Call(head, Label(str(labels[0])[1:-1]), meaning)
    return Call(head, Listing(tuple(map(Label.of, labels))), meaning)


def conditional(head: Atom, what: Node, *given: Node, meaning: object = None) -> Call:
    """Return head(what | given, ...), such as p(s' | s, a)."""
    return Call(head, Listing((what, Listing(given)), "|"), meaning)


def phrase(*parts: Node | str) -> Node:
    """Return formulas and words side by side."""
    return Listing(tuple(Label(part) if isinstance(part, str) else part for part in parts), "")
