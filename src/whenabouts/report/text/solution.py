"""A whole solution for a terminal: the verdict, then what matters most."""

import textwrap
from collections.abc import Iterator

from whenabouts.answers.solution import Solution
from whenabouts.report.text import answers, verdict

WIDTH = 100


def solution_text(solution: Solution, brief: bool = False) -> str:
    """`brief` suits one document of many: it leaves out the tables."""
    headline = verdict.headline(solution)
    if brief and solution.relations:
        from whenabouts.report.text.relations import tally

        headline += f"; {tally(solution.relations)}"
    sections = [[headline], *_findings(solution), *(() if brief else _tables(solution))]
    if not brief or (solution.status != "consistent" and not solution.conflicts):
        sections.append(_method(solution))
    return ("\n" if brief else "\n\n").join("\n".join(lines) for lines in sections if lines) + "\n"


def _findings(solution: Solution) -> Iterator[list[str]]:
    yield verdict.conflict_lines(solution)
    if solution.repair:
        from whenabouts.report.text import repair

        yield repair.lines(solution)
    yield answers.answer_lines(solution)
    if solution.agreement:
        from whenabouts.report.text import agreement

        yield agreement.lines(solution)
    if solution.timelines or solution.listed:
        from whenabouts.report.text import timelines

        yield timelines.lines(solution)


def _tables(solution: Solution) -> Iterator[list[str]]:
    yield answers.doubted_lines(solution)
    if solution.times or solution.relations:
        from whenabouts.report.text import sketch

        yield sketch.lines(solution)
    if solution.times:
        from whenabouts.report.text import times

        yield times.lines(solution)
    if solution.relations:
        from whenabouts.report.text import relations

        yield relations.lines(solution.relations, solution.model)


def _method(solution: Solution) -> list[str]:
    method = solution.method
    if solution.error:
        method += f" The largest standard error is {solution.error:.2g} (seed {solution.seed})."
    paragraphs = (*solution.notes, method.strip())
    return [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, WIDTH)]
