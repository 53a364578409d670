"""Short negative cycles through a given arc, found by a search of its neighbourhood."""

from collections.abc import Container

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.bounds.graph import Graph, Points

ARCS_SEARCHED = 200  # from each end; a point with more, such as the origin, is only met at

Route = tuple[int, tuple[int, ...]]  # a length, and arcs in the order searched
Step = tuple[int, int, int, int]  # an arc, the point that it leads to, its weight and statement


class Neighbourhoods:
    def __init__(self, graph: Graph, statements: Points) -> None:
        self.graph, self.statements = graph, statements
        self._steps: dict[tuple[int, bool], list[Step]] = {}

    def cycle(self, arc: int, alive: NDArray[np.bool_], barred: Container[int]) -> list[int] | None:
        """The fewest live arcs found, none of a barred statement, that close this one below 0."""
        graph = self.graph
        onward = self._routes(int(graph.head[arc]), True, alive, barred)
        back = self._routes(int(graph.tail[arc]), False, alive, barred)
        allowed = -int(graph.weight[arc])
        cycles = [
            [arc, *out, *home[::-1]]
            for point in onward.keys() & back.keys()
            for there, out in onward[point]
            for here, home in back[point]
            if there + here < allowed
        ]
        return min(cycles, key=lambda cycle: (len(cycle), cycle), default=None)

    def _routes(
        self, start: int, forward: bool, alive: NDArray[np.bool_], barred: Container[int]
    ) -> dict[int, list[Route]]:
        """To each point nearby, routes that grow shorter as they take more arcs."""
        first = (self.graph if forward else self.graph.reversed).first
        routes: dict[int, list[Route]] = {start: [(0, ())]}
        queue: list[tuple[tuple[int, ...], Route]] = [((start,), (0, ()))]
        budget = ARCS_SEARCHED
        for points, (length, arcs) in queue:
            if (degree := first[points[-1] + 1] - first[points[-1]]) > budget:
                continue
            budget -= degree
            for arc, other, weight, statement in self._leaving(points[-1], forward):
                if other in routes and routes[other][-1][0] <= length + weight:
                    continue
                if statement not in barred and other not in points and alive[arc]:
                    route = (length + weight, (*arcs, arc))
                    routes.setdefault(other, []).append(route)
                    queue.append(((*points, other), route))
        return routes

    def _leaving(self, point: int, forward: bool) -> list[Step]:
        if (point, forward) not in self._steps:
            graph = self.graph if forward else self.graph.reversed
            places = np.arange(graph.first[point], graph.first[point + 1])
            arcs = places if forward else graph.source[places]
            columns = (arcs, graph.head[places], graph.weight[places], self.statements[arcs])
            self._steps[point, forward] = list(zip(*(c.tolist() for c in columns), strict=True))
        return self._steps[point, forward]
