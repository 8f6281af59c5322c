"""Sentences on what is optimal, or better.

sentence = subjects "is" "optimal" [place] | "the optimal action" [place] "is" subjects | subject "beats" subject
"""

from __future__ import annotations

from collections.abc import Callable, Container
from functools import cached_property
from itertools import takewhile

from symdp.syntax.claims.formulas.notation import backtracking
from symdp.syntax.claims.formulas.sums import FormulaParser
from symdp.syntax.claims.nodes import Optimal, Preference
from symdp.syntax.claims.text.classifying import OPERATORS, SIGNS
from symdp.syntax.claims.words import (
    ADVERBS,
    BEFORE_A_CHOICE,
    BEST,
    CHOICE_NOUNS,
    CONCLUDING,
    PREFERENCES,
    QUANTIFIERS,
    VERBS,
)
from symdp.syntax.spans import Span
from symdp.syntax.tokens import outermost
from symdp.syntax.tree import Node, Reference

SEPARATORS = (",", "and", "break")
ENDS_A_FORMULA = frozenset(
    {*SEPARATORS, ".", ":", "or", "not", "if", "iff", "else", "where", "implies", "forall", "aside", "resume", "end"}
)

_MOST_SUBJECTS = 12
_LONGEST_LABEL = 6  # tokens
_ORDERS = {r"\succeq": ">=", "⪰": ">=", r"\succ": ">", "≻": ">", r"\preceq": "<=", "⪯": "<=", r"\prec": "<", "≺": "<"}

_HOW = {"always": "always", "never": "never", "not": "not"} | dict.fromkeys(
    ("only", "unique", "uniquely", "strictly"), "only"
)


