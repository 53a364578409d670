"""Variable elimination: the total weight of all the ways to lay nodes on a grid of k points."""

import functools
from collections.abc import Sequence
from itertools import product as cells
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.timelines.counting.plan import Factor, Life, Plan, Step, scope_of
from whenabouts.engines.timelines.counting.tables import (
    Arithmetic,
    Table,
    arranged,
    product,
    summed,
)
from whenabouts.model.formulas import Bound, Formula, all_of, holds
from whenabouts.model.network import Weight


def eliminate(plan: Plan, k: int, arithmetic: Arithmetic) -> NDArray[Any]:
    """The total, in one entry or in one for each prime."""
    factors: dict[int, Any] = dict(enumerate(plan.factors))
    for number, step in enumerate(plan.steps, len(plan.factors)):
        used = {place: factors.pop(place) for place in step.factors}
        arc = used.pop(step.arc) if step.arc is not None else None
        outward = [n for n, f in used.items() if step.anchored and _leads_out(f, step.nodes)]
        formula = all_of([used.pop(place) for place in outward])
        if len(step.nodes) == 2:
            used[-1] = Bound(*step.nodes, 0, True)
        tables = [_table(factor, k, arithmetic) for factor in used.values()]
        tables = tables or [Table(step.nodes, np.ones((1, k), arithmetic.dtype))]
        if step.anchored:
            factors[number] = _anchored(product(tables, arithmetic), formula, step, k, arithmetic)
        elif arc:
            table = arithmetic.with_room(product(tables, arithmetic), k)
            factors[number] = _running_sum(table, step.nodes[0], arc, k)
        else:
            factors[number] = summed(tables, step.nodes[0], k, arithmetic)
    return product(list(factors.values()), arithmetic).values


def _leads_out(factor: Factor | Table, nodes: Sequence[int]) -> bool:
    return not isinstance(factor, Table) and not {*scope_of(factor)} <= {*nodes}


def _table(factor: Factor | Table, k: int, arithmetic: Arithmetic) -> Table:
    if isinstance(factor, Table):
        return factor
    scope = scope_of(factor)
    at = _positions(scope, k)
    if isinstance(factor, Life):
        start, end, p, q = at[factor.start], at[factor.end], factor.p, factor.q
        lasted = (
            (1 - arithmetic.dtype(p)) ** np.arange(k),
            (1 - arithmetic.dtype(q)) ** np.arange(k),
        )
        values = p * lasted[0][start]
        if len(scope) == 2:
            values = values * q * lasted[1][np.maximum(end - start - 1, 0)] * (end > start)
    elif isinstance(factor, Weight):
        values = np.where(holds(factor.formula, at), float(factor.factor), 1.0)
    else:
        return Table(scope, holds(factor, at)[None].astype(arithmetic.dtype))
    return Table(scope, values[None].astype(arithmetic.dtype), np.inf)


def _positions(scope: Sequence[int], k: int) -> dict[int, NDArray[Any]]:
    return dict(zip(scope, _axes(len(scope), k), strict=True))


@functools.lru_cache(maxsize=64)
def _axes(count: int, k: int) -> tuple[NDArray[Any], ...]:
    return np.ix_(*[np.arange(k)] * count)


def _running_sum(table: Table, node: int, arc: Bound, k: int) -> Table:
    """Sum over the node's positions on its side of the arc's other end, without subtracting."""
    axis = table.scope.index(node) + 1
    sums = np.zeros_like(table.values)
    source, target = table.values.swapaxes(0, axis), sums.swapaxes(0, axis)
    if node == arc.b:
        source, target = source[::-1], target[::-1]
    np.cumsum(source[: k - arc.strict], axis=0, out=target[int(arc.strict) :])
    scope = [arc.a + arc.b - node if other == node else other for other in table.scope]
    return arranged(scope, sums, table.bound * k)


def _anchored(table: Table, formula: Formula, step: Step, k: int, arithmetic: Arithmetic) -> Table:
    """Sum out a point or an event that a formula ties to one other.

    The other's endpoints cut the grid into at most five stretches, on which the formula is
    constant. So the result is a few entries of the table's cumulative sums, added or subtracted.
    """
    corners = _corners(formula, step.nodes, step.scope)
    growth = k ** len(step.nodes) * max(1, sum(map(abs, corners.values())))
    table = arithmetic.with_room(table, growth)
    sums = np.zeros((len(table.values), *[k + 1] * len(step.nodes)))
    inner = sums[(slice(None), *[slice(1, None)] * len(step.nodes))]
    inner[...] = table.values
    for axis in range(1, sums.ndim):
        np.cumsum(inner, axis=axis, out=inner)
    at = list(_positions(step.scope, k).values())
    cuts = [*(position + shift for position in at for shift in (0, 1)), np.full_like(at[0], k)[:1]]
    by_shape: dict[tuple[int, ...], Any] = {}
    for corner, sign in corners.items():
        if len(step.scope) == 2 and len(corner) == 2 and corner[0] < 2 <= corner[1] < 4:
            term = sums[:, corner[0] : corner[0] + k, corner[1] - 2 : corner[1] - 2 + k]
        else:
            term = sums[(slice(None), *(cuts[cut] for cut in corner))]
        by_shape[term.shape] = by_shape.get(term.shape, 0) + sign * term
    ordered = at[0] < at[1] if len(at) == 2 else np.ones(k, bool)
    total = sum(sorted(by_shape.values(), key=np.size), np.zeros([1] * (len(at) + 1)))
    return Table(step.scope, total * ordered, table.bound * growth)


@functools.lru_cache(maxsize=4096)
def _corners(
    formula: Formula, nodes: tuple[int, ...], anchor: tuple[int, ...]
) -> dict[tuple[int, ...], int]:
    """The coefficient of the cumulative sum up to the end of each stretch, for each node."""
    stretches = 2 * len(anchor) + 1
    allowed = np.zeros([stretches + 1] * len(nodes), int)
    for cell in cells(range(stretches), repeat=len(nodes)):
        times = {node: 2 * place + 1.0 for place, node in enumerate(anchor)}
        for later, (node, stretch) in enumerate(zip(nodes, cell, strict=True)):
            times[node] = stretch + (later / 2 if stretch % 2 == 0 else 0)
        allowed[cell] = holds(formula, times)
    for axis in range(len(nodes)):
        allowed = -np.diff(allowed, axis=axis)
    corners: dict[tuple[int, ...], int] = {}
    for cell, sign in np.ndenumerate(allowed):
        corner = (min(cell), *cell[1:])  # an event's start is below any cut that its end is below
        corners[corner] = corners.get(corner, 0) + int(sign)
    return {corner: sign for corner, sign in corners.items() if sign}
