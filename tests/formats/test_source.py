from pathlib import Path

import pytest

from whenabouts import InputError, limits
from whenabouts.formats.source import Source
from whenabouts.formats.writing import write_file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["x=1±2\ny=2±3\n", "“Zoë” before ‘c’ – £5", "a before b"])
def test_short_text_is_read_however_it_was_saved(text, encoding):
    assert Source("", text.encode(encoding)).text == text


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 2**20)
    (tmp_path / "large.when").write_bytes(b"#" * (2**20 + 1))
    with pytest.raises(InputError, match="larger than 1 MB"):
        Source.open(tmp_path / "large.when")


@pytest.mark.parametrize(
    ("fault", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "full"), InputError)]
)
def test_a_write_that_is_cut_short_leaves_the_old_file_and_nothing_else(
    tmp_path, monkeypatch, fault, seen
):
    def cut_short(path, data):
        path.write_text("half")
        raise fault

    target = tmp_path / "out.when"
    target.write_text("old")
    monkeypatch.setattr(Path, "write_bytes", cut_short)
    with pytest.raises(seen):
        write_file(target, "whole")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.when", "old")]
