"""`worksheet`: a problem sheet and its solutions, in as many variants as a class needs."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from numbers import Integral
from random import Random
from typing import Literal

import sympy

from symdp.algebra.numbers.field import Point
from symdp.analysis.evaluation.values import Evaluation, evaluate
from symdp.checking.setting import Setting
from symdp.errors import LimitError, SymdpError
from symdp.model.labels import LabelMap
from symdp.model.mdp import MDP, Number, PolicyLike
from symdp.model.policy import Policy
from symdp.model.processes import MarkovChain
from symdp.model.question import At, Question, instantiate
from symdp.model.validation import name_of
from symdp.present.parts.words import counted, listed, settings
from symdp.present.working.derivation import Detail, derive
from symdp.present.working.notation import Notation, notation_of
from symdp.present.working.restyle import Restyler
from symdp.teaching.exams.plan import Item, Plan, Subject, Wish
from symdp.teaching.exams.searching.search import Search
from symdp.teaching.nice_numbers import nice_point, nicest
from symdp.teaching.problems import Problem, is_small, preamble, problems, unknown_states
from symdp.typeset.display import Displayable, JsonObject, data, report
from symdp.typeset.document.blocks import Block, Heading, Report, paragraph
from symdp.typeset.document.render import render
from symdp.typeset.document.style import Style
from symdp.typeset.formula.from_sympy import formula_source

MOST_VARIANTS = 200

# How many of the wishes for no tie and for a breakpoint are kept, and the largest denominator of a value
_EASINGS = ((2, 1), (2, 12), (1, 1), (1, 12), (2, None))
_PATIENCE = 1500  # the effort without a new variant, after which the wishes are eased
_REPEATS_TO_A_TIER = 30  # before less round numbers are let in
_MOST_REPEATS = 200  # draws in a row that give nothing new


@dataclass(frozen=True, repr=False)
class Variant:
    """One student's sheet: the values ``at`` of the symbols, and the model and the policy with those put in."""

    at: Mapping[sympy.Symbol, sympy.Expr]
    mdp: MDP
    policy: Policy
    problems: tuple[Problem, ...]
    _preamble: tuple[Block, ...] = field(compare=False)

    def __repr__(self) -> str:
        return f"<Variant at {dict(self.at)}>"


@dataclass(frozen=True, repr=False)
class Worksheet(Displayable):
    """It shows every variant's problems and then their solutions; ``problems`` and ``solutions`` show one part."""

    title: str
    variants: tuple[Variant, ...]
    part: Literal["problems", "solutions", "both"] = "both"

    @property
    def problems(self) -> "Worksheet":
        """The sheets to hand out."""
        return replace(self, part="problems")

    @property
    def solutions(self) -> "Worksheet":
        """The worked solutions."""
        return replace(self, part="solutions")

    def __repr__(self) -> str:
        return f"<Worksheet in {counted(len(self.variants), 'variant')}: {self.title}>"


