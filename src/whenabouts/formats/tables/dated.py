"""Rows with values: dates, measurements and radiocarbon ages."""

import os
from pathlib import Path

from whenabouts.errors import InputError, Unusable
from whenabouts.formats.tables.cell_claims import cell_claim
from whenabouts.formats.tables.record import Record
from whenabouts.model.claims import Claim, Measured, SampledFrom
from whenabouts.model.conditions import And, Between, Limit, Operator
from whenabouts.model.quantities import Difference, Point, duration
from whenabouts.model.values import Moment, Number, Value

_LASTING = (
    "start",
    "end",
    "duration",
    "earliest_start",
    "latest_start",
    "earliest_end",
    "latest_end",
)


def events(row: Record) -> None:
    given = [role for role in ("date", "earliest", "latest", *_LASTING) if row.has(role)]
    if given == ["start", "end"] and row.text("start") == row.text("end") and _is_exact(row):
        name = row.thing("name", "instant")
        row.say(cell_claim(row, "start", Point(name)), "name", "start", "end")
        return
    name = row.thing("name", "event" if set(given) & set(_LASTING) else None)
    for role in given:
        bound, _, part = role.rpartition("_") if role in _LASTING else (role, "", "")
        if part or row.roster.dated(name) == "instant":
            parts = [part]
        else:  # a date for a whole event holds for both of its ends
            parts = {"earliest": ["start"], "latest": ["end"]}.get(role, ["start", "end"])
        targets = [duration(name) if p == "duration" else Point(name, p) for p in parts]  # type: ignore[arg-type]
        operator: Operator = {"earliest": ">=", "latest": "<="}.get(bound, "=")  # type: ignore[assignment]
        claims = [cell_claim(row, role, target, operator) for target in targets]
        if len(claims) > 1 and not _is_period(claims[0]):
            remedy = "Give a period or a range that contains it, or use the columns start and end."
            raise Unusable(f"{name} is an event, so it has no single time", remedy)
        row.say(claims[0] if len(claims) == 1 else And(tuple(claims)), "name", "sd", role)  # type: ignore[arg-type]


def things(row: Record) -> None:
    row.thing("name")


def measurements(row: Record) -> None:
    earlier, later = (_point(row, row.needed(role)) for role in ("from", "to"))
    gap = Difference(later, earlier)
    bounds = [
        Limit(gap, op, row.value(role))
        for role, op in (("low", ">="), ("high", "<="))
        if row.has(role)
    ]  # type: ignore[arg-type]
    if bounds:
        row.say(
            bounds[0] if len(bounds) == 1 else Between(gap, bounds[0].value, bounds[1].value),
            "from",
            "to",
            "low",
            "high",
        )
    if not bounds or row.has("value"):
        row.say(cell_claim(row, "value", gap))


def radiocarbon(row: Record) -> None:
    sample = row.thing(
        "sample", "instant", unnamed=f"{row.text('layer') or 'sample'}_row{row.line}"
    )
    arguments: list[Value | str] = [row.value("age"), row.value("sd"), _curve(row)]
    if row.has("offset") or row.has("offset_sd"):
        arguments += [
            row.value(role) if row.has(role) else Number(0) for role in ("offset", "offset_sd")
        ]
    row.say(Measured(Point(sample), "radiocarbon", tuple(arguments)), "sample", "age", "sd")
    if layer := row.text("layer"):
        row.roster.mention(layer, "event")
        row.say(SampledFrom((sample,), layer), "sample", "layer", certain=True)


def _curve(row: Record) -> str:
    if name := row.text("curve"):
        beside = Path(row.table.sheet.file).parent
        names = (name, f"{name}.14c", f"{name.lower()}.14c")
        return next((found for found in names if os.path.isfile(beside / found)), name)  # noqa: PTH113
    if row.table.curve:
        return str(Path(row.table.curve).absolute())
    remedy = "Give its file's name in a column curve, or pass --column curve=intcal20.14c."
    raise InputError(row.roster.quote.problem("no calibration curve is named", remedy))


def _point(row: Record, text: str) -> Point:
    name, _, part = text.rpartition(".")
    if name and part in ("start", "end"):
        row.roster.mention(name, "event")
        return Point(name, part)  # type: ignore[arg-type]
    return row.roster.instant(text)


def _is_exact(row: Record) -> bool:
    claim = cell_claim(row, "start", Point(""))
    return not _is_period(claim)


def _is_period(claim: Claim) -> bool:
    """Whether the claim leaves room for both ends of an event."""
    if isinstance(claim, Limit) and claim.operator == "=":
        value = claim.value
        return isinstance(value, Moment) and value.start < value.end and not value.circa
    return not isinstance(claim, Measured)
