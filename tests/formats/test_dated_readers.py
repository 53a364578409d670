import json
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import whenabouts
from whenabouts.errors import InputError
from whenabouts.formats.timex import dated_statements
from whenabouts.model.model import Model, Thing
from whenabouts.model.relations import names_of

REIGNS = {
    "Psammetichus I": 664, "Necho II": 610, "Psammetichus II": 595,
    "Apries": 589, "Amasis": 570, "Psammetichus III": 526,
}  # fmt: skip


def test_the_26th_dynasty_comes_out_exactly(shared, run):
    path = shared / "data/history/Egyptian-Dyn-26-CLOG3.clog"
    times = run("solve", path, "--json").documents[0]["times"]
    years = {f"{king}.start": year for king, year in REIGNS.items()} | {"Psammetichus III.end": 525}
    for point, year in years.items():
        assert times[point]["earliest"] == times[point]["latest"] == f"-{year - 1:04}-01-01"


def test_every_chronolog_sample_is_consistent(shared):
    paths = list((shared / "data/history").glob("*.clog"))
    assert [whenabouts.check(path).status for path in paths] == ["consistent"] * 3


def chronolog(tmp_path, **synchronism):
    periods = [
        {
            "name": name,
            "startDateLB": start,
            "startDateUB": start,
            "durationLB": 20,
            "durationUB": 20,
        }
        for name, start in (("a", -100), ("b", -90))
    ]
    model = {
        "lonePeriods": periods,
        "synchronisms": [{"period1": "a", "period2": "b"} | synchronism],
    }
    (path := tmp_path / "m.clog").write_text(json.dumps(model, indent=1))
    return path


@pytest.mark.parametrize(
    ("kind", "holds"),
    [("Contemporary with", True), ("Ends during", True), ("Starts during", False),
     ("Is included in", False), ("Ends after start of", True), ("Equality", False),
     ("Starts after (or at) start of", False), ("Ends before or at end of", True)],
)  # fmt: skip
def test_synchronisms(tmp_path, kind, holds):
    assert (whenabouts.check(chronolog(tmp_path, type=kind)).status == "consistent") == holds


@pytest.mark.parametrize(("how", "holds"), [("e", False), ("l", True), ("m", False)])
def test_a_delay_before(tmp_path, how, holds):
    delay = {"boundary1": "s", "boundary2": "e", "beforeAfter": "b", "mostLeast": how, "delay": 25}
    path = chronolog(tmp_path, type="Delay synchronism", **delay)
    assert (whenabouts.check(path).status == "consistent") == holds


def test_an_unknown_synchronism_is_an_error_with_its_line(tmp_path):
    with pytest.raises(InputError, match=r"m\.clog:19: unknown type of synchronism 'Rhymes with'"):
        whenabouts.load(chronolog(tmp_path, type="Rhymes with"))


def timexes(*values, **more):
    attributes = [(("type", "DATE"), ("value", value), *more.items()) for value in values]
    return Model(things=tuple(Thing(f"t{n}", attributes=a) for n, a in enumerate(attributes)))


@pytest.mark.parametrize(
    ("first", "second", "relations"),
    [
        ("1998-02-06", "1998-02-06", {"equals"}),
        ("1997", "1998-02-06", {"before"}),
        ("1998-02-05", "1998-02-06", {"before", "meets"}),
        ("1998-Q1", "1998-02-06T22:19:00", {"contains"}),
        ("199", "1990", {"contains", "started-by"}),
        ("1998-02", "1998-W09", {"overlaps"}),
        ("1998-02-06TMO", "1998-02-06TEV", set()),
        ("PRESENT_REF", "1998", set()),
        ("1998-02-30", "1999", set()),
    ],
)
def test_timex_values_imply_order(first, second, relations):
    found = dated_statements(timexes(first, second))
    assert {name for one in found for name in names_of(one.claim.mask)} == relations


def test_a_modified_value_says_nothing():
    assert dated_statements(timexes("1990", "1998", mod="BEFORE")) == ()


@given(
    st.lists(
        st.sampled_from(
            [
                "1998",
                "1998-01",
                "1998-01-31",
                "1998-02",
                "1998-02-01",
                "1998-W05",
                "1998-Q1",
                "1998-03-09",
                "1999",
            ]
        ),
        max_size=5,
    )
)
def test_the_pairs_left_out_follow_from_the_rest(values):
    model = timexes(*values)
    kept = dated_statements(model)
    for pair in combinations(model.things, 2):
        for implied in dated_statements(Model(things=pair)):
            if "before" in names_of(implied.claim.mask):
                claim = implied.claim
                denial = whenabouts.parse(f"{claim.a}.end > {claim.b}.start").statements
                doubted = Model(things=model.things, statements=kept + denial)
                assert whenabouts.check(doubted).status == "inconsistent"
