"""`table(…)` and `radiocarbon(…)` as densities on the axis."""

from collections.abc import Sequence
from itertools import pairwise

from whenabouts.errors import Unusable
from whenabouts.model import calendars, dates, tabulated
from whenabouts.model.axis import Axis
from whenabouts.model.densities import Density
from whenabouts.model.lowering import amounts
from whenabouts.model.lowering.draft import Draft
from whenabouts.model.lowering.survey import beside
from whenabouts.model.network import Gap
from whenabouts.model.notation import value_text
from whenabouts.model.statements import Quote
from whenabouts.model.units import DAY, converted
from whenabouts.model.values import Duration, Moment, Number, Value


def table(draft: Draft, gap: Gap, arguments: Sequence[Value | str], quote: Quote) -> Density:
    if len(arguments) != 1 or not isinstance(arguments[0], str):
        raise Unusable("table takes one file name", 'Write table("file.csv").')
    place = amounts.centre if gap.is_time else amounts.length
    rows = tabulated.read_table(beside(quote, arguments[0]))
    knots, heights = zip(*sorted((place(draft, at), height) for at, height in rows), strict=True)
    if any(left == right for left, right in pairwise(knots)):
        raise Unusable(f"{arguments[0]} lists a value twice", "Give each value one density.")
    return tabulated.tabulated([knot - knots[0] for knot in knots], heights, knots[0])


def radiocarbon(draft: Draft, gap: Gap, arguments: Sequence[Value | str], quote: Quote) -> Density:
    """A year cal BP lies at the middle of its calendar year."""
    numbers = [_radiocarbon_years(value) for value in arguments if not isinstance(value, str)]
    if not (2 <= len(numbers) == len(arguments) - 1 <= 4 and isinstance(arguments[2], str)):
        raise Unusable(
            "radiocarbon takes an age, its deviation and a curve, then perhaps a reservoir offset",
            'Write radiocarbon(age, sd, "intcal20.14c") or radiocarbon(age, sd, "…", offset, sd).',
        )
    axis = draft.axis or Axis()
    if not gap.is_time:
        raise Unusable("radiocarbon dates a time, not a length", "Use it for an instant or an end.")
    age, sd, offset, offset_sd = (*numbers, 0.0, 0.0)[:4]
    if sd <= 0 or offset_sd < 0:
        raise Unusable("a standard deviation is negative or zero", "Give one above zero.")
    total = (sd**2 + offset_sd**2) ** 0.5
    ages, heights = tabulated.calibrated(age - offset, total, beside(quote, arguments[2]))
    peak = ages[heights.index(max(heights))]
    shift = amounts.centre(draft, dates.years(calendars.PRESENT - peak))
    year = float(converted(1, "years", axis.unit or "years"))
    return tabulated.tabulated([(peak - age) * year for age in ages], heights, shift)


def _radiocarbon_years(value: Value) -> float:
    if isinstance(value, Number) or (isinstance(value, Duration) and value.unit == "years"):
        return float(value.amount)
    if isinstance(value, Moment) and value.era == "BP":
        return calendars.PRESENT - calendars.civil(value.start // DAY)[0]
    raise Unusable(f"{value_text(value)} is not in radiocarbon years", "Give a bare number.")
