"""Whole columns of a table, picked by the role that each plays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from typing import Any

from whenabouts.errors import InputError, Problem, Unusable
from whenabouts.formats.assembly import collector_paused
from whenabouts.formats.source import ReadOptions, Source
from whenabouts.formats.tables.cells import Values
from whenabouts.formats.tables.joining import joined
from whenabouts.formats.tables.sheets import Sheet, read_sheets, records_sheet
from whenabouts.model.values import Value

Roles = Mapping[str, Sequence[str]]  # the headers by which each role is known
_BATCH = 2_000


@dataclass(frozen=True)
class Columns:
    sheet: Sheet
    places: dict[str, int]  # of the roles that some column plays
    lines: list[int]
    cells: dict[str, list[str]]

    def error(self, row: int, cause: str, remedy: str) -> InputError:
        return InputError(Problem(cause, remedy, self.sheet.file, self.lines[row]))

    def values(self, roles: Sequence[str], texts: Sequence[str]) -> list[Value]:
        """Read the cells of these columns, which follow each other in `texts`."""
        reader = Values(self.sheet, [self.places[role] for role in roles])
        known = {}
        for text in dict.fromkeys(texts):
            try:
                known[text] = reader.read(text)
            except Unusable as fault:
                row = texts.index(text) % len(self.lines)
                raise self.error(row, fault.cause, fault.remedy) from None
        return [known[text] for text in texts]


def find_columns(
    table: Source | Any, roles: Roles, options: ReadOptions
) -> tuple[Sheet, dict[str, int]]:
    """The sheet, of a file or of Python's records, that has most of the roles, and their places."""
    if unknown := [role for role in options.columns if role not in roles]:
        raise Unusable(f"{unknown[0]} is no role of a column here", f"Use {', '.join(roles)}.")
    known = [header for headers in roles.values() for header in headers]
    sheets = read_sheets(table, known) if isinstance(table, Source) else [records_sheet(table)]
    found = [(sheet, _places(sheet, roles, options.columns)) for sheet in map(joined, sheets)]
    found.sort(key=lambda pair: -len(pair[1]))
    sheet, places = found[0]
    if len(found) > 1 and len(found[1][1]) == len(places) > 0:
        cause = f"is as likely to be meant as {found[1][0].file}"
        raise InputError(Problem(cause, "Save the sheet that you mean on its own.", sheet.file))
    for role in options.columns.keys() - places.keys():
        raise lacking(sheet, role, [options.columns[role]])
    return sheet, places


def _places(sheet: Sheet, roles: Roles, chosen: Mapping[str, str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for role in sorted(roles, key=lambda role: role not in chosen):
        place = sheet.column(*([chosen[role]] if role in chosen else roles[role]))
        if place is not None and place not in places.values():
            places[role] = place
    return places


def lacking(sheet: Sheet, role: str, headers: Sequence[str]) -> InputError:
    cause = f"no column is headed {' or '.join(headers[:3])}; there are {', '.join(sheet.headers)}"
    remedy = f"Say which one it is with --column {role}=HEADER."
    return InputError(Problem(cause[:500], remedy, sheet.file, sheet.header_line))


def read_columns(sheet: Sheet, places: dict[str, int]) -> Columns:
    columns = Columns(sheet, places, [], {role: [] for role in places})
    rows = sheet.rows()
    with collector_paused():
        while batch := list(islice(rows, _BATCH)):
            lines, cells = zip(*batch, strict=True)
            columns.lines.extend(lines)
            for role, place in places.items():
                columns.cells[role].extend(map(str.strip, map(itemgetter(place), cells)))
    if not columns.lines:
        raise InputError(Problem("has headers but no rows", "Add rows below them.", sheet.file))
    return columns
