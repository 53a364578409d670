"""A skeleton as a mixture of easier ones, whose shares are counted and not sampled.

A long conjunction, in a doubt or among alternatives, picks out so few timelines that no chain would
come upon them. So each becomes a case of its own, in which it is simply stated.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from typing import NamedTuple

from whenabouts.engines.options import Options
from whenabouts.engines.timelines.counting.totals import total_weight
from whenabouts.engines.timelines.doubt import CONTINUUM, in_the_limit
from whenabouts.engines.timelines.skeleton import Skeleton, skeleton_of
from whenabouts.errors import Undecided
from whenabouts.model.formulas import TRUE, AllOf, Bound, Formula, all_of, any_of, negation
from whenabouts.model.model import Model
from whenabouts.model.network import GIVEN, Edge, Network
from whenabouts.model.priors import Chance, Continuous, Grid, Prior

LONG = 6  # nodes in one conjunction, as in four events in order
TOO_LONG = 9  # for tempering to be trusted with
MOST_CASES = 128
EFFORT = 0.1  # of what counting would spend on a whole model

Fork = list[tuple[Fraction, Formula]]  # what to state in each case, and what that multiplies by


class Case(NamedTuple):
    skeleton: Skeleton
    node: Sequence[int]  # here, of each node of the whole
    share: Chance


def cases_of(skeleton: Skeleton, prior: Prior, options: Options) -> list[Case]:
    """None at all if the skeleton is to be sampled whole."""
    favoured = [f if factor > 1 else negation(f) for f, factor in skeleton.weights]
    longest = max(map(_longest, (*skeleton.choices, *favoured)), default=0)
    if longest < LONG:
        return []
    forks = [_fork(choice, Fraction(1)) for choice in skeleton.choices]
    weights = []
    for weight, formula in zip(skeleton.weights, favoured, strict=True):
        if _longest(formula) < LONG:
            weights.append(weight)
        else:
            low, high = sorted((Fraction(1), Fraction(weight.factor)))
            forks.append([(low, TRUE), *_fork(formula, high - low)])
    few = math.prod(map(len, forks)) <= MOST_CASES
    cases = (
        _weighed(replace(skeleton, weights=tuple(weights)), forks, prior, options) if few else []
    )
    if not cases and longest >= TOO_LONG:
        raise Undecided(
            "Long conjunctions that are doubted, or are alternatives, cannot be weighed in a model "
            "as tangled as this. Doubt their parts one by one, or solve each alternative alone."
        )
    return cases


def _weighed(skeleton: Skeleton, forks: list[Fork], prior: Prior, options: Options) -> list[Case]:
    edges = tuple(Edge(*bound, GIVEN) for bound in skeleton.bounds())
    bare = Network(Model(), ("",) * skeleton.size, skeleton.spans, {}, edges=edges)
    counted = Grid(CONTINUUM) if isinstance(prior, Continuous) else prior
    cases, exact = [], True
    for taken in product(*forks):
        stated = bare.supposing(all_of(formula for _, formula in taken))
        if (part := skeleton_of(stated, skeleton.weights)) is None:
            continue
        if (total := total_weight(part, counted, options, EFFORT)) is None:
            return []
        exact &= not total.error
        share = total.value * math.prod(factor for factor, _ in taken)
        cases.append(Case(part, part.point_ranks(bare, range(part.size)), share))
    whole = sum(case.share for case in cases)
    shares = [case.share / whole for case in cases]
    shares = [in_the_limit(share) for share in shares] if counted is not prior else shares
    return [
        case._replace(share=share if exact else float(share))
        for case, share in zip(cases, shares, strict=True)
        if share
    ]


def _fork(formula: Formula, factor: Fraction) -> Fork:
    return [(factor, branch) for branch in islice(_branches(formula), MOST_CASES + 1)]


def _branches(formula: Formula) -> Iterator[Formula]:
    """Exclusive formulas that make up this one, with no long conjunction inside an `or`."""
    if isinstance(formula, Bound) or _longest(formula) < LONG:
        yield formula
    elif isinstance(formula, AllOf):
        parts = [islice(_branches(part), MOST_CASES + 1) for part in formula.parts]
        yield from map(all_of, product(*parts))
    else:
        long = [part for part in formula.parts if _longest(part) >= LONG]
        others = any_of(part for part in formula.parts if part not in long)
        for place, part in enumerate([*long, others]):
            for branch in _branches(part):
                yield all_of([branch, *map(negation, long[:place])])


def _longest(formula: Formula) -> int:
    """The most nodes that the bounds of any one conjunction in the formula name."""
    if isinstance(formula, Bound):
        return 2
    bounds = [part for part in formula.parts if isinstance(part, Bound)]
    own = len({node for bound in bounds for node in bound[:2]}) * isinstance(formula, AllOf)
    return max([own, *map(_longest, formula.parts)])
