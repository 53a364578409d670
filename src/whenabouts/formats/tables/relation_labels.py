"""What the relations in a table mean, going by all the labels that it uses."""

import re
from collections.abc import Mapping, Set

from whenabouts.formats import labels
from whenabouts.model.relations import MASKS

_ALLEN = {labels.normalised(name): mask for name, mask in MASKS.items()}
_SYMBOLS = {"<": MASKS["before"], "=": MASKS["equals"], ">": MASKS["after"]}
_EVERYDAY = {"EQUAL": MASKS["equals"], "PRECEDES": MASKS["before"], "FOLLOWS": MASKS["after"]}
_WORDS = labels.TIMEML | _EVERYDAY | _ALLEN
_CHANCE = re.compile(r"^(?:P|PROB|PROBABILITY|SCORE)_|_(?:P|PROB|PROBABILITY|SCORE)$")


def scheme_for(used: Set[str]) -> Mapping[str, int]:
    """The schemes share words: MATRES's BEFORE compares starts, and TimeML's DURING is equals."""
    if {"EQUAL", "VAGUE"} <= used <= labels.MATRES.keys():
        return labels.MATRES
    if used <= labels.DENSE.keys() and used & {"I", "II", "V"}:
        return labels.DENSE
    return _SYMBOLS | _WORDS | (labels.TIMEML if "IS_INCLUDED" in used else {})


def label_in_header(header: str) -> str | None:
    """`before`, `p_before`, `P(before)` and `before prob` all hold the chance of BEFORE."""
    label = _CHANCE.sub("", "_".join(re.findall(r"[^\W_]+", header.upper())))
    return label if label in _WORDS else None


def labels_in(cell: str) -> list[str]:
    """`before or meets`, `before, meets`, `before|meets`."""
    cell = re.sub(
        r"(?i)^(?:is|was|happen(?:s|ed)|occur(?:s|red)|comes|came) (?!included)", "", cell
    )
    if labels.normalised(cell) in _WORDS:
        return [labels.normalised(cell)]
    parts = re.split(r"(?i)\sor\s|[,;|/]", cell.strip("{}()"))
    return [labels.normalised(part) for part in parts]
