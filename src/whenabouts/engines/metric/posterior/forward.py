"""Independent draws: down the tree from each link's own distribution, then rejection.

Pieces that are not on a link are the `residue`. A tree or a plan has none, so nothing is rejected.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from whenabouts.engines.metric.posterior.curves import Curve, product
from whenabouts.engines.metric.posterior.factors import Limit, Piece, Rule
from whenabouts.engines.metric.posterior.kernels import NORMAL, POWER
from whenabouts.engines.metric.posterior.laws import Floats
from whenabouts.engines.metric.posterior.target import Part, Target

PILOT = 20_000  # proposals by which the cost of rejection is judged
VALUES_AT_ONCE = 2_000_000
WORTH_CLEARING = 0.6  # the share still alive at which copying them beats carrying the dead along


@dataclass(frozen=True)
class Forward:
    target: Target
    variables: list[int]
    links: dict[int, Curve]  # of each free variable less its parent
    residue: dict[int, list[tuple[Piece, float]]]  # by last variable, each with its greatest log
    kept: float = 1.0  # about what share of proposals
    cost: float = 1.0  # values proposed for each one that is kept

    @classmethod
    def of(cls, target: Target, part: Part, cells: int) -> "Forward | None":
        """None if some link has no distribution of its own, or the residue has no maximum."""
        on_link, residue = defaultdict(list), defaultdict(list)
        for piece in part.pieces:
            last = max(piece.variables)
            if target.is_on_link(piece):
                on_link[last].append(piece)
            elif math.isfinite(ceiling := _ceiling(piece)):
                residue[last].append((piece, ceiling))
            else:
                return None
        links = {}
        for variable in part.variables:
            if variable not in target.sources:
                target.frame.settled.options.check_time()
                if (curve := product(on_link[variable], variable, cells)) is None:
                    return None
                links[variable] = curve
        return cls(target, part.variables, links, dict(residue))

    def piloted(self, rng: np.random.Generator) -> "Forward":
        if not self.residue:
            return self
        count = min(PILOT, VALUES_AT_ONCE // len(self.variables))
        x, proposed = self._survivors(rng, count)
        cost = proposed / len(x[0]) / len(self.variables) if len(x[0]) >= 10 else math.inf
        return replace(self, kept=len(x[0]) / count, cost=cost)

    def fill(self, out: Floats, rng: np.random.Generator) -> None:
        """Write draws into this part's rows."""
        done, wanted = 0, out.shape[1]
        while done < wanted:
            self.target.frame.settled.options.check_time()
            count = math.ceil((wanted - done) / self.kept * (1.1 if self.residue else 1))
            x, _ = self._survivors(rng, min(count, 2**15))
            taken = min(len(x[0]), wanted - done)
            for variable in self.variables if taken else ():
                out[variable, done : done + taken] = x[variable][:taken]
            done += taken

    def _survivors(self, rng: np.random.Generator, count: int) -> tuple[dict[int, Floats], int]:
        """Of so many proposals, each dropped soon after it fails; and the values that they took."""
        x, proposed, allowance = {0: np.zeros(count)}, 0, rng.standard_exponential(count)
        for variable in self.variables:
            proposed += len(allowance)
            if link := self.links.get(variable):
                x[variable] = x[self.target.parents[variable]] + link.draw(rng, len(allowance))
            else:
                sign, among = self.target.sources[variable]
                x[variable] = (np.max if sign > 0 else np.min)([x[v] + lag for v, lag in among], 0)
            for piece, ceiling in self.residue.get(variable, ()):
                allowance += piece.log_density(x) - ceiling
            share = 1 if variable == self.variables[-1] else WORTH_CLEARING
            if np.count_nonzero(allowance > 0) < share * len(allowance):
                alive = np.flatnonzero(allowance > 0)
                x, allowance = {v: values[alive] for v, values in x.items()}, allowance[alive]
                if not len(alive):
                    break
        return x, proposed


def _ceiling(piece: Piece) -> float:
    if isinstance(piece, Limit):
        return 0.0
    if isinstance(piece, Rule):
        return max(piece.logs)
    law = piece.law
    if law.family == NORMAL:
        return float(law.log_density(np.array(law.location)))
    if law.family == POWER or law.is_spiked:
        return math.inf
    first = law.location + law.scale * law.low if math.isfinite(law.low) else law.centre
    near = [law.centre + law.width * np.linspace(-4, 4, 801), law.location + np.array(law.knots)]
    near.append(first + min(law.width, law.scale) * np.geomspace(1e-9, 1, 400))
    return float(law.log_density(np.concatenate(near)).max()) + 0.02
