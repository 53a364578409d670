"""Formulas as SMT-LIB text. Point 3 is `t3`, and `s7` is true while statement 7 stands."""

from collections.abc import Sequence

from whenabouts.model.formulas import AllOf, Bound, Formula, bounds_in
from whenabouts.model.network import Choice
from whenabouts.model.values import Exact

SMALL = 400  # points


class Writer:
    """Remembers which names are still to be declared.

    z3 starts every time at 0 and mends bounds one by one, which is quadratic on a long chain. So
    in a large problem each time is measured from a `guess` that satisfies the plain bounds.
    """

    def __init__(self, rules: Sequence[Choice]) -> None:
        bounds = (bound for rule in rules for bound in bounds_in(rule.formula))
        self.points = dict.fromkeys(point for bound in bounds for point in bound[:2])
        self.statements = dict.fromkeys(s for rule in rules for s in rule.statements)
        self.is_small = len(self.points) <= SMALL
        self.guess = {} if self.is_small else _schedule(rules, list(self.points))
        self.has_numbers = False
        self._declared = (0, 0)

    def declarations(self, sort: str) -> str:
        points, statements = self._declared
        self._declared = (len(self.points), len(self.statements))
        times = [f"(declare-const t{point} {sort})" for point in list(self.points)[points:]]
        switches = [f"(declare-const s{s} Bool)" for s in list(self.statements)[statements:]]
        return "".join(times + switches)

    def assertion(self, rule: Choice) -> str:
        unless = "".join([f"(not s{statement}) " for statement in rule.statements])
        return f"(assert (or {unless}{self.text(rule.formula)}))"

    def text(self, formula: Formula) -> str:
        if not isinstance(formula, Bound):
            join, empty = ("and", "true") if isinstance(formula, AllOf) else ("or", "false")
            parts = " ".join(map(self.text, formula.parts))
            return f"({join} {parts})" if parts else empty
        a, b, limit, strict = formula
        if strict:  # so that a bound and its opposite are one Boolean
            return f"(not {self.text(Bound(b, a, -limit))})"
        self.points[a] = self.points[b] = None
        if not (limit := limit - self.guess.get(a, 0) + self.guess.get(b, 0)):
            return f"(<= t{a} t{b})"
        self.has_numbers = True
        size = f"(/ {abs(limit.numerator)} {limit.denominator})"
        return f"(<= (- t{a} t{b}) {size if limit > 0 else f'(- {size})'})"


def _schedule(rules: Sequence[Choice], points: list[int]) -> dict[int, Exact]:
    from whenabouts.engines.bounds.distances import Bounds

    plain = Bounds(max(points) + 1, [r.formula for r in rules if isinstance(r.formula, Bound)])
    return {point: plain.witness[point] for point in points} if plain.consistent else {}
