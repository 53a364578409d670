"""The sets of rules that cannot hold together, each with the timelines in which they cannot."""

import functools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations, product
from math import comb, prod
from typing import NamedTuple

from whenabouts.errors import Unusable
from whenabouts.model.formulas import FALSE, TRUE, Bound, Formula, all_of
from whenabouts.model.lowering.moments import modal_formula
from whenabouts.model.network import Span
from whenabouts.model.trends import logic
from whenabouts.model.trends.census import Cube, census
from whenabouts.model.trends.logic import Node, names_in
from whenabouts.model.trends.pointwise import Demand, contradictions, demand_of
from whenabouts.model.trends.rules import Rule

MOST_THINGS = 5  # in rules that have to be checked on every timeline
MOST_VARIABLES = 10  # likewise
MOST_RULES = 10  # of which every subset has to be tried
MOST_CLASHES = 200_000


class Clash(NamedTuple):
    rules: tuple[Rule, ...]
    when: Formula


def linked(rules: Iterable[Rule]) -> list[list[Rule]]:
    """The rules in groups that share no variable."""
    groups: list[tuple[set[str], list[Rule]]] = []
    for rule in rules:
        names = set(names_in(rule.body, "trend"))
        home, *others = [group for group in groups if group[0] & names] or [(names, [])]
        if not home[1]:
            groups.append(home)
        for other in others:
            groups.remove(other)
            names |= other[0]
            home[1].extend(other[1])
        home[0].update(names)
        home[1].append(rule)
    return [members for _, members in groups]


@dataclass(frozen=True)
class Clashes:
    """For any subset of the rules, the clashes inside it are true of just the timelines that it
    rules out. So a conflict is minimal, and what a repair keeps still binds.

    The `fixed` rules are taken to hold throughout, and are never left out of such a subset.
    """

    spans: Mapping[str, Span]
    fixed: Collection[Rule] = ()
    apart: Callable[[Span, Span], bool] = lambda a, b: False  # known never to intersect

    def among(self, rules: Iterable[Rule]) -> Iterator[Clash]:
        for group in linked([*self.fixed, *rules]):
            if all(rule in self.fixed for rule in group):
                continue
            plain = {rule: demand for rule in group if (demand := self._demand(rule))}
            for found, when in [*self._pointwise(plain), *self._over_time(group, plain)]:
                free = tuple(rule for rule in found if rule not in self.fixed)
                guarded = all_of([*(rule.guard for rule in found), when])
                if free and guarded != FALSE and not _exclusive(free):
                    yield Clash(free, guarded)

    def _demand(self, rule: Rule) -> Demand | None:
        demand = demand_of(rule.body)
        return None if not demand or any(map(self._is_instant, demand.events)) else demand

    def _is_instant(self, name: str) -> bool:
        return self.spans[name][0] == self.spans[name][1]

    def _pointwise(self, plain: dict[Rule, Demand]) -> Iterator[Clash]:
        kinds: dict[tuple[bool, frozenset[frozenset[tuple[str, str]]]], list[Rule]] = {}
        for rule, demand in plain.items():
            kinds.setdefault((demand.everywhere, demand.clauses), []).append(rule)
        members = list(kinds.values())
        sets = [[members[place] for place in found] for found in contradictions(tuple(kinds))]
        _check_count(sum(prod(map(len, found)) for found in sets))
        blocking: dict[Rule, list[tuple[Rule, ...]]] = {}
        for rules in (picked for found in sets for picked in product(*found)):
            spans = dict.fromkeys(self.spans[e] for rule in rules for e in plain[rule].events)
            if _exclusive(rules) or any(self.apart(a, b) for a, b in combinations(spans, 2)):
                continue
            if choosy := [rule for rule in rules if not plain[rule].everywhere]:
                blocking.setdefault(choosy[0], []).append(rules)
            else:  # intervals that intersect in pairs all share a moment
                pairs = permutations(spans, 2)
                yield Clash(rules, all_of(Bound(a[0], b[1], 0, True) for a, b in pairs))
        for rule, blockers in blocking.items():
            yield from self._crowded_out(rule, blockers, plain)

    def _crowded_out(
        self, rule: Rule, blockers: list[tuple[Rule, ...]], plain: dict[Rule, Demand]
    ) -> Iterator[Clash]:
        """A rule that wants some moment fails where others, between them, take every one."""

        def lasting(rules: Iterable[Rule]) -> Node:
            names = (name for other in rules for name in plain[other].events)
            return logic.node("and", *(logic.node("holds", name=name) for name in names))

        if not plain[rule].events:  # there are always moments at which nothing lasts
            blockers = [found for found in blockers if lasting(found) is logic.ALWAYS_TRUE]
        others = dict.fromkeys(other for found in blockers for other in found if other is not rule)
        for kept in self._subsets([other for other in others if not self._certain(other)]):
            rules = {rule, *kept, *filter(self._certain, others)}
            taking = [found for found in blockers if rules.issuperset(found)]
            if taking and all(any(other in found for found in taking) for other in kept):
                taken = (lasting(x for x in found if x is not rule) for found in taking)
                covered = logic.node("or", logic.negated(lasting([rule])), *taken)
                when = modal_formula(logic.always(covered), self.spans, lambda _: FALSE)
                yield Clash((rule, *kept), when)

    def _certain(self, rule: Rule) -> bool:
        return rule in self.fixed and rule.guard == TRUE

    def _subsets(self, rules: Sequence[Rule]) -> Iterator[tuple[Rule, ...]]:
        if len({rule.statement for rule in rules}) > MOST_RULES or len(rules) > MOST_RULES + 4:
            raise Unusable(
                f"more than {MOST_RULES} trend statements would have to be tried in every "
                "combination",
                'Plain "during" statements and equations have no such limit.',
            )
        subsets = (kept for size in range(len(rules) + 1) for kept in combinations(rules, size))
        return (kept for kept in subsets if not _exclusive(kept))

    def _over_time(self, group: list[Rule], plain: dict[Rule, Demand]) -> Iterator[Clash]:
        intricate = [rule for rule in group if rule not in plain]
        if not intricate:
            return
        if width := _width(intricate, plain):
            _check_count(comb(len(plain), width))
            base: list[Rule] = []
            subsets: Iterable[tuple[Rule, ...]] = (
                (*intricate, *kept)
                for size in range(width + 1)
                for kept in combinations(plain, size)
            )
        else:
            self._things(group)
            base = list(filter(self._certain, group))
            subsets = self._subsets([rule for rule in group if rule not in base])
        for kept in subsets:
            rules = [*base, *kept]
            if all(r in self.fixed for r in kept) or all(r in plain for r in rules):
                continue
            if base or len(linked(rules)) == 1:
                things = self._things(rules)
                bodies = [_numbered(rule.body, things) for rule in rules]
                instants = tuple(map(self._is_instant, things))
                ends = [end for name in things for end in self.spans[name]]
                for cube in _ruled_out(
                    instants, frozenset(bodies[: len(base)]), tuple(bodies[len(base) :])
                ):
                    yield Clash(kept, all_of(x._replace(a=ends[x.a], b=ends[x.b]) for x in cube))

    def _things(self, rules: list[Rule]) -> tuple[str, ...]:
        things = tuple(dict.fromkeys(x for rule in rules for x in names_in(rule.body, "holds")))
        if any(names_in(rule.body, "next") for rule in rules):
            things = tuple(self.spans)
        variables = {name for rule in rules for name in names_in(rule.body, "trend")}
        if len(things) > MOST_THINGS or len(variables) > MOST_VARIABLES:
            raise Unusable(
                f"the statements about P({min(variables, default='…')}) tie together {len(things)} "
                f"things and {len(variables)} variables; with these shapes or modal operators the "
                f"limit is {MOST_THINGS} things and {MOST_VARIABLES} variables",
                'Say it with "during" statements and equations, or give a variable that is in no '
                "equation a single shape.",
            )
        return things


