"""Spread-out states that satisfy every hard statement, for chains to start from."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from whenabouts.engines.metric.posterior import kernels, moves
from whenabouts.engines.metric.posterior.factors import Limit, Rule
from whenabouts.engines.metric.posterior.laws import Floats
from whenabouts.engines.metric.posterior.target import Part, Target
from whenabouts.errors import Undecided
from whenabouts.jit import compiled
from whenabouts.model.formulas import TRUE, AllOf, AnyOf, Bound, Formula, all_of, any_of

if TYPE_CHECKING:
    from whenabouts.engines.search.solver import Search


class Starts:
    def __init__(self, target: Target, parts: Sequence[Part]) -> None:
        self.target, pieces = target, [piece for part in parts for piece in part.pieces]
        self._limits = [piece for piece in pieces if isinstance(piece, Limit)]
        self._choices = [p.outcomes[0] for p in pieces if isinstance(p, Rule) and p.is_hard]
        self._limits += moves.floors(target)
        tolerance = target.frame.tolerance
        for point, (sign, among) in target.sources.items():
            pairs = [((point, v) if sign > 0 else (v, point), sign * lag) for v, lag in among]
            reaching = [Bound(*pair, lag + tolerance) for pair, lag in pairs]  # type: ignore[arg-type]
            self._choices.append(any_of(reaching))

    def draw(self, rng: np.random.Generator, chain: int) -> Floats:
        """Scatter the times, choose among the alternatives, and move as little as those need."""
        wish = self._scattered(rng)
        for guide in self._guides(rng, wish, chain):
            cell = _nearest(all_of(self._choices), guide)[1]
            if (x := self._inside(cell, wish)) is not None:
                return x
        raise Undecided("The bounds leave too little room, for their size, to draw times in.")

    def _scattered(self, rng: np.random.Generator) -> Floats:
        target = self.target
        x = 1.5 * rng.standard_normal(target.size) * target.widths
        x[0] = 0
        for variable in range(1, target.size):
            x[variable] += x[target.parents[variable]]
            if variable in target.sources:
                sign, among = target.sources[variable]
                x[variable] = sign * max(sign * (x[other] + lag) for other, lag in among)
        return x

    def _guides(self, rng: np.random.Generator, wish: Floats, chain: int) -> Iterator[Floats]:
        """Every other chain is sent to an alternative picked at random, so that none is missed."""
        frame = self.target.frame
        choices = [choice for choice in frame.equalities.choices if isinstance(choice, AnyOf)]
        if not choices or not self._choices or chain % 2 == 0:
            yield wish
        picks = [choices[at].parts for at in rng.permutation(len(choices))[:8]]
        picked = [parts[(chain // 2 + at) % len(parts)] for at, parts in enumerate(picks)]
        for extra in (all_of(picked), all_of(picked[:1]), TRUE):
            if times := self._search.witness(extra):
                pinned = {frame.groups.of[p]: p for p, v in enumerate(frame.variable) if v == 0}
                moved = [time - at for time, at in zip(times, frame.reference, strict=True)]
                guide = [moved[p] - moved[pinned.get(frame.groups.of[p], 0)] for p in frame.points]
                yield np.append(np.array(guide, float), wish[len(guide) :])

    @cached_property
    def _search(self) -> "Search":
        from whenabouts.engines.search.solver import Search

        return Search(self.target.frame.network, self.target.frame.settled.options)

    def _inside(self, cell: Sequence[Bound], wish: Floats) -> Floats | None:
        """Between the nearest states below and above the wish, with room at every bound."""
        most: dict[tuple[int, int], float] = {}
        for a, b, limit in [
            *((a, b, high) for a, b, _, high in self._limits),
            *((b, a, -low) for a, b, low, _ in self._limits),
            *((a, b, float(limit)) for a, b, limit, _ in cell),
        ]:
            most[a, b] = min(limit, most.get((a, b), math.inf))
        rows = [(*pair, limit, most.get(pair[::-1], math.inf)) for pair, limit in most.items()]
        table = np.array([row for row in rows if row[2] < math.inf]).reshape(-1, 4)
        a, b = table[:, :2].T.astype(np.int64)
        place = np.array(moves.places(self.target))
        order = np.lexsort((a + b, place[a] + place[b]))  # so that few passes settle a sequence
        a, b, (limits, opposite) = a[order], b[order], table[order, 2:].T
        widths = np.array([np.inf, *self.target.widths[1:]])
        room = np.minimum(np.minimum(widths[a], widths[b]), limits + opposite) / (2 * len(wish))
        for share in (1, 1e-2, 1e-4, 1e-8, 1e-12, 0):
            if (x := _between(a, b, limits - share * np.maximum(room, 0), wish)) is not None:
                return x
            self.target.frame.settled.options.check_time()
        return None


def _between(a: Floats, b: Floats, limits: Floats, wish: Floats) -> Floats | None:
    settle = compiled(kernels.settle)
    latest, unearliest = np.full((2, len(wish)), np.inf)
    latest[0] = unearliest[0] = 0
    if not (settle(latest, a, b, limits) and settle(unearliest, b, a, limits)):
        return None
    down = np.clip(wish, -unearliest, latest)
    up = -down
    free = (a != 0) & (b != 0)  # the origin's bounds hold already, and must not yield to rounding
    a, b, limits = a[free], b[free], limits[free]
    return (down - up) / 2 if settle(down, a, b, limits) and settle(up, b, a, limits) else None


def _nearest(formula: Formula, x: Floats) -> tuple[float, list[Bound]]:
    """The bounds that make the formula true and are nearest to holding, and their least slack."""
    if isinstance(formula, Bound):
        return float(formula.limit) - (x[formula.a] - x[formula.b]), [formula]
    parts = [_nearest(part, x) for part in formula.parts]
    if isinstance(formula, AllOf):
        slack = min((slack for slack, _ in parts), default=math.inf)
        return slack, [bound for _, bounds in parts for bound in bounds]
    return max(parts, key=lambda part: part[0], default=(-math.inf, []))
