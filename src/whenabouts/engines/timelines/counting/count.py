"""The number of timelines and their total weight: computed if that is in reach, else estimated."""

import math
from decimal import Context
from fractions import Fraction

from whenabouts.answers.timelines import Count
from whenabouts.engines.options import Options
from whenabouts.engines.timelines.counting.totals import Total, total_weight
from whenabouts.engines.timelines.skeleton import Skeleton, skeleton_of
from whenabouts.model.network import Network
from whenabouts.model.priors import Prior, Uniform

ESTIMATE_DIGITS = 6


def count_timelines(network: Network, options: Options) -> Count:
    """Those that the hard statements allow, whatever the prior. May raise `Undecided`."""
    skeleton = skeleton_of(network)
    return as_count(Total(Fraction(0)) if skeleton is None else weigh(skeleton, Uniform(), options))


def as_count(total: Total) -> Count:
    count = round(total.value)
    log10 = math.log10(count) if count else -math.inf
    if not total.error:
        return Count(count, log10)
    rounded = int(Context(ESTIMATE_DIGITS).create_decimal(count))
    return Count(rounded, log10, False, max(total.error, 10.0 ** (1 - ESTIMATE_DIGITS)))


def weigh(skeleton: Skeleton, prior: Prior, options: Options) -> Total:
    if total := total_weight(skeleton, prior, options):
        return total
    from whenabouts.engines.timelines.counting.estimate import estimated_weight

    return estimated_weight(skeleton, prior, options)
