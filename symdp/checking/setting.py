"""What claims are checked against: a model with its values put in, and everything solved for it so far."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable, Mapping
from functools import cached_property, partial
from itertools import product
from math import prod
from typing import Any, TypeVar

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.numbers.field import Point
from symdp.algebra.signs.domain import Domain
from symdp.algebra.signs.equality import extremum
from symdp.algebra.signs.scope import Scope
from symdp.checking.quantities.labels import Labels
from symdp.checking.terms import GIVEN, OPTIMAL, Term, Truth
from symdp.errors import SymdpError
from symdp.model.labels import Action, LabelMap, State
from symdp.model.mdp import MDP, Number, PolicyLike
from symdp.model.policy import Policy, deterministic
from symdp.model.question import At, instantiate
from symdp.model.validation import name_of, symbols_within
from symdp.present.parts.policies import acting, choosing

_T = TypeVar("_T")


class Setting:
    """A model, a policy and perhaps a ``result`` about them. Whatever is asked of it is worked out once."""

    expected: Truth | None = None  # the value of a bare answer, which has no model
    domain = Domain()  # where the symbols range, if there is no model to say
    seen: Mapping[State, tuple[Action, ...]] = LabelMap({})  # the states and their actions, if there is no model
    again: Callable[[Point], Setting] | None = None  # how one without a model is made anew, with symbols set
    # The keys of slips that are known, from formulas, to be further than some margin from a value of a term
    cleared: Callable[[Term, sympy.Expr, sympy.Expr], Container[Hashable]] | None = None
    is_optimum = False  # whether a plain v(s) means v_*(s)
    is_average = False  # whether what is optimal goes by the gain

    def __init__(
        self,
        mdp: MDP | None,
        policy: Policy | None = None,
        values: Mapping[str, sympy.Expr] | None = None,
        minimize: bool = False,
        result: Any = None,
    ) -> None:
        self.model, self.policy, self.values, self.minimize, self.result = mdp, policy, values or {}, minimize, result
        self._known: dict[Hashable, Any] = {}

    @classmethod
    def of(
        cls,
        mdp: MDP,
        policy: PolicyLike = None,
        at: At = None,
        gamma: Number | None = None,
        minimize: bool | None = None,
    ) -> Setting:
        question = instantiate(mdp, *([] if policy is None else [policy]), at=at, gamma=gamma, minimize=minimize)
        values = {name_of(symbol): value for symbol, value in question.at.items()}
        return cls(question.mdp, next(iter(question.policies), None), values, question.minimize)

    @property
    def mdp(self) -> MDP:
        if self.model is None:
            raise SymdpError("this claim needs a model")
        return self.model

    @property
    def available(self) -> Mapping[State, tuple[Action, ...]]:
        """The actions of each state."""
        return self.seen or self.mdp.actions

    @cached_property
    def aliases(self) -> Mapping[str, Hashable]:
        """The model's other names for its states and actions, and the centre of its grid."""
        if self.model is None:
            return {}
        cells = self.model.cells or {}
        twice = tuple(min(axis) + max(axis) for axis in zip(*cells.values(), strict=True))
        centres = [state for state, (row, column) in cells.items() if (2 * row, 2 * column) == twice]
        return {name: state for state in centres for name in ("center", "centre")} | dict(self.model.aliases)

    def once(self, key: Hashable, compute: Callable[[], _T]) -> _T:
        """Return what ``compute`` gave, or raise what it raised, the first time that this key was asked for."""
        if key not in self._known:
            try:
                self._known[key] = compute()
            except SymdpError as error:
                self._known[key] = error
        known: _T = self._known[key]
        if isinstance(known, SymdpError):
            raise known.with_traceback(None)
        return known

    @property
    def can_be_set(self) -> bool:
        return self.again is not None or (self.model is not None and self.result is None)

    @property
    def is_general(self) -> bool:
        """Whether claims are about every model."""
        return self.model is None and self.result is None and self.expected is None

    def at(self, point: Point) -> Setting:
        """Return the setting with some of its symbols set."""

        def narrowed() -> Setting:
            if self.again is not None:
                return self.again(point)
            known = {*self.mdp._known_symbols.values(), *(self.policy.symbols if self.policy else ())}
            fixed = Setting.of(
                self.mdp, self.policy, {s: x for s, x in point.items() if s in known}, None, self.minimize
            )
            fixed.values = {name: x.xreplace(point) for name, x in self.values.items()} | dict(fixed.values)
            return fixed

        return self.once(("at", *point.items()), narrowed) if point else self

    def changed(self, key: Hashable, change: Callable[[MDP], MDP]) -> Setting:
        """Return the setting with another model in which the same policies make sense."""
        return self.once(key, lambda: Setting(change(self.mdp), self.policy, self.values, self.minimize))

    @cached_property
    def has_choices(self) -> bool:
        return self.model is not None and bool(choosing(self.model))

    def under_each_policy(self, most: int) -> dict[tuple[tuple[State, Action], ...], Setting]:
        """Return the setting under each deterministic policy, by its actions. Past ``most`` of them, return none."""
        mdp = self.mdp
        choices = [[(state, action) for action in mdp.actions[state]] for state in acting(mdp)]
        every = product(*choices) if prod(map(len, choices)) <= most else ()
        return {pairs: self.once(pairs, partial(Setting, mdp, deterministic(pairs), self.values)) for pairs in every}

    def from_actions(self, term: Term, worth: Callable[[Action], sympy.Expr], *, weighted: bool = True) -> sympy.Expr:
        """Return a v or a q from what its state's actions are worth: its own action, the best, or the policy's mean."""
        if "a" in term.quantity.letters:
            return worth(term["a"])
        if term.whose == OPTIMAL:
            return extremum(sympy.Min if self.minimize else sympy.Max, map(worth, self.mdp.actions[term["s"]]))
        choice = self.policy_of(term.whose)[term["s"]]
        return sympy.Add(*((p if weighted else 1) * worth(action) for action, p in choice.items()))

    def policy_of(self, whose: str | None) -> Policy:
        if whose in (GIVEN, None) and self.policy is not None:
            return self.policy
        return self.once(("policy", whose), lambda: self.mdp.policy(None if whose == GIVEN else whose))

    def followed(self, whose: str | None) -> Policy | None:
        return None if whose in (None, OPTIMAL) or self.model is None else self.policy_of(whose)

    def scope(self, whose: str | None = None) -> Scope:
        """Return where the symbols range: the model's, and those of a policy."""

        def ranges() -> Scope:
            policy = self.followed(whose)
            domain = self.domain if self.model is None else instantiate(self.mdp, *([policy] if policy else [])).domain
            if self.result is None:
                return Scope(domain)
            # A model's closed forms each say where they fail; other conditions are the range that was asked about
            held = getattr(self.result, "conditions", sympy.true)
            asked = [held] if self.model is None or self.is_optimum else []
            return Scope(Domain([*domain.symbols, *self._symbols_of_result()], [*domain.conditions, *asked]))

        return self.once(("scope", whose), ranges)

    def with_most_symbols(self, policies: Iterable[str | None]) -> str | None:
        """Return the policy whose scope takes in those of the others."""
        return max(policies, key=lambda whose: len(self.scope(whose).domain.symbols))

    def first_guess(self, scope: Scope) -> Point | None:
        """Return a point of a scope at which two formulas are unlikely to agree by accident."""
        return self.once(("first guess", scope), lambda: next(scope.guesses(), None))

    def _symbols_of_result(self) -> set[sympy.Symbol]:
        fields = (
            getattr(self.result, name, ())
            for name in ("conditions", "gamma", "rewards", "repeat", "features", "final", "table")
        )
        initial = getattr(getattr(self.result, "scheme", None), "initial", ())
        return set(symbols_within([*fields, initial]))

    def symbols(self, whose: str | None = None) -> dict[str, sympy.Expr]:
        """Return what each name means in an answer. One that has been set stands for its value."""

        def names() -> dict[str, sympy.Expr]:
            discount = {} if self.model is None else {"gamma": self.model.gamma}
            known = discount | dict(self.values) | {name_of(s): s for s in self.scope(whose).domain.symbols}
            for alias, label in self.aliases.items():  # r_s for r_search
                known |= {
                    f"{name.rpartition('_')[0]}_{alias}": x for name, x in known.items() if name.endswith(f"_{label}")
                } | known
            known = known | {"_".join(name): x for name, x in known.items() if len(name) == 2} | known  # p_h for ph
            return {"lambda": known["gamma"]} | known if "gamma" in known else known  # as Puterman writes it

        return self.once(("symbols", whose), names)

    def truth(self, term: Term | None) -> Truth:
        """Return a term's true value, or without one the expected value."""
        if term is None:
            assert self.expected
            return self.expected

        def computed() -> Truth:
            assert term.quantity.truth
            truth = term.quantity.truth(self, term)
            if truth.conditions is sympy.true:
                return truth
            return Truth(truth.value, self.once(("novelty", term.whose, truth.conditions), lambda: novel(truth)))

        def novel(truth: Truth) -> Boolean:
            return self.scope(term.whose).domain.novelty(truth.conditions)

        return self.once(term, computed)

    @cached_property
    def states(self) -> Labels:
        return Labels(self.available, "state", self.aliases)

    def actions(self, state: State) -> Labels:
        return self.once(("actions", state), lambda: Labels(self.available[state], "action", self.aliases))

    @cached_property
    def all_actions(self) -> Labels:
        actions = dict.fromkeys(action for each in self.available.values() for action in each)
        return Labels(actions, "action", self.aliases)

    @cached_property
    def policies(self) -> Labels:
        return Labels(dict.fromkeys([*self.mdp.policies, "uniform"]), "policy")


def rests(mdp: MDP, state: State) -> bool:
    """Say whether a state is terminal, or as good as terminal."""
    return all(s == state and r == 0 for action in mdp.actions[state] for _, s, r in mdp.outcomes(state, action))
