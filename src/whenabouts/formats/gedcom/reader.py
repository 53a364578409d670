"""Each person is an event from birth to death, and each other dated record an instant."""

from typing import NamedTuple

from whenabouts.errors import Problem, Unusable
from whenabouts.formats.assembly import collector_paused
from whenabouts.formats.gedcom import kinship, phrases, records
from whenabouts.formats.gedcom.records import EVENTS, Event, Record, Tree, Written
from whenabouts.formats.gedcom.rules import Rules, in_unit, limited, limits_text, rules_from
from whenabouts.formats.source import Source
from whenabouts.model.calendars import civil
from whenabouts.model.conditions import Between, Condition, Limit, Precedence
from whenabouts.model.model import Model, Thing
from whenabouts.model.notation import parse_value
from whenabouts.model.quantities import Difference, Point
from whenabouts.model.statements import Quote, Statement
from whenabouts.model.units import DAY
from whenabouts.model.values import Duration, Moment, Value

_AFTER_DEATH = ("burial", "cremation", "probate")
_NO_TIME = Duration(0, "days")


class _Life(NamedTuple):
    id: str
    title: str
    birth: Point
    death: Point


def read(source: Source) -> list[Model]:
    try:
        rules = rules_from(source.options.rules)
    except Unusable as fault:
        raise source.error(fault.cause, fault.remedy) from None
    with collector_paused():
        tree = records.parse(source)
        draft = _Draft(source.name, tree, rules)
        for person in tree.people.values():
            draft.add_person(person)
        for family in kinship.families(tree, source.name):
            draft.add_family(family)
    things, statements = tuple(draft.things.values()), tuple(draft.statements)
    warnings = tuple(sorted(tree.warnings, key=lambda warning: warning.line or 0))
    return [Model(source.name, things, statements, warnings=warnings)]


