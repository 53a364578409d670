"""The cheapest statements to drop."""

from dataclasses import dataclass

from whenabouts.answers.verdict import Conflict
from whenabouts.model.model import Model
from whenabouts.model.statements import Quote


@dataclass(frozen=True, slots=True)
class Dropped:
    quote: Quote
    conflict: Conflict  # with statements that are kept; empty if none was proved minimal
    instead: str = ""  # what would fit in its place


@dataclass(frozen=True, slots=True)
class Repair:
    dropped: tuple[Dropped, ...]
    optimal: bool  # proved that no cheaper repair exists
    unique: bool | None  # whether it is the only one so cheap; None if not settled
    model: Model  # what is left
