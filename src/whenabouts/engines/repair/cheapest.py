"""The cheapest repair. What hits every known conflict bounds it below; what works, above."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from whenabouts.answers.repair import Dropped, Repair
from whenabouts.engines import verdict
from whenabouts.engines.options import Options
from whenabouts.engines.repair import hitting
from whenabouts.engines.repair.beliefs import at_their_word, costs_of
from whenabouts.engines.repair.hitting import Progress, Statements
from whenabouts.engines.repair.inquiry import Inquiry
from whenabouts.engines.repair.instead import Latitude
from whenabouts.engines.search.effort import OutOfEffort
from whenabouts.errors import Undecided
from whenabouts.model.network import Network


def repair(network: Network, options: Options, doubted: bool = True) -> Repair:
    """Raises `Undecided` only if the time runs out before any repair is found.

    If `doubted`, doubted statements must be able to hold too; if not, they are left to be weighed.
    """
    costs = costs_of(network)
    inquiry = Inquiry(at_their_word(network) if doubted else network, options, patient=False)
    explained, reached = cache(partial(_explained, inquiry)), None
    try:
        for reached in _search(inquiry, costs):
            if reached.optimal:  # reasons come before uniqueness, in case the time runs out
                explained(reached.dropped)
    except Undecided:
        if reached is None:
            raise
    assert reached is not None, "a search that ends has found a repair"
    best, optimal, unique = reached
    kept = (s for index, s in enumerate(network.model.statements) if index not in best)
    left = replace(network.model, statements=tuple(kept))
    return Repair(explained(best), optimal, unique, left)


def _search(inquiry: Inquiry, costs: hitting.Costs) -> Iterator[Progress]:
    """Hitting sets suit small conflicts. Where alternatives make them large, z3 takes over."""
    reached = None
    try:
        for reached in _by_hitting_sets(inquiry, costs):
            yield reached
    except OutOfEffort:
        from whenabouts.engines.repair.descent import by_descent

        inquiry.patient = True  # to find each dropped statement's conflict
        yield from by_descent(inquiry.network, costs, inquiry.options, reached and reached.dropped)


def _by_hitting_sets(inquiry: Inquiry, costs: hitting.Costs) -> Iterator[Progress]:
    price = partial(hitting.price, costs=costs)
    cheapest = cache(partial(hitting.cheapest, costs=costs, options=inquiry.options))

    def mended(dropped: Statements) -> Statements:
        while inquiry.finds_fault(dropped):
            dropped = hitting.greedy(inquiry.conflicts, costs, dropped)
        return dropped

    best = mended(frozenset())
    while True:
        yield Progress(best)
        floor = frozenset(s for cluster in inquiry.clusters() for s in cheapest(cluster))
        if price(floor) > price(best) - hitting.TOLERANCE:
            break
        best = min(best, mended(floor), key=price)
    yield Progress(best, optimal=True)
    yield Progress(best, optimal=True, unique=_is_unique(best, inquiry, costs))


def _is_unique(best: Statements, inquiry: Inquiry, costs: hitting.Costs) -> bool:
    """Try rivals, in all clusters at once, until one works or conflicts rule out the last."""

    @cache
    def change(cluster: frozenset[Statements]) -> Statements:
        own = best & frozenset().union(*cluster)
        return own ^ (hitting.rival(cluster, costs, own, inquiry.options) or own)

    while changes := frozenset().union(*map(change, inquiry.clusters())):
        if not inquiry.finds_fault(best ^ changes):
            return False
    return True


def _explained(inquiry: Inquiry, dropped: Statements) -> tuple[Dropped, ...]:
    if not dropped:
        return ()
    network = inquiry.network
    latitude = Latitude(network, dropped, inquiry.options)
    return tuple(
        Dropped(
            network.model.statements[index].quote,
            verdict.quoted(network, conflict),
            latitude.instead_of(index),
        )
        for index, conflict in sorted(inquiry.grounds(dropped).items())
    )
