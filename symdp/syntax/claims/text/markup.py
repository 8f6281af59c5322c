"""Blank out the LaTeX and Markdown that only set a text. Every character that is left keeps its place."""

import re

from symdp.errors import LimitError
from symdp.syntax.spans import FONT, Span
from symdp.syntax.tokens import MAX_TOKENS

MAX_LINES = 10_000

# What is blanked leaves one of these kinds of white space, which tell the layout what stood there
DISPLAY, END, INLINE, TEXT, NOTHING = "\x1e", "\x1c", "\x1f", "\x1d", "\u2009"

_DISPLAYS = "align|aligned|alignat|flalign|equation|eqnarray|gather|gathered|split|multline|displaymath"
_ITEM = (
    r"(?:[*•](?=\s+[^\s\d(])|>(?=\s+(?:[$*\\\x1f]|\w[\w(*^: ]\S))|\#+(?=\s+[A-Za-z$][\w(*^\\])"
    r"|\d+[.)](?=\s+[^-\s\d])|\(?[a-h]\)|\([ivx]+\))"
)
_MARKUP = re.compile(
    rf"""(?P<kept>\\\\(?:\*?\[-?[0-9.]+[a-z]{{2}}\])?|\\[$%])
    |(?P<brace>(?:(?<=\\end\{{aligned\}})|(?<=\\end\{{matrix\}}))\s{{0,40}}\\right\.)
    |(?P<end>^[ \t]*(?:%.*|```\w*|[-=_*]{{3,}}[ \t\r]*$|(?:{_ITEM}[ \t]+){{1,2}}|\(\d+\)(?=[ \t]+[^\W\d]|[ \t]+[$\\]))
        |(?<=[^\d\s])[ \t]{{1,40}}%[ \t].*|(?<=[ \t])\([b-h]\)(?=[ \t]+(?:[$π]|[vVqQU][*^_(]))
        |(?<=\\end\{{align\*\}})\}}%
        |^[ \t]*\{{?\\(?:allowdisplaybreaks|clubpenalty|ifdefined|documentclass|usepackage)\b.*
        |\\(?:sub)*section\*?\{{[^{{}}]*\}}
        |\\(?:begin|end)\{{(?!{_DISPLAYS}|d?cases|\w?matrix|smallmatrix|array|tabular)[a-z]+\}}
        |\\end\{{(?:{_DISPLAYS})\*?\}}|\\\]|```|∴|\\(?:therefore|item(?:\[[^\]]*\])?|par|newline)(?![A-Za-z]))
    |(?P<display>\\begin\{{(?:{_DISPLAYS})\*?\}}(?:\{{\d\}})?|\\\[)
    |(?P<star>\\\*)
    |(?P<dollars>\$\$)
    |(?P<inline>\$|\\[()]|`)
    |(?P<equals>\\(?:overset|stackrel)\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}\{{=\}}|\\dot\s*\{{=\}})
    |(?P<prime>\^\s*(?:\{{\s*(?:(?:\\prime|')\s*)+\}}|\\prime))
    |(?P<nothing>\\(?:tag\*?|label|eqref|ref|[hv]?phantom|[hv]space\*?|color)\{{[^{{}}]*\}}
        |\{{\}}(?=[ ]*[-+=\\])|\\renewcommand\{{[^{{}}]*\}}\{{[^{{}}]*\}}|[─-╿∎□✓✔]
        |\\(?:nonumber|notag|noindent|hline|[a-z]+rule|[a-z]+skip|(?:begin|end)group|qed|(?:black)?square|checkmark
            |allowbreak|centering|underbrace|substack)(?![A-Za-z]))""",
    re.VERBOSE | re.MULTILINE,
)
_FILLERS = {"end": END, "display": DISPLAY, "inline": INLINE, "nothing": NOTHING}
_EMPHASIS = re.compile(r"(?<![^\s(])(\*\*|__|\*(?=[^\W\d]|\$))(?=[^\s*])(.{1,300}?)(?<![\s_^])\1(?![^\s.,:;)!])")
_BRACE = re.compile(
    rf"\\[\\{{}}]|(?<![_^])(?P<wrapper>(?:{FONT}\*?|\\(?:boxed|fbox|emph|underline|mathop|intertext))\s*\{{)|[{{}}]"
)


def unmarked(text: str) -> Span:
    """Return all of a text, with its markup blanked."""
    span = Span.whole(text)
    if text.count("\n") > MAX_LINES or text.count("*") > MAX_TOKENS:
        raise span.error(f"this text is past the limit of {MAX_LINES:,} lines or {MAX_TOKENS:,} signs", kind=LimitError)
    plain = _EMPHASIS.sub(lambda match: match[2].center(len(match[0]), INLINE), span.plain)
    in_display, paired = False, (plain.count("$") - plain.count("\\$")) % 2 == 0

    def blank(match: re.Match[str]) -> str:
        nonlocal in_display
        kind, size = match.lastgroup or "", len(match[0])
        if kind == "kept" or (match[0] == "$" and not paired):
            return match[0]
        if kind in ("equals", "brace"):
            return ("=" if kind == "equals" else "}").rjust(size)
        if kind == "star":
            return NOTHING + "*"
        if kind == "prime":
            return ("'" * (match[0].count("prime") + match[0].count("'"))).ljust(size, NOTHING)
        if kind == "dollars":
            in_display = not in_display
            kind = "display" if in_display else "end"
        return "".join(c if c in "\r\n" else _FILLERS[kind] for c in match[0])

    return Span(text, _unwrapped(_MARKUP.sub(blank, plain)), 0, len(text))


def _unwrapped(plain: str) -> str:
    """Blank each font command and box, with its braces."""
    characters, waiting = list(plain), list[re.Match[str]]()
    for brace in _BRACE.finditer(plain):
        if brace["wrapper"] or brace[0] == "{":
            waiting.append(brace)
        elif brace[0] == "}" and waiting and (opening := waiting.pop())["wrapper"]:
            filler = TEXT if "text" in opening[0] or "mbox" in opening[0] else NOTHING
            characters[opening.start() : opening.end()] = filler * len(opening[0])
            characters[brace.start()] = filler
    return "".join(characters)
