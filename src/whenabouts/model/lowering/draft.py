"""A network while it is being put together."""

from dataclasses import dataclass, field
from fractions import Fraction

from whenabouts.model import network
from whenabouts.model.axis import Axis
from whenabouts.model.formulas import Bound, Formula, conjuncts, negation
from whenabouts.model.lowering.points import Points
from whenabouts.model.model import Model


@dataclass
class Draft:
    model: Model
    points: Points
    axis: Axis | None
    edges: list[network.Edge] = field(default_factory=list)
    choices: list[network.Choice] = field(default_factory=list)
    doubts: list[network.Doubt] = field(default_factory=list)
    weights: list[network.Weight] = field(default_factory=list)
    measurements: list[network.Measurement] = field(default_factory=list)
    common_errors: list[network.CommonError] = field(default_factory=list)
    correlations: list[network.Correlation] = field(default_factory=list)
    definitions: list[network.Definition] = field(default_factory=list)
    samples: list[network.Sample] = field(default_factory=list)
    horizon: network.Range | None = None
    queries: list[network.Query] = field(default_factory=list)
    readings: list[str] = field(default_factory=list)

    def state(self, formula: Formula, statement: int, belief: Fraction | None = None) -> None:
        """Add a condition. A belief of 0 or 1 leaves no doubt, so it is hard."""
        if belief is not None and 0 < belief < 1:
            self.doubts.append(network.Doubt((formula,), (belief,), statement))
            return
        for part in conjuncts(negation(formula) if belief == 0 else formula):
            if isinstance(part, Bound):
                self.edges.append(network.Edge(*part, statement))
            elif part.parts:
                self.choices.append(network.Choice(part, (statement,)))
            else:  # plainly false, which needs no search to see
                self.edges.append(network.Edge(1, 1, 0, True, statement))

    def finished(self) -> network.Network:
        return network.Network(
            self.model,
            tuple(self.points.names),
            self.points.spans,
            self.points.clocks,
            self.axis,
            tuple(self.edges),
            tuple(self.choices),
            tuple(self.doubts),
            tuple(self.weights),
            tuple(self.measurements),
            tuple(self.common_errors),
            tuple(self.correlations),
            tuple(self.definitions),
            tuple(self.samples),
            self.horizon,
            tuple(self.queries),
            tuple(self.readings),
        )
