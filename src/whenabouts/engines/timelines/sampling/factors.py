"""Choices and weights as programs that count a formula's faults, and the moves they call for."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.order.components import linked_groups
from whenabouts.engines.timelines.sampling.lattice import Table, table
from whenabouts.engines.timelines.sampling.lookups import Priced, faults, lookups_of
from whenabouts.engines.timelines.sampling.moves import Move, together
from whenabouts.engines.timelines.sampling.shifts import (
    ALL,
    ALL_OF_ROW,
    ANY,
    ANY_OF_ROW,
    FIRST,
)
from whenabouts.engines.timelines.skeleton import Skeleton
from whenabouts.engines.timelines.weighing import log_of
from whenabouts.model.formulas import (
    AllOf,
    Bound,
    Formula,
    conjuncts,
    negation,
    points_in,
)
from whenabouts.model.relations import NAMES


class Factors(NamedTuple):
    """First the lookups; then programs, which count one formula's faults each."""

    ends: Table  # of each lookup's two things
    tables: NDArray[np.float32]  # each lookup's costs
    steps: Table  # how to join, into which row, and a bound: earlier node, later node, least gap
    bounds: NDArray[np.int32]  # where each factor's steps begin
    prices: NDArray[np.float32]  # of breaking it, and the share of that for one fault when blunt
    depth: int


def priced(skeleton: Skeleton) -> Priced:
    logs = [(formula, log_of(factor)) for formula, factor in skeleton.weights if factor != 1]
    soft = [(formula if log > 0 else negation(formula), abs(log)) for formula, log in logs if log]
    return [*((choice, 0.0) for choice in skeleton.choices), *soft]


def programs(skeleton: Skeleton, formulas: Priced) -> tuple[Factors, list[set[int]]]:
    """The factors, and those that each node bears on."""
    lookups, others = lookups_of(skeleton, formulas)
    steps: list[tuple[int, ...]] = []
    bounds = [0] * (1 + len(lookups))
    for formula, _ in others:
        steps += _steps(formula, 0)
        bounds.append(len(steps))
    groups = [*(lookup.formulas for lookup in lookups), *([each] for each in others)]
    factors_at: list[set[int]] = [set() for _ in range(skeleton.size)]
    for index, group in enumerate(groups):
        for node in {node for formula, _ in group for node in points_in(formula)}:
            factors_at[node].add(index)
    factors = Factors(
        table((lookup.a + lookup.b for lookup in lookups), 4),
        np.array([lookup.costs() for lookup in lookups], np.float32).reshape(-1, 2, len(NAMES)),
        table(steps, 5),
        np.array(bounds, np.int32),
        np.array([(price, 1 / faults(formula)) for (formula, price), *_ in groups], np.float32),
        2 + max((step[1] for step in steps), default=0),
    )
    return factors, factors_at


def moves_for(skeleton: Skeleton, formulas: Priced, clinging: bool) -> Iterator[Move]:
    """Single nodes and things, and moves that make, break and carry the ties that are favoured.

    If things are `clinging`, as short events are on a long axis, a formula's things move as one.
    """
    things: dict[int, list[int]] = {}
    for span in skeleton.spans.values():
        for node in span:
            things.setdefault(node, []).extend(span)
    pairs = [pair for formula, _ in formulas for tied in _ties(formula, skeleton) for pair in tied]
    for group in linked_groups(pairs):
        knot = [node for place in group for node in pairs[place]]
        yield together(knot)
        yield together(end for node in knot for end in things[node])
    for formula, _ in formulas:
        nodes = points_in(formula)
        for node in nodes:
            yield together([node])
            yield together(things[node])
        ties = list(_ties(formula, skeleton))
        for tied in ties:
            yield from (together(pair) for pair in tied)
            for snap in (tied, tuple(pair[::-1] for pair in tied)):
                movers = {node for node, _ in snap}
                if len(movers) == len(snap) and movers.isdisjoint(to for _, to in snap):
                    yield snap
        if ties or clinging:
            yield together(end for node in nodes for end in things[node])


def _ties(formula: Formula, skeleton: Skeleton) -> Iterator[Move]:
    """For each conjunction in the formula, the pairs of nodes that it makes equal."""
    weak = {p[:2] for p in conjuncts(formula) if isinstance(p, Bound) and not p.strict}
    tied = [(a, b) for a, b in weak if a > b and ((b, a) in weak or _may_meet(skeleton, b, a))]
    if tied:
        yield tuple(sorted(tied))
    for part in () if isinstance(formula, Bound) else formula.parts:
        yield from _ties(part, skeleton)


def _may_meet(skeleton: Skeleton, earlier: int, later: int) -> bool:
    """Whether weak arcs lead from one to the other, so that half of a tie is already stated."""
    reached = [earlier]
    for node in reached:
        arcs = skeleton.arcs[node].items()
        reached += [n for n, strict in arcs if not (strict or n > later or n in reached)]
    return later in reached


def _steps(formula: Formula, depth: int) -> Iterator[tuple[int, ...]]:
    every = isinstance(formula, AllOf)
    for place, part in enumerate((formula,) if isinstance(formula, Bound) else formula.parts):
        if isinstance(part, Bound):
            yield (ALL if every else ANY) if place else FIRST, depth, part.a, part.b, part.strict
        else:
            yield from _steps(part, depth + bool(place))
            if place:
                yield ALL_OF_ROW if every else ANY_OF_ROW, depth, 0, 0, 0
