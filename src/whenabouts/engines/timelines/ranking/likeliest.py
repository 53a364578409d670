"""The most probable timelines, by the first method that is in reach."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from whenabouts.engines.options import Options
from whenabouts.engines.timelines.listing import list_ranks
from whenabouts.engines.timelines.ranking.paths import best_paths
from whenabouts.engines.timelines.skeleton import skeleton_of
from whenabouts.engines.timelines.sweep import TooManyStates
from whenabouts.model.network import Network, Weight
from whenabouts.model.priors import Prior, Uniform


def likeliest(
    network: Network, weights: Sequence[Weight], prior: Prior, count: int, options: Options
) -> tuple[list[tuple[int, ...]], bool]:
    """Ranks of the points in up to `count` timelines, and whether no other is more probable."""
    skeleton = skeleton_of(network, weights)
    assert skeleton is not None, "the network is consistent"
    if isinstance(prior, Uniform) and not (skeleton.weights or skeleton.choices):
        return list(islice(list_ranks(network), count)), True
    with suppress(TooManyStates):
        found = best_paths(skeleton, prior, count, options)
        return [skeleton.point_ranks(network, ranks) for ranks in found], True
    from whenabouts.engines.timelines.ranking.classes import by_class

    leading = list(islice(by_class(network, weights, options), count))
    if isinstance(prior, Uniform) and all(proved for _, proved in leading):
        return [times for times, _ in leading], True
    from whenabouts.engines.timelines.ranking.climbing import climbed

    starts = [skeleton.node_ranks(network, times) for times, _ in leading]
    found, proved = climbed(skeleton, prior, starts, count, options)
    return [skeleton.point_ranks(network, ranks) for ranks in found], proved
