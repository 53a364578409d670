"""`whenabouts check`."""

from functools import partial

import click

from whenabouts.cli import options


@click.command("check")
@options.paths
@click.option("--why", is_flag=True, help="Search for minimal conflicts however hard that is.")
@options.alpha
@options.common
def command(paths: tuple[str, ...], why: bool, alpha: float, common: options.Common) -> None:
    """Give the verdict and the conflicts only, fast."""
    from whenabouts.api.solving import check
    from whenabouts.cli.running import run

    run(paths, partial(check, why=why, alpha=alpha, timeout=common.timeout), common)
