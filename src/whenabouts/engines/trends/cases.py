"""The timelines, sorted by which doubted trend statements can be true in them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

from whenabouts.engines.trends.facts import Facts
from whenabouts.errors import Unusable
from whenabouts.model.formulas import TRUE, Formula, all_of, any_of, negation
from whenabouts.model.trends.clashes import Clash
from whenabouts.model.trends.rules import Rule

MOST_STATEMENTS = 10  # doubted ones that bear on each other
MOST_CASES = 500

Outcome = frozenset[int]  # the statements that are true


@dataclass(frozen=True, slots=True)
class Tangle:
    """Statements that bear on each other. Just one of the cases holds in any allowed timeline."""

    statements: tuple[int, ...]
    cases: dict[frozenset[Outcome], Formula]  # by the outcomes that are possible there


def tangles(facts: Facts, rules: list[Rule], wanted: Iterable[int]) -> Iterator[Tangle]:
    """The tangles of the wanted statements, each once."""
    touching: dict[int, list[Clash]] = {}
    for clash in facts.clashes.among(rules):
        if facts.is_possible(clash.when):
            for statement in {rule.statement for rule in clash.rules}:
                touching.setdefault(statement, []).append(clash)
    seen: set[int] = set()
    for first in wanted:
        if first in seen:
            continue
        members = [first]
        clashes: dict[Clash, None] = {}
        for statement in members:
            for clash in touching.get(statement, ()):
                clashes[clash] = None
                members += {rule.statement for rule in clash.rules}.difference(members)
        seen.update(members)
        yield Tangle(tuple(members), _cases(facts, members, clashes))


def _cases(
    facts: Facts, statements: list[int], clashes: Iterable[Clash]
) -> dict[frozenset[Outcome], Formula]:
    _check(len(statements), MOST_STATEMENTS, "statements that bear on each other")
    picks = product(*([(), (statement,)] for statement in statements))
    outcomes = frozenset(frozenset(sum(pick, ())) for pick in picks)
    barring: dict[frozenset[Outcome], list[Formula]] = {}
    for rules, when in clashes:
        barred = (x for x in outcomes if all((r.statement in x) == r.truth for r in rules))
        barring.setdefault(frozenset(barred), []).append(when)
    cases: dict[frozenset[Outcome], Formula] = {outcomes: TRUE}
    for lost in sorted(barring, key=len, reverse=True):
        when = any_of(barring[lost])
        split: dict[frozenset[Outcome], list[Formula]] = {}
        for left, formula in cases.items():
            sides = {left - lost: all_of((formula, when)), left: all_of((formula, negation(when)))}
            if len(sides) > 1:
                sides = {
                    key: side for key, side in sides.items() if key and facts.is_possible(side)
                }
            for key, side in sides.items():
                split.setdefault(key, []).append(side if len(sides) > 1 else formula)
        cases = {left: any_of(formulas) for left, formulas in split.items()}
        _check(len(cases), MOST_CASES, "cases to tell apart")
        facts.options.check_time()
    return cases


def _check(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise Unusable(
            f"the doubted trends make more than {limit} {what}",
            "Doubt fewer of them, or state the order of their events.",
        )
