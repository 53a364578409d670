"""The best paths through the sweep's states. Exact under every prior, where the states are few."""

import heapq
from collections.abc import Callable
from itertools import count as serial_numbers
from typing import Any

from whenabouts.engines.options import Options
from whenabouts.engines.timelines.skeleton import Skeleton
from whenabouts.engines.timelines.sweep import Move, State, Sweep, nodes_of
from whenabouts.engines.timelines.weighing import Ticks, level_weight, log_of
from whenabouts.model.priors import BirthDeath, Prior, Uniform

SWEEP_BUDGET = 450_000
UNIT = 2**40  # scores are logarithms in whole units, so that equal paths tie exactly

Scored = list[tuple[int, int, State]]  # each move's score, level and next state


def best_paths(skeleton: Skeleton, prior: Prior, count: int, options: Options) -> list[list[int]]:
    """Ranks of the nodes, best first. Raises `TooManyStates`."""
    sweep, chance = Sweep(skeleton), _step_chance(skeleton, prior)
    graph: dict[State, Scored] = {}
    for state, moves in sweep.explore(SWEEP_BUDGET, options):
        weighed = ((chance(state[0], move), move) for move in moves)
        graph[state] = [
            (_score(p) + _score(move.factor), move.level, move.state) for p, move in weighed if p
        ]
    # The best that can follow each state, by the number of levels to come if the prior cares.
    counted = int(not isinstance(prior, Uniform | BirthDeath))
    ahead: dict[State, dict[int, int]] = {}
    for state, scored in reversed(graph.items()):
        ahead[state] = best = {0: 0} if state[0] == sweep.everything else {}
        for score, _, following in scored:
            for levels, rest in ahead[following].items():
                best[levels + counted] = max(score + rest, best.get(levels + counted, score + rest))
    queue: list[tuple[int, int, int, State, int, Any]] = []
    serial = serial_numbers()
    for levels, rest in ahead[sweep.start].items():
        most = max(ahead[sweep.start])
        if weight := 1 if isinstance(prior, BirthDeath) else level_weight(prior, levels, most):
            heapq.heappush(
                queue, (-_score(weight) - rest, 0, next(serial), sweep.start, levels, ())
            )
    found: list[list[int]] = []
    while queue and len(found) < count:
        options.check_time()
        loss, depth, _, state, levels, path = heapq.heappop(queue)
        if state[0] == sweep.everything:
            found.append(_ranks(path, -depth, skeleton.size))
        for score, level, following in graph[state]:
            if (rest_of := ahead[following].get(levels - counted)) is not None:
                key = (loss + ahead[state][levels] - score - rest_of, depth - 1, next(serial))
                heapq.heappush(queue, (*key, following, levels - counted, (level, path)))
    return found


def _step_chance(skeleton: Skeleton, prior: Prior) -> Callable[[int, Move], Any]:
    if not isinstance(prior, BirthDeath):
        return lambda placed, move: 1
    ticks = Ticks(prior.converted(float), skeleton.spans)
    return lambda placed, move: ticks.chance(placed, move.level)


def _score(weight: Any) -> int:
    return 0 if weight == 1 else round(UNIT * log_of(weight))


def _ranks(path: Any, levels: int, size: int) -> list[int]:
    """From nested pairs, the last level outermost."""
    ranks = [0] * size
    for rank in reversed(range(levels)):
        level, path = path
        for node in nodes_of(level):
            ranks[node] = rank
    return ranks
