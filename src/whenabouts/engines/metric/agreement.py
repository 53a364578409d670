"""Whether the measurements agree with each other and with the hard bounds, and which do not."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np

from whenabouts.answers.agreement import Agreement, Suspect
from whenabouts.engines.bounds.distances import Bounds
from whenabouts.engines.metric.hard import Hard
from whenabouts.engines.metric.normal.binding import binding
from whenabouts.engines.metric.normal.fit import Fit, fit_in_time
from whenabouts.engines.metric.normal.moments import position
from whenabouts.engines.metric.normal.observations import Observations, ties_of
from whenabouts.engines.metric.normal.tails import chi2_beyond
from whenabouts.engines.metric.scores import Scores
from whenabouts.engines.metric.ways import best_way
from whenabouts.engines.options import Options
from whenabouts.errors import Undecided
from whenabouts.model.densities import Density
from whenabouts.model.network import Measurement, Network

SUSPECTS_LISTED = 1_000
RESCORINGS = 12
UNFINISHED = "The alternatives are too many to try them all, so χ² may be higher than is shown."


def agreement(hard: Hard, fit: Fit | None = None) -> tuple[Agreement | None, tuple[str, ...]]:
    """The test, and notes. `fit` is that of all the measurements, if they are normal.

    A doubted measurement has a probability of its own, and a uniform one is just two bounds.
    """
    network = hard.network
    tested = [m for m in network.measurements if m.belief is None and m.density.family != "uniform"]
    if not tested:
        return None, ()
    seen, others = (fit.seen, {}) if fit else _as_normals(network, tested)

    def fitted(bounds: Bounds) -> Fit:
        ties = ties_of(bounds)
        best = _within(fit or fit_in_time(seen, ties, hard.options), bounds, hard.options)
        for turn in range(RESCORINGS if others and best.df else 0):
            sd = best.seen.sd.copy()
            sd[list(others)] = [s.sd_reaching(-best.residual[i]) for i, s in others.items()]
            if np.allclose(sd, best.seen.sd, rtol=0.01, atol=0):
                break
            rescored = replace(seen, sd=np.sqrt(sd * best.seen.sd) if turn else sd)
            best = _within(fit_in_time(rescored, ties, hard.options), bounds, hard.options)
        return best

    try:
        best, finished = best_way(hard, fitted)
    except Undecided as reason:
        hard.options.check_time()
        return None, (f"The agreement of the measurements was not tested. {reason}",)
    return _judged(network, best) if best.df or not others else None, () if finished else (
        UNFINISHED,
    )


def _as_normals(
    network: Network, tested: list[Measurement]
) -> tuple[Observations, dict[int, Scores]]:
    """Any other density stands as a normal, whose width is set again until its tail is right."""
    scores_of = cache(Scores)
    others = {i: scores_of(m.density) for i, m in enumerate(tested) if m.density.family != "normal"}
    for place, scores in others.items():
        normal = Density("normal", (scores.base + Fraction(scores.median), Fraction(scores.sd)))
        tested[place] = tested[place]._replace(density=normal)
    return Observations.of(network, tested), others


def _within(fit: Fit, bounds: Bounds, options: Options) -> Fit:
    """Each bound that binds counts as an exact measurement, and so adds a degree of freedom."""
    pressed = binding(fit, bounds, options)
    return fit_in_time(fit.seen, ties_of(bounds) + pressed, options) if pressed else fit


def _judged(network: Network, fit: Fit) -> Agreement:
    if not fit.df:
        return Agreement(0.0, 0, 1.0, ())
    seen, (excess, variance) = fit.seen, fit.discord()
    z, checked = excess / np.sqrt(variance), np.flatnonzero(np.isfinite(variance))
    # Measurements on one loop tie exactly; rounding must not decide their order.
    sizes = np.abs(z[checked]).clip(max=np.finfo(np.float32).max).astype(np.float32)
    worst = checked[np.argsort(-sizes, kind="stable")]
    first_clock = network.size - len(network.clocks)
    suspects = []
    for i in worst[:SUSPECTS_LISTED].tolist():
        sd = math.sqrt(max(0, variance[i] - seen.sd[i] ** 2))
        predicted = position(seen.values[i], -excess.item(i), sd or seen.sd[i])
        is_time = 0 < seen.a[i] < first_clock and not 0 < seen.b[i] < first_clock
        quote = network.model.statements[seen.statements[i]].quote
        suspects.append(Suspect(quote, z.item(i), predicted, sd, bool(is_time)))
    return Agreement(fit.chi2, fit.df, chi2_beyond(fit.chi2, fit.df), tuple(suspects))
