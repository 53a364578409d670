"""Day numbers for any year. Years are astronomical (0 is 1 BCE), and day 1 is 0001-01-01."""

import functools
from datetime import date

from whenabouts.model.units import DAY
from whenabouts.model.values import Exact, ratio, rounded

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
PRESENT = 1950  # the year 0 BP
CYCLE = 146_097  # days in 400 Gregorian years, after which the calendar repeats


@functools.lru_cache(maxsize=1 << 16)
def day_number(year: int, month: int = 1, day: int = 1, julian: bool = False) -> int:
    """Months past December and days past a month's end carry over."""
    years, months = divmod(12 * year + month - 3, 12)  # from March, so that leap days come last
    leap_days = years // 4 + (-2 if julian else years // 400 - years // 100)
    return 365 * years + leap_days + (153 * months + 2) // 5 + day - 306


def civil(number: int, julian: bool = False) -> tuple[int, int, int]:
    """The year, month and day of a day number."""
    if julian:  # every four Julian years run like 2001 to 2004
        cycles, rest = divmod(number + 1, 1461)
        found = date.fromordinal(day_number(2001) + rest)
        return found.year - 2000 + 4 * cycles, found.month, found.day
    cycles, rest = divmod(number - 1, CYCLE)
    found = date.fromordinal(rest + 1)
    return found.year + 400 * cycles, found.month, found.day


def month_length(year: int, month: int, julian: bool = False) -> int:
    return day_number(year, month + 1, 1, julian) - day_number(year, month, 1, julian)


def iso_date(year: int, month: int, day: int) -> str:
    return f"{year:{'04' if 0 <= year <= 9999 else '+05'}}-{month:02}-{day:02}"


@functools.lru_cache(maxsize=1 << 16)
def to_years(time: int, even_months: bool) -> Exact:
    """Nanoseconds since day 0 as a year and a share of it.

    With `even_months` each month is a twelfth and February always has 29 shares, so that adding
    whole years keeps the day and the month.
    """
    year, month, _ = civil(time // DAY)
    if not even_months:
        start, end = day_number(year) * DAY, day_number(year + 1) * DAY
        return year + ratio(time - start, end - start)
    share = ratio(time - day_number(year, month) * DAY, month_length(4, month) * DAY)
    return year + ratio(month - 1 + share, 12)


def from_years(above: int, below: int, even_months: bool) -> int:
    """The reverse of `to_years`, for `above / below` years."""
    if not even_months:
        year, share = divmod(above, below)
        start, end = day_number(year) * DAY, day_number(year + 1) * DAY
        return start + rounded(share * (end - start), below) // below
    months, share = divmod(12 * above, below)
    year, month = months // 12, months % 12 + 1
    time = rounded(share * month_length(4, month) * DAY, below) // below
    if month_length(year, month) == 28 and time > 27 * DAY:  # the 28th has two shares
        time = (time + 27 * DAY) // 2
    return day_number(year, month) * DAY + time
