"""Lowered densities: a family and exact parameters in the axis's unit."""

import functools
from typing import NamedTuple

from whenabouts.model.values import Exact

# What each parameter is: a `place` is a value of the quantity, a `spread` a length from zero up,
# a `size` a length above zero, and a `ratio` a bare number above zero.
FAMILIES = {
    "normal": {"mean": "place", "sd": "spread"},
    "uniform": {"low": "place", "high": "place"},
    "triangular": {"low": "place", "mode": "place", "high": "place"},
    "pert": {"low": "place", "mode": "place", "high": "place"},
    "exponential": {"mean": "size"},
    "lognormal": {"mean": "size", "sd": "spread"},
    "gamma": {"mean": "size", "sd": "spread"},
    "weibull": {"shape": "ratio", "scale": "size"},
    "student": {"centre": "place", "scale": "spread", "df": "ratio"},
}

Role = bool | None  # whether a value is a time, as against a length; None for a ratio


@functools.cache
def roles(family: str, of_time: bool) -> tuple[Role, ...]:
    kinds = FAMILIES.get(family, {}).values()
    return tuple(None if kind == "ratio" else of_time and kind == "place" for kind in kinds)


class Density(NamedTuple):
    """Parameters are in the language's order, such as `normal(mean, sd)`.

    The family `table` (which `radiocarbon` lowers to) is linear between its knots and zero outside
    them. Its one parameter is an exact shift, to be added to the rising `knots`.
    """

    family: str
    parameters: tuple[Exact, ...]
    knots: tuple[float, ...] = ()
    heights: tuple[float, ...] = ()  # they integrate to 1
