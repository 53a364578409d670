"""How often each move is tried in a sweep, and how far it may go."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.timelines.sampling.moves import Moves

MOST_TURNS = 12


class Plan(NamedTuple):
    moves: Moves
    turns: NDArray[np.int32]  # the moves of one sweep
    widths: NDArray[np.int32]  # of the windows that moves keep to; the last, 0, is no window

    @classmethod
    def even(cls, moves: Moves, finest: int, widest: int) -> "Plan":
        widths = np.geomspace(finest, widest, 2 + int(np.log(widest / finest + 1) / 2))
        turns = np.arange(len(moves.table), dtype=np.int32)
        return cls(moves, turns, np.array([*widths, 0], np.int32))

    def attending(self, slowness: NDArray[np.float64]) -> "Plan":
        """With more turns for the moves of slow nodes: a few such set the length of the run."""
        first, last = self.moves.table[:, :2].T
        need = np.add.reduceat(slowness[self.moves.members[:, 0]], first) / (last - first)
        need *= np.sqrt(np.bincount(self.turns))  # the turns that they had hid some of their need
        repeats = need / max(np.median(need), need.max() / MOST_TURNS, 1e-300)
        rounds = [np.flatnonzero((repeats > turn + 0.5) | (not turn)) for turn in range(MOST_TURNS)]
        return self._replace(turns=np.concatenate(rounds, dtype=np.int32))

    def work(self) -> int:
        """Of one sweep, in rows of lanes."""
        totals = self.moves.table[self.turns].sum(axis=0).tolist()
        return 8 * len(self.turns) + totals[1] - totals[0] + 5 * (totals[6] - totals[5])
