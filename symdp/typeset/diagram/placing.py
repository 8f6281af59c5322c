"""Where the vertices of a graph go: on a lattice, by local search, so that rows and columns line up."""

import math
import random
from itertools import combinations

import networkx
import numpy as np

from symdp.typeset.diagram.geometry import Array
from symdp.typeset.diagram.network import Network

_ROW = 0.87  # rows are this far apart and columns half a step, which gives both triangles and rectangles
_NEAREST = 0.86
_MOST_LAYERS = 8  # more would be too wide to read


def places(network: Network, page: complex) -> list[complex]:
    """Return a point for each vertex, neighbours about 1 apart, and within ``page`` if that costs little."""
    count = len(network.vertices)
    fixed = _fixed(network)
    arrows = sorted({(fan.source, a.target) for fan in network.fans for a in fan.arrows if a.target != fan.source})
    pairs = sorted({(min(arrow), max(arrow)) for arrow in arrows})
    if len(fixed) == count:
        return [fixed[k] for k in range(count)]
    layers = [] if fixed else _layers(count, arrows)
    if not fixed and not layers and (chain := _chain(count, pairs)):
        return [complex(chain.index(k)) for k in range(count)]
    if layers:
        heights = [-y * _ROW / 2 for y in range(2 * max(map(len, layers)) + 1)]
        groups = [(layer, [complex(x, y) for y in heights]) for x, layer in enumerate(layers)]
    else:
        groups = [([k for k in range(count) if k not in fixed], _sites(count, list(fixed.values())))]
    options = {k: np.array(sites) for members, sites in groups for k in members}
    cost, chance = _Cost(count, pairs, page), random.Random(0)
    results = []
    for _ in range(max(2, min(14, 120 // count, 240 // max(1, len(pairs))))):
        start = dict(fixed)
        for members, sites in groups:
            start.update(zip(members, sorted(sites, key=lambda _: chance.random()), strict=False))
        layout = _improved(np.array([start[k] for k in range(count)]), options, cost)
        results.append(layout)
        if not fixed:  # its mirror images too, but for those whose layers would run leftwards
            results += [layout.conj()] if layers else [-layout, layout.conj(), -layout.conj()]
    return [complex(point) for point in results[cost(np.array(results)).argmin()]]


def _layers(count: int, arrows: list[tuple[int, int]]) -> list[list[int]]:
    """Return columns such that every arrow but a loop leads to the right, if the graph has no cycle."""
    graph: networkx.DiGraph[int] = networkx.DiGraph(arrows)
    graph.add_nodes_from(range(count))
    if not arrows or not networkx.is_directed_acyclic_graph(graph):
        return []
    layers = [sorted(layer) for layer in networkx.topological_generations(graph)]
    return layers if len(layers) <= _MOST_LAYERS else []


def _fixed(network: Network) -> dict[int, complex]:
    given = {k: vertex.place for k, vertex in enumerate(network.vertices) if vertex.place is not None}
    step = min((abs(a - b) for a, b in combinations(given.values(), 2)), default=1)
    return {k: (place - next(iter(given.values()))) / step for k, place in given.items()}


def _chain(count: int, pairs: list[tuple[int, int]]) -> list[int]:
    """Return the vertices in order if they form one short path, which reads best as a row."""
    graph: networkx.Graph[int] = networkx.Graph(pairs)
    graph.add_nodes_from(range(count))
    if count > 8 or not networkx.is_tree(graph) or any(degree > 2 for _, degree in graph.degree):
        return []
    return list(networkx.dfs_preorder_nodes(graph, min(k for k, degree in graph.degree if degree < 2)))


def _sites(count: int, fixed: list[complex]) -> list[complex]:
    side = math.ceil(math.sqrt(count))
    if not fixed:
        return [complex(x / 2, -y * _ROW) for y in range(side + 1) for x in range(2 * side + 1)]
    around = [complex(x / 2, y * _ROW) for y in range(-side + 1, side) for x in range(-2 * side + 2, 2 * side - 1)]
    near = dict.fromkeys(point + step for point in fixed for step in around)
    clear = [site for site in near if all(abs(site - point) > _NEAREST for point in fixed)]
    return sorted(clear, key=lambda site: round(abs(site - sum(fixed) / len(fixed)), 6))[: 12 * count]


def _improved(layout: Array, options: dict[int, Array], cost: "_Cost") -> Array:
    """Move one vertex at a time to another of its sites, or swap it with the one that is there, while that helps."""
    best, before = math.inf, None
    while best != before:
        before = best
        for k, sites in options.items():
            layouts = np.where(layout == sites[:, None], layout[k], layout)
            layouts[:, k] = sites
            costs = cost(layouts)
            if costs.min() < best:
                best, layout = float(costs.min()), layouts[costs.argmin()]
    return layout


class _Cost:
    """How badly each of many layouts reads."""

    def __init__(self, count: int, pairs: list[tuple[int, int]], page: complex) -> None:
        self.page = page
        self.pairs = np.array(pairs, dtype=int).reshape(-1, 2).T
        self.every = np.triu_indices(count, 1)
        apart = [(*e, *f) for e, f in combinations(pairs, 2) if not set(e) & set(f)]
        self.apart = np.array(apart, dtype=int).reshape(-1, 4).T
        passing = [(*pair, k) for pair in pairs for k in range(count) if k not in pair]
        self.passing = np.array(passing, dtype=int).reshape(-1, 3).T

    def __call__(self, layouts: Array) -> Array:
        edges = layouts[:, self.pairs[1]] - layouts[:, self.pairs[0]]
        cost = np.maximum(abs(edges), 1).sum(1) + 0.12 * (abs(edges.real * edges.imag) > 0.01).sum(1)
        cost += 0.05 * (abs(edges.imag) > 0.01).sum(1)

        gaps = layouts[:, self.every[1]] - layouts[:, self.every[0]]
        cost += 100 * (abs(gaps) < _NEAREST).sum(1)
        cost += 0.02 * (gaps.real < -0.01).sum(1) + 0.01 * (gaps.imag > 0.01).sum(1)  # earlier ones left and above

        a, b, c, d = (layouts[:, index] for index in self.apart)
        cost += 1.5 * (_parted(a, b, c, d) & _parted(c, d, a, b)).sum(1)

        a, b, c = (layouts[:, index] for index in self.passing)
        along = np.clip(((c - a) / (b - a + 1e-9)).real, 0, 1)
        cost += 2.5 * (abs(a + along * (b - a) - c) < 0.36).sum(1)

        width, height = np.ptp(layouts.real, axis=1), np.ptp(layouts.imag, axis=1)
        excess = np.maximum(np.maximum(width - self.page.real, 1.3 * (height - self.page.imag)), 0)
        return np.asarray(np.round(cost + 1.2 * excess + 0.02 * (width + height), 5))


def _parted(a: Array, b: Array, c: Array, d: Array) -> Array:
    """Say whether c and d lie on opposite sides of the line through a and b."""
    way = (b - a).conj()
    return np.asarray(((c - a) * way).imag * ((d - a) * way).imag < -1e-9)
