"""Draws from every part, each by the cheapest method that is right for it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from whenabouts.engines.metric.posterior.chains import CHAINS, Chains
from whenabouts.engines.metric.posterior.curves import CELLS
from whenabouts.engines.metric.posterior.exact import Paths
from whenabouts.engines.metric.posterior.forward import Forward
from whenabouts.engines.metric.posterior.laws import Floats
from whenabouts.engines.metric.posterior.target import Part, Target

SECOND = 80_000_000  # steps of work, very roughly
FORWARD_STEPS = 2  # for each value proposed
CHEAP = 60  # values proposed for each one kept, at which rejection beats a chain at any size
WORTH_A_WAIT = 2 * SECOND  # as the compiled chain takes about that to start and run
BEGINNING = 40  # variables


class Sampler:
    def __init__(self, target: Target) -> None:
        self.target, options = target, target.frame.settled.options
        self._rng = np.random.default_rng(options.seed)
        cells = CELLS if target.size <= 300 else CELLS // 4
        self.forwards: list[Forward] = []
        self.chained: list[Part] = []
        affordable = WORTH_A_WAIT / (FORWARD_STEPS * target.size * 0.25 / options.error**2)
        for part in target.parts:
            if forward := self._forward(part, cells, max(CHEAP, affordable)):
                self.forwards.append(forward)
            else:
                self.chained.append(part)
        self.paths = Paths(target, self.forwards, cells)
        words = min(10_000 / target.size, 0.25 / options.error**2 / (64 * CHAINS))
        self._length = 64 * int(np.clip(words, 1, 20))  # of a batch; pairs are counted 64 at a time
        self._forward_work = 0.0

    def _forward(self, part: Part, cells: int, most_cost: float) -> Forward | None:
        """A large part's beginning is tried first, to save tabulating all of it in vain."""
        if len(part.variables) > 2 * BEGINNING:
            first = part.variables[:BEGINNING]
            pieces = [piece for piece in part.pieces if max(piece.variables) <= first[-1]]
            if not self._forward(Part(first, pieces), cells, most_cost):
                return None
        forward = Forward.of(self.target, part, cells)
        forward = forward and forward.piloted(self._rng)
        return forward if forward and forward.cost <= most_cost else None

    @cached_property
    def chains(self) -> Chains | None:
        return Chains(self.target, self.chained, self._rng) if self.chained else None

    @property
    def work(self) -> float:
        return self._forward_work + (self.chains.work if self.chains else 0)

    def warm_up(self, watched: Sequence[tuple[int, int]], most_work: float) -> None:
        if self.chains:
            self.chains.warm_up(watched, most_work)

    def batch(self) -> Floats:
        """`x[variable, chain, draw]`."""
        x = np.zeros((self.target.size, CHAINS, self._length))
        for forward in self.forwards:
            forward.fill(x.reshape(len(x), -1), self._rng)
            self._forward_work += FORWARD_STEPS * len(forward.variables) * x[0].size * forward.cost
        if self.chains:
            self.chains.fill(x)
        return x
