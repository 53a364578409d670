"""Least squares on weighted links between nodes, one of which, the ground, is fixed."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.bounds.graph import Points
from whenabouts.engines.bounds.running import pays_to_compile, run
from whenabouts.engines.metric.normal import starmesh
from whenabouts.engines.metric.normal.ordering import elimination

Floats = NDArray[np.float64]


class Mesh:
    """Link i is `x[a[i]] - x[b[i]]`, and node `size` is the ground, which all must hang from.

    A link of weight 0 says nothing, but gets its mean and variance like any other.
    """

    def __init__(self, size: int, a: Points, b: Points, weight: Floats) -> None:
        inner = (a != b) & (a < size) & (b < size)
        turn, earlier, later = elimination(size, a[inner], b[inner])
        self._width = width = size + 1
        keys = np.concatenate([earlier * width + later, np.arange(size) * width + size])
        self._keys = np.sort(keys, kind="stable")
        self._row = self._keys % width
        self._first = np.searchsorted(self._keys, np.arange(width) * width)
        turn = np.append(turn, size)
        self._entry, self._way = self._find(turn[a], turn[b])
        self._weight, self._total = self._by_entry(weight * np.abs(self._way)), np.zeros(size)
        self._steps = int(np.sum(np.diff(self._first) ** 2)) + 10 * len(keys)
        arrays = (self._first, self._row, self._weight, self._total)
        run(starmesh.eliminate, self._steps, *arrays, changed=2)

    @cached_property
    def variances(self) -> Floats:
        """Of every link's fitted difference."""
        found = np.zeros_like(self._weight)
        arrays = (self._first, self._row, self._weight, self._total)
        run(starmesh.spread, self._steps, *arrays, found, changed=1)
        return found[self._entry]

    def settled(self, pulls: Floats) -> Floats:
        """Every link's fitted difference, for each row of pulls (weight times value) on them."""
        arrays = (self._first, self._weight, self._total, *self._spokes)
        fitted, steps = np.zeros_like(pulls), 10 * len(self._keys)
        if len(pulls) > 10 and not pays_to_compile(5 * steps):  # all rows in step, by numpy
            together = list(np.column_stack([self._by_entry(row * self._way) for row in pulls]))
            starmesh.settle(*(array.tolist() for array in arrays), together)  # type: ignore[call-arg]
            return np.array(together)[self._entry].T * self._way
        for place, row in enumerate(pulls):
            pull = self._by_entry(row * self._way)
            run(starmesh.settle, max(self._steps, steps * len(pulls)), *arrays, pull, changed=1)
            fitted[place] = pull[self._entry] * self._way
        return fitted

    @cached_property
    def _spokes(self) -> tuple[Points, Floats]:
        node, weight = self._keys // self._width, self._weight[:-1]
        heaviest = np.maximum.reduceat(weight, self._first[:-1])
        hub, is_hub = np.zeros(len(heaviest), np.int64), weight == heaviest[node]
        hub[node[is_hub]] = self._row[is_hub]
        return self._find(self._row, hub[node])

    def _find(self, a: Points, b: Points) -> tuple[Points, Floats]:
        """Each link's entry and direction. One from a node to itself gets a spare entry, and 0."""
        keys = np.minimum(a, b) * self._width + np.maximum(a, b)
        entry = np.where(a == b, len(self._keys), np.searchsorted(self._keys, keys))
        return entry, np.sign(b - a).astype(float)

    def _by_entry(self, values: Floats) -> Floats:
        return summed(self._entry, values, len(self._keys) + 1)


def summed(places: Points, values: Floats, size: int) -> Floats:
    return np.bincount(places, values, size).astype(float, copy=False)
