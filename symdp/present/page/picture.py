"""The model as SVG, in groups that the script colours and marks: a grid, a graph, or a tile for each state."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from html import escape
from itertools import product

from symdp.errors import LimitError
from symdp.model.labels import State
from symdp.model.mdp import MDP
from symdp.present.figures import graph
from symdp.present.figures.board import Board, cell_names
from symdp.present.figures.scene import Scene
from symdp.present.parts.policies import acting
from symdp.present.parts.symbols import BLANK
from symdp.typeset.diagram.arranging import arrange
from symdp.typeset.diagram.as_svg import element
from symdp.typeset.diagram.geometry import Drawing, Line, Shape, Text, short, unit
from symdp.typeset.diagram.network import Network
from symdp.typeset.formula.escape import label_text, visible
from symdp.typeset.formula.from_sympy import formula_text
from symdp.typeset.formula.nodes import Number

_MOST_STATES, _MOST_ARROWS = 14, 45  # of a graph that can be read without zooming
_ROOM = 58 + 44j  # for it, in ems
_SIDE = 60
_LONGEST_TAG = 9


def picture(mdp: MDP) -> str:
    if mdp.cells and all(state in mdp.cells for state in acting(mdp)):
        board = Board(mdp)
        if board.rows * board.columns <= 8 * len(board.cells):
            return _grid(board)
    if len(mdp.states) <= _MOST_STATES and len({row[:3] for row in mdp.transitions}) <= _MOST_ARROWS:
        with suppress(LimitError):
            return _graph(mdp)
    across = min(10, math.ceil(math.sqrt(len(mdp.states))))
    places = {state: complex(k % across, k // across) for k, state in enumerate(mdp.states)}
    tiles = (_tile(mdp, state, at, label_text(state), "", {}) for state, at in places.items())
    return _svg("grid", 0j, complex(across, math.ceil(len(places) / across)) * _SIDE, *tiles)


def _svg(kind: str, corner: complex, size: complex, *parts: str) -> str:
    box = " ".join(map(short, (corner.real, corner.imag, size.real, size.imag)))
    opening = f'<svg class="{kind}" viewBox="{box}" style="--width:{short(size.real)};--height:{short(size.imag)}"'
    return "\n".join([f'{opening} role="group" aria-label="The states">', *parts, "</svg>"])


def _state(mdp: MDP, state: State, *parts: str) -> str:
    return f'<g class="state" data-state="{mdp.states.index(state)}" role="button">{"".join(parts)}</g>'


def _text(kind: str, at: complex, text: str = "") -> str:
    shown = visible(text if len(text) <= _LONGEST_TAG else text[: _LONGEST_TAG - 1] + "…")
    return f'<text class="{kind}" x="{short(at.real)}" y="{short(at.imag)}">{escape(shown)}</text>'


def _square(kind: str, cell: complex, margin: float = 1.5) -> str:
    corner, side = cell * _SIDE + margin * (1 + 1j), _SIDE - 2 * margin
    return (
        f'<rect class="{kind}" x="{corner.real}" y="{corner.imag}" width="{side}" height="{side}" rx="{6.5 - margin}"/>'
    )


def _tile(mdp: MDP, state: State, cell: complex, tag: str, paid: str, ways: Mapping[object, complex]) -> str:
    """Return a state's tile. Here y runs downwards."""
    centre = (cell + 0.5 + 0.5j) * _SIDE
    parts = [_square("body", cell), _text("value", centre + 5j)]
    parts += [] if mdp.actions[state] else [_square("end", cell, 4.5)]
    parts += [_text("tag long" if ways and len(tag) > 3 else "tag", centre - 24.5 - 17j, tag)] if tag else []
    parts += [_text("paid", centre + 25 - 17j, paid)] if paid else []
    for k, action in enumerate(mdp.actions[state]):
        if way := ways.get(action):
            corners = (centre + way.conjugate() * corner for corner in (26.5, 19.5 + 5.5j, 19.5 - 5.5j))
            points = " ".join(f"{short(corner.real)},{short(corner.imag)}" for corner in corners)
            parts.append(f'<path class="arrow" data-action="{mdp.states.index(state)} {k}" d="M{points}Z"/>')
    if any(action not in ways for action in mdp.actions[state]):
        parts.append(_text("choice", centre + (18j if ways else 21j)))
    return _state(mdp, state, *parts)


