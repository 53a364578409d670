"""The conflicts that come to light as one repair after another is tried."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from whenabouts.engines import verdict
from whenabouts.engines.options import Options
from whenabouts.engines.repair.hitting import Statements
from whenabouts.engines.search.effort import NO_LIMIT
from whenabouts.engines.search.rules import linked_groups, rules_of, tangles
from whenabouts.errors import Undecided
from whenabouts.model.network import Network

if TYPE_CHECKING:
    from whenabouts.engines.search.prover import Prover


def without(network: Network, dropped: Statements) -> Network:
    kept = set(range(len(network.model.statements))) - dropped
    return replace(network.hard_part(kept), horizon=network.horizon)


class Inquiry:
    def __init__(self, network: Network, options: Options) -> None:
        self.network, self.options = network, options
        self.conflicts: dict[Statements, tuple[int, ...]] = {}  # not all minimal, given choices

    def finds_fault(self, dropped: Statements, dead_ends: int = NO_LIMIT) -> bool:
        """Whether the other statements conflict. If so, `conflicts` gains some that show it."""
        self.options.check_time()
        rest = without(self.network, dropped)
        found = verdict.find_conflicts(replace(rest, choices=()), self.options)
        if not found and rest.choices:
            is_first = not dropped and not self.conflicts
            if is_first and verdict.is_consistent(self.network, self.options):
                return False
            found = self._prover.separate_cores(dropped, dead_ends)
        self.conflicts.update((frozenset(conflict), conflict) for conflict in found)
        return bool(found)

    def clusters(self) -> list[frozenset[Statements]]:
        """The conflicts, in sets that share no statement and so can be settled one by one."""
        known = list(self.conflicts)
        return [frozenset(known[place] for place in group) for group in linked_groups(known)]

    def grounds(self, dropped: Statements) -> dict[int, tuple[int, ...]]:
        """For each statement of a repair, a minimal conflict with statements that are kept."""
        with suppress(Undecided):
            for statement in sorted(dropped - self._own_conflicts(dropped).keys()):
                self.finds_fault(dropped - {statement})
        shortest = dict.fromkeys(dropped, ()) | self._own_conflicts(dropped)
        choosing = {s for choice in self.network.choices for s in choice.statements}
        return {
            statement: conflict if choosing.isdisjoint(conflict) else self._minimal(conflict)
            for statement, conflict in shortest.items()
        }

    def _own_conflicts(self, dropped: Statements) -> dict[int, tuple[int, ...]]:
        longest_first = sorted(self.conflicts, key=len)[::-1]
        return {min(own): self.conflicts[c] for c in longest_first if len(own := c & dropped) == 1}

    def _minimal(self, conflict: tuple[int, ...]) -> tuple[int, ...]:
        with suppress(Undecided):
            return verdict.find_conflicts(self.network.hard_part(set(conflict)), self.options)[0]
        return ()

    @cached_property
    def _prover(self) -> Prover:
        from whenabouts.engines.search.prover import Prover

        parts = tangles(rules_of(self.network))
        return Prover([rule for part in parts for rule in part], self.options)
