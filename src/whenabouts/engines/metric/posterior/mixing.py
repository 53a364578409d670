"""Whether chains agree, and how many independent draws they are worth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whenabouts.engines.metric.posterior.laws import Floats

SEGMENTS = 16  # of each chain, whose means measure the autocorrelation
_VALUES_AT_ONCE = 200_000


class Mixing(NamedTuple):
    effective: Floats  # draws, for each row
    r_hat: Floats

    @classmethod
    def of_independent(cls, rows: int, draws: int) -> "Mixing":
        return cls(np.full(rows, float(draws)), np.ones(rows))


def mixing_of(x: Floats, pairs: Sequence[tuple[int, int]]) -> Mixing:
    """Of each `x[a] - x[b]`, in `x[variable, chain, draw]`: the worse of its level and its spread.

    Values are squashed first, which like ranking them makes heavy tails harmless.
    """
    step, found = max(1, _VALUES_AT_ONCE // x[0].size), [np.zeros((2, 0))]
    for at in range(0, len(pairs), step):
        a, b = np.array(pairs[at : at + step]).T
        found.append(_mixing(x[a] - x[b] if b.any() else x[a]))
    return Mixing(*np.concatenate(found, axis=1))


def _mixing(rows: Floats) -> Floats:
    count, chains, length = rows.shape
    rows = rows[:, :, length % SEGMENTS :]
    few = np.sort(rows[:, :, :: max(1, length // 32)].reshape(count, -1))
    low, middle, high = (few[:, [int(few.shape[1] * share)], None] for share in (0.05, 0.5, 0.95))
    spread = np.where(high > low, high - low, 1.0) / 2
    level = np.clip(((rows - middle) / spread).astype(np.float32), -2, 2)
    effective, r_hat = np.full(count, float(rows[0].size)), np.ones(count)
    for values in (level, np.abs(level)):
        means = values.reshape(count, chains * SEGMENTS, -1).mean(axis=2)
        total = values.reshape(count, -1).var(axis=1)
        between = means.reshape(count, 2 * chains, -1).mean(axis=2).var(axis=1, ddof=1)
        varies = total > 1e-12
        with np.errstate(all="ignore"):
            worth = total / means.var(axis=1, ddof=1) * means.shape[1]
            ratio = np.sqrt(total / np.maximum(total - between, 0))
        effective = np.where(varies, np.minimum(effective, worth), effective)
        r_hat = np.where(varies, np.maximum(r_hat, ratio), r_hat)
    return np.array([effective, r_hat])
