"""Grids: the world itself, its values, and an arrow for every tied action (Sutton & Barto, Figures 3.2, 3.5, 4.1)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import product

import sympy

from symdp.errors import LimitError, SymdpError
from symdp.model.labels import State
from symdp.present.figures.board import Board, cell_names
from symdp.present.figures.scene import Scene
from symdp.present.figures.words import PI_STAR, caption, exactly, tabulated
from symdp.present.parts.policies import is_uniform
from symdp.present.parts.symbols import PI
from symdp.typeset.diagram.geometry import ACCENT, GREY, SHADE, Colour, Drawing, Line, Part, Shape, Text, dot, unit
from symdp.typeset.formula.names import Label, Mark, phrase
from symdp.typeset.formula.nodes import Node

MOST_SIDE = 50

_PLUS = Mark("+")
_WIDEST_CELL = 110
_PAGE = 345
_LONGEST_TAG = 5
_CLIFF = Colour("red", (255, 0, 0)).tint(18)


def _frame(board: Board, side: complex, corner: complex) -> Iterator[Part]:
    """Yield shading and rules. ``corner`` is the centre of the top left cell."""
    for x, y in product(range(board.columns), range(board.rows)):
        cell = complex(x, -y)
        if cell not in board.states or not board.mdp.actions[board.states[cell]]:
            fill = SHADE if cell in board.states else _CLIFF if cell in board.cliffs else GREY
            yield Shape(corner + _scaled(cell, side), side / 2, False, fill, None)
    start, size = corner - side.conjugate() / 2, _scaled(complex(board.columns, -board.rows), side)
    for x in range(1, board.columns):
        yield Line((start + x * side.real, start + complex(x * side.real, size.imag)), weight=0.4)
    for y in range(1, board.rows):
        yield Line((start - 1j * y * side.imag, start + complex(size.real, -y * side.imag)), weight=0.4)
    yield Shape(start + size / 2, size.conjugate() / 2, round=False)


def _scaled(cell: complex, side: complex) -> complex:
    return complex(cell.real * side.real, cell.imag * side.imag)


def grid(scene: Scene, digits: int | None, arrows_only: bool = False) -> Drawing:
    """Return the values beside the arrows, or whichever there are; with neither, the world's rewards and jumps."""
    board = Board(scene.mdp)
    if max(board.columns, board.rows) > MOST_SIDE:
        raise LimitError(f"a grid of {board.rows} by {board.columns} is past a figure's limit of {MOST_SIDE} a side")
    if arrows_only and scene.chosen is None:
        raise SymdpError("arrows show a policy: give one, or draw the optimum")
    texts: Mapping[State, Node] = {}
    if scene.values is not None and not arrows_only:
        texts = tabulated({state: scene.values[state] for state in board.cells}, digits)
    world = not texts and scene.chosen is None
    cells = _landmarks(board, digits) if world else {board.cells[s]: (text,) for s, text in texts.items()}
    width = max([26, *(2 * Text(lines).half.real + 5 for lines in cells.values())])
    if width > _WIDEST_CELL:
        raise LimitError(
            "these values are too long for the cells of a grid; give the symbols values, or use fewer digits"
        )
    side = complex(round(width), round(width) if width < 42 else 30)

    size = _scaled(complex(board.columns, board.rows), side)

    def panel(corner: complex, contents: Iterable[Part], lines: tuple[Node, ...]) -> list[Part]:
        below = corner + complex((size - side).real / 2, side.imag / 2 - size.imag)
        return [*_frame(board, side, corner), *contents, *([Text(lines).beside(below, -1j, 5)] if lines else [])]

    parts: list[Part] = []
    corner = 0j
    if texts or world:
        written = [Text(lines, _scaled(cell, side)) for cell, lines in cells.items()]
        extras = _leaps(board, side) if world else _tags(board, side)
        parts += panel(corner, [*written, *extras], scene.caption)
        abreast = 2 * size.real + 18 < _PAGE or size.real <= 1.4 * size.imag
        corner = size.real + 18 if abreast else -1j * (size.imag + 26)
    if scene.chosen is not None and not (texts and scene.policy is not None and is_uniform(scene.mdp, scene.policy)):
        title = PI_STAR if scene.optimal else PI if scene.policy is not None else Label("greedy policy")
        lines = caption(title, scene.mdp, scene.at) if arrows_only and scene.policy is None else (title,)
        parts += panel(corner, _arrows(board, scene, side, corner), lines)
    return Drawing(tuple(parts))


def _arrows(board: Board, scene: Scene, side: complex, corner: complex) -> Iterator[Part]:
    reach = 0.4 * side.imag
    for state, cell in board.cells.items():
        chosen, centre = (scene.chosen or {}).get(state, ()), corner + _scaled(cell, side)
        ways = [board.ways[action] for action in chosen if action in board.ways]
        others = tuple(Label.of(action) for action in chosen if action not in board.ways)
        if others and not ways:
            yield Text(others, centre, 8)
            continue
        if others:  # an action with no direction, such as staying put, tied with moves
            yield dot(centre, radius=1.8)
        for way in ways:
            yield Line((centre - 0.8 * reach * way if len(chosen) == 1 else centre, centre + reach * way), arrow=True)


def _payment(reward: sympy.Expr, digits: int | None) -> Node:
    return (
        phrase(_PLUS, exactly(reward, digits)) if reward.is_number and reward.is_positive else exactly(reward, digits)
    )


def _landmarks(board: Board, digits: int | None) -> dict[complex, tuple[Node, ...]]:
    """Return what to write in the world's cells: names, the start, and rewards that are out of the ordinary."""
    marks: dict[complex, tuple[Node, ...]] = defaultdict(tuple)
    for state, text in (*_short_names(board).items(), *((start, "S") for start in board.mdp.start or ())):
        if state in board.cells and Label(text) not in marks[board.cells[state]]:
            marks[board.cells[state]] += (Label(text),)
    for cell, reward in board.payments().items():
        marks[cell] += (_payment(reward, digits),)
    return marks


def _short_names(board: Board) -> dict[State, str]:
    return {state: text for state, text in cell_names(board.mdp).items() if len(text) <= _LONGEST_TAG}


def _tags(board: Board, side: complex) -> Iterator[Part]:
    """Yield the names of cells, in the corners that their values leave free."""
    for state, text in _short_names(board).items():
        corner = _scaled(board.cells[state], side) - side.conjugate() / 2
        yield Text((Label(text),), size=6, colour=GREY, anchored=True).beside(corner - 4.5j, 1, 1.5)


def _leaps(board: Board, side: complex) -> Iterator[Part]:
    for cells in board.leaps():
        start, end = (_scaled(cell, side) for cell in cells)
        way = unit(end - start)
        clear = 0.42 * way * side.real  # of what is written in the cells
        start, end = start + clear, end - 0.6 * clear
        third, bulge = (end - start) / 3, 0.35j * way * side.imag
        yield Line((start, start + third + bulge, end - third + bulge, end), True, True, ACCENT, weight=1.1)
