"""How well a prior predicts which of two things starts first."""

from dataclasses import dataclass

from whenabouts.answers.displayed import Displayed
from whenabouts.errors import Problem


@dataclass(frozen=True, slots=True)
class Bin:
    """The pairs given a probability from `low` up to `high`, and how often it came true."""

    low: float
    high: float
    pairs: int
    predicted: float
    observed: float


@dataclass(frozen=True, slots=True)
class Skill:
    """One predictor's figures. The probability is that what is told first starts first."""

    name: str
    pairs: int
    accuracy: float  # an even chance counts as half right
    accuracy_error: float  # its standard error over documents
    log_loss: float  # in nats
    calibration_error: float  # of the confidence in the order that is picked
    directed_calibration_error: float  # of `bins`, so that it also shows a bias towards text order
    bins: tuple[Bin, ...] = ()  # those that hold any pair


@dataclass(frozen=True, slots=True)
class Evaluation(Displayed):
    prior: Skill
    uniform: Skill
    text_order: Skill
    documents: int
    folds: int | None  # None if the prior was given, and so not cross-validated
    settled: int  # labelled pairs whose order the documents themselves decide
    unordered: int  # labels, such as VAGUE and EQUAL, that put neither start first
    error: float  # the largest standard error of any probability that was scored
    seed: int
    unmatched: tuple[Problem, ...] = ()  # labels that name an unknown document or event
    warnings: tuple[Problem, ...] = ()
    problems: tuple[Problem, ...] = ()  # of files that could not be used

    @property
    def skills(self) -> tuple[Skill, Skill, Skill]:
        return self.prior, self.uniform, self.text_order
