"""What every kind of chain shares."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.options import Options
from whenabouts.engines.timelines.sampling import gibbs, noise
from whenabouts.engines.timelines.sampling.lattice import Lattice, Slots
from whenabouts.jit import compiled
from whenabouts.model.priors import Uniform

REGRID_WORK = 12  # sweeps that cost as much as a fresh grid

Rows = NDArray[np.int32]  # the nodes to record
Batch = tuple[Slots, NDArray[np.bool_]]  # [row, draw, lane], and whether [draw, lane] counts

NO_ROWS: Rows = np.empty(0, np.int32)


class Lanes(ABC):
    """One chain in each lane. `work` counts rows updated: a clock that runs the same twice."""

    is_thinned = False

    def __init__(self, lattice: Lattice, options: Options, narrow: bool) -> None:
        self.lattice, self.options, self.work = lattice, options, 0.0
        self.random = np.random.default_rng(options.seed)
        self.slots = lattice.start(self.random, narrow)

    @abstractmethod
    def draw(self, rows: Rows, count: int) -> Batch:
        """Advance every lane by `count` draws."""

    def plant(self) -> None:  # noqa: B027
        """Choose the moves, if they depend on how the nodes now lie."""

    def favourites(self) -> Slots:
        """`[node, lane]`: consistent timelines among which to look for the likeliest."""
        return self.slots[: self.lattice.size]

    def _seed(self) -> int:
        return int(self.random.integers(2**63))

    def _regrid(self) -> None:
        if isinstance(self.lattice.prior, Uniform):
            compiled(gibbs.regrid)(self.slots, noise.gaps(), self._seed())
            self.work += REGRID_WORK * self.lattice.size
