"""A generated family tree with planted errors: checking it, beside merely parsing it."""

import random
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from timing import Row, command_line, fits, main, process, within

import whenabouts

YEAR = 365
PARSERS = {
    "ged4py": "from ged4py import GedcomReader as R; [*R(sys.argv[1]).records0()]",
    "our reader": "import whenabouts; whenabouts.load(sys.argv[1])",
}


@dataclass
class Person:
    number: int
    sex: str
    birth: int
    death: int
    dates: dict[str, str] = field(default_factory=dict)
    links: list[str] = field(default_factory=list)


def day_text(day: int) -> str:
    return f"{date.fromordinal(day):%d %b %Y}".upper()


def recorded(day: int, rng: random.Random) -> str:
    """A true date as a register has it; empty if it is lost."""
    year = date.fromordinal(day).year
    forms = (day_text(day), str(year), f"ABT {year + rng.randint(-3, 3)}", f"BEF {year + 2}", "")
    return rng.choices(forms, (55, 15, 8, 2, 20))[0]


def generate(size: int, errors: int, seed: int) -> tuple[str, set[str]]:
    """The GEDCOM text, and the ids of the people whose records were spoiled."""
    rng = random.Random(seed)
    people: list[Person] = []
    families, mothered = [], []

    def born(day: int, sex: str, at_least: int = 0) -> Person:
        person = Person(len(people), sex, day, day + rng.randint(at_least + 1, 90 * YEAR))
        person.dates = {"BIRT": recorded(day, rng), "DEAT": recorded(person.death, rng)}
        people.append(person)
        return person

    for _ in range(max(1, size // 2000)):
        born(date(1500, 1, 1).toordinal() + rng.randint(0, 50 * YEAR), "F", 50 * YEAR)
    for person in people:
        if len(people) >= size or person.death - person.birth < 45 * YEAR:
            continue
        spouse = born(person.birth + rng.randint(-900, 900), "MF"[person.sex == "M"], 50 * YEAR)
        wife, husband = sorted((person, spouse), key=lambda one: one.sex)
        wedding, key = person.birth + rng.randint(20 * YEAR, 28 * YEAR), f"@F{len(families)}@"
        lines = [f"0 {key} FAM", f"1 HUSB @I{husband.number}@", f"1 WIFE @I{wife.number}@"]
        lines += ["1 MARR", f"2 DATE {day_text(wedding)}"] * (rng.random() < 0.5)
        for partner in (wife, husband):
            partner.links.append(f"1 FAMS {key}")
        spouse.death = spouse.birth  # so that they marry only once
        for _ in range(rng.randint(3, 7)):
            child = born(wedding + rng.randint(YEAR, 15 * YEAR), rng.choice("MF"))
            child.links.append(f"1 FAMC {key}")
            lines.append(f"1 CHIL @I{child.number}@")
            mothered.append((child, wife))
        families.append(lines)
    spoiled = {spoil(*pair, rng) for pair in rng.sample(mothered, errors)}
    lines = ["0 HEAD", "1 GEDC", "2 VERS 5.5.1", "1 CHAR UTF-8"]
    for person in people:
        lines += [f"0 @I{person.number}@ INDI", f"1 NAME Given{person.number} /Family/"]
        lines += [f"1 SEX {person.sex}", *person.links]
        for tag, text in person.dates.items():
            lines += [f"1 {tag}", *[f"2 DATE {text}"] * bool(text), "2 PLAC Some Parish"]
    return "\n".join(
        [*lines, *(line for family in families for line in family), "0 TRLR\n"]
    ), spoiled


def spoil(child: Person, mother: Person, rng: random.Random) -> str:
    """Make the child die before birth, live too long, or be born before the mother."""
    birth, death = rng.choice(
        (
            (child.birth, child.birth - rng.randint(2, 30 * YEAR)),
            (child.birth, child.birth + rng.randint(125 * YEAR, 200 * YEAR)),
            (mother.birth - rng.randint(0, 20 * YEAR), child.birth + YEAR),
        )
    )
    child.dates = {"BIRT": day_text(birth), "DEAT": day_text(death)}
    if birth != child.birth:
        mother.dates["BIRT"] = day_text(mother.birth)
    return f"I{child.number}"


def rows(seed: int, size: int = 100_000) -> Iterator[Row]:
    text, spoiled = generate(size, size // 500, seed)
    job = f"check a family tree of {text.count(' INDI'):,} people"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "tree.ged"
        path.write_text(text)
        ours = command_line("check", path, "--json", repeats=1)
        for name, code in PARSERS.items():
            theirs = process(
                sys.executable, "-c", f"import sys; {code}", path, repeats=1, statuses=[0]
            )
            yield within(job, ours, f"parsing with {name}", theirs, 3)
        yield fits(job, ours, 2048)
        conflicts = whenabouts.check(path).conflicts
    named = [{quote.id for quote in conflict} & spoiled for conflict in conflicts]
    found, false = set().union(*named), named.count(set())
    result = f"{len(found)} of {len(spoiled)}, and {false} conflicts with none"
    yield Row("planted errors found", result, target="all", met=found == spoiled and not false)


if __name__ == "__main__":
    main(rows)
