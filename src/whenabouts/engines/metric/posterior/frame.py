"""Points as variables: `t[point] = reference[point] + x[variable[point]]`, where `x[0]` is 0.

The reference is exact and lies near the mass, so that floats lose nothing. Rigidly tied points
share a variable. Variables are numbered along a tree, each after its parent and its candidates.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property

from whenabouts.engines.metric.posterior.equalities import Equalities
from whenabouts.engines.metric.posterior.groups import Groups
from whenabouts.engines.metric.posterior.laws import Law, law_of
from whenabouts.engines.metric.posterior.reach import BOX, STAND_IN, Reach
from whenabouts.engines.metric.posterior.tree import Link, grow, windows
from whenabouts.engines.metric.settled import Settled
from whenabouts.model.formulas import FALSE, ORIGIN, TRUE, Bound, Formula, substituted
from whenabouts.model.network import Measurement
from whenabouts.model.values import Exact

FEW = 16  # points, up to which draws by rejection gain from the narrowest windows

Sources = tuple[int, tuple[tuple[int, float], ...]]  # a sign, and candidates with their lags


class Frame:
    def __init__(self, settled: Settled) -> None:
        self.settled = settled
        self.network = network = settled.network
        self.laws = [self._law(measurement) for measurement in network.measurements]
        self.groups = Groups(settled, [law for _, law in self.laws], self._far)
        soft = [outcome for doubt in network.doubts for outcome in doubt.outcomes]
        soft = [settled.simplified(f) for f in (*soft, *(w.formula for w in network.weights))]
        self.equalities = equalities = Equalities(settled, soft)
        joined = [(p, q) for p, extreme in equalities.defined.items() for q, _ in extreme.among]
        joined += [measurement[:2] for measurement in network.measurements]
        # Groups are infinitely far apart, so edges between them say nothing, and each is pinned
        # at one point. Only if something else joins two groups are they put in a wide box instead.
        self.boxed = any(map(self.groups.spans, [*equalities.choices, *soft])) or not all(
            self.groups.holds(*pair) for pair in joined
        )
        self.bounds = [
            settled.between_leaders(edge)
            for edge in settled.needed_edges()
            if settled.leader[edge.a] != settled.leader[edge.b]
            and (self.boxed or self.groups.holds(edge.a, edge.b))
        ]
        self._number()

    @cached_property
    def reach(self) -> Reach:
        return Reach.of(self.network, self.laws)

    @cached_property
    def tolerance(self) -> float:
        """Times this close are equal; 0 if ties have no probability."""
        if not self.equalities.slabs and not self.sources:
            return 0.0
        widths = [width for width in self.widths if 0 < width < math.inf] or [1.0]
        widest = max(*widths, STAND_IN * float(self.reach.span) if self.equalities.slabs else 0)
        return max(1e-9 * min(widths), 1e-12 * widest)

    @cached_property
    def blur(self) -> float:
        """Answers take times this close for equal, as tolerances add up along a chain of ties."""
        return self.tolerance * (4 + 2 * min(len(self.equalities.slabs), len(self.points)))

    def gap(self, a: int, b: int) -> tuple[int, int, Exact]:
        """`t[a] - t[b]` as two variables and what must be added to their difference."""
        return self.variable[a], self.variable[b], self.reference[a] - self.reference[b]

    def floating(self, formula: Formula, tolerance: float) -> Formula:
        """The formula over variables, in floats, with a tolerance in its limits."""

        def change(bound: Bound) -> Formula:
            a, b, offset = self.gap(bound.a, bound.b)
            if a == b:
                return TRUE if (offset, bound.strict) < (bound.limit, True) else FALSE
            slack = -tolerance if bound.strict else tolerance
            return Bound(a, b, float(bound.limit - offset) + slack)  # type: ignore[arg-type]

        return substituted(formula, change)

    def _far(self) -> Exact:
        return (
            max(self.reach.middle, -self.reach.middle) + self.network.size * BOX * self.reach.span
        )

    def _law(self, measurement: Measurement) -> tuple[Exact, Law]:
        shift, law = law_of(measurement.density)
        if measurement.belief is None:
            return shift, law
        horizon = self.network.horizon
        return shift, law.doubted(measurement.belief, horizon and float(horizon.high - horizon.low))

    def _number(self) -> None:
        leader, offset, defined = self.settled.leader, self.settled.offset, self.equalities.defined
        roots: dict[int, Exact] = {ORIGIN: 0}
        within, box = [bound for bound in self.bounds if self.groups.holds(*bound[:2])], []
        for root in self._roots():
            if not self.boxed:
                roots[root] = 0
                continue
            middle = 0 if root in self.network.clocks.values() else self.reach.middle
            half = BOX * self.reach.span
            box += [Bound(root, ORIGIN, middle + half), Bound(ORIGIN, root, half - middle)]
        ranges = list(self._ranges())
        links = [*self._measured(), *windows(within + box)]
        links += [link._replace(width=link.width * 1.001) for link in windows(ranges)]
        tree = grow(sorted(set(leader)), links, defined, roots)
        moving = [point for point in tree if point not in roots]
        number = dict.fromkeys(roots, 0) | {point: n for n, point in enumerate(moving, 1)}
        self.variable = [number[led] for led in leader]
        self.reference = [
            tree[led].reference + lag for led, lag in zip(leader, offset, strict=True)
        ]
        self.points = [ORIGIN, *moving]  # one of each variable
        self.parents = [number[tree[point].parent] for point in self.points]
        self.widths = [tree[point].width for point in self.points]
        linked = {
            frozenset((point, tree[point].parent)) for point in moving if point not in defined
        }
        self.bounds += box
        if not self.equalities.pinched:  # or what is implied would cut into the thickened bounds
            self.bounds += [bound for bound in ranges if frozenset(bound[:2]) in linked]
        self.sources: dict[int, Sources] = {}
        for point, (sign, among) in defined.items():
            lags = [float(tree[p].reference + lag - tree[point].reference) for p, lag in among]
            others = [number[p] for p, _ in among]
            self.sources[number[point]] = sign, tuple(zip(others, lags, strict=True))

    def _roots(self) -> list[int]:
        """One point of each unanchored group, and if possible one that follows from no other."""
        leader = self.settled.leader
        later = {leader[measurement.a] for measurement in self.network.measurements}
        loose = {led for led in leader if self.groups.of[led]} - {*self.equalities.defined}
        worst_first = sorted(loose, key=lambda point: (point in later, point), reverse=True)
        return sorted({self.groups.of[point]: point for point in worst_first}.values())

    def _measured(self) -> Iterator[Link]:
        for (a, b, *_), (shift, law) in zip(self.network.measurements, self.laws, strict=True):
            a, b, centre, _ = self.settled.between_leaders(Bound(a, b, shift))
            width = law.width * (3 if law.is_doubted else 1)
            yield Link(a, b, centre + Fraction(law.centre), width)

    def _ranges(self) -> Iterator[Bound]:
        """Both ends of each leader's time and, in a small model, of each difference."""
        leaders, bounds = sorted(set(self.settled.leader)), self.settled.bounds
        for place, first in enumerate(leaders if len(leaders) <= FEW else [ORIGIN]):
            extents = bounds.since(first) if place else bounds.times
            for point in leaders[place + 1 :]:
                earliest, latest, low_open, high_open = extents[point]
                if earliest is not None and latest is not None:
                    yield Bound(point, first, latest, high_open)
                    yield Bound(first, point, -earliest, low_open)
