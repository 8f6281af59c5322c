"""Which statements of a text answer a question. Those must be whole, and the others are working that must hold."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.signs.conditions import negation
from symdp.checking.claims import Solution, judge_statement, listed_term
from symdp.checking.formulas.meaning import Unbound
from symdp.checking.judges import actions
from symdp.checking.judges.context import Context, Memory
from symdp.checking.judges.equations import Equation
from symdp.checking.judges.sides import lone_term, read_sides
from symdp.checking.judges.tables import lacking
from symdp.checking.rounding import Rules
from symdp.checking.terms import OPTIMAL, Term
from symdp.checking.verdict import Verdict
from symdp.syntax.claims.nodes import Listed, Optimal, Statement
from symdp.syntax.spans import Span
from symdp.syntax.tree import EQUALITIES, Chain, Name, Node, Operation, Reference, Timed, names_quantities
from symdp.typeset.formula.from_sympy import formula


class Answering(Solution):
    """An answer to the question in ``context.asked``, or to one whose right value is simply given."""

    def as_value(self) -> Verdict:
        asked, rules = self.context.asked, self.context.rules
        terms = {each: term for each in self.statements for term in self._terms_answered(each)} or self._implied()
        answers, partial = list(terms), replace(rules, whole=False)
        if asked and asked.is_table and asked not in terms.values():
            more = lacking(self.context.setting, asked, [term for term in terms.values() if term])
        elif answers[1:] and all(each.conditions for each in answers):
            rules, more = partial, self._gaps(answers)
        else:  # as in 180/19 ≈ 9.47, one way of giving it must meet the rules
            answers = [next((each for each in answers[:-1] if self._meets_rules(each)), answers[-1])]
            rules, more = (partial, self._gaps(answers)) if isinstance(answers[0].claim, Optimal) else (rules, [])
        return self.verdict(lambda statement: rules if statement in answers else Rules(), more)

    def _terms_answered(self, statement: Statement) -> list[Term | None]:
        """Return the term that a statement gives the value of, if that is the one asked for or an entry of it."""
        claim, asked = statement.claim, self.context.asked
        if statement.denied or claim is None:
            return []
        if isinstance(claim, Chain):
            sides = _equal_sides(claim)
            has_value = any(not names_quantities(side) and not side.applies("asked") for side in sides)
            return self._subjects(statement, sides)[:1] if has_value and statement.exactly is None else []
        context, term = self._plainly(statement), None
        if isinstance(claim, Listed):
            term = listed_term(context, claim)
        elif isinstance(claim, Optimal) and asked and asked.is_choice and asked.whose == OPTIMAL:
            names_it = claim.subjects and actions.policy_named(context, claim.subjects[0]) != OPTIMAL
            if names_it and claim.how not in ("never", "not"):
                term = replace(asked, labels=tuple(actions.state_of(context, claim.subjects, claim.state)))
        return [term] if self._is_asked(term) else []

    def _subjects(self, statement: Statement, sides: Sequence[Node]) -> list[Term | None]:
        if sides[0].applies("asked"):
            return [self.context.asked]
        context, found = self._plainly(statement), list[Term | None]()
        for side in sides:
            if isinstance(side, Reference | Timed | Name):
                with suppress(Unbound):
                    found.append(lone_term(context, context.formulas(), side))
        return list(filter(self._is_asked, found))

    def _plainly(self, statement: Statement) -> Context:
        return self.context_for(replace(statement, conditions=[], exactly=None), None, Rules())

    def _is_asked(self, term: Term | None) -> bool:
        return term is not None and self.context.asked in (term, replace(term, labels=()))

    def _implied(self) -> dict[Statement, Term | None]:
        """Take closing arithmetic, such as 10/(1 - 0.59) ≈ 24.4, for the value that is asked."""
        last, asked = self.statements[-1], self.context.asked
        chain, span = last.claim, last.span
        is_one_value = asked is None or (asked.quantity.truth and not asked.is_table)
        if isinstance(chain, Chain) and is_one_value and not last.denied:
            if not names_quantities(chain) and chain.is_equation:
                last.claim = Chain(span, [Operation(span, (), "asked"), *chain.operands], ["=", *chain.relations])
                return {last: asked}
            if self._subjects(last, chain.operands):
                raise chain.operands[-1].span.error("the question asks for a value, and this names other quantities")
        raise span.error("this is not the quantity that the question asks for")

    def _meets_rules(self, statement: Statement) -> bool:
        context = replace(self.context_for(statement, None, self.context.rules), memory=Memory(), diagnoses=False)
        return context.rules.are_strict and judge_statement(context, statement)[0].status != "wrong"

    def _gaps(self, statements: list[Statement]) -> list[Verdict]:
        """Return the verdict against cases that leave out part of the range."""
        contexts = (self.context_for(each, None, self.context.rules) for each in statements)
        gap = negation(sympy.Or(*(each.claimed if each.exactly is None else each.exactly for each in contexts)))
        if not (scope := self.context.scope).is_wide(gap):
            return []
        return [Verdict("wrong", ("No answer is given for ", formula(scope.shortened(gap)), "."))._about("The answer")]

    def as_equation(self) -> Verdict:
        """Every step must hold, and one must be the Bellman equation itself."""
        steps = [verdict for statement in self.statements for verdict in self._equations(statement)]
        if not steps:
            raise self.statements[-1].span.error("this is not the equation that the question asks for")
        own = next((verdict for verdict in steps if verdict), None)
        if own is None or len(steps) == len(self.statements) == 1:
            return steps[0] if own is None else own
        return self.verdict(lambda _: Rules()) and own

    def _equations(self, statement: Statement) -> Iterator[Verdict]:
        chain, asked = statement.claim, self.context.asked
        if not isinstance(chain, Chain) or not chain.relations or statement.denied or asked is None:
            return
        if not self._subjects(statement, chain.operands) and (
            isinstance(chain.operands[0], Reference) or not names_quantities(chain)
        ):
            return
        context = self.context_for(statement, None, self.context.rules)
        formulas = context.formulas()
        formulas.unknown(asked)
        sides = (read_sides(context, formulas, chain) or [])[: len(_equal_sides(chain))]
        for side in sides[1:]:
            equation = Equation(formulas, asked)
            verdict = equation.judge(sides[0].value, side.value, self.context.scope, demanded=True)
            yield verdict._about(chain.span.quoted())._at(side.node.span)


def _equal_sides(chain: Chain) -> list[Node]:
    """Return the sides before the first inequality."""
    count = next((k for k, relation in enumerate(chain.relations) if relation not in EQUALITIES), len(chain.relations))
    return list(chain.operands[: count + 1])


def judge_where(context: Context, phrase: Optimal, exactly: bool, statements: list[Statement], text: Span) -> Verdict:
    """Judge the condition that ends an answer as all of where ``phrase`` holds, after any working that leads to it."""

    def where(claim: Optimal) -> Boolean:
        return actions.read_optimal(replace(context, written=(claim,)), claim).where

    same = [x for x in statements if isinstance(x.claim, Optimal) and not x.denied and where(x.claim) == where(phrase)]
    last = next(reversed(same or statements), None)
    if last is None or not (same or last.exactly or last.claim is None):
        raise text.error("expected a condition such as γ > 1/2, always or never")
    conditions = [last.exactly] if last.exactly else last.conditions
    whole = Operation(conditions[-1].span if conditions else text, conditions, "and")
    asked = replace(phrase, span=whole.span)
    answer = Statement(asked, [], whole) if exactly or (same and last.exactly) else Statement(asked, [whole])
    working = [each for each in statements if each.claim and each not in same[-1:]]
    return Solution(context, [*working, answer]).verdict(lambda each: context.rules if each is answer else Rules())
