"""v* as a piecewise rational function of one parameter."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, overload

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.collector import collector_paused
from symdp.algebra.numbers.building import conjunction, piecewise
from symdp.algebra.signs.bounds import Bounds
from symdp.algebra.signs.domain import Domain
from symdp.algebra.signs.line import runs_where, span
from symdp.analysis.arguments import is_average
from symdp.analysis.average_reward.best_gain import PiecewiseGain, gain_over
from symdp.analysis.average_reward.equations import without_discount
from symdp.analysis.result import Actions, ControlResult, Values, infinite_total
from symdp.analysis.solver.cells import CellSolver
from symdp.analysis.solver.continuation import Continuation, Stretch, same_values, widest
from symdp.errors import SymdpError
from symdp.model.labels import LazyMap, State, unknown
from symdp.model.mdp import MDP, Number
from symdp.model.policy import Policy
from symdp.model.question import At, Question, instantiate
from symdp.model.ranges import read_bounds
from symdp.model.validation import name_of
from symdp.typeset.formula.from_sympy import formula_text


@dataclass(frozen=True)
class Piece:
    """An ``interval`` (a FiniteSet, if it is one point) on which v* is ``v`` and the optimal actions are ``actions``.

    ``condition`` is the interval as inequalities. ``policy`` attains v* at ``witness``, a number in the interval,
    and all over the interval if γ < 1.
    """

    actions: Actions
    v: Values
    policy: Policy
    witness: sympy.Expr
    _parameter: sympy.Symbol
    _bounds: Bounds

    @cached_property
    def interval(self) -> sympy.Set:
        return self._bounds.to_sympy()

    @cached_property
    def condition(self) -> Boolean:
        return conjunction(self._bounds.inequalities(self._parameter))

    def __repr__(self) -> str:
        return f"Piece(interval={self.interval}, actions={self.actions})"


@dataclass(frozen=True)
class PiecewiseOptimum(ControlResult):
    """The optimum over one ``parameter``: ``pieces`` that partition its range (``conditions``), in ascending order.

    A breakpoint is a point inside the range where the optimal actions are not the same as on both sides.
    """

    parameter: sympy.Symbol
    breakpoints: tuple[sympy.Expr, ...]
    pieces: tuple[Piece, ...]
    conditions: Boolean

    @cached_property
    def v(self) -> Values:
        """v* of each state, as a Piecewise over the range."""
        return LazyMap(((state, state) for state in self.mdp.states), self._piecewise)

    @property
    def notes(self) -> tuple[str, ...]:
        return infinite_total(self.mdp, (piece.v for piece in self.pieces), self.minimize)

    def _follows_on(self, k: int) -> bool:
        return self.pieces[k - 1]._bounds.touches(self.pieces[k]._bounds)

    def _formula_on(self, k: int, state: State) -> sympy.Expr:
        """Return v* on the k-th piece. With γ < 1 it is continuous, so a one-point piece gets a neighbour's formula."""
        piece = self.pieces[k]
        if self.mdp.gamma != 1 and piece._bounds.low == piece._bounds.high:
            if k > 0 and self._follows_on(k):
                return self.pieces[k - 1].v[state]
            if k + 1 < len(self.pieces) and self._follows_on(k + 1):
                return self.pieces[k + 1].v[state]
        return piece.v[state]

    @collector_paused()
    def _piecewise(self, state: State) -> sympy.Expr:
        runs: list[tuple[sympy.Expr, int, int]] = []  # a formula, with its first and last piece
        for k in range(len(self.pieces)):
            formula = self._formula_on(k, state)
            joins = runs and self._follows_on(k) and (runs[-1][0] is formula or runs[-1][0] == formula)
            runs.append((formula, runs.pop()[1] if joins else k, k))
        return piecewise((formula, self._span(first, last)) for formula, first, last in runs)

    def _span(self, first: int, last: int) -> Boolean:
        if (first, last) not in self._spans:
            end = self.pieces[last]._bounds
            bounds = self.pieces[first]._bounds._replace(high=end.high, high_open=end.high_open)
            self._spans[first, last] = conjunction(bounds.inequalities(self.parameter))
        return self._spans[first, last]

    @cached_property
    def _spans(self) -> dict[tuple[int, int], Boolean]:
        return {}


def varying(mdp: MDP, question: Question, parameter: object) -> tuple[Question, sympy.Symbol]:
    """Return the symbol of that name, which must be the only one left, and the question with it in its domain."""
    symbols = {name_of(symbol): symbol for symbol in question.domain.symbols}
    name = name_of(parameter)
    if name not in symbols:
        if name in map(name_of, question.at):
            raise SymdpError(f"{name} cannot both vary and be given a value")
        if name not in mdp._known_symbols:
            known = symbols | mdp._known_symbols
            raise SymdpError(unknown("parameter", name, known) + ("" if known else "; the model has none"))
        # Nothing depends on it any more, but it keeps its range.
        symbol = symbols[name] = mdp._known_symbols[name]
        bounds = Domain([symbol], mdp._conditions).box[symbol]
        kept = question.mdp._changed(assume=(*question.mdp.assume, *bounds.inequalities(symbol)))
        question = replace(question, mdp=kept, also=(symbol,))
    if others := [other for other in symbols if other != name]:
        raise SymdpError(f"give {', '.join(others)} a value too, so that only {name} varies; or ask for regions")
    return question, symbols[name]


