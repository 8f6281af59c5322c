"""The grammar of arithmetic, read by recursive descent into a tree.

sum = product {("+" | "-") product}
product = signed {("*" | "/") signed | power}
signed = {"+" | "-"} power
power = atom ["^" signed]
"""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import islice
from typing import TypeVar

from symdp.errors import LimitError, SymdpError
from symdp.syntax.spans import Span
from symdp.syntax.tokens import CLOSERS, CLOSING, GREEK_NAMES, OPENERS, Token, canonical_parts, why_unexpected
from symdp.syntax.tree import Name, Node, Number, Operation

MAX_DEPTH = 50
STARTS_ATOM = frozenset(
    {"number", "vulgar", "name", "frac", "sqrt", "cbrt", "CRootOf", "rootof", "oo", "nan", *CLOSING}
)

_T = TypeVar("_T")
_PLAIN_FRACTION = re.compile(r"vulgar|fracnumber|frac\{number\}(number|\{number\})")
# Without this, log(2) would pass for the product of a symbol and 2
_FUNCTION = re.compile(
    r"exp|log(2|10)?|ln|(a|arc)?(sin|cos|tan)h?|abs|max|min|sum|floor|ceil(ing)?|pow|root|frac|rational|fraction|float",
    re.IGNORECASE,
)


class Cursor:
    """A place in a list of tokens, and the errors that point there."""

    def __init__(self, span: Span, tokens: Sequence[Token], symbols: Collection[str] = ()) -> None:
        self.span, self.symbols = span, symbols
        self.tokens = [*tokens, Token("end", "", span.stop, span.stop)]
        self.position = self.depth = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def ahead(self, steps: int) -> Token:
        return self.tokens[min(self.position + steps, len(self.tokens) - 1)]

    def take(self, *kinds: str) -> Token | None:
        token = self.tokens[self.position]
        if token.kind not in kinds:
            return None
        self.position += 1
        return token

    def expect(self, wanted: str, *kinds: str) -> Token:
        if token := self.take(*kinds):
            return token
        raise self.unexpected(wanted)

    def word(self, *words: str) -> Token | None:
        """Take a name that has a meaning of its own here, unless it is a symbol."""
        token = self.next
        return self.take("name", "word") if token.value in words and token.value not in self.symbols else None

    def since(self, first: Token | Node) -> Span:
        """Return the text from a token or a node up to here."""
        start = first.start if isinstance(first, Token) else first.span.start
        return Span(self.span.typed, self.span.plain, start, self.tokens[self.position - 1].end)

    def applied(self, first: Token | Node, operator: str, *operands: Node) -> Operation:
        """Return an operation whose text runs from a token or a node up to here."""
        return Operation(self.since(first), operands, operator)

    def error(self, token: Token, cause: str) -> SymdpError:
        return self.span.error(cause, token.start)

    def unexpected(self, wanted: str) -> SymdpError:
        token = self.next
        if token.kind in ("end", "break"):
            ends = "text is empty" if not self.position else "text ends" if token.kind == "end" else "line ends"
            return self.error(token, f"expected {wanted}, but the {ends}")
        if token.kind == "unknown":
            return self.error(token, why_unexpected(token.value))
        before, after = self.tokens[self.position - 1], self.ahead(1)
        if token.kind == "," and before.kind == after.kind == "number" and after.start == token.end:
            cure = f"write {before.value[:20]}.{after.value[:20]} with a decimal point"
            if len(after.value) == 3 and before.value != "0":
                cure += f", or {before.value[:20]}{after.value} with no separator"
            return self.error(token, f"a number cannot hold a comma: {cure}")
        return self.error(token, f"expected {wanted}, not '{self.span.typed[token.start : token.end][:40]}'")

    def finished(self, result: _T) -> _T:
        if self.next.kind in CLOSING.values():
            raise self.error(self.next, "this bracket closes nothing")
        self.expect("an operator or the end", "end")
        return result

    def nested(self, rule: Callable[[], _T]) -> _T:
        if self.depth >= MAX_DEPTH:
            raise self.span.error(f"the nesting is past the limit of {MAX_DEPTH}", self.next.start, LimitError)
        self.depth += 1
        try:
            return rule()
        finally:
            self.depth -= 1

    def bracketed(self, rule: Callable[[], _T]) -> _T:
        opening = self.expect("a bracket", *CLOSING)
        result = self.nested(rule)
        if self.next.kind in ("end", "break"):
            raise self.error(opening, "this bracket is never closed")
        self.expect(f"'{CLOSING[opening.kind]}'", CLOSING[opening.kind])
        return result

    def bracket_holds(self, *wanted: str, within: int = MAX_DEPTH) -> bool:
        """Say whether the bracket ahead holds, ``within`` a depth, a token of one of these kinds or names."""
        depth = 0
        for position in range(self.position, len(self.tokens)):
            kind, value = self.tokens[position][:2]
            depth += (kind in OPENERS) - (kind in CLOSERS)
            if depth == 0:
                break
            if depth <= within and (value if kind == "name" and value not in self.symbols else kind) in wanted:
                return True
        return False

    def separated(self, rule: Callable[[], _T], *kinds: str) -> list[_T]:
        found = [rule()]
        while self.take(*kinds):
            found.append(rule())
        return found

    def joined(self, operator: str, operands: list[Node]) -> Node:
        return self.applied(operands[0], operator, *operands) if operands[1:] else operands[0]


