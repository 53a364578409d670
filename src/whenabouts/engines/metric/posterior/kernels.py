"""The Markov chain. It is one file because a kernel's cache must cover all that it calls.

Most moves slide the state `x` along a line, `x + step * scratch.direction`, and draw the step from
its conditional distribution. Jumps reach what no line does. docs/methods/posterior.md has the why.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from whenabouts.jit import kernel

if TYPE_CHECKING:
    from numpy.random import Generator

    from whenabouts.engines.metric.posterior.packing import Packed, Scratch
    from whenabouts.engines.metric.posterior.laws import Floats

NORMAL, STUDENT, LOGNORMAL, GAMMA, WEIBULL, BETA, POWER, TABLE = range(8)
BLOCK, WARP = range(2)  # the moves whose worth is measured in warming up
WRONG_WIDTH = 10.0  # how much wider a wrong measurement is
NOWHERE = -1e9  # the log density where there is none: finite, so that a chain can walk out
TINY = 1e-300
SPIKE = 1e-7  # in scales from zero: floats cannot follow an infinite density much nearer

# Nothing here allocates, so references need no counting; only an entry is called from Python.
entry = kernel(_nrt=False, no_cfunc_wrapper=True)
step = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)


@step
def log_shape(family: int, first: float, second: float, z: Any) -> Any:
    """A standardised log density, less its constant, at numbers or arrays within its support."""
    if family == NORMAL:
        return -0.5 * z * z
    if family == STUDENT:
        return -0.5 * (first + 1) * np.log1p(z * z / first)
    if GAMMA <= family <= WEIBULL and first < 1:  # the last of the spike is levelled to its mean
        z = z + (z < SPIKE) * (SPIKE * first ** (1 / (1 - first)) - z)
    log = np.log(np.maximum(z, TINY))
    if family == LOGNORMAL:
        return -log - 0.5 * (log / first) ** 2
    if family == GAMMA:
        return (first - 1) * log - z
    if family == WEIBULL:
        return (first - 1) * log - np.exp(first * log)
    if family == BETA:
        return (first - 1) * log + (second - 1) * np.log(np.maximum(1 - z, TINY))
    return -first * log


@step
def wrong_density(floor: float, stray: float, width: float, distance: Any) -> Any:
    """What a doubted measurement has if it is wrong: a constant, or a wide Cauchy density."""
    scale = WRONG_WIDTH * width
    return floor + stray * scale / (math.pi * (scale * scale + distance * distance))


@step
def _interpolated(knots: Any, law: Any, z: float) -> float:
    low, high = law.first_knot, law.last_knot
    at = min(low + int((z - law.low) / (law.high - law.low) * (high - low)), high - 1)
    if not knots[at, 0] <= z <= knots[at + 1, 0]:  # the knots are not evenly spaced
        while high - low > 1:
            at = (low + high) // 2
            low, high = (at, high) if knots[at, 0] <= z else (low, at)
        at = low
    share = (z - knots[at, 0]) / max(knots[at + 1, 0] - knots[at, 0], TINY)
    return knots[at, 1] + share * (knots[at + 1, 1] - knots[at, 1])


@step
def _log_law(knots: Any, law: Any, value: float) -> float:
    z = (value - law.location) / law.scale
    height = 0.0
    if law.low <= z <= law.high:
        if law.family == TABLE:
            height = law.first * _interpolated(knots, law, z)
        else:
            log = law.constant + log_shape(law.family, law.first, law.second, z)
            if law.floor + law.stray == 0:
                return log
            height = math.exp(log)
    height += wrong_density(law.floor, law.stray, law.width, value - law.centre)
    return math.log(height) if height > 0 else NOWHERE


@step
def _log_rule(p: Packed, rule: int, x: Floats, direction: Floats, by: float) -> float:
    """Follow a rule's comparisons to its outcome. Outcomes are numbered from -1 downwards."""
    at = p.entries[rule]
    while at >= 0:
        test = p.tests[at]
        gap = x[test.a] - x[test.b] + by * (direction[test.a] - direction[test.b])
        at = test.passed if gap <= test.limit else test.failed
    return p.outcomes[~at]


@step
def _value(p: Packed, factor: int, x: Floats) -> float:
    total = 0.0
    for at in range(p.laws[factor].first_term, p.laws[factor].last_term):
        total += p.terms[at].coefficient * x[p.terms[at].index]
    return total


