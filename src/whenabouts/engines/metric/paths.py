"""Each path's estimate of one difference, their fused value, and tests of whether they agree."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from whenabouts.answers.paths import Estimate, Paths, PathTest, Route
from whenabouts.answers.solution import Solution
from whenabouts.engines.metric.normal.moments import position
from whenabouts.engines.metric.normal.tails import chi2_beyond
from whenabouts.engines.metric.posterior.laws import law_of
from whenabouts.engines.metric.walks import Link, Walk, Walks
from whenabouts.engines.options import Options
from whenabouts.model.network import Edge, Gap, Network
from whenabouts.model.values import Exact

SPARE = 5  # how many times as many paths are found as are kept


class _Sum(NamedTuple):
    variance: float
    mean: Exact
    walk: Walk = ()
    sources: frozenset[int] = frozenset()  # the statements from which its error comes

    @property
    def estimate(self) -> Estimate:
        sd = math.sqrt(self.variance)
        return Estimate(position(self.mean, 0, sd), sd)


def view_paths(
    network: Network, gap: Gap, solution: Solution, limit: int, options: Options
) -> Paths:
    walks = Walks(list(_links(network)), gap.b, gap.a)
    apart = list(islice(walks.apart(), limit))
    found = dict.fromkeys([*apart, *islice(walks.every(), SPARE * limit)])
    sums = [_summed(network, walk) for walk in found]
    kept = sorted((sums[: len(apart)] + sorted(sums[len(apart) :], key=_width))[:limit], key=_width)
    independent: list[_Sum] = []
    for path in kept:
        if all(path.sources.isdisjoint(other.sources) for other in independent):
            independent.append(path)
    complete = len(found) <= limit and not walks.gave_up
    if not kept:
        return Paths(solution, complete=complete)

    def route(path: _Sum) -> Route:
        points = (gap.b, *(link.end for link in path.walk))
        quotes = tuple(network.model.statements[link.statement].quote for link in path.walk)
        names = tuple(network.point_names[point] for point in points)
        return Route(path.estimate, names, quotes, path in independent)

    def tested(paths: list[_Sum], truth: _Sum, lost: int) -> PathTest | None:
        terms = [float(p.mean - truth.mean) ** 2 / p.variance for p in paths if p.variance]
        if (df := len(terms) - lost) < 1:
            return None
        p = chi2_beyond(sum(terms), df)
        return PathTest(truth.estimate, sum(terms), df, p, p >= options.alpha)

    centre, direct = _fused(independent), next((p for p in kept if len(p.walk) == 1), None)
    stated = direct and tested([p for p in independent if p is not direct], direct, 0)
    estimated = tested(independent, centre, lost=centre.variance > 0)
    return Paths(
        solution, tuple(map(route, kept)), complete, _fused(kept).estimate, estimated, stated
    )


def _width(path: _Sum) -> float:
    return path.variance


def _links(network: Network) -> Iterator[Link]:
    """Means and variances add along a path whatever the densities are."""
    for a, b, density, statement, belief in network.measurements:
        base, law = law_of(density)
        if belief is None and law.decay > 3:
            stretch = (law.decay - 1) / (law.decay - 3) if law.decay < math.inf else 1  # Student's
            yield Link(b, a, base + Fraction(law.centre), law.width**2 * stretch, statement)
    edges = set(network.edges)
    for a, b, limit, strict, statement in dict.fromkeys(network.edges):
        if a > b and not strict and Edge(b, a, -limit, False, statement) in edges:
            yield Link(b, a, limit, 0.0, statement)


def _summed(network: Network, walk: Walk) -> _Sum:
    signed = {
        link.statement: link.sign * math.sqrt(link.variance) for link in walk if link.variance
    }
    variance, sources = sum(link.variance for link in walk), set(signed)
    for first, second, coefficient, statement in network.correlations:
        variance += 2 * coefficient * signed.get(first, 0) * signed.get(second, 0)
        sources.update([statement] if first in signed or second in signed else [])
    for sd, members, statement in network.common_errors:
        if times := sum(math.copysign(1, signed[member]) for member in members if member in signed):
            variance += (times * sd) ** 2
            sources.add(statement)
    return _Sum(variance, sum(link.mean for link in walk), walk, frozenset(sources))


def _fused(paths: list[_Sum]) -> _Sum:
    """The mean weighted by inverse variance, of paths of which the first is the surest."""
    first = paths[0]
    if not first.variance:
        return first
    weight = sum(1 / path.variance for path in paths)
    shift = sum(float(path.mean - first.mean) / path.variance for path in paths) / weight
    return _Sum(1 / weight, first.mean + Fraction(shift))
