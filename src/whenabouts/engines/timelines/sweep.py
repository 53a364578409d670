"""Timelines as paths through states, each step placing the nodes of the next moment.

A state is the set of nodes placed so far, which says of each event whether it is unborn, living or
dead, and what remains to be decided of each formula. Sets of nodes are bit masks.
"""

import math
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from whenabouts.engines.options import Options
from whenabouts.engines.timelines.skeleton import Skeleton
from whenabouts.model.formulas import (
    FALSE,
    TRUE,
    Bound,
    Formula,
    points_in,
    substituted,
)
from whenabouts.model.priors import Chance


class Remainder(dict[int, "Remainder"]):
    """What is undecided of a formula. It maps the next moment's nodes to what is left then."""

    __slots__ = ("formula", "known", "scope", "weight")
    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__

    def __init__(
        self, formula: Formula, weight: int | None, known: dict[Formula, "Remainder"]
    ) -> None:
        self.formula, self.known = formula, known
        self.weight = weight  # its place among the weights; None for a choice
        self.scope = sum(1 << node for node in points_in(formula))

    def __missing__(self, level: int) -> "Remainder":
        left = _after(self.formula, level)
        if left not in self.known:
            self.known[left] = Remainder(left, self.weight, self.known)
        self[level] = self.known[left]
        return self[level]


State = tuple[int, tuple[Remainder, ...]]


class Move(NamedTuple):
    level: int  # the nodes placed
    state: State
    factor: Chance  # of the weights that it makes true
    made_true: int  # those weights, as a mask


class Sweep:
    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton = skeleton
        self.everything = (1 << skeleton.size) - 1
        choices = [Remainder(choice, None, {}) for choice in skeleton.choices]
        weights = [Remainder(w.formula, place, {}) for place, w in enumerate(skeleton.weights)]
        self.start: State = (0, (*choices, *weights))
        self._earlier = [[0, 0] for _ in skeleton.arcs]  # no later, and strictly earlier
        for node, arcs in enumerate(skeleton.arcs):
            for other, strict in arcs.items():
                self._earlier[other][strict] |= 1 << node
        # With the nodes below i in reach, only those below `_horizon[i]` can be next.
        sources = [node for node, earlier in enumerate(self._earlier) if not any(earlier)]
        furthest = [max(nodes, default=0) + 1 for nodes in (sources, *skeleton.arcs)]
        self._horizon = list(accumulate(furthest, max))

    def levels(self, placed: int) -> Iterator[int]:
        """The sets of nodes that the arcs allow at the next moment."""
        ready, reachable = [], placed
        for node in range((~placed & placed + 1).bit_length() - 1, len(self._earlier)):
            if node >= self._horizon[reachable.bit_length()]:
                break
            weak, strict = self._earlier[node]
            if not (placed >> node & 1 or strict & ~placed or weak & ~reachable):
                ready.append((1 << node, weak & ~placed))
                reachable |= 1 << node
        stack = [(0, 0)]
        while stack:
            level, first = stack.pop()
            for place in range(first, len(ready)):
                bit, needed = ready[place]
                if not needed & ~level:
                    yield level | bit
                    stack.append((level | bit, place + 1))

    def step(self, state: State, level: int) -> Move | None:
        """None if placing these nodes breaks a choice."""
        factor: Chance = 1
        remaining, made_true = [], 0
        for remainder in state[1]:
            if touched := level & remainder.scope:
                remainder = remainder[touched]
                if not remainder.scope:
                    if remainder.formula != TRUE:
                        if remainder.weight is None:
                            return None
                    elif remainder.weight is not None:
                        factor *= self.skeleton.weights[remainder.weight].factor
                        made_true |= 1 << remainder.weight
                    continue
            remaining.append(remainder)
        return Move(level, (state[0] | level, tuple(remaining)), factor, made_true)

    def moves(self, state: State) -> Iterator[Move]:
        return filter(None, (self.step(state, level) for level in self.levels(state[0])))

    def explore(self, budget: float, options: Options) -> Iterator[tuple[State, list[Move]]]:
        """Each reachable state with its moves, after all the states that lead to it.

        Raises `TooManyStates` once `budget` moves have been tried.
        """
        if self.skeleton.breadth() * math.log(3) > math.log(budget):
            raise TooManyStates
        waiting: list[dict[State, None]] = [{} for _ in range(self.skeleton.size + 1)]
        waiting[0][self.start] = None
        unexplored = 1
        for states in waiting:
            options.check_time()
            before = budget
            for state in states:
                levels = list(islice(self.levels(state[0]), int(budget) + 1))
                if (budget := budget - len(levels) * (1 + len(state[1]) / 16)) < 0:
                    raise TooManyStates
                moves = [move for level in levels if (move := self.step(state, level))]
                for move in moves:
                    later = waiting[move.state[0].bit_count()]
                    unexplored += move.state not in later
                    later[move.state] = None
                yield state, moves
            unexplored -= len(states)
            if states and unexplored * (before - budget) / len(states) > 8 * budget + 100:
                raise TooManyStates  # at this pace there is no hope
            states.clear()


class TooManyStates(Exception):
    """The sweep is over its budget, so another method must be used."""


def nodes_of(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def _after(formula: Formula, level: int) -> Formula:
    """The formula once these nodes are placed, together, before all of its others."""

    def decided(bound: Bound) -> Formula:
        a, b = level >> bound.a & 1, level >> bound.b & 1
        return bound if not (a or b) else TRUE if a and not (b and bound.strict) else FALSE

    return substituted(formula, decided)
