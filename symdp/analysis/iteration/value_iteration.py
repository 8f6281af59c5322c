"""Sweeps of policy evaluation and of value iteration (Sutton & Barto, sections 4.1 and 4.4)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Literal, overload

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import normal
from symdp.algebra.signs.conditions import has_sign
from symdp.algebra.signs.domain import Domain
from symdp.analysis.arguments import finite_table, is_average, read_sweeps
from symdp.analysis.average_reward.value_iteration import RelativeIteration, relative_iteration
from symdp.analysis.envelope import extremum, largest_of, options_of
from symdp.analysis.iteration.scheme import IterationScheme, SweepResult
from symdp.analysis.iteration.settling import MOST_SWEEPS, Settling, settle
from symdp.analysis.iteration.value_tables import Column
from symdp.analysis.result import Actions, ActionValues, StateTable, Values, difference, is_formula
from symdp.errors import LabelError, SymdpError
from symdp.model.labels import ByLabel, LabelMap, State, is_label, unknown
from symdp.model.mdp import MDP, Number, PolicyLike
from symdp.model.question import At, instantiate
from symdp.typeset.display import Displayable

_SWEEPS_KEPT = 4


@dataclass(frozen=True, eq=False, repr=False)
class Iterate(SweepResult, StateTable):
    """The table v_k, as a mapping from every state. ``previous`` is v_{k-1}.

    ``q[s, a]`` looks one step ahead on this table, and ``actions[s]`` is every action that is greedy for it. With
    symbols, those are the actions proved greedy throughout ``conditions``, and there may be none. ``previous_q``
    and ``previous_actions`` are the action values that the sweep to this table compared, and the best by them.
    """

    scheme: IterationScheme
    k: int
    v: Values
    q: ActionValues
    actions: Actions
    previous: Values | None
    conditions: Boolean
    previous_q: ActionValues | None = None
    previous_actions: Actions | None = None

    @property
    def _table(self) -> Values:
        return self.v

    @cached_property
    def error(self) -> Values:
        """v_k(s) - v(s), where v is v_π or v*. It holds wherever ``error_conditions`` does."""
        return _errors(self.scheme, self.v)

    @property
    def error_conditions(self) -> Boolean:
        return Domain((), [self.conditions, self.scheme.limit.conditions]).condition

    @cached_property
    def max_error(self) -> sympy.Expr:
        """The largest absolute error."""
        return _norm(self.error, Domain((), [self.error_conditions]))

    @cached_property
    def bound(self) -> sympy.Expr:
        """γ^k times the largest absolute error of v_0, which ``max_error`` never exceeds."""
        first = _norm(_errors(self.scheme, self.scheme.initial), Domain((), [self.error_conditions]))
        return self.mdp.gamma**self.k * first

    @cached_property
    def change(self) -> sympy.Expr | None:
        """ε, the largest absolute change that the last sweep made. v_0 has none."""
        if (old := self.previous) is None:
            return None
        changes = {s: new - old[s] if _is_nested([new, old[s]]) else difference(new, old[s]) for s, new in self.items()}
        return _norm(changes, Domain((), [self.conditions]))

    @property
    def stopping_bound(self) -> sympy.Expr | None:
        """What ``change`` guarantees, if γ < 1.

        In value iteration, a greedy policy for this table loses at most 2εγ/(1 - γ). In policy evaluation, the table's
        error is at most εγ/(1 - γ). Both hold for sweeps in place too.
        """
        gamma = self.mdp.gamma
        if self.change is None or gamma == 1:
            return None
        bound = (2 if self.policy is None else 1) * self.change * gamma / (1 - gamma)
        return bound if _is_nested([bound]) else normal(bound)


def _with_previous(scheme: IterationScheme) -> Iterator[tuple[int, Column, Column | None]]:
    before = None
    for k, values in enumerate(scheme.columns()):
        yield k, values, before
        before = values


def _iterate(scheme: IterationScheme, k: int, values: Column, before: Column | None) -> Iterate:
    backups = scheme.backups
    lookahead = backups.q(values), backups.actions(values)
    if before is None:
        return Iterate(scheme, k, backups.v(values), *lookahead, None, backups.domain.condition)
    compared = backups.compared(before, values, scheme.numbered_order)
    return Iterate(scheme, k, backups.v(values), *lookahead, backups.v(before), backups.domain.condition, *compared)


def _errors(scheme: IterationScheme, table: Values) -> Values:
    limit = scheme.limit.v

    def error(state: State) -> sympy.Expr:
        options = options_of(table[state]) if is_formula(limit[state]) else (sympy.S.Zero,)
        if _is_nested(options):
            return table[state] - limit[state]
        return extremum([difference(option, limit[state]) for option in options], scheme.minimize)

    return LabelMap((state, error(state)) for state in table)


def _is_nested(options: Iterable[sympy.Expr]) -> bool:
    return any(option.has(sympy.Max, sympy.Min) for option in options)


def _norm(errors: Values, domain: Domain) -> sympy.Expr:
    if not all(map(is_formula, errors.values())):
        return sympy.nan if sympy.nan in errors.values() else sympy.oo
    if any(_is_nested(options_of(error)) for error in errors.values()):
        return extremum([side for error in errors.values() for side in (error, -error)])
    flat: list[sympy.Expr] = []
    minima = []  # |max(a, b)| = max(a, b, min(-a, -b)), and likewise for a minimum
    for error in errors.values():
        options = [option * (-1 if isinstance(error, sympy.Min) else 1) for option in options_of(error)]
        flat += options if len(options) > 1 else [error, -error]
        if len(options) > 1:
            minima.append([-option for option in options])
    top = largest_of(flat, domain)
    exceeding = (some for some in minima if domain.may(*(has_sign(x - y, 1) for x in some for y in options_of(top))))
    return extremum([*options_of(top), *(extremum(some, minimize=True) for some in exceeding)])


@dataclass(frozen=True)
class Sweeps(Displayable):
    """Some iterates side by side, as in Figure 4.1. ``errors`` and ``greedy`` say what is shown beside them."""

    iterates: tuple[Iterate, ...]
    errors: bool = field(default=False, repr=False)
    greedy: bool = field(default=False, repr=False)


class Iteration(Displayable, Iterator[Iterate]):
    """The endless iterator v_0, v_1, ... Its methods count from v_0, and do not move it on."""

    def __init__(self, scheme: IterationScheme, position: int = 0) -> None:
        self.scheme, self._position = scheme, position
        self._kept: dict[int, Column] = {}
        self._rest = islice(_with_previous(scheme), position, None)

    def __next__(self) -> Iterate:
        try:
            triple = next(self._rest)
        except BaseException:  # a generator that has raised is spent, and would pass for the end of the sweeps
            self._rest = islice(_with_previous(self.scheme), self._position, None)
            raise
        self._position += 1
        return _iterate(self.scheme, *triple)

    def __reduce__(self) -> tuple[type, tuple[IterationScheme, int]]:
        return Iteration, (self.scheme, self._position)

    def __repr__(self) -> str:
        return f"<Iteration, next at v_{self._position}>"

    def after(self, sweeps: int) -> Iterate:
        """Return the table after a number of sweeps."""
        return self.table([sweeps]).iterates[0]

    def table(self, sweeps: int | Iterable[int], *, errors: bool = False, greedy: bool = False) -> Sweeps:
        """Return v_0 to v_n, or just the listed iterates, to be shown with their errors or their greedy actions."""
        wanted = read_sweeps(sweeps, bool(self.scheme.backups.tables.field.symbols))
        return Sweeps(tuple(map(self._at, sorted(wanted))), errors, greedy)

    def _at(self, k: int) -> Iterate:
        scheme = self.scheme
        if k == 0:
            return _iterate(scheme, 0, scheme.backups.first, None)
        # Nearby sweeps are often asked for next, so the last few tables are kept.
        for j in range(max(k - _SWEEPS_KEPT, 0), k + 1):
            if j not in self._kept:
                start = max((i for i in self._kept if i < j), default=0)
                self._kept[j] = scheme.swept(self._kept.get(start, scheme.backups.first), j - start)
        self._kept = {j: self._kept[j] for j in range(max(k - _SWEEPS_KEPT, 0), k + 1)}
        return _iterate(scheme, k, self._kept[k], self._kept[k - 1])

    def settling(self, most: int = MOST_SWEEPS) -> Settling:
        """Return the first sweep from which every greedy policy is optimal, with a proof in ``most`` sweeps or less."""
        return settle(self.scheme, most)


@overload
def iterate(
    mdp: MDP,
    policy: PolicyLike = ...,
    *,
    initial: ByLabel[Number] | None = ...,
    in_place: bool | Iterable[State] = ...,
    minimize: bool | None = ...,
    at: At = ...,
    gamma: Number | None = ...,
    criterion: Literal["discounted"] = ...,
) -> Iteration: ...
@overload
def iterate(
    mdp: MDP,
    policy: PolicyLike = ...,
    *,
    initial: ByLabel[Number] | None = ...,
    in_place: bool | Iterable[State] = ...,
    minimize: bool | None = ...,
    at: At = ...,
    gamma: Number | None = ...,
    criterion: Literal["average"],
    reference: State = ...,
) -> RelativeIteration: ...
def iterate(
    mdp: MDP,
    policy: PolicyLike = None,
    *,
    initial: ByLabel[Number] | None = None,
    in_place: bool | Iterable[State] = False,
    minimize: bool | None = None,
    at: At = None,
    gamma: Number | None = None,
    criterion: str = "discounted",
    reference: State = None,
) -> Iteration | RelativeIteration:
    """Return an iterator of v_0, v_1, ...: policy evaluation (eq. 4.5), or with no policy value iteration (eq. 4.10).

    A Max is kept where the symbols' ranges do not decide it.

    Parameters
    ----------
    mdp : MDP
        The model.
    policy : str, mapping or Policy, optional
        The policy to evaluate. With none, each backup takes the best action.
    initial : mapping, optional
        v_0, which is 0 where this says nothing.
    in_place : bool or list of states, optional
        Use the newest values in each backup. A list gives the order of the sweep.
    minimize : bool, optional
        Read the rewards as costs. By default the model's objective decides.
    at, gamma : optional
        Values for some of the parameters, and for the discount.
    criterion : {"discounted", "average"}, optional
        With "average", the reward per step in the long run counts: this is relative value iteration.
    reference : state, optional
        For the average, where the relative values are 0; by default, the last state.

    Returns
    -------
    Iteration
        The endless iterator, with ``after(k)``, ``table(n)`` and ``settling()``.

    Examples
    --------
    >>> mdp = MDP([("s", "now", "end", 1, 2), ("s", "wait", "s", 1, 1)], terminal=["end"])
    >>> [v["s"] for v in islice(iterate(mdp), 3)]
    [0, 2, Max(2, 2*gamma + 1)]
    >>> iterate(mdp, {"s": "wait"}, gamma=0.5).after(3).error["s"]
    -1/4
    """
    question = instantiate(mdp, *([] if policy is None else [policy]), at=at, gamma=gamma, minimize=minimize)
    table = finite_table(question, initial, "initial")
    if is_average(criterion, reference):
        return relative_iteration(question, table, reference, in_place)
    followed = None if policy is None else question.policies[0]
    return Iteration(
        IterationScheme(question.mdp, followed, question.at, table, _order(question.mdp, in_place), question.minimize)
    )


def _order(mdp: MDP, in_place: object) -> tuple[State, ...] | None:
    acting = [state for state, actions in mdp.actions.items() if actions]
    if isinstance(in_place, bool):
        return tuple(acting) if in_place else None
    if isinstance(in_place, str | set | frozenset) or not isinstance(in_place, Iterable):
        raise SymdpError(f"in_place: expected True, False or a list of the states in order, not {in_place!r:.80}")
    order = list(islice(in_place, len(mdp.states) + 1))
    seen = set()
    for state in order:
        if not is_label(state) or state not in mdp.actions:
            raise LabelError(f"in_place: {unknown('state', state, mdp.states)}")
        if state in seen:
            raise SymdpError(f"in_place: {state!r} is listed twice")
        seen.add(state)
    if missing := [state for state in acting if state not in seen]:
        raise SymdpError(f"in_place: {missing[0]!r} is missing from the order; a sweep visits every state")
    return tuple(state for state in order if mdp.actions[state])


Scheme = IterationScheme  # a former name, still in use
