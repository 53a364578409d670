"""The cheapest repair. What hits every known conflict bounds it below; what works, above."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import count
from math import inf

from whenabouts.answers.repair import Dropped, Repair
from whenabouts.engines import verdict
from whenabouts.engines.options import Options
from whenabouts.engines.repair import hitting
from whenabouts.engines.repair.beliefs import at_their_word, costs_of
from whenabouts.engines.repair.hitting import Progress, Statements
from whenabouts.engines.repair.inquiry import Inquiry
from whenabouts.engines.repair.instead import Latitude
from whenabouts.engines.search.effort import Effort, OutOfEffort
from whenabouts.errors import Undecided
from whenabouts.model.network import Network

EFFORT, ROUND = 20_000, 60  # in entries of integer programmes, and what one lower bound counts as
QUICK_TRIES = 6  # at growing a repair greedily; a model that needs more is very noisy
NOISY = 400  # as is one with so many conflicts in a cluster, if the first bounds do not meet
MOST_ANNEALED = 2_000  # points


def repair(network: Network, options: Options, doubted: bool = True) -> Repair:
    """The best found within the effort or the timeout. Raises `Undecided` if there is none.

    If `doubted`, doubted statements must be able to hold too; if not, they are left to be weighed.
    """
    costs = costs_of(network)
    inquiry = Inquiry(at_their_word(network) if doubted else network, options, patient=False)
    explained, reached = cache(partial(_explained, inquiry, costs)), None
    try:
        for reached in _search(inquiry, costs):
            if reached.optimal:  # reasons come before uniqueness, in case the time runs out
                explained(reached.dropped)
    except Undecided:
        if reached is None:
            raise
    assert reached is not None, "a search that ends has found a repair"
    dropped = explained(reached.dropped)
    kept = (s for index, s in enumerate(network.model.statements) if index not in dropped)
    left = replace(network.model, statements=tuple(kept))
    return Repair(tuple(dropped.values()), reached.optimal, reached.unique, left)


def _search(inquiry: Inquiry, costs: hitting.Costs) -> Iterator[Progress]:
    """Hitting sets suit small conflicts. Where alternatives make them large, z3 takes over."""
    reached, effort = None, Effort(inquiry.options, inf if inquiry.options.timeout else EFFORT)
    try:
        for reached in by_hitting_sets(inquiry, costs, effort):
            yield reached
        assert reached is not None, "a search that ends has found a repair"
        yield reached._replace(unique=_is_unique(reached.dropped, inquiry, costs, effort))
    except OutOfEffort:
        from whenabouts.engines.repair.descent import by_descent

        inquiry.patient = True  # to find each dropped statement's conflict
        yield from by_descent(inquiry.network, costs, inquiry.options, reached and reached.dropped)


def by_hitting_sets(inquiry: Inquiry, costs: hitting.Costs, effort: Effort) -> Iterator[Progress]:
    """Better and better repairs. The last is optimal, unless `Undecided` ends them."""
    network, price = inquiry.network, partial(hitting.price, costs=costs)
    cheapest = cache(partial(hitting.cheapest, costs=costs, effort=effort))

    @cache
    def by_annealing() -> Statements | None:
        from whenabouts.engines.repair.annealing import annealed

        suits = network.axis is None and network.size <= MOST_ANNEALED
        return annealed(network, costs, inquiry.options) if suits else None

    def mended(dropped: Statements) -> Statements:
        tries = 0
        while inquiry.finds_fault(dropped):
            if (tries := tries + 1) > QUICK_TRIES and (found := by_annealing()):
                return found
            dropped = hitting.greedy(inquiry.conflicts, costs, dropped)
        return dropped

    best = mended(frozenset())
    for rounds in count():
        clusters = inquiry.clusters()
        if rounds and max(map(len, clusters)) > NOISY:
            best = min(best, by_annealing() or best, key=price)
        yield Progress(best)
        effort.spend(ROUND)
        floor = frozenset(s for cluster in clusters for s in cheapest(cluster))
        if price(floor) > price(best) - hitting.TOLERANCE:
            break
        best = min(best, mended(floor), key=price)
    yield Progress(best, optimal=True)


def _is_unique(best: Statements, inquiry: Inquiry, costs: hitting.Costs, effort: Effort) -> bool:
    """Try rivals, in all clusters at once, until one works or conflicts rule out the last."""

    @cache
    def change(cluster: frozenset[Statements]) -> Statements:
        own = best & frozenset().union(*cluster)
        return own ^ (hitting.rival(cluster, costs, own, effort) or own)

    while changes := frozenset().union(*map(change, inquiry.clusters())):
        effort.spend(ROUND)
        if not inquiry.finds_fault(best ^ changes):
            return False
    return True


def _explained(inquiry: Inquiry, costs: hitting.Costs, dropped: Statements) -> dict[int, Dropped]:
    if not dropped:
        return {}
    network, grounds = inquiry.network, inquiry.grounds(dropped, costs)
    latitude = Latitude(network, frozenset(grounds), inquiry.options)
    return {
        index: Dropped(
            network.model.statements[index].quote,
            verdict.quoted(network, conflict),
            latitude.instead_of(index),
        )
        for index, conflict in sorted(grounds.items())
    }
