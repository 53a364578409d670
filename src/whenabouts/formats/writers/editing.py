"""A text file with the lines of some statements taken out, and everything else as it was."""

import codecs
import io
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from whenabouts.errors import InputError
from whenabouts.formats import reading
from whenabouts.formats.source import Source
from whenabouts.model.claims import Measured
from whenabouts.model.model import Model
from whenabouts.model.statements import Statement


def edited(source: Source, models: Sequence[Model], target: Path, remark: str) -> bytes | None:
    """The source as it must be to hold these models at `target`; None if no edit of lines does.

    In the language, a line stays as a comment behind the `remark`, if there is one.
    """
    is_language = reading.format_of(source) == "when"
    before = Counter(s for model in reading.read(source) for s in model.statements)
    after = [s for model in models for s in model.statements]
    gone, added = before - Counter(after), [s for s in after if s not in before]
    moved = target.parent.resolve() != Path(source.name).parent.resolve()
    if (added and not is_language) or (moved and any(map(_names_a_file, after))):
        return None
    numbers = {s.quote.line for s in gone if s.quote.file == source.name}
    text = "".join(
        line if number not in numbers else f"# {remark}: {line}" * bool(is_language and remark)
        for number, line in enumerate(io.StringIO(source.text, newline=""), 1)
    )
    mark = codecs.BOM_UTF8 if source.data.startswith(codecs.BOM_UTF8) else b""
    wanted = [_meaning(model, set(added)) for model in models]
    for attempt in (text, text + _declarations(models[0], list(gone)))[: 1 + is_language]:
        with suppress(InputError):
            found = reading.read(Source(str(target), attempt.encode(), target, source.options))
            if [_meaning(model, set()) for model in found] == wanted:
                return mark + (attempt + _printed(Model(statements=tuple(added)), target)).encode()
    return None


def _names_a_file(statement: Statement) -> bool:
    claim = statement.claim
    return isinstance(claim, Measured) and any(isinstance(a, str) for a in claim.arguments)


def _meaning(model: Model, apart: set[Statement]) -> object:
    return (
        {(thing.name, thing.kind) for thing in model.things},
        [(s.claim, s.belief) for s in model.statements if s not in apart],
        [(question.subject, question.required) for question in model.questions],
        (model.prior, model.unit, model.circa, model.zone),
    )


def _declarations(model: Model, gone: list[Statement]) -> str:
    """For the things that only the lost lines may have brought in."""
    lost = "\n".join(statement.quote.text for statement in gone)
    return _printed(Model(things=tuple(t for t in model.things if t.name in lost)), Path())


def _printed(addition: Model, target: Path) -> str:
    if not (addition.things or addition.statements):
        return ""
    from whenabouts.formats.when.printer import to_text

    return "\n" + to_text(addition, target.parent)
