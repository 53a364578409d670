"""Plans whose lengths are independent but for deadlines.

One backward pass gives every task its slack, so a chain redraws them all in a single sweep.
"""

import math

from whenabouts.engines.metric.posterior.factors import Factor, Limit
from whenabouts.engines.metric.posterior.target import Part, Target


def deadlines(target: Target, part: Part) -> dict[int, float]:
    """The latest value of each variable; nothing unless the part is such a plan."""
    signs = {target.sources[v][0] for v in part.variables if v in target.sources}
    if signs != {1}:
        return {}
    shortest, dated = dict.fromkeys(part.variables, -math.inf), {}
    for piece in part.pieces:
        if isinstance(piece, Limit) and target.is_on_link(piece):
            shortest[piece.a] = piece.low
        elif isinstance(piece, Limit) and piece.b == 0:
            dated[piece.a] = piece
        elif not (isinstance(piece, Factor) and target.is_on_link(piece)) or piece.law.has_modes:
            return {}
    earliest = {0: 0.0}
    for v in part.variables:
        _, among = target.sources.get(v, (1, ((target.parents[v], shortest[v]),)))
        earliest[v] = max(earliest[other] + lag for other, lag in among)
    blur = target.frame.tolerance * len(earliest)
    if any(limit.low > earliest[v] + blur for v, limit in dated.items()):
        return {}
    return {v: dated[v].high if v in dated else math.inf for v in part.variables}
