"""An estimate of a total that cannot be computed.

Constraints are left out until the total can be, and sampling says by what ratio they change it.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rustworkx import PyGraph, minimum_spanning_edges

from whenabouts.engines.options import Options
from whenabouts.engines.timelines.counting.annealing import annealed_ratio
from whenabouts.engines.timelines.counting.totals import Total, total_weight
from whenabouts.engines.timelines.skeleton import Skeleton
from whenabouts.errors import Undecided
from whenabouts.model.formulas import Bound
from whenabouts.model.priors import Prior

BASE_EFFORT = 0.1


def estimated_weight(skeleton: Skeleton, prior: Prior, options: Options) -> Total:
    """Raises `Undecided` if no estimate can be trusted."""
    for kept, left_out in _relaxations(skeleton):
        arcs: list[dict[int, bool]] = [{} for _ in skeleton.arcs]
        for a, b, _, strict in kept:
            arcs[a][b] = strict or arcs[a].get(b, False)
        whole = replace(skeleton, arcs=arcs, choices=(*skeleton.choices, *left_out))
        if not (whole.choices or whole.weights):
            continue
        if base := total_weight(Skeleton(arcs, skeleton.spans), prior, options, BASE_EFFORT):
            ratio, error = annealed_ratio(whole, prior, options)
            return base._replace(value=base.value * ratio, error=math.hypot(base.error, error))
    raise Undecided("The model is too large to count or weigh its timelines.")


def _relaxations(skeleton: Skeleton) -> Iterator[tuple[Sequence[Bound], Sequence[Bound]]]:
    """Fewer and fewer arcs, and the rest. Those that close cycles go first."""
    given = [Bound(*span, 0, True) for span in skeleton.spans.values() if span[0] != span[1]]
    arcs = list(dict.fromkeys([*given, *skeleton.bounds()]))
    graph: PyGraph[int, int] = PyGraph()
    graph.add_nodes_from(range(skeleton.size))
    graph.add_edges_from([(arc.a, arc.b, place) for place, arc in enumerate(arcs)])
    fixed = len(set(given))
    forest = {place for *_, place in minimum_spanning_edges(graph, float)} | set(range(fixed))
    ordered = [arcs[place] for place in sorted(range(len(arcs)), key=lambda p: p not in forest)]
    cycles = len(arcs) - len(forest)
    sizes = [len(forest) + cycles * quarters // 4 for quarters in (4, 3, 2, 1, 0)]
    for size in dict.fromkeys([*sizes, (len(forest) + fixed) // 2, fixed]):
        yield ordered[:size], ordered[size:]
