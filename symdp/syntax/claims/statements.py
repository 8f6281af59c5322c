"""A whole answer as a list of statements."""

from __future__ import annotations

from symdp.syntax.claims import words
from symdp.syntax.claims.columns import tabled_claims
from symdp.syntax.claims.formulas.notation import backtracking, lookahead
from symdp.syntax.claims.nodes import Optimal, Statement
from symdp.syntax.claims.parts import no_claim
from symdp.syntax.claims.sentences.optimality import ENDS_A_FORMULA
from symdp.syntax.claims.sentences.prose import ProseReader
from symdp.syntax.claims.text.classifying import OPERATORS, SIGNS
from symdp.syntax.claims.text.markup import END, unmarked
from symdp.syntax.claims.words import Shape, Vocabulary
from symdp.syntax.spans import Span
from symdp.syntax.tree import Argument, Chain, Name, Node, Reference, Timed

_ANSWER_WORDS = words.RESULTS | words.ABOUT | words.CONCLUDING | {"the", "final", "exact", "optimal", "is", "we", "or"}
_INTRODUCING = words.RESULTS | words.ABOUT | words.CONCLUDING | {"is", "are", "be", "equals", "worth", "exactly"}


def read_statements(text: str, vocabulary: Vocabulary, asked: Shape | None = None) -> list[Statement]:
    """Return what a text claims. In the answer to a question, what was ``asked`` need not be named."""
    span, tabled = unmarked(text), list[Node]()
    for table, claims in sorted(tabled_claims(span, vocabulary), key=lambda found: found[0].start):
        tabled += claims
        blank = "".join(c if c == "\n" else END for c in table.text)
        span = span._replace(plain=span.plain[: table.start] + blank + span.plain[table.stop :])
    return _Reader(span, vocabulary, asked).statements(tabled)


