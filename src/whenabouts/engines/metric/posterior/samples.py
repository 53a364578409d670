"""Samples that hang on nothing but their own date and their phase's ends.

Drawn afresh whenever an end moves, they no longer hold it in place.
"""

from collections import defaultdict

from whenabouts.engines.metric.posterior.curves import Curve, product
from whenabouts.engines.metric.posterior.factors import Limit, Piece
from whenabouts.engines.metric.posterior.target import Part, Target

CELLS = 256


def loose_samples(target: Target, part: Part) -> dict[int, Curve]:
    """Each with the distribution that it would have in no phase."""
    frame = target.frame
    ends = {frame.variable[point] for phase in frame.groups.phases for point in phase.span}
    samples = {frame.variable[point] for phase in frame.groups.phases for point in phase.points}
    samples = samples.intersection(part.variables) - ends - target.sources.keys()
    samples -= {candidate for _, among in target.sources.values() for candidate, _ in among}
    own: dict[int, list[Piece]] = defaultdict(list)
    for piece in part.pieces if samples else ():
        moving = piece.variables - {0}
        if len(moving) == 1:
            own[moving.pop()].append(piece)
        elif not (isinstance(piece, Limit) and moving & ends):
            samples -= moving
    curves = {sample: product(own[sample], sample, CELLS) for sample in sorted(samples)}
    return {sample: curve for sample, curve in curves.items() if curve}
