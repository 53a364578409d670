"""Modal rules in every case at once.

A step is an instant, or the stretch that follows a start or an end. Steps with one timestamp form
a tie, inside which nothing is known of the order. So each condition has two values at a step:
whether it is `sure` to hold, and whether it possibly does.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.trends.chronicles.comparisons import Flags
from whenabouts.model.event_log import EventLog
from whenabouts.model.trends.logic import Node, negated


def joined(root: Node, parts: list[Flags], size: int) -> Flags:
    stacked = np.array(parts, bool).reshape(-1, size)
    return np.asarray(stacked.all(axis=0) if root.kind == "and" else stacked.any(axis=0))


class Steps:
    def __init__(self, log: EventLog, fact: Callable[[Node, bool], Flags]) -> None:
        """`fact` gives a fact's value in each case."""
        self._log, self._fact = log, fact
        self._instant = log.start == log.end
        self._lasting = np.flatnonzero(~self._instant)
        case = np.append(log.case, log.case[self._lasting])
        time = np.append(log.start, log.end[self._lasting])
        boundary = np.append(~self._instant, np.ones(len(self._lasting), bool))
        order = np.lexsort((boundary, time, case))
        case, time, boundary = case[order], time[order], boundary[order]
        same_time = np.append(False, (case[1:] == case[:-1]) & (time[1:] == time[:-1]))
        tied = same_time & np.append(False, boundary[1:] == boundary[:-1])
        is_step = ~(tied & boundary)
        self._step_of = np.empty_like(order)  # of each row's start, then of each lasting one's end
        self._step_of[order] = np.cumsum(is_step) - 1
        self._case = case[is_step]
        self._tie = np.cumsum(~tied[is_step]) - 1
        self._heads = np.flatnonzero(~tied[is_step])  # each tie's first step
        self._last = np.append(np.diff(self._case[self._heads]) != 0, True)  # tie of its case
        self._on_boundary = np.append(same_time[is_step][self._heads][1:], False)[self._tie]

    def at_start(self, root: Node, sure: bool) -> Flags:
        """A modal condition's value in each case."""
        first = np.append(True, self._last[:-1])
        return self._from_tie(root.parts[0] if root.kind == "next" else root, sure)[first]

    def _from_tie(self, root: Node, sure: bool) -> Flags:
        """The value at the step of each tie that truly comes first."""
        if root.kind in ("and", "or"):
            return joined(root, [self._from_tie(x, sure) for x in root.parts], len(self._heads))
        if root.kind == "release":
            return ~self._from_tie(negated(root), not sure)
        if root.kind == "until":
            meanwhile, goal = (self._at_steps(part, sure) for part in root.parts)
            return self._until(meanwhile, goal, sure)
        return (self._all if sure else self._any)(self._at_steps(root, sure))

    def _at_steps(self, root: Node, sure: bool, over: bool = False) -> Flags:
        """With `over`, the value after the case's last step, when nothing holds."""
        match root.kind:
            case "and" | "or":
                parts = [self._at_steps(part, sure, over) for part in root.parts]
                return joined(root, parts, len(self._tie))
            case "fact":
                return self._fact(root, sure)[self._case]
            case _ if over:
                holds = np.full(len(self._tie), not root.positive)
                return self._at_steps(root.parts[-1], sure, True) if root.parts else holds
            case "holds" if root.positive:
                return self._holds(self._log.activities.index(root.name), sure)
            case "until":
                meanwhile, goal = (self._at_steps(part, sure) for part in root.parts)
                later = self._following(self._until(meanwhile, goal, sure), False)
                if sure:
                    return goal | (self._all(meanwhile | goal) & later)[self._tie]
                return goal | meanwhile & (self._any(goal) | later)[self._tie]
            case "next" if sure:
                now = self._at_steps(part := root.parts[0], True)
                ending = self._at_steps(part, True, True)[self._heads]
                later = self._following(self._from_tie(part, True), ending)
                return later[self._tie] & (self._count(~now)[self._tie] == ~now)
        return ~self._at_steps(negated(root), not sure)

    def _holds(self, activity: int, sure: bool) -> Flags:
        size, own = len(self._tie), self._log.activity == activity
        starts, ends = np.split(self._step_of, [len(own)])
        spans = own[self._lasting]
        opened = np.bincount(starts[self._lasting][spans], minlength=size)
        lasts = np.cumsum(opened - np.bincount(ends[spans], minlength=size)) > 0
        # An instant that ties with a start or an end may lie on either side of it.
        beyond = np.where(
            self._on_boundary, self._following(lasts[self._heads], False)[self._tie], lasts
        )
        occurs = np.zeros(size, bool)
        occurs[starts[own & self._instant]] = True
        return occurs | lasts & beyond if sure else self._any(occurs)[self._tie] | lasts | beyond

    def _until(self, meanwhile: Flags, goal: Flags, sure: bool) -> Flags:
        """From the start of each tie."""
        reached, waits = self._any(goal), self._all(meanwhile)
        if sure:
            reached &= self._all(meanwhile | goal)
        stops = np.flatnonzero(reached | ~waits | self._last)
        return np.repeat(reached[stops], np.diff(stops, prepend=-1))

    def _following(self, of_ties: Flags, ending: Flags | bool) -> Flags:
        return np.where(self._last, ending, np.roll(of_ties, -1))

    def _count(self, flags: Flags) -> NDArray[np.intp]:
        return np.bincount(self._tie[flags], minlength=len(self._heads))

    def _any(self, flags: Flags) -> Flags:
        found = np.zeros(len(self._heads), bool)
        found[self._tie[flags]] = True
        return found

    def _all(self, flags: Flags) -> Flags:
        return ~self._any(~flags)