@step
def _touch(p: Packed, s: Scratch, count: int) -> int:
    """List the factors and rules of the members, with the slope of each along the direction."""
    touched = 0
    for place in range(count):
        member = s.members[place]
        for at in range(p.variables[member].uses, p.variables[member + 1].uses):
            factor = p.uses[at].index
            if not s.is_touched[factor]:
                s.is_touched[factor], s.slopes[factor] = True, 0.0
                s.touched[touched] = factor
                touched += 1
            s.slopes[factor] += p.uses[at].coefficient * s.direction[member]
    for place in range(touched):
        s.is_touched[s.touched[place]] = False
    s.work[0] += 8 + count + touched
    return touched


@step
def _add(s: Scratch, count: int, variable: int, share: float) -> int:
    if s.direction[variable] == 0 and share > 0:
        s.members[count], s.direction[variable] = variable, share
        return count + 1
    return count


@step
def _clear(s: Scratch, count: int) -> None:
    for place in range(count):
        s.direction[s.members[place]] = 0.0


@step
def _truncated_normal(rng: Generator, low: float, high: float) -> float:
    sign = 1.0
    if high < 0:
        low, high, sign = -high, -low, -1.0
    nearest = max(low, 0.0)
    while True:
        if (high - low) * max(nearest, 1.0) < 2:
            z = low + (high - low) * rng.random()
            penalty = 0.5 * (z - nearest) * (z + nearest)
        elif low > 0.3:
            rate = 0.5 * (low + math.sqrt(low * low + 4))
            z = low + rng.standard_exponential() / rate
            penalty = 0.5 * (z - rate) ** 2
        else:
            z, penalty = rng.standard_normal(), 0.0
        if low <= z <= high and (penalty == 0 or penalty <= rng.standard_exponential()):
            return sign * z


@step
def _log_along(p: Packed, s: Scratch, x: Floats, touched: int, by: float) -> float:
    total = 0.0
    for place in range(touched):
        factor = s.touched[place]
        if factor < len(p.laws):
            total += _log_law(p.knots, p.laws[factor], s.values[place] + by * s.slopes[factor])
        else:
            total += _log_rule(p, factor - len(p.laws), x, s.direction, by)
    s.work[0] += 1 + 2 * touched
    return total


@step
def _slide(
    p: Packed,
    s: Scratch,
    x: Floats,
    rng: Generator,
    count: int,
    sides: tuple[float, float, float, float],
) -> float:
    """Move the members along the direction, and return the sum of their squared relative moves.

    `sides` describes a stretch: the length to the left of its pivot and how many variables are
    spread over it, and the same to the right. They make the Jacobian.
    """
    left, on_left, right, on_right = sides
    low, high, curvature, pull, scale = -left, right, 0.0, 0.0, 0.0
    for place in range(count):
        member = s.members[place]
        own, share = p.variables[member], s.direction[member]
        curvature += own.stiffness * share * share
        pull += own.stiffness * (own.mean - x[member]) * share
        scale += (share * own.sharpness) ** 2
        for at in range(own.arcs, p.variables[member + 1].arcs):
            arc = p.arcs[at]
            slope = share - s.direction[arc.other]
            if slope > 0:
                gap = x[member] - x[arc.other]
                if arc.low - gap > low * slope:
                    low = (arc.low - gap) / slope
                if arc.high - gap < high * slope:
                    high = (arc.high - gap) / slope
    low, high = min(low, 0.0), max(high, 0.0)  # rounding may have put x just outside
    touched, roughness = 0, 0.0
    for place in range(_touch(p, s, count)):
        factor = s.touched[place]
        if factor < len(p.laws):
            law, slope = p.laws[factor], s.slopes[factor]
            if slope == 0:
                continue
            value = s.values[touched] = _value(p, factor, x)
            if law.family == NORMAL and law.floor + law.stray == 0:
                curvature += (slope / law.scale) ** 2
                pull += (law.location - value) * slope / law.scale**2
                continue
            roughness += slope * slope * law.curvature
        s.touched[touched] = factor
        touched += 1
    by = 0.0
    if touched + on_left + on_right == 0 and curvature > 0:
        mean, sd = pull / curvature, 1 / math.sqrt(curvature)
        by = mean + sd * _truncated_normal(rng, (low - mean) / sd, (high - mean) / sd)
    elif touched + on_left + on_right == 0 and high - low < np.inf:
        by = low + (high - low) * rng.random()
    else:  # a slice, in a window that is now and then far wider, for the sake of heavy tails
        roughness += curvature + (on_left + on_right) / (left + right) ** 2
        if roughness > 0 or high - low == np.inf:
            window = 8 / math.sqrt(roughness if roughness > 0 else scale / count)
            window /= min(8 * rng.random() + TINY**0.02, 1.0) ** 2
            if window < 2 * (high - low):
                start = -window * rng.random()
                low, high = max(low, start), min(high, start + window)
        level = _log_along(p, s, x, touched, 0.0) - rng.standard_exponential()
        for _ in range(100):
            tried = low + (high - low) * rng.random()
            log = _log_along(p, s, x, touched, tried) + tried * (pull - 0.5 * curvature * tried)
            if on_left:
                log += on_left * math.log(1 + tried / left)
            if on_right:
                log += on_right * math.log(1 - tried / right)
            if log >= level:
                by = tried
                break
            low, high = (tried, high) if tried < 0 else (low, tried)
    for place in range(count):
        member = s.members[place]
        x[member] += by * s.direction[member]
        s.direction[member] = 0.0
    return by * by * scale


