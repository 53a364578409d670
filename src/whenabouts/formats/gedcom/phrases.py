"""GEDCOM's dates and ages as conditions."""

import functools
import re

from whenabouts.errors import Unusable
from whenabouts.model import dates
from whenabouts.model.conditions import And, Between, Condition, Limit, Operator
from whenabouts.model.notation import parse_value
from whenabouts.model.quantities import Point, Quantity
from whenabouts.model.units import DAY, NANOSECONDS
from whenabouts.model.values import Duration, Moment

_RANGE = re.compile(r"(?:BET\w*\.?|FROM) (.+) (?:AND|TO|-) (.+)|(\d{4}) ?[-–] ?(\d{4})")
_QUALIFIED = re.compile(r"(BEF|AFT|FROM|TO|INT|ABT|EST|CAL)(?:ORE|ER|IMATED|CULATED)?\b\.? ?(.+)")
_OPERATORS: dict[str, Operator] = {"BEF": "<", "AFT": ">", "FROM": ">=", "TO": "<="}
_IN_VERSION_7: dict[str, Operator] = _OPERATORS | {"BEF": "<=", "AFT": ">="}
_AGE = re.compile(
    r"([<>])? ?(?:(\d{1,4}) ?(?:Y[A-Z]*|$))?"
    + "".join(rf",? ?(?:(\d{{1,6}}) ?{letter}[A-Z]*)?" for letter in "MWD")
)
_AGE_WORDS = {"CHILD": "< 8Y", "INFANT": "< 1Y", "STILLBORN": "0D"}
_AGE_UNITS = ("years", "months", "weeks", "days")


def dated(point: Point, text: str, version_7: bool) -> Condition:
    """That the point lies where the date says. Raises `Unusable` if the date cannot be read."""
    operator, first, last = _reading(text, version_7)
    if last is None:
        return Limit(point, operator, first)
    if last.end <= first.start:  # an impossible record, not an unreadable one
        return And((Limit(point, ">=", first), Limit(point, "<=", last)))
    return Between(point, first, last)


@functools.lru_cache(maxsize=1 << 17)
def _reading(text: str, version_7: bool) -> tuple[Operator, Moment, Moment | None]:
    text = " ".join(re.sub(r"@#DGREGORIAN@|GREGORIAN|(?<=\d) ?\(.*", "", text.upper()).split())
    if found := len(text) < 200 and _RANGE.fullmatch(text):
        first, last = filter(None, found.groups())
        return "=", _day(first), _day(last)
    if not (found := _QUALIFIED.fullmatch(text)):
        return "=", _day(text), None
    word, date = found.groups()
    operator = (_IN_VERSION_7 if version_7 else _OPERATORS).get(word, "=")
    return operator, _day(f"c. {date}" if word in ("ABT", "EST", "CAL") else date), None


def _day(text: str) -> Moment:
    if re.search(r"HEBREW|FRENCH", text):
        raise Unusable("only the Gregorian and Julian calendars are known", "Convert the date.")
    value = parse_value(
        f"{text} CE" if re.fullmatch(r"(?:C\. |c\. |ABOUT |CIRCA )?\d{3,4}", text) else text
    )
    if not isinstance(value, Moment) or value.start == value.end:
        raise Unusable(f"{text} is not a year, a month or a day", "Write it like 23 APR 1564.")
    dates.check_decade(value)
    return value


def aged(since_birth: Quantity, text: str, slack: int) -> Condition:
    """An age is a count of whole units, so 52y runs up to the 53rd birthday. Slack is in days."""
    plain = " ".join(text.upper().split())
    found = _AGE.fullmatch(_AGE_WORDS.get(plain, plain))
    sign, *counts = found.groups() if found else (None, *[None] * len(_AGE_UNITS))
    parts = [(int(n), NANOSECONDS[unit]) for n, unit in zip(counts, _AGE_UNITS, strict=True) if n]
    if not parts:
        raise Unusable(f"{text} is not an age", "Write it like 52y, 3m 2d or < 8y.")
    age = sum(count * size for count, size in parts)
    low = Duration(max(0, age // DAY - slack), "days")
    high = Duration(-(-(age + parts[-1][1] * (not sign)) // DAY) + slack, "days")
    if sign:
        return Limit(since_birth, ">=", low) if sign == ">" else Limit(since_birth, "<=", high)
    return Between(since_birth, low, high)
