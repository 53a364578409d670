"""Which axis a model's values call for."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from whenabouts.errors import InputError, Unusable
from whenabouts.model import claims, conditions, dates, tabulated, zones
from whenabouts.model.axis import Axis
from whenabouts.model.calendars import PRESENT
from whenabouts.model.densities import FAMILIES
from whenabouts.model.lowering.amounts import in_company
from whenabouts.model.model import Model
from whenabouts.model.quantities import is_time
from whenabouts.model.statements import Quote
from whenabouts.model.units import DAY, NANOSECONDS, SPELLINGS, YEAR, finest
from whenabouts.model.values import Duration, Moment, Number, Value

_MONTH = NANOSECONDS["months"]


def choose_axis(model: Model) -> Axis | None:
    """None if no statement has a number. Questions have no say, as they change nothing."""
    named = model.unit and SPELLINGS.get(model.unit.lower(), model.unit)
    moments: list[Moment] = []
    written: set[str] = set()  # the units of durations
    has_numbers = bare_lengths = False
    for statement in model.statements:
        try:
            for value, as_time in _values(statement.claim, statement.quote):
                has_numbers = True
                if isinstance(value, Duration):
                    written.add(value.unit)
                elif isinstance(value, Moment):
                    moments += [value] * as_time
                elif not as_time:
                    bare_lengths = bare_lengths or bool(value.amount)
                elif value.circa and not named and isinstance(value.amount, int):
                    moments.append(dates.years(value.amount))
        except Unusable as fault:
            raise InputError(statement.quote.problem(fault.cause, fault.remedy)) from None
    if not has_numbers:
        return None
    if not moments:
        unit = named or (finest(*written) if written else None)
        return Axis("number", unit, named, precision=unit if written == {unit} and unit else "")
    if named and named not in NANOSECONDS:
        raise Unusable(
            f"the unit {named} is not a unit of time, and the model has dates or times of day",
            "Name a unit such as years or minutes.",
        )
    if named and bare_lengths:
        written.add(named)
    return _dated_axis(model, moments, written, named)


def _dated_axis(model: Model, moments: list[Moment], written: set[str], named: str | None) -> Axis:
    first = next((moment for moment in moments if moment.dated), moments[0])
    of_dates = finest(*{moment.precision for moment in moments})
    in_years = NANOSECONDS[of_dates] >= YEAR
    short = {unit for unit in written if NANOSECONDS[unit] < _MONTH}
    long = written - short
    eras = {moment.era for moment in moments if moment.era or moment.precision == "days"}
    axis = Axis(
        "calendar" if first.dated else "clock",
        bare_unit=named or ("years" if in_years and written <= {"years"} else None),
        era=_shown_era(eras),
        spelled=any(moment.spelled for moment in moments),
    )
    if NANOSECONDS[of_dates] >= DAY and (
        (long and not short) or (in_years and (long or not short))
    ):
        by_month = not in_years or "months" in long
        return replace(
            axis,
            unit=named or "years",
            even="months" if by_month else "years",
            precision=finest(of_dates, "months" if by_month else "years"),
        )
    precision = finest(of_dates, *written).replace("weeks", "days")
    zone = model.zone or next((moment.zone for moment in moments if moment.zone), None)
    if NANOSECONDS[precision] >= DAY or (zone and not first.dated and not zones.is_fixed(zone)):
        zone = None  # a zone's rules need both a date and a time of day
    return replace(
        axis,
        unit=named or finest(precision, "days"),
        origin=first.start if first.dated else 0,
        precision=precision,
        zone=zone,
    )


def _shown_era(eras: set[str]) -> str:
    """Historical years if any are written, and Julian dates only if all are."""
    if eras == {"Julian"}:
        return "Julian"
    return next((era for era in ("BCE", "CE", "BC", "AD", "cal BP", "BP") if era in eras), "")


def _values(claim: object, quote: Quote) -> Iterable[tuple[Value, bool]]:
    """Each value in a claim, and whether it is a time as against a length."""
    match claim:
        case conditions.Limit(quantity, _, value):
            roles = [is_time(quantity)]
            values: Iterable[Value] = (value,)
        case claims.Measured():
            return _arguments(claim, quote)
        case conditions.Between(quantity, low, high):
            values, roles = (low, high), [is_time(quantity)] * 2
        case claims.Horizon(low, high):
            values, roles = (low, high), [True, True]
        case claims.SharedError(_, sd):
            values, roles = (sd,), [False]
        case _:
            return (found for part in _parts(claim) for found in _values(part, quote))
    return zip(in_company(list(values), roles), roles, strict=True)


def _parts(claim: object) -> tuple[object, ...]:
    match claim:
        case conditions.And(parts) | conditions.Or(parts):
            return parts
        case conditions.Not(part) | conditions.Modal(_, part):
            return (part,)
        case conditions.IfThen(first, second) | conditions.Until(first, second):
            return first, second
    return ()


def _arguments(claim: claims.Measured, quote: Quote) -> Iterator[tuple[Value, bool]]:
    as_time = is_time(claim.quantity)
    if claim.family == "radiocarbon":
        yield dates.years(PRESENT, era="cal BP"), True
    elif claim.family == "table" and claim.arguments and isinstance(claim.arguments[0], str):
        rows = tabulated.read_table(beside(quote, claim.arguments[0]))
        yield from ((value, as_time) for value, _ in rows)
    else:
        yield Number(0), False  # any density makes time continuous
        kinds = FAMILIES.get(claim.family, {}).values()
        given = [
            (value, as_time and kind == "place")
            for value, kind in zip(claim.arguments, kinds, strict=False)
            if kind != "ratio" and not isinstance(value, str)
        ]
        roles = [role for _, role in given]
        yield from zip(in_company([value for value, _ in given], roles), roles, strict=True)


def beside(quote: Quote, name: str) -> Path:
    """A file that a statement names, found from the statement's own file."""
    return Path(quote.file).parent / name
