"""How often each move is tried in a sweep, and how far it may go."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.timelines.sampling.moves import Moves

MOST_TURNS = 12
OVERHEAD = 2_000  # the work that a sweep costs outside the kernel


class Plan(NamedTuple):
    moves: Moves
    turns: NDArray[np.int32]  # the moves of one sweep
    widths: NDArray[np.int32]  # of the windows that moves keep to; the last, 0, is no window
    work: int  # of one sweep, in rows of lanes

    @classmethod
    def even(cls, moves: Moves, finest: int, widest: int) -> "Plan":
        widths = np.geomspace(finest, widest, 2 + int(np.log(widest / finest + 1) / 2))
        turns = np.arange(len(moves.table), dtype=np.int32)
        return cls(moves, turns, np.array([*widths, 0], np.int32), 0).taking(turns)

    def attending(self, slowness: NDArray[np.float64]) -> "Plan":
        """With more turns for the moves of slow nodes: a few such set the length of the run."""
        first, last = self.moves.table[:, :2].T
        need = np.add.reduceat(slowness[self.moves.members[:, 0]], first) / (last - first)
        need *= np.sqrt(np.bincount(self.turns))  # the turns that they had hid some of their need
        repeats = need / max(np.median(need), need.max() / MOST_TURNS, 1e-300)
        rounds = [np.flatnonzero((repeats > turn + 0.5) | (not turn)) for turn in range(MOST_TURNS)]
        return self.taking(np.concatenate(rounds, dtype=np.int32))

    def taking(self, turns: NDArray[np.int32]) -> "Plan":
        """With these turns, taken several times over if they cost less than the overhead."""
        totals = self.moves.table[turns].sum(axis=0).tolist()
        work = 8 * len(turns) + totals[1] - totals[0] + 5 * (totals[6] - totals[5])
        times = 1 + OVERHEAD // work
        return self._replace(turns=np.tile(turns, times), work=times * work + OVERHEAD)
