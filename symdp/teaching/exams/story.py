"""A lecturer's words with the numbers filled in. They are prose as in a document, and never run as LaTeX."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import sympy

from symdp.algebra.numbers.field import normal
from symdp.errors import SymdpError
from symdp.model.labels import squeezed, unknown
from symdp.model.validation import name_of
from symdp.present.documents.prose import prose
from symdp.present.working.decimals import exact_decimal
from symdp.syntax.reader import read_expression
from symdp.typeset.document.blocks import Block, Equations, Heading, Paragraph, plain_text
from symdp.typeset.formula import glyphs
from symdp.typeset.formula.build import signed
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Source
from symdp.typeset.formula.nodes import Node
from symdp.typeset.formula.printers import LATEX

# Braces after a command, _ or ^ are LaTeX's own, as in \frac{p}{2}; \frac{{p}}{2} has the number
_FIELD = re.compile(
    r"(?P<command>\\[a-zA-Z]+|[_^])(?P<arguments>(?:\{(?:[^{}]|\{[^{}]*\})*\})+)"
    r"|\{(?P<kept>\{[^{}]*\})\}|\{(?P<field>[^{}:]+)(?P<percent>:%)?\}"
)
_ARGUMENT = re.compile(r"\{((?:[^{}]|\{[^{}]*\})*)\}")
_FIRST_MARK = 0xF0000  # private characters, which stand for the numbers while the text is parsed
_MARK = re.compile("0([\U000f0000-\U000ffffd])0")
_COMMANDS = """frac tfrac dfrac sqrt sum prod max min arg lim log ln exp Pr cdot times div pm le leq ge geq ne neq
approx doteq in notin mid to mapsto rightarrow leftarrow uparrow downarrow infty ldots cdots dots left right big Big ast
star prime top hat bar tilde text mathrm mathit mathbf mathbb mathcal operatorname
quad qquad lvert rvert forall varepsilon"""
_MATHS = frozenset([*_COMMANDS.split(), *glyphs.GREEK, *",;! {}|%"])


def number(value: sympy.Expr, in_decimals: bool) -> Node:
    """Return a value, as a decimal if that is wanted and exact."""
    size = exact_decimal(value) if in_decimals else None
    return formula(value) if size is None else signed(bool(value < 0), size)


class Teller:
    """Fills in {r}, {1 - p} and {p:%}. ``spellings`` has the symbol of each name such as r(s, a)."""

    def __init__(
        self, values: Mapping[str, sympy.Expr], in_decimals: frozenset[str], spellings: Mapping[str, str]
    ) -> None:
        self.values, self.in_decimals = values, in_decimals
        self.spellings = {squeezed(text): name for text, name in spellings.items()}

    def blocks(self, text: str) -> list[Block]:
        r"""Return the blocks of a text.

        >>> (block,) = Teller({"r": sympy.S(5)}, frozenset(), {}).blocks(r"It pays ${r}, or $2r$, not $\input{x}$.")
        >>> "".join(part if isinstance(part, str) else "<maths>" for part in block.parts)
        'It pays $<maths>, or <maths>, not $\\input{x}$.'
        """
        filled: list[tuple[Node, str]] = []

        def mark(found: re.Match[str]) -> str:
            if found["command"]:
                return found["command"] + _ARGUMENT.sub(lambda a: f"{{{_FIELD.sub(mark, a[1])}}}", found["arguments"])
            if found["kept"]:
                return found["kept"]
            node = self._field(found["field"].strip(), bool(found["percent"]))
            if node is None:
                return found[0]
            filled.append((node, "%" if found["percent"] else ""))
            return f"0{chr(_FIRST_MARK + len(filled) - 1)}0"  # digits, so that ${r} is money

        def lookup(character: str) -> tuple[Node, str]:
            return filled[ord(character) - _FIRST_MARK]

        marked = _FIELD.sub(mark, _MARK.sub("", text))
        return [_filled(block, lookup) for block in prose(marked)]

    def _field(self, text: str, percent: bool) -> Node | None:
        """Return a field's value, or None if the braces hold something else, such as a set."""
        is_name = text.isidentifier() or squeezed(text) in self.spellings
        try:
            wanted = sympy.Symbol(self.spellings.get(squeezed(text), text)) if is_name else read_expression(text)
        except SymdpError:
            return None
        names = {symbol: name_of(symbol) for symbol in wanted.free_symbols}
        if strange := sorted(set(names.values()) - self.values.keys()):
            if not is_name and len(strange) == len(names):
                return None
            cure = "; for braces that stay, double them"
            raise SymdpError(f"{{{text}}}: {unknown('symbol', strange[0], self.values)}{cure}")
        if not names:
            return None
        value = wanted.xreplace({symbol: self.values[name] for symbol, name in names.items()})
        if value.has(sympy.zoo, sympy.nan):
            raise SymdpError(f"{{{text}}} divides by zero")
        in_decimals = percent or not self.in_decimals.isdisjoint(names.values())
        return number(normal(100 * value if percent else value), in_decimals)


def _filled(block: Block, lookup: Callable[[str], tuple[Node, str]]) -> Block:
    def latex(found: re.Match[str]) -> str:
        node, sign = lookup(found[1])
        return "{" + LATEX.write(node).strip() + "}" + sign.replace("%", r"\%")

    def parts(part: str | Node) -> Iterator[str | Node]:
        if isinstance(part, Source) and _is_plain_maths(_MARK.sub("0", part.latex)):
            yield Source(_MARK.sub(latex, part.latex))
            return
        text = f"${part.latex}$" if isinstance(part, Source) else part
        assert isinstance(text, str)
        for k, piece in enumerate(_MARK.split(text)):
            yield from filter(None, lookup(piece) if k % 2 else [type(text)(piece)])

    if isinstance(block, Equations):
        first, *rest = parts(block.lines[0])
        return Equations((first,)) if isinstance(first, Source) else Paragraph((first, *rest))
    assert isinstance(block, Heading | Paragraph)
    words = tuple(each for part in block.parts for each in parts(part))
    if isinstance(block, Heading):
        return Heading(plain_text(words), parts=words)
    return replace(block, parts=words)


def _is_plain_maths(latex: str) -> bool:
    """Say whether LaTeX only sets a formula. Any other is printed as it was typed."""
    bare = re.sub(r"\\(?:[a-zA-Z]+|.)", "x", latex)
    depths = [bare.count("{", 0, k) - bare.count("}", 0, k) for k in range(len(bare) + 1)]
    return (
        _MATHS.issuperset(re.findall(r"\\([a-zA-Z]+|.?)", latex))
        and min(depths) == depths[-1] == 0
        and not re.search(r"[%#&$]|[_^]\s*(?:[_^}]|$)|([_^])(?:\w|\{[^{}]*\})\1", bare)
        and len(re.findall(r"\\left\b", latex)) == len(re.findall(r"\\right\b", latex))
    )
