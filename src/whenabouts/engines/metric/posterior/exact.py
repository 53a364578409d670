"""Exact answers on a tree, where a difference is the sum of the independent links on its path."""

from collections.abc import Callable, Iterable

import numpy as np

from whenabouts.engines.metric.posterior.curves import Curve, placed
from whenabouts.engines.metric.posterior.forward import Forward
from whenabouts.engines.metric.posterior.laws import Floats
from whenabouts.engines.metric.posterior.target import Target
from whenabouts.model.formulas import Formula, bounds_in, holds


class Paths:
    def __init__(self, target: Target, forwards: Iterable[Forward], cells: int) -> None:
        self._parents, self._cells = target.parents, cells
        self._links = {v: c for f in forwards if not f.residue for v, c in f.links.items()}
        self._from_root: dict[int, Curve | None] = {}
        self._moments = {0: (0.0, 0.0)}  # from the root
        for variable, link in sorted(self._links.items()):
            target.frame.settled.options.check_time()
            parent = self._parents[variable]
            before = self._from_root.get(parent)
            self._from_root[variable] = before and before.plus(link, cells) if parent else link
            if known := self._moments.get(parent):
                self._moments[variable] = known[0] + link.mean, known[1] + link.variance

    def curve(self, a: int, b: int) -> Curve | None:
        """Of `x[a] - x[b]`, if it is a sum of links whose tails allow a convolution."""
        if b == 0:
            return self._from_root.get(a)
        total = None
        for link in self._between(a, b):
            if (total := total.plus(link, self._cells) if total else link) is None:
                return None
        return total

    def moments(self, a: int, b: int) -> tuple[float, float] | None:
        """The mean and variance of any sum of links, however long their tails."""
        if b == 0:
            return self._moments.get(a)
        links = self._between(a, b)
        return (sum(c.mean for c in links), sum(c.variance for c in links)) if links else None

    def _between(self, a: int, b: int) -> list[Curve]:
        """The links that add up to `x[a] - x[b]`; none unless all are independent."""
        links = []
        while a != b:  # a parent has a lower number, so the two ends meet where their paths join
            if (link := self._links.get(max(a, b))) is None:
                return []
            link, a, b = (link, self._parents[a], b) if a > b else (-link, a, self._parents[b])
            links.append(link)
        return links

    def chance(self, formula: Formula) -> float | None:
        """Of a formula that speaks of one such difference."""
        bounds = list(bounds_in(formula))
        if len({frozenset(bound[:2]) for bound in bounds}) != 1:
            return None
        a, b = sorted(bounds[0][:2], reverse=True)
        if (curve := self.curve(a, b)) is None:
            return None
        cuts = [float(bound.limit if bound.a == a else -bound.limit) for bound in bounds]
        edges = np.unique([*cuts, *curve.knots[[0, -1]]])
        true = holds(formula, placed(a, (edges[:-1] + edges[1:]) / 2))
        return float(np.diff(curve.cdf(edges)) @ true)

    def mean(self, a: int, b: int, function: Callable[[Floats], Floats]) -> float | None:
        """Of a function of `x[a] - x[b]`, which is fixed or is one link."""
        if a == b:
            return float(function(np.zeros(1))[0])
        return curve.expected(function) if (curve := self.curve(a, b)) else None
