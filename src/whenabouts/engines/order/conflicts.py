"""Minimal conflicts in a conjunction of <, <= and =: short cycles through a strict edge."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Sequence

from whenabouts.engines.order.closure import close
from whenabouts.engines.order.components import strong_components
from whenabouts.model.network import GIVEN, Edge, Network

SEARCH_BUDGET = 200_000  # edges visited in one tangle before known conflicts are set aside


def is_consistent(network: Network) -> bool:
    return close(network.size, network.edges) is not None


def find_conflicts(network: Network, suspect: int | None = None) -> list[tuple[int, ...]]:
    """A shortest conflict through each statement that is in one, shortest first.

    A large tangle gets fewer: enough that what is left without them is consistent. Given a
    `suspect` that is in them all, only those through it are sought.
    """
    tangles = _tangles(network.edges)
    if not tangles:
        return []
    minimiser = _Minimiser(network, [edge for tangle in tangles for edge in tangle])
    cycles: dict[frozenset[int], tuple[int, ...]] = {}
    while tangles:
        tangle = tangles.pop()
        leaving = defaultdict(list)
        for edge in tangle:
            leaving[edge.a].append(edge)
        stated = [edge for edge in reversed(tangle) if edge.statement != GIVEN]
        stated = [edge for edge in stated if suspect in (None, edge.statement)]
        seeds = stated[: 1 + SEARCH_BUDGET // len(tangle)]
        blamed: set[int] = set()
        for seed in seeds:
            cycle = _shortest_cycle(seed, leaving)
            if (key := frozenset(cycle)) not in cycles:
                cycles[key] = minimiser.shrunk(cycle)
            blamed.update(cycles[key])
        if len(seeds) < len(stated):
            tangles += _tangles([edge for edge in tangle if edge.statement not in blamed])
    distinct = {frozenset(conflict): conflict for conflict in cycles.values()}
    return sorted(distinct.values(), key=lambda conflict: (len(conflict), conflict))


def minimised(
    statements: Iterable[int], contradictory: Callable[[list[int]], bool]
) -> tuple[int, ...]:
    """Drop statements, one at a time, for as long as the rest stay contradictory."""
    kept = list(statements)
    for candidate in kept[::-1]:
        rest = [statement for statement in kept if statement != candidate]
        if contradictory(rest):
            kept = rest
    return tuple(kept)


def _tangles(edges: Sequence[Edge]) -> list[list[Edge]]:
    """The edges inside each strong component that has a strict one."""
    number: dict[int, int] = {}
    arcs = [
        (number.setdefault(edge.a, len(number)), number.setdefault(edge.b, len(number)))
        for edge in edges
    ]
    successors: list[list[int]] = [[] for _ in number]
    for a, b in arcs:
        successors[a].append(b)
    component, _ = strong_components(successors)
    inside = defaultdict(list)
    for edge, (a, b) in zip(edges, arcs, strict=True):
        if component[a] == component[b]:
            inside[component[a]].append(edge)
    return [found for found in inside.values() if any(edge.strict for edge in found)]


def _shortest_cycle(seed: Edge, leaving: dict[int, list[Edge]]) -> list[int]:
    """The statements along a cheapest strict cycle through `seed`, starting from the first said."""
    goal = (seed.a, True)
    reached: dict[tuple[int, bool], tuple[tuple[int, bool] | None, int]] = {}
    queue: deque[tuple[tuple[int, bool], tuple[int, bool] | None, int]] = deque()
    queue.append(((seed.b, seed.strict), None, seed.statement))
    while goal not in reached:
        state, previous, statement = queue.popleft()
        if state in reached:
            continue
        reached[state] = (previous, statement)
        for edge in leaving[state[0]]:
            free = edge.statement in (GIVEN, statement, seed.statement)
            step = ((edge.b, state[1] or edge.strict), state, edge.statement)
            (queue.appendleft if free else queue.append)(step)
    backwards = []
    at: tuple[int, bool] | None = goal
    while at is not None:
        at, statement = reached[at]
        backwards.append(statement)
    cycle = [statement for statement in dict.fromkeys(backwards[::-1]) if statement != GIVEN]
    first = cycle.index(min(cycle))
    return cycle[first:] + cycle[:first]


class _Minimiser:
    """Shrinks a cycle's statements to a minimal conflict, looking only at their own edges."""

    def __init__(self, network: Network, edges: list[Edge]) -> None:
        self.span_of = {point: span for span in network.spans.values() for point in span}
        self.edges_of = defaultdict(list)
        for edge in edges:
            self.edges_of[edge.statement].append(edge)

    def shrunk(self, cycle: list[int]) -> tuple[int, ...]:
        return tuple(cycle) if self._is_ring(cycle) else minimised(cycle, self._contradictory)

    def _spans(self, statement: int) -> set[tuple[int, int]]:
        return {self.span_of[point] for edge in self.edges_of[statement] for point in edge[:2]}

    def _contradictory(self, statements: list[int]) -> bool:
        edges = [edge for statement in statements for edge in self.edges_of[statement]]
        spans = set().union(*map(self._spans, statements))
        return bool(_tangles(edges + [Edge(a, b, 0, True, GIVEN) for a, b in spans if a != b]))

    def _is_ring(self, cycle: list[int]) -> bool:
        """A ring of sound two-thing statements is minimal: any path of them can be laid out."""
        joined = [self._spans(statement) for statement in cycle]
        mentions = Counter(span for spans in joined for span in spans)
        return (
            all(len(spans) == 2 for spans in joined)
            and set(mentions.values()) == {2}
            and not any(self._contradictory([statement]) for statement in cycle)
        )
