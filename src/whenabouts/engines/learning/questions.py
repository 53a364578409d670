"""The pairs whose relation would tell most.

A timeline fixes every relation, so what an answer tells about it is that answer's entropy.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from whenabouts.answers.advice import OpenPair
from whenabouts.answers.relations import RelationTable
from whenabouts.engines.order.closure import close
from whenabouts.model.network import Network


def telling_pairs(network: Network, table: RelationTable, top: int) -> tuple[OpenPair, ...]:
    return tuple(islice(_ranked(network, table), top))


def _ranked(network: Network, table: RelationTable) -> Iterator[OpenPair]:
    """Of things that must coincide, only the first is asked about."""
    bits = -(table.p * np.log2(np.where(table.p > 0, table.p, 1))).sum(axis=1)
    order = close(network.size, network.edges)
    group = order.group if order else range(network.size)
    spans = [(group[start], group[end]) for start, end in network.spans.values()]
    first, second = np.triu_indices(len(spans), 1)
    asked = set()
    for pair in np.argsort(-bits.round(9), kind="stable")[: np.count_nonzero(bits > 0)]:
        if (key := frozenset({spans[first[pair]], spans[second[pair]]})) not in asked:
            asked.add(key)
            a, b = table.names[first[pair]], table.names[second[pair]]
            yield OpenPair(a, b, float(bits[pair]), table[a, b])
