"""Timelines from the heaviest down, by which weights they make true. The prior plays no part.

The heaviest class is a cheapest repair: each weight would rather be true or false, and going
against it costs the size of its logarithm.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from whenabouts.engines import verdict
from whenabouts.engines.options import Options
from whenabouts.engines.repair import hitting
from whenabouts.engines.repair.hitting import Statements
from whenabouts.engines.repair.inquiry import Inquiry
from whenabouts.engines.timelines.listing import list_ranks
from whenabouts.engines.timelines.weighing import log_of
from whenabouts.model.formulas import TRUE, Bound, Formula, all_of, conjuncts, negation
from whenabouts.model.network import GIVEN, Choice, Edge, Network, Weight

ROUNDS = 300  # of looking for conflicts, over all classes
CONFLICTS = 800  # beyond these, the cheapest hitting set takes too long to prove


def by_class(
    network: Network, weights: Sequence[Weight], options: Options
) -> Iterator[tuple[tuple[int, ...], bool]]:
    """Ranks of the points, and if they are proved to come next. It stops after one that is not."""
    weights = [weight for weight in weights if weight.factor != 1]
    wishes = [formula if factor > 1 else negation(formula) for formula, factor in weights]
    costs = {place: abs(log_of(weight.factor)) for place, weight in enumerate(weights)}
    rounds, left = iter(range(ROUNDS)), network
    while verdict.is_consistent(left, options):
        dropped, proved = _cheapest(Inquiry(_wishing(left, wishes), options), costs, rounds)
        if not proved:
            kept = all_of(wish for place, wish in enumerate(wishes) if place not in dropped)
            yield next(_members(left.supposing(kept), options)), False
            return
        exactly = all_of(negation(w) if place in dropped else w for place, w in enumerate(wishes))
        yield from ((ranks, True) for ranks in _members(network.supposing(exactly), options))
        left = left.supposing(negation(exactly))


def _wishing(network: Network, wishes: Sequence[Formula]) -> Network:
    """The wishes as the only statements that can be dropped."""
    edges = [edge._replace(statement=GIVEN) for edge in network.edges]
    choices = [Choice(choice.formula, ()) for choice in network.choices]
    for place, wish in enumerate(wishes):
        for part in conjuncts(wish):
            if isinstance(part, Bound):
                edges.append(Edge(*part, place))
            else:
                choices.append(Choice(part, (place,)))
    model = replace(network.model, statements=network.model.statements[:1] * len(wishes))
    return replace(network, model=model, edges=tuple(edges), choices=tuple(choices), doubts=())


def _cheapest(
    inquiry: Inquiry, costs: hitting.Costs, rounds: Iterator[int]
) -> tuple[Statements, bool]:
    """The wishes to give up, and whether no others would cost less."""
    best, dropped, is_floor = frozenset(costs), frozenset[int](), True
    for _ in rounds:
        if inquiry.finds_fault(dropped):
            dropped, is_floor = hitting.greedy(inquiry.conflicts, costs, dropped), False
            continue
        if is_floor:
            return dropped, True
        best = min(best, dropped, key=lambda each: hitting.price(each, costs))
        if len(inquiry.conflicts) > CONFLICTS:
            break
        found = (hitting.cheapest(each, costs, inquiry.options) for each in inquiry.clusters())
        dropped, is_floor = frozenset().union(*found), True
    return best, False


def _members(network: Network, options: Options) -> Iterator[tuple[int, ...]]:
    """Every timeline. A search picks among the alternatives, so listing meets no dead ends."""
    if not network.choices:
        yield from list_ranks(network)
        return
    from whenabouts.engines.search.solver import Search

    search, unseen = Search(network, options), TRUE
    seen: set[tuple[int, ...]] = set()
    while times := search.witness(unseen):
        edges = search.branch(times)
        for ranks in list_ranks(replace(network, edges=tuple(edges), choices=())):
            if ranks not in seen:
                seen.add(ranks)
                yield ranks
        unseen = all_of([unseen, negation(all_of(Bound(*edge[:4]) for edge in edges))])
