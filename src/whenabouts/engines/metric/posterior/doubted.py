"""Each doubted statement's probability, given all the others."""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from whenabouts.answers.answer import Doubted
from whenabouts.answers.relations import LEAST
from whenabouts.engines.metric.posterior.chances import Chance, Chances
from whenabouts.engines.metric.posterior.factors import measured
from whenabouts.engines.metric.posterior.frame import Frame
from whenabouts.model.formulas import (
    FALSE,
    ORIGIN,
    TRUE,
    Bound,
    Formula,
    all_of,
    bounds_in,
    negation,
)
from whenabouts.model.network import GIVEN, Doubt, Measurement


class Doubts:
    def __init__(self, frame: Frame, chances: Chances) -> None:
        self._frame, network = frame, frame.network
        self._measurements = [
            (index, chances.of_being_right(m.a, m.b, factor))
            for index, (m, factor) in enumerate(
                zip(network.measurements, measured(frame), strict=True)
            )
            if m.belief is not None
        ]
        mentions = _mentions(frame) if network.doubts else Counter()
        self._conditions = []
        for doubt in network.doubts:
            alone = all(mentions[point] == 1 for point in _points(doubt))
            open_ = all(frame.settled.simplified(f) not in (TRUE, FALSE) for f in doubt.outcomes)
            if alone and open_ and not network.horizon:  # there may be no draws to say so
                found = [Chance(float(stated)) for stated in doubt.chances]
            else:
                found = [chances.of_formula(outcome) for outcome in doubt.outcomes]
            self._conditions.append(found)

    def results(self) -> tuple[Doubted, ...]:
        return tuple(found for _, found in sorted(self._results(), key=lambda pair: pair[0]))

    def _results(self) -> Iterator[tuple[int, Doubted]]:
        network = self._frame.network
        statements = network.model.statements
        for index, chance in self._measurements:
            measurement = network.measurements[index]
            p = chance.p and min(chance.p, 1 - LEAST)
            if p == 0 and self._frame.settled.is_possible(self._support(index, measurement)):
                p = LEAST
            at, stated = measurement.statement, measurement.belief
            assert stated is not None
            yield at, Doubted(statements[at].quote, stated, p)
        for (outcomes, stated_all, at), chances in zip(
            network.doubts, self._conditions, strict=True
        ):
            found = [self._honest(*pair) for pair in zip(outcomes, chances, strict=True)]
            best = stated_all.index(max(stated_all))
            is_vote = statements[at].belief is None and None not in found
            listed = tuple(p for p in found if p is not None) if is_vote else ()
            yield at, Doubted(statements[at].quote, stated_all[best], found[best], listed)

    def _honest(self, formula: Formula, chance: Chance) -> float | None:
        """0 and 1 just where the hard statements leave no other way."""
        for p, opposite in ((0.0, formula), (1.0, negation(formula))):
            if chance.p is None or abs(chance.p - p) < 1e-15:
                if not self._frame.settled.is_possible(opposite):
                    return p
                if chance.p is not None:
                    return abs(p - LEAST)
        return chance.p

    def _support(self, index: int, measurement: Measurement) -> Formula:
        (shift, law), (a, b) = self._frame.laws[index], measurement[:2]
        ends = ((a, b, 1, law.high), (b, a, -1, law.low))
        return all_of(
            Bound(x, y, sign * (shift + Fraction(law.location + law.scale * end)))
            for x, y, sign, end in ends
            if math.isfinite(end)
        )


def _points(doubt: Doubt) -> set[int]:
    return {p for f in doubt.outcomes for bound in bounds_in(f) for p in bound[:2]} - {ORIGIN}


def _mentions(frame: Frame) -> Counter[int]:
    """For each point, how many statements speak of it or its event."""
    network = frame.network
    said = {(p, e.statement) for e in network.edges for p in e[:2]}
    said |= {(p, m.statement) for m in network.measurements for p in m[:2]}
    said |= {(p, doubt.statement) for doubt in network.doubts for p in _points(doubt)}
    owned = [(c.formula, c.statements) for c in network.choices]
    for formula, owners in (*owned, *((weight.formula, (-2,)) for weight in network.weights)):
        said |= {(p, owner) for b in bounds_in(formula) for p in b[:2] for owner in owners}
    partner = {p: q for span in network.spans.values() for p, q in (span, span[::-1])}
    said |= {(partner.get(point, point), statement) for point, statement in said}
    return Counter(point for point, statement in said if statement != GIVEN)
