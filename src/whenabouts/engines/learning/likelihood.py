"""The birth-death likelihood of a body of evidence, with its gradient."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.learning.evidence import Evidence, Indices

Floats = NDArray[np.float64]


class Likelihood:
    """The lives of all the evidence end to end, and the levels of all its timelines likewise."""

    def __init__(self, evidence: Sequence[Evidence]) -> None:
        self.thing = _joined([e.lives.thing for e in evidence], [len(e.traits) for e in evidence])
        lengths = [len(e.observation) for e in evidence]
        self.timeline = _joined([e.lives.timeline for e in evidence], lengths)
        self._observation = _joined([e.observation for e in evidence], [e.size for e in evidence])
        times = np.hstack([(e.lives.start, e.lives.end) for e in evidence])
        times -= times.min()
        width = times.max() + 1
        keys, levels = np.unique(self.timeline * width + times, return_inverse=True)
        self._start, self._end = levels.reshape(2, -1)
        self._timeline_at = keys // width
        self._first = np.searchsorted(self._timeline_at, self.timeline)
        self.lasts = self._end > self._start
        # For how many levels each life waits for its birth, and then for its death.
        self._waited = np.array([self._start - self._first, self._end - self._start - self.lasts])

    def __call__(self, paces: Floats) -> tuple[float, Floats]:
        """The logarithm and its gradient, for paces [birth or death, life]."""
        force = np.exp(paces)
        happens = np.array([np.ones_like(self.lasts), self.lasts])
        chance, lives = -np.expm1(-force), len(self.timeline)
        edges = self._first, self._start + 1, self._end + 1
        steps = np.concatenate([force[0], force[1] - force[0], -force[1]])
        # The force of all that could happen at each level, where something did.
        at_work = np.bincount(np.concatenate(edges), steps).cumsum()[:-1].clip(force.min())
        anything = -np.expm1(-at_work)
        own = (happens * np.log(chance) - self._waited * force).sum(axis=0)
        logs = np.bincount(self.timeline, own) - np.bincount(self._timeline_at, np.log(anything))

        firsts = np.flatnonzero(np.diff(self._observation, prepend=-1))
        totals = np.logaddexp.reduceat(logs, firsts)
        share = np.exp(logs - totals[self._observation])[self.timeline]
        idle = np.concatenate([[0], (1 / anything - 1).cumsum()])
        idled = np.diff(idle[np.reshape(edges, (3, lives))], axis=0)
        return totals.sum(), share * force * (happens * (1 / chance - 1) - self._waited - idled)


def _joined(parts: Sequence[Indices], sizes: Sequence[int]) -> Indices:
    offsets = np.cumsum([0, *sizes[:-1]])
    return np.concatenate([part + offset for part, offset in zip(parts, offsets, strict=True)])
