"""To and from networkx."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from symdp.errors import Fault, ModelError, SymdpError
from symdp.model.dynamics import ONLY_ACTION, refuse_beyond
from symdp.model.labels import Action, State, is_label
from symdp.model.mdp import MDP, Number
from symdp.model.processes import kind_with
from symdp.model.question import At, instantiate
from symdp.model.reading.floats import Floats
from symdp.model.reading.rows import Table, Unread
from symdp.model.validation import listed

if TYPE_CHECKING:
    import networkx

_OF_THE_GRAPH = ("gamma", "parameters", "assume", "start", "policies", "aliases", "objective")


def to_networkx(mdp: MDP, *, at: At = None, gamma: Number | None = None) -> networkx.MultiDiGraph[Any]:
    """Return a graph that can be edited, and from which ``from_networkx`` builds the same model.

    An edge has its ``probability``, ``action`` and ``reward`` (as far as the kind of model has them) and its ``row``.
    A node has ``terminal`` and perhaps ``cell``. The rest of the model is in ``graph.graph``.

    Parameters
    ----------
    mdp : MDP
    at : mapping, optional
        Values for some parameters.
    gamma : number, optional
        The discount.

    Returns
    -------
    networkx.MultiDiGraph

    Examples
    --------
    >>> list(to_networkx(MDP([("s", "stay", "s", 1, 5)])).edges(data="reward"))
    [('s', 's', 5)]
    """
    import networkx

    model = instantiate(mdp, at=at, gamma=gamma).mdp
    graph: networkx.MultiDiGraph[Any] = networkx.MultiDiGraph()
    graph.graph.update(
        {key: value for key in _OF_THE_GRAPH if (value := getattr(model, key)) not in (None, (), {}, "maximize")}
    )
    graph.add_nodes_from(model.graph.nodes(data=True))
    networkx.set_node_attributes(graph, dict(model.cells or {}), "cell")
    kept = [name for name in ("action", "probability", "reward") if name in model._columns]
    for k, row in enumerate(model.transitions):
        graph.add_edge(row.state, row.next_state, row=k, **{name: getattr(row, name) for name in kept})
    return graph


def from_networkx(
    graph: networkx.DiGraph[Any],
    *,
    action: str = "action",
    probability: str = "probability",
    reward: str = "reward",
    **options: Any,
) -> MDP:
    """Return the model of a directed graph.

    If no edge has an action it is a reward process, and if none has a reward either, a chain. An edge without a
    probability is certain. A node is terminal if its attribute ``terminal`` is true.

    Parameters
    ----------
    graph : networkx.DiGraph or networkx.MultiDiGraph
    action, probability, reward : str
        The names of the edges' attributes.
    **options
        The other arguments of :class:`MDP`. They come before the graph's attributes of the same names.

    Returns
    -------
    MDP

    Examples
    --------
    >>> import networkx
    >>> graph = networkx.DiGraph([("a", "b", {"weight": 0.25}), ("a", "a", {"weight": 0.75})])
    >>> from_networkx(graph, probability="weight", terminal=["b"]).P()
    Matrix([
    [3/4, 1/4],
    [  0,   1]])
    """
    import networkx

    if not isinstance(graph, networkx.DiGraph):
        raise SymdpError(f"expected a networkx DiGraph or MultiDiGraph, not {type(graph).__name__}")
    if "rewards" in options:
        raise SymdpError("the rewards are on the edges: name their attribute with reward=")
    refuse_beyond(graph.number_of_edges(), len(graph))
    edges = sorted(graph.edges(data=True), key=lambda edge: _position(edge[2].get("row")))
    present = dict.fromkeys(name for _, _, attributes in edges for name in attributes)
    kind = kind_with(actions=action in present, rewards=reward in present)
    # A name that was asked for must be there, or a slip of the pen would give another kind of model
    needed = [name for name, usual in ((action, "action"), (probability, "probability"), (reward, "reward"))
              if name != usual or (usual != "probability" and usual in kind._columns)]  # fmt: skip
    others = f" (the edges have {', '.join(map(repr, list(present)[:10])) or 'no attributes'})"
    rows: dict[State, dict[Action, list[tuple[object, State, object]]]] = {node: {} for node in graph}
    for state, to, attributes in edges:
        if missing := [name for name in needed if name not in attributes]:
            raise ModelError(Fault(f"edge {state!r} -> {to!r}", f"it has no attribute {missing[0]!r}{others}"))
        label = attributes.get(action, ONLY_ACTION)
        if not is_label(label):
            raise ModelError(Fault(f"edge {state!r} -> {to!r}", f"an action must be hashable, unlike {label!r:.60}"))
        rows[state].setdefault(label, []).append((attributes.get(probability, 1), to, attributes.get(reward, 0)))
    table = Table(floats=Floats(tells_all=True), order=list(graph))
    table.rows = {s: {a: Unread(*zip(*some, strict=True)) for a, some in row.items()} for s, row in rows.items()}
    nodes = graph.nodes(data=True)
    named = options.pop("terminal", ())
    terminal = [
        *(node for node, about in nodes if about.get("terminal")),
        *([named] if named in graph else listed(named)),
    ]
    settings = {key: graph.graph[key] for key in _OF_THE_GRAPH if key in graph.graph}
    settings["cells"] = {node: about["cell"] for node, about in nodes if "cell" in about} or None
    return kind(table, terminal=terminal, **settings | options)


def _position(row: object) -> float:
    return row if isinstance(row, int) else float("inf")
