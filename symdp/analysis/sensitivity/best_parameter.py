"""The best value of one parameter of a policy (Sutton & Barto, Example 13.1)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cmp_to_key
from typing import NamedTuple

import sympy

from symdp.algebra.numbers.field import LIMITS, Point, normal, sign
from symdp.algebra.signs.conditions import expressions_in, holds
from symdp.algebra.signs.line import Cell, cut_by, runs_where, span
from symdp.analysis.boundary import Boundary
from symdp.analysis.evaluation.values import evaluate
from symdp.analysis.optimality.over_parameter import range_of, varying
from symdp.analysis.result import PolicyResult, Values, rank
from symdp.model.labels import State
from symdp.model.mdp import MDP, Number, PolicyLike
from symdp.model.question import At, instantiate


@dataclass(frozen=True)
class BestParameter(PolicyResult):
    """The ``value`` of a ``parameter`` at which the ``objective``, v_π at the start, takes its ``best``.

    If ``attained`` is false, the best is only approached, as the parameter tends to ``value``.
    ``where`` is the set of all the values that attain it.
    """

    minimize: bool
    start: Values
    parameter: sympy.Symbol
    objective: sympy.Expr
    value: sympy.Expr
    best: sympy.Expr
    attained: bool
    where: sympy.Set


class _Candidate(NamedTuple):
    worth: sympy.Expr
    value: sympy.Expr
    where: sympy.Set  # empty for a limit


def best_parameter(
    mdp: MDP,
    policy: PolicyLike,
    parameter: str | sympy.Symbol,
    *,
    state: State = None,
    between: object = None,
    at: At = None,
    gamma: Number | None = None,
    minimize: bool | None = None,
) -> BestParameter:
    """Return the value of one parameter that maximises v_π in a state, or at the model's start.

    Parameters
    ----------
    mdp : MDP
        The model.
    policy : str, mapping or Policy
        The policy, whose probabilities may hold the parameter.
    parameter : str or Symbol
        The symbol that varies. All others must have values.
    state : optional
        Whose value counts: by default the start's, or else the first state's.
    between : pair or str, optional
        A narrower range: two numbers, ends included, or an interval such as "(0, 1]".
    at, gamma : optional
        Values for some of the parameters, and for the discount.
    minimize : bool, optional
        Read the rewards as costs. By default the model's objective decides.

    Returns
    -------
    BestParameter
        The parameter's ``value``, and the ``best`` that it gives.

    Examples
    --------
    >>> mdp = MDP([("s", "a", "end", 1, "1 - p"), ("s", "b", "end", 1, 0)], terminal=["end"], gamma=1)
    >>> result = best_parameter(mdp, {"s": {"a": "p", "b": "1 - p"}}, "p")
    >>> result.value, result.best
    (1/2, 1/4)
    """
    question = instantiate(mdp, policy, at=at, gamma=gamma, minimize=minimize)
    question, symbol = varying(mdp, question, parameter)
    model, (followed,) = question.mdp, question.policies
    start = {state: sympy.S.One} if state is not None else model.start or {model.states[0]: sympy.S.One}
    general = evaluate(model, followed).v
    objective = _weighted(start, general)

    def worth_at(value: sympy.Expr) -> sympy.Expr:
        weights = {s: normal(p.xreplace({symbol: value})) for s, p in start.items()}
        return _weighted(weights, evaluate(model, followed, at={symbol: value}).v)

    def formula_on(cell: Cell) -> sympy.Expr:
        point = {symbol: cell.sample().to_sympy()}
        return _weighted(start, {s: _branch(general[s], point) for s in start})

    # Between these cuts the graph, and so the formula, stays the same.
    cuts = [*Boundary(question).factors, *start.values()]
    cuts += (e for s in start if general[s].is_Piecewise for _, c in general[s].args for e in expressions_in(c))
    candidates: list[_Candidate] = []
    for run in runs_where(question.domain.rest, symbol, range_of(question, symbol, between)):
        for cell in cut_by(cuts, symbol, span(run[0], run[-1])):
            if cell.is_point:
                value = cell.sample().to_sympy()
                candidates.append(_Candidate(worth_at(value), value, sympy.FiniteSet(value)))
            else:
                candidates += _within(formula_on(cell), symbol, cell)

    def order(first: _Candidate, second: _Candidate) -> int:
        a, b = rank(first.worth, question.minimize), rank(second.worth, question.minimize)
        return 0 if a == b else sign(a - b)

    top = max(candidates, key=cmp_to_key(order))
    reached = [c for c in candidates if order(c, top) == 0 and c.where is not sympy.S.EmptySet]
    top, where = reached[0] if reached else top, sympy.Union(*(c.where for c in reached))
    return BestParameter(
        model,
        followed,
        question.at,
        question.minimize,
        start,
        symbol,
        objective,
        top.value,
        top.worth,
        bool(reached),
        where,
    )


def _weighted(weights: Values, v: Values) -> sympy.Expr:
    terms = [v[s] if v[s] in LIMITS else p * v[s] for s, p in weights.items() if p != 0]
    limits = [term for term in terms if term in LIMITS]
    total = sympy.Add(*(limits or terms))
    return total if limits or total.has(sympy.Piecewise) else normal(total)


def _branch(value: sympy.Expr, point: Point) -> sympy.Expr:
    return next(formula for formula, c in value.args if holds(c, point)) if value.is_Piecewise else value


def _within(formula: sympy.Expr, symbol: sympy.Symbol, cell: Cell) -> Iterator[_Candidate]:
    """Yield the stationary points of a formula in an open cell, and its limits at the ends."""
    bounds = span(cell, cell)
    if not formula.free_symbols:
        yield _Candidate(formula, cell.sample().to_sympy(), bounds.to_sympy())
        return
    slope = normal(formula.diff(symbol))
    parts = list(cut_by([slope], symbol, bounds))
    for value in (part.sample().to_sympy() for part in parts if part.is_point):
        yield _Candidate(normal(formula.xreplace({symbol: value})), value, sympy.FiniteSet(value))
    for end, part, outward in ((bounds.low, parts[0], -1), (bounds.high, parts[-1], 1)):
        heading = outward * sign(slope.xreplace({symbol: part.sample().to_sympy()}))
        yield _Candidate(_limit(formula, symbol, end, heading), end, sympy.S.EmptySet)


def _limit(formula: sympy.Expr, symbol: sympy.Symbol, end: sympy.Expr, heading: int) -> sympy.Expr:
    """Return the limit of a rational function that rises (heading 1) or falls towards an end."""
    if end in LIMITS:
        formula, end = normal(formula.xreplace({symbol: 1 / symbol})), sympy.S.Zero
    top, bottom = formula.as_numer_denom()
    while (below := normal(bottom.xreplace({symbol: end}))) == 0:
        if normal(top.xreplace({symbol: end})) != 0:
            return heading * sympy.oo
        top, bottom = top.diff(symbol), bottom.diff(symbol)
    return normal(top.xreplace({symbol: end}) / below)
