"""Backup diagrams (Sutton & Barto, sections 3.5 and 3.6): trees of open states and solid actions."""

import cmath
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import sympy

from symdp.errors import LimitError, SymdpError
from symdp.model.labels import Action, State
from symdp.model.processes import MRP
from symdp.present.figures.scene import Scene
from symdp.present.figures.words import caption, exactly, name_lines, of_costs, state_name, tabulated, value_head
from symdp.present.parts.symbols import PI, Q_PI, Q_STAR, V_PI, V_STAR, letter
from symdp.typeset.diagram.geometry import BLACK, SHADE, Colour, Drawing, Line, Part, Shape, Text, dot, join, unit
from symdp.typeset.diagram.lettering import series
from symdp.typeset.formula.names import Call, Label, Listing
from symdp.typeset.formula.nodes import Node

GENERIC = {"v_pi": V_PI, "q_pi": Q_PI, "v_*": V_STAR, "q_*": Q_STAR}
MOST_LEAVES = 40

_RADIUS = 5.5
_ARC = 17


@dataclass(frozen=True)
class _Branch:
    """A state or an action, the ``edge`` that leads to it, and what follows. ``arc`` is "max", "min" or nothing."""

    is_state: bool
    lines: tuple[Node, ...] = ()
    edge: tuple[Node, ...] = ()
    children: tuple["_Branch", ...] = ()
    arc: str = ""
    terminal: bool = False
    colour: Colour = BLACK


def _shape(branch: _Branch, at: complex) -> Shape:
    if not branch.is_state:
        return dot(at, branch.colour)
    return Shape(at, _RADIUS * (1 + 1j), not branch.terminal, SHADE if branch.terminal else None)


def _arc(centre: complex, first: complex, last: complex, word: str) -> Iterator[Part]:
    """Yield an arc across the edges from ``first`` to ``last``, with its word on the left."""
    start, end = (cmath.phase((point - centre) * 1j) for point in (first, last))
    angles = [start - 0.12 + (end - start + 0.24) * k / 16 for k in range(17)]
    points = tuple(centre - 1j * cmath.rect(_ARC, angle) for angle in angles)
    yield Line(points)
    yield Text((Label(word),), size=8).beside(points[0] + 3j, -1, 3)


def generic_backup(kind: str) -> Drawing:
    """Return the diagram for v_π, q_π, v_* or q_*, with the book's letters."""
    of_states, optimal = kind.startswith("v"), kind.endswith("*")
    state, action = _Branch(True), _Branch(False)
    root = _shape(state if of_states else action, 0j)
    middles = [_shape(action if of_states else state, x - 42j) for x in ((-48, 0, 48) if of_states else (-36, 36))]
    spread = 13 if of_states else 18
    leaves = [
        (above, _shape(state if of_states else action, above.at + x - 40j))
        for above in middles
        for x in (-spread, spread)
    ]
    edges = [join(above, below, arrow=False) for above, below in [*((root, middle) for middle in middles), *leaves]]
    upper, lower = edges[len(middles) - 1], edges[-1]
    to_actions, to_states = (upper, lower) if of_states else (lower, upper)

    def by_edge(label: Node, edge: Line, t: float) -> Text:
        return Text((label,), size=10).beside(edge.point(t), 1j * unit(edge.points[1] - edge.points[0]), 1)

    s, a = letter("s"), letter("a")
    next_s, next_a = letter("s", prime=True), letter("a", prime=True)
    names = (s, a, next_s) if of_states else (Listing((s, a)), next_s, next_a)
    parts: list[Part] = [root, *middles, *(leaf for _, leaf in leaves), *edges, by_edge(letter("r"), to_states, 0.55)]
    for label, shape, side in zip(names, (root, middles[-1], leaves[-1][1]), (1j, 1, 1), strict=True):
        parts.append(Text((label,), size=10).beside(shape.at, side, shape.half.real + 3))
    if not optimal:
        parts += [
            by_edge(PI, to_actions, 0.45),
            Text((letter("p"),), middles[-1].at - 24j if of_states else -21j, 10),
        ]
    elif of_states:
        parts += _arc(root.at, middles[0].at, middles[-1].at, "max")
    else:
        parts += (part for m in middles for part in _arc(m.at, m.at - spread - 40j, m.at + spread - 40j, "max"))
    return Drawing(tuple(parts)).captioned(GENERIC[kind], x=0)


def backup(scene: Scene, state: State, actions: Sequence[Action], digits: int | None) -> Drawing:
    """Return the backup of a state or, given one action, of the pair: under the policy, or optimal if there is none."""
    mdp = scene.mdp
    if not mdp.actions[state]:
        raise SymdpError(f"state {state!r} is terminal, so nothing is backed up to it")
    builder = _Builder(scene, state, actions, digits)
    tree = builder.action(state, actions[0], 2) if actions else builder.state(state, 1 if builder.plain else 2)
    if actions:
        pair = series(Label.of(state_name(mdp, state)), Label.of(actions[0]))
        tree = replace(tree, lines=(pair, *builder.worth((state, actions[0]))), edge=(), colour=BLACK)
    if len(list(_leaves(tree))) > MOST_LEAVES:
        raise LimitError(f"state {state!r}: the backup has more than {MOST_LEAVES} leaves, too many for a figure")
    optimal = scene.policy is None and scene.has_choices
    head = (Q_STAR if optimal else Q_PI) if actions else value_head(mdp, optimal=optimal)
    subject = Call(head, Listing(tuple(map(Label.of, (state_name(mdp, state), *actions)))))
    lines = caption(subject, mdp, scene.at, scene.minimize) if builder.values else (of_costs(subject, scene.minimize),)
    return Drawing(tuple(_parts(tree, 0j, [max(44, 0.16 * _width(tree)), 46], root=True))).captioned(*lines)


