"""The rungs between no formulas (0) and all of them in full (1), and each lane's walk on them."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.timelines.sampling.noise import LANES

UNBREAKABLE = 1e5  # what a choice's fault costs at the top
FULL_STRENGTH = 0.75  # the rung from which only sharpness and hardness still grow
OVERLAP = 0.4  # the effective share of one rung's draws that would do for the next

Heat = NDArray[np.float32]  # [strength, sharpness or hardness, lane]


def heat_at(rungs: NDArray[np.float64]) -> Heat:
    """Weights first gain strength, while each fault of a conjunction costs only a share.

    That leads lanes to the timelines that satisfy it. Then weights sharpen until one fault costs
    all, and choices harden.
    """
    strength = np.minimum(1, rungs / FULL_STRENGTH)
    late = np.maximum(0, rungs - FULL_STRENGTH) / (1 - FULL_STRENGTH)
    hardness = np.where(rungs < 1, strength + 4 * late / np.maximum(1 - late, 0.05), UNBREAKABLE)
    return np.array([strength, late**2, hardness], np.float32)


def stops(least_share: float) -> list[float]:
    """Rungs that a ladder must have, given the least share of a price that one fault costs.

    A long step could look harmless only because no lane has yet found what it favours.
    """
    sharpness = np.geomspace(least_share, 1, 1 + round(-3.5 * np.log(least_share)))
    rungs = FULL_STRENGTH + (1 - FULL_STRENGTH) * np.sqrt(sharpness)
    return sorted({FULL_STRENGTH / 2, FULL_STRENGTH, *rungs.tolist(), 0.9875, 1.0})


def next_rung(
    rung: float, stop: float, cost_at: Callable[[Heat], NDArray[np.float32]]
) -> tuple[float, float]:
    """The highest rung up to `stop` that overlaps this one, and how much lower its log total is."""
    base = cost_at(heat_at(np.full(LANES, rung)))
    low, high, trial = rung, stop, stop
    for _ in range(12):
        rise = (cost_at(heat_at(np.full(LANES, trial))) - base).astype(float)
        weights = np.exp(rise.min() - rise)
        fits = weights.sum() ** 2 >= OVERLAP * LANES * (weights**2).sum()
        found = trial, rise.min() - np.log(weights.mean())
        if trial == stop and (fits or stop == 1):
            break
        low, high = (trial, high) if fits else (low, trial)
        trial = (low + high) / 2
    return found


class Ladder:
    """A lane keeps its direction until a step is refused, which gets it from end to end sooner."""

    def __init__(
        self, rungs: list[float], offsets: list[float], start: NDArray[np.intp],
        random: np.random.Generator,
    ) -> None:  # fmt: skip
        self._heats, self._random = heat_at(np.array(rungs)), random
        self._top, self._rises = len(rungs) - 1, np.diff(offsets)
        self._rung, self._direction = start, random.choice([-1, 1], LANES)
        self._accepted, self._tried = np.zeros((2, 2 * self._top))  # down and up, at each step
        self._steps, self._next_review = 0, 8
        self.linger = 1  # how many times longer a lane stays on top than on another rung

    def heat(self) -> Heat:
        return self._heats.take(self._rung, axis=1)

    def at_top(self) -> NDArray[np.bool_]:
        return self._rung == self._top

    def proposed(self) -> Heat:
        return self._heats.take(self._rung + self._direction, axis=1, mode="clip")

    def decide(self, extra_cost: NDArray[np.float32]) -> None:
        """Let each lane take the step that was proposed, or turn round."""
        up = self._direction > 0
        step = self._rung - ~up
        exists = (step >= 0) & (step < self._top)
        rise = self._direction * self._rises.take(step, mode="clip")
        chance = np.exp(np.minimum(0, rise - extra_cost)) * exists
        way = (2 * step + up)[exists]
        self._accepted += np.bincount(way, chance[exists], len(self._tried))
        self._tried += np.bincount(way, minlength=len(self._tried))
        moved = self._random.random(LANES) * np.where(self.at_top(), self.linger, 1) < chance
        self._rung = self._rung + self._direction * moved
        self._direction = np.where(moved, self._direction, -self._direction)
        self._steps += 1
        if self._steps == self._next_review:
            self._review()

    def _review(self) -> None:
        """Rungs are equally visited when each step is accepted as often up as down."""
        down, up = ((self._accepted + 5) / (self._tried + 10)).reshape(-1, 2).T
        self._rises += np.log(down / up)
        self._accepted[:] = self._tried[:] = 0
        self._next_review += 8 + self._steps // 4
