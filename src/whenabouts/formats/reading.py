"""Which reader takes a file."""

from importlib import import_module
from pathlib import Path

from whenabouts.formats.source import Source
from whenabouts.model.model import Model

SUFFIXES = {
    ".when": "when.parser",
    ".tml": "timeml",
    ".xml": "timeml",
    ".csp": "gqr",
    ".txt": "pair_lists",
    ".tsv": "pair_lists",
}


def read(source: Source) -> list[Model]:
    """Every document in the source."""
    reader = SUFFIXES.get(Path(source.name).suffix.lower(), "when.parser")
    if reader == "when.parser":
        return [import_module("whenabouts.formats.when.parser").parse(source.text, source.name)]
    return import_module(f"whenabouts.formats.{reader}").read(source)
