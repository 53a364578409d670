"""Trend strings such as `id` and `i[0,5]d[5,inf]`."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, pairwise

from whenabouts.errors import Unusable

Place = Fraction | float  # a float is infinite
DIRECTIONS = "cdi"
LONGEST = 200
OPPOSITE = str.maketrans("id", "di")

_PIECE = re.compile(r"([^\[\]]+)\[([^\[\],]+),([^\[\],]+)\]")


@dataclass(frozen=True, slots=True)
class Shape:
    """Stretches that increase, decrease, are constant or are unknown: i, d, c and ?."""

    letters: str
    times: tuple[Place, ...] = ()  # if known: where each stretch starts, and where the last ends

    def __str__(self) -> str:
        ranges = [f"[{place_text(a)},{place_text(b)}]" for a, b in pairwise(self.times)]
        return "".join(map(str.__add__, self.letters, ranges)) if ranges else self.letters


def parse_shape(text: str) -> Shape:
    """Either every letter has its interval, or none has."""
    if "[" not in text:
        return Shape(checked_letters(text))
    letters, times = timed_pieces(text)
    if any(len(letter) != 1 for letter in letters):
        raise Unusable(f"only some letters of {text} have an interval", "Give all or none one.")
    return Shape(checked_letters("".join(letters)), times)


def checked_letters(text: str) -> str:
    letters = text.strip().lower()
    remedy = "Use i (increases), d (decreases), c (is constant) and ? (unknown), as in did."
    if not letters or set(letters) - set(DIRECTIONS + "?"):
        raise Unusable(f'"{text}" is not a shape', remedy)
    if len(letters) > LONGEST:
        raise Unusable(f"the shape has more than {LONGEST} letters", "Leave some to a ?.")
    if merged(letters) != letters:
        raise Unusable(f'the shape "{text}" repeats a letter', f'Write "{merged(letters)}".')
    return letters


def timed_pieces(text: str) -> tuple[list[str], tuple[Place, ...]]:
    """What stands before each interval of `x[0,1]y[1,2]`, and the times that part them."""
    packed = "".join(text.split())
    pieces = _PIECE.findall(packed)
    if not pieces or "".join(f"{head}[{a},{b}]" for head, a, b in pieces) != packed:
        raise Unusable(f'"{text}" is not a shape with intervals', "Write it as i[0,5]d[5,10].")
    ranges = [(parse_place(a), parse_place(b)) for _, a, b in pieces]
    if any(a >= b for a, b in ranges) or any(x[1] != y[0] for x, y in pairwise(ranges)):
        raise Unusable(
            f"the intervals of {text} do not follow each other",
            "Each must end after it starts, and start where the one before it ends.",
        )
    return [head for head, _, _ in pieces], (ranges[0][0], *(b for _, b in ranges))


def parse_place(text: str) -> Place:
    """A decimal, a fraction such as `5/6`, `inf` or `-inf`."""
    if text.strip().lower().lstrip("+-") == "inf":
        return float(text)
    if re.fullmatch(
        r"\s*[-+]?(\d{1,30}/0*[1-9]\d{0,30}|(\d{1,30}\.?|\d{0,30}\.\d{1,30})(e[-+]?\d\d?)?)\s*",
        text,
    ):
        return Fraction(text)
    raise Unusable(f'"{text}" is not a number', "Write one such as 2, 0.5, 5/6 or inf.")


def place_text(place: Place) -> str:
    decimal = f"{float(place):.12g}"
    return decimal if math.isinf(place) or Fraction(decimal) == place else str(place)


def merged(letters: Iterable[str]) -> str:
    """The letters with each run of equal ones as one."""
    return "".join(letter for letter, _ in groupby(letters))


def merged_shape(letters: str, times: Iterable[Place]) -> Shape:
    edges = zip(times, " " + letters, letters + " ", strict=True)
    return Shape(merged(letters), tuple(time for time, left, right in edges if left != right))
