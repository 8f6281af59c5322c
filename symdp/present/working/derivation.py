"""A derivation is data: steps that hold real equations, each with its reason."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from typing import Literal, TypeVar, cast

import sympy
from sympy.logic.boolalg import Boolean

from symdp.errors import LimitError, SymdpError
from symdp.model.labels import State
from symdp.model.mdp import MDP, Number
from symdp.present.parts.abridging import affordable, omitted
from symdp.present.parts.values import approximated
from symdp.present.working.decimals import ROUNDED_ONCE, Decimals
from symdp.present.working.notation import Notation, notation_of
from symdp.present.working.restyle import Restyler
from symdp.typeset.display import Displayable, JsonObject, Presenter, data, report
from symdp.typeset.document.blocks import Block, Equations, Heading, Paragraph, Report, plain_text
from symdp.typeset.document.style import Style
from symdp.typeset.formula.compound import Relation
from symdp.typeset.formula.from_sympy import formula_source
from symdp.typeset.formula.printers import ASCII, LATEX, UNICODE

_F = TypeVar("_F")
_P = TypeVar("_P", bound="Step | Block")

Detail = Literal["brief", "normal", "full"]
TableForm = bool | Literal["compact"]

_DETAILS = ("brief", "normal", "full")
_DIGITS_WITH_DECIMALS = 3
_MOST_PLACES = 100


@dataclass(frozen=True, repr=False)
class Step:
    """One move of a derivation. ``lines`` are its equations as written, and ``words`` introduce them.

    They hold where the derivation's conditions and ``where`` do. A ``general`` step is about any model, so it has
    no ``equations`` to check. ``reasons`` has one for each line, or none, and ``after`` is shown below the lines.
    """

    words: Paragraph
    lines: tuple[Relation, ...]
    final: bool = False  # whether the lines state results, which may have decimals beside them
    where: Boolean = field(default=sympy.true, kw_only=True)
    boxed: bool = field(default=False, kw_only=True)
    general: bool = field(default=False, kw_only=True)
    reasons: tuple[str, ...] = field(default=(), kw_only=True)
    after: tuple[Block, ...] = field(default=(), kw_only=True)

    @property
    def reason(self) -> str:
        """Why the equations hold."""
        return plain_text(self.words.parts)

    @property
    def equations(self) -> tuple[Boolean, ...]:
        """Each equality and inequality that is printed, unevaluated, in unknowns such as v(high) and q(high, wait)."""
        return () if self.general else tuple(claim for line in self.lines for claim in line.claims)

    def __repr__(self) -> str:
        return f"<Step: {self.reason}>"


def followed_by(steps: list[Step], *blocks: Block) -> list[Step]:
    """Return the steps with some blocks below the last."""
    return [*steps[:-1], *(replace(last, after=(*last.after, *blocks)) for last in steps[-1:])]


def staged(stage: str, parts: Sequence[_P]) -> list[_P]:
    """Return steps or blocks as a stage of the argument, such as "sweep 2", after which its slides are named."""
    first: object = parts[0] if parts else None
    if isinstance(first, Step):
        first = replace(first, words=replace(first.words, stage=stage))
    elif isinstance(first, Paragraph):
        first = replace(first, stage=stage)
    return [cast("_P", first), *parts[1:]] if parts else []


@dataclass(frozen=True, repr=False)
class Derivation(Displayable):
    """The working that leads to a result. It holds wherever ``conditions`` do."""

    title: str
    steps: tuple[Step, ...]
    conditions: Boolean = sympy.true
    opening: tuple[Block, ...] = field(default=(), kw_only=True)
    closing: tuple[Block, ...] = field(default=(), kw_only=True)
    digits: int | None = field(default=None, kw_only=True)

    def __repr__(self) -> str:
        return f"<Derivation in {len(self.steps)} steps: {self.title}>"


def derivation_of(
    title: str, conditions: Boolean, opening: Iterable[Block], steps: Iterable[Step], closing: Iterable[Block] = ()
) -> Derivation:
    """Return the derivation with these parts, in the order in which they are read."""
    return Derivation(title, tuple(steps), conditions, opening=tuple(opening), closing=tuple(closing))


@dataclass(frozen=True)
class Options:
    """The arguments of ``derive``, checked. With ``rounded``, ``digits`` is the same and ``decimals`` is false."""

    detail: Detail
    notation: Notation
    decimals: bool
    digits: int | None
    rounded: int | None
    table: TableForm
    q: bool
    state: State | None
    values: Mapping[State, Number] | None


worked = Presenter[Options, Derivation](
    "derive: expected a result that has a derivation, such as evaluate(mdp, policy)", suffix="_derivation"
)

_SPECIAL_OPTIONS = ("q", "state", "values")
_accepted: dict[object, tuple[str, ...]] = {}


def accepts(*options: str) -> Callable[[_F], _F]:
    """Declare which of the options q, state and values a derivation heeds. ``derive`` refuses the others."""

    def declare(function: _F) -> _F:
        _accepted[function] = options
        return function

    return declare


def derive(
    result: object,
    *,
    detail: Detail = "normal",
    notation: Notation | str | None = None,
    decimals: bool = False,
    digits: int | None = None,
    rounded: int | None = None,
    table: TableForm = True,
    q: bool = False,
    state: State | None = None,
    values: Mapping[State, Number] | None = None,
) -> Derivation:
    """Return the working that leads to a result, step by step.

    Parameters
    ----------
    result : object
        The result of a question, or the name of a derivation that holds for every model: "return", "bellman_v",
        "bellman_q", "v_from_q", "q_from_v", "optimal_v" or "optimal_q".
    detail : {"brief", "normal", "full"}
        How much of the working to show.
    notation : Notation or str, optional
        The symbols to use, or the name of a preset. By default they are Sutton and Barto's.
    decimals : bool
        Write 0.9 for 9/10, in every line whose fractions all have short exact decimals.
    digits : int, optional
        Put decimals of this many places beside the results.
    rounded : int, optional
        Write every line in decimals of this many places, with ≈ wherever one is rounded. Each is rounded once, from
        its exact value. The model's own decimals, short coefficients and conditions on symbols stay exact.
    table : bool or "compact"
        Show the model's transitions, if they are few: in a table, or as the matrices r(s, a) and P^a.
    q : bool
        Go on to the action values.
    state : hashable, optional
        Show this state's backup alone.
    values : mapping, optional
        With ``state``, the table of values to back up from, in place of the true ones.

    Returns
    -------
    Derivation
        Its ``steps`` hold the equations. It prints as text, shows as maths in a notebook, and goes to ``latex``.

    Examples
    --------
    >>> import symdp
    >>> values = symdp.evaluate(symdp.catalog.load("left_right"), "right")
    >>> derive(values).steps[0].reason
    'Put in the probabilities and rewards of each state:'
    >>> values = symdp.evaluate(symdp.catalog.load("left_right"), "right", gamma="0.9")
    >>> "v_π(top) ≈ 9.47" in str(derive(values, rounded=2))
    True
    """
    if detail not in _DETAILS:
        raise SymdpError(f"derive: detail is one of {', '.join(_DETAILS)}, not {detail!r}")
    if not isinstance(decimals, bool):
        raise SymdpError(f"derive: decimals is True or False, not {decimals!r}; digits sets the number of places")
    if values is not None and state is None:
        raise SymdpError("derive: values are for the backup of one state, so name the state too")
    if table not in (True, False, "compact"):
        raise SymdpError(f"derive: table is True, False or 'compact', not {table!r:.60}")
    if rounded is not None and (type(rounded) is not int or not 0 <= rounded <= _MOST_PLACES):
        raise LimitError(f"rounded: expected a number of decimal places from 0 to {_MOST_PLACES}, not {rounded!r:.60}")
    if rounded is not None and digits is not None:
        raise SymdpError("derive: rounded writes only decimals, and digits puts them beside fractions; choose one")
    decimals = decimals and rounded is None
    digits = Style(digits=_DIGITS_WITH_DECIMALS if decimals and digits is None else digits).digits
    places = digits if rounded is None else rounded
    options = Options(detail, notation_of(notation), decimals, places, rounded, table, q, state, values)
    if isinstance(result, str):
        import symdp.present.working.general  # noqa: F401 (registers the derivations that go by name)
    work = worked.function_for(result)
    for option in _SPECIAL_OPTIONS:
        given = getattr(options, option)
        if given is not None and given is not False and option not in _accepted.get(work, ()):
            raise SymdpError(f"derive: {option} does not apply to this kind of result")
    derivation = replace(work(result, options), digits=digits)
    model = getattr(result, "mdp", result)
    if options.notation != Notation():
        derivation = _rewritten(derivation, Restyler(options.notation, getattr(model, "gamma", None)).block)
    if decimals or rounded is not None:
        writer = Decimals(rounded, cache(lambda: _given_numbers(model)))
        derivation = _rewritten(derivation, writer.block)
        if writer.roundings:
            derivation = replace(derivation, closing=(*derivation.closing, ROUNDED_ONCE))
    return replace(derivation, steps=_without_repeats(derivation.steps))


def _given_numbers(model: object) -> set[sympy.Expr]:
    """Return the sizes of the numbers that a reader was given, in a model or as a list of rewards."""
    numbers = [getattr(model, "gamma", None)]
    if isinstance(model, MDP):
        numbers += chain.from_iterable(model._numbers)
    else:
        numbers += [*getattr(model, "rewards", ()), *getattr(model, "repeat", ())]
    return {abs(number) for number in numbers if isinstance(number, sympy.Rational)}


def _rewritten(derivation: Derivation, rewrite: Callable[[Block], Block]) -> Derivation:
    def blocks(some: Iterable[Block]) -> tuple[Block, ...]:
        return tuple(map(rewrite, some))

    def step(old: Step) -> Step:
        words, shown = cast("tuple[Paragraph, Equations]", blocks([old.words, Equations(old.lines)]))
        return replace(old, words=words, lines=cast("tuple[Relation, ...]", shown.lines), after=blocks(old.after))

    steps = tuple(map(step, derivation.steps))
    return replace(derivation, steps=steps, opening=blocks(derivation.opening), closing=blocks(derivation.closing))


def _without_repeats(steps: Iterable[Step]) -> tuple[Step, ...]:
    """Fold a step that only says again what the one before has found into that one, which takes its box."""

    def findings(step: Step) -> set[tuple[str, ...]]:
        return {tuple(UNICODE.write(line.sides[k]) for k in (0, -1)) for line in step.lines}

    def sides(step: Step) -> set[str]:
        return {UNICODE.write(side) for line in step.lines for side in line.sides}

    def repeats(step: Step, last: Step) -> bool:
        updates = any("<-" in line.operators for line in last.lines)  # which later ones may overwrite
        said = findings(step) <= findings(last) and sides(step) <= sides(last)
        return step.where == last.where and not updates and said

    kept: list[Step] = []
    for step in steps:
        if kept and step.lines and repeats(step, last := kept[-1]):
            after = (*last.after, *(block for block in step.after if block not in last.after))
            kept[-1] = replace(last, final=last.final or step.final, boxed=last.boxed or step.boxed, after=after)
        else:
            kept.append(step)
    return tuple(kept)


def _lines(step: Step, derivation: Derivation, style: Style) -> list[Relation]:
    lines = list(step.lines) if step.general else affordable(step.lines, style)
    near = Style(digits=derivation.digits) if style.digits is None else style
    return [approximated(line, near) for line in lines] if step.final else lines


@report.register
def _report(derivation: Derivation, style: Style) -> Report:
    blocks: list[Block] = [Heading(derivation.title), *derivation.opening]
    for step in derivation.steps:
        lines = _lines(step, derivation, style)
        blocks.append(step.words)
        if lines:
            blocks.append(Equations(tuple(lines), step.reasons[: len(lines)], step.boxed))
        blocks += [*omitted(len(step.lines), len(lines), "equation"), *step.after]
    return Report((*blocks, *derivation.closing))


@data.register
def _data(derivation: Derivation, style: Style) -> JsonObject:
    def entry(step: Step) -> JsonObject:
        lines = _lines(step, derivation, style)
        return {
            "reason": step.reason,
            "equations": [ASCII.write(line) for line in lines],
            "latex": [LATEX.write(line) for line in lines],
            "reasons": list(step.reasons),
            "where": formula_source(step.where),
        }

    steps = list(map(entry, derivation.steps))
    return {"title": derivation.title, "steps": steps, "conditions": formula_source(derivation.conditions)}
