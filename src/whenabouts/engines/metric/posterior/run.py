"""Drawing until the answers are good enough, or the work allowed is spent."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whenabouts.engines.metric.posterior.chances import Chances
from whenabouts.engines.metric.posterior.laws import Floats
from whenabouts.engines.metric.posterior.mixing import Mixing, mixing_of
from whenabouts.engines.metric.posterior.pairs import PairTally
from whenabouts.engines.metric.posterior.sampler import SECOND, Sampler
from whenabouts.errors import Undecided

R_HAT = 1.01
FEWEST_EFFECTIVE = 400
PATIENCE = (
    3 * SECOND
)  # after this, means are asked for ever less precision; probabilities never are
MOST_WORK = 150 * SECOND  # with no timeout
MOST_VALUES = 30_000_000  # kept; more are thinned


class Run(NamedTuple):
    x: Floats  # the draws that were kept, as `[variable, chain, draw]`
    drawn: int
    error: float  # the largest of any probability
    mixing: Mixing  # of the watched differences
    unmixed: list[int]  # places among them, worst first


def run(
    sampler: Sampler, watched: Sequence[tuple[int, int]], chances: Chances, pairs: PairTally | None
) -> Run:
    options = sampler.target.frame.settled.options
    most_work = MOST_WORK if options.timeout is None else math.inf
    sampler.warm_up(watched, MOST_WORK / 5)
    store, due = _Store(), 1
    while True:
        try:
            while store.batches < due and (sampler.work < most_work or not store.batches):
                batch = sampler.batch()
                if pairs:
                    pairs.add(batch)
                chances.add(batch)
                store.add(batch)
        except Undecided:
            if not store.batches:
                raise
            most_work = 0
        found = _judged(sampler, store, watched, chances, pairs)
        effective = found.mixing.effective.min(initial=found.x[0].size)
        wanted = 0.24 / options.error**2 / max(1, sampler.work / PATIENCE) ** 2
        short = max((found.error / options.error) ** 2, wanted / effective / store.stride)
        if (short <= 1 and not found.unmixed) or sampler.work >= most_work:
            return found
        if sampler.chains and store.stride == 1:
            sampler.chains.adjust_thinning(effective / found.x[0].size)
        growth = np.clip(short - 1, 0.15, 3 if effective > 10 * FEWEST_EFFECTIVE else 1)
        due = store.batches + math.ceil(store.batches * growth)


def _judged(
    sampler: Sampler,
    store: "_Store",
    watched: Sequence[tuple[int, int]],
    chances: Chances,
    pairs: PairTally | None,
) -> Run:
    x, independent = store.joined(), sampler.chains is None
    error = chances.update(independent)
    if pairs and len(pairs.open):
        error = max(error, float(pairs.shares.error(independent).max()))
    if independent:
        return Run(x, store.drawn, error, Mixing.of_independent(len(watched), x[0].size), [])
    mixing = mixing_of(x, watched)
    # Among many times some pass any fixed R-hat by chance, so the limit grows with their number.
    most = 1 + (R_HAT - 1) * max(1, math.log10(max(len(watched), 1)) / 2)
    bad = np.flatnonzero((mixing.r_hat > most) | (mixing.effective < FEWEST_EFFECTIVE))
    return Run(x, store.drawn, error, mixing, bad[np.argsort(-mixing.r_hat[bad])].tolist())


class _Store:
    def __init__(self) -> None:
        self._kept: list[Floats] = []
        self.stride, self.batches, self.drawn = 1, 0, 0

    def add(self, batch: Floats) -> None:
        self.batches, self.drawn = self.batches + 1, self.drawn + batch[0].size
        self._kept.append(np.ascontiguousarray(batch[:, :, :: self.stride]))
        if sum(kept.size for kept in self._kept) > max(MOST_VALUES, 2 * batch.size):
            self.stride *= 2
            for place, kept in enumerate(self._kept):  # one at a time, to spare memory
                self._kept[place] = kept[:, :, ::2].copy()

    def joined(self) -> Floats:
        if len(self._kept) > 1:
            self._kept = [np.concatenate(self._kept, axis=2)]
        return self._kept[0]
