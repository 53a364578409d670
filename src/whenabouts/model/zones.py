"""Time zones. Times are nanoseconds since day 0 of `calendars`."""

import functools
import re
from datetime import datetime, timedelta, timezone, tzinfo

from whenabouts.errors import Unusable
from whenabouts.model.calendars import day_number
from whenabouts.model.units import DAY, HOUR, MINUTE, SECOND

_OFFSET = re.compile(r"(?:Z|UTC|GMT)?(?:([+−-])(\d\d?):?([0-5]\d)?)?", re.IGNORECASE)
_ABBREVIATION = r"(?-i:(?:[ECMP][SD]|[BIJK]S|[CEW]ES?|A[CEW][SD]|NZ[SD])T)"
ZONE_NAME = (
    r"(?:Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc|US)"
    rf"/[\w/+-]*\w|{_ABBREVIATION}"
)
_ZONED_YEARS = day_number(2) * DAY, day_number(9999) * DAY


@functools.cache
def zone_named(name: str) -> tzinfo:
    if name and (found := _OFFSET.fullmatch(name)):
        sign, hours, minutes = found.groups("0")
        if int(hours) > 18:
            raise Unusable(f"no zone has the offset {name}", "Offsets lie within 18 hours of UTC.")
        offset = timedelta(hours=int(hours), minutes=int(minutes))
        return timezone(offset if sign == "+" else -offset)
    remedy = "Give an offset such as +01:00, or a name such as Europe/Paris."
    if re.fullmatch(_ABBREVIATION, name):
        raise Unusable(f"{name} is ambiguous: zones share and misuse such abbreviations", remedy)
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise Unusable(f"there is no time zone named {name}", remedy) from None


def is_fixed(zone: str) -> bool:
    return isinstance(zone_named(zone), timezone)


def to_universal(local: int, zone: str, exact: bool = True) -> int:
    """An `exact` time must occur once; a day begins when it can, even if midnight is skipped."""
    wall = _datetime(local, zone)
    first, second = _offset(wall), _offset(wall.replace(fold=1))
    if exact and first != second:
        written = f"{wall:%Y-%m-%dT%H:%M:%S}"
        readings = " or ".join(written + offset_text(offset) for offset in (first, second))
        if first > second:
            cause = f"{written} is ambiguous: it occurs twice in {zone}, as the clocks go back"
        else:
            cause = f"{written} does not exist in {zone}, as the clocks go forward"
        raise Unusable(cause, f"Write {readings}.")
    return local - first


def offset_at(universal: int, zone: str) -> int:
    return _offset(zone_named(zone).fromutc(_datetime(universal, zone)))


def offset_text(offset: int) -> str:
    hours, rest = divmod(abs(offset), HOUR)
    seconds = f":{rest % MINUTE // SECOND:02}" if rest % MINUTE else ""
    return f"{'-' if offset < 0 else '+'}{hours:02}:{rest // MINUTE:02}{seconds}"


def _datetime(time: int, zone: str) -> datetime:
    known = min(max(time, _ZONED_YEARS[0]), _ZONED_YEARS[1])
    return datetime(1, 1, 1, tzinfo=zone_named(zone)) + timedelta(0, (known - DAY) // SECOND)


def _offset(time: datetime) -> int:
    return int((time.utcoffset() or timedelta()).total_seconds()) * SECOND
