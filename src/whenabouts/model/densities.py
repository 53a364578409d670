"""Lowered densities: a family and exact parameters in the axis's unit."""

from typing import NamedTuple

from whenabouts.model.values import Exact


class Density(NamedTuple):
    """Parameters are in the language's order, such as `normal(mean, sd)`.

    The family `table` (which `radiocarbon` lowers to) is linear between its knots and zero outside
    them. Its one parameter is an exact shift, to be added to the rising `knots`.
    """

    family: str
    parameters: tuple[Exact, ...]
    knots: tuple[float, ...] = ()
    heights: tuple[float, ...] = ()  # they integrate to 1
