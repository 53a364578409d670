"""One line at a time. Lark sees each shape of line once; later ones reuse its plan."""

from dataclasses import replace
from typing import Any, NamedTuple

from whenabouts import limits
from whenabouts.errors import InputError, Problem, Unusable
from whenabouts.formats.roster import Roster
from whenabouts.formats.when import syntax
from whenabouts.formats.when.build_lines import LineBuilder
from whenabouts.formats.when.build_quantities import Plan
from whenabouts.formats.when.complaints import complaint
from whenabouts.formats.when.words import Typed, columns, readings, split
from whenabouts.model.statements import Question


class _Planned(NamedTuple):
    build: Plan
    is_question: bool


class LineReader:
    def __init__(self, roster: Roster) -> None:
        self.roster = roster
        self.builder = LineBuilder(roster)
        self.plans: dict[syntax.Shape, _Planned] = {}

    def read(self, line: str, file: str, number: int) -> Any:
        """What the line says: a statement, a question, a setting or nothing.

        Where that depends on later lines, the answer is the line's quote: read it again then.
        """
        if len(line) > limits.LINE_CHARACTERS:
            cause = f"the line is longer than {limits.LINE_CHARACTERS:,} characters"
            raise InputError(Problem(cause, "Write one statement a line.", file, number))
        words = split(text := line.strip())
        comment = words.pop() if words and words[-1].startswith(("#", "```")) else ""
        if not words:
            return None
        roster, builder = self.roster, self.builder
        quote = roster.quote = Typed(file, number, text, None, comment and comment[1:].strip())
        try:
            shape = tuple(map(readings, words))
            build, is_question = self.plans.get(shape) or self._plan(shape)
            if is_question:
                return _worded(build(words), comment) if roster.closed else quote
            builder.provisional = False
            said = build(words)
        except Unusable as fault:
            raise InputError(quote.problem(fault.cause, fault.remedy)) from None
        except syntax.Stuck as stuck:
            starts = columns(text.removesuffix(comment).rstrip())
            column = starts[stuck.index] + len(line) - len(line.lstrip())
            raise InputError(
                Problem(*complaint(words, stuck), file, number, column, line)
            ) from None
        return quote if builder.provisional else said

    def _plan(self, shape: syntax.Shape) -> _Planned:
        tree = syntax.tree_of(shape)
        planned = _Planned(self.builder.plan(tree), tree.data in ("ask", "require"))
        self.plans[shape] = planned
        return planned


def _worded(question: Question, comment: str) -> Question:
    text = question.quote.text.removesuffix(comment)
    words = split(text)
    doubted = question.required is not None and ":" in words
    return replace(
        question, text=text[columns(text)[words.index(":") + 1 if doubted else 1] - 1 :].strip()
    )
