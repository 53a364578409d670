from fractions import Fraction

import pytest

import whenabouts
from whenabouts.formats.when.parser import parse, parse_prior, parse_question
from whenabouts.model import claims, priors
from whenabouts.model import conditions as c
from whenabouts.model.notation import parse_value as value
from whenabouts.model.quantities import Difference, Point, duration
from whenabouts.model.relations import MASKS, mask_of
from whenabouts.model.statements import ShapeOf, TrendOf

X, Y = Point("x"), Point("y")
AB, CD = c.Relation("a", MASKS["before"], "b"), c.Relation("c", MASKS["before"], "d")


def said(text):
    return [statement.claim for statement in parse(text).statements]


def kinds(text):
    return {thing.name: thing.kind for thing in parse(text).things}


@pytest.mark.parametrize(
    ("line", "claim"),
    [
        ("a before b", AB),
        ("a before or meets b", c.Relation("a", mask_of(["before", "meets"]), "b")),
        ("a before b or c before d and a before b", c.Or((AB, c.And((CD, AB))))),
        ("if not a before b then c before d", c.IfThen(c.Not(AB), CD)),
        ("a.start != b.end", c.Precedence(Point("a", "start"), "!=", Point("b", "end"))),
        ("a, b, c in succession", c.Chain(("a", "b", "c"), True)),
        ("a lasts at least 35 years", c.Limit(duration("a"), ">=", value("35 years"))),
        ("y - x between 10 and 20", c.Between(Difference(Y, X), value("10"), value("20"))),
        ("x = 23:40 on ship", c.Limit(X, "=", value("23:40"), "ship")),
        ("x in 1666 CE", c.Limit(X, "=", value("1666 CE"))),
        ("x = -5 ± 1", claims.Measured(X, "normal", (value("-5"), value("1")))),
        ('x ~ table("a\\table.csv")', claims.Measured(X, "table", ("a\\table.csv",))),
        (
            "x = 5 ± 1 with lab, tape as m1",
            claims.Measured(X, "normal", (value("5"), value("1")), None, ("lab", "tape"), "m1"),
        ),
        ("correlation(m1, m2) = -0.5", claims.Correlated("m1", "m2", Fraction(-1, 2))),
        ("x = latest(y, a.end)", claims.Extreme(X, "latest", (Y, Point("a", "end")))),
        ("x, y sampled from p", claims.SampledFrom(("x", "y"), "p")),
        ("a {before 70%} b", claims.Vote("a", ((MASKS["before"], Fraction(7, 10)),), "b")),
        ("P(z) = 1 - P(x | y)", claims.TrendEquation("z", claims.Combination("1-", ("x | y",)))),
        ('P(x) has shape "id" during e', claims.HasShape("x", "id", "e")),
        ("eventually P(x) is constant during e", c.Modal("eventually", c.Trend("x", "c", "e"))),
        ("a until not b", c.Until(c.Holds("a"), c.Not(c.Holds("b")))),
    ],
)
def test_a_line_means(line, claim):
    assert said(line) == [claim]


@pytest.mark.parametrize(
    ("line", "plain"),
    [
        ("a MET BY b", "a met-by b"),
        ("a met_by b", "a met-by b"),
        ("IF a AFTER b THEN a.START < b.End", "if a after b then a.start < b.end"),
        ("x − y ≥ −3", "x - y >= -3"),
        ("x ≠ y", "x != y"),
        ("“my war” before ‘the\xa0peace’", '"my war" before "the peace"'),
        ("e\u0301te\u0301 before b", "été before b"),
        ("x=5+-1", "x = 5 ± 1"),
        ("x = y + 5 min", "x - y = 5 min"),
        ("x = y - 5 ± 1", "y - x = 5 ± 1"),
        ("a.start >= b.end-2", "b.end - a.start <= 2"),
        ("x + 2 < y", "y - x > 2"),
        ("1200 < x <= 1300", "x > 1200 and x <= 1300"),
        ("x after 1666", "x > 1666"),
        ("a lasts 35 ± 4 min", "a.duration = 35 ± 4 min"),
        ("a lasts ~ pert(1,2,3)", "a.end - a.start ~ pert(1, 2, 3)"),
        ("a from 1200 to 1210", "a.start = 1200 and a.end = 1210"),
        ("event a\na in 1666 CE", "a.start = 1666 CE and a.end = 1666 CE"),
        ("a before 1666 CE\na overlaps b", "a.end < 1666 CE\na overlaps b"),
        ("101 before 102", '"101" before "102"'),
        ("102 - 101 = 5", '"102" - "101" = 5'),
        ("wall before 102\n102 before 103", 'wall before "102"\n"102" before "103"'),
        ("\ufeff```when\r\na before b\r\n```", "a before b"),
    ],
)
def test_spellings_agree(line, plain):
    assert said(line) == said(plain)