def _grid(board: Board) -> str:
    mdp, parts = board.mdp, []
    tags = dict.fromkeys(mdp.start or (), "S") | cell_names(mdp)
    paid = {
        cell: ("+" if r.is_number and r.is_positive else "") + formula_text(r, unicode=True).replace("-", "−")
        for cell, r in board.payments().items()
    }
    for y, x in product(range(board.rows), range(board.columns)):
        cell, place = complex(x, -y), complex(x, y)
        if cell in board.states:
            state = board.states[cell]
            parts.append(
                _tile(mdp, state, place, tags.get(state, "").replace("'", "′"), paid.get(cell, ""), board.ways)
            )
        elif cell in board.cliffs:
            parts += [_square("cliff", place), _text("fall", (place + 0.5 + 0.58j) * _SIDE, paid[cell])]
        else:
            parts.append(_square("wall", place))
    for cells in board.leaps():
        start, end = ((cell + 0.5 - 0.5j) * _SIDE for cell in cells)
        way = unit(end - start)
        start, end = start + (10 + 21j) * way, end + (-8 + 21j) * way
        curve = Line((start, start + (14 + 14j) * way, end + (-14 + 14j) * way, end), curved=True, arrow=True, weight=1)
        parts.append(f'<g class="leap">{element(curve)}</g>')
    return _svg("grid", 0j, complex(board.columns, board.rows) * _SIDE, *parts)


def _layout(mdp: MDP) -> Drawing:
    """Return the graph. A crowded one has larger type, and leaves the numbers on its arrows to the states' backups."""
    scene = Scene(mdp, {})
    network = graph.network(scene, graph.read_positions(scene, None), digits=3)
    room = Number("00.00")  # for the value
    vertices = tuple(v if v.boxed else replace(v, lines=(*v.lines, room)) for v in network.vertices)
    bare = tuple(replace(f, arrows=tuple(replace(a, lines=(BLANK,)) for a in f.arrows)) for f in network.fans)
    for fans, size in ((network.fans, 9), (bare, 15)):
        drawing = arrange(Network(vertices, fans), size)
        if drawing.size.real < _ROOM.real * size and drawing.size.imag < _ROOM.imag * size:
            return drawing
    raise LimitError("this graph is too large to read")


def _graph(mdp: MDP) -> str:
    drawing = _layout(mdp)
    shapes = {part.name: part for part in drawing.parts if isinstance(part, Shape)}
    lines, labels = ([part for part in drawing.parts if isinstance(part, kind)] for kind in (Line, Text))

    def strokes(dot: str) -> Iterator[str]:
        """Yield the lines that meet an action's dot or, in a reward process, all lines; each with its label."""
        for line, label in zip(lines, labels, strict=True):
            if isinstance(line, Line) and (not dot or dot in line.ends):
                yield element(replace(line, weight=0.9)) + element(label)

    pairs = [(s, a) for s, state in enumerate(mdp.states) for a in range(len(mdp.actions[state]))]
    parts = [
        f'<g class="edges" data-action="{s} {a}">{element(shapes[f"a{k}"])}{"".join(strokes(f"a{k}"))}</g>'
        for k, (s, a) in enumerate(pairs)
        if f"a{k}" in shapes
    ] or [f'<g class="edges chosen">{"".join(strokes(""))}</g>']
    for k, state in enumerate(mdp.states):
        shape = shapes[f"s{k}"]
        assert shape.label
        body, words = element(replace(shape, text=None)), shape.label
        if mdp.actions[state]:
            *_, (_, baseline) = words.baselines()
            words = replace(words, lines=words.lines[:-1], at=words.at + 0.6j * words.size)
            body += f'<g font-size="{short(0.85 * words.size)}">{_text("value", baseline.conjugate())}</g>'
        parts.append(_state(mdp, state, body, element(words)))
    low, high = drawing.corners
    return _svg("graph", complex(low.real, -high.imag), drawing.size, *parts)
