"""Recorded chronicles: what was done in each case, and when."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from whenabouts.errors import Problem
from whenabouts.model.axis import Axis
from whenabouts.model.model import Thing


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class EventLog:
    """The arrays have an entry for each occurrence, in no meaningful order."""

    source: str
    cases: tuple[str, ...]  # sorted
    activities: tuple[str, ...]  # sorted
    case: NDArray[np.intp]
    activity: NDArray[np.intp]
    start: NDArray[np.int64]  # in ticks; Python's integers where 64 bits would lose digits
    end: NDArray[np.int64]  # equal to the start for an instant
    axis: Axis
    ticks: int = 1  # in one unit of the axis
    warnings: tuple[Problem, ...] = ()

    @property
    def things(self) -> tuple[Thing, ...]:
        """The activities. One that never takes any time is an instant."""
        lasts = np.bincount(self.activity[self.start != self.end], minlength=len(self.activities))
        kinds = zip(self.activities, lasts, strict=True)
        return tuple(Thing(name, "event" if count else "instant") for name, count in kinds)

    def __repr__(self) -> str:
        return f"<EventLog {self.source}: {len(self.cases)} cases, {len(self.case)} occurrences>"
