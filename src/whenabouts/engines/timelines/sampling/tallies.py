"""Counts, kept lane by lane so that the spread between independent chains gives their error."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.timelines.sampling import tally
from whenabouts.engines.timelines.sampling.lanes import Batch
from whenabouts.engines.timelines.sampling.lattice import Table
from whenabouts.engines.timelines.sampling.noise import LANES
from whenabouts.jit import compiled
from whenabouts.model.formulas import Formula, holds, points_in
from whenabouts.model.relations import NAMES

LEAST_DRAWS = 8 * LANES  # independent ones, that every figure watched must be worth

Floats = NDArray[np.float64]


class Summary(NamedTuple):
    chances: list[float]  # of the formulas
    errors: list[float]
    error: float  # the largest, of the relations too
    cost: float  # how many draws are worth an independent one
    mixed: bool
    variances: Floats  # of the formulas' chances, then of the rivals'


class Tallies:
    """Of formulas, of pairs' relations, and of which comes first of two `rivals`.

    Relations are too many to count by lane, so the rivals stand for them in the error.
    """

    def __init__(self, formulas: Sequence[Formula], pairs: Table, rivals: Table) -> None:
        self._formulas, self._pairs, self._rivals = formulas, pairs, rivals
        self._relations = np.zeros((len(pairs), len(NAMES)), np.int32)
        self._hits = np.zeros((len(formulas) + len(rivals), LANES), np.int32)
        self._counted = np.zeros(LANES, np.int64)

    @property
    def draws(self) -> int:
        return int(self._counted.sum())

    def clear(self) -> None:
        self._relations[:] = self._hits[:] = self._counted[:] = 0

    def add(self, batch: Batch) -> None:
        drawn, valid = batch
        if drawn.dtype != np.int16 and drawn.max(initial=0) < 2**15:
            drawn = drawn.astype(np.int16)
        self._counted += valid.sum(axis=0)
        for hits, formula in zip(self._hits, self._formulas, strict=False):
            hits += (holds(formula, drawn) & valid).sum(axis=0, dtype=np.int16)
        compiled(tally.count_earlier)(drawn, valid, self._rivals, self._hits[len(self._formulas) :])
        if len(self._pairs):
            flat = drawn.reshape(len(drawn), -1)
            flat = flat if valid.all() else flat.compress(valid.ravel(), axis=1)
            compiled(tally.count_relations)(flat, self._pairs, self._relations)

    def shares(self) -> Floats:
        return self._relations / self.draws

    def summary(self, error: float) -> Summary:
        asked, draws = len(self._formulas), max(1, self.draws)
        p = self._hits.sum(axis=1) / draws
        excess = (self._hits - p[:, None] * self._counted) / draws
        variances = np.einsum("ij,ij->i", excess, excess) * LANES / (LANES - 1)
        spreads = p * (1 - p)
        # The lanes started in two opposite corners, and must no longer show which.
        corners = 2 * np.abs(excess[:, : LANES // 2].sum(axis=1))
        is_apart = corners > np.maximum(5 * np.sqrt(variances), error)
        is_slow = variances * LEAST_DRAWS > spreads + 0.01  # which spares rare things the test
        mixed = draws >= LEAST_DRAWS and not (is_apart | is_slow).any()
        errors = np.sqrt(variances[:asked]).clip(1 / draws)
        cost = max(1, variances[asked:].sum() * draws / max(spreads[asked:].sum(), 1e-9))
        largest = max(errors.max(initial=1 / draws), self._pairs_error(variances[asked:], cost))
        return Summary(p[:asked].tolist(), errors.tolist(), float(largest), cost, mixed, variances)

    def slowness(self, summary: Summary, rows: int) -> Floats:
        """For each row, how much the lanes disagree on what it takes part in."""
        named = [*map(points_in, self._formulas), *self._rivals.tolist()]
        squares = np.repeat(summary.variances**2, [len(some) for some in named])
        return np.sqrt(np.bincount([row for some in named for row in some], squares, rows))

    def _pairs_error(self, variances: Floats, cost: float) -> float:
        if not (len(self._pairs) and self.draws):
            return 0.0
        nearest_half = np.abs(2 * self._relations - self.draws).min() / self.draws
        typical = cost * (1 - nearest_half**2) / 4 / self.draws
        # Of many variances that are much alike, the largest estimate is too high by about this.
        luck = 1 + math.sqrt(4 * math.log(1 + len(variances)) / LANES) * (cost < 1.5)
        return math.sqrt(max(typical, variances.max(initial=0) / luck))
