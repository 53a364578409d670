"""The probability of each relation between things whose endpoints are jointly normal."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from whenabouts.engines.bounds.distances import Bounds
from whenabouts.engines.bounds.graph import Points
from whenabouts.engines.bounds.pairs import possible_relations
from whenabouts.engines.metric.normal.fit import Fit
from whenabouts.engines.metric.normal.mesh import Floats
from whenabouts.engines.metric.normal.tails import TINY, below, both_below
from whenabouts.model import relations
from whenabouts.model.formulas import ORIGIN
from whenabouts.model.network import Span

CANCELLED = 1e-6  # a difference this much surer than its ends is not left to a subtraction


def relation_chances(fit: Fit, bounds: Bounds, spans: Iterable[Span]) -> Floats:
    """Rows for a `RelationTable`. Starts and ends compare in nine ways; two of them split again."""
    spans = list(spans)
    points, places = np.unique(np.array(spans, np.int64), return_inverse=True)
    first, second = np.triu_indices(len(spans), 1)
    a, b = (places.reshape(-1, 2)[side].T for side in (first, second))
    variance = _variances(fit, points)
    compared = [_compare(fit, points, variance, a[i], b[j]) for i, j in relations.ENDPOINT_PAIRS]
    (z_starts, starts), (_, start_to_end), (_, end_to_start), (z_ends, ends) = compared

    cells = starts[:, None] * ends
    both = np.isfinite(z_starts) & np.isfinite(z_ends)
    (s, e), (t, f) = a[:, both], b[:, both]
    covariance = (variance[s, f] + variance[t, e] - variance[s, e] - variance[t, f]) / 2
    rho = covariance / np.sqrt(variance[s, t]) / np.sqrt(variance[e, f])
    beyond = both_below(z_starts[both], z_ends[both], rho) - cells[0, 0, both]
    cells[::2, ::2, both] += np.array([[1, -1], [-1, 1]])[:, :, None] * beyond
    p = np.concatenate([end_to_start[:2], cells.reshape(9, -1), start_to_end[1:]])
    p[2] -= p[0] + p[1]
    p[-3] -= p[-1] + p[-2]

    masks = possible_relations(bounds, spans)
    possible = (masks >> np.arange(len(p))[:, None]) & 1 == 1
    tied = np.array([~np.isfinite(z) for z, _ in compared])
    for index, signs in relations.endpoint_signs(False, False).items():
        # In continuous time endpoints coincide only where they must.
        possible[index] &= tied[np.equal(signs, 0)].all(axis=0) | (p[index] > 0.5)
    parts = fit.part[points[np.concatenate([a, b])]]
    known, settled = np.all(parts == parts[0], axis=0), masks & (masks - 1) == 0
    p = np.where(settled, masks >> np.arange(len(p))[:, None] & 1, np.maximum(p, TINY) * possible)
    np.minimum(p, np.nextafter(1, 0), out=p, where=np.count_nonzero(p, axis=0) > 1)
    p[:, ~known & ~settled] = np.nan
    return np.ascontiguousarray(p.T)


def _variances(fit: Fit, points: Points) -> Floats:
    """Of the difference between each two of these points."""
    covariance = fit.covariance([(point, ORIGIN) for point in points.tolist()])
    ends = covariance.diagonal() + covariance.diagonal()[:, None]
    variance, tied = ends - covariance - covariance.T, fit.node[points] == fit.node[points, None]
    i, j = np.nonzero(np.triu((variance < CANCELLED * ends) & ~tied))
    variance[i, j] = variance[j, i] = fit.variances(points[i], points[j])
    return np.where(tied, 0, variance)


def _compare(
    fit: Fit, points: Points, variance: Floats, i: Points, j: Points
) -> tuple[Floats, Floats]:
    """By how many deviations point i leads j, and its chances of being before, at and after j."""
    lead = fit.slack(points[i], points[j], np.zeros(len(i), np.int64), Fraction(1))
    with np.errstate(divide="ignore", invalid="ignore"):
        z = lead / np.sqrt(variance[i, j])
    together = np.isnan(z)
    tail = below(-np.abs(z))
    before, after = np.where(z > 0, 1 - tail, tail), np.where(z > 0, tail, 1 - tail)
    return z, np.array([np.where(together, 0, before), together, np.where(together, 0, after)])
