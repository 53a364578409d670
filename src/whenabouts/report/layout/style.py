"""Colours and captions. The hues are Okabe and Ito's, which colour-blind readers can tell apart."""

import textwrap

from whenabouts.model.model import Model, Thing

BLUE, ORANGE, RED = "#0072b2", "#e69f00", "#c04a00"
INK, GREY, PALE = "#22272b", "#5f6870", "#dfe5ea"
OF_PART = {"": BLUE, "start": BLUE, "end": ORANGE}
OF_FAMILIES = {"event": "person", "instant": "other event", "start": "birth", "end": "death"}


def terms(model: Model) -> dict[str, str]:
    """What to call kinds of thing and their ends. Only a tree's statements concern people."""
    if any(statement.quote.about for statement in model.statements):
        return OF_FAMILIES
    return {term: term for term in OF_FAMILIES}


def caption(thing: Thing) -> str:
    """The words first and the id after them, so that shortening takes the id."""
    return f"{thing.label} ({thing.name})" if thing.label else thing.name


def wrapped(text: str) -> list[str]:
    """A node's label, on a few short lines."""
    return textwrap.wrap(shortened(text, 60), 20, max_lines=3, placeholder="…") or [""]


def shortened(text: str, most: int = 36) -> str:
    """On one line, and with nothing that XML or a terminal would refuse."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
