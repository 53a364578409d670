"""Kernels that move sets of nodes, for birth-death and for formulas that weigh timelines.

Under birth-death, a set that is shifted by d ticks has its weight multiplied by exp(−slope·d).
The tables are described in `moves`.
"""

from typing import Any

import numpy as np

from whenabouts.jit import kernel

Array = Any

FAR = 2**30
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
    slots: Array, moves: Any, factors: Any, heat: Array, costs: Array, widths: Array, noise: Array,
    seed: int,
) -> None:  # fmt: skip
    """Try each move once, and keep it by Metropolis's rule. `costs[factor, lane]` is kept true."""
    lanes = slots.shape[1]
    work = np.empty((3 + moves.most_snapped, lanes), np.int32)
    fresh = np.empty((moves.most_touched + factors.depth, lanes), np.float32)
    lanewise = np.empty((3, lanes), np.float32)
    gain, kept, undone = lanewise[0], lanewise[1], lanewise[2]
    for move in range(len(moves.table)):
        first, last, _, _, _, first_touched, last_touched = moves.table[move]
        snaps = moves.members[first, 1] >= 0
        seed, luck = _pool(noise[0], seed)
        for lane in range(lanes):
            gain[lane] = luck[lane]
        width = widths[(seed >> 32 & 0xFFF) % (len(widths) - snaps)]
        if snaps:
            seed = _snap(slots, moves, move, width, noise, work, gain, seed)
        else:
            seed = _shift(
                slots, moves, move, width * (last_touched > first_touched), noise, work, seed
            )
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
            here, step = slots[moves.members[member, 0]], work[2 + snaps * (member - first)]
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
        earlier, later, gap = (
            slots[moves.cuts[cut, 0]],
            slots[moves.cuts[cut, 1]],
            moves.cuts[cut, 2],
        )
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
    slots: Array, moves: Any, move: int, width: int, noise: Array, work: Array, gain: Array,
    seed: int,
) -> int:  # fmt: skip
    """Tie each member to its target or, if all are tied, scatter them within `width` each way."""
    first, last, first_cut, _, last_cut, _, _ = moves.table[move]
    lanes, real, whole = slots.shape[1], np.float32, np.int32
    apart = work[0]
    for lane in range(lanes):
        apart[lane] = 0
    for member in range(first, last):
        here, target = slots[moves.members[member, 0]], slots[moves.members[member, 1]]
        for lane in range(lanes):
            apart[lane] |= here[lane] ^ target[lane]
    places, refused = real(2 * width + 1), real(1e20)
    odds = np.log(places)
    for member in range(first, last):
        here, target = slots[moves.members[member, 0]], slots[moves.members[member, 1]]
        step, slope = work[2 + member - first], moves.node_slopes[moves.members[member, 0]]
        seed, share = _pool(noise[1], seed)
        for lane in range(lanes):
            a, b = whole(target[lane] - here[lane]), whole(whole(share[lane] * places) - width)
            step[lane] = a if apart[lane] else b
        for lane in range(lanes):
            here[lane] += step[lane]
            change = (-odds if apart[lane] else odds) - slope * real(step[lane])
            gain[lane] += change if abs(step[lane]) <= width else -refused
    for cut in range(first_cut, last_cut):
        earlier, later, gap = (
            slots[moves.cuts[cut, 0]],
            slots[moves.cuts[cut, 1]],
            moves.cuts[cut, 2],
        )
        for lane in range(lanes):
            gain[lane] -= refused if whole(earlier[lane] + gap) > later[lane] else real(0)
    return seed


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
