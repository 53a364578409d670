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
from whenabouts.model.formulas import Formula, holds
from whenabouts.model.relations import NAMES

LEAST_MIXING = 8  # independent draws' worth in each lane, of every figure watched

Floats = NDArray[np.float64]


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
            hits += (holds(formula, drawn) & valid).sum(axis=0)
        compiled(tally.count_earlier)(drawn, valid, self._rivals, self._hits[len(self._formulas) :])
        if len(self._pairs):
            flat = drawn.reshape(len(drawn), -1)
            flat = flat if valid.all() else flat.compress(valid.ravel(), axis=1)
            compiled(tally.count_relations)(flat, self._pairs, self._relations)

    def shares(self) -> Floats:
        return self._relations / self.draws

    def summary(self, error: float) -> "Summary":
        draws = max(1, self.draws)
        p = self._hits.sum(axis=1) / draws
        excess = (self._hits - p[:, None] * self._counted) / draws
        variance = np.einsum("ij,ij->i", excess, excess) * LANES / (LANES - 1)
        spread = p * (1 - p)
        # The lanes started in two opposite corners, and must no longer show which.
        corners = 2 * np.abs(excess[:, : LANES // 2].sum(axis=1))
        apart = corners > np.maximum(5 * np.sqrt(variance), error)
        slow = variance * LEAST_MIXING * LANES / (spread + 0.01)
        mixed = self.draws >= LEAST_MIXING * LANES and not apart.any() and slow.max(initial=0) <= 1
        asked = len(self._formulas)
        errors = np.sqrt(variance[:asked]).clip(1 / draws)
        cost = max(1, variance[asked:].sum() * draws / max(spread[asked:].sum(), 1e-9))
        largest = errors.max(initial=0)
        if len(self._pairs):
            nearest_half = np.abs(2 * self._relations - draws).min() / draws
            # The largest of many noisy variances is above the largest true one by about this much.
            luck = 1 + math.sqrt(4 * math.log(1 + len(self._rivals)) / LANES) * (cost < 1.5)
            typical = cost * (1 - nearest_half**2) / 4 / draws
            largest = max(
                largest, math.sqrt(max(typical, variance.max(initial=0) / luck)), 1 / draws
            )
        return Summary(p[:asked].tolist(), errors.tolist(), float(largest), cost, bool(mixed))


class Summary(NamedTuple):
    chances: list[float]  # of the formulas
    errors: list[float]
    error: float  # the largest, of the relations too
    cost: float  # how many draws are worth an independent one
    mixed: bool
