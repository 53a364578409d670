"""Options that several commands share."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from whenabouts.formats.source import ReadOptions


@dataclass(frozen=True, slots=True)
class Common:
    """What every command on documents takes."""

    as_json: bool
    seed: int
    jobs: int
    timeout: float | None
    scheduler: str | None
    resume: str | None
    format: str | None
    columns: Mapping[str, str]
    rules: Mapping[str, str]
    dates: bool

    @property
    def reading(self) -> "ReadOptions":
        from whenabouts.formats.source import ReadOptions

        return ReadOptions(self.format, self.columns, self.rules, self.dates)


def _assignments(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if wrong := [text for text in given if "=" not in text]:
        raise click.BadParameter(f"{wrong[0]!r} has no '='.")
    parts = (text.partition("=") for text in given)
    return {name.strip().lower(): value.strip() for name, _, value in parts}


paths = click.argument("paths", nargs=-1, required=True, metavar="PATH...")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
error = click.option(
    "--error",
    type=click.FloatRange(0.0001, 0.5),
    default=0.0025,
    show_default=True,
    help="The largest standard error of a sampled probability.",
)
alpha = click.option(
    "--alpha",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.01,
    show_default=True,
    help="The level at which measurements are said to disagree.",
)
prior = click.option(
    "--prior", metavar="PRIOR", help='Such as "birth-death(0.5, 0.5)", or a file that fit wrote.'
)
repair = click.option(
    "--repair", is_flag=True, help="If statements conflict, answer without the cheapest to drop."
)
why = click.option("--why", is_flag=True, help="Show the statements that force each answer.")
force = click.option("--force", is_flag=True, help="Let the output replace an input.")
column = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=HEADER",
    callback=_assignments,
    help="Say which column of a table plays a role.",
)

_COMMON = (
    as_json,
    click.option("--seed", type=click.IntRange(0), default=0, help="Of sampling; 0 by default."),
    click.option("--jobs", "-j", default=1, help="Processes to use; 0 is one for each core."),
    click.option(
        "--timeout",
        type=click.FloatRange(0, min_open=True),
        metavar="SECONDS",
        help="Give up on a document after this long.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run the documents on a Dask cluster."),
    click.option(
        "--resume",
        type=click.Path(file_okay=False),
        help="Keep finished documents in this folder, and do not redo those found there.",
    ),
    click.option("--format", metavar="KIND", help="Read as this format, such as when, tml or csv."),
    column,
    click.option(
        "--rule",
        "rules",
        multiple=True,
        metavar="NAME=VALUE",
        callback=_assignments,
        help="Change a family tree's plausibility rule.",
    ),
    click.option("--dates", is_flag=True, help="Add the order that TIMEX3 values imply."),
)


def common(command: Callable[..., None]) -> Callable[..., None]:
    """Add the common options, and pass them to the command as one argument, `common`."""

    @functools.wraps(command)
    def gathered(**given: Any) -> None:
        shared = Common(**{field.name: given.pop(field.name) for field in fields(Common)})
        command(common=shared, **given)

    return functools.reduce(lambda wrapped, option: option(wrapped), _COMMON[::-1], gathered)
