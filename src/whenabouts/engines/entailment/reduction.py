"""The statements that follow from the others. Of two that say the same, the first is kept."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from whenabouts.engines.options import Options
from whenabouts.engines.order.closure import Order, close
from whenabouts.engines.search.rules import formulas_by_statement, rules_of
from whenabouts.model import conditions
from whenabouts.model.formulas import all_of, negation
from whenabouts.model.lowering import trends
from whenabouts.model.network import Edge, Network


def redundant(network: Network, options: Options) -> set[int]:
    """Plain conditions that a consistent network can lose together, leaving none to spare."""
    weighing = {measurement.statement for measurement in network.measurements}
    candidates = [
        index
        for index, statement in reversed(list(enumerate(network.model.statements)))
        if isinstance(statement.claim, conditions.Condition)
        and statement.belief is None
        and index not in weighing
        and not trends.takes(statement.claim)
    ]
    is_order = network.axis is None and not network.choices
    if is_order and (order := close(network.size, network.edges)):
        return set(_by_covers(network, order, candidates))
    return set(_by_search(network, candidates, options))


def _by_covers(network: Network, order: Order, candidates: list[int]) -> Iterator[int]:
    """The order stands while each covering arc has an edge, and tied points stay tied."""
    covers: dict[int, Counter[tuple[int, int]]] = defaultdict(Counter)
    ties: dict[int, list[Edge]] = defaultdict(list)
    leaving: dict[int, set[Edge]] = defaultdict(set)
    supply: Counter[tuple[int, int]] = Counter()
    for edge in network.edges:
        arc = earlier, later = order.group[edge.a], order.group[edge.b]
        if earlier == later:
            ties[edge.statement].append(edge)
            leaving[edge.a].add(edge)
        elif order.covers[earlier].get(later) == edge.strict:
            covers[edge.statement][arc] += 1
            supply[arc] += 1
    for statement in candidates:
        own = covers[statement].items()
        if all(supply[arc] > count for arc, count in own) and all(
            _has_detour(edge, leaving) for edge in ties[statement]
        ):
            supply.subtract(covers[statement])
            for edge in ties[statement]:
                leaving[edge.a].discard(edge)
            yield statement


def _has_detour(edge: Edge, leaving: dict[int, set[Edge]]) -> bool:
    queue, reached = [edge.a], {edge.a}
    while queue and edge.b not in reached:
        fresh = {e.b for e in leaving[queue.pop()] if e.statement != edge.statement} - reached
        queue += fresh
        reached |= fresh
    return edge.b in reached


def _by_search(network: Network, candidates: list[int], options: Options) -> Iterator[int]:
    from whenabouts.engines.search.prover import Prover

    prover, formulas = Prover(rules_of(network), options), formulas_by_statement(network)
    prover.settle(prover.statements - set(candidates), stand=True)
    waiting = [statement for statement in candidates[::-1] if formulas[statement]]
    yield from set(candidates) - set(waiting)
    while waiting:
        statement = waiting.pop()
        with prover.supposing(negation(all_of(formulas[statement]))):
            is_needed = prover.allows(waiting)
        prover.settle([statement], stand=is_needed)
        if not is_needed:
            yield statement
