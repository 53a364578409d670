"""Times that a table spreads over several columns, put together in one."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from whenabouts.formats.tables.cells import is_blank
from whenabouts.formats.tables.grids import Row, cleaned
from whenabouts.formats.tables.sheets import Sheet, header_key, split_unit

Join = Callable[[list[str]], None]  # changes a row's cells in place

_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
_MONTH_NAMES = {str(number): name for number, name in enumerate(_MONTHS.split(), 1)}
_HALF_DAY = r" ?[AaPp]\.?[Mm]\b\.?"
_CLOCK = rf"\d\d?(?::\d\d(?::\d\d(?:\.\d+)?)?(?:{_HALF_DAY})?|{_HALF_DAY})"
_STARTS_WITH_CLOCK = re.compile(_CLOCK)
_ENDS_WITH_CLOCK = re.compile(rf"(?:^|[ T]){_CLOCK}$")
_CLOCKED = re.compile(r"(?:(.+) )?time(?: of day)?|(start|begin|from|end|finish|to)")
_ROWS_SEEN = 1_000


def joined(sheet: Sheet) -> Sheet:
    """With year, month and day as one date; a date and its time of day as one time; and zones."""
    for joins_of in (_dates, _times, _zones):
        taken: dict[int, int] = {}  # each column that is used up, and the one that takes it in
        if joins := list(joins_of(sheet, taken)):
            sheet = replace(
                sheet,
                headers=["" if i in taken else header for i, header in enumerate(sheet.headers)],
                aliases=sheet.aliases | {header_key(sheet.headers[i]): taken[i] for i in taken},
                grid=partial(_rows, sheet, joins, taken),
            )
    return sheet


def _rows(sheet: Sheet, joins: list[Join], taken: dict[int, int]) -> Iterator[Row]:
    for line, cells in sheet.rows():
        row = list(map(str.strip, cells))
        for join in joins:
            join(row)
        for column in taken:
            row[column] = ""
        yield line, row


def _dates(sheet: Sheet, taken: dict[int, int]) -> Iterator[Join]:
    for month, key in enumerate(map(header_key, sheet.headers)):
        stem, _, last = key.rpartition(" ")
        year, day, date = (sheet.column(f"{stem} {part}") for part in ("year", "day", "date"))
        if last == "month" and year is not None and date is None:
            taken |= {column: year for column in (month, day) if column is not None}
            era = "" if sheet.units[year] == "years" else sheet.units[year]
            yield partial(_join_date, (day, month, year, sheet.column(f"{stem} era", "era")), era)


def _join_date(columns: tuple[int | None, int, int, int | None], era: str, row: list[str]) -> None:
    day, month, year, own_era = ("" if i is None else cleaned(row[i]) for i in columns)
    if known := [x for x in (day, _MONTH_NAMES.get(month.lstrip("0"), month)) if not is_blank(x)]:
        row[columns[2]] = " ".join([*known, year, era or own_era]).strip()


def _times(sheet: Sheet, taken: dict[int, int]) -> Iterator[Join]:
    """`start time` goes with `start date`. Failing that, it borrows the row's plain `date`."""
    borrowers, shared = [], sheet.column("date", "day")
    for clock, header in enumerate(sheet.headers):
        if not (found := _CLOCKED.fullmatch(split_unit(header)[0])):
            continue
        stem = found[1] or found[2] or ""
        own = sheet.column(f"{stem} date", f"{stem} day")
        cells = (cells[clock].strip() for _, cells in islice(sheet.rows(), _ROWS_SEEN))
        if (own, shared) == (None, None) or not any(map(_STARTS_WITH_CLOCK.match, cells)):
            continue
        if own is None:
            borrowers.append(clock)
        else:
            taken[clock] = own
            yield partial(_join_time, own, clock)
    if borrowers and shared is not None:
        yield partial(_lend_date, shared, borrowers)


def _join_time(date: int, clock: int, row: list[str]) -> None:
    if not is_blank(row[clock]):
        row[date] = _at(row[date], row[clock])


def _lend_date(date: int, clocks: list[int], row: list[str]) -> None:
    day = row[date]
    for clock in clocks:
        if _STARTS_WITH_CLOCK.match(row[clock]):
            row[clock], row[date] = _at(day, row[clock]), ""


def _at(date: str, clock: str) -> str:
    """Data frames write a date as its midnight."""
    return f"{date.removesuffix(' 00:00:00').removesuffix('T00:00:00')} {clock}".strip()


def _zones(sheet: Sheet, taken: dict[int, int]) -> Iterator[Join]:
    """From a column of zones, or from a header such as `time (UTC)`."""
    zone = sheet.column("time zone", "timezone", "tz", "utc offset")
    if zone is not None or "UTC" in sheet.units:
        yield partial(_add_zone, zone, sheet.units)


def _add_zone(zone: int | None, units: list[str], row: list[str]) -> None:
    for place, cell in enumerate(row):
        name = "UTC" if units[place] == "UTC" else "" if zone is None else row[zone]
        if name and place != zone and _ENDS_WITH_CLOCK.search(cell):
            row[place] = f"{cell} {name}"
