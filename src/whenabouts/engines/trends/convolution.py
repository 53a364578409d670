"""The time of an effect: a cause's time plus an independent delay."""

import math
import re
from fractions import Fraction
from itertools import pairwise, product
from typing import NamedTuple

from whenabouts.answers.trends import Convolution
from whenabouts.engines.trends.bounds import check_density
from whenabouts.errors import Unusable
from whenabouts.model.trends.shapes import (
    LONGEST,
    Place,
    Shape,
    merged,
    parse_place,
    parse_shape,
    timed_pieces,
)


class _Part(NamedTuple):
    letters: str  # empty for steps, which jump
    times: tuple[Place, ...]
    heights: tuple[Fraction, ...] = ()  # if it is level between the times

    @property
    def has_one_peak(self) -> bool:
        return bool(self.letters and re.fullmatch("i?c?d?", self.letters))


def convolve(cause: str | Shape, delay: str | Shape, log_concave: bool = False) -> Convolution:
    """Each is a shape, or steps with their heights: `5[0,1]1[1,3]`.

    `log_concave` says that one of the two is, as normal, uniform and exponential densities are.
    """
    a, b = parts = _part(str(cause)), _part(str(delay))
    support = (a.times[0] + b.times[0], a.times[-1] + b.times[-1]) if a.times and b.times else None
    if a.heights and b.heights:
        knots = _convolved_steps(a, b)
        letters = "".join("cid"[(y > x) - (y < x)] for (_, x), (_, y) in pairwise(knots))
        return Convolution((merged(letters),), support, "Computed exactly.", knots)
    if log_concave and not any(part.has_one_peak for part in parts):
        raise Unusable("a log-concave density has one peak, and neither shape has", "Check them.")
    if not all(part.has_one_peak for part in parts):
        return Convolution(("?",), support, "Nothing follows unless both have a single peak.")
    if log_concave or "c" in (a.letters, b.letters):
        return Convolution(("id", "icd"), support, "One peak stays one, as one is log-concave.")
    reason = "Two single peaks can make several, unless one of the densities is log-concave."
    return Convolution(("?",), support, reason)


def _part(text: str) -> _Part:
    if re.match(r"\s*[-+.\d]", text):
        pieces, times = timed_pieces(text)
        heights = tuple(map(parse_place, pieces))
        if min(heights) < 0 or not any(heights) or any(map(math.isinf, heights + times)):
            raise Unusable(f"{text} is no density", "Give finite times, and heights from 0 up.")
        if len(heights) > LONGEST:
            raise Unusable(f"a density has more than {LONGEST} steps", "Merge some.")
        return _Part("", times, tuple(Fraction(height) for height in heights))
    shape = parse_shape(text)
    check_density(shape)
    level = (Fraction(1),) if shape.letters == "c" and shape.times else ()
    return _Part(shape.letters, shape.times, level)


def _convolved_steps(a: _Part, b: _Part) -> tuple[tuple[Fraction, Fraction], ...]:
    """Each jump of one with each jump of the other bends the result, which is linear between."""
    bends: dict[Fraction, Fraction] = {}
    for (s, x), (t, y) in product(_jumps(a), _jumps(b)):
        bends[s + t] = bends.get(s + t, 0) + x * y
    times = sorted(time for time, bend in bends.items() if bend)
    knots, slope = [(times[0], Fraction(0))], Fraction(0)
    for time, then in pairwise(times):
        slope += bends[time]
        knots.append((then, knots[-1][1] + slope * (then - time)))
    return tuple(knots)


def _jumps(part: _Part) -> list[tuple[Fraction, Fraction]]:
    times = [Fraction(time) for time in part.times]
    mass = sum(
        h * (end - start) for h, (start, end) in zip(part.heights, pairwise(times), strict=True)
    )
    levels = pairwise((Fraction(0), *part.heights, Fraction(0)))
    return [
        (time, (after - before) / mass) for time, (before, after) in zip(times, levels, strict=True)
    ]
