"""The values that a quantity can take, as stretches with open or closed ends."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from whenabouts.model.formulas import Bound, Formula, all_of
from whenabouts.model.network import Edge, Gap
from whenabouts.model.values import Exact


class Stretch(NamedTuple):
    """None means unbounded. An open end is approached and never reached."""

    low: Exact | None
    high: Exact | None
    low_is_open: bool = False
    high_is_open: bool = False

    def formula(self, gap: Gap) -> Formula:
        """That the gap lies in this stretch."""
        above = [] if self.low is None else [Bound(gap.b, gap.a, -self.low, self.low_is_open)]
        below = [] if self.high is None else [Bound(gap.a, gap.b, self.high, self.high_is_open)]
        return all_of(above + below)


def merged(stretches: Iterable[Stretch]) -> tuple[Stretch, ...]:
    """The same values in the fewest stretches, in rising order."""
    joined: list[Stretch] = []
    for new in sorted(stretches, key=lambda s: (s.low is not None, s.low or 0, s.low_is_open)):
        if not joined or _apart(joined[-1], new):
            joined.append(new)
        else:
            last = max(joined[-1], new, key=lambda s: (s.high is None, s.high or 0, -s.high_is_open))
            joined[-1] = joined[-1]._replace(high=last.high, high_is_open=last.high_is_open)
    return tuple(joined)


def _apart(first: Stretch, second: Stretch) -> bool:
    if first.high is None or second.low is None:
        return False
    both_open = first.high_is_open and second.low_is_open
    return first.high < second.low or (first.high == second.low and both_open)


def stretch_of(gap: Gap, edges: Iterable[Edge], times: list[Exact]) -> Stretch:
    """The gap's values under these edges, which `times` satisfies."""
    leaving = defaultdict(list)
    for edge in edges:
        leaving[edge.a].append(edge)

    def room(source: int, target: int) -> tuple[Exact, bool] | None:
        """How far `t[source] - t[target]` can grow. No slack is negative, so Dijkstra applies."""
        queue: list[tuple[Exact, bool, int]] = [(0, True, source)]
        done = set()
        while queue:
            slack, reached, point = heapq.heappop(queue)
            if point == target:
                return slack, not reached
            if point not in done:
                done.add(point)
                for a, b, limit, strict, _ in leaving[point]:
                    step = (slack + limit - times[a] + times[b], reached and not strict, b)
                    heapq.heappush(queue, step)
        return None

    value, down, up = times[gap.a] - times[gap.b], room(gap.b, gap.a), room(gap.a, gap.b)
    low, low_is_open = (value - down[0], down[1]) if down else (None, False)
    high, high_is_open = (value + up[0], up[1]) if up else (None, False)
    return Stretch(low, high, low_is_open, high_is_open)
