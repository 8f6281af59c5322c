"""The maximum-likelihood model of observed episodes, and their Monte Carlo values (Sutton & Barto, section 6.3)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import islice
from typing import Any

import sympy

from symdp.algebra.numbers.field import Field
from symdp.algebra.numbers.quotient import ONE, ZERO, Element, dot
from symdp.analysis.evaluation.values import evaluate
from symdp.analysis.result import PAIR, Values
from symdp.errors import Fault, LimitError, ModelError, SymdpError
from symdp.model.dynamics import only_rests
from symdp.model.labels import Action, LabelMap, LazyMap, State, is_label
from symdp.model.mdp import MDP, Number
from symdp.model.question import At, instantiate
from symdp.model.trajectory import MAX_STEPS, Trajectory
from symdp.model.validation import Validator
from symdp.wording import names

OBSERVED = "observed"

MAX_DISCOUNTED_STEPS = 5_000  # in one episode: the returns grow by a digit or a term at each step


class Estimate(MDP):
    """A model whose probabilities are observed frequencies. It starts as the episodes did, and its policy
    "observed" takes each action as often as they did.

    ``counts[s, a]`` is how often a pair was tried, and ``untried`` lists those that never were. ``v`` is the model's
    value of the observed policy, to which batch TD(0) converges. ``monte_carlo`` and ``first_visit`` average the
    returns after every visit and after first visits, in the episodes that ended; they lack a state that has none.
    """

    episodes: tuple[Trajectory, ...]
    counts: Mapping[tuple[State, Action], int]
    untried: tuple[tuple[State, Action], ...]

    def _changed(self, **attributes: object) -> Any:
        """A changed model is no longer the estimate of these episodes."""
        return object.__new__(MDP)._fill(**self.__getstate__() | attributes)

    def __reduce__(self) -> tuple[object, ...]:
        return _estimate, (self._changed(), self.episodes, self.counts, self.untried)

    def __eq__(self, other: object) -> bool:
        return bool(self._changed() == (other._changed() if isinstance(other, Estimate) else other))

    __hash__ = MDP.__hash__

    @cached_property
    def v(self) -> Values:
        return evaluate(self, OBSERVED).v

    @cached_property
    def monte_carlo(self) -> Values:
        return self._averages(first_only=False)

    @cached_property
    def first_visit(self) -> Values:
        return self._averages(first_only=True)

    @cached_property
    def _ended(self) -> tuple[Trajectory, ...]:
        resting = {state for state, row in self._dynamics.items() if only_rests(state, row)}
        return tuple(episode for episode in self.episodes if episode.states[-1] in resting)

    @property
    def notes(self) -> tuple[str, ...]:
        ended = set(map(id, self._ended))
        cut = [k for k, episode in enumerate(self.episodes, 1) if id(episode) not in ended]
        which = f"Episodes {names(cut)} stop" if cut[1:] else f"Episode {names(cut)} stops"
        note = f"{which} in a state that is left elsewhere. Those steps count for the model, but give no returns."
        return (note,) if cut else ()

    def _averages(self, first_only: bool) -> Values:
        if self.gamma != 1 and any(len(episode.actions) > MAX_DISCOUNTED_STEPS for episode in self._ended):
            raise LimitError(f"discounted Monte Carlo values need episodes of {MAX_DISCOUNTED_STEPS:,} steps or fewer")
        field = Field([self.gamma, *{reward for episode in self._ended for reward in episode.rewards}])
        discount = field.element(self.gamma)
        totals: dict[State, Element] = dict.fromkeys(self.terminal, ZERO)
        visits = Counter(self.terminal)
        for episode in self._ended:
            first = {state: t for t, state in reversed(list(enumerate(episode.states)))}
            g: Element = ZERO
            for t in reversed(range(len(episode.actions))):
                g, state = dot(((ONE, field.element(episode.rewards[t])), (discount, g))), episode.states[t]
                if not first_only or first[state] == t:
                    totals[state] = totals.get(state, ZERO) + g
                    visits[state] += 1
        means = ((state, totals[state] / visits[state]) for state in self.states if state in totals)
        return LazyMap(means, field.to_sympy)


def _estimate(model: MDP, episodes: object, counts: object, untried: object) -> Estimate:
    return object.__new__(Estimate)._fill(**model.__getstate__(), episodes=episodes, counts=counts, untried=untried)


def estimate(
    episodes: Iterable[Iterable[object]],
    *,
    actions: Iterable[Action] | Mapping[State, Iterable[Action]] | None = None,
    at: At = None,
    gamma: Number | None = None,
) -> Estimate:
    """Return the maximum-likelihood model of observed episodes.

    Parameters
    ----------
    episodes : list of sequences
        Each is S0, A0, R1, S1, ..., S_T. A state that is never left is terminal.
    actions : list or mapping, optional
        What could have been tried, everywhere or state by state; by default, any action that was seen.
    at, gamma : optional
        Values for some of the parameters, and for the discount.

    Returns
    -------
    Estimate
        An MDP, with ``counts``, ``v``, ``monte_carlo`` and ``first_visit``.

    Examples
    --------
    >>> episodes = [("A", "go", 0, "B", "go", 0, "T"), *[("B", "go", 1, "T")] * 6, ("B", "go", 0, "T")]
    >>> model = estimate(episodes, gamma=1)
    >>> model.v["A"], model.monte_carlo["A"], model.p("T", 1, state="B")
    (3/4, 0, 3/4)
    """
    read = read_episodes(episodes)
    steps = Counter(step for episode in read for step in episode.steps)
    counts: Counter[tuple[State, Action]] = Counter()
    visits: Counter[State] = Counter()
    for (state, action, _, _), n in steps.items():
        counts[state, action] += n
        visits[state] += n
    observed: dict[State, dict[Action, sympy.Expr]] = {}
    for (state, action), n in counts.items():
        observed.setdefault(state, {})[action] = sympy.Rational(n, visits[state])
    model = MDP(
        [(s, a, after, sympy.Rational(n, counts[s, a]), r) for (s, a, r, after), n in steps.items()],
        terminal=list(dict.fromkeys(e.states[-1] for e in read if e.states[-1] not in visits)),
        start={s: sympy.Rational(n, len(read)) for s, n in Counter(e.states[0] for e in read).items()},
        policies={OBSERVED: observed},
    )
    question = instantiate(model, at=at, gamma=gamma)
    validator = Validator([*model.symbols, *question.mdp.symbols])  # symbols are matched by name, as in the model
    rewards = {r: validator.read(validator.read(r).xreplace(dict(question.at))) for _, _, r, _ in steps}
    if any(old != new for old, new in rewards.items()):
        read = tuple(Trajectory._trusted(e.states, e.actions, map(rewards.__getitem__, e.rewards)) for e in read)
    ordered = LabelMap((((s, a), counts[s, a]) for s, row in model.actions.items() for a in row), PAIR)
    return _estimate(question.mdp, read, ordered, _untried(model, actions))


def read_episodes(episodes: object, most_steps: int = MAX_STEPS) -> tuple[Trajectory, ...]:
    if isinstance(episodes, str | bytes | Mapping | Trajectory) or not isinstance(episodes, Iterable):
        raise SymdpError(f"episodes: expected a list of episodes, each S0, A0, R1, S1, ..., not {episodes!r:.80}")
    read, size = [], 0
    for k, episode in enumerate(episodes):
        try:
            read.append(episode if isinstance(episode, Trajectory) else Trajectory(episode))
        except ModelError as error:
            places = ((fault.place.replace("trajectory", f"episode {k + 1}"), fault.cause) for fault in error.faults)
            raise ModelError(*(Fault(place, cause, ("episodes", k)) for place, cause in places)) from None
        size += len(read[-1].actions) or 1
        if size > most_steps:
            raise LimitError(f"episodes: the limit is {most_steps:,} steps in all")
    if not any(episode.actions for episode in read):
        raise SymdpError("episodes: there is not one step to learn from")
    return tuple(read)


def _untried(model: MDP, actions: object) -> tuple[tuple[State, Action], ...]:
    acting = {state: tried for state, tried in model.actions.items() if tried}
    if actions is None:
        actions = dict.fromkeys(action for tried in acting.values() for action in tried).keys()
    if isinstance(actions, Mapping):
        offered = acting | {state: listed_actions(some) for state, some in actions.items()}
    else:
        offered = dict.fromkeys(acting, listed_actions(actions))
    for state, tried in acting.items():
        for action in (action for action in tried if action not in offered[state]):
            raise SymdpError(f"actions: the episodes take {action!r} in state {state!r}, but it is not listed")
    if sum(map(len, offered.values())) > 10 * MAX_STEPS:
        raise LimitError("actions: there are too many untried pairs to list; give the actions of each state")
    return tuple((s, a) for s, some in offered.items() for a in some if a not in acting.get(s, ()))


def listed_actions(actions: object) -> tuple[Action, ...]:
    listed = (
        list(islice(actions, MAX_STEPS)) if isinstance(actions, Iterable) and not isinstance(actions, str) else None
    )
    if listed is None or not all(map(is_label, listed)):
        raise SymdpError(f"actions: expected a list of actions, or one for each state, not {actions!r:.80}")
    return tuple(dict.fromkeys(sorted(listed, key=str) if isinstance(actions, set | frozenset) else listed))
