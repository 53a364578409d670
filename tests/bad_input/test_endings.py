"""A run that is cut short says so in a line or two, and leaves no half-written file."""

import os
import signal
import subprocess
import sys

import pytest
from twins.any_input import FOLDER

resource = pytest.importorskip("resource")

PROGRAM = [sys.executable, "-B", "-m", "whenabouts"]
ORDER = FOLDER / "strata.csv"


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (["solve", ORDER, ORDER, "--jobs", "2", "-o"], "out.xlsx"),
        (["solve", FOLDER / "tasks.csv", "--draws"], "out.nc"),
        (["repair", ORDER, "-o"], "out.when"),
        (["convert", ORDER, "-o"], "out.tml"),
        (["report", ORDER, "-o"], "out.html"),
        (["plot", "timeline", ORDER, "-o"], "out.pdf"),
        (["fit", FOLDER / "news.tml", "-o"], "out.json"),
    ],
    ids=lambda given: given if isinstance(given, str) else given[0],
)
def test_a_disk_that_fills_leaves_the_old_file(tmp_path, run, words, name):
    target = tmp_path / name
    assert run(*words, target).exit_code == 0  # which also fills the caches
    old, usual = target.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    finished = subprocess.run(
        [*PROGRAM, *words, target],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, usual[1])),
    )
    assert finished.returncode == 2
    assert finished.stderr.splitlines()[-2] == f"{target}: cannot be written: File too large"
    assert [(path, path.read_bytes()) for path in tmp_path.iterdir()] == [(target, old)]


@pytest.mark.parametrize(
    ("ending", "status", "said"), [("pipe", 141, ""), ("key", 130, "Interrupted.\n")]
)
def test_several_processes_end_together(tmp_path, ending, status, said):
    with subprocess.Popen(
        [*PROGRAM, "solve", *[ORDER] * 2000, "--json", "--jobs", "2", "-o", tmp_path / "out.csv"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        child.stdout.readline()
        if ending == "pipe":
            child.stdout.close()
        else:
            os.killpg(child.pid, signal.SIGINT)  # as a terminal does
            child.stdout.read()
        assert (child.stderr.read(), child.wait()) == (said, status)
    assert not any(tmp_path.iterdir())
