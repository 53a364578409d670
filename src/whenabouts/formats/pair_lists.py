"""Headerless lists of labelled pairs: MATRES, TimeBank-Dense and TDDiscourse."""

import csv
from collections.abc import Iterator

from whenabouts.errors import InputError, Problem
from whenabouts.formats import labels
from whenabouts.formats.source import Source
from whenabouts.model.conditions import Relation
from whenabouts.model.model import Model, Thing
from whenabouts.model.statements import Quote, Statement

SCHEMES = {6: labels.MATRES, 4: labels.DENSE}  # by the number of cells in a row


def recognises(source: Source) -> bool:
    """Whether the first row, not being a header, is a labelled pair."""
    _, cells = next(_rows(source.text[:4096]), (0, []))
    return (
        bool(cells)
        and labels.normalised(cells[-1]) in SCHEMES.get(len(cells), ())
        and (any(map(str.isdigit, cells[-2])))
    )


def read(source: Source) -> list[Model]:
    documents: dict[str, tuple[dict[str, Thing], list[Statement]]] = {}
    problems: list[Problem] = []
    for line, cells in _rows(source.text):
        quote = Quote(source.name, line, " ".join(cells))
        if (scheme := SCHEMES.get(len(cells))) is None or not all(cells):
            remedy = "Give document, id, id and label; or document, two verbs, two numbers, label."
            problems.append(quote.problem(f"this row has {sum(map(bool, cells))} cells", remedy))
        elif (mask := scheme.get(labels.normalised(cells[-1]))) is None:
            remedy = f"Use one of {', '.join(scheme)}."
            problems.append(quote.problem(f"unknown relation {cells[-1]!r}", remedy))
        else:
            things, statements = documents.setdefault(cells[0], ({}, []))
            a, b = pair = _things(cells)
            for thing in pair:
                things.setdefault(thing.name, thing)
            statements.append(Statement(Relation(a.name, mask, b.name), quote))
    if problems:
        raise InputError(problems)
    return [
        Model(f"{source.name}#{name}", tuple(things.values()), tuple(statements))
        for name, (things, statements) in documents.items()
    ]


def _things(cells: list[str]) -> list[Thing]:
    if len(cells) == 4:
        return [Thing(name) for name in cells[1:3]]
    numbers = (number.removeprefix("ei") for number in cells[3:5])
    return [Thing(f"ei{n}", label=verb) for verb, n in zip(cells[1:3], numbers, strict=True)]


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    lines = text.splitlines()
    separator = max(
        "\t,;| ", key=lambda mark: min(3, next(filter(str.strip, lines), "").count(mark))
    )
    for line, cells in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
        if joined := "\t".join(cell.strip() for cell in cells).rstrip("\t"):
            yield line, joined.split("\t")
