"""GQR's `.csp`: networks of numbered events, with a set of Allen's relations on each line."""

import re

from whenabouts import limits
from whenabouts.errors import Unusable
from whenabouts.formats import labels
from whenabouts.formats.assembly import Faults
from whenabouts.formats.source import Source, lines_of
from whenabouts.model.conditions import Relation
from whenabouts.model.model import Model, Thing
from whenabouts.model.statements import Quote, Statement

HEADER = re.compile(r"([0-9]{1,9})\s*(?:#(.*))?")
CONSTRAINT = re.compile(r"([0-9]{1,9})\s+([0-9]{1,9})\s*(?:::\s*)?\(([^()]*)\)\s*(?:#.*)?")
BITS = {label: 1 << index for index, label in enumerate(labels.GQR)}


def read(source: Source) -> list[Model]:
    networks: list[tuple[str, int, list[Statement]]] = []
    faults, is_open = Faults(), False
    for line, raw in enumerate(lines_of(source.text), 1):
        quote = Quote(source.name, line, raw.strip())
        if quote.text == ".":
            is_open = False
        elif header := HEADER.fullmatch(quote.text):
            networks.append(((header[2] or "").strip(), int(header[1]) + 1, []))
            is_open = True
        elif is_open and (constraint := CONSTRAINT.fullmatch(quote.text)):
            try:
                networks[-1][2].append(Statement(_relation(constraint, networks[-1][1]), quote))
            except Unusable as fault:
                faults.add(quote.problem(fault.cause, fault.remedy))
        elif quote.text and not quote.text.startswith("#"):
            wanted = "`0 1 ( < m )`, or `.` to end" if is_open else "a header such as `9 #name`"
            faults.add(quote.problem("this is not a line of a GQR network", f"Write {wanted}."))
    faults.raise_any()
    if not networks:
        raise source.error("holds no network", "Begin with a header such as `9 #name`.")
    if sum(max(0, size - 2 * len(lines)) for _, size, lines in networks) > limits.UNLINKED_NODES:
        cause = f"declares more than {limits.UNLINKED_NODES:,} nodes that no line mentions"
        raise source.error(cause, "Check its headers.")
    return [
        Model(
            f"{source.name}#{name or number}" if len(networks) > 1 else source.name,
            tuple(Thing(str(node)) for node in range(size)),
            tuple(statements),
        )
        for number, (name, size, statements) in enumerate(networks, 1)
    ]


def _relation(constraint: re.Match[str], size: int) -> Relation:
    a, b, named = int(constraint[1]), int(constraint[2]), set(constraint[3].lower().split())
    if max(a, b) >= size:
        cause = f"there is no node {max(a, b)}: the header's highest is {size - 1}"
        raise Unusable(cause, "Raise the number in the header.")
    if unknown := sorted(named - BITS.keys()):
        raise Unusable(f"unknown relation {unknown[0]!r}", f"Use {' '.join(BITS)}.")
    return Relation(str(a), sum(BITS[label] for label in named), str(b))