class ArithmeticParser(Cursor):
    """Has a method for each rule of arithmetic."""

    def sum(self) -> Node:
        terms = [self.product()]
        while self.next.kind in ("+", "-"):
            terms.append(self.product())
        return self.joined("+", terms)

    def starts_factor(self) -> bool:
        return self.next.kind in STARTS_ATOM

    def product(self) -> Node:
        first, negative = self.next, self.minus()
        factors, divided = [self.power()], False
        while True:
            if sign := self.take("*", "/"):
                divided, factor = sign.kind == "/", self.signed()
                factors.append(self.applied(sign, "/", factor) if divided else factor)
            elif self.starts_factor():
                self.refuse_ambiguous_neighbour(divided)
                factors.append(self.power())
            else:
                product = self.joined("*", factors)
                return self.applied(first, "-", product) if negative else product

    def refuse_ambiguous_neighbour(self, divided: bool) -> None:
        """Check that the factor ahead, which has no sign before it, can only be meant to multiply."""
        before, token = self.tokens[self.position - 1], self.next
        touching = before.end == token.start
        if before.kind == "number":
            is_exponent = self.position > 1 and self.tokens[self.position - 2].kind == "^"
            if token.kind == "number":
                cure = "put a sign between them, or write a mixed number such as 1 1/2 as 3/2"
                raise self.error(token, f"two numbers side by side are ambiguous: {cure}")
            ahead = "".join(token.kind for token in self.tokens[self.position : self.position + 7])
            if _PLAIN_FRACTION.match(ahead) and not is_exponent:
                raise self.error(token, "a number before a fraction is ambiguous: put + or * between them")
            if touching and before.value == "0" and token.kind == "name" and token.value not in GREEK_NAMES:
                raise self.error(token, "numbers are written in base ten, with digits only")
        if token.kind == "number" and touching and before.kind in ("name", "sub", ")", "]"):
            raise self.error(token, "a number straight after a factor is ambiguous: put *, ^ or _ before it")
        if divided:
            raise self.error(token, "a product after / is ambiguous: write a/(b*c) or (a/b)*c")

    def minus(self) -> bool:
        negative = False
        while sign := self.take("+", "-"):
            negative ^= sign.kind == "-"
        return negative

    def signed(self) -> Node:
        first, negative, operand = self.next, self.minus(), self.power()
        return self.applied(first, "-", operand) if negative else operand

    def power(self) -> Node:
        first, base = self.next, self.atom()
        if self.take("^"):
            exponent = self.nested(self.signed)
        elif raised := self.take("raised"):
            if not re.fullmatch(r"[-+]?[0-9]+", raised.value):
                raise self.error(raised, "a raised exponent must be a whole number")
            exponent = Number(self.since(raised), (), raised.value.lstrip("+-"))
            exponent = Operation(exponent.span, [exponent], "-") if raised.value[0] == "-" else exponent
        else:
            return base
        return self.applied(first, "^", base, exponent)

    def atom(self) -> Node:
        token = self.next
        if token.kind in CLOSING:
            inner = self.bracketed(self.group)
            inner.span = self.since(token)
            return inner
        self.expect("a number, a name or a bracket", *STARTS_ATOM)
        span = self.since(token)
        match token.kind:
            case "number":
                number = Number(span, (), token.value)
                return self.applied(token, "%", number) if self.take("%") else number
            case "name":
                return self.name(token)
            case "vulgar":
                return self.quotient(token, *(Number(span, (), digits) for digits in token.value.split("⁄")))
            case "frac":
                return self.quotient(token, self.nested(self.argument), self.nested(self.argument))
            case "sqrt" | "cbrt":
                return self.root(token)
            case "rootof":
                return self.root_near(token)
            case "CRootOf":
                operands = self.bracketed(self.polynomial_and_index)
                return self.applied(token, "CRootOf", *operands)
        return Operation(span, (), token.kind)

    def group(self) -> Node:
        first, above = self.next, self.sum()
        return self.quotient(first, above, self.sum()) if self.take("over") else above

    def quotient(self, first: Token, above: Node, below: Node) -> Node:
        span = self.since(first)
        return Operation(span, [above, Operation(span, [below], "/")], "*")

    def name(self, token: Token) -> Node:
        name = token.value
        while subscript := self.take("sub"):
            part = canonical_parts(subscript.value)
            if not re.fullmatch(r"\w+", part):
                raise self.error(subscript, "a subscript may hold only letters and digits")
            name += f"_{part}"
        if name not in self.symbols:
            if len(name) > 1 and name.isalpha() and name not in GREEK_NAMES and self.next.kind == "number":
                raise self.error(token, "a word before a number is ambiguous: leave it out, or put * after it")
            if self.next.kind in CLOSING and _FUNCTION.fullmatch(name):
                raise self.error(token, f"{name} is not available: use + - * / ^ and roots, which stay exact")
        return Name(self.since(token), (), name)

    def argument(self) -> Node:
        r"""Read the argument of a LaTeX command, which without braces is a single digit: \frac12 is 1/2."""
        token = self.next
        if token.kind == "number" and len(token.value) > 1:
            if not token.value.isdigit():
                raise self.error(token, "put braces around this number")
            digit = Token("number", token.value[0], token.start, token.start + 1)
            self.tokens[self.position : self.position + 1] = (
                digit,
                Token("number", token.value[1:], digit.end, token.end),
            )
        return self.atom()

    def root(self, token: Token) -> Node:
        index: Node = Number(self.since(token), (), "2" if token.kind == "sqrt" else "3")
        if token.value == r"\sqrt" and self.next.kind == "[":
            index = self.bracketed(self.sum)
        radicand = self.nested(self.argument if token.value == r"\sqrt" else self.atom)
        return self.applied(token, "root", radicand, index)

    def root_near(self, token: Token) -> Node:
        """Read the rest of "the root of x^3 - x - 1 near 1.324718"."""
        near = next((k for k in range(self.position, len(self.tokens)) if self.tokens[k].value == "near"), None)
        if near is None:
            raise self.error(token, "say which root: the root of x^3 - x - 1 near 1.32")
        self.tokens[near] = self.tokens[near]._replace(kind="near")
        polynomial = self.nested(self.sum)
        self.expect("the word near", "near")
        if self.ahead(self.next.kind in ("+", "-")).kind != "number":
            raise self.unexpected("a decimal")
        place = self.signed()
        return Operation(self.since(token), [Name(polynomial.span, (), "x"), polynomial, place], "near")

    def polynomial_and_index(self) -> list[Node]:
        names = (token.value for token in islice(self.tokens, self.position, None) if token.kind == "name")
        variable, polynomial = next(names, "x"), self.sum()
        self.expect("a comma and the root's index", ",")
        return [Name(polynomial.span, (), variable), polynomial, self.sum()]
