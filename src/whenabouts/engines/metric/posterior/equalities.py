"""Equalities that hold only sometimes: `latest` and `earliest`, and those inside formulas."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from whenabouts.engines.metric.posterior.tree import Extreme
from whenabouts.engines.metric.settled import Settled
from whenabouts.model.formulas import ORIGIN, TRUE, Bound, Formula, bounds_in, negation


class Equalities:
    """A point is `defined` by its candidates where it can be. Any other equality is a thin slab.

    Points here are leaders. A definition that cannot be used so is among the `choices` instead.
    """

    def __init__(self, settled: Settled, soft: Sequence[Formula]) -> None:
        self.choices = list(settled.choices)
        self.defined: dict[int, Extreme] = {}
        as_choice = {}
        for definition, choice in zip(settled.network.definitions, settled.reached, strict=True):
            if choice == TRUE:
                continue
            point, lag = settled.leader[definition.point], settled.offset[definition.point]
            if point == ORIGIN or point in self.defined:
                self.choices.append(choice)
                continue
            others = [other for other in definition.among if settled.leader[other] != point]
            among = tuple((settled.leader[p], settled.offset[p] - lag) for p in others)
            self.defined[point] = Extreme(1 if definition.latest else -1, among)
            as_choice[point] = choice
        while True:
            self.slabs = _slabs(settled, [*self.choices, *soft, *map(negation, soft)])
            unusable = {p for slab in self.slabs for p in slab[:2] if p in self.defined}
            if not (unusable := unusable or self._circular()):
                break
            for point in sorted(unusable):
                del self.defined[point]
                self.choices.append(as_choice[point])

    def _circular(self) -> set[int]:
        needs = {point: [p for p, _ in extreme.among] for point, extreme in self.defined.items()}
        try:
            TopologicalSorter(needs).prepare()
        except CycleError as cycle:
            return set(cycle.args[1])
        return set()


def _slabs(settled: Settled, formulas: Sequence[Formula]) -> list[Bound]:
    """Where a bound in a formula meets its opposite. Each is listed one way round."""
    closed = {settled.between_leaders(b) for f in formulas for b in bounds_in(f) if not b.strict}
    if not closed:
        return []
    every = closed | set(map(settled.between_leaders, settled.edges))
    met = (
        max(bound, opposite)
        for bound in closed
        if (opposite := Bound(bound.b, bound.a, -bound.limit)) in every
    )
    return sorted(set(met))
