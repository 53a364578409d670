"""A trend such as `di` as a line. Only its directions mean anything."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

_SLOPES = {"i": 1, "d": -1, "c": 0, "?": 0}


def strokes(letters: str) -> Iterator[tuple[bool, list[tuple[float, float]]]]:
    """For each letter, whether it is known, and an eased line within the unit square."""
    levels = list(accumulate(map(_SLOPES.__getitem__, letters), initial=0))
    low, high = min(levels), max(levels)
    heights = [(level - low) / (high - low) if high > low else 0.5 for level in levels]
    shares = [step / 10 for step in range(11)]
    for place, (start, end) in enumerate(pairwise(heights)):
        eased = (start + (end - start) * t * t * (3 - 2 * t) for t in shares)
        line = [((place + t) / len(letters), y) for t, y in zip(shares, eased, strict=True)]
        yield letters[place] != "?", line
