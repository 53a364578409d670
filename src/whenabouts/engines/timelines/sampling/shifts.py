"""Kernels that move sets of nodes, for birth-death and for formulas that weigh timelines.

Under birth-death, a set that is shifted by d ticks has its weight multiplied by exp(−slope·d).
The tables are described in `moves`.
"""

from typing import Any

import numpy as np

from whenabouts.jit import kernel

Array = Any

FAR = 2**30
REFUSED = np.float32(1e20)
SHIFT = -1  # what a member has in place of a node to snap to
FIRST, ALL, ANY, ALL_OF_ROW, ANY_OF_ROW = range(5)  # how a step joins a formula's count of faults


@kernel(fastmath=True)
def drift(slots: Array, moves: Any, parts: Array, noise: Array, seed: int) -> None:
    """Sweep each part as often as it asks, drawing each set's shift from the prior."""
    work = np.empty((3, slots.shape[1]), np.int32)
    for part in range(len(parts)):
        for _ in range(parts[part, 2]):
            for move in range(parts[part, 0], parts[part, 1]):
                seed = _shift(slots, moves, move, 0, noise, work, seed)


@kernel(fastmath=True)
def wander(
    slots: Array, plan: Any, factors: Any, heat: Array, costs: Array, noise: Array, seed: int
) -> None:
    """Try the planned moves by Metropolis's rule, and keep `costs[factor, lane]` true."""
    moves, turns, widths = plan
    lanes = slots.shape[1]
    work = np.empty((3 + moves.most_snapped, lanes), np.int32)
    fresh = np.empty((moves.most_touched + factors.depth, lanes), np.float32)
    lanewise = np.empty((3, lanes), np.float32)
    gain, kept, undone = lanewise[0], lanewise[1], lanewise[2]
    for move in turns:
        first, last, _, _, _, first_touched, last_touched = moves.table[move]
        snaps = moves.members[first, 1] != SHIFT
        seed, luck = _pool(noise[0], seed)
        for lane in range(lanes):
            gain[lane] = luck[lane]
        width = widths[(seed >> 32 & 0xFFF) % (len(widths) - snaps)]
        if snaps:
            seed = _snap(slots, moves.members[first:last], width, noise, work, gain, seed)
            _step(slots, moves, move, work, gain)
        else:
            width *= last_touched > first_touched
            seed = _shift(slots, moves, move, width, noise, work, seed)
        touched = moves.touched[first_touched:last_touched]
        for place in range(len(touched)):
            _price(slots, factors, touched[place], heat, fresh, place)
            old, new = costs[touched[place]], fresh[place]
            for lane in range(lanes):
                gain[lane] += old[lane] - new[lane]
        for lane in range(lanes):  # products, as conditional stores are slow on some processors
            kept[lane], undone[lane] = gain[lane] >= 0, gain[lane] < 0
        for place in range(len(touched)):
            old, new = costs[touched[place]], fresh[place]
            for lane in range(lanes):
                old[lane] = old[lane] * undone[lane] + new[lane] * kept[lane]
        for member in range(first, last):
            here, step = (
                slots[moves.members[member, 0]],
                work[2 + snaps * (member - first)],
            )
            for lane in range(lanes):
                here[lane] -= step[lane] * np.int32(undone[lane])


@kernel(fastmath=True)
def price_all(slots: Array, factors: Any, heat: Array) -> Array:
    """`[factor, lane]`: minus the logarithm of what each factor gives, at each lane's heat."""
    costs = np.empty((len(factors.prices) + factors.depth, slots.shape[1]), np.float32)
    for factor in range(len(factors.prices)):
        _price(slots, factors, factor, heat, costs, factor)
    return costs[: len(factors.prices)]


@kernel(_nrt=False, inline="always")
def _pool(noise: Array, seed: int) -> tuple[int, Array]:
    seed = seed * 6364136223846793005 + 1442695040888963407
    return seed, noise[seed >> 48 & 0xFFFF :]


