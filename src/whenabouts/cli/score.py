"""`whenabouts score`."""

import click

from whenabouts.cli import options
from whenabouts.cli.terminal import complain, say


@click.command("score")
@click.argument("gold")
@click.argument("system")
@options.common
def command(gold: str, system: str, common: options.Common) -> None:
    """Give TempEval-3's temporal awareness, for two files or two folders."""
    from whenabouts.api.scoring import score
    from whenabouts.report.score import score_json, score_text

    result = score(gold, system, timeout=common.timeout, reading=common.reading)
    for problem in result.problems:
        complain(str(problem))
    for source in result.only_gold:
        complain(f"warning: {source} has no system document, so its links count as missed.")
    for source in result.only_system:
        complain(f"warning: {source} has no gold document, so it is not scored.")
    say(score_json(result) if common.as_json else score_text(result))
    click.get_current_context().exit(2 if result.problems else 0)
