"""A small model, from start to answer, beside the import of numpy."""

import sys
from collections.abc import Iterator
from pathlib import Path

from timing import Row, command_line, main, process, within

EXAMPLES = Path(__file__).parents[1] / "examples"


def rows(seed: int) -> Iterator[Row]:
    for name in ("siege", "commute", "courses", "recovery", "titanic", "project", "chronoland"):
        numpy = process(sys.executable, "-c", "import numpy", repeats=9)
        ours = command_line("solve", EXAMPLES / f"{name}.when", "--seed", seed, repeats=9)
        yield within(f"`solve examples/{name}.when`", ours, "`import numpy`", numpy, 5)


if __name__ == "__main__":
    main(rows)
