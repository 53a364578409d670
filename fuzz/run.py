"""Fuzz the readers with atheris, from the samples whose names match a pattern.

    uv run --with atheris fuzz/run.py '*.when' -max_total_time=60

Each kind of fault is printed once, with its input. Further arguments go to libFuzzer.
"""

import sys
import tempfile
import traceback
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
with atheris.instrument_imports(include=["whenabouts.formats", "whenabouts.model"]):
    from twins.any_input import SAMPLES, survives

    samples = [sample for sample in SAMPLES if sample.match(sys.argv[1])]
    for sample in samples:  # readers are imported on first use
        survives(sample, sample.read_bytes())
seen = set()


def attempt(data: bytes) -> None:
    """The first byte picks the sample, and so the format."""
    try:
        survives(samples[sum(data[:1]) % len(samples)], data[1:])
    except Exception as fault:
        frame = traceback.extract_tb(fault.__traceback__)[-1]
        if (kind := (frame.filename, frame.lineno, str(fault).partition(": ")[2][:12])) not in seen:
            seen.add(kind)
            print(f"FAULT {data[1:]!r}", *traceback.format_exception(fault, limit=-3), sep="\n")


with tempfile.TemporaryDirectory() as corpus:
    for number, sample in enumerate(samples):
        content = sample.read_bytes()
        parts = [content, *content.splitlines()] if sample.suffix == ".when" else [content]
        for line, part in enumerate(parts):
            Path(corpus, f"{number}-{line}").write_bytes(bytes([number]) + part)
    atheris.Setup([sys.argv[0], corpus, "-timeout=20", *sys.argv[2:]], attempt)
    atheris.Fuzz()
