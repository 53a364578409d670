"""Any density's values as normal scores, so that least squares can judge whether it agrees."""

from statistics import NormalDist

import numpy as np

from whenabouts.engines.metric.posterior.laws import law_of
from whenabouts.model.densities import Density

FARTHEST = 1e-15  # a tail is never taken to be smaller
_OUTWARD, _INWARD = np.sinh(np.linspace(-16, 16, 1281)), np.exp(np.linspace(-30, 0, 151))


class Scores:
    """A value's score is the standard normal deviate that has the same tail beyond it."""

    def __init__(self, density: Density) -> None:
        self.base, law = law_of(density)
        low, high = (law.location + law.scale * end for end in (law.low, law.high))
        near_ends = [low + law.width * _INWARD, high - law.width * _INWARD]
        edges = np.concatenate([law.centre + law.width * _OUTWARD, law.knots, *near_ends])
        self._edges = edges = np.unique(edges[np.isfinite(edges)].clip(low, high))
        masses = np.exp(law.log_right((edges[1:] + edges[:-1]) / 2)) * np.diff(edges)
        masses = np.nan_to_num(masses, posinf=0)
        self._below = np.concatenate([[0], np.cumsum(masses / masses.sum())])
        lower, self.median, upper = np.interp(
            [0.158655, 0.5, 0.841345], self._below, edges
        ).tolist()
        self.sd: float = (upper - lower) / 2

    def sd_reaching(self, distance: float) -> float:
        """That of the normal about the median which gives this distance from it the same score."""
        if abs(distance) < self.sd / 10:
            return self.sd
        share = float(np.interp(self.median + distance, self._edges, self._below))
        score = -NormalDist().inv_cdf(max(FARTHEST, min(share, 1 - share)))
        return abs(distance) / max(score, 0.01)
