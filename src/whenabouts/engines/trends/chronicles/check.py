"""Each rule's outcome in each recorded case, and how unusual that makes the case."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whenabouts.answers.chronicles import (
    ABSENT,
    BROKEN,
    HOLDS,
    OUTCOMES,
    UNTOLD,
    Chronicles,
    Kind,
    Tally,
)
from whenabouts.engines.trends.chronicles.comparisons import Comparisons, Flags
from whenabouts.engines.trends.chronicles.steps import Steps, joined
from whenabouts.errors import InputError, Problem, Unusable, did_you_mean
from whenabouts.model import conditions as c
from whenabouts.model.event_log import EventLog
from whenabouts.model.model import Model
from whenabouts.model.quantities import Difference, Point
from whenabouts.model.statements import Quote
from whenabouts.model.trends import logic
from whenabouts.model.trends.logic import Node


def check_cases(model: Model, log: EventLog) -> Chronicles:
    judge, problems, tallies, rows = _Judge(model, log), [], [], []
    for claim, quote, kind, stated in _rules(model):
        try:
            rows.append(judge.outcomes(claim))
            counts = np.bincount(rows[-1], minlength=len(OUTCOMES)).tolist()
            tallies.append(Tally(quote, kind, stated, *counts))
        except Unusable as fault:
            problems.append(quote.problem(fault.cause, fault.remedy))
    if problems or not tallies:
        raise InputError(problems or Problem("has no rules", "Add one: a before b", model.source))
    rejected, surprise = np.zeros(len(log.cases), bool), np.zeros(len(log.cases))
    for tally, row in zip(tallies, rows, strict=True):
        rejected |= (row == BROKEN) & (tally.kind == "hard")
        surprise += _surprises(tally)[row]
    warnings = model.warnings + log.warnings
    outcomes = np.array(rows)
    return Chronicles(
        model.source, log.source, tuple(tallies), log.cases, outcomes, rejected, surprise, warnings
    )


def _rules(model: Model) -> Iterator[tuple[Any, Quote, Kind, Fraction | None]]:
    for statement in model.statements:
        claim, belief = statement.claim, statement.belief
        if belief == 0 and isinstance(claim, c.Condition):
            claim = c.Not(claim)
        hard = belief in (None, 0, 1)
        yield claim, statement.quote, "hard" if hard else "soft", None if hard else belief
    for question in model.questions:
        kind: Kind = "asked" if question.required is None else "required"
        yield question.subject, question.quote, kind, question.required


def _surprises(tally: Tally) -> NDArray[np.float64]:
    """By outcome: the bits by which it is less likely than the usual one."""
    bits = np.zeros(len(OUTCOMES))
    if tally.kind == "soft" and tally.stated:
        odds = math.log2(tally.stated / (1 - tally.stated))
        bits[BROKEN if odds > 0 else HOLDS] = abs(odds)
    elif tally.kind != "asked" and tally.broken:  # the rarer the breach, the more it stands out
        bits[BROKEN] = math.log2((tally.holds + tally.broken + 1) / tally.broken)
    return bits


class _Judge:
    def __init__(self, model: Model, log: EventLog) -> None:
        self._log, self._comparisons = log, Comparisons(model, log)

    def outcomes(self, claim: Any) -> NDArray[np.int8]:
        if not isinstance(claim, c.Condition) or logic.mentions(claim, c.Trend):
            raise Unusable(
                "a recorded case cannot hold or break this, as it is no condition on times",
                "Write a relation, a comparison, or a rule with always, eventually, until or next.",
            )
        for name in _names(claim):
            if name not in self._log.activities:
                known = f"Its activities include {', '.join(self._log.activities[:12])}."
                remedy = did_you_mean(name, self._log.activities, '"') or known
                raise Unusable(f'the log has no activity "{name}"', remedy)
        root = logic.normal(claim)
        absent = np.zeros(len(self._log.cases), bool)
        for fact in (found.fact for found in logic.walk(root) if found.fact):
            absent |= self._comparisons.judged(fact).absent
        tests = [self._value(root, True), ~self._value(root, False), absent]
        return np.select(tests, [HOLDS, BROKEN, ABSENT], UNTOLD).astype(np.int8)

    def _value(self, root: Node, sure: bool) -> Flags:
        if root.fact is not None:
            judged = self._comparisons.judged(root.fact)
            value = judged.sure if sure == root.positive else judged.possible
            return value if root.positive else ~value
        if root.kind in ("and", "or"):
            return joined(
                root, [self._value(part, sure) for part in root.parts], len(self._log.cases)
            )
        return self._steps.at_start(root, sure)

    @cached_property
    def _steps(self) -> Steps:
        return Steps(self._log, self._value)


def _names(part: object) -> list[str]:
    match part:
        case c.Holds(name) | Point(name):
            return [name]
        case c.Relation(a, _, b):
            return [a, b]
        case c.Chain(names):
            return list(names)
        case c.Precedence(left, _, right) | Difference(left, right):
            return _names(left) + _names(right)
        case c.Limit(quantity) | c.Between(quantity):
            return _names(quantity)
    return [name for inner in logic.children(part) for name in _names(inner)]
