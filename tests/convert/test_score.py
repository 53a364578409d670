import csv
import shutil

import pytest

import whenabouts


def figures(gold, system):
    score = whenabouts.score(whenabouts.parse(gold), whenabouts.parse(system))
    return tuple(score.system), tuple(score.gold)


def test_links_are_reduced_in_order_and_verified_by_entailment():
    gold = "a before b\nb before c\na before c"
    assert figures(gold, "c after a\na before b\nb after c") == ((2, 3), (1, 2))


def test_a_contradictory_link_is_counted_but_proves_nothing():
    assert figures("c before a", "a before b\nc before b\nb before a") == ((0, 3), (0, 1))


def test_alternatives_and_votes():
    gold = "a before or after b\nb.start < a.start"
    assert figures(gold, "a {after 60%, before 40%} b") == ((1, 1), (2, 2))


@pytest.mark.parametrize("system", ["drop30", "relabel20", "closure"])
def test_reference_scores(system, shared, run):
    folder = shared / "data/scoring"
    (total,) = run("score", folder / "gold", folder / system, "--json").documents
    ours = {part["document"]: part for part in total["documents"]} | {"ALL": total}
    with (shared / "reference/scoring.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["system"] == system]
    assert len(rows) == len(ours)
    for row in rows:
        for key in ("precision", "recall", "f1"):
            assert ours[row["document"]][key] == pytest.approx(float(row[key]), abs=1e-6)


def test_instances_are_matched_through_their_events(shared, tmp_path):
    gold = shutil.copyfile(shared / "data/scoring/gold/AP_20130322.tml", tmp_path / "gold.tml")
    (tmp_path / "system.tml").write_text(gold.read_text().replace('"ei', '"ei1'))
    assert whenabouts.score(gold, tmp_path / "system.tml").f1 == 1


def test_unmatched_and_bad_files_are_named(tmp_path, run):
    for name in ("gold/both", "system/both", "gold/missed", "system/extra", "gold/bad"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.when").write_text("a before b")
    (tmp_path / "system/bad.when").write_text("a befor b")
    result = run("score", tmp_path / "gold", tmp_path / "system", "--json")
    assert (result.documents[0]["precision"], result.documents[0]["recall"]) == (1, 0.5)
    assert all(f"{name}.when" in result.stderr for name in ("missed", "extra", "bad"))
    assert result.exit_code == 2


def test_several_processes_give_the_same_scores_and_files(tmp_path, run):
    (folder := tmp_path / "in").mkdir()
    for name, text in {"a": "x before y\ny before z", "b": "x before x", "c": "x before"}.items():
        (folder / f"{name}.when").write_text(text)
    for command in (("score", folder, folder), ("convert", folder, "--closure", "-o", tmp_path)):
        alone, spread = (run(*command, "--json", "--jobs", jobs) for jobs in (1, 2))
        assert (spread.exit_code, spread.documents) == (2, alone.documents)
        assert spread.stderr == alone.stderr
    assert "x before z" in (tmp_path / "a.when").read_text()
