"""Tables over grid positions, and the two arithmetics that keep their entries in range."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

EXACT_BELOW = 2.0**52
PRIME_BITS = 22  # so that the products of two residues can be summed over 1,024 grid points


class Table(NamedTuple):
    scope: tuple[int, ...]  # in rising order
    values: NDArray[Any]  # an axis for the primes, of length 1 while they agree, then the scope's
    bound: float = 1.0  # on the size of an entry

    def over(self, scope: Sequence[int]) -> NDArray[Any]:
        """The values, with an axis for each node of a wider scope."""
        return self.values[
            (slice(None), *(slice(None) if n in self.scope else None for n in scope))
        ]


class Residues:
    """Whole numbers modulo several primes, held in doubles and reduced only when they must be."""

    dtype: Any = np.float64

    def __init__(self, primes: Sequence[int]) -> None:
        self.primes = np.array(primes, float)

    def with_room(self, table: Table, growth: float) -> Table:
        """The same table, such that entries `growth` times as large are still exact."""
        if table.bound * growth <= EXACT_BELOW or table.bound <= 2.0**PRIME_BITS / 2:
            return table
        primes = self.primes.reshape(-1, *[1] * len(table.scope))
        values = table.values * (1 / primes)
        np.rint(values, out=values)
        values *= primes
        return Table(table.scope, np.subtract(table.values, values, out=values), 2**PRIME_BITS / 2)


class Scaled:
    """Floating point. Powers of two are moved out of the tables and into `exponent`."""

    dtype: Any = np.longdouble  # for its range: one table's entries can differ by 10^1000

    def __init__(self) -> None:
        self.exponent = 0

    def with_room(self, table: Table, growth: float) -> Table:
        if table.bound == 1:
            return table
        exponent = int(np.frexp(table.values.max())[1])
        self.exponent += exponent
        return Table(table.scope, table.values * np.ldexp(self.dtype(1), -exponent))


Arithmetic = Residues | Scaled


def product(tables: Sequence[Table], arithmetic: Arithmetic) -> Table:
    result, *others = sorted(tables, key=lambda table: table.values.size)
    for table in others:
        result, table = _compatible(result, table, 1, arithmetic)
        scope = tuple(sorted({*result.scope, *table.scope}))
        result = Table(scope, result.over(scope) * table.over(scope), result.bound * table.bound)
    return result


def summed(tables: Sequence[Table], node: int, k: int, arithmetic: Arithmetic) -> Table:
    """The product summed over one node, as a matrix product so that it is never held whole."""
    largest = {*max((table.scope for table in tables), key=len)}
    left = product([table for table in tables if {*table.scope} <= largest], arithmetic)
    others = [table for table in tables if not {*table.scope} <= largest]
    right = product(others or [Table((node,), np.ones((1, k), arithmetic.dtype))], arithmetic)
    left, right = _compatible(left, right, k, arithmetic)
    shared = [n for n in left.scope if n in right.scope and n != node]
    rows = [n for n in left.scope if n not in right.scope]
    columns = [n for n in right.scope if n not in left.scope]
    values = _grouped(left, shared, rows, [node]) @ _grouped(right, shared, [node], columns)
    scope = shared + rows + columns
    return arranged(scope, values.reshape(-1, *[k] * len(scope)), left.bound * right.bound * k)


def arranged(scope: Sequence[int], values: NDArray[Any], bound: float) -> Table:
    """A table from values whose axes are in any order."""
    axes = sorted(range(len(scope)), key=scope.__getitem__)
    return Table(tuple(sorted(scope)), values.transpose(0, *(axis + 1 for axis in axes)), bound)


def _grouped(table: Table, *groups: list[int]) -> NDArray[Any]:
    axes = [[table.scope.index(node) + 1 for node in group] for group in groups]
    shape = [math.prod(table.values.shape[axis] for axis in group) for group in axes]
    ordered = table.values.transpose(0, *(axis for group in axes for axis in group))
    return np.ascontiguousarray(ordered).reshape(-1, *shape)


def _compatible(a: Table, b: Table, terms: int, arithmetic: Arithmetic) -> tuple[Table, Table]:
    """Both tables, small enough for a sum of so many products."""
    a, b = sorted((a, b), key=lambda table: table.values.size)
    a = arithmetic.with_room(a, b.bound * terms)
    return a, arithmetic.with_room(b, a.bound * terms)
