"""Shifting, scaling and shaping the rewards, and what that does (Sutton & Barto, Exercises 3.15 and 3.16)."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from time import monotonic

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.limits import seconds_left, time_limit
from symdp.algebra.numbers.field import LIMITS, Point, normal
from symdp.algebra.signs.conditions import all_of, any_of, has_sign, negation
from symdp.algebra.signs.domain import Domain
from symdp.algebra.signs.readable import readable
from symdp.analysis.boundary import Boundary, ends_of
from symdp.analysis.evaluation.values import Evaluation, evaluate
from symdp.analysis.optimality.optimal_values import Optimum, solve
from symdp.analysis.result import Result, Values
from symdp.analysis.solver.cells import CellSolver, Solution
from symdp.analysis.solver.cover import cover, deadline_after
from symdp.analysis.solver.total_reward import order, q_total
from symdp.analysis.structure import structure
from symdp.errors import Fault, ModelError, UndecidedError
from symdp.model import ranges
from symdp.model.building.variants import declaring, repaid, state_table, validator_for
from symdp.model.labels import ByLabel, LabelMap, LazyMap, State
from symdp.model.mdp import MDP, Number, PolicyLike
from symdp.model.policy import Policy
from symdp.model.processes import MRP
from symdp.model.question import At, Question, instantiate
from symdp.model.validation import listed

SECONDS = 20.0


@dataclass(frozen=True)
class RewardChange(Result):
    """``changed`` is ``mdp`` with each reward r replaced by scale · r + add + γ Φ(s') - Φ(s), for Φ = ``potential``.

    The values compared are those of ``policy``, or the optimal ones if that is None.
    """

    mdp: MDP
    changed: MDP
    policy: Policy | None = field(repr=False)
    at: Point
    add: sympy.Expr
    scale: sympy.Expr
    potential: Values = field(repr=False)
    minimize: bool
    _seconds: float = field(repr=False, compare=False)

    def _values(self, mdp: MDP) -> Evaluation | Optimum:
        return solve(mdp, minimize=self.minimize) if self.policy is None else evaluate(mdp, self.policy)

    @cached_property
    def before(self) -> Evaluation | Optimum:
        """The result of ``evaluate``, or without a policy of ``solve``, for the original model."""
        return self._values(self.mdp)

    @cached_property
    def after(self) -> Evaluation | Optimum:
        """The same for the changed model."""
        return self._values(self.changed)

    @cached_property
    def offset(self) -> Values | None:
        """The b with v'(s) = scale · v(s) + b(s) for every policy at once, or None if the change assures none."""
        mdp = self.mdp
        if self.add != 0 and (mdp.terminal or mdp.gamma == 1):
            return None
        shaped = any(value != 0 for value in self.potential.values())
        if mdp.gamma == 1 and (shaped or not self._positive_scale) and not self._always_ends():
            return None
        shift = self.add and self.add / (1 - mdp.gamma)
        return LazyMap(self.potential.items(), lambda value: normal(shift - value))

    def _always_ends(self) -> bool:
        """Say whether every policy, from every state and at all parameter values, ends where the potential is 0."""
        found = structure(self.mdp._changed(start=None))
        ends = ends_of(Boundary(instantiate(self.mdp)).support())
        level = all(self.potential[self.mdp.states[i]] == 0 for i in ends)
        return level and found.every_policy_ends and not found.exceptions

    @cached_property
    def difference(self) -> Values:
        """v'(s) - v(s)."""
        if self.offset is not None and self.scale == 1 and self.mdp.gamma != 1:
            return self.offset
        before, after = self.before.v, self.after.v

        def gap(state: State) -> sympy.Expr:
            unbounded = any(v[state].has(*LIMITS) for v in (before, after))
            return after[state] - before[state] if unbounded else normal(after[state] - before[state])

        return LazyMap(((state, state) for state in self.mdp.states), gap)

    @cached_property
    def _domain(self) -> Domain:
        """Where the symbols of both models and of the change range."""
        first, second = (Question(mdp, (), self.at).domain for mdp in (self.mdp, self.changed))
        own = {symbol for value in (self.add, self.scale, *self.potential.values()) for symbol in value.free_symbols}
        stated = [part for part in self.mdp._conditions if part.free_symbols & own]
        return Domain((*first.symbols, *second.symbols, *own), [*first.conditions, *second.conditions, *stated])

    @cached_property
    def _positive_scale(self) -> bool:
        return self._domain.signs(self.scale) == {1}

    @cached_property
    def conditions(self) -> Boolean:
        """Where the results hold: the parameters' range, less any values at which a policy's formulas fail."""
        evaluated = () if self.policy is None else (self.before.conditions, self.after.conditions)
        return self._domain.where(*evaluated).condition

    @cached_property
    def keeps_optimal_actions(self) -> Boolean:
        """True if every state keeps its set of optimal actions, false if not, or else the condition for it.

        Raises UndecidedError if that is not settled in the seconds allowed.
        """
        unforced = any(len(actions) > 1 for actions in self.mdp.actions.values())
        if not unforced or (self.offset is not None and self._positive_scale):
            return sympy.true
        sure = sympy.false if self.offset is None else has_sign(self.scale, 1)
        rest = self._domain.where(negation(sure))
        old, new = (CellSolver(mdp, self.minimize) for mdp in (self.mdp, self.changed))
        deadline = deadline_after(self._seconds)
        cells, undecided = cover(rest, lambda point: _kept_near(old, new, point), deadline)
        if undecided is not sympy.false:
            raise UndecidedError(
                "whether the optimal actions stay the same was not decided in time; "
                "allow more seconds, or fix some symbols"
            )
        condition = any_of(all_of([cell, kept]) for kept, cell, _ in cells)
        with time_limit(deadline - monotonic()):
            if not rest.may(negation(condition), seconds=seconds_left() / 3):
                return sympy.true
            possible = rest.may(condition, seconds=seconds_left() / 2)
            condition = readable(condition, rest, seconds_left()) if possible else sympy.false
        return any_of([condition, sure]) if self._domain.may(sure) else condition


def _optimal_pairs(solved: Solution) -> list[bool]:
    """Say of each state-action pair whether it is optimal. The recorder notes what that rests on."""
    tables, values = solved.tables, solved.values
    pairs = ((step, value) for row, value in zip(tables.steps, values, strict=True) for step in row.values())
    return [order(q_total(tables, step, values), value, solved.recorder) == 0 for step, value in pairs]


def _kept_near(old: CellSolver, new: CellSolver, point: Point) -> tuple[Boolean, Boolean]:
    """Return the condition that both models have the same optimal actions, and a cell on which it is the condition."""
    before = old.near(point)
    optimal = _optimal_pairs(before)
    if old.mdp.gamma == 1:
        after = new.near(point)
        kept = sympy.S(optimal == _optimal_pairs(after))
        return kept, all_of([before.recorder.condition(), after.recorder.condition()])
    # The old policy's new values must tie with every old optimal action and beat every other: no need to solve again.
    tables, _ = new.tables_at(point)
    values = tables.values(tables.chain(before.policy))
    gaps = (tables.backup(step, values) - values[i] for i, row in enumerate(tables.steps) for step in row.values())
    tests = (has_sign(tables.field.to_sympy(gap), 0 if tied else -1) for gap, tied in zip(gaps, optimal, strict=True))
    return all_of(tests), before.recorder.condition()


def change_rewards(
    mdp: MDP,
    policy: PolicyLike = None,
    *,
    add: Number = 0,
    scale: Number = 1,
    potential: ByLabel[Number] | None = None,
    assume: ranges.Assumptions = (),
    at: At = None,
    gamma: Number | None = None,
    minimize: bool | None = None,
    seconds: float = SECONDS,
) -> RewardChange:
    """Replace each reward r by scale · r + add + γ Φ(s') - Φ(s), and compare values and optimal actions.

    Parameters
    ----------
    mdp : MDP
        The model.
    policy : str, mapping or Policy, optional
        The policy whose values are compared. With none, the optimal ones are.
    add, scale : number or formula, optional
        The shift and the factor. Nothing is paid after an episode ends.
    potential : mapping, optional
        Φ, which is 0 in terminal states and in those that it omits.
    assume : inequalities, optional
        Limits on new symbols, which otherwise range over all numbers.
    at, gamma : optional
        Values for some of the parameters, and for the discount.
    minimize : bool, optional
        Read the rewards as costs. By default the model's objective decides.
    seconds : float, optional
        The time allowed for proofs.

    Returns
    -------
    RewardChange
        The ``changed`` model, ``difference[s]`` and ``keeps_optimal_actions``.

    Examples
    --------
    >>> loop = MDP([("s", "stay", "s", 1, 1), ("s", "rest", "s", 1, 0)])
    >>> change_rewards(loop, add="c").difference["s"]
    c/(1 - gamma)
    >>> maze = MDP([("s", "exit", "end", 1, 1), ("s", "linger", "s", 1, 0)], terminal=["end"], gamma="1/2")
    >>> change_rewards(maze, add="c").keeps_optimal_actions
    c < 1
    """
    deadline_after(seconds)
    policies = instantiate(mdp, *([policy] if policy is not None or isinstance(mdp, MRP) else [])).policies
    validator = validator_for(mdp, [add, scale, potential, listed(assume), policies])
    terms = {"add": validator.number(add, "add", "", ()), "scale": validator.number(scale, "scale", "", ())}
    heights = state_table(validator, mdp, potential, "potential")
    assumed = ranges.read_assumptions(validator, assume)
    validator.finish()

    # While the question is asked every symbol is declared, so that `at` can set the new ones too.
    wider = declaring(mdp._changed(parameters=mdp.parameters or {}, assume=(*mdp.assume, *assumed)), validator)
    if not Domain((), [*wider._conditions, *ranges.discounting(mdp.gamma)]).may():
        raise ModelError(Fault("assume", "no values satisfy the ranges and assumptions together"))
    question = instantiate(wider, *policies, at=at, gamma=gamma, minimize=minimize)
    model = question.mdp._changed(parameters=None) if mdp.parameters is None else question.mdp

    def settled(value: sympy.Expr | None, place: str) -> sympy.Expr:
        return normal(validator.number(value and value.xreplace(dict(question.at)), place, "", ()) or sympy.S.Zero)

    shift, factor = (settled(value, name) for name, value in terms.items())
    phi = {state: settled(heights.get(state, sympy.S.Zero), f"potential, state {state!r}") for state in model.states}
    for state in (state for state in model.terminal if phi[state] != 0):
        validator.fault(f"potential, state {state!r}", "it must be 0 in a terminal state, which is worth 0")
    validator.finish()

    paid = cache(lambda r, here, there: normal(factor * r + shift + model.gamma * there - here))
    changed = repaid(model, lambda state, outcome: paid(outcome.reward, phi[state], phi[outcome.next_state]))
    followed = (*question.policies, None)[0]
    return RewardChange(model, changed, followed, question.at, shift, factor, LabelMap(phi), question.minimize, seconds)
