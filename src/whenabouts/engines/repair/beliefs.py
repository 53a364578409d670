"""What each statement claims when taken at its word, and what it costs to drop."""

import math
from dataclasses import replace

from whenabouts.model.formulas import any_of
from whenabouts.model.lowering import trends
from whenabouts.model.lowering.lower import lower
from whenabouts.model.network import Network


def at_their_word(network: Network) -> Network:
    """The network with each doubted condition, and each vote's favourite, made hard."""
    if doubted := trends.beliefs_in(network.model):  # which are lowered only when they are hard
        model = network.model
        hard = (
            replace(s, belief=None) if i in doubted else s for i, s in enumerate(model.statements)
        )
        network = replace(lower(replace(model, statements=tuple(hard))), model=model)
    votes = {doubt.statement for doubt in network.doubts}  # whose favourite says all the rest
    edges = [edge for edge in network.edges if edge.statement not in votes]
    choices = [choice for choice in network.choices if votes.isdisjoint(choice.statements)]
    bare = replace(network, edges=(), choices=())
    for outcomes, chances, statement in network.doubts:
        favourites = (o for o, p in zip(outcomes, chances, strict=True) if p == max(chances))
        claimed = bare.supposing(any_of(favourites), statement)
        edges += claimed.edges
        choices += claimed.choices
    return replace(network, edges=tuple(edges), choices=tuple(choices))


def costs_of(network: Network) -> dict[int, float]:
    """Minus the log of the chance that a statement is wrong. A plain one outweighs all of those.

    Dearest of all is one that has no line to take out, such as the order of two dates.
    """
    beliefs = {doubt.statement: max(doubt.chances) for doubt in network.doubts}
    doubted = {
        statement: math.log(wrong.denominator) - math.log(wrong.numerator)
        for statement, belief in (beliefs | trends.beliefs_in(network.model)).items()
        if (wrong := 1 - belief)
    }
    plain = 1 + math.ceil(sum(doubted.values()))
    statements = network.model.statements
    derived = plain * (1 + len(statements))
    return {i: plain if s.quote.line else derived for i, s in enumerate(statements)} | doubted
