"""Alternatives and repair: hard random networks beside bare z3, and repair beside checking."""

import csv
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from timing import SHARED, Row, command_line, main, process, within


def rows(seed: int) -> Iterator[Row]:
    allen, tipsem = SHARED / "data/allen", SHARED / "data/timeml/tipsem"
    bare = process(sys.executable, Path(__file__).with_name("bare_z3.py"), allen, repeats=1)
    ours = command_line("check", allen, "--json", repeats=1)
    yield within("check 50 random Allen networks", ours, "bare z3, verdicts only", bare, 1.3)
    yield _verdicts(allen)

    checking = command_line("check", tipsem, "--json", repeats=5)
    repairing = command_line("repair", tipsem, "--json", repeats=5)
    yield within("repair the 25 TIPSem files", repairing, "our check", checking, 2)

    dense = SHARED / "data/pairs/tddman-train.tsv"
    repairs = _documents("repair", dense)
    proved = sum(document["optimal"] for document in repairs)
    result = f"{proved} of {len(repairs)} proved optimal"
    cost = command_line("repair", dense, "--json")
    yield Row("repair TDDiscourse", cost, "", result, "all repaired", proved == len(repairs))


def _verdicts(allen: Path) -> Row:
    with (SHARED / "reference/allen.csv").open() as file:
        expected = {row["file"]: row["consistent"] == "1" for row in csv.DictReader(file)}
    checked = _documents("check", allen)
    statuses = {Path(document["source"]).name: document["status"] for document in checked}
    right = sum(
        statuses[name] == ("consistent" if verdict else "inconsistent")
        for name, verdict in expected.items()
    )
    explained = sum("conflicts" in document for document in checked)
    refuted = list(expected.values()).count(False)
    return Row(
        "their verdicts",
        f"{right} of {len(expected)} right",
        result=f"a minimal conflict for {explained} of {refuted}",
        target="all right",
        met=right == len(expected),
    )


def _documents(command: str, path: Path) -> list[dict]:
    words = [sys.executable, "-m", "whenabouts", command, path, "--json"]
    output = subprocess.run(words, capture_output=True, check=False).stdout
    return list(map(json.loads, output.splitlines()))


if __name__ == "__main__":
    main(rows)
