"""What one statement may say, and the condition under which it says it.

claim = value relation value {relation value}
"""

from __future__ import annotations

from collections.abc import Callable

from sympy import Rational

from symdp.errors import LimitError
from symdp.syntax.claims.formulas.notation import backtracking, lookahead
from symdp.syntax.claims.formulas.references import variable_kind
from symdp.syntax.claims.sentences.optimality import ENDS_A_FORMULA, OptimalityParser
from symdp.syntax.claims.text.classifying import OPERATORS, SIGNS
from symdp.syntax.claims.words import COUNTS, JOINING, QUANTIFIERS
from symdp.syntax.evaluation import Evaluator
from symdp.syntax.tokens import CLOSERS, OPENERS
from symdp.syntax.tree import (
    EQUALITIES,
    Chain,
    Matrix,
    Name,
    Node,
    Number,
    Reduction,
    Reference,
    Timed,
    free_names,
    has,
    names_quantities,
    parts_of,
    unsigned,
    uses,
)

MAX_SIDES = 50

_EXACT_PLACES = 20
_LONGEST_LIST = 20


class ClauseParser(OptimalityParser):
    """Reads one claim, or one condition."""

    def formula_end(self) -> int:
        """Return the place after the maths that starts here. A word belongs to it only beside an operator."""
        k, depth = self.position, 0
        while (token := self.tokens[k]).kind != "end":
            needed = k == self.position or self.tokens[k - 1].kind in OPERATORS | SIGNS
            if not depth and (token.kind in ENDS_A_FORMULA or (token.kind == "word" and not needed)):
                break
            depth = max(0, depth + (token.kind in OPENERS) - (token.kind in CLOSERS))
            if token.kind == "break":
                break
            k += 1
        return k

    def formula_has(self, *kinds: str) -> bool:
        """Say whether the maths that starts here has one of these tokens outside brackets."""
        depth = 0
        for token in self.tokens[self.position : self.formula_end()]:
            depth = max(0, depth + (token.kind in OPENERS) - (token.kind in CLOSERS))
            if not depth and token.kind in kinds:
                return True
        return False

    def head(self) -> Node | None:
        """Take the name or the quantity that stands here, if one does."""
        return self.attempt(self.atom) if self.next.kind == "name" else None

    @lookahead
    def starts_claim(self) -> bool:
        """Say whether a quantity stands here with a relation after it, or a sentence on what is optimal."""
        return self._named_and_related() or self.optimality() is not None

    @backtracking
    def _named_and_related(self) -> bool:
        head = self.head()
        is_named = isinstance(head, Reference) and bool(head.groups or head.marks or len(head.stem) > 2)
        return (is_named or isinstance(head, Timed)) and (self.next.kind == "in" or self.relation() in EQUALITIES)

    # Conditions

    def is_condition(self, node: Node, *, loose: bool = False) -> bool:
        """Say whether a tree restricts the parameters. Unless ``loose``, an equation must set one of them."""
        if names_quantities(node) or has(node, Reduction, Matrix) or uses(node, "dots"):
            return False
        if not isinstance(node, Chain):
            return not node.applies("and") or all(self.is_condition(part, loose=loose) for part in node.operands)
        if node.is_equation:
            lone = [side.name for side in node.operands if isinstance(side, Name)]
            sets = any(name in self.symbols for name in lone) and len(free_names(node)) == 1
            return sets or (loose and all(name in self.symbols for name in lone) and bool(free_names(node)))
        return bool(free_names(node))

    @lookahead
    def condition_goes_on(self) -> bool:
        self.position += 1
        self.take("and")
        following = None if self.next.value.lower() in JOINING else self.attempt(self.comparison)
        return following is not None and self.is_condition(following)

    def conditions(self) -> Node:
        """Read conditions with commas between them."""
        parts = [self.condition()]
        while self.next.value == "," and self.condition_goes_on():
            self.position += 1 + (self.ahead(1).kind == "and")
            parts.append(self.condition())
        whole = self.joined("and", parts)
        if chains := parts_of(whole, Chain):
            self.attempt(lambda: self.size_of(chains[-1].operands[-1]))
        return whole

    def size_of(self, bound: Node) -> bool:
        """Take the end of "γ > 2/3, which is about 0.67". Any other number there belongs to the claim."""
        self.take(",")
        if not (self.word("which") and self.relation() in EQUALITIES):
            return False
        if not isinstance(number := self.sum(), Number):
            return False
        evaluator, places = Evaluator(), len(number.digits.partition(".")[2])
        gap = evaluator.value(bound) - evaluator.value(number)
        half = Rational(1, 2 * 10**places) if places else Rational(0)
        return bool(gap.is_finite and not gap.free_symbols and evaluator.related(number, "<=", gap**2, half**2))

    def comparison(self) -> Node:
        first = self.next
        quantified = bool(self.take("forall") or self.skip(QUANTIFIERS))
        self.skip(("that", "the", "a", "discount", "factor", "rate", "state", "states", "action", "actions"))
        before, variable = self.position, self.take("name")
        while variable and self.take("'"):
            pass
        if variable and self.next.kind == "in" and self.ahead(1).kind == "name" and variable_kind(variable.value):
            self.position += 1
            self.sum()  # s ∈ S says nothing more
            return self.applied(first, "true")
        if quantified and (self.next.kind in ENDS_A_FORMULA or (variable and self.next.kind == "word")):
            while (
                self.next.kind in (",", "and")
                and variable_kind(self.ahead(1).value)
                and self.ahead(2).kind in ENDS_A_FORMULA
            ):
                self.position += 2
            return self.applied(first, "true")
        self.position = before
        return self.listed_values(super().comparison())

    def listed_values(self, first: Node) -> Node:
        """Read the rest of "γ = 0, 0.5 or 0.9", and of "γ = 0 and γ = 0.5": the claim is made at each."""
        if not (isinstance(first, Chain) and first.relations == ["="] and isinstance(name := first.operands[0], Name)):
            return first
        each: list[Node] = [first]
        while name.name in self.symbols and self.next.kind in (",", "and", "or") and not self.depth:
            steps = 1 + (self.ahead(1).kind in ("and", "or"))
            steps += 2 * (
                self.next.kind == "and" and (self.ahead(steps).value, self.ahead(steps + 1).kind) == (name.name, "=")
            )
            is_spaced = self.next.end < self.ahead(1).start
            if (
                not is_spaced
                or self.ahead(steps).kind != "number"
                or self.ahead(steps + 1).kind not in ENDS_A_FORMULA - {":"}
            ):
                break
            self.position += steps
            each.append(Chain(self.here(), [name, self.atom()], ["="]))
        return self.joined("or", each)

    def starts_cases(self) -> bool:
        """One condition after a value belongs to the whole claim. Two, or an "otherwise", are the value's cases."""
        return self._has_second_case() or (self.depth > 0 and super().starts_cases())

    @lookahead
    def _has_second_case(self) -> bool:
        self.take(",")
        if not (self.take("if") and self.attempt(self.condition)):
            return False
        marks = [self.take(kind) for kind in (",", "and", "break", "else")]
        return any(marks) and not self.starts_claim() and (bool(marks[-1]) or self.another_case())

    def another_case(self) -> bool:
        if self.depth:
            return super().another_case()
        if self.next.kind in ENDS_A_FORMULA or self.formula_has(*SIGNS) or self.starts_claim():
            return False
        end = self.formula_end()
        return self.tokens[end + (self.tokens[end].kind == ",")].kind in ("if", "else")

    # Chains

    def extend(self, chain: Chain, relation: str = "") -> Chain:
        """Read further sides of a chain. The first ``relation`` may have been taken already."""
        while relation := relation or self.relation() or ("=" if self.take("in") else ""):
            side = self.value()
            chain.append(self.stated_precision(side) or relation, side)
            chain.span, relation = chain.span._replace(stop=side.span.stop), ""
        if chain.operands[MAX_SIDES:]:
            raise chain.operands[MAX_SIDES].span.error(f"a chain is limited to {MAX_SIDES} sides", kind=LimitError)
        return chain

    def stated_precision(self, side: Node) -> str:
        """Hold a number to the words after it: "exactly", "to three decimals" or "to the nearest whole number"."""
        number = unsigned(side)
        ahead = [token.value.lower() for token in self.tokens[self.position : self.position + 6]]
        said = [word for word in ahead if word not in ("(", ",", "correct", "rounded", "the")] + ["", "", ""]
        if not isinstance(number, Number) or not number.digits.replace(".", "").isdigit():
            return ""
        if said[:2] == ["to", "nearest"] and said[2] in ("integer", "whole"):
            return "≈"
        places = _EXACT_PLACES if ahead[0] == "exactly" and "." in number.digits else 0
        if said[0] == "to" and said[2] in ("decimal", "decimals", "places", "dp", "d.p."):
            places = COUNTS.get(said[1], 0)
        whole, _, decimals = number.digits.partition(".")
        number.digits = f"{whole}.{decimals.ljust(places, '0')}" if places else number.digits
        return ""

    def respectively(self) -> list[Node] | None:
        """Read "v(A), v(B) = 1/6, 1/3", or "v(A) and v(B) are 1/3"."""

        def listed(rule: Callable[[], Node], most: int) -> list[Node]:
            found = [rule()]
            while len(found) < most and self.take(",", "and"):
                self.take("and")
                found.append(rule())
            return found

        heads = listed(self.atom, _LONGEST_LIST)
        if not heads[1:] or not all(isinstance(head, Reference) and head.groups for head in heads):
            return None
        if (relation := "=" if self.word("are") else self.relation()) not in EQUALITIES:
            return None
        values = listed(self.sum, len(heads))
        if len(values) != len(heads) or any(map(names_quantities, values)) or self.next.kind in SIGNS:
            return None
        return [Chain(self.since(head), [head, value], [relation]) for head, value in zip(heads, values, strict=True)]
