"""The line on which a model's times lie, and how positions on it are shown."""

from dataclasses import dataclass
from typing import Literal

from whenabouts.model.values import Exact

Position = Exact | float


@dataclass(frozen=True, slots=True)
class Axis:
    kind: Literal["number", "calendar", "clock"] = "number"
    unit: str | None = None  # of every position and length in the network and the answers

    def show_time(self, position: Position, spread: float | None = None) -> str:
        """A time for people, at the precision that suits the input and the `spread`."""
        return f"{float(position):g}"

    def show_length(self, length: Position, spread: float | None = None) -> str:
        return f"{float(length):g}"

    def json_time(self, position: Position) -> str | int | float:
        """A number on a numeric axis, ISO 8601 otherwise."""
        return float(position)