class _Draft:
    def __init__(self, file: str, tree: Tree, rules: Rules) -> None:
        self.file, self.tree, self.rules = file, tree, rules
        self.things = {key: Thing(key, "event", one.name) for key, one in tree.people.items()}
        self.lives = {
            key: _Life(key, thing.title, Point(key, "start"), Point(key, "end"))
            for key, thing in self.things.items()
        }
        self.statements: list[Statement] = []
        self.wording = {name: limits_text(None, length) for name, length in rules.items()}
        for parent in ("mother", "father"):
            self.wording[parent] = limits_text(rules[f"{parent}-min"], rules[f"{parent}-max"])

    def add_person(self, person: Record) -> None:
        life, dated = self.lives[person.id], set()
        for event in person.events:
            kind = EVENTS[event.tag]
            if event.date is None and not event.ages:
                continue
            if kind not in ("birth", "death"):
                self._add_event(person, event, {"AGE": life})
            elif kind not in dated:
                point = life.birth if kind == "birth" else life.death
                if self._add_facts(event, point, f"{life.title} {event.tag}", {"AGE": life}):
                    dated.add(kind)
            elif event.date:
                cause = f"{life.title} has another {kind} on record, and the first is preferred"
                self._warn(Unusable(cause, "Put the right one first."), event.date)
        if longest := self.rules["lifespan"]:
            text = f"rule lifespan: {life.title} lives {self.wording['lifespan']}"
            lifespan = Limit(Difference(life.death, life.birth), "<=", longest)
            self._state(lifespan, person.line, text, life)

    def add_family(self, family: kinship.Family) -> None:
        couple = {partner.tag: self.lives[partner.id] for partner in family.partners}
        for event in family.record.events if couple else ():
            if event.date or event.ages:
                self._add_event(family.record, event, couple)
        for key, line in family.children.items():
            for partner in family.partners:
                self._add_parent(self.lives[partner.id], partner.role, self.lives[key], line)

    def _add_parent(self, parent: _Life, role: str, child: _Life, line: int) -> None:
        low, high, late = map(self.rules.get, (f"{role}-min", f"{role}-max", f"after-{role}"))
        if age := limited(Difference(child.birth, parent.birth), low, high):
            text = (
                f"rule {role}-min/max: {child.title} is born when the {role}, {parent.title}, is "
            )
            self._state(age, line, f"{text}{self.wording[role]} old", child)
        if late:
            text = (
                f"rule after-{role}: {child.title} is born {self.wording[f'after-{role}']} after "
            )
            alive = Limit(Difference(child.birth, parent.death), "<=", late)
            self._state(alive, line, f"{text}the death of the {role}, {parent.title}", child)

    def _add_event(self, record: Record, event: Event, lives: dict[str, _Life]) -> None:
        kind, line = EVENTS[event.tag], (event.date or event.ages[0][1]).line
        name = f"{record.id}_{kind}"
        point = Point(f"{name}_{line}" if name in self.things else name)
        whose = " and ".join(life.title for life in lives.values())
        if not self._add_facts(event, point, f"{whose} {event.tag}", lives):
            return
        names = " and ".join(self.things[life.id].label or life.id for life in lives.values())
        self.things[point.name] = Thing(point.name, "instant", f"{kind} of {names}")
        for life in lives.values():
            if kind in _AFTER_DEATH:
                rule, since, low = "burial-max", life.death, _NO_TIME
                high = self.rules[rule] if kind != "probate" else None
            else:
                rule, since = "marriage-min" if kind == "marriage" else "baptism-max", life.birth
                low = (kind == "marriage" and self.rules[rule]) or _NO_TIME
                high = self.rules[rule] if event.tag == "CHR" else None
                text = f"{life.title} is alive at the {kind}"
                self._state(Precedence(point, "<=", life.death), line, text, life)
            origin = "death" if kind in _AFTER_DEATH else "birth"
            if low.amount or high:
                text = f"rule {rule}: the {kind} is {limits_text(low, high)} after the {origin} of "
            else:
                text = f"the {kind} follows the {origin} of "
            if delay := limited(Difference(point, since), low, high):
                self._state(delay, line, text + life.title, life)

    def _add_facts(self, event: Event, point: Point, head: str, lives: dict[str, _Life]) -> bool:
        """State the event's date and ages; False if none of them can be read."""
        known, owner = len(self.statements), next(iter(lives.values()))
        if date := event.date:
            try:
                claim = phrases.dated(point, date.text, self.tree.version.startswith("7"))
            except Unusable as fault:
                self._warn(fault, date, f"the date of {head} is left out: ")
            else:
                self._state(claim, date.line, f"{head} {date.text}", owner)
                if window := self._window(claim):
                    text = f"rule about: {head} is {self.wording['about']} from {date.text}"
                    self._state(window, date.line, text, owner)
        for tag, age in event.ages:
            try:
                if not (life := lives.get(tag)):
                    raise Unusable("it does not say whose it is", "Put it under HUSB or WIFE.")
                slack = in_unit(self.rules["age-slack"], "days")
                claim = phrases.aged(Difference(point, life.birth), age.text, slack)
            except Unusable as fault:
                self._warn(fault, age, f"an age at {head} is left out: ")
            else:
                self._state(claim, age.line, f"{life.title} {event.tag} AGE {age.text}", life)
        return len(self.statements) > known

    def _window(self, claim: Condition) -> Between | None:
        """The hard limits around an approximate date, which itself is only a measurement."""
        if not (isinstance(claim, Limit) and claim.value.circa and claim.operator == "="):
            return None
        if not isinstance(claim.value, Moment) or not self.rules["about"]:
            return None
        margin = in_unit(self.rules["about"], "years")
        first, last = (civil(time // DAY)[0] for time in (claim.value.start, claim.value.end - 1))
        return Between(claim.quantity, _year(first - margin), _year(last + margin))

    def _state(self, claim: Condition, line: int, text: str, life: _Life) -> None:
        quote = Quote(self.file, line, text, life.id, "", life.title)
        self.statements.append(Statement(claim, quote))

    def _warn(self, fault: Unusable, where: Written, lead: str = "") -> None:
        problem = Problem(lead + fault.cause, fault.remedy, self.file, where.line, text=where.text)
        self.tree.warnings.append(problem)


def _year(year: int) -> Value:
    return parse_value(f"{year} CE" if year > 0 else f"{1 - year} BCE")
