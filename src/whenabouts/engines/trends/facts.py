"""A network's trend rules, and what its undoubted statements leave possible."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from whenabouts.engines.options import Options
from whenabouts.engines.order.closure import Order, close
from whenabouts.model.formulas import FALSE, TRUE, Formula
from whenabouts.model.lowering import trends
from whenabouts.model.lowering.conditions import lower_condition
from whenabouts.model.lowering.draft import Draft
from whenabouts.model.lowering.points import Points
from whenabouts.model.network import Network, Span
from whenabouts.model.trends.clashes import Clashes
from whenabouts.model.trends.rules import Rule, TrendClaim

if TYPE_CHECKING:
    from whenabouts.engines.search.solver import Search

ASKED = -1  # the "statement" of a question's rules


@dataclass(frozen=True)
class Facts:
    network: Network  # consistent
    options: Options

    @cached_property
    def doubted(self) -> list[Rule]:
        statements = self.network.model.statements
        return [rule for rule in self._rules if not trends.is_hard(statements[rule.statement])]

    @cached_property
    def clashes(self) -> Clashes:
        """Finds those of further rules with the undoubted ones."""
        doubted = set(self.doubted)
        hard = dict.fromkeys(rule for rule in self._rules if rule not in doubted)
        return Clashes(self.network.spans, hard, self._apart)

    def supposing(self, claim: TrendClaim, truth: bool) -> list[Rule]:
        return trends.claimed_rules(self._draft, claim, ASKED, truth, lower_condition)

    def is_possible(self, formula: Formula) -> bool:
        if formula in (TRUE, FALSE):
            return formula == TRUE
        settled = self._order.settles(formula)
        return self._search.allows(formula) if settled is None else settled

    @cached_property
    def _draft(self) -> Draft:
        return Draft(self.network.model, Points(self.network.model.things), self.network.axis)

    @cached_property
    def _rules(self) -> list[Rule]:
        return trends.stated_rules(self._draft, lower_condition)

    @cached_property
    def _order(self) -> Order:
        order = close(self.network.size, self.network.edges)
        assert order is not None, "the network is consistent"
        return order

    @cached_property
    def _search(self) -> "Search":
        from whenabouts.engines.search.solver import Search

        return Search(self.network, self.options)

    def _apart(self, a: Span, b: Span) -> bool:
        return self._order.entails(a[1], b[0], False) or self._order.entails(b[1], a[0], False)
