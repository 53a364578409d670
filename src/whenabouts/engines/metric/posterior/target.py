"""The posterior density, split into parts that are independent of each other."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass, field

from whenabouts.engines.metric.posterior.factors import (
    Factor,
    Piece,
    factors_of,
    limits_of,
    rules_of,
)
from whenabouts.engines.metric.posterior.frame import Frame
from whenabouts.engines.order.components import strong_components


@dataclass
class Part:
    variables: list[int] = field(default_factory=list)  # rising
    pieces: list[Piece] = field(default_factory=list)


class Target:
    """The frame's variables, followed by one for each shared error."""

    def __init__(self, frame: Frame) -> None:
        self.frame, self.sources = frame, frame.sources
        errors = [float(error.sd) for error in frame.network.common_errors]
        self.parents = frame.parents + [0] * len(errors)
        links = zip(frame.widths, frame.points, frame.parents, strict=True)
        unboxed = [w for w, p, parent in links if frame.groups.holds(p, frame.points[parent])]
        known = [width for width in unboxed if 0 < width < math.inf]
        usual = statistics.median(known) if known else float(frame.reach.span)
        self.widths = [w if 0 < w < math.inf else usual for w in frame.widths + errors]
        self.size = len(self.parents)
        self.parts = self._split([*limits_of(frame), *factors_of(frame), *rules_of(frame)])

    def is_on_link(self, piece: Piece) -> bool:
        """Whether it speaks only of the difference between a free variable and its parent."""
        *others, last = sorted(piece.variables)
        plain = not isinstance(piece, Factor) or piece.is_difference
        return plain and others == [self.parents[last]] and last not in self.sources

    def _split(self, pieces: list[Piece]) -> list[Part]:
        moving = [sorted(piece.variables - {0}) for piece in pieces]
        joined = [[variable, parent] for variable, parent in enumerate(self.parents) if parent]
        joined += [
            [v, other] for v, (_, among) in self.sources.items() for other, _ in among if other
        ]
        neighbours: list[list[int]] = [[] for _ in range(self.size)]
        for first, *others in filter(None, moving + joined):
            neighbours[first] += others
            for other in others:
                neighbours[other].append(first)
        number = strong_components(neighbours)[0]
        parts: dict[int, Part] = defaultdict(Part)
        for variable in range(1, self.size):
            parts[number[variable]].variables.append(variable)
        for piece, variables in zip(pieces, moving, strict=True):
            if variables and len(piece.variables) > 1:  # otherwise it is a constant
                parts[number[variables[0]]].pieces.append(piece)
        return list(parts.values())
