"""The sides of a chain, each with its value."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from sympy import Expr

from symdp.analysis.returns.discounted import Returns
from symdp.checking.formulas.expectations import Formulas, Path
from symdp.checking.formulas.meaning import Unavailable, Unbound
from symdp.checking.judges.context import Context
from symdp.checking.judges.values import Answer
from symdp.checking.quantities.optimal import policy_followed
from symdp.checking.quantities.references import read_marks, usual_state
from symdp.checking.quantities.table import RETURN, Q, V
from symdp.checking.rounding import Numeral
from symdp.checking.terms import GIVEN, Term
from symdp.syntax.tree import Chain, Expectation, Name, Node, Reference, Timed, names_quantities


class Side(NamedTuple):
    """A side is a lone ``term``, an ``answer`` that names no quantity, or else a formula in the model's values."""

    node: Node
    relation: str  # the one before it
    value: Expr
    term: Term | None = None
    answer: Answer | None = None
    is_approximate: bool = False
    is_expected: bool = False  # the value that a bare answer should have

    @property
    def is_numeral(self) -> bool:
        return self.answer is not None and Numeral.of(self.node, True) is not None


def has_bare_rewards(node: Node) -> bool:
    """Say whether a reward or a return stands outside every expectation."""
    if isinstance(node, Timed) and node.letter in "RG":
        return True
    return not isinstance(node, Expectation) and any(map(has_bare_rewards, node.operands))


def read_sides(context: Context, formulas: Formulas, chain: Chain) -> list[Side] | None:
    """Return the sides, or None if they have a variable that nothing binds."""
    setting, terms = context.setting, list[Term | None]()
    try:
        for node in chain.operands:  # a return is the subject's own, if there is a subject
            is_own = any(terms) and isinstance(node, Timed) and setting.result is None
            terms.append(None if is_own else lone_term(context, formulas, node))
        subject = next(filter(None, terms), None)
        sides = []
        for k, (node, term) in enumerate(zip(chain.operands, terms, strict=True)):
            relation = chain.relations[k - 1] if k else ""
            about = (relation or chain.relations[0]) == "≈"
            if term is not None or node.applies("asked"):
                value = formulas.unknown(term) if term else setting.truth(None).value
                sides.append(Side(node, relation, value, term, None, about, term is None))
                continue
            formulas.arithmetic.start_afresh()
            has_path = setting.model and not isinstance(setting.result, Returns) and has_bare_rewards(node)
            value = _along_the_path(formulas, node, subject) if has_path else formulas.side(node)
            is_value = not formulas.terms_in(value) and not (context.asked and names_quantities(node))
            sides.append(Side(node, relation, value, None, Answer.of(node, value, about) if is_value else None, about))
    except Unbound:
        return None
    except Unavailable:
        raise chain.span.error("this averages over something that never happens") from None
    return sides


def lone_term(context: Context, formulas: Formulas, node: Node) -> Term | None:
    """Return the term that is all of a side. With no state, it is the one asked about, or the obvious one."""
    setting, asked = context.setting, context.asked
    if node.applies("asked"):
        return asked
    asked = None if asked and (asked.is_table or asked.is_choice) else asked
    if isinstance(node, Name) and isinstance(meaning := context.definitions.get(node.name), Reference):
        return lone_term(context, formulas, meaning)  # let x = v(s)
    is_return = isinstance(node, Timed) and node.letter == "G"
    if is_return and isinstance(setting.result, Returns):
        return Term(RETURN, index=formulas.whole_number(node.operands[0]))
    if is_return and setting.policy and not formulas.whole_number(node.operands[0]):
        start = Term(V, GIVEN, None, tuple(usual_state(setting)))
        return start if _is_certain(formulas, start) else None
    if not isinstance(node, Reference):
        return None
    if node.stem == "G" and setting.model and setting.result is None and not node.groups:
        whose = read_marks(setting, node.marks, node.span)[0]
        term = Term(V, whose)
        if whose is None or not _is_certain(formulas, replace(term, labels=tuple(usual_state(setting)))):
            raise node.span.error("G is no quantity of a model: name the value, as in v_pi(s)")
    elif asked and not node.groups and not node.marks and node.stem in asked.quantity.names:
        return asked
    else:
        term = formulas.term(node)
    if term.is_table and asked and replace(asked, labels=()) == term:
        return asked
    if term.is_table and term.quantity is V and usual_state(setting):
        return replace(term, labels=tuple(usual_state(setting)))
    if term.is_table or term.quantity.truth is None:
        raise node.span.error("give the state, or write the whole table first in its claim")
    return term


def _is_certain(formulas: Formulas, term: Term) -> bool:
    """Say whether only one trajectory can follow, so that its return is the value."""
    if not term.labels:
        return False
    mdp, policy = formulas.setting.mdp, policy_followed(formulas.setting, term.whose or GIVEN)
    state, actions, seen = term["s"], list(term.labels[1:]), set()
    while mdp.actions[state] and state not in seen:
        seen |= set() if actions else {state}
        action, *others = actions or policy[state]
        outcome, *more = mdp.outcomes(state, action)
        if others or more:
            return False
        state, actions = outcome.next_state, []
    return True


def _along_the_path(formulas: Formulas, node: Node, subject: Term | None) -> Expr:
    """Return the value of rewards that follow the subject's state, as in v(s) = R_1 + γ R_2 + ..."""
    if subject is None or subject.quantity not in (V, Q):
        raise node.span.error(f"{node.span.quoted(20)} is no quantity of a model: check the Returns that has it")
    if not _is_certain(formulas, subject):
        raise node.span.error("the return is random here: take its expectation, as in E[G_t | S_t = s]")
    given = dict(zip([("s", 0), ("a", 0)], subject.labels, strict=False))
    return formulas.mean(node, Path(0, subject.labels[:1]), subject.whose, given, [])
