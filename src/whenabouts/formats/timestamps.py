"""A log's times as exact whole numbers."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import repeat
from math import lcm
from operator import floordiv, sub
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whenabouts.errors import Unusable
from whenabouts.formats.columns import Columns
from whenabouts.formats.tables.cells import Values
from whenabouts.model import zones
from whenabouts.model.axis import Axis
from whenabouts.model.calendars import day_number
from whenabouts.model.units import DAY, NANOSECONDS
from whenabouts.model.values import Duration, Exact, Moment, Number, Value

_WIDEST = 2**62  # so that a difference fits in 64 bits too
_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?"
_NO_DIGITS = str.maketrans("123456789", "0" * 9)


class Stamps(NamedTuple):
    times: NDArray[np.int64]
    axis: Axis
    ticks: int = 1  # in one unit of the axis


def read_stamps(columns: Columns, roles: Sequence[str], texts: list[str]) -> Stamps:
    """`texts` holds the cells of these columns, one after the other."""
    unit = columns.sheet.units[place := columns.places[roles[0]]]
    unit = unit if unit in NANOSECONDS else ""
    try:
        if not unit and re.match(r"\d{5}\b", texts[0]):
            Values(columns.sheet, [place]).refuse_serials(columns.sheet.headers[place])
    except Unusable as fault:
        raise columns.error(0, f"{texts[0]}: {fault.cause}", fault.remedy) from None
    layouts = set("\n".join(texts).translate(_NO_DIGITS).split("\n"))
    try:
        if all(re.fullmatch(r"0{1,18}", layout) for layout in layouts):
            return Stamps(np.fromiter(map(int, texts), np.int64), _numbers(unit))
        if all(re.fullmatch(_ISO, layout) for layout in layouts):
            return _iso(texts, any("." + "0" * 7 in layout for layout in layouts))
    except (ValueError, TypeError):
        pass  # the full reader says what is wrong, and where
    return _any(columns, columns.values(roles, texts), texts, unit)


def _numbers(unit: str) -> Axis:
    return Axis("number", unit or None, unit or None)


def _iso(texts: list[str], nanoseconds: bool) -> Stamps:
    """The commonest case, some fifty times as fast as the full reader."""
    first = datetime.fromisoformat(texts[0])
    origin = datetime(first.year, 1, 1, tzinfo=first.tzinfo and UTC)
    elapsed = map(sub, map(datetime.fromisoformat, texts), repeat(origin))
    times = np.fromiter(map(floordiv, elapsed, repeat(timedelta(microseconds=1))), np.int64)
    if nanoseconds:  # which `datetime` cuts off
        rests = (re.search(r"\.\d{6}(\d+)", text) for text in texts)
        extra = [int(rest[1].ljust(3, "0")) if rest else 0 for rest in rests]
        times = _array(
            [1000 * time + rest for time, rest in zip(times.tolist(), extra, strict=True)]
        )
    zone = "UTC" if first.tzinfo else None
    axis = Axis("calendar", "microseconds", origin=day_number(first.year) * DAY, zone=zone)
    return Stamps(times, axis, 1000 if nanoseconds else 1)


def _any(columns: Columns, values: list[Value], texts: list[str], unit: str) -> Stamps:
    first, amounts = values[0], []
    for place, value in enumerate(values):
        try:
            if _kind(value) != _kind(first):
                cause = f"{texts[place]} is {_kind(value)}, but {texts[0]} is {_kind(first)}"
                raise Unusable(cause, "Write all the times in one way.")
            amounts.append(_amount(value))
        except Unusable as fault:
            raise columns.error(place % len(columns.lines), fault.cause, fault.remedy) from None
    ticks, origin = lcm(*{amount.denominator for amount in amounts}), 0
    axis = Axis("number", "nanoseconds") if isinstance(first, Duration) else _numbers(unit)
    if isinstance(first, Moment):
        origin, zone = first.start, first.zone and "UTC"
        axis = Axis("calendar" if first.dated else "clock", "nanoseconds", origin=origin, zone=zone)
    return Stamps(_array([int((amount - origin) * ticks) for amount in amounts]), axis, ticks)


def _kind(value: Value) -> str:
    if isinstance(value, Moment):
        return (
            f"a {'date' if value.dated else 'time of day'} with {'a' if value.zone else 'no'} zone"
        )
    return "a bare number" if isinstance(value, Number) else "a length of time"


def _amount(value: Value) -> Exact:
    if value.circa:
        raise Unusable("a log's times are exact, so they take no c.", "Leave it out.")
    if isinstance(value, Moment):
        return zones.to_universal(value.start, value.zone) if value.zone else value.start
    return value.amount * (NANOSECONDS[value.unit] if isinstance(value, Duration) else 1)


def _array(times: list[int]) -> NDArray[np.int64]:
    return np.array(times, np.int64 if max(map(abs, times)) < _WIDEST else object)
