"""The few pairs whose tallies give those of all the pairs."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.timelines.sampling.lattice import Lattice
from whenabouts.model.formulas import points_in
from whenabouts.model.network import Span
from whenabouts.model.relations import NAMES


class DistinctPairs:
    """Things that are equal, or that could swap places in every statement, are tallied once."""

    def __init__(self, lattice: Lattice) -> None:
        spans = list(lattice.skeleton.spans.values())
        kinds = _interchangeable(lattice, list(dict.fromkeys(spans)))
        kind_of = {span: kind for kind, alike in enumerate(kinds) for span in alike}
        kind = np.array([kind_of[span] for span in spans], np.int32)
        # Two kinds are tallied by their first things, and one kind by its first two.
        first, second = np.triu_indices(len(kinds))
        leaders, deputies = (np.array([alike[:2][i] for alike in kinds], np.int32) for i in (0, -1))
        others = np.where((first == second)[:, None], deputies[second], leaders[second])
        self.ends = np.hstack([leaders[first], others])  # [pair, the four nodes]
        row = np.empty((len(kinds), len(kinds)), np.int32)
        row[second, first] = len(first) + np.arange(len(first))  # the same, inverted
        row[first, second] = np.arange(len(first))
        self._rows = row[kind][:, kind][~np.tri(len(kind), dtype=bool)]

    def open(self, possible: NDArray[np.uint16]) -> NDArray[np.intp]:
        """The rows of `ends` that a pair with more than one possible relation depends on."""
        needed = np.zeros((2, len(self.ends)), np.bool_)
        needed.ravel()[self._rows[possible & (possible - 1) > 0]] = True
        return np.flatnonzero(needed.any(axis=0))

    def spread(self, rows: NDArray[np.intp], shares: NDArray[np.float64]) -> NDArray[np.float64]:
        """The shares of every pair, from those of these rows. A decided pair's mean nothing."""
        both = np.zeros((2, len(self.ends), len(NAMES)))
        both[0, rows], both[1, rows] = shares, shares[:, ::-1]
        return both.reshape(-1, len(NAMES)).take(self._rows, axis=0)


def _interchangeable(lattice: Lattice, spans: list[Span]) -> list[list[Span]]:
    skeleton = lattice.skeleton
    uses = Counter(node for span in spans for node in {*span})
    for formula in (*skeleton.choices, *(weight.formula for weight in skeleton.weights)):
        uses.update(points_in(formula))
    kinds: dict[object, list[Span]] = {}
    for span in spans:
        key: object = span
        if uses[span[0]] == uses[span[1]] == 1:
            own = {span[0]: -1, span[1]: -2}
            key = tuple(
                (
                    lattice.slopes[node],
                    frozenset((own.get(other, other), gap) for other, gap in side),
                )
                for node in span
                for side in (lattice.below[node], lattice.above[node])
            )
        kinds.setdefault(key, []).append(span)
    return list(kinds.values())
