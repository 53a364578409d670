"""How many timelines there are, and which."""

from dataclasses import dataclass

from whenabouts.answers.answer import Probability
from whenabouts.model.statements import Quote


@dataclass(frozen=True, slots=True)
class Count:
    count: int
    log10: float
    exact: bool = True
    relative_error: float = 0.0  # the standard error of an estimate, as a share of it


@dataclass(frozen=True, slots=True)
class Listed:
    timeline: str  # such as "| |a|a, b| |"
    p: Probability | None
    error: float = 0.0
    broken: tuple[Quote, ...] = ()  # the doubted statements that it makes false
