"""Tell prose from maths. A name that is no maths becomes a token of the kind "word", or a keyword."""

import re
from collections.abc import Iterator

from symdp.syntax.claims.text.markup import NOTHING, TEXT
from symdp.syntax.claims.words import KEYWORDS, Vocabulary, phrase_at
from symdp.syntax.grammar import RELATIONS
from symdp.syntax.spans import Span
from symdp.syntax.tokens import CLOSERS, GREEK_NAMES, OPENERS, Token, tokenize

SIGNS = frozenset({*RELATIONS, "≈"})
OPERATORS = frozenset({"+", "-", "*", "/", "^"})
FUNCTIONS = frozenset({"max", "min", "abs", "exp", "log", "ln", "sin", "cos", "tan"})
ENDS_OPERAND = frozenset({"number", "vulgar", "name", "sub", "raised", "'", "%", "oo", "nan", "dots", *CLOSERS})
CALLED = FUNCTIONS | {"sum", "argmax", "argmin", "Pr", "Eq", "Ne", "Piecewise"}

_ONE_WORD = r"(?<![\w\\])(?:(?:[a-z]\.){2,}|[A-Za-z]+['’](?:s|t|ll|ve|re|d|m)\b(?![('’])|(?:Eq|Ex|Fig|approx)\.)"
_GLUED = re.compile(r"([vVqQU])(pi|star|opt)|([vVqQUGRwP])([0-9]+)|(pi)(star)")


def gap(span: Span, before: Token, after: Token) -> str:
    """Return the white space, and the blanked markup, between two tokens."""
    return span.plain[before.end : after.start]


def touch(span: Span, before: Token, after: Token) -> bool:
    """Say whether two tokens are set with nothing between them."""
    return not gap(span, before, after).replace("\\left", "").strip(NOTHING + TEXT)


def classified(span: Span, vocabulary: Vocabulary) -> list[Token]:
    """Return the tokens, with each name that is no maths as a word or a keyword."""
    tokens = list(_split(_merged(span, vocabulary), vocabulary))
    tokens += [Token("end", "", span.stop, span.stop)] * 2
    for k in reversed(range(len(tokens) - 2)):
        token, before, after = tokens[k], tokens[k - 1], tokens[k + 1]
        if token.kind == "name" and token.value not in vocabulary.symbols:
            if before.value in ("Sigma", "∑") and before.end == token.start and token.value in ("a", "s", "r"):
                tokens[k] = token._replace(kind="sub")
            elif token.value == "x" and before.kind in ("number", ")") and after.kind in ("number", "("):
                tokens[k] = token._replace(kind="*")
            elif _is_word(span, before, token, after, vocabulary):
                tokens[k] = token._replace(kind="word")
        elif token.kind == "number" and token.value.endswith(".") and not span.plain[token.end : token.end + 1].strip():
            stop = Token(".", ".", token.end - 1, token.end)
            tokens[k : k + 1] = Token("number", token.value[:-1], token.start, stop.start), stop
        elif token.value in ("←", r"\leftarrow", r"\gets") and before.kind == ")":
            tokens[k] = token._replace(kind="=")  # an update
        elif before.kind == "+" and [each.kind for each in tokens[k : k + 3]] == [".", ".", "."]:
            tokens[k : k + 3] = [Token("dots", "...", token.start, tokens[k + 2].end)]
        elif token.kind == "~" and before.kind in ENDS_OPERAND and after.kind in ("number", "-"):
            tokens[k] = token._replace(kind="≈")
    return list(_with_keywords(tokens[:-2]))


def _merged(span: Span, vocabulary: Vocabulary) -> Iterator[Token]:
    """Yield the tokens, with "i.e.", "it's" and a label such as "wait for help" each as one word."""
    phrases = (rf"\b{re.escape(phrase)}(?!\w)" for phrase in sorted(vocabulary.phrases, key=len, reverse=True))
    found = re.compile("|".join([*phrases, _ONE_WORD])).finditer(span.plain, span.start, span.stop)
    words = {match.start(): match for match in found}
    covered, previous = 0, None
    for token in tokenize(span):
        if match := words.get(token.start):
            covered = match.end()
            yield Token("word", match[0], *match.span())
        elif token.start >= covered:
            tied = span.plain[previous.end if previous else span.start : token.start]
            is_about = previous is None or (tied[:1] == " " and previous.kind not in SIGNS | OPERATORS)
            if tied.strip() == "~" and token.kind in ("number", "-") and is_about:  # elsewhere it is LaTeX's space
                yield Token("≈", "~", token.start - len(tied.lstrip()), token.start)
            yield token
        previous = token


def _split(tokens: Iterator[Token], vocabulary: Vocabulary) -> Iterator[Token]:
    """Yield the tokens, with vpi as v_pi, and the rp of rp(s', r | s, a) as two names."""
    waiting = next(tokens, None)
    while (token := waiting) is not None:
        waiting = next(tokens, None)
        value, start = token.value, token.start
        if token.kind != "name" or value in vocabulary.symbols or token.end - start != len(value):
            yield token
        elif glued := _GLUED.fullmatch(value):
            stem, mark = filter(None, glued.groups())
            yield from (Token("name", stem, start, start + len(stem)), Token("sub", mark, start + len(stem), token.end))
        elif value in ("rp", "rP", "kR", "tR", "kr", "iR") and waiting and waiting.kind in ("(", "sub"):
            yield from (Token("name", letter, start + k, start + k + 1) for k, letter in enumerate(value))
        else:
            yield token


def _is_word(span: Span, before: Token, token: Token, after: Token, vocabulary: Vocabulary) -> bool:
    value = token.value
    if len(value) == 1:
        return value in "aAI" and after.kind == "word" and before.kind not in OPERATORS | SIGNS
    if value in GREEK_NAMES or value == "v_hat" or after.kind == "sub":
        return False
    if value in CALLED:
        return after.kind not in OPENERS and value not in ("argmax", "argmin") and span.plain[token.start] != "\\"
    if value == "arg":
        return False
    called = after.kind in ("(", "[", "^", "*") and touch(span, token, after)
    is_alone = before.kind == "end" and after.kind in ("end", "unknown")
    is_stated = after.value in ("is", "are") and value.lower().startswith(("threshold", "breakpoint"))
    return not (vocabulary.stem(value) and (called or after.kind in SIGNS or is_alone or is_stated))


def _with_keywords(tokens: list[Token]) -> Iterator[Token]:
    k = 0
    while k < len(tokens):
        token, size = tokens[k], 1
        if token.kind in ("word", "if"):
            kind, size = phrase_at(tokens, k, KEYWORDS) or ("word", 1)
            token = Token(kind, token.value, token.start, tokens[k + size - 1].end)
        elif token.value == "in" and "word" in (tokens[k - 1].kind, *(each.kind for each in tokens[k + 1 : k + 2])):
            token = token._replace(kind="word")
        elif token.kind == "and" and token.value in ("&", "&&"):
            token = token._replace(kind="&")
        yield token
        k += size
