"""The verdict on a network's edges, and every separate conflict among them."""

from collections import Counter

import numpy as np

from whenabouts.engines.bounds.graph import Graph, Points, graph_of
from whenabouts.engines.bounds.minimal import Minimiser
from whenabouts.engines.bounds.nearby import Neighbourhoods
from whenabouts.engines.bounds.scaling import column
from whenabouts.model.network import GIVEN, Network

Conflict = tuple[int, ...]

CYCLES_EXAMINED = 2_000  # past this many, a cycle is reported as found
ARCS_EXAMINED = 8  # of one cycle, for a shorter one or a second through the same statement
PATIENT_ROUNDS = 8  # after these, all of a conflict's statements are set aside, not just one


def is_consistent(network: Network) -> bool:
    return graph_of(network.size, network.edges)[0].potential() is not None


def find_conflicts(network: Network) -> list[Conflict]:
    """Minimal conflicts, shortest first: enough that what is left without them is consistent."""
    graph, _ = graph_of(network.size, network.edges)
    if not (cycles := graph.negative_cycles()):
        return []
    horizon = network.horizon.statement if network.horizon else None
    inquiry = _Inquiry(graph, column(network.edges, 4)[graph.source], horizon)
    rounds = 0
    while cycles:
        for cycle in sorted(cycles, key=len):
            inquiry.examine(cycle, patient=rounds < PATIENT_ROUNDS)
        cycles, rounds = graph.negative_cycles(inquiry.alive), rounds + 1
    return sorted(inquiry.found.values(), key=lambda conflict: (len(conflict), conflict))


class _Inquiry:
    """Sets aside the likeliest culprit of each conflict, so that the others come to light."""

    def __init__(self, graph: Graph, statements: Points, horizon: int | None) -> None:
        self.statements, self.horizon = statements, horizon
        self.alive = np.ones(len(statements), bool)
        self.found: dict[frozenset[int], Conflict] = {}
        self.minimiser = Minimiser(graph, statements, horizon)
        self.nearby = Neighbourhoods(graph, statements)

    def examine(self, cycle: list[int], patient: bool) -> None:
        if not self.alive[cycle].all():
            return
        thorough = len(self.found) < CYCLES_EXAMINED
        if thorough and len(cycle) > 3:
            others = (self.nearby.cycle(arc, self.alive, ()) for arc in self._some(cycle))
            cycle = min([cycle, *filter(None, others)], key=len)
        conflict = self._record(cycle)
        blamed = Counter(conflict)
        for arc in self._some(cycle) if thorough else ():
            if (statement := self.statements[arc]) in blamed:
                barred = {*conflict} - {statement}
                if other := self.nearby.cycle(arc, self.alive, barred):
                    blamed.update(s for s in self._record(other) if s in blamed)
        # What bears on many points, such as the horizon, is kept: it may expose other faults.
        width = {statement: len(self.minimiser.arcs_of(statement)) for statement in conflict}
        culprit = max(conflict, key=lambda s: (s != self.horizon, blamed[s], -width[s], s))
        for statement in {culprit} if patient else {*conflict} - {self.horizon} | {culprit}:
            self.alive[self.minimiser.arcs_of(statement)] = False

    def _some(self, cycle: list[int]) -> list[int]:
        stated = [arc for arc in cycle if self.statements[arc] != GIVEN]
        half = ARCS_EXAMINED // 2
        return stated if len(stated) <= ARCS_EXAMINED else stated[:half] + stated[-half:]

    def _record(self, cycle: list[int]) -> Conflict:
        conflict = self.minimiser.conflict(cycle)
        return self.found.setdefault(frozenset(conflict), conflict)
