"""Whether directions can be given to the variables, stretch by stretch, so that rules hold.

A state is the set of nodes still to be made true. Sets of joint directions are bit sets.
"""

import functools
from collections.abc import Iterable

from whenabouts.model.trends.logic import Node
from whenabouts.model.trends.shapes import DIRECTIONS

Owed = frozenset[tuple[Node, bool]]  # each with whether it waits for the next stretch
Ways = dict[Owed, int]  # what is owed after one step, and the joint directions that lead there
States = frozenset[Owed]
Alive = frozenset[str]
NOTHING: Owed = frozenset()


class Automaton:
    def __init__(self, variables: tuple[str, ...]) -> None:
        size = len(DIRECTIONS) ** len(variables)
        self._any = (1 << size) - 1
        self._having = {}
        for place, variable in enumerate(variables):
            run = len(DIRECTIONS) ** place
            repeats = self._any // ((1 << 3 * run) - 1)
            for digit, direction in enumerate(DIRECTIONS):
                self._having[variable, direction] = ((1 << run) - 1 << digit * run) * repeats
        self._ways = functools.cache(self._expand)
        self.through = functools.cache(self._through)

    def _through(self, states: States, alive: Alive) -> States:
        """The states after a stretch in which directions change any number of times."""
        reached = self._closure(self._stepped(states, alive, False), alive, False)
        waking = {frozenset((owed, False) for owed, _ in state) for state in reached}
        return frozenset(state for state in waking if not any(other < state for other in waking))

    def can_end(self, states: States) -> bool:
        """Whether the last stretch can settle on directions that pay what is owed for ever."""
        return any(
            self._jointly(self._ways(owed, frozenset(), True, True) for owed, _ in state)
            for state in self._closure(set(states), frozenset(), True)
        )

    def _closure(self, states: set[Owed], alive: Alive, last: bool) -> set[Owed]:
        fresh = states
        while fresh := self._stepped(fresh, alive, last) - states:
            states |= fresh
        return states

    def _stepped(self, states: Iterable[Owed], alive: Alive, last: bool) -> set[Owed]:
        return {
            after
            for state in states
            for after in self._jointly(
                self._owing(owed, True) if waits else self._ways(owed, alive, last, False)
                for owed, waits in state
            )
        }

    def _expand(self, root: Node, alive: Alive, last: bool, for_ever: bool) -> Ways:
        parts = [self._ways(part, alive, last, for_ever) for part in root.parts]
        match root.kind:
            case "holds":
                return {NOTHING: self._any} if (root.name in alive) == root.positive else {}
            case "trend":
                return {NOTHING: sum(self._having[root.name, d] for d in root.directions)}
            case "and":
                return self._jointly(parts)
            case "or":
                return _either(parts)
            case "next":
                return parts[0] if last else self._owing(root.parts[0], True)
            case _ if for_ever:
                return parts[1]
            case "until":
                return _either([parts[1], self._jointly([parts[0], self._owing(root, False)])])
        return self._jointly([parts[1], _either([parts[0], self._owing(root, False)])])

    def _owing(self, owed: Node, waits: bool) -> Ways:
        return {frozenset([(owed, waits)]): self._any}

    def _jointly(self, parts: Iterable[Ways]) -> Ways:
        ways = {NOTHING: self._any}
        for part in parts:
            ways = _either(
                {a | b: x & y} for a, x in ways.items() for b, y in part.items() if x & y
            )
        return ways


def _either(parts: Iterable[Ways]) -> Ways:
    ways: Ways = {}
    for part in parts:
        for owed, directions in part.items():
            ways[owed] = ways.get(owed, 0) | directions
    return ways
