"""What is known of one time or length. Values are positions on the solution's axis."""

from dataclasses import dataclass

from whenabouts.model.axis import Position


@dataclass(frozen=True, slots=True)
class Summary:
    """None means unbounded. `low` and `high` enclose 95%; `earliest` and `latest` are hard."""

    mean: Position | None = None
    sd: float | None = None
    median: Position | None = None
    low: Position | None = None
    high: Position | None = None
    earliest: Position | None = None
    latest: Position | None = None
    is_time: bool = True  # as against a length
    earliest_is_open: bool = False  # the bound is approached and never reached
    latest_is_open: bool = False
    error: float = 0.0  # the standard error of the mean; 0 if exact
    ranges: tuple[tuple[Position, Position], ...] = ()  # the 95% region, if in several parts
    feasible: tuple[tuple[Position | None, Position | None], ...] = ()  # if alternatives split it