def worksheet(
    mdp: MDP,
    policy: PolicyLike = None,
    *,
    variants: int = 1,
    seed: int = 0,
    title: str = "Worksheet",
    detail: Detail = "normal",
    notation: Notation | str | None = None,
    decimals: bool = False,
    rounded: int | None = None,
    at: At = None,
    gamma: Number | None = None,
) -> Worksheet:
    """Return problems on returns, the Bellman equations and optimality, with worked solutions.

    Parameters
    ----------
    mdp : MDP
        The model. Each variant gives other round values to the symbols that ``at`` and ``gamma`` leave.
        They are searched as an exam's are, for whole values, a breakpoint, no tie, and other optimal actions.
    policy : policy, optional
        The policy to evaluate. By default it is the model's first; on a grid, or if it has none, it is uniform.
    variants : int
        How many different sheets to make, up to 200. Asking for more keeps the first ones.
    seed : int
        The same seed gives the same variants.
    title : str
        The heading of each sheet.
    detail : {"brief", "normal", "full"}
        How much working the solutions show.
    notation : Notation or str, optional
        The symbols of the problems and the solutions, as for ``derive``.
    decimals, rounded : optional
        How the solutions write their numbers, as for ``derive``.
    at : mapping, optional
        Values for parameters, the same in every variant.
    gamma : number, optional
        The discount, the same in every variant.

    Returns
    -------
    Worksheet
        It shows the problems and then the solutions; ``.problems`` and ``.solutions`` show one part.

    Examples
    --------
    >>> retry = MDP([("s", "try", "done", "p", 1), ("s", "try", "s", "1 - p", 0)], terminal=["done"])
    >>> sheet = worksheet(retry, variants=2, gamma=0.9)
    >>> sheet.variants[0].problems[1]
    <Problem: Write the Bellman equation for v_π(s) in each state, and solve them.>
    """
    if isinstance(seed, bool) or not isinstance(seed, Integral) or seed < 0:
        raise SymdpError(f"seed: expected a whole number of 0 or more, not {seed!r:.80}")
    if isinstance(variants, bool) or not isinstance(variants, Integral) or not 1 <= variants <= MOST_VARIANTS:
        raise LimitError(f"variants: expected a whole number from 1 to {MOST_VARIANTS}, not {variants!r:.80}")
    if not isinstance(title, str):
        raise SymdpError(f"title: expected text, not {title!r:.80}")
    if isinstance(mdp, MarkovChain):
        raise SymdpError("a worksheet is about rewards and values, and a Markov chain has none")
    if policy is None and isinstance(mdp, MDP):
        policy = "uniform" if mdp.cells else next(iter(mdp.policies), "uniform")
    question = instantiate(mdp, policy, at=at, gamma=gamma)
    drawn = list(_evaluations(question, int(variants), int(seed)))
    made, restyle = [], Restyler(notation_of(notation), question.mdp.gamma).block
    deriver = partial(derive, detail=detail, notation=notation, decimals=decimals, rounded=rounded)
    for number, evaluation in enumerate(drawn):
        if not unknown_states(evaluation.mdp):
            raise SymdpError("every state of this model is terminal or absorbing, so there is nothing to ask")
        plain = evaluate(evaluation.mdp, evaluation.policy)  # its solutions name no symbol that the sheet lacks
        chance = Random(int(seed) * MOST_VARIANTS + number)
        asked = tuple(
            replace(each, words=restyle(each.words), given=tuple(map(restyle, each.given)))
            for each in problems(plain, _over_gamma(question, evaluation), deriver, chance)
        )
        values = LabelMap({**question.at, **evaluation.at}, "parameter")
        made.append(Variant(values, plain.mdp, plain.policy, asked, tuple(map(restyle, preamble(plain)))))
    return Worksheet(title, tuple(made))


def _evaluations(question: Question, count: int, seed: int) -> Iterator[Evaluation]:
    """Yield the policy's values at ``count`` different points, the most pleasant first."""
    mdp, (policy,) = question.mdp, question.policies
    used = sorted({*mdp.symbols, *policy.symbols}, key=str)
    if count > 1 and not used:
        raise SymdpError("variants differ in the values of symbols, and none is left; leave one unset, such as gamma")
    seen, repeats = set(), 0
    for point in chain(_pleasant(question, used, seed), _round(question, seed)):
        if (key := tuple(point[symbol] for symbol in used)) not in seen:
            seen.add(key)
            repeats = 0
            yield evaluate(mdp, policy, at=point)
            if len(seen) == count:
                return
        elif (repeats := repeats + 1) > _MOST_REPEATS + len(seen):
            raise LimitError(
                f"variants: the ranges of the symbols gave only {len(seen)} with round values, not {count}"
            )


