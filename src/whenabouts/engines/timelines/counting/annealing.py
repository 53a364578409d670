"""By what ratio choices and weights change a total: annealed importance sampling (Neal, 2001)."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np

from whenabouts.engines.options import Options
from whenabouts.engines.timelines.sampling.factors import priced
from whenabouts.engines.timelines.sampling.ladder import UNBREAKABLE
from whenabouts.engines.timelines.sampling.lattice import Lattice
from whenabouts.engines.timelines.sampling.tempering import TemperedChains
from whenabouts.engines.timelines.skeleton import Skeleton
from whenabouts.engines.timelines.weighing import log_of
from whenabouts.errors import Undecided
from whenabouts.model.priors import Continuous, Prior

WORK = 2e8  # in `Lanes.work`, at the default error
OUT_OF_REACH = "The statements are too tightly interwoven to count or weigh their timelines."
FEWEST_RUNS = 25  # in effect; with fewer, their spread says too little about the error


def annealed_ratio(skeleton: Skeleton, prior: Prior, options: Options) -> tuple[Fraction, float]:
    """The total over that of the arcs alone, and its relative standard error."""
    lattice = Lattice(skeleton, prior)
    try:
        chains = TemperedChains(lattice, options, priced(lattice.skeleton))
    except Undecided:
        options.check_time()
        raise Undecided(OUT_OF_REACH) from None
    error, budget = 5 * options.error, WORK * max(1, 0.0025 / options.error) ** 2
    steps, logs = 2 * len(chains.rungs), np.empty(0)
    while True:
        before = chains.work
        logs = np.append(logs, chains.climb(steps))
        weights = np.exp(logs - logs.max())
        spread = weights.var(ddof=1) / weights.mean() ** 2
        reached, cost = math.sqrt(spread / len(logs)), chains.work - before
        is_trusted = len(logs) / (1 + spread) >= FEWEST_RUNS and logs.max() > -UNBREAKABLE / 2
        slower = min(4, (budget - chains.work) / cost)
        if is_trusted and (reached <= error or slower < 1):
            break
        if slower < 1:
            raise Undecided(f"{OUT_OF_REACH} A smaller --error allows more work.")
        if spread > 1 and slower >= 2:  # a slower climb gains more than another at this pace
            steps, logs = int(steps * slower), np.empty(0)
    levels = max(len(set(lane)) for lane in chains.slots[: skeleton.size].T.tolist())
    if isinstance(prior, Continuous) and levels < skeleton.size:  # choices force a tie
        raise Undecided(OUT_OF_REACH)
    best = sum(max(log_of(weight.factor), 0) for weight in lattice.skeleton.weights)
    ratio = Decimal(best + logs.max() + math.log(weights.mean())).exp()
    return Fraction(ratio), max(reached, 1 / len(logs))
