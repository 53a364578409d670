"""A learned prior as JSON, with one effect a line."""

import json
import re
from typing import Any

from whenabouts.errors import Unusable
from whenabouts.formats.source import Source
from whenabouts.model.fitted import Effect, Fitted, Narration, Slope
from whenabouts.model.traits import plain

FORMAT, VERSION = "whenabouts prior", 1
KEYS = {"format", "version", "p", "q", "narration", "numbers", "values"}
LARGEST = 1e100
REMEDY = "Mend it, or write it again with whenabouts fit."


def prior_json(prior: Fitted) -> str:
    fields = {
        "format": FORMAT,
        "version": VERSION,
        "p": prior.p,
        "q": prior.q,
        "narration": prior.narration and prior.narration._asdict(),
        "numbers": {name: slope._asdict() for name, slope in prior.numbers.items()},
        "values": prior.values,
    }
    text = json.dumps({k: v for k, v in fields.items() if v}, indent=1, ensure_ascii=False)
    return re.sub(r"\[\n +([-\d.e]+),\n +([-\d.e]+)\n +\]", r"[\1, \2]", text) + "\n"


def read_fitted(source: Source) -> Fitted:
    try:
        fields = json.loads(source.text)
    except json.JSONDecodeError as fault:
        raise source.error(f"is a damaged prior: {fault.msg}", REMEDY, fault.lineno) from None
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise source.error("is not a prior", "Give a file that whenabouts fit wrote.")
    try:
        if (version := _number(fields.get("version"), "the version")) > VERSION:
            cause = f"is a prior of version {version:g}, but only {VERSION} can be read"
            raise source.error(cause, "Upgrade whenabouts, or fit the prior again.")
        return _fitted(fields)
    except Unusable as fault:
        raise source.error(f"is a damaged prior: {fault.cause}", REMEDY) from None


def _fitted(fields: dict[str, Any]) -> Fitted:
    if unknown := sorted(fields.keys() - KEYS):
        raise Unusable(f"{unknown[0]!r} is not one of its keys")
    p, q = (_number(fields.get(name), name) for name in "pq")
    if not (0 < p <= 1 and 0 < q <= 1):
        raise Unusable("p and q must be above 0 and at most 1")
    values = {
        name: {value: _effect(pair, f"{name} {value!r}") for value, pair in _named(listed, name)}
        for name, listed in _named(fields.get("values", {}), "values")
    }
    numbers = {
        name: Slope(
            *(_number(dict(_named(s, name)).get(k), f"{name}'s {k}") for k in Slope._fields)
        )
        for name, s in _named(fields.get("numbers", {}), "numbers")
    }
    narration = _narration(fields["narration"]) if "narration" in fields else None
    return Fitted(p, q, values, numbers, narration)


def _narration(given: Any) -> Narration:
    fields = dict(_named(given, "narration"))
    words = fields.get("parts_of_speech")
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise Unusable("parts_of_speech is not a list of words")
    return Narration(_number(fields.get("lead"), "the lead"), tuple(map(plain, words)))


def _effect(given: Any, name: str) -> Effect:
    if not isinstance(given, list) or len(given) != 2:
        raise Unusable(f"the effect of {name} is not two numbers")
    return Effect(*(_number(number, f"an effect of {name}") for number in given))


def _named(given: Any, name: str) -> list[tuple[str, Any]]:
    if not isinstance(given, dict):
        raise Unusable(f"{name} is not an object")
    return [(plain(key), value) for key, value in given.items()]


def _number(given: Any, name: str) -> float:
    if type(given) not in (int, float) or not abs(given) < LARGEST:
        raise Unusable(f"{name} is missing or is not a number")
    return float(given)
