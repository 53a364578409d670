import pytest

import whenabouts

NOTES = """\
# Three witnesses.
90%: a before b   # the butler

80%: b before c   # the cook
60%: c before a   # the gardener
ask a before c
"""
TIMEML = """\
<?xml version="1.0" ?>
<TimeML>
<TEXT>He <EVENT  eid="e1">came</EVENT> &amp; <EVENT eid="e2">saw</EVENT>.</TEXT>
<MAKEINSTANCE eiid="ei1" eventID="e1" /><MAKEINSTANCE eiid="ei2" eventID="e2" />
<TLINK lid="l1" relType="BEFORE" eventInstanceID="ei1" relatedToEventInstance="ei2" />
<TLINK lid="l2" relType="AFTER" eventInstanceID="ei1" relatedToEventInstance="ei2" />
<SLINK lid="l3" relType="MODAL" eventInstanceID="ei1" subordinatedEventInstance="ei2" />
</TimeML>
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in/deep").mkdir(parents=True)
    (tmp_path / "in/notes.when").write_text(NOTES)
    (tmp_path / "in/deep/story.tml").write_text(TIMEML)
    return tmp_path


def test_several_inputs_go_to_a_folder_and_keep_all_else(folder, run):
    assert run("repair", "in", "-o", "out").exit_code == 0
    assert (folder / "out/notes.when").read_text() == NOTES.replace("60%", "# dropped: 60%")
    kept = [line for line in TIMEML.splitlines(keepends=True) if '"l2"' not in line]
    assert (folder / "out/deep/story.tml").read_text() == "".join(kept)


def test_a_link_in_a_comment_is_no_link(folder, run):
    (folder / "a.tml").write_text(TIMEML.replace("<TEXT>", '<!-- <TLINK lid="old"/> --><TEXT>'))
    run("repair", "a.tml", "-o", "b.tml")
    text = (folder / "b.tml").read_text()
    assert all(part in text for part in ('"old"', '"l1"', "SLINK", "&amp;")) and '"l2"' not in text


@pytest.mark.parametrize(
    "arguments", [("in/notes.when", "-o", "in/notes.when"), ("in", "-o", "in")]
)
def test_an_input_is_replaced_only_on_request(arguments, folder, run):
    result = run("repair", *arguments)
    assert result.exit_code == 2 and "--force" in result.stderr
    assert (folder / "in/notes.when").read_text() == NOTES
    assert run("repair", *arguments, "--force").exit_code == 0
    assert "# dropped" in (folder / "in/notes.when").read_text()


def test_a_name_that_only_a_dropped_line_had_is_still_known(folder, run):
    (folder / "a.when").write_text("a before b\n(b before a) and (c before a)\nask c before b\n")
    run("repair", "a.when", "-o", "b.when")
    assert {thing.name for thing in whenabouts.load("b.when").things} == {"a", "b", "c"}


def test_a_statement_from_an_included_file_is_dropped_too(folder, run):
    (folder / "main.when").write_text('include "in/notes.when"\n')
    assert run("repair", "main.when", "-o", "in/notes.when").exit_code == 2
    run("repair", "main.when", "-o", "flat.when")
    assert len(whenabouts.load("flat.when").statements) == 2


def test_a_bad_file_does_not_stop_the_others(folder, run):
    (folder / "in/bad.when").write_text("a befor b\n")
    assert run("repair", "in", "-o", "out").exit_code == 2
    assert sorted(path.name for path in (folder / "out").iterdir()) == ["deep", "notes.when"]


def test_inputs_that_would_share_an_output_are_refused(folder, run):
    (folder / "notes.when").write_text(NOTES)
    assert "from both" in run("repair", "in/notes.when", "notes.when", "-o", "out").stderr
    assert "Name a folder" in run("repair", "in", "-o", "out.when").stderr


def test_links_give_way_to_dates(folder, run):
    dates = '<TIMEX3 tid="t1" type="DATE" value="1990"/><TIMEX3 tid="t2" type="DATE" value="1995"/>'
    link = '<TLINK relType="AFTER" timeID="t1" relatedToTime="t2"/>'
    (folder / "a.tml").write_text(f"<TimeML>{dates}{link}{link}</TimeML>")
    run("repair", "a.tml", "--dates", "-o", "b.tml")
    assert (folder / "b.tml").read_text() == f"<TimeML>{dates}</TimeML>"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_line_endings_and_accents_survive(encoding, ending, folder, run):
    text = NOTES.replace("cook", "café").replace("\n", ending)
    (folder / "a.when").write_bytes(text.encode(encoding))
    run("repair", "a.when", "-o", "b.when")
    expected = text.replace("60%", "# dropped: 60%")
    assert (folder / "b.when").read_bytes().decode("utf-8-sig") == expected
