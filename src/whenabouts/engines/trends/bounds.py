"""What a density's shape says of its probabilities and of its tail."""

import math
from fractions import Fraction
from itertools import pairwise, product

from whenabouts.answers.trends import Bounds, Tail
from whenabouts.errors import Unusable
from whenabouts.model.trends.shapes import Place, Shape


def check_density(shape: Shape) -> None:
    ends = zip(
        shape.times[:1] + shape.times[-1:], shape.letters[0] + shape.letters[-1], "id", strict=False
    )
    for time, letter, needed in ends:
        if math.isinf(time) and letter not in (needed, "?"):
            raise Unusable(
                f"no density has the shape {shape}: it has to die away at an unbounded end",
                "Give it a finite support.",
            )


def probability_bounds(
    shape: Shape, support: tuple[Place, Place], target: tuple[Place, Place]
) -> Bounds:
    """The least and the most that a density of this shape can put in the target.

    Slice the density at every height: it is a mixture of uniform densities, each of which starts
    where it rises and ends where it falls, or at the ends of the support. One of those is extreme.
    """
    first, last = support
    if not (first < last and target[0] <= target[1]):
        raise Unusable("a range ends before it starts", "Put the lower end first.")
    check_density(Shape(shape.letters, support))
    stretches = list(pairwise(shape.times)) or [support] * len(shape.letters)
    phases = [
        ("i", (first, first)),
        *zip(shape.letters, stretches, strict=True),
        ("d", (last, last)),
    ]
    marks = {first, last, *shape.times, *target}
    shares = [
        _share(start, end, target)
        for place, (rise, (a, b)) in enumerate(phases)
        for fall, (c, d) in phases[place:]
        if rise in "i?" and fall in "d?"
        for start, end in product(
            (x for x in marks if a <= x <= b), (x for x in marks if c <= x <= d)
        )
        if start < end
    ]
    return Bounds(min(low for low, _ in shares), max(high for _, high in shares))


def _share(start: Place, end: Place, target: tuple[Place, Place]) -> tuple[Fraction, Fraction]:
    """Of a uniform density, or the range of it as the density spreads without bound."""
    if open_ends := [place for place in (start, end) if math.isinf(place)]:
        reached = [Fraction(place in target and target[0] < target[1]) for place in open_ends]
        return min(reached), max(reached)
    share = Fraction(max(0, min(end, target[1]) - max(start, target[0]))) / Fraction(end - start)
    return share, share


def tail(shape: Shape, error: Fraction, mean: Place | None = None) -> Tail:
    """Where any density of this shape can be cut. With no intervals, it starts at 0."""
    check_density(shape)
    finite = None if shape.letters[-1] == "?" else shape.letters[-1] != "d"
    start, end = (shape.times[0], shape.times[-1]) if shape.times else (Fraction(0), math.inf)
    if mean is not None and not start < mean < end:
        raise Unusable("the mean lies outside the support", "Give one inside it.")
    cuts: list[tuple[Place, str]] = []
    if not math.isinf(end):
        cuts.append((end, "The support ends there."))
        if shape.letters[-1] in "cd" and not set(shape.letters) & set("i?"):
            cuts.append((end - error * (end - start), "No tail is heavier than a uniform one."))
    if mean is not None and not math.isinf(start):
        if set(shape.letters) & set("i?"):
            cuts.append((start + (mean - start) / error, "By Markov's inequality."))
        else:
            reason = "By Markov's inequality, halved for a density that never rises."
            cuts.append((start + (mean - start) / (2 * error), reason))
    unknown = (
        "Its last stretch does not fall, so the support must end somewhere; give the intervals."
        if finite
        else "Some cut will do for each density, but no one cut for all; give a mean or a density."
    )
    cut, reason = min(cuts) if cuts else (None, unknown)
    return Tail(str(shape), finite, float(error), cut, reason)
