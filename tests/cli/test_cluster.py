"""A corpus on a real Dask cluster, on loopback."""

import os
import signal
import subprocess
import sys

import pytest

distributed = pytest.importorskip("distributed")


def test_a_cluster_that_loses_a_worker_gives_the_local_output(tmp_path, run):
    for number in range(60):
        text = f"a before b\nc{number} intersects b\n" + "b before a\n" * (number % 7 == 0)
        (tmp_path / f"{number:02}.when").write_text(text)
    local = run("solve", tmp_path, "--json")
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", **settings) as cluster,
        distributed.Client(cluster) as client,
    ):
        victim = min(client.run(os.getpid).values())
        command = [sys.executable, "-m", "whenabouts", "solve", tmp_path, "--json"]
        command += ["--scheduler", cluster.scheduler_address]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
            first = child.stdout.readline()
            os.kill(victim, signal.SIGKILL)
            output = first + child.stdout.read()
    assert (output, child.returncode) == (local.stdout, local.exit_code)
