"""A network with no numbers, cut down to what tells its timelines apart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from whenabouts.engines.order.closure import Order, close
from whenabouts.engines.order.components import strong_components
from whenabouts.model.formulas import (
    FALSE,
    TRUE,
    AllOf,
    Bound,
    Formula,
    all_of,
    any_of,
    bounds_in,
)
from whenabouts.model.network import Network, Span, Weight


@dataclass(frozen=True, slots=True)
class Skeleton:
    """Points that must coincide are one node, and nodes are numbered so that arcs go upwards."""

    arcs: Sequence[Mapping[int, bool]]  # each node's next later ones, and whether strictly
    spans: Mapping[str, Span]
    choices: tuple[Formula, ...] = ()
    weights: tuple[Weight, ...] = ()  # without those that treat every timeline alike

    def __hash__(self) -> int:
        return hash((tuple(self.bounds()), self.choices))

    @property
    def size(self) -> int:
        return len(self.arcs)

    def bounds(self) -> list[Bound]:
        return [Bound(a, b, 0, s) for a, arcs in enumerate(self.arcs) for b, s in arcs.items()]

    def breadth(self) -> int:
        """The size of a large set of nodes among which the arcs set no order."""
        depth = [0] * self.size
        for a, b, *_ in self.bounds():
            depth[b] = max(depth[b], depth[a] + 1)
        return max(Counter(depth).values(), default=0)

    def point_ranks(self, network: Network, ranks: Sequence[int]) -> tuple[int, ...]:
        """Ranks of nodes as ranks of the network's points. The origin gets 0."""
        found = [0] * network.size
        for name, (start, end) in self.spans.items():
            first, last = network.spans[name]
            found[first], found[last] = ranks[start], ranks[end]
        return tuple(found)

    def node_ranks(self, network: Network, times: Sequence[int]) -> list[int]:
        """The reverse of `point_ranks`."""
        found = [0] * self.size
        for name, (start, end) in self.spans.items():
            found[start], found[end] = (times[point] for point in network.spans[name])
        return found

    def part_numbers(self) -> list[int]:
        """Each node's connected component."""
        links = [list(arcs) for arcs in self.arcs]
        for formula in (*self.choices, *(weight.formula for weight in self.weights)):
            first, *others = nodes_in(formula)
            links[first] += others
        for node, others in enumerate([list(others) for others in links]):
            for other in others:
                links[other].append(node)
        return strong_components(links)[0]

    def parts(self) -> list[Skeleton]:
        """The connected components, which do not constrain each other."""
        part_of = self.part_numbers()
        count = max(part_of, default=-1) + 1
        parts: list[tuple[Any, ...]] = [([], {}, [], []) for _ in range(count)]
        sizes, local = [0] * count, []
        for part in part_of:
            local.append(sizes[part])
            sizes[part] += 1
        for part, arcs in zip(part_of, self.arcs, strict=True):
            parts[part][0].append({local[other]: strict for other, strict in arcs.items()})
        for name, (start, end) in self.spans.items():
            parts[part_of[start]][1][name] = (local[start], local[end])
        for choice in self.choices:
            parts[part_of[nodes_in(choice)[0]]][2].append(renumbered(choice, local))
        for formula, factor in self.weights:
            weight = Weight(renumbered(formula, local), factor)
            parts[part_of[nodes_in(formula)[0]]][3].append(weight)
        return [Skeleton(a, s, tuple(c), tuple(w)) for a, s, c, w in parts]


def skeleton_of(network: Network, weights: Iterable[Weight] = ()) -> Skeleton | None:
    """None if the statements plainly conflict."""
    order = close(network.size, network.edges)
    if order is None:
        return None
    used = sorted({order.group[point] for span in network.spans.values() for point in span})
    number = {group: place for place, group in enumerate(used)}
    node = [number.get(group, -1) for group in order.group]
    # Clauses over the same two things are followed as one formula, which has fewer states.
    owner = {node[point]: span for span in network.spans.values() for point in span}
    clauses: dict[frozenset[Span], list[Formula]] = {}
    for choice in network.choices:
        formula = renumbered(unsettled(choice.formula, order), node)
        if formula == FALSE:
            return None
        if formula != TRUE:
            clauses.setdefault(frozenset(map(owner.__getitem__, nodes_in(formula))), []).append(
                formula
            )
    open_weights = [(unsettled(formula, order), factor) for formula, factor in weights]
    return Skeleton(
        [{number[other]: strict for other, strict in order.covers[g].items()} for g in used],
        {name: (node[start], node[end]) for name, (start, end) in network.spans.items()},
        tuple(map(all_of, clauses.values())),
        tuple(Weight(renumbered(f, node), w) for f, w in open_weights if f not in (TRUE, FALSE)),
    )


def nodes_in(formula: Formula) -> list[int]:
    return sorted({node for bound in bounds_in(formula) for node in bound[:2]})


def renumbered(formula: Formula, number: Sequence[int] | Mapping[int, int]) -> Formula:
    if isinstance(formula, Bound):
        return formula._replace(a=number[formula.a], b=number[formula.b])
    return type(formula)(tuple(renumbered(part, number) for part in formula.parts))


def unsettled(formula: Formula, order: Order) -> Formula:
    if isinstance(formula, Bound):
        settled = order.settles(formula)
        return formula if settled is None else TRUE if settled else FALSE
    join = all_of if isinstance(formula, AllOf) else any_of
    return join(unsettled(part, order) for part in formula.parts)
