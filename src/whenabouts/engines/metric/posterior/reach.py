"""How far a model's numbers reach, which stands in for a horizon where there is none."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from whenabouts.engines.metric.posterior.laws import Law
from whenabouts.model.formulas import ORIGIN, Formula, bounds_in
from whenabouts.model.network import Network
from whenabouts.model.values import Exact

STAND_IN = 10  # times the span: the horizon for a doubted window or equality
BOX = 10_000  # times the span: where unbounded times are held, if others depend on them


class Reach(NamedTuple):
    middle: Exact  # of the stated dates
    span: Exact  # their range, or the greatest stated length if that is more

    @classmethod
    def of(cls, network: Network, laws: Sequence[tuple[Exact, Law]]) -> "Reach":
        said = [edge[:3] for edge in network.edges]
        said += [bound[:3] for formula in formulas_of(network) for bound in bounds_in(formula)]
        for (a, b, *_), (shift, law) in zip(network.measurements, laws, strict=True):
            said += [(a, b, shift + Fraction(law.centre + side * law.width)) for side in (-1, 1)]
        fixed = {ORIGIN, *network.clocks.values()}
        dates = [v if b in fixed else -v for a, b, v in said if (a in fixed) != (b in fixed)]
        lengths = [max(v, -v) for a, b, v in said if (a in fixed) == (b in fixed)]
        first, last = min(dates, default=0), max(dates, default=0)
        return cls(Fraction(first + last, 2), max([last - first, *lengths]) or 1)


def formulas_of(network: Network) -> Iterator[Formula]:
    """Every formula that bears on the distribution."""
    yield from (choice.formula for choice in network.choices)
    yield from (outcome for doubt in network.doubts for outcome in doubt.outcomes)
    yield from (weight.formula for weight in network.weights)
