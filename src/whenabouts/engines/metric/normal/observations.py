"""What least squares takes: normal measurements, and differences that are known exactly."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whenabouts.engines.bounds.distances import Bounds
from whenabouts.engines.bounds.graph import Points
from whenabouts.engines.bounds.scaling import column
from whenabouts.engines.metric.normal.mesh import Floats
from whenabouts.errors import Undecided
from whenabouts.model.network import Measurement, Network
from whenabouts.model.values import Exact

Tie = tuple[int, int, Exact]  # `t[a] - t[b]` is exactly this
WIDEST = 1e100  # deviations, and their inverses, whose squares floats hold with room to spare
DENSE_ENTRIES = 40_000_000


@dataclass(frozen=True, eq=False)
class Observations:
    """`t[a] - t[b]` was measured as `value`, with an error of its own that has deviation `sd`.

    The errors' whole covariance is `diag(sd²) + loadings.T @ coupling @ loadings`.
    """

    size: int  # the number of points
    a: Points
    b: Points
    values: Sequence[Exact]
    sd: Floats
    statements: Points
    loadings: Floats
    coupling: Floats

    @classmethod
    def of(cls, network: Network, normal: Sequence[Measurement]) -> "Observations":
        parameters = [measurement.density.parameters for measurement in normal]
        try:
            sd = np.array([sd.numerator / sd.denominator for _, sd in parameters], float)
        except OverflowError:
            sd = np.array([np.inf])
        if not np.all((sd > 1 / WIDEST) & (sd < WIDEST)):
            raise Undecided("A deviation lies outside 1e-100 to 1e100. Use another unit.")
        a, b, statements = (column(normal, place) for place in (0, 1, 3))
        values = [value for value, _ in parameters]
        return cls(network.size, a, b, values, sd, statements, *_shared(network, statements, sd))

    def errors(self, count: int, rng: np.random.Generator) -> Floats:
        """Draws of all the errors, one to a row."""
        noise = rng.standard_normal((count, len(self.sd)))
        basis, shape = np.linalg.qr((self.loadings / self.sd).T)
        unit = np.eye(len(shape))
        root = np.linalg.cholesky(unit + shape @ self.coupling @ shape.T)
        return (noise + noise @ basis @ (root - unit).T @ basis.T) * self.sd


def ties_of(bounds: Bounds) -> list[Tie]:
    leaders = bounds.leaders
    tied = np.flatnonzero(leaders != np.arange(len(leaders)))
    pairs = zip(tied.tolist(), leaders[tied].tolist(), strict=True)
    return [(a, b, bounds.witness[a] - bounds.witness[b]) for a, b in pairs]


def _shared(network: Network, statements: Points, sd: Floats) -> tuple[Floats, Floats]:
    """A row of loadings for each correlated measurement, and then for each common error."""
    linked = sorted({s for correlation in network.correlations for s in correlation[:2]})
    rows = {statement: row for row, statement in enumerate(linked)}
    count = len(rows) + len(network.common_errors)
    if count * (len(sd) + network.size) > DENSE_ENTRIES:
        raise Undecided(
            f"{count:,} shared errors and correlated measurements are too many for a model of "
            "this size. Split it, or state a shared error as a clock's offset."
        )
    loadings, coupling = np.zeros((count, len(sd))), np.zeros((count, count))
    for statement, row in rows.items():
        loadings[row] = sd * (statements == statement)
    for first, second, coefficient, _ in network.correlations:
        coupling[rows[first], rows[second]] = coupling[rows[second], rows[first]] = coefficient
    for row, error in enumerate(network.common_errors, start=len(rows)):
        loadings[row], coupling[row, row] = float(error.sd) * np.isin(statements, error.members), 1
    return loadings, coupling
