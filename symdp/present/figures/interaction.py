"""The agent-environment loop (Sutton & Barto, Figure 3.1), and an episode as a chain (section 3.4)."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from symdp.model.dynamics import ONLY_ACTION
from symdp.model.trajectory import Trajectory
from symdp.present.figures.words import ELLIPSIS, exactly, name_lines
from symdp.present.parts.symbols import letter
from symdp.typeset.diagram.geometry import SHADE, Drawing, Line, Part, Shape, Text, join
from symdp.typeset.formula.compound import equation
from symdp.typeset.formula.names import Label
from symdp.typeset.formula.nodes import Node

MOST_STEPS = 24  # of a longer episode, the middle is left out

_ROW = 330
_Step = tuple[tuple[Node, ...], tuple[Node, ...]]  # what is written above an arrow, and below it


def loop() -> Drawing:
    def words(at: complex, *lines: Node) -> Text:
        return Text(lines, at, 10)

    agent = Shape(66j, 34 + 15j, round=False, text=words(0, Label("Agent")))
    world = Shape(0j, 42 + 17j, round=False, text=words(0, Label("Environment")))
    return Drawing((
        agent,
        world,
        Line((34 + 66j, 86 + 66j, 86, 42), arrow=True, weight=1.1),
        words(0, Label("action"), letter("A", "t")).beside(86 + 33j, 1, 4),
        Line((-42 + 8j, -80 + 8j), arrow=True),
        Line((-80 + 8j, -96 + 8j, -96 + 60j, -34 + 60j), arrow=True),
        words(-60 + 16j, letter("R", "t+1")),
        words(0, Label("reward"), letter("R", "t")).beside(-96 + 40j, 1, 4),
        Line((-42 - 8j, -80 - 8j), arrow=True, weight=1.1),
        Line((-80 - 8j, -110 - 8j, -110 + 73j, -34 + 73j), arrow=True, weight=1.1),
        words(-60 - 16j, letter("S", "t+1")),
        words(0, Label("state"), letter("S", "t")).beside(-110 + 40j, -1, 4),
        Line((-80 + 20j, -80 - 20j), dashes=(2, 2)),
    ))  # fmt: skip


def generic_episode() -> Drawing:
    states = [(letter("S", index),) for index in "012"]
    steps = [((letter("A", t),), (letter("R", later),)) for t, later in ("01", "12", "23", ("T-1", "T"))]
    return _chain([*states, None, (letter("S", "T"),)], steps, ends=True)


def episode(trajectory: Trajectory, digits: int | None) -> Drawing:
    """Return the chain of states, with each action above its arrow and each reward below."""
    count = len(trajectory.actions)
    times: list[int | None] = list(range(count + 1))
    if count > MOST_STEPS:
        times = [*range(MOST_STEPS - 8), None, *range(count - 6, count + 1)]
    acts = any(action != ONLY_ACTION for action in trajectory.actions)
    steps = []
    for before, after in pairwise(times):
        t = before if before is not None else (after or 0) - 1
        reward = equation(letter("R", str(t + 1)), exactly(trajectory.rewards[t], digits))
        steps.append((name_lines(trajectory.actions[t], 60) if acts else (), (reward,)))
    return _chain([None if t is None else name_lines(trajectory.states[t]) for t in times], steps, ends=False)


def _chain(states: Sequence[tuple[Node, ...] | None], steps: Sequence[_Step], ends: bool) -> Drawing:
    """Return states in rows, like words in lines. None is a gap, and a last state that ``ends`` is a box."""
    radius = round(max(11, *(abs(Text(lines).half + 1j) + 2 for lines in states if lines)))
    labels = [Text(lines, size=8) for step in steps for lines in step if lines]
    pitch = 2 * radius + max([26, *(2 * label.half.real + 12 for label in labels)])
    across = max(1, int((_ROW - 2 * radius) / pitch))  # steps to a row
    across += len(steps) == across + 1
    depth = max([radius, *(2 * label.half.imag + 3 for label in labels)]) + 8
    shapes = []
    for t, lines in enumerate(states):
        line, column = divmod(t - 1, across) if t else (0, -1)
        at = complex(column * pitch, -2 * depth * line)
        shape = Shape(at, radius * (1 + 1j), text=Text(lines or (ELLIPSIS,)), name=f"s{t}")
        shapes.append(shape if lines else replace(shape, stroke=None))
    if ends:
        shapes[-1] = replace(shapes[-1], round=False, fill=SHADE)
    parts: list[Part] = list(shapes)
    for before, after, (above, below) in zip(shapes, shapes[1:], steps, strict=False):
        arrow = join(before, after)
        if before.at.imag != after.at.imag:
            turn, level = after.at - pitch + radius, before.at.imag - depth
            corners = (before.at - 1j * radius, complex(before.at.real, level), complex(turn.real, level), turn)
            parts.append(Line(corners))
            arrow = Line((turn, after.at - radius), arrow=True)
        parts.append(arrow)
        middle = arrow.point(0.5) - 1
        parts += (Text(lines, size=8).beside(middle, side, 2.5) for lines, side in ((above, 1j), (below, -1j)) if lines)
    return Drawing(tuple(parts))
