"""The verdict, and the conflicts under the statement most to blame."""

from whenabouts.answers.solution import Solution
from whenabouts.answers.verdict import by_culprit
from whenabouts.report.text.phrases import and_more, counted, place, quoted

CULPRITS_SHOWN = 25
CONFLICTS_SHOWN = 3  # for each culprit


def headline(solution: Solution) -> str:
    model = solution.model
    kinds = [thing.kind for thing in model.things]
    sizes = [counted(kinds.count(kind), kind) for kind in ("event", "instant") if kind in kinds]
    sizes.append(counted(len(model.statements), "statement"))
    verdict: str = solution.status
    if solution.conflicts:
        verdict += f", with {counted(len(solution.conflicts), 'conflict')}"
    elif solution.repair and solution.repair.dropped:
        verdict += f" after dropping {counted(len(solution.repair.dropped), 'statement')}"
    elif verdict == "implausible":
        verdict += ": the measurements disagree"
    return f"{solution.source}: {verdict} ({', '.join(sizes)})"


def conflict_lines(solution: Solution) -> list[str]:
    source, lines = solution.source, []
    groups = by_culprit(solution.conflicts)
    # Each person's records are a separate thing to mend, so all are shown.
    shown = [g for rank, g in enumerate(groups) if rank < CULPRITS_SHOWN or g.culprit.about]
    for blame in shown:
        culprit, count = blame.culprit, len(blame.conflicts)
        if culprit.about:
            lines.append(f"{culprit.about}: {counted(count, 'conflict')}")
        elif count > 1:
            lines.append(f"{count:,} conflicts share {place(culprit, source)}: {culprit.text}")
        for conflict in blame.conflicts[:CONFLICTS_SHOWN]:
            alone = len(conflict) == 1
            lines.append("  This cannot be true:" if alone else "  These cannot all be true:")
            lines += quoted(conflict, source)
        lines += and_more(count, CONFLICTS_SHOWN, "conflict")
    return lines + and_more(len(groups), len(shown), "group")
