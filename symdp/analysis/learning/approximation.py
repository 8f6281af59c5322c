"""Linear approximation of v_π, in closed form (Sutton & Barto, sections 9.2 to 9.4)."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import sympy
from sympy.logic.boolalg import Boolean

from symdp.algebra.linear.least_norm import Vector, combination, independent, inner, solve_least_norm
from symdp.algebra.linear.solving import solve_linear
from symdp.algebra.numbers.field import factors, normal
from symdp.algebra.numbers.quotient import ONE, ZERO, Element, are_rational
from symdp.algebra.signs.conditions import all_of, has_sign
from symdp.algebra.signs.domain import Domain
from symdp.algebra.signs.hurwitz import roots_to_the_right
from symdp.algebra.signs.readable import readable
from symdp.analysis.arguments import Start, domain_with, with_start
from symdp.analysis.backup import action_value, expectation
from symdp.analysis.chains.induced_chain import InducedChain, discounted_visits, in_reach, total
from symdp.analysis.chains.on_policy import on_policy
from symdp.analysis.end_components import closed_classes
from symdp.analysis.evaluation.values import evaluate
from symdp.analysis.iteration.greedy_loss import GreedyLoss, loss_of
from symdp.analysis.learning.features import Features, read_features, read_groups, read_lambda, read_weighting
from symdp.analysis.result import PolicyResult, Values, conditions_on, difference, is_formula
from symdp.analysis.tables import Tables
from symdp.errors import LabelError, SymdpError, UndecidedError
from symdp.model.labels import ByLabel, LabelMap, LazyMap, State, unknown
from symdp.model.mdp import MDP, Number, PolicyLike
from symdp.model.policy import Policy
from symdp.model.question import At, Question, instantiate
from symdp.model.validation import name_of
from symdp.typeset.formula.from_sympy import formula_text
from symdp.wording import names

METHODS = ("td", "least_squares", "bellman_error")

MAX_FEATURES_FOR_STABILITY = 60
MAX_SYMBOLIC_FEATURES_FOR_STABILITY = 25

_SECONDS_PER_FACTOR = 2.0


@dataclass(frozen=True)
class Approximation(PolicyResult):
    """``v[s]`` is ``weights`` · ``features[s]``, where ``A`` ``weights`` = ``b``, wherever ``conditions`` holds.

    ``exact`` is v_π, ``error[s]`` is v[s] - exact[s], and ``weighting`` is μ, that of ``behaviour`` if there is one.
    ``weighted_error[s]`` is μ(s) error[s]², and their sum is ``value_error``, the mean square value error (eq. 9.1).
    ``bellman_error`` is the mean square of r + γ P v - v. If the ``rank`` of A is less than the number of features,
    the weights are those of least norm.
    """

    method: str
    weights: tuple[sympy.Expr, ...]
    v: Values
    features: Features = field(repr=False)
    weighting: Values = field(repr=False)
    A: sympy.ImmutableMatrix = field(repr=False)
    b: sympy.ImmutableMatrix = field(repr=False)
    exact: Values = field(repr=False)
    error: Values = field(repr=False)
    weighted_error: Values = field(repr=False)
    value_error: sympy.Expr
    conditions: Boolean
    notes: tuple[str, ...]
    behaviour: Policy | None = field(repr=False)
    lam: sympy.Expr = field(repr=False)
    rank: int = field(repr=False)
    _range: Boolean = field(repr=False)  # the conditions, but for A's being regular
    _surely_stable: bool = field(repr=False)

    @cached_property
    def bellman_error(self) -> sympy.Expr:
        def residual(state: State) -> sympy.Expr:
            q = ((p, action_value(self.mdp, state, action, self.v)) for action, p in self.policy[state].items())
            return normal(expectation(q) - self.v[state])

        return normal(expectation((mu, residual(s) ** 2) for s, mu in self.weighting.items() if mu != 0))

    @cached_property
    def characteristic(self) -> tuple[sympy.Symbol, tuple[tuple[sympy.Expr, int], ...]]:
        """A variable z, and the irreducible factors of det(zI - A) with their powers, less a z for each lost rank."""
        most = MAX_SYMBOLIC_FEATURES_FOR_STABILITY if self.A.free_symbols else MAX_FEATURES_FOR_STABILITY
        if len(self.weights) > most:
            raise UndecidedError(f"stability is decided for at most {most} features here")
        taken = set(map(name_of, self.A.free_symbols))
        z = sympy.Symbol(next(name for name in ("z", *(f"z_{k}" for k in range(len(taken)))) if name not in taken))
        coefficients = self.A.charpoly(z, simplify=lambda entry: entry).all_coeffs()[: self.rank + 1]
        polynomial = sympy.Add(*(c * z**k for k, c in enumerate(reversed(coefficients))))
        return z, tuple((factor, power) for factor, power in factors(polynomial)[1] if factor.has(z))

    @cached_property
    def stable(self) -> Boolean:
        """Where the expected update w ← w + α (b - A w) converges from every w, for small enough α.

        That is where the eigenvalues of A have positive real parts, bar the zeros that dependent features make.
        """
        if self._surely_stable:
            return sympy.true
        z, parts = self.characteristic
        condition = all_of(roots_to_the_right(factor, z) for factor, _ in parts)
        domain = Domain(condition.free_symbols, [conditions_on(self._range, condition.free_symbols)])
        return readable(condition, domain) if condition.free_symbols else condition

    def greedy_loss(self, *, minimize: bool | None = None) -> GreedyLoss:
        """Return what is lost by acting greedily on ``v``."""
        return loss_of(Question(self.mdp, (), self.at, override=minimize), self.v, self.conditions)


def approximate(
    mdp: MDP,
    policy: PolicyLike = None,
    features: ByLabel[object] | Callable[[Any], object] | None = None,
    *,
    method: str = "td",
    groups: Iterable[Iterable[State]] | None = None,
    weighting: ByLabel[Number] | str = "on_policy",
    behaviour: PolicyLike = None,
    lam: Number = 0,
    start: Start = None,
    at: At = None,
    gamma: Number | None = None,
) -> Approximation:
    """Return the weights of the TD fixed point (eq. 9.12), or those of least value error or Bellman error.

    Parameters
    ----------
    mdp : MDP
        The model.
    policy : str, mapping or Policy
        The policy to follow. A model with no choices needs none.
    features : mapping or function
        A sequence of numbers for each state. Only terminal states need none.
    method : {"td", "least_squares", "bellman_error"}, optional
        What the weights solve.
    groups : list of lists of states, optional
        The states that share a weight, in place of features.
    weighting : {"on_policy", "discounted", "uniform"} or mapping, optional
        μ, the weight of each state.
    behaviour : str, mapping or Policy, optional
        The policy that visits the states, and so sets μ, when learning is off-policy.
    lam : number or formula, optional
        The λ of TD(λ), in [0, 1].
    start : state or mapping, optional
        A state or a distribution, in place of the model's start.
    at, gamma : optional
        Values for some of the parameters, and for the discount.

    Returns
    -------
    Approximation
        The ``weights``, the values ``v`` that they give, the ``value_error``, and where TD is ``stable``.

    Examples
    --------
    >>> mdp = MDP([("a", "go", "b", 1, 0), ("b", "go", "end", 1, 1)], terminal=["end"], start="a")
    >>> approximate(mdp, None, {"a": [1], "b": [1]}).weights
    (1/(2 - gamma),)
    >>> approximate(mdp, groups=[["a", "b"]], method="least_squares", gamma=0.5).error
    {'a': 1/4, 'b': -1/4, 'end': 0}
    >>> w_to_2w = MDP([(1, "go", 2, 1, 0), (2, "go", 2, 1, 0)])
    >>> approximate(w_to_2w, None, {1: 1, 2: 2}, weighting="uniform").stable
    gamma < 5/6
    """
    if method not in METHODS:
        raise LabelError(unknown("method", method, METHODS))
    if (features is None) == (groups is None):
        raise SymdpError("give either features, or groups of states to aggregate")
    question = instantiate(
        with_start(mdp, start), policy, *([] if behaviour is None else [behaviour]), at=at, gamma=gamma
    )
    decay, conditions = read_lambda(question, lam)
    if decay != 0 and method != "td":
        raise SymdpError(f"lam: only TD has a λ, and the method is {method}")
    visiting = InducedChain(replace(question, policies=question.policies[-1:]))
    absorbing = {visiting.states[i] for i in visiting.absorbed - visiting.ends}
    x = read_features(question, features, absorbing) if groups is None else read_groups(question, groups, absorbing)
    notes = []
    if ending := [state for state in visiting.states if state in absorbing and state not in x]:
        notes.append(f"No features are given for {names(ending)}, where nothing more happens; the episode ends there.")
        visiting.ends |= {visiting.tables.index[state] for state in ending}

    if natural := isinstance(weighting, str) and weighting in ("on_policy", "discounted"):
        shares = on_policy(visiting, weighting == "discounted")
        mu: Values = shares
        conditions.append(shares.conditions)
        notes += shares.notes
    elif start is not None or behaviour is not None:
        which = "start" if behaviour is None else "behaviour"
        raise SymdpError(f"{which} only sets the on-policy distribution, so it cannot go with another weighting")
    else:
        mu, needed = read_weighting(question, weighting, list(x))
        conditions += needed
    target, visitor = question.policies[0], question.policies[-1]
    if unseen := [s for s, share in mu.items() if share != 0 and not target[s].keys() <= visitor[s].keys()]:
        notes.append(f"In {names(unseen)} the behaviour never tries some action of the policy, so no sample shows it.")
    # A is positive definite under the policy's own distribution (Sutton & Barto, section 9.4), and in a least squares.
    surely_stable = method != "td" or (natural and target == visitor)
    fit = _Fit(question, x, LabelMap((state, mu.get(state, sympy.S.Zero)) for state in visiting.states), decay)
    return fit.result(method, conditions, notes, surely_stable)


class _Fit:
    """Each method solves Σ trace(s) row(s)ᵀ w = Σ trace(s) target(s), with its own traces, rows and targets."""

    def __init__(self, question: Question, features: Features, mu: Values, lam: sympy.Expr) -> None:
        self._question, self._features, self._mu, self._lam = question, features, mu, lam
        self._exact = evaluate(question.mdp, question.policies[0])
        self._size = len(next(iter(features.values())))
        for state in (s for s in features if mu[s] != 0 and not is_formula(self._exact.v[s])):
            value = formula_text(self._exact.v[state])
            raise SymdpError(f"state {state!r}: at γ = 1 its value is {value}, which no weights can fit; set gamma < 1")
        self._given = {*(x for row in features.values() for x in row), *mu.values(), lam}
        finite = filter(is_formula, self._exact.v.values())
        self._tables = Tables(question.mdp, [*self._given, *finite, *question.policies[0]._probabilities])
        self._field, self._chain = self._tables.field, self._tables.chain(question.policies[0])
        element, states = self._field.element, self._tables.states
        self._x = [{k: element(x) for k, x in enumerate(features.get(s, ())) if x != 0} for s in states]
        self._weighted = {i: element(mu[state]) for i, state in enumerate(states) if mu[state] != 0}
        self._values = {i: element(self._exact.v[states[i]]) for i in self._weighted}

    def _difference(self, i: int) -> Vector:
        """Return x(s) - γ E[x(S')]."""
        ahead = combination(self._chain[i].ahead(self._x))
        return combination([(ONE, self._x[i]), (-self._tables.discount, ahead)])

    def _with_past(self, fresh: Mapping[int, Vector]) -> Mapping[int, Vector]:
        """Return the expected eligibility traces z = μ x + γλ Pᵀ z, given μ x."""
        graph = [step.successors for step in self._chain]
        rows = {i: graph[i] for i in in_reach(graph, fresh)}
        decay = self._tables.discount * self._field.element(self._lam)
        if decay == ONE and closed_classes([rows.get(i, ()) for i in range(len(graph))]):
            raise SymdpError("at γ = λ = 1 the traces grow without bound, since some episodes never end")
        starts = ({i: x.get(k, ZERO) for i, x in fresh.items()} for k in range(self._size))
        solved = [discounted_visits(self._field, rows, start, decay) for start in starts]
        return {i: {k: column[i] for k, column in enumerate(solved)} for i in rows}

    def _equations(self, method: str) -> tuple[list[Vector], Vector, Iterable[Vector]]:
        """Return A, b, and the directions in which the updates can move the weights."""
        directions = {i: self._difference(i) if method == "bellman_error" else self._x[i] for i in self._weighted}
        traces: Mapping[int, Vector] = {i: combination([(mu, directions[i])]) for i, mu in self._weighted.items()}
        if self._lam != 0:
            traces = self._with_past(traces)
        fitting = method == "least_squares"
        rows = {i: self._x[i] if fitting else self._difference(i) for i in traces}
        terms: list[list[tuple[Element, Vector]]] = [[] for _ in range(self._size)]
        for i, trace in traces.items():
            for k, weight in trace.items():
                terms[k].append((weight, rows[i]))
        right = combination((self._values[i] if fitting else self._chain[i].reward, z) for i, z in traces.items())
        return list(map(combination, terms)), right, directions.values()

    def _solve(self, matrix: list[Vector], right: Vector, directions: Iterable[Vector]) -> tuple[Vector, list[Vector]]:
        """Return the weights, and the regular matrix that they came from."""
        with suppress(ZeroDivisionError):
            dense = [right.get(k, ZERO) for k in range(self._size)]
            return dict(enumerate(solve_linear(self._field, matrix, dense))), matrix
        try:
            return solve_least_norm(self._field, matrix, right, independent(self._field, directions))
        except ZeroDivisionError:
            cause = "the TD equations are singular under this weighting, so there is no one fixed point"
            raise SymdpError(f"{cause}; try least_squares") from None

    def _invertible(self, matrix: Sequence[Vector], domain: Domain) -> Iterator[Boolean]:
        """Yield the conditions under which a matrix is regular: that neither it nor its inverse has a pole."""
        own = [entry for row in matrix for entry in row.values()]
        if not self._field.symbols or are_rational(own):
            return
        units = ([ONE if j == k else ZERO for j in range(len(matrix))] for k in range(len(matrix)))
        entries = [*own, *(entry for unit in units for entry in solve_linear(self._field, matrix, unit))]
        poles = {factor for entry in entries for factor, exponent in self._field.factors(entry)[1] if exponent < 0}
        for pole in sorted(poles, key=sympy.default_sort_key):
            if domain.may(has_sign(pole, 0), seconds=_SECONDS_PER_FACTOR):
                yield has_sign(pole, *domain.signs(pole, seconds=_SECONDS_PER_FACTOR) - {0})

    def result(self, method: str, conditions: list[Boolean], notes: list[str], surely_stable: bool) -> Approximation:
        question, shown, states, exact = self._question, self._field.to_sympy, self._tables.states, self._exact.v
        matrix, right, directions = self._equations(method)
        weights, regular = self._solve(matrix, right, directions)
        if len(regular) < self._size:
            notes.append(
                f"The features are linearly dependent in the states that have weight (A has rank {len(regular)} of "
                f"{self._size}), so many weights solve the equations. These have the least norm."
            )
        whole = domain_with(question, self._given).where(self._exact.conditions, *conditions)
        domain = whole.where(*self._invertible(regular, whole))
        if not domain.may():
            raise SymdpError("the equations are singular throughout the parameters' range; give the symbols values")

        def dense(vector: Vector) -> list[sympy.Expr]:
            return [shown(vector.get(k, ZERO)) for k in range(self._size)]

        fitted = [inner(row, weights) for row in self._x]
        squares = {i: mu * (fitted[i] - self._values[i]) ** 2 for i, mu in self._weighted.items()}
        v = LazyMap(zip(states, fitted, strict=True), shown)
        return Approximation(
            question.mdp,
            question.policies[0],
            question.at,
            method=method,
            weights=tuple(dense(weights)),
            v=v,
            features=LabelMap((state, self._features.get(state, tuple(dense({})))) for state in states),
            weighting=self._mu,
            A=sympy.ImmutableMatrix(list(map(dense, matrix))),
            b=sympy.ImmutableMatrix(dense(right)),
            exact=exact,
            error=LazyMap(zip(states, states, strict=True), lambda state: difference(v[state], exact[state])),
            weighted_error=LazyMap(((state, squares.get(i, ZERO)) for i, state in enumerate(states)), shown),
            value_error=shown(total(squares.values())),
            conditions=domain.condition,
            notes=tuple(notes),
            behaviour=question.policies[1] if question.policies[1:] else None,
            lam=self._lam,
            rank=len(regular),
            _range=whole.condition,
            _surely_stable=surely_stable,
        )
