"""The optimal policies over several parameters."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from time import monotonic
from typing import Literal, overload

from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import Point
from symdp.algebra.signs.conditions import any_of
from symdp.algebra.signs.readable import readable
from symdp.analysis.arguments import is_average
from symdp.analysis.average_reward.best_gain import GainRegions, gain_regions
from symdp.analysis.result import Actions, Cover, Values, infinite_total
from symdp.analysis.solver.cells import CellSolver
from symdp.analysis.solver.cover import SECONDS, deadline_after, needed, solutions_over
from symdp.model.labels import LabelMap
from symdp.model.mdp import MDP, Number
from symdp.model.notes import log
from symdp.model.policy import Policy
from symdp.model.question import At, instantiate
from symdp.typeset.display import Displayable


@dataclass(frozen=True)
class Region(Displayable):
    """A policy that is optimal, with the values ``v``, wherever ``condition`` holds within the parameters' range.

    ``witness`` is a point of the region, and ``actions`` lists the actions that are tied throughout it.
    """

    policy: Policy
    condition: Boolean
    v: Values
    witness: Point
    actions: Actions = field(repr=False)


@dataclass(frozen=True)
class Regions(Cover[Region]):
    """A sequence of regions, proved to cover the range ``conditions`` except where ``undecided`` holds."""

    @property
    def notes(self) -> tuple[str, ...]:
        return infinite_total(self.mdp, (region.v for region in self), self.minimize)

    def __iter__(self) -> Iterator[Region]:
        return iter(self._regions)


@overload
def regions(
    mdp: MDP,
    *,
    at: At = ...,
    gamma: Number | None = ...,
    minimize: bool | None = ...,
    seconds: float = ...,
    criterion: Literal["discounted"] = ...,
) -> Regions: ...
@overload
def regions(
    mdp: MDP,
    *,
    at: At = ...,
    gamma: Number | None = ...,
    minimize: bool | None = ...,
    seconds: float = ...,
    criterion: Literal["average"],
) -> GainRegions: ...
def regions(
    mdp: MDP,
    *,
    at: At = None,
    gamma: Number | None = None,
    minimize: bool | None = None,
    seconds: float = SECONDS,
    criterion: str = "discounted",
) -> Regions | GainRegions:
    """Return the policies that are optimal somewhere, each with its closed form and its condition.

    Regions overlap where policies tie; a policy that is never optimal but for such a tie is left out.

    Parameters
    ----------
    mdp : MDP
        The model.
    at, gamma : optional
        Values for some of the parameters, and for the discount.
    minimize : bool, optional
        Read the rewards as costs. By default the model's objective decides.
    seconds : float, optional
        After this time, what is not yet covered is marked undecided.
    criterion : {"discounted", "average"}, optional
        With "average", the reward per step in the long run counts, and the discount plays no part.

    Returns
    -------
    Regions
        A sequence of regions, each with a ``policy``, its ``v`` and its ``condition``.
    GainRegions
        For the average: a region for each formula of the best ``gain``.

    Examples
    --------
    >>> mdp = MDP([("s", "now", "end", 1, "a"), ("s", "wait", "s", 1, "b")], terminal=["end"])
    >>> [(region.policy.action("s"), region.condition) for region in regions(mdp)]
    [('now', b <= -a*gamma + a), ('wait', b >= -a*gamma + a)]
    """
    deadline = deadline_after(seconds)
    question = instantiate(mdp, at=at, gamma=gamma, minimize=minimize)
    if is_average(criterion):
        return gain_regions(question, deadline)
    domain = question.domain
    cells, undecided = solutions_over(domain, CellSolver(question.mdp, question.minimize), deadline)
    log.info("shortening the conditions")
    found: list[Region] = []
    for solved, cell, point in cells:
        twins = [region for region in found if region.policy == solved.policy and region.v == solved.v]
        condition = readable(any_of([cell, twins[0].condition]), domain, deadline - monotonic()) if twins else cell
        actions = {s: tuple(a for a in solved.actions[s] if all(a in t.actions[s] for t in twins)) for s in solved.v}
        witness = twins[0].witness if twins else LabelMap(point, "parameter")
        found = [region for region in found if all(region is not twin for twin in twins)]
        found.append(Region(solved.policy, condition, solved.v, witness, LabelMap(actions)))
    kept = needed(found, question, deadline)
    return Regions(question.mdp, question.at, question.minimize, domain.condition, undecided, kept)
