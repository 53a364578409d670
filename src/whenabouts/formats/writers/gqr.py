"""GQR's `.csp`. Nodes are numbers, so other names are listed in the header's comment."""

from collections.abc import Sequence
from pathlib import PurePath

from whenabouts.formats import labels
from whenabouts.formats.writers.links import document_name, links_of
from whenabouts.model.model import Model


def gqr_text(models: Sequence[Model]) -> str:
    return "".join(map(_network, models))


def _network(model: Model) -> str:
    names = [thing.name for thing in model.things]
    numbers = [str(number) for number in range(len(names))]
    node = dict(zip(numbers if set(names) == set(numbers) else names, numbers, strict=True))
    key = [f"{number}={name}" for name, number in node.items() if name != number]
    title = " ".join([PurePath(document_name(model)).name, *key])
    lines = [f"{max(0, len(names) - 1)} #{' '.join(title.split())}"]
    for link in links_of(model, model.statements, "GQR's format"):
        allowed = "".join(f"{name} " for bit, name in enumerate(labels.GQR) if link.mask >> bit & 1)
        lines.append(f"{node[link.a]} {node[link.b]} ( {allowed})")
    return "\n".join(lines) + "\n.\n"
