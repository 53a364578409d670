"""Ω(k) of one connected part: exactly, modulo primes, or in floating point."""

import functools
import math
from decimal import Decimal
from itertools import count, islice

from whenabouts.engines.options import Options
from whenabouts.engines.timelines.counting.elimination import eliminate
from whenabouts.engines.timelines.counting.plan import Life, Plan, plan_for
from whenabouts.engines.timelines.counting.polynomials import Levels, levels_from
from whenabouts.engines.timelines.counting.tables import PRIME_BITS, Residues, Scaled
from whenabouts.engines.timelines.skeleton import Skeleton
from whenabouts.model.priors import BirthDeath

# Primes share a pass while the mean table fits the processor's cache and the largest stays modest.
MEAN_CELLS, LARGEST_CELLS = 2**17, 2**21
LARGEST_EXACT_GRID = 1024


class ExactGrids:
    """The values of Ω that fix it as a polynomial, for a part with no weights."""

    def __init__(self, part: Skeleton) -> None:
        arcs = part.bounds()
        self.size = part.size
        events = part.spans.values() if part.choices else ()
        self.plan = plan_for(part.size, [*arcs, *part.choices], events)
        # Stanley's reciprocity: with strict arcs alone, ±Ω(−k) is the count with weak arcs instead.
        # That halves the largest grid.
        strict = not part.choices and all(arc.strict for arc in arcs)
        self.first = -(part.size // 2) if strict else 0
        self.weak = [arc._replace(strict=False) for arc in arcs]

    def work(self) -> float:
        last = self.first + self.size
        if self.plan is None or last > LARGEST_EXACT_GRID:
            return math.inf
        grids = self.size / (self.plan.width + 1)  # as costly as the largest
        return self.plan.work(last) * grids * self._primes_needed(last)

    def levels(self, options: Options) -> Levels:
        assert self.plan is not None
        values = []
        for k in range(self.first, self.first + self.size + 1):
            options.check_time()
            if k < 0:
                weak = self.plan._replace(factors=self.weak)
                values.append((-1) ** self.size * self._value(weak, -k))
            else:
                values.append(self._value(self.plan, k) if k else 0)
        return levels_from(values, self.first)

    def _primes_needed(self, k: int) -> int:
        return int(self.size * math.log2(k) / (PRIME_BITS - 0.1)) + 1  # Ω(k) ≤ k^size

    def _value(self, plan: Plan, k: int) -> int:
        primes = _primes(self._primes_needed(k))
        modulus, total = math.prod(primes), 0
        mean = sum(k**step.width for step in plan.steps) // len(plan.steps)
        at_once = max(1, min(MEAN_CELLS // mean, LARGEST_CELLS // k**plan.width))
        for first in range(0, len(primes), at_once):
            some = primes[first : first + at_once]
            residues = eliminate(plan, k, Residues(some)).tolist()
            if len(residues) < len(some):  # it never grew large enough to be reduced
                return int(residues[0])
            for prime, residue in zip(some, residues, strict=True):
                others = modulus // prime
                total += int(residue) * others * pow(others, -1, prime)
        return total % modulus


def rounded_plan(part: Skeleton, prior: BirthDeath | None = None) -> Plan | None:
    """With a prior, the grid's points are the ticks of its process."""
    lives = [
        Life(*span, *map(float, prior.rates(name))) for name, span in part.spans.items() if prior
    ]
    return plan_for(part.size, [*part.bounds(), *part.choices, *part.weights, *lives])


def rounded_value(plan: Plan, k: int) -> Decimal:
    arithmetic = Scaled()
    top, bottom = eliminate(plan, k, arithmetic)[0].as_integer_ratio()
    return Decimal(top) / bottom * Decimal(2) ** arithmetic.exponent


@functools.cache
def _primes(wanted: int) -> list[int]:
    return list(islice(filter(_is_prime, count(2**PRIME_BITS - 1, -2)), wanted))


@functools.cache
def _is_prime(odd: int) -> bool:
    return all(odd % divisor for divisor in range(3, math.isqrt(odd) + 1, 2))
