"""The prior under which the evidence is likeliest, with effects drawn towards none."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.optimize import minimize

from whenabouts.answers.learned import Influence, Learned
from whenabouts.engines.learning.design import Design
from whenabouts.engines.learning.evidence import Evidence
from whenabouts.engines.learning.likelihood import Floats, Likelihood
from whenabouts.errors import Undecided, Unusable
from whenabouts.model.fitted import FASTEST, SLOWEST, Fitted, Narration, chance_at
from whenabouts.model.traits import ABSENT, PART_OF_SPEECH, Traits

PENALTY = 4.0  # the precision of each effect's normal prior
USUAL_PACE, USUAL_PENALTY = -2.0, 0.02  # enough to keep p and q finite where nothing else does
NEAR = 16  # things apart in a text, beyond which the lead grows no further
COMMON = 0.05
MOST_STEPS = 2_000

NO_ENDS = "The data say nothing of when things end, so q is set to p."


def fit_prior(evidence: Iterable[Evidence]) -> Learned:
    if not (used := [part for part in evidence if part.size]):
        remedy = "Give documents that order their events, labels for them, or a log."
        raise Unusable("there is nothing to learn from", remedy)
    likelihood = Likelihood(used)
    traits = [own for part in used for own in part.traits]
    counts = np.concatenate([_sightings(part) for part in used])
    design, ahead = Design(traits, counts), np.concatenate([_ahead(part) for part in used])
    usual, weights, lead, log_likelihood = _maximum(likelihood, design, counts, ahead)
    knows_ends = bool(likelihood.lasts.any())
    p, q = chance_at(usual[0]), chance_at(usual[knows_ends * 1])
    narration = Narration(round(lead, 3), _common_words(traits, counts)) if ahead.any() else None
    spreads = zip(
        design.names.tolist(), *(design.spreads(w).tolist() for w in weights), strict=True
    )
    return Learned(
        Fitted(p, q, *design.effects(weights), narration),
        sum(part.size for part in used if part.is_paired),
        sum(part.size for part in used if not part.is_paired),
        log_likelihood,
        tuple(Influence(*each) for each in sorted(spreads, key=lambda each: -max(each[1:]))),
        () if knows_ends else (NO_ENDS,),
    )


def _maximum(
    likelihood: Likelihood, design: Design, counts: Floats, ahead: Floats
) -> tuple[Floats, Floats, float, float]:
    """The usual paces, the centred weights [birth or death, column], the lead and the logarithm."""
    thing = likelihood.thing
    penalty = np.array([USUAL_PENALTY] * 2 + [PENALTY] * (1 + 2 * design.width))
    # Steps in units of about a standard error bring the maximum far sooner.
    unit = (penalty + np.r_[[counts.sum()] * 3, design.uses, design.uses] / 10) ** -0.5

    def unpacked(steps: Floats) -> tuple[Floats, Floats, float]:
        found = steps * unit
        weights = np.array([design.centred(row) for row in found[3:].reshape(2, -1)])
        return USUAL_PACE + found[:2], weights, float(found[2])

    def loss(steps: Floats) -> tuple[float, Floats]:
        usual, weights, lead = unpacked(steps)
        paces = (usual + design.matrix @ weights.T).T[:, thing]
        paces[0] += lead * ahead
        within = paces.clip(SLOWEST, 2 * FASTEST)
        log, gradient = likelihood(within)
        gradient *= within == paces
        pulls = (
            design.pull(np.bincount(thing, row, len(counts)).astype(float)) for row in gradient
        )
        rise = np.concatenate([gradient.sum(axis=1), [gradient[0] @ ahead], *pulls])
        found = steps * unit
        return penalty @ found**2 / 2 - log, (penalty * found - rise) * unit

    limits = {"maxiter": MOST_STEPS, "ftol": 1e-8}
    best = minimize(loss, 0 * unit, jac=True, method="L-BFGS-B", options=limits)
    if best.nit >= MOST_STEPS:
        raise Undecided("The fit did not converge. Leave out attributes that repeat each other.")
    return *unpacked(best.x), float(penalty @ (best.x * unit) ** 2 / 2 - best.fun)


def _sightings(part: Evidence) -> Floats:
    """How often each thing occurs: for pairs, once in all if it is in any."""
    counts = np.bincount(part.lives.thing, minlength=len(part.traits)).astype(float)
    return counts.clip(max=1) if part.is_paired else counts


def _ahead(part: Evidence) -> Floats:
    """For each life, by how many things the text tells it before the middle of its pair."""
    thing = part.lives.thing
    if not part.is_narrated:
        return np.zeros(len(thing))
    return (thing.reshape(-1, 2)[:, ::-1].ravel() - thing).clip(-NEAR, NEAR) / 2


def _common_words(traits: Sequence[Traits], counts: Floats) -> tuple[str, ...]:
    seen = Counter(
        traits[thing].get(PART_OF_SPEECH, ABSENT) for thing in counts.nonzero()[0].tolist()
    )
    return tuple(sorted(word for word in seen if seen[word] >= COMMON * seen.total()))
