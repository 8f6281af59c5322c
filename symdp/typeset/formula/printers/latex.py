r"""Formulas as LaTeX that pdflatex, KaTeX and MathJax all take, with their widths as displayed maths in 10 pt type."""

import re
from collections.abc import Iterator
from dataclasses import replace

import sympy

from symdp.typeset.formula import escape, glyphs
from symdp.typeset.formula.compound import Cases, Extremum, Marked, Matrix, Radical
from symdp.typeset.formula.names import (
    Call,
    Identifier,
    Index,
    Label,
    Letters,
    Mark,
    Scripted,
    Source,
    Verbatim,
    symbol,
)
from symdp.typeset.formula.nodes import Atom, Brackets, Chain, Fraction, Node, Number, Operator, Power, Product, Sum
from symdp.typeset.formula.printers.printer import Link, Piece, Printer, braced, enclosed, grouped

_RELATIONS = {
    ":=": r"\doteq", "<=>": r"\Leftrightarrow", "!=": r"\ne", "<=": r"\le", ">=": r"\ge", "~": r"\approx",
    "<-": r"\leftarrow", "has": r"\text{ has }",
}  # fmt: skip
_FONTS = {
    "italic": r"\mathit", "upright": r"\mathrm", "function": r"\operatorname",
    "bold": r"\mathbf", "calligraphic": r"\mathcal", "blackboard": r"\mathbb",
}  # fmt: skip
_ACCENTS = {"hat": r"\hat", "bar": r"\overline"}
# These have their widths.
_BETWEEN = {
    ",": (", ", 4.5), ";": (r", \quad ", 12.8), "|": (r" \mid ", 8.4), "/": ("/", glyphs.DIGIT), "": ("", 0),
    "close": (r",\mkern3mu\mathopen{}", 6.2),  # a minus sign after it is not spaced as a subtraction
}  # fmt: skip
_MARKS = {
    "⋯": (r"\cdots", 13.4), "⊤": (r"\top", 8), "∞": (r"\infty", 10), "∂": (r"\partial", 6), "∇": (r"\nabla", 8.5),
    ",": (",", 6), **{sign: (sign, glyphs.SIGN) for sign in "+-<>"},
}  # fmt: skip
_OPERATORS = {
    "sum": (r"\sum", 14.5), "max": (r"\max", 19), "min": (r"\min", 19),
    "argmax": (r"\operatorname*{arg\,max}", 35), "argmin": (r"\operatorname*{arg\,min}", 33),
}  # fmt: skip
_CONSTANTS: dict[object, tuple[str, float]] = {
    sympy.oo: (r"\infty", 10),
    sympy.nan: (r"\text{no value}", 46),  # with room for "has"
    sympy.true: (r"\text{always}", 30),
    sympy.false: (r"\text{never}", 24.5),
}
_TIMES = r"{}\times "
_EXTREMUM = 21  # the width of "max"
_BOX = 7
_TALLEST_STACK = 8  # options of a max, one above another
_MOST_COLUMNS = 10  # where bmatrix stops