class _Builder:
    def __init__(self, scene: Scene, root: State, actions: Sequence[Action], digits: int | None) -> None:
        self.scene, self.digits, self.plain = scene, digits, isinstance(scene.mdp, MRP)
        mdp = scene.mdp
        states = [root, *(s for a in actions or mdp.actions[root] for _, s, _ in mdp.outcomes(root, a))]
        known: dict[Hashable, sympy.Expr] = {}
        if actions and scene.q is not None:
            known = {(s, a): scene.q[s, a] for s in states for a in mdp.actions[s]}
        elif not actions and scene.values is not None:
            known = {s: scene.values[s] for s in states}
        self.values = {} if any(value.free_symbols for value in known.values()) else tabulated(known, digits)
        self.of_pairs = bool(actions)

    def worth(self, key: object) -> tuple[Node, ...]:
        return (self.values[key],) if key in self.values else ()

    def state(self, state: State, depth: int) -> _Branch:
        mdp, policy = self.scene.mdp, self.scene.policy
        lines = (*name_lines(state_name(mdp, state)), *(() if self.of_pairs else self.worth(state)))
        if not mdp.actions[state] or not depth:
            return _Branch(True, lines, terminal=not mdp.actions[state])
        if self.plain:
            return _Branch(True, lines, children=self.action(state, mdp.actions[state][0], depth).children)
        children = tuple(self.action(state, a, depth - 1) for a in (mdp.actions if policy is None else policy)[state])
        arc = "" if policy is not None or len(children) == 1 else "min" if self.scene.minimize else "max"
        return _Branch(True, lines, children=children, arc=arc)

    def action(self, state: State, action: Action, depth: int) -> _Branch:
        policy = self.scene.policy
        children = tuple(
            replace(self.state(s, depth - 1), edge=(series(exactly(p, self.digits), exactly(r, self.digits)),))
            for p, s, r in (self.scene.mdp.outcomes(state, action) if depth else ())
        )
        edge = () if policy is None or action not in policy[state] else (exactly(policy[state][action], self.digits),)
        lines = (*name_lines(action), *(self.worth((state, action)) if self.of_pairs else ()))
        colour = self.scene.colour(state, action) if policy is None else BLACK
        return _Branch(False, lines, edge, children, colour=colour)


def _leaves(branch: _Branch) -> Iterator[_Branch]:
    if not branch.children:
        yield branch
    for child in branch.children:
        yield from _leaves(child)


def _text_width(lines: tuple[Node, ...]) -> float:
    return 2 * Text(lines, size=8).half.real if lines else 0


def _width(branch: _Branch) -> float:
    """Return the room that a branch takes. A name goes under a leaf, and to one side of anything else."""
    own = 2 * _text_width(branch.lines) + 20 if branch.children else _text_width(branch.lines) + 9
    return max(30, own, _text_width(branch.edge) + 12, sum(map(_width, branch.children)), 72 if branch.arc else 0)


def _parts(branch: _Branch, at: complex, drops: Sequence[float], root: bool = False) -> Iterator[Part]:
    shape = _shape(branch, at)
    side = 1j if root else -1j if not branch.children else 1 if branch.arc or at.real >= 0 else -1
    yield shape
    words = Text(branch.lines, size=9 if root else 8, colour=branch.colour).beside(at, side, shape.half.real + 3)
    # A wide fan of edges leaves nearly level, so its name is raised.
    yield replace(words, at=words.at + 1j * words.half.imag) if len(branch.children) > 2 and not root else words
    if not branch.children:
        return
    widths = [_width(child) for child in branch.children]
    xs = [end - width / 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    xs = [x - (xs[0] + xs[-1]) / 2 for x in xs]
    # A labelled edge slants to above its child, and then drops through the label, so no label meets another edge.
    labelled = any(child.edge for child in branch.children)
    drop = max(drops[0], 0.3 * xs[-1]) * (0.6 if labelled else 1)
    for x, child in zip(xs, branch.children, strict=True):
        knee = at + complex(x, -drop)
        below = _shape(child, knee - 26j * labelled)
        if labelled:
            label = Text(child.edge, knee - 7j, 8)
            yield Line((shape.border(knee), knee), colour=child.colour)
            yield from (label, Line((knee - 13j, below.border(knee)), colour=child.colour))
        else:
            yield join(shape, below, arrow=False, colour=child.colour)
        yield from _parts(child, below.at, drops[1:])
    if branch.arc:
        yield from _arc(at, at + complex(xs[0], -drop), at + complex(xs[-1], -drop), branch.arc)
