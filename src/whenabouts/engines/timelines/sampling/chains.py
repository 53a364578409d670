"""Chains for a conjunction, thinned so that each draw hardly depends on the last."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.options import Options
from whenabouts.engines.timelines.sampling import gibbs, noise, shifts
from whenabouts.engines.timelines.sampling.lattice import Lattice, Slots, Table, table
from whenabouts.engines.timelines.sampling.moves import subtrees, tabulated
from whenabouts.engines.timelines.sampling.noise import LANES
from whenabouts.jit import compiled
from whenabouts.model.priors import BirthDeath, Uniform

FORGOTTEN = 0.3  # a correlation that the lanes can tell from none
PILOT_WORK = 1e7
UNTHINNED = 6  # sweeps between draws when counting a draw costs less than a sweep

Batch = tuple[Slots, NDArray[np.bool_]]  # [row, draw, lane], and whether [draw, lane] counts


class Lanes:
    """What all chains share. `work` counts rows updated: a clock that runs the same twice."""

    is_thinned = False

    def __init__(self, lattice: Lattice, options: Options, narrow: bool) -> None:
        self.lattice, self.options, self.work = lattice, options, 0.0
        self.random = np.random.default_rng(options.seed)
        self.slots = lattice.start(self.random, narrow)

    def draw(self, rows: NDArray[np.int32], count: int) -> Batch:
        raise NotImplementedError

    def favourites(self) -> Slots:
        """`[node, lane]`: consistent timelines among which to look for the likeliest."""
        return self.slots[: self.lattice.size]

    def _seed(self) -> int:
        return int(self.random.integers(2**63))

    def _regrid(self) -> None:
        if isinstance(self.lattice.prior, Uniform):
            compiled(gibbs.regrid)(self.slots, noise.gaps(), self._seed())
            self.work += 16 * self.lattice.size


class Chains(Lanes):
    """Each part of the skeleton is swept as often as it needs, and only if it is `wanted`."""

    def __init__(
        self, lattice: Lattice, options: Options, wanted: Sequence[int], thin: bool
    ) -> None:
        super().__init__(lattice, options, narrow=True)
        nodes = sorted(range(lattice.size), key=lattice.part.__getitem__)
        self._nodes, self._arcs = lattice.neighbours(nodes)
        self._parts = _runs([lattice.part[node] for node in nodes])
        self._sizes = self._parts[:, 1] - self._parts[:, 0]
        self._has_rates = isinstance(lattice.prior, BirthDeath)
        self._plant()
        for _ in range(2):
            self._run(np.full(len(self._parts), 3))
            self._refresh()
            sweeps = self._pilot()
        self._refresh()
        self._between = np.minimum(sweeps, UNTHINNED)
        self._sweeps = (sweeps + sweeps // 4 if thin else self._between).copy()
        self._sweeps[np.setdiff1d(range(len(sweeps)), [lattice.part[n] for n in wanted])] = 0
        self._between[self._sweeps > 0] = 0
        self.is_thinned &= thin

    def draw(self, rows: NDArray[np.int32], count: int) -> Batch:
        drawn = self._run(self._sweeps, rows, count)
        if isinstance(self.lattice.prior, Uniform):
            self._run(self._between)  # parts that nobody asked about still bear on the grid's size
            self._regrid()
        return drawn, np.ones((count, LANES), np.bool_)

    def _refresh(self) -> None:
        self._regrid()
        self._plant()

    def _plant(self) -> None:
        """Under birth-death, choose the sets that move from how the nodes now lie."""
        if self._has_rates:
            part = self.lattice.part
            moves = sorted(subtrees(self.lattice, self.slots), key=lambda move: part[move[0][0]])
            self._moves = tabulated(self.lattice, moves, ())
            self._move_parts = _runs([part[move[0][0]] for move in moves])
            ends = self._moves.table[self._move_parts[:, 1] - 1]
            self._sizes = np.diff(ends[:, 1] + 2 * ends[:, 4], prepend=0)

    def _pilot(self) -> NDArray[np.int32]:
        """Sweep each part until it has forgotten where it was, and count the sweeps it took."""
        before, limit = self.slots.copy(), self.work + PILOT_WORK
        taken = np.zeros(len(self._parts), np.int32)
        resemblance = np.ones(len(taken), np.float32)
        total = 0
        while (left := resemblance > FORGOTTEN).any() and self.work < limit:
            step = 2 * max(1, total // 5) if total else 1
            total += step
            taken[left] = total
            self._run(step * left)
            compiled(gibbs.resemblance)(before, self.slots, self._nodes, self._parts, resemblance)
        self.is_thinned = not left.any()
        return taken

    def _run(
        self, sweeps: NDArray[np.integer], rows: Sequence[int] | Table = (), count: int = 1
    ) -> Slots:
        self.options.check_time()
        self._parts[:, 2] = sweeps
        self.work += count * float(self._sizes @ sweeps.astype(float))
        rows = np.asarray(rows, np.int32)
        drawn = np.empty((len(rows), count, LANES), self.slots.dtype)
        if not self._has_rates:
            tables = self._nodes, self._arcs, self._parts, noise.bits()
            compiled(gibbs.glide)(self.slots, *tables, rows, drawn, self._seed())
            return drawn
        self._move_parts[:, 2] = sweeps
        for draw in range(count):
            pools = noise.waits_and_shares()
            compiled(shifts.drift)(self.slots, self._moves, self._move_parts, pools, self._seed())
            drawn[:, draw] = self.slots[rows]
        return drawn


def _runs(labels: list[int]) -> Table:
    """Where each run of one label begins and ends, with room for its number of sweeps."""
    ends = np.cumsum([0, *(len(list(run)) for _, run in groupby(labels))])
    return table(zip(ends[:-1], ends[1:], 0 * ends[1:], strict=True), 3)
