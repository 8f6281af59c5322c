"""What a claim's formulas may use beyond a model's: relations in words, functions, matrices and dots.

atom = ... | function options | matrix | "..." | "|" sum "|" | "[" condition "]"
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from functools import wraps
from typing import Concatenate, ParamSpec, Self, TypeAlias, TypeVar

from symdp.errors import ReadError
from symdp.syntax.arithmetic import STARTS_ATOM, Cursor
from symdp.syntax.claims.text.classifying import FUNCTIONS, SIGNS, classified, gap, touch
from symdp.syntax.claims.words import ABOUT, RELATION_WORDS, Phrases, Vocabulary, phrase_at
from symdp.syntax.grammar import Parser
from symdp.syntax.spans import Span
from symdp.syntax.tokens import CLOSERS, CLOSING, OPENERS, Token
from symdp.syntax.tree import Matrix, Node, Number

_T = TypeVar("_T")
_Parser = TypeVar("_Parser", bound=Cursor)
_Arguments = ParamSpec("_Arguments")
_Rule: TypeAlias = Callable[Concatenate[_Parser, _Arguments], _T]


def lookahead(rule: _Rule[_Parser, _Arguments, _T]) -> _Rule[_Parser, _Arguments, _T]:
    """Mark a rule that only looks: afterwards the place is as before."""

    @wraps(rule)
    def looking(parser: _Parser, /, *arguments: _Arguments.args, **options: _Arguments.kwargs) -> _T:
        before, found = parser.position, rule(parser, *arguments, **options)
        parser.position = before
        return found

    return looking


def backtracking(rule: _Rule[_Parser, _Arguments, _T]) -> _Rule[_Parser, _Arguments, _T]:
    """Mark a rule that takes all or nothing: if it returns nothing, the place is as before."""

    @wraps(rule)
    def trying(parser: _Parser, /, *arguments: _Arguments.args, **options: _Arguments.kwargs) -> _T:
        before, found = parser.position, rule(parser, *arguments, **options)
        parser.position = parser.position if found else before
        return found

    return trying


class NotationParser(Parser):
    """Reads tokens that have been laid out, with the model's names at hand."""

    def __init__(self, span: Span, tokens: Sequence[Token], vocabulary: Vocabulary) -> None:
        super().__init__(span, tokens, vocabulary.symbols)
        self.vocabulary = vocabulary
        self.is_enclosed = False  # within brackets, a word is a name and not prose

    def bracketed(self, rule: Callable[[], _T]) -> _T:
        before, self.is_enclosed = self.is_enclosed, True
        try:
            return super().bracketed(rule)
        finally:
            self.is_enclosed = before

    def within(self, span: Span, tokens: Sequence[Token] | None = None) -> Self:
        """Return a parser for a part, such as a subscript."""
        inner = copy(self)
        Cursor.__init__(inner, span, classified(span, self.vocabulary) if tokens is None else tokens, self.symbols)
        inner.depth, inner.is_enclosed = self.depth + 1, True
        return inner

    @backtracking
    def attempt(self, rule: Callable[[], _T | None]) -> _T | None:
        """Return what a rule reads, or None if it cannot."""
        try:
            return rule()
        except ReadError:
            return None

    def phrase(self, phrases: Phrases) -> str:
        """Take the longest of some phrases that stands here, and return its meaning."""
        meaning, size = phrase_at(self.tokens, self.position, phrases) or ("", 0)
        self.position += size
        return meaning

    @backtracking
    def relation(self) -> str:
        """Take a relation: a sign, or words such as "is about" if maths follows them."""
        if mark := self.take(*SIGNS):
            about = self.take("≈") or self.word(*ABOUT)
            return "≈" if about and mark.kind == "=" else mark.kind
        if self.next.kind == "word" and (relation := self.phrase(RELATION_WORDS)):
            self.take(":")
            self.take("break")
            relation = "≈" if relation == "=" and self.take("≈") else relation
            if self.next.kind in ("-", "sum", "cases", *STARTS_ATOM):
                return relation
        return ""

    def closing(self) -> int | None:
        """Return the place of the token that closes the bracket ahead."""
        depth = 0
        for position in range(self.position, len(self.tokens)):
            depth += (self.tokens[position].kind in OPENERS) - (self.tokens[position].kind in CLOSERS)
            if depth <= 0:
                return position if position > self.position else None
        return None

    def step_over(self) -> None:
        """Take the token ahead or, if it opens a bracket, all of that."""
        self.position = (self.closing() or self.position) + 1

    def read(self, span: Span) -> Node:
        """Return the formula that is all of a part, such as a subscript."""
        parser = self.within(span)
        return parser.finished(parser.sum())

    def starts_factor(self) -> bool:
        kind = self.next.kind
        if kind == "word":
            return self.is_enclosed and self.next.value not in ("near", "is")
        return kind in STARTS_ATOM or kind in ("sum", "underset", "begin", "cases")

    def refuse_ambiguous_neighbour(self, divided: bool) -> None:
        before, token = self.tokens[self.position - 1], self.next
        if token.kind == "number" and self.tokens[self.position - 2].kind == "^" and gap(self.span, before, token):
            return  # γ^5 10
        if before.kind == "number" and token.kind == "frac" and "." in before.value:
            return  # no mixed number
        behind = [each.kind for each in self.tokens[self.position - 3 : self.position]]
        if divided and behind == ["number", "/", "number"]:
            is_quantity = token.kind == "name" and token.value not in self.symbols and self.vocabulary.stem(token.value)
            if is_quantity or token.kind == "sum" or (token.kind in CLOSING and gap(self.span, before, token)):
                return  # 1/2 v(s) is a coefficient
        super().refuse_ambiguous_neighbour(divided)

    def atom(self) -> Node:
        token = self.next
        if token.kind == "cases" or (token.kind == "{" and self.bracket_holds("if", "else", within=1)):
            return self.nested(self.value)
        if token.kind in CLOSING and self.bracket_holds(*SIGNS, "in", within=1):
            return self.applied(token, "indicator", self.bracketed(self.condition))
        if token.kind == "begin":
            return self.nested(self.matrix)
        if self.take("dots"):
            return self.applied(token, "dots")
        if self.take("|"):
            if self.next.value in ("A", "S") and self.next.value not in self.symbols:  # |A(s)| counts the actions
                counted = self.expect("a set", "name", "word").value
                self.position = (self.closing() or self.position - 1) + 1
                self.expect("'|'", "|")
                return self.applied(token, f"|{counted}|")
            inner = self.nested(self.sum)
            self.expect("'|'", "|")
            return self.applied(token, "abs", inner)
        if self.take("word"):
            return self.name(token)
        node = super().atom()
        if token.kind == "{" and self.span.typed.endswith("underbrace", 0, token.start):
            self.take("sub")
        if isinstance(node, Number) and token.kind == "number":
            if token.value == "1" and (event := self.take("sub")):
                inner_parser = self.within(self.script_of(event))
                return self.applied(token, "indicator", inner_parser.finished(inner_parser.condition()))
            if "." in token.value and self.next.kind == "dots" and touch(self.span, token, self.next):
                self.position += 1
                node.span, node.trails = self.since(token), True
        return node

    def interval(self) -> Node:
        return super().interval() if self.next.kind in CLOSING else self.sum()  # a ∈ argmax

    def function(self, token: Token) -> Node | None:
        function = token.value.lower()
        if token.value == "I" and self.next.kind in CLOSING and self.bracket_holds("=", "in", within=1):
            return self.atom()
        if function in ("max", "min", "abs") and self.next.kind in OPENERS:
            return self.applied(token, function, *self.nested(self.options))
        if function in FUNCTIONS - {"max", "min", "abs"}:
            return self.applied(token, function, self.nested(self.atom))
        return None

    def options(self) -> list[Node]:
        """Read what a maximum is taken of. Commas part the options or, if there are none, rows do."""
        closing, by_commas = self.closing(), self.bracket_holds(",", within=1)
        if closing is None:
            raise self.error(self.next, "this bracket is never closed")
        inner, kept = self.tokens[self.position + 1 : closing], list[Token]()
        if inner and inner[0].kind == "begin":
            inner, by_commas = inner[1:-1], False
        for k, token in enumerate(inner):
            following = next((each.kind for each in inner[k + 1 : k + 4] if each.kind not in ("&", "row")), "")
            wraps = following == "+" or (following == "-" and by_commas and kept[-1:] and kept[-1].kind != ",")
            if token.kind != "&" and not (token.kind == "row" and wraps):
                kept.append(token)
        parser, options = self.within(self.span.cut(self.next.end, self.tokens[closing].start), kept), list[Node]()
        while not options or parser.next.kind != "end":
            options.append(parser.sum())
            if parser.next.kind != "end":
                parser.expect("a comma between the options", ",", "row", ".")
            while parser.take(",", "row"):
                pass
        self.position = closing + 1
        return options

    def matrix(self) -> Node:
        first, rows = self.expect("a matrix", "begin"), list[list[Node]]()
        while self.next.kind != "close" or not rows:
            rows.append(self.separated(self.sum, "&"))
            if self.next.kind != "close":
                self.expect(r"& or \\", "row")
        self.position += 1
        if len(set(map(len, rows))) > 1:
            raise self.error(first, "the rows of this matrix differ in length")
        return Matrix(self.since(first), [entry for row in rows for entry in row], len(rows[0]))

    def script_of(self, subscript: Token) -> Span:
        """Return the text of a subscript, without its braces."""
        start = self.span.plain.rindex(subscript.value, subscript.start, subscript.end)
        return self.span.cut(start, start + len(subscript.value))
