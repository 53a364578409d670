"""Rates for one text, chosen so that its links do not distort what was learned.

Conditioning adds up rates: whatever must start before twenty events starts twenty times as fast,
and drags along all that is linked to it. So the rates are moved, by stochastic gradient ascent,
until the order of nearby events, given the links, has the probability that their traits predict.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from whenabouts.engines.learning.evidence import Indices
from whenabouts.engines.options import Options
from whenabouts.engines.order.closure import close
from whenabouts.engines.timelines.sampling.chains import BirthDeathChains
from whenabouts.engines.timelines.sampling.lattice import Lattice, Slots
from whenabouts.engines.timelines.skeleton import Skeleton, skeleton_of
from whenabouts.model.fitted import Effect, Fitted, pace_of
from whenabouts.model.lowering.lower import lower
from whenabouts.model.model import Model
from whenabouts.model.network import Network
from whenabouts.model.priors import BirthDeath
from whenabouts.model.traits import ABSENT, PART_OF_SPEECH, traits_of

Floats = NDArray[np.floating]

WINDOW = 6  # things apart in the text
BRIEFEST = 2.5  # by how much a death's pace may exceed the birth's: chains stall on briefer events
MIDDLE, REACH = -8.5, 6.4  # the paces used: slow, since only their ratios set the order
SHARPNESS = 1.35  # the odds aimed at are stretched, as the rates reach them only in part
STEPS, REPLANT = 60, 30
STRIDE, DAMPING, TETHER = 1.2, 0.3, 0.01


def adapted(prior: Fitted, model: Model) -> BirthDeath:
    """The plain rates, unless the model is a consistent order of things with attributes."""
    if prior.narration is None or not any(thing.attributes for thing in model.things):
        return prior.rates(model)
    network = lower(replace(model, prior=None, questions=()))
    skeleton = None if network.axis else skeleton_of(replace(network, choices=()))
    words = [own.get(PART_OF_SPEECH, ABSENT) for own in traits_of(model)]
    told = [place for place, word in enumerate(words) if word in prior.narration.parts_of_speech]
    if skeleton is None or not (pairs := _nearby(network, told or range(len(words)))).size:
        return prior.rates(model)
    birth, death = np.array(prior.paces(model)).T
    a, b = pairs
    odds = birth[a] - birth[b] + prior.narration.lead * (b - a)
    # A length counts against the event's own wait, which may be far from the average.
    paces = MIDDLE + birth - birth.mean() + np.array([0 * death, death - pace_of(prior.p)])
    paces = _climbed(skeleton, paces, pairs, (1 + np.tanh(SHARPNESS * odds / 2)) / 2)
    return prior.rates(model, [Effect(*own) for own in paces.T.tolist()])


def _nearby(network: Network, told: Sequence[int]) -> Indices:
    """`[earlier or later in the text, pair]`, where the links leave open which starts first."""
    order = close(network.size, network.edges)
    assert order is not None, "there is a skeleton"
    starts = [start for start, _ in network.spans.values()]
    pairs = [
        (a, b)
        for place, a in enumerate(told, 1)
        for b in told[place : place + WINDOW]
        if b - a <= WINDOW and all(order.allows(starts[a], sign, starts[b]) for sign in (-1, 1))
    ]
    return np.array(pairs, np.intp).reshape(-1, 2).T


def _climbed(skeleton: Skeleton, paces: Floats, pairs: Indices, wanted: Floats) -> Floats:
    """Paces [birth or death, thing] under which each pair's first starts first as often as wanted.

    A rate's effect on a probability is minus the covariance of its wait with the outcome. Only
    outcomes in a thing's own part of the skeleton count, as the others would add only noise.
    """
    start, end = np.array(list(skeleton.spans.values())).T
    paces = home = _allowed(paces - np.log(np.bincount(start)[start]))
    chains = _Retuned(skeleton, np.exp(paces))
    part, (first, second) = np.array(chains.lattice.part), start[pairs]
    count = len(first)
    parts, members = np.divmod(np.unique(part[[first, second]] * count + np.arange(count)), count)
    touched, heads = np.unique(parts, return_index=True)
    surprise = np.zeros((part.max() + 1, chains.slots.shape[1]), np.float32)
    square: Floats = np.zeros_like(paces)
    for step in range(STEPS):
        times = chains.swept(np.exp(paces), replant=step % REPLANT == REPLANT // 2)
        held = times[first] < times[second]
        p = held.mean(axis=1, dtype=np.float32)
        lack = ((wanted - p) / (p * (1 - p) + 0.01)).astype(np.float32)
        surprise[touched] = np.add.reduceat(((held - p[:, None]) * lack[:, None])[members], heads)
        moments = np.einsum("nl,nl->n", surprise[part], times.astype(np.float32)) / times.shape[1]
        waits = np.array([moments[start], moments[end] - moments[start]])
        gradient = -np.exp(paces) * waits - TETHER * (paces - home)
        square += (gradient**2 - square) / min(step + 1, 5)
        paces = paces + STRIDE * (1 - step / STEPS) * gradient / (np.sqrt(square) + DAMPING)
        paces = _allowed(paces)
    return paces


def _allowed(paces: Floats) -> Floats:
    birth, death = paces.clip(MIDDLE - REACH, MIDDLE + REACH)
    excess = np.maximum(death - birth - BRIEFEST, 0) / 2
    return np.array([birth + excess, death - excess])


class _Retuned(BirthDeathChains):
    """Chains whose rates change between sweeps. The seed is fixed: it is part of the prior."""

    def __init__(self, skeleton: Skeleton, forces: Floats) -> None:
        own = tuple(zip(skeleton.spans, *(-np.expm1(-forces)).tolist(), strict=True))
        super().__init__(Lattice(skeleton, BirthDeath(1, 1, own)), Options(), (), thin=False)
        self._ends = np.array(list(skeleton.spans.values())).T.ravel()

    def swept(self, forces: Floats, replant: bool) -> Slots:
        if replant:
            self.plant()
        slopes = np.bincount(self._ends, np.concatenate([forces[0] - forces[1], forces[1]]))
        summed = np.add.reduceat(slopes[self._moves.members[:, 0]], self._moves.table[:, 0])
        self._moves = self._moves._replace(slopes=summed.astype(np.float32))
        self._run(np.ones(len(self._parts), np.int32))
        return self.slots[: self.lattice.size]
