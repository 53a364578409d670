"""Which variables move together, and where jumps aim."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np

from whenabouts.engines.metric.posterior import kernels as k
from whenabouts.engines.metric.posterior.curves import product
from whenabouts.engines.metric.posterior.factors import Factor, Limit, Piece, Rule
from whenabouts.engines.metric.posterior.target import Part, Target
from whenabouts.model.formulas import bounds_in
from whenabouts.model.network import Gap

MOSTLY, SELDOM = 0.5, 0.15  # a share of a part's variables, and of a move's usual chance
RESEATS = 1  # of each end of a phase, in a sweep
RIVALS = 12  # candidates for one time, among which every two may trade
JUMPS_EACH = 6  # in a sweep, for each variable, however many rules speak of it

Mark = tuple[int, int, float, float]  # a difference, a centre and a width; a slab's is negative


class Move(NamedTuple):
    kind: int
    members: int | Sequence[int] = ()  # a subtree's root, or a list
    repeats: int = 1
    reach: int = 1
    chance: float = 1.0  # of being made in a sweep, until that is tuned
    least: float = 0.02  # that tuning may make of the chance
    start_lag: float = 0.0  # for a swap: the second thing's reference times less the first's
    end_lag: float = 0.0


class Planner:
    def __init__(self, target: Target, subtrees: Sequence[Any], samples: Container[int]) -> None:
        self._samples = samples
        self._target, self._subtrees, frame = target, subtrees, target.frame
        self._tied = {variable for tie in ties(target) for variable in tie[:2]}
        self._below = [0.0] * target.size  # the greatest variance along a path down from each
        for variable in reversed(range(1, target.size)):
            parent, reached = target.parents[variable], self._below[variable]
            self._below[parent] = max(self._below[parent], reached + target.widths[variable] ** 2)
        # A tight difference adds little to any time. It must mix all the same if it is asked about,
        # or if the times themselves roam over a box.
        asked = [query.target for query in frame.network.queries if query.target is not None]
        gaps = [gap for q in asked for gap in ([q] if isinstance(q, Gap) else bounds_in(q))]
        self._examined = {frame.variable[p] for gap in gaps if 0 not in gap[:2] for p in gap[:2]}
        if frame.boxed:
            self._examined.update(range(target.size))
        self._spans = {
            frame.variable[p]: span for span in frame.network.spans.values() for p in span
        }
        self._phases = defaultdict(list)
        for points, span, _ in frame.groups.phases:
            members = list(dict.fromkeys(frame.variable[point] for point in (*span, *points)))
            if frame.variable[span[0]] != frame.variable[span[1]]:
                self._phases[max(members[:2])].append(members)

    def moves(self, part: Part) -> Iterator[Move]:
        """Where samples are drawn afresh, the moves that would drag them along are seldom made."""
        held: dict[int, list[int]] = defaultdict(list)
        for start, end, *inside in self._phases_of(part):
            for bound in {start, end} - {0} - self._tied:
                held[bound] += [v for v in inside if v in self._samples]
        loose = {sample for samples in held.values() for sample in samples}
        share = SELDOM if len(loose) > MOSTLY * len(part.variables) else 1
        for move in self._usual(part):
            listed = move.members if isinstance(move.members, list) else loose
            kept = 1 if loose.isdisjoint(listed) else share
            yield move._replace(chance=kept * move.chance, least=kept * move.least)
        for bound, samples in sorted(held.items()):
            if samples:
                yield Move(k.RESEAT, [bound, *sorted({*samples})], RESEATS, least=1)

    def _usual(self, part: Part) -> Iterator[Move]:
        yield from self._shifts(part)
        for phase in self._phases_of(part):
            if self._tied.isdisjoint(phase) and 0 not in phase[2:]:
                yield Move(k.STRETCH, phase, repeats=2, least=0.5)
        size = len(part.variables)
        reaches = [2 << level for level in range((size - 1).bit_length())] if size > 2 else []
        yield from (Move(k.BLOCK, (), size + reach, reach) for reach in reaches)
        if self._tied.isdisjoint(part.variables):
            yield from (Move(k.WARP, (), size, reach) for reach in reaches)
        jumps = list(self._jumps(part))
        rules = sum(jump.repeats for jump in jumps if jump.least == 1)
        share = min(1, JUMPS_EACH * size / max(rules, 1))
        yield from (j._replace(chance=share, least=share) if j.least == 1 else j for j in jumps)
        if not self._target.sources.keys().isdisjoint(part.variables):
            yield Move(k.WALK, repeats=min(size, 60), least=1)
        if jumps:
            yield Move(k.LEAP, repeats=1 + min(8 * rules // size, 2 * rules, 40), least=1)
        yield from filter(None, (self._swap(piece, part) for piece in part.pieces))
        yield from self._handovers(part)

    def _shifts(self, part: Part) -> Iterator[Move]:
        """At first a subtree moves as often as its link matters, so a long chain costs little."""
        for variable in part.variables:
            least = 0.5 if variable in self._examined else 0.05
            if variable not in self._target.sources:
                yield Move(k.SHIFT, [variable], least=least)
            if len(self._subtrees[variable]) > 1:
                own = self._target.widths[variable] ** 2
                chance = min(1, 2 * own / (own + self._below[variable]))
                yield Move(k.SHIFT, variable, chance=chance, least=least * chance)
        yield from (Move(k.SHIFT, phase, least=0.5) for phase in self._phases_of(part))
        errors, followers = len(self._target.frame.points), defaultdict(set)
        for piece in part.pieces:
            if isinstance(piece, Factor) and len(piece.terms) > 2 and piece.terms[0][0]:
                for error in (variable for variable, _ in piece.terms if variable >= errors):
                    followers[error].update(self._subtrees[piece.terms[0][0]].tolist())
        for error, others in followers.items():
            yield Move(k.SHIFT, [error, *sorted(others)], least=0.5)

    def _jumps(self, part: Part) -> Iterator[Move]:
        for piece in part.pieces:
            knot = sorted(piece.variables - {0})
            if isinstance(piece, Rule):
                repeats = len(knot) * (2 if self._tied.isdisjoint(knot) else 4)
                yield Move(k.JUMP, knot, repeats, least=1)
            elif isinstance(piece, Factor) and piece.law.has_modes:
                yield Move(k.JUMP, knot, chance=0.3, least=0.3)

    def _swap(self, piece: Piece, part: Part) -> Move | None:
        """For a rule about two things, which may forbid them to slide past each other."""
        frame = self._target.frame
        spans = {self._spans.get(variable) for variable in piece.variables}
        if not isinstance(piece, Rule) or len(spans) != 2 or None in spans:
            return None
        a, b = sorted(filter(None, spans))
        ends = [frame.variable[point] for point in a + b]
        if {*ends[:2]} & {*ends[2:]} or any(
            v in frame.sources or v not in part.variables for v in ends
        ):
            return None
        start, end = (float(frame.gap(*pair)[2]) for pair in zip(b, a, strict=True))
        # Made in every sweep, swaps that always succeed would only go round in a circle.
        return Move(k.SWAP, ends, chance=0.5, least=0.5, start_lag=start, end_lag=end)

    def _handovers(self, part: Part) -> Iterator[Move]:
        """Two candidates trade times, so that another decides a time that is tightly known."""
        frame = self._target.frame
        for point in (frame.points[v] for v in part.variables if v in frame.sources):
            rivals = frame.equalities.rivals(frame.equalities.defined[point]).items()
            lags = {frame.variable[p]: frame.gap(p, point)[2] + lag for p, lag in rivals}
            free = [v for v in lags if v and v not in frame.sources][:RIVALS]
            for a, b in combinations(free, 2):
                chance, lag = 1 / len(free), float(lags[b] - lags[a])
                yield Move(k.SWAP, [a, a, b, b], 1, 1, chance, chance, lag, lag)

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


def _modes(factor: Factor) -> Iterator[tuple[float, float]]:
    law = factor.law
    if law.is_doubted:
        yield law.centre, 0.3 / law.floor if law.floor else k.WRONG_WIDTH * law.width
    if law.is_spiked:
        yield from ((law.location, law.scale * share) for share in np.geomspace(k.SPIKE, 0.01, 4))
    alone = Factor(((1, 1.0), (0, -1.0)), law._replace(floor=0.0, stray=0.0))
    if law.family == k.TABLE and len(law.knots) > 3 and (curve := product([alone], 1, 64)):
        for low, middle, high in curve.quantile((np.arange(12) + 0.5) / 12).reshape(4, 3).tolist():
            yield middle, min(middle - low, high - middle)
    else:
        yield law.centre, min(law.width, 1e3 * law.scale)
