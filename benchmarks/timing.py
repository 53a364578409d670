"""What every benchmark shares: CPU time, peak memory and one table format."""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).parents[2] / "shared"
HEADER = "| job | ours | beside | result | target | met |\n|---|---|---|---|---|---|"

# A child's peak memory starts from its parent's, so a small process starts the one measured.
LAUNCHER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float  # of CPU
    megabytes: float = 0.0  # at the peak; measured only for a separate process
    undecided: bool = False  # the program ended with status 3

    def __str__(self) -> str:
        memory = f", {self.megabytes:,.0f} MB" if self.megabytes else ""
        return f"{self.seconds:.3g} s{memory}" + " (**undecided**)" * self.undecided


class Row(NamedTuple):
    job: str
    ours: Cost | str
    beside: str = ""  # the peer and its cost
    result: str = ""  # such as "3.1× faster"
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = {True: "yes", False: "**no**", None: ""}[self.met]
        return "| " + " | ".join([*map(str, self[:-1]), verdict]) + " |"


def in_process(job: Callable[[], object], repeats: int = 3) -> Cost:
    """The least CPU time of several calls, so that compilation is left out."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        job()
        times.append(time.process_time() - started)
    return Cost(min(times))


def process(*command: object, repeats: int = 2, statuses: Iterable[int] = (0, 1)) -> Cost:
    """The least cost of several runs of a program, whose output is thrown away."""
    costs = []
    for _ in range(repeats):
        words = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
        finished = subprocess.run(words, capture_output=True, text=True)
        status, seconds, kilobytes = map(float, finished.stdout.split())
        if status not in statuses:
            raise RuntimeError(f"{command} exited {status:g}: {finished.stderr}")
        costs.append(Cost(seconds, kilobytes / 1024, status == 3))
    return min(costs)


def command_line(*arguments: object, repeats: int = 2, statuses: Iterable[int] = (0, 1)) -> Cost:
    return process(
        sys.executable, "-m", "whenabouts", *arguments, repeats=repeats, statuses=statuses
    )


def faster(job: str, ours: Cost, peer: str, theirs: Cost, at_least: float) -> Row:
    ratio = theirs.seconds / ours.seconds
    target = f"≥ {at_least:g}× faster"
    return Row(job, ours, f"{peer} {theirs}", f"{ratio:.3g}× faster", target, ratio >= at_least)


def within(job: str, ours: Cost, peer: str, theirs: Cost, at_most: float) -> Row:
    ratio = ours.seconds / theirs.seconds
    target = f"≤ {at_most:g}× its cost"
    return Row(job, ours, f"{peer} {theirs}", f"{ratio:.3g}× its cost", target, ratio <= at_most)


def fits(job: str, ours: Cost, megabytes: float) -> Row:
    return Row(job, ours, target=f"≤ {megabytes:,g} MB", met=ours.megabytes <= megabytes)


def main(rows: Callable[[int], Iterable[object]], header: str = HEADER) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=int(time.time()), help="default: a fresh one")
    seed = parser.parse_args().seed
    print(f"seed {seed}\n\n{header}")
    for row in rows(seed):
        print(row, flush=True)
