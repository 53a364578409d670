"""The written form of a string of boxes: `| |a|a, b|@fire, b|b| |`, where `@` marks an instant."""

import json
import re
import unicodedata
from collections.abc import Container, Iterable

from whenabouts.errors import Unusable

Box = frozenset[str]

_BARE = r'[^\s,|"@]+'
_ENTRY = re.compile(rf'\s*(?:(@?)({_BARE}|"(?:[^"\\]|\\.)+")\s*)?([,|]?)')
_REMEDY = 'Write boxes between bars and names between commas: | |a|a, b|b, "Iron Age"| |'


def name_text(name: str, is_instant: bool) -> str:
    bare = re.fullmatch(_BARE, name) and name.isprintable()
    return "@" * is_instant + (name if bare else json.dumps(name, ensure_ascii=False))


def box_text(box: Iterable[str], instants: Container[str] = ()) -> str:
    """One box with its closing bar."""
    return (", ".join([name_text(name, name in instants) for name in sorted(box)]) or " ") + "|"


def read_boxes(text: str) -> tuple[tuple[Box, ...], Box]:
    """The boxes, and the names marked as instants."""
    text = unicodedata.normalize("NFC", text).strip()
    if not text.startswith("|"):
        raise _malformed("does not start with a bar")
    boxes: list[Box] = []
    box: list[str] = []
    marks: dict[str, str] = {}
    place = 1
    while place < len(text) and (entry := _ENTRY.match(text, place)):
        (mark, name, separator), place = entry.groups(), entry.end()
        if not separator:
            if place == len(text):
                break
            raise _malformed(f"has an unexpected {text[place]} at character {place + 1}")
        if name:
            name = _unquoted(name)
            if name in box:
                raise _malformed(f"has {name} twice in one box")
            if marks.setdefault(name, mark) != mark:
                raise _malformed(f"marks {name} as an instant in one box and not in another")
            box.append(name)
        elif box or separator == ",":
            raise _malformed(f"lacks a name at character {place}")
        if separator == "|":
            boxes.append(frozenset(box))
            box = []
    if not text.endswith("|"):
        raise _malformed("does not end with a bar")
    return tuple(boxes), frozenset(name for name, mark in marks.items() if mark)


def read_names(text: str) -> list[str]:
    """Names between commas, in quotes if they hold a comma."""
    found = re.findall(r'"(?:[^"\\]|\\.)+"|[^\s,][^,]*', unicodedata.normalize("NFC", text))
    if not found:
        raise Unusable("no names are given", "Write them between commas: a,b,c")
    return [_unquoted(name.strip()) for name in found]


def _unquoted(name: str) -> str:
    try:
        return json.loads(name, strict=False) if name.startswith('"') else name
    except ValueError:
        raise _malformed(f"has a stray backslash in {name}") from None


def _malformed(fault: str) -> Unusable:
    return Unusable(f"the timeline {fault}", _REMEDY)
