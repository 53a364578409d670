"""What a learned prior may know of a thing: its attributes and, in a text, where it stands."""

import functools
import math
import re
import unicodedata
from collections.abc import Iterator

from whenabouts.model.model import Model

Traits = dict[str, str]

ABSENT = ""  # the value of an attribute that other things in the document have
ACTIVITY, PART_OF_SPEECH = "activity", "pos"
COMBINED = (("tense", "aspect"), ("tense", "class"))
LAST_PLACE = 6  # later marks in a sentence count as this one

_SENTENCE_END = re.compile(r"""[.!?]["')]*\s*\n|[.!?]["']*\s+["A-Z]""")
_LAST_WORD = re.compile(r"([\w']+|[^\w\s])\s*\Z")


def traits_of(model: Model) -> list[Traits]:
    """For each thing, in order. Names and values ignore letter case."""
    settings = dict(_settings(model))
    found = []
    for place, thing in enumerate(model.things):
        traits = {plain(name): plain(value) for name, value in thing.attributes}
        for names in COMBINED:
            if all(name in traits for name in names):
                traits[" and ".join(names)] = ", ".join(traits[name] for name in names)
        if thing.name in settings:
            traits |= settings[thing.name] | {"position in text": str(place / len(model.things))}
        found.append(traits)
    blank = dict.fromkeys((name for traits in found for name in traits), ABSENT)
    return [blank | traits for traits in found]


@functools.lru_cache(maxsize=4096)
def plain(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split())).casefold()


def number_in(value: str) -> float | None:
    try:
        return number if math.isfinite(number := float(value)) else None
    except ValueError:
        return None


def _settings(model: Model) -> Iterator[tuple[str, Traits]]:
    before, place = "", 1
    for passage in model.passages:
        for name in passage.names:
            last = _LAST_WORD.search(before)
            words = {"word": plain(passage.text), "word before": plain(last[1]) if last else ABSENT}
            yield name, words | {"place in sentence": str(min(place, LAST_PLACE))}
        if passage.names:
            place += 1
        elif _SENTENCE_END.search(passage.text):
            place = 1
        before = (before + passage.text)[-40:]
