"""The way through the alternatives that suits the measurements best, by branch and bound."""

import heapq
from collections.abc import Callable
from itertools import count

from whenabouts.engines.bounds.distances import Bounds
from whenabouts.engines.metric.hard import Hard
from whenabouts.engines.metric.normal.binding import room_at
from whenabouts.engines.metric.normal.fit import Fit
from whenabouts.model.formulas import AnyOf, Bound, Formula, all_of, conjuncts

MOST_CASES, FEWEST_CASES = 250, 8  # that are fitted, in a small model and in a very large one
LARGE = 400  # points, which cost as much as setting up a fit does
SAME = 1e-6  # in χ²


def best_way(hard: Hard, fitted: Callable[[Bounds], Fit]) -> tuple[Fit, bool]:
    """The fit with the least χ², and whether it is that. If not, none has a χ² below it.

    An alternative is split only where the fit breaks it, and each split can only raise χ².
    """
    size, settled = hard.network.size, hard.settled
    loosest = fitted(hard.bounds)
    if hard.is_convex:
        return loosest, True
    cases: list[tuple[float, int, Fit, Formula]] = []
    best, turns = None, count()

    def split(fit: Fit, bounds: Bounds, parts: tuple[Formula, ...]) -> None:
        nonlocal best
        room = room_at(fit, bounds, all_of(parts))
        worst = min((part for part in parts if isinstance(part, AnyOf)), key=room, default=None)
        if worst is None or room(worst) >= 0:
            best = fit if best is None or fit.chi2 < best.chi2 else best
            return
        rest = [part for part in parts if part is not worst]
        for way in sorted(worst.parts, key=room):  # among equals, the last in is the first out
            heapq.heappush(cases, (round(fit.chi2, 6), -next(turns), fit, all_of([*rest, way])))

    split(loosest, hard.bounds, conjuncts(all_of([*settled.choices, *settled.reached])))
    left = max(FEWEST_CASES, MOST_CASES * LARGE // (LARGE + size))
    while cases and (best is None or cases[0][0] < best.chi2 - SAME):
        _, _, parent, formula = heapq.heappop(cases)
        if (left := left - 1) < 0:
            return parent, False
        parts = conjuncts(formula)
        bounds = Bounds(size, [*settled.edges, *(p for p in parts if isinstance(p, Bound))])
        if bounds.consistent:
            split(fitted(bounds), bounds, parts)
    return best or loosest, True
