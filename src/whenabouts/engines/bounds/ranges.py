"""The earliest and latest value of a difference."""

from dataclasses import dataclass
from typing import NamedTuple

from whenabouts.engines.bounds.graph import Scale
from whenabouts.engines.bounds.scaling import Whole
from whenabouts.model.formulas import Bound
from whenabouts.model.values import Exact


class Extent(NamedTuple):
    """None means unbounded; an open end is approached and never reached."""

    earliest: Exact | None = None
    latest: Exact | None = None
    earliest_is_open: bool = False
    latest_is_open: bool = False

    def negated(self) -> "Extent":
        low, high = (None if end is None else -end for end in (self.latest, self.earliest))
        return Extent(low, high, self.latest_is_open, self.earliest_is_open)

    def settles(self, bound: Bound) -> bool | None:
        """Whether a bound on this same difference must hold, or cannot; None if neither."""
        limit, strict = bound.limit, bound.strict
        if self.latest is not None and (self.latest, strict) <= (limit, self.latest_is_open):
            return True
        if self.earliest is None:
            return None
        return False if (self.earliest, strict or self.earliest_is_open) > (limit, False) else None


@dataclass(frozen=True, eq=False)
class Extents:
    """The extent of every point, measured from one of them."""

    back: Whole  # how far each can lie before that point, as a weight, or `far`
    ahead: Whole
    far: int
    scale: Scale

    def __getitem__(self, point: int) -> Extent:
        back, ahead = self.back[point], self.ahead[point]
        earliest, low_open = self.scale.limit(-back) if back < self.far else (None, False)
        latest, high_open = self.scale.limit(ahead) if ahead < self.far else (None, False)
        return Extent(earliest, latest, low_open, high_open)
