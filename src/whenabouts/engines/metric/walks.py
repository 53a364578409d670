"""Simple paths through measurements and equalities, preferring those of least variance."""

import heapq
from collections import defaultdict
from collections.abc import Container, Iterator
from typing import NamedTuple

from whenabouts.model.values import Exact

STEPS = 300_000  # of a search for further paths, whose number grows factorially


class Link(NamedTuple):
    """`t[end] - t[start]` has this mean and variance."""

    start: int
    end: int
    mean: Exact
    variance: float
    statement: int
    sign: int = 1  # -1 if it runs against its statement

    def reversed(self) -> "Link":
        return Link(self.end, self.start, -self.mean, self.variance, self.statement, -self.sign)


Walk = tuple[Link, ...]


class Walks:
    def __init__(self, links: list[Link], start: int, end: int) -> None:
        self.start, self.end, self.gave_up = start, end, False
        self._leaving: dict[int, list[Link]] = defaultdict(list)
        for link in links:
            self._leaving[link.start].append(link)
            self._leaving[link.end].append(link.reversed())

    def apart(self) -> Iterator[Walk]:
        """The surest path, then the surest that shares no measurement with it, and so on."""
        used: set[int] = set()
        while self.start in (onward := self._onward(used)):
            walk = [onward[self.start][1]]
            while walk[-1].end != self.end:
                walk.append(onward[walk[-1].end][1])
            yield tuple(walk)
            used |= {link.statement for link in [m for m in walk if m.variance] or walk}

    def every(self) -> Iterator[Walk]:
        """Depth first, unless that takes too long, which sets `gave_up`."""
        left = {point: variance for point, (variance, _) in self._onward(()).items()}
        for links in self._leaving.values():
            links.sort(key=lambda link: link.variance + left.get(link.end, 0))
        walk: list[Link] = []
        visited, stack = (
            {self.start},
            [iter(self._leaving[self.start] if self.start in left else ())],
        )
        for _ in range(STEPS):
            if (link := next(stack[-1], None)) is None:
                if not walk:
                    return
                stack.pop()
                visited.remove(walk.pop().end)
            elif link.end == self.end:
                yield (*walk, link)
            elif link.end not in visited:
                walk.append(link)
                visited.add(link.end)
                stack.append(iter(self._leaving[link.end]))
        self.gave_up = True

    def _onward(self, used: Container[int]) -> dict[int, tuple[float, Link]]:
        """From each point, the least variance to the end and the first link, by Dijkstra."""
        found: dict[int, tuple[float, Link]] = {}
        queue = [(link.variance, link) for link in self._leaving[self.end]]
        heapq.heapify(queue)
        while queue:
            variance, link = heapq.heappop(queue)
            if link.end != self.end and link.end not in found and link.statement not in used:
                found[link.end] = (variance, link.reversed())
                for further in self._leaving[link.end]:
                    heapq.heappush(queue, (variance + further.variance, further))
        return found
