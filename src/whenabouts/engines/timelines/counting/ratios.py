"""An estimate of a total that cannot be computed.

Constraints are left out until the total can be. They are then put back a few at a time, and draws
from each stage say by what ratio the next ones change it.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray
from rustworkx import PyGraph, minimum_spanning_edges

from whenabouts.engines.options import Options
from whenabouts.engines.timelines.counting.totals import Total, total_weight
from whenabouts.engines.timelines.sampling.draws import draw_nodes
from whenabouts.engines.timelines.skeleton import Skeleton
from whenabouts.errors import Undecided
from whenabouts.model.formulas import Bound, Formula, holds
from whenabouts.model.network import Weight
from whenabouts.model.priors import Prior

Constraint = Formula | Weight

KEPT_SHARE = 0.2  # of a stage's draws, in effect, once its constraints are applied
ERROR_PER_OPTION = 5  # the default error of 0.0025 asks for a total within about 1.25%
PILOT_DRAWS, BATCHES, MOST_STAGES = 2_000, 32, 150
DRAWN_NODES = 1e8  # over all stages
BASE_EFFORT = 0.1


def estimated_weight(skeleton: Skeleton, prior: Prior, options: Options) -> Total:
    """Raises `Undecided` if that would take too many stages, or a stage keeps no draws."""
    base, waiting, total = _computable(skeleton, prior, options)
    value, variance = total.value, total.error**2
    count = 0
    for stage in range(MOST_STAGES):
        seeded = replace(options, seed=options.seed * MOST_STAGES + stage)
        draws = draw_nodes(base, prior, PILOT_DRAWS + count, seeded)
        if not count:  # the first draws only show how many stages to expect
            stages = 1 + sum(_surprise(_factors(c, draws)) for c in waiting) / -math.log(KEPT_SHARE)
            if stages > MOST_STAGES:
                break
            wanted = stages * (1 / KEPT_SHARE - 1) / (ERROR_PER_OPTION * options.error) ** 2
            affordable = DRAWN_NODES / stages / skeleton.size
            count = BATCHES * math.ceil(max(PILOT_DRAWS, min(wanted, affordable)) / BATCHES)
            continue
        chosen = _next_constraints(waiting, draws[:, :PILOT_DRAWS])
        factors = math.prod(_factors(c, draws[:, PILOT_DRAWS:]) for c in chosen)
        ratios = np.reshape(factors, (BATCHES, -1)).mean(axis=1)
        if np.count_nonzero(ratios) < BATCHES // 2:
            break
        value *= Fraction(ratios.mean())
        variance += max(ratios.var(ddof=1) / BATCHES / ratios.mean() ** 2, 1 / count**2)
        base, waiting = _with(base, chosen), [c for c in waiting if c not in chosen]
        if not waiting:
            return Total(value, math.sqrt(variance), total.most_levels)
    raise Undecided("The statements are too tightly interwoven to count or weigh their timelines.")


def _computable(
    skeleton: Skeleton, prior: Prior, options: Options
) -> tuple[Skeleton, list[Constraint], Total]:
    """A looser skeleton, the constraints that it lacks, and its total."""
    given = [Bound(*span, 0, True) for span in skeleton.spans.values() if span[0] != span[1]]
    stated = [bound for bound in skeleton.bounds() if bound not in given]
    graph: PyGraph[int, int] = PyGraph()
    graph.add_nodes_from(range(skeleton.size))
    graph.add_edges_from([(b.a, b.b, place) for place, b in enumerate([*given, *stated])])
    in_forest = {place - len(given) for *_, place in minimum_spanning_edges(graph, float)}
    forest = [bound for place, bound in enumerate(stated) if place in in_forest]
    cycles = [bound for place, bound in enumerate(stated) if place not in in_forest]
    bare = Skeleton([{} for _ in skeleton.arcs], skeleton.spans)
    sizes = [len(forest) + len(cycles) * quarters // 4 for quarters in (4, 3, 2, 1, 0)]
    for size in dict.fromkeys([*sizes, len(forest) // 2, 0]):
        base = _with(bare, [*given, *(forest + cycles)[:size]])
        waiting = [*(forest + cycles)[size:], *skeleton.choices, *skeleton.weights]
        if waiting and (total := total_weight(base, prior, options, BASE_EFFORT)):
            return base, waiting, total
    raise Undecided("The model is too large to count or weigh its timelines.")


def _with(skeleton: Skeleton, constraints: Sequence[Constraint]) -> Skeleton:
    arcs = [dict(each) for each in skeleton.arcs]
    choices, weights = list(skeleton.choices), list(skeleton.weights)
    for constraint in constraints:
        if isinstance(constraint, Weight):
            weights.append(constraint)
        elif isinstance(constraint, Bound) and constraint.a < constraint.b:
            a, b, _, strict = constraint
            arcs[a][b] = strict or arcs[a].get(b, False)
        else:
            choices.append(constraint)
    return Skeleton(arcs, skeleton.spans, tuple(choices), tuple(weights))


def _next_constraints(
    waiting: Sequence[Constraint], draws: NDArray[np.integer]
) -> list[Constraint]:
    """The mildest, for as long as enough of the draws are kept."""
    factors = [_factors(constraint, draws) for constraint in waiting]
    chosen: list[Constraint] = []
    joint = np.ones(draws.shape[1])
    for place in sorted(range(len(waiting)), key=lambda place: _surprise(factors[place])):
        if not chosen or _surprise(joint * factors[place]) <= -math.log(KEPT_SHARE):
            chosen.append(waiting[place])
            joint *= factors[place]
    return chosen


def _factors(constraint: Constraint, draws: NDArray[np.integer]) -> NDArray[np.float64]:
    if isinstance(constraint, Weight):
        return np.where(holds(constraint.formula, draws), float(constraint.factor), 1.0)
    return holds(constraint, draws).astype(float)


def _surprise(factors: NDArray[np.float64]) -> float:
    """Minus the log of the effective share of draws that is left."""
    squares = factors @ factors
    return math.log(len(factors) * (squares / factors.sum() ** 2 if squares else 1))
