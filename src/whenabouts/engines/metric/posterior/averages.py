"""Running means of many probabilities, with their standard errors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.metric.posterior.laws import Floats

_CHANCE_SPREAD = 2.2  # chains' means may differ so much more than their batches predict, by luck


class Averages:
    """Fed with batches of equal length, as a mean for each quantity and chain."""

    def __init__(self, by_chain: bool = True) -> None:
        self._by_chain = by_chain
        self._sums: Floats | float = 0.0
        self._squares: Floats | float = 0.0
        self._batches = self._chains = self._draws = 0

    def add(self, means: NDArray[Any], length: int) -> None:
        self._sums += means if self._by_chain else means.sum(axis=-1, keepdims=True)
        self._squares += np.einsum("...c,...c->...", means, means)
        self._batches, self._chains = self._batches + 1, means.shape[-1]
        self._draws += length * self._chains

    @property
    def mean(self) -> Floats:
        return np.sum(self._sums, axis=-1) / (self._batches * self._chains)

    def error(self, independent: bool) -> Floats:
        """That of independent draws, or what the batches and the chains show if that is more."""
        mean, units = self.mean, self._batches * self._chains
        variance = np.maximum(mean * (1 - mean), 1 / self._draws) / self._draws
        if not independent:
            variance = np.maximum(variance, (self._squares / units - mean**2) / (units - 1))
        if not independent and self._by_chain:
            apart = np.var(self._sums, axis=-1, ddof=1) / self._batches**2 / self._chains
            variance = np.maximum(variance, apart / _CHANCE_SPREAD**2)
        return np.sqrt(variance)
