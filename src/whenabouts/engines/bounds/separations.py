"""The most that each point can lie after each other, with `latest` and `earliest` counted in.

A latest time is no later than the latest that any candidate can be, which no edge can say.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from whenabouts.engines.bounds.distances import Bounds
from whenabouts.engines.bounds.graph import Graph
from whenabouts.engines.bounds.scaling import Whole
from whenabouts.model.network import Definition

SWEEPS = 12  # in which definitions count, as round a loop they may gain ever so little each time


def separations(bounds: Bounds, definitions: Sequence[Definition]) -> Whole:
    """`[a, b]` bounds `t[b] - t[a]`, as a weight or `far`. In an ordinary plan it is reached."""
    graph, ticks = bounds.graph, bounds.scale.ticks
    most = np.full((graph.size, graph.size), graph.far, graph.weight.dtype)
    np.fill_diagonal(most, 0)
    times = bounds.witness
    ranks = np.unique([float(times[point]) for point in range(graph.size)], return_inverse=True)[1]
    for latest, arcs in ((False, graph.reversed), (True, graph)):
        if own := [definition for definition in definitions if definition.latest == latest]:
            _lower(most, arcs, own, (ranks if latest else -ranks).tolist(), ticks)
        most = most.T.copy()
    return most


def _lower(
    rows: Whole, graph: Graph, definitions: Sequence[Definition], ranks: list[int], ticks: int
) -> None:
    """Bellman-Ford from every point at once, in sweeps back and forth through time."""
    users = defaultdict(list)
    for definition in definitions:
        for other in definition.among:
            users[other].append(definition)
    first, heads, weights = graph.first.tolist(), graph.head.tolist(), graph.weight.tolist()

    def offers(point: int, defining: bool) -> Iterator[tuple[int, Whole]]:
        row = rows[point]
        for arc in range(first[point], first[point + 1]):
            yield heads[arc], np.where(row < graph.far, row + weights[arc], row)
        for user in users[point] if defining else ():
            row = rows[list(user.among)].max(axis=0)
            lost = np.where(row < graph.far, -row % ticks, 0)  # to strictness; one tick says it
            yield user.point, row + lost - np.minimum(lost, 1)

    changed = set(range(graph.size))
    for sweep in count():
        way = 1 if sweep % 2 else -1
        if not (heap := sorted((way * ranks[point], point) for point in changed)):
            return
        while heap:
            reached, point = heapq.heappop(heap)
            changed.remove(point)
            for other, row in offers(point, sweep < SWEEPS):
                if (row < rows[other]).any():
                    np.minimum(rows[other], row, out=rows[other])
                    if other not in changed and way * ranks[other] >= reached:
                        heapq.heappush(heap, (way * ranks[other], other))
                    changed.add(other)
