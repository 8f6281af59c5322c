"""A question, solved once, against which any number of answers are judged."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import NamedTuple

from sympy import Expr
from sympy.logic.boolalg import Boolean

from symdp.algebra.signs.conditions import negation
from symdp.checking.answering import Answering, judge_where
from symdp.checking.answers import as_text
from symdp.checking.claims import pointing
from symdp.checking.formulas.meaning import Unbound
from symdp.checking.judges import actions
from symdp.checking.judges.choices import Choice, best_actions, best_where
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
from symdp.checking.slips.mistakes import SENTENCES, candidates
from symdp.checking.terms import Term
from symdp.checking.verdict import CARRIED, Verdict, text_of
from symdp.errors import SymdpError
from symdp.model.labels import Action
from symdp.syntax.claims.nodes import Optimal, Statement
from symdp.syntax.claims.parts import read_question, read_where
from symdp.syntax.claims.statements import read_statements
from symdp.syntax.claims.words import Shape
from symdp.syntax.spans import Span
from symdp.syntax.tree import Reference
from symdp.typeset.formula.nodes import Node

__all__ = ["Question", "Slip", "as_text", "looks_like_question", "slip_names"]

Entry = Expr | tuple[Action, ...]


class Slip(NamedTuple):
    """A named mistake, the ``value`` that comes of it, and a sentence that says so."""

    name: str
    value: Expr
    explanation: str


class Question:
    """A term such as "v_*(s)" or "pi_*", "equation v_pi(s)", or "left is optimal for". It is solved on creation."""

    def __init__(self, setting: Setting, text: str, rules: Rules, *, whole: bool = True) -> None:
        self.setting, self.rules = setting, replace(rules, whole=whole)
        self.vocabulary = SettingVocabulary.of(setting)
        self.term: Term | None = None
        self.phrase: Optimal | None = None
        node, self._kind = (None, "value") if setting.expected is not None else read_question(text, self.vocabulary)
        self.is_equation = self._kind == "equation"
        if isinstance(node, Optimal):
            self.phrase = node
        elif node is not None:
            context = Context(setting, rules, implied_policy(setting, node))
            try:
                formulas = context.formulas()
                self.term = formulas.term(node) if isinstance(node, Reference) else lone_term(context, formulas, node)
            except Unbound as free:
                raise free.node.span.error(f"unknown state or action {free.name!r}") from None
            self._solve(node.span)
        if self.phrase:
            self.right  # noqa: B018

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

    @property
    def _whose(self) -> str | None:
        return self.term.whose if self.term else None

    def _context(self, memory: Memory | None = None) -> Context:
        return Context(self.setting, self.rules, self._whose, self.term, memory=memory or Memory())

    @property
    def is_number(self) -> bool:
        """Whether the answer is a single value, so that a comma in it cannot part a list."""
        single = self._shape == "value" or (self.term is not None and self.term.quantity is THRESHOLD)
        return single and not self.phrase and not self.is_equation

    @property
    def _shape(self) -> Shape:
        if self.term is None or (not self.term.is_table and self.term.quantity.truth):
            return "value"
        return "actions" if self.term.is_choice else "table" if self.term.is_table else "list"

    @property
    def right(self) -> Entry | Mapping[Hashable, Entry] | Boolean | Node:
        """The right value, tied actions, table of either, breakpoints, condition or equation."""
        term, setting = self.term, self.setting
        if self.phrase:
            choice = self._choice()
            return setting.scope(choice.whose).shortened(choice.where)
        if term is None or (self._shape == "value" and not self.is_equation):
            return setting.truth(term).value
        if self.is_equation:
            return Equation(self._context().formulas(), term).own
        if self._shape == "list":
            points = breakpoints(setting).breakpoints
            return points[0] if term.quantity is THRESHOLD and len(points) == 1 else tuple(points)
        if not term.is_table:
            return self._entry(term)
        return {x.labels if x.labels[1:] else x.labels[0]: self._entry(x) for x in self.entries}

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

    def _entry(self, term: Term) -> Entry:
        if not term.is_choice:
            return self.setting.truth(term).value
        scope, available = self.setting.scope(term.whose), self.setting.mdp.actions[term["s"]]
        best = tuple(a for a in available if scope.where(negation(best_where(self.setting, term, a))).point() is None)
        if not best and scope.domain.symbols:
            raise SymdpError("the best action depends on the parameters; give them values")
        return best or best_actions(self.setting, term, {})

    def _choice(self) -> Choice:
        assert self.phrase
        return actions.read_optimal(Context(self.setting, Rules()), self.phrase)

    def slips(self, skipping: Iterable[str] = ()) -> Iterator[Slip]:
        """Yield each common slip with its value, the likeliest first. Each is solved only when it is reached.

        A slip may give the right answer, and several may give one value. Only a single value has slips.
        """
        term, skipped = self.term, set(skipping)
        for slip in candidates(self.setting, term).values() if term and self.is_number and term.quantity.truth else ():
            if slip.slip not in skipped and term:
                with suppress(SymdpError):
                    value = slip.truth().value
                    if value.free_symbols <= set(self.setting.scope(term.whose).domain.symbols):
                        yield Slip(slip.slip, value, text_of(slip.words) or SENTENCES[slip.slip])

    def judge(self, text: str, memory: Memory | None = None) -> Verdict:
        """Return the verdict on an answer. It may have working, and must be all that the question asks for.

        A ``memory`` that is passed in gathers what the answer states, and knows what earlier answers did.
        """
        context = self._context(memory)
        with pointing(text):
            if self.phrase is None:
                answer = Answering(context, read_statements(text, self.vocabulary, self._shape))
                verdict = answer.as_equation() if self.is_equation else answer.as_value()
            else:
                condition = read_where(text, self.vocabulary)
                statements = [Statement(None, [condition])] if condition else read_statements(text, self.vocabulary)
                verdict = judge_where(
                    context, self.phrase, self._kind == "iff", statements, Span.whole(text).stripped()
                )
        return verdict if verdict or verdict.line else verdict._at(Span.whole(text).stripped())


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
