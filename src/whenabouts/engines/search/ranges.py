"""Sets of values, as extents with open or closed ends."""

from collections.abc import Iterable

from whenabouts.engines.bounds.ranges import Extent
from whenabouts.model.formulas import Formula, any_of, comparison
from whenabouts.model.network import Gap


def outside(extent: Extent, gap: Gap) -> Formula:
    """That the gap lies beyond one of the extent's ends."""
    low, high, low_is_open, high_is_open = extent
    ends = ((low, "<" + "=" * low_is_open), (high, ">" + "=" * high_is_open))
    return any_of(comparison(gap.a, gap.b, sign, end) for end, sign in ends if end is not None)


def merged(extents: Iterable[Extent]) -> tuple[Extent, ...]:
    """The same values in the fewest extents, in rising order."""
    joined: list[Extent] = []
    for new in sorted(extents, key=lambda e: (e.earliest is not None, e.earliest or 0, e[2])):
        if not joined or _apart(joined[-1], new):
            joined.append(new)
        else:
            last = max(joined[-1], new, key=lambda e: (e.latest is None, e.latest or 0, -e[3]))
            joined[-1] = joined[-1]._replace(latest=last.latest, latest_is_open=last.latest_is_open)
    return tuple(joined)


def _apart(first: Extent, second: Extent) -> bool:
    if first.latest is None or second.earliest is None:
        return False
    both_open = first.latest_is_open and second.earliest_is_open
    return first.latest < second.earliest or (first.latest == second.earliest and both_open)
