"""Whether the measurements agree with each other and with the hard bounds, and which do not."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np

from whenabouts.answers.agreement import Agreement, Suspect
from whenabouts.engines.metric.hard import Hard
from whenabouts.engines.metric.normal.binding import binding
from whenabouts.engines.metric.normal.fit import Fit
from whenabouts.engines.metric.normal.moments import position
from whenabouts.engines.metric.normal.observations import Observations, ties_of
from whenabouts.engines.metric.normal.tails import chi2_beyond
from whenabouts.model.densities import Density
from whenabouts.model.network import Measurement, Network

SUSPECTS_LISTED = 1_000
RESCORINGS = 12
TANGLED = "So many measurements press against bounds that their agreement was not tested."


def agreement(hard: Hard, fit: Fit | None = None) -> tuple[Agreement | None, tuple[str, ...]]:
    """The test, and notes. `fit` is that of all the measurements, if they are normal.

    A doubted measurement has a probability of its own, and a uniform one is just two bounds.
    """
    tested = [
        m for m in hard.network.measurements if m.belief is None and m.density.family != "uniform"
    ]
    if not tested:
        return None, ()
    if fit is not None:
        fit = _within_bounds(hard, fit)
    elif all(measurement.density.family == "normal" for measurement in tested):
        fit = _within_bounds(hard, Fit(Observations.of(hard.network, tested), ties_of(hard.bounds)))
    elif (fit := _rescored(hard, tested)) and not fit.df:
        return None, ()
    return (_judged(hard.network, fit), ()) if fit else (None, (TANGLED,))


def _within_bounds(hard: Hard, fit: Fit) -> Fit | None:
    """Each bound that binds counts as an exact measurement, and so adds a degree of freedom."""
    if (pressed := binding(fit, hard.bounds, hard.options)) is None:
        return None
    return Fit(fit.seen, ties_of(hard.bounds) + pressed) if pressed else fit


def _rescored(hard: Hard, tested: list[Measurement]) -> Fit | None:
    """Each other density stands as a normal, whose width is set again until its tail is right."""
    from whenabouts.engines.metric.scores import Scores

    scores_of = cache(Scores)
    others = {i: scores_of(m.density) for i, m in enumerate(tested) if m.density.family != "normal"}
    for place, scores in others.items():
        normal = Density("normal", (scores.base + Fraction(scores.median), Fraction(scores.sd)))
        tested[place] = tested[place]._replace(density=normal)
    seen, ties = Observations.of(hard.network, tested), ties_of(hard.bounds)
    for turn in range(RESCORINGS):
        if (fit := _within_bounds(hard, Fit(seen, ties))) is None or not fit.df:
            break
        sd = seen.sd.copy()
        sd[list(others)] = [scores.sd_reaching(-fit.residual[i]) for i, scores in others.items()]
        if np.allclose(sd, seen.sd, rtol=0.01, atol=0):
            break
        seen = replace(seen, sd=np.sqrt(sd * seen.sd) if turn else sd)
    return fit


def _judged(network: Network, fit: Fit) -> Agreement:
    if not fit.df:
        return Agreement(0.0, 0, 1.0, ())
    seen, (chi2, excess, variance) = fit.seen, fit.discord()
    z, checked = excess / np.sqrt(variance), np.flatnonzero(np.isfinite(variance))
    # Measurements on one loop tie exactly; rounding must not decide their order.
    worst = checked[np.argsort(-np.abs(z[checked]).astype(np.float32), kind="stable")]
    first_clock = network.size - len(network.clocks)
    suspects = []
    for i in worst[:SUSPECTS_LISTED].tolist():
        sd = math.sqrt(max(0, variance[i] - seen.sd[i] ** 2))
        predicted = position(seen.values[i], -excess.item(i), sd or seen.sd[i])
        is_time = 0 < seen.a[i] < first_clock and not 0 < seen.b[i] < first_clock
        quote = network.model.statements[seen.statements[i]].quote
        suspects.append(Suspect(quote, z.item(i), predicted, sd, bool(is_time)))
    return Agreement(chi2, fit.df, chi2_beyond(chi2, fit.df), tuple(suspects))
