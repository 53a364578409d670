"""Plans, where `latest` and `earliest` need no search: every time follows from earlier ones."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from whenabouts.engines.bounds.graph import Graph, graph_of
from whenabouts.engines.bounds.ranges import Extent, Extents
from whenabouts.engines.bounds.scaling import narrowed
from whenabouts.engines.bounds.schedule import Schedule
from whenabouts.model.formulas import ORIGIN
from whenabouts.model.network import Definition, Network

Step = tuple[int, int | Definition | None]  # a point and what it follows from, if anything
Links = list[dict[int, int]]  # `links[a][b]` is the most that b can lie after a


@dataclass(frozen=True, eq=False)
class Plan:
    times: Extents
    witness: Schedule
    links: Links

    def step(self, a: int, b: int) -> Extent | None:
        """The extent of `t[a] - t[b]`, if it is one of the plan's ranges, such as a duration."""
        if a not in self.links[b]:
            return None
        back, ahead = np.array([[self.links[a][b]], [self.links[b][a]]], object)
        return replace(self.times, back=back, ahead=ahead)[0]


def as_plan(network: Network) -> Plan | None:
    """The exact bounds of a consistent plan; None for any other network.

    In a plan each point is defined, or lies in a range after one other point. Every time then
    rises with every range, so the two ends of the ranges give the two ends of the times.
    """
    defining = {definition.statement for definition in network.definitions}
    if not defining or any({*choice.statements} - defining for choice in network.choices):
        return None
    graph, scale = graph_of(network.size, network.edges)
    far = 2 * graph.far
    links = _links(network, graph, defining, far)
    if any(weight + links[b][a] < 0 for a, row in enumerate(links) for b, weight in row.items()):
        return None
    if (steps := _steps(network, links)) is None:
        return None
    back, ahead, chosen = [far] * network.size, [far] * network.size, [0] * network.size
    back[ORIGIN] = ahead[ORIGIN] = 0
    for point, source in steps:
        if isinstance(source, Definition):
            pick, opposite = (max, min) if source.latest else (min, max)
            back[point] = opposite(back[other] for other in source.among)
            ahead[point] = pick(ahead[other] for other in source.among)
            chosen[point] = pick(chosen[other] for other in source.among)
        elif source is not None:
            least, most = links[point][source], links[source][point]
            back[point] = far if far in (back[source], least) else back[source] + least
            ahead[point] = far if far in (ahead[source], most) else ahead[source] + most
            chosen[point] = chosen[source] + (-least if least < far else most)
    times = Extents(narrowed(back, far), narrowed(ahead, far), far, scale)
    return Plan(times, Schedule.of(narrowed(chosen, far), graph, scale), links)


def _links(network: Network, graph: Graph, defining: set[int], far: int) -> Links:
    links: Links = [{} for _ in range(network.size)]
    weights = graph.weight[np.argsort(graph.source)].tolist()
    for (a, b, _, _, statement), weight in zip(network.edges, weights, strict=True):
        if statement not in defining:
            links[b][a] = min(weight, links[b].get(a, far))
            links[a].setdefault(b, far)
    return links


def _steps(network: Network, links: Links) -> list[Step] | None:
    """The points in an order in which each follows from those before it, if there is one."""
    users, missing = defaultdict(list), {}
    for definition in network.definitions:
        missing[definition.point] = len({*definition.among})
        for other in {*definition.among}:
            users[other].append(definition)
    if len(missing) < len(network.definitions):
        return None
    rooted = {ORIGIN, *missing}
    queue = list(rooted)
    for point in queue:
        queue += links[point].keys() - rooted
        rooted.update(links[point])
    steps: dict[int, int | Definition | None] = {}
    for root in range(network.size):
        fresh = root not in steps and (root == ORIGIN or root not in rooted)
        waiting: list[Step] = [(root, None)] if fresh else []
        for point, source in waiting:
            if point in steps or (point in missing and not isinstance(source, Definition)):
                return None
            steps[point] = source
            waiting += [(other, point) for other in links[point] if other != source]
            for definition in users[point]:
                missing[definition.point] -= 1
                if not missing[definition.point]:
                    waiting.append((definition.point, definition))
    return list(steps.items()) if len(steps) == network.size else None
