"""All that a conjunction of bounds says about its points."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from whenabouts.engines.bounds.graph import Points, graph_of
from whenabouts.engines.bounds.ranges import Extent, Extents
from whenabouts.engines.bounds.scaling import Whole
from whenabouts.engines.bounds.schedule import Schedule
from whenabouts.engines.order.components import strong_components
from whenabouts.model.formulas import ORIGIN, Bound
from whenabouts.model.network import Edge


class Bounds:
    """A simple temporal network. All but `consistent` assume that it is."""

    def __init__(self, size: int, edges: Sequence[Edge | Bound]) -> None:
        self.graph, self.scale = graph_of(size, edges)

    @cached_property
    def _potential(self) -> Whole | None:
        return self.graph.potential()

    @property
    def consistent(self) -> bool:
        return self._potential is not None

    @cached_property
    def times(self) -> Extents:
        """The earliest and latest time of every point."""
        return self.since(ORIGIN)

    def since(self, point: int) -> Extents:
        """The extent of `t[other] - t[point]`, for every other point."""
        graph = self.graph
        return Extents(
            graph.reversed.distances(point), graph.distances(point), graph.far, self.scale
        )

    def extent(self, a: int, b: int = ORIGIN) -> Extent:
        """Of `t[a] - t[b]`."""
        if b == ORIGIN:
            return self.times[a]
        return self.times[b].negated() if a == ORIGIN else self.since(b)[a]

    @cached_property
    def witness(self) -> Schedule:
        """A schedule that satisfies every bound, the strict ones strictly."""
        assert self._potential is not None
        return Schedule.of(self._potential - self._potential[ORIGIN], self.graph, self.scale)

    @cached_property
    def leaders(self) -> Points:
        """For each point, the first that is rigidly tied to it, at the distance in `witness`."""
        assert self._potential is not None
        graph = self.graph
        tight = self._potential[graph.head] - self._potential[graph.tail] == graph.weight
        return cycle_leaders(graph.size, graph.tail[tight], graph.head[tight])


def cycle_leaders(size: int, tail: Points, head: Points) -> Points:
    """For each point, the first in its strong component."""
    onward = (np.bincount(tail, minlength=size) > 0) & (np.bincount(head, minlength=size) > 0)
    kept = onward[tail] & onward[head]
    points, local = np.unique([tail[kept], head[kept]], return_inverse=True)
    successors: list[list[int]] = [[] for _ in points]
    for a, b in zip(*local.reshape(2, -1).tolist(), strict=True):
        successors[a].append(b)
    component = np.array(strong_components(successors)[0], np.int64)
    leaders = np.arange(size)
    leaders[points] = points[np.unique(component, return_index=True)[1]][component]
    return leaders