def _width(intricate: list[Rule], plain: dict[Rule, Demand]) -> int:
    """How many other rules a clash with one variable's shape can need; 0 if that is not known."""
    shape = intricate[0].shape
    if len(intricate) > 1 or shape is None or "?" in shape.shape:
        return 0
    letters = shape.shape
    for rule, (everywhere, events, clauses) in plain.items():
        if names_in(rule.body, "trend") != (shape.variable,) or len(events) > 1:
            return 0
        steady = everywhere and sum(map(len, clauses)) == 1
        if not steady and (shape.during or (events and len(letters) > 2)):
            return 0
    if len(set(letters)) == len(letters):  # each rule bounds a turning point from one side
        return 2
    return len(letters) if len(set(letters)) == 2 and not shape.during else 0


@functools.lru_cache(4096)
def _ruled_out(
    instants: tuple[bool, ...], base: frozenset[Node], bodies: tuple[Node, ...]
) -> list[Cube]:
    """Where the bodies fail together, leaving aside where fewer of them do."""
    timelines = census(instants)
    allowed = timelines.allowed(base.union(bodies))
    wanted = timelines.everything ^ allowed
    for fewer in combinations(bodies, len(bodies) - 1):
        wanted = wanted and wanted & timelines.allowed(base.union(fewer))
    return timelines.cover(wanted, allowed)


@functools.lru_cache(4096)
def _numbered(body: Node, things: tuple[str, ...]) -> Node:
    """The body with things named by their places, so that rules of one pattern share the work."""

    def renamed(atom: Node) -> Node:
        if atom.kind != "holds":
            return atom
        return logic.node("holds", name=str(things.index(atom.name)), positive=atom.positive)

    return logic.rewritten(body, renamed)


def _exclusive(rules: Iterable[Rule]) -> bool:
    """Whether these need one statement to be both true and false."""
    outcomes = {(rule.statement, rule.truth) for rule in rules}
    return len(outcomes) > len({statement for statement, _ in outcomes})


def _check_count(count: int) -> None:
    if count > MOST_CLASHES:
        raise Unusable(
            f"the trend statements can clash in more than {MOST_CLASHES:,} ways",
            "State fewer trends of each variable.",
        )
