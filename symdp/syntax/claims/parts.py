"""Texts that are not statements: one value, a question, or a condition."""

from symdp.errors import SymdpError
from symdp.syntax.claims.formulas.sums import FormulaParser
from symdp.syntax.claims.sentences.clauses import ClauseParser
from symdp.syntax.claims.text.layout import laid_out
from symdp.syntax.claims.text.markup import unmarked
from symdp.syntax.claims.words import Vocabulary
from symdp.syntax.spans import Span
from symdp.syntax.tokens import Token
from symdp.syntax.tree import EQUALITIES, Node, Reference, Timed


def read_value(span: Span, vocabulary: Vocabulary) -> tuple[Node, bool]:
    """Return the tree of one value, such as an entry of a table, and whether it is said to be approximate."""
    tokens = _tokens(span, vocabulary)
    parser = FormulaParser(span, tokens[:-1] if tokens and tokens[-1].kind == "." else tokens, vocabulary)
    relation = parser.relation() if parser.next.kind in EQUALITIES else ""
    return parser.finished(parser.value()), relation == "≈"


def read_question(text: str, vocabulary: Vocabulary) -> tuple[Node, str]:
    """Return what a question is about, and its kind: "value", "equation", or "if" or "iff" for where it is optimal."""
    span = unmarked(text)
    tokens = _tokens(span, vocabulary)
    while tokens and tokens[-1].value in ("=", "?"):
        tokens.pop()
    parser = ClauseParser(span, tokens, vocabulary)
    if claim := parser.optimality():
        keyword = parser.take("if", "iff")
        return parser.finished(claim), keyword.kind if keyword else "if"
    opening = parser.skip(("the", "bellman", "optimality", "equation"))
    if opening and parser.next.value in ("for", "of"):
        parser.position += 1
    node = parser.attempt(parser.atom)
    if not isinstance(node, Reference | Timed):
        raise no_claim(span.part(parser.next.start if node is None else node.span.start))
    return parser.finished(node), "equation" if {"bellman", "equation"} & set(opening) else "value"


def read_where(text: str, vocabulary: Vocabulary) -> Node | None:
    """Return the condition that is all of a text, such as "for γ > 1/2" or "never", if it is one."""
    span = unmarked(text)
    tokens = [token for token in _tokens(span, vocabulary) if token.kind != "."]
    parser = ClauseParser(span, tokens, vocabulary)
    parser.skip(("answer", "the", "is", "it", "optimal"))
    parser.take(":")
    parser.take("if", "iff")
    return parser.attempt(lambda: parser.finished(parser.conditions()))


def _tokens(span: Span, vocabulary: Vocabulary) -> list[Token]:
    return [token for token in laid_out(span, vocabulary) if token.kind != "break"]


def no_claim(span: Span) -> SymdpError:
    return span.error("expected a quantity such as v_pi(s), q_*(s, a) or pi_*(s), and what it equals")
