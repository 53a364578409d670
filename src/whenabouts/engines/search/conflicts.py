"""The verdict on a network with alternatives, and its minimal conflicts."""

from collections.abc import Iterator
from itertools import chain

from whenabouts.engines.options import Options
from whenabouts.engines.search.effort import NO_LIMIT, OutOfEffort
from whenabouts.engines.search.prover import Prover, satisfiable
from whenabouts.engines.search.rules import rules_of, tangles
from whenabouts.errors import Undecided, Unexplained
from whenabouts.model.network import Choice, Network

# Minimising a conflict meets some thirty times the dead ends of the proof that it starts from.
# So it is tried only after an easy proof, unless `--why` asks for whatever it takes.
EASY_PROOF = 120  # dead ends
TO_MINIMISE = 50 * EASY_PROOF


def is_consistent(network: Network, options: Options) -> bool:
    return satisfiable(chain.from_iterable(tangles(rules_of(network))), options)


def find_conflicts(network: Network, options: Options) -> list[tuple[int, ...]]:
    """Minimal conflicts that share no statement; none only if the network is consistent."""
    found: list[tuple[int, ...]] = []
    unexplained = ""
    try:
        for rules in _contradictory(tangles(rules_of(network)), options):
            unexplained = "The time ran out before a minimal conflict was found."
            try:
                for conflict in _separate_conflicts(rules, options):
                    found.append(conflict)
            except OutOfEffort:
                unexplained = (
                    "The contradiction is spread over many alternatives, so finding a minimal "
                    "conflict takes far longer than the verdict. Add --why to search for one."
                )
    except Undecided:
        if not unexplained:
            raise
    if unexplained and not found:
        raise Unexplained(unexplained)
    return sorted(found, key=lambda conflict: (len(conflict), conflict))


def _contradictory(parts: list[list[Choice]], options: Options) -> Iterator[list[Choice]]:
    if not parts or satisfiable(chain.from_iterable(parts), options):
        return
    if len(parts) == 1:
        yield parts[0]
    else:
        yield from _contradictory(parts[: len(parts) // 2], options)
        yield from _contradictory(parts[len(parts) // 2 :], options)


def _separate_conflicts(rules: list[Choice], options: Options) -> Iterator[tuple[int, ...]]:
    to_prove, to_minimise = (NO_LIMIT, NO_LIMIT) if options.why else (EASY_PROOF, TO_MINIMISE)
    prover = Prover(rules, options)
    standing = set(prover.statements)
    while not prover.allows(sorted(standing), prover.dead_ends + to_prove):
        core = prover.core()
        own = [rule for rule in rules if core.issuperset(rule.statements)]
        yield (conflict := _minimal(own, options, to_minimise))
        if not conflict:
            return
        standing -= set(conflict)


def _minimal(rules: list[Choice], options: Options, effort: int) -> tuple[int, ...]:
    """Try the core without each statement in turn; a refusal may rule out many more."""
    prover = Prover(rules, options)
    needed, doubtful = [], sorted(prover.statements)
    while doubtful:
        candidate = doubtful.pop()
        if prover.allows(doubtful, effort):
            needed.append(candidate)
            prover.settle([candidate], stand=True)
        else:
            smaller = prover.core()
            prover.settle([candidate, *(s for s in doubtful if s not in smaller)], stand=False)
            doubtful = sorted(smaller)
    return tuple(sorted(needed))
