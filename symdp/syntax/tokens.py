"""Cut plain, Unicode or LaTeX text into tokens, so that the grammar sees one notation."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from symdp.errors import LimitError, suggestion
from symdp.syntax.spans import FONT, Span

MAX_TOKENS = 100_000

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu "
    "nu xi omicron pi rho sigma tau upsilon phi chi psi omega"
)
_GREEK = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _GREEK_NAMES.split(), strict=True))
_GREEK |= {letter.upper(): name.capitalize() for letter, name in _GREEK.items()} | {"ς": "sigma"}
_SPELLINGS = {f"var{name}": name for name in ("epsilon", "theta", "kappa", "pi", "rho", "sigma", "phi")}
_SPELLINGS["lamda"] = "lambda"  # sympy's way round the Python keyword
_GREEK_COMMANDS = {name: name for name in _GREEK.values()} | _SPELLINGS

GREEK_NAMES = frozenset(_GREEK.values())

_KINDS = {
    "+": "+",
    "-": "-",
    "*": r"* × · ⋅ ∙ • ∗ \cdot \times \ast",
    "/": r"/ ÷ ⁄ ∕ \div",
    "^": "^ ** ˆ",
    "%": r"% \%",
    "(": r"( \lparen",
    ")": r") \rparen",
    "[": r"[ \lbrack",
    "]": r"] \rbrack",
    "{": r"{ \{",
    "}": r"} \}",
    ",": ", ; {,}",
    "<": r"< \lt",
    ">": r"> \gt",
    "<=": r"<= ≤ ⩽ ≦ \le \leq \leqslant",
    ">=": r">= ≥ ⩾ ≧ \ge \geq \geqslant",
    "=": r"= == := ≐ ≜ ≡ ≔ \doteq \triangleq \equiv \coloneqq \defeq",
    "!=": r"!= ≠ \ne \neq",
    "and": r"and & && ∧ \land \wedge",
    "or": r"or || ∨ \lor \vee",
    "not": r"not ¬ \neg \lnot",
    "in": r"in ∈ \in",
    "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac",
    "over": r"\over",
    "sqrt": r"sqrt √ \sqrt",
    "cbrt": "cbrt ∛",
    "CRootOf": "CRootOf",
    "oo": r"oo inf Inf infinity Infinity ∞ \infty \infin",
    "nan": "nan NaN",
    "if": "if for when",
    "else": "else otherwise",
    "where": "where",
    "|": r"| ∣ \| \mid \vert \lvert \rvert",
}
_KINDS_IN_CLAIMS = {
    "≈": r"≈ ≃ ≅ ~= \approx \approxeq \simeq \cong \thickapprox",
    "~": r"∼ \sim",
    "implies": r"=> ==> ⇒ ⟹ \Rightarrow \Longrightarrow \implies -> --> → ⟶ \to \rightarrow \longrightarrow",
    "iff": r"<=> ⇔ ⟺ \iff \Leftrightarrow \Longleftrightarrow",
    "sum": r"∑ \sum",
    "dots": r"... … ⋯ \dots \ldots \cdots \dotsb \dotsc",
    "'": r"' ’ ′ \prime",
    ":": r": \colon",
    "mapsto": r"↦ \mapsto",
    "forall": r"∀ \forall",
    "underset": r"\underset",
    ".": ".",
}
_KIND_OF = {word: kind for kind, words in (_KINDS | _KINDS_IN_CLAIMS).items() for word in words.split()}

_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"
_VULGAR = "¼-¾⅐-⅞"
_WORD_CHARACTER = rf"[^\W_Α-ωʰ-˿⁰-₟ᵢ-ᵪ{_RAISED}{_LOWERED}{_VULGAR}]"
_WORD = rf"(?!\d){_WORD_CHARACTER}+"
_IN_BRACES = r"(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<row>\\\\\*?(?:\[-?[0-9.]+[a-z]{{2}}\])?)
    |(?P<cases>\\begin\{{d?cases\*?\}}|\\\{{\s*\\begin\{{array\}}\{{[lcr]+\}})
    |(?P<endcases>\\end\{{d?cases\*?\}}|\\end\{{array\}}\s*(?:\\right\.|(?:\\right)?\\\}}))
    |(?P<begin>\\begin\{{(?:array|tabular)\}}\{{[^{{}}]*\}}|\\begin\{{\w+\}})
    |(?P<close>\\end\{{\w+\}})
    |(?P<rootof>the\s+root\s+of\b)
    |(?P<nan>no\s+value\b|undefined\b)
    |(?P<tilde>~(?=\())
    |(?P<space>\s+|~(?!=)|\\[,;:!\ ]|\\(?:left|right)\.
        |\\(?:left|right|middle|[bB]igg?[lrm]?|q?quad|displaystyle|textstyle|(?:no)?limits|rm|bf|it|tt)(?![A-Za-z])
        |\\(?:boxed(?![A-Za-z])))
    |(?P<raised>[{_RAISED}]+)
    |(?P<vulgar>[{_VULGAR}])
    |(?P<lowered>[{_LOWERED}][{_LOWERED}₊₋]*)
    |(?:\\?_)+\ *(?:(?:{FONT})?\{{(?P<braced>{_IN_BRACES})\}}|\((?P<round>[^()]*)\)
        |(?P<bare>{_WORD_CHARACTER}+|[Α-ω*∗⋆★]|\\[A-Za-z]+))
    |(?P<hat>\\(?:wide)?hat\s*(?:\{{[vV]\}}|[vV])|[vV]\u0302)
    |(?P<wrapper>{FONT})
    |\\(?P<function>max|min|exp|log|ln|sin|cos|tan|arg|argmax|argmin|lim|Pr|E)(?![A-Za-z])
    |(?P<command>\\[A-Za-z]+)
    |(?P<word>{_WORD}|[Α-ω])
    |(?P<sign>\*\*|<=>|==?>|--?>|[<>=!~:]=|&&|\|\||\.\.\.+|\{{,\}}|\\[%{{}}|]|.)""",
    re.VERBOSE | re.DOTALL,
)
_KEYWORDS = frozenset(filter(str.isalpha, _KIND_OF))
_SUBSCRIPTS = ("lowered", "braced", "round", "bare")
_BEFORE_A_CONDITION = ("(", ",", "and", "or", "|", "not", "if")
_ONLY_IN_CLAIMS = frozenset({*_KINDS_IN_CLAIMS, "begin", "close", "unknown"})