@pytest.mark.parametrize(
    "name",
    [
        "end",
        "a",
        "P",
        "order",
        "error",
        "prior",
        "event",
        "ask",
        "not",
        "if",
        "zone",
        "before",
        "in",
        "next",
        "latest",
        "सीता",
        "战争",
        "1235b",
    ],
)
def test_a_keyword_or_any_script_is_a_name(name):
    text = "{0} meets z\nz after {0}\n{0}.end < z.end\n{0} lasts 3\n{0}, z in order"
    assert said(text.format(name)) == said(text.format(f'"{name}"'))


def test_kinds_follow_use_anywhere_in_the_file():
    text = "fire before siege\nfire = 1200\nx = 07:15 on ship\ninstant y\nz in 1666 CE"
    assert kinds(text) == {
        "fire": "instant",
        "siege": "event",
        "x": "instant",
        "ship": "clock",
        "y": "instant",
        "z": "instant",
    }


def test_added_statements_can_still_make_an_instant():
    model = parse("fire = 1200", base=parse("unit years\nfire before siege"))
    assert [thing.kind for thing in model.things] == ["instant", "event"]
    assert (len(model.statements), model.unit) == (2, "years")


def test_a_quote_keeps_its_comment():
    (statement,) = parse('\n  90%: "a#1" before b  # Bede, "HE" 3', "x.when").statements
    quote = statement.quote
    assert (quote.file, quote.line, quote.comment) == ("x.when", 2, 'Bede, "HE" 3')
    assert quote.text == '90%: "a#1" before b  # Bede, "HE" 3'
    assert statement.belief == Fraction(9, 10)


def test_settings():
    model = parse("unit years\ncirca 25 years\nzone America/Port-au-Prince\nprior grid(12)")
    assert (model.unit, model.circa) == ("years", value("25 years"))
    assert (model.zone, model.prior) == ("America/Port-au-Prince", priors.Grid(12))
    own = (("a", Fraction(1, 3), Fraction(1)),)
    assert parse_prior("birth-death(0.5, 25%) with a (1/3, 1)") == priors.BirthDeath(0.5, 0.25, own)


def test_questions_may_come_first_and_keep_their_words():
    model = parse(
        "ask x  # when?\nrequire 95%: x <= 16\nask trend of P(f) during a\n"
        "ask shape of a.duration\nx = 3\nevent a"
    )
    assert [(q.subject, q.text, q.required) for q in model.questions] == [
        (X, "x", None),
        (c.Limit(X, "<=", value("16")), "x <= 16", Fraction(95, 100)),
        (TrendOf("f", "a"), "trend of P(f) during a", None),
        (ShapeOf(duration("a")), "shape of a.duration", None),
    ]
    assert parse_question("x", model).subject == parse_question("ASK x", model).subject == X


def test_near_misses():
    text = "siege before war\nsiege before peace\nseige before famine\nWar before x\nwar meets y"
    assert [(w.line, w.remedy.split("?")[0]) for w in whenabouts.parse(text).warnings] == [
        (3, "Did you mean siege"),
        (4, "Did you mean war"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "king1 before king2\nking10 before king01",
        "phase_a before phase_b\nlayerI before layerII\ntaskA before taskB",
        "a before b\ncat before car",
        "event seige, siege\nsiege before seige",
    ],
)
def test_no_false_alarms(text):
    assert parse(text).warnings == ()
