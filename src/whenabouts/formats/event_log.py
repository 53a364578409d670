"""A table of case, activity and times."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whenabouts.errors import InputError, Problem
from whenabouts.formats.columns import Columns, find_columns, lacking, read_columns
from whenabouts.formats.near_misses import respelled
from whenabouts.formats.source import ReadOptions, Source
from whenabouts.formats.tables.cells import is_blank
from whenabouts.formats.tables.grids import cleaned
from whenabouts.formats.timestamps import read_stamps
from whenabouts.model.event_log import EventLog
from whenabouts.model.model import Model, Thing


def _timed(*words: str) -> tuple[str, ...]:
    endings = ("", " timestamp", " time", " date", " at")
    return tuple(word + ending for ending in endings for word in words)


ROLES = {
    "case": ("case", "case id", "case:concept:name", "caseid", "case name", "trace", "trace id"),
    "activity": ("activity", "concept:name", "activity name", "event", "task", "action", "step"),
    "start": _timed("start", "begin", "started"),
    "end": _timed("end", "complete", "finish", "ended", "completed", "finished"),
    "time": ("time", "timestamp", "time:timestamp", "time stamp", "datetime", "date time", "date"),
    "lifecycle": ("lifecycle:transition", "lifecycle"),
}


def read_log(table: Source | Any, options: ReadOptions) -> EventLog:
    sheet, places = find_columns(table, ROLES, options)
    timed: list[str] = [role for role in ("start", "time", "end") if role in places]
    if len(timed) == 3:
        timed = ["time"] if "time" in options.columns else ["start", "end"]
    for role in ("case", "activity", *(timed or ["time"])):
        if role not in places:
            raise lacking(sheet, role, ROLES[role])
    columns = read_columns(sheet, places)
    (cases, case), (activities, activity) = _coded(columns, "case"), _coded(columns, "activity")
    times, axis, ticks = read_stamps(columns, timed, _filled(columns, timed))
    start, end = times[: len(case)], times[-len(case) :]
    for row in np.flatnonzero(end < start)[:1].tolist():
        raise columns.error(row, "this ends before it starts", "Correct one of its times.")
    log = EventLog(sheet.file, cases, activities, case, activity, start, end, axis, ticks)
    for name, usual in respelled(activities):
        _warn(columns, f"{name} and {usual} are taken for two different activities")
    if len(timed) == 1 and "lifecycle" in places:
        log = _paired(log, columns)
    return replace(log, warnings=tuple(sheet.warnings))


def read_rules(source: Source, log: EventLog) -> Model:
    """A `.when` file, whose questions may name any activity, as an event or as it is logged."""
    from whenabouts.formats.when.parser import parse

    def parsed(things: Iterable[Thing]) -> Model:
        return parse(source.text, source.name, Model(source.name, tuple(things)))

    try:
        return parsed(Thing(name, assumed=True) for name in log.activities)
    except InputError as fault:
        with suppress(InputError):
            return parsed(log.things)
        raise fault from None


def _coded(columns: Columns, role: str) -> tuple[tuple[str, ...], NDArray[np.intp]]:
    """The distinct names, sorted so that row order leaves no trace, and each row's place."""
    cells = columns.cells[role]
    normal = {text: cleaned(text) for text in set(cells)}
    for empty in (text for text, name in normal.items() if not name):
        raise columns.error(
            cells.index(empty), f"the {role} is missing", "Fill it in on every row."
        )
    places = {name: place for place, name in enumerate(sorted(set(normal.values())))}
    codes = {text: places[name] for text, name in normal.items()}
    return tuple(places), np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))


def _filled(columns: Columns, roles: list[str]) -> list[str]:
    """The starts and then the ends. A row with only one of the two is an instant."""
    first, last = (columns.cells[role] for role in (roles[0], roles[-1]))
    for own, other in [(first, last), (last, first)][: len(roles)]:
        for row in [row for row, text in enumerate(own) if len(text) < 8 and is_blank(text)]:
            if is_blank(other[row]):
                raise columns.error(row, "the time is missing", "Fill it in, or remove the row.")
            own[row] = other[row]
            _warn(columns, "a row with only a start or only an end was taken for an instant")
    return first + last if len(roles) == 2 else first


def _paired(log: EventLog, columns: Columns) -> EventLog:
    """Each `complete` row joined to the earliest open `start` of its case and activity."""
    words = [text.lower() for text in columns.cells["lifecycle"]]
    if "start" not in words:
        return log
    waiting: dict[tuple[int, int], list[int]] = {}
    keys = list(zip(log.case.tolist(), log.activity.tolist(), strict=True))
    closes = np.array([word == "complete" for word in words])
    end, kept = log.end.copy(), closes | np.array([word in ("start", "") for word in words])
    if not kept.all():
        _warn(columns, "rows whose lifecycle is neither start nor complete were left out")
    for row in np.lexsort((closes, log.start)).tolist():
        if words[row] == "start":
            waiting.setdefault(keys[row], []).append(row)
        elif words[row] == "complete" and waiting.get(keys[row]):
            end[waiting[keys[row]].pop(0)], kept[row] = log.start[row], False
    if any(waiting.values()):
        _warn(columns, "a start that is never completed was taken for an instant")
    cases, case = np.unique(log.case[kept], return_inverse=True)
    names = tuple(log.cases[place] for place in cases)
    return replace(
        log,
        cases=names,
        case=case,
        activity=log.activity[kept],
        start=log.start[kept],
        end=end[kept],
    )


def _warn(columns: Columns, cause: str) -> None:
    columns.sheet.warnings[Problem(cause, file=columns.sheet.file)] = None
