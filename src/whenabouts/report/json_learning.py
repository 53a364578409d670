"""Fitted priors, evaluations and advice, as JSON."""

from dataclasses import asdict

from whenabouts.answers.advice import Advice, Narrowing
from whenabouts.answers.evaluation import Evaluation
from whenabouts.answers.learned import Learned
from whenabouts.report.json_lines import Json, quote_json


def learned_json(learned: Learned) -> Json:
    return {
        "p": learned.prior.p,
        "q": learned.prior.q,
        "pairs": learned.pairs,
        "timelines": learned.timelines,
        "log_likelihood": learned.log_likelihood,
        "attributes": list(map(asdict, learned.influences)),
        **({"notes": learned.notes} if learned.notes else {}),
        **_remarks(learned),
    }


def evaluation_json(found: Evaluation) -> Json:
    own, uniform, text = (
        {key: value for key, value in asdict(skill).items() if key != "name"}
        for skill in found.skills
    )
    counts = ("documents", "folds", "settled", "unordered", "error", "seed")
    rest = {key: value for key in counts if (value := getattr(found, key)) is not None}
    return own | {"uniform": uniform, "text_order": text} | rest | _remarks(found)


def advice_json(advice: Advice) -> Json:
    def measurement(each: Narrowing) -> Json:
        figures = {"sd": each.sd, "sd_if_known": each.sd_if_known, "repeat": each.is_repeatable}
        return {"quantity": each.quantity, **figures, **quote_json(each.quote, advice.source)}

    targets = [
        {"question": target.question, "sd": target.sd, "exact": not target.draws}
        | {"measurements": list(map(measurement, target.narrowings))}
        for target in advice.targets
    ]
    return {"next": list(map(asdict, advice.pairs)), **({"narrow": targets} if targets else {})}


def _remarks(found: Learned | Evaluation) -> Json:
    remarks = {
        name: [{key: value for key, value in asdict(each).items() if value} for each in problems]
        for name in ("unmatched", "warnings", "problems")
        if (problems := getattr(found, name))
    }
    return {"unmatched_count": len(found.unmatched)} | remarks