CLOSING = {"(": ")", "[": "]", "{": "}"}
OPENERS = frozenset({*CLOSING, "cases", "begin"})
CLOSERS = frozenset({*CLOSING.values(), "endcases", "close"})


class Token(NamedTuple):
    """A piece of text at ``start:end``. ``value`` holds a number's digits, or a name's or a subscript's text."""

    kind: str
    value: str
    start: int
    end: int


def tokenize(span: Span) -> list[Token]:
    """Return the tokens of the text. What has no meaning is of kind "unknown"."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(span.plain, span.start, span.stop):
        kind = match.lastgroup or ""
        if kind == "tilde" and (not tokens or tokens[-1].kind in _BEFORE_A_CONDITION):
            kind = "not"  # sympy's negation, and otherwise LaTeX's space
        elif kind in ("space", "wrapper", "tilde"):
            continue
        token = Token(*_meaning(kind, match[match.lastgroup or 0]), *match.span())
        touches = token.kind == "sub" and tokens and tokens[-1].end == token.start
        if touches and tokens[-1].value in _KEYWORDS and tokens[-1].kind != "sub":
            tokens[-1] = tokens[-1]._replace(kind="name")  # in_1 is a name, though "in" is not
        tokens.append(token)
        require_few(len(tokens), span, token.start)
    return tokens


def require_few(count: int, span: Span, position: int) -> None:
    if count > MAX_TOKENS:
        raise span.error(f"more than the limit of {MAX_TOKENS:,} numbers, names and signs", position, LimitError)


@lru_cache(maxsize=4096)
def _meaning(kind: str, value: str) -> tuple[str, str]:
    if kind in ("raised", "vulgar"):
        return kind, unicodedata.normalize("NFKC", value).replace("−", "-")
    if kind in _SUBSCRIPTS:
        return "sub", value
    if kind == "hat":
        return "name", "v_hat"
    if kind == "sign" or (kind == "command" and value[1:] not in _GREEK_COMMANDS):
        return _KIND_OF.get(value[:3] if value[0] == "." else value, "unknown"), value
    if kind in ("function", "command", "word"):
        value = canonical_parts(value)
        return _KIND_OF.get(value, "name"), value
    return kind, value


def canonical_parts(text: str) -> str:
    """Spell a name's stem or subscript without fonts, with Greek letters as words and _ between parts."""
    text = re.sub(rf"{FONT}|\\(?:rm|it|tt)\b|\\[,;:! ]|[{{}}\s]", "", unicodedata.normalize("NFKC", text))
    parts = (_GREEK_COMMANDS.get(part.removeprefix("\\"), part) for part in re.split(r"\\?_|,", text))
    return "_".join("".join(_GREEK.get(letter, letter) for letter in part) for part in parts)


def require_arithmetic(span: Span, tokens: list[Token]) -> None:
    """Refuse the first token that has no place in a model's expression."""
    for k, token in enumerate(tokens):
        if token.kind in _ONLY_IN_CLAIMS:
            raise span.error(why_unexpected(token.value), token.start)
        if token.kind == "sub" and (not k or tokens[k - 1].kind not in ("name", "sub")):
            raise span.error("unexpected '_'", token.start)


def partners(tokens: list[Token]) -> dict[int, int]:
    """Return the place of the bracket that closes each opening one. Any may close any, as in [0, 1)."""
    found, waiting = {}, []
    for k, token in enumerate(tokens):
        if token.kind in OPENERS:
            waiting.append(k)
        elif token.kind in CLOSERS and waiting:
            found[waiting.pop()] = k
    return found


def outermost(tokens: list[Token]) -> Iterator[tuple[Token, Token]]:
    """Yield the first and the last token of each thing that no bracket encloses."""
    closing, k = partners(tokens), 0
    while k < len(tokens):
        yield tokens[k], tokens[closing.get(k, k)]
        k = closing.get(k, k) + 1


def why_unexpected(piece: str) -> str:
    if piece in (".", "...", "…", r"\dots", r"\ldots", r"\cdots", r"\overline", r"\bar", r"\dot"):
        return f"unexpected '{piece}': write a recurring decimal or a series in closed form, such as 1/3"
    if piece in (r"\sum", "∑"):
        return f"unexpected '{piece}': write the sum out term by term, or in closed form"
    if piece.startswith("\\") and piece not in _KIND_OF:
        known = [spelling for spelling in _KIND_OF if spelling[0] == "\\"]
        known += [f"\\{name}" for name in _GREEK_COMMANDS if name.islower()]
        return f"unknown command {piece[:40]}" + suggestion(piece, known).replace("\\\\", "\\")
    if piece == "$":
        return "unexpected '$': dollar signs go in a pair around the whole expression, and numbers have no unit"
    if piece in ("≈", "±"):
        return f"unexpected {piece!r}: give one exact value"
    return f"unexpected {piece[:40]!r}" + (
        "" if piece.isascii() or piece[1:] else f" ({unicodedata.name(piece, 'unnamed').lower()})"
    )