@step
def _shift(p: Packed, s: Scratch, x: Floats, rng: Generator, group: Any) -> float:
    """Slide a group as one, with whatever is tied to it just now."""
    count = 0
    for variable in group:
        count = _add(s, count, variable, 1.0)
    place = 0 if len(p.ties) else count
    while place < count:
        member = s.members[place]
        for at in range(p.variables[member].ties, p.variables[member + 1].ties):
            tie = p.ties[at]
            if tie.low <= x[member] - x[tie.other] <= tie.high:
                if tie.other == 0:
                    _clear(s, count)
                    return 0.0
                count = _add(s, count, tie.other, 1.0)
        place += 1
    return _slide(p, s, x, rng, count, (np.inf, 0.0, np.inf, 0.0))


@step
def _place(p: Packed, x: Floats, variable: int) -> float:
    return p.variables[variable].place + x[variable]


@step
def _warp(
    p: Packed, s: Scratch, x: Floats, rng: Generator, ranked: Any, pivot: int, reach: int
) -> float:
    """Move the pivot and stretch the time on either side of it, which keeps the order."""
    first, last = max(pivot - reach, 0), min(pivot + reach, len(ranked) - 1)
    middle = _place(p, x, ranked[pivot])
    left, right = middle - _place(p, x, ranked[first]), _place(p, x, ranked[last]) - middle
    on_left, on_right = pivot - first - 1, last - pivot - 1
    if first == pivot or (pivot < reach and rng.random() < 0.5):  # no anchor: that side is rigid
        first, left, on_left = -1, np.inf, 0
    if last == pivot or (pivot + reach >= len(ranked) and rng.random() < 0.5):
        last, right, on_right = len(ranked), np.inf, 0
    if min(left, right) <= 1e-10 * abs(middle):
        return 0.0
    count, per_left, per_right = 0, 1 / left, -1 / right
    for rank in range(first + 1, last):
        distance = _place(p, x, ranked[rank]) - middle
        share = 1 + distance * (per_left if rank < pivot else per_right)
        count = _add(s, count, ranked[rank], share)
    return _slide(p, s, x, rng, count, (left, float(on_left), right, float(on_right)))


@step
def _stretch(p: Packed, s: Scratch, x: Floats, rng: Generator, phase: Any) -> None:
    """Scale a phase, listed as its two ends and then its samples, about one of its ends."""
    moved = int(rng.random() < 0.5)
    anchor = _place(p, x, phase[1 - moved])
    length = _place(p, x, phase[moved]) - anchor
    if abs(length) <= 1e-10 * abs(anchor) or phase[moved] == 0:
        return
    count = 0
    for variable in phase:
        count = _add(s, count, variable, (_place(p, x, variable) - anchor) / length)
    if length > 0:
        _slide(p, s, x, rng, count, (length, count - 1.0, np.inf, 0.0))
    else:
        _slide(p, s, x, rng, count, (np.inf, 0.0, -length, count - 1.0))


@step
def _sort(p: Packed, x: Floats, ranked: Any) -> None:
    """Shell's sort, in time order."""
    stride = len(ranked)
    while stride > 1:
        stride = stride // 5 + 1
        for at in range(stride, len(ranked)):
            variable = ranked[at]
            place = _place(p, x, variable)
            while at >= stride and _place(p, x, ranked[at - stride]) > place:
                ranked[at] = ranked[at - stride]
                at -= stride
            ranked[at] = variable


