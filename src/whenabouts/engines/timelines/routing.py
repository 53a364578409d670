"""The cheapest sound way to a request's findings: exactly, case by case, or by sampling."""

import math
from dataclasses import replace

import numpy as np

from whenabouts.engines.options import Options
from whenabouts.engines.timelines.cases import Case, cases_of
from whenabouts.engines.timelines.doubt import log_weight
from whenabouts.engines.timelines.exact import exact_findings
from whenabouts.engines.timelines.findings import Findings, Request
from whenabouts.engines.timelines.skeleton import renumbered
from whenabouts.model.formulas import points_in
from whenabouts.model.priors import Uniform


def findings_for(request: Request, options: Options) -> Findings:
    # Under the uniform prior even unrelated things matter: they set how many levels there are.
    if request.pairs is None and not request.likeliest and not isinstance(request.prior, Uniform):
        request = _relevant(request)
    if (exact := exact_findings(request)) is not None:
        return exact
    if cases := cases_of(request.skeleton, request.prior, options):
        return _mixed(request, cases, options)
    return _sampled(request, options)


def _sampled(request: Request, options: Options) -> Findings:
    from whenabouts.engines.timelines.sampling.estimate import sampled_findings

    return sampled_findings(request, options)


def _relevant(request: Request) -> Request:
    """Only the parts that the formulas name."""
    parts = request.skeleton.part_numbers()
    named = {parts[node] for formula in request.formulas for node in points_in(formula)}
    (skeleton, *_), new = request.skeleton.split([part not in named for part in parts])
    formulas = [renumbered(formula, new) for formula in request.formulas]
    return request._replace(skeleton=skeleton, formulas=formulas)


def _mixed(request: Request, cases: list[Case], options: Options) -> Findings:
    """A case's error counts only by its share, so a rare one needs few draws."""
    found = []
    for number, (skeleton, node, share) in enumerate(cases):
        formulas = [renumbered(formula, node) for formula in request.formulas]
        own = request._replace(skeleton=skeleton, formulas=formulas)
        error = min(0.5, options.error / math.sqrt(max(share, 1e-9)))
        looser = replace(options, error=error, seed=options.seed * len(cases) + number)
        found.append(exact_findings(own) or _sampled(own, looser))
    shares = np.array([case.share for case in cases], object)
    weights = shares.astype(float).clip(1e-300)
    errors = np.sqrt(weights**2 @ np.array([(*each.errors, each.error) for each in found]) ** 2)
    best = None
    if request.likeliest:
        pairs = zip(cases, found, strict=True)
        rivals = [[f.likeliest[n] for n in case.node] for case, f in pairs if f.likeliest]
        best = max(rivals, key=lambda times: log_weight(request.skeleton, request.prior, times))
    tables = [w * f.shares for w, f in zip(weights, found, strict=True) if f.shares is not None]
    return Findings(
        (shares @ np.array([each.chances for each in found], object)).tolist(),
        errors[:-1].tolist(),
        np.sum(tables, axis=0) if tables else None,
        float(errors[-1]),
        best,
        draws=sum(each.draws for each in found),
    )
