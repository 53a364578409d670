"""Every consistent timeline, one at a time."""

from collections.abc import Callable, Iterator

from whenabouts.engines.timelines.skeleton import skeleton_of
from whenabouts.engines.timelines.sweep import Move, State, Sweep, nodes_of
from whenabouts.model.network import Network

REMEMBERED_STATES = 100_000


def list_ranks(network: Network) -> Iterator[tuple[int, ...]]:
    """Each timeline that the hard statements allow, as a rank from 0 for every point."""
    if (skeleton := skeleton_of(network)) is None:
        return
    sweep = Sweep(skeleton)
    ranks = [0] * skeleton.size
    for path in paths(sweep, sweep.start, lambda state: state[0] == sweep.everything):
        for rank, move in enumerate(path):
            for node in nodes_of(move.level):
                ranks[node] = rank
        yield skeleton.point_ranks(network, ranks)


def paths(sweep: Sweep, start: State, is_goal: Callable[[State], bool]) -> Iterator[list[Move]]:
    """The moves from `start` to each first goal, depth first. The list is reused."""
    path: list[Move] = []
    if is_goal(start):
        yield path
        return
    dead_ends: set[State] = set()
    found = 0
    stack = [(sweep.moves(start), found)]
    while stack:
        moves, found_before = stack[-1]
        for move in moves:
            if move.state in dead_ends:
                continue
            path.append(move)
            if not is_goal(move.state):
                stack.append((sweep.moves(move.state), found))
                break
            found += 1
            yield path
            path.pop()
        else:
            stack.pop()
            if path:
                state = path.pop().state
                if found == found_before and len(dead_ends) < REMEMBERED_STATES:
                    dead_ends.add(state)
