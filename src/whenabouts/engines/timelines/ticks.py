"""A prior's limits on whole ticks, as bounds between numbered times."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.options import Options
from whenabouts.model.formulas import ORIGIN, Bound
from whenabouts.model.network import GIVEN, Edge, Network
from whenabouts.model.priors import BirthDeath, Grid
from whenabouts.model.relations import ENDPOINT_PAIRS, Signs, endpoint_signs

FAR = 2**29  # twice this still fits in 32 bits

Ends = NDArray[np.intp]  # [start or end, pair]


def tick_limits(network: Network) -> tuple[Edge, ...]:
    """What the prior adds to the statements; nothing if it leaves room for every timeline."""
    prior, spans = network.model.prior, network.spans
    limits = []
    if isinstance(prior, Grid) and prior.size < network.size - 1:
        limits = [(end, ORIGIN, prior.size - 1) for _, end in spans.values()]
    elif isinstance(prior, BirthDeath):
        for name, (start, end) in spans.items():
            p, q = prior.rates(name)
            limits += [(start, ORIGIN, 0)] * (p == 1) + [(end, start, 1)] * (q == 1 and end > start)
    if limits:
        limits += [(ORIGIN, start, 0) for start, _ in spans.values()]
    return tuple(Edge(*limit, False, GIVEN) for limit in limits)


def in_ticks(bound: Bound) -> Bound:
    """Strictly earlier is a tick earlier or more. Such bounds always have whole solutions."""
    return Bound(bound.a, bound.b, bound.limit - bound.strict)


def fitting_relations(
    ticked: Network, masks: NDArray[np.uint16], options: Options
) -> NDArray[np.uint16]:
    """Each pair's mask, less the relations for which the edges leave too few or too many ticks."""
    most = np.full((ticked.size, ticked.size), FAR, np.int32)  # of t[row] − t[column]
    np.fill_diagonal(most, 0)
    for edge in ticked.edges:
        most[edge.a, edge.b] = min(most[edge.a, edge.b], edge.limit)
    _tighten(most, options)
    a, b = pair_ends(ticked)
    fitting = np.zeros_like(masks)
    for bit, kind, signs in cases(a, b):
        pairs = np.flatnonzero(kind & (masks & bit > 0))
        points = np.concatenate([a[:, pairs], b[:, pairs]])
        local = most[points[:, None], points]
        for (i, j), sign in zip(ENDPOINT_PAIRS, signs, strict=True):
            for x, y, limit in ((i, 2 + j, sign), (2 + j, i, -sign)):
                if limit <= 0:
                    np.minimum(local[x, y], limit, out=local[x, y])
        _tighten(local, options)
        fitting[pairs[local.diagonal().min(axis=1) >= 0]] |= bit
    return fitting


def pair_ends(network: Network) -> tuple[Ends, Ends]:
    """The points of the first and of the second thing in each pair."""
    ends = np.array(list(network.spans.values()), np.intp).reshape(-1, 2).T
    first, second = np.triu_indices(ends.shape[1], 1)
    return ends[:, first], ends[:, second]


def cases(a: Ends, b: Ends) -> Iterator[tuple[int, NDArray[np.bool_], Signs]]:
    """Each relation's bit, for each two kinds of thing: the pairs of those kinds, and its signs."""
    for a_is_instant, b_is_instant in product((False, True), repeat=2):
        kind = ((a[0] == a[1]) == a_is_instant) & ((b[0] == b[1]) == b_is_instant)
        for index, signs in endpoint_signs(a_is_instant, b_is_instant).items():
            yield 1 << index, kind, signs


def _tighten(most: NDArray[np.int32], options: Options) -> None:
    """Floyd and Warshall's closure, over the first two axes."""
    for via in range(len(most)):
        options.check_time()
        np.minimum(most, most[:, via, None] + most[via], out=most)
