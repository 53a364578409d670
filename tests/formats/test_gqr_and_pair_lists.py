import pytest

import whenabouts


def test_a_csp_file_may_hold_several_networks(tmp_path, run):
    path = tmp_path / "two.csp"
    path.write_text("2 #open\n0 1 ( < m )\n0 1 ( m o )\n.\n1 #shut\n0 1 ( < )\n1 0 ( < )\n.\n")
    found = [(line["source"], line["status"]) for line in run("check", path, "--json").documents]
    assert found == [(f"{path}#open", "consistent"), (f"{path}#shut", "inconsistent")]
    assert whenabouts.solve(f"{path}#open").relations["0", "1"] == {"meets": 1}


@pytest.mark.parametrize(
    ("line", "cause"),
    [("0 1 ( x )", "unknown relation"), ("0 5 ( < )", "no node 5"), ("0 1 <", "not a line")],
)
def test_a_bad_csp_line_is_named(tmp_path, line, cause):
    (tmp_path / "bad.csp").write_text(f"1 #n\n{line}\n.\n")
    with pytest.raises(whenabouts.InputError, match=f"bad.csp:2: .*{cause}"):
        whenabouts.load(tmp_path / "bad.csp")


@pytest.mark.parametrize("separator", ["\t", ",", ";", " "])
def test_matres_compares_starts_only(tmp_path, separator):
    rows = ["d came saw 1 2 BEFORE", "", "d saw won 2 3 vague"]
    (tmp_path / "pairs.txt").write_text("\r\n".join(rows).replace(" ", separator))
    model = whenabouts.load(tmp_path / "pairs.txt")
    assert [thing.title for thing in model.things] == ["ei1 (came)", "ei2 (saw)", "ei3 (won)"]
    assert whenabouts.ask(model, "ei1.start < ei2.start").p == 1
    assert 0 < whenabouts.ask(model, "ei1 contains ei2").p < 1


def test_an_unknown_label_is_an_error(tmp_path):
    (tmp_path / "pairs.tsv").write_text("d\te1\te2\tb\nd\te2\te3\tq\n")
    with pytest.raises(whenabouts.InputError, match=":2: unknown relation 'q'"):
        whenabouts.load(tmp_path / "pairs.tsv")


@pytest.mark.parametrize("name", ["matres-timebank.txt", "timebank-dense.txt"])
def test_the_public_lists_are_consistent(shared, name):
    solutions = list(whenabouts.batch(shared / "data/pairs" / name, whenabouts.check))
    assert len(solutions) > 30
    assert {solution.status for solution in solutions} == {"consistent"}
