"""One exact time for every point."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from whenabouts.engines.bounds.graph import Graph, Scale
from whenabouts.engines.bounds.scaling import Whole, scaled
from whenabouts.model.values import Exact


@dataclass(frozen=True, eq=False)
class Schedule:
    """`schedule[point]` is `steps` times `step`, plus `nudges` times `nudge`."""

    steps: Whole
    step: Fraction
    nudges: Whole
    nudge: Fraction  # what keeps strict bounds apart

    @classmethod
    def of(cls, weights: Whole, graph: Graph, scale: Scale) -> "Schedule":
        """From weights that satisfy the graph, with the roundest nudge that all arcs allow."""
        steps, nudges = scale.split(weights)
        slack = scale.split(graph.weight)[0] - (steps[graph.head] - steps[graph.tail])
        closing = nudges[graph.head] - nudges[graph.tail]
        room = int((slack[closing > 0]).min(initial=graph.far)) * scale.step
        share = room / (int(closing.max(initial=0)) + 1)
        digits = max(0, math.ceil(math.log10(share.denominator) - math.log10(share.numerator)))
        nudge = Fraction(1, 10**digits) if np.any(closing > 0) else Fraction(1)
        return cls(steps, scale.step, nudges, nudge)

    def __getitem__(self, point: int) -> Exact:
        time = scaled(int(self.steps[point]), self.step)
        return time + scaled(int(self.nudges[point]), self.nudge) if self.nudges[point] else time

    def __len__(self) -> int:
        return len(self.steps)

    def tolist(self) -> list[Exact]:
        return [self[point] for point in range(len(self))]
