"""Whether the hard statements can all hold, by the cheapest method that is complete for them."""

from whenabouts.answers.verdict import Conflict
from whenabouts.engines.options import Options
from whenabouts.engines.order import conflicts as order
from whenabouts.model.network import Network


def is_consistent(network: Network, options: Options) -> bool:
    if network.axis is None:
        sound = order.is_consistent(network)
    else:
        from whenabouts.engines.bounds import conflicts as bounds

        sound = bounds.is_consistent(network)
    if not sound or not network.choices:
        return sound
    from whenabouts.engines.search import conflicts as search

    return search.is_consistent(network, options)


def find_conflicts(network: Network, options: Options) -> list[tuple[int, ...]]:
    """Minimal conflicts, as statement numbers; none if and only if the network is consistent."""
    if network.axis is None:
        found = order.find_conflicts(network)
    else:
        from whenabouts.engines.bounds import conflicts as bounds

        found = bounds.find_conflicts(network)
    if not network.choices:
        return found
    if found:
        return list(dict.fromkeys(_minimal_with_choices(network, c, options) for c in found))
    from whenabouts.engines.search import conflicts as search

    return search.find_conflicts(network, options)


def quoted(network: Network, conflict: tuple[int, ...]) -> Conflict:
    return tuple(network.model.statements[index].quote for index in conflict)


def _minimal_with_choices(
    network: Network, conflict: tuple[int, ...], options: Options
) -> tuple[int, ...]:
    """A cycle of edges may have a spare statement once the others' alternatives count too."""
    part = network.hard_part(set(conflict))
    if not part.choices:
        return conflict
    return order.minimised(
        conflict, lambda kept: not is_consistent(part.hard_part(set(kept)), options)
    )
