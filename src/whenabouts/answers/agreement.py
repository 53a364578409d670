"""Whether measurements agree, and which to distrust."""

from dataclasses import dataclass

from whenabouts.model.axis import Position
from whenabouts.model.statements import Quote


@dataclass(frozen=True, slots=True)
class Suspect:
    quote: Quote
    z: float  # the standardised residual
    predicted: Position  # what the other statements say of the same quantity
    predicted_sd: float
    is_time: bool


@dataclass(frozen=True, slots=True)
class Agreement:
    chi2: float
    df: int
    p: float
    suspects: tuple[Suspect, ...]  # worst first
