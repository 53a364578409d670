"""Draws from a posterior over times."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from whenabouts.model.values import Exact


@dataclass(frozen=True, repr=False, eq=False)
class Draws:
    """`values[point, chain, draw]` counts from `offsets[point]`, so that floats lose nothing."""

    names: tuple[str, ...]
    offsets: tuple[Exact, ...]
    values: NDArray[np.float64]

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        """One time's draws on the axis, a row for each chain."""
        place = self.names.index(name)
        return self.values[place] + float(self.offsets[place])
