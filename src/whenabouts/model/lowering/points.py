"""Numbers for a model's time points."""

from collections.abc import Iterable

from whenabouts import limits
from whenabouts.errors import Unusable
from whenabouts.model.formulas import ORIGIN
from whenabouts.model.model import Thing
from whenabouts.model.network import Gap, Span
from whenabouts.model.quantities import Difference, Point, Quantity


class Points:
    def __init__(self, things: Iterable[Thing]) -> None:
        self.names = [""]
        self.spans: dict[str, Span] = {}
        self.clocks: dict[str, int] = {}
        for thing in sorted(things, key=lambda thing: thing.kind == "clock"):
            first = len(self.names)
            if thing.kind == "event":
                self.names += (f"{thing.name}.start", f"{thing.name}.end")
                self.spans[thing.name] = (first, first + 1)
            elif thing.kind == "instant":
                self.names.append(thing.name)
                self.spans[thing.name] = (first, first)
            else:
                self.names.append(f"{thing.name}.offset")
                self.clocks[thing.name] = first
        if len(self.names) > limits.POINTS:
            raise Unusable(
                f"the model has more than {limits.POINTS:,} time points",
                "Split it into parts that do not refer to each other.",
            )

    def span(self, name: str) -> Span:
        if name not in self.spans:
            raise Unusable(f"there is no event or instant named {name}", "Check its spelling.")
        return self.spans[name]

    def clock(self, name: str) -> int:
        if name not in self.clocks:
            raise Unusable(f"there is no clock named {name}", f"Declare it: clock {name}")
        return self.clocks[name]

    def index(self, point: Point) -> int:
        if point.part == "offset":
            raise Unusable(f"{point} is a length, not a time", "Compare it with a duration.")
        start, end = self.span(point.name)
        if not point.part and start != end:
            raise Unusable(
                f"{point.name} is an event, so it has no single time",
                f"Write {point.name}.start or {point.name}.end.",
            )
        return end if point.part == "end" else start

    def gap(self, quantity: Quantity, clock: str | None = None) -> Gap:
        """The quantity as a difference of two points, as the named clock would read it."""
        if isinstance(quantity, Difference):
            later, earlier = quantity.later, quantity.earlier
            if later.part == earlier.part == "offset":
                return Gap(self.clock(earlier.name), self.clock(later.name))
            return Gap(self.index(later), self.index(earlier))
        if quantity.part == "offset":
            return Gap(ORIGIN, self.clock(quantity.name))
        return Gap(self.index(quantity), self.clock(clock) if clock else ORIGIN, is_time=True)
