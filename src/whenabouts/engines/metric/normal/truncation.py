"""How much hard bounds change a normal distribution."""

import math

import numpy as np

from whenabouts.engines.bounds.distances import Bounds, cycle_leaders
from whenabouts.engines.metric.normal.fit import Fit
from whenabouts.engines.metric.normal.mesh import Floats, summed
from whenabouts.engines.metric.normal.tails import SETTLED, below


def slacks(fit: Fit, bounds: Bounds) -> Floats:
    """How far the means lie inside each arc of the bounds."""
    graph, scale = bounds.graph, bounds.scale
    return fit.slack(graph.head, graph.tail, scale.split(graph.weight)[0], scale.step)


def distortion(fit: Fit, bounds: Bounds) -> float:
    """About the most that ignoring the bounds changes any probability; 1 if they are essential.

    A bound between parts that no measurement joins changes nothing, as long as the parts can
    move apart without limit. Otherwise it gives some time a distribution of its own.
    """
    graph = bounds.graph
    if not len(graph.tail):
        return 0.0
    tail, head = fit.part[graph.tail], fit.part[graph.head]
    apart = tail != head
    if np.any(cycle_leaders(graph.size, tail[apart], head[apart]) != np.arange(graph.size)):
        return 1.0
    slack, a, b = slacks(fit, bounds), graph.head, graph.tail
    near = (
        ~apart
        & (fit.node[a] != fit.node[b])
        & (slack < SETTLED * (fit.moments.sd[[a, b]].sum(axis=0)))
    )
    slack, a, b = slack[near], a[near], b[near]
    if np.any(slack <= 0):
        return 1.0
    sd = np.sqrt(fit.variances(a, b))
    cut = below(-slack / sd)
    if cut.sum() <= 2 * cut.max(initial=0):
        return float(cut.sum())
    # Many small cuts do not add up in one place: see how far they push the means together.
    push = np.exp(-((slack / sd) ** 2) / 2) / (sd * math.sqrt(2 * math.pi))
    force = summed(a, push, graph.size) - summed(b, push, graph.size)
    moved = math.sqrt(max(0, force @ fit.covariance_with_points(force[None])[0]))
    return float(min(cut.sum(), cut.max() + moved / math.sqrt(2 * math.pi)))
