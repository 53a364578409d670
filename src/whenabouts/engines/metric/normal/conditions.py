"""The probability of a condition on jointly normal times."""

import math
from typing import cast

import numpy as np

from whenabouts.engines.metric.normal.fit import Fit
from whenabouts.engines.metric.normal.mesh import Floats
from whenabouts.engines.metric.normal.tails import below, both_below
from whenabouts.engines.options import Options
from whenabouts.model.formulas import TRUE, Bound, Formula, bounds_in, holds, substituted
from whenabouts.model.values import Exact

BATCH = 100_000


def chance(fit: Fit, formula: Formula, options: Options) -> tuple[float, float] | None:
    """With its standard error, which is 0 unless more than two differences are in doubt.

    None if it turns on a difference that nothing pins down. No bound may be between tied points.
    """
    gaps: dict[tuple[int, int], int] = {}
    for bound in bounds_in(formula):
        if fit.part[bound.a] != fit.part[bound.b]:
            return None
        gaps.setdefault(_nodes(fit, bound), len(gaps))
    if not gaps:
        return float(formula == TRUE), 0.0
    ends = {_nodes(fit, b): sorted(b[:2], key=fit.node.__getitem__) for b in bounds_in(formula)}
    covariance = fit.covariance([ends[nodes] for nodes in gaps])
    sd = np.sqrt(covariance.diagonal())

    def standardised(bound: Bound) -> Bound:
        """On numbered standard normals, with a last one that is always zero."""
        a, b, place = bound.a, bound.b, gaps[_nodes(fit, bound)]
        slack = float(bound.limit - fit.moments.reference(a, b)) - (fit.shift[a] - fit.shift[b])
        ends = (place, len(gaps)) if fit.node[a] < fit.node[b] else (len(gaps), place)
        return Bound(*ends, cast(Exact, slack / sd[place]))

    formula, correlation = substituted(formula, standardised), covariance / sd / sd[:, None]
    if len(gaps) > 2:
        return _sampled(formula, correlation, options)
    return _summed(formula, correlation), 0.0


def _nodes(fit: Fit, bound: Bound) -> tuple[int, int]:
    a, b = int(fit.node[bound.a]), int(fit.node[bound.b])
    return min(a, b), max(a, b)


def _summed(formula: Formula, correlation: Floats) -> float:
    """The limits cut the line, or the plane, into cells where the formula is true or false."""
    count = len(correlation)
    cuts = [{-math.inf, math.inf} for _ in range(count)]
    for a, b, limit, _ in bounds_in(formula):
        cuts[min(a, b)].add(float(limit if a < b else -limit))
    edges = [np.array(sorted(cut)) for cut in cuts]
    inside = [np.clip((cut[1:] + cut[:-1]) / 2, -1e300, 1e300) for cut in edges]
    if count == 1:
        (z,) = edges
        cells = np.where(inside[0] > 0, -np.diff(below(-z)), np.diff(below(z)))
    else:
        cells = np.diff(np.diff(both_below(edges[0][:, None], edges[1], correlation[0, 1]).T).T)
    true = holds(formula, [*np.meshgrid(*inside, indexing="ij"), 0.0])
    return 1.0 if true.all() else float(np.clip(cells[true].sum(), 0, 1))


def _sampled(formula: Formula, correlation: Floats, options: Options) -> tuple[float, float]:
    rng, (values, vectors) = np.random.default_rng(options.seed), np.linalg.eigh(correlation)
    root = vectors * np.sqrt(values.clip(0))
    batches = max(4, math.ceil(0.25 / options.error**2 / BATCH))
    hits = 0
    for _ in range(batches):
        options.check_time()
        hits += int(holds(formula, [*root @ rng.standard_normal((len(root), BATCH)), 0.0]).sum())
    count = batches * BATCH
    p = hits / count
    return p, math.sqrt(max(p * (1 - p), 1 / count) / count)
