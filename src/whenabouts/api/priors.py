"""A prior given apart from the model."""

import os
from dataclasses import replace

from whenabouts.formats.writing import PathLike
from whenabouts.model.model import Model
from whenabouts.model.priors import Prior

GivenPrior = Prior | PathLike | None


def read_prior(prior: GivenPrior) -> Prior | None:
    """A prior from its spelling in the language, such as `grid(12)`."""
    if not isinstance(prior, str | os.PathLike):
        return prior
    from whenabouts.formats.when.parser import parse_prior

    return parse_prior(os.fspath(prior))


def with_prior(model: Model, prior: GivenPrior) -> Model:
    """The model under this prior, or under its own if none is given."""
    return model if prior is None else replace(model, prior=read_prior(prior))
