"""Statements with numbers."""

from whenabouts.model.axis import Axis
from whenabouts.model.claims import Claim
from whenabouts.model.conditions import Between, Limit
from whenabouts.model.formulas import Formula
from whenabouts.model.lowering.draft import Draft
from whenabouts.model.model import Model
from whenabouts.model.statements import Statement


def choose_axis(model: Model) -> Axis | None:
    """The axis that the model's values call for; None if it has no numbers."""
    return None


def takes(claim: Claim) -> bool:
    """Whether the claim is more than a condition: a density, `c.`, a horizon, `latest`…"""
    return False


def lower_statement(draft: Draft, index: int, statement: Statement) -> None:
    raise NotImplementedError


def lower_limit(draft: Draft, condition: Limit | Between) -> Formula:
    raise NotImplementedError


def finish(draft: Draft) -> None:
    """What needs every statement first: shared errors and correlations."""
