"""Formulas as MathML Core, which browsers set themselves."""

import re
import unicodedata
from collections.abc import Iterator
from html import escape, unescape

import sympy

from symdp.typeset.formula.compound import Cases, Extremum, Logic, Marked, Matrix, Radical, Relation, Root
from symdp.typeset.formula.escape import visible
from symdp.typeset.formula.names import Call, Identifier, Index, Label, Letters, Listing, Mark, Scripted, Source
from symdp.typeset.formula.nodes import Atom, Brackets, Chain, Fraction, Node, Number, Operator, Power, Product, Sum
from symdp.typeset.formula.printers.latex import LATEX
from symdp.typeset.formula.printers.printer import braced, grouped
from symdp.typeset.formula.printers.text import UNICODE

_THIN = '<mspace width="0.17em"></mspace>'
# Between words a browser would move an operator's own spacing outside them, so the spaces are elements.
_COMMA = '<mo lspace="0" rspace="0">,</mo>'
_BETWEEN = {
    ",": _COMMA + _THIN,
    "close": _COMMA + _THIN,
    ";": _COMMA + '<mspace width="1em"></mspace>',
    "": "",
    "|": _THIN + '<mo stretchy="false" lspace="0" rspace="0">|</mo>' + _THIN,
    "/": '<mo lspace="0" rspace="0">/</mo>',
}
_SIGNS = {"-": "−", "*": "∗"}
_ALPHABETS = {"bold": "BOLD", "calligraphic": "SCRIPT", "blackboard": "DOUBLE-STRUCK"}
_ACCENTS = {"hat": '<mo stretchy="false">ˆ</mo>', "bar": "<mo>‾</mo>"}


def mathml(node: Node, *, display: bool = False) -> str:
    """Return a math element that sits in a line. With ``display``, its fractions and sums are full size.

    >>> print(mathml(Power(Letters("γ"), Number("2"))))
    <math><msup><mi>γ</mi><mn>2</mn></msup></math>
    """
    return _math(_write(node), display)


def wrapping(node: Node, room: float, *, display: bool = False, after: str = "") -> str:
    """Return math elements between which a line may break, each within ``room`` pt if it can be cut so.

    ``after`` is a relation that the formula follows.
    """
    first, *rest = _chunks(node, room)
    return "<wbr>".join(_math(chunk, display) for chunk in [_relation(after) + first if after else first, *rest])


def _math(content: str, display: bool) -> str:
    return f'<math displaystyle="true">{content}</math>' if display else f"<math>{content}</math>"


def _chunks(node: Node, room: float) -> list[str]:
    if LATEX.width(node) <= room:
        return [_write(node)]
    match node:
        case Chain():
            chunks: list[str] = []
            for glue, part in _links(node):
                first, *rest = _chunks(part, room)
                if chunks and isinstance(node, Listing):  # a comma stays at the end of its line
                    chunks[-1], glue = chunks[-1] + glue, ""
                chunks += [glue + first, *rest]
            return chunks
        case Brackets(inner, shape):
            chunks = _chunks(inner, room)
            chunks[0] = _fence(shape[0]) + chunks[0]
            chunks[-1] += _fence(shape[1])
            return chunks
        case Extremum(word):
            first, *rest = _chunks(braced(node), room)
            return [f"<mi>{word}</mi>{first}", *rest]
        case Power(base, exponent):
            *most, last = _chunks(grouped(base), room)
            return [*most, f"<msup><mrow>{last}</mrow>{_write(exponent)}</msup>"]
    return [_write(node)]


def _write(node: Node) -> str:
    """Return the formula as one element."""
    match node:
        case Number(digits):
            return f"<mn>{digits}</mn>"
        case Label(text):
            return f"<mn>{text.replace('-', '−')}</mn>" if re.fullmatch("-?[0-9]+", text) else _words(text)
        case Atom():
            return _atom(node)
        case Chain():
            return _row(*(glue + _write(part) for glue, part in _links(node)))
        case Brackets(inner, shape):
            tall = LATEX.is_tall(inner)
            return _row(_fence(shape[0], tall), _write(inner), _fence(shape[1], tall))
        case Power(base, exponent):
            return f"<msup>{_write(grouped(base))}{_write(exponent)}</msup>"
        case Call(head, argument, shape=shape):
            return _row(_write(head), _fence(shape[0]), _write(argument), _fence(shape[1]))
        case Fraction(above, below, small):
            style = ' displaystyle="false"' if small else ""
            return f"<mfrac{style}>{_write(above)}{_write(below)}</mfrac>"
        case Cases():
            return _row(_fence("{", tall=True), _table(node, ' class="cases" displaystyle="true"'))
        case Matrix():
            return _row(_fence("[", tall=True), _table(node), _fence("]", tall=True))
        case Marked(inner):
            return f'<mrow class="marked">{_write(inner)}</mrow>'
        case Extremum(word):
            return _row(f"<mi>{word}</mi>", _write(braced(node)))
        case Radical(radicand, 2):
            return f"<msqrt>{_write(radicand)}</msqrt>"
        case Radical(radicand, degree):
            return f"<mroot>{_write(radicand)}<mn>{degree}</mn></mroot>"
    raise TypeError(node)


