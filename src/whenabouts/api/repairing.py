"""Repair."""

from dataclasses import replace
from typing import Unpack

from whenabouts.answers.solution import Solution
from whenabouts.api.loading import as_model
from whenabouts.api.solving import Settings
from whenabouts.engines.options import Options
from whenabouts.engines.repair import cheapest
from whenabouts.engines.solve import check
from whenabouts.errors import Undecided
from whenabouts.formats.writing import PathLike
from whenabouts.model.lowering.lower import lower
from whenabouts.model.model import Model


def repair(model: Model | PathLike, **settings: Unpack[Settings]) -> Solution:
    """The fewest statements to drop, or the least believed, so that the rest can all hold.

    `.repair` has them, and the model that is left; the status is that model's. With a `timeout`
    it is the best repair so far, or None with the status `undecided`.
    """
    network, options = lower(as_model(model)), Options(**settings)
    try:
        mended = cheapest.repair(network, options)
    except Undecided as reason:
        return Solution(network.model, "undecided", notes=(str(reason),))
    solution = Solution(network.model, axis=network.axis, notes=network.readings)
    if network.measurements or network.model.prior:  # which may still disagree, or leave no room
        solution = check(lower(mended.model) if mended.dropped else network, Options(**settings))
    works = solution.status != "inconsistent"
    return replace(solution, model=network.model, repair=mended if works else None)
