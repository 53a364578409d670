"""Laying strings over each other."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce

from whenabouts.engines.timelines.strings.notation import Box
from whenabouts.engines.timelines.strings.timeline import Timeline
from whenabouts.errors import Unusable

Strings = Timeline | Iterable[Timeline]


def superpose(first: Strings, *others: Strings) -> Iterator[Timeline]:
    """Vocabulary-constrained superposition: each timeline that projects to a string of each set.

    It is lazy in the first set, and block compresses its inputs. Each result comes once if the
    strings of each set differ and share a vocabulary.
    """
    return _folded(_interleavings, first, others)


def superpose_plain(first: Strings, *others: Strings) -> Iterator[Timeline]:
    """The union, box by box, of each combination of strings that have the same length."""
    return _folded(_union, first, others)


def _folded(
    combine: Callable[[Timeline, Timeline], Iterator[Timeline]],
    first: Strings,
    others: Iterable[Strings],
) -> Iterator[Timeline]:
    def joined(left: Iterator[Timeline], strings: Strings) -> Iterator[Timeline]:
        right = list(dict.fromkeys(_each(strings)))
        return (both for a in left for b in right for both in combine(a, b))

    return reduce(joined, others, _each(first))


def _each(strings: Strings) -> Iterator[Timeline]:
    if isinstance(strings, str):
        raise Unusable("text is not yet a timeline", "Read it with Timeline.parse.")
    return iter([strings] if isinstance(strings, Timeline) else strings)


def _union(a: Timeline, b: Timeline) -> Iterator[Timeline]:
    if len(a) == len(b):
        yield Timeline(tuple(map(frozenset.union, a.boxes, b.boxes)), a.instants | b.instants)


def _interleavings(a: Timeline, b: Timeline) -> Iterator[Timeline]:
    """Walk both strings at once, moving on in either or both, where they agree on shared names."""
    left, right = a.compressed().boxes, b.compressed().boxes
    shared, instants = a.vocabulary & b.vocabulary, a.instants | b.instants
    if shared & (a.instants ^ b.instants):
        return
    if not left and not right:
        yield a
    # Working backwards first leaves only the pairs of places from which the end can be reached.
    last = (len(left) - 1, len(right) - 1)
    ways: dict[tuple[int, int], tuple[Box, list[tuple[int, int]]]] = {}
    for i in reversed(range(len(left))):
        for j in reversed(range(len(right))):
            if left[i] & shared == right[j] & shared:
                box = left[i] | right[j]
                onward = [
                    place
                    for place in ((i + 1, j + 1), (i, j + 1), (i + 1, j))
                    if place in ways and (not box & instants or ways[place][0] == box - instants)
                ]
                if onward or (i, j) == last:
                    ways[i, j] = (box, onward)
    stack: list[tuple[tuple[int, int], tuple[Box, ...]]] = [((0, 0), ())] if (0, 0) in ways else []
    while stack:
        place, before = stack.pop()
        box, onward = ways[place]
        if place == last:
            yield Timeline((*before, box), instants)
        stack += [(following, (*before, box)) for following in onward]
