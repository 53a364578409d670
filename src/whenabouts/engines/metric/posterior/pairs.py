"""How often each pair of things is in each relation."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whenabouts.answers.relations import RelationTable
from whenabouts.engines.bounds.pairs import possible_relations
from whenabouts.engines.metric.posterior.averages import Averages
from whenabouts.engines.metric.posterior.frame import Frame
from whenabouts.engines.metric.posterior.laws import Floats
from whenabouts.model.relations import ENDPOINT_PAIRS, NAMES, endpoint_signs

SEARCHED_THINGS = 40  # past this, alternatives are not used to rule relations out
_BITS = 1 << np.arange(len(NAMES), dtype=np.uint16)
_TIES = np.array([signs.count(0) for signs in endpoint_signs(False, False).values()], np.uint8)


class PairTally:
    def __init__(self, frame: Frame) -> None:
        self._frame, network = frame, frame.network
        self._spans = np.array(list(network.spans.values()), np.int64).reshape(-1, 2)
        first, second = np.triu_indices(len(self._spans), 1)
        self._possible = _possible(frame)
        allowed = self._possible[:, None] & _BITS > 0
        # Endpoints coincide no more than they must, unless the draws show otherwise.
        ties = np.where(allowed, _TIES, 9)
        self._likely = (ties == ties.min(axis=1, keepdims=True)) @ _BITS
        groups = np.array(frame.groups.of)[self._spans]
        group = np.where(groups[:, 0] == groups[:, 1], groups[:, 0], -1 - np.arange(len(groups)))
        self._unbounded = (group[first] != group[second]) & (allowed.sum(axis=1) > 1)
        several = np.bitwise_count(self._possible if frame.tolerance else self._likely) > 1
        self.open = np.flatnonzero(several & ~self._unbounded)
        self._first, self._second = first[self.open], second[self.open]
        self.shares = Averages(by_chain=False)
        self._places = _places(frame) if len(self.open) else np.zeros(0)

    def add(self, x: Floats) -> None:
        """Count `x[variable, chain, draw]`, whose draws are a multiple of 64."""
        if not len(self.open):
            return
        times = x[self._frame.variable] + self._places[:, None, None]
        spans, first, second = self._spans, self._first, self._second
        slack = 4 * self._frame.tolerance
        starts, ends = times.min(axis=(1, 2))[spans[:, 0]], times.max(axis=(1, 2))[spans[:, 1]]
        before, after = ends[first] + slack < starts[second], ends[second] + slack < starts[first]
        shares = np.zeros((len(first), len(NAMES), x.shape[1]), np.float32)
        shares[before, 0] = shares[after, -1] = 1
        near = np.flatnonzero(~before & ~after)
        key = 2 * first[near] + (spans[second[near], 0] == spans[second[near], 1])
        order = np.argsort(key, kind="stable")
        for rows in np.split(near[order], np.flatnonzero(np.diff(key[order])) + 1):
            if len(rows):
                self._frame.settled.options.check_time()
                found, counts = _counts(times, spans[first[rows[0]]], spans[second[rows]], slack)
                shares[rows[:, None], found] = counts / x.shape[2]
        self.shares.add(shares, x.shape[2])

    def table(self) -> RelationTable:
        p, likely = np.zeros((len(self._possible), len(NAMES))), self._likely.copy()
        if len(self.open):
            p[self.open] = self.shares.mean
            likely |= (p > 0) @ _BITS & self._possible
        table = RelationTable.estimated(tuple(self._frame.network.spans), p, likely)
        table.p[self._unbounded] = np.nan
        return table


def _possible(frame: Frame) -> NDArray[np.uint16]:
    network, settled = frame.network, frame.settled
    if network.choices and len(network.spans) <= SEARCHED_THINGS:
        from whenabouts.engines.search.solver import Search

        return Search(network, settled.options).possible_relations(network.spans.values())
    return possible_relations(settled.bounds, network.spans.values())


def _places(frame: Frame) -> NDArray[Any]:
    """Reference times within each group, in longer floats if the finest detail needs them."""
    zero = {group: frame.reference[point] for point, group in enumerate(frame.groups.of) if point}
    exact = [
        time - zero.get(g, time) for time, g in zip(frame.reference, frame.groups.of, strict=True)
    ]
    places = np.array(exact, float)
    finest = frame.tolerance or 1e-6 * min((width for width in frame.widths if width), default=1)
    if np.spacing(np.abs(places).max()) < finest:
        return places
    rest = [float(time - Fraction(near)) for time, near in zip(exact, places, strict=True)]
    return places.astype(np.longdouble) + rest


def _counts(
    times: Floats, own: NDArray[np.int64], others: NDArray[np.int64], slack: float
) -> tuple[list[int], NDArray[np.int64]]:
    """Of one thing against others of one kind: the relations, and `[other, relation, chain]`.

    Each comparison becomes one bit a draw, so that a relation costs three `and`s for 64 draws.
    """
    a_lasts, b_lasts = int(own[0] != own[1]), int(others[0, 0] != others[0, 1])
    ways = {}
    for j in range(1 + b_lasts):
        theirs = times[others[:, j]]
        for i in range(1 + a_lasts):
            ours = times[own[i]]
            less, more = (
                np.packbits(holds, axis=-1).view(np.uint64)
                for holds in (ours + slack < theirs, ours - slack > theirs)
            )
            ways[i, j] = (~(less | more), more, less)  # indexed by the sign
    signs = endpoint_signs(not a_lasts, not b_lasts)
    compared = [ways[i * a_lasts, j * b_lasts] for i, j in ENDPOINT_PAIRS]
    bits = np.array(
        [[way[s] for way, s in zip(compared, row, strict=True)] for row in signs.values()]
    )
    counts = np.bitwise_count(np.bitwise_and.reduce(bits, axis=1)).sum(axis=-1)
    return list(signs), counts.transpose(1, 0, 2)
