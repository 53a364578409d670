"""`whenabouts convert`."""

from functools import partial
from pathlib import Path

import click

from whenabouts.cli import options
from whenabouts.cli.terminal import complain, say, warn
from whenabouts.errors import InputError, Undecided


@click.command("convert")
@options.paths
@click.option(
    "--output",
    "-o",
    required=True,
    metavar="OUT",
    help="A file that ends in .when, .tml, .csp, .csv or .tsv; or a folder.",
)
@click.option(
    "--to",
    type=click.Choice(["when", "tml", "csp", "csv", "tsv"]),
    default="when",
    show_default=True,
    help="The format of the files, if OUT is a folder.",
)
@click.option("--closure", is_flag=True, help="Add every relation that follows.")
@click.option("--reduce", is_flag=True, help="Leave out the statements that follow from others.")
@options.force
@options.parallel
def command(
    paths: tuple[str, ...],
    output: str,
    to: str,
    closure: bool,
    reduce: bool,
    force: bool,
    common: options.Common,
) -> None:
    """Write a model in another format, closed or reduced."""
    from whenabouts.api.batch import Workers, spread
    from whenabouts.api.loading import files_in
    from whenabouts.api.outputs import Outputs
    from whenabouts.api.saving import Inconsistent, reshaped_file
    from whenabouts.report.json_lines import encoded
    from whenabouts.report.text.phrases import counted

    outputs = Outputs(paths, output, force, common.reading, "", f".{to}")
    suffix, highest = f".{to}" if outputs.is_folder else Path(output).suffix, 0
    files = list(files_in(paths))
    work = partial(reshaped_file, suffix, closure, reduce, common.timeout, common.reading)
    workers = Workers(1 if "-" in files else common.jobs)  # only this process has standard input
    for file, (warnings, models) in zip(files, spread(work, files, workers), strict=True):
        warn(warnings)
        result: dict[str, object] = {"source": file}
        try:
            if isinstance(models, Exception):
                raise models
            written = list(outputs.write(models))
        except (InputError, Undecided) as fault:
            complain(str(fault) if isinstance(fault, InputError) else f"{file}: {fault}")
            code = (
                3 if isinstance(fault, Undecided) else 1 if isinstance(fault, Inconsistent) else 2
            )
            result["status"] = ("inconsistent", "error", "undecided")[code - 1]
            highest = max(highest, code)
        else:
            size = sum(len(model.statements) for model in models)
            result |= {"written": list(map(str, written)), "statements": size}
            if not common.as_json:
                say(f"{file}: {counted(size, 'statement')}. {outputs.summary(written)}\n")
        if common.as_json:
            say(encoded(result))
    click.get_current_context().exit(highest)
