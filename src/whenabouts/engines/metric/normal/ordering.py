"""An order of elimination that adds few links, and the links that it adds."""

import heapq
from typing import Any

import numpy as np

from whenabouts.engines.bounds.graph import Points

STEPS_IN_PYTHON = 300_000  # past these, loading scipy and qdldl is quicker


def elimination(size: int, a: Points, b: Points) -> tuple[Points, Points, Points]:
    """Each node's turn, and all links at the end as an earlier turn and a later one."""
    small = size + 10 * len(a) < STEPS_IN_PYTHON and _by_least_degree(size, a, b)
    return small or _by_qdldl(size, a, b)


def _by_least_degree(size: int, a: Points, b: Points) -> tuple[Points, Points, Points] | None:
    neighbours: list[set[int]] = [set() for _ in range(size)]
    for x, y in zip(a.tolist(), b.tolist(), strict=True):
        neighbours[x].add(y)
        neighbours[y].add(x)
    queue = sorted((len(near), node) for node, near in enumerate(neighbours))
    turns: dict[int, int] = {}
    steps = 0
    while queue:
        degree, node = heapq.heappop(queue)
        if node in turns or degree != len(near := neighbours[node]):
            continue
        if (steps := steps + degree**2) > 4 * STEPS_IN_PYTHON:
            return None
        turns[node] = len(turns)
        for other in near:
            neighbours[other] |= near
            neighbours[other] -= {node, other}
            heapq.heappush(queue, (len(neighbours[other]), other))
    turn = np.array([turns[node] for node in range(size)], np.int64)
    later = np.array([other for near in neighbours for other in near], np.int64)
    return turn, np.repeat(turn, [len(near) for near in neighbours]), turn[later]


def _by_qdldl(size: int, a: Points, b: Points) -> tuple[Points, Points, Points]:
    """Only the pattern is taken: a library's numbers go wrong when weights differ widely."""
    import qdldl

    lower, _, order = qdldl.Solver(_laplacian(size, a, b), upper=True).factors()
    turn, nodes = np.empty(size, np.int64), np.arange(size)
    turn[order] = nodes
    return turn, np.repeat(nodes, np.diff(lower.indptr)), lower.indices.astype(np.int64)


def _laplacian(size: int, a: Points, b: Points) -> Any:
    """The upper triangle of a positive definite matrix with these links."""
    from scipy import sparse

    nodes, degree = np.arange(size), np.bincount(np.concatenate([a, b]), minlength=size)
    places = np.concatenate([np.minimum(a, b), nodes]), np.concatenate([np.maximum(a, b), nodes])
    values = np.concatenate([np.full(len(a), -1.0), degree + 1e-6])
    return sparse.csc_matrix((values, places), shape=(size, size))
