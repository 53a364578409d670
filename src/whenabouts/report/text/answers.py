"""Answers to questions and requirements, and what became of doubted statements."""

from whenabouts.answers.answer import Answer
from whenabouts.answers.solution import Solution
from whenabouts.model.axis import Axis
from whenabouts.report.text.phrases import and_more, chance, columns, percent, place, quoted

DOUBTED_SHOWN = 20


def answer_lines(solution: Solution) -> list[str]:
    answers = solution.answers
    rows = columns([(a.question.text, answer_text(a, solution.axis)) for a in answers])
    lines = ["Answers"] if answers else []
    for answer, row in zip(answers, rows, strict=True):
        lines += [row, f"    {answer.note}"] if answer.note else [row]
        for reason in answer.why:
            because = "because:" if reason.quotes else "whatever is stated."
            lines.append(
                f"    {reason.conclusion.capitalize()[0]}{reason.conclusion[1:]}, {because}"
            )
            lines += quoted(reason.quotes, solution.source, indent=6)
    return lines


def answer_text(answer: Answer, axis: Axis | None) -> str:
    if answer.trend is not None:
        return f"density {answer.trend}, hazard {answer.hazard}" if answer.hazard else answer.trend
    if answer.summary is not None:
        from whenabouts.report.text.times import summary_text

        return summary_text(answer.summary, axis or Axis())
    if answer.p is None:
        return "no probability: nothing pins it down"
    text = chance(answer.p, answer.error)
    if (margin := answer.margin) is None or (required := answer.question.required) is None:
        return text
    outcome = "holds" if margin >= 0 else "FAILS"
    return f"{text}; the required {percent(required)} {outcome} by {abs(100.0 * margin):.3g} points"


def doubted_lines(solution: Solution) -> list[str]:
    if not solution.doubted:
        return []
    fallen = sorted(solution.doubted, key=lambda d: 0 if d.p is None else d.p - d.stated)
    rows = [
        (
            f"{percent(doubted.stated)} → {'open' if doubted.p is None else percent(doubted.p)}",
            place(doubted.quote, solution.source),
            doubted.quote.text,
        )
        for doubted in fallen[:DOUBTED_SHOWN]
    ]
    heading = "Doubted statements, as stated and given the rest (most weakened first)"
    return [heading, *columns(rows), *and_more(len(fallen), DOUBTED_SHOWN, "statement")]
