"""Floyd-Warshall in fractions. A distance is (limit, 0 if strict else 1), or None."""

from fractions import Fraction


def distances(size, edges):
    """`d[b][a]` bounds `t[a] - t[b]`; None in place of `d` if the edges contradict each other."""
    d = [[(Fraction(0), 1) if a == b else None for a in range(size)] for b in range(size)]

    def offer(b, a, value):
        d[b][a] = value if d[b][a] is None else min(d[b][a], value)

    for a, b, limit, strict, *_ in edges:
        offer(b, a, (Fraction(limit), 0 if strict else 1))
    for k in range(size):
        for b in range(size):
            for a in range(size):
                if d[b][k] and d[k][a]:
                    offer(b, a, (d[b][k][0] + d[k][a][0], min(d[b][k][1], d[k][a][1])))
    return d if all(d[p][p] == (0, 1) for p in range(size)) else None


def extent(d, a, b):
    low, high = d[a][b], d[b][a]
    return (low and -low[0], high and high[0], bool(low and not low[1]), bool(high and not high[1]))
