"""A document's output followed by all of its timelines, in pieces of a bounded size."""

import functools
import json
from collections.abc import Callable, Iterable, Iterator

from whenabouts.answers.timelines import Listed
from whenabouts.engines.timelines.streaming import Bundle
from whenabouts.report.json_lines import encoded, listed_json
from whenabouts.report.text.timelines import around

Found = Iterable[tuple[Bundle, Listed]]

PIECE_CHARACTERS = 2**16


def text_stream(head: str, found: Found, source: str) -> Iterator[str]:
    yield head.rstrip("\n")
    yield from _pieces(found, lambda listed: around(listed, source), "\n", str)
    yield "\n"


def json_stream(head: bytes, found: Found, source: str) -> Iterator[bytes]:
    """It is still one object on one line."""

    def frame(listed: Listed) -> tuple[str, str]:
        rest = {k: v for k, v in listed_json(listed, source).items() if k != "timeline"}
        return '{"timeline":"', '",' + encoded(rest).decode()[1:-1]

    def escaped(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)[1:-1] if '"' in text or "\\" in text else text

    yield head[:-2] + b',"listed":['
    for place, piece in enumerate(_pieces(found, frame, ",", escaped)):
        yield piece[place == 0 :].encode(errors="backslashreplace")
    yield b"]}\n"


def _pieces(
    found: Found,
    frame: Callable[[Listed], tuple[str, str]],
    lead: str,
    escaped: Callable[[str], str],
) -> Iterator[str]:
    """Each timeline in its frame, with `lead` before it."""
    framed = functools.lru_cache(1024)(frame)
    parts, size = [], 0
    for (beginning, endings, _), like in found:
        before, after = framed(like)
        before = lead + before + escaped(beginning)
        if (joined := "".join(endings)) != escaped(joined):
            endings = list(map(escaped, endings))
        parts.append(before + (after + before).join(endings) + after)
        if (size := size + len(parts[-1])) > PIECE_CHARACTERS:
            yield "".join(parts)
            parts, size = [], 0
    yield "".join(parts)
