"""Relations and numeric conditions in every case at once. Each must hold of every occurrence."""

import functools
import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from whenabouts.model.conditions import Condition
from whenabouts.model.event_log import EventLog
from whenabouts.model.formulas import ORIGIN, AllOf, Bound, Formula, bounds_in
from whenabouts.model.lowering.conditions import lower_condition
from whenabouts.model.lowering.draft import Draft
from whenabouts.model.lowering.points import Points
from whenabouts.model.model import Model

Flags = NDArray[np.bool_]


class Judged(NamedTuple):
    sure: Flags
    possible: Flags  # were ties parted, or the missing activities there
    absent: Flags


class Comparisons:
    def __init__(self, model: Model, log: EventLog) -> None:
        self._log = log
        points = Points(log.things)
        self._activity = {p: code for code, span in enumerate(points.spans.values()) for p in span}
        self._ends = {end for start, end in points.spans.values() if start != end}
        axis = replace(log.axis, bare_unit=model.unit or log.axis.bare_unit)
        axis = replace(axis, unit=axis.unit or model.unit)
        self._draft = Draft(model if axis.zone else replace(model, zone=None), points, axis)
        self.judged = functools.cache(self._judged)
        self._rows = functools.cache(lambda code: np.flatnonzero(log.activity == code))

    def _judged(self, condition: Condition) -> Judged:
        formula = lower_condition(self._draft, condition)
        absent = np.zeros(len(self._log.cases), bool)
        for point in {p for bound in bounds_in(formula) for p in bound[:2]} - {ORIGIN}:
            cases = self._log.case[self._rows(self._activity[point])]
            absent |= np.bincount(cases, minlength=len(absent)) == 0
        sure, possible = self._true(formula)
        return Judged(sure & ~absent, possible | absent, absent)

    def _true(self, formula: Formula) -> Any:
        """As recorded, and with a tie allowed to fall either way."""
        if not isinstance(formula, Bound):
            join = np.all if isinstance(formula, AllOf) else np.any
            parts = np.array([self._true(part) for part in formula.parts], bool)
            return join(parts.reshape(-1, 2, len(self._log.cases)), axis=0)
        a, b, limit, strict = formula
        if self._activity.get(a) == self._activity.get(b):
            gap = self._most(a, self._times(a) - self._times(b))
        else:
            gap = self._most(a, self._times(a)) + self._most(b, -self._times(b))
        ticks = limit * self._log.ticks
        recorded = gap <= (math.ceil(ticks) - 1 if strict else math.floor(ticks))
        return recorded, gap <= 0 if not limit and ORIGIN not in (a, b) and a != b else recorded

    def _times(self, point: int) -> Any:
        if point == ORIGIN:
            return 0
        times = self._log.end if point in self._ends else self._log.start
        return times[self._rows(self._activity[point])]

    def _most(self, point: int, values: Any) -> Any:
        """Each case's greatest, among the occurrences of the point's activity."""
        if point == ORIGIN:
            return values
        cases = self._log.case[self._rows(self._activity[point])]
        most = np.zeros(len(self._log.cases), values.dtype)
        most[cases] = values
        np.maximum.at(most, cases, values)
        return most
