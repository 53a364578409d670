"""Numbers, durations and dates as written, stored exactly."""

from dataclasses import dataclass
from fractions import Fraction

Exact = int | Fraction


@dataclass(frozen=True, slots=True)
class Number:
    """A bare number: a position or a length in the model's unit."""

    amount: Exact


@dataclass(frozen=True, slots=True)
class Duration:
    text: str


@dataclass(frozen=True, slots=True)
class Moment:
    text: str


Value = Number | Duration | Moment
