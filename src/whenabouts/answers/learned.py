"""A prior that was fitted, and what it rests on."""

from dataclasses import dataclass

from whenabouts.answers.displayed import Displayed
from whenabouts.errors import Problem
from whenabouts.model.fitted import Fitted


@dataclass(frozen=True, slots=True)
class Influence:
    """The standard deviation of an attribute's effect on the paces of birth and of death."""

    attribute: str
    birth: float
    death: float


@dataclass(frozen=True, slots=True)
class Learned(Displayed):
    prior: Fitted
    pairs: int
    timelines: int  # that were seen whole
    log_likelihood: float
    influences: tuple[Influence, ...] = ()  # the strongest first
    notes: tuple[str, ...] = ()
    unmatched: tuple[Problem, ...] = ()  # labels that name an unknown document or event
    warnings: tuple[Problem, ...] = ()
    problems: tuple[Problem, ...] = ()  # of files that could not be used
