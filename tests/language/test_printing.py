import random
import unicodedata
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import whenabouts
from whenabouts.formats.when.parser import parse
from whenabouts.formats.when.printer import to_text
from whenabouts.model import claims
from whenabouts.model import conditions as c
from whenabouts.model.model import Model, Thing
from whenabouts.model.notation import parse_value
from whenabouts.model.quantities import Difference, Point
from whenabouts.model.relations import ANY
from whenabouts.model.statements import Quote, Statement

EVENTS = ["a", "before", "101", "my war", 'say "no"\\', "1h", "p", "x.start", "#1"]
INSTANTS = ["x", "1200", "noon", "not"]
VALUES = [
    "3",
    "-2.5",
    "1e-9",
    "5 min",
    "-1h30m",
    "c. 1200",
    "664 BCE",
    "1912-04-14T23:40Z",
    "March 1851",
    "1850s",
]

events, texts = st.sampled_from(EVENTS), st.text().map(lambda t: unicodedata.normalize("NFC", t))
points = st.builds(Point, st.sampled_from(INSTANTS)) | st.builds(
    Point, events, st.sampled_from(["start", "end"])
)
quantities = points | st.builds(Difference, points, points)
values = st.sampled_from(VALUES).map(parse_value)
operators = st.sampled_from(["<", "<=", "=", ">=", ">", "!="])
clocks = st.sampled_from([None, "on"])


def several(items):
    return st.lists(items, min_size=2, max_size=3).map(tuple)


conditions = st.recursive(
    st.builds(c.Relation, events, st.integers(1, ANY), events)
    | st.builds(c.Precedence, points, operators, points)
    | st.builds(c.Limit, quantities, operators, values, clocks)
    | st.builds(c.Between, quantities, values, values, clocks)
    | st.builds(c.Chain, several(events), st.booleans())
    | st.builds(c.Trend, events, st.sampled_from("idc"), st.none() | events),
    lambda parts: (
        st.builds(c.Not, parts)
        | st.builds(c.And, several(parts))
        | st.builds(c.Or, several(parts))
        | st.builds(c.IfThen, parts, parts)
        | st.builds(c.Until, parts | st.builds(c.Holds, events), parts)
        | st.builds(c.Modal, st.just("always"), parts | st.builds(c.Holds, events))
    ),
    max_leaves=5,
)
families = st.sampled_from(["normal", "pert"])
all_claims = (
    conditions
    | st.builds(
        claims.Measured, quantities, families, several(values), clocks, several(events), events
    )
    | st.builds(claims.Extreme, points, st.just("latest"), several(points))
    | st.builds(claims.Horizon, values, values)
    | st.builds(claims.SharedError, events, values)
)
THINGS = (
    *map(Thing, EVENTS),
    *(Thing(name, "instant") for name in INSTANTS),
    Thing("on", "clock"),
)


@settings(max_examples=80)
@given(all_claims, st.none() | st.fractions(0, 1, max_denominator=1000), texts)
def test_any_statement_reads_back(claim, belief, source):
    model = Model("x.tml", THINGS, (Statement(claim, Quote("x.tml", 1, source), belief),))
    again = parse(to_text(model))
    assert [(s.claim, s.belief) for s in again.statements] == [(claim, belief)]
    assert again.things == THINGS


@given(texts.filter(bool), texts, texts, texts)
def test_any_thing_reads_back(name, label, key, text):
    things = (Thing(name, "event", label, ((key, text),)),)
    assert parse(to_text(Model(things=things))).things == things


def test_a_foreign_statement_carries_its_source():
    quote = Quote("x.tml", 3, "ei1 BEFORE\nei2", "l7")
    statement = Statement(c.Relation("a", 1, "b"), quote, Fraction(1, 3))
    assert to_text(Model(statements=(statement,))) == "100/3%: a before b  # l7 ei1 BEFORE ei2\n"


def test_an_empty_relation_stays_contradictory():
    statement = Statement(c.Relation("a", 0, "b"), Quote("x.csp", 1, ""))
    text = to_text(Model("x.csp", (Thing("a"), Thing("b")), (statement,)))
    assert whenabouts.solve(parse(text)).status == "inconsistent"


def test_a_table_is_still_found_from_another_folder(tmp_path):
    model = parse('x ~ table("data/t.csv")', str(tmp_path / "in" / "x.when"))
    assert 'table("../in/data/t.csv")' in to_text(model, tmp_path / "out")
    assert (tmp_path / "in" / "data" / "t.csv").resolve().as_posix() in to_text(model)


@pytest.mark.parametrize("name", ["commute", "courses", "recovery", "titanic"])
def test_an_example_keeps_its_answers(name, run, tmp_path, pytestconfig):
    path = pytestconfig.rootpath / "examples" / f"{name}.when"
    (tmp_path / "x.when").write_text(to_text(whenabouts.load(path)), encoding="utf-8")
    before, after = (run("solve", p, "--json").documents[0] for p in (path, tmp_path / "x.when"))
    assert before["answers"] == after["answers"]


def test_a_line_reads_the_same_alone_as_after_others_like_it():
    dice = random.Random(2)
    forms = ["p{} - p{} = {}.{} ± {}", "e{} lasts {}h{}m  # {} {}", '"e#{}" before e{}  # {}#{}{}']
    lines = [
        dice.choice(forms).format(*(dice.randrange(10 ** dice.randint(1, 2)) for _ in range(5)))
        for _ in range(300)
    ]
    together = parse("\n".join(lines)).statements
    alone = [parse(line).statements[0] for line in lines]
    assert [(s.claim, s.quote.comment) for s in together] == [
        (s.claim, s.quote.comment) for s in alone
    ]
