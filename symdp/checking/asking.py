"""A question, solved once, against which any number of answers are judged."""

from copy import copy
from dataclasses import replace
from typing import Literal

from sympy.logic.boolalg import Boolean

from symdp.checking.answering import Answering, judge_where
from symdp.checking.claims import pointing
from symdp.checking.formulas.meaning import Unbound
from symdp.checking.judges import actions
from symdp.checking.judges.choices import best_where
from symdp.checking.judges.context import Context, Memory
from symdp.checking.judges.equations import Equation
from symdp.checking.judges.sides import lone_term
from symdp.checking.judges.tables import keys
from symdp.checking.judges.thresholds import breakpoints
from symdp.checking.quantities.references import implied_policy
from symdp.checking.quantities.table import THRESHOLD, Q, V
from symdp.checking.quantities.vocabulary import SettingVocabulary
from symdp.checking.rounding import Rules
from symdp.checking.setting import Setting
from symdp.checking.slips import mistakes, repairs
from symdp.checking.terms import Term
from symdp.checking.verdict import CARRIED, Verdict
from symdp.errors import SymdpError
from symdp.syntax.claims.nodes import Optimal, Statement
from symdp.syntax.claims.parts import read_question, read_where
from symdp.syntax.claims.statements import read_statements
from symdp.syntax.claims.words import Shape
from symdp.syntax.spans import Span
from symdp.syntax.tree import Reference
from symdp.typeset.formula.nodes import Node

Kind = Literal["value", "choice", "breakpoints", "equation", "range"]  # the last is where something is optimal


class Question:
    """A term such as "v_*(s)" or "pi_*", "equation v_pi(s)", or "left is optimal for". It is solved on creation."""

    def __init__(self, setting: Setting, text: str, rules: Rules, *, whole: bool = True) -> None:
        self.setting, self.rules = setting, replace(rules, whole=whole)
        self.vocabulary = SettingVocabulary.of(setting)
        self.term: Term | None = None
        self.phrase: Optimal | None = None
        node, self._wording = (None, "value") if setting.expected is not None else read_question(text, self.vocabulary)
        self.is_equation = self._wording == "equation"
        if isinstance(node, Optimal):
            self.phrase = node
            self.right_range()
        elif node is not None:
            context = Context(setting, rules, implied_policy(setting, node))
            try:
                formulas = context.formulas()
                self.term = formulas.term(node) if isinstance(node, Reference) else lone_term(context, formulas, node)
            except Unbound as free:
                raise free.node.span.error(f"unknown state or action {free.name!r}") from None
            self._solve(node.span)

    def _solve(self, span: Span) -> None:
        term, setting = self.term, self.setting
        if term is None:
            raise span.error(f"{span.text} is no quantity of a model: check the Returns that has it")
        if self.is_equation:
            if term.quantity not in (V, Q) or term.is_table or self._context().formulas().unknown(term) == 0:
                raise span.error("an equation is for one v(s) or q(s, a), in a state that is not terminal")
        elif term.is_choice:
            state = term.labels[0] if term.labels else keys(setting, term)[1][0][0]
            if not setting.mdp.actions[state]:
                raise span.error(f"{state!r} is terminal, and has no actions")
            best_where(setting, replace(term, labels=(state,)), setting.mdp.actions[state][0])
        elif term.quantity.truth is None:
            breakpoints(setting)
        elif not term.is_table:
            setting.truth(term)
        elif ways := keys(setting, term):
            setting.truth(replace(term, labels=ways[-1][0]))
        else:
            raise span.error(f"give the arguments of {term.quantity.key}")

    def _context(self, memory: Memory | None = None) -> Context:
        whose = self.term.whose if self.term else None
        return Context(self.setting, self.rules, whose, self.term, memory=memory or Memory())

    @property
    def kind(self) -> Kind:
        if self.phrase or self.is_equation:
            return "range" if self.phrase else "equation"
        if self.term is None or self.term.quantity.truth:
            return "value"
        return "choice" if self.term.is_choice else "breakpoints"

    @property
    def is_table(self) -> bool:
        return self.term is not None and self.term.is_table

    @property
    def is_number(self) -> bool:
        """Whether the answer is a single value, so that a comma in it cannot part a list."""
        is_threshold = self.term is not None and self.term.quantity is THRESHOLD
        return is_threshold or (self.kind == "value" and not self.is_table)

    @property
    def _shape(self) -> Shape:
        if self.kind in ("choice", "breakpoints"):
            return "actions" if self.kind == "choice" else "list"
        return "table" if self.is_table else "value"

    def right_range(self) -> Boolean:
        """Return where the phrase of a question about a range holds."""
        assert self.phrase
        choice = actions.read_optimal(Context(self.setting, Rules()), self.phrase)
        return self.setting.scope(choice.whose).shortened(choice.where)

    def right_equation(self) -> Node:
        return Equation(self._context().formulas(), self.term).own

    @property
    def entries(self) -> tuple[Term, ...]:
        """The terms that an answer must give: each entry of a table, or else the one term."""
        term = self.term
        if term is None or not term.is_table:
            return () if term is None else (term,)
        return tuple(replace(term, labels=key) for key in keys(self.setting, term)[-1])

    def within(self, setting: Setting) -> "Question":
        """Return the same question about a term, for a model that differs only in its numbers. It is not yet solved."""
        question = copy(self)
        question.setting, question.vocabulary = setting, SettingVocabulary.of(setting)
        return question

    def about(self, entry: Term) -> "Question":
        """Return the same question for one entry of its table."""
        question = copy(self)
        question.term = entry
        return question

    def judge(self, text: str, memory: Memory | None = None) -> Verdict:
        """Return the verdict on an answer. It may have working, and must be all that the question asks for.

        A ``memory`` that is passed in gathers what the answer states, and knows what earlier answers did.
        """
        context, whole = self._context(memory), Span.whole(text).stripped()
        with pointing(text):
            if self.phrase is None:
                answer = Answering(context, read_statements(text, self.vocabulary, self._shape))
                verdict = answer.as_equation() if self.is_equation else answer.as_value()
            else:
                condition = read_where(text, self.vocabulary)
                statements = [Statement(None, [condition])] if condition else read_statements(text, self.vocabulary)
                verdict = judge_where(context, self.phrase, self._wording == "iff", statements, whole)
        return verdict if verdict or verdict.line else verdict._at(whole)


def slip_names() -> set[str]:
    """Return every name that the slip of a verdict may have."""
    return {*mistakes.names(), *repairs.SENTENCES, "free_index", "expectation_left_out", CARRIED}


def looks_like_question(setting: Setting, title: str) -> bool:
    """Tell a column's title such as "v_*(top)" from one such as "name", without solving anything."""
    vocabulary = SettingVocabulary.of(setting)
    try:
        node, kind = read_question(title, vocabulary)
    except SymdpError:
        return isinstance(title, str) and " is optimal" in title
    if kind != "value":
        return True
    if not isinstance(node, Reference):
        return hasattr(setting.result, "G")
    # Q1 and P2 are more likely the names of questions than iterates
    quantity = vocabulary.quantities(node.stem)[0]
    is_marked = bool(node.groups) or not all(word.isdigit() for words in node.marks for word in words)
    is_known = quantity.of is None or isinstance(setting.result, quantity.of)
    return is_known and (is_marked or quantity.truth is None or bool(quantity.of) or node.stem == "v")
