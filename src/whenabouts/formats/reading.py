"""Which reader takes a file."""

import re
from importlib import import_module
from pathlib import Path

from whenabouts.formats.source import Source
from whenabouts.model.model import Model

READERS = {
    "when": "when.parser",
    "timeml": "timeml",
    "table": "tables.reader",
    "pairs": "pair_lists",
    "gedcom": "gedcom.reader",
    "chronolog": "chronolog",
    "gqr": "gqr",
}
SUFFIXES = {
    ".when": "when",
    ".tml": "timeml",
    ".xml": "timeml",
    ".csp": "gqr",
    ".ged": "gedcom",
    ".clog": "chronolog",
    ".txt": "pairs",
    ".tsv": "pairs",
}


def read(source: Source) -> list[Model]:
    """Every document in the source."""
    return import_module(f"whenabouts.formats.{READERS[format_of(source)]}").read(source)


def format_of(source: Source) -> str:
    return SUFFIXES.get(Path(source.name).suffix.lower(), "when")
