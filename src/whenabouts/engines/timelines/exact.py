"""Exact probabilities, by weighing every timeline. Timelines that weigh alike are weighed once."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.timelines.doubt import CONTINUUM, in_the_limit, states_ties
from whenabouts.engines.timelines.enumeration import Ranks, all_timelines
from whenabouts.engines.timelines.findings import Findings, Request
from whenabouts.engines.timelines.skeleton import Skeleton
from whenabouts.engines.timelines.weighing import prior_weight
from whenabouts.model.formulas import Formula, bounds_in, holds
from whenabouts.model.network import Span
from whenabouts.model.priors import BirthDeath, Chance, Continuous, Grid, Prior, Uniform
from whenabouts.model.relations import NAMES, relation_between

FIVE_FREE_EVENTS = 2_244_361  # timelines, all of which are weighed if there are no more things
CELLS = 6_000_000  # in larger models: timelines, times the rows that are worked out for each
STEPS_IN_FRACTIONS = 30_000  # of birth-death, one for each thing and level of each class
STEPS_IN_FLOATS = 1_000_000
BLOCK = 2**14  # relations worked out at once, which keeps them in the processor's cache


class Census(NamedTuple):
    ranks: Ranks
    kind: NDArray[np.intp]  # each timeline's class
    each: list[Chance]  # the probability of one timeline of each class

    def rounded(self) -> NDArray[np.float64]:
        """Each timeline's probability, which is 0 only if it has none."""
        return np.array([max(float(p), 1e-300) if p else 0.0 for p in self.each])[self.kind]


def exact_findings(request: Request) -> Findings | None:
    if (census := census_of(request)) is None:
        return None
    ranks, kind, each = census
    chances = [_sum(each, np.bincount(kind[_where(f, ranks)])) for f in request.formulas]
    spans = list(request.skeleton.spans.values())
    shares = _shares(spans, ranks, census.rounded()) if request.pairs is not None else None
    best = max(range(len(each)), key=each.__getitem__)
    likeliest = ranks[:, np.argmax(kind == best)].tolist()
    return Findings(chances, [0.0] * len(chances), shares, 0.0, likeliest, each[best])


def census_of(request: Request) -> Census | None:
    """None if there are too many timelines."""
    skeleton = request.skeleton
    ranks = all_timelines(skeleton, _most_timelines(request))
    if ranks is None:
        return None
    firsts, kind = _classes(skeleton, request.prior, ranks)
    weights = _weights(skeleton, request.prior, ranks[:, firsts])
    if weights is None:
        return None
    total = _sum(weights, np.bincount(kind))
    limit = in_the_limit if isinstance(request.prior, Continuous) else lambda chance: chance
    return Census(ranks, kind, [limit(weight / total) for weight in weights])


def _most_timelines(request: Request) -> int:
    skeleton = request.skeleton
    formulas = (*request.formulas, *(weight.formula for weight in skeleton.weights))
    rows = sum(1 for formula in formulas for _ in bounds_in(formula))
    if len(skeleton.spans) <= 5 and rows <= 200 and not isinstance(request.prior, BirthDeath):
        return FIVE_FREE_EVENTS
    rows += skeleton.size + (request.pairs is not None) * math.comb(len(skeleton.spans), 2)
    return CELLS // (1 + rows + skeleton.size**2 // 50)


def _where(formula: Formula, ranks: Ranks) -> NDArray[np.bool_]:
    return np.broadcast_to(holds(formula, ranks), ranks.shape[1])


def _classes(
    skeleton: Skeleton, prior: Prior, ranks: Ranks
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first timeline of each class that weighs alike, and each timeline's class."""
    key, values = np.zeros(ranks.shape[1], np.int64), 1
    for mark in _marks(skeleton, prior, ranks):
        base = int(mark.max()) + 1
        if values * base >= 2**62:
            key, values = np.unique(key, return_inverse=True)[1], len(key)
        key, values = key * base + mark, values * base
    if values == 1:
        return key[:1], key
    compact = key.astype(np.min_scalar_type(values))  # small keys sort in linear time
    return np.unique(compact, return_index=True, return_inverse=True)[1:]


def _marks(skeleton: Skeleton, prior: Prior, ranks: Ranks) -> Iterator[NDArray[Any]]:
    """All that a timeline's weight depends on."""
    for weight in skeleton.weights:
        yield _where(weight.formula, ranks)
    if isinstance(prior, BirthDeath):
        alike: dict[object, list[Span]] = {}
        for name, (start, end) in skeleton.spans.items():
            alike.setdefault((prior.rates(name), start == end), []).append((start, end))
        for spans in alike.values():
            for ends in zip(*spans, strict=True):
                yield from np.sort(ranks[list(ends)], axis=0)
    elif not isinstance(prior, Uniform):
        yield ranks.max(axis=0, initial=0)


def _weights(skeleton: Skeleton, prior: Prior, ranks: Ranks) -> list[Chance] | None:
    if isinstance(prior, BirthDeath):
        steps = ranks.size * len(skeleton.spans)
        if steps > STEPS_IN_FLOATS or (steps > STEPS_IN_FRACTIONS and skeleton.size > 24):
            return None  # a long timeline's chance could underflow
        if steps > STEPS_IN_FRACTIONS:
            rates = [(name, *map(float, prior.rates(name))) for name in skeleton.spans]
            prior = replace(prior, own_rates=tuple(rates))  # type: ignore[arg-type]
    elif isinstance(prior, Continuous) and states_ties(skeleton.weights):
        prior = Grid(CONTINUUM)
    most_levels = int(ranks.max(initial=-1)) + 1
    weights: list[Chance] = [
        Fraction(1) * prior_weight(prior, skeleton.spans, times, most_levels)
        for times in ranks.T.tolist()
    ]
    for formula, factor in skeleton.weights:
        for index in np.flatnonzero(_where(formula, ranks)).tolist():
            weights[index] *= factor
    return weights


def _sum(weights: Sequence[Chance], counts: NDArray[np.intp]) -> Chance:
    terms = zip(weights, counts.tolist(), strict=False)
    return sum((weight * count for weight, count in terms if count), Fraction(0))


def _shares(spans: list[Span], ranks: Ranks, chances: NDArray[np.float64]) -> NDArray[np.float64]:
    shares = np.zeros((math.comb(len(spans), 2), len(NAMES)))
    ends = np.array(list(combinations(spans, 2)), np.intp).reshape(-1, 4)
    chances = chances / chances.max()  # equal weights then add up without rounding
    width = min(len(chances), BLOCK)
    height = BLOCK // width
    for top, left in product(range(0, len(ends), height), range(0, len(chances), width)):
        block = shares[top : top + height]
        found = relation_between(*ranks[ends[top : top + height].T, left : left + width])
        found += len(NAMES) * np.arange(len(block))[:, None]
        weights = np.tile(chances[left : left + width], len(block))
        block += np.bincount(found.ravel(), weights, block.size).reshape(block.shape)
    return shares / shares.sum(axis=1, keepdims=True)
