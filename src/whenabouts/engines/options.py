"""How hard an engine should work, and on what."""

import time
from dataclasses import dataclass, field

from whenabouts import limits
from whenabouts.errors import Undecided, Unusable


@dataclass(frozen=True, slots=True)
class Options:
    error: float = 0.0025  # the largest standard error of a sampled probability
    seed: int = 0
    alpha: float = 0.01  # the level at which measurements are said to disagree
    timeout: float | None = None  # seconds for one document
    pairs: bool | None = None  # every pair's relations; by default, unless the model is large
    times: bool = True  # every point's summary, and every doubted statement's probability
    why: bool = False
    draws: bool = False  # keep draws even where the answers are exact
    started: float = field(default_factory=time.monotonic, compare=False)

    def __post_init__(self) -> None:
        if not 1e-4 <= self.error <= 0.5:
            raise Unusable(f"an error of {self.error} is out of range", "Give 0.0001 to 0.5.")
        if not 0 < self.alpha < 1:
            raise Unusable(f"a level of {self.alpha} is out of range", "Give one between 0 and 1.")
        if self.seed < 0:
            raise Unusable(f"the seed {self.seed} is negative", "Give a whole number from 0.")
        if self.timeout is not None and not self.timeout > 0:
            raise Unusable(f"a timeout of {self.timeout} is no time", "Give seconds, above 0.")

    def wants_pairs(self, things: int) -> bool:
        if self.pairs and things > limits.THINGS_PAIRED:
            raise Unusable(
                f"all pairs of {things:,} things are too many (the limit is "
                f"{limits.THINGS_PAIRED:,} things)",
                "Ask about the pairs that matter.",
            )
        return things <= limits.THINGS_PAIRED_UNASKED if self.pairs is None else self.pairs

    def seconds_left(self) -> float | None:
        return None if self.timeout is None else self.started + self.timeout - time.monotonic()

    def check_time(self) -> None:
        if (left := self.seconds_left()) is not None and left <= 0:
            raise Undecided(f"No answer within {self.timeout:g} s. Allow more with --timeout.")
