"""Every relation between two things that follows from the hard statements."""

from itertools import combinations

from whenabouts.engines.options import Options
from whenabouts.engines.order.closure import close
from whenabouts.model import relations
from whenabouts.model.conditions import Relation
from whenabouts.model.network import Network
from whenabouts.model.statements import Quote, Statement


def implied(network: Network, options: Options) -> list[Statement]:
    """What each pair of a consistent network can still have, unless that is anything or stated."""
    Options(pairs=True).wants_pairs(len(network.spans))  # refuses too many
    stated = set()
    for statement in network.model.statements:
        if isinstance(link := statement.claim, Relation) and statement.belief is None:
            stated |= {(link.a, link.mask, link.b), (link.b, relations.inverse(link.mask), link.a)}
    is_instant = {name: start == end for name, (start, end) in network.spans.items()}
    quote = Quote(network.model.source, 0, "", comment="implied")
    links = []
    for (a, b), mask in zip(combinations(network.spans, 2), _masks(network, options), strict=True):
        if (
            mask != relations.applicable(is_instant[a], is_instant[b])
            and (a, mask, b) not in stated
        ):
            forwards = mask != relations.BIT["after"]
            links.append(
                Relation(a, mask, b) if forwards else Relation(b, relations.inverse(mask), a)
            )
    return [Statement(link, quote) for link in links]


def _masks(network: Network, options: Options) -> list[int]:
    spans = list(network.spans.values())
    if network.choices:
        from whenabouts.engines.search.solver import Search

        return Search(network, options).possible_relations(spans).tolist()
    if network.axis is None and (order := close(network.size, network.edges)):
        from whenabouts.engines.order.pairs import possible_relations

        return possible_relations(order, spans).tolist()
    from whenabouts.engines.bounds import distances, pairs

    return pairs.possible_relations(distances.Bounds(network.size, network.edges), spans).tolist()
