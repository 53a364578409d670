"""The paths between two times, as one line of JSON."""

import json

from whenabouts.answers.paths import Estimate, Paths, PathTest
from whenabouts.model.axis import Axis
from whenabouts.report.json_lines import Json, encoded, json_line, quote_json


def paths_line(paths: Paths) -> bytes:
    """The solution's own keys, with the exact value as its one answer, and then the paths'."""
    solution = paths.solution
    axis, summary = solution.axis or Axis(), solution.answers and solution.answers[0].summary

    def estimate(found: Estimate) -> Json:
        mean = axis.json_time(found.mean) if summary and summary.is_time else float(found.mean)
        return {"mean": mean, "sd": found.sd}

    def test(found: PathTest) -> Json:
        figures = {"chi2": found.chi2, "df": found.df, "p": found.p, "passed": found.passed}
        return {"against": estimate(found.against)} | figures

    fields = json.loads(json_line(solution))
    fields["paths"] = [
        estimate(route.estimate)
        | {
            "points": route.points,
            "statements": [quote_json(quote, solution.source) for quote in route.quotes],
            "independent": route.independent,
        }
        for route in paths.routes
    ]
    fields["complete"] = paths.complete
    if paths.fused:
        fields["fused"] = estimate(paths.fused)
    tests = {"estimated": paths.estimated, "stated": paths.stated}
    return encoded(
        fields | {"tests": {mode: test(found) for mode, found in tests.items() if found}}
    )
