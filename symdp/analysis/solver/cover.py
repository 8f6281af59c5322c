"""Covering the parameters' range with cells, on each of which one answer holds."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from math import inf
from time import monotonic
from typing import Any, ClassVar, Protocol, TypeVar

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.limits import time_limit
from symdp.algebra.numbers.field import Point
from symdp.algebra.signs.conditions import all_of, negation
from symdp.algebra.signs.domain import Domain
from symdp.algebra.signs.readable import readable
from symdp.analysis.solver.cells import CellSolver, Solution
from symdp.errors import SymdpError, UndecidedError
from symdp.model.labels import LabelMap
from symdp.model.notes import log
from symdp.model.policy import Policy
from symdp.model.question import Question

_Answer = TypeVar("_Answer")

Found = tuple[_Answer, Boolean, Point]  # an answer, its cell, and the point at which it was found

SECONDS = 60.0


def deadline_after(seconds: float) -> float:
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not seconds >= 0:
        raise SymdpError(f"seconds: expected a time of 0 or more, not {seconds!r}")
    return monotonic() + seconds


def cover(
    domain: Domain, answer_near: Callable[[Point], tuple[_Answer, Boolean]], deadline: float
) -> tuple[list[Found[_Answer]], Boolean]:
    """Answer at a point that no cell holds yet, until there is proved to be none.

    Return what was found, and what is left when the time runs out (false if nothing is).
    """
    found: list[Found[_Answer]] = []
    outside: list[Boolean] = []
    try:
        with time_limit(deadline - monotonic() if domain.symbols else inf):
            for searched in (domain.interior(), domain):  # a point on an edge is often a tie, whose cell adds little
                while (point := _next_point(searched, outside, deadline)) is not None:
                    answer, cell = answer_near(point)
                    outside.append(negation(cell))
                    found.append((answer, cell, point))
                    log.info("%d regions found", len(found))
    except UndecidedError:
        return found, all_of(outside)
    return found, sympy.false


def _next_point(domain: Domain, conditions: list[Boolean], deadline: float) -> Point | None:
    if monotonic() >= deadline:
        raise UndecidedError
    return domain.point(*conditions, seconds=deadline - monotonic())


def solutions_over(domain: Domain, solver: CellSolver, deadline: float) -> tuple[list[Found[Solution]], Boolean]:
    """Return the ``cover`` by optimal solutions, with conditions that are short enough to read."""

    def answer_near(point: Point) -> tuple[Solution, Boolean]:
        solved = solver.near(point) if point else solver.at(point)
        return solved, readable(domain.novelty(solved.recorder.condition()), domain, (deadline - monotonic()) / 4)

    return cover(domain, answer_near, deadline)


class _Region(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def policy(self) -> Policy: ...
    @property
    def condition(self) -> Boolean: ...


_SomeRegion = TypeVar("_SomeRegion", bound=_Region)


def needed(regions: list[_SomeRegion], question: Question, deadline: float) -> tuple[_SomeRegion, ...]:
    """Return the regions that the others do not cover, by policy, each with a witness of its own if there was time."""
    domain, kept, ranks = question.domain, dict(enumerate(regions)), question.mdp.actions
    for k, region in enumerate(regions):
        if monotonic() < deadline:
            with suppress(UndecidedError), time_limit(deadline - monotonic()):
                alone = [region.condition, *(negation(other.condition) for j, other in kept.items() if j != k)]
                seconds = (deadline - monotonic()) / 2
                point = domain.interior().point(*alone, seconds=seconds) or domain.point(*alone, seconds=seconds)
                if point is None:
                    del kept[k]
                else:
                    kept[k] = replace(region, witness=LabelMap(point, "parameter"))
    return tuple(sorted(kept.values(), key=lambda r: [ranks[s].index(r.policy.action(s)) for s in r.policy]))
