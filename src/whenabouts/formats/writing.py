"""Output files: written whole or not at all, and never over an input unasked."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from whenabouts.errors import InputError, Problem

PathLike = str | os.PathLike[str]


def refuse_to_overwrite(output: PathLike, inputs: Iterable[PathLike]) -> None:
    target = Path(output)
    if target.exists() and any(Path(path).exists() and target.samefile(path) for path in inputs):
        remedy = "Name another output, or pass --force to replace it."
        raise InputError(Problem("is also an input", remedy, str(output)))


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A scratch path with the same suffix, which takes the place of `path` if all goes well."""
    given = Path(path)
    target = given.resolve()
    scratch = target.with_name(f".{target.stem}.{os.getpid()}.partial{target.suffix}")
    try:
        if given.is_char_device() or given.is_fifo():  # such as /dev/stdout: not to be replaced
            yield given
            return
        try:
            yield scratch
            if target.is_file():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as fault:
        remedy = "Check that its folder exists, may be written to and has room."
        cause = f"cannot be written: {fault.strerror or fault}"
        raise InputError(Problem(cause, remedy, str(path))) from None


def write_file(path: PathLike, content: str | bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)