class _Latex(Printer):
    name = "as LaTeX"
    slash_width = glyphs.OPERATOR
    comma_width = 12.8
    relation_width, box_width = glyphs.RELATION, 10
    wide_space, indent = r" \quad ", Piece(r"\qquad ", 20)

    def relation(self, operator: str) -> str:
        return _RELATIONS.get(operator, operator)

    def is_tall(self, node: Node) -> bool:
        """Say whether brackets must grow to enclose the formula."""
        if isinstance(node, Fraction):
            return not node.small
        return isinstance(node, Operator | Cases | Matrix) or any(map(self.is_tall, node.children))

    def _write(self, node: Node) -> str:
        match node:
            case Label(text):
                return escape.latex_maths(text)
            case Atom():
                return self._atom(node)[0]
            case Brackets(inner, shape):
                left, right, _ = self._bracket_size(node)
                return left + _bracket(shape[0]) + self.write(inner) + right + _bracket(shape[1])
            case Power(base, exponent):
                return f"{self.write(grouped(base))}^{{{self.write(exponent)}}}"
            case Fraction(above, below, small):
                return rf"\{'tfrac' if small else 'frac'}{{{self.write(above)}}}{{{self.write(below)}}}"
            case Cases():
                return self._cases(node)
            case Matrix(rows):
                between = r" \\[4pt] " if any(map(self.is_tall, node.children)) else r" \\[2pt] "
                body = between.join(" & ".join(map(self.write, row)) for row in rows)
                if not rows or len(rows[0]) <= _MOST_COLUMNS:
                    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"
                return rf"\left[\begin{{array}}{{{'c' * len(rows[0])}}} {body} \end{{array}}\right]"
            case Marked(inner):
                return rf"\boxed{{{self.write(inner)}}}"
            case Extremum(word):
                return "\\" + word + self.write(braced(node))
            case Radical(radicand, degree):
                return (r"\sqrt" if degree == 2 else rf"\sqrt[{degree}]") + f"{{{self.write(radicand)}}}"
        raise TypeError(node)

    def width(self, node: Node) -> float:
        memo = vars(node)
        width: float | None = memo.get("in points")
        if width is None:
            width = memo["in points"] = self._width(node)
        return width

    def _width(self, node: Node) -> float:
        match node:
            case Chain():
                return sum(link.width + self.width(link.node) for link in self.links(node))
            case Number(digits):
                return glyphs.DIGIT * len(digits)
            case Label(text):
                return glyphs.upright_width(escape.visible(text)) + (4.5 if text.startswith("-") else 0)
            case Atom():
                return self._atom(node)[1]
            case Brackets(inner):
                return self.width(inner) + 2 * self._bracket_size(node)[2]
            case Power(base, exponent):
                return self.width(grouped(base)) + 0.5 + glyphs.SCRIPT * self.width(exponent)
            case Call(head, argument):
                return self.width(head) + self.width(argument) + 2 * glyphs.BRACKET
            case Fraction(above, below, small):
                return 2.4 + max(self.width(above), self.width(below)) * (glyphs.SCRIPT if small else 1)
            case Cases():
                return 22 + sum(max(map(self.width, column)) for column in zip(*node.rows, strict=True))
            case Matrix(rows):
                columns = [max(map(self._cell_width, column)) + 10 for column in zip(*rows, strict=True)]
                return sum(columns) + (7 if len(columns) <= _MOST_COLUMNS else 17)
            case Marked(inner):
                return self.width(inner) + _BOX
            case Extremum():
                return _EXTREMUM + self.width(braced(node))
            case Radical(radicand, degree):
                return self.width(radicand) + (10 if degree == 2 else 13)
        raise TypeError(node)

    def _cell_width(self, cell: Node) -> float:
        """Return the width in an array, where fractions are set small."""
        if isinstance(cell, Sum):
            return self.width(cell) - sum(self.width(term) - self._cell_width(term) for term in cell.children)
        return self.width(replace(cell, small=True) if isinstance(cell, Fraction) else cell)

    def _atom(self, atom: Atom) -> tuple[str, float]:
        """Return an atom's LaTeX and its width."""
        match atom:
            case Identifier(typeset=Label() as words):
                return "{" + self.write(words) + "}", self.width(words)
            case Identifier(typeset=node):
                return self.write(node), self.width(node)
            case Letters():
                return _letters(atom)
            case Scripted(base, below, above):
                latex, (scripts, width) = self.write(base), self._scripts(below, above)
                doubled = (above and latex.endswith("'")) or (below and "_{" in latex) or (above and "^{" in latex)
                return (f"{{{latex}}}" if doubled else latex) + scripts, self.width(base) + width
            case Operator(word, below, above):
                (latex, own), (scripts, width) = _OPERATORS[word], self._scripts(below, above)
                return latex + scripts, 3.4 + max(own, width)
            case Index(parts):
                latex, spaced = "", False
                for part in parts:
                    gap = (spaced and not isinstance(part, Mark)) or (
                        re.search(r"\\\w+$", latex) and self.write(part)[:1].isalpha()
                    )
                    latex += (" " if gap else "") + self.write(part)
                    spaced = not isinstance(part, Mark)
                return latex, sum(map(self.width, parts))
            case Mark(character):
                latex = glyphs.AS_MATHS.get(character, character)
                return _MARKS.get(character) or (latex, glyphs.upright_width(character))
            case Source(latex):  # a guess, with each command as one letter
                return latex, glyphs.italic_width(re.sub(r"[{}_^ ]", "", re.sub(r"\\[a-zA-Z]+", "x", latex)))
            case Verbatim(meaning=value):
                if value in _CONSTANTS:
                    return _CONSTANTS[value]
                names = {free: self.write(symbol(free)) for free in value.atoms(sympy.Symbol)}
                return sympy.latex(value, symbol_names=names), 1.2 * glyphs.upright_width(str(value))
        raise TypeError(atom)

    def _scripts(self, below: Node | None, above: Node | None) -> tuple[str, float]:
        scripts = [(place, script) for place, script in (("_", below), ("^", above)) if script]
        width = max((0.5 + glyphs.SCRIPT * self.width(script) for _, script in scripts), default=0)
        return "".join(f"{place}{{{self.write(script)}}}" for place, script in scripts), width

    def _cases(self, cases: Cases) -> str:
        tall = any(self.is_tall(value) for value, _ in cases.rows)
        style, between = (r"\displaystyle ", r" \\[9pt] ") if tall else ("", r" \\ ")
        body = between.join(f"{style}{self.write(value)} & {self.write(test)}" for value, test in cases.rows)
        return rf"\begin{{cases}} {body} \end{{cases}}"

    def _bracket_size(self, brackets: Brackets) -> tuple[str, str, float]:
        """Return the commands for brackets that stand out from what they hold, and the width of each."""
        if self.is_tall(brackets.inner):
            return r"\left", r"\right", 9.7
        inside = (part for term in brackets.inner.children for part in (term, *term.children))
        if any(isinstance(part, Brackets) and part.shape == "[]" for part in inside):
            return r"\Bigl", r"\Bigr", 6.7
        if brackets.shape == "[]":
            return r"\bigl", r"\bigr", 4.2
        return "", "", 5 if "{" in brackets.shape else glyphs.BRACKET

    def _term(self, term: Node, sign: str, terms: Sum) -> Link:
        compact = len(terms.terms) == 2 and not any(isinstance(part, Chain | Fraction) for part in terms.children)
        return Link(term, sign if compact else f" {sign} ", f"{{}}{sign} ", glyphs.OPERATOR)

    def _factors(self, product: Product) -> Iterator[Link]:
        before = ""
        for factor in product.factors:
            factor = Brackets(factor) if isinstance(factor, Sum) else factor
            after = self.write(factor)
            if not before:
                yield Link(factor)
            elif after[0].isdigit() or after.startswith((r"\frac", r"\tfrac")):
                yield Link(factor, r" \cdot ", _TIMES, glyphs.OPERATOR)
            elif after.startswith((r"\mathit", r"\mathbb")) or before.startswith(r"\mathit"):
                yield Link(factor, r"\,", _TIMES, 1.7)
            else:
                yield Link(factor, " " if after[0].isalpha() else "", _TIMES)
            before = after

    def _item(self, item: Node, mark: str) -> Link:
        glue, width = _BETWEEN[mark]
        return Link(item, glue, "", width)

    def _gap(self, link: Link, *, first: bool) -> float:
        return link.width if first else max(link.width, glyphs.OPERATOR)

    def _ends(self, node: Brackets | Power | Call | Extremum) -> tuple[str, str, float]:
        match node:
            case Brackets(shape=shape):  # \left and \right cannot span a line break
                return r"\bigl" + _bracket(shape[0]), r"\bigr" + _bracket(shape[1]), 6
            case Power(exponent=exponent):
                return "", f"^{{{self.write(exponent)}}}", self.width(exponent)
            case Call(head, shape=shape):
                return self.write(head) + shape[0], shape[1], self.width(head) + 2 * glyphs.BRACKET
            case Extremum(word):
                return "\\" + word, "", _EXTREMUM

    def _cut(self, node: Node, room: float) -> list[Piece]:
        """Also cut long numerals, words and radicals, which a terminal wraps itself, and stack a long max."""
        match node:
            case Number(digits):
                step = max(5, int(room / glyphs.DIGIT) - 3)
                chunks = (digits[start : start + step] for start in range(0, len(digits), step))
                first, *rest = (Piece(chunk, glyphs.DIGIT * (len(chunk) + 3)) for chunk in chunks)
                return [first, *(piece._replace(carried=r"\hookrightarrow ") for piece in rest)]
            case Label(text):
                return [Piece(self.write(chunk), self.width(chunk)) for chunk in map(Label, self._chunks(text, room))]
            case Marked(inner):  # a box cannot span a line break
                return enclosed(self.pieces(Brackets(inner), room - _BOX), "", "^{*}", _BOX)
            case Radical(radicand, degree):
                return enclosed(self.pieces(Brackets(radicand), room - 20), "", f"^{{1/{degree}}}", 20)
            case Extremum(word, options) if len(options) <= _TALLEST_STACK:
                if (stack := _EXTREMUM + 32 + max(map(self.width, options))) <= room:
                    rows = r", \\[3pt] ".join(map(self.write, options))
                    return [Piece(rf"\{word}\left\{{\begin{{array}}{{l}} {rows} \end{{array}}\right\}}", stack)]
        return super()._cut(node, room)

    def _chunks(self, text: str, room: float) -> list[str]:
        chunks = [""]
        for word in re.findall(r"[^ _]+[ _]?|[ _]", text):
            for part in [word] if self.width(Label(word)) <= room else word:
                if chunks[-1] and self.width(Label(chunks[-1] + part)) > min(room, 60):
                    chunks.append("")
                chunks[-1] += part
        return chunks


def _bracket(character: str) -> str:
    return "\\" + character if character in "{}" else character


def _letters(letters: Letters) -> tuple[str, float]:
    text, font = letters.text, letters.font
    if text in glyphs.GREEK_NAMES:
        latex = "\\" + glyphs.GREEK_NAMES[text]
    elif not text.isascii():
        latex = "{" + escape.latex_maths(text) + "}"
    elif font == "italic" and len(text) == 1:
        latex = text
    else:
        latex = r"\Pr" if (text, font) == ("Pr", "function") else _FONTS[font] + "{" + text.replace("_", r"\_") + "}"
    if letters.accent:
        latex = f"{_ACCENTS[letters.accent]}{{{latex}}}"
    width = glyphs.italic_width(text) if font in ("italic", "bold", "calligraphic") else glyphs.upright_width(text)
    extra = 2 if font in ("bold", "calligraphic") else 0.5 * (len(text) - 1)
    return latex + "'" * letters.primes, width + extra + 3 * letters.primes


LATEX = _Latex()
