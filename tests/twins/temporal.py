"""Modal and trend statements, evaluated straight from their syntax on one timeline."""

import functools
from itertools import pairwise

import z3

from whenabouts.model import conditions as c
from whenabouts.model.claims import HasShape, TrendEquation
from whenabouts.model.relations import relation_between

SIGN = {"i": 1, "d": -1, "c": 0}


def stretches(spans, times):
    """What lasts in each stretch. An instant has one of its own, at the start of the next."""
    found = [set()]
    for now in sorted({times[point] for span in spans.values() for point in span}):
        lasting = {name for name, (s, e) in spans.items() if times[s] <= now < times[e]}
        instants = {name for name, (s, e) in spans.items() if times[s] == now == times[e]}
        found += [lasting | instants, lasting] if instants else [lasting]
    return found


class Reading:
    """Each stretch is cut into `steps`, and each variable has an unknown sign in each."""

    def __init__(self, spans, times, steps):
        self.spans, self.times, self.steps = spans, times, steps
        self.alive = [names for names in stretches(spans, times) for _ in range(steps)]
        self.at = functools.cache(self._at)

    def allows(self, claims):
        solver = z3.SimpleSolver()
        solver.add([self.at(claim, None) for claim in claims])
        return solver.check() == z3.sat

    def moves(self, variable, direction, step):
        up, down = z3.Bool(f"{variable} up {step}"), z3.Bool(f"{variable} down {step}")
        return {"i": up, "d": z3.And(z3.Not(up), down), "c": z3.Not(z3.Or(up, down))}[direction]

    def _at(self, claim, now):
        """`now` is None outside any modal operator."""
        onwards = range(now or 0, len(self.alive))
        match claim:
            case c.Relation(a, mask, b):
                ends = (self.times[point] for point in self.spans[a] + self.spans[b])
                return z3.BoolVal(bool(mask >> relation_between(*ends) & 1))
            case c.Not(part):
                return z3.Not(self.at(part, now))
            case c.And(parts) | c.Or(parts):
                join = z3.And if isinstance(claim, c.And) else z3.Or
                return join([self.at(part, now) for part in parts])
            case c.IfThen(premise, consequence):
                return z3.Implies(self.at(premise, now), self.at(consequence, now))
            case c.Holds(name):
                return z3.BoolVal(name in self.alive[now])
            case c.Trend(variable, direction, None) if now is not None:
                return self.moves(variable, direction, now)
            case c.Trend(variable, direction, during):
                return z3.And([self.moves(variable, direction, t) for t in self.inside(during)])
            case c.Modal("next", part):
                then = (onwards[0] // self.steps + 1) * self.steps
                return self.at(part, then if then < len(self.alive) else onwards[0])
            case c.Modal(word, part):
                return (z3.And if word == "always" else z3.Or)([self.at(part, t) for t in onwards])
            case c.Until(c.Holds(name), _) if now is None:
                return self.at(claim, self.inside(name)[0])
            case c.Until(meanwhile, goal):
                value = z3.BoolVal(False)
                for t in reversed(onwards):
                    value = z3.Or(self.at(goal, t), z3.And(self.at(meanwhile, t), value))
                return value
            case HasShape(variable, letters, during):
                fits = [z3.BoolVal(True)] + [z3.BoolVal(False)] * len(letters)
                for t in self.inside(during):
                    now_at = [self.moves(variable, letter, t) for letter in letters]
                    going = zip(now_at, pairwise(fits), strict=True)
                    fits = [z3.BoolVal(False), *(z3.And(x, z3.Or(*ways)) for x, ways in going)]
                return fits[-1]
            case TrendEquation(variable, expression):
                return z3.And(
                    [
                        z3.Implies(self.moves(variable, d, t), self.can(expression, d, t))
                        for t in onwards
                        for d in SIGN
                    ]
                )

    def inside(self, name):
        return [t for t, names in enumerate(self.alive) if name is None or name in names]

    def can(self, expression, direction, step):
        """By the paper's tables, for a complement or for two terms."""
        if isinstance(expression, str):
            return self.moves(expression, direction, step)
        if expression.operator == "1-":
            return self.can(expression.parts[0], {"i": "d", "d": "i", "c": "c"}[direction], step)
        left, right = expression.parts
        table = {"i": "ii ic ci id di", "d": "dd dc cd id di", "c": "cc id di"}[direction]
        return z3.Or(
            [z3.And(self.can(left, x, step), self.can(right, y, step)) for x, y in table.split()]
        )
