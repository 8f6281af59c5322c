"""Which greedy policies are optimal. With γ < 1 all are; at γ = 1 one may go round for ever and never collect."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from math import prod

import sympy

from symdp.algebra.numbers.quotient import ZERO
from symdp.analysis.end_components import Moves, approach, end_components
from symdp.analysis.solver.cells import Solution
from symdp.analysis.solver.improvement import Choice
from symdp.analysis.solver.total_reward import attains, best_cycle, idle_components, is_finite, moves_of
from symdp.analysis.tables import Step
from symdp.errors import UndecidedError
from symdp.model.labels import Action

_MOST_TRIED = 2_000_000  # candidates times their states, when counting


class GreedyPolicies:
    """The deterministic policies that are greedy for v*, in a model with no symbols.

    ``allowed`` narrows the choice to some of the tied actions.
    """

    def __init__(self, solved: Solution, allowed: Mapping[int, Sequence[Action]] | None = None) -> None:
        self._solved, self._tables, self._recorder = solved, solved.tables, solved.recorder
        self._tied = allowed or {i: actions for i, actions in enumerate(solved.actions.values()) if actions}
        undiscounted = self._tables.mdp.gamma == 1
        moves = moves_of(self._tables) if undiscounted else {}
        greedy = {i: {a: row[a] for a in self._tied[i]} for i, row in moves.items()}
        self._rising = {i: row for i, row in greedy.items() if solved.values[i] is sympy.oo}
        components = end_components({i: row for i, row in greedy.items() if is_finite(solved.values[i])})
        idle = idle_components(self._tables, components, self._recorder)
        # Staying for ever does no harm where nothing is paid and nothing is owed.
        worthless = {
            i for i, value in enumerate(solved.values) if is_finite(value) and self._tables.field.is_zero(value)
        }
        harmless = {i: row for part in idle for i, row in part.items() if i in worthless}
        self._risky = [part for part in components if any(harmless.get(i) != row for i, row in part.items())]
        self._harmless: Moves = harmless

    @cached_property
    def traps(self) -> dict[int, list[Action]]:
        """The greedy actions that can be part of an endless round which does not attain v*."""
        pairs = {(i, a) for part in self._risky for i in part for a in part[i] if a not in self._harmless.get(i, ())}
        idle = idle_components(self._tables, [self._rising], self._recorder)
        pairs |= {(i, a) for part in idle for i in part for a in part[i] if a != self._solved.choice[i]}
        rising = {(i, a): self._tables.steps[i][a] for i, row in self._rising.items() for a in row}
        # If no step leaves the infinite states or loses, only an idle round can fail, and no solve is needed to see it.
        if any(map(self._may_lose, rising.values())):
            pairs |= {(i, a) for i, a in rising.keys() - pairs if not self._stays_infinite({i: a})}
        found = {i: [a for a in actions if (i, a) in pairs] for i, actions in self._tied.items()}
        return {i: actions for i, actions in found.items() if actions}

    def _may_lose(self, step: Step) -> bool:
        leaves = not step.successors.keys() <= self._rising.keys()
        return leaves or (bool(step.payments) and self._recorder.peek(step.reward) <= 0)

    def _stays_infinite(self, change: Choice) -> bool:
        choice = self._solved.choice
        unchanged = all(choice[i] == action for i, action in change.items())
        return unchanged or attains(self._tables, choice | change, self._solved.values, self._recorder)

    def _escapes(self, component: Moves, choice: Choice) -> bool:
        """Say whether every state leaves the component, or settles where that does no harm."""
        steps = self._tables.steps
        moves: Moves = {i: {a: steps[i][a].successors} for i, a in choice.items()}
        settled = end_components({i: moves[i] for i, a in choice.items() if a in self._harmless.get(i, ())})
        goals = {i for i, a in choice.items() if a not in component[i]}.union(*settled)
        return len(goals) + len(approach(moves, goals)) == len(choice)

    def _groups(self) -> list[tuple[list[int], Moves | None]]:
        """Split the states into groups whose choices are right or wrong independently."""
        tangled = [(list(part), part) for part in (*self._risky, self._rising) if part]
        taken = {i for states, _ in tangled for i in states}
        return [*tangled, *(([i], None) for i in self._tied if i not in taken)]

    def _right_choices(self, states: list[int], component: Moves | None) -> Iterator[Choice]:
        known = tuple(self._solved.choice[i] for i in states)
        if all(action in self._tied[i] for i, action in zip(states, known, strict=True)):
            yield dict(zip(states, known, strict=True))
        for actions in product(*(self._tied[i] for i in states)):
            choice = dict(zip(states, actions, strict=True))
            if actions != known and (
                component is None
                or (self._stays_infinite(choice) if component is self._rising else self._escapes(component, choice))
            ):
                yield choice

    def count(self) -> int:
        total = 1
        for states, component in self._groups():
            weight = len(self._tied) * 4 if component is self._rising else len(states)
            if component is not None and prod(len(self._tied[i]) for i in states) * weight > _MOST_TRIED:
                raise UndecidedError(
                    "there are too many greedy policies that may never end to count the optimal ones; "
                    "policies() yields them one by one"
                )
            total *= sum(1 for _ in self._right_choices(states, component))
        return total

    def __iter__(self) -> Iterator[Choice]:
        """Turn the groups like the wheels of an odometer, so that nothing is listed ahead of need."""
        groups = self._groups()
        wheels = [self._right_choices(*group) for group in groups]
        current: Choice = {}
        for wheel in wheels:
            if (first := next(wheel, None)) is None:
                return
            current |= first
        while True:
            yield dict(current)
            for k, wheel in enumerate(wheels):
                if (turned := next(wheel, None)) is not None:
                    current |= turned
                    break
                wheels[k] = self._right_choices(*groups[k])
                current |= next(wheels[k])
            else:
                return

    def valueless_states(self) -> list[int]:
        """Return states where v* is missing, or that lie on a cycle which pays rewards with a gain of 0."""
        tables, recorder = self._tables, self._recorder
        found = {i for i, value in enumerate(self._solved.values) if value is sympy.nan}
        for component in end_components(moves_of(tables)) if tables.mdp.gamma == 1 else ():
            for direction in (1, -1):
                states, outcome = best_cycle(tables, component, recorder, direction)
                if not outcome.cycle:  # the classes of gain 0 are then those made of actions with no disadvantage
                    level = {
                        i: {
                            a: s
                            for a, s in component[i].items()
                            if recorder.peek(outcome.advantages[k].get(a, ZERO)) == 0
                        }
                        for k, i in enumerate(states)
                    }
                    cycles = end_components(level)
                    found.update(
                        i for part in cycles for i in part if any(tables.steps[i][a].payments for a in part[i])
                    )
                    break
        return sorted(found)
