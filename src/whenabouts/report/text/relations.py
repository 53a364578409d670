"""The pairs that matter most: all of a small model's, and a large one's strongest leanings."""

import numpy as np

from whenabouts.answers.relations import RelationTable
from whenabouts.model.model import Model
from whenabouts.report.text.phrases import and_more, columns, counted, percent

PAIRS_SHOWN = 15
RELATIONS_SHOWN = 4


def tally(table: RelationTable) -> str:
    certain = int((table.p == 1).sum())
    return f"{counted(len(table), 'pair')}: {certain:,} certain, {len(table) - certain:,} open"


def lines(table: RelationTable, model: Model) -> list[str]:
    titles = {thing.name: thing.title for thing in model.things}
    firsts, seconds = np.triu_indices(len(table.names), 1)
    strongest = np.nan_to_num(table.p).max(axis=1)
    shown, heading = np.flatnonzero(strongest), f"Relations ({tally(table)})"
    if len(shown) > PAIRS_SHOWN and (still_open := shown[strongest[shown] < 1]).size:
        heading += "; the open pairs that lean most"
        shown = still_open[np.argsort(-strongest[still_open], kind="stable")]
    rows = []
    for pair in shown[:PAIRS_SHOWN]:
        a, b = table.names[firsts[pair]], table.names[seconds[pair]]
        rows.append((titles[a], titles[b], _likeliest(table[a, b])))
    return (
        [heading, *columns(rows), *and_more(int((strongest > 0).sum()), len(rows), "pair")]
        if rows
        else []
    )


def _likeliest(chances: dict[str, float]) -> str:
    if len(chances) == 1:
        return f"{next(iter(chances))} (certain)"
    ranked = sorted(chances, key=lambda name: -chances[name])
    parts = [f"{name} {percent(chances[name])}" for name in ranked[:RELATIONS_SHOWN]]
    if rest := ranked[RELATIONS_SHOWN:]:
        parts.append(
            f"{counted(len(rest), 'other')} {percent(sum(map(chances.__getitem__, rest)))}"
        )
    return ", ".join(parts)
