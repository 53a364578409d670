"""What each statement claims when taken at its word, and what it costs to drop."""

import math
from dataclasses import replace

from whenabouts.model.formulas import any_of
from whenabouts.model.network import Network


def at_their_word(network: Network) -> Network:
    """The network with each doubted condition, and each vote's favourite, made hard."""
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
    doubted = {
        doubt.statement: math.log(wrong.denominator) - math.log(wrong.numerator)
        for doubt in network.doubts
        if (wrong := 1 - max(doubt.chances))
    }
    plain = 1 + math.ceil(sum(doubted.values()))
    statements = network.model.statements
    derived = plain * (1 + len(statements))
    return {i: plain if s.quote.line else derived for i, s in enumerate(statements)} | doubted
