"""Star-mesh elimination, and the means and variances that follow from it.

Node p's links to later nodes are the entries `first[p]` to `first[p + 1]`, with `row` rising. The
last is always to the ground. Everything is kept as a difference across a link, never as a time, so
a tight link between two loosely known times keeps all its digits.
"""

from typing import Any

from whenabouts.jit import kernel


@kernel()
def eliminate(first: Any, row: Any, weight: Any, total: Any) -> None:
    """Replace each node by links between its neighbours. Nothing is ever subtracted."""
    for node in range(len(total)):
        start, end = first[node], first[node + 1]
        pivot = 0.0
        for entry in range(start, end):
            pivot += weight[entry]
        total[node] = pivot
        for entry in range(start, end - 1):
            share, across = weight[entry] / pivot, first[row[entry]]
            for later in range(entry + 1, end):
                while row[across] != row[later]:
                    across += 1
                weight[across] += share * weight[later]
                across += 1


@kernel()
def spread(first: Any, row: Any, weight: Any, total: Any, variance: Any) -> None:
    """Takahashi's recurrence: a node is a weighted mean of its neighbours, plus its own noise."""
    for node in range(len(total) - 1, -1, -1):
        start, end = first[node], first[node + 1]
        among = 0.0
        for entry in range(start, end - 1):
            across, onward = first[row[entry]], 0.0
            for later in range(entry + 1, end):
                while row[across] != row[later]:
                    across += 1
                onward += weight[later] * variance[across]
                variance[later] += weight[entry] * variance[across]
                across += 1
            variance[entry] += onward
            among += weight[entry] / total[node] * onward
        for entry in range(start, end):
            variance[entry] = (1.0 + variance[entry] - among) / total[node]


@kernel()
def settle(first: Any, weight: Any, total: Any, spoke: Any, way: Any, pull: Any) -> None:
    """Turn each link's pull, which is its weight times its value, into its fitted difference.

    A node's hub is its heaviest neighbour. `spoke` is the link from an entry's row to that hub,
    and `way` is 1 or -1 as that link points, or 0 for the hub itself. Pulls may be arrays.
    """
    for node in range(len(total)):
        start, end = first[node], first[node + 1]
        lead = pull[start] / total[node]
        for entry in range(start + 1, end):
            lead = lead + pull[entry] / total[node]
        for entry in range(start, end):
            pull[spoke[entry]] += way[entry] * (weight[entry] * lead - pull[entry])
        pull[start] = lead
    for node in range(len(total) - 1, -1, -1):
        start, end = first[node], first[node + 1]
        lead = pull[start]
        for entry in range(start, end):
            lead = lead + way[entry] * weight[entry] / total[node] * pull[spoke[entry]]
        for entry in range(start, end):
            pull[entry] = lead - way[entry] * pull[spoke[entry]]
