"""Whether the measurements agree with each other and with the hard bounds, and which do not."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import chain, islice, product

import numpy as np

from whenabouts.answers.agreement import Agreement, Suspect
from whenabouts.engines.bounds.distances import Bounds
from whenabouts.engines.metric.hard import Hard
from whenabouts.engines.metric.normal.binding import binding
from whenabouts.engines.metric.normal.fit import Fit
from whenabouts.engines.metric.normal.moments import position
from whenabouts.engines.metric.normal.observations import Observations, ties_of
from whenabouts.engines.metric.normal.tails import chi2_beyond
from whenabouts.engines.metric.posterior.settled import reaching
from whenabouts.engines.metric.scores import Scores
from whenabouts.engines.options import Options
from whenabouts.errors import Undecided
from whenabouts.model.densities import Density
from whenabouts.model.formulas import AnyOf, Bound, Formula, all_of
from whenabouts.model.network import Measurement, Network

SUSPECTS_LISTED = 1_000
RESCORINGS = 12
CASES = 64  # more alternatives than this are left out, which can only lower χ²


def agreement(hard: Hard, fit: Fit | None = None) -> tuple[Agreement | None, tuple[str, ...]]:
    """The test, and notes. `fit` is that of all the measurements, if they are normal.

    A doubted measurement has a probability of its own, and a uniform one is just two bounds.
    """
    network = hard.network
    tested = [m for m in network.measurements if m.belief is None and m.density.family != "uniform"]
    if not tested:
        return None, ()
    seen, others = (fit.seen, {}) if fit else _as_normals(network, tested)

    def judged(bounds: Bounds) -> Agreement:
        ties = ties_of(bounds)
        best = _within(fit or Fit(seen, ties), bounds, hard.options)
        for turn in range(RESCORINGS if others and best.df else 0):
            sd = best.seen.sd.copy()
            sd[list(others)] = [s.sd_reaching(-best.residual[i]) for i, s in others.items()]
            if np.allclose(sd, best.seen.sd, rtol=0.01, atol=0):
                break
            rescored = replace(seen, sd=np.sqrt(sd * best.seen.sd) if turn else sd)
            best = _within(Fit(rescored, ties), bounds, hard.options)
        return _judged(network, best)

    try:
        found, cases = judged(hard.bounds), []
        for bounds in _cases(hard):
            cases.append(judged(bounds))
            if cases[-1].chi2 <= found.chi2 + 1e-6:  # no alternative does better than none
                break
    except Undecided as reason:
        hard.options.check_time()
        return None, (f"The agreement of the measurements was not tested. {reason}",)
    found = min(cases, key=lambda case: case.chi2, default=found)
    return found if found.df or not others else None, ()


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
    return Fit(fit.seen, ties_of(bounds) + pressed) if pressed else fit


def _cases(hard: Hard) -> Iterator[Bounds]:
    """Each consistent way through the alternatives, if there are any and they are few."""
    network = hard.network
    defined = [AnyOf(tuple(reaching(definition))) for definition in network.definitions]
    formula = all_of([*hard.settled.choices, *defined])
    if not hard.is_convex and len(ways := list(islice(_ways(formula), CASES + 1))) <= CASES:
        cases = (Bounds(network.size, [*hard.settled.edges, *way]) for way in ways)
        yield from (bounds for bounds in cases if bounds.consistent)


def _ways(formula: Formula) -> Iterator[tuple[Bound, ...]]:
    if isinstance(formula, Bound):
        yield (formula,)
    elif isinstance(formula, AnyOf):
        yield from chain.from_iterable(map(_ways, formula.parts))
    else:
        for parts in product(*(islice(_ways(part), CASES + 1) for part in formula.parts)):
            yield tuple(chain.from_iterable(parts))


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
