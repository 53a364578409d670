import csv
from dataclasses import replace

import pytest

import whenabouts

TEXT = """<TEXT>She <EVENT eid="e1" class="OCCURRENCE">left</EVENT> on
<TIMEX3 tid="t1" value="">Monday</TIMEX3> and <EVENT eid="e2">wrote</EVENT>
<EVENT eid="e3">back</EVENT>.</TEXT>"""
INSTANCES = """<MAKEINSTANCE eventID="e1" eiid="ei2" tense="PAST"/>
<MAKEINSTANCE eventID="e2" eiid="ei1"/><MAKEINSTANCE eventID="e2" eiid="ei7"/>
<MAKEINSTANCE eventID="e99" eiid="ei9"/>"""


@pytest.fixture
def document(tmp_path):
    def write(*parts, head=""):
        path = tmp_path / "letter.tml"
        path.write_text(f"{head}<TimeML>{''.join(parts)}</TimeML>")
        return path

    return write


def link(a, label, b):
    return f'\n<TLINK lid="l1" relType="{label}" from="{a}" to="{b}"/>'


def reference(shared, name):
    with (shared / "reference" / name).open() as file:
        return list(csv.DictReader(file))


def test_instances_and_times_are_events_in_the_order_of_the_text(document):
    model = whenabouts.load(document(TEXT, INSTANCES, link("ei2", "IS_INCLUDED", "t1")))
    titles = ["ei2 (left)", "t1 (Monday)", "ei1 (wrote)", "ei7 (wrote)", "ei9"]
    assert [thing.title for thing in model.things] == titles
    assert dict(model.things[0].attributes) == {"class": "OCCURRENCE", "tense": "PAST"}
    quote = model.statements[0].quote
    assert (quote.id, quote.line, quote.text) == ("l1", 6, "ei2 (left) IS_INCLUDED t1 (Monday)")
    assert whenabouts.ask(model, "ei2 during t1").p == 1


def test_a_dialect_with_no_instances_links_events(document):
    model = whenabouts.load(document(TEXT, link("e1", "overlap-or-after", "e2")))
    assert [thing.name for thing in model.things] == ["e1", "t1", "e2", "e3"]
    assert whenabouts.ask(model, "e1 before e2").p == 0


@pytest.mark.parametrize(
    ("label", "status"), [("IDENTITY", "consistent"), ("AFTER", "inconsistent")]
)
def test_a_self_link_is_a_statement_like_any_other(document, label, status):
    assert whenabouts.check(document(TEXT, link("e1", label, "e1"))).status == status


def test_a_link_to_an_undefined_id_is_kept_with_a_warning(document):
    model = whenabouts.load(document(TEXT, link("e1", "BEFORE", "e44")))
    assert len(model.statements) == 1
    assert "e44" in model.warnings[0].cause


def test_every_bad_link_is_named(document):
    with pytest.raises(whenabouts.InputError) as caught:
        whenabouts.load(document(TEXT, link("e1", "SOON", "e2"), link("e1", "BEFORE", "")))
    assert [problem.line for problem in caught.value.problems] == [4, 5]


def test_an_entity_reaches_no_file(document, tmp_path, run):
    (tmp_path / "note.txt").write_text("private words")
    head = f'<!DOCTYPE TimeML [<!ENTITY note SYSTEM "{(tmp_path / "note.txt").as_uri()}">]>'
    result = run("solve", document('<EVENT eid="e1">&note;</EVENT>', head=head))
    assert result.exit_code == 2
    assert "private" not in result.output


def test_entities_that_multiply_are_refused(document):
    entities = "".join(f'<!ENTITY x{n + 1} "{f"&x{n};" * 10}">' for n in range(12))
    with pytest.raises(whenabouts.InputError, match="XML"):
        whenabouts.load(document("&x12;", head=f'<!DOCTYPE TimeML [<!ENTITY x0 "ha">{entities}]>'))


@pytest.mark.parametrize("corpus", ["timebank", "platinum", "tipsem"])
def test_verdicts_match_the_reference_and_conflicts_are_minimal(shared, corpus):
    for row in reference(shared, f"{corpus}-documents.csv"):
        model = whenabouts.load(shared / "data/timeml" / corpus / row["document"])
        assert (len(model.things), len(model.statements)) == (int(row["events"]), int(row["links"]))
        solution = whenabouts.check(model)
        assert (solution.status == "consistent") == (row["consistent"] == "1")
        for conflict in solution.conflicts[:10]:
            for spare in (None, *conflict):
                kept = [s for s in model.statements if s.quote in conflict and s.quote != spare]
                status = whenabouts.check(replace(model, statements=tuple(kept))).status
                assert status == ("consistent" if spare else "inconsistent")


def test_dialect_samples_keep_every_link(shared):
    for path in (shared / "data/timeml/dialects").iterdir():
        model = whenabouts.load(path)
        assert len(model.statements) == path.read_bytes().count(b"<TLINK")
        assert all(thing.label for thing in model.things)
