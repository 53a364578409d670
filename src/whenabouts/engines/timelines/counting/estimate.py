"""An estimate of a total that cannot be computed.

Constraints are left out until the total can be, and sampling says by what ratio they change it.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rustworkx import PyGraph, minimum_spanning_edges

from whenabouts.engines.options import Options
from whenabouts.engines.timelines.counting.annealing import annealed_ratio
from whenabouts.engines.timelines.counting.telescoping import telescoped_ratio
from whenabouts.engines.timelines.counting.totals import Total, total_weight
from whenabouts.engines.timelines.skeleton import Skeleton
from whenabouts.errors import Undecided
from whenabouts.model.formulas import Bound
from whenabouts.model.network import Span
from whenabouts.model.priors import BirthDeath, Prior

BASE_EFFORT = 0.1


def estimated_weight(skeleton: Skeleton, prior: Prior, options: Options) -> Total:
    """Raises `Undecided` if no estimate can be trusted."""
    has_formulas = bool(skeleton.choices or skeleton.weights)
    # Formulas and rates are about events, which must then start before they end.
    events = skeleton.spans.values() if has_formulas or isinstance(prior, BirthDeath) else ()
    for kept, left_out in _relaxations(skeleton, events):
        if not (has_formulas or left_out):
            continue
        relaxed = Skeleton([{}] * skeleton.size, skeleton.spans).with_arcs(kept)
        if not (base := total_weight(relaxed, prior, options, BASE_EFFORT)):
            continue
        if has_formulas:
            whole = replace(skeleton, arcs=relaxed.arcs, choices=(*skeleton.choices, *left_out))
            ratio, error = annealed_ratio(whole, prior, options)
        else:
            ratio, error = telescoped_ratio(relaxed, left_out, prior, options)
        return base._replace(value=base.value * ratio, error=math.hypot(base.error, error))
    raise Undecided("The model is too large to count or weigh its timelines.")


def _relaxations(
    skeleton: Skeleton, events: Iterable[Span]
) -> Iterator[tuple[Sequence[Bound], Sequence[Bound]]]:
    """Fewer and fewer arcs, and the rest. Those that close cycles in large parts go first."""
    given = [Bound(*span, 0, True) for span in events if span[0] != span[1]]
    arcs = list(dict.fromkeys([*given, *skeleton.bounds()]))
    graph: PyGraph[int, int] = PyGraph()
    graph.add_nodes_from(range(skeleton.size))
    graph.add_edges_from([(arc.a, arc.b, place) for place, arc in enumerate(arcs)])
    fixed = len(set(given))
    forest = {place for *_, place in minimum_spanning_edges(graph, float)} | set(range(fixed))
    part = skeleton.part_numbers()
    nodes = Counter(part)
    places = sorted(range(len(arcs)), key=lambda p: 0 if p in forest else nodes[part[arcs[p].a]])
    ordered = [arcs[place] for place in places]
    cycles = len(arcs) - len(forest)
    sizes = [len(forest) + cycles * quarters // 4 for quarters in (4, 3, 2, 1, 0)]
    for size in dict.fromkeys([*sizes, (len(forest) + fixed) // 2, fixed]):
        yield ordered[:size], ordered[size:]
