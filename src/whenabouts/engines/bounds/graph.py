"""Bounds as a graph with whole weights, in which a negative cycle is a contradiction."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.bounds.relaxation import relax
from whenabouts.engines.bounds.running import run
from whenabouts.engines.bounds.scaling import Whole, column, narrowed, scaled, whole_multiples
from whenabouts.model.formulas import ORIGIN, Bound
from whenabouts.model.network import Edge
from whenabouts.model.values import Exact

Points = NDArray[np.int64]
STEPS_PER_ARC = 6


class Scale(NamedTuple):
    """A weight has `ticks` to the `step`, and one less if strict. No path loses half a step."""

    step: Fraction
    ticks: int

    def split(self, weight: Any) -> tuple[Any, Any]:
        """Whole steps and the ticks left over, of one weight or an array of them."""
        steps = (weight + self.ticks // 2) // self.ticks
        return steps, weight - steps * self.ticks

    def limit(self, weight: int) -> tuple[Exact, bool]:
        """A path's length on the axis, and whether it is strict."""
        steps, ticks = self.split(int(weight))
        return scaled(steps, self.step), ticks != 0


@dataclass(frozen=True, eq=False)
class Graph:
    """`t[head] - t[tail] <= weight` for each arc. Arcs are sorted by tail."""

    first: Points  # each point's first arc, and then the number of arcs
    tail: Points
    head: Points
    weight: Whole
    source: Points  # the place of each arc in what it was made from
    far: int  # more than any path's length, either way

    @classmethod
    def of_arcs(cls, size: int, tail: Points, head: Points, weight: Whole) -> "Graph":
        order = np.argsort(tail, kind="stable")
        first = np.concatenate([[0], np.cumsum(np.bincount(tail, minlength=size))])
        # A path passes the origin once, so dates far from zero count only twice.
        dated, lengths = (tail == ORIGIN) | (head == ORIGIN), np.abs(weight)
        far = 2 * int(lengths.max(initial=0)) + size * int((lengths * ~dated).max(initial=0)) + 1
        return cls(first, tail[order], head[order], narrowed(weight, 2 * far)[order], order, far)

    @property
    def size(self) -> int:
        return len(self.first) - 1

    @cached_property
    def reversed(self) -> "Graph":
        return Graph.of_arcs(self.size, self.head, self.tail, self.weight)

    def potential(self) -> Whole | None:
        """Weights at the points that satisfy every arc; None if there are none."""
        label = np.zeros(self.size, self.weight.dtype)
        return None if self._relaxed(label) else label

    def distances(self, start: int, calls: int = 1) -> Whole:
        """The shortest path to each point, or `far`, if no cycle is negative.

        `calls` is how many of these the caller will make, which may be worth compiling for.
        """
        label = np.full(self.size, self.far, self.weight.dtype)
        label[start] = 0
        self._relaxed(label, calls=calls)
        return label

    def rooted(self, alive: NDArray[np.bool_] | None = None) -> tuple[Whole, list[int]]:
        """A potential that hangs from the origin wherever it can, and the arcs of any cycles."""
        label = np.zeros(self.size, self.weight.dtype)
        label[ORIGIN] = -self.far
        return label, self._relaxed(label, alive)

    def negative_cycles(self, alive: NDArray[np.bool_] | None = None) -> list[list[int]]:
        """Cycles of live arcs, no arc in two of them; none only if there are none."""
        _, arcs = self.rooted(alive)  # so that one wrong date stays local
        ends = [place for place, arc in enumerate(arcs) if arc < 0]
        return [arcs[start + 1 : end][::-1] for start, end in zip([-1, *ends], ends, strict=False)]

    def _relaxed(
        self, label: Whole, alive: NDArray[np.bool_] | None = None, calls: int = 1
    ) -> list[int]:
        if not len(self.tail):
            return []
        alive = np.ones(len(self.tail), bool) if alive is None else alive.copy()
        arrays = (self.first, self.tail, self.head, self.weight)
        steps = STEPS_PER_ARC * len(self.tail) * calls
        work = np.zeros((6, self.size + 1), np.int32)
        return run(relax, steps, *arrays, self.far, work, alive, label, changed=1)


def graph_of(size: int, edges: Sequence[Edge | Bound]) -> tuple[Graph, Scale]:
    head, tail, limits, step, strict = _columns(edges)
    ticks = 2 * min(size, int(strict.sum())) + 1
    limits = narrowed(limits, ticks * (int(np.abs(limits).max(initial=0)) + 1))
    return Graph.of_arcs(size, tail, head, limits * ticks - strict), Scale(step, ticks)


def _columns(edges: Sequence[Edge | Bound]) -> tuple[Points, Points, Whole, Fraction, Points]:
    width = len(edges[0]) if edges else len(Bound._fields)
    try:  # in one pass, if all are of one kind and their limits are small whole numbers
        packed = struct.pack(f"{width * len(edges)}q", *chain.from_iterable(edges))
    except struct.error:
        limits, step = whole_multiples([edge[2] for edge in edges])
        return column(edges, 0), column(edges, 1), limits, step, column(edges, 3)
    head, tail, limits, strict = np.frombuffer(packed, np.int64).reshape(-1, width).T[:4]
    return head, tail, limits, Fraction(1), strict
