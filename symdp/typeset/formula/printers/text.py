"""Formulas as text: 1/(1 - gamma**2) in ASCII, which sympy reads, and 1/(1 - γ^2) in Unicode, for people."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping

import sympy

from symdp.typeset.formula import escape, glyphs
from symdp.typeset.formula.compound import Cases, Extremum, Marked, Matrix, Radical, Root
from symdp.typeset.formula.names import Call, Identifier, Index, Label, Letters, Mark, Scripted, Source, Verbatim
from symdp.typeset.formula.nodes import Atom, Brackets, Fraction, Node, Number, Operator, Power, Product, Sum
from symdp.typeset.formula.printers.printer import Link, Piece, Printer, braced, grouped, slashed

_SUBSCRIPTED = re.compile(r"[^vVqQ]_\w+")  # as r_wait is, and no function
_OPERATORS = ("Σ_", "max_", "min_", "argmax_", "argmin_")
_BETWEEN = {",": ", ", ";": ", ", "close": ", ", "|": " | ", "/": "/", "": ""}


class _Text(Printer):
    slash_width = comma_width = 2
    relation_width, box_width = 3, 4
    wide_space, indent = " ", Piece("    ", 4)

    power: str
    hat: str
    mark: str
    characters: Mapping[str, str]  # those that are not written as they are
    operators: Mapping[str, str] = {}  # likewise, of relations and of sums
    constants: Mapping[object, str] = {}

    def width(self, node: Node) -> float:
        return glyphs.columns(self.write(node))

    def relation(self, operator: str) -> str:
        return self.operators.get(operator, operator)

    def _spelt(self, text: str) -> str:
        return self.characters.get(text, text)

    def _write(self, node: Node) -> str:
        match node:
            case Label(text):
                return escape.visible(text)
            case Atom():
                return self._atom(node)
            case Brackets(inner, shape):
                return shape[0] + self.write(inner) + shape[1]
            case Power(base):
                return self.write(grouped(base)) + self._raised(node)
            case Fraction():
                return "/".join(map(self.write, slashed(node)))
            case Cases():
                return "{" + "; ".join(" ".join(map(self.write, row)) for row in node.rows) + "}"
            case Matrix(rows):
                return "[" + ", ".join("[" + ", ".join(map(self.write, row)) + "]" for row in rows) + "]"
            case Extremum(word):
                return word + self.write(braced(node))
            case Marked(inner):
                return self.write(inner) + self.mark
            case Radical(radicand, degree):
                under = self.write(radicand if isinstance(radicand, Number) else Brackets(radicand))
                return "√" + under if degree == 2 else f"{under}{self.power}(1/{degree})"
        raise TypeError(node)

    def _atom(self, atom: Atom) -> str:
        match atom:
            case Identifier(text):
                stem = atom.stem
                return self._spelt(glyphs.GREEK.get(stem, stem)) + escape.visible(text[len(stem) :])
            case Letters(text, _, accent, primes):
                return self._spelt(text) + (self.hat if accent == "hat" else "") + "'" * primes
            case Scripted(base, below, above):
                return self.write(base) + self._script("_", below) + self._script("^", above)
            case Operator(word, below, above):
                return self.operators.get(word, word) + self._script("_", below) + self._script("^", above)
            case Index(parts):
                return "".join(map(self.write, parts))
            case Mark(character):
                return self._spelt(character)
            case Source(latex):
                return f"${latex}$"
            case Verbatim():
                return self.constants.get(atom.meaning) or str(sympy.sstr(atom.meaning, full_prec=False))
        raise TypeError(atom)

    def _script(self, place: str, script: Node | None) -> str:
        if script is None:
            return ""
        if isinstance(script, Scripted) and script.below and not script.above:  # text has one level, as in v_π1
            return place + self.write(script.base) + self.write(script.below)
        text = self.write(script)
        return place + (text if isinstance(script, Label) or text.isdigit() or self._is_bare(text) else f"{{{text}}}")

    def _raised(self, power: Power) -> str:
        exponent = power.exponent
        return self.power + self.write(exponent if isinstance(exponent, Atom | Number) else Brackets(exponent))

    def _term(self, term: Node, sign: str, terms: Sum) -> Link:
        return Link(term, f" {sign} ", f"{sign} ")

    def _factors(self, product: Product) -> Iterator[Link]:
        before = ""
        for factor in product.factors:
            factor = Brackets(factor) if isinstance(factor, Sum | Fraction) else factor
            after = self.write(factor)
            yield Link(factor, self._times(before, after), "· ") if before else Link(factor)
            before = after

    def _item(self, item: Node, mark: str) -> Link:
        return Link(item, _BETWEEN[mark])

    def _gap(self, link: Link, *, first: bool) -> float:
        return max(len(link.glue), len(link.carried))

    def _ends(self, node: Brackets | Power | Call | Extremum) -> tuple[str, str, float]:
        match node:
            case Brackets(shape=shape):
                return shape[0], shape[1], 1
            case Power():
                return "", self._raised(node), len(self._raised(node))
            case Call(head, shape=shape):
                return self.write(head) + shape[0], shape[1], self.width(head) + 2
            case Extremum(word):
                return word, "", len(word)

    @abstractmethod
    def _is_bare(self, script: str) -> bool:
        """Say whether a script needs no braces."""

    @abstractmethod
    def _times(self, before: str, after: str) -> str:
        """Return what goes between two factors."""


class _Ascii(_Text):
    name = "as ASCII"
    power = "**"
    hat = "_hat"
    mark = ""  # which would read as a product
    characters = glyphs.GREEK_NAMES | {"⋯": "...", "⊤": "T", "∞": "oo", "≤": "<=", "≥": ">=", "→": "->", "∂": "d"}

    def _write(self, node: Node) -> str:
        if isinstance(node, Extremum):
            return node.word.title() + self.write(braced(node, "()"))
        if isinstance(node, Radical) and node.degree == 2:
            return f"sqrt({self.write(node.radicand)})"
        return super()._write(node)

    def _root(self, root: Root) -> list[Node]:
        return [Label("CRootOf("), root.polynomial, Label(f", {root.meaning.index})")]

    def _is_bare(self, script: str) -> bool:
        return script.isalnum() or script == "*"

    def _times(self, before: str, after: str) -> str:
        return "*"


class _Unicode(_Text):
    name = "as Unicode"
    power = "^"
    mark = "*"
    hat = "\N{COMBINING CIRCUMFLEX ACCENT}"
    characters: Mapping[str, str] = {"⊤": "T"}
    operators: Mapping[str, str] = {
        ":=": "≐", "<=>": "⇔", "!=": "≠", "<=": "≤", ">=": "≥", "~": "≈", "<-": "←", "sum": "Σ",
    }  # fmt: skip
    constants: Mapping[object, str] = {sympy.oo: "∞", sympy.nan: "no value", sympy.true: "always", sympy.false: "never"}

    def _script(self, place: str, script: Node | None) -> str:
        return "²" if place == "^" and script == Number("2") else super()._script(place, script)

    def _is_bare(self, script: str) -> bool:
        return len(script) == 1

    def _times(self, before: str, after: str) -> str:
        """Put a dot only where two factors would run together."""
        if after[0].isdigit():
            return "·"
        if before.startswith(_OPERATORS) or after.startswith(_OPERATORS):
            return " "
        numeral = before.replace(".", "").isdigit()
        closed = before[-1] in ")]" or numeral
        if after[0] in "([":
            return "" if closed or len(before) == 1 or _SUBSCRIPTED.fullmatch(before) else "·"
        if after[0] in glyphs.GREEK_NAMES or after[0] == "√":
            return "" if closed or before in glyphs.GREEK_NAMES else " "
        lone_letter = after[0] not in "eE" and after[1:2] in ("", "^")  # 2e would begin a number
        return "" if numeral and lone_letter else " "


ASCII, UNICODE = _Ascii(), _Unicode()
