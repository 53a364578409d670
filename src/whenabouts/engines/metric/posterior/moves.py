"""Which variables move together, and where jumps aim."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from whenabouts.engines.metric.posterior.curves import product
from whenabouts.engines.metric.posterior.factors import Factor, Limit, Piece, Rule
from whenabouts.engines.metric.posterior.kernels import SPIKE, TABLE, WRONG_WIDTH
from whenabouts.engines.metric.posterior.target import Part, Target
from whenabouts.model.formulas import bounds_in

Group = tuple[int | Sequence[int], float]  # a subtree's root or a list, and moves in each sweep
Mark = tuple[int, int, float, float]  # a difference, a centre and a width; a slab's is negative


class Groups:
    def __init__(self, target: Target, subtrees: Sequence[Any]) -> None:
        self._target, self._subtrees, frame = target, subtrees, target.frame
        self.tied = {variable for tie in ties(target) for variable in tie[:2]}
        self._below = [0.0] * target.size  # the greatest variance along a path down from each
        for variable in reversed(range(1, target.size)):
            parent, reached = target.parents[variable], self._below[variable]
            self._below[parent] = max(self._below[parent], reached + target.widths[variable] ** 2)
        self._phases = defaultdict(list)
        for points, span, _ in frame.groups.phases:
            members = list(dict.fromkeys(frame.variable[point] for point in (*span, *points)))
            if frame.variable[span[0]] != frame.variable[span[1]]:
                self._phases[max(members[:2])].append(members)

    def shifts(self, part: Part) -> Iterator[Group]:
        """A subtree moves as often as its link matters, so that a long chain costs little."""
        for variable in part.variables:
            if variable not in self._target.sources:
                yield [variable], 1
            if len(self._subtrees[variable]) > 1:
                own = self._target.widths[variable] ** 2
                yield variable, min(1, 3 * own / (own + self._below[variable]))
        for phase in self._phases_of(part):
            if 0 not in phase:
                yield phase, 1
        errors, followers = len(self._target.frame.points), defaultdict(set)
        for piece in part.pieces:
            if isinstance(piece, Factor) and len(piece.terms) > 2 and piece.terms[0][0]:
                for error in (variable for variable, _ in piece.terms if variable >= errors):
                    followers[error].update(self._subtrees[piece.terms[0][0]].tolist())
        yield from (([error, *sorted(others)], 1) for error, others in followers.items())

    def stretches(self, part: Part) -> Iterator[Group]:
        for phase in self._phases_of(part):
            if self.tied.isdisjoint(phase) and 0 not in phase[2:]:
                yield from [(phase, 1)] * 2

    def knots(self, part: Part) -> Iterator[Group]:
        """Variables that may have to jump together."""
        for piece in part.pieces:
            if isinstance(piece, Rule):
                variables = sorted(piece.variables - {0})
                yield variables, len(variables) * (1 if self.tied.isdisjoint(variables) else 4)
            elif isinstance(piece, Factor) and _has_modes(piece):
                yield sorted(piece.variables - {0}), 1

    def _phases_of(self, part: Part) -> list[list[int]]:
        return [phase for variable in part.variables for phase in self._phases.get(variable, ())]


def places(target: Target) -> list[float]:
    """Each variable's reference time, counted from a neighbour's so that it stays small."""
    frame, found = target.frame, [0.0] * target.size
    for part in target.parts:
        own = [(v, frame.points[v]) for v in part.variables if v < len(frame.points)]
        for variable, point in own:
            found[variable] = float(frame.reference[point] - frame.reference[own[0][1]])
    return found


def nesting(parents: Sequence[int]) -> tuple[Any, list[int], list[int]]:
    """The variables with each subtree in one run, and where each run starts, and its length."""
    sizes, starts, used = [1] * len(parents), [0] * len(parents), [1] * len(parents)
    for variable in reversed(range(1, len(parents))):
        sizes[parents[variable]] += sizes[variable]
    for variable, parent in list(enumerate(parents))[1:]:
        starts[variable] = starts[parent] + used[parent]
        used[parent] += sizes[variable]
    return np.argsort(starts), starts, sizes


def floors(target: Target) -> Iterator[Limit]:
    """No candidate passes a defined variable."""
    for variable, (sign, among) in target.sources.items():
        for other, lag in among:
            ends = sorted((lag - sign * target.frame.tolerance, sign * math.inf))
            yield Limit(variable, other, *ends)


def slabs(target: Target) -> Iterator[tuple[int, int, float]]:
    for bound in target.frame.equalities.slabs:
        a, b, offset = target.frame.gap(bound.a, bound.b)
        yield a, b, float(bound.limit - offset)


def ties(target: Target) -> Iterator[Limit]:
    defined = [(v, other, lag) for v, (_, among) in target.sources.items() for other, lag in among]
    slack = 1.5 * target.frame.tolerance
    return (Limit(a, b, at - slack, at + slack) for a, b, at in (*defined, *slabs(target)))


def marks(target: Target, pieces: Iterable[Piece]) -> list[Mark]:
    """A defined variable may move with the jump, so it is nothing to aim by."""
    found = {(a, b, centre, -target.frame.tolerance) for a, b, centre in slabs(target)}
    scales = [0.0] * target.size  # about how widely each variable ranges
    for variable in range(1, target.size):
        scales[variable] = math.hypot(scales[target.parents[variable]], target.widths[variable])
    cuts = defaultdict(set)
    for piece in pieces:
        if isinstance(piece, Rule):
            for a, b, limit, _ in (bound for f in piece.outcomes for bound in bounds_in(f)):
                cuts[max(a, b), min(a, b)].add(float(limit if a > b else -limit))
        elif isinstance(piece, Factor) and piece.is_difference:
            a, b = (variable for variable, _ in sorted(piece.terms, key=lambda term: -term[1]))
            found.update((a, b, *mark) for mark in _modes(piece))
    for (a, b), limits in cuts.items():
        scale, apart = math.hypot(scales[a], scales[b]), 4 * target.frame.tolerance
        edges = sorted(limits)
        found.update((a, b, edge, scale / by) for edge in (edges[0], edges[-1]) for by in (1, 8))
        found.update((a, b, (s + e) / 2, (e - s) / 2) for s, e in pairwise(edges) if e - s > apart)
    return sorted(mark for mark in found if target.sources.keys().isdisjoint(mark[:2]))


def _has_modes(factor: Factor) -> bool:
    return factor.law.is_doubted or factor.law.is_spiked or len(factor.law.knots) > 3


def _modes(factor: Factor) -> Iterator[tuple[float, float]]:
    law = factor.law
    if law.is_doubted:
        yield law.centre, 0.3 / law.floor if law.floor else WRONG_WIDTH * law.width
    if law.is_spiked:
        yield from ((law.location, law.scale * share) for share in np.geomspace(SPIKE, 0.01, 4))
    alone = Factor(((1, 1.0), (0, -1.0)), law._replace(floor=0.0, stray=0.0))
    if law.family == TABLE and len(law.knots) > 3 and (curve := product([alone], 1, 64)):
        for low, middle, high in curve.quantile((np.arange(12) + 0.5) / 12).reshape(4, 3).tolist():
            yield middle, min(middle - low, high - middle)
    else:
        yield law.centre, min(law.width, 1e3 * law.scale)
