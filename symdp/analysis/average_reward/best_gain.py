"""The best reward per step: at a point, along one parameter, and over several (Puterman, section 9.2).

Howard's policy iteration finds it, in models with any number of closed classes.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from time import monotonic

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.building import conjunction, piecewise
from symdp.algebra.numbers.field import Point, normal, sign
from symdp.algebra.signs.bounds import Bounds
from symdp.algebra.signs.conditions import any_of, has_sign, negation
from symdp.algebra.signs.domain import Domain
from symdp.algebra.signs.line import runs_where, span
from symdp.algebra.signs.readable import readable
from symdp.analysis.arguments import with_all_transitions
from symdp.analysis.average_reward.equations import (
    GainPolicy,
    by_state,
    gains,
    greedy,
    leads,
    relative_values,
    require_best,
    without_discount,
)
from symdp.analysis.average_reward.gain_and_bias import long_run
from symdp.analysis.end_components import closed_classes
from symdp.analysis.result import Actions, ControlResult, Cover, Values
from symdp.analysis.solver.cells import CellSolver, Solution
from symdp.analysis.solver.continuation import Continuation, Stretch, same_values, widest
from symdp.analysis.solver.cover import SECONDS, deadline_after, needed, solutions_over
from symdp.analysis.solver.improvement import Choice, Improved, chain_of
from symdp.errors import SymdpError, UndecidedError
from symdp.model.labels import LabelMap, LazyMap, State
from symdp.model.policy import Policy
from symdp.model.question import Question
from symdp.wording import names


@dataclass(frozen=True)
class BestGain(GainPolicy, ControlResult):
    """The best reward per step, ``gain[s]``, and a ``policy`` that attains it, wherever ``conditions`` holds.

    Where no probability is 0, so does every choice among the ``actions[s]``. Other actions may too, in states that
    are left for good.
    """

    conditions: Boolean

    @cached_property
    def bias(self) -> Values:
        """The bias of ``policy``. For the best bias among the policies of this gain, see ``blackwell``."""
        return long_run(self.mdp, self.policy).bias


@dataclass(frozen=True)
class GainPiece(GainPolicy):
    """An ``interval`` on which the best gain is ``gain``, and ``policy`` attains it. ``witness`` is a number in it.

    ``condition`` is the interval as inequalities.
    """

    witness: sympy.Expr = field(repr=False)
    condition: Boolean
    _bounds: Bounds = field(repr=False)

    @property
    def interval(self) -> sympy.Set:
        return self._bounds.to_sympy()


@dataclass(frozen=True)
class PiecewiseGain(ControlResult):
    """The best gain over one ``parameter``: ``pieces`` that partition its range (``conditions``), in ascending order.

    The ``breakpoints`` are where, inside the range, the best gain changes its formula. Each belongs to the piece
    below it, if that one's formula and policy are right there.
    """

    parameter: sympy.Symbol
    breakpoints: tuple[sympy.Expr, ...]
    pieces: tuple[GainPiece, ...]
    conditions: Boolean

    @cached_property
    def gain(self) -> Values:
        """The best gain from each state, as a Piecewise over the range."""

        def cases(state: State) -> sympy.Expr:
            runs = groupby(self.pieces, lambda piece: piece.gain[state])
            return piecewise((gain, sympy.Or(*(piece.condition for piece in run))) for gain, run in runs)

        return LazyMap(((state, state) for state in self.mdp.states), cases)


@dataclass(frozen=True)
class GainRegion(GainPolicy):
    """The best gain is ``gain``, and ``policy`` attains it, wherever ``condition`` holds, as it does at ``witness``."""

    condition: Boolean
    witness: Point


@dataclass(frozen=True)
class GainRegions(Cover[GainRegion]):
    """A sequence of regions, proved to cover the range ``conditions`` except where ``undecided`` holds."""


class _GainSolution(Solution):
    """A solution whose values are the gains."""

    def _optimum(self, hint: Choice) -> Improved:
        tables, recorder, choice = self.tables, self.recorder, dict(hint)
        while True:
            self.solved = relative_values(tables.field, chain_of(tables.steps, choice), len(tables.states) - 1)
            rows = leads(tables, self.solved)
            best = {i: greedy(rows[i], recorder) for i in choice}
            if not (better := {i: actions[0] for i, actions in best.items() if choice[i] not in actions}):
                break
            choice |= better
        tied = (require_best(row, choice[i], recorder) if row else () for i, row in enumerate(rows))
        return Improved(choice, self.solved.gain, [{a: rows[i][a].value for a in some} for i, some in enumerate(tied)])


class _GainSolver(CellSolver):
    solution = _GainSolution

    def lost(self, point: Point) -> set[sympy.Expr]:
        """Return the probabilities that are 0 at a point."""
        return {p for p in self.chances if sign(p.xreplace(point)) == 0}


def _found(solution: Solution) -> tuple[Policy, Values, Values, tuple[State, ...], Actions]:
    """Return the fields of a GainPolicy."""
    assert isinstance(solution, _GainSolution)
    tables, solved = solution.tables, solution.solved
    references = tuple(tables.states[i] for i in solved.references)
    return solution.policy, solution.v, by_state(tables, solved.h), references, solution.actions


def best_gain(question: Question) -> BestGain:
    """With symbols, one formula must hold wherever no probability is 0."""
    question = without_discount(question)
    found, mdp, domain = gain_regions(question, deadline_after(SECONDS)), question.mdp, question.domain
    if not found.complete:
        raise UndecidedError("the best gain was not decided in time; ask for regions, or fix some symbols")
    usual = with_all_transitions(question)
    whole = [region for region in found if len(found) == 1 or usual.implies(region.condition)]
    if not whole:
        way = "solve_over" if len(mdp.symbols) == 1 else "regions"
        raise SymdpError(
            f'the best gain changes its formula with {names(mdp.symbols)}; use {way} with criterion="average", '
            "or give values"
        )
    region, conditions = whole[0], domain.where(whole[0].condition).condition
    values = region.policy, region.gain, region.relative, region.references, region.actions
    return BestGain(mdp, found.at, found.minimize, *values, conditions)


def gain_over(question: Question, symbol: sympy.Symbol, bounds: Bounds) -> PiecewiseGain:
    """The question must be without its discount, and have no other symbol."""
    solver = _GainSolver(question.mdp, question.minimize, frozenset(question.also))

    def serves(wide: Stretch, point: Stretch) -> bool:
        """Say whether an open cell's formula and policy are right at a point beside it."""
        if not same_values(wide, point, symbol):
            return False
        tables, _ = solver.tables_at({symbol: point.sample.to_sympy()})
        usual, _ = solver.tables_at({symbol: wide.sample.to_sympy()})
        if tables is usual:
            return True
        there = gains(tables.field, tables.chain(wide.policy))
        return same_values(wide._replace(v=by_state(tables, there)), point, symbol)

    pieces: list[GainPiece] = []
    breakpoints: list[sympy.Expr] = []
    for run in runs_where(question.domain.rest, symbol, bounds):
        cells = Continuation(solver, symbol).ascending(run)
        breakpoints += (
            point.sample.to_sympy()
            for below, point, above in zip(cells, cells[1:], cells[2:], strict=False)
            if point.cell.is_point and not (below.v == above.v and same_values(below, point, symbol))
        )
        groups = [cells[:1]]
        for cell in cells[1:]:
            known = widest(groups[-1])
            if known.cell.is_point:
                joins = serves(cell, known)
            else:
                joins = serves(known, cell) if cell.cell.is_point else known.v == cell.v
            if joins:
                groups[-1].append(cell)
            else:
                groups.append([cell])
        for group in groups:
            part, known = span(group[0].cell, group[-1].cell), widest(group)
            where = known.sample.to_sympy(), conjunction(part.inequalities(symbol)), part
            pieces.append(GainPiece(*_found(known.solution), *where))
    conditions = question.domain.where(*bounds.inequalities(symbol)).condition
    settings = question.mdp, question.at, question.minimize
    return PiecewiseGain(*settings, symbol, tuple(breakpoints), tuple(pieces), conditions)