@step
def _log_around(p: Packed, s: Scratch, x: Floats, count: int) -> float:
    """The log of every factor that involves a member."""
    total = 0.0
    for place in range(count):
        member = s.members[place]
        own = p.variables[member]
        total -= 0.5 * own.stiffness * (x[member] - own.mean) ** 2
        for at in range(own.arcs, p.variables[member + 1].arcs):
            if not p.arcs[at].low <= x[member] - x[p.arcs[at].other] <= p.arcs[at].high:
                return -np.inf
    touched = _touch(p, s, count)
    for place in range(touched):
        if s.touched[place] < len(p.laws):
            s.values[place] = _value(p, s.touched[place], x)
    return total + _log_along(p, s, x, touched, 0.0)


@step
def _follow(p: Packed, x: Floats, before: Floats, part: Any, carry: bool) -> None:
    """Work out `latest` and `earliest` afresh and, to `carry`, keep the gaps of all that follow."""
    for at in range(part.first, part.last):
        variable = p.order[at]
        own = p.variables[variable]
        if own.sign:
            extreme = -np.inf
            for place in range(own.sources, p.variables[variable + 1].sources):
                source = p.sources[place]
                extreme = max(extreme, own.sign * (x[source.index] + source.coefficient))
            x[variable] = own.sign * extreme
        elif carry:
            x[variable] += x[own.parent] - before[own.parent]


@step
def _judge(
    p: Packed, s: Scratch, x: Floats, rng: Generator, part: Any, count: int, log_odds: float
) -> bool:
    """Take the proposal, or drop it, by Metropolis's rule. With no count, find what has moved."""
    if count == 0:
        s.work[0] += part.last - part.first
        for at in range(part.first, part.last):
            if s.proposal[p.order[at]] != x[p.order[at]]:
                s.members[count] = p.order[at]
                count += 1
    log = _log_around(p, s, s.proposal, count) + log_odds
    taken = log > -np.inf and log + rng.standard_exponential() > _log_around(p, s, x, count)
    for place in range(count):
        member = s.members[place]
        x[member] = s.proposal[member] = s.proposal[member] if taken else x[member]
    return taken


@step
def _aim(p: Packed, s: Scratch, rng: Generator, group: Any) -> float:
    """Shift a group of the proposal to near one of the marks that lie along its way.

    Returns the log of the odds of proposing the way back against those of the way there.
    """
    y, found = s.proposal, 0
    for variable in group:
        s.direction[variable] = 1.0
    for variable in group:
        for at in range(p.variables[variable].marks, p.variables[variable + 1].marks):
            mark = p.marks[at]
            if s.direction[mark.other] == 0:
                s.targets[found, 0] = mark.centre - (y[variable] - y[mark.other])
                s.targets[found, 1] = mark.width
                found += 1
    by = there = back = 0.0
    if found:
        centre, width = s.targets[int(found * rng.random())]
        spread = rng.random() - 0.5
        by = centre + width * (2 * spread if width < 0 else math.tan(math.pi * spread))
    for at in range(found):
        centre, width = s.targets[at]
        if width < 0:  # an equality, which is a thin slab
            there -= (abs(by - centre) <= -width) / (2 * width)
            back -= (abs(centre) <= -width) / (2 * width)
        else:
            there += width / (math.pi * (width * width + (by - centre) ** 2))
            back += width / (math.pi * (width * width + centre * centre))
    for variable in group:
        s.direction[variable] = 0.0
        y[variable] += by
    s.work[0] += 4 + len(group) + found
    return math.log(back / there) if there > 0 else -np.inf


@step
def _jump(p: Packed, s: Scratch, x: Floats, rng: Generator, part: Any, knot: Any) -> bool:
    """Aim some of a knot of variables, in a random order, each alone or with a subtree."""
    log_odds, count = 0.0, 0
    several = min(len(knot), 1 + int(rng.standard_exponential() * 1.5))
    for _ in range(several):
        variable = knot[int(len(knot) * rng.random())]
        size = 1
        if rng.random() < 0.5:
            while p.variables[variable].parent and rng.random() < 0.4:
                variable = p.variables[variable].parent
            size = p.variables[variable].size
        group = p.nested[p.variables[variable].nested : p.variables[variable].nested + size]
        log_odds += _aim(p, s, rng, group)
        for member in group:
            if not s.is_member[member]:
                s.is_member[member], s.members[count] = True, member
                count += 1
    for place in range(count):
        s.is_member[s.members[place]] = False
    if part.defined:
        _follow(p, s.proposal, x, part, False)
    return _judge(p, s, x, rng, part, 0 if part.defined else count, log_odds)