@kernel(_nrt=False, fastmath=True)
def _shift(
    slots: Array, moves: Any, move: int, width: int, noise: Array, work: Array, seed: int
) -> int:
    """Shift a set as the prior would, within a window of `width` (if any) laid at random."""
    first, last, first_cut, middle_cut, last_cut, _, _ = moves.table[move]
    lanes, real, whole = slots.shape[1], np.float32, np.int32
    down, up, step = work[0], work[1], work[2]
    seed, share = _pool(noise[1], seed)
    for lane in range(lanes):
        below = whole(share[lane] * real(width))
        down[lane], up[lane] = (
            (below, whole(width - 1 - below)) if width else (whole(FAR), whole(FAR))
        )
    for cut in range(first_cut, last_cut):
        room = down if cut < middle_cut else up
        a, b, gap = moves.cuts[cut]
        earlier, later = slots[a], slots[b]
        for lane in range(lanes):
            room[lane] = min(room[lane], whole(later[lane] - earlier[lane] - gap))
    seed, share = _pool(noise[1], seed)
    seed, wait = _pool(noise[0], seed)
    slope = moves.slopes[move]
    for lane in range(lanes):
        # A geometric variable, wrapped around the room that there is, is a truncated one.
        room = whole(down[lane] + up[lane])
        places = real(whole(room + 1))
        tilt = abs(slope) * places
        turns, even = wait[lane] / max(tilt, real(1e-3)), share[lane]
        taken = min(whole((turns - np.floor(turns) if tilt > real(1e-3) else even) * places), room)
        a, b = whole(taken - down[lane]), whole(up[lane] - taken)
        step[lane] = a if slope >= 0 else b
    for member in range(first, last):
        here = slots[moves.members[member, 0]]
        for lane in range(lanes):
            here[lane] += step[lane]
    return seed


@kernel(_nrt=False, fastmath=True)
def _snap(
    slots: Array, members: Array, width: int, noise: Array, work: Array, gain: Array, seed: int
) -> int:
    """Propose to tie each member to its target or, if all are tied, to scatter them."""
    lanes, real, whole = slots.shape[1], np.float32, np.int32
    apart = work[0]
    for lane in range(lanes):
        apart[lane] = 0
    for member in range(len(members)):
        here, target = slots[members[member, 0]], slots[members[member, 1]]
        for lane in range(lanes):
            apart[lane] |= here[lane] ^ target[lane]
    places = real(2 * width + 1)
    odds = np.log(places)
    for member in range(len(members)):
        here, target, step = slots[members[member, 0]], slots[members[member, 1]], work[2 + member]
        seed, share = _pool(noise[1], seed)
        for lane in range(lanes):
            tied, scattered = (
                whole(target[lane] - here[lane]),
                whole(whole(share[lane] * places) - width),
            )
            taken = step[lane] = tied if apart[lane] else scattered
            gain[lane] += (-odds if apart[lane] else odds) if abs(taken) <= width else -REFUSED
    return seed


@kernel(_nrt=False, fastmath=True)
def _step(slots: Array, moves: Any, move: int, work: Array, gain: Array) -> None:
    """Move each member by its own proposed step, and take the prior and the arcs into account."""
    first, last, first_cut, _, last_cut, _, _ = moves.table[move]
    for member in range(first, last):
        node, step = moves.members[member, 0], work[2 + member - first]
        here, slope = slots[node], moves.node_slopes[node]
        for lane in range(len(gain)):
            here[lane] += step[lane]
            gain[lane] -= slope * np.float32(step[lane])
    for cut in range(first_cut, last_cut):
        a, b, gap = moves.cuts[cut]
        earlier, later = slots[a], slots[b]
        for lane in range(len(gain)):
            gain[lane] -= REFUSED * np.float32(np.int32(earlier[lane] + gap) > later[lane])


@kernel(_nrt=False, fastmath=True)
def _price(slots: Array, factors: Any, factor: int, heat: Array, rows: Array, row: int) -> None:
    """Leave a factor's cost in `rows[row]`. The rows after it are for working."""
    lanes, real = slots.shape[1], np.float32
    for step in range(factors.bounds[factor], factors.bounds[factor + 1]):
        join, depth, a, b, gap = factors.steps[step]
        faults, earlier, later = rows[row + depth], slots[a], slots[b]
        if join == FIRST:
            for lane in range(lanes):
                faults[lane] = np.int32(earlier[lane] + gap) > later[lane]
        elif join == ALL:
            for lane in range(lanes):
                faults[lane] += real(np.int32(earlier[lane] + gap) > later[lane])
        elif join == ANY:
            for lane in range(lanes):
                faults[lane] = min(faults[lane], real(np.int32(earlier[lane] + gap) > later[lane]))
        else:
            inner = rows[row + depth + 1]
            for lane in range(lanes):
                x, y = faults[lane], inner[lane]
                faults[lane] = x + y if join == ALL_OF_ROW else min(x, y)
    faults, (price, each) = rows[row], factors.prices[factor]
    strength, sharpness, hardness = heat[0], heat[1], heat[2]
    if price == 0:  # a choice
        for lane in range(lanes):
            faults[lane] *= hardness[lane]
    else:
        for lane in range(lanes):
            share = min(real(1), faults[lane] * max(each, sharpness[lane]))
            faults[lane] = price * strength[lane] * share
