"""The main job for a consistent model with no numbers: how probable each ordering is."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from whenabouts.answers.answer import Answer, Doubted, Probability
from whenabouts.answers.relations import LEAST, RelationTable
from whenabouts.answers.solution import Solution
from whenabouts.answers.timelines import Listed
from whenabouts.engines import verdict
from whenabouts.engines.options import Options
from whenabouts.engines.timelines.doubt import states_ties, weights_of
from whenabouts.engines.timelines.exact import exact_findings
from whenabouts.engines.timelines.findings import Findings, Request
from whenabouts.engines.timelines.method import method_of, no_room
from whenabouts.engines.timelines.skeleton import renumbered, skeleton_of
from whenabouts.engines.timelines.strings.timeline import Timeline
from whenabouts.engines.timelines.support import Support
from whenabouts.errors import Undecided
from whenabouts.model.formulas import Formula, holds
from whenabouts.model.network import Doubt, Gap, Network, Query
from whenabouts.model.priors import Uniform

Chances = Mapping[Formula, tuple[Probability, float]]  # each with its standard error
Masks = NDArray[np.uint16] | None  # each pair's possible relations, where they are sampled

NEARLY_ONE = 1 - 2**-53
STRAY_TIE = 1e-4  # in continuous time, a tie drawn less often than this is an accident of rounding


def solve_timelines(network: Network, options: Options) -> Solution:
    weights = weights_of(network)
    support = Support(network, options, states_ties(weights))
    if conflicts := support.conflicts():
        quotes = tuple(verdict.quoted(network, conflict) for conflict in conflicts if conflict)
        return Solution(network.model, "inconsistent", conflicts=quotes, notes=(no_room(network),))
    doubts = network.doubts if options.times else ()
    asked = [q.target for q in network.queries if not isinstance(q.target, Gap | None)]
    wanted = dict.fromkeys([*asked, *(outcome for doubt in doubts for outcome in doubt.outcomes)])
    settled = {formula: support.order.settles(formula) for formula in wanted}
    unsettled = [formula for formula in wanted if settled[formula] is None]
    pairs = options.wants_pairs(len(network.spans))
    found, possible, notes = Findings((), ()), None, []
    if unsettled or pairs or doubts:
        skeleton = skeleton_of(network, weights)
        assert skeleton is not None, "the network is consistent"
        node = skeleton.point_ranks(network, range(skeleton.size))
        formulas = [renumbered(formula, node) for formula in unsettled]
        request = Request(skeleton, network.model.prior or Uniform(), formulas, pairs, bool(doubts))
        if (exact := exact_findings(request)) is not None:
            found = exact
        else:
            settled |= {formula: support.settles(formula) for formula in asked}
            try:
                if pairs or doubts or None in settled.values():
                    possible = support.relations() if pairs else None
                    from whenabouts.engines.timelines.sampling.estimate import sampled_findings

                    found = sampled_findings(request, options, possible)
            except Undecided as reason:
                notes.append(str(reason))
    chances = {f: (Fraction(value), 0.0) for f, value in settled.items() if value is not None}
    for formula, p, error in zip(unsettled, found.chances, found.errors, strict=False):
        chances.setdefault(formula, _guarded(formula, p, error, support))
    answers = tuple(_answer(query, chances) for query in network.queries)
    if notes:
        return Solution(network.model, "undecided", answers=answers, notes=tuple(notes))
    listed = ()
    if doubts and found.likeliest is not None:
        listed = (_likeliest(network, [found.likeliest[n] for n in node], found.likeliest_chance),)
    return Solution(
        network.model,
        relations=_table(network, found, support, possible),
        doubted=tuple(_doubted(network, doubt, chances) for doubt in doubts),
        answers=answers,
        listed=listed,
        error=found.error,
        seed=options.seed,
        method=method_of(network, found),
        listed_optimal=not found.draws if listed else None,
    )


def _guarded(
    formula: Formula, p: Probability, error: float, support: Support
) -> tuple[Probability, float]:
    """Only what is certain is 1, and only what is impossible is 0."""
    if isinstance(p, Fraction) or LEAST <= p <= 1 - LEAST:
        return p, error
    if (settled := support.settles(formula)) is not None:
        return Fraction(settled), 0.0
    if error:
        return min(max(p, LEAST), 1 - LEAST), error
    return min(max(p, 1e-300), NEARLY_ONE), error


def _answer(query: Query, chances: Chances) -> Answer:
    if isinstance(query.target, Gap):
        note = "The model has no numbers, so it says only in which order things happen."
        return Answer(query.question, note=note)
    if query.target is None or query.target not in chances:
        return Answer(query.question)
    return Answer(query.question, *chances[query.target])


def _doubted(network: Network, doubt: Doubt, chances: Chances) -> Doubted:
    outcomes = tuple(chances[outcome][0] for outcome in doubt.outcomes)
    quote, favourite = network.model.statements[doubt.statement].quote, doubt.favourite
    others = outcomes if len(outcomes) > 1 else ()
    return Doubted(quote, doubt.chances[favourite], outcomes[favourite], others)


def _likeliest(network: Network, times: Sequence[int], p: Probability | None) -> Listed:
    broken = (d.statement for d in network.doubts if not holds(d.outcomes[d.favourite], times))
    quotes = verdict.quoted(network, tuple(broken))
    return Listed(str(Timeline.from_times(network.spans, times)), p, broken=quotes)


def _table(
    network: Network, found: Findings, support: Support, possible: Masks
) -> RelationTable | None:
    if (shares := found.shares) is None:
        return None
    names = tuple(network.spans)
    if possible is None:
        uncertain = np.count_nonzero(shares, axis=1) > 1
        shares[uncertain] = np.minimum(shares[uncertain], NEARLY_ONE)
        return RelationTable(names, shares)
    if support.has_stray_ties:
        drawn = (shares > STRAY_TIE) @ (1 << np.arange(shares.shape[1]))
        possible &= support.untied_relations() | drawn.astype(np.uint16)
    return RelationTable.estimated(names, shares, possible)
