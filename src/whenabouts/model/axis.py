"""The line on which a model's times lie, and how positions on it are shown."""

import math
from dataclasses import dataclass
from typing import Literal

from whenabouts.model import calendars, showing, zones
from whenabouts.model.units import DAY, NANOSECONDS, SECOND, YEAR, converted
from whenabouts.model.values import Exact, ratio, rounded

Position = Exact | float


@dataclass(frozen=True, slots=True)
class Axis:
    """Positions are elapsed time since `origin`, or calendar years if `even` names a unit."""

    kind: Literal["number", "calendar", "clock"] = "number"
    unit: str | None = None  # of every position and length in the network and the answers
    bare_unit: str | None = None  # of a length written with none
    bare_times: bool = True  # whether a bare number can stand for a time
    origin: int = 0  # counted as a `Moment` is, and near the data so that floats keep their digits
    even: Literal["", "years", "months"] = ""  # which all have one length on this axis
    precision: str = "days"  # the finest unit written
    era: str = ""  # the notation of the input, as in `Moment`
    spelled: bool = False
    zone: str | None = None  # in which times are shown; positions are then universal

    @property
    def has_times_of_day(self) -> bool:
        return self.kind != "number" and NANOSECONDS[self.precision] < DAY

    def position(self, time: int) -> Exact:
        """Where a count of nanoseconds, such as a `Moment`'s start, lies."""
        unit = self.unit or "years"
        if self.even:
            return converted(calendars.to_years(time, self.even == "months"), "years", unit)
        return ratio(time - self.origin, NANOSECONDS[unit])

    def show_time(
        self, position: Position, spread: float | None = None, just_before: bool = False
    ) -> str:
        """A time for people, at the precision that suits the input and the `spread`.

        `just_before` is for a latest time that is never reached: what lies in 1666 ends in 1666.
        """
        if self.kind == "number":
            return showing.number(position, spread)
        width = (spread or 0) * NANOSECONDS[self.unit or "years"]
        local, offset = self._local(position, just_before)
        step = showing.step_for(width, self.precision, self.kind == "calendar")
        if NANOSECONDS[step] >= DAY:
            return showing.date(local, step, self.era, self.spelled)
        local = rounded(local, NANOSECONDS[step] if width else 1)
        if self.kind == "clock":
            days, local = divmod(local, DAY)
            later = f" ({days:+} day{'s' * (abs(days) > 1)})" if days else ""
            return showing.time_of_day(local, step) + offset + later
        day = showing.date(local, "days", self.era, self.spelled)
        return f"{day} {showing.time_of_day(local % DAY, step)}{offset}"

    def show_length(self, length: Position, spread: float | None = None) -> str:
        if self.unit is None:
            return showing.number(length, spread)
        return showing.length(length, spread, self.unit, any_unit=self.kind != "number")

    def json_time(self, position: Position, just_before: bool = False) -> str | int | float:
        """A number on a numeric axis, ISO 8601 otherwise. A clock's hours may run past 24."""
        if self.kind == "number":
            whole = not isinstance(position, float) and position.denominator == 1
            return int(position) if whole and -(2**63) < position < 2**63 else float(position)
        local, offset = self._local(position, just_before)
        if self.kind == "clock":
            return "-" * (local < 0) + showing.time_of_day(abs(local), "seconds") + offset
        day, time = divmod(local, DAY)
        date = calendars.iso_date(*calendars.civil(day))
        if time or self.has_times_of_day:
            return f"{date}T{showing.time_of_day(time, 'seconds')}{offset}"
        return date

    def _local(self, position: Position, just_before: bool) -> tuple[int, str]:
        """Nanoseconds on the local clock, and that clock's offset as text."""
        size = NANOSECONDS[self.unit or "years"]
        above, below = position.as_integer_ratio()
        if self.even:
            time = calendars.from_years(above * size, below * YEAR, self.even == "months")
        else:
            time = self.origin + rounded(above * size, below) // below
        if isinstance(position, float):  # its last digits are noise
            finer = math.ceil(min(NANOSECONDS[self.precision], SECOND) / 1000)
            time = rounded(time, finer if self.has_times_of_day else SECOND)
        if self.zone is None:
            return time - (just_before and not self.has_times_of_day), ""
        offset = zones.offset_at(time, self.zone)
        return time + offset, zones.offset_text(offset)
