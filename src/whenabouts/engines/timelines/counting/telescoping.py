"""By what ratio more arcs change a total: the product of each one's chance, given those before."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from whenabouts.engines.options import Options
from whenabouts.engines.order.components import reachable
from whenabouts.engines.timelines.counting.annealing import OUT_OF_REACH
from whenabouts.engines.timelines.sampling.estimate import chains_for, converged
from whenabouts.engines.timelines.sampling.lanes import Lanes
from whenabouts.engines.timelines.sampling.lattice import Lattice, table
from whenabouts.engines.timelines.sampling.tallies import Tallies
from whenabouts.engines.timelines.skeleton import Skeleton
from whenabouts.errors import Undecided
from whenabouts.model.formulas import Bound, holds
from whenabouts.model.priors import Prior

WORK = 1e9  # in `Lanes.work`, for all the arcs, at the default error
PILOT_ERROR = 0.01
RARE, SURE = 0.05, 0.9  # chances that are too costly to measure, and too high to be a step
ROUGHEST = 0.2  # relative error of one chance; beyond it, the error itself is not known


def telescoped_ratio(
    skeleton: Skeleton, arcs: Sequence[Bound], prior: Prior, options: Options
) -> tuple[Fraction, float]:
    """The total with these arcs over that without, and its relative standard error."""
    aim = 5 * options.error / math.sqrt(len(arcs))
    budget = WORK * max(1, 0.0025 / options.error) ** 2
    ratio, errors, spent, waiting = Fraction(1), [], 0.0, [*reversed(arcs)]
    seeds = np.random.default_rng(options.seed)
    while waiting:
        own = replace(options, seed=int(seeds.integers(2**62)))
        lattice = Lattice(skeleton, prior)
        chains = chains_for(lattice, own, waiting[-1][:2], thin=False)
        arc = _stepping_stone(chains, waiting[-1]) or waiting.pop()
        p, error = _chance(chains, arc, aim, budget / len(arcs))
        ratio, spent = ratio * Fraction(p), spent + chains.work
        is_hopeless = spent * len(arcs) > 4 * budget * (len(arcs) - len(waiting) + 5)
        if error > ROUGHEST * p or is_hopeless:
            raise Undecided(f"{OUT_OF_REACH} A smaller --error allows more work.")
        errors.append(error / p)
        skeleton = skeleton.with_arcs([arc])
    return ratio, math.hypot(*errors)


def _stepping_stone(chains: Lanes, arc: Bound) -> Bound | None:
    """For an arc that seldom holds, the least likely of those that it implies and that do."""
    slots, lattice = chains.slots, chains.lattice
    if np.mean(holds(arc, slots)) >= RARE:
        return None
    later = _reached(lattice.above, arc.b)
    stones = []
    for a in _reached(lattice.below, arc.a):
        chances = (slots[a] + arc.strict <= slots[later]).mean(axis=1).tolist()
        stones += [(p, a, b) for p, b in zip(chances, later, strict=True) if RARE <= p < SURE]
    return arc._replace(a=min(stones)[1], b=min(stones)[2]) if stones else None


def _reached(sides: list[list[tuple[int, int]]], first: int) -> list[int]:
    """Short of the floor and the ceiling."""
    return reachable(first, lambda node: (other for other, _ in sides[node] if other < len(sides)))


def _chance(chains: Lanes, arc: Bound, aim: float, work: float) -> tuple[float, float]:
    """With its standard error, which is `aim` of the chance itself if so much work will do."""
    rows, options, before = np.array(arc[:2], np.int32), chains.options, chains.work
    tallies = Tallies([arc._replace(a=0, b=1)], table([], 4), table([], 2))
    pilot = converged(chains, rows, tallies, replace(options, error=PILOT_ERROR))
    affordable = pilot.error * math.sqrt((chains.work - before) / work)
    error = min(max(aim * pilot.chances[0], affordable, 1e-4), 0.5)
    tallies.clear()
    found = converged(chains, rows, tallies, replace(options, error=error))
    return found.chances[0], found.errors[0]