def _links(chain: Chain) -> Iterator[tuple[str, Node]]:
    """Yield the parts of a row, each after what joins it to the one before. LaTeX chooses brackets and dots."""
    for index, link in enumerate(LATEX.links(chain)):
        glue = link.glue.strip()
        match chain:
            case Sum() if glue:
                glue = f'<mo form="{"infix" if index else "prefix"}">{_SIGNS.get(glue, glue)}</mo>'
            case Product():
                glue = {r"\cdot": '<mo form="infix">⋅</mo>', r"\,": _THIN, "": ""}[glue]
            case Listing(mark=mark) if index:
                glue = _BETWEEN[mark]
            case Relation(operators=operators) if index:
                glue = _relation(operators[index - 1])
            case Logic(word) if index:
                glue = _words(f" {word} ")
            case Root():
                glue = ""
        yield glue, link.node


def _atom(atom: Atom) -> str:
    match atom:
        case Identifier():
            return _write(atom.typeset)
        case Letters():
            return _letters(atom)
        case Scripted(base, below, above):
            return _scripts(_write(base), below, above, "sub", "sup")
        case Operator(word, below, above):
            sign = f'<mo movablelimits="true" lspace="0.08em" rspace="0.17em">{"∑" if word == "sum" else word}</mo>'
            return _scripts(sign, below, above, "under", "over")
        case Index(parts):
            return _row(*map(_write, parts))
        case Mark(character):
            return f'<mo lspace="0" rspace="0">{escape(_SIGNS.get(character, character))}</mo>'
        case Source(latex):
            return _converted(latex)
    return "<mi>∞</mi>" if atom.meaning is sympy.oo else _words(UNICODE.write(atom))


def _letters(letters: Letters) -> str:
    text = _SIGNS.get(letters.text, letters.text)
    if letters.font in ("upright", "function") or (len(text) == 1 and text.isupper() and not text.isascii()):
        element = f'<mi mathvariant="normal">{escape(text)}</mi>'
    elif letters.font == "italic":  # the letters of maths italic stand too far apart for a word
        element = ("<mi>" if len(text) == 1 else '<mi class="word">') + escape(text) + "</mi>"
    else:
        element = f"<mi>{escape(''.join(_styled(letter, _ALPHABETS[letters.font]) for letter in text))}</mi>"
    if letters.accent:
        element = f'<mover accent="true">{element}{_ACCENTS[letters.accent]}</mover>'
    if letters.primes:
        element = _row(element, f'<mo lspace="0" rspace="0">{"′" * letters.primes}</mo>')  # the glyph is raised
    return element


def _styled(letter: str, alphabet: str) -> str:
    """Return a Latin letter in one of Unicode's mathematical alphabets, which is how MathML Core chooses a font."""
    if letter.isascii():
        name = f"{alphabet} {'CAPITAL' if letter.isupper() else 'SMALL'} {letter}"
        for candidate in (f"MATHEMATICAL {name}", name):  # a few, such as ℛ, are older than their alphabets
            try:
                return unicodedata.lookup(candidate)
            except KeyError:
                continue
    return letter


def _scripts(base: str, below: Node | None, above: Node | None, low: str, high: str) -> str:
    tag = "m" + (low if below else "") + (high if above else "")
    scripts = "".join(_write(script) for script in (below, above) if script)
    return f"<{tag}>{base}{scripts}</{tag}>" if scripts else base


def _relation(operator: str) -> str:
    sign = UNICODE.relation(operator)
    return _words(f" {sign} ") if sign.isalpha() else f'<mo form="infix" stretchy="false">{escape(sign)}</mo>'


def _words(text: str) -> str:
    """Return text, whose spaces a browser would otherwise trim."""
    return "<mtext>" + escape(visible(text)).replace(" ", "\N{NO-BREAK SPACE}") + "</mtext>"


def _row(*elements: str) -> str:
    return f"<mrow>{''.join(elements)}</mrow>"


def _fence(character: str, tall: bool = False) -> str:
    return f"<mo>{character}</mo>" if tall else f'<mo stretchy="false">{character}</mo>'


def _table(node: Cases | Matrix, attributes: str = "") -> str:
    rows = ("".join(f"<mtd>{_write(cell)}</mtd>" for cell in row) for row in node.rows)
    return f"<mtable{attributes}>{''.join(f'<mtr>{row}</mtr>' for row in rows)}</mtable>"


def _converted(latex: str) -> str:
    """Return an author's own LaTeX as MathML with no link or style in it, or as it was typed if it cannot be read."""
    from xml.etree.ElementTree import tostring

    from latex2mathml.converter import convert_to_element

    try:
        root = convert_to_element(latex)
    except Exception:  # its errors have no common base
        return _words(latex)
    for element in root.iter():
        element.text = element.text and unescape(element.text)  # it writes characters as entities
        element.attrib = {key: value for key, value in element.items() if key not in ("href", "style")}
        if element.text in ("(", ")", "[", "]") and "fence" not in element.attrib:
            element.set("stretchy", "false")
    return _row(*(tostring(child, encoding="unicode", short_empty_elements=False) for child in root))
