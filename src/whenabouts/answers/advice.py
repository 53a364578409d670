"""What it would be most useful to find out next."""

from dataclasses import dataclass

from whenabouts.answers.solution import Solution
from whenabouts.model.statements import Quote


@dataclass(frozen=True, slots=True)
class OpenPair:
    """Learning how `a` relates to `b` would remove `bits` of uncertainty, on average."""

    a: str
    b: str
    bits: float
    p: dict[str, float]


@dataclass(frozen=True, slots=True)
class Narrowing:
    """The deviation that a time would be left with, if this statement's quantity were measured."""

    quantity: str
    quote: Quote
    sd: float  # if it is measured once more, as precisely as before
    sd_if_known: float  # if it is found exactly
    is_repeatable: bool  # the statement is a normal measurement; if not, both are the same


@dataclass(frozen=True, slots=True)
class Target:
    question: str
    sd: float | None  # None if nothing pins it down
    narrowings: tuple[Narrowing, ...] = ()  # the best first
    draws: int = 0  # on which the figures rest; 0 if they are exact


@dataclass(frozen=True, slots=True, repr=False)
class Advice(Solution):
    pairs: tuple[OpenPair, ...] = ()  # the best first
    targets: tuple[Target, ...] = ()
