"""TimeML: a document's own markup with links taken out and put in, or a bare one for any model."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count, filterfalse

from lxml import etree

from whenabouts.errors import InputError, Problem
from whenabouts.formats import labels, timeml
from whenabouts.formats.source import Source
from whenabouts.formats.timeml import Element
from whenabouts.formats.writers.links import REMEDY, links_of
from whenabouts.model.conditions import Relation
from whenabouts.model.model import Model, Thing

REL_TYPES = {mask: label for label, mask in reversed(labels.TIMEML.items())}
_LINK = re.compile(rb"^[ \t]*<TLINK\b[^<>]*/>[ \t]*\r?\n|<TLINK\b[^<>]*/>", re.MULTILINE)


def timeml_bytes(model: Model, original: Source | None) -> bytes:
    """`original` is the TimeML file that the model came from, if any."""
    source = original or Source("", b"<TimeML>\n<TEXT>\n</TEXT>\n</TimeML>")
    root, (before,) = timeml.parse_xml(source), timeml.read(source)
    wanted, stays = Counter(model.statements), []
    for statement in before.statements:
        stays.append(wanted[statement] > 0)
        wanted[statement] -= 1
    added = [statement for statement in model.statements if wanted[statement] > 0]
    links = links_of(model, added, "TimeML", REL_TYPES.__contains__)
    known = {thing.name for thing in before.things}
    things = [thing for thing in model.things if thing.name not in known]
    if not links and not things and (cut := _cut(source.data, stays)):
        return cut
    for element, is_kept in zip(list(root.iter("{*}TLINK")), stays, strict=True):
        if not is_kept:
            _remove(element)
    taken = {value for element in root.iter("{*}*") for value in element.values()}
    taken |= {thing.name for thing in things}
    eids, lids = (filterfalse(taken.__contains__, map(f.format, count(1))) for f in ("e{}", "l{}"))
    try:
        for thing in things:
            _declare(root, thing, next(eids))
    except ValueError:
        cause = f"XML cannot hold a character in {thing.title!r} or its attributes"
        raise InputError(Problem(cause, REMEDY, model.source)) from None
    _link(root, links, lids)
    return etree.tostring(root.getroottree(), xml_declaration=True, encoding="UTF-8") + b"\n"


def _cut(data: bytes, stays: list[bool]) -> bytes | None:
    """Byte for byte the same but for the links that go, if all are plain enough to find so."""
    if b"<!" in data or len(_LINK.findall(data)) != len(stays):  # one may hide in a comment
        return None
    verdicts = iter(stays)
    return _LINK.sub(lambda link: link[0] * next(verdicts), data)


def _link(root: Element, links: list[Relation], lids: Iterator[str]) -> None:
    kinds = {mark.get("tid"): 1 for mark in root.iter("{*}TIMEX3")}  # places in `LINK_ENDS`
    if root.find(".//{*}MAKEINSTANCE") is None:
        kinds |= {mark.get("eid"): 2 for mark in root.iter("{*}EVENT")}
    for link, lid in zip(links, lids, strict=False):
        ends = zip(timeml.LINK_ENDS, (link.a, link.b), strict=True)
        attributes = {keys[kinds.get(name, 0)]: name for keys, name in ends}
        _append(root, "TLINK", {"lid": lid, "relType": REL_TYPES[link.mask], **attributes})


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
