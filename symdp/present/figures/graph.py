"""The transition graph (Sutton & Barto, Example 3.3)."""

import math
from collections.abc import Iterator, Mapping, Sequence

from symdp.errors import LimitError, SymdpError
from symdp.model.labels import Action, State, unknown
from symdp.model.processes import MRP, MarkovChain
from symdp.present.figures.scene import Scene
from symdp.present.figures.words import exactly, name_lines, state_name, tabulated
from symdp.typeset.diagram.geometry import Drawing
from symdp.typeset.diagram.lettering import series
from symdp.typeset.diagram.network import Arrow, Fan, Network, Vertex
from symdp.typeset.formula.names import Label, phrase
from symdp.typeset.formula.nodes import Brackets, Node

MOST_STATES, MOST_ARROWS = 30, 130  # past either, a part of the graph is drawn
_PART_STATES, _PART_ARROWS = 9, 16
_MOST_SPREAD = 40  # of positions: the farthest pair, over the nearest


def read_positions(scene: Scene, positions: object) -> dict[State, complex]:
    """Return the states' places: those given, or else their cells."""
    if positions is None:
        return {state: complex(column, -line) for state, (line, column) in (scene.mdp.cells or {}).items()}
    if not isinstance(positions, Mapping):
        raise SymdpError(f"positions: expected a mapping from states to (x, y), not {positions!r:.80}")
    owners: dict[complex, State] = {}
    for state, pair in positions.items():
        if state not in scene.mdp.actions:
            raise SymdpError(f"positions: {unknown('state', state, scene.mdp.states)}")
        try:
            x, y = map(float, () if isinstance(pair, str) else pair)
        except (TypeError, ValueError, OverflowError):
            x = y = math.nan
        if not math.isfinite(x + y):
            raise SymdpError(f"positions, state {state!r}: expected two numbers (x, y), not {pair!r:.80}")
        if (other := owners.setdefault(complex(x, y), state)) != state:
            raise SymdpError(f"positions: {other!r} and {state!r} are in the same place")
    return {state: place for place, state in owners.items()}


def network(
    scene: Scene, places: Mapping[State, complex], digits: int | None, sources: Sequence[State] | None = None
) -> Network:
    """Return the whole graph or, given ``sources``, only what leaves those states."""
    mdp = scene.mdp
    drawn = set(mdp.states if sources is None else sources)
    reached = drawn | {target for state in drawn for target in _targets(scene, state)}
    index = {state: k for k, state in enumerate(state for state in mdp.states if state in reached)}
    values = _values(scene, list(index), digits)
    vertices = (
        Vertex(
            (*name_lines(state_name(mdp, s)), *values.get(s, ())),
            boxed=not mdp.actions[s],
            dashed=s not in drawn and bool(mdp.actions[s]),
            place=places.get(s),
        )
        for s in index
    )
    fans = (fan for s in index if s in drawn for a in mdp.actions[s] for fan in _fans(scene, s, a, index, digits))
    return Network(tuple(vertices), tuple(fans))


def _targets(scene: Scene, state: State) -> list[State]:
    """Return the end of each arrow from a state's actions."""
    outcomes = (scene.mdp.outcomes(state, action) for action in scene.mdp.actions[state])
    return [target for each in outcomes for target in dict.fromkeys(outcome.next_state for outcome in each)]


def _values(scene: Scene, states: Sequence[State], digits: int | None) -> dict[State, tuple[Node]]:
    """Return a line for each state's value, unless some are formulas, which a circle has no room for."""
    if scene.values is None or any(scene.values[state].free_symbols for state in states):
        return {}
    cells = tabulated({state: scene.values[state] for state in states if scene.mdp.actions[state]}, digits)
    return {state: (cell,) for state, cell in cells.items()}


def _fans(scene: Scene, state: State, action: Action, index: Mapping[State, int], digits: int | None) -> Iterator[Fan]:
    labels: dict[int, list[Node]] = {}
    for p, next_state, r in scene.mdp.outcomes(state, action):
        numbers = (p,) if isinstance(scene.mdp, MarkovChain) else (p, r)
        labels.setdefault(index[next_state], []).append(series(*(exactly(x, digits) for x in numbers)))
    arrows = tuple(Arrow(target, tuple(lines)) for target, lines in labels.items())
    if isinstance(scene.mdp, MRP):
        yield from (Fan(index[state], (), (arrow,)) for arrow in arrows)
        return
    *lines, last = name_lines(action, 60)
    if scene.policy is not None and (chance := scene.policy[state].get(action)) is not None and chance != 1:
        last = phrase(last, " ", Brackets(exactly(chance, digits)))
    yield Fan(index[state], (*lines, last), arrows, scene.colour(state, action))


def graph(scene: Scene, places: Mapping[State, complex], around: Sequence[State], digits: int | None) -> Drawing:
    """Return the graph. Of a large model, or ``around`` some states, it is a part, and says so."""
    from symdp.typeset.diagram.arranging import arrange

    mdp = scene.mdp
    whole = not around and len(mdp.states) <= MOST_STATES
    whole = whole and sum(len(_targets(scene, state)) for state in mdp.states) <= MOST_ARROWS
    drawn = network(scene, places, digits, None if whole else around or _nearby(scene))
    if len(drawn.vertices) > MOST_STATES or sum(len(fan.arrows) for fan in drawn.fans) > MOST_ARROWS:
        raise LimitError(
            f"even this part of the graph has more than {MOST_STATES} states or {MOST_ARROWS} arrows; "
            "name another state, or write DOT for Graphviz"
        )
    given = [vertex.place for vertex in drawn.vertices if vertex.place is not None]
    gaps = [abs(a - b) for a in given for b in given if a != b]
    if gaps and max(gaps) > _MOST_SPREAD * min(gaps):
        raise LimitError(f"positions: two states are over {_MOST_SPREAD} times as far apart as two others")
    lines = scene.caption if _values(scene, mdp.states, digits) else ()
    if scene.minimize:
        lines += (Label("arrows: probability, cost"),)
    if any(vertex.dashed for vertex in drawn.vertices) or len(drawn.vertices) < len(mdp.states):
        further = "; dashed ones lead further" if any(vertex.dashed for vertex in drawn.vertices) else ""
        lines += (Label(f"{len(drawn.vertices)} of the {len(mdp.states)} states{further}"),)
    return arrange(drawn).captioned(*lines)


def _nearby(scene: Scene) -> list[State]:
    """Return the first state, and as many of those that follow it as make a readable figure."""
    mdp = scene.mdp
    queue = [next((state for state in [*(mdp.start or ()), *mdp.states] if mdp.actions[state]), mdp.states[0])]
    taken: list[State] = []
    arrows = 0
    for state in queue:
        targets = _targets(scene, state)
        arrows += len(targets)
        new = [target for target in dict.fromkeys(targets) if target not in queue]
        if taken and (arrows > _PART_ARROWS or len(queue) + len(new) > _PART_STATES):
            break
        taken.append(state)
        queue += new
    return taken
