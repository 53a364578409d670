"""A table of lifetimes, some of which may have been cut short."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from whenabouts.errors import InputError, Problem
from whenabouts.formats.columns import Columns, find_columns, lacking, read_columns
from whenabouts.formats.source import ReadOptions, Source
from whenabouts.formats.tables.cells import is_blank
from whenabouts.formats.tables.sheets import Sheet
from whenabouts.model.units import NANOSECONDS, SPELLINGS, converted, finest
from whenabouts.model.values import Duration, Moment

ROLES = {
    "time": (
        *("time", "lifetime", "duration", "life", "times", "lifetimes", "time to failure"),
        *("failure time", "survival time", "survival", "age", "t", "cycles", "miles"),
        *(word for word in SPELLINGS if len(word) > 2),
    ),
    "failed": ("failed", "failure", "event", "observed", "status", "died", "dead", "death", "e"),
    "censored": ("censored", "suspended", "survived", "alive"),
}
_YES = {"1", "1.0", "1,0", "true", "t", "yes", "y", "x"}
_NO = {"0", "0.0", "0,0", "false", "no", "n"}
_FAILED = {"failed", "failure", "fail", "dead", "died", "event", "observed"}
_CENSORED = {"censored", "suspended", "suspension", "survived", "alive", "running", "s", "c"}


class Observed(NamedTuple):
    times: list[float]
    failed: list[bool]
    unit: str
    warnings: tuple[Problem, ...]


def read_lifetimes(table: Source | Any, options: ReadOptions) -> Observed:
    sheet, places = find_columns(table, ROLES, options)
    others = [
        place
        for place, header in enumerate(sheet.headers)
        if header and place not in places.values()
    ]
    if "time" not in places and len(others) != 1:
        raise lacking(sheet, "time", ROLES["time"])
    if "time" not in places:
        places["time"] = others.pop()
    if re.fullmatch(r"[-+.,\de]*\d[.,]?", sheet.headers[places["time"]]):  # a list with no header
        sheet = replace(sheet, last_heading_line=sheet.header_line - 1)
    if len(places) == 1:
        _refuse_unread_flags(sheet, others)
    columns = read_columns(sheet, places)
    times, unit = _times(columns)
    flags = [_flags(columns, role) for role in ("failed", "censored") if role in places]
    for row, (one, other) in enumerate(zip(*flags, strict=True) if len(flags) == 2 else ()):
        if one != other:
            raise columns.error(row, "failed and censored contradict each other", "Correct one.")
    return Observed(times, flags[0] if flags else [True] * len(times), unit, tuple(sheet.warnings))


def _refuse_unread_flags(sheet: Sheet, others: list[int]) -> None:
    """To take lifetimes that were cut short for failures would bend the result."""
    for place in others:
        if {
            cells[place].strip().lower() for _, cells in sheet.rows()
        } <= _YES | _NO | _FAILED | _CENSORED:
            header = sheet.headers[place]
            cause = f"the column {header} is ambiguous: it may mark failures, or censored lifetimes"
            remedy = f"Give --column failed={header} or --column censored={header}, or remove it."
            raise InputError(Problem(cause, remedy, sheet.file, sheet.header_line))


def _times(columns: Columns) -> tuple[list[float], str]:
    texts, place = columns.cells["time"], columns.places["time"]
    for row in (row for row, text in enumerate(texts) if is_blank(text)):
        raise columns.error(row, "the lifetime is missing", "Fill it in, or remove the row.")
    values = columns.values(["time"], texts)
    stated = columns.sheet.units[place] or SPELLINGS.get(columns.sheet.headers[place].lower(), "")
    stated = stated if stated in NANOSECONDS and len(columns.sheet.headers[place]) > 1 else ""
    written = {value.unit for value in values if isinstance(value, Duration)}
    unit, times = stated or (finest(*written) if written else ""), []
    for row, value in enumerate(values):
        if isinstance(value, Moment) or (
            written and not stated and not isinstance(value, Duration)
        ):
            raise columns.error(row, f"{texts[row]} is not a length of time", "Write it like 54 h.")
        if value.amount < 0:
            remedy = "A lifetime counts from 0. Correct it, or remove the row."
            raise columns.error(row, f"the lifetime {texts[row]} is negative", remedy)
        own = value.unit if isinstance(value, Duration) else unit
        times.append(float(converted(value.amount, own, unit)))
    return times, unit


def _flags(columns: Columns, role: str) -> list[bool]:
    """Whether each lifetime ended in a failure."""
    words = [text.lower() for text in columns.cells[role]]
    meaning = dict.fromkeys(_FAILED, True) | dict.fromkeys(_CENSORED, False)
    meaning |= dict.fromkeys(_YES, role == "failed") | dict.fromkeys(_NO, role != "failed")
    meaning["f"] = role != "failed" if "t" in words else True  # false beside t, else failed
    for row, word in enumerate(words):
        if word not in meaning:
            cause = f'"{columns.cells[role][row]}" does not say whether this one was a failure'
            raise columns.error(row, cause, "Write 1 for yes and 0 for no.")
    return [meaning[word] for word in words]
