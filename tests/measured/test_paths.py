from itertools import combinations
from pathlib import Path

from pytest import approx

import whenabouts
from whenabouts.api.paths import paths

COMMUTE = Path(__file__).parents[2] / "examples/commute.when"


def test_the_papers_two_paths(run):
    (found,) = run("paths", COMMUTE, "john.end", "--json").documents
    assert [(p["mean"], p["sd"]) for p in found["paths"]] == [("07:50:00", 5), ("07:45:00", 10)]
    assert found["fused"] == {"mean": "07:49:00", "sd": approx(20**0.5)}
    assert found["answers"][0]["sd"] == approx(20**0.5)
    assert found["tests"]["estimated"]["chi2"] == approx(0.2)
    assert "origin → fred.end → fred.start → john.end" in run("paths", COMMUTE, "john.end").stdout


def test_a_stated_edge_taken_as_the_truth():
    found = paths(COMMUTE, "john.start", "john.end")
    assert (found.stated.against.mean, found.stated.df) == (35, 1)
    assert found.stated.chi2 == approx(5**2 / (9 + 64 + 36))


def test_fusing_paths_that_share_an_edge_is_too_sure():
    found = paths(whenabouts.parse("b - a = 1 ± 3\nc - b = 1 ± 4\nc - b = 2 ± 4"), "a", "c")
    assert found.fused.sd**2 == approx(12.5)
    assert found.solution.answers[0].summary.sd ** 2 == approx(17)
    assert [route.independent for route in found.routes] == [True, False]
    assert found.estimated is None


def test_a_shared_error_adds_up_or_cancels():
    model = whenabouts.parse("error lab ± 4\na = 0 ± 3 with lab\nb = 9 ± 4 with lab")
    assert paths(model, "a").routes[0].estimate.sd == approx(5)
    assert paths(model, "a", "b").routes[0].estimate.sd == approx(5)


def test_paths_that_disagree_fail():
    found = paths(whenabouts.parse("b - a = 0\nb - a = 9 ± 2"), "a", "b")
    assert (found.estimated.chi2, found.estimated.df, found.exit_status) == (approx(20.25), 1, 1)


def test_a_complete_graph_is_cut_short():
    lines = [f"x{b} - x{a} = {b - a} ± 1" for a, b in combinations(range(14), 2)]
    found = paths(whenabouts.parse("\n".join(lines)), "x0", "x13", limit=30)
    assert (len(found.routes), found.complete, found.estimated.df) == (30, False, 12)


def test_wrong_names_are_errors(run):
    assert run("paths", COMMUTE, "jon.end").exit_code == 2
    assert "john.start" in run("paths", COMMUTE, "john").stderr
