"""Bellman-Ford with subtree disassembly, on int64 arrays or on lists of Python's integers."""

from typing import Any

from whenabouts.jit import kernel


@kernel()
def relax(
    first: Any, tail: Any, head: Any, weight: Any, unreached: int, work: Any, alive: Any, label: Any
) -> list[int]:
    """Lower `label` along live arcs, which are sorted by tail, until none lowers it further.

    Returns the arcs of some negative cycles that share none, each cycle followed by -1. If there
    are any, their arcs are no longer alive and the labels mean nothing. `work` is six rows of
    zeros, one longer than `label`.
    """
    size = len(label)
    # The tree of shortest paths is a ring in preorder, through a root at `size`.
    after, before, depth = work[0], work[1], work[2]  # the depth is 0 outside the tree
    via, queue, queued = work[3], work[4], work[5]
    after[size] = before[size] = size
    cycles = [0] * 0
    taken = waiting = 0
    for point in range(size):
        if label[point] < unreached:
            _attach(point, size, after, before, depth)
            queue[waiting], queued[point] = point, True
            waiting += 1
    while waiting:
        point = queue[taken]
        taken, waiting, queued[point] = taken + 1 if taken < size else 0, waiting - 1, False
        for arc in range(first[point], first[point + 1] if depth[point] else 0):
            other, offer = head[arc], label[point] + weight[arc]
            if offer >= label[other] or not alive[arc]:
                continue
            if depth[other] and _descends(point, other, after, depth, via, tail):
                closing, top = arc, point
                while True:
                    alive[closing] = False
                    cycles.append(closing)
                    if tail[closing] == other:
                        break
                    top = tail[closing]
                    closing = via[top]
                cycles.append(-1)
                if point == other:
                    continue
                _detach(top, after, before, depth)  # so that one fault does not hide the rest
                break
            if depth[other]:
                _detach(other, after, before, depth)
            label[other], via[other] = offer, arc
            _attach(other, point, after, before, depth)
            if not queued[other]:
                place = taken + waiting
                queue[place if place <= size else place - size - 1], queued[other] = other, True
                waiting += 1
    return cycles


@kernel(inline="always")
def _attach(point: int, parent: int, after: Any, before: Any, depth: Any) -> None:
    following = after[parent]
    after[parent] = before[following] = point
    before[point], after[point], depth[point] = parent, following, depth[parent] + 1


@kernel(inline="always")
def _detach(point: int, after: Any, before: Any, depth: Any) -> None:
    """Take a subtree out: its labels are about to fall, so scanning it now would be wasted."""
    following = after[point]
    while depth[following] > depth[point]:
        depth[following] = 0
        following = after[following]
    after[before[point]], before[following], depth[point] = following, before[point], 0


@kernel(inline="always")
def _descends(point: int, ancestor: int, after: Any, depth: Any, via: Any, tail: Any) -> bool:
    """Climbs no more steps than the subtree has points, which `_detach` would pay for anyway."""
    below = after[ancestor]
    while depth[point] > depth[ancestor] and depth[below] > depth[ancestor]:
        point, below = tail[via[point]], after[below]
    return point == ancestor
