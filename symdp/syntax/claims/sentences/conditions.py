"""Which statements a condition belongs to: those before it in its sentence, or all that follow it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from symdp.errors import suggestion
from symdp.syntax.claims import words
from symdp.syntax.claims.formulas.notation import backtracking, lookahead
from symdp.syntax.claims.formulas.references import variable_kind
from symdp.syntax.claims.nodes import Listed, Optimal, Preference, Statement, with_condition
from symdp.syntax.claims.sentences.listing import ListingParser
from symdp.syntax.claims.sentences.optimality import ENDS_A_FORMULA
from symdp.syntax.claims.text.classifying import SIGNS, gap
from symdp.syntax.claims.text.layout import laid_out
from symdp.syntax.claims.text.markup import INLINE, TEXT
from symdp.syntax.claims.words import Vocabulary
from symdp.syntax.spans import Span
from symdp.syntax.tree import Chain, Name, Node, free_names, names_quantities, parts_of


class ConditionReader(ListingParser):
    """Keeps the statements found so far, and gives each its conditions."""

    def __init__(self, span: Span, vocabulary: Vocabulary) -> None:
        super().__init__(span, laid_out(span, vocabulary), vocabulary)
        self.found: list[Statement] = []
        self.sentence: list[Statement] = []  # the statements of this sentence
        self.words: list[str] = []  # the prose of this clause
        self.standing: list[Node] = []  # the conditions that came first, and go on holding
        self.unused: Node | None = None  # the last of those, while nothing has been claimed under it
        self.unused_has_keyword = self.unused_is_exact = False
        self.derived_from: Statement | None = None  # what a bare condition would be the next step of

    def require_end(self) -> None:
        """Refuse what follows a claim, unless it is plainly no part of it."""
        token = self.next
        if token.kind == "word":
            space = gap(self.span, self.tokens[self.position - 1], token)
            fenced = any(fence in space for fence in (INLINE, TEXT, "   ", "quad"))
            word = token.value.lower()
            if word in words.ARITHMETIC or not (fenced or word in words.JOINING):
                hint = suggestion(token.value, self.symbols)
                raise self.error(token, f"unknown name {token.value[:40]!r}{hint}")
        elif token.kind not in ENDS_A_FORMULA | {"in"} and token.value not in ("!", '"', "”"):
            self.finished(None)

    def said(self, among: Iterable[str], last: int = 0) -> bool:
        """Say whether the prose of this clause, or its ``last`` few words, has one of some words."""
        return not set(self.words[-last:]).isdisjoint(among)

    def without_conditions(self) -> list[Statement]:
        return [statement for statement in self.sentence if not statement.has_own_condition]

    @backtracking
    def opens_condition(self) -> bool:
        before, token = self.position, self.next
        is_strong = token.kind in ("if", "forall")
        if not (is_strong or token.kind == "where" or token.value.lower() in words.OPENING_A_CONDITION):
            return False
        self.position += token.kind != "forall"
        self.take("break")
        condition = self.attempt(self.conditions)
        if condition is None and is_strong and self.next.value in self.symbols and self.formula_has(*SIGNS, "in"):
            self.conditions()  # to say what is amiss
        compares = isinstance(condition, Chain) and (
            variable_kind(condition.operands[0].span.text) == "a"
            or (token.value.lower() != "for" and "=" not in condition.relations)
        )
        if condition is None or not (self.is_condition(condition, loose=is_strong) or (is_strong and compares)):
            return False
        waiting = self.without_conditions()
        adjacent = self.tokens[before - 1].kind not in (",", "and", "aside") and not self.words
        if waiting and (adjacent or not self.claim_comes_next()):
            for statement in waiting:
                statement.restrict(condition)
            self.derived_from = None if _is_simple(condition) else Statement(condition, waiting[-1].conditions[:-1])
            self.require_end()
        else:
            self.stand(condition, has_keyword=True)
        return True

    @lookahead
    def claim_comes_next(self) -> bool:
        """Say whether the rest of this sentence has a claim."""
        while self.next.kind not in (".", "break", "end", "resume") and self.next.value != ";":
            if self.starts_claim() or self.next.value in ("is", "gives", "get"):
                return True
            self.position += 1
        return False

    @lookahead
    def condition_comes_next(self) -> bool:
        while self.take("word", ",", "implies", "break", ":"):
            pass
        following = self.attempt(self.comparison)
        return following is not None and self.is_condition(following, loose=True)

    def bare_condition(self, condition: Node) -> None:
        last = self.sentence[-1] if self.sentence else None
        concluded = self.said(words.CONCLUDING | {"gives", "i.e."})
        if self.derived_from is not None:
            self.derive(self.derived_from, condition)
        elif self.said(words.REASONS):
            return  # since γ < 1
        elif last and not last.has_own_condition and not concluded and not self.claim_comes_next():
            for statement in self.without_conditions():
                statement.restrict(condition)
        elif concluded and self.found and self.is_being_solved(self.found[-1]):
            self.derive(self.found[-1], condition)
        else:
            sets = isinstance(condition, Chain) and condition.relations == ["="]
            self.stand(condition, has_keyword=sets and not concluded)
        self.require_end()

    def is_being_solved(self, statement: Statement) -> bool:
        claim = statement.claim
        is_value = isinstance(claim, Chain) and claim.is_equation and names_quantities(claim)
        return isinstance(claim, Chain) and not is_value and not statement.has_own_condition

    def stand(self, condition: Node, *, has_keyword: bool) -> None:
        """Let a condition hold for all that follows, in place of any on the same names."""
        if self.unused is not None and free_names(self.unused) & free_names(condition):
            self.settle_unused()
        self.standing = with_condition(self.standing, condition)
        self.unused, self.unused_has_keyword = condition, has_keyword
        self.derived_from = None if _is_simple(condition) else Statement(condition, self.standing[:-1])
        self.sentence, self.words = [], []

    def settle_unused(self) -> None:
        """Give a condition that nothing followed to the claims before it, as in "This holds for γ = 0.9"."""
        if self.unused is None:
            return
        earlier = [each for each in self.found if not each.conditions and each.exactly is None]
        if self.unused_has_keyword and self.found:
            for statement in earlier:
                statement.conditions = list(self.standing)
        else:
            self.found.append(Statement(None, list(self.standing), aside=self.unused_has_keyword))
        self.unused = None

    def derive(self, source: Statement, condition: Node) -> None:
        """Claim that something holds exactly under a condition, as each step in solving an inequality does."""
        if source in self.found and source.exactly is None:
            source.exactly, source.has_own_condition = condition, True
        else:
            self.found.append(replace(source, exactly=condition, has_own_condition=True))
        self.derived_from = None if _is_simple(condition) else source
        if not isinstance(source.claim, Optimal | Listed | Preference):
            self.standing = with_condition([each for each in self.standing if each is not source.claim], condition)
        self.unused = None

    def arrow(self) -> None:
        arrow = self.expect("an arrow", "iff", "implies")
        self.take("break")
        before, last = self.position, self.found[-1] if self.found else None
        source = self.derived_from or (None if self.unused or (last and last.aside) else last)
        condition = self.attempt(self.conditions)
        compares = isinstance(condition, Chain) and arrow.kind == "iff" and "=" not in condition.relations
        loose = arrow.kind == "iff" or self.derived_from is not None or self.condition_comes_next()
        if source and condition is not None and (compares or self.is_condition(condition, loose=loose)):
            self.derive(source, condition)
            return self.require_end()
        self.position = before
        if arrow.kind == "iff" and last and isinstance(last.claim, Optimal | Listed | Preference) and not self.unused:
            self.conditions()  # to say what is amiss
            raise self.error(self.tokens[before], "expected a condition on the parameters")
        chain = last.claim if last and last.exactly is None and not self.unused else None
        if arrow.kind == "iff" and isinstance(chain, Chain) and not chain.is_equation:
            self.found.pop()  # v_right(s) ≥ v_left(s) ⟺ right is optimal
            self.stand(chain, has_keyword=False)
        self.unused_is_exact, self.derived_from = arrow.kind == "iff" and self.unused is not None, None
        self.words = []
        return None

    def otherwise(self) -> None:
        """Read the "otherwise" before or after a second sentence on what is optimal."""
        token = self.expect("otherwise", "else")
        waiting = [each for each in self.without_conditions() if each is self.found[-1]]
        earlier = [each for each in self.found if each not in waiting]
        if not earlier or not all(isinstance(each.claim, Optimal | Preference) for each in [earlier[-1], *waiting]):
            raise self.error(token, "give all the cases in one claim, as in: a if γ < 1/2; b otherwise")
        cases = [
            each.conditions[-1] for each in earlier if each.conditions and isinstance(each.claim, Optimal | Preference)
        ]
        rest = self.applied(token, "not", self.applied(token, "or", *cases))
        if waiting and self.tokens[self.position - 2].kind not in (",", "and") and earlier[-1] is not waiting[0]:
            waiting[0].restrict(rest)
        else:
            self.stand(rest, has_keyword=False)
            self.derived_from = None


def _is_simple(condition: Node) -> bool:
    """Say whether a condition is solved for its names already, as γ > 1/2 is and 2γ > 1 is not."""
    sides = (side for chain in parts_of(condition, Chain) for side in chain.operands)
    return all(isinstance(side, Name) or not (free_names(side) or names_quantities(side)) for side in sides)
