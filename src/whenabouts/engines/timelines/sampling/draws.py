"""Timelines drawn at random, under the model's prior, choices and doubts."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.options import Options
from whenabouts.engines.timelines.cases import cases_of
from whenabouts.engines.timelines.doubt import weights_of
from whenabouts.engines.timelines.exact import census_of
from whenabouts.engines.timelines.findings import Request
from whenabouts.engines.timelines.method import no_room
from whenabouts.engines.timelines.sampling.estimate import BATCH, chains_for, converged, rivals
from whenabouts.engines.timelines.sampling.lattice import Lattice, Slots, table
from whenabouts.engines.timelines.sampling.tallies import Tallies
from whenabouts.engines.timelines.skeleton import Skeleton, skeleton_of
from whenabouts.engines.timelines.support import Support
from whenabouts.errors import Unusable
from whenabouts.model.network import Network
from whenabouts.model.priors import Prior, Uniform


def draw_timelines(network: Network, count: int, options: Options) -> NDArray[np.int32]:
    """`[point, draw]`: nearly independent timelines of a consistent network, as whole times."""
    skeleton = skeleton_of(network, weights_of(network))
    if skeleton is None or Support(network, options).refusal():
        raise Unusable(no_room(network))
    drawn = draw_nodes(skeleton, network.model.prior or Uniform(), count, options)
    times = np.zeros((network.size, count), np.int32)
    for name, span in skeleton.spans.items():
        times[list(network.spans[name])] = drawn[list(span)]
    return times


def draw_nodes(skeleton: Skeleton, prior: Prior, count: int, options: Options) -> Slots:
    """`[node, draw]`, for a skeleton that has a timeline under this prior."""
    random = np.random.default_rng(options.seed)
    if (census := census_of(Request(skeleton, prior))) is not None:
        chances = census.rounded()
        drawn = random.choice(len(chances), count, p=chances / chances.sum())
        return census.ranks[:, drawn].astype(np.int32)
    if not (cases := cases_of(skeleton, prior, options)):
        return _from_chains(Lattice(skeleton, prior), count, options)
    counts = random.multinomial(count, [float(case.share) for case in cases]).tolist()
    found = [
        _from_chains(Lattice(case.skeleton, prior), some, options)[list(case.node)]
        for case, some in zip(cases, counts, strict=True)
        if some
    ]
    return random.permutation(np.hstack(found), axis=1)


def _from_chains(lattice: Lattice, count: int, options: Options) -> Slots:
    rows = np.arange(lattice.size, dtype=np.int32)
    chains = chains_for(lattice, options, rows, thin=True)
    stride = 1
    if not chains.is_thinned:  # so find out how far apart draws must be
        tallies = Tallies((), table([], 4), rivals(chains, rows))
        stride = math.ceil(2 * converged(chains, rows, tallies, replace(options, error=0.01)).cost)
    found = [np.empty((lattice.size, 0), chains.slots.dtype)]
    while (missing := count - sum(draws.shape[1] for draws in found)) > 0:
        for skipped in range(1, stride, BATCH):
            chains.draw(rows[:0], min(BATCH, stride - skipped))
        drawn, valid = chains.draw(rows, 1 if stride > 1 else min(4, 1 + missing // 256))
        # The two halves of the lanes started differently, so a few draws come from both.
        found.append(chains.random.permutation(drawn[:, valid], axis=1)[:, :missing])
    return np.hstack(found)
