"""Build a gridworld from a text map."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeGuard

import sympy
from sympy import Expr

from symdp.errors import Fault, LimitError, ModelError, ReadError, suggestion
from symdp.model.building.directions import BY_ARROW, DIRECTIONS, DOWN, LEFT, RIGHT, UP, Direction
from symdp.model.mdp import MDP
from symdp.model.validation import listed
from symdp.syntax.numbers import exact

MAX_CELLS = 40_000

_Cell = tuple[int, int]
_FLOOR, _WALL, _START, _TERMINAL = ".", "#", "S", "T"
_AFTER_EXIT = "done"
_SIDEWAYS = {UP: (LEFT, RIGHT), DOWN: (LEFT, RIGHT), LEFT: (UP, DOWN), RIGHT: (UP, DOWN)}


def gridworld(
    map: str | Sequence[str],
    *,
    terminal: str | Iterable[str] = (),
    rewards: Mapping[str, object] | None = None,
    jumps: Mapping[str, tuple[str, object]] | None = None,
    cliffs: Mapping[str, object] | None = None,
    exits: Mapping[str, object] | None = None,
    step_reward: object = 0,
    bump_reward: object = None,
    slip: object = 0,
    policies: Mapping[str, Any] | None = None,
    **model: Any,
) -> MDP:
    """Return the MDP of a grid, with states ``r0c0``, ``r0c1``, ... and actions up, down, left and right.

    Parameters
    ----------
    map : str or sequence of str
        A row on each line, and a mark for each cell: one character, or a word if spaces part the cells. ``.`` is floor,
        ``#`` a wall, ``S`` a start and ``T`` terminal.
    terminal : str or iterable of str
        The marks of more terminal cells.
    rewards : mapping, optional
        What entering a cell with each mark pays, in place of ``step_reward``.
    jumps : mapping, optional
        ``{mark: (target's mark, reward)}``. Every action taken in the cell leads to the target.
    cliffs : mapping, optional
        What stepping on a cell pays. It leads back to the start, and is not a state.
    exits : mapping, optional
        What the cell's only action, ``exit``, pays. It leads to the terminal state ``done``.
    step_reward : number
        What a move pays.
    bump_reward : number, optional
        What a move into a wall or off the grid pays, which stays put; ``step_reward`` unless given.
    slip : number
        The probability that a move goes sideways, half of it to each side.
    policies : mapping, optional
        Policies by name. One may be a map of arrows (``^ v < >``).
    **model
        ``gamma``, ``parameters``, ``assume``, ``start``, ``objective`` and ``aliases``, as for :class:`MDP`.

    Returns
    -------
    MDP

    Examples
    --------
    >>> corridor = gridworld("S . T", step_reward=-1, slip="p", policies={"onward": "> > T"})
    >>> corridor.states
    ('r0c0', 'r0c1', 'r0c2')
    """
    grid = _Grid(map, terminal, rewards, jumps, cliffs, exits, step_reward, bump_reward, slip)
    names = {cell: _name(cell) for cell, mark in grid.marks.items() if mark != _WALL and mark not in grid.cliffs}
    ends = [name for cell, name in names.items() if grid.marks[cell] in grid.terminal]
    after_exit = [_AFTER_EXIT] if grid.exits else []
    if grid.starts and model.get("start") is None:
        model["start"] = {names[cell]: sympy.Rational(1, len(grid.starts)) for cell in grid.starts}
    if isinstance(policies, Mapping):
        policies = {
            name: grid.read_arrows(policy, ("policies", name)) if _is_map(policy) else policy
            for name, policy in policies.items()
        }
    return MDP(
        [row for cell in names for row in grid.rows_from(cell)],
        terminal=ends + after_exit,
        states=[*names.values(), *after_exit],
        cells={name: cell for cell, name in names.items()},
        policies=policies,
        **model,
    )


class _Grid:
    """A map and the meaning of its marks, checked."""

    def __init__(
        self,
        drawing: object,
        terminal: str | Iterable[str],
        rewards: Mapping[str, object] | None,
        jumps: Mapping[str, tuple[str, object]] | None,
        cliffs: Mapping[str, object] | None,
        exits: Mapping[str, object] | None,
        step_reward: object,
        bump_reward: object,
        slip: object,
    ) -> None:
        self.faults: list[Fault] = []
        self.marks = _read_map(drawing, ("map",))
        self.counts = Counter(self.marks.values())
        self.starts = [cell for cell, mark in self.marks.items() if mark == _START]
        self.terminal = {self.mark(mark, "terminal", mark) for mark in listed(terminal)} | {_TERMINAL}
        self.rewards = self.payments(rewards, "rewards")
        self.cliffs = self.payments(cliffs, "cliffs")
        self.exits = self.payments(exits, "exits")
        self.jumps = dict(self.read_jumps(jumps))
        self.step_reward = self.number(step_reward, "step_reward")
        self.bump_reward = self.step_reward if bump_reward is None else self.number(bump_reward, "bump_reward")
        chance = self.number(slip, "slip")
        if chance.is_negative or (chance - 1).is_positive:
            self.fault(f"a probability lies in [0, 1], and {chance} does not", "slip")
        self.chances = (1 - chance, chance / 2, chance / 2)
        self.check_meanings()
        if self.faults:
            raise ModelError(*self.faults)

    def fault(self, cause: str, *path: Hashable) -> None:
        self.faults.append(Fault(str(path[0]), cause, path))

    def number(self, value: object, *path: Hashable) -> Expr:
        try:
            return exact(value)
        except ReadError as error:
            self.fault(str(error), *path)
            return sympy.S.Zero

    def mark(self, given: object, *path: Hashable) -> str:
        mark = str(given)
        if mark not in self.counts:
            self.fault(f"no cell of the map is marked {mark!r}{suggestion(mark, self.counts)}", *path)
        elif mark == _WALL:
            self.fault("'#' is a wall, and cannot be anything else", *path)
        return mark

    def entries(self, given: object, argument: str) -> Iterator[tuple[str, object]]:
        if isinstance(given, Mapping):
            yield from ((self.mark(mark, argument, mark), value) for mark, value in given.items())
        elif given is not None:
            self.fault("expected a mapping whose keys are marks of the map", argument)

    def payments(self, given: object, argument: str) -> dict[str, Expr]:
        return {mark: self.number(reward, argument, mark) for mark, reward in self.entries(given, argument)}

    def read_jumps(self, given: object) -> Iterator[tuple[str, tuple[_Cell, Expr]]]:
        cell_of = {mark: cell for cell, mark in self.marks.items()}
        for mark, jump in self.entries(given, "jumps"):
            if not isinstance(jump, (list, tuple)) or len(jump) != 2:
                self.fault(f"the jump from {mark!r} must be a pair: the target's mark and the reward", "jumps", mark)
                continue
            target = self.mark(jump[0], "jumps", mark)
            if self.counts[target] > 1 or target in self.cliffs:
                self.fault(f"the target {target!r} must mark a single cell that is not a cliff", "jumps", mark)
            yield mark, (cell_of.get(target, (0, 0)), self.number(jump[1], "jumps", mark))

    def check_meanings(self) -> None:
        roles = {"terminal": self.terminal, "jumps": self.jumps, "cliffs": self.cliffs, "exits": self.exits}
        targets = {self.marks[target] for target, _ in self.jumps.values()}
        known = {_FLOOR, _WALL, _START, *self.rewards, *targets}
        for mark in self.counts:
            uses = [role for role, marks in roles.items() if mark in marks]
            if mark in self.cliffs and mark in self.rewards:
                uses.append("rewards")
            if len(uses) > 1:
                self.fault(f"the mark {mark!r} cannot be under both {uses[0]} and {uses[1]}", uses[1], mark)
            elif not uses and mark not in known:
                cure = "use . for floor and # for a wall, or list it under terminal, rewards, jumps, cliffs or exits"
                self.fault(f"the mark {mark[:40]!r} has no meaning: {cure}", "map")
        if self.cliffs and (len(self.starts) != 1 or _START in self.cliffs):
            self.fault("a cliff leads back to the start, so the map needs exactly one S, off the cliff", "cliffs")

    def rows_from(self, cell: _Cell) -> Iterator[tuple[str, str, str, object, Expr]]:
        state, mark = _name(cell), self.marks[cell]
        if mark in self.exits:
            yield state, "exit", _AFTER_EXIT, 1, self.exits[mark]
        elif mark in self.jumps:
            target, reward = self.jumps[mark]
            yield from ((state, way.name, _name(target), 1, reward) for way in DIRECTIONS)
        elif mark not in self.terminal:
            outcome_of = {move: self.outcome(cell, move) for move in DIRECTIONS}
            for action in DIRECTIONS:
                for move, chance in zip((action, *_SIDEWAYS[action]), self.chances, strict=True):
                    if chance is not sympy.S.Zero:
                        yield state, action.name, outcome_of[move][0], chance, outcome_of[move][1]

    def outcome(self, cell: _Cell, move: Direction) -> tuple[str, Expr]:
        target = (cell[0] + move.rows, cell[1] + move.columns)
        mark = self.marks.get(target, _WALL)
        if mark == _WALL:
            return _name(cell), self.bump_reward
        if mark in self.cliffs:
            return _name(self.starts[0]), self.cliffs[mark]
        return _name(target), self.rewards.get(mark, self.step_reward)

    def read_arrows(self, drawing: object, path: tuple[Hashable, ...]) -> dict[str, dict[str, Expr]]:
        """Return the policy that takes each arrow of a cell equally often. Cells with no choice may hold anything."""
        place, arrows = f"policy {path[-1]!r}", _read_map(drawing, path)
        if arrows.keys() != self.marks.keys():
            raise ModelError(Fault(place, "a map of arrows must have the rows and columns of the grid", path))
        no_choice = {_WALL, *self.terminal, *self.cliffs, *self.exits}
        policy: dict[str, dict[str, Expr]] = {}
        for cell, drawn in arrows.items():
            if self.marks[cell] in no_choice:
                continue
            if not set(drawn) <= BY_ARROW.keys():
                raise ModelError(Fault(place, f"{_name(cell)} needs an arrow (^ v < >), not {drawn[:40]!r}", path))
            actions = dict.fromkeys(BY_ARROW[arrow].name for arrow in drawn)
            policy[_name(cell)] = dict.fromkeys(actions, sympy.Rational(1, len(actions)))
        return policy


def _name(cell: _Cell) -> str:
    return f"r{cell[0]}c{cell[1]}"


def _is_map(drawing: object) -> TypeGuard[str | Sequence[str]]:
    if isinstance(drawing, (list, tuple)):
        return all(isinstance(row, str) for row in drawing)
    return isinstance(drawing, str) and drawing != "uniform"


def _read_map(drawing: object, path: tuple[Hashable, ...]) -> dict[_Cell, str]:
    place = "map" if len(path) == 1 else f"policy {path[-1]!r}"
    if not _is_map(drawing):
        raise ModelError(Fault(place, "expected text with a row on each line, or a list of rows", path))
    lines = [line.strip() for line in (drawing.splitlines() if isinstance(drawing, str) else drawing) if line.strip()]
    spaced = any(len(line.split(maxsplit=1)) > 1 for line in lines)
    rows = [line.split() if spaced else line for line in lines]
    if not rows:
        raise ModelError(Fault(place, "there are no cells", path))
    if (size := sum(len(row) for row in rows)) > MAX_CELLS:
        raise LimitError(f"a grid of {size:,} cells is past the limit of {MAX_CELLS:,}")
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            hint = " (spaces part the cells, and floor is a dot)" if spaced else ""
            raise ModelError(
                Fault(place, f"row {number} has {len(row)} cells, but row 0 has {len(rows[0])}{hint}", path)
            )
    return {(number, column): mark for number, row in enumerate(rows) for column, mark in enumerate(row)}
