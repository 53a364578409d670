"""Traits as columns of numbers, each centred so that no effect means the average."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from whenabouts.engines.learning.likelihood import Floats
from whenabouts.model.fitted import Effect, Slope
from whenabouts.model.traits import ABSENT, Traits, number_in

RARE = 3  # a value seen less often than this counts as average
MOST_VALUES = 400  # of one attribute
FEW_NUMBERS = 8  # so few different numbers are taken as names
SLIGHT = 0.02  # an effect not worth a line


class Design:
    """`matrix[thing, column]`, where a column is a value or, with no value, a number."""

    def __init__(self, traits: Sequence[Traits], counts: Floats) -> None:
        seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for own, count in zip(traits, counts.astype(int).tolist(), strict=True):
            for name, value in own.items() if count else ():
                seen[name][value] += count
        self._slopes = {name: slope for name in seen if (slope := _slope(seen[name]))}
        self._columns = {(name, ABSENT): place for place, name in enumerate(self._slopes)}
        for name in sorted(seen.keys() - self._slopes.keys()):
            common = sorted(seen[name].items(), key=lambda item: (-item[1], item[0]))[:MOST_VALUES]
            values = [value for value, count in common if count >= RARE]
            for value in values if len(values) > 1 else ():
                self._columns[name, value] = len(self._columns)
        things, columns, amounts = np.array(list(self._cells(traits))).reshape(-1, 3).T
        self.width = len(self._columns)
        cells = amounts, (things.astype(int), columns.astype(int))
        self.matrix = sparse.csr_array(cells, shape=(len(traits), self.width))
        self.names, self._name = np.unique([n for n, _ in self._columns], return_inverse=True)
        self._counts, self.uses = counts, counts @ self.matrix**2
        self._share = self.uses / self._by_name(self.uses)[self._name]
        self._share[: len(self._slopes)] = 0

    def centred(self, weights: Floats) -> Floats:
        return weights - self._by_name(self._share * weights)[self._name]

    def pull(self, gradient: Floats) -> Floats:
        """A gradient by things, as one by the weights that `centred` takes."""
        by_column: Floats = gradient @ self.matrix
        return by_column - self._share * self._by_name(by_column)[self._name]

    def spreads(self, weights: Floats) -> Floats:
        """The standard deviation of each attribute's effect, over what was seen."""
        return np.sqrt(self._by_name(self.uses * weights**2) / self._counts.sum())

    def effects(self, weights: Floats) -> tuple[dict[str, dict[str, Effect]], dict[str, Slope]]:
        values: dict[str, dict[str, Effect]] = {}
        numbers = {}
        for (name, value), effect in zip(self._columns, weights.T, strict=True):
            if slope := self._slopes.get(name):
                birth, death = (float(f"{each / _unit(slope):.4g}") for each in effect)
                numbers[name] = slope._replace(birth=birth, death=death)
            elif np.abs(effect).max() >= SLIGHT:
                values.setdefault(name, {})[value] = Effect(*(effect.round(3) + 0.0).tolist())
        return values, numbers

    def _by_name(self, amounts: Floats) -> Floats:
        return np.bincount(self._name, amounts).astype(float)

    def _cells(self, traits: Sequence[Traits]) -> Iterator[tuple[int, int, float]]:
        for thing, own in enumerate(traits):
            for name, value in own.items():
                if slope := self._slopes.get(name):
                    yield thing, self._columns[name, ABSENT], slope.excess(value) / _unit(slope)
                elif (name, value) in self._columns:
                    yield thing, self._columns[name, value], 1


def _slope(counts: Counter[str]) -> Slope | None:
    given = [value for value in counts if value != ABSENT]
    numbers = [number for value in given if (number := number_in(value)) is not None]
    if len(numbers) < len(given) or len(set(numbers)) <= FEW_NUMBERS:
        return None
    mean = np.average(numbers, weights=[counts[value] for value in given])
    return Slope(float(mean), min(numbers), max(numbers))


def _unit(slope: Slope) -> float:
    """About one standard deviation, so that the penalty treats numbers as it does values."""
    return (slope.high - slope.low) / 4
