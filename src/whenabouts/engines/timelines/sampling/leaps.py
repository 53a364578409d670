"""Moves that take whole things to where others are, past states that shifts could not cross."""

from collections import Counter
from collections.abc import Collection, Iterator

from whenabouts.engines.timelines.sampling.lattice import Slots
from whenabouts.engines.timelines.sampling.moves import Move
from whenabouts.engines.timelines.sampling.shifts import FOLLOW
from whenabouts.engines.timelines.skeleton import Skeleton
from whenabouts.model.network import Span

SMALLEST_KNOT = 3  # things; fewer can leave for another knot one by one
KNOTS_A_THING, TARGETS_A_KNOT = 2, 2

Links = Collection[tuple[int, int]]  # between nodes


def swaps(skeleton: Skeleton, links: Links) -> Iterator[Move]:
    """Two linked things change places: `before` becomes `after` with no overlap on the way."""
    for a, others in _neighbours(skeleton, links).items():
        for b in others:
            if a < b and {*a}.isdisjoint(b) and len({*a}) == len({*b}):
                yield tuple(dict(zip(a + b, b + a, strict=True)).items())


def merges(skeleton: Skeleton, links: Links, slots: Slots) -> Iterator[Move]:
    """Events that are equal in some lanes join a linked event, or leave it, all at once.

    Where `equals` is favoured, knots form that hold each member too tightly for it to go alone.
    """
    neighbours = _neighbours(skeleton, links)
    events = [span for span in neighbours if span[0] != span[1]]
    seen: Counter[tuple[Span, ...]] = Counter()
    for times in slots.T.tolist():
        equal: dict[tuple[int, int], list[Span]] = {}
        for start, end in events:
            equal.setdefault((times[start], times[end]), []).append((start, end))
        seen.update(tuple(knot) for knot in equal.values() if len(knot) >= SMALLEST_KNOT)
    for knot, _ in seen.most_common(KNOTS_A_THING * len(events)):
        leader = knot[0]
        sides = {node: side for span in knot for side, node in enumerate(span)}
        followers = [(node, FOLLOW - side) for node, side in sides.items() if node not in leader]
        linked = Counter(other for span in knot for other in neighbours[span]).most_common()
        targets = [span for span, _ in linked if span[0] != span[1] and not sides.keys() & span]
        for target in targets[:TARGETS_A_KNOT]:
            yield (*zip(leader, target, strict=True), *followers)


def _neighbours(skeleton: Skeleton, links: Links) -> dict[Span, list[Span]]:
    owner = skeleton.owners()
    neighbours: dict[Span, list[Span]] = {}
    for a, b in sorted({(owner[x], owner[y]) for link in links for x, y in (link, link[::-1])}):
        if a != b:
            neighbours.setdefault(a, []).append(b)
    return neighbours
