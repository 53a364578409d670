"""Several Markov chains over the parts that cannot be drawn directly."""

from collections.abc import Sequence

import numpy as np

from whenabouts.engines.metric.posterior import kernels
from whenabouts.engines.metric.posterior.laws import Floats
from whenabouts.engines.metric.posterior.mixing import mixing_of
from whenabouts.engines.metric.posterior.packing import Scratch, pack
from whenabouts.engines.metric.posterior.starts import Starts
from whenabouts.engines.metric.posterior.target import Part, Target
from whenabouts.jit import compiled

CHAINS = 8
HOMES = 4 * CHAINS
BEST = 0.3  # the moves that earn this share of the distance most cheaply are made in every sweep
WARM_DRAWS = 32  # of each chain, in each stage of warming up
WORK_AT_ONCE = 20_000_000  # between looks at the clock


class Chains:
    def __init__(self, target: Target, parts: Sequence[Part], rng: np.random.Generator) -> None:
        self._options, self._rngs = target.frame.settled.options, rng.spawn(CHAINS)
        starts = Starts(target, parts)
        self._states = np.array([starts.draw(own, n) for n, own in enumerate(self._rngs)])
        self._packed = pack(target, parts, np.zeros((HOMES, target.size)))
        self._scratch = Scratch.of(self._packed)
        self._rankings = np.tile(self._packed.order, (CHAINS, 1))
        self._sweep_work = 1000.0 * target.size
        self._lengthened = 1
        self.thinning = 1  # sweeps to a draw
        self._usual = self._packed.moves["chance"].copy()
        self._order_in_time(self._states.mean(axis=0))

    @property
    def work(self) -> int:
        """A count of steps, so that a limit on it gives the same output on every machine."""
        return int(self._scratch.work[0])

    def warm_up(self, watched: Sequence[tuple[int, int]], most_work: float) -> None:
        """Run ever longer stages until the chains agree on the watched differences."""
        draws = np.zeros((self._states.shape[1], CHAINS, WARM_DRAWS))
        own = {0, *self._packed.order.tolist()}
        pairs = [pair for pair in watched if own.issuperset(pair)]
        for stage in range(30):
            self.fill(draws)
            self._order_in_time(np.median(draws, axis=(1, 2)))
            self._find_homes(draws, early=stage == 0)
            self._tune()
            r_hat = mixing_of(draws, pairs).r_hat
            if stage > 1 and np.all(r_hat < 1.25) and np.sum(r_hat > 1.12) <= len(r_hat) / 100:
                break
            if 2 * self.work > most_work:
                break
            self.thinning *= 2 if stage > 1 else 1
        self.thinning = max(1, self.thinning // 4)  # so few draws agree only if nearly independent

    def adjust_thinning(self, efficiency: float) -> None:
        """Given the effective draws to a draw, so that few are stored or counted in vain."""
        if efficiency < 0.1 / self._lengthened:
            self.thinning, self._lengthened = 2 * self.thinning, 2 * self._lengthened

    def fill(self, out: Floats) -> None:
        """Write draws into these parts' rows of `out[variable, chain, draw]`."""
        run, order = compiled(kernels.run), self._packed.order
        for chain, rng in enumerate(self._rngs):
            done, state, ranking = 0, self._states[chain], self._rankings[chain]
            while done < out.shape[2]:
                self._options.check_time()
                # The kernel takes one part after another, so a stint's length changes the draws:
                # it must depend on nothing but the work counted.
                stint = max(1, int(WORK_AT_ONCE / (self._sweep_work * self.thinning)))
                found, before = np.empty((len(state), min(stint, out.shape[2] - done))), self.work
                run(self._packed, self._scratch, state, rng, ranking, self.thinning, found)
                self._sweep_work = 1 + (self.work - before) / (found.shape[1] * self.thinning)
                out[order, chain, done : done + found.shape[1]] = found[order]
                done += found.shape[1]

    def _order_in_time(self, x: Floats) -> None:
        packed = self._packed
        times = packed.variables["place"][:-1] + x
        part = np.repeat(np.arange(len(packed.parts)), packed.parts["last"] - packed.parts["first"])
        packed.timed[:] = packed.order[np.lexsort((times[packed.order], part))]

    def _find_homes(self, draws: Floats, early: bool) -> None:
        """Recent states, and where each chain settled before any leap, lest a mode be lost."""
        packed = self._packed
        packed.homes[2 * CHAINS :] = draws[:, :, -1 :: -WARM_DRAWS // 2].reshape(len(draws), -1).T
        low, high = np.quantile(draws, [0.2, 0.8], axis=(1, 2))
        packed.variables["stride"][:-1] = high - low
        if early:
            late = draws[:, :, WARM_DRAWS // 2 :]
            packed.homes[: 2 * CHAINS] = np.concatenate(
                [np.median(late, axis=2).T, late[:, :, 0].T]
            )
            packed.variables["spread"][:-1] = np.median(np.abs(np.diff(late)), axis=(1, 2))

    def _tune(self) -> None:
        """Make each move as often as it repays its cost.

        What it earns is its share of the distance that each of its variables travels, so the one
        move that serves a slow variable is kept.
        """
        packed = self._packed
        for first, last in packed.parts[["first_move", "last_move"]].tolist():
            moves = packed.moves[first:last]
            worth = moves["gain"] / np.maximum(moves["cost"], 1)
            order = np.argsort(-worth)
            earned = np.cumsum(moves["gain"][order])
            if (good := worth[order[np.searchsorted(earned, BEST * earned[-1])]]) > 0:
                tuned = np.clip((worth / good) ** 2, moves["least"], self._usual[first:last])
                moves["chance"] = np.where(moves["cost"] > 0, tuned, moves["chance"])
        own = packed.variables
        own["sharpness"] = 1 / np.where(own["travelled"] > 0, own["travelled"], np.inf)
        own["travelled"] = packed.moves["gain"] = packed.moves["cost"] = 0
