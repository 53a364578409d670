"""The rises and falls of a rate that counts support.

Neighbouring runs of cells are compared, at every scale, by a likelihood ratio. The threshold is set
by simulation, so that a constant rate seldom shows any rise or fall at all.
"""

import functools
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from whenabouts.answers.trends import Change

Floats = NDArray[np.float64]
EVEN_CELLS = 20
END_CELLS = 6  # ever smaller towards either end, where a rate often turns
SIMULATIONS = 2000
SCALE_PENALTY = 0.5  # short runs are many, so each must show more


def supported_changes(
    edges: Floats, counts: Floats, exposures: Floats, level: float
) -> list[Change]:
    """The longest chain of changes that alternate. `edges` bound the cells."""
    cuts = _cuts(counts)
    if len(cuts) < 3:
        return []
    counted, exposed = (np.append(0, np.cumsum(cells))[cuts] for cells in (counts, exposures))
    first, middle, last = runs = _runs(len(cuts))
    before, after = counted[middle] - counted[first], counted[last] - counted[middle]
    evidence = _evidence(counted, exposed[:, None])[:, 0]
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = (
            after / before * (exposed[middle] - exposed[first]) / (exposed[last] - exposed[middle])
        )
    shown = np.flatnonzero(evidence > _threshold(tuple(counted), level))
    chain = _alternating(runs[:, shown], ratio[shown] > 1, evidence[shown])
    found = zip(
        edges[cuts[runs.T[shown[chain]]]].tolist(), ratio[shown[chain]].tolist(), strict=True
    )
    return [Change("di"[times > 1], start, at, end, times) for (start, at, end), times in found]


def _cuts(counts: Floats) -> NDArray[np.intp]:
    """Where to part the cells into a few dozen runs."""
    total = np.append(0, np.cumsum(counts))
    ends = np.geomspace(2, max(2, total[-1] / EVEN_CELLS), END_CELLS + 1)[:-1].round()
    marks = np.concatenate([np.linspace(0, total[-1], EVEN_CELLS + 1), ends, total[-1] - ends])
    return np.unique(np.append(np.searchsorted(total, marks), len(counts)))


@functools.cache
def _runs(cuts: int) -> NDArray[np.intp]:
    """Every three cuts, which bound two neighbouring runs."""
    return np.array(list(combinations(range(cuts), 3))).T


@functools.lru_cache(16)
def _threshold(counted: tuple[float, ...], level: float) -> float:
    """Given its count, a cell's exposure at a constant rate has a gamma distribution."""
    shapes = np.maximum(np.diff(counted, prepend=0), 1)[:, None]
    exposed = np.random.default_rng(0).gamma(shapes, size=(len(shapes), SIMULATIONS)).cumsum(axis=0)
    batches = np.split(exposed, SIMULATIONS // 10, axis=1)
    highest = [_evidence(np.array(counted), batch).max(axis=0) for batch in batches]
    return float(np.quantile(highest, 1 - level))


def _evidence(counted: Floats, exposed: Floats) -> Floats:
    """For two rates against one, by pair of runs and by column of exposures."""
    starts, ends = np.triu_indices(size := len(counted), 1)
    count, exposure = (counted[ends] - counted[starts])[:, None], exposed[ends] - exposed[starts]
    fit = np.empty((size * size, exposed.shape[1]))
    fit[starts * size + ends] = count * np.log(np.maximum(count, 1) / np.maximum(exposure, 1e-300))
    i, j, k = _runs(size)
    gain = fit.take(i * size + j, 0) + fit.take(j * size + k, 0) - fit.take(i * size + k, 0)
    shorter = np.minimum(counted[j] - counted[i], counted[k] - counted[j]).clip(1)
    penalty = SCALE_PENALTY * np.sqrt(2 * np.log(np.e * counted[-1] / shorter))
    return np.sqrt(2 * gain.clip(0)) - penalty[:, None]


def _alternating(runs: NDArray[np.intp], rising: NDArray[np.bool_], evidence: Floats) -> list[int]:
    """Each change starts from the run at which the one before it ends, or from a later one."""
    first, middle, last = runs
    size = int(last.max(initial=0)) + 1
    layers = []
    chained = own = evidence - evidence.min(initial=0) + 1  # of the best chain that ends in each
    while chained.any():
        layers.append(chained)
        best = np.zeros((2, size, size))
        np.maximum.at(best, (1 * rising, middle, last), chained)
        best = np.maximum.accumulate(np.maximum.accumulate(best, axis=1), axis=2)
        lead = best[1 - rising, first, middle]
        chained = (lead + own) * (lead > 0)
    chain: list[int] = []
    fits = np.ones(len(rising), bool)
    for layer in reversed(layers):
        chain.insert(0, run := int(np.argmax(layer * fits)))
        fits = (rising != rising[run]) & (middle <= first[run]) & (last <= middle[run])
    return chain
