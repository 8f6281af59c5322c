"""Claims whose answer is no formula: a table, actions or thresholds. The answer is kept as text, for ``lists`` to cut.

claim = reference "=" list ["if" condition {"," list ("if" condition | "otherwise")}]
"""

from symdp.syntax.claims import lists
from symdp.syntax.claims.formulas.notation import backtracking, lookahead
from symdp.syntax.claims.nodes import Listed
from symdp.syntax.claims.sentences.clauses import ClauseParser
from symdp.syntax.claims.sentences.optimality import SEPARATORS
from symdp.syntax.claims.text.classifying import SIGNS, gap
from symdp.syntax.claims.words import JOINING
from symdp.syntax.spans import Span
from symdp.syntax.tokens import CLOSERS
from symdp.syntax.tree import EQUALITIES, Matrix, Node, Reference, names_quantities


class ListingParser(ClauseParser):
    """Finds where a list ends, and the cases that it has."""

    @backtracking
    def listed(self, head: Reference) -> Node | None:
        """Read the answer for a quantity that has a table, actions or thresholds. A formula is left for the chain."""
        shape = self.vocabulary.shape(head)
        relation = "=" if self.take("in") or self.word("are", "in") else self.relation()
        relation = relation or ("=" if shape == "actions" and self.word("is") else "")
        if head.stem == "d" and head.groups and self.is_choice():
            head.stem, shape = "pi", "actions"  # Puterman's decision rule, not the stationary distribution
        if shape != "value" and relation in EQUALITIES:
            start, body = self.position, self.list_body()
            tokens = self.tokens[start : self.position]
            is_formula = any(token.value in ("arg", "argmax", "argmin") for token in tokens)
            self.position = start
            if not is_formula and not (shape == "table" and self._is_formula(body)):
                return self.list_cases(head, relation == "≈", by_cases=shape == "actions")
        return None

    @lookahead
    def _is_formula(self, body: Span) -> bool:
        """Tell v = r + γ P v, or v_left = 1/(1 - γ²), from a table."""
        value = self.attempt(self.value)
        ended = self.next.kind in SIGNS or self.tokens[self.position - 1].end >= body.stop
        if isinstance(value, Matrix):
            return names_quantities(value)
        if value is None or not ended:
            return False
        cells = lists.items(lists.inside(body)[1], " ", "\n")
        return not (
            cells[1:] and all(cell.text.lstrip("-").replace(".", "").replace("/", "").isdigit() for cell in cells)
        )

    def list_cases(self, head: Reference | None, about: bool, *, by_cases: bool) -> Listed:
        """Read a list, or "left if γ < 1/2, right otherwise"."""
        first = self.next
        cases: list[tuple[Span, Node | None]] = []
        enclosed = by_cases and self.take("cases")
        while True:
            is_rest = cases and self.take("else")
            body, before = self.list_body(), self.position
            self.take(",")
            column = self.take("&")
            if (is_rest and self.next.kind != "if") or (cases and self.take("else")):
                cases.append((body, None))
                self.position = before if is_rest else self.position
                break
            condition = self.attempt(self.condition) if by_cases and (self.take("if") or column) else None
            after = self.position
            marks = [self.take(kind) for kind in (",", "and", "row", "break")]
            more = self.next.kind == "else" or (any(marks) and not self.starts_claim() and self._names_case())
            if condition is None or not (cases or more or enclosed):
                if cases or enclosed:
                    raise self.span.error("expected 'if' and a condition, or 'otherwise'", self.tokens[before].start)
                self.position = before
                return Listed(self.since(head or first), (), head, [(body, None)], about)
            cases.append((body, condition))
            if not more:
                self.position = after
                break
        while enclosed and self.take(",", ".", "row"):
            pass
        if enclosed:
            self.expect(r"\end{cases}", "endcases")
        return Listed(self.since(head or first), (), head, cases, about)

    @lookahead
    def _names_case(self) -> bool:
        return bool(self.attempt(self.list_body)) and self.ahead(self.next.kind == ",").kind in ("if", "else", "&")

    def list_body(self) -> Span:
        """Take all up to the next condition, claim or sentence."""
        first = self.next
        while not self._list_ends():
            self.step_over()
        if self.next is first:
            raise self.unexpected("an answer")
        return self.since(first)

    @lookahead
    def _list_ends(self) -> bool:
        token, before = self.next, self.tokens[self.position - 1]
        if token.kind in SEPARATORS:
            while self.take(*SEPARATORS):
                pass
            return self._list_ends() or self.starts_claim()
        if token.kind == ".":
            touches = before.end <= token.start and " " not in gap(self.span, before, token)
            return touches and before.kind in ("word", "number", *CLOSERS)
        if token.kind == "word":
            return token.value.lower() in JOINING and not (self.is_choice() or self.is_state())
        if token.kind == "implies":
            return not any(arrow in token.value for arrow in ("→", "->", "\\to", "\\right"))
        return token.kind in ("if", "iff", "else", "where", "aside", "resume", "end", "&", "row", "endcases")
