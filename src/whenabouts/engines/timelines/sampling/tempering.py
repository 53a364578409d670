"""Chains for choices and weights, which can split the timelines into islands.

Each lane walks up and down a ladder of its own (simulated tempering). At the bottom rung formulas
count for nothing, so the lane can cross to any island; only draws at the top rung are counted.
"""

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.options import Options
from whenabouts.engines.timelines.cases import STRONG
from whenabouts.engines.timelines.sampling import gibbs, noise, shifts
from whenabouts.engines.timelines.sampling.factors import Priced, moves_for, programs
from whenabouts.engines.timelines.sampling.ladder import (
    UNBREAKABLE,
    Ladder,
    heat_at,
    next_rung,
    stops,
)
from whenabouts.engines.timelines.sampling.lanes import NO_ROWS, Batch, Lanes, Rows
from whenabouts.engines.timelines.sampling.lattice import Lattice, Slots, table
from whenabouts.engines.timelines.sampling.moves import clusters, subtrees, tabulated
from whenabouts.engines.timelines.sampling.noise import LANES
from whenabouts.engines.timelines.sampling.plan import Plan
from whenabouts.errors import Undecided
from whenabouts.jit import compiled
from whenabouts.model.formulas import bounds_in, points_in
from whenabouts.model.priors import BirthDeath

SWEEPS_A_RUNG = 8  # while the ladder is built
MOST_RUNGS = 100
SETTLING = 16  # sweeps for each rung, before any draw is counted
COOLING = np.geomspace(1, 6, 120)  # what prices are multiplied by, in search of the best timeline


