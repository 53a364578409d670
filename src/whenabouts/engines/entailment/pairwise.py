"""Conditions as relations between pairs of things, for formats and scores that know only those."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product

from whenabouts.engines.search.rules import formulas_by_statement
from whenabouts.model import conditions as c
from whenabouts.model.formulas import Formula, all_of, bounds_in, holds
from whenabouts.model.lowering import trends
from whenabouts.model.model import Model
from whenabouts.model.network import Network, Span
from whenabouts.model.relations import relation_between
from whenabouts.model.statements import Statement

COMPOUND = (c.Precedence, c.Chain, c.Not, c.And, c.Or, c.IfThen)


def pairwise(network: Network) -> Model:
    """The same model, with relations in place of every statement that they can express."""
    owner = {point: name for name, span in network.spans.items() for point in span}
    formulas = formulas_by_statement(network)
    for doubt in network.doubts:
        formulas[doubt.statement] = [doubt.outcomes[0]]
    statements: list[Statement] = []
    for index, statement in enumerate(network.model.statements):
        links = []
        if isinstance(statement.claim, COMPOUND) and not trends.takes(statement.claim):
            links = _links(formulas[index], owner, network.spans)
        if statement.belief == 0:  # its formulas are those of its opposite
            statement = replace(statement, belief=None) if links else statement
        statements += [replace(statement, claim=link) for link in links] or [statement]
    return replace(network.model, statements=tuple(statements))


def _links(
    parts: Iterable[Formula], owner: Mapping[int, str], spans: Mapping[str, Span]
) -> list[c.Relation]:
    by_pair: dict[frozenset[str], tuple[list[str], list[Formula]]] = defaultdict(lambda: ([], []))
    for part in parts:
        bounds = list(bounds_in(part))
        names = [owner.get(point, "") for bound in bounds for point in bound[:2]]
        if len({*names}) != 2 or "" in names or any(bound.limit for bound in bounds):
            return []
        by_pair[frozenset(names)][0].extend(names)
        by_pair[frozenset(names)][1].append(part)
    links = []
    for names, together in by_pair.values():
        a, b = dict.fromkeys(names)
        links.append(c.Relation(a, _mask(all_of(together), spans[a], spans[b]), b))
    return links


def _mask(formula: Formula, a: Span, b: Span) -> int:
    points, mask = list({*a, *b}), 0
    for ranks in product(range(len(points)), repeat=len(points)):
        times = dict(zip(points, ranks, strict=True))
        if all(s == e or times[s] < times[e] for s, e in (a, b)) and holds(formula, times):
            mask |= 1 << relation_between(*(times[point] for point in a + b))
    return mask
