"""The key to a variant: each answer, the working that leads to it, and what the likely slips give."""

from collections.abc import Callable, Iterator
from itertools import islice

import sympy

from symdp.analysis.average_reward.gain_and_bias import long_run
from symdp.analysis.chains.markov_chain import chain
from symdp.analysis.chains.on_policy import on_policy_distribution
from symdp.analysis.evaluation.values import evaluate
from symdp.analysis.iteration.value_iteration import iterate
from symdp.analysis.returns.distribution import return_variance
from symdp.checking.quantities.optimal import optimum
from symdp.checking.rounding import is_number
from symdp.checking.terms import OPTIMAL, Term
from symdp.errors import SymdpError
from symdp.model.mdp import MDP
from symdp.model.policy import Policy
from symdp.present.parts.words import Words, listed
from symdp.present.working.derivation import derive
from symdp.teaching.exams.variant import Posed, Variant
from symdp.teaching.handouts.wording import MOST_ROWS, label, options, styled, wrong_values
from symdp.typeset.display import report
from symdp.typeset.document.blocks import Block, Equations, Paragraph, paragraph
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import Relation, equation
from symdp.typeset.formula.from_sympy import decimal, formula
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node

_SLIPS_SHOWN = 3
_SOLVERS: dict[str, Callable[[MDP, Policy], object]] = {
    "v": evaluate,
    "variance": return_variance,
    **dict.fromkeys(("gain", "bias"), long_run),
    **dict.fromkeys(("mu", "eta"), on_policy_distribution),
    **dict.fromkeys(("stationary", "limiting", "visits", "episode_length", "N", "absorption"), chain),
}


def _valued(posed: Posed, left: Node | None, value: sympy.Expr) -> Node:
    """Return "left = value", with the decimal that a student may have in its place."""
    sides, signs = [*([left] if left else []), formula(value)], ["="] if left else []
    if is_number(value) and not value.is_Integer and (near := decimal(value, posed.places)):
        sides, signs = [*sides, near.node], [*signs, near.operator]
    return Relation(tuple(sides), tuple(signs)) if signs else sides[0]


def answer(variant: Variant, posed: Posed) -> Paragraph:
    """Return the right answer, in a sentence."""
    term, words = posed.question.term, list[str | Node]()
    if posed.kind == "choice":
        for each, tied in zip(posed.terms, posed.entries, strict=True):
            first, *others = map(Label.of, tied)
            words += [", " if words else "", equation(each.node, first), *(w for a in others for w in (" or ", a))]
    elif posed.kind in ("equation", "range"):
        (right,) = posed.entries
        always = {sympy.true: "always", sympy.false: "never"}.get(right) if posed.kind == "range" else None
        words = [always or (right if isinstance(right, Node) else formula(right))]
    else:
        terms: list[Term | None] = list(posed.terms) if posed.question.is_table else [term] * len(posed.entries)
        lines = [_valued(posed, label(posed, each), x) for each, x in zip(terms, posed.entries, strict=True)]
        words = listed(lines, " or " if posed.question.is_number else " and ") or ["none"]
    said = paragraph("Answer: ", *filter(None, words), ".")
    return styled(variant, said, decimals=False)


def likely_slips(variant: Variant, posed: Posed) -> Iterator[Block]:
    """Yield, for a marker, the values that the likeliest slips give."""
    if posed.kind != "value" or posed.question.is_table or not posed.terms or not is_number(posed.entries[0]):
        return
    slips = (slip for slip in wrong_values(posed, posed.terms[0], posed.entries[0]) if slip.name != "sign")
    if posed.item.choices:
        wrong = [(option.shown, option.reason) for option in options(posed) if not option.is_right]
    else:
        wrong = [(_valued(posed, None, slip.value), slip.words) for slip in islice(slips, _SLIPS_SHOWN)]
    yield from [paragraph("Wrong answers to expect:")] if wrong else []
    for value, reason in wrong:
        words: Words = [value, ": ", *reason]
        yield styled(variant, Paragraph(tuple(words), "item"), decimals=False)


def source(posed: Posed) -> tuple[object, ...] | None:
    """Return what is the same for questions that have the same working, or None if there is none to show."""
    term = posed.question.term
    if posed.kind in ("range", "breakpoints"):
        return posed.setting, "v", OPTIMAL, None, None
    if term is None or posed.kind == "equation":
        return None
    is_value = term.quantity.key in ("v", "q", "greedy") or term.is_choice
    state = term["s"] if is_value and term.labels and len(posed.setting.mdp.transitions) > MOST_ROWS else None
    return posed.setting, "v" if is_value else term.quantity.key, term.whose, term.index, state


def working(variant: Variant, posed: Posed) -> list[Block]:
    """Return the derivation of what a question asks for. In a large model that is the backup of its state."""
    if (key := source(posed)) is None:
        return []
    *_, index, state = key
    alike = [other for other in variant._questions.values() if source(other) == key]
    terms = [other.question.term for other in alike if other.question.term]
    needs_q = any(term.quantity.key in ("q", "greedy") for term in terms)
    plan = variant._plan
    manner = {"table": False, "decimals": bool(plan.in_decimals), **plan.working}
    try:
        if (result := _result(posed, str(key[1]))) is None:
            return []
        extras = {"q": needs_q and key[2] != OPTIMAL and index is None, "state": state if index is None else None}
        blocks = report(derive(result, **manner, **extras), Style()).blocks[1:]  # type: ignore[arg-type]
    except SymdpError:  # the answer stands without it
        return []
    entries = zip(posed.terms, posed.entries, strict=True) if posed.kind == "value" and index else ()
    steps = [equation(term.node, formula(x)) for term, x in entries if term.quantity.key == "q"]
    return [*blocks, *([styled(variant, Equations(tuple(steps)))] if steps else [])]


def _result(posed: Posed, quantity: str) -> object:
    setting, term = posed.setting, posed.question.term
    if term is None or posed.kind == "breakpoints" or (quantity, term.whose, term.index) == ("v", OPTIMAL, None):
        return optimum(setting)
    policy = setting.followed(term.whose)
    if quantity == "v" and term.index is not None:
        return iterate(setting.mdp, policy, minimize=setting.minimize and policy is None).after(term.index)
    return _SOLVERS[quantity](setting.mdp, policy) if policy and quantity in _SOLVERS else None