def _pleasant(question: Question, used: list[sympy.Symbol], seed: int) -> Iterator[Point]:
    """Search as for an exam on the values and the optimal actions, and ease its wishes when no more meet them."""
    mdp, domain = question.mdp, question.domain
    candidates = {name_of(s): tuple(map(sympy.Rational, nicest(domain, mdp.gamma, s))) for s in used}
    if not used or set(used) != set(domain.symbols) or not all(candidates.values()) or not is_small(mdp):
        return
    setting = Setting(mdp, question.policies[0], minimize=question.minimize)
    subject, choosing = Subject("", mdp, setting), setting.has_choices
    wishes = [Wish("unique", "unique")]
    wishes += [Wish("breakpoint", "breakpoint")] if choosing and _frees_gamma(mdp) else []
    for kept, limit in _EASINGS:
        numbers = (Wish("denominators", "denominators", limit),) if limit else ()
        asked = ["v_pi", "v_*"] if choosing else ["v_pi"]
        items = tuple(Item(ask, subject, {"ask": ask}, setting, wishes=numbers) for ask in asked)
        with suppress(SymdpError):
            for variant in Search(Plan("", items, candidates, tuple(wishes[:kept])), seed, _PATIENCE).variants():
                yield {symbol: variant.at[name_of(symbol)] for symbol in used}


def _round(question: Question, seed: int) -> Iterator[Point]:
    """Yield points of any range, with ever less round numbers once the roundest repeat."""
    chance, seen, repeats = Random(seed), set(), 0
    while True:
        point = nice_point(question.domain, question.mdp.gamma, chance, repeats // _REPEATS_TO_A_TIER)
        repeats += tuple(point.values()) in seen
        seen.add(tuple(point.values()))
        yield point


def _frees_gamma(mdp: MDP) -> bool:
    """Say whether the discount is a symbol that occurs nowhere else."""
    elsewhere = (row.probability.has(mdp.gamma) or row.reward.has(mdp.gamma) for row in mdp.transitions)
    return bool(mdp.gamma.is_Symbol) and not any(elsewhere)


def _over_gamma(question: Question, evaluation: Evaluation) -> MDP | None:
    """Return the variant's model with its discount as a symbol, if it was one and occurs nowhere else."""
    mdp = question.mdp
    if not _frees_gamma(mdp):
        return None
    return instantiate(
        mdp, at={s: value for s, value in evaluation.at.items() if s != mdp.gamma and s in mdp.symbols}
    ).mdp


def _title(sheet: Worksheet, number: int) -> str:
    return f"{sheet.title}, variant {number}" if len(sheet.variants) > 1 else sheet.title


@report.register
def _report(sheet: Worksheet, style: Style) -> Report:
    blocks: list[Block] = []
    for number, variant in enumerate(sheet.variants if sheet.part != "solutions" else (), 1):
        blocks += [Heading(_title(sheet, number), top=True), *variant._preamble]
        for index, problem in enumerate(variant.problems, 1):
            blocks += [paragraph(f"{index}. ", *problem.words.parts), *problem.given]
    for number, variant in enumerate(sheet.variants if sheet.part != "problems" else (), 1):
        blocks.append(Heading(f"{_title(sheet, number)}: solutions", top=True))
        blocks.append(paragraph("This sheet has ", *listed(settings(variant.mdp, variant.at)), "."))
        for index, problem in enumerate(variant.problems, 1):
            titled = replace(problem.solution, title=f"Solution {index}")
            blocks += report(titled, style).blocks
    return Report(tuple(blocks))


@data.register
def _data(sheet: Worksheet, style: Style) -> JsonObject:
    def entry(problem: Problem) -> JsonObject:
        question: JsonObject = {"question": render(Report((problem.words, *problem.given)), "markdown", style)}
        solution: JsonObject = {"solution": data(problem.solution, style)}
        return {"problems": question, "solutions": solution, "both": question | solution}[sheet.part]

    variants = [
        {
            "at": {formula_source(symbol): formula_source(value) for symbol, value in variant.at.items()},
            "model": data(variant.mdp, style),
            "policy": data(variant.policy, style),
            "problems": list(map(entry, variant.problems)),
        }
        for variant in sheet.variants
    ]
    return {"title": sheet.title, "variants": variants}
