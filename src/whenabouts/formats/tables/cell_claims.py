"""What one cell says of a quantity."""

import re

from whenabouts.errors import Unusable
from whenabouts.formats.tables.record import Record
from whenabouts.model.claims import Claim, Measured
from whenabouts.model.conditions import Between, Limit, Operator
from whenabouts.model.quantities import Quantity, is_time
from whenabouts.model.values import Value

_SPREAD = re.compile(r"±|\+/?-")
_RANGE = re.compile(
    r"(?i)(?:between |bet |from )?(.*?[\w.])(?: to | and | ?(?:[–—]|\.\.) ?| - )(.+)"
)
_HYPHENED = re.compile(r"((?:c\. ?)?\d+(?: ?[A-Za-z]{2,3})?)-(\d+(?: ?[A-Za-z]+)?)")
_BOUND = re.compile(r"(?i)(before|bef|after|aft|by|at least|at most|[<>]=?|[≤≥])\.? ?(?=\W*\w)(.+)")
_OPERATORS: dict[str, Operator] = {"before": "<", "bef": "<", "after": ">", "aft": ">", "by": "<="}
_OPERATORS |= {"at least": ">=", "≥": ">=", "at most": "<=", "≤": "<="}


def cell_claim(
    row: Record, role: str, quantity: Quantity, operator: Operator = "=", spread: bool = True
) -> Claim:
    """A cell holds a value, `value ± sd`, a range or a bound."""

    def read(text: str) -> Value:
        return row.value(role, text, is_time(quantity))

    text = row.needed(role)
    try:
        value = read(text)
    except Unusable:
        if operator != "=" or len(text) > 200:
            raise
        if len(sides := _SPREAD.split(text)) == 2 and all(map(str.strip, sides)):
            return Measured(quantity, "normal", (read(sides[0]), row.value(role, sides[1])))
        if found := _BOUND.fullmatch(text):
            return Limit(quantity, _OPERATORS.get(found[1].lower(), found[1]), read(found[2]))  # type: ignore[arg-type]
        if found := _RANGE.fullmatch(text) or _HYPHENED.fullmatch(text):
            return Between(quantity, read(found[1]), read(found[2]))
        raise
    if (
        operator == "="
        and spread
        and (row.has("sd") or (role == "value" and "sd" in row.table.columns))
    ):
        return Measured(quantity, "normal", (value, row.value("sd")))
    return Limit(quantity, operator, value)
