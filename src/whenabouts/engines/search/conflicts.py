"""The verdict on a network with alternatives, and its minimal conflicts."""

from collections.abc import Iterator
from itertools import chain

from whenabouts.engines.options import Options
from whenabouts.engines.search.prover import NO_LIMIT, OutOfEffort, Prover, satisfiable
from whenabouts.engines.search.rules import rules_of, tangles
from whenabouts.errors import Undecided
from whenabouts.model.network import Choice, Network

DEAD_ENDS = 3_000  # allowed in explaining one tangle, unless `--why` asks for whatever it takes


class Unexplained(Undecided):
    """The network is proved inconsistent, but no conflict was proved minimal."""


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
    effort = NO_LIMIT if options.why else DEAD_ENDS
    prover = Prover(rules, options)
    standing = sorted({statement for rule in rules for statement in rule.statements})
    while not prover.allows(standing, effort):
        conflict = minimal(prover, prover.core(), effort)
        yield conflict
        if not conflict:
            return
        standing = sorted({*standing} - {*conflict})


def minimal(prover: Prover, core: set[int], effort: int = NO_LIMIT) -> tuple[int, ...]:
    """Try the core without each statement; each refusal may rule out many more."""
    needed: list[int] = []
    doubtful = sorted(core)
    while doubtful:
        candidate = doubtful.pop()
        if prover.allows(needed + doubtful, effort):
            needed.append(candidate)
        else:
            doubtful = sorted(prover.core().intersection(doubtful))
    return tuple(sorted(needed))
