"""All that a conjunction of <, <= and = says about its points."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from whenabouts.engines.order.components import strong_components
from whenabouts.model import relations
from whenabouts.model.formulas import AllOf, Bound, Formula
from whenabouts.model.network import Edge, Span


@dataclass(frozen=True)
class Order:
    """Points that must coincide form a group. Groups are numbered so that arcs go upwards.

    The origin is a group like any other; in a model with no numbers it has no arcs.
    """

    group: list[int]  # of each point
    arcs: list[dict[int, bool]]  # for each group, those stated to be no earlier, and if strictly

    @cached_property
    def reach(self) -> tuple[list[int], list[int]]:
        """For each group, bit sets of those no earlier (itself too) and those strictly later."""
        no_earlier, later = [0] * len(self.arcs), [0] * len(self.arcs)
        for group in reversed(range(len(self.arcs))):
            weak, strong = 1 << group, 0
            for other, strict in self.arcs[group].items():
                weak |= no_earlier[other]
                strong |= no_earlier[other] if strict else later[other]
            no_earlier[group], later[group] = weak, strong
        return no_earlier, later

    @cached_property
    def covers(self) -> list[dict[int, bool]]:
        """The arcs that do not follow from the others: the transitive reduction."""
        no_earlier, later = self.reach
        reduced = []
        for arcs in self.arcs:
            kept, weak, strong = {}, 0, 0
            for other, strict in sorted(arcs.items()):
                if not (strong if strict else weak) >> other & 1:
                    kept[other] = strict
                weak |= no_earlier[other]
                strong |= no_earlier[other] if strict else later[other]
            reduced.append(kept)
        return reduced

    def entails(self, a: int, b: int, strict: bool) -> bool:
        """Whether point a must come before point b or, if not strict, no later."""
        return bool(self.reach[strict][self.group[a]] >> self.group[b] & 1)

    def allows(self, a: int, sign: int, b: int) -> bool:
        """Whether point a can be before (-1), at (0) or after (1) point b."""
        if sign == 0:
            return not (self.entails(a, b, True) or self.entails(b, a, True))
        return not (self.entails(b, a, False) if sign < 0 else self.entails(a, b, False))

    def possible(self, a: Span, b: Span) -> int:
        """The mask of relations that a can have to b. Convexity makes endpoint checks enough."""
        return sum(
            1 << index
            for index, signs in relations.endpoint_signs(a[0] == a[1], b[0] == b[1]).items()
            if all(
                self.allows(a[i], sign, b[j])
                for (i, j), sign in zip(relations.ENDPOINT_PAIRS, signs, strict=True)
            )
        )

    def settles(self, formula: Formula) -> bool | None:
        """True or False if that follows bound by bound. None does not prove the formula open."""
        if isinstance(formula, Bound):
            if formula.limit >= 0 and self.entails(formula.a, formula.b, formula.strict):
                return True
            refuted = formula.limit <= 0 and self.entails(formula.b, formula.a, not formula.strict)
            return False if refuted else None
        every = isinstance(formula, AllOf)
        values = {self.settles(part) for part in formula.parts}
        return not every if (not every) in values else None if None in values else every


def close(size: int, edges: Iterable[Edge]) -> Order | None:
    """The order of `size` points, or None if there is none. Positive limits say nothing of it."""
    ordering = [edge for edge in edges if edge.limit <= 0]
    successors: list[list[int]] = [[] for _ in range(size)]
    for edge in ordering:
        successors[edge.a].append(edge.b)
    group, count = strong_components(successors)
    arcs: list[dict[int, bool]] = [{} for _ in range(count)]
    for a, b, limit, strict, _ in ordering:
        earlier, later = group[a], group[b]
        if earlier != later:
            arcs[earlier][later] = strict or limit < 0 or arcs[earlier].get(later, False)
        elif strict or limit < 0:
            return None
    return Order(group, arcs)
