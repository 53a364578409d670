import pytest

import whenabouts
from whenabouts import limits
from whenabouts.errors import InputError
from whenabouts.formats import reading
from whenabouts.formats.source import ReadOptions, Source
from whenabouts.model.priors import Grid


@pytest.fixture
def load(tmp_path):
    def written(main, **files):
        for name, text in {"main_when": main, **files}.items():
            path = tmp_path / ".".join(name.replace("__", "/").rsplit("_", 1))
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
        return whenabouts.load(tmp_path / "main.when")

    return written


def test_hypotheses_and_questions_join_a_table(load):
    model = load(
        'include "data/more.when"\nfire = 1200\nask fire before wall',
        data__more_when='include "pairs.csv"',
        data__pairs_csv="a,relation,b\nfire,before,wall\n",
    )
    assert [(s.quote.file.rpartition("/")[2], s.quote.line) for s in model.statements] == [
        ("pairs.csv", 2),
        ("main.when", 2),
    ]
    assert [thing.kind for thing in model.things] == ["instant", "event"]


def test_a_file_included_twice_counts_once(load):
    model = load(
        'include "a.when"\ninclude "b.when"', a_when='include "b.when"', b_when="x = 5 ± 1"
    )
    assert len(model.statements) == 1


def test_the_including_file_has_the_last_word_on_the_prior(load):
    for main in ('prior grid(3)\ninclude "a.when"', 'include "a.when"\nprior grid(3)'):
        assert load(main, a_when="prior continuous\na before b").prior == Grid(3)


def test_one_document_of_several_must_be_named(load):
    table = "document,a,relation,b\nd1,x,before,y\nd2,y,before,z\n"
    with pytest.raises(InputError, match=r'include "t\.csv#d1"'):
        load('include "t.csv"', t_csv=table)
    assert [thing.name for thing in load('include "t.csv#d2"').things] == ["y", "z"]


def test_faults(load):
    with pytest.raises(InputError, match=r"cycle: .*main\.when → .*a\.when → .*main\.when"):
        load('include "a.when"', a_when='include "main.when"')
    with pytest.raises(InputError, match=r"main\.when:2: there is no file"):
        load('a before b\ninclude "nothing.csv"')
    with pytest.raises(InputError, match=r"a\.when:1:3: expected"):
        load('include "a.when"', a_when="a befor b")


def test_limits(load, monkeypatch):
    chain = {f"f{n}_when": f'include "f{n + 1}.when"' for n in range(limits.INCLUDE_DEPTH + 1)}
    with pytest.raises(InputError, match="nested more than"):
        load('include "f0.when"', **chain)
    monkeypatch.setattr(limits, "INCLUDED_FILES", 3)
    with pytest.raises(InputError, match="more than 3 files"):
        load('include "f0.when"')


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [
        ("<stdin>", b"# mine\na, b, c in order\nx = 5\n", "when"),
        ("<stdin>", b"a befor b\n", "when"),
        ("<stdin>", b"younger;older\n1;2\n", "table"),
        ("<stdin>", b'\xef\xbb\xbf<?xml version="1.0"?><TimeML/>', "timeml"),
        ("tree", b"0 HEAD\n0 TRLR\n", "gedcom"),
        ("x.json", b'{"name": "x", "sequences": []}', "chronolog"),
        ("x.txt", b"1 #net\n0 1 ( < )\n.\n", "gqr"),
        ("x.txt", b"doc\te1\te2\tb\n", "pairs"),
        ("x.tsv", b"doc\te1\te2\tb\n", "pairs"),
        ("x.TSV", b"a\trelation\tb\n", "table"),
    ],
)
def test_a_file_is_known_by_its_content(name, data, kind):
    assert reading.format_of(Source(name, data)) == kind


@pytest.mark.parametrize(
    "data", [b"%PDF-1.4\n\xff\x00\x81\x8d", b"Dear Sir,\nI write to you.\n", b"{}"]
)
def test_an_unknown_kind_says_what_was_expected(data):
    with pytest.raises(InputError, match=r"(?s)unknown kind.*TimeML.*GEDCOM"):
        reading.read(Source("x.dat", data))


def test_a_format_can_be_named():
    assert reading.format_of(Source("x.when", b"", None, ReadOptions("csv"))) == "table"
    with pytest.raises(InputError, match="no format named"):
        reading.format_of(Source("x.when", b"", None, ReadOptions("pdf")))
