"""Rows of a plan: each task starts as soon as its predecessors have ended."""

import functools
import re

from whenabouts.formats.tables.cell_claims import cell_claim
from whenabouts.formats.tables.kinds import THREE_POINTS
from whenabouts.formats.tables.record import Record, Table
from whenabouts.model.claims import Extreme, Measured
from whenabouts.model.conditions import Limit, Precedence
from whenabouts.model.quantities import Point, duration
from whenabouts.model.values import Number


def tasks(row: Record) -> None:
    milestones = _milestones(row.table)
    name = row.thing("task", "instant" if row.text("task") in milestones else "event")
    if name not in milestones:
        _task_duration(row, name)
    earlier = row.known("after", "task")
    start = Point(name, "" if name in milestones else "start")
    ends = tuple(Point(task, "" if task in milestones else "end") for task in earlier)
    if len(ends) > 1:
        row.say(Extreme(start, "latest", ends), "task", "after")
    elif ends:
        row.say(Precedence(start, "=", ends[0]), "task", "after")
    elif row.has("start"):
        row.say(cell_claim(row, "start", start), "task", "start")
    else:
        row.say(Limit(start, "=", Number(0)), "task", "after", item="nothing")
    if ends and row.has("start"):
        row.warn("this start is not used", "A task starts when its predecessors have ended.")


def _task_duration(row: Record, name: str) -> None:
    if "duration" in row.table.columns and not all(map(row.has, THREE_POINTS)):
        row.say(cell_claim(row, "duration", duration(name)), "task", "duration", "sd")
        return
    points = tuple(map(row.value, THREE_POINTS))
    fixed = Limit(duration(name), "=", points[0])
    claim = Measured(duration(name), "pert", points) if len(set(points)) > 1 else fixed
    row.say(claim, "task", *THREE_POINTS)


@functools.lru_cache(1)
def _milestones(table: Table) -> set[str]:
    """Tasks that take no time, and so are instants."""
    lengths = [table.cells(role) for role in ("duration", *THREE_POINTS) if role in table.columns]
    return {
        name
        for name, *cells in zip(table.cells("task"), *lengths, strict=True)
        if any(cells) and all(re.fullmatch(r"(0[0.,]* ?[a-z]*)?", cell) for cell in cells)
    }
