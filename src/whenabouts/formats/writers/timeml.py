"""TimeML: a document's own markup with links taken out and put in, or a bare one for any model."""

import re
from collections import Counter
from itertools import count

from lxml import etree

from whenabouts.errors import InputError, Problem
from whenabouts.formats import labels, timeml
from whenabouts.formats.source import Source
from whenabouts.formats.timeml import Element
from whenabouts.formats.writers.links import REMEDY, links_of
from whenabouts.model.model import Model, Thing

REL_TYPES = {mask: label for label, mask in reversed(labels.TIMEML.items())}


def timeml_bytes(model: Model, original: Source | None) -> bytes:
    """`original` is the TimeML file that the model came from, if any."""
    wanted = Counter(model.statements)
    known: set[str] = set()
    if original is None:
        root = etree.fromstring("<TimeML>\n<TEXT>\n</TEXT>\n</TimeML>")
    else:
        root, (before,) = timeml.parse_xml(original), timeml.read(original)
        known = {thing.name for thing in before.things}
        for element, statement in zip(list(root.iter("{*}TLINK")), before.statements, strict=True):
            wanted[statement] -= 1
            if wanted[statement] < 0:
                _remove(element)
    added = [s for s in model.statements if wanted[s] > 0]
    links = links_of(model, added, "TimeML", REL_TYPES.__contains__)
    taken = {value for element in root.iter("{*}*") for value in element.values()}
    numbers = (n for n in count(1) if not {f"l{n}", f"e{n}"} & taken)
    try:
        for thing in model.things:
            if thing.name not in known:
                taken.add(thing.name)
                _declare(root, thing, f"e{next(numbers)}")
    except ValueError:
        cause = f"XML cannot hold a character in {thing.title!r} or its attributes"
        raise InputError(Problem(cause, REMEDY, model.source)) from None
    places = {mark.get("tid"): 1 for mark in root.iter("{*}TIMEX3")}
    if root.find(".//{*}MAKEINSTANCE") is None:
        places |= {mark.get("eid"): 2 for mark in root.iter("{*}EVENT")}
    for link, number in zip(links, numbers, strict=False):
        ends = zip(timeml.LINK_ENDS, (link.a, link.b), strict=True)
        attributes = {keys[places.get(name, 0)]: name for keys, name in ends}
        _append(root, "TLINK", {"lid": f"l{number}", "relType": REL_TYPES[link.mask], **attributes})
    tree = root.getroottree()
    return etree.tostring(tree, xml_declaration=True, encoding="UTF-8") + b"\n"


def _declare(root: Element, thing: Thing, eid: str) -> None:
    """The name is the instance's id, so that it reads back the same."""
    text = root.find(".//{*}TEXT")
    text, given = root if text is None else text, dict(thing.attributes)

    def pick(keys: str) -> dict[str, str]:
        return {key: given[key] for key in keys.split() if key in given}

    if re.fullmatch(r"t\d+", thing.name):
        attributes = {"tid": thing.name, "type": "DATE", "value": "XXXX"}
        mark = _append(text, "TIMEX3", attributes | pick("type value functionInDocument"))
    else:
        mark = _append(text, "EVENT", {"eid": eid, "class": "OCCURRENCE"} | pick("class"))
        attributes = {"eventID": eid, "eiid": thing.name}
        _append(root, "MAKEINSTANCE", attributes | pick("tense aspect polarity pos modality"))
    mark.text = thing.label or None


def _append(parent: Element, tag: str, attributes: dict[str, str]) -> Element:
    element = etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), attributes)
    element.tail = "\n"
    return element


def _remove(element: Element) -> None:
    """Take an element out with its line, but keep any text that follows it."""
    parent, previous = element.getparent(), element.getprevious()
    assert parent is not None
    before, after = (parent.text if previous is None else previous.tail) or "", element.tail or ""
    joined = re.sub(r"\n[ \t]*\Z", "", before) + after if after.startswith("\n") else before + after
    if previous is None:
        parent.text = joined
    else:
        previous.tail = joined
    parent.remove(element)
