"""Distributions over timelines, for models with no numbers."""

from dataclasses import dataclass
from fractions import Fraction

Chance = Fraction | float


@dataclass(frozen=True, slots=True)
class Uniform:
    """Every consistent timeline counts once."""


@dataclass(frozen=True, slots=True)
class Continuous:
    """Endpoints coincide only where a statement says so."""


@dataclass(frozen=True, slots=True)
class Grid:
    """Endpoints fall on `size` ordered points."""

    size: int


@dataclass(frozen=True, slots=True)
class BirthDeath:
    """Each tick, an unborn event starts with probability p and a living one ends with q."""

    p: Chance
    q: Chance
    own_rates: tuple[tuple[str, Chance, Chance], ...] = ()  # things with their own p and q


Prior = Uniform | Continuous | Grid | BirthDeath
