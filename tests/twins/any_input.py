"""What must hold of any bytes at all. The fuzzer and the seeded tests share it."""

from contextlib import suppress
from pathlib import Path

from whenabouts.api.loading import documents
from whenabouts.api.solving import check
from whenabouts.errors import InputError, Undecided, Unusable
from whenabouts.formats.event_log import read_log
from whenabouts.formats.lifetimes import read_lifetimes
from whenabouts.formats.source import ReadOptions, Source
from whenabouts.formats.when.parser import parse
from whenabouts.formats.when.printer import to_text
from whenabouts.report.json_lines import json_line
from whenabouts.report.text.solution import solution_text

FOLDER = Path(__file__).parents[1] / "samples"
SAMPLES = sorted(path for path in FOLDER.rglob("*.*") if path.suffix not in (".14c", ".dat"))
OTHER_TABLES = {"log.csv": read_log, "lifetimes.csv": read_lifetimes}


def survives(sample, data):
    """Read `data` in the sample's place: it is refused, or it is checked, shown and read back."""
    source, models = Source(str(sample), data, sample, ReadOptions(dates=True)), []
    with suppress(InputError, Unusable):
        if sample.name in OTHER_TABLES:
            OTHER_TABLES[sample.name](source, source.options)
        else:
            models = documents(source)
    for model in models:
        if len(model.things) > 100:
            continue
        first, second = verdict(model), verdict(parse(to_text(model)))
        assert first == second or "undecided" in (first, second), (first, second, to_text(model))


def verdict(model):
    try:
        solution = check(model, timeout=0.2)
    except (InputError, Unusable):
        return "error"
    except Undecided:
        return "undecided"
    json_line(solution), solution_text(solution)
    return solution.status
