"""An exam as a quiz for a course system, which compares floats and draws one variant of each question."""

from collections.abc import Iterator
from itertools import islice

import sympy

from symdp.checking.quantities.table import CHOICE, Q
from symdp.checking.rounding import is_number
from symdp.checking.terms import OPTIMAL, Term
from symdp.errors import SymdpError
from symdp.formats.courses.quiz import Choice, Field, Group, Interval, Menu, Numeric, Quiz, QuizItem
from symdp.present.parts.words import Words
from symdp.teaching.exams.exam import Exam
from symdp.teaching.exams.variant import Posed, Variant, nearest
from symdp.teaching.handouts import solutions
from symdp.teaching.handouts.wording import asked, label, model_blocks, options, styled, wrong_values
from symdp.typeset.document.blocks import Block, paragraph
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.from_sympy import formula
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node

_MOST_SLIPS = 8
_FINEST = 12  # decimals; a float holds little more


def quiz(exam: Exam) -> Quiz:
    if exam._search is not None and exam._plan.candidates:
        raise SymdpError("a course system draws the variants itself, so say how many to make, as in --variants 20")
    plan, variants = exam._plan, exam.variants if exam._search is None else exam.variants[:1]
    models = {(v, subject): model_blocks(v, subject) for v in variants for subject in plan.subjects}
    worked: dict[object, list[Block]] = {}

    def item(variant: Variant, posed: Posed) -> QuizItem:
        fields = tuple(_fields(variant, posed))
        in_floats = any(isinstance(field, Numeric) for field in fields)
        if (source := solutions.source(posed)) not in worked:
            worked[source] = solutions.working(variant, posed)
        text = (*models[variant, posed.item.subject], *asked(variant, posed.item, in_floats=in_floats))
        return QuizItem(variant.number, text, fields, (solutions.answer(variant, posed), *worked[source]))

    groups = (Group(q.name, q.points, tuple(item(v, v._pose(q)) for v in variants)) for q in plan.items)
    return Quiz(exam.title, tuple(variants[0]._told(plan.instructions, plan.subjects[0])), tuple(groups))


def _fields(variant: Variant, posed: Posed) -> Iterator[Field]:
    """Yield what is filled in. A formula, a condition or a list has no field, and is typed as text."""

    def said(*words: str | Node) -> Words:
        return list(styled(variant, paragraph(*words), decimals=False).parts)

    def before(term: Term | None) -> Words:
        left = label(posed, term)
        return said(left, " =") if left else []

    if posed.kind == "choice":
        for term, tied in zip(posed.terms, posed.entries, strict=True):
            actions = posed.setting.mdp.actions[term["s"]]
            choices = [Choice(Label.of(a), a in tied, said(*_worth(posed, term, a))) for a in actions]
            yield from [Menu(before(term), tuple(choices))] if len(actions) > 1 else []
    elif posed.item.choices:
        choices = [Choice(option.shown, option.is_right, said(*option.reason)) for option in options(posed)]
        yield Menu(before(posed.question.term), tuple(choices))
    elif not all(_fits_a_float(posed, value) for value in posed.entries):
        return
    elif posed.kind == "breakpoints" and posed.question.is_number:
        yield Numeric(before(None), posed.places, tuple(_interval(posed, value) for value in posed.entries))
    elif posed.kind == "value":
        for entry, right in zip(posed.terms or [None], posed.entries, strict=True):
            slips = islice(wrong_values(posed, entry, right), _MOST_SLIPS) if entry else ()
            wrong = tuple((_interval(posed, slip.value), said(*slip.words)) for slip in slips if is_number(slip.value))
            yield Numeric(before(entry), posed.places, (_interval(posed, right),), wrong)


def _fits_a_float(posed: Posed, value: object) -> bool:
    """Say whether a decimal can be a right answer."""
    if not isinstance(value, sympy.Expr) or not is_number(value):
        return False
    return not posed.question.rules.exact or nearest(value, posed.places) == value


def _interval(posed: Posed, value: sympy.Expr) -> Interval:
    """Return what counts as a value: all that rounds to the same decimals, or that is within the tolerance.

    A value halfway between two roundings has both.
    """
    rules, half = posed.question.rules, sympy.Rational(1, 2 * 10**posed.places)
    if rules.tolerance is not None:
        centre = nearest(value, _FINEST)
        return Interval(centre, nearest(rules.margin(centre), _FINEST))
    centre = nearest(value, posed.places)
    if value.is_Rational and abs(value - centre) == half:
        return Interval(value, half)
    return Interval(centre, half / 10 if rules.exact else half)


def _worth(posed: Posed, term: Term, action: object) -> Words:
    """Say what an action is worth, which is why it is optimal or not."""
    if term.quantity is not CHOICE:
        return []
    entry = Term(Q, OPTIMAL, None, (term["s"], action))
    return ["This action has ", equation(entry.node, formula(posed.setting.truth(entry).value)), "."]