def gain_regions(question: Question, deadline: float) -> GainRegions:
    question = without_discount(question)
    domain, solver = question.domain, _GainSolver(question.mdp, question.minimize)
    cells, undecided = solutions_over(domain, solver, deadline)
    groups: list[tuple[Solution, list[Boolean], Point]] = []
    for solution, cell, point in cells:
        wider = ((known, parts) for known, parts, there in groups if solver.lost(there) <= solver.lost(point))
        parts = next((parts for known, parts in wider if _serves(known, solution, domain.where(cell))), None)
        if parts is None:
            groups.append((solution, [cell], LabelMap(point, "parameter")))
        else:
            parts.append(cell)
    found = [GainRegion(*_found(solution), _union(parts, domain, deadline), point) for solution, parts, point in groups]
    kept = needed(found, question, deadline)
    return GainRegions(question.mdp, question.at, question.minimize, domain.condition, undecided, kept)


def _union(parts: list[Boolean], domain: Domain, deadline: float) -> Boolean:
    if len(parts) == 1:
        return parts[0]
    union = any_of(parts)
    return readable(union, domain, deadline - monotonic()) if domain.may(negation(union)) else sympy.true


def _serves(known: Solution, other: Solution, cell: Domain) -> bool:
    """Say whether a known policy's formulas are right on another solution's cell, which has no more transitions."""
    tables = other.tables
    if known.tables is tables:
        return known.v == other.v
    # The formulas carry over to where transitions are lost, unless a further closed class forms.
    usual, chain = (each.chain(known.policy) for each in (known.tables, tables))
    if len({len(closed_classes([step.successors for step in each])) for each in (usual, chain)}) > 1:
        return False
    own = by_state(tables, gains(tables.field, chain))
    return not any(cell.may(has_sign(normal(own[state] - best), -1, 1)) for state, best in other.v.items())
