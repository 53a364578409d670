"""Strongly connected components, without recursion and without the cost of loading a library."""

from collections.abc import Sequence


def strong_components(successors: Sequence[Sequence[int]]) -> tuple[list[int], int]:
    """Each node's component and how many there are. No arc leads to a lower component."""
    size = len(successors)
    entered, low, component = [0] * size, [0] * size, [-1] * size
    open_nodes: list[int] = []
    clock = found = 0
    for root in reversed(range(size)):
        if entered[root]:
            continue
        entered[root] = low[root] = clock = clock + 1
        open_nodes.append(root)
        path = [(root, iter(successors[root]))]
        while path:
            node, rest = path[-1]
            for other in rest:
                if not entered[other]:
                    entered[other] = low[other] = clock = clock + 1
                    open_nodes.append(other)
                    path.append((other, iter(successors[other])))
                    break
                if component[other] < 0 and entered[other] < low[node]:
                    low[node] = entered[other]
            else:
                path.pop()
                if low[node] == entered[node]:
                    while component[node] < 0:
                        component[open_nodes.pop()] = found
                    found += 1
                elif low[node] < low[parent := path[-1][0]]:
                    low[parent] = low[node]
    return [found - 1 - number for number in component], found
