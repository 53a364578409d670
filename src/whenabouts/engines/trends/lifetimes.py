"""The hazard and density shapes of observed lifetimes, and the Weibull that fits them best."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from whenabouts.answers.trends import Change, Lifetimes, Weibull
from whenabouts.engines.trends.turns import Floats, supported_changes
from whenabouts.errors import Unusable

FEWEST_FAILURES = 3


def read_shapes(
    times: ArrayLike, failed: ArrayLike | None = None, alpha: float = 0.05
) -> Lifetimes:
    """`failed` is false where a lifetime was cut short, so that it is only a lower bound."""
    lengths = np.asarray(times, float)
    ended = np.ones(lengths.shape, bool) if failed is None else np.asarray(failed, bool)
    if lengths.ndim != 1 or ended.shape != lengths.shape:
        raise Unusable("times and failures are not two lists of one length", "Give one of each.")
    if not (np.isfinite(lengths) & (lengths >= 0)).all():
        raise Unusable("a lifetime is negative or not a number", "Give lengths from 0 up.")
    if not 0.001 <= alpha <= 0.5:
        raise Unusable(f"a level of {alpha} is out of range", "Give 0.001 to 0.5.")
    enough = len(np.unique(lengths[ended])) >= FEWEST_FAILURES
    changes = _changes(lengths, ended, alpha, at_risk=True) if enough else []
    density = None
    if ended.all() and enough:
        density = _letters(_changes(lengths, ended, alpha, at_risk=False))
    hazard, weibull = _letters(changes) if enough else "?", _weibull(lengths, ended)
    return Lifetimes(
        hazard, density, len(lengths), int(ended.sum()), alpha, tuple(changes), weibull
    )


def _letters(changes: list[Change]) -> str:
    return "".join(change.direction for change in changes) or "c"


def _changes(
    lengths: Floats, ended: NDArray[np.bool_], level: float, at_risk: bool
) -> list[Change]:
    """A cell ends at each time of failure. Its exposure is time on test, or just its width."""
    edges, counts = np.unique(lengths[ended], return_counts=True)
    if counts[0] > 1 or not edges[0]:  # times are rounded, so the first cell's width is unknown
        counts = counts[1:]
    else:
        edges = np.append(0, edges)
    if lengths.max() > edges[-1]:
        edges, counts = np.append(edges, lengths.max()), np.append(counts, 0)
    exposed = edges
    if at_risk:
        ordered = np.sort(lengths)
        gone = np.searchsorted(ordered, edges)
        exposed = np.append(0, ordered.cumsum())[gone] + (len(ordered) - gone) * edges
    return supported_changes(edges, counts.astype(float), np.diff(exposed), level)


def _weibull(lengths: Floats, ended: NDArray[np.bool_]) -> Weibull | None:
    """By maximum likelihood, with errors from the observed information."""
    if not ended.any() or not 0 < lengths[ended].min() < lengths.max():
        return None
    logs = np.log(lengths[lengths > 0] / lengths.max())
    failures, mean = int(ended.sum()), np.log(lengths[ended] / lengths.max()).mean()
    low, high = -20.0, 40.0  # of the shape's logarithm
    for _ in range(50):
        shape = np.exp(middle := (low + high) / 2)
        powers = np.exp(shape * logs)
        too_steep = powers @ logs / powers.sum() - mean > 1 / shape
        low, high = (low, middle) if too_steep else (middle, high)
    scaled = powers * failures / powers.sum()  # (time / scale) ** shape
    scale = lengths.max() * (powers.sum() / failures) ** (1 / shape)
    z = shape * logs + np.log(failures / powers.sum())
    information = [[failures + scaled @ z**2, -(scaled @ z)], [-(scaled @ z), failures]]
    errors = np.sqrt(np.diag(np.linalg.inv(information))) * (shape, scale / shape)
    return Weibull(float(shape), float(scale), *errors.tolist())