@step
def _jumps(p: Packed, s: Scratch, x: Floats, rng: Generator, part: Any) -> None:
    y = s.proposal
    for at in range(part.first, part.last):
        y[p.order[at]] = x[p.order[at]]
    for knot in range(part.first_knot, part.last_knot):
        for _ in range(p.groups[knot].repeats):
            _jump(p, s, x, rng, part, p.grouped[p.groups[knot].first : p.groups[knot].last])
    size = part.last - part.first
    for _ in range(min(size, 60) if part.defined else 0):  # lets another task become critical
        variable = p.order[part.first + int(size * rng.random())]
        if not p.variables[variable].sign:
            y[variable] += rng.standard_normal() * p.variables[variable].width / rng.random() ** 0.5
            _follow(p, y, x, part, rng.random() < 0.7)
            _judge(p, s, x, rng, part, 0, 0.0)
    if part.last_knot > part.first_knot:  # from where one chain has settled to where another has
        source, goal = int(len(p.homes) * rng.random()), int(len(p.homes) * rng.random())
        for at in range(part.first, part.last):
            y[p.order[at]] += p.homes[goal, p.order[at]] - p.homes[source, p.order[at]]
        _follow(p, y, x, part, False)
        _judge(p, s, x, rng, part, 0, 0.0)


@step
def _sweep(p: Packed, s: Scratch, x: Floats, rng: Generator, ranking: Any, number: int) -> None:
    part = p.parts[number]
    size, ranked = part.last - part.first, ranking[part.first : part.last]
    if part.defined:
        _follow(p, x, x, part, False)
    for at in range(part.first_group, part.first_phase):
        group = p.groups[at]
        if group.chance >= 1 or rng.random() < group.chance:
            _shift(p, s, x, rng, p.grouped[group.first : group.last])
    for at in range(part.first_phase, part.first_knot):
        _stretch(p, s, x, rng, p.grouped[p.groups[at].first : p.groups[at].last])
    level, reach, is_sorted = 0, 2, False
    while reach < 2 * size and size > 2:
        for kind in (BLOCK, WARP):
            worth = p.worths[part.levels + level, kind]
            if rng.random() >= worth.chance or (kind == WARP and part.tied):
                continue
            if kind == WARP and not is_sorted:
                _sort(p, x, ranked)
                is_sorted = True
            for at in range(int(min(reach, size) * rng.random()), size + reach, reach):
                if kind == BLOCK and at > 0:
                    first, last = part.first + max(at - reach, 0), part.first + min(at, size)
                    worth.gain += _shift(p, s, x, rng, p.timed[first:last])
                elif kind == WARP and at < size:
                    worth.gain += _warp(p, s, x, rng, ranked, at, reach)
            worth.tries += size
        level, reach = level + 1, 2 * reach
    if part.defined or part.last_knot > part.first_knot:
        _jumps(p, s, x, rng, part)


@entry
def run(
    p: Packed, s: Scratch, x: Floats, rng: Generator, ranking: Any, thinning: int, out: Floats
) -> None:
    """Advance `x`, and write it into each column of `out` after every so many sweeps."""
    for number in range(len(p.parts)):
        for draw in range(out.shape[1]):
            for _ in range(thinning):
                _sweep(p, s, x, rng, ranking, number)
            for at in range(p.parts[number].first, p.parts[number].last):
                out[p.order[at], draw] = x[p.order[at]]


@entry
def settle(x: Floats, lowered: Any, other: Any, limits: Floats) -> bool:
    """Lower `x` until every `x[lowered] - x[other] <= limits`; false if no such `x` exists."""
    for turn in range(len(x) + 1):
        changed = False
        for place in range(len(limits)):
            at = len(limits) - 1 - place if turn % 2 else place
            most = x[other[at]] + limits[at]
            if x[lowered[at]] > most:
                if lowered[at] == 0:
                    return False
                x[lowered[at]], changed = most, True
        if not changed:
            return True
    return False
