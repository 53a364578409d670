"""The pieces whose product is the posterior density, over the variables of a frame."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from whenabouts.engines.metric.posterior.doubt import log_weights
from whenabouts.engines.metric.posterior.frame import Frame
from whenabouts.engines.metric.posterior.laws import Law, normal_law, power_law
from whenabouts.engines.order.components import strong_components
from whenabouts.model.formulas import Formula, bounds_in, holds

Terms = tuple[tuple[int, float], ...]  # variables and their coefficients
_LOG_OF_TRUTH = np.array([-np.inf, 0.0])  # looking it up is faster than `where`


class Limit(NamedTuple):
    """`x[a] - x[b]` lies from `low` to `high`, and a is the greater variable."""

    a: int
    b: int
    low: float
    high: float

    @property
    def variables(self) -> set[int]:
        return {self.a, self.b}

    def log_density(self, x: Any) -> Any:
        gap = x[self.a] - x[self.b]
        return _LOG_OF_TRUTH.take((self.low <= gap) & (gap <= self.high))


class Factor(NamedTuple):
    """The law of a sum of variables: a difference, unless errors are shared or correlated."""

    terms: Terms
    law: Law

    @property
    def variables(self) -> set[int]:
        return {variable for variable, _ in self.terms}

    @property
    def is_difference(self) -> bool:
        return sorted(coefficient for _, coefficient in self.terms) == [-1, 1]

    def value(self, x: Any) -> Any:
        return sum((coefficient * x[v] for v, coefficient in self.terms), np.zeros_like(x[0]))

    def log_density(self, x: Any) -> Any:
        return self.law.log_density(self.value(x))


class Rule(NamedTuple):
    """A log weight for each of some exclusive formulas, and a last one for when none holds."""

    outcomes: tuple[Formula, ...]
    logs: tuple[float, ...]

    @property
    def variables(self) -> set[int]:
        return {v for outcome in self.outcomes for bound in bounds_in(outcome) for v in bound[:2]}

    @property
    def is_hard(self) -> bool:
        return self.logs[-1] == -math.inf

    def log_density(self, x: Any) -> Any:
        log = np.full_like(x[0], self.logs[-1])
        for outcome, own in zip(self.outcomes, self.logs, strict=False):
            log = np.where(holds(outcome, x), own, log)
        return log


Piece = Limit | Factor | Rule


def limits_of(frame: Frame) -> Iterator[Limit]:
    """A density may be infinite at its edge, so the tolerance is kept away from there."""
    pairs = [{*frame.gap(m.a, m.b)[:2]} for m in frame.network.measurements if m.belief is None]
    slabs = {frozenset(frame.gap(a, b)[:2]) for a, b, *_ in frame.equalities.slabs}
    sharp = set(map(frozenset, pairs)) - slabs
    most: dict[tuple[int, int], float] = {}
    for bound in frame.bounds:
        a, b, offset = frame.gap(bound.a, bound.b)
        limit = float(bound.limit - offset)
        if frame.tolerance and {a, b} not in sharp:
            limit += -frame.tolerance if bound.strict else frame.tolerance
        most[a, b] = min(limit, most.get((a, b), limit))
    for point, (sign, among) in frame.sources.items():  # what a definition ensures is no limit
        for other, lag in among:
            pair = (other, point) if sign > 0 else (point, other)
            if most.get(pair, -math.inf) >= -sign * lag + frame.tolerance / 2:
                del most[pair]
    for a, b in sorted({(max(pair), min(pair)) for pair in most if pair[0] != pair[1]}):
        yield Limit(a, b, -most.get((b, a), math.inf), most.get((a, b), math.inf))


def measured(frame: Frame) -> list[Factor]:
    """One for each measurement, in order. Shared errors are variables after the frame's own."""
    errors = defaultdict(list)
    for variable, error in enumerate(frame.network.common_errors, len(frame.points)):
        for statement in error.members:
            errors[statement].append((variable, -1.0))
    factors = []
    for measurement, (shift, law) in zip(frame.network.measurements, frame.laws, strict=True):
        a, b, offset = frame.gap(measurement.a, measurement.b)
        terms = ((a, 1.0), (b, -1.0), *errors.get(measurement.statement, ()))
        factors.append(Factor(terms, law.moved(float(shift - offset))))
    return factors


def factors_of(frame: Frame) -> Iterator[Factor]:
    network = frame.network
    yield from _decorrelated(frame, measured(frame))
    for variable, error in enumerate(network.common_errors, len(frame.points)):
        yield Factor(((variable, 1.0), (0, -1.0)), normal_law(float(error.sd)))
    for points, (start, end), _ in frame.groups.phases:
        a, b, offset = frame.gap(end, start)
        yield Factor(((a, 1.0), (b, -1.0)), power_law(len(points), float(-offset)))


def rules_of(frame: Frame) -> Iterator[Rule]:
    def floating(formulas: Iterable[Formula]) -> tuple[Formula, ...]:
        return tuple(frame.floating(frame.settled.simplified(f), frame.tolerance) for f in formulas)

    for choice in frame.equalities.choices:
        yield Rule(floating([choice]), (0.0, -math.inf))
    for formula, factor in frame.network.weights:
        yield Rule(floating([formula]), (math.log(factor), 0.0))
    spans = {point: span for span in frame.network.spans.values() for point in span}
    for doubt in frame.network.doubts:
        frame.settled.options.check_time()
        yield Rule(floating(doubt.outcomes), log_weights(frame, doubt, spans))


def _decorrelated(frame: Frame, factors: list[Factor]) -> Iterator[Factor]:
    """Correlated normal measurements become as many independent sums of them."""
    network = frame.network
    if not network.correlations:
        yield from factors
        return
    place = {m.statement: index for index, m in enumerate(network.measurements)}
    coefficients: list[dict[int, float]] = [{index: 1.0} for index in range(len(factors))]
    for first, second, coefficient, _ in network.correlations:
        i, j = place[first], place[second]
        coefficients[i][j] = coefficients[j][i] = float(coefficient)
    blocks = defaultdict(list)
    for index, block in enumerate(strong_components([list(row) for row in coefficients])[0]):
        blocks[block].append(index)
    for members in blocks.values():
        if len(members) == 1:
            yield factors[members[0]]
            continue
        matrix = np.array([[coefficients[i].get(j, 0.0) for j in members] for i in members])
        laws = [factors[i].law for i in members]
        for row in np.linalg.inv(np.linalg.cholesky(matrix)) / [law.scale for law in laws]:
            terms: dict[int, float] = defaultdict(float)
            for weight, member in zip(row.tolist(), members, strict=True):
                for variable, sign in factors[member].terms if weight else ():
                    terms[variable] += weight * sign
            mean = float(row @ [law.location for law in laws])
            yield Factor(tuple(terms.items()), normal_law(1.0).moved(mean))