def range_of(question: Question, symbol: sympy.Symbol, between: object) -> Bounds:
    """Return the part of a symbol's interval that is ``between`` two numbers."""
    try:
        bounds = question.domain.box[symbol].meet(read_bounds(between))
    except SymdpError as error:
        raise SymdpError(f"between: {error}") from None
    if bounds.is_empty() or not any(runs_where(question.domain.rest, symbol, bounds)):
        raise SymdpError(f"between: this is outside the model's range, {formula_text(question.domain.condition)}")
    return bounds


@overload
def solve_over(
    mdp: MDP,
    parameter: str | sympy.Symbol,
    *,
    between: object = ...,
    at: At = ...,
    gamma: Number | None = ...,
    minimize: bool | None = ...,
    criterion: Literal["discounted"] = ...,
) -> PiecewiseOptimum: ...
@overload
def solve_over(
    mdp: MDP,
    parameter: str | sympy.Symbol,
    *,
    between: object = ...,
    at: At = ...,
    gamma: Number | None = ...,
    minimize: bool | None = ...,
    criterion: Literal["average"],
) -> PiecewiseGain: ...
def solve_over(
    mdp: MDP,
    parameter: str | sympy.Symbol,
    *,
    between: object = None,
    at: At = None,
    gamma: Number | None = None,
    minimize: bool | None = None,
    criterion: str = "discounted",
) -> PiecewiseOptimum | PiecewiseGain:
    """Return v* and all optimal actions for every value of one parameter.

    Parameters
    ----------
    mdp : MDP
        The model.
    parameter : str or Symbol
        The symbol that varies. All others must have values.
    between : pair or str, optional
        A narrower range: two numbers, ends included, or an interval such as "(0, 1]".
    at, gamma : optional
        Values for some of the parameters, and for the discount.
    minimize : bool, optional
        Read the rewards as costs. By default the model's objective decides.
    criterion : {"discounted", "average"}, optional
        With "average", the reward per step in the long run counts, and the discount plays no part.

    Returns
    -------
    PiecewiseOptimum
        The ``breakpoints``, the ``pieces`` between them, and ``v[s]`` as a Piecewise.
    PiecewiseGain
        For the average: the same with ``gain[s]``. A breakpoint is where the best gain changes its formula.

    Examples
    --------
    >>> mdp = MDP([("s", "now", "end", 1, 2), ("s", "wait", "s", 1, 1)], terminal=["end"])
    >>> result = solve_over(mdp, "gamma")
    >>> result.breakpoints, [piece.actions["s"] for piece in result.pieces]
    ((1/2,), [('now',), ('now', 'wait'), ('wait',)])
    """
    question = instantiate(mdp, at=at, gamma=gamma, minimize=minimize)
    if is_average(criterion):
        question, symbol = varying(mdp, without_discount(question), parameter)
        return gain_over(question, symbol, range_of(question, symbol, between))
    if name_of(parameter) == "gamma" and gamma is None and not question.domain.symbols and not mdp.gamma.free_symbols:
        # Asking for it is reason enough to free a numeric discount.
        question = instantiate(mdp, at=at, gamma=parameter, minimize=minimize)
    question, symbol = varying(mdp, question, parameter)
    bounds = range_of(question, symbol, between)
    sweep = Continuation(CellSolver(question.mdp, question.minimize, frozenset(question.also)), symbol)
    pieces: list[Piece] = []
    breakpoints: list[sympy.Expr] = []
    for run in runs_where(question.domain.rest, symbol, bounds):
        stretches = sweep.ascending(run)
        breaks = {
            k
            for k in range(1, len(stretches) - 1)
            if stretches[k].cell.is_point
            and not stretches[k - 1].actions == stretches[k].actions == stretches[k + 1].actions
        }
        groups = [[stretches[0]]]
        for k in range(1, len(stretches)):
            if k in breaks or k - 1 in breaks or not _continues(groups[-1], stretches[k], symbol, question.mdp):
                groups.append([])
            groups[-1].append(stretches[k])
        pieces += (_piece(group, symbol) for group in groups)
        breakpoints += (stretches[k].sample.to_sympy() for k in sorted(breaks))
    conditions = question.domain.where(*bounds.inequalities(symbol)).condition
    return PiecewiseOptimum(
        question.mdp, question.at, question.minimize, symbol, tuple(breakpoints), tuple(pieces), conditions
    )


def _continues(group: list[Stretch], stretch: Stretch, symbol: sympy.Symbol, mdp: MDP) -> bool:
    """Say whether a cell has the same actions and the same formulas as the ones before it."""
    known = widest(group)
    if known.actions != stretch.actions:
        return False
    return mdp.gamma != 1 or same_values(known, stretch, symbol)


def _piece(group: list[Stretch], symbol: sympy.Symbol) -> Piece:
    bounds, known = span(group[0].cell, group[-1].cell), widest(group)
    return Piece(known.actions, known.v, known.policy, known.sample.to_sympy(), symbol, bounds)
