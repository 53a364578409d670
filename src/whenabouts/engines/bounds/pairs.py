"""The relations that every pair can still have under hard bounds, all at once."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.bounds.distances import Bounds
from whenabouts.engines.bounds.separations import separations
from whenabouts.model import relations
from whenabouts.model.network import Definition, Span


def possible_relations(
    bounds: Bounds, spans: Iterable[Span], definitions: Sequence[Definition] = ()
) -> NDArray[np.uint16]:
    """A mask for each pair of spans, in the order of `numpy.triu_indices`.

    A relation compares four pairs of endpoints. It can hold unless one comparison closes a
    negative cycle by itself, or one between the starts does so with one between the ends.
    With `definitions`, a mask may hold more than is possible, but never less.
    """
    points, places = np.unique(np.array(list(spans), np.int64), return_inverse=True)
    ends, graph = places.reshape(-1, 2), bounds.graph
    if definitions:
        ahead = separations(bounds, definitions)[np.ix_(points, points)]
    else:
        rows = [graph.distances(point, calls=len(points))[points] for point in points.tolist()]
        ahead = np.array(rows, graph.weight.dtype).reshape(len(points), len(points))
    first, second = np.triu_indices(len(ends), 1)
    a, b = ends[first].T, ends[second].T

    def allowed(*steps: tuple[NDArray[np.int64], NDArray[np.int64]]) -> list[NDArray[np.bool_]]:
        """Whether these differences can add up to zero or more, and to more."""
        lengths = [ahead[start, end] for start, end in steps]
        free, total = np.any([length >= graph.far for length in lengths], axis=0), sum(lengths)
        return [free | (total >= 0), free | (total > 0)]

    # Each rule: the places among the four signs, the way they must all go, and when they can.
    rules = []
    for way, (x, y) in ((-1, (a, b)), (1, (b, a))):
        for place, pair in enumerate(relations.ENDPOINT_PAIRS):
            i, j = pair[::-way]
            rules.append(({place: way}, allowed((x[i], y[j]))))
        rules.append(({0: way, 3: -way}, allowed((x[0], x[1]), (y[1], y[0]))))
        rules.append(({0: way, 3: way}, allowed((x[0], y[1]), (x[1], y[0]))))
    masks = np.zeros(len(first), np.uint16)
    kinds = 2 * (a[0] == a[1]) + (b[0] == b[1])
    for kind in np.unique(kinds).tolist():
        for index, signs in relations.endpoint_signs(kind >= 2, kind % 2 == 1).items():
            possible = kinds == kind
            for ways, can in rules:
                going = [signs[place] * way for place, way in ways.items()]
                if min(going) >= 0:
                    possible &= can[max(going)]
            masks[possible] |= 1 << index
    return masks