class OptimalityParser(FormulaParser):
    """Reads the sentences in which policies and actions are named by words."""

    @cached_property
    def may_compare(self) -> bool:
        """Whether the text has a word or an order outside its brackets. Most of a class's answers have neither."""
        return any(first.kind in ("word", "unknown", "<", "<=", ">", ">=") for first, _ in outermost(self.tokens))

    def skip(self, words: Container[str]) -> list[str]:
        """Take any of these words, but not one that is the name of an action or a policy."""
        taken = []
        while self.next.kind in ("word", "not") and self.next.value.lower() in words:
            if self.is_choice() and not (self.next.value in ("go", "move") and self.is_choice(1)):
                break
            taken.append(self.next.value.lower())
            self.position += 1
        return taken

    def here(self, steps: int = 0) -> Span:
        return self.span.cut(self.ahead(steps).start, self.ahead(steps).end)

    def is_choice(self, steps: int = 0) -> bool:
        """Say whether the token so many steps ahead names an action or a policy."""
        return self.vocabulary.is_choice(self.here(steps))

    def is_state(self, steps: int = 0) -> bool:
        return self.vocabulary.is_state(self.here(steps))

    def label(self, is_known: Callable[[Span], bool]) -> Span | None:
        """Take the longest known label that starts here."""
        ahead = self.tokens[self.position : self.position + _LONGEST_LABEL]
        run = takewhile(lambda token: token.kind not in ENDS_A_FORMULA, ahead)
        ends = [closing] if (closing := self.closing()) else [self.position + k for k, _ in enumerate(run)]
        for end in reversed(ends):
            if is_known(span := self.span.cut(self.next.start, self.tokens[end].end)):
                self.position = end + 1
                return span
        return None

    @backtracking
    def subject(self) -> Span | None:
        """Take a policy or an action: its name, π with a mark, or a table in brackets."""
        self.skip(BEFORE_A_CHOICE)
        first = self.next
        if first.value == "pi":
            policy = self.attempt(self.atom)
            found = policy.span if isinstance(policy, Reference) and not policy.groups else None
        elif (found := self.label(self.vocabulary.is_choice)) is None and self.closing():
            self.step_over()
            found = self.since(first)
        self.skip(CHOICE_NOUNS)
        return found

    def subjects(self) -> list[Span]:
        found: list[Span] = []
        before = self.position
        while len(found) < _MOST_SUBJECTS and (subject := self.subject()) is not None:
            found.append(subject)
            before = self.position
            if not self.take("and", "or", ","):
                break
            self.take("and", "or")
        self.position = before
        return found

    def place(self) -> Span | None:
        """Take "in state top"."""
        before = self.position
        if self.next.value.lower() in ("in", "at", "from", "for", "when"):
            self.position += 1
            named = self.skip(("the", "state", "cell"))
            if state := self.label(self.vocabulary.is_state):
                self.skip(("state", "cell"))
                if self.next.kind not in SIGNS | OPERATORS | {"in"}:
                    return state
            elif self.skip(QUANTIFIERS) and self.skip(("state", "states")):
                return None
            elif (self.tokens[before].value == "in" or named[1:]) and self.ahead(1).kind in ENDS_A_FORMULA:
                is_name = self.next.value not in ("general", "case") and self.take("word", "name", "number")
                return self.here(-1) if is_name else None  # for the judge to say that it is unknown
        self.position = before
        return None

    def optimality(self) -> Node | None:
        if not self.may_compare:
            return None
        return self.attempt(self._subject_first) or self.attempt(self._optimal_first) or self.attempt(self._advice)

    def _advice(self) -> Node | None:
        """Read "should go left"."""
        first = self.next
        follows = self.tokens[self.position - 1].value.lower() in CONCLUDING and self.position > 0
        is_order = follows and first.value in ("always", "go", "choose", "pick", "take")
        subjects = self.subjects() if is_order or self.skip(("should", "prefer", "prefers")) else []
        return Optimal(self.since(first), (), subjects, self.place()) if subjects else None

    def _subject_first(self) -> Node | None:
        """Read "left is optimal in top", "both are optimal", "right is better than left" or "π_right ≥ π_left"."""
        first, only = self.next, self.skip(("only",))
        subjects = self.subjects()
        general = [] if subjects else self.skip(("both", "the", "this", "two", "policy", "policies", "actions", "it"))
        if not subjects and not {"both", "two", "policy", "it"} & set(general):
            return None
        state = self.place()
        if (order := _ORDERS.get(self.next.value, self.next.kind)) in ("<", "<=", ">", ">=") and len(subjects) == 1:
            self.position += 1
            second = self.subject() if subjects[0].text[0].isalpha() or subjects[0].text[0] == "\\" else None
            return second and Preference(self.since(first), (), [*subjects, second], order, state or self.place())
        verbs = self.skip(VERBS | {"isn't", "isn’t"})
        equally = self.here().text == "equally" and self.ahead(1).value == "good"
        adverbs = only + ([] if equally else self.skip(ADVERBS.union(_HOW)))
        said = [_HOW[word] for word in adverbs if word in _HOW]
        if (
            not {"never", "not", "isn't", "isn’t"} & {*said, *verbs}
            and (subjects or "policy" not in general)
            and (relation := self.phrase(PREFERENCES))
        ):
            if not subjects and (relation != "=" or general == ["it"]):
                return None
            subjects += filter(None, [self.subject()] if self.tokens[self.position - 1].value != "better" else [])
            self.skip(CHOICE_NOUNS)
            return Preference(self.since(first), (), subjects, relation, state or self.place())
        said += ["not"] if self.next.value == "suboptimal" or "".join(verbs).startswith("isn") else []
        if (
            not (verbs or subjects)
            or not self.skip(BEST | {"suboptimal"})
            or said[1:]
            or self.next.value in ("value", "values")
        ):
            return None
        self.skip(CHOICE_NOUNS)
        if general == ["it"] and self.next.value == "to":
            subjects = self.subjects()
            if not subjects:
                return None
        state = state or self.place()
        return Optimal(
            self.since(first), (), subjects, state, "both" if {"both", "two"} & set(general) else "".join(said)
        )

    def _optimal_first(self) -> Node | None:
        """Read "the optimal action in top is to go left"."""
        first = self.next
        only = {"only", "unique"} & set(self.skip(("the", "an", "only", "unique")))
        if not (self.skip(BEST) and self.skip(CHOICE_NOUNS)):
            return None
        if self.next.value == "pi":
            self.subject()
        state = self.place()
        if not (self.skip(VERBS) or self.take(":", "=")):
            return None
        self.take(":")
        self.take("break")
        self.skip(ADVERBS)
        subjects = self.subjects()
        if not subjects or self.next.kind in SIGNS:
            return None
        return Optimal(self.since(first), (), subjects, state or self.place(), "only" if only else "")
