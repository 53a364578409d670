"""The peer: anaforatools' plain closure of each TimeML document in a folder."""

import sys
from pathlib import Path
from xml.etree import ElementTree

from anafora.evaluate import TemporalClosureScores

EQUAL = {"IDENTITY", "DURING", "DURING_INV"}


def links(path: Path) -> set:
    found = set()
    for link in ElementTree.parse(path).iter("TLINK"):
        a = link.get("eventInstanceID") or link.get("timeID")
        b = link.get("relatedToEventInstance") or link.get("relatedToTime")
        label = "SIMULTANEOUS" if link.get("relType") in EQUAL else link.get("relType")
        found.add(((a, b), "TLINK", ("Type", label)))
    return found


def closure(stated: set) -> set:
    return TemporalClosureScores()._closure(stated)


if __name__ == "__main__":
    print(sum(len(closure(links(path))) for path in Path(sys.argv[1]).glob("*.tml")))