class _Reader(ProseReader):
    """Walks through the sentences, and decides what each piece of one is."""

    def __init__(self, span: Span, vocabulary: Vocabulary, asked: Shape | None) -> None:
        super().__init__(span, vocabulary)
        self.asked = asked

    def statements(self, tabled: list[Node]) -> list[Statement]:
        """Read all of the text. The claims that were ``tabled`` in it take their places among the others."""
        while self.next.kind != "end":
            before = self.position
            while tabled and tabled[0].span.start < self.next.start:
                self.add_tabled(tabled.pop(0))
            self.step()
            self.position += self.position == before
        for claim in tabled:
            self.add_tabled(claim)
        self.settle_unused()
        if not self.found and self.asked:
            self.position = 0
            self.answer("=") if self.asked == "value" else self.add_list()
            self.finished(None)
        return self.found

    def add_tabled(self, claim: Node) -> None:
        self.found.append(Statement(claim, list(self.standing)))
        self.unused = self.open = None

    def step(self) -> None:
        token = self.next
        if token.kind in ("break", ".", ",", ":", "and", "aside", "resume"):
            self.punctuation()
        elif token.kind in SIGNS and (self.open or self.asked == "value") and not self.awaits_list():
            self.answer(self.relation())
        elif token.kind in ("iff", "implies") and not self.awaits_list():
            self.arrow()
        elif not self.may_compare and token.kind in ("number", "frac") and self.asked == "value":
            self.maths()  # most of a class's answers come this way
        elif self.opens_condition() or self.opens_with_state():
            return
        elif claim := self.value_in_words() or self.optimality() or self.short_optimality():
            self.add(claim)
        elif token.kind == "else":
            self.otherwise()
        elif self.awaits_list() and self.starts_list():
            self.add_list()
        elif token.kind in ENDS_A_FORMULA | {"in"} or (token.kind == "word" and not self.word_is_maths()):
            self.prose()
        else:
            self.maths()

    def word_is_maths(self) -> bool:
        """Say whether a word is used as a name: before a relation or an operator."""
        after = self.ahead(1).kind
        if self.next.value.lower() in words.JOINING | words.ABOUT | words.VERBS | {"get", "obtain", "equals"}:
            return False
        return after in SIGNS or (after in OPERATORS - {"-"} and self.ahead(2).kind not in ("word", *ENDS_A_FORMULA))

    def maths(self) -> None:
        if not self.formula_has(*SIGNS, "in"):
            if self.next.kind == "name" and (claims := self.attempt(self.respectively)):
                for claim in claims:
                    self.add(claim)
                return None
            if not self.is_related_in_words():
                return self.stray()
        start, is_supposed = self.position, self.said(words.SUPPOSING)
        condition = None if self.starts_claim() else self.attempt(self.conditions)
        if condition is not None and self.is_condition(condition, loose=is_supposed or self.derived_from is not None):
            return self.bare_condition(condition)
        self.position = start
        claim = self.claim()
        is_supposed = is_supposed and isinstance(claim, Chain) and not isinstance(claim.operands[0], Name | Timed)
        if is_supposed and self.condition_comes_next():
            return self.bare_condition(claim)  # setting v_left(s) = v_right(s) gives γ = 1/2
        return self.add(claim)

    @lookahead
    def is_related_in_words(self) -> bool:
        """Say whether a quantity or a known name stands here, with words such as "is about" after it."""
        head = self.head()
        is_known = isinstance(head, Name) and (head.name in self.symbols or "where" in self.words)
        is_listed = isinstance(head, Reference) and self.next.value in ("is", "are") and self.is_choice(1)
        return is_listed or ((is_known or isinstance(head, Reference | Timed)) and bool(self.relation()))

    def claim(self) -> Node:
        first = self.value()
        if isinstance(first, Reference) and (listed := self.listed(first)):
            return listed
        chain = self.extend(Chain(first.span, [first], []))
        if not chain.relations:
            raise self.unexpected("= or ≈, and an answer")
        return chain

    def stray(self) -> None:
        """Read maths that has no relation: the answer, one more side of the last chain, or something mentioned."""
        first, end = self.next, self.formula_end()
        tokens, after = self.tokens[self.position : end], self.tokens[end]
        if self.rewards_go_on(tokens):
            return None
        numeric = any(token.kind in ("number", "vulgar", "oo") for token in tokens)
        counts = after.kind == "word" and after.value not in ("to", "because", "since", "as", "at", "with", "rounded")
        before = self.tokens[self.position - 1]
        introduced = not self.words or self.words[-1] in _INTRODUCING or before.kind == ":"
        plainly = set(self.words) <= _ANSWER_WORDS
        is_reason = self.is_aside and not (self.in_brackets and self.said(words.ABOUT))
        about = "≈" if self.said(words.ABOUT, last=2) else "="
        if not self.words and not self.found and self.asked == "value" and not self.in_brackets:
            return self.answer(about)
        if introduced and not counts and not is_reason and (numeric or self.asked or not self.words):
            is_result = self.said(words.RESULTS) or "worth" in self.words
            is_result |= before.kind == ":" and self.is_state(-2)
            marked = self.words or before.kind == "implies" or "boxed" in self.span.typed[before.end : first.start]
            if self.asked == "value" and self.words and (plainly or (is_result and not self.open)):
                return self.answer(about)
            if self.open and plainly and marked:
                return self.answer(about)
            is_heading = (
                after.kind == ":"
                or (first.value == "Q" and not tokens[2:])
                or all(token.kind == "unknown" for token in tokens)
            )
            if (is_result or not self.words) and not is_heading and (numeric or before.kind in ("break", "end")):
                self.position = end
                if first.kind == "name":
                    raise self.unexpected("= or ≈, and an answer")
                raise no_claim(self.span.cut(first.start, first.end) if self.found else self.span.stripped())
        if numeric and self.sentence and not self.words and not counts:
            raise self.error(first, "expected one answer")
        self.mentions_value = (
            first.value in ("v", "V", "q", "Q") and tokens[-1].kind == ")" and after.value in words.VERBS
        )
        self.position = end
        self.words.append("")
        return None

    @backtracking
    def value_in_words(self) -> Node | None:
        """Read "the value of state A is 24.4", or "A is worth 24.4"."""
        first = self.next
        if self.word("value", "utility") and self.next.value in ("of", "for", "in", "at"):
            self.position += 1
            self.skip(("the", "state", "cell"))
        elif first.kind in ENDS_A_FORMULA or "worth" not in (self.ahead(2).value, self.ahead(3).value):
            return None
        state, whose = self.label(self.vocabulary.is_state), "*" if self.said(["optimal"], last=1) else ""
        if state and self.word("under"):
            self.skip(("the", "this", "policy", "given"))
            if policy := self.subject():
                whose = policy.text.split("_")[-1].strip("{}\\")
            elif self.skip(words.BEST):
                whose = "*"
            self.skip(("policy",))
        if state is None or not (relation := self.relation()):
            return None
        span, marks = self.span.cut(first.start, state.stop), [(whose,)] if whose else []
        return self.extend(Chain(span, [Reference(span, (), "v", marks, [[Argument(state, ())]])], []), relation)

    # Lists, and sentences on what is optimal

    def awaits_list(self) -> bool:
        return self.asked not in (None, "value") and not self.found and not self.in_brackets

    @lookahead
    def starts_list(self) -> bool:
        if self.next.kind in ("word", *ENDS_A_FORMULA - {"implies"}):
            is_label = self.is_choice() and not self.is_choice(1)
            is_key = self.is_state() or self.next.value.lower() in ("none", "wall")
            return (
                self.next.kind == "word"
                and (is_label or is_key or self.ahead(1).kind in (",", "or"))
                and self.next.value.lower() not in words.CONCLUDING
            )
        if self.starts_claim():
            return False
        head = self.head()
        return not (isinstance(head, Reference) and self.next.kind in SIGNS) or self.vocabulary.is_state(head.span)

    def add_list(self) -> None:
        about = self.take("=", "≈")
        is_about = bool(about and about.kind == "≈") or self.said(words.ABOUT, last=1)
        self.add(self.list_cases(None, is_about, by_cases=self.asked == "actions"))

    @backtracking
    def opens_with_state(self) -> bool:
        """Read "In top, ...", which says where the next action is optimal."""
        state = None if self.words or self.sentence else self.place()
        if state is None or not self.vocabulary.is_state(state):
            return False
        self.state = state
        return True

    @backtracking
    def short_optimality(self) -> Node | None:
        """Read the "right" of "left is optimal for γ < 1/2, and right for γ > 1/2"."""
        last = self.found[-1].claim if self.found else None
        first = self.next
        is_heading = self.unused is not None and set(self.words) <= {"then"}
        is_heading |= bool(last) and not self.asked and "answer" in self.words
        if (isinstance(last, Optimal) or is_heading) and (subjects := self.subjects()):
            self.skip(("is",))
            has_condition = isinstance(last, Optimal) and self.next.kind in ("if", "iff", "else")
            if has_condition or (is_heading and self.next.kind in ENDS_A_FORMULA - {":"}):
                return Optimal(self.since(first), (), subjects, last.state if isinstance(last, Optimal) else None)
        return None
