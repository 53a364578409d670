"""Answers in a notebook: the page's own parts, with no script, and styles that stay inside."""

from whenabouts.answers.answer import Answer
from whenabouts.answers.chronicles import Chronicles
from whenabouts.answers.paths import Paths
from whenabouts.answers.relations import RelationTable
from whenabouts.answers.score import Score
from whenabouts.answers.solution import Solution
from whenabouts.model.axis import Axis
from whenabouts.model.model import Model, Thing
from whenabouts.report.page.document import Document
from whenabouts.report.page.rendering import asset, templates
from whenabouts.report.score import score_text
from whenabouts.report.text import chronicles, paths, relations, trends

MOST_ROWS = 60


def notebook_html(shown: object) -> str:
    context: dict[str, object]
    if isinstance(shown, Solution):
        context = {"d": Document(shown, shown.source, most_things=MOST_ROWS)}
    elif isinstance(shown, Answer):
        context = {"answer": shown, "axis": shown.axis or Axis()}
    else:
        context = {"text": _text(shown)}
    return templates().get_template("notebook.html").render(context, css=asset("parts.css"))


def _text(shown: object) -> str:
    """What has no picture reads as it does in a terminal."""
    match shown:
        case RelationTable():
            return "\n".join(relations.lines(shown, Model(things=tuple(map(Thing, shown.names)))))
        case Score():
            return score_text(shown)
        case Paths():
            return paths.paths_text(shown)
        case Chronicles():
            return "\n".join(chronicles.chronicle_lines(shown, MOST_ROWS))
    return "\n".join(trends.trend_lines(shown))
