"""Trend statements and modal conditions."""

from collections.abc import Callable

from whenabouts.model.conditions import Condition
from whenabouts.model.formulas import Formula
from whenabouts.model.lowering.draft import Draft

LowerCondition = Callable[[Draft, Condition], Formula]


def takes(claim: object) -> bool:
    """Whether a claim or a question's subject speaks of `P(…)`."""
    return False


def lower_modal(draft: Draft, condition: Condition, lower_condition: LowerCondition) -> Formula:
    raise NotImplementedError


def finish(draft: Draft, lower_condition: LowerCondition) -> None:
    """Add what the trend statements say together, as choices and weights."""
