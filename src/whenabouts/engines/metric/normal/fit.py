"""The exact normal distribution of all times, given measurements and ties."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from whenabouts.engines.bounds.graph import Points
from whenabouts.engines.bounds.scaling import (
    Whole,
    column,
    difference,
    narrowed,
    rounded,
    whole_multiples,
)
from whenabouts.engines.metric.normal.forest import parts, spanned
from whenabouts.engines.metric.normal.mesh import Floats, Mesh
from whenabouts.engines.metric.normal.moments import Moments
from whenabouts.engines.metric.normal.observations import Observations, Tie
from whenabouts.engines.options import Options

UNCHECKED = 1e-10  # the share of a measurement's weight below which the others say nothing of it
LOOSENING = 100
AWAITED = 2_000  # points, past which an elimination can outlast a timeout


def fit_in_time(seen: Observations, ties: Sequence[Tie], options: Options) -> "Fit":
    """A `Fit` that a timeout can interrupt."""
    if options.timeout is None or seen.size <= AWAITED:
        return Fit(seen, ties)
    from whenabouts.engines.waiting import awaited

    fit = awaited(lambda: Fit(seen, ties), options)
    awaited(lambda: fit.moments, options)
    return fit


class Fit:
    """`Moments` explains `part` and `shift`. Points that are tied share a `node`."""

    def __init__(self, seen: Observations, ties: Sequence[Tie]) -> None:
        self.seen, self._ties, size, count = seen, ties, seen.size, len(seen.sd)
        gaps, self.step = whole_multiples([*(tie[2] for tie in ties), *seen.values])
        gaps = narrowed(gaps, int(np.abs(gaps).max(initial=0)) * (size + 1))
        tied = column(ties, 0), column(ties, 1)
        # The reference follows the tightest measurements, so they are left with the least to fit.
        order = np.argsort(np.concatenate([np.zeros(len(ties)), seen.sd]), kind="stable")
        a, b = np.concatenate([tied, (seen.a, seen.b)], axis=1)
        self.part, self._reference = spanned(size, a[order], b[order], gaps[order])
        leader = parts(size, *tied)
        free = (leader == np.arange(size)) & (self.part != leader)
        self.unknowns = int(free.sum())
        self.node = np.where(free, np.cumsum(free) - 1, self.unknowns)[leader]
        self.df = count - self.unknowns

        # The mesh's links are the measurements, and then each point's to the ground.
        self._weight = seen.sd**-2.0
        self._mesh = self._meshed(self.node, np.full(size, self.unknowns))
        self._stated = rounded(gaps[len(ties) :] - self._between(seen.a, seen.b), self.step)
        # Shared errors are a correction of low rank, by Woodbury's identity.
        self._echo = self._independent(seen.loadings)
        self._unexplained = self._weight * (seen.loadings - self._echo[:, :count])
        felt = np.eye(len(seen.coupling)) + seen.coupling @ self._unexplained @ seen.loadings.T
        self._gain = np.linalg.solve(felt, seen.coupling)
        (fitted,), (shared,) = self._estimate(self._stated[None])
        self.residual, self.shift = self._stated - fitted[:count], fitted[count:]
        self._score = self._weight * (self.residual - shared @ seen.loadings)
        self.chi2 = max(0.0, float(self._score @ self.residual))

    @cached_property
    def moments(self) -> Moments:
        points = slice(len(self._weight), None)
        sd = np.sqrt(self._mesh.variances[points] + self._through_gain(self._echo[:, points]))
        return Moments(self.part, self._reference, self.step, self.shift, sd)

    @cached_property
    def branch(self) -> Points:
        """For each point, a label that it shares with all that its measurements can move."""
        a, b = self.node[self.seen.a], self.node[self.seen.b]
        inner = np.maximum(a, b) < self.unknowns
        return parts(self.unknowns + 1, a[inner], b[inner])[self.node]

    def slack(self, a: Points, b: Points, limits: Whole, step: Fraction) -> Floats:
        """How far the mean of each `t[a] - t[b]` lies below its limit, which counts in steps."""
        below = difference(limits, step, self._between(a, b), self.step)
        return below - (self.shift[a] - self.shift[b])

    def variances(self, a: Points, b: Points) -> Floats:
        """Of any number of differences `t[a] - t[b]`, for the price of one more elimination."""
        count = len(self._weight)
        found = self._mesh.variances[count + a] + self._mesh.variances[count + b]
        if (joined := self.branch[a] == self.branch[b]).any():
            mesh = self._meshed(self.node[a[joined]], self.node[b[joined]])
            found[joined] = mesh.variances[count:]
        return found + self._through_gain(self._echo[:, count + a] - self._echo[:, count + b])

    def covariance(self, gaps: Sequence[Sequence[int]]) -> Floats:
        """Between each two of some differences, each given as its points (a, b)."""
        a, b, rows = column(gaps, 0), column(gaps, 1), np.arange(len(gaps))
        sums = np.zeros((len(gaps), self.seen.size))
        sums[rows, a] += 1
        sums[rows, b] -= 1
        sums[self.node[a] == self.node[b]] = 0
        with_points = self.covariance_with_points(sums)
        return with_points[:, a] - with_points[:, b]

    def covariance_with_points(self, sums: Floats) -> Floats:
        """Between every point and each weighted sum of points, given as a row of weights."""
        count = len(self._weight)
        own, echo = self._mesh.settled(np.pad(sums, ((0, 0), (count, 0)))), self._echo[:, count:]
        return own[:, count:] + sums @ echo.T @ self._gain @ echo

    def draws(self, count: int, rng: np.random.Generator) -> Floats:
        """Independent draws of `shift`, one to a row: refits with fresh errors added."""
        return self.shift + self._estimate(self.seen.errors(count, rng))[0][:, len(self._weight) :]

    def discord(self) -> tuple[Floats, Floats]:
        """Each measurement's excess over what the others predict, and that excess's variance.

        The variance is infinite where they predict nothing.
        """
        seen, weight, count = self.seen, self._weight, len(self._weight)
        checked = weight * (1 - weight * self._mesh.variances[:count])
        checked -= self._through_gain(self._unexplained)
        variance, is_checked = np.full(count, np.inf), checked > UNCHECKED * weight
        np.divide(1, checked, out=variance, where=is_checked)
        excess = self._score * np.where(is_checked, variance, 0)
        # The check on a very tight measurement is lost in rounding, but shows in a looser copy.
        widest = np.sum(seen.sd**2) + np.sum(seen.loadings**2)
        if (lost := ~is_checked & (seen.sd**2 < 2 * UNCHECKED * widest)).any():
            sd = np.where(lost, seen.sd * LOOSENING, seen.sd)
            again, wider = Fit(replace(seen, sd=sd), self._ties).discord()
            excess[lost], variance[lost] = again[lost], (wider - sd**2 + seen.sd**2)[lost]
        return excess, variance

    def _estimate(self, values: Floats) -> tuple[Floats, Floats]:
        """For each row of measured values: every link's fit, and the shared errors' sizes."""
        fitted = self._independent(values)
        left = self._weight * (values - fitted[:, : len(self._weight)])
        shared = left @ self.seen.loadings.T @ self._gain
        return fitted - shared @ self._echo, shared

    def _independent(self, values: Floats) -> Floats:
        return self._mesh.settled(np.pad(values * self._weight, ((0, 0), (0, self.seen.size))))

    def _through_gain(self, columns: Floats) -> Floats:
        return np.sum(columns * (self._gain @ columns), axis=0)

    def _between(self, a: Points, b: Points) -> Whole:
        return self._reference[a] - self._reference[b]

    def _meshed(self, a: Points, b: Points) -> Mesh:
        """The measurements, and these weightless links between nodes."""
        ends = np.concatenate([self.node[[self.seen.a, self.seen.b]], (a, b)], axis=1)
        return Mesh(self.unknowns, ends[0], ends[1], np.pad(self._weight, (0, len(a))))
