"""All the timelines of a small skeleton, in one array."""

import math
from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.timelines.skeleton import Skeleton
from whenabouts.model.formulas import holds, points_in

Ranks = NDArray[np.signedinteger]  # [node, timeline]

WEAK_ORDERS = (1, 1, 3, 13, 75, 541, 4683, 47293, 545835, 7087261, 102247563)  # of so many nodes


def all_timelines(skeleton: Skeleton, most: int) -> Ranks | None:
    """The ranks in every timeline that arcs and choices allow, or None if there are over `most`.

    Each node in turn is put into every timeline of those before it, at every place open to it.
    """
    earlier: list[dict[int, bool]] = [{} for _ in skeleton.arcs]
    layer = [0] * skeleton.size
    for node, arcs in enumerate(skeleton.arcs):
        for other, strict in arcs.items():
            earlier[other][node] = strict
            layer[other] = max(layer[other], layer[node] + 1)
    decidable = defaultdict(list)
    for choice in skeleton.choices:
        decidable[points_in(choice)[-1]].append(choice)
    unplaced = Counter(layer)
    # With no choices, every timeline so far can go on with the rest of each layer in any order.
    ahead = math.prod(map(_orders, unplaced.values()))
    ranks: Ranks = np.zeros((0, 1), np.int8 if skeleton.size < 127 else np.int32)
    levels = np.zeros(1, np.int32)
    for node, bounds in enumerate(earlier):
        # Place 2r + 1 is a tie with rank r, and place 2r is the gap below it.
        lowest = np.zeros_like(levels)
        for other, strict in bounds.items():
            np.maximum(lowest, 2 * ranks[other].astype(np.int32) + (1 + strict), out=lowest)
        places = 2 * levels + 1 - lowest
        ahead //= _orders(unplaced[layer[node]])
        unplaced[layer[node]] -= 1
        ahead *= _orders(unplaced[layer[node]])
        if int(places.sum()) * (1 if skeleton.choices else ahead) > most:
            return None
        ranks, levels = _inserted(ranks, levels, lowest, places)
        for choice in decidable[node]:
            kept = np.flatnonzero(holds(choice, ranks))
            ranks, levels = ranks.take(kept, axis=1), levels[kept]
    return ranks


def _orders(nodes: int) -> int:
    return WEAK_ORDERS[min(nodes, len(WEAK_ORDERS) - 1)]


def _inserted(
    ranks: Ranks, levels: NDArray[np.int32], lowest: NDArray[np.int32], places: NDArray[np.int32]
) -> tuple[Ranks, NDArray[np.int32]]:
    parent = np.repeat(np.arange(len(places)), places)
    place = (lowest + places - places.cumsum(dtype=np.int32))[parent]
    place += np.arange(len(place), dtype=np.int32)
    longer = np.empty((len(ranks) + 1, len(place)), ranks.dtype)
    ranks.take(parent, axis=1, out=longer[:-1], mode="clip")
    longer[-1] = place >> 1
    in_gap = place & 1 == 0
    longer[:-1] += (longer[:-1] >= longer[-1]) & in_gap
    return longer, levels[parent] + in_gap
