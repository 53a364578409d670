"""Units of time. A year is the Gregorian mean of 365.2425 days, and a month a twelfth of it."""

import functools

from whenabouts.model.values import Exact, ratio

SECOND = 10**9
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
YEAR = 31_556_952 * SECOND

_UNITS = {
    "millennia": (1000 * YEAR, "millennium kyr kyrs"),
    "centuries": (100 * YEAR, "century"),
    "decades": (10 * YEAR, "decade"),
    "years": (YEAR, "year yrs yr y"),
    "months": (YEAR // 12, "month mos mo"),
    "weeks": (7 * DAY, "week wks wk w"),
    "days": (DAY, "day d"),
    "hours": (HOUR, "hour hrs hr h"),
    "minutes": (MINUTE, "minute mins min m"),
    "seconds": (SECOND, "second secs sec s"),
    "milliseconds": (10**6, "millisecond msec ms"),
    "microseconds": (10**3, "microsecond usec us µs μs"),
    "nanoseconds": (1, "nanosecond nsec ns"),
}
NANOSECONDS = {name: size for name, (size, _) in _UNITS.items()}
SPELLINGS = {word: name for name, (_, words) in _UNITS.items() for word in (name, *words.split())}


@functools.lru_cache(maxsize=1 << 12)
def converted(amount: Exact, unit: str, target: str) -> Exact:
    return amount if unit == target else ratio(amount * NANOSECONDS[unit], NANOSECONDS[target])


def finest(*units: str) -> str:
    return min(units, key=NANOSECONDS.__getitem__)


def counted(amount: str, unit: str) -> str:
    """`1 year`, `2 years`; a unit that is not one of time is left as it is."""
    return f"{amount} {_UNITS[unit][1].split()[0] if amount == '1' and unit in _UNITS else unit}"
