"""Exact policy iteration (Sutton & Barto, section 4.3). An action changes only on a strict improvement, so it stops."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import count
from operator import mul
from typing import NamedTuple

from symdp.algebra.collector import collector_paused
from symdp.algebra.limits import check_deadline
from symdp.algebra.linear.cost import Meter
from symdp.algebra.linear.solving import solve_fixed_point
from symdp.algebra.numbers.field import Field
from symdp.algebra.numbers.quotient import (
    ONE,
    ZERO,
    Element,
    Quotient,
    Rational,
    are_rational,
    common_multiplier,
    short_bounds,
    value_at,
)
from symdp.algebra.signs.recorder import SignRecorder
from symdp.analysis.backup import backup
from symdp.analysis.end_components import closed_classes
from symdp.analysis.tables import REST, Step, Value, uncancelled_sum
from symdp.model.labels import Action

Options = Sequence[Mapping[Action, Step]]  # for each state, the actions to choose among; none if it is terminal
Choice = dict[int, Action]

_ROUNDS_BEFORE_SPREADING = 3
_FEWEST_TO_HASTEN = 40


class Improved(NamedTuple):
    """A policy that no action improves, its values, and positive multiples of each q(s, a) - v(s).

    At γ = 1 an improvement may never end; it then has a positive gain, and is returned with that ``cycle`` alone.
    """

    choice: Choice
    values: Sequence[Value]
    advantages: list[dict[Action, Element]]
    cycle: Sequence[int] = ()


def chain_of(options: Options, choice: Choice) -> list[Step]:
    return [row[choice[i]] if row else REST for i, row in enumerate(options)]


@collector_paused()
def improve(options: Options, discount: Element, first: Choice, recorder: SignRecorder) -> Improved:
    """Improve a policy until it is optimal. At γ = 1 the first one must end from every state."""
    choice = dict(first)
    for rounds in count(1):
        chain = chain_of(options, choice)
        rows = [step.successors for step in chain]
        if discount == ONE and (cycles := closed_classes(rows)):
            return Improved(choice, [], [], cycles[0])
        values = solve_fixed_point(recorder.field, discount, rows, [step.reward for step in chain])
        gains = _Gains(discount, values, recorder)
        advantages = gains.advantages(options, choice)
        better = {i: best for i, row in enumerate(advantages) for best in _best(row, recorder)}
        if not better:
            break
        if len(options) >= _FEWEST_TO_HASTEN:
            if not recorder.field.symbols and rounds >= _ROUNDS_BEFORE_SPREADING:
                better = gains.spread(options, better)
            elif recorder.rationals and discount != ONE:
                better = _best_at(recorder.rationals, options, discount, choice | better)
        choice |= better
    for advantage in (advantage for row in advantages for advantage in row.values()):
        recorder.require(advantage, -1, 0)
    return Improved(choice, values, advantages)


def _best_at(point: Sequence[Rational], options: Options, discount: Element, first: Choice) -> Choice:
    """Return a policy that is optimal at a point. Rounds in numbers cost far less than rounds in formulas."""

    def fixed(step: Step) -> Step:
        return Step({j: value_at(p, point) for j, p in step.successors.items()}, value_at(step.reward, point), ())

    in_numbers = [{action: fixed(step) for action, step in row.items()} for row in options]
    return improve(in_numbers, value_at(discount, point), first, SignRecorder(Field([]))).choice


def _expected(step: Step, values: Sequence[Element]) -> Element:
    return sum(map(mul, step.successors.values(), map(values.__getitem__, step.successors)), ZERO)


def _difference(first: Element, second: Element) -> Element:
    return uncancelled_sum(((ONE, first), (-ONE, second))) if isinstance(first, Quotient) else first - second


def _best(advantages: Mapping[Action, Element], recorder: SignRecorder) -> list[Action]:
    """Return the first action with the highest advantage, if that is positive."""
    best: list[Action] = []
    for action, advantage in advantages.items():
        if recorder.peek(_difference(advantage, advantages[best[0]]) if best else advantage) > 0:
            best = [action]
    return best


class _Gains:
    """What a change of action gains over a policy's values."""

    def __init__(self, discount: Element, values: Sequence[Element], recorder: SignRecorder) -> None:
        self._discount, self._values, self._recorder = discount, values, recorder
        self._plain = not (recorder.field.symbols or recorder.field.numbers)
        self._bounds = short_bounds(values) if self._plain and are_rational(values) else None
        self._most_ahead: dict[int, Element] = {}  # steps may share their successors

    @cached_property
    def _scale(self) -> Element:
        return common_multiplier(self._values) if self._plain else ONE  # whole numbers add without a gcd

    @cached_property
    def _scaled(self) -> list[Element]:
        return list(self._values) if self._scale is ONE else [value * self._scale for value in self._values]

    def _exact(self, i: int, step: Step) -> Element:
        check_deadline()
        scaled = self._scaled
        if self._plain:  # the hottest line of a large solve
            return self._scale * step.reward + self._discount * _expected(step, scaled) - scaled[i]
        q = backup((ONE, step.reward), self._discount, step.ahead(scaled), uncancelled_sum)
        return _difference(q, scaled[i])

    def advantages(self, options: Options, choice: Choice) -> list[dict[Action, Element]]:
        """Return the advantage of each action that is not chosen."""
        if not self._recorder.gap:
            rows = enumerate(options)
            return [{a: self._advantage(i, step) for a, step in row.items() if a != choice[i]} for i, row in rows]
        others = [(i, row[a]) for i, row in enumerate(options) for a in row if a != choice[i]]
        residuals = [(step.reward, step.successors, i) for i, step in others]
        found = iter(
            self._recorder.screened(self._discount, self._values, residuals, lambda k: self._advantage(*others[k]))
        )
        return [{a: next(found) for a in row if a != choice[i]} for i, row in enumerate(options)]

    def _advantage(self, i: int, step: Step) -> Element:
        """Return a positive multiple of q(s, a) - v(s), the same for all that are positive.

        Short bounds on long values are enough to rule most actions out.
        """
        if self._bounds:
            below, above = self._bounds
            if id(step.successors) not in self._most_ahead:
                self._most_ahead[id(step.successors)] = _expected(step, above)
            most = step.reward + self._discount * self._most_ahead[id(step.successors)]
            if isinstance(most, Rational) and most < below[i]:
                return -ONE
        return self._exact(i, step)

    def spread(self, options: Options, improvable: Iterable[int]) -> Choice:
        """Pass each gain back to the states that lead to it, raising each state's value at most once.

        A round of policy iteration alone carries news one step, so a long corridor would take a round for each state.
        The raised values stay below those of the new policy, so that it is still a strict improvement.
        """
        leading_to: list[list[int]] = [[] for _ in options]
        for i, row in enumerate(options):
            for j in {j for step in row.values() for j in step.successors}:
                leading_to[j].append(i)
        better: Choice = {}
        pending, meter = deque(improvable), Meter(self._recorder.field)
        while pending:
            if (i := pending.popleft()) not in better:
                gains = {action: self._exact(i, step) for action, step in options[i].items()}
                for action in _best(gains, self._recorder):
                    better[i] = action
                    self._scaled[i] += gains[action]
                    meter.add(self._scaled[i])
                    pending += leading_to[i]
        return better
