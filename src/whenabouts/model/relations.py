"""Allen's 13 relations. A set of them is a bit mask, in the order of `NAMES`."""

import functools
from collections.abc import Iterable
from itertools import product
from typing import Any

NAMES = (
    "before",
    "meets",
    "overlaps",
    "finished-by",
    "contains",
    "starts",
    "equals",
    "started-by",
    "during",
    "finishes",
    "overlapped-by",
    "met-by",
    "after",
)
BIT = {name: 1 << index for index, name in enumerate(NAMES)}
ANY = (1 << len(NAMES)) - 1

Signs = tuple[int, int, int, int]
"""How a's endpoints compare with b's, as -1, 0 or 1, in the order of `ENDPOINT_PAIRS`."""

ENDPOINT_PAIRS = ((0, 0), (0, 1), (1, 0), (1, 1))  # 0 is the start, 1 the end


def mask_of(names: Iterable[str]) -> int:
    return functools.reduce(int.__or__, (MASKS[name] for name in names), 0)


def names_of(mask: int) -> tuple[str, ...]:
    return tuple(name for name in NAMES if mask & BIT[name])


def inverse(mask: int) -> int:
    """The same set, seen from the other thing."""
    return int(f"{mask:013b}"[::-1], 2)


MASKS = BIT | {
    "intersects": ANY & ~(BIT["before"] | BIT["meets"] | BIT["met-by"] | BIT["after"]),
    "within": BIT["starts"] | BIT["equals"] | BIT["during"] | BIT["finishes"],
}


def relation_between(a_start: Any, a_end: Any, b_start: Any, b_end: Any) -> Any:
    """The index in `NAMES` of the relation of a to b, for numbers or arrays of them.

    An instant has start == end. It starts or finishes an event, and never meets one.
    """
    starts = 1 * (a_start >= b_start) + (a_start > b_start)
    ends = 1 * (a_end >= b_end) + (a_end > b_end)
    both_earlier, both_later = (starts == 0) & (ends == 0), (starts == 2) & (ends == 2)
    gap_before = 1 * (a_end <= b_start) + (a_end < b_start)
    gap_after = 1 * (a_start >= b_end) + (a_start > b_end)
    return 2 + 3 * starts + ends - both_earlier * gap_before + both_later * gap_after


@functools.cache
def endpoint_signs(a_is_instant: bool, b_is_instant: bool) -> dict[int, Signs]:
    """The relations, by index, that two such things can have, and what each says of endpoints."""

    def spans(instant: bool) -> list[tuple[int, int]]:
        return [(s, e) for s, e in product(range(4), repeat=2) if (s == e if instant else s < e)]

    table = {}
    for a, b in product(spans(a_is_instant), spans(b_is_instant)):
        ss, se, es, ee = ((a[i] > b[j]) - (a[i] < b[j]) for i, j in ENDPOINT_PAIRS)
        table[relation_between(*a, *b)] = (ss, se, es, ee)
    return dict(sorted(table.items()))


@functools.cache
def applicable(a_is_instant: bool, b_is_instant: bool) -> int:
    """The relations that make sense between two such things."""
    return sum(1 << index for index in endpoint_signs(a_is_instant, b_is_instant))
