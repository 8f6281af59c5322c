"""A wrong step may follow correctly from an earlier slip."""

from collections.abc import Mapping

import sympy
from sympy import Expr

from symdp.algebra.numbers.field import LIMITS, normal
from symdp.checking.formulas.functions import put
from symdp.checking.formulas.meaning import Meaning
from symdp.checking.judges.context import Context
from symdp.checking.judges.sides import Side
from symdp.checking.judges.values import Answer
from symdp.checking.quantities.table import RETURN, Q, V
from symdp.checking.slips.diagnosis import guarded
from symdp.checking.terms import Term, Truth
from symdp.checking.verdict import Words

FOLLOWS: Words = ("It follows correctly from the earlier slip.",)


def remember(context: Context, formulas: Meaning, subject: Side, side: Side) -> None:
    """Note what a wrong step makes the writer believe."""
    if subject.term and side.answer:
        context.memory.believed[subject.term] = side.value
    elif not (subject.answer and side.answer):
        context.memory.equations.append((gap := subject.value - side.value, formulas.terms_in(gap)))


def is_carried(context: Context, formulas: Meaning, subject: Side, before: Side | None, side: Side) -> bool:
    """Say whether a wrong step follows from the wrong step ``before`` it, or from what is believed."""
    memory = context.memory
    if before is None and not memory.believed and not memory.equations:
        return False
    answer = side.answer

    def equals(value: Expr, believed: Mapping[Term, Expr]) -> bool:
        truth = formulas.true(value, instead=believed)
        mine = answer or Answer.of(side.node, formulas.true(side.value, instead=believed).value)
        return mine.fits(truth, context.scope)

    def follows() -> bool:
        if before is not None:
            return equals(before.value, {}) or equals(before.value, memory.believed)
        if memory.believed and equals(subject.value, memory.believed):
            return True
        if subject.term and memory.believed and equals(_one_step(formulas, subject.term), memory.believed):
            return True
        return any(_solves(context, formulas, gap, terms, subject, side) for gap, terms in memory.equations)

    return guarded(follows, False)


def _solves(context: Context, formulas: Meaning, gap: Expr, terms: dict[Term, Expr], subject: Side, side: Side) -> bool:
    """Say whether a step is an earlier equation, solved for its subject."""
    gap, step = put(gap, {x: formulas.unknown(term) for term, x in terms.items()}), subject.value - side.value
    term = subject.term or next(iter(formulas.terms_in(step)))
    x = formulas.unknown(term)
    believed = {other: value for other, value in context.memory.believed.items() if other != term} | {term: x}
    earlier, later = (formulas.true(each, instead=believed).value for each in (gap, step))
    if not earlier.has(x) or earlier.has(*LIMITS, sympy.Max, sympy.Min):
        return False
    root, mine = (normal(x - each / each.diff(x)) for each in (earlier, later))
    answer = side.answer if subject.term and side.answer else Answer.of(side.node, mine)
    return answer.fits(Truth(root), context.scope)


def _one_step(formulas: Meaning, term: Term) -> Expr:
    """Return a term as one step on the values that follow it."""
    if term.quantity is RETURN:
        result, later = formulas.setting.result, formulas.unknown(Term(RETURN, index=term.count + 1))
        return sympy.Add((*result.rewards, *result.repeat)[term.count], result.gamma * later)
    return formulas.backup(term) if term.quantity in (V, Q) else formulas.unknown(term)
