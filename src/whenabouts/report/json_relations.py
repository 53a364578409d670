"""Every pair's probabilities as a JSON array."""

import orjson

from whenabouts.answers.relations import RelationTable


def relations_json(table: RelationTable) -> bytes:
    return orjson.dumps([{"a": a, "b": b, "p": p} for a, b, p in table if p])
