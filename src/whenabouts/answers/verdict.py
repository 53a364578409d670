"""Whether the statements can all be true, and which cannot."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from whenabouts.model.statements import Quote

Status = Literal["consistent", "inconsistent", "implausible", "undecided", "error"]

Conflict = tuple[Quote, ...]
"""Statements that contradict each other, and stop doing so if any one is removed."""


@dataclass(frozen=True, slots=True)
class Blame:
    """The conflicts that share one statement."""

    culprit: Quote
    conflicts: tuple[Conflict, ...]


def by_culprit(conflicts: Iterable[Conflict]) -> tuple[Blame, ...]:
    """Group conflicts under the statement that is in most of them, and so on with the rest."""
    remaining = dict.fromkeys(conflicts)
    containing: dict[Quote, list[Conflict]] = {}
    for conflict in remaining:
        for quote in conflict:
            containing.setdefault(quote, []).append(conflict)
    counts = Counter({quote: len(found) for quote, found in containing.items()})
    groups = []
    # Counts only fall, so one pass for each count from the highest down finds each maximum.
    for most in range(max(counts.values(), default=0), 0, -1):
        for quote in [quote for quote, count in counts.items() if count == most]:
            if counts[quote] == most:
                group = tuple(found for found in containing[quote] if found in remaining)
                groups.append(Blame(quote, group))
                for conflict in group:
                    del remaining[conflict]
                    counts.subtract(conflict)
    return tuple(groups)
