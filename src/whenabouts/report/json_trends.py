"""Answers about shapes and about recorded cases, as JSON."""

from __future__ import annotations

import math
from dataclasses import asdict
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from whenabouts.model.trends.shapes import Shape
from whenabouts.report.json_lines import Json, probability, quote_json

if TYPE_CHECKING:
    from whenabouts.answers.chronicles import Chronicles


def trend_json(answer: Any) -> Json:
    """An answer's fields under their own names. What is infinite or unknown is null."""
    if isinstance(answer, Shape):
        return {"trend": answer.letters, "times": _plain(answer.times)}
    return _plain(asdict(answer))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, tuple):
        return list(map(_plain, value))
    if isinstance(value, Fraction):
        return probability(value) if 0 < value < 1 else float(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def chronicles_json(found: Chronicles, top: int | None) -> Json:
    from whenabouts.answers.chronicles import OUTCOMES

    rules = [
        quote_json(rule.quote, found.source)
        | {"kind": rule.kind, "stated": probability(rule.stated), "share": probability(rule.share)}
        | {outcome: getattr(rule, outcome) for outcome in OUTCOMES}
        for rule in found.rules
    ]
    return {
        "source": found.source,
        "log": found.log,
        "cases": len(found.cases),
        "rejected": int(found.rejected.sum()),
        "rules": rules,
        "ranked": [
            {"case": x.name, "rejected": x.rejected, "surprise": x.surprise, "outcomes": x.outcomes}
            for x in found.ranked(top)
        ],
        "warnings": list(map(asdict, found.warnings)),
    }