class TemperedChains(Lanes):
    _plan: Plan

    def __init__(self, lattice: Lattice, options: Options, formulas: Priced) -> None:
        super().__init__(lattice, options, narrow=False)
        self._factors = programs(formulas)
        self._factors_at: list[set[int]] = [set() for _ in range(lattice.size)]
        for index, (formula, _) in enumerate(formulas):
            for node in points_in(formula):
                self._factors_at[node].add(index)
        self._has_rates = isinstance(lattice.prior, BirthDeath)
        self._own_moves = list(moves_for(lattice.skeleton, formulas, self._has_rates))
        stated = (*lattice.skeleton.bounds(), *(formula for formula, _ in formulas))
        self._links = {bound[:2] for formula in stated for bound in bounds_in(formula)}
        loose = [n for n, found in enumerate(self._factors_at) if not (found or self._has_rates)]
        self._loose = (*lattice.neighbours(loose), table([(0, len(loose), 4)], 3))
        self._sweeps = 0
        self._anneal()

    def draw(self, rows: Rows, count: int) -> Batch:
        drawn = np.empty((len(rows), count, LANES), self.slots.dtype)
        valid = np.empty((count, LANES), np.bool_)
        for draw in range(count):
            self._sweep()
            self._ladder.decide(
                self._priced(self._ladder.proposed()).sum(axis=0) - self._costs.sum(axis=0)
            )
            self._heat_to(self._ladder.heat())
            drawn[:, draw], valid[draw] = self.slots[rows], self._ladder.at_top()
        return drawn, valid

    def attend(self, slowness: NDArray[np.float64]) -> None:
        """Give more of the work to the nodes on which the lanes disagree most."""
        self._plan = self._plan.attending(slowness)

    def favourites(self) -> Slots:
        """Each lane's best timeline on cooling, the best first. This ends the sampling."""
        top = heat_at(np.ones(LANES))
        best, least = self.slots.copy(), self._priced(top).sum(axis=0)
        for strength in COOLING:
            self._heat_to(top * np.array([[strength], [1], [1]], np.float32))
            self._sweep()
            costs = self._priced(top).sum(axis=0)
            np.copyto(best, self.slots, where=costs < least)
            least = np.minimum(least, costs)
        lanes = np.argsort(least, kind="stable")[: np.count_nonzero(least < UNBREAKABLE)]
        return best[: self.lattice.size, lanes]

    def climb(self, steps: int) -> NDArray[np.float64]:
        """Each lane's log weight after going from no formulas to all of them in so many sweeps."""
        self._heat_to(heat_at(np.zeros(LANES)))
        for _ in range(24 + steps // 10):
            self._sweep()
        logs = np.zeros(LANES)
        places = np.linspace(0, len(self.rungs) - 1, steps + 1)[1:]
        for rung in np.interp(places, range(len(self.rungs)), self.rungs):
            logs += self._costs.sum(axis=0, dtype=float)
            self._heat_to(heat_at(np.full(LANES, rung)))
            logs -= self._costs.sum(axis=0, dtype=float)
            self._sweep()
        return logs

    def _anneal(self) -> None:
        """Climb with all the lanes, making each rung as high as most of them could step."""
        rungs, offsets = [0.0], [0.0]
        prices, shares = self._factors.prices.T
        needed = stops(float(shares[prices > 0].min(initial=1)))
        while True:
            self._heat_to(heat_at(np.full(LANES, rungs[-1])))
            for sweep in range(SWEEPS_A_RUNG * (3 if len(rungs) == 1 else 1)):
                if sweep % SWEEPS_A_RUNG == 0 and (self._has_rates or len(rungs) == 1):
                    self._plant()
                self._sweep()
            if rungs[-1] == 1:
                break
            rung, rise = next_rung(
                rungs[-1],
                next(stop for stop in needed if stop > rungs[-1]),
                lambda heat: self._priced(heat).sum(axis=0),
            )
            if len(rungs) == MOST_RUNGS or rise > UNBREAKABLE / 2:
                raise Undecided(
                    "The statements are consistent, but their alternatives are too tangled to "
                    "sample, so there are no probabilities. `check` gives the verdict alone, and "
                    "`ask` still answers what is certain or impossible."
                )
            rungs.append(rung)
            offsets.append(offsets[-1] + rise)
        self.rungs = rungs
        self._own_moves += clusters(self.lattice, self._links, self.slots)
        self._plant()
        # A lane that still breaks a choice starts a rung lower, and finds its own way up.
        broken = self._costs.max(axis=0) >= UNBREAKABLE
        self._ladder = Ladder(rungs, offsets, len(rungs) - 1 - broken, self.random)
        self._heat_to(self._ladder.heat())
        self._settle()
        # Where formulas only nudge pairs, few lanes need to be below; islands need more traffic.
        gentle = prices.all() and shares.min() >= 1 / 4
        self._ladder.linger = len(rungs) * (3 if gentle else 1)

    def _settle(self) -> None:
        """Let lanes roam the whole ladder, which must show them all that is strongly favoured."""
        unseen = self._factors.prices[:, 0] > STRONG
        for _ in range(SETTLING * len(self.rungs)):
            self.draw(NO_ROWS, 1)
            unseen &= (self._costs[:, self._heat[0] > 0] > 0).all(axis=1) if unseen.any() else False
        if unseen.any():
            raise Undecided(
                "A doubted statement is so unlikely under the prior that the sampler never saw it "
                "hold, and cannot weigh it. State it for certain, or leave it out."
            )

    def _plant(self) -> None:
        moves = [
            move
            for move in subtrees(self.lattice, self.slots)
            if self._has_rates or any(self._factors_at[node] for node, _ in move)
        ]
        distinct = list(dict.fromkeys(self._own_moves + moves))
        extent = max(8, int(self.slots[: self.lattice.size].max(axis=0).mean()))
        finest = 4 if self._has_rates else max(4, 3 * extent // self.lattice.size)
        self._plan = Plan.even(tabulated(self.lattice, distinct, self._factors_at), finest, extent)

    def _heat_to(self, heat: NDArray[np.float32]) -> None:
        self._heat, self._costs = heat, self._priced(heat)

    def _priced(self, heat: NDArray[np.float32]) -> NDArray[np.float32]:
        return compiled(shifts.price_all)(self.slots, self._factors, heat)

    def _sweep(self) -> None:
        self.options.check_time()
        state = self._factors, self._heat, self._costs
        pools = noise.waits_and_shares()
        compiled(shifts.wander)(self.slots, self._plan, *state, pools, self._seed())
        if len(self._loose[0]):
            nothing = NO_ROWS, np.empty((0, 1, LANES), np.int32)
            compiled(gibbs.glide)(self.slots, *self._loose, noise.bits(), *nothing, self._seed())
        self.work += self._plan.work() + 6 * len(self._loose[0]) + 2_000
        self._sweeps += 1
        if self._sweeps % 4 == 0:
            self._regrid()
