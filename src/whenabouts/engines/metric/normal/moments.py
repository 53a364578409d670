"""The mean and deviation of every time: all that is kept of a fit once it has been used."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from whenabouts.answers.summary import Summary
from whenabouts.engines.bounds.graph import Points
from whenabouts.engines.bounds.scaling import Whole, rounded, scaled
from whenabouts.engines.metric.normal.mesh import Floats
from whenabouts.engines.metric.normal.tails import Z95
from whenabouts.model.axis import Position
from whenabouts.model.formulas import ORIGIN
from whenabouts.model.network import Gap
from whenabouts.model.values import Exact

FLOAT_REACH = 1e7  # how many deviations from zero a float still holds a mean well


@dataclass(frozen=True, eq=False)
class Moments:
    """A mean is a whole number of steps plus a small float, its `shift`, so that nothing is lost.

    `part` is the first point that each is joined to. Only times in the origin's part are known;
    in any other, the first point is pinned and only differences mean anything.
    """

    part: Points
    steps: Whole
    step: Fraction
    shift: Floats
    sd: Floats

    @cached_property
    def means(self) -> Floats:
        """As near as floats come."""
        return rounded(self.steps, self.step) + self.shift

    def reference(self, a: int, b: int) -> Exact:
        """The exact part of the mean of `t[a] - t[b]`."""
        return scaled(self.steps.item(a) - self.steps.item(b), self.step)

    def mean(self, gap: Gap, sd: float) -> Position:
        a, b, _ = gap
        if b == ORIGIN and abs(mean := self.means.item(a)) < FLOAT_REACH * sd:
            return mean
        return position(self.reference(a, b), self.shift.item(a) - self.shift.item(b), sd)

    def summary(self, gap: Gap, error: float, sd: float | None = None) -> Summary:
        """`error` is the mass that bounds cut off. A gap between two points needs its `sd`."""
        a, b, is_time = gap
        if self.part.item(a) != self.part.item(b):
            return Summary(is_time=is_time)
        mean = self.mean(gap, sd := self.sd.item(max(a, b)) if sd is None else sd)
        reach = Z95 * sd if isinstance(mean, float) else Fraction(Z95 * sd) if sd else 0
        bias = sd * error * math.sqrt(-2 * math.log(error)) if error else 0.0
        return Summary(mean, sd, mean, mean - reach, mean + reach, is_time=is_time, error=bias)


def position(reference: Exact, shift: float, sd: float) -> Position:
    """Their sum: a float, unless that would lose digits that matter beside this deviation."""
    if abs(rough := float(reference)) < FLOAT_REACH * sd:
        return rough + shift
    return reference + Fraction(shift) if shift else reference
