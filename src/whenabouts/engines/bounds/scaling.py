"""Exact numbers as whole multiples of one step."""

import math
from collections.abc import Sequence
from fractions import Fraction
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whenabouts.model.values import Exact

ROOM = 2**62  # sums of two values below this fit int64

Whole = NDArray[Any]  # of int64 or, where that would overflow, of Python's integers


def whole_multiples(values: Sequence[Exact]) -> tuple[Whole, Fraction]:
    """The values as multiples of the largest step that divides them all, and that step."""
    scale = 1
    if set(map(type, values)) - {int}:
        scale = math.lcm(*{value.denominator for value in values})
        ratios = map(methodcaller("as_integer_ratio"), values)
        values = [numerator * (scale // denominator) for numerator, denominator in ratios]
    whole = narrowed(values, int(max(max(values, default=0), -min(values, default=0))))
    divisor = int(np.gcd.reduce(whole, initial=0)) or 1
    return whole // divisor, Fraction(divisor, scale)


def narrowed(values: Any, largest: int) -> Whole:
    """Integers in the fastest type that holds results as large as `largest`."""
    return np.asarray(values, dtype=np.int64 if largest < ROOM else object)


def scaled(count: int, step: Fraction) -> Exact:
    whole, rest = divmod(count * step.numerator, step.denominator)
    return Fraction(count * step.numerator, step.denominator) if rest else whole


def column(rows: Sequence[Sequence[Any]], place: int, kind: type = np.int64) -> NDArray[Any]:
    return np.fromiter(map(itemgetter(place), rows), kind, len(rows))


def difference(first: Whole, first_step: Fraction, second: Whole, step: Fraction) -> NDArray[Any]:
    """`first * first_step - second * step` as floats, rounded only after the subtraction."""
    factors, common = whole_multiples([first_step, step])
    terms = [(first, int(factors[0])), (second, int(factors[1]))]
    largest = sum((int(np.abs(counts).max(initial=0)) + 1) * factor for counts, factor in terms)
    plus, minus = (narrowed(counts, largest) * factor for counts, factor in terms)
    return rounded(plus - minus, common)


def rounded(counts: Whole, step: Fraction) -> NDArray[np.float64]:
    if counts.dtype == object:  # whole numbers may be past the range of floats, and their step too
        return (counts * step.numerator / step.denominator).astype(float)
    return counts * float(step)
