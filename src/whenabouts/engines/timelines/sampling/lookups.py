"""Formulas about the same two things, as one table of what each of their relations costs."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.timelines.skeleton import Skeleton
from whenabouts.model.formulas import AllOf, Bound, Formula, bounds_in, points_in
from whenabouts.model.network import Span
from whenabouts.model.relations import NAMES, relation_between

FEWEST_BOUNDS = 3  # fewer are tested more quickly one by one

Priced = list[tuple[Formula, float]]  # what it costs to break each formula; 0 marks a choice


class Lookup(NamedTuple):
    a: Span
    b: Span
    formulas: Priced  # all choices, or all weights

    def costs(self) -> NDArray[np.float64]:
        """`[2, relation]`: the cost while weights are blunt, and what sharpening adds to it."""
        costs = np.zeros((2, len(NAMES)))
        for relation, times in dict(self._examples()).items():
            for formula, price in self.formulas:
                found = faults(formula, times)
                blunt = price * min(1, found / faults(formula)) if price else found
                costs[:, relation] += blunt, (price * (found > 0) - blunt if price else 0)
        return costs

    def _examples(self) -> Iterator[tuple[int, dict[int, int]]]:
        a, b = self.a, self.b
        nodes = sorted({*a, *b})
        for places in product(range(len(nodes)), repeat=len(nodes)):
            times = dict(zip(nodes, places, strict=True))
            if all(start == end or times[start] < times[end] for start, end in (a, b)):
                yield relation_between(*(times[node] for node in a + b)), times


def lookups_of(skeleton: Skeleton, formulas: Priced) -> tuple[list[Lookup], Priced]:
    """The lookups that are worth making, and the formulas that are in none."""
    owner = skeleton.owners()
    groups: dict[tuple[tuple[Span, ...], bool], Priced] = {}
    for formula, price in formulas:
        spans = tuple(sorted({owner[node] for node in points_in(formula)}))
        groups.setdefault((spans, not price), []).append((formula, price))
    lookups, others = [], []
    for (spans, _), group in groups.items():
        if len(spans) == 2 and sum(1 for f, _ in group for _ in bounds_in(f)) >= FEWEST_BOUNDS:
            lookups.append(Lookup(spans[0], spans[1], group))
        else:
            others += group
    return lookups, others


def faults(formula: Formula, times: Mapping[int, int] | None = None) -> int:
    """A bound that fails is one fault; `and` adds its parts' faults, and `or` takes the fewest.

    With no times, every bound fails.
    """
    if isinstance(formula, Bound):
        return int(times is None or times[formula.a] + formula.strict > times[formula.b])
    found = [faults(part, times) for part in formula.parts]
    return sum(found) if isinstance(formula, AllOf) else min(found)
