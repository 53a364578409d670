"""A variable's trend, as far as it is the same in every allowed timeline."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from whenabouts.answers.answer import Answer
from whenabouts.engines import verdict
from whenabouts.engines.trends.facts import Facts
from whenabouts.errors import InputError, Unusable
from whenabouts.model.claims import HasShape
from whenabouts.model.conditions import Condition, Direction, Relation, Trend
from whenabouts.model.formulas import any_of, negation
from whenabouts.model.lowering.lower import lower
from whenabouts.model.model import Thing
from whenabouts.model.relations import MASKS
from whenabouts.model.statements import Question, Statement, TrendOf
from whenabouts.model.trends.clashes import Clashes
from whenabouts.model.trends.logic import names_in
from whenabouts.model.trends.rules import LONGEST_SHAPE
from whenabouts.model.trends.shapes import DIRECTIONS


def trend_answer(facts: Facts, question: Question, subject: TrendOf) -> Answer:
    """Past the limits, a trend that turns is sought from fewer rules, which is sound."""
    try:
        return Answer(question, trend=_entailed(facts, facts.clashes, subject))
    except Unusable as limit:
        note = f"Some of it may have been missed, as {limit.cause}."
    trend = "?"
    local = [r for r in facts.clashes.fixed if set(names_in(r.body, "holds")) <= {subject.during}]
    with suppress(Unusable):
        trend = _entailed(facts, replace(facts.clashes, fixed=dict.fromkeys(local)), subject)
    if "?" in trend:
        trend = _steady(facts, question, subject) or trend
    return Answer(question, trend=trend, note=note if "?" in trend else "")


def _entailed(facts: Facts, clashes: Clashes, subject: TrendOf) -> str:
    def follows(letters: str) -> bool:
        facts.options.check_time()
        denial = facts.supposing(HasShape(subject.variable, letters, subject.during), False)
        return not facts.is_possible(negation(any_of(x.when for x in clashes.among(denial))))

    return next(filter(follows, DIRECTIONS), "") or _turning(follows)


def _turning(follows: Callable[[str], bool]) -> str:
    """The letters that it must start with, and those that it must end with."""
    head = tail = ""
    while len(head) < LONGEST_SHAPE // 2 and (
        longer := [head + d for d in DIRECTIONS if d != head[-1:] and follows(f"{head}{d}?")]
    ):
        head = longer[0]
        if follows(head):
            return head
    while len(tail) < LONGEST_SHAPE // 2 - 1 and (
        longer := [d + tail for d in DIRECTIONS if d != tail[:1] and follows(f"{head}?{d}{tail}")]
    ):
        tail = longer[0]
    return f"{head}?{tail}"


def _steady(facts: Facts, question: Question, subject: TrendOf) -> str:
    """The one direction that a further event, put anywhere inside the period, can be given."""
    model, probe = facts.network.model, "\0probe"
    inside = [Relation(probe, MASKS["within"], subject.during)] if subject.during else []

    def can_be(direction: Direction) -> bool:
        claims: list[Condition] = [Trend(subject.variable, direction, probe), *inside]
        added = tuple(Statement(claim, question.quote) for claim in claims)
        things, statements = (*model.things, Thing(probe)), model.statements + added
        try:
            probed = lower(replace(model, things=things, statements=statements, questions=()))
        except InputError:  # past a limit, so it cannot be ruled out
            return True
        return verdict.is_consistent(probed, facts.options)

    directions: tuple[Direction, ...] = ("i", "d", "c")
    possible = list(filter(can_be, directions))
    return possible[0] if len(possible) == 1 else ""
