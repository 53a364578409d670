"""From a negative cycle to statements of which none can be spared.

The cycle alone does not show that: a statement has other arcs too, and events end after they start.
"""

from itertools import accumulate

import numpy as np

from whenabouts.engines.bounds.graph import Graph, Points
from whenabouts.engines.order.conflicts import minimised
from whenabouts.model.formulas import ORIGIN
from whenabouts.model.network import GIVEN


class Minimiser:
    def __init__(self, graph: Graph, statements: Points, horizon: int | None) -> None:
        self.graph, self.statements, self.horizon = graph, statements, horizon
        self._by_statement = np.argsort(statements, kind="stable")
        self._sorted = statements[self._by_statement]
        given = self.arcs_of(GIVEN)
        self._given = np.full(graph.size, -1)  # each endpoint's arc from end to start
        self._given[graph.tail[given]] = self._given[graph.head[given]] = given
        stated = self.arcs_of(horizon) if horizon is not None else given[:0]
        self._horizon = np.full((2, graph.size), -1)  # each point's arcs from and to the origin
        inward = graph.head[stated] == ORIGIN
        self._horizon[inward.astype(int), graph.head[stated] + graph.tail[stated]] = stated

    def arcs_of(self, statement: int) -> Points:
        low, high = np.searchsorted(self._sorted, [statement, statement + 1])
        return self._by_statement[low:high]

    def conflict(self, cycle: list[int]) -> tuple[int, ...]:
        """A minimal part of the cycle's statements, in its order, from the first said."""
        said = [s for s in dict.fromkeys(self.statements[cycle].tolist()) if s != GIVEN]
        arcs = self._involved(cycle, said)
        needed = self._plainly_needed(cycle, arcs)
        if doubtful := [statement for statement in said if statement not in needed]:
            ends = [self.graph.tail[arcs], self.graph.head[arcs]]
            points, local = np.unique(ends, return_inverse=True)
            tail, head = local.reshape(2, -1)
            part = Graph.of_arcs(len(points), tail, head, self.graph.weight[arcs])
            owners, sure = self.statements[arcs[part.source]], [GIVEN, *needed]
            needed.update(
                minimised(
                    doubtful, lambda kept: bool(part.negative_cycles(np.isin(owners, sure + kept)))
                )
            )
        kept = [statement for statement in said if statement in needed]
        first = kept.index(min(kept))
        return tuple(kept[first:] + kept[:first])

    def _involved(self, cycle: list[int], said: list[int]) -> Points:
        """The arcs that could make a contradiction of these statements."""
        own = [self.arcs_of(statement) for statement in said if statement != self.horizon]
        arcs = np.concatenate([cycle, *own])
        points = np.union1d(self.graph.tail[arcs], self.graph.head[arcs])
        given, uses = np.unique(self._given[points], return_counts=True)
        if self.horizon not in said:
            return np.union1d(arcs, given[(given >= 0) & (uses == 2)])
        given = given[given >= 0]
        points = np.concatenate([points, self.graph.tail[given], self.graph.head[given]])
        ends = self._horizon[:, points]
        return np.unique(np.concatenate([arcs, given, ends[ends >= 0]]))

    def _plainly_needed(self, cycle: list[int], arcs: Points) -> set[int]:
        """Those without which a schedule exists: the cycle, cut at one arc and pulled tight.

        All cuts are judged in one pass, so a ring of any length needs no search.
        """
        graph, length = self.graph, len(cycle)
        place = {point: index for index, point in enumerate(graph.tail[cycle].tolist())}
        *reached, total = accumulate(graph.weight[cycle].tolist(), initial=0)
        if len(place) < length:
            return set()
        broken = [0] * (length + 1)  # by cut, as differences of the number of arcs that it breaks
        columns = (graph.tail[arcs], graph.head[arcs], graph.weight[arcs])
        for tail, head, weight in zip(*(column.tolist() for column in columns), strict=True):
            if tail not in place or head not in place:
                return set()
            start, end = place[tail], place[head]
            slack = weight - (reached[end] - reached[start])
            outside, between = slack < 0, slack < (-total if start < end else total)
            broken[0] += outside
            broken[min(start, end)] += between - outside
            broken[max(start, end)] -= between - outside
        cuts = zip(self.statements[cycle].tolist(), accumulate(broken), strict=False)
        return {statement for statement, count in cuts if count == 1 and statement != GIVEN}
